//! A signal as a state machine: the values that it holds, and how often each follows another.

use std::collections::BTreeMap;

use serde::Serialize;
use wavestep_expressions::{Level, Signal};
use wavestep_model::{ObjectId, Step};
use wavestep_trace::Replay;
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
    /// The latest change. It counts once its step is over, unless that step also led to another object.
    latest: Option<(Step, (usize, usize))>,
    /// The object whose field or element it is, and the step at which it became that.
    owner: Option<ObjectId>,
    owned_since: Option<Step>,
    counts: BTreeMap<(usize, usize), (u64, Step)>,
}

impl TransitionCounter {
    fn hear(&mut self, step: Step, level: &Level, replay: &Replay) {
        self.settle();
        let state = matches!(level, Level::Plain(_) | Level::Object(..)).then(|| {
            self.states.iter().position(|(known, _)| known == level).unwrap_or_else(|| {
                self.states.push((level.clone(), Segment::steady(step, level, replay).2));
                self.states.len() - 1
            })
        });
        self.latest = std::mem::replace(&mut self.now, state).zip(state).map(|pair| (step, pair));
    }

    fn hear_owner(&mut self, step: Step, level: &Level) {
        let owner = if let Level::Object(id, _) = level { Some(*id) } else { None };
        if std::mem::replace(&mut self.owner, owner) != owner {
            if self.latest.is_some_and(|(changed, _)| changed < step) {
                self.settle();
            }
            self.owned_since = Some(step);
        }
    }

    fn settle(&mut self) {
        if let Some((step, pair)) = self.latest.take()
            && self.owned_since != Some(step)
        {
            self.counts.entry(pair).or_insert((0, step)).0 += 1;
        }
    }
}

/// `order` for `order.state` or `order[0]`.
pub fn owner_name(signal: &str) -> Option<&str> {
    let end = if signal.ends_with(']') { signal.rfind('[') } else { signal.rfind('.') };
    Some(&signal[..end?])
}

/// Each signal comes with that of the object that it is part of, if it is. There is no machine for a signal with too
/// many values to draw. A stretch with no value breaks the chain, and so does a move to another object.
pub fn count(signals: Vec<(Signal, Option<Signal>)>, range: &StepRange) -> Result<Vec<Option<StateMachine>>> {
    let mut tallies: Vec<Option<TransitionCounter>> =
        signals.iter().map(|_| Some(TransitionCounter::default())).collect();
    let mut remaining = tallies.len();
    let mut followed: Vec<Signal> = signals.iter().map(|(signal, _)| signal.clone()).collect();
    // By the place of an owner among those that are followed: its parts.
    let mut parts: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let mut places: BTreeMap<String, usize> = BTreeMap::new();
    for (part, (_, owner)) in signals.into_iter().enumerate() {
        let Some(owner) = owner else { continue };
        let place = *places.entry(owner.name().into()).or_insert_with(|| {
            followed.push(owner.with_room(0));
            followed.len() - 1
        });
        parts.entry(place).or_default().push(part);
    }
    each_while(followed, range, |step, signal, level, replay| {
        for &part in parts.get(&signal).into_iter().flatten() {
            if let Some(tally) = &mut tallies[part] {
                tally.hear_owner(step, level);
            }
        }
        let Some(Some(tally)) = tallies.get_mut(signal) else { return true };
        tally.hear(step, level, replay);
        if tally.states.len() > MOST_STATES {
            tallies[signal] = None;
            remaining -= 1;
        }
        remaining > 0
    })?;
    tallies.iter_mut().flatten().for_each(TransitionCounter::settle);
    let machine = |tally: TransitionCounter| StateMachine {
        states: tally.states.into_iter().map(|(_, text)| text).collect(),
        transitions: (tally.counts.into_iter())
            .map(|((from, to), (count, first))| Transition { from, to, count, first })
            .collect(),
    };
    Ok(tallies.into_iter().map(|tally| tally.map(machine)).collect())
}
