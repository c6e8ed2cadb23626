//! Tells a recorder about values and objects.
//! Invariant: an object that the recording names has either been snapshotted, or can be revealed.

mod notes;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use wavestep_model::{Catalog, Datum, LONGEST_INLINE_TEXT, ObjectId, Shape, Type, TypeId, VariableId};
use wavestep_target_kit::PendingDeclarations;
use wavestep_trace::Recorder;

use self::notes::Filing;
pub use self::notes::notes_of;
use crate::observer::Change;
use crate::{Describe, Heap, Kind, Tag, Value, View};

/// A compiled program declares no types, so these are the recording's first.
const TYPES: [(&str, Shape); 3] = [("string", Shape::Scalar), ("list", Shape::List), ("map", Shape::Map)];
const TEXT: TypeId = TypeId(0);
const LIST: TypeId = TypeId(1);
pub(crate) const MAP: TypeId = TypeId(2);

/// At a program's end, objects past this many elements and entries are left unknown.
const MOST_CELLS_REVEALED: usize = 100_000;

pub struct ValueWriter {
    pub recorder: Recorder,
    /// Where only stops are recorded: the objects named at this one, which the engine may ask to see.
    named: Option<BTreeMap<ObjectId, Value>>,
    describer: Option<Arc<dyn Describe>>,
    types: HashMap<Tag, TypeId>,
    token_type: Option<TypeId>,
    /// For each map that has notes.
    filings: HashMap<ObjectId, Filing>,
}

impl ValueWriter {
    pub fn new(
        mut recorder: Recorder,
        catalog: &Catalog,
        stops_only: bool,
        describer: Option<Arc<dyn Describe>>,
    ) -> Self {
        PendingDeclarations::from(catalog).deliver(&mut recorder);
        for (name, shape) in TYPES {
            let fields = if shape == Shape::Scalar { vec!["text".into()] } else { Vec::new() };
            recorder.declare_type(Type { name: name.into(), shape, fields, ..Type::default() });
        }
        Self {
            recorder,
            named: stops_only.then(BTreeMap::new),
            describer,
            types: HashMap::new(),
            token_type: None,
            filings: HashMap::new(),
        }
    }

    /// Records a write of a global or the innermost frame's local, or else of a local at this depth.
    #[inline(never)]
    pub fn wrote(&mut self, depth: Option<usize>, variable: VariableId, value: Value, heap: &mut Heap) {
        let value = self.datum(&value, heap);
        match depth {
            Some(depth) => self.recorder.write_at(depth, variable, value),
            None => self.recorder.write(variable, value),
        }
    }

    #[inline(never)]
    pub fn returned(&mut self, result: Value, heap: &mut Heap) {
        let result = self.datum(&result, heap);
        self.recorder.ret(result);
    }

    #[inline(always)]
    pub fn datum<'a>(&mut self, value: &'a Value, heap: &'a mut Heap) -> Datum<'a> {
        self.introduce(*value, heap);
        datum(value, heap)
    }

    /// Makes the value one that the recording can name.
    #[inline(always)]
    fn introduce(&mut self, value: Value, heap: &mut Heap) {
        let is_object = match value.view() {
            View::Absent if value.kind() == Kind::Scalar => return self.cache_symbol(value, heap),
            View::Text(_) if value.kind() == Kind::Digits => false,
            View::Map(_) if self.is_key_view(value) => return self.introduce_keys(value, heap),
            View::Absent | View::Bool(_) | View::Number(_) => false,
            View::Text(text) => heap.text_bytes(&text).len() > LONGEST_INLINE_TEXT,
            View::List(_) | View::Map(_) => true,
        };
        if is_object && (self.named.is_some() || heap.id(value).is_none()) {
            self.introduce_object(value, heap);
        }
    }

    #[inline(never)]
    fn cache_symbol(&mut self, scalar: Value, heap: &mut Heap) {
        let Some(describer) = &self.describer else { return };
        if heap.symbols.contains_key(&scalar.bits) || heap.tokens.contains_key(&scalar.bits) {
            return;
        }
        let symbol = describer.symbol(scalar);
        let Some(identity) = describer.identity(scalar) else {
            heap.symbols.insert(scalar.bits, symbol);
            return;
        };
        let token_type = *self.token_type.get_or_insert_with(|| {
            let fields = vec!["<symbol>".into(), "<identity>".into()];
            self.recorder.declare_type(Type {
                name: "token".into(),
                shape: Shape::Scalar,
                fields,
                ..Type::default()
            })
        });
        let id = heap.name(scalar);
        heap.tokens.insert(scalar.bits, id);
        let cells = [Datum::Symbol(&symbol), Datum::Text(&identity)];
        match self.named {
            Some(_) => self.recorder.reveal(id, token_type, cells),
            None => self.recorder.snapshot(id, token_type, cells),
        }
    }

