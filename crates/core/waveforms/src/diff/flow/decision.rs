//! What each side did at a fork: the test that went another way, a throw, or another call.

use std::collections::BTreeSet;

use wavestep_dataflow::{BlockId, Doing, Fact, FactKind, Guard, StepInfo};
use wavestep_model::{Event, Moment, SiteId, Value};

use super::alignment::{Fork, ForkKind, Way};
use super::inspector::{Inspector, Product};
use super::track::Move;
use crate::Result;

#[derive(Clone)]
pub struct Decision {
    pub step: StepInfo,
    /// When it had been made.
    pub moment: Moment,
    pub kind: DecisionKind,
}

#[derive(Clone)]
pub enum DecisionKind {
    /// The step's tests up to the one that decided.
    Tests(Vec<Product>),
    Throw(Value),
    /// All that is known is what it did next.
    Move(Move),
    /// This side has no such branch. The step is the one that it ran instead.
    Lacking,
}

impl Decision {
    pub fn of_tests(tests: &[Product]) -> Option<Self> {
        let last = tests.last()?;
        let moment = last.moment.max(last.step.moment);
        Some(Self { step: last.step, moment, kind: DecisionKind::Tests(tests.to_vec()) })
    }

    pub fn lacking(way: &Way) -> Option<Self> {
        let step = if let Move::Step(next) = way.next { Some(next) } else { way.paired };
        Some(Self { step: step?, moment: way.moment, kind: DecisionKind::Lacking })
    }
}

/// How many tests of two steps went the same way before one did not. None if all did.
pub fn agreeing_tests(tests: &[Vec<Product>; 2], inspectors: &mut [Inspector; 2]) -> Option<usize> {
    let [left, right] = inspectors;
    let pairs = tests[0].iter().zip(&tests[1]);
    let agreeing = pairs.take_while(|(one, other)| left.outcome(one) == right.outcome(other)).count();
    (agreeing < tests[0].len().max(tests[1].len())).then_some(agreeing)
}

/// The first tests of two steps that went different ways.
pub fn differing_tests(tests: &[Vec<Product>; 2], inspectors: &mut [Inspector; 2]) -> Option<[Decision; 2]> {
    let agreeing = agreeing_tests(tests, inspectors)?;
    let decision = |tests: &[Product]| Decision::of_tests(&tests[..tests.len().min(agreeing + 1)]);
    Some([decision(&tests[0])?, decision(&tests[1])?])
}

/// None if the fork comes only from how an edit has laid a statement out.
pub fn decisions_at(fork: &Fork, inspectors: &mut [Inspector; 2]) -> Result<Option<[Decision; 2]>> {
    let mut paired = [Vec::new(), Vec::new()];
    let mut unpaired = [Vec::new(), Vec::new()];
    let mut throws = [None, None];
    for (side, way) in fork.ways.iter().enumerate() {
        if let Some(step) = &way.paired {
            paired[side] = inspectors[side].tests(step)?;
            paired[side].retain(|test| test.moment <= way.moment);
        }
        unpaired[side] = unpaired_tests(way, &mut inspectors[side])?;
        throws[side] = throw_of(way, &mut inspectors[side])?;
    }
    let moves = || Some([move_of(&fork.ways[0])?, move_of(&fork.ways[1])?]);
    if fork.kind == ForkKind::Call {
        let tests = differing_tests(&paired, inspectors);
        return Ok(if fork.is_edited { tests } else { tests.or_else(moves) });
    }

    let tests_differ = agreeing_tests(&paired, inspectors).is_some();
    if unpaired.iter().any(|tests| !tests.is_empty()) {
        let decision = |side: usize| {
            Decision::of_tests(&unpaired[side])
                .or_else(|| Decision::of_tests(&paired[side]).filter(|_| tests_differ))
                .or_else(|| Decision::lacking(&fork.ways[side]))
        };
        return Ok(decision(0).zip(decision(1)).map(Into::into));
    }
    let has_throw = throws.iter().any(Option::is_some);
    let has_tests = paired.iter().any(|tests| !tests.is_empty());
    if !tests_differ && !has_throw && fork.is_edited && fork.kind == ForkKind::Repeat {
        return Ok(None);
    }
    let is_by_tests = has_tests && (tests_differ || !has_throw);
    let decision = |side: usize| {
        Decision::of_tests(&paired[side])
            .filter(|_| is_by_tests)
            .or_else(|| throws[side].clone())
            .or_else(|| move_of(&fork.ways[side]))
    };
    Ok(decision(0).zip(decision(1)).map(Into::into))
}

/// The tests of the step that decided a fork, if the other side lacks its statement.
fn unpaired_tests(way: &Way, inspector: &mut Inspector) -> Result<Vec<Product>> {
    let mut steps = Vec::new();
    for step in way.unpaired.iter().rev() {
        steps.push(inspector.tests(step)?);
    }
    steps.retain(|tests| !tests.is_empty());
    let guards = way.missed.map(|site| guards_of(site, inspector)).unwrap_or_default();
    let turned_away = |test: &Product| {
        let Some(&Fact { block, kind: FactKind::Test(edge), .. }) = test.fact() else { return false };
        let leads_there =
            |guard: &Guard| matches!(*guard, Guard::Test(own, other) if own == block && other != edge);
        guards.iter().any(leads_there)
    };
    let decisive = steps.iter().position(|tests| tests.iter().any(turned_away));
    Ok(steps.into_iter().nth(decisive.unwrap_or(0)).unwrap_or_default())
}

/// The tests that must go a certain way for a statement to run, directly or by letting another of them run.
fn guards_of(site: SiteId, inspector: &mut Inspector) -> BTreeSet<Guard> {
    let mut guards = BTreeSet::new();
    let Some(graph) = inspector.flows().graph_at(site) else { return guards };
    let starting = (0..).zip(graph.blocks()).filter(|(_, block)| block.starts == Some(site));
    let mut waiting: Vec<BlockId> = starting.map(|(id, _)| id).collect();
    while let Some(block) = waiting.pop() {
        for &guard @ (Guard::Test(above, _) | Guard::Catch(above)) in graph.guards(block) {
            if guards.insert(guard) {
                waiting.push(above);
            }
        }
    }
    guards
}

fn move_of(way: &Way) -> Option<Decision> {
    let Some(step) = way.unpaired.first().copied().or(way.paired) else { return Decision::lacking(way) };
    let next = way.unpaired.get(1).map_or(way.next, |&step| Move::Step(step));
    Some(Decision { step, moment: way.moment, kind: DecisionKind::Move(next) })
}

/// The exception that ended a side's last step before a fork, if one did.
fn throw_of(way: &Way, inspector: &mut Inspector) -> Result<Option<Decision>> {
    let Some(step) = way.unpaired.last().copied().or(way.paired) else { return Ok(None) };
    let doings = inspector.flows().steps.events(&step)?.doings;
    let is_caught = doings
        .iter()
        .any(|(moment, doing)| *moment < way.moment && matches!(doing, Doing::Own(Event::Catch(_))));
    let is_last = matches!(way.next, Move::Unwind | Move::Exit);
    if !is_caught && !is_last {
        return Ok(None);
    }
    let thrown = inspector.flows().steps.last_throw(step.thread, way.moment)?;
    let thrown = thrown.filter(|(moment, _)| *moment > step.moment);
    Ok(thrown.map(|(moment, exception)| Decision { step, moment, kind: DecisionKind::Throw(exception) }))
}
