//! Walks both sides in step, pairs their steps, and at each fork skips to where they meet again.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_dataflow::StepInfo;
use wavestep_model::{FunctionId, Moment, Step};

use super::alignment::{Alignment, Fork, ForkKind, Way};
use super::joins::Joins;
use super::statements::{FunctionPair, FunctionPairs, Statement, pair_sequences};
use super::track::{Move, Route, TimedMove, Track};
use crate::Result;
use crate::diff::extent::is_initializer;

const UNPAIRED_KEPT: usize = 8;
/// How many moves after a fork are searched for a nearer meeting than the sure one.
const MOST_LOOKED_AHEAD: usize = 1000;
/// This many of a test's calls are paired by a diff, and the rest as they come.
const MOST_LISTED_CALLS: usize = 2000;

/// Aligns the two routes, until each is past its moment.
pub fn align(routes: &[Route; 2], until: [Moment; 2], pairs: &mut FunctionPairs) -> Result<Alignment> {
    let mut walk = Walk {
        routes,
        tracks: [Track::new(&routes[0])?, Track::new(&routes[1])?],
        lone_calls: lone_calls(routes)?,
        pairs,
        joins: None,
        frames: Vec::new(),
        alignment: Alignment::default(),
    };
    loop {
        let next = walk.peek()?;
        let is_past = next[0].moment > until[0] && next[1].moment > until[1];
        if !walk.advance(next)? || is_past {
            return Ok(walk.alignment);
        }
    }
}

/// The moments of the calls that one test makes and the other does not.
fn lone_calls(routes: &[Route; 2]) -> Result<[FxHashSet<Moment>; 2]> {
    let mut names = [Vec::new(), Vec::new()];
    let mut moments = [Vec::new(), Vec::new()];
    for (side, route) in routes.iter().enumerate().filter(|(_, route)| route.extent.has_own_inputs()) {
        let mut track = Track::new(route)?;
        while let TimedMove { kind: Move::Call(function), moment, .. } = track.peek(0)?
            && names[side].len() < MOST_LISTED_CALLS
        {
            names[side].push(&route.extent.trace.catalog()[function].name);
            moments[side].push(moment);
            track.skip_call()?;
        }
    }
    let mut lone = moments.clone().map(FxHashSet::from_iter);
    for [left, right] in pair_sequences(&names[0], &names[1], |_, _, _| {}) {
        lone[0].remove(&moments[0][left]);
        lone[1].remove(&moments[1][right]);
    }
    Ok(lone)
}

/// A call that both sides are in.
struct Frame {
    pair: Rc<FunctionPair>,
    /// The last statement that both ran, with their steps.
    last: Option<(Statement, [StepInfo; 2])>,
}

struct Walk<'a, 'b> {
    routes: &'a [Route<'a>; 2],
    tracks: [Track<'a>; 2],
    lone_calls: [FxHashSet<Moment>; 2],
    pairs: &'a mut FunctionPairs<'b>,
    /// They take a pass of their own, so they wait for the first fork.
    joins: Option<Joins>,
    frames: Vec<Frame>,
    alignment: Alignment,
}

impl Frame {
    fn is_edited(&self) -> bool {
        self.last.is_none_or(|(statement, _)| self.pair.is_edited(statement))
    }

    fn statement(&self, side: usize, next: Move) -> Option<Statement> {
        if let Move::Step(step) = next { self.pair.statement(side, step.site) } else { None }
    }

    /// Whether both sides go on to the same statement, or leave in the same way.
    fn agrees(&self, next: [TimedMove; 2]) -> bool {
        match next.map(|next| next.kind) {
            [left @ Move::Step(_), right @ Move::Step(_)] => {
                self.statement(0, left) == self.statement(1, right)
            }
            [left, right] => left == right,
        }
    }

    fn fork(&self, kind: ForkKind, unpaired: [Vec<StepInfo>; 2], next: [TimedMove; 2]) -> Fork {
        let [left, right] = unpaired;
        let way = |side: usize, unpaired| Way {
            paired: self.last.map(|(_, steps)| steps[side]),
            unpaired,
            next: next[side].kind,
            missed: self.statement(1 - side, next[1 - side].kind).map(|other| self.pair.site(side, other)),
            moment: next[side].moment,
            joined: None,
        };
        Fork { kind, is_edited: self.is_edited(), ways: [way(0, left), way(1, right)] }
    }
}

impl Walk<'_, '_> {
    #[inline]
    fn peek(&mut self) -> Result<[TimedMove; 2]> {
        Ok([self.tracks[0].peek(0)?, self.tracks[1].peek(0)?])
    }

    fn take_both(&mut self) -> Result<()> {
        self.tracks.iter_mut().try_for_each(|track| track.take().map(drop))
    }

    fn positions(&self) -> [Step; 2] {
        [self.tracks[0].position, self.tracks[1].position]
    }

