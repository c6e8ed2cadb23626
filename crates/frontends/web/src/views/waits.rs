//! The stretches of a thread's lane in which it waits.

use std::collections::BTreeSet;

use serde::Serialize;
use wavestep_engine::thread_states::{Activity, ThreadStates, cycles};
use wavestep_expressions::{Reader, Reads};
use wavestep_model::{ThreadId, ThreadState};
use wavestep_trace::Replay;
use wavestep_waveforms::Result;

use super::lanes::Stretch;

/// Its stretch, its kind, and what it is in words.
#[derive(Serialize)]
pub struct Wait(u64, u64, WaitKind, String, #[serde(skip)] Cause);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum WaitKind {
    Waiting,
    Blocked,
    Deadlocked,
}

/// While this stays the same, so do a wait's words.
#[derive(PartialEq)]
struct Cause {
    state: ThreadState,
    holders: Vec<ThreadId>,
}

/// Reads the waits at one moment. What takes time to find is found only if a thread needs it.
#[derive(Default)]
pub struct WaitReader {
    states: Option<ThreadStates>,
    deadlocked: Option<BTreeSet<ThreadId>>,
}

impl WaitReader {
    /// Takes what a thread waits for at the cursor to hold for a stretch.
    pub fn extend(
        &mut self,
        waits: &mut Vec<Wait>,
        thread: ThreadId,
        (from, to): Stretch,
        replay: &mut Replay,
    ) -> Result<()> {
        let (Some(kind), Some((state, _))) = (self.kind(thread, replay), replay.thread_state(thread)) else {
            return Ok(());
        };
        let holders = match state {
            ThreadState::Blocked(lock) | ThreadState::Waiting(Some(lock)) => replay.holders(lock).collect(),
            _ => Vec::new(),
        };
        let cause = Cause { state, holders };
        if let Some(Wait(_, end, last_kind, _, last_cause)) = waits.last_mut()
            && *end == from
            && *last_kind == kind
            && *last_cause == cause
        {
            *end = to;
            return Ok(());
        }
        let states = self.states.get_or_insert_with(|| ThreadStates::at(replay));
        let wait = states.wait(thread, &mut Reader::new(replay, &mut Reads::default()))?;
        waits.push(Wait(from, to, kind, wait.status, cause));
        Ok(())
    }

    fn kind(&mut self, thread: ThreadId, replay: &Replay) -> Option<WaitKind> {
        let kind = match Activity::of(thread, replay) {
            Activity::Unknown | Activity::Running | Activity::Acquiring => return None,
            Activity::Waiting | Activity::Sleeping => return Some(WaitKind::Waiting),
            Activity::Joining => WaitKind::Waiting,
            Activity::Blocked => WaitKind::Blocked,
        };
        let deadlocked =
            self.deadlocked.get_or_insert_with(|| cycles(replay).into_iter().flatten().collect());
        Some(if deadlocked.contains(&thread) { WaitKind::Deadlocked } else { kind })
    }
}
