//! The recorder's calls about objects. An object must have a snapshot before it can be edited: an edit to
//! one that has none, or at an index that it lacks, leaves it unknown.

use wavestep_model::{Datum, Moment, ObjectId, TypeId};

use super::batch::{HeapAction, HeapRequest, SnapshotHeader};
use super::recorder::Recorder;
use crate::format::shard::Shard;

/// A change counts as this many further events, since a reader decodes whole heap logs to rebuild an object.
const CHANGE_WEIGHT: usize = 6;

/// The moments of the latest part of a change, and of the latest that went on from another.
#[derive(Default)]
pub(super) struct Parts {
    latest: u64,
    joined: u64,
}

impl Recorder {
    /// Gives the whole content of an object that was just made, or that unseen code just changed.
    /// Entries are given as key, value, key, value. Cells that stay the same keep their time of writing.
    #[inline]
    pub fn snapshot<'a>(
        &mut self,
        object: ObjectId,
        type_id: TypeId,
        cells: impl IntoIterator<Item = Datum<'a>>,
    ) {
        self.make_room();
        self.whole(object, type_id, false, cells);
    }

    /// As [`Recorder::snapshot`], for an object that is first seen in the middle of its life.
    pub fn reveal<'a>(
        &mut self,
        object: ObjectId,
        type_id: TypeId,
        cells: impl IntoIterator<Item = Datum<'a>>,
    ) {
        // Those that follow a step count as known at that step only within its chunk, so seal reluctantly.
        if self.chunk.revealed > self.limits.chunk_events {
            self.make_room();
        }
        let before = self.heap.operands.len();
        self.whole(object, type_id, true, cells);
        self.chunk.revealed += (1 + self.heap.operands.len() - before) as u64;
    }

    #[inline]
    fn whole<'a>(
        &mut self,
        id: ObjectId,
        type_id: TypeId,
        revealed: bool,
        cells: impl IntoIterator<Item = Datum<'a>>,
    ) {
        let has_entries = self.catalog[type_id].shape.has_entries();
        let before = self.heap.operands.len();
        for value in cells {
            self.operand(value);
        }
        let operands = self.heap.operands.len() - before;
        self.weigh(operands);
        self.request(
            id,
            HeapAction::Snapshot(SnapshotHeader {
                type_id,
                has_entries,
                revealed,
                operands: operands as u32,
            }),
        );
    }

    /// Assigns a field, by its index among the type's fields, or an element.
    #[inline(always)]
    pub fn set(&mut self, object: ObjectId, index: usize, value: Datum) {
        self.edit(object, HeapAction::Set(index), [value]);
    }

    /// Inserts an element. To append, give the length.
    #[inline]
    pub fn insert(&mut self, list: ObjectId, index: usize, value: Datum) {
        self.edit(list, HeapAction::Insert(index), [value]);
    }

    #[inline]
    pub fn remove(&mut self, list: ObjectId, index: usize) {
        self.edit(list, HeapAction::Remove(index), []);
    }

    /// Assigns an entry, or adds it last. Keys are the same when their representation is: give a number
    /// always as one type, and a long text as the same object that the entry was made with.
    #[inline]
    pub fn put(&mut self, map: ObjectId, key: Datum, value: Datum) {
        self.edit(map, HeapAction::Put, [key, value]);
    }

    #[inline]
    pub fn delete(&mut self, map: ObjectId, key: Datum) {
        self.edit(map, HeapAction::Delete, [key]);
    }

    /// Adds an entry before the one with this number, or else last, even if its key is there already.
    /// [`EntryNumbers`](crate::EntryNumbers) tells the numbers. The value of entry N is cell 2N + 1.
    pub fn add_entry(&mut self, map: ObjectId, key: Datum, value: Datum, before: Option<u32>) {
        self.edit(map, HeapAction::AddEntry { before }, [key, value]);
    }

    pub fn move_entry(&mut self, map: ObjectId, entry: u32, before: Option<u32>) {
        self.edit(map, HeapAction::MoveEntry { entry, before }, []);
    }

    pub fn remove_entry(&mut self, map: ObjectId, entry: u32) {
        self.edit(map, HeapAction::RemoveEntry(entry), []);
    }

    /// Says that the next event, a change, is part of what one call does. Such parts count as one change, for as
    /// long as they follow each other with no other event and no [`Recorder::end_parts`] between them.
    #[inline]
    pub fn part(&mut self) {
        self.parts.joined = if self.is_after_part() { self.moment + 1 } else { 0 };
        self.parts.latest = self.moment + 1;
    }

    pub fn end_parts(&mut self) {
        self.parts = Parts::default();
    }

    /// Whether the latest event is a part of a change, so that another may follow.
    #[inline]
    pub fn is_after_part(&self) -> bool {
        self.parts.latest == self.moment && self.moment > 0
    }

    pub fn clear(&mut self, collection: ObjectId) {
        self.edit(collection, HeapAction::Clear, []);
    }

    /// The object may have changed in a way that cannot be told.
    pub fn unknown(&mut self, object: ObjectId) {
        self.edit(object, HeapAction::Unknown, []);
    }

    /// The object is dead, so the writer can drop its copy. This is no event.
    #[inline]
    pub fn forget(&mut self, object: ObjectId) {
        self.request_silently(object, HeapAction::Forget);
    }

    #[inline(always)]
    fn edit<const N: usize>(&mut self, object: ObjectId, action: HeapAction, operands: [Datum; N]) {
        self.make_room();
        for value in operands {
            self.operand(value);
        }
        self.request(object, action);
    }

    #[inline(always)]
    fn operand(&mut self, value: Datum) {
        self.weigh_text(value);
        let kept = self.heap.texts.keep(value);
        self.heap.operands.push(kept);
    }

    #[inline(always)]
    fn request(&mut self, object: ObjectId, action: HeapAction) {
        self.tick();
        self.weigh(CHANGE_WEIGHT);
        let is_reveal = matches!(action, HeapAction::Snapshot(SnapshotHeader { revealed: true, .. }));
        if self.parts.joined == self.moment && !is_reveal {
            self.events.joined_change(Shard::of(object));
        } else {
            self.events.change(Shard::of(object), is_reveal);
        }
        self.request_silently(object, action);
    }

    #[inline(always)]
    pub(super) fn request_silently(&mut self, object: ObjectId, action: HeapAction) {
        self.heap.requests.push(HeapRequest { moment: Moment(self.moment), object, action });
    }
}