    #[inline(always)]
    fn is_key_view(&self, map: Value) -> bool {
        self.describer.as_ref().is_some_and(|describer| describer.key_view() == map.class())
    }

    /// The keys of a map are an object of their own in the recording, which follows the map's changes.
    #[inline(never)]
    fn introduce_keys(&mut self, view: Value, heap: &mut Heap) {
        let known = heap.id(view);
        let id = known.unwrap_or_else(|| heap.name_keys(view));
        match &mut self.named {
            Some(named) => _ = named.insert(id, view),
            None if known.is_none() => self.whole::<true>(id, view, heap),
            None => {}
        }
    }

    fn type_of(&mut self, object: Value, untagged: TypeId) -> TypeId {
        let Some(describer) = &self.describer else { return untagged };
        let tag = object.tag();
        if tag == Tag::default() {
            return untagged;
        }
        *self.types.entry(tag).or_insert_with(|| self.recorder.declare_type(describer.type_of(tag)))
    }

    /// Where every step is recorded, only a text gets here: the others were snapshotted when made.
    #[inline(never)]
    fn introduce_object(&mut self, object: Value, heap: &mut Heap) {
        let id = heap.id(object).unwrap_or_else(|| heap.name(object));
        match &mut self.named {
            Some(named) => _ = named.insert(id, object),
            None => self.snapshot(id, object, heap),
        }
    }

    fn introduce_key(&mut self, key: Value, heap: &mut Heap) {
        if key.kind() != Kind::Text {
            self.introduce(key, heap);
        }
    }

    fn snapshot(&mut self, id: ObjectId, object: Value, heap: &mut Heap) {
        self.whole::<false>(id, object, heap);
    }

    pub fn reveal(&mut self, id: ObjectId, heap: &mut Heap) {
        if let Some(&object) = self.named.as_ref().and_then(|named| named.get(&id)) {
            self.whole::<true>(id, object, heap);
        }
    }

    /// Reveals the objects named at this stop and what they hold, nearest first. It is for the last stop,
    /// after which the engine cannot ask.
    pub fn reveal_all(&mut self, heap: &mut Heap) {
        let mut done = HashSet::new();
        let mut cells = 0;
        while let Some(level) = self.named.as_mut().map(std::mem::take).filter(|level| !level.is_empty()) {
            for (id, object) in level.into_iter().filter(|(id, _)| done.insert(*id)) {
                cells += match object.view() {
                    View::List(list) => 1 + heap[list].len(),
                    View::Map(map) => 1 + heap[map].length(),
                    _ => 1,
                };
                if cells > MOST_CELLS_REVEALED {
                    return;
                }
                self.whole::<true>(id, object, heap);
            }
        }
    }

    fn whole<const REVEALS: bool>(&mut self, id: ObjectId, object: Value, heap: &mut Heap) {
        macro_rules! give {
            ($type:expr, $cells:expr) => {
                if REVEALS {
                    self.recorder.reveal(id, $type, $cells)
                } else {
                    self.recorder.snapshot(id, $type, $cells)
                }
            };
        }
        match object.view() {
            View::Text(text) => give!(TEXT, [Datum::Text(heap.text(&text))]),
            View::List(list) => {
                (0..heap[list].len()).for_each(|index| self.introduce(heap[list][index], heap));
                let shown = self.type_of(object, LIST);
                give!(shown, heap[list].iter().map(|item| datum(item, heap)));
            }
            View::Map(map) => {
                let shown = self.type_of(object, MAP);
                let is_view = self.is_key_view(object);
                let entries =
                    heap[map].entries().map(|(key, value)| (key, if is_view { Value::NULL } else { value }));
                let entries: Vec<_> = entries.collect();
                for &(key, value) in &entries {
                    self.introduce_key(key, heap);
                    self.introduce(value, heap);
                }
                give!(
                    shown,
                    entries.iter().flat_map(|(key, value)| [key_datum(key, heap), datum(value, heap)])
                );
                if is_view {
                    self.note_view(id, map, heap);
                } else {
                    self.note_keys(id, map, heap);
                }
            }
            View::Absent | View::Bool(_) | View::Number(_) => {}
        }
    }

