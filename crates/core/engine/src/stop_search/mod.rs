//! Moves the cursor to the nearest stop. Both directions put each event to the same test. Forward takes
//! the first hit; backward plays each chunk in turn, newest first, and takes the last.

mod doubts;

use wavestep_model::{Event, Moment, Step};
use wavestep_trace::Notable;

use crate::breakpoints::HitAction;
use crate::candidates::Candidates;
use crate::error::Result;
use crate::goal::Goal;
use crate::{BreakpointId, Cause, Listener, Plan, Reason, Resumed, Session, Stop, Trigger};

/// One motion's search for the next stop, in either direction.
pub(crate) struct StopSearch<'a> {
    session: &'a mut Session,
    listener: &'a mut dyn Listener,
    goal: Goal,
    /// `goto` passes breakpoints and failures by.
    is_interruptible: bool,
    is_pausing: bool,
    is_backward: bool,
    /// The step that it set out from. A request for a debugger there has been answered already.
    origin: Option<Step>,
    /// Whether it has let the program run, which may then have done things beyond the cursor.
    has_run: bool,
    /// A pause does not stop before this moment.
    earliest_pause: Moment,
    /// The target has found no breakpoint on a line between the cursor and this moment.
    sites_passed_until: Moment,
}

/// An event at which the cursor may stop.
struct Hit {
    moment: Moment,
    /// The latest step by then, if the outcome is untold.
    step: u64,
    reason: Reason,
    breakpoint: Option<BreakpointId>,
    outcome: HitAction,
}

impl Hit {
    fn new(moment: Moment, reason: Reason, cause: Option<Cause>) -> Self {
        Self { moment, step: 0, reason, breakpoint: None, outcome: HitAction::Stop(cause) }
    }
}

impl<'a> StopSearch<'a> {
    pub fn new(
        session: &'a mut Session,
        listener: &'a mut dyn Listener,
        goal: Goal,
        is_interruptible: bool,
    ) -> Self {
        let origin = session.replay().step();
        Self {
            session,
            listener,
            goal,
            is_interruptible,
            is_pausing: false,
            is_backward: false,
            origin,
            has_run: false,
            earliest_pause: Moment(0),
            sites_passed_until: Moment(0),
        }
    }

    pub fn forward(&mut self) -> Result<Stop> {
        let start = self.session.timeline.replay.moment();
        let mut hits = Vec::new();
        self.settle_watches()?;
        loop {
            if self.session.interrupt.is_raised() && !self.is_pausing {
                self.pause()?;
            }
            self.skip_forward()?;
            let replay = &self.session.timeline.replay;
            let chunk_end = replay.trace().chunk(replay.next_chunk()).end;
            let mut candidates = self.candidates();
            while let Some(event) = self.next_event(&mut candidates, chunk_end)? {
                match &event {
                    Event::Output(stream, text) => self.listener.output(*stream, text),
                    Event::End => {
                        self.pass_last_tick()?;
                        return self.arrive(|session, listener| session.arrive_at_end(listener));
                    }
                    Event::ThreadEnd
                        if self.goal.thread() == Some(self.session.timeline.replay.current_thread().id) =>
                    {
                        self.goal = Goal::AnyStep;
                    }
                    _ => self.test(&event, &mut hits)?,
                }
                if !hits.is_empty() {
                    hits.retain(|hit| hit.moment > start);
                    if let Some(stop) = self.accept(hits.drain(..))? {
                        return Ok(stop);
                    }
                }
                if self.session.timeline.replay.moment() >= chunk_end {
                    break;
                }
            }
            if self.session.timeline.replay.is_at_last_tick() {
                return self.arrive(|session, listener| session.arrive_at_end(listener));
            }
            if self.session.timeline.at_live_end().is_some()
                && let Some(stop) = self.run_further()?
            {
                return Ok(stop);
            }
        }
    }

    /// None where any event could be a stop.
    fn candidates(&self) -> Option<Candidates> {
        let has_watches =
            self.session.breakpoints.iter().any(|breakpoint| breakpoint.enabled && breakpoint.is_watch());
        if has_watches
            || !matches!(self.goal, Goal::None | Goal::Sites(..))
            || self.session.trace().header().stops_only
        {
            return None;
        }
        Some(Candidates::new(self.plan(), self.session.replay().catalog().clone()))
    }

    #[inline]
    fn next_event(
        &mut self,
        candidates: &mut Option<Candidates>,
        chunk_end: Moment,
    ) -> Result<Option<Event>> {
        let replay = &mut self.session.timeline.replay;
        match candidates {
            Some(candidates) if replay.moment() < chunk_end => candidates.next(replay, chunk_end),
            _ => Ok(replay.advance()?),
        }
    }

    /// The cursor must not stop before anything that this motion has let the program do.
    fn pause(&mut self) -> Result<()> {
        self.goal = Goal::AnyStep;
        self.is_pausing = true;
        if self.has_run && !self.session.trace().header().stops_only {
            self.session.timeline.hold()?;
            self.session.take_in_declarations();
            self.earliest_pause = self.session.trace().end();
        }
        Ok(())
    }

