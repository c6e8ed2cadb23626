//! What a recording notes of a map beside its entries, so that code can run on it again.
//!
//! The notes of a map whose keys are objects are a map from each key to the language's hash of it, or to null for
//! one that is found by its identity. A key may have changed since, and the program then fails to find it. The
//! notes of a view of a map's keys are a list that holds the map.

use std::collections::HashSet;

use wavestep_model::{Datum, ObjectId};

use super::{LIST, MAP, ValueWriter, datum};
use crate::observer::Change;
use crate::{Heap, MapRef, Value};

pub fn notes_of(map: ObjectId) -> ObjectId {
    ObjectId(map.0.wrapping_add(1))
}

#[derive(Default)]
pub(super) struct Filing {
    /// The bits of each key that is an object.
    keys: HashSet<u64>,
    /// Whether an object has been a key twice at once, having changed in between. An edit could not say which of
    /// the two entries it means.
    has_twins: bool,
}

fn hash_datum(hash: Option<u32>) -> Datum<'static> {
    hash.map_or(Datum::Null, |hash| Datum::Int(hash as i32))
}

impl ValueWriter {
    pub(super) fn note_view(&mut self, id: ObjectId, map: MapRef, heap: &mut Heap) {
        let whole = Value::from(map).tagged(heap.tag_of(map));
        self.introduce(whole, heap);
        self.filings.insert(id, Filing::default());
        self.recorder.reveal(notes_of(id), LIST, [datum(&whole, heap)]);
    }

    /// Notes all of a map's keys, which have been introduced.
    pub(super) fn note_keys(&mut self, id: ObjectId, map: MapRef, heap: &Heap) {
        if !heap[map].entries().any(|(key, _)| key.is_object()) {
            return;
        }
        let mut filed = heap.lookups(map);
        filed.retain(|lookup| lookup.key.is_object());
        let keys: HashSet<u64> = filed.iter().map(|lookup| lookup.key.bits).collect();
        self.filings.insert(id, Filing { has_twins: keys.len() < filed.len(), keys });
        let cells = filed.iter().flat_map(|lookup| [datum(&lookup.key, heap), hash_datum(lookup.own_hash())]);
        self.recorder.reveal(notes_of(id), MAP, cells);
    }

    #[inline(never)]
    pub(super) fn note_key(&mut self, id: ObjectId, key: Value, hash: Option<u32>, heap: &mut Heap) {
        self.introduce(key, heap);
        let filing = self.filings.entry(id).or_insert_with(|| {
            self.recorder.snapshot(notes_of(id), MAP, []);
            Filing::default()
        });
        if filing.keys.insert(key.bits) {
            self.recorder.put(notes_of(id), datum(&key, heap), hash_datum(hash));
        } else {
            filing.has_twins = true;
        }
    }

    /// Keeps a map's notes up to date. Returns whether it has recorded the change to the map as well.
    #[inline(never)]
    pub(super) fn change_notes(&mut self, id: ObjectId, change: Change, heap: &mut Heap) -> bool {
        let Some(filing) = self.filings.get_mut(&id) else { return false };
        match change {
            Change::Cleared(_) => {
                *filing = Filing::default();
                self.recorder.clear(notes_of(id));
            }
            Change::Put(map, ..) | Change::Deleted(map, _) if filing.has_twins => {
                self.snapshot(id, Value::from(map).tagged(heap.tag_of(map)), heap);
                return true;
            }
            Change::Deleted(_, key) if key.is_object() => {
                filing.keys.remove(&key.bits);
                self.introduce(key, heap);
                self.recorder.delete(notes_of(id), datum(&key, heap));
            }
            _ => {}
        }
        false
    }
}
