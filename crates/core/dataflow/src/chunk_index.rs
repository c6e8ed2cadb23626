//! One chunk's events, sorted by the step that each belongs to.

use rustc_hash::FxHashMap;
use wavestep_model::{Event, Moment, Owner, ThreadId, Value};
use wavestep_trace::{Frame, Replay, Result, Trace};

use crate::{Doing, StepInfo};

#[derive(Default)]
pub struct ChunkIndex {
    /// Those that were under way at the start, and then its own in order.
    pub steps: Vec<IndexedStep>,
    /// How many were under way at the start.
    pub carried: usize,
    /// In order of moment. A frame's end is here twice: for its own step, and then for its caller's.
    entries: Vec<Entry>,
    /// By when a frame was called, its last step.
    latest: FxHashMap<Moment, u32>,
    pub throws: Vec<(Moment, ThreadId, Value)>,
    /// The results that no recorded caller got.
    pub task_results: Vec<(Moment, ThreadId, Value)>,
}

/// It names entries and other steps by their indexes.
pub struct IndexedStep {
    pub info: StepInfo,
    /// In the same frame.
    pub previous: Option<u32>,
    pub next: Option<u32>,
    pub has_left: bool,
    first_entry: u32,
    last_entry: u32,
}

struct Entry {
    moment: Moment,
    doing: Doing,
    step: u32,
    next: u32,
}

const NO_ENTRY: u32 = u32::MAX;

impl ChunkIndex {
    pub fn build(trace: &Trace, chunk: usize) -> Result<Self> {
        let mut replay = Replay::new(trace.clone());
        replay.enter_chunk(chunk)?;
        let mut index = Self::default();
        let mut carried = Vec::new();
        for thread in replay.threads() {
            carried
                .extend((1..).zip(&thread.frames).filter_map(|(depth, frame)| info(frame, thread.id, depth)));
        }
        carried.sort_by_key(|step| step.moment);
        index.carried = carried.len();
        carried.into_iter().for_each(|step| index.begin(step));

        let mut acting = index.acting(&replay);
        while replay.moment() < trace.chunk(chunk).end
            && let Some(event) = replay.advance()?
        {
            acting = index.add(event, acting, &replay);
        }
        Ok(index)
    }

    /// Takes the step that was running before an event, and returns the one that is after it.
    fn add(&mut self, event: Event, before: Option<u32>, replay: &Replay) -> Option<u32> {
        let thread = replay.current_thread();
        let depth = thread.frames.len();
        let moment = replay.moment();
        if let Event::Step(_) = event {
            self.begin(info(thread.frames.last()?, thread.id, depth)?);
            return Some(self.steps.len() as u32 - 1);
        }
        let keeps_frame = matches!(event, Event::Write(..) | Event::Change(..) | Event::Call(_));
        let acting = if keeps_frame { before } else { self.acting(replay) };
        if replay.is_editing() {
            return acting;
        }
        if let Event::Throw(thrown) = &event {
            self.throws.push((moment, thread.id, thrown.clone()));
        }
        if let (Event::Return(result), None) = (&event, acting)
            && !result.is_absent()
        {
            self.task_results.push((moment, thread.id, result.clone()));
        }
        if matches!(event, Event::Return(_) | Event::Unwind | Event::Suspend)
            && let Some(left) = before
            && self.steps[left as usize].info.depth > depth
        {
            self.steps[left as usize].has_left = true;
            self.enter(left, moment, Doing::Own(event.clone()));
        }
        let is_entering = self.steps[acting? as usize].info.depth < depth;
        let doing = match event {
            Event::Call(function) => Doing::Call(function),
            Event::Write(variable, value)
                if is_entering && matches!(replay.catalog()[variable].owner, Owner::Local(_)) =>
            {
                Doing::Argument(variable, value)
            }
            Event::Return(result) => Doing::Returned(result),
            Event::Unwind => Doing::Unwound,
            Event::Switch(_) | Event::Scope(_) | Event::Suspend | Event::ThreadState(_) => return acting,
            other => Doing::Own(other),
        };
        self.enter(acting?, moment, doing);
        acting
    }

    fn acting(&self, replay: &Replay) -> Option<u32> {
        let frame = replay.current_thread().frames.iter().rfind(|frame| frame.site.is_some())?;
        self.last_step_of(frame.called)
    }

    fn begin(&mut self, info: StepInfo) {
        let index = self.steps.len() as u32;
        let previous = self.latest.insert(info.called, index);
        if let Some(previous) = previous {
            self.steps[previous as usize].next = Some(index);
        }
        self.steps.push(IndexedStep {
            info,
            previous,
            next: None,
            has_left: false,
            first_entry: NO_ENTRY,
            last_entry: NO_ENTRY,
        });
    }

    fn enter(&mut self, step: u32, moment: Moment, doing: Doing) {
        let index = self.entries.len() as u32;
        let owner = &mut self.steps[step as usize];
        match self.entries.get_mut(owner.last_entry as usize) {
            Some(last) => last.next = index,
            None => owner.first_entry = index,
        }
        owner.last_entry = index;
        self.entries.push(Entry { moment, doing, step, next: NO_ENTRY });
    }

    pub fn last_step_of(&self, called: Moment) -> Option<u32> {
        self.latest.get(&called).copied()
    }

    pub fn step_at(&self, moment: Moment) -> Option<&IndexedStep> {
        let (carried, own) = self.steps.split_at(self.carried);
        [own, carried].into_iter().find_map(|steps| {
            steps.binary_search_by_key(&moment, |step| step.info.moment).ok().map(|index| &steps[index])
        })
    }

    pub fn step_of(&self, event: Moment) -> Option<&IndexedStep> {
        let entry = self.entries.get(self.entries.partition_point(|entry| entry.moment < event))?;
        (entry.moment == event).then(|| &self.steps[entry.step as usize])
    }

    pub fn doings(&self, step: &IndexedStep) -> impl Iterator<Item = (Moment, Doing)> {
        let entry = |index: u32| self.entries.get(index as usize);
        std::iter::successors(entry(step.first_entry), move |last| entry(last.next))
            .map(|entry| (entry.moment, entry.doing.clone()))
    }
}

/// A frame's latest step.
pub fn info(frame: &Frame, thread: ThreadId, depth: usize) -> Option<StepInfo> {
    let number = frame.step()?;
    Some(StepInfo { moment: frame.stepped, number, site: frame.site?, thread, depth, called: frame.called })
}
