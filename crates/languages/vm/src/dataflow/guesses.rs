//! Tries each way through a step that an unknown value leaves open.
//! Invariant: what is not the same on every way that fits the events is marked as unsure.

use wavestep_dataflow::{Fact, Input};
use wavestep_trace::Result;

const MOST_ATTEMPTS: usize = 200;

struct Guess {
    taken: usize,
    ways: usize,
    /// Whether its ways are in order of likelihood, so that the first to fit is the answer.
    is_ranked: bool,
}

#[derive(Default)]
pub struct Guesses {
    made: Vec<Guess>,
    /// How many this attempt has come to.
    reached: usize,
}

impl Guesses {
    /// An attempt gives no facts if its way does not fit.
    pub fn search(
        mut attempt: impl FnMut(&mut Self) -> Result<Option<Vec<Fact>>>,
    ) -> Result<Option<Vec<Fact>>> {
        let mut guesses = Self::default();
        let mut found: Option<Vec<Fact>> = None;
        for _ in 0..MOST_ATTEMPTS {
            guesses.reached = 0;
            match (attempt(&mut guesses)?, &mut found) {
                (Some(other), Some(facts)) => merge(facts, &other),
                (Some(facts), None) => found = Some(facts),
                (None, _) => {}
            }
            if !guesses.advance(found.is_some()) {
                return Ok(found);
            }
        }
        for fact in found.iter_mut().flatten() {
            fact.inputs.iter_mut().for_each(|input| input.is_sure = false);
        }
        Ok(found)
    }

    /// One of so many ways, any of which may be the true one.
    pub fn any(&mut self, ways: usize) -> usize {
        self.take(ways, false)
    }

    /// One of so many ways, of which the first to fit is the true one.
    pub fn likeliest(&mut self, ways: usize) -> usize {
        self.take(ways, true)
    }

    fn take(&mut self, ways: usize, is_ranked: bool) -> usize {
        if ways < 2 {
            return 0;
        }
        if self.reached == self.made.len() {
            self.made.push(Guess { taken: 0, ways, is_ranked });
        }
        self.reached += 1;
        self.made[self.reached - 1].taken.min(ways - 1)
    }

    /// Returns false if every way has been tried.
    fn advance(&mut self, has_fitted: bool) -> bool {
        self.made.truncate(self.reached);
        while let Some(last) = self.made.last_mut() {
            if last.taken + 1 < last.ways && !(last.is_ranked && has_fitted) {
                last.taken += 1;
                return true;
            }
            self.made.pop();
        }
        false
    }
}

fn merge(facts: &mut [Fact], others: &[Fact]) {
    let mut rest = others;
    for fact in facts {
        let is_same = |other: &Fact| {
            other.kind == fact.kind && other.moment == fact.moment && other.position == fact.position
        };
        let is_same_event = |other: &Fact| {
            fact.kind == wavestep_dataflow::FactKind::Event
                && other.kind == fact.kind
                && other.moment == fact.moment
        };
        let Some(index) = rest.iter().position(|other| is_same(other) || is_same_event(other)) else {
            fact.is_sure = false;
            continue;
        };
        let other = &rest[index];
        rest = &rest[index + 1..];
        if fact.inputs == other.inputs {
            continue;
        }
        let is_among =
            |input: &Input, inputs: &[Input]| inputs.iter().any(|known| known.source == input.source);
        for input in &mut fact.inputs {
            input.is_sure &= is_among(input, &other.inputs);
        }
        let added: Vec<Input> =
            other.inputs.iter().filter(|input| !is_among(input, &fact.inputs)).map(Input::unsure).collect();
        fact.is_copy &= other.is_copy && added.is_empty();
        fact.inputs.extend(added);
    }
}