    fn run_further(&mut self) -> Result<Option<Stop>> {
        self.has_run = true;
        let before = self.session.timeline.replay.trace().end();
        let resumed = self.session.timeline.extend(&self.plan())?;
        if self.session.timeline.target.as_ref().is_some_and(|target| target.passed_all_sites()) {
            self.sites_passed_until = self.session.trace().end();
        }
        self.session.locate_breakpoints();
        if let Goal::Sites(_, sites, location) = &mut self.goal {
            let located = self.session.timeline.locate(location)?;
            let declared = || location.bind(self.session.timeline.replay.catalog(), false);
            if let Ok(binding) = located.unwrap_or_else(declared) {
                *sites = binding.sites;
            }
        }
        self.session.take_in_declarations();
        self.listener.running(self.session.timeline.replay.trace());
        // What the program did before it stopped is played first, since it may hold a stop or a prompt.
        if self.session.timeline.replay.trace().end() != before {
            return Ok(None);
        }
        let is_stuck = match resumed {
            Some(Resumed::NeedsInput) => !self.session.ask_for_input(self.listener),
            Some(Resumed::Stopped) => self.is_pausing,
            _ => false,
        };
        if !is_stuck {
            return Ok(None);
        }
        self.session.timeline.hold()?;
        self.arrive(|session, _| session.arrive(Reason::Pause, None, None)).map(Some)
    }

    /// Plays to the live end, and tells whether a breakpoint would stop it. No hit is counted and nothing is logged.
    pub fn meets_breakpoint(&mut self) -> Result<bool> {
        let mut hits = Vec::new();
        self.settle_watches()?;
        while self.session.timeline.replay.moment() < self.session.trace().end() {
            self.skip_forward()?;
            let replay = &self.session.timeline.replay;
            let chunk_end = replay.trace().chunk(replay.next_chunk()).end;
            let mut candidates = self.candidates();
            while self.session.timeline.replay.moment() < chunk_end
                && let Some(event) = self.next_event(&mut candidates, chunk_end)?
            {
                self.test(&event, &mut hits)?;
                let is_stop =
                    |hit: &Hit| hit.breakpoint.is_some() && matches!(hit.outcome, HitAction::Stop(_));
                if hits.iter().any(is_stop) {
                    return Ok(true);
                }
                hits.drain(..).for_each(|hit| self.note_if_untold(&hit));
            }
        }
        Ok(false)
    }

    pub fn plan(&self) -> Plan {
        let replay = &self.session.timeline.replay;
        let mut plan = self.goal.plan(replay);
        if self.is_interruptible {
            plan.debugger = true;
            let enabled = self.session.breakpoints.iter().filter(|breakpoint| breakpoint.enabled);
            enabled.for_each(|breakpoint| breakpoint.add_to(&mut plan, replay, self.session.selected.thread));
        }
        plan.sites.sort_unstable();
        plan.sites.dedup();
        plan
    }

    /// Passes over the chunks in which nothing can stop the cursor and nothing is printed.
    fn skip_forward(&mut self) -> Result<()> {
        let next = self.session.timeline.replay.next_chunk();
        let count = self.session.timeline.replay.trace().chunk_count();
        let mut wanted = next;
        while wanted + 1 < count && !self.is_wanted(wanted, Notable::OUTPUT)? {
            self.note_skipped(wanted);
            wanted += 1;
        }
        if wanted != next {
            self.session.timeline.replay.enter_chunk(wanted)?;
            self.settle_watches()?;
        }
        Ok(())
    }

    pub fn backward(&mut self) -> Result<Stop> {
        self.is_backward = true;
        let before = self.session.anchor;
        let mut hits = Vec::new();
        let has_watches =
            self.session.breakpoints.iter().any(|breakpoint| breakpoint.enabled && breakpoint.is_watch());
        let last = self.session.timeline.replay.trace().chunk_of_moment(before);
        for chunk in (0..=last).rev() {
            if chunk < last && self.session.interrupt.is_raised() {
                self.goal = Goal::AnyStep;
                self.is_pausing = true;
            }
            // What a watchpoint depends on is known only from the state at the chunk's start.
            if has_watches {
                self.session.timeline.replay.enter_chunk(chunk)?;
                self.settle_watches()?;
            }
            if !self.is_wanted(chunk, Notable::default())? {
                self.note_skipped(chunk);
                continue;
            }
            self.session.timeline.replay.enter_chunk(chunk)?;
            let end =
                self.session.timeline.replay.trace().chunk(chunk).end.min(Moment(before.0.saturating_sub(1)));
            while self.session.timeline.replay.moment() < end
                && let Some(event) = self.session.timeline.replay.advance()?
            {
                let known = hits.len();
                self.test(&event, &mut hits)?;
                // Nothing before a sure stop matters.
                if let Some(sure) =
                    hits[known..].iter().find(|hit| hit.breakpoint.is_none()).map(|hit| hit.moment)
                {
                    hits.retain(|hit| hit.moment >= sure);
                }
            }
            hits.sort_by_key(|hit| std::cmp::Reverse(hit.moment));
            if let Some(stop) = self.accept(hits.drain(..))? {
                return Ok(stop);
            }
        }
        self.session.timeline.replay.seek_step(Step(0))?;
        self.arrive(|session, _| session.arrive(Reason::Start, None, None))
    }

