//! A map or a set that an evaluation made or changed. It follows the JDK's order where that is sure.

use rustc_hash::FxHashMap;

use super::backing::{Backing, Mutability, is_in_natural_order, is_tree};
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Interpreter};
use crate::value::JValue;

const FIRST_BINS: usize = 16;
/// The JDK may rearrange a bin that grows to this length.
const LONGEST_BIN: u8 = 8;

#[derive(Clone)]
pub struct Table {
    pub is_set: bool,
    pub order: KeyOrder,
    /// In order of insertion, with none where one was removed. A sorted table's are in order, with no such places.
    entries: Vec<Option<TableEntry>>,
    by_hash: FxHashMap<i32, Vec<usize>>,
    length: usize,
    /// How often an evaluation has added or removed keys.
    pub key_changes: u32,
    pub has_replaced_values: bool,
}

#[derive(Clone)]
struct TableEntry {
    key: JValue,
    value: JValue,
    hash: i32,
}

#[derive(Clone)]
pub enum KeyOrder {
    Inserted,
    /// That of a `HashMap` made with no capacity, with how many keys each of its bins has had.
    Hashed(Vec<u8>),
    /// By a comparator, or if that is null by `compareTo`.
    Sorted(JValue),
    Unknown,
}

impl KeyOrder {
    pub fn hashed() -> Self {
        Self::Hashed(vec![0; FIRST_BINS])
    }
}

fn bin_of(hash: i32, bins: usize) -> usize {
    let hash = hash as u32;
    (hash ^ (hash >> 16)) as usize & (bins - 1)
}

/// Where a key is in a table, or would go.
pub struct Position {
    pub index: Result<usize, usize>,
    hash: i32,
    is_hash_made_up: bool,
}

impl Table {
    pub fn new(is_set: bool, order: KeyOrder) -> Self {
        Self {
            is_set,
            order,
            entries: Vec::new(),
            by_hash: FxHashMap::default(),
            length: 0,
            key_changes: 0,
            has_replaced_values: false,
        }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// Its keys and values, and whether that is their real order.
    pub fn in_order(&self) -> (Vec<(JValue, JValue)>, bool) {
        let mut entries: Vec<&TableEntry> = self.entries.iter().flatten().collect();
        if let KeyOrder::Hashed(bins) = &self.order {
            entries.sort_by_key(|entry| bin_of(entry.hash, bins.len()));
        }
        let is_ordered = self.length < 2 || !matches!(self.order, KeyOrder::Unknown);
        (entries.into_iter().map(|entry| (entry.key.clone(), entry.value.clone())).collect(), is_ordered)
    }

    pub fn is_sorted(&self) -> bool {
        matches!(self.order, KeyOrder::Sorted(_))
    }

    pub fn is_newest(&self, index: usize) -> bool {
        index + 1 == self.entries.len()
    }

    pub fn key(&self, index: usize) -> Option<&JValue> {
        Some(&self.entries.get(index)?.as_ref()?.key)
    }

    /// Returns the value that was there.
    pub fn replace(&mut self, index: usize, value: JValue) -> Option<JValue> {
        self.has_replaced_values = true;
        Some(std::mem::replace(&mut self.entries.get_mut(index)?.as_mut()?.value, value))
    }

    pub fn value(&self, index: usize) -> Option<JValue> {
        Some(self.entries.get(index)?.as_ref()?.value.clone())
    }

    /// `is_computed` is for `merge` and the `compute` methods, which put a key first in its bin and resize later.
    fn insert(&mut self, place: usize, entry: TableEntry, is_computed: bool) {
        self.length += 1;
        self.key_changes += 1;
        if self.is_sorted() {
            self.entries.insert(place.min(self.entries.len()), Some(entry));
            return;
        }
        let hash = entry.hash;
        self.by_hash.entry(hash).or_default().push(self.entries.len());
        self.entries.push(Some(entry));
        let KeyOrder::Hashed(bins) = &mut self.order else { return };
        let bin = bin_of(hash, bins.len());
        bins[bin] += 1;
        let is_full = self.length > bins.len() * 3 / 4;
        if bins[bin] >= LONGEST_BIN || (is_computed && (bins[bin] > 1 || is_full)) {
            self.order = KeyOrder::Unknown;
        } else if is_full {
            *bins = vec![0; bins.len() * 2];
            for entry in self.entries.iter().flatten() {
                let bin = bin_of(entry.hash, bins.len());
                bins[bin] += 1;
            }
        }
    }

    fn remove(&mut self, index: usize) -> Option<JValue> {
        let entry = self.entries.get_mut(index)?.take()?;
        self.length -= 1;
        self.key_changes += 1;
        if self.is_sorted() {
            self.entries.remove(index);
        } else if let Some(indices) = self.by_hash.get_mut(&entry.hash) {
            indices.retain(|other| *other != index);
        }
        Some(entry.value)
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.by_hash.clear();
        self.length = 0;
        self.key_changes += 1;
    }

    /// For an operation that may resize a hash table in a way that differs between JDKs.
    pub fn lose_hashed_order(&mut self) {
        if matches!(self.order, KeyOrder::Hashed(_)) {
            self.order = KeyOrder::Unknown;
        }
    }
}

impl Interpreter<'_, '_> {
    pub fn make_table(&mut self, class: &str, is_set: bool, order: KeyOrder) -> Completion<Backing> {
        self.spend(16)?;
        let table = self.scratch.make(class, Content::Table(Table::new(is_set, order)));
        // Whoever makes a table may fill it, whatever its class.
        Ok(Backing { mutability: Mutability::Full, ..self.backing(&table)? })
    }