    /// Returns false once there is no more to align.
    fn advance(&mut self, next: [TimedMove; 2]) -> Result<bool> {
        if next.iter().any(|next| next.kind == Move::Lost) {
            return Ok(false);
        }
        if self.frames.is_empty() && next.iter().any(|next| next.kind == Move::Exit) {
            return Ok(false);
        }
        if next.iter().any(|next| matches!(next.kind, Move::Call(_))) {
            self.call(next)?;
            return Ok(true);
        }
        let starts = self.positions();
        let unpaired = [self.skip_unpaired(0)?, self.skip_unpaired(1)?];
        let given = next.map(|next| next.given);
        let next = self.peek()?;
        let Some(frame) = self.frames.last() else { return Ok(false) };
        if next.iter().any(|next| next.kind == Move::Lost) {
            return Ok(false);
        }
        if let Some((_, steps)) = frame.last
            && given[0] != given[1]
        {
            self.alignment.first_differing.entry(steps[0].site).or_insert(steps);
        }
        if !frame.agrees(next) {
            let last = frame.last.map(|(statement, _)| statement);
            let is_repeat =
                last.is_some() && (0..2).any(|side| frame.statement(side, next[side].kind) == last);
            let fork = frame.fork(if is_repeat { ForkKind::Repeat } else { ForkKind::Jump }, unpaired, next);
            self.rejoin()?;
            self.add_fork(fork, starts)?;
        } else if unpaired[0].is_empty() != unpaired[1].is_empty() {
            self.add_fork(frame.fork(ForkKind::Insertion, unpaired, next), starts)?;
        }
        self.take_agreed()
    }

    /// Takes the move that both sides make next.
    fn take_agreed(&mut self) -> Result<bool> {
        let next = self.peek()?.map(|next| next.kind);
        let Some(frame) = self.frames.last_mut() else { return Ok(true) };
        match next {
            [Move::Step(left), Move::Step(right)] => {
                frame.last = frame.statement(0, next[0]).map(|statement| (statement, [left, right]));
                self.alignment.add_pair([left.number, right.number]);
            }
            [Move::Return, Move::Return] | [Move::Unwind, Move::Unwind] => drop(self.frames.pop()),
            _ => return Ok(false),
        }
        self.take_both()?;
        Ok(true)
    }

    fn add_fork(&mut self, mut fork: Fork, starts: [Step; 2]) -> Result<()> {
        if let [Move::Step(left), Move::Step(right)] = self.peek()?.map(|next| next.kind) {
            fork.ways[0].joined = Some(left);
            fork.ways[1].joined = Some(right);
        }
        let ends = self.positions();
        self.alignment.add_fork(fork, [starts[0]..ends[0], starts[1]..ends[1]]);
        Ok(())
    }

    /// Takes the steps at statements that the other side lacks, and returns the last few.
    #[inline]
    fn skip_unpaired(&mut self, side: usize) -> Result<Vec<StepInfo>> {
        let mut skipped = Vec::new();
        while let Move::Step(step) = self.tracks[side].peek(0)?.kind
            && self.frames.last().is_some_and(|frame| frame.pair.statement(side, step.site).is_none())
        {
            if skipped.len() == UNPAIRED_KEPT {
                skipped.remove(0);
            }
            skipped.push(step);
            self.tracks[side].take()?;
            self.tracks[side].skip_calls()?;
        }
        Ok(skipped)
    }

    /// At least one side is about to make a call.
    fn call(&mut self, next: [TimedMove; 2]) -> Result<()> {
        let callees =
            next.map(|next| if let Move::Call(function) = next.kind { Some(function) } else { None });
        if let Some(side) = (0..2).find(|&side| self.lone_calls[side].contains(&next[side].moment)) {
            return self.tracks[side].skip_call();
        }
        if let [Some(left), Some(right)] = callees
            && let Some(pair) = self.counterparts([left, right])
        {
            self.alignment.start.get_or_insert(next.map(|next| next.moment));
            self.frames.push(Frame { pair, last: None });
            return self.take_both();
        }
        // A class is initialised wherever it is first used, and a new helper is no other way through the old code.
        let is_edited = self.frames.last().is_none_or(Frame::is_edited);
        let is_aside = |side: &usize| {
            let catalog = self.pairs.catalogs[*side];
            callees[*side].is_some_and(|callee| {
                let is_new = || self.pairs.named(1 - side, &catalog[callee].name).is_empty();
                is_initializer(callee, catalog) || (is_edited && callees[1 - side].is_some() && is_new())
            })
        };
        if let Some(side) = (0..2).find(is_aside) {
            return self.tracks[side].skip_call();
        }
        let Some(frame) = self.frames.last() else {
            return self.tracks.iter_mut().try_for_each(Track::skip_call);
        };
        let fork = frame.fork(ForkKind::Call, Default::default(), next);
        let starts = self.positions();
        for track in &mut self.tracks {
            track.skip_calls()?;
        }
        self.add_fork(fork, starts)
    }

