//! The parts of a value that are too deep to be shown. Each side sums them up in a hash that it works out once for
//! each object, and only where two hashes differ are the objects themselves compared.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_dataflow::Cursors;
use wavestep_expressions::{Child, Key, Reader, Reads, simple_name};
use wavestep_model::{Moment, ObjectId, Shape, Value};
use wavestep_trace::{Replay, Trace};

use super::align::values_agree;
use super::doubts::Unsure;
use super::target::path;
use crate::Result;

/// One value's hash opens this many objects that have none yet, and this many hashes are sure to be remembered.
const MOST_OPENED: usize = 500_000;
/// How many values may be compared, over the whole run, in objects that turn out to agree.
const MOST_COMPARED: usize = 5_000_000;
const MOST_REMEMBERED_PAIRS: usize = 100_000;
/// A longer path is shortened in the middle.
const MOST_KEYS_SHOWN: usize = 12;
const VALUE_ROOM: usize = 200;

/// What a stored object holds beyond its text.
#[derive(Clone, Copy, Debug)]
pub struct Hidden {
    pub object: ObjectId,
    pub hash: u64,
}

/// An object keeps its hash when a field or an element is written, since that write is compared by itself.
pub struct Hashes {
    ignores_channels: bool,
    recent: FxHashMap<ObjectId, u64>,
    older: FxHashMap<ObjectId, u64>,
}

/// An object whose hash is being worked out.
struct Open {
    id: Option<ObjectId>,
    hasher: DefaultHasher,
    /// The objects in it that are yet to be added, from the last.
    inner: Vec<ObjectId>,
}

impl Hashes {
    pub fn new(ignores_channels: bool) -> Self {
        Self { ignores_channels, recent: FxHashMap::default(), older: FxHashMap::default() }
    }

    pub fn forget(&mut self, object: ObjectId) {
        self.recent.remove(&object);
        self.older.remove(&object);
    }

    /// A hash of some objects and all that they lead to, and why one of the new ones is in doubt if any is.
    pub fn of(
        &mut self,
        objects: &[ObjectId],
        replay: &mut Replay,
        name: &dyn Fn() -> String,
    ) -> Result<(u64, Option<String>)> {
        if self.recent.len() >= MOST_OPENED {
            self.older = std::mem::take(&mut self.recent);
        }
        let mut doubt = None;
        let mut reads = Reads::default();
        let mut opened = 0;
        let mut outer = Vec::new();
        let inner = objects.iter().rev().copied().collect();
        let mut current = Open { id: None, hasher: DefaultHasher::new(), inner };
        loop {
            let Some(id) = current.inner.pop() else {
                let hash = current.hasher.finish();
                self.recent.extend(current.id.filter(|id| !id.is_temporary()).map(|id| (id, hash)));
                let Some(parent) = outer.pop() else { return Ok((hash, doubt)) };
                current = parent;
                hash.hash(&mut current.hasher);
                continue;
            };
            if let Some(&hash) = self.recent.get(&id).or_else(|| self.older.get(&id)) {
                self.recent.insert(id, hash);
                hash.hash(&mut current.hasher);
            } else if opened == MOST_OPENED {
                doubt.get_or_insert_with(|| too_large(&name()));
            } else {
                opened += 1;
                // What leads back to it finds this.
                self.recent.extend((!id.is_temporary()).then_some((id, 0)));
                reads.clear();
                let mut reader = Reader::new(replay, &mut reads).ignoring_hash_order();
                reader.ignores_channels = self.ignores_channels;
                outer.push(std::mem::replace(&mut current, open(id, &mut reader, name, &mut doubt)?));
            }
        }
    }
}

fn too_large(name: &str) -> String {
    format!("`{name}` holds too much to be compared whole")
}