    #[inline(always)]
    pub fn change(&mut self, change: Change, heap: &mut Heap) {
        if let Change::Made(object) = change {
            return self.snapshot(heap.name(object), object, heap);
        }
        if let Some(keys) = heap.keys_id(change.object()) {
            self.change_keys(keys, change, heap);
        }
        // With no id, it is not in the recording.
        let Some(id) = heap.id(change.object()) else { return };
        if !self.filings.is_empty() && self.change_notes(id, change, heap) {
            return;
        }
        match change {
            Change::Made(_) => {}
            Change::Filed(_, key, hash) => self.note_key(id, key, hash, heap),
            Change::Set(_, index, value) if let Some(number) = value.as_number() => {
                self.recorder.set(id, index, Datum::Double(number));
            }
            Change::Set(_, index, value) => {
                let value = self.datum(&value, heap);
                self.recorder.set(id, index, value);
            }
            Change::Pushed(list, value) => {
                let index = heap[list].len() - 1;
                let value = self.datum(&value, heap);
                self.recorder.insert(id, index, value);
            }
            Change::Inserted(_, index, value) => {
                let value = self.datum(&value, heap);
                self.recorder.insert(id, index, value);
            }
            Change::Removed(_, index) => self.recorder.remove(id, index),
            Change::Cleared(_) => self.recorder.clear(id),
            Change::Put(_, key, value) => {
                self.introduce_key(key, heap);
                self.introduce(value, heap);
                self.recorder.put(id, key_datum(&key, heap), datum(&value, heap));
            }
            Change::Deleted(_, key) => {
                self.introduce_key(key, heap);
                self.recorder.delete(id, key_datum(&key, heap));
            }
        }
    }

    #[inline(never)]
    fn change_keys(&mut self, keys: ObjectId, change: Change, heap: &mut Heap) {
        if let Change::Put(_, key, _) | Change::Deleted(_, key) = change {
            self.introduce_key(key, heap);
        }
        match change {
            Change::Put(_, key, _) => self.recorder.put(keys, key_datum(&key, heap), Datum::Null),
            Change::Deleted(_, key) => self.recorder.delete(keys, key_datum(&key, heap)),
            Change::Filed(..) => {}
            _ => self.recorder.clear(keys),
        }
    }

    pub fn forget(&mut self, id: ObjectId) {
        if self.filings.remove(&id).is_some() && self.named.is_none() {
            self.recorder.forget(notes_of(id));
        }
        match &mut self.named {
            Some(named) => _ = named.remove(&id),
            None => self.recorder.forget(id),
        }
    }

    /// The program is about to run unseen.
    pub fn gap(&mut self, heap: &mut Heap) {
        self.recorder.gap();
        self.filings.clear();
        heap.tokens.clear();
        if let Some(named) = &mut self.named {
            named.clear();
        }
    }
}

/// The value must have been introduced.
#[inline(always)]
fn datum<'a>(value: &'a Value, heap: &'a Heap) -> Datum<'a> {
    match value.kind() {
        Kind::Absent => Datum::Absent,
        Kind::Null => Datum::Null,
        Kind::Bool => Datum::Bool(value.is_true()),
        Kind::Number => Datum::Double(f64::from_bits(value.bits)),
        Kind::Int => Datum::Int(value.bits as i32),
        Kind::Long => Datum::Long(value.bits as i64),
        Kind::Digits => heap.digits_of(value).map_or(Datum::Unknown, Datum::Decimal),
        Kind::Scalar => match heap.symbols.get(&value.bits) {
            Some(text) => Datum::Symbol(text),
            None => heap.tokens.get(&value.bits).map_or(Datum::Unknown, |&id| Datum::Object(id)),
        },
        _ => match heap.id(*value) {
            Some(id) => Datum::Object(id),
            None => heap.text_of(value).map_or(Datum::Unknown, Datum::Text),
        },
    }
}

/// A key is written out however long it is, so that a reader finds it by its content.
#[inline(always)]
fn key_datum<'a>(key: &'a Value, heap: &'a Heap) -> Datum<'a> {
    heap.text_of(key).map_or_else(|| datum(key, heap), Datum::Text)
}
