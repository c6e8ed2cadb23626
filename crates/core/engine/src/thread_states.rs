//! What each thread is doing at the cursor, which locks it holds, and which threads wait for each other for ever.
//! Invariant: a thread is called blocked only while a thread is known to hold its lock.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use wavestep_expressions::Reader;
use wavestep_model::{ObjectId, ThreadId, ThreadState};
use wavestep_trace::{Replay, Result, Thread};

use crate::lock_names::LockNames;

/// A sentence names at most this many holders, locks or deadlocked threads.
const MOST_NAMED: usize = 8;
/// The name under which a target records a change that it cannot put down to one thread.
const SEVERAL_THREADS: &str = "(several threads)";

/// The threads to list: the program's own that have not ended.
pub fn listed_threads(replay: &Replay) -> Vec<&Thread> {
    let mut threads = replay.threads();
    let current = replay.current_thread().id;
    threads.retain(|thread| thread.name != SEVERAL_THREADS || thread.id == current);
    threads
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Unknown,
    Running,
    /// It is taking a lock that nobody is known to hold.
    Acquiring,
    Blocked,
    Waiting,
    Sleeping,
    Joining,
}

impl Activity {
    pub fn of(thread: ThreadId, replay: &Replay) -> Self {
        let is_current = thread == replay.current_thread().id;
        // Nothing says what the thread of a recording's last event went on to do.
        let has_left_off =
            replay.is_at_last_tick() || (replay.moment() == replay.trace().end() && !replay.is_at_step());
        match state_of(thread, replay) {
            ThreadState::Unknown | ThreadState::Running if is_current && has_left_off => Self::Unknown,
            ThreadState::Unknown if is_current && !replay.trace().header().stops_only => Self::Running,
            ThreadState::Unknown => Self::Unknown,
            ThreadState::Running => Self::Running,
            ThreadState::Blocked(lock) if replay.holders(lock).next().is_none() => Self::Acquiring,
            ThreadState::Blocked(_) => Self::Blocked,
            ThreadState::Waiting(_) => Self::Waiting,
            ThreadState::Sleeping => Self::Sleeping,
            ThreadState::Joining(_) => Self::Joining,
        }
    }
}

fn state_of(thread: ThreadId, replay: &Replay) -> ThreadState {
    replay.thread_state(thread).map_or(ThreadState::Unknown, |(state, _)| state)
}

#[derive(Clone, Debug, Serialize)]
pub struct ThreadStatus {
    pub state: Activity,
    /// The lock or the object that it waits on.
    pub on: Option<String>,
    /// The threads that hold that lock, or the one that it joins. They are numbered from 1, as the user sees them.
    pub waits_for: Vec<u32>,
    pub holds: Vec<String>,
    /// All of that in words. It is empty if nothing is known.
    pub status: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Deadlock {
    /// Numbered from 1. Each waits for the next, and the last for the first.
    pub threads: Vec<u32>,
    pub text: String,
}

/// Describes the threads at one moment.
pub struct ThreadStates {
    held: BTreeMap<ThreadId, Vec<ObjectId>>,
    names: LockNames,
}

impl ThreadStates {
    pub fn at(replay: &Replay) -> Self {
        let mut locks: Vec<_> = replay.locks().collect();
        locks.sort_by_key(|&(_, _, taken)| taken);
        let mut held = BTreeMap::<ThreadId, Vec<ObjectId>>::new();
        for (lock, thread, _) in locks {
            held.entry(thread).or_default().push(lock);
        }
        Self { held, names: LockNames::default() }
    }

    pub fn status(&mut self, thread: ThreadId, reader: &mut Reader) -> Result<ThreadStatus> {
        let mut status = self.wait(thread, reader)?;
        for &lock in self.held.get(&thread).into_iter().flatten() {
            status.holds.push(self.names.name(lock, thread, reader)?);
        }
        if !status.holds.is_empty() {
            let separator = if status.status.is_empty() { "" } else { "; " };
            status.status += &format!("{separator}holds {}", listed(status.holds.iter().cloned(), ", "));
        }
        Ok(status)
    }