fn open(
    id: ObjectId,
    reader: &mut Reader,
    name: &dyn Fn() -> String,
    doubt: &mut Option<String>,
) -> Result<Open> {
    let mut open = Open { id: Some(id), hasher: DefaultHasher::new(), inner: Vec::new() };
    let mut values = Vec::new();
    let plain = reader.plain(Value::Object(id))?;
    let is_ignored = reader.ignores_channels && reader.is_channel(&plain)?;
    if matches!(plain, Value::Object(_)) && !reader.is_unknown(&plain)? && !is_ignored {
        label(&plain, reader)?.hash(&mut open.hasher);
        for child in reader.children(&plain, 0, usize::MAX)? {
            match child.key {
                Key::Entry(key) => values.push(key),
                Key::Field(field) => field.hash(&mut open.hasher),
                Key::Index(_) => {}
            }
            values.push(child.cell.value);
        }
    } else {
        add_plain(Value::Object(id), reader, &mut open.hasher, name, doubt)?;
    }
    for value in values {
        match reader.plain(value.clone())? {
            Value::Object(inner) => {
                open.hasher.write_u8(0);
                open.inner.push(inner);
            }
            _ => add_plain(value, reader, &mut open.hasher, name, doubt)?,
        }
    }
    open.inner.reverse();
    Ok(open)
}

fn add_plain(
    value: Value,
    reader: &mut Reader,
    hasher: &mut DefaultHasher,
    name: &dyn Fn() -> String,
    doubt: &mut Option<String>,
) -> Result<()> {
    let (plain, content) = reader.examine(value, usize::MAX)?;
    if doubt.is_none() && reader.is_unknown(&plain)? {
        *doubt = Some(format!("part of `{}` is unknown", name()));
    }
    match content {
        Some(content) => {
            if doubt.is_none() && content.is_in_doubt() {
                *doubt = content.why_in_doubt(&name());
            }
            content.without_numbers().hash(hasher);
        }
        None => plain.hash(hasher),
    }
    Ok(())
}

/// What its text would start with: a record's class, or a bracket.
fn label(object: &Value, reader: &mut Reader) -> Result<String> {
    Ok(match reader.outline(object)? {
        Some((type_id, Shape::Record | Shape::OpenRecord, _)) => {
            simple_name(&reader.replay.catalog()[type_id].name).into()
        }
        Some((_, Shape::List, _)) => "[".into(),
        Some((_, Shape::Map | Shape::Set, _)) => "{".into(),
        _ => String::new(),
    })
}

pub enum DeepAnswer {
    Same,
    /// The path from the two objects to the nearest part that differs, and each side's value there.
    Differs(String, [String; 2]),
    /// There is too much to compare. By side.
    TooLarge([Unsure; 2]),
}

pub struct DeepComparer {
    cursors: [Cursors; 2],
    /// The pairs of hashes whose objects agreed all the same.
    agreed: FxHashSet<[u64; 2]>,
    compared: usize,
}

/// Two values at one path.
struct Part {
    /// The index of the part that holds them, and how.
    parent: Option<(usize, Key)>,
    values: [Value; 2],
}

impl DeepComparer {
    pub fn new(traces: [&Trace; 2]) -> Self {
        Self {
            cursors: traces.map(|trace| Cursors::new(trace.clone())),
            agreed: FxHashSet::default(),
            compared: 0,
        }
    }

    /// `name` is what holds the two objects.
    pub fn compare(
        &mut self,
        hidden: [Hidden; 2],
        moments: [Moment; 2],
        name: &dyn Fn() -> String,
    ) -> Result<DeepAnswer> {
        let hashes = hidden.map(|hidden| hidden.hash);
        if hashes[0] == hashes[1] || self.agreed.contains(&hashes) {
            return Ok(DeepAnswer::Same);
        }
        let mut replays = [self.cursors[0].at(moments[0])?, self.cursors[1].at(moments[1])?];
        let mut parts =
            vec![Part { parent: None, values: hidden.map(|hidden| Value::Object(hidden.object)) }];
        let mut waiting = VecDeque::from([0]);
        let mut seen = FxHashSet::default();
        while let Some(index) = waiting.pop_front() {
            if self.compared > MOST_COMPARED || parts.len() > MOST_OPENED {
                return Ok(DeepAnswer::TooLarge(
                    replays.each_ref().map(|at| Unsure::here(at, too_large(&name()))),
                ));
            }
            let mut reads = <[Reads; 2]>::default();
            let [left_reads, right_reads] = &mut reads;
            let [left, right] = &mut replays;
            let mut readers = [Reader::new(left, left_reads), Reader::new(right, right_reads)]
                .map(Reader::ignoring_hash_order);
            let Some(inner) = inner_pairs(&parts[index].values, &mut readers)? else {
                return differs(&parts, index, &mut readers);
            };
            self.compared += 1 + inner.len();
            for (key, values) in inner {
                let is_plain =
                    !values.iter().any(|value| matches!(value, Value::Object(_) | Value::Symbol(_)));
                if is_plain && values_agree(&values[0], &values[1]) {
                    continue;
                }
                if seen.insert(values.clone()) {
                    waiting.push_back(parts.len());
                    parts.push(Part { parent: Some((index, key)), values });
                }
            }
        }
        if self.agreed.len() == MOST_REMEMBERED_PAIRS {
            self.agreed.clear();
        }
        self.agreed.insert(hashes);
        Ok(DeepAnswer::Same)
    }
}

