//! The steps at which a condition turns true, thinned to what a timeline can show.

use std::ops::ControlFlow;

use serde::Serialize;
use wavestep_trace::Replay;
use wavestep_waveforms::{Matches, Result, Search, StepRange};

const MOST_LISTED: usize = 4000;

#[derive(Default, Serialize)]
pub struct Hits {
    total: u64,
    /// All of them, or if there are too many, some that are spread over the range.
    steps: Vec<u64>,
}

pub fn find(condition: &str, range: &StepRange) -> Result<Hits> {
    let mut hits = Hits::default();
    let mut spread = Vec::<u64>::new();
    let gap = range.step_count() / MOST_LISTED as u64;
    Search::new(condition, &Replay::new(range.trace.clone()), None)?.run(range, Matches::Onsets, |step| {
        hits.total += 1;
        if hits.steps.len() < MOST_LISTED {
            hits.steps.push(step.0);
        }
        if spread.last().is_none_or(|last| step.0 > last + gap) {
            spread.push(step.0);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(if hits.total > MOST_LISTED as u64 { Hits { steps: spread, ..hits } } else { hits })
}
