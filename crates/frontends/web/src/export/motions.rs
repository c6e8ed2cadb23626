//! Where each motion leads from each step, as a table. The export has no place between two steps, so
//! `finish` leads to the caller's next statement.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use wavestep_model::{Moment, ThreadId};
use wavestep_trace::Replay;

/// What motions need to know of a step.
pub struct StepPosition {
    thread: ThreadId,
    depth: usize,
    moment: Moment,
    /// When its frame was called.
    called: Moment,
    is_library: bool,
}

impl StepPosition {
    pub fn at(replay: &Replay) -> Self {
        let thread = replay.current_thread();
        let moment = replay.moment();
        let frame = if replay.is_at_last_tick() { None } else { thread.frames.last() };
        Self {
            thread: thread.id,
            depth: frame.map_or(0, |_| thread.frames.len()),
            moment,
            called: frame.map_or(Moment(0), |frame| frame.called),
            is_library: frame.is_some_and(|frame| replay.catalog()[frame.function].library),
        }
    }

    /// Whether this step's frame is the other's, or one of its callers. Every outermost frame counts.
    fn encloses(&self, other: &Self) -> bool {
        let is_lasting = if self.moment > other.moment {
            self.called <= other.called
        } else {
            self.depth < other.depth || self.called == other.called
        };
        self.depth <= other.depth && (is_lasting || self.depth <= 1)
    }
}

/// By command, the index in `steps` that it leads to from each, or none for the range's end.
pub fn targets(steps: &[StepPosition]) -> BTreeMap<&'static str, Vec<Option<usize>>> {
    let forward: Vec<_> = (0..steps.len()).collect();
    let backward: Vec<_> = (0..steps.len()).rev().collect();
    let anywhere = |_: &StepPosition, _: &StepPosition| true;
    let over = |from: &StepPosition, to: &StepPosition| to.encloses(from);
    let out = |from: &StepPosition, to: &StepPosition| to.depth < from.depth && to.encloses(from);
    BTreeMap::from([
        ("step", nearest(steps, &forward, anywhere)),
        ("next", nearest(steps, &forward, over)),
        ("finish", nearest(steps, &forward, out)),
        ("reverse-step", nearest(steps, &backward, anywhere)),
        ("reverse-next", nearest(steps, &backward, over)),
        ("reverse-finish", nearest(steps, &backward, out)),
    ])
}

/// Steps that wait for a target are stacked by thread, deepest on top, so each is settled once.
fn nearest(
    steps: &[StepPosition],
    order: &[usize],
    is_target: fn(&StepPosition, &StepPosition) -> bool,
) -> Vec<Option<usize>> {
    let mut targets = vec![None; steps.len()];
    let mut waiting = FxHashMap::<ThreadId, Vec<usize>>::default();
    for &to in order {
        let stack = waiting.entry(steps[to].thread).or_default();
        // Library code is entered only from library code.
        while let Some(from) = stack.pop_if(|from| {
            (steps[*from].is_library || !steps[to].is_library) && is_target(&steps[*from], &steps[to])
        }) {
            targets[from] = Some(to);
        }
        stack.push(to);
    }
    // Where a thread ends, a step forward goes on in another.
    if order.first() == Some(&0) {
        for stack in waiting.values() {
            let after = stack.last().map(|last| last + 1).filter(|&after| after < steps.len());
            for &from in stack {
                targets[from] = after;
            }
        }
    }
    targets
}
