//! Where a question about a run could not be answered, and why. Any "no" that passed over such steps comes with one.

use std::fmt;
use std::ops::Range;

use serde::Serialize;
use wavestep_model::Step;
use wavestep_trace::{Replay, Result, Trace};

use crate::{ExecutionPoint, ThreadDepth};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Doubt {
    /// The earliest place.
    #[serde(flatten)]
    pub first: ExecutionPoint,
    /// How many steps it could not tell at.
    pub steps: u64,
    /// None in a recording that does not count steps.
    pub last_step: Option<Step>,
    /// Why it could not at the first. It follows "because".
    pub reason: String,
}

/// Counts steps that come in any order, but with none twice unless directly after itself.
#[derive(Clone, Debug, Default)]
pub struct StepTally {
    /// The earliest and the latest.
    ends: Option<(u64, u64)>,
    just_added: Option<u64>,
    count: u64,
}

impl StepTally {
    /// Returns whether these start earlier than all before them.
    pub fn add(&mut self, steps: Range<u64>) -> bool {
        if steps.is_empty() {
            return false;
        }
        let last = steps.end - 1;
        let is_repeat = self.just_added.replace(last).is_some_and(|step| steps.contains(&step));
        self.count += steps.end - steps.start - u64::from(is_repeat);
        let is_earliest = self.ends.is_none_or(|(first, _)| steps.start < first);
        let (first, latest) = self.ends.unwrap_or((steps.start, last));
        self.ends = Some((first.min(steps.start), latest.max(last)));
        is_earliest
    }

    /// None if it has no step. `why` is given a cursor at the first.
    pub fn doubt(
        &self,
        trace: &Trace,
        why: impl FnOnce(&mut Replay) -> Result<String>,
    ) -> Result<Option<Doubt>> {
        let Some((first, last)) = self.ends else { return Ok(None) };
        let mut replay = Replay::new(trace.clone());
        replay.seek_step(Step(first))?;
        let first = ExecutionPoint::at(&replay, ThreadDepth::innermost(&replay));
        let last_step = first.step.and(Some(Step(last)));
        Ok(Some(Doubt { first, steps: self.count, last_step, reason: why(&mut replay)? }))
    }
}

/// As in "could not tell at step 3 (Buf.java:6), because `data` is unknown".
impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let position = self.first.position();
        let place = match (self.first.step, position.is_empty()) {
            (Some(step), false) => format!("step {step} ({position})"),
            (Some(step), true) => format!("step {step}"),
            (None, false) => position,
            (None, true) => "the end".into(),
        };
        let unit = if self.first.step.is_some() { "steps" } else { "stops" };
        match self.steps {
            1 => write!(f, "at {place}, because {}", self.reason),
            count => write!(f, "at {count} {unit}, first at {place}, because {}", self.reason),
        }
    }
}
