//! Turns a change to an object into a write, named by the variable that holds the object.

use wavestep_expressions::{Key, Reader, simple_name};
use wavestep_model::{Cell, ChangeKind, Moment, ObjectId, Shape, Value, VariableId};

use super::{FRAMES_SEARCHED, Write, Writes};
use crate::Result;
use crate::diff::doubts::{Unsure, may_reach};
use crate::diff::pairing::PairedVariable;
use crate::diff::target::{Holder, WriteTarget};

const FIELDS_SEARCHED: usize = 64;
const MOST_LOST: usize = 1000;

impl Writes<'_> {
    /// The variables near the running statement that hold an object: innermost first, then the globals.
    fn objects_held(&self, frames: usize) -> impl Iterator<Item = (VariableId, ObjectId)> {
        let replay = &self.replay;
        let thread = self.replay.current_thread();
        let frames =
            (1..=thread.frames.len()).rev().take(frames).filter_map(|depth| replay.frame(thread.id, depth));
        let globals = replay.catalog().globals().iter().map(|&id| (id, replay.global(id)));
        let object = |(variable, cell): (VariableId, &Cell)| {
            if let Value::Object(id) = cell.value { Some((variable, id)) } else { None }
        };
        frames.flat_map(|view| view.assigned()).chain(globals).filter_map(object)
    }

    /// How to name an object. There is no name for one that only a helper variable holds.
    fn holder(&mut self, object: ObjectId, is_snapshot: bool) -> Result<Option<Holder>> {
        let mut is_a_helpers = false;
        for (variable, _) in self.objects_held(FRAMES_SEARCHED).filter(|&(_, held)| held == object) {
            let Some(shared) = self.shared[variable.index()] else {
                is_a_helpers = true;
                continue;
            };
            return Ok(Some(Holder::Variable(shared)));
        }
        // A new object is compared when it is stored. A library's change to an older one counts if it can be seen.
        if is_snapshot && (is_a_helpers || self.is_new(object)? || !self.may_be_compared(object)?) {
            return Ok(None);
        }
        for (variable, held) in self.objects_held(FRAMES_SEARCHED).collect::<Vec<_>>() {
            let mut reader = Reader::new(&mut self.replay, &mut self.reads);
            if reader.outline(&Value::Object(held))?.is_none_or(|(_, shape, _)| shape != Shape::Record)
                || reader.is_channel(&Value::Object(held))?
            {
                continue;
            }
            for child in reader.children(&Value::Object(held), 0, FIELDS_SEARCHED)? {
                match (child.key, self.shared[variable.index()]) {
                    _ if child.cell.value != Value::Object(object) => {}
                    (Key::Field(field), Some(shared)) if self.pairing.fields.contains(field.as_str()) => {
                        return Ok(Some(Holder::Field(shared, field)));
                    }
                    _ => is_a_helpers = true,
                }
            }
        }
        let type_id = self.replay.object(object)?.map(|view| view.type_id());
        if is_a_helpers {
            return Ok(None);
        }
        Ok(type_id.map(|id| Holder::Type(simple_name(&self.replay.catalog()[id].name).into())))
    }

    pub(super) fn change(&mut self, object: ObjectId, kind: ChangeKind) -> Result<Option<Write>> {
        let write = self.write_of_change(object, kind)?;
        self.note_made(object);
        Ok(write)
    }

    fn write_of_change(&mut self, object: ObjectId, kind: ChangeKind) -> Result<Option<Write>> {
        self.reads.clear();
        if matches!(kind, ChangeKind::Snapshot | ChangeKind::Reveal) {
            self.hashes.forget(object);
        }
        match kind {
            ChangeKind::Unknown => return self.lose(object).map(|()| None),
            ChangeKind::Reveal | ChangeKind::Snapshot if !self.lost.is_empty() => {
                _ = self.lost.remove(&object)
            }
            _ => {}
        }
        if kind == ChangeKind::Reveal {
            return Ok(None);
        }
        if self.replay.is_in_mid_change()? && self.cell_written(object, kind)?.is_none() {
            if self.altered.last().is_none_or(|&(last, _)| last != object) {
                self.altered.push((object, kind));
            }
            return Ok(None);
        }
        if matches!(kind, ChangeKind::Snapshot | ChangeKind::Remove) {
            self.altered.pop_if(|(altered, _)| *altered == object);
        }
        self.write_inside(object, kind)
    }

    pub(super) fn write_inside(&mut self, object: ObjectId, kind: ChangeKind) -> Result<Option<Write>> {
        let Some(holder) = self.holder(object, kind == ChangeKind::Snapshot)? else { return Ok(None) };
        let (key, value) = match self.cell_written(object, kind)? {
            Some((Key::Field(field), _)) if !self.pairing.fields.contains(field.as_str()) => return Ok(None),
            Some((key, value)) => (Some(key), value),
            None => (None, Value::Object(object)),
        };
        let root = holder.variable();
        let target = WriteTarget::Inside(holder, key);
        if !self.pairing.wants(root, || target.name(self.pairing)) {
            return Ok(None);
        }
        if kind == ChangeKind::Snapshot {
            self.digested.remove(&object);
        }
        self.write(target, None, value).map(Some)
    }

    /// An object has changed in a way that cannot be told, which matters if a compared variable leads to it.
    fn lose(&mut self, object: ObjectId) -> Result<()> {
        if self.lost.len() >= MOST_LOST || self.lost.contains_key(&object) {
            return Ok(());
        }
        let holder = self.holder(object, false)?;
        let reason = match &holder {
            Some(holder) => {
                let name = WriteTarget::Inside(holder.clone(), None).name(self.pairing);
                if !self.pairing.may_want_inside(holder.variable(), &name) {
                    return Ok(());
                }
                format!("`{name}` is unknown")
            }
            None => {
                if !self.may_be_compared(object)? {
                    return Ok(());
                }
                "an object that the variables lead to is unknown".into()
            }
        };
        self.lost.insert(object, (holder, Unsure::here(&self.replay, reason)));
        Ok(())
    }

    /// Whether a compared variable may lead to an object.
    fn may_be_compared(&mut self, object: ObjectId) -> Result<bool> {
        let is_compared = |variable: VariableId| {
            let name = |shared: PairedVariable| &self.pairing.names[shared as usize];
            self.shared[variable.index()]
                .is_some_and(|shared| self.pairing.may_want_inside(Some(shared), name(shared)))
        };
        let roots = self.objects_held(usize::MAX).filter(|&(variable, _)| is_compared(variable));
        may_reach(roots.map(|(_, id)| id).collect(), object, &mut self.replay)
    }

    /// Whether the snapshot that has just been played is an object's first. Ids mostly rise, which saves a search.
    fn is_new(&mut self, object: ObjectId) -> Result<bool> {
        if self.newest.is_some_and(|newest| object > newest) {
            return Ok(true);
        }
        let is_new = self.side.trace.last_change(object, Moment(self.replay.moment().0 - 1))?.is_none();
        if is_new {
            self.newest.get_or_insert(object);
        }
        Ok(is_new)
    }

    #[inline]
    pub(super) fn note_made(&mut self, object: ObjectId) {
        self.newest = self.newest.map(|newest| newest.max(object));
    }

    /// The cell that an assignment or an append has just written. Any other change is to the whole object.
    fn cell_written(&mut self, object: ObjectId, kind: ChangeKind) -> Result<Option<(Key, Value)>> {
        let now = self.replay.moment();
        let catalog = self.side.trace.catalog();
        let Some(mut view) = self.replay.object(object)?.filter(|view| !view.is_view()) else {
            return Ok(None);
        };
        let index = match kind {
            ChangeKind::Write(index) => index,
            ChangeKind::Insert => view.cell_count().saturating_sub(1),
            _ => return Ok(None),
        };
        let Some(cell) = view.get(index)?.filter(|cell| cell.written == now) else { return Ok(None) };
        let key = if view.shape().has_entries() {
            let key = view.get(index.saturating_sub(1))?.map_or(Value::Unknown, |key| key.value);
            let (plain, content) = Reader::new(&mut self.replay, &mut self.reads).examine(key, usize::MAX)?;
            Key::Entry(content.map_or(plain, |content| Value::Symbol(content.without_numbers())))
        } else {
            catalog[view.type_id()]
                .fields
                .get(index)
                .map_or(Key::Index(index), |field| Key::Field(field.into()))
        };
        Ok(Some((key, cell.value)))
    }
}