    /// The two functions as a pair, if they stand for each other where they are being called.
    fn counterparts(&mut self, callees: [FunctionId; 2]) -> Option<Rc<FunctionPair>> {
        let catalogs = self.pairs.catalogs;
        let names =
            |functions: [FunctionId; 2]| [0, 1].map(|side| catalogs[side][functions[side]].name.as_str());
        let [left, right] = names(callees);
        let has_same_last_part = || left.rsplit('.').next() == right.rsplit('.').next();
        let are_counterparts = left == right
            || match self.frames.last() {
                None => self.routes[0].roots.is_some() || has_same_last_part(),
                Some(frame) if frame.is_edited() => self.pairs.pair(callees).is_alike,
                // Where a class was renamed, its methods still call each other.
                Some(frame) => {
                    let [left_caller, right_caller] = names(frame.pair.functions);
                    let is_gone =
                        self.pairs.named(1, left).is_empty() && self.pairs.named(0, right).is_empty();
                    let is_own = left.contains(left_caller.rsplit('.').next().unwrap_or_default());
                    left_caller != right_caller
                        && (is_gone || is_own)
                        && (has_same_last_part() || self.pairs.pair(callees).is_alike)
                }
            };
        are_counterparts.then(|| self.pairs.pair(callees))
    }

    /// Takes each side's moves until both are about to make the same one.
    fn rejoin(&mut self) -> Result<()> {
        while let Some(frame) = self.frames.last() {
            let pair = frame.pair.clone();
            let last = frame.last.map(|(statement, _)| statement);
            let joins = match &mut self.joins {
                Some(joins) => joins,
                None => self.joins.insert(Joins::new(self.routes)?),
            };
            let sure = joins.after(&pair, last);
            let join = self.nearer_join(&pair, last, sure)?.or(sure);
            let mut next = [self.skip_to(0, &pair, join)?, self.skip_to(1, &pair, join)?];
            if next.contains(&Move::Lost) {
                return Ok(());
            }
            if !matches!(next, [Move::Step(_), Move::Step(_)]) {
                next = [self.skip_to(0, &pair, None)?, self.skip_to(1, &pair, None)?];
            }
            if next.contains(&Move::Exit) {
                return self.tracks.iter_mut().try_for_each(Track::skip_all);
            }
            if !matches!(next, [Move::Return, Move::Unwind] | [Move::Unwind, Move::Return]) {
                return Ok(());
            }
            // Only one side threw, so the fork goes on in the caller.
            self.frames.pop();
            self.take_both()?;
            if !self.frames.is_empty() {
                self.tracks.iter_mut().try_for_each(|track| track.skip_calls().map(drop))?;
            }
        }
        Ok(())
    }

    /// Takes one side's moves up to a statement of this call, or up to the call's end. Returns the next.
    fn skip_to(&mut self, side: usize, pair: &FunctionPair, join: Option<Statement>) -> Result<Move> {
        loop {
            match self.tracks[side].skip_calls()?.kind {
                Move::Step(step) if join.is_none() || pair.statement(side, step.site) != join => {
                    self.tracks[side].take()?;
                }
                next => return Ok(next),
            }
        }
    }

    /// A `break` or a `return` that neither side takes this time puts the sure join far off.
    fn nearer_join(
        &mut self,
        pair: &FunctionPair,
        from: Option<Statement>,
        sure: Option<Statement>,
    ) -> Result<Option<Statement>> {
        let left = self.look_ahead(0, pair, from, sure)?;
        let right = FxHashMap::from_iter(self.look_ahead(1, pair, from, sure)?);
        Ok(left.iter().find(|(statement, pass)| right.get(statement) == Some(pass)).map(|found| found.0))
    }

    /// The statements that a side will run before it is back at a fork or at its sure join. With each comes the
    /// earliest statement that it has jumped back to, which tells the passes of the loops around the fork apart.
    fn look_ahead(
        &mut self,
        side: usize,
        pair: &FunctionPair,
        from: Option<Statement>,
        sure: Option<Statement>,
    ) -> Result<Vec<(Statement, Option<Statement>)>> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pass = None;
        let mut depth = 0;
        for skipped in 0..MOST_LOOKED_AHEAD {
            match self.tracks[side].peek(skipped)?.kind {
                Move::Call(_) => depth += 1,
                Move::Return | Move::Unwind if depth > 0 => depth -= 1,
                Move::Step(_) if depth > 0 => {}
                Move::Step(step) => {
                    let Some(statement) = pair.statement(side, step.site) else { continue };
                    if Some(statement) == sure || Some(statement) == from {
                        break;
                    }
                    if Some(statement) < pass.or(from) {
                        pass = Some(statement);
                    }
                    if seen.insert(statement) {
                        found.push((statement, pass));
                    }
                }
                _ => break,
            }
        }
        Ok(found)
    }
}
