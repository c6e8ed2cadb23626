//! What a cursor knows of the links between threads and frames, of locks, and of who waits.

use wavestep_model::{Link, Moment, ObjectId, ThreadId, ThreadState};

use super::Replay;

impl Replay {
    /// Where a thread's frame at a depth from 1 was submitted or is awaited. At depth 0, where the thread
    /// was started.
    pub fn link(&self, thread: ThreadId, depth: usize) -> Option<Link> {
        self.stacks.links.origin(self.thread(thread)?, depth)?.link
    }

    /// The call that began a frame. It stays the same when the frame is suspended and resumed.
    pub fn first_called(&self, thread: ThreadId, depth: usize) -> Option<Moment> {
        let called = self.frame(thread, depth)?.frame.called;
        let origin = self.stacks.links.origin(self.thread(thread)?, depth);
        Some(origin.and_then(|origin| origin.first_called).unwrap_or(called))
    }

    /// A thread's state, and since when. None if that is not known.
    pub fn thread_state(&self, thread: ThreadId) -> Option<(ThreadState, Moment)> {
        self.stacks.links.states.get(&thread).copied()
    }

    /// Each lock that is held, with its holder and when that took it, in order of lock. A holder may have ended.
    pub fn locks(&self) -> impl Iterator<Item = (ObjectId, ThreadId, Moment)> {
        self.stacks.links.locks.iter().map(|(&(lock, thread), &taken)| (lock, thread, taken))
    }

    /// The threads that hold one lock.
    pub fn holders(&self, lock: ObjectId) -> impl Iterator<Item = ThreadId> {
        let holds = self.stacks.links.locks.range((lock, ThreadId(0))..=(lock, ThreadId(u32::MAX)));
        holds.map(|(&(_, thread), _)| thread)
    }
}
