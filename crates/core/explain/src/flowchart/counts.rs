//! Plays a recording, and finds the path of each step of one function. Chunks in which it does not run are skipped.
//! Invariant: the work is bounded by a count and never by a clock.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavestep_dataflow::{BlockId, Flows, StepInfo};
use wavestep_expressions::ThreadDepth;
use wavestep_model::{Ending, Event, Interrupt, Moment, SiteId, Step, TOP_LEVEL, ThreadId};
use wavestep_trace::{PlayListener, Replay};

use super::Flowchart;
use super::paths::{self, Candidates, Path, StepEnd};
use super::tally::{Counts, OpenRows, PathDoubt, Tally};
use crate::{Error, Result};

/// What playing may cost, and what running steps again may, in the unit of `Flows::cost`.
const PLAYING_BUDGET: u64 = 400_000;
const FOLLOWING_BUDGET: u64 = 400_000;
/// How many of each make one unit.
const EVENTS_PER_UNIT: u64 = 150;
const OWN_STEPS_PER_UNIT: u64 = 20;

/// What is to be counted.
#[derive(Clone, Debug)]
pub struct CountScope {
    /// One call: its frame, and when that was called. With none, it is every call.
    pub call: Option<(ThreadDepth, Moment)>,
    pub moments: Range<Moment>,
    /// It may take this many times the usual work.
    pub effort: u64,
}

/// A call under way.
struct OpenCall {
    step: StepInfo,
    /// Where that step began, if that is known.
    block: Option<BlockId>,
    has_caught: bool,
    rows: OpenRows,
}

/// The ways from a start to an end.
struct Passage {
    starts: Vec<BlockId>,
    candidates: Candidates,
    doubt: PathDoubt,
}

struct Counter<'a> {
    chart: &'a Flowchart,
    scope: &'a CountScope,
    flows: &'a mut Flows,
    tally: Tally<'a>,
    /// Each thread's, outermost first.
    open: FxHashMap<ThreadId, Vec<OpenCall>>,
    passages: FxHashMap<(Option<SiteId>, Option<BlockId>, StepEnd), Rc<Passage>>,
    /// By site: whether it is the function's, and whether it has been seen.
    is_own: Vec<bool>,
    is_seen: Vec<bool>,
    own_steps: u64,
    /// No step is run again once `flows` has cost this much.
    following_limit: u64,
}

/// Stops at the function's steps, and at whatever else may end one.
struct OwnSteps<'a> {
    is_own: &'a [bool],
    event: Option<Event>,
}

impl PlayListener for OwnSteps<'_> {
    fn stops_at(&mut self, _: Step, site: Option<SiteId>) -> bool {
        site.is_some_and(|site| self.is_own[site.index()])
    }

    fn stops_after(&mut self, event: Event) -> bool {
        let stops =
            matches!(event, Event::Catch(_) | Event::Unwind | Event::Suspend | Event::Gap | Event::ThreadEnd);
        self.event = stops.then_some(event);
        stops
    }
}

impl Flowchart {
    pub fn count(&self, scope: &CountScope, flows: &mut Flows, interrupt: &Interrupt) -> Result<Counts> {
        let trace = flows.trace.clone();
        let start = scope.call.map_or(scope.moments.start, |(_, called)| called.max(scope.moments.start));
        let mut replay = flows.cursors.at(start.max(trace.start()).min(trace.end()))?;
        let is_own: Vec<bool> =
            trace.catalog().sites().iter().map(|site| site.function == self.function).collect();
        let mut counter = Counter {
            chart: self,
            scope,
            tally: Tally::new(self),
            open: FxHashMap::default(),
            passages: FxHashMap::default(),
            is_seen: vec![false; is_own.len()],
            is_own,
            own_steps: 0,
            following_limit: flows.cost().saturating_add(FOLLOWING_BUDGET.saturating_mul(scope.effort)),
            flows,
        };
        let mut events = 0;
        let mut is_whole = true;
        for chunk in trace.chunk_of_moment(replay.moment())..trace.chunk_count() {
            let bounds = *trace.chunk(chunk);
            if interrupt.is_raised() {
                return Err(Error::Interrupted);
            }
            if bounds.start >= scope.moments.end || counter.has_call_ended(&replay) {
                break;
            }
            if !counter.may_run_in(chunk)? {
                continue;
            }
            let cost = events / EVENTS_PER_UNIT + counter.own_steps / OWN_STEPS_PER_UNIT;
            if cost > PLAYING_BUDGET.saturating_mul(scope.effort) {
                is_whole = false;
                counter.tally.counts.is_cut_short = true;
                counter.tally.add_caveat(format!("Only the steps before {} are counted.", bounds.first_step));
                break;
            }
            if replay.moment() < bounds.start {
                replay.enter_chunk(chunk)?;
            }
            events += bounds.end.0.saturating_sub(replay.moment().0);
            counter.play(&mut replay, bounds.end.min(scope.moments.end))?;
        }
        counter.finish(&replay, is_whole)
    }
}

