//! A hash map that keeps its entries in order of insertion.
//! Invariant: `index` holds the position of every entry whose key is not absent. Those are the removed ones,
//! and they are at most half of `entries`.

use hashbrown::HashTable;

use super::arena::Object;
use crate::{Kind, Tag, Value};

#[derive(Default)]
pub struct Map {
    entries: Vec<(Value, Value)>,
    index: HashTable<Locator>,
    /// What it was made with, in a language with classes.
    pub(super) tag: Tag,
}

#[derive(Clone, Copy)]
struct Locator {
    hash: u32,
    entry: u32,
}

/// The table reads both ends of a 64-bit hash.
#[inline(always)]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Map {
    #[inline]
    pub fn length(&self) -> usize {
        self.index.len()
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (Value, Value)> {
        self.entries.iter().copied().filter(|(key, _)| key.kind() != Kind::Absent)
    }

    pub fn keys(&self) -> Vec<Value> {
        self.entries().map(|(key, _)| key).collect()
    }

    /// The position of the entry whose key passes the test.
    #[inline(always)]
    pub(super) fn find(&self, hash: u32, is_key: impl Fn(Value) -> bool) -> Option<usize> {
        let fits = |found: &Locator| found.hash == hash && is_key(self.entries[found.entry as usize].0);
        self.index.find(widen(hash), fits).map(|found| found.entry as usize)
    }

    pub(super) fn keys_with_hash(&self, hash: u32) -> Vec<Value> {
        let filed = self.index.iter_hash(widen(hash)).filter(|found| found.hash == hash);
        filed.map(|found| self.entries[found.entry as usize].0).collect()
    }

    /// Each entry's position, hash and key, in order.
    pub(super) fn filed(&self) -> Vec<(usize, u32, Value)> {
        let describe =
            |found: &Locator| (found.entry as usize, found.hash, self.entries[found.entry as usize].0);
        let mut filed: Vec<_> = self.index.iter().map(describe).collect();
        filed.sort_unstable_by_key(|&(entry, ..)| entry);
        filed
    }

    /// The value of this entry, if its key is the very same.
    #[inline(always)]
    pub(super) fn guess(&mut self, entry: usize, key: Value) -> Option<&mut Value> {
        self.entries.get_mut(entry).filter(|(known, _)| known.is_identical(key)).map(|(_, value)| value)
    }

    /// The key must be equal to the one that it replaces.
    #[inline(always)]
    pub(super) fn set_key(&mut self, entry: usize, key: Value) {
        self.entries[entry].0 = key;
    }

    #[inline(always)]
    pub(super) fn value(&self, entry: usize) -> Value {
        self.entries[entry].1
    }

    #[inline(always)]
    pub(super) fn set_value(&mut self, entry: usize, value: Value) {
        self.entries[entry].1 = value;
    }

    pub(super) fn add(&mut self, hash: u32, key: Value, value: Value) {
        let locator = Locator { hash, entry: self.entries.len() as u32 };
        self.index.insert_unique(widen(hash), locator, |other| widen(other.hash));
        self.entries.push((key, value));
    }

    pub(super) fn remove(&mut self, hash: u32, entry: usize) -> Value {
        if let Ok(found) = self.index.find_entry(widen(hash), |found| found.entry as usize == entry) {
            found.remove();
        }
        let (_, value) = std::mem::take(&mut self.entries[entry]);
        if self.entries.len() > 2 * self.index.len() {
            self.compact();
        }
        value
    }

    fn compact(&mut self) {
        self.index.shrink_to(self.entries.len(), |locator| widen(locator.hash));
        let mut kept: Vec<&mut Locator> = self.index.iter_mut().collect();
        kept.sort_unstable_by_key(|locator| locator.entry);
        kept.into_iter().zip(0..).for_each(|(locator, entry)| locator.entry = entry);
        self.entries.retain(|(key, _)| key.kind() != Kind::Absent);
    }
}

impl Object for Map {
    fn buffer_size(&self) -> usize {
        self.entries.capacity() * size_of::<(Value, Value)>() + self.index.allocation_size()
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.index.clear();
    }
}
