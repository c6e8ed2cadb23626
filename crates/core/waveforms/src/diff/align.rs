//! Pairs two streams of writes off, target by target, in bounded memory.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use wavestep_expressions::Level;
use wavestep_model::{Moment, ObjectId, Value};

use super::deep::{DeepAnswer, DeepComparer};
use super::doubts::{Doubts, Unsure};
use super::pairing::Pairing;
use super::target::WriteTarget;
use super::types::TypeDifference;
use super::writes::{Write, Writes};
use crate::{Result, number_of};

/// A write whose counterpart has not come within this many others is taken to have none.
const WINDOW: u64 = 20_000;

/// The first write that is not matched.
pub struct Divergence {
    pub target: WriteTarget,
    /// For each side: its write, or with no value where it is instead.
    pub sides: [(Moment, Option<Value>); 2],
    /// Each side's collection, if both are too long to be shown whole.
    pub long: Option<[ObjectId; 2]>,
    /// Whether the parts of the two values that are shown agree.
    pub is_shown_alike: bool,
    /// If they agree but for their types.
    pub types: Option<TypeDifference>,
    /// If they differ only where they are too deep to be shown: the path to there, and each side's value.
    pub deep: Option<DeepDifference>,
}

type DeepDifference = (String, [String; 2]);

enum Verdict {
    Agree,
    Differ(Option<DeepDifference>),
}

struct Comparer<'a> {
    deep: DeepComparer,
    pairing: &'a Pairing,
}

impl Comparer<'_> {
    /// A write that is too large to be compared is marked as unsure.
    #[inline]
    fn compare(&mut self, left: &mut Write, right: &mut Write) -> Result<Verdict> {
        if !read_alike(left, right) || left.types.difference(&right.types).is_some() {
            return Ok(Verdict::Differ(None));
        }
        let Some(hidden) = left.hidden.zip(right.hidden) else { return Ok(Verdict::Agree) };
        let name = || left.target.name(self.pairing);
        match self.deep.compare(hidden.into(), [left.moment, right.moment], &name)? {
            DeepAnswer::Same => {}
            DeepAnswer::Differs(path, values) => return Ok(Verdict::Differ(Some((path, values)))),
            DeepAnswer::TooLarge([one, other]) => {
                left.unsure.get_or_insert(Box::new(one));
                right.unsure.get_or_insert(Box::new(other));
            }
        }
        Ok(Verdict::Agree)
    }
}

#[inline]
fn read_alike(left: &Write, right: &Write) -> bool {
    are_shown_alike(left, right)
        && left.digest.zip(right.digest).is_none_or(|(left, right)| left.hash == right.hash)
}

#[inline]
fn are_shown_alike(left: &Write, right: &Write) -> bool {
    match (&left.content, &right.content) {
        (Some(left), Some(right)) => !left.surely_differs(right),
        _ => values_agree(&left.value, &right.value),
    }
}

/// An unknown value is no evidence of a difference. Numbers of different types agree by value.
#[inline]
pub fn values_agree(left: &Value, right: &Value) -> bool {
    let number = |value: &Value| match value {
        Value::Bool(_) => None,
        _ => number_of(&Level::Plain(value.clone())),
    };
    let is_same_number = || {
        std::mem::discriminant(left) != std::mem::discriminant(right)
            && number(left).is_some()
            && number(left) == number(right)
    };
    left == right || *left == Value::Unknown || *right == Value::Unknown || is_same_number()
}

/// Returns how many pairs agreed before the sides parted, and where they did. What could not be compared on the
/// way is added to each side's doubts.
pub fn first_divergence(
    mut streams: [Writes; 2],
    pairing: &Pairing,
    doubts: &mut [Doubts; 2],
) -> Result<(u64, Option<Divergence>)> {
    let mut window = Window::default();
    let mut comparer =
        Comparer { deep: DeepComparer::new(streams.each_ref().map(|own| own.replay.trace())), pairing };
    loop {
        let mut writes = [streams[0].next()?, streams[1].next()?];
        let is_over = writes.iter().all(Option::is_none);
        if let [Some(left), Some(right)] = &mut writes
            && window.turns.is_empty()
            && left.target == right.target
            && matches!(comparer.compare(left, right)?, Verdict::Agree)
        {
            window.first_turn += 1;
            add_doubts(doubts, [left.unsure.take(), right.unsure.take()]);
            continue;
        }
        if !is_over {
            window.take(writes, [0, 1].map(|side| streams[side].replay.moment()), &mut comparer)?;
        }
        window.drop_settled(doubts);
        while (is_over || window.is_decided()) && window.excuse(&streams) {
            window.drop_settled(doubts);
        }
        if is_over || window.is_decided() {
            break;
        }
    }
    for (stream, doubts) in streams.into_iter().zip(doubts) {
        stream.into_losses().for_each(|unsure| doubts.add(unsure));
    }
    Ok((window.first_turn.saturating_sub(window.excused), window.divergence()))
}

#[inline]
fn add_doubts(doubts: &mut [Doubts; 2], unsure: [Option<Box<Unsure>>; 2]) {
    for (doubts, unsure) in doubts.iter_mut().zip(unsure) {
        if let Some(unsure) = unsure {
            doubts.add(*unsure);
        }
    }
}