    fn settle_watches(&mut self) -> Result<()> {
        let Session { breakpoints, timeline, .. } = &mut *self.session;
        breakpoints
            .iter_mut()
            .filter(|breakpoint| breakpoint.enabled)
            .try_for_each(|breakpoint| breakpoint.settle(timeline))
    }

    fn is_wanted(&self, chunk: usize, also: Notable) -> Result<bool> {
        let replay = &self.session.timeline.replay;
        let notable = if self.is_interruptible { also | Notable::UNCAUGHT | Notable::DEBUGGER } else { also };
        if !replay.trace().is_sealed(chunk)
            || replay.trace().chunk(chunk).notable.intersects(notable)
            || self.goal.may_be_met_in(chunk, replay)?
        {
            return Ok(true);
        }
        for breakpoint in
            self.session.breakpoints.iter().filter(|breakpoint| breakpoint.enabled && self.is_interruptible)
        {
            let is_passed = matches!(breakpoint.request.trigger, Trigger::At(_))
                && replay.trace().chunk(chunk).end <= self.sites_passed_until;
            if !is_passed && breakpoint.may_be_met_in(chunk, replay)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the hits that an event makes: breakpoints first, since one of those names the stop.
    #[inline]
    fn test(&mut self, event: &Event, hits: &mut Vec<Hit>) -> Result<()> {
        let Session { breakpoints, timeline, .. } = &mut *self.session;
        let moment = timeline.replay.moment();
        if self.is_interruptible {
            for breakpoint in breakpoints.iter_mut().filter(|breakpoint| breakpoint.enabled) {
                let Some(outcome) = breakpoint.test(event, timeline)? else { continue };
                let reason = match breakpoint.request.trigger {
                    Trigger::At(_) => Reason::Breakpoint,
                    Trigger::Watch(_) => Reason::Watch,
                    Trigger::Catch(_) => Reason::Exception,
                };
                let step = timeline.replay.step().unwrap_or_default().0;
                hits.push(Hit { moment, step, reason, breakpoint: Some(breakpoint.id), outcome });
            }
            match *event {
                Event::Debugger if timeline.replay.step() != self.origin && !timeline.replay.is_editing() => {
                    hits.push(Hit::new(moment, Reason::Debugger, None));
                }
                Event::Uncaught(thrown) if timeline.replay.trace().is_dropped(thrown) => {
                    hits.push(Hit::new(moment, Reason::Exception, None))
                }
                Event::Uncaught(thrown) if thrown < moment => {
                    hits.push(Hit::new(thrown, Reason::Exception, None))
                }
                _ => {}
            }
        }
        if self.goal.is_met(event, &timeline.replay)
            && !timeline.replay.is_editing()
            && moment >= self.earliest_pause
        {
            let reason = if self.is_pausing { Reason::Pause } else { Reason::Step };
            hits.push(match event {
                Event::Call(_) | Event::Resume(_) => Hit::new(Moment(moment.0 - 1), reason, None),
                Event::Return(value) if !value.is_absent() => {
                    Hit::new(moment, reason, Some(Cause::Returned(value.clone())))
                }
                _ => Hit::new(moment, reason, None),
            });
        }
        Ok(())
    }

    /// Meets hits in the order of travel, and stops at the first moment at which one does not let it pass.
    fn accept(&mut self, hits: impl Iterator<Item = Hit>) -> Result<Option<Stop>> {
        let mut chosen: Option<(Moment, Reason, Option<BreakpointId>, Option<Cause>)> = None;
        for hit in hits {
            if chosen.as_ref().is_some_and(|(moment, ..)| *moment != hit.moment) {
                break;
            }
            match hit.outcome {
                HitAction::Untold(_) => self.note_if_untold(&hit),
                _ if hit.breakpoint.is_some_and(|id| !self.session.count_hit(id)) => {}
                HitAction::Log(line) => self.listener.log(&line),
                HitAction::Stop(cause) => {
                    _ = chosen.get_or_insert((hit.moment, hit.reason, hit.breakpoint, cause))
                }
            }
        }
        let Some((moment, reason, breakpoint, cause)) = chosen else { return Ok(None) };
        let cause = match (reason, cause) {
            (Reason::Exception, None) => self.session.failure_at(moment)?,
            (_, cause) => self.session.land_on(moment).map(|()| cause)?,
        };
        self.arrive(|session, _| session.arrive(reason, breakpoint, cause)).map(Some)
    }
}
