//! Turns what the agent reads from objects into snapshots and edits.

use rustc_hash::FxHashMap;
use wavestep_java_common::layouts::{Form, constant_name, decimal, opaque_label, symbol};
use wavestep_model::{Datum, ObjectId, Value};
use wavestep_trace::Recorder;

use crate::layouts::Layout;
use crate::wire::*;

/// A concurrent map's entries as recorded, by hash.
type Bins = FxHashMap<i32, Vec<(Value, Value)>>;

pub struct Objects {
    pub layouts: Vec<Layout>,
    pub target: ObjectId,
    pushed: Vec<Value>,
    concurrent: FxHashMap<ObjectId, Bins>,
}

impl Default for Objects {
    fn default() -> Self {
        Self {
            layouts: Vec::new(),
            target: ObjectId(0),
            pushed: Vec::new(),
            concurrent: FxHashMap::default(),
        }
    }
}

impl Objects {
    /// A message with a value.
    #[inline]
    pub fn edit(&mut self, action: u8, index: usize, value: Datum, recorder: &mut Recorder) -> Option<()> {
        match action {
            PUSH => self.pushed.push(value.to_value()),
            SET => recorder.set(self.target, index, value),
            INSERT => recorder.insert(self.target, index, value),
            // A key that could not be named could be any key.
            PUT if self.pushed.pop_if(|key| *key == Value::Unknown).is_some() => {
                recorder.unknown(self.target)
            }
            DELETE if value == Datum::Unknown => recorder.unknown(self.target),
            PUT => recorder.put(self.target, self.pushed.pop()?.datum(), value),
            DELETE => recorder.delete(self.target, value),
            _ => return None,
        }
        Some(())
    }

    /// Takes the values pushed, for a message that is not about an object.
    pub fn take_pushed(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.pushed)
    }

    /// A message with none.
    pub fn change(&mut self, word: u64, recorder: &mut Recorder) -> Option<()> {
        let payload = (word >> 32) as u32;
        match word as u8 {
            SNAPSHOT => self.snapshot((word as u32 >> 8) as usize, payload != 0, recorder)?,
            BIN => self.compare_bin(payload as i32, recorder),
            REMOVE => recorder.remove(self.target, payload as usize),
            LOSE => recorder.unknown(self.target),
            GAP => {
                self.concurrent.clear();
                recorder.gap();
                return Some(());
            }
            FORGET => {
                self.concurrent.remove(&ObjectId(word >> 8));
                recorder.forget(ObjectId(word >> 8));
                // Naming a cell's object can sweep the agent's table in the middle of a snapshot.
                return Some(());
            }
            _ => {}
        }
        self.pushed.clear();
        self.pushed.shrink_to(1 << 16);
        Some(())
    }

    fn snapshot(&mut self, layout: usize, has_second_type: bool, recorder: &mut Recorder) -> Option<()> {
        let layout = self.layouts.get(layout)?;
        let id = self.target;
        let type_id = if has_second_type { layout.second_type_id } else { layout.type_id };
        let cells = self.pushed.iter().map(Value::datum);
        match layout.form {
            Form::Cells if layout.has_hashes => {
                let entries = self.pushed.as_chunks().0;
                let mut bins = Bins::default();
                for [hash, key, value] in entries {
                    let Value::Int(hash) = *hash else { return None };
                    bins.entry(hash).or_default().push((key.clone(), value.clone()));
                }
                self.concurrent.insert(id, bins);
                let cells = entries.iter().flat_map(|[_, key, value]| [key.datum(), value.datum()]);
                recorder.snapshot(id, type_id, cells);
            }
            Form::Cells => recorder.snapshot(id, type_id, cells),
            Form::Keys => recorder.snapshot(id, type_id, cells.flat_map(|key| [key, Datum::Null])),
            Form::Constant => {
                let name = constant_name(&self.pushed);
                recorder.snapshot(id, type_id, [name.datum()].into_iter().chain(cells.skip(1)));
            }
            Form::Number(formatter) => {
                recorder.snapshot(id, type_id, [decimal(&self.pushed, formatter).datum()])
            }
            Form::Symbol(formatter) => {
                recorder.snapshot(id, type_id, [symbol(&self.pushed, formatter).datum()])
            }
            Form::Opaque => {
                let label = opaque_label(&layout.class, id.0);
                recorder.snapshot(id, type_id, [Datum::Symbol(&label)].into_iter().chain(cells))
            }
        }
        Some(())
    }

    fn compare_bin(&mut self, hash: i32, recorder: &mut Recorder) {
        let Some(bins) = self.concurrent.get_mut(&self.target) else { return };
        let now: Vec<(Value, Value)> =
            self.pushed.as_chunks().0.iter().map(|[_, key, value]| (key.clone(), value.clone())).collect();
        let before = bins.remove(&hash).unwrap_or_default();
        for (key, _) in before.iter().filter(|(key, _)| now.iter().all(|entry| entry.0 != *key)) {
            recorder.delete(self.target, key.datum());
        }
        for (key, value) in now.iter().filter(|entry| !before.contains(entry)) {
            recorder.put(self.target, key.datum(), value.datum());
        }
        bins.extend((!now.is_empty()).then_some((hash, now)));
    }
}
