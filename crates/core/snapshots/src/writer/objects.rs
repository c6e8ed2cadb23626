//! The objects at a stop: which to read, and what has changed in them.

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_model::{ObjectId, TypeId, Value};

use super::SnapshotWriter;

/// An object's cells, as [`wavestep_trace::Recorder::snapshot`] takes them.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectSnapshot {
    pub type_id: TypeId,
    pub cells: Vec<Value>,
}

/// The content of each object that was asked for, where that could be read.
pub(super) type Contents<E> = Result<Vec<Option<ObjectSnapshot>>, E>;

/// What a target knows of the objects without reading them again.
#[derive(Default)]
pub struct UnchangedObjects {
    /// These have not changed since the last step, but for the cells below.
    pub spared: FxHashSet<ObjectId>,
    pub cells: Vec<(ObjectId, usize, Value)>,
}

impl SnapshotWriter {
    /// The recording has the content of an object that someone asked to see.
    pub fn reveal(&mut self, id: ObjectId, content: ObjectSnapshot) {
        self.recorder.reveal(id, content.type_id, content.cells.iter().map(Value::datum));
        self.objects.insert(id, content);
    }

    /// The objects whose content is known.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.objects.keys().copied()
    }

    /// Any object may have changed, as when the debugger has called the program's code.
    pub fn invalidate_objects(&mut self) {
        self.objects.drain().for_each(|(id, _)| self.recorder.unknown(id));
    }

    /// Reveals up to `most` of the objects that variables lead to. The rest can still be asked for, so it
    /// passes over failures and limits in silence.
    pub fn survey<E>(&mut self, most: usize, mut read: impl FnMut(&mut Self, &[ObjectId]) -> Contents<E>) {
        let mut met = FxHashSet::default();
        let mut room = most;
        let told = (std::mem::take(&mut self.notices), self.told.clone());
        let mut level: Vec<_> = self.held_objects(None).into_iter().filter(|id| met.insert(*id)).collect();
        while !level.is_empty() && room > 0 {
            level.truncate(room);
            room -= level.len();
            let unread: Vec<_> = level.iter().copied().filter(|id| !self.objects.contains_key(id)).collect();
            for (&id, content) in unread.iter().zip(read(self, &unread).unwrap_or_default()) {
                if let Some(content) = content {
                    self.reveal(id, content);
                }
            }
            let cells = level.iter().filter_map(|id| self.objects.get(id)).flat_map(|content| &content.cells);
            level = among(cells).filter(|id| met.insert(*id)).collect();
        }
        (self.notices, self.told) = told;
    }

    /// Reads again the objects that `roots` lead to, up to `most` and nearest first, a level at a time, and
    /// writes what has changed. Returns those that were known and are no longer.
    pub(super) fn refresh<E>(
        &mut self,
        roots: Vec<ObjectId>,
        UnchangedObjects { spared, cells }: UnchangedObjects,
        most: usize,
        mut read: impl FnMut(&mut Self, &[ObjectId]) -> Contents<E>,
    ) -> Result<Vec<ObjectId>, E> {
        let mut before = std::mem::take(&mut self.objects);
        let assigned: Vec<_> = cells.into_iter().filter(|cell| assign(&mut before, cell)).collect();
        let mut met = FxHashSet::default();
        let mut level = roots;
        let mut room = most;
        let mut fresh = Vec::new();
        let mut changed = Vec::new();
        while !level.is_empty() {
            level.retain(|id| met.insert(*id));
            if level.len() > room {
                self.notice(format!("each step reads the {most} nearest objects; the rest are unknown"));
                level.truncate(room);
            }
            room -= level.len();
            let stale: Vec<_> = level.iter().copied().filter(|id| !spared.contains(id)).collect();
            let mut contents = if stale.is_empty() { Vec::new() } else { read(self, &stale)? }.into_iter();
            for id in std::mem::take(&mut level) {
                let content =
                    if spared.contains(&id) { before.remove(&id) } else { contents.next().flatten() };
                let Some(content) = content else { continue };
                match before.remove(&id) {
                    Some(old) if old != content => changed.push((id, old)),
                    None if !spared.contains(&id) => fresh.push(id),
                    _ => {}
                }
                level.extend(among(&content.cells));
                self.objects.insert(id, content);
            }
        }
        fresh.into_iter().rev().for_each(|id| self.write_object(id, None));
        assigned.into_iter().for_each(|(id, index, value)| self.recorder.set(id, index, value.datum()));
        changed.into_iter().for_each(|(id, old)| self.write_object(id, Some(old)));
        Ok(before.into_keys().collect())
    }

    fn write_object(&mut self, id: ObjectId, old: Option<ObjectSnapshot>) {
        let new = &self.objects[&id];
        let has_entries = self.recorder.catalog()[new.type_id].shape.has_entries();
        match old {
            Some(old) if !has_entries && (old.type_id, old.cells.len()) == (new.type_id, new.cells.len()) => {
                let changed = new.cells.iter().enumerate().filter(|&(index, cell)| old.cells[index] != *cell);
                changed.for_each(|(index, cell)| self.recorder.set(id, index, cell.datum()));
            }
            _ => self.recorder.snapshot(id, new.type_id, new.cells.iter().map(Value::datum)),
        }
    }
}

/// Returns whether that changed a cell.
fn assign(
    objects: &mut FxHashMap<ObjectId, ObjectSnapshot>,
    (id, index, value): &(ObjectId, usize, Value),
) -> bool {
    let held = objects.get_mut(id).and_then(|content| content.cells.get_mut(*index));
    held.is_some_and(|held| std::mem::replace(held, value.clone()) != *value)
}

pub(super) fn among<'a>(values: impl IntoIterator<Item = &'a Value>) -> impl Iterator<Item = ObjectId> {
    values.into_iter().filter_map(|value| if let Value::Object(id) = value { Some(*id) } else { None })
}