type InnerPair = (Key, [Value; 2]);

/// The values inside two others, by key. None if the two differ already in their kind, size or plain value.
fn inner_pairs(values: &[Value; 2], readers: &mut [Reader; 2]) -> Result<Option<Vec<InnerPair>>> {
    let plain = [readers[0].plain(values[0].clone())?, readers[1].plain(values[1].clone())?];
    if readers[0].is_unknown(&plain[0])? || readers[1].is_unknown(&plain[1])? {
        return Ok(Some(Vec::new()));
    }
    if !matches!(plain, [Value::Object(_), Value::Object(_)]) {
        let left = readers[0].examine(values[0].clone(), usize::MAX)?.1;
        let right = readers[1].examine(values[1].clone(), usize::MAX)?.1;
        let agree = match left.zip(right) {
            Some((left, right)) => !left.surely_differs(&right),
            None => values_agree(&plain[0], &plain[1]),
        };
        return Ok(agree.then(Vec::new));
    }
    if label(&plain[0], &mut readers[0])? != label(&plain[1], &mut readers[1])? {
        return Ok(None);
    }
    let left = readers[0].children(&plain[0], 0, usize::MAX)?;
    let right = readers[1].children(&plain[1], 0, usize::MAX)?;
    let is_record = matches!(readers[0].outline(&plain[0])?, Some((_, Shape::Record, _)));
    let has_same_keys =
        |(one, other): (&Child, &Child)| one.key == other.key || matches!(one.key, Key::Entry(_));
    if left.len() != right.len() || !left.iter().zip(&right).all(has_same_keys) {
        // As with writes, a field that only one side has is not compared.
        let in_common = |own: Child| {
            let other = right.iter().find(|other| other.key == own.key)?;
            Some((own.key, [own.cell.value, other.cell.value.clone()]))
        };
        return Ok(is_record.then(|| left.into_iter().filter_map(in_common).collect()));
    }
    let mut pairs = Vec::new();
    for (own, other) in left.into_iter().zip(right) {
        let mut key = own.key;
        if let (Key::Entry(one), Key::Entry(other)) = (&key, other.key) {
            pairs.push((Key::Field("<key>".into()), [one.clone(), other]));
            if let Value::Object(_) = one {
                key = Key::Entry(Value::Symbol(readers[0].format_within(one, VALUE_ROOM)?.into()));
            }
        }
        pairs.push((key, [own.cell.value, other.cell.value]));
    }
    Ok(Some(pairs))
}

fn differs(parts: &[Part], index: usize, readers: &mut [Reader; 2]) -> Result<DeepAnswer> {
    let links =
        std::iter::successors(parts[index].parent.as_ref(), |(parent, _)| parts[*parent].parent.as_ref());
    let mut keys: Vec<String> = links.map(|(_, key)| path(String::new(), Some(key))).collect();
    keys.reverse();
    if keys.len() > MOST_KEYS_SHOWN {
        keys.splice(MOST_KEYS_SHOWN / 2..keys.len() - MOST_KEYS_SHOWN / 2, ["…".into()]);
    }
    let [left, right] = &parts[index].values;
    let texts = [readers[0].format_within(left, VALUE_ROOM)?, readers[1].format_within(right, VALUE_ROOM)?];
    Ok(DeepAnswer::Differs(keys.concat(), texts))
}