    pub(super) fn table(&self, holder: &JValue) -> Completion<&Table> {
        match self.scratch.content(holder) {
            Some(Content::Table(table)) => Ok(table),
            _ => Err(Abrupt::damaged()),
        }
    }

    pub fn table_mut(&mut self, backing: &Backing) -> Completion<&mut Table> {
        if backing.mutability < Mutability::Full {
            return Err(backing.unsupported("changing this"));
        }
        if self.scratch.content(&backing.holder).is_none() {
            self.copy_table(backing)?;
        }
        match self.scratch.content_mut(&backing.holder) {
            Some(Content::Table(table)) => Ok(table),
            _ => Err(Abrupt::damaged()),
        }
    }

    fn copy_table(&mut self, backing: &Backing) -> Completion<()> {
        let &JValue::Recorded(id) = &backing.holder else { return Err(Abrupt::damaged()) };
        let (declared, _) = self.outline(id)?;
        let is_set = declared.shape == wavestep_model::Shape::Set;
        let mut table;
        if is_in_natural_order(declared) {
            table = Table::new(is_set, KeyOrder::Sorted(JValue::Null));
            for (key, value) in self.entries(backing)?.0 {
                table.insert(usize::MAX, TableEntry { key, value, hash: 0 }, false);
            }
        } else if is_tree(self, declared) {
            return Err(super::lookup::comparator_untold());
        } else {
            let is_linked = ["java.util.LinkedHashSet", "java.util.LinkedHashMap"]
                .iter()
                .any(|linked| self.classes().extends(&backing.holder_class, linked));
            table = Table::new(is_set, if is_linked { KeyOrder::Inserted } else { KeyOrder::Unknown });
            for (key, value) in self.recorded_entries(id)? {
                let imported = self.import_member(key.value)?;
                let hash = if self.is_identity_map(&backing.holder)? {
                    self.made_up_identity(&imported)?
                } else {
                    self.stored_hash(&imported, key.written)?.0
                };
                table.insert(
                    0,
                    TableEntry { key: imported, value: self.import_member(value.value)?, hash },
                    false,
                );
            }
        }
        table.key_changes = 0;
        self.scratch.copy(id, backing.holder_class.clone(), Content::Table(table));
        Ok(())
    }

