//! Follows what each thread holds and waits for, and tells the recorder each change.
//! Invariant: a thread's state is unknown unless a notice, or the site that it is at, says what it is.

use rustc_hash::FxHashMap;
use wavestep_model::{ObjectId, ThreadId, ThreadState};
use wavestep_trace::Recorder;

/// The recorder, which there is not before the start, and the thread whose events are coming, unless that has ended.
pub struct Audience<'a> {
    pub recorder: Option<&'a mut Recorder>,
    pub current: Option<ThreadId>,
}

impl Audience<'_> {
    /// Records an event of any thread.
    pub fn tell(&mut self, thread: ThreadId, event: impl FnOnce(&mut Recorder)) {
        let Some(recorder) = &mut self.recorder else { return };
        recorder.switch(thread);
        event(recorder);
        if let Some(current) = self.current {
            recorder.switch(current);
        }
    }
}

#[derive(Default)]
pub struct Waits {
    /// The threads that have begun and not ended.
    threads: FxHashMap<ThreadId, Waiter>,
    holds: FxHashMap<ObjectId, Vec<Hold>>,
    /// The threads that want to share each lock. Only one that holds it alone is in their way.
    readers: FxHashMap<ObjectId, Vec<ThreadId>>,
    /// For each `Thread` object that has had no event yet, the threads that wait for its end.
    joiners: FxHashMap<ObjectId, Vec<ThreadId>>,
    sightings: Vec<Sighting>,
}

struct Waiter {
    /// By its own notices.
    state: ThreadState,
    /// As the recorder has it.
    told: ThreadState,
}

/// How often a thread has taken a lock, in each way.
struct Hold {
    thread: ThreadId,
    exclusive: u32,
    shared: u32,
}

/// What the JVM said of a thread and a lock that no hook follows.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub thread: ThreadId,
    pub lock: ObjectId,
    /// Otherwise the thread is blocked on the lock.
    pub is_hold: bool,
    /// Whether it holds until the lock is released, and not only until any thread moves.
    pub is_lasting: bool,
}

fn is_wait(state: ThreadState) -> bool {
    !matches!(state, ThreadState::Unknown | ThreadState::Running)
}

impl Waits {
    pub fn begin_thread(&mut self, thread: ThreadId) {
        self.threads
            .entry(thread)
            .or_insert(Waiter { state: ThreadState::Unknown, told: ThreadState::Unknown });
    }

    pub fn end_thread(&mut self, thread: ThreadId) {
        self.threads.remove(&thread);
    }

    pub fn is_alive(&self, thread: ThreadId) -> bool {
        self.threads.contains_key(&thread)
    }

    /// Whether this thread's next step changes what is known.
    pub fn awaits_move(&self, thread: ThreadId) -> bool {
        self.threads.get(&thread).is_some_and(|waiter| is_wait(waiter.state))
            || self.sightings.iter().any(|sighting| !sighting.is_lasting || sighting.thread == thread)
    }

    /// A thread has done something, so it does not wait.
    pub fn moved(&mut self, thread: ThreadId, audience: &mut Audience) {
        let was_seen = self.sightings.iter().any(|sighting| sighting.thread == thread);
        self.drop_sightings(|sighting| was_seen || !sighting.is_lasting, audience);
        if self.threads.get(&thread).is_some_and(|waiter| is_wait(waiter.state)) {
            self.set_state(thread, ThreadState::Unknown, audience);
        }
    }

    /// The next events are another thread's. `is_running` says whether this one is known to run until its own next.
    pub fn set_aside(&mut self, thread: ThreadId, is_running: bool, audience: &mut Audience) {
        if self.threads.get(&thread).is_some_and(|waiter| !is_wait(waiter.state)) {
            self.set_state(
                thread,
                if is_running { ThreadState::Running } else { ThreadState::Unknown },
                audience,
            );
        }
    }

    pub fn set_state(&mut self, thread: ThreadId, state: ThreadState, audience: &mut Audience) {
        let Some(waiter) = self.threads.get_mut(&thread) else { return };
        if let ThreadState::Blocked(object) | ThreadState::Waiting(Some(object)) = waiter.state {
            leave_list(&mut self.readers, object, thread);
            leave_list(&mut self.joiners, object, thread);
        }
        waiter.state = state;
        self.tell_state(thread, audience);
    }

    fn tell_state(&mut self, thread: ThreadId, audience: &mut Audience) {
        let Some(waiter) = self.threads.get_mut(&thread) else { return };
        let seen = self.sightings.iter().find(|sighting| sighting.thread == thread && !sighting.is_hold);
        let state = seen.map_or(waiter.state, |sighting| ThreadState::Blocked(sighting.lock));
        if state != waiter.told && audience.recorder.is_some() {
            waiter.told = state;
            audience.tell(thread, |recorder| recorder.thread_state(state));
        }
    }

    pub fn want(&mut self, thread: ThreadId, lock: ObjectId, is_shared: bool, audience: &mut Audience) {
        if self.holds_of(lock).any(|hold| hold.thread == thread && hold.exclusive > 0) {
            return;
        }
        self.set_state(
            thread,
            if is_shared { self.reader_state(lock) } else { ThreadState::Blocked(lock) },
            audience,
        );
        if is_shared {
            self.readers.entry(lock).or_default().push(thread);
        }
    }