#[derive(Clone)]
enum MatchState {
    Waiting(Write),
    Differs(Write, Box<Write>, Option<DeepDifference>),
    /// They agree as far as they are known. By side: what is not.
    Unsure([Option<Box<Unsure>>; 2]),
    Settled,
}

/// The writes from the earliest that is not settled. A turn is one write from each side.
#[derive(Default)]
struct Window {
    first_turn: u64,
    /// How many turns before that were passed over for want of a counterpart.
    excused: u64,
    turns: VecDeque<[(Moment, MatchState); 2]>,
    /// For each target: the side that is ahead, and the turns of its writes that wait.
    waiting: FxHashMap<WriteTarget, (usize, VecDeque<u64>)>,
}

impl Window {
    fn take(
        &mut self,
        writes: [Option<Write>; 2],
        moments: [Moment; 2],
        comparer: &mut Comparer,
    ) -> Result<()> {
        let turn = self.first_turn + self.turns.len() as u64;
        self.turns.push_back(moments.map(|moment| (moment, MatchState::Settled)));
        for (side, mut write) in (0..2).zip(writes).filter_map(|(side, write)| Some((side, write?))) {
            let (ahead, turns) = self.waiting.entry(write.target.clone()).or_insert((side, VecDeque::new()));
            let Some(earlier) = (*ahead != side).then(|| turns.pop_front()).flatten() else {
                turns.push_back(turn);
                self.turns[(turn - self.first_turn) as usize][side].1 = MatchState::Waiting(write);
                continue;
            };
            if turns.is_empty() {
                self.waiting.remove(&write.target);
            }
            let state = &mut self.turns[(earlier - self.first_turn) as usize][1 - side].1;
            if let MatchState::Waiting(mut own) = std::mem::replace(state, MatchState::Settled) {
                let verdict = match side {
                    0 => comparer.compare(&mut write, &mut own)?,
                    _ => comparer.compare(&mut own, &mut write)?,
                };
                if let Verdict::Differ(deep) = verdict {
                    *state = MatchState::Differs(own, Box::new(write), deep);
                } else if own.unsure.is_some() || write.unsure.is_some() {
                    let mut unsure = [write.unsure, own.unsure];
                    unsure.rotate_left(side);
                    *state = MatchState::Unsure(unsure);
                }
            }
        }
        Ok(())
    }

    /// Drops the first turns while nothing in them waits or differs.
    fn drop_settled(&mut self, doubts: &mut [Doubts; 2]) {
        let is_settled =
            |(_, state): &(Moment, MatchState)| matches!(state, MatchState::Settled | MatchState::Unsure(_));
        while let Some(turn) = self.turns.pop_front_if(|turn| turn.iter().all(is_settled)) {
            self.first_turn += 1;
            for (_, state) in turn {
                if let MatchState::Unsure(unsure) = state {
                    add_doubts(doubts, unsure);
                }
            }
        }
    }

    /// Settles a write of the first turn whose counterpart the other recording may simply lack, if there is one.
    fn excuse(&mut self, streams: &[Writes; 2]) -> bool {
        let Some(turn) = self.turns.front_mut() else { return false };
        for side in 0..2 {
            let MatchState::Waiting(write) = &turn[side].1 else { continue };
            if !streams[1 - side].may_lack(&write.target) {
                continue;
            }
            if let Some((_, turns)) = self.waiting.get_mut(&write.target) {
                turns.pop_front();
                if turns.is_empty() {
                    self.waiting.remove(&write.target);
                }
            }
            turn[side].1 = MatchState::Settled;
            self.excused += 1;
            return true;
        }
        false
    }

    fn is_decided(&self) -> bool {
        let differs = |turn: &[(Moment, MatchState); 2]| {
            turn.iter().any(|(_, state)| matches!(state, MatchState::Differs(..)))
        };
        self.turns.front().is_some_and(differs) || self.turns.len() as u64 > WINDOW
    }

    /// Of the first turn's two writes, one with a counterpart says more than one with none.
    fn divergence(&self) -> Option<Divergence> {
        let turn = self.turns.front()?;
        let describe = |side: usize| {
            let (own, other) = match &turn[side].1 {
                MatchState::Settled | MatchState::Unsure(_) => return None,
                MatchState::Waiting(own) => (own, None),
                MatchState::Differs(own, other, _) => (own, Some(&**other)),
            };
            let mut writes = [Some(own), other];
            writes.rotate_left(side);
            let sides = writes.map(|write| {
                write.map_or((turn[1 - side].0, None), |write| (write.moment, Some(write.value.clone())))
            });
            let [left, right] = writes.map(|write| Some(write?.digest?.object));
            let long = left.zip(right).map(Into::into);
            let is_shown_alike = other.is_some_and(|other| are_shown_alike(own, other));
            let types = match writes {
                [Some(left), Some(right)] if read_alike(left, right) => left.types.difference(&right.types),
                _ => None,
            };
            let deep = if let MatchState::Differs(_, _, deep) = &turn[side].1 { deep.clone() } else { None };
            Some(Divergence { target: own.target.clone(), sides, long, is_shown_alike, types, deep })
        };
        (0..2)
            .filter_map(describe)
            .min_by_key(|divergence| divergence.sides.iter().any(|(_, value)| value.is_none()))
    }
}
