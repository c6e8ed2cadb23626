//! The recorder's calls about threads: which one runs, where it comes from, and what it holds and waits for.

use wavestep_model::{Link, LinkKind, ObjectId, ThreadId, ThreadState};

use super::recorder::{LimitReached, Recorder};
use crate::format::container::Notable;
use crate::format::control::op;
use crate::format::links::{put_link, put_state};
use crate::links::MOST_LINKS;

impl Recorder {
    /// Later events belong to this thread, which starts if it is new. The target picks the ids.
    #[inline]
    pub fn switch(&mut self, thread: ThreadId) {
        if thread != self.thread() {
            self.make_room();
            self.check_stacks();
            self.tick();
            self.tally.leave(&self.stacks.current);
            self.settle();
            self.stacks.switch(thread);
            self.find_locals();
            self.tally.shallowest = self.depth();
            self.events.with_id(op::SWITCH, thread.0.into());
        }
    }

    pub fn name_thread(&mut self, name: &str) {
        self.tick();
        self.stacks.current.name = name.into();
        self.with_text(op::THREAD_NAMED, name);
    }

    /// The current thread is over, with any frames that it still has. Its id is not used again.
    pub fn end_thread(&mut self) {
        self.tick();
        self.stacks.end_thread();
        self.unsettled_step = 0;
        self.locals_base = 0;
        self.tally.shallowest = 0;
        self.events.operations.push(op::THREAD_END);
    }

    /// Says where the current thread was started, or where its innermost frame was submitted or is awaited.
    /// `from` is what [`Recorder::moment`] gave there. It replaces any link that the thread or frame had.
    pub fn link(&mut self, link: Link) {
        debug_assert!(link.from <= self.moment() && (link.kind == LinkKind::Started || self.depth() > 0));
        self.check_links();
        self.tick();
        self.stacks.links.link(&self.stacks.current, link);
        self.events.operations.push(op::LINK);
        put_link(&mut self.events.values, Some(link));
    }

    /// The current thread now holds this lock. Taking one that it holds already changes nothing.
    pub fn lock(&mut self, lock: ObjectId) {
        self.check_links();
        let now = self.note(Notable::WAIT);
        self.stacks.links.lock(lock, self.thread(), now);
        self.events.with_object(op::LOCK, lock);
    }

    /// The current thread no longer holds this lock, however often it took it.
    pub fn unlock(&mut self, lock: ObjectId) {
        self.note(Notable::WAIT);
        self.stacks.links.locks.remove(&(lock, self.thread()));
        self.events.with_object(op::UNLOCK, lock);
    }

    /// The current thread is in this state until it is given another. Before the first, its state is unknown.
    pub fn thread_state(&mut self, state: ThreadState) {
        self.check_links();
        let now = self.note(Notable::WAIT);
        self.stacks.links.set_state(self.thread(), state, now);
        self.events.operations.push(op::THREAD_STATE);
        put_state(&mut self.events.values, state);
    }

    /// Ends the recording before an event that a reader would refuse.
    pub(super) fn check_links(&mut self) {
        self.make_room();
        if self.stacks.links.are_full() && self.full.is_none() {
            self.seal();
            let why = format!("the program's threads have more than {MOST_LINKS} links and locks, the limit");
            self.full.get_or_insert(LimitReached::Failed(why));
        }
    }
}
