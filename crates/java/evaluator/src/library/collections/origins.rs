//! Keeps sublists, entries, iterators and streams true to their collections. In the JDK they are live views. Here
//! they are copies, so each remembers its origin and declines once that has changed.

use rustc_hash::FxHashMap;
use wavestep_java_common::layouts::IN_INSERTION_ORDER;
use wavestep_model::ObjectId;

use super::backing::{Backing, MapPart};
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Holds, Interpreter};
use crate::value::JValue;

pub const ORDER_OF_ACCESS: &str =
    "a LinkedHashMap may be in order of access, and using its keys would then have reordered it";

/// What the library knows of collections, beyond their contents.
#[derive(Clone, Default)]
pub struct CollectionNotes {
    sublists: FxHashMap<usize, Origin>,
    /// With the map, if the entry may change it.
    entries: FxHashMap<usize, (Origin, Option<JValue>)>,
    /// How often each recorded `LinkedHashMap` has been used in a way that reorders one in order of access.
    accesses: FxHashMap<ObjectId, u32>,
    /// The comparator of each `PriorityQueue` that was made.
    pub(super) priorities: FxHashMap<usize, JValue>,
}

impl CollectionNotes {
    pub fn may_be_reordered(&self, holder: &JValue) -> bool {
        self.accesses_of(holder) > 0
    }

    pub fn has_accesses(&self) -> bool {
        !self.accesses.is_empty()
    }

    fn accesses_of(&self, holder: &JValue) -> u32 {
        let JValue::Recorded(id) = holder else { return 0 };
        self.accesses.get(id).copied().unwrap_or(0)
    }
}

/// A list, an array or a table, as it was when something was copied from it.
#[derive(Clone)]
pub struct Origin {
    holder: JValue,
    /// A copy of a table's keys or entries is still good after a value is replaced.
    is_of_keys: bool,
    edition: u32,
    accesses: u32,
}

fn stale() -> Abrupt {
    Abrupt::untold("a collection is changed while it is gone through or viewed, which only a JVM can follow")
}

impl Interpreter<'_, '_> {
    /// For a copy of all that an array, a list or a table holds.
    pub fn origin_in(&self, holder: &JValue) -> Origin {
        match holder {
            JValue::Made(index) if let Some(whole) = self.scratch.notes.sublists.get(index) => whole.clone(),
            _ => self.origin_now(holder, false),
        }
    }

    pub(super) fn origin(&self, backing: &Backing) -> Origin {
        match backing.part {
            Some(MapPart::Keys | MapPart::Entries) => self.origin_now(&backing.holder, true),
            _ => self.origin_in(&backing.holder),
        }
    }

    fn origin_now(&self, holder: &JValue, is_of_keys: bool) -> Origin {
        let edition = match self.scratch.content(holder) {
            Some(Content::Table(table)) if is_of_keys => table.key_changes,
            _ => self.scratch.edition(holder),
        };
        Origin {
            holder: holder.clone(),
            is_of_keys,
            edition,
            accesses: self.scratch.notes.accesses_of(holder),
        }
    }

    fn has_changed(&self, origin: &Origin) -> bool {
        self.origin_now(&origin.holder, origin.is_of_keys).edition != origin.edition
    }

    pub fn require_unchanged(&self, origin: &Origin) -> Completion<()> {
        if self.has_changed(origin) {
            return Err(stale());
        }
        if self.scratch.notes.accesses_of(&origin.holder) != origin.accesses {
            return Err(Abrupt::untold(ORDER_OF_ACCESS));
        }
        Ok(())
    }

    /// Does something that goes through a collection, and may call code that changes it.
    pub(super) fn unchanging<T>(
        &mut self,
        backing: &Backing,
        work: impl FnOnce(&mut Self) -> Completion<T>,
    ) -> Completion<T> {
        let origin = self.origin_in(&backing.holder);
        let result = work(self);
        self.require_unchanged(&origin)?;
        result
    }

    pub(super) fn make_sublist(&mut self, whole: &Backing, elements: Vec<JValue>) -> Completion {
        let sublist = self.make_fixed_list(elements)?;
        if let JValue::Made(index) = sublist {
            let origin = self.origin(whole);
            self.scratch.notes.sublists.insert(index, origin);
        }
        Ok(sublist)
    }

