//! Signals change by change, with exact steps: for the table, the jump to a change, and the export.

use std::collections::BTreeMap;

use serde::Serialize;
use wavestep_expressions::{Level, Signal};
use wavestep_model::Step;
use wavestep_trace::Replay;
use wavestep_waveforms::{Error, Observer, Result, StepRange, Tracker};

use super::segment::Segment;
use crate::recording::Resolved;

/// About what a segment takes beyond its text.
const SEGMENT_BYTES: usize = 32;

#[derive(Serialize)]
pub struct Changes {
    /// Each starts with its level at the first step.
    pub rows: BTreeMap<String, Vec<Segment>>,
    /// The first step with a change that is not listed.
    pub more: Option<Step>,
}

/// Calls a function for each change, until that returns false.
struct CallbackObserver<F>(F, bool);

impl<F: FnMut(Step, usize, &Level, &Replay) -> bool> Observer for CallbackObserver<F> {
    fn change(&mut self, step: Step, signal: usize, level: &Level, replay: &mut Replay) -> Result<()> {
        self.1 = self.0(step, signal, level, replay);
        if self.1 { Ok(()) } else { Err(Error::Interrupted) }
    }
}

pub fn each_while(
    signals: Vec<Signal>,
    range: &StepRange,
    take: impl FnMut(Step, usize, &Level, &Replay) -> bool,
) -> Result<()> {
    let mut observer = CallbackObserver(take, true);
    Tracker::run(signals, range, &mut observer).or_else(|error| if observer.1 { Err(error) } else { Ok(()) })
}

/// The changes at up to this many steps, in about this many bytes.
pub fn list(resolved: Resolved, range: &StepRange, most_steps: usize, most_bytes: usize) -> Result<Changes> {
    let mut rows = vec![Vec::new(); resolved.signals.len()];
    let mut steps = 0;
    let mut bytes = 0;
    let mut latest = None;
    let mut more = None;
    each_while(resolved.signals, range, |step, signal, level, replay| {
        if latest.replace(step) != Some(step) {
            steps += 1;
            if steps > most_steps || bytes > most_bytes {
                more = Some(step);
                return false;
            }
        }
        bytes += rows[signal].push_mut(Segment::steady(step, level, replay)).2.len() + SEGMENT_BYTES;
        true
    })?;
    Ok(Changes { rows: resolved.names.into_iter().zip(rows).collect(), more })
}

/// The nearest step before or after this one at which a signal differs from the step before.
pub fn nearest(signal: &Signal, whole: &StepRange, step: u64, is_backward: bool) -> Result<Option<Step>> {
    let within = |from, to| -> Result<Option<Step>> {
        let mut found = None;
        each_while(vec![signal.clone()], &whole.between(Some(from), Some(to))?, |step, _, _, _| {
            found = Some(step).filter(|step| step.0 > from);
            is_backward || found.is_none()
        })?;
        Ok(found)
    };
    if !is_backward {
        return within(step, u64::MAX);
    }
    // A recording only plays forward, so each look starts four times as far back.
    let mut to = step.saturating_sub(1);
    let mut length = 1024u64;
    while to > 0 {
        let from = to.saturating_sub(length);
        if let Some(found) = within(from, to)? {
            return Ok(Some(found));
        }
        to = from;
        length = length.saturating_mul(4);
    }
    Ok(None)
}