    fn holds_of(&self, lock: ObjectId) -> impl Iterator<Item = &Hold> {
        self.holds.get(&lock).into_iter().flatten()
    }

    /// A reader behind other readers waits only for its turn.
    fn reader_state(&self, lock: ObjectId) -> ThreadState {
        let is_barred = self.holds_of(lock).any(|hold| hold.exclusive > 0);
        if is_barred { ThreadState::Blocked(lock) } else { ThreadState::Waiting(Some(lock)) }
    }

    fn review_readers(&mut self, lock: ObjectId, audience: &mut Audience) {
        let Some(readers) = self.readers.get(&lock).cloned() else { return };
        let state = self.reader_state(lock);
        for thread in readers {
            self.threads.entry(thread).and_modify(|waiter| waiter.state = state);
            self.tell_state(thread, audience);
        }
    }

    pub fn take(&mut self, thread: ThreadId, lock: ObjectId, is_shared: bool, audience: &mut Audience) {
        let holds = self.holds.entry(lock).or_default();
        // Such a holder has let go unseen, as when library code waits on its monitor.
        let is_ousted = |hold: &mut Hold| hold.thread != thread && (!is_shared || hold.exclusive > 0);
        for ousted in holds.extract_if(.., is_ousted) {
            if self.threads.contains_key(&ousted.thread) {
                audience.tell(ousted.thread, |recorder| recorder.unlock(lock));
            }
        }
        let place = holds.iter().position(|hold| hold.thread == thread).unwrap_or_else(|| {
            audience.tell(thread, |recorder| recorder.lock(lock));
            holds.push(Hold { thread, exclusive: 0, shared: 0 });
            holds.len() - 1
        });
        if is_shared {
            holds[place].shared += 1;
        } else {
            holds[place].exclusive += 1;
            self.review_readers(lock, audience);
        }
    }

    pub fn release(&mut self, thread: ThreadId, lock: ObjectId, is_shared: bool, audience: &mut Audience) {
        let Some(holds) = self.holds.get_mut(&lock) else { return };
        let Some(place) = holds.iter().position(|hold| hold.thread == thread) else { return };
        let hold = &mut holds[place];
        let count = if is_shared { &mut hold.shared } else { &mut hold.exclusive };
        *count = count.saturating_sub(1);
        if hold.shared == 0 && hold.exclusive == 0 {
            holds.swap_remove(place);
            if holds.is_empty() {
                self.holds.remove(&lock);
            }
            self.drop_sightings(|sighting| sighting.lock == lock, audience);
            audience.tell(thread, |recorder| recorder.unlock(lock));
        }
        if !is_shared {
            self.review_readers(lock, audience);
        }
    }

    /// A thread waits for the end of one that has had no event yet.
    pub fn join_new(&mut self, thread: ThreadId, joined: ObjectId, audience: &mut Audience) {
        self.set_state(thread, ThreadState::Waiting(Some(joined)), audience);
        self.joiners.entry(joined).or_default().push(thread);
    }

    /// This thread's `Thread` is this object.
    pub fn identify(&mut self, thread: ThreadId, object: ObjectId, audience: &mut Audience) {
        for joiner in self.joiners.remove(&object).unwrap_or_default() {
            self.set_state(joiner, ThreadState::Joining(thread), audience);
        }
    }

    pub fn sight(&mut self, sighting: Sighting, audience: &mut Audience) {
        if !self.is_alive(sighting.thread) {
            return;
        }
        self.sightings.push(sighting);
        if sighting.is_hold {
            audience.tell(sighting.thread, |recorder| recorder.lock(sighting.lock));
        } else {
            self.tell_state(sighting.thread, audience);
        }
    }

    pub fn drop_sightings(&mut self, is_dropped: impl Fn(&Sighting) -> bool, audience: &mut Audience) {
        let dropped: Vec<Sighting> = self.sightings.extract_if(.., |sighting| is_dropped(sighting)).collect();
        for Sighting { thread, lock, is_hold, .. } in dropped {
            if !is_hold {
                self.tell_state(thread, audience);
            } else if self.is_alive(thread) && self.holds_of(lock).all(|hold| hold.thread != thread) {
                audience.tell(thread, |recorder| recorder.unlock(lock));
            }
        }
    }

    /// Tells all that is so to a recorder that knows none of it: a new one, or one that has had a gap.
    pub fn tell_all(&mut self, audience: &mut Audience) {
        self.sightings.clear();
        for (&lock, holds) in &self.holds {
            for hold in holds.iter().filter(|hold| self.threads.contains_key(&hold.thread)) {
                audience.tell(hold.thread, |recorder| recorder.lock(lock));
            }
        }
        for thread in self.threads.keys().copied().collect::<Vec<_>>() {
            self.threads.entry(thread).and_modify(|waiter| waiter.told = ThreadState::Unknown);
            self.tell_state(thread, audience);
        }
    }
}

fn leave_list(lists: &mut FxHashMap<ObjectId, Vec<ThreadId>>, object: ObjectId, thread: ThreadId) {
    let Some(list) = lists.get_mut(&object) else { return };
    list.retain(|&listed| listed != thread);
    if list.is_empty() {
        lists.remove(&object);
    }
}
