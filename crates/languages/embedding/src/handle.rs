//! Lists, maps and objects that change in place.

use std::rc::Rc;

use crate::run::Run;
use crate::writer::{Edit, Object};
use crate::{ObjectId, Value};

/// Stands for one list, map or object, from [`Probe::list`](crate::Probe::list),
/// [`Probe::map`](crate::Probe::map) or [`Probe::object`](crate::Probe::object).
///
/// Keep it beside the real thing, and tell it of each change. `&handle` converts to a [`Value`] that refers
/// to it, so two variables that share a list change together. Dropping it says that the thing is gone. A
/// change that cannot have happened, such as one past a list's end, makes the debugger show it as unknown.
/// So does a key that is a copy of a list or a map: give a key such as a tuple as a [`Value::Symbol`].
///
/// ```
/// # let probe = wavestep::Probe::off();
/// let mut items = vec![3, 1];
/// let handle = probe.list(|| items.clone());
/// probe.define("items", || &handle);
///
/// items[0] = 7;
/// handle.put(0, || 7);
/// items.push(9);
/// handle.insert(2, || 9);
/// items.remove(1);
/// handle.remove(1);
/// items.clear();
/// handle.clear();
/// ```
pub struct Handle(pub(crate) Option<Box<Recorded>>);

pub(crate) struct Recorded {
    pub run: Rc<Run>,
    pub object: Object,
}

impl Handle {
    /// Assigns a list's element by its index from 0, a map's entry by its key, or an object's field by its name.
    #[inline(always)]
    pub fn put<V: Into<Value>>(&self, key: impl Into<Value>, value: impl FnOnce() -> V) {
        self.edit(|| Edit::Put(key.into(), value().into()));
    }

    /// Inserts an element into a list. To append, give the list's length before the change.
    #[inline(always)]
    pub fn insert<V: Into<Value>>(&self, index: usize, value: impl FnOnce() -> V) {
        self.edit(|| Edit::Insert(index, value().into()));
    }

    /// Removes an element by its index, an entry by its key, or a field by its name.
    #[inline(always)]
    pub fn remove(&self, key: impl Into<Value>) {
        self.edit(|| Edit::Remove(key.into()));
    }

    /// Removes everything.
    #[inline(always)]
    pub fn clear(&self) {
        self.edit(|| Edit::Clear);
    }

    #[inline(always)]
    fn edit(&self, edit: impl FnOnce() -> Edit) {
        if let Some(recorded) = &self.0 {
            recorded.edit(edit());
        }
    }
}

impl Recorded {
    #[cold]
    fn edit(&self, edit: Edit) {
        self.run.record(|writer| writer.edit(self.object, &edit));
    }
}

impl Drop for Recorded {
    fn drop(&mut self) {
        self.run.record(|writer| writer.free(self.object));
    }
}

impl From<&Handle> for Value {
    fn from(handle: &Handle) -> Self {
        Self::Object(ObjectId(handle.0.as_ref().map_or(0, |recorded| recorded.object.id)))
    }
}

opaque_debug!(Handle);
