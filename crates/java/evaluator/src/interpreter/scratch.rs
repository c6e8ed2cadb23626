//! All that an evaluation writes: the objects that it makes, and its changes to recorded ones.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_model::{ArcStr, ObjectId};

use crate::library::{CollectionNotes, Collector, Decimal, Function, Iteration, MapPart, Pipeline, Table};
use crate::value::{Identity, JValue, Units};

#[derive(Clone, Default)]
pub struct Scratch {
    objects: Vec<MadeObject>,
    fresh: u64,
    /// The fields and elements of recorded objects that have been assigned.
    cells: FxHashMap<ObjectId, FxHashMap<usize, JValue>>,
    /// For a recorded collection or builder that has been changed, the made object that now holds its content.
    copies: FxHashMap<ObjectId, usize>,
    statics: FxHashMap<(ArcStr, ArcStr), JValue>,
    /// The classes whose initialisers have run or are running, here or in the recording.
    pub initialised: FxHashSet<ArcStr>,
    /// The long strings that have been read, since a loop may read one very many times.
    pub long_strings: FxHashMap<ObjectId, Units>,
    pub notes: CollectionNotes,
    /// How often each recorded object has had a cell assigned.
    assignments: FxHashMap<ObjectId, u32>,
    watch: Watch,
}

#[derive(Clone, Copy, Default)]
pub struct Watch {
    /// How many made objects there were at its start.
    watched: usize,
    /// The index of the oldest that has changed. Recorded state counts as older than all.
    oldest_changed: Option<isize>,
}

#[derive(Clone)]
pub struct MadeObject {
    pub class: ArcStr,
    pub content: Content,
    /// How often it has changed, so that an iterator can tell.
    pub changes: u32,
}

#[derive(Clone)]
pub enum Content {
    /// Fields, as a recording would lay them out, or elements.
    Cells(Vec<JValue>),
    Table(Table),
    Characters(Vec<u16>),
    Number(Rc<Decimal>),
    /// A collection that shows another.
    View(JValue),
    MapView(JValue, MapPart),
    Iterator(Iteration),
    Function(Rc<Function>),
    Stream(Rc<Pipeline>),
    Collector(Rc<Collector>),
}

impl Scratch {
    pub fn make(&mut self, class: impl Into<ArcStr>, content: Content) -> JValue {
        self.objects.push(MadeObject { class: class.into(), content, changes: 0 });
        JValue::Made(self.objects.len() - 1)
    }

    /// For a string or a box that is sure to be a new object.
    pub fn fresh_identity(&mut self) -> Identity {
        self.fresh += 1;
        Identity::Fresh(self.fresh)
    }

    pub fn object(&self, index: usize) -> &MadeObject {
        &self.objects[index]
    }

    pub fn content(&self, value: &JValue) -> Option<&Content> {
        self.index_of(value).map(|index| &self.objects[index].content)
    }

    /// The made object that is a value, or that holds its content.
    pub fn index_of(&self, value: &JValue) -> Option<usize> {
        match value {
            JValue::Made(index) => Some(*index),
            JValue::Recorded(id) => self.copies.get(id).copied(),
            _ => None,
        }
    }

    pub fn content_mut(&mut self, value: &JValue) -> Option<&mut Content> {
        let index = self.index_of(value)?;
        self.note_change(if matches!(value, JValue::Made(_)) { index as isize } else { -1 });
        self.objects[index].changes = self.objects[index].changes.wrapping_add(1);
        Some(&mut self.objects[index].content)
    }

    /// A number that differs after each change to an object.
    pub fn edition(&self, value: &JValue) -> u32 {
        let assignments = match value {
            JValue::Recorded(id) => self.assignments.get(id).copied().unwrap_or(0),
            _ => 0,
        };
        self.index_of(value).map_or(0, |index| self.objects[index].changes).wrapping_add(assignments)
    }

    /// From now on this is a recorded object's content.
    pub fn copy(&mut self, id: ObjectId, class: ArcStr, content: Content) {
        self.cells.remove(&id);
        self.copies.insert(id, self.objects.len());
        self.make(class, content);
    }

    pub fn assigned(&self, id: ObjectId, index: usize) -> Option<&JValue> {
        self.cells.get(&id)?.get(&index)
    }

    pub fn assign(&mut self, id: ObjectId, index: usize, value: JValue) {
        self.note_change(-1);
        *self.assignments.entry(id).or_default() += 1;
        self.cells.entry(id).or_default().insert(index, value);
    }

    /// Drops the changes to recorded state, once the recording has them itself.
    pub fn forget_changes(&mut self) {
        self.cells.clear();
        self.copies.clear();
        self.statics.clear();
    }

    pub fn has_changed(&self, id: ObjectId) -> bool {
        self.cells.contains_key(&id) || self.copies.contains_key(&id)
    }

    pub fn has_changed_recorded_objects(&self) -> bool {
        !self.cells.is_empty() || !self.copies.is_empty()
    }

    pub fn has_changed_recorded_tables(&self) -> bool {
        self.copies.values().any(|index| matches!(self.objects[*index].content, Content::Table(_)))
    }

    /// Whether anything recorded has changed, but for the tables of maps and sets.
    pub fn has_changed_recorded_fields(&self) -> bool {
        let is_table = |index: &usize| matches!(self.objects[*index].content, Content::Table(_));
        !self.cells.is_empty() || !self.copies.values().all(is_table)
    }

    pub fn static_field(&self, class: &str, name: &str) -> Option<&JValue> {
        if self.statics.is_empty() { None } else { self.statics.get(&(class.into(), name.into())) }
    }

    pub fn set_static(&mut self, class: &str, name: &str, value: JValue) {
        self.note_change(-1);
        self.remember_static(class, name, value);
    }

    /// As [`Scratch::set_static`], for a value that the program had already.
    pub fn remember_static(&mut self, class: &str, name: &str, value: JValue) {
        self.statics.insert((class.into(), name.into()), value);
    }

    /// About how much there is to copy.
    pub fn size(&self) -> usize {
        let own = |object: &MadeObject| match &object.content {
            Content::Cells(cells) => cells.len(),
            Content::Table(table) => table.len(),
            Content::Characters(units) => units.len() / 16,
            _ => 0,
        };
        self.objects.len()
            + self.objects.iter().map(own).sum::<usize>()
            + self.cells.values().map(FxHashMap::len).sum::<usize>()
    }

    fn note_change(&mut self, index: isize) {
        self.watch.oldest_changed = Some(self.watch.oldest_changed.map_or(index, |oldest| oldest.min(index)));
    }

    /// Returns the watch that this one is inside.
    pub fn start_watch(&mut self) -> Watch {
        std::mem::replace(&mut self.watch, Watch { watched: self.objects.len(), oldest_changed: None })
    }

    /// Goes back to a watch, which does not learn of what has changed since.
    pub fn resume_watch(&mut self, outer: Watch) {
        self.watch = outer;
    }

    /// Whether anything that was there at the start has changed.
    pub fn end_watch(&mut self, outer: Watch) -> bool {
        let ended = std::mem::replace(&mut self.watch, outer);
        let Some(oldest) = ended.oldest_changed else { return false };
        self.note_change(oldest);
        oldest < ended.watched as isize
    }
}