    /// As [`ThreadStates::status`], without the locks that it holds.
    pub fn wait(&mut self, thread: ThreadId, reader: &mut Reader) -> Result<ThreadStatus> {
        let (on, others) = match state_of(thread, reader.replay) {
            ThreadState::Blocked(object) | ThreadState::Waiting(Some(object)) => {
                (Some(self.names.name(object, thread, reader)?), reader.replay.holders(object).collect())
            }
            ThreadState::Joining(other) => (None, vec![other]),
            _ => (None, Vec::new()),
        };
        let replay = &*reader.replay;
        let state = Activity::of(thread, replay);
        let others_named = listed(others.iter().map(|&other| thread_name(other, replay)), " and ");
        let status = match (state, &on) {
            (Activity::Unknown, _) => String::new(),
            (Activity::Running, _) => "running".into(),
            (Activity::Sleeping, _) => "sleeping".into(),
            (Activity::Joining, _) => format!("waiting to join {others_named}"),
            (Activity::Acquiring, Some(lock)) => format!("acquiring {lock}"),
            (Activity::Blocked, Some(lock)) => format!("blocked on {lock}, held by {others_named}"),
            (_, Some(object)) if others.is_empty() => format!("waiting on {object}"),
            (_, Some(object)) => format!("waiting on {object}, held by {others_named}"),
            (_, None) => "waiting".into(),
        };
        let waits_for = others.into_iter().map(number).collect();
        Ok(ThreadStatus { state, on, waits_for, holds: Vec::new(), status })
    }

    pub fn deadlocks(&mut self, reader: &mut Reader) -> Result<Vec<Deadlock>> {
        let mut deadlocks = Vec::new();
        for cycle in cycles(reader.replay) {
            let mut clauses = Vec::new();
            for &thread in cycle.iter().take(MOST_NAMED) {
                clauses.push(format!(
                    "{} is {}",
                    thread_name(thread, reader.replay),
                    self.wait(thread, reader)?.status
                ));
            }
            if cycle.len() > MOST_NAMED {
                clauses.push(format!("and so on, through {} threads", cycle.len()));
            }
            deadlocks.push(Deadlock {
                threads: cycle.into_iter().map(number).collect(),
                text: clauses.join("; "),
            });
        }
        Ok(deadlocks)
    }
}

fn number(thread: ThreadId) -> u32 {
    thread.0.saturating_add(1)
}

fn thread_name(id: ThreadId, replay: &Replay) -> String {
    match replay.thread(id) {
        Some(thread) if !thread.ended => thread.name.to_string(),
        _ => format!("thread {}, which has ended", number(id)),
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let more = items.len().saturating_sub(MOST_NAMED);
    let named = items.take(MOST_NAMED).collect::<Vec<_>>().join(separator);
    if more == 0 { named } else { format!("{named} and {more} more") }
}

/// The threads that must all move before this one can.
fn awaited(thread: ThreadId, replay: &Replay) -> Vec<ThreadId> {
    match state_of(thread, replay) {
        ThreadState::Blocked(lock) => replay.holders(lock).collect(),
        ThreadState::Joining(other) => vec![other],
        _ => Vec::new(),
    }
}

/// Rings of threads in which each waits for the next. No two share a thread, and each starts at its lowest.
pub fn cycles(replay: &Replay) -> Vec<Vec<ThreadId>> {
    let mut cycles = Vec::new();
    let mut visited = BTreeSet::new();
    for start in replay.threads() {
        if !visited.insert(start.id) {
            continue;
        }
        // A depth-first search, with for each thread on the path those that are still to be followed from it.
        let mut path = vec![(start.id, awaited(start.id, replay))];
        let mut places = BTreeMap::from([(start.id, 0)]);
        while let Some((thread, unfollowed)) = path.last_mut() {
            let Some(next) = unfollowed.pop() else {
                places.remove(thread);
                path.pop();
                continue;
            };
            if let Some(&place) = places.get(&next) {
                let mut cycle: Vec<ThreadId> = path.drain(place..).map(|(thread, _)| thread).collect();
                for thread in &cycle {
                    places.remove(thread);
                }
                let lowest = (0..cycle.len()).min_by_key(|&place| cycle[place]).unwrap_or(0);
                cycle.rotate_left(lowest);
                cycles.push(cycle);
            } else if visited.insert(next) {
                places.insert(next, path.len());
                path.push((next, awaited(next, replay)));
            }
        }
    }
    cycles
}

/// The deadlocks at a recording's last event.
pub fn final_deadlocks(trace: &wavestep_trace::Trace) -> Result<Vec<Deadlock>> {
    let has_waits = |chunk| trace.chunk(chunk).notable.intersects(wavestep_trace::Notable::WAIT);
    if !(0..trace.chunk_count()).any(has_waits) {
        return Ok(Vec::new());
    }
    let mut replay = Replay::new(trace.clone());
    replay.seek(trace.end())?;
    ThreadStates::at(&replay).deadlocks(&mut Reader::new(&mut replay, &mut Default::default()))
}