    /// Declines for a sublist whose list has changed.
    pub(super) fn require_current(&self, list: &JValue) -> Completion<()> {
        self.require_unchanged(&self.origin_in(list))
    }

    /// Notes that a key of this map was found by `get`, `put` or the like, at `index` if that is known.
    pub(super) fn note_access(&mut self, map: &Backing, index: Option<usize>) -> Completion<()> {
        if let Some(index) = index
            && self.table(&map.holder)?.is_newest(index)
            && !self.scratch.notes.may_be_reordered(&map.holder)
        {
            // It is last in either order.
            return Ok(());
        }
        if let JValue::Recorded(id) = map.holder
            && self.classes().extends(&map.holder_class, "java.util.LinkedHashMap")
            && !self.outline(id)?.0.members.iter().any(|member| member == IN_INSERTION_ORDER)
            && self.size(map)? > 1
        {
            *self.scratch.notes.accesses.entry(id).or_default() += 1;
        }
        Ok(())
    }

    /// The map whose `keySet`, `values` or `entrySet` this is.
    pub(super) fn viewed_map(&self, view: &Backing) -> Option<JValue> {
        match self.scratch.content(&view.object) {
            Some(Content::MapView(map, _)) => Some(map.clone()),
            _ => None,
        }
    }

    /// What to remove a key from, to remove it from this set or view.
    pub(super) fn owner_of_keys(&mut self, own: &Backing) -> Completion<Backing> {
        let owner = self.viewed_map(own).unwrap_or_else(|| own.object.clone());
        self.backing(&owner)
    }

    pub(super) fn make_entry_of(&mut self, view: &Backing, key: JValue, value: JValue) -> JValue {
        let entry = self.make_entry(key, value);
        if let JValue::Made(index) = entry {
            let note = (self.origin(view), self.viewed_map(view));
            self.scratch.notes.entries.insert(index, note);
        }
        entry
    }

    /// The key, at index 0, or the value of an entry that an evaluation made.
    pub fn part_of_made_entry(&mut self, entry: usize, part: usize) -> Completion {
        let copied = self.cell(&JValue::Made(entry), part, Holds::Reference)?;
        let Some((origin, _)) = self.scratch.notes.entries.get(&entry).cloned() else { return Ok(copied) };
        let Some(Content::Table(table)) = self.scratch.content(&origin.holder) else { return Ok(copied) };
        // To remove a node, a tree may move another's key into it.
        let is_as_copied = part == 0 || !table.has_replaced_values;
        if is_as_copied && !table.is_sorted() {
            return Ok(copied);
        }
        if self.has_changed(&origin) {
            return Err(stale());
        }
        if is_as_copied {
            return Ok(copied);
        }
        let key = self.cell(&JValue::Made(entry), 0, Holds::Reference)?;
        let index = self.index_of_own_key(&origin.holder, &key)?;
        self.table(&origin.holder)?.value(index).ok_or_else(stale)
    }

    /// Where a key that came from a table is in it. One that has changed may not be found.
    pub(super) fn index_of_own_key(&mut self, holder: &JValue, key: &JValue) -> Completion<usize> {
        let index = self.position(holder, key)?.index.map_err(|_| stale())?;
        let is_object = matches!(key, JValue::Made(_) | JValue::Recorded(_));
        if is_object && self.table(holder)?.key(index) != Some(key) { Err(stale()) } else { Ok(index) }
    }

    /// `Entry.setValue`.
    pub fn set_entry_value(&mut self, entry: &JValue, value: &JValue) -> Completion {
        let &JValue::Made(entry) = entry else { return Err(Abrupt::unsupported("setValue")) };
        let Some((origin, Some(map))) = self.scratch.notes.entries.get(&entry).cloned() else {
            return Err(Abrupt::unsupported("setValue"));
        };
        if self.has_changed(&origin) {
            return Err(stale());
        }
        let map = self.backing(&map)?;
        self.table_mut(&map)?;
        let key = self.cell(&JValue::Made(entry), 0, Holds::Reference)?;
        let index = self.index_of_own_key(&map.holder, &key)?;
        self.table_mut(&map)?.replace(index, value.boxed()).ok_or_else(Abrupt::damaged)
    }
}
