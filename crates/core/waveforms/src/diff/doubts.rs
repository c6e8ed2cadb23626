//! The places on one side at which a difference could be hidden, because a value there is not known.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use wavestep_expressions::{
    Doubt, GAP_REASON, Key, Reader, Reads, StepTally, ThreadDepth, ends_in_idle_gap, steps_before_gaps,
};
use wavestep_model::{ObjectId, Step, Value};
use wavestep_trace::Replay;

use super::extent::Extent;
use crate::Result;
use crate::find::CUT_SHORT_REASON;

/// A search of an object's insides opens this many at most.
const MOST_OPENED: usize = 256;
const MOST_REMEMBERED: usize = 100_000;

/// One statement's write that could not be compared in full.
#[derive(Clone, Debug)]
pub struct Unsure {
    pub step: Step,
    pub reason: String,
}

impl Unsure {
    /// At the statement that caused the latest event.
    pub fn here(replay: &Replay, reason: String) -> Self {
        let acting = ThreadDepth::acting(replay).outside_library(replay);
        let own = replay.frame(acting.thread, acting.depth).and_then(|view| view.frame.step());
        Self { step: own.or(replay.step()).unwrap_or_default(), reason }
    }
}

#[derive(Default)]
pub struct Doubts {
    steps: StepTally,
    /// A statement may write again after the statements of a call have.
    counted: FxHashSet<Step>,
    first_reason: String,
}

impl Doubts {
    pub fn add(&mut self, Unsure { step, reason }: Unsure) {
        if self.counted.len() >= MOST_REMEMBERED {
            self.counted.clear();
        }
        if self.counted.insert(step) && self.steps.add(step.0..step.0 + 1) {
            self.first_reason = reason;
        }
    }

    /// With the gaps and the end of the recording. `parted` is this side's step where the two differ, if they do.
    pub fn conclude(mut self, extent: &Extent, parted: Option<Step>) -> Result<Option<Doubt>> {
        let trace = &extent.trace;
        let mut steps = 0..trace.last_step().0 - u64::from(ends_in_idle_gap(trace)?);
        if let Some(test) = &extent.test {
            steps = test.steps.start.0..test.steps.end.0.min(steps.end);
            if let Some(unsure) = &test.unsure {
                self.add(unsure.clone());
            }
        }
        for step in steps_before_gaps(trace, steps.start..parted.map_or(steps.end, |step| step.0))? {
            self.add(Unsure { step, reason: GAP_REASON.into() });
        }
        if parted.is_none() && extent.is_cut_short() {
            self.add(Unsure { step: trace.last_step(), reason: CUT_SHORT_REASON.into() });
        }
        let doubt = self.steps.doubt(trace, |_| Ok(self.first_reason))?;
        // What comes after the difference cannot hide an earlier one.
        Ok(doubt.filter(|doubt| parted.is_none() || doubt.first.step <= parted))
    }
}

/// Whether one of some objects may lead to another. In a heap too large to search, it may.
pub fn may_reach(roots: Vec<ObjectId>, wanted: ObjectId, replay: &mut Replay) -> Result<bool> {
    let mut seen: FxHashSet<ObjectId> = roots.iter().copied().collect();
    let mut pending = VecDeque::from(roots);
    let mut reads = Reads::default();
    for _ in 0..MOST_OPENED {
        let Some(id) = pending.pop_front() else { break };
        reads.clear();
        let inside = values_in(&mut Reader::new(replay, &mut reads), &Value::Object(id))?;
        pending.extend(objects_among(inside).filter(|&id| seen.insert(id)));
    }
    Ok(seen.contains(&wanted) || !pending.is_empty())
}

/// An object's fields, elements, keys and values. A channel's buffers do not count.
fn values_in(reader: &mut Reader, object: &Value) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    if reader.is_channel(object)? {
        return Ok(values);
    }
    for child in reader.children(object, 0, usize::MAX)? {
        if let Key::Entry(key) = child.key {
            values.push(key);
        }
        values.push(child.cell.value);
    }
    Ok(values)
}

fn objects_among(values: Vec<Value>) -> impl Iterator<Item = ObjectId> {
    values.into_iter().filter_map(|value| if let Value::Object(id) = value { Some(id) } else { None })
}
