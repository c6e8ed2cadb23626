//! Finds steps, and the events of each without those of its callees. A chunk that cannot matter is skipped.

use std::rc::Rc;

use wavestep_model::{Event, FunctionId, Moment, SiteId, Step, ThreadId, Value, VariableId};
use wavestep_trace::{Notable, Replay, Result, Trace};

use crate::chunk_index::{self, ChunkIndex};

/// Each takes about ten megabytes.
const KEPT_CHUNKS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepInfo {
    /// The moment of its own event, which tells it from all others.
    pub moment: Moment,
    pub number: Step,
    pub site: SiteId,
    pub thread: ThreadId,
    /// Its frame's depth, where the outermost is 1, and when that was called.
    pub depth: usize,
    pub called: Moment,
}

/// An event as the step that it belongs to sees it.
#[derive(Clone, Debug, PartialEq)]
pub enum Doing {
    /// It is the frame's own: a write, a change, an output, a throw, a catch, or its end.
    Own(Event),
    Call(FunctionId),
    Argument(VariableId, Value),
    /// The latest callee ended.
    Returned(Value),
    Unwound,
}

#[derive(Clone, Debug, Default)]
pub struct StepEvents {
    pub doings: Vec<(Moment, Doing)>,
    /// The frame's next step.
    pub next: Option<StepInfo>,
    /// False if the recording ends first, or if there are too many to list.
    pub is_whole: bool,
}

impl StepInfo {
    /// The latest step of a frame at the cursor.
    pub fn of_frame(replay: &Replay, thread: ThreadId, depth: usize) -> Option<Self> {
        chunk_index::info(replay.frame(thread, depth)?.frame, thread, depth)
    }
}

pub struct StepIndex {
    trace: Trace,
    /// The one that was used last comes last.
    kept: Vec<(usize, Rc<ChunkIndex>)>,
    events_indexed: u64,
}

impl StepIndex {
    /// Of one step. A library's call may call back a million times.
    pub const MOST_DOINGS: usize = 30_000;

    pub fn new(trace: Trace) -> Self {
        Self { trace, kept: Vec::new(), events_indexed: 0 }
    }

    /// A measure of the work done so far, which is the same on any machine.
    pub fn events_indexed(&self) -> u64 {
        self.events_indexed
    }

    /// Whether asking about a moment takes no further indexing.
    pub fn holds(&self, moment: Moment) -> bool {
        let chunk = self.trace.chunk_of_moment(moment);
        self.kept.iter().any(|(number, _)| *number == chunk)
    }

    fn chunk(&mut self, number: usize) -> Result<Rc<ChunkIndex>> {
        let index = match self.kept.iter().position(|(kept, _)| *kept == number) {
            Some(position) => self.kept.remove(position).1,
            None => {
                if self.kept.len() == KEPT_CHUNKS {
                    self.kept.remove(0);
                }
                let chunk = self.trace.chunk(number);
                self.events_indexed += chunk.end.0 - chunk.start.0;
                Rc::new(ChunkIndex::build(&self.trace, number)?)
            }
        };
        self.kept.push((number, index.clone()));
        Ok(index)
    }

    /// The step that began at this moment.
    pub fn step_at(&mut self, moment: Moment) -> Result<Option<StepInfo>> {
        Ok(self.chunk(self.trace.chunk_of_moment(moment))?.step_at(moment).map(|step| step.info))
    }

    pub fn numbered(&mut self, number: Step) -> Result<Option<StepInfo>> {
        let chunk = self.chunk(self.trace.chunk_of_step(number))?;
        let own = &chunk.steps[chunk.carried..];
        Ok(own.binary_search_by_key(&number, |step| step.info.number).ok().map(|index| own[index].info))
    }

    /// The step that caused an event. A call's arguments are its caller's doing.
    pub fn step_of(&mut self, event: Moment) -> Result<Option<StepInfo>> {
        Ok(self.chunk(self.trace.chunk_of_moment(event))?.step_of(event).map(|step| step.info))
    }

    pub fn events(&mut self, step: &StepInfo) -> Result<StepEvents> {
        let mut events = StepEvents::default();
        let first = self.trace.chunk_of_moment(step.moment);
        for number in first..self.trace.chunk_count() {
            // A chunk may start among a callee's arguments.
            let is_entering = matches!(events.doings.last(), Some((moment, doing))
                if *moment == self.trace.chunk(number).start && !matches!(doing, Doing::Returned(_)));
            if number > first && !is_entering && !self.may_run_in(number, step)? {
                continue;
            }
            let chunk = self.chunk(number)?;
            let Some(indexed) = chunk.step_at(step.moment) else { break };
            events.doings.extend(chunk.doings(indexed).take(Self::MOST_DOINGS - events.doings.len()));
            if events.doings.len() == Self::MOST_DOINGS {
                break;
            }
            if indexed.has_left || indexed.next.is_some() {
                events.next = indexed.next.map(|next| chunk.steps[next as usize].info);
                events.is_whole = true;
                break;
            }
        }
        Ok(events)
    }

    /// Whether a step's frame may be the innermost of its thread at some time in a chunk.
    fn may_run_in(&self, chunk: usize, step: &StepInfo) -> Result<bool> {
        if !self.trace.is_sealed(chunk) {
            return Ok(true);
        }
        Ok(self
            .trace
            .summary(chunk)?
            .thread(step.thread)
            .is_some_and(|ran| ran.shallowest as usize <= step.depth))
    }

