//! Pairs two streams of writes off, target by target, in bounded memory.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use wavestep_expressions::Level;
use wavestep_model::{Moment, ObjectId, Value};

use super::writes::{Write, WriteTarget, Writes};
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
}

#[inline]
fn agree(left: &Write, right: &Write) -> bool {
    values_agree(&left.value, &right.value)
        && left.digest.zip(right.digest).is_none_or(|(left, right)| left.hash == right.hash)
}

/// An unknown value is no evidence of a difference. Numbers of different types agree by value.
#[inline]
fn values_agree(left: &Value, right: &Value) -> bool {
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

/// Returns how many pairs agreed before the sides parted, and where they did.
pub fn first_divergence(mut streams: [Writes; 2]) -> Result<(u64, Option<Divergence>)> {
    let mut window = Window::default();
    for turn in 0.. {
        let writes = [streams[0].next()?, streams[1].next()?];
        match writes {
            [None, None] => break,
            [Some(left), Some(right)]
                if window.turns.is_empty() && left.target == right.target && agree(&left, &right) =>
            {
                window.first_turn = turn + 1;
            }
            writes => {
                window.take(writes, [0, 1].map(|side| streams[side].replay.moment()));
                if window.is_decided() {
                    break;
                }
            }
        }
    }
    Ok((window.first_turn, window.divergence()))
}

#[derive(Clone)]
enum MatchState {
    Waiting(Write),
    Differs(Write, Write),
    Settled,
}

/// The writes from the earliest that is not settled. A turn is one write from each side.
#[derive(Default)]
struct Window {
    first_turn: u64,
    turns: VecDeque<[(Moment, MatchState); 2]>,
    /// For each target: the side that is ahead, and the turns of its writes that wait.
    waiting: FxHashMap<WriteTarget, (usize, VecDeque<u64>)>,
}

impl Window {
    fn take(&mut self, writes: [Option<Write>; 2], moments: [Moment; 2]) {
        let turn = self.first_turn + self.turns.len() as u64;
        self.turns.push_back(moments.map(|moment| (moment, MatchState::Settled)));
        for (side, write) in (0..2).zip(writes).filter_map(|(side, write)| Some((side, write?))) {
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
            if let MatchState::Waiting(own) = std::mem::replace(state, MatchState::Settled)
                && !agree(&own, &write)
            {
                *state = MatchState::Differs(own, write);
            }
        }
        while self
            .turns
            .pop_front_if(|turn| turn.iter().all(|(_, state)| matches!(state, MatchState::Settled)))
            .is_some()
        {
            self.first_turn += 1;
        }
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
                MatchState::Settled => return None,
                MatchState::Waiting(own) => (own, None),
                MatchState::Differs(own, other) => (own, Some(other)),
            };
            let mut writes = [Some(own), other];
            writes.rotate_left(side);
            let sides = writes.map(|write| {
                write.map_or((turn[1 - side].0, None), |write| (write.moment, Some(write.value.clone())))
            });
            let [left, right] = writes.map(|write| Some(write?.digest?.object));
            Some(Divergence { target: own.target.clone(), sides, long: left.zip(right).map(Into::into) })
        };
        (0..2)
            .filter_map(describe)
            .min_by_key(|divergence| divergence.sides.iter().any(|(_, value)| value.is_none()))
    }
}
