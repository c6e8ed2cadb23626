//! The slots for one kind of object.
//! Invariant: slots are never removed, so even a stale reference is in range. Marking skips a free slot.

use std::num::NonZeroU64;
use std::ops::{Index, IndexMut};

use wavestep_model::ObjectId;

/// A freed object keeps a buffer up to this size, so most allocations never reach the system's allocator.
pub const LARGEST_KEPT_BUFFER: usize = 64;

pub trait Object: Default {
    /// The bytes that it holds outside its slot.
    fn buffer_size(&self) -> usize;

    /// Empties it, keeping its buffer.
    fn clear(&mut self);

    fn size(&self) -> usize {
        size_of::<Self>() + self.buffer_size()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Free,
    Unreached,
    Reached,
}

#[derive(Default)]
pub struct Arena<T> {
    slots: Vec<T>,
    states: Vec<State>,
    free: Vec<u32>,
    /// What a recording calls each object. It stays empty unless there is one.
    ids: Vec<Option<NonZeroU64>>,
}

impl<T: Object> Arena<T> {
    /// A slot that holds an empty object.
    #[inline]
    pub fn allocate(&mut self) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| self.add_slot());
        self.states[slot as usize] = State::Unreached;
        slot
    }

    #[cold]
    fn add_slot(&mut self) -> u32 {
        self.slots.push(T::default());
        self.states.push(State::Free);
        self.slots.len() as u32 - 1
    }

    #[inline(always)]
    pub fn get_mut(&mut self, slot: u32) -> Option<&mut T> {
        self.slots.get_mut(slot as usize)
    }

    pub fn is_free(&self, slot: u32) -> bool {
        self.states[slot as usize] == State::Free
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn id(&self, slot: u32) -> Option<ObjectId> {
        self.ids.get(slot as usize).copied().flatten().map(|id| ObjectId(id.get()))
    }

    #[inline]
    pub fn set_id(&mut self, slot: u32, id: NonZeroU64) {
        if self.ids.len() < self.slots.len() {
            self.ids.resize(self.slots.len(), None);
        }
        self.ids[slot as usize] = Some(id);
    }

    /// Keeps the object through the next sweep. Gives it back the first time only.
    #[inline]
    pub fn mark(&mut self, slot: u32) -> Option<&T> {
        let state = &mut self.states[slot as usize];
        (*state == State::Unreached).then(|| {
            *state = State::Reached;
            &self.slots[slot as usize]
        })
    }

    /// Frees every unmarked object, and reports each that had an id.
    pub fn sweep(&mut self, mut forget: impl FnMut(ObjectId)) {
        self.free.clear();
        // Downward, so that the slots are handed out again in the order they lie in memory.
        for (slot, (state, object)) in self.states.iter_mut().zip(&mut self.slots).enumerate().rev() {
            if *state == State::Reached {
                *state = State::Unreached;
                continue;
            }
            self.free.push(slot as u32);
            if std::mem::replace(state, State::Free) == State::Free {
                continue;
            }
            if object.buffer_size() > LARGEST_KEPT_BUFFER {
                *object = T::default();
            } else {
                object.clear();
            }
            if let Some(id) = self.ids.get_mut(slot).and_then(Option::take) {
                forget(ObjectId(id.get()));
            }
        }
    }
}

impl<T> Index<u32> for Arena<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: u32) -> &T {
        &self.slots[slot as usize]
    }
}

impl<T> IndexMut<u32> for Arena<T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: u32) -> &mut T {
        &mut self.slots[slot as usize]
    }
}