    fn is_identity_map(&mut self, holder: &JValue) -> Completion<bool> {
        Ok(self.classes().extends(&self.class_of(holder)?, "java.util.IdentityHashMap"))
    }

    /// It declines strings, boxes and the JDK's objects, which may be shared in ways that are not recorded.
    fn made_up_identity(&mut self, key: &JValue) -> Completion<i32> {
        match *key {
            JValue::Recorded(id) => Ok(id.0 as i32),
            JValue::Made(index) if !self.classes().is_library(&self.class_of(key)?) => Ok(index as i32),
            _ => Err(Abrupt::unsupported("this key in an IdentityHashMap")),
        }
    }

    /// For a holder that is in scratch.
    pub(super) fn position(&mut self, holder: &JValue, key: &JValue) -> Completion<Position> {
        let key_at = |jvm: &Self, index: usize| -> Completion {
            jvm.table(holder)?.key(index).cloned().ok_or_else(Abrupt::damaged)
        };
        if let KeyOrder::Sorted(order) = self.table(holder)?.order.clone() {
            self.compare_purely(&order, key, key)?;
            let mut range = 0..self.table(holder)?.len();
            while !range.is_empty() {
                let middle = range.start.midpoint(range.end);
                match self.compare_both_ways(&order, key, &key_at(self, middle)?)? {
                    0 => return Ok(Position { index: Ok(middle), hash: 0, is_hash_made_up: false }),
                    1 => range.start = middle + 1,
                    _ => range.end = middle,
                }
            }
            return Ok(Position { index: Err(range.start), hash: 0, is_hash_made_up: false });
        }
        if self.is_identity_map(holder)? {
            let hash = self.made_up_identity(key)?;
            let table = self.table(holder)?;
            let index =
                table.by_hash.get(&hash).into_iter().flatten().find(|&&index| table.key(index) == Some(key));
            return Ok(Position { index: index.copied().ok_or(0), hash, is_hash_made_up: true });
        }
        let (hash, is_hash_made_up) = self.lookup_hash(key)?;
        for index in self.table(holder)?.by_hash.get(&hash).cloned().unwrap_or_default() {
            if self.objects_equal(key, &key_at(self, index)?)? {
                return Ok(Position { index: Ok(index), hash, is_hash_made_up });
            }
        }
        Ok(Position { index: Err(0), hash, is_hash_made_up })
    }

    /// Returns the value that the key had.
    pub fn put(
        &mut self,
        backing: &Backing,
        key: &JValue,
        value: &JValue,
        is_computed: bool,
    ) -> Completion<Option<JValue>> {
        backing.require_non_null(key)?;
        if self.classes().extends(&backing.holder_class, "java.util.concurrent.ConcurrentHashMap") {
            backing.require_non_null(value)?;
        }
        let size = self.table_mut(backing)?.len();
        let position = self.position(&backing.holder, &key.boxed())?;
        let is_sorted = self.table(&backing.holder)?.is_sorted();
        self.spend(8 + if is_sorted { size / 16 } else { 0 })?;
        let table = self.table_mut(backing)?;
        match position.index {
            Ok(index) => {
                let old = table.replace(index, value.boxed());
                self.note_access(backing, Some(index))?;
                Ok(old)
            }
            Err(place) => {
                table.insert(
                    place,
                    TableEntry { key: key.boxed(), value: value.boxed(), hash: position.hash },
                    is_computed,
                );
                if position.is_hash_made_up {
                    table.lose_hashed_order();
                }
                Ok(None)
            }
        }
    }

    pub fn remove_key(&mut self, backing: &Backing, key: &JValue) -> Completion<Option<JValue>> {
        backing.require_non_null(key)?;
        let size = self.table_mut(backing)?.len();
        self.spend(size / 64)?;
        let Ok(index) = self.position(&backing.holder, &key.boxed())?.index else { return Ok(None) };
        Ok(self.table_mut(backing)?.remove(index))
    }
}