impl Counter<'_> {
    fn has_call_ended(&self, replay: &Replay) -> bool {
        self.scope.call.is_some_and(|(at, called)| !is_on_stack(at, called, replay))
    }

    /// Whether a call that is counted may take a step in a chunk, or end in it.
    fn may_run_in(&self, chunk: usize) -> Result<bool> {
        if !self.flows.trace.is_sealed(chunk) {
            return Ok(true);
        }
        let summary = self.flows.trace.summary(chunk)?;
        let reaches = |thread: ThreadId, depth: usize| {
            summary.thread(thread).is_some_and(|ran| ran.shallowest as usize <= depth)
        };
        if let Some((at, _)) = self.scope.call {
            return Ok(reaches(at.thread, at.depth));
        }
        let mut innermost = self.open.values().filter_map(|calls| calls.last());
        Ok(summary.hits.iter().any(|(site, _)| self.is_own[site.index()])
            || innermost.any(|call| reaches(call.step.thread, call.step.depth)))
    }

    fn play(&mut self, replay: &mut Replay, until: Moment) -> Result<()> {
        loop {
            let mut listener = OwnSteps { is_own: &self.is_own, event: None };
            if !replay.play(until, &mut listener)? || self.has_call_ended(replay) && listener.event.is_none()
            {
                return Ok(());
            }
            let at = ThreadDepth::innermost(replay);
            match listener.event {
                None => self.hear_step(at, replay)?,
                Some(event) => self.hear(&event, at, replay)?,
            }
        }
    }

    fn hear_step(&mut self, at: ThreadDepth, replay: &Replay) -> Result<()> {
        self.own_steps += 1;
        let Some(step) = StepInfo::of_frame(replay, at.thread, at.depth) else { return Ok(()) };
        if replay.is_editing() || self.scope.call.is_some_and(|call| call != (at, step.called)) {
            return Ok(());
        }
        if !std::mem::replace(&mut self.is_seen[step.site.index()], true) {
            self.tally.counts.first_steps.insert(step.site, step.number);
        }
        self.end_returned(at.thread, replay)?;
        let mut call =
            match self.open.entry(at.thread).or_default().pop_if(|call| call.step.depth == at.depth) {
                Some(mut call) => {
                    call.block = self.end_step(&mut call, StepEnd::Next(step.site))?;
                    call
                }
                None => self.begin_call(step, replay),
            };
        call.step = step;
        call.has_caught = false;
        self.open.entry(at.thread).or_default().push(call);
        Ok(())
    }

    fn begin_call(&mut self, step: StepInfo, replay: &Replay) -> OpenCall {
        let mut call = OpenCall { step, block: None, has_caught: false, rows: OpenRows::new() };
        if !replay.is_first_step_of_call() {
            self.tally.add_caveat("The start of a call is not counted.");
            return call;
        }
        self.tally.counts.edges[0].add(Some(step.number));
        if self.chart.graph.block(0).starts.is_some() {
            call.block = (self.chart.graph.block(0).starts == Some(step.site)).then_some(0);
            return call;
        }
        let passage = self.passage(None, Some(0), StepEnd::Next(step.site));
        call.block = self.add_unfollowed(&passage, &mut call);
        call
    }

    fn hear(&mut self, event: &Event, at: ThreadDepth, replay: &Replay) -> Result<()> {
        if let Event::Gap = event {
            self.open.clear();
            self.tally.add_caveat("A part of the run was not recorded.");
            return Ok(());
        }
        let left = ThreadDepth { depth: at.depth + 1, ..at };
        let ends_own =
            matches!(event, Event::Unwind | Event::Suspend) && replay.last_left() == self.chart.function;
        // Deeper calls returned before this.
        while let Some(mut call) =
            self.open.entry(at.thread).or_default().pop_if(|call| call.step.depth > left.depth)
        {
            self.end_step(&mut call, StepEnd::Return)?;
        }
        let calls = self.open.entry(at.thread).or_default();
        if let Some(mut call) = calls.pop_if(|call| ends_own && call.step.depth == left.depth) {
            match event {
                Event::Unwind => drop(self.end_step(&mut call, StepEnd::Unwind)?),
                _ => self.tally.add_caveat("The step in which a call was suspended is not counted."),
            }
        }
        self.end_returned(at.thread, replay)?;
        if let (Event::Catch(_), Some(call)) = (event, self.open.entry(at.thread).or_default().last_mut()) {
            call.has_caught |= call.step.depth == at.depth;
        }
        Ok(())
    }

    /// Playing does not stop at a return, so a call that has left the stack in silence has returned.
    fn end_returned(&mut self, thread: ThreadId, replay: &Replay) -> Result<()> {
        let has_returned = |call: &mut OpenCall| {
            !is_on_stack(ThreadDepth { thread, depth: call.step.depth }, call.step.called, replay)
        };
        while let Some(mut call) = self.open.entry(thread).or_default().pop_if(has_returned) {
            self.end_step(&mut call, StepEnd::Return)?;
        }
        Ok(())
    }

    /// Counts a call's latest step. Returns the block at which the next one starts, if that is known.
    fn end_step(&mut self, call: &mut OpenCall, end: StepEnd) -> Result<Option<BlockId>> {
        let passage = self.passage(Some(call.step.site), call.block, end);
        let paths = passage.candidates.paths.as_deref();
        let is_plain = !call.has_caught && paths != Some(&[]);
        if is_plain && let Some([_]) = paths {
            return Ok(self.add_unfollowed(&passage, call));
        }
        if let Some(path) = self.follow(&passage, call, end)? {
            self.tally.add_path(&path, Some(call.step.number), &mut call.rows);
            return Ok(path.end);
        }
        if is_plain {
            return Ok(self.add_unfollowed(&passage, call));
        }
        if end != StepEnd::Unfinished {
            self.tally.add_caveat(format!("Which way step {} went is not known.", call.step.number));
        }
        let doubt = self.tally.doubt_of(&[], &passage.candidates.exits);
        self.tally.add_doubt(&doubt, None, &mut call.rows);
        Ok(None)
    }

    /// Counts what is sure of a step with no exception, from its ends alone.
    fn add_unfollowed(&mut self, passage: &Passage, call: &mut OpenCall) -> Option<BlockId> {
        let paths = passage.candidates.paths.as_deref().unwrap_or_default();
        match paths {
            [only] => self.tally.add_path(only, Some(call.step.number), &mut call.rows),
            _ => self.tally.add_doubt(&passage.doubt, Some(call.step.number), &mut call.rows),
        }
        paths.first()?.end.filter(|&end| paths.iter().all(|path| path.end == Some(end)))
    }

    /// Runs a step again to learn its path, unless it has no test to learn of.
    fn follow(&mut self, passage: &Passage, call: &OpenCall, end: StepEnd) -> Result<Option<Path>> {
        let mut flow = None;
        if passage.candidates.has_test || passage.starts.len() > 1 {
            if self.flows.cost() > self.following_limit {
                self.tally.counts.is_cut_short = true;
                return Ok(None);
            }
            flow = self.flows.of(&call.step)?;
            if flow.is_none() {
                return Ok(None);
            }
        }
        let facts = flow.as_ref().map_or(&[][..], |flow| &flow.facts);
        let walk = |&start: &BlockId| paths::walk(start, facts, end, call.has_caught, &self.chart.graph);
        let mut found: Vec<Path> = passage.starts.iter().filter_map(walk).collect();
        Ok(if found.len() == 1 { found.pop() } else { None })
    }

    fn passage(&mut self, site: Option<SiteId>, block: Option<BlockId>, end: StepEnd) -> Rc<Passage> {
        let graph = &self.chart.graph;
        let passage = self.passages.entry((site, block, end)).or_insert_with(|| {
            let is_start = |id: &BlockId| block.map_or(graph.block(*id).starts == site, |known| known == *id);
            let starts: Vec<BlockId> = (0..graph.blocks().len() as BlockId).filter(is_start).collect();
            let candidates = paths::candidates(&starts, end, graph);
            let doubt =
                self.tally.doubt_of(candidates.paths.as_deref().unwrap_or_default(), &candidates.exits);
            Rc::new(Passage { starts, candidates, doubt })
        });
        passage.clone()
    }

    /// `is_whole` is false if playing stopped short.
    fn finish(mut self, replay: &Replay, is_whole: bool) -> Result<Counts> {
        let mut threads: Vec<ThreadId> = self.open.keys().copied().collect();
        threads.sort_unstable();
        let trace = self.flows.trace.clone();
        let reaches_end = is_whole && self.scope.moments.end >= trace.end();
        // A script's frame stays on the stack at its end, so that its variables can still be seen.
        let is_finished_script = trace.catalog()[self.chart.function].name == TOP_LEVEL
            && matches!(trace.ending(), Some(Ending::Exited { code: 0, message: None }));
        for thread in threads {
            self.end_returned(thread, replay)?;
            for mut call in self.open.remove(&thread).unwrap_or_default() {
                if reaches_end && is_finished_script {
                    self.end_step(&mut call, StepEnd::Return)?;
                } else if reaches_end {
                    self.end_step(&mut call, StepEnd::Unfinished)?;
                } else {
                    self.tally.add_caveat("The end of a call is not counted.");
                }
            }
        }
        let is_part = !reaches_end || self.scope.moments.start > trace.start() || trace.cut().is_some();
        if is_part && self.scope.call.is_none() {
            self.tally.add_caveat("Only a part of the run is counted.");
        }
        Ok(self.tally.finish())
    }
}

fn is_on_stack(at: ThreadDepth, called: Moment, replay: &Replay) -> bool {
    let frames = replay.thread(at.thread).map_or(&[][..], |thread| &thread.frames);
    at.depth.checked_sub(1).and_then(|index| frames.get(index)).is_some_and(|frame| frame.called == called)
}
