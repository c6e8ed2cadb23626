//! The steps at which a condition turns true, thinned to what a timeline can show.

use std::ops::ControlFlow;

use serde::Serialize;
use wavestep_model::Step;
use wavestep_trace::Replay;
use wavestep_waveforms::{Matches, Result, Search, StepRange};

const MOST_LISTED: usize = 4000;

#[derive(Default, Serialize)]
pub struct Hits {
    total: u64,
    /// All of them, or if there are too many, some that are spread over the range.
    steps: Vec<u64>,
    /// If those are only some: how many hits come before each.
    places: Option<Vec<u64>>,
    /// Where the search could not tell: the first such step, and a sentence.
    unknown: Option<(Option<Step>, String)>,
    caveat: Option<&'static str>,
}

pub fn find(condition: &str, range: &StepRange) -> Result<Hits> {
    let mut hits = Hits::default();
    let mut spread = Vec::<u64>::new();
    let mut places = Vec::new();
    let gap = range.step_count() / MOST_LISTED as u64;
    let search = Search::new(condition, &Replay::new(range.trace.clone()), None)?;
    let doubt = search.run(range, Matches::Onsets, |step| {
        hits.total += 1;
        if hits.steps.len() < MOST_LISTED {
            hits.steps.push(step.0);
        }
        if spread.last().is_none_or(|last| step.0 > last + gap) {
            spread.push(step.0);
            places.push(hits.total - 1);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    hits.unknown = doubt.map(|doubt| (doubt.first.step, format!("The search could not tell {doubt}.")));
    hits.caveat = search.caveat();
    Ok(if hits.total > MOST_LISTED as u64 {
        Hits { steps: spread, places: Some(places), ..hits }
    } else {
        hits
    })
}