    fn may_visit(&self, chunk: usize, sites: &[SiteId]) -> Result<bool> {
        if !self.trace.is_sealed(chunk) {
            return Ok(true);
        }
        let summary = self.trace.summary(chunk)?;
        Ok(sites.iter().any(|site| summary.hits.binary_search_by_key(site, |hit| hit.0).is_ok()))
    }

    /// The step before this one in its frame.
    pub fn previous(&mut self, step: &StepInfo) -> Result<Option<StepInfo>> {
        let chunk = self.chunk(self.trace.chunk_of_moment(step.moment))?;
        let previous = chunk.step_at(step.moment).and_then(|step| step.previous);
        Ok(previous.map(|previous| chunk.steps[previous as usize].info))
    }

    /// The latest step before this one in its frame that is at one of these sites.
    pub fn previous_at(&mut self, step: &StepInfo, sites: &[SiteId]) -> Result<Option<StepInfo>> {
        let last = self.trace.chunk_of_moment(step.moment);
        for number in (self.trace.chunk_of_moment(step.called)..=last).rev() {
            if number < last && !(self.may_run_in(number, step)? && self.may_visit(number, sites)?) {
                continue;
            }
            let chunk = self.chunk(number)?;
            let mut candidate = match chunk.step_at(step.moment) {
                Some(own) => own.previous,
                None => chunk.last_step_of(step.called),
            };
            while let Some(earlier) = candidate.map(|index| &chunk.steps[index as usize]) {
                if sites.contains(&earlier.info.site) {
                    return Ok(Some(earlier.info));
                }
                candidate = earlier.previous;
            }
        }
        Ok(None)
    }

    /// The first step of this one's frame that is at its site.
    pub fn first_like(&mut self, step: &StepInfo) -> Result<StepInfo> {
        for number in self.trace.chunk_of_moment(step.called)..=self.trace.chunk_of_moment(step.moment) {
            if self.may_run_in(number, step)? && self.may_visit(number, &[step.site])? {
                let is_like = |other: &StepInfo| other.called == step.called && other.site == step.site;
                if let Some(first) = self.chunk(number)?.steps.iter().map(|other| other.info).find(is_like) {
                    return Ok(first);
                }
            }
        }
        Ok(*step)
    }

    /// The last step of this one's frame that the recording holds.
    pub fn last_in_frame(&mut self, step: &StepInfo) -> Result<StepInfo> {
        let count = self.trace.chunk_count();
        let outer = StepInfo { depth: step.depth - 1, ..*step };
        let mut last = *step;
        for number in self.trace.chunk_of_moment(step.moment)..count {
            if number + 1 == count || self.may_run_in(number, &outer)? {
                let chunk = self.chunk(number)?;
                let Some(index) = chunk.last_step_of(step.called) else { break };
                last = chunk.steps[index as usize].info;
                if chunk.steps[index as usize].has_left {
                    break;
                }
            }
        }
        Ok(last)
    }

    /// The moments of one frame's steps at these sites, from one step up to another, which is left out.
    pub fn visits(&mut self, from: &StepInfo, to: &StepInfo, sites: &[SiteId]) -> Result<Vec<Moment>> {
        let mut found = Vec::new();
        for number in self.trace.chunk_of_moment(from.moment)..=self.trace.chunk_of_moment(to.moment) {
            let chunk = self.chunk(number)?;
            let steps = chunk.steps[chunk.carried..].iter().map(|step| step.info);
            let visits = steps.filter(|step| step.called == from.called && sites.contains(&step.site));
            found.extend(
                visits.map(|step| step.moment).filter(|moment| (from.moment..to.moment).contains(moment)),
            );
        }
        Ok(found)
    }

    /// The latest step at one of these sites, in any frame, that began before a moment.
    pub fn last_at(&mut self, sites: &[SiteId], before: Moment) -> Result<Option<StepInfo>> {
        for number in (0..=self.trace.chunk_of_moment(before)).rev() {
            if !self.may_visit(number, sites)? {
                continue;
            }
            let chunk = self.chunk(number)?;
            let own = &chunk.steps[chunk.carried..];
            let earlier = &own[..own.partition_point(|step| step.info.moment < before)];
            if let Some(step) = earlier.iter().rfind(|step| sites.contains(&step.info.site)) {
                return Ok(Some(step.info));
            }
        }
        Ok(None)
    }

    /// The latest results, shortly before a moment, that no recorded caller got. A library hands such a one on.
    pub fn task_results(&mut self, before: Moment) -> Result<Vec<(Moment, ThreadId, Value)>> {
        const MOST_RESULTS: usize = 64;
        let last = self.trace.chunk_of_moment(before);
        let mut results = Vec::new();
        for number in (last.saturating_sub(1)..=last).rev() {
            let chunk = self.chunk(number)?;
            let earlier =
                &chunk.task_results[..chunk.task_results.partition_point(|result| result.0 < before)];
            results.extend(earlier.iter().rev().take(MOST_RESULTS - results.len()).cloned());
            if !results.is_empty() {
                break;
            }
        }
        Ok(results)
    }

    /// A thread's latest throw, up to a moment.
    pub fn last_throw(&mut self, thread: ThreadId, until: Moment) -> Result<Option<(Moment, Value)>> {
        for number in (0..=self.trace.chunk_of_moment(until)).rev() {
            if !self.trace.chunk(number).notable.intersects(Notable::THROW) {
                continue;
            }
            let chunk = self.chunk(number)?;
            let found =
                chunk.throws.iter().rfind(|(moment, thrower, _)| *moment <= until && *thrower == thread);
            if let Some((moment, _, thrown)) = found {
                return Ok(Some((*moment, thrown.clone())));
            }
        }
        Ok(None)
    }
}
