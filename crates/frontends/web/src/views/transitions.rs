//! A signal as a state machine: the values that it holds, and how often each follows another.

use std::collections::BTreeMap;

use serde::Serialize;
use wavestep_expressions::{Level, Signal};
use wavestep_model::Step;
use wavestep_waveforms::{Result, StepRange};

use super::changes::each_while;
use super::segment::Segment;

const MOST_STATES: usize = 16;

#[derive(Serialize)]
pub struct StateMachine {
    states: Vec<String>,
    transitions: Vec<Transition>,
}

#[derive(Serialize)]
struct Transition {
    from: usize,
    to: usize,
    count: u64,
    first: Step,
}

#[derive(Default)]
struct TransitionCounter {
    states: Vec<(Level, String)>,
    now: Option<usize>,
    counts: BTreeMap<(usize, usize), (u64, Step)>,
}

/// There is none for a signal with too many values to draw. A stretch with no value breaks the chain.
pub fn count(signals: Vec<Signal>, range: &StepRange) -> Result<Vec<Option<StateMachine>>> {
    let mut tallies: Vec<Option<TransitionCounter>> =
        signals.iter().map(|_| Some(TransitionCounter::default())).collect();
    let mut remaining = tallies.len();
    each_while(signals, range, |step, signal, level, replay| {
        let Some(tally) = &mut tallies[signal] else { return true };
        let state = matches!(level, Level::Plain(_) | Level::Object(..)).then(|| {
            tally.states.iter().position(|(known, _)| known == level).unwrap_or_else(|| {
                tally.states.push((level.clone(), Segment::steady(step, level, replay).2));
                tally.states.len() - 1
            })
        });
        if let Some(pair) = std::mem::replace(&mut tally.now, state).zip(state) {
            tally.counts.entry(pair).or_insert((0, step)).0 += 1;
        }
        if tally.states.len() > MOST_STATES {
            tallies[signal] = None;
            remaining -= 1;
        }
        remaining > 0
    })?;
    let machine = |tally: TransitionCounter| StateMachine {
        states: tally.states.into_iter().map(|(_, text)| text).collect(),
        transitions: (tally.counts.into_iter())
            .map(|((from, to), (count, first))| Transition { from, to, count, first })
            .collect(),
    };
    Ok(tallies.into_iter().map(|tally| tally.map(machine)).collect())
}
