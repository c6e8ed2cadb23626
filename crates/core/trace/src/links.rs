//! What ties threads and frames to one another: where each comes from, the locks held, and who waits.
//! It is kept apart from the stacks, so that a call, a return and a switch do not pay for it.

use std::collections::BTreeMap;

use wavestep_model::{Link, LinkKind, Moment, ObjectId, ThreadId, ThreadState};

use crate::stacks::ThreadOf;

/// The most linked threads and frames, locks held and states of threads that there may be at once.
pub const MOST_LINKS: usize = 1 << 21;

#[derive(Clone, Default)]
pub struct Links {
    /// By thread and depth, where depth 0 is the thread itself. An entry may outlive its frame.
    pub origins: BTreeMap<(ThreadId, u32), FrameOrigin>,
    /// When each lock was taken, by each of its holders. Only a shared lock has several.
    pub locks: BTreeMap<(ObjectId, ThreadId), Moment>,
    /// Each with when it began.
    pub states: BTreeMap<ThreadId, (ThreadState, Moment)>,
}

#[derive(Clone, Copy, Default)]
pub struct FrameOrigin {
    /// Tells its frame from a later one at the same depth. It is 0 for a thread.
    pub called: Moment,
    pub link: Option<Link>,
    /// For a frame that was resumed, the call that began it.
    pub first_called: Option<Moment>,
}

/// None if the thread has no frame at this depth.
fn called<T>(thread: &ThreadOf<T>, depth: usize) -> Option<Moment> {
    match depth.checked_sub(1) {
        None => Some(Moment(0)),
        Some(index) => thread.frames.get(index).map(|frame| frame.called),
    }
}

impl Links {
    pub fn count(&self) -> usize {
        self.origins.len() + self.locks.len() + self.states.len()
    }

    pub fn are_full(&self) -> bool {
        self.count() >= MOST_LINKS
    }

    pub fn origin<T>(&self, thread: &ThreadOf<T>, depth: usize) -> Option<&FrameOrigin> {
        let called = called(thread, depth)?;
        self.origins.get(&(thread.id, depth as u32)).filter(|origin| origin.called == called)
    }

    /// That of the innermost frame, which is made if there is none.
    pub fn innermost_origin<T>(&mut self, thread: &ThreadOf<T>) -> &mut FrameOrigin {
        let depth = thread.frames.len();
        self.drop_origins(thread.id, depth as u32 + 1);
        let blank =
            FrameOrigin { called: called(thread, depth).unwrap_or_default(), ..FrameOrigin::default() };
        let origin = self.origins.entry((thread.id, depth as u32)).or_insert(blank);
        if origin.called != blank.called {
            *origin = blank;
        }
        origin
    }

    fn drop_origins(&mut self, thread: ThreadId, from_depth: u32) {
        while let Some((&key, _)) = self.origins.range((thread, from_depth)..=(thread, u32::MAX)).next() {
            self.origins.remove(&key);
        }
    }

    pub fn link<T>(&mut self, thread: &ThreadOf<T>, link: Link) {
        let origin = match link.kind {
            LinkKind::Started => self.origins.entry((thread.id, 0)).or_default(),
            LinkKind::Submitted | LinkKind::Awaited => self.innermost_origin(thread),
        };
        origin.link = Some(link);
    }

    pub fn lock(&mut self, lock: ObjectId, thread: ThreadId, now: Moment) {
        self.locks.entry((lock, thread)).or_insert(now);
    }

    pub fn set_state(&mut self, thread: ThreadId, state: ThreadState, now: Moment) {
        if state == ThreadState::Unknown {
            self.states.remove(&thread);
        } else {
            self.states.insert(thread, (state, now));
        }
    }

    /// Its locks stay, since a thread that ends without releasing one is a cause of hangs.
    pub fn end_thread(&mut self, thread: ThreadId) {
        self.drop_origins(thread, 0);
        self.states.remove(&thread);
    }

    pub fn gap(&mut self) {
        self.locks.clear();
        self.states.clear();
    }
}
