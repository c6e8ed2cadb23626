//! The part of a watched value that its text leaves out: the objects that are too deep, and the ends of long
//! collections. Invariant: a change there shows in the digest or as a write to a long collection, or there is a doubt.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use wavestep_model::{ChangeKind, Event, ObjectId, Value};
use wavestep_trace::{Notable, Replay, Result};

use crate::reader::{Key, Reader};

/// How much is read at each change, besides what is shown.
const MOST_OBJECTS: usize = 1000;
const MOST_CELLS: usize = 100_000;

/// Why a change could be missed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unseen {
    Unknown,
    TooLarge,
}

#[derive(Clone, Default)]
pub(crate) struct Unshown {
    /// The long collections that are known to hold only plain values, each with the chunk in which that was last
    /// so. They are not read again at each write.
    flat: FxHashMap<ObjectId, usize>,
    pub doubt: Option<Unseen>,
}

impl Unseen {
    pub fn why(self, name: &str) -> String {
        match self {
            Self::Unknown => format!("part of `{name}` is unknown"),
            Self::TooLarge => format!("`{name}` holds too much to be compared whole"),
        }
    }
}

/// Whether the value is all that there is to know.
pub(crate) fn is_flat(value: &Value) -> bool {
    match value {
        Value::Object(_) | Value::Unknown => false,
        // It may be the label of an object whose contents are not recorded.
        Value::Symbol(label) => !label.contains('#') && !label.ends_with('>'),
        _ => true,
    }
}

impl Unshown {
    /// Reads all that the `closed` objects lead to, and gives a hash of it.
    pub fn digest(&mut self, closed: &[ObjectId], reader: &mut Reader) -> Result<u64> {
        let mut walk = Walk::default();
        for &id in closed {
            if !self.is_flat_collection(id, reader)? {
                walk.number(id);
            }
        }
        let mut cells = 0;
        while let Some(id) = walk.waiting.pop_front() {
            let object = Value::Object(id);
            let Some((type_id, _, size)) = reader.outline(&object)? else {
                walk.doubt = Some(Unseen::Unknown);
                continue;
            };
            cells += size;
            if cells > MOST_CELLS {
                walk.doubt.get_or_insert(Unseen::TooLarge);
                break;
            }
            (type_id, size).hash(&mut walk.hasher);
            for child in reader.children(&object, 0, usize::MAX)? {
                match child.key {
                    Key::Entry(key) => walk.value(key, reader)?,
                    other => other.hash(&mut walk.hasher),
                }
                walk.value(child.cell.value, reader)?;
            }
        }
        self.doubt = walk.doubt;
        Ok(walk.hasher.finish())
    }

    /// Whether it is a long collection of plain values, each change to which is an event.
    fn is_flat_collection(&mut self, id: ObjectId, reader: &mut Reader) -> Result<bool> {
        let is_long = reader.reads.cut.iter().any(|&(cut, _)| cut == id);
        if !is_long || id.is_temporary() || reader.replay.trace().header().stops_only {
            return Ok(false);
        }
        if !self.flat.contains_key(&id) {
            let Some(mut view) = reader.replay.object(id)? else { return Ok(false) };
            for index in 0..view.cell_count() {
                if !view.peek(index)?.is_none_or(|cell| is_flat(&cell.value)) {
                    return Ok(false);
                }
            }
        }
        self.flat.insert(id, chunk_at(reader.replay));
        Ok(true)
    }

    /// Forgets what the event that has just been played may have made untrue.
    pub fn hear(&mut self, event: &Event, replay: &mut Replay) -> Result<()> {
        match *event {
            Event::Change(id, kind) if self.flat.contains_key(&id) && !stays_flat(id, kind, replay)? => {
                self.flat.remove(&id);
            }
            Event::Gap => self.flat.clear(),
            _ => {}
        }
        Ok(())
    }

    /// Forgets the collections that may have changed in the events that the cursor has jumped over.
    pub fn jump(&mut self, replay: &Replay) -> Result<()> {
        let trace = replay.trace();
        let now = chunk_at(replay);
        for (id, then) in std::mem::take(&mut self.flat) {
            let mut is_untouched = true;
            for chunk in then.min(now)..=then.max(now) {
                is_untouched = is_untouched
                    && trace.is_sealed(chunk)
                    && !trace.chunk(chunk).notable.intersects(Notable::GAP)
                    && !trace.touches(chunk, id)?;
            }
            if is_untouched {
                self.flat.insert(id, now);
            }
        }
        Ok(())
    }

    /// Forgets the collections that are no longer part of the value, since it hears of no change to those.
    pub fn keep_only(&mut self, cut: &[(ObjectId, usize)]) {
        self.flat.retain(|id, _| cut.iter().any(|(kept, _)| kept == id));
    }
}

fn chunk_at(replay: &Replay) -> usize {
    replay.trace().chunk_of_moment(replay.moment())
}

/// Whether a collection of plain values surely is one still, after the change that has just been played.
fn stays_flat(id: ObjectId, kind: ChangeKind, replay: &mut Replay) -> Result<bool> {
    let now = replay.moment();
    let Some(mut view) = replay.object(id)? else { return Ok(false) };
    let count = view.cell_count();
    let written = match kind {
        ChangeKind::Remove | ChangeKind::Move | ChangeKind::Clear => return Ok(true),
        ChangeKind::Write(index) => view.cells(index, 1)?,
        // Most are at the end. An entry is two cells.
        ChangeKind::Insert => view.cells(count.saturating_sub(2), 2)?,
        _ => return Ok(false),
    };
    let is_the_change = written.last().is_some_and(|cell| cell.written == now);
    Ok(is_the_change && written.iter().all(|cell| is_flat(&cell.value)))
}

/// Goes through objects, the nearest first.
#[derive(Default)]
struct Walk {
    /// The order in which they were met stands for their ids, since a call makes new objects each time.
    numbers: FxHashMap<ObjectId, usize>,
    waiting: VecDeque<ObjectId>,
    /// How many references have been followed.
    objects: usize,
    hasher: DefaultHasher,
    doubt: Option<Unseen>,
}

impl Walk {
    fn number(&mut self, id: ObjectId) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(id).or_insert_with(|| {
            self.waiting.push_back(id);
            next
        })
    }

    fn value(&mut self, value: Value, reader: &mut Reader) -> Result<()> {
        if let Value::Object(id) = value {
            if let Some(number) = self.numbers.get(&id) {
                number.hash(&mut self.hasher);
                return Ok(());
            }
            self.objects += 1;
            if self.objects > MOST_OBJECTS {
                self.doubt.get_or_insert(Unseen::TooLarge);
                return Ok(());
            }
        }
        let plain = reader.plain(value.clone())?;
        if let Value::Object(id) = plain {
            self.number(id).hash(&mut self.hasher);
            return Ok(());
        }
        plain.hash(&mut self.hasher);
        if !is_flat(&plain) && reader.format_for_comparison(&value, usize::MAX)?.is_in_doubt() {
            self.doubt = Some(Unseen::Unknown);
        }
        Ok(())
    }
}
