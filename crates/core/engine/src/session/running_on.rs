//! Runs the live program further while the cursor stays where it is, as the page and `find` do.
//!
//! A second cursor, the scout, follows the live end to see where the program must be held.

use std::time::Instant;

use wavestep_expressions::{Expression, ThreadDepth};
use wavestep_model::{Event, Moment};
use wavestep_trace::Replay;

use crate::error::Result;
use crate::goal::Goal;
use crate::stop_search::StopSearch;
use crate::{Listener, NullListener, Plan, Resumed, SLICE, Session};

/// A search passes over more events than this sooner than the scout would.
const MOST_EVENTS_SCOUTED: u64 = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunOnState {
    /// It can run further.
    Further,
    /// It is held, since it has reached a breakpoint.
    ToBreakpoint,
    /// It waits for input that the listener does not give.
    ToInput,
    ToEnd,
}

impl Session {
    /// Runs the program for a slice, but not past a breakpoint.
    /// Once it can go no further, the listener is told of any breakpoint that was passed in doubt.
    pub fn run_on(&mut self, listener: &mut dyn Listener) -> Result<RunOnState> {
        let ran = self.run_slice(listener)?;
        if ran != RunOnState::Further {
            self.tell_doubts(listener)?;
        }
        Ok(ran)
    }

    fn run_slice(&mut self, listener: &mut dyn Listener) -> Result<RunOnState> {
        if !self.breakpoints.iter().any(|breakpoint| breakpoint.enabled) {
            let ran = self.extend(&Plan::default(), listener);
            self.furthest_asked = self.trace().end();
            return ran;
        }
        self.as_scout(self.furthest_asked, |session| {
            // The program may have run ahead to a breakpoint already.
            let silence = &mut NullListener;
            let mut search = StopSearch::new(session, silence, Goal::None, true);
            if search.meets_breakpoint()? {
                return Ok(RunOnState::ToBreakpoint);
            }
            let plan = search.plan();
            let ran = session.extend(&plan, listener)?;
            if ran == RunOnState::ToEnd {
                // No later slice will look at these last steps.
                StopSearch::new(session, silence, Goal::None, true).meets_breakpoint()?;
            }
            Ok(ran)
        })
    }

    /// Runs the program until a condition may have turned true, which a search of the new steps then settles.
    /// `held` is whether it is known to hold at the last step, and is kept so for the next call.
    pub fn run_on_towards(
        &mut self,
        condition: &str,
        held: &mut bool,
        listener: &mut dyn Listener,
    ) -> Result<RunOnState> {
        let mut plan = Plan { anywhere: true, ..Plan::default() };
        if self.trace().header().stops_only {
            // With no record of what happens between stops, the only way is to stop at every step.
            plan.step = Some(ThreadDepth { thread: self.selected.thread, depth: usize::MAX });
        }
        let started = Instant::now();
        // The name may belong to code that is not loaded yet, so the caller parses it again when more is.
        let mut condition = Expression::parse(condition, &self.names, &self.timeline.replay).ok();
        let variables = self.trace().catalog().variables().len();
        self.as_scout(self.trace().end(), |session| {
            loop {
                let ran = session.extend(&plan, listener)?;
                let replay = session.replay();
                let is_much = replay.trace().end().0 - replay.moment().0 > MOST_EVENTS_SCOUTED;
                let has_new_names = replay.catalog().variables().len() != variables;
                if ran != RunOnState::Further || is_much || has_new_names || session.interrupt.is_raised() {
                    *held = false;
                    return Ok(ran);
                }
                let mut has_turned = false;
                while let Some(event) = session.timeline.replay.advance()? {
                    if let (Event::Step(_), Some(condition)) = (event, &mut condition) {
                        let frame = ThreadDepth::innermost(session.replay());
                        let holds = session
                            .timeline
                            .look(|replay, reads| condition.holds(replay, frame, reads))??;
                        has_turned |= holds && !*held;
                        *held = holds;
                    }
                }
                if has_turned || started.elapsed() > SLICE {
                    return Ok(ran);
                }
            }
        })
    }

    /// See [`Target::hold`](crate::Target::hold).
    pub fn hold(&mut self) -> Result<()> {
        self.timeline.hold()?;
        self.take_in_declarations();
        Ok(())
    }

    fn extend(&mut self, plan: &Plan, listener: &mut dyn Listener) -> Result<RunOnState> {
        let resumed = self.timeline.extend(plan)?;
        self.locate_breakpoints();
        self.take_in_declarations();
        listener.running(self.trace());
        Ok(match resumed {
            None => RunOnState::ToEnd,
            Some(Resumed::NeedsInput) if !self.ask_for_input(listener) => RunOnState::ToInput,
            Some(_) => RunOnState::Further,
        })
    }

    /// Does work with the scout in the cursor's place, starting from a moment.
    fn as_scout(
        &mut self,
        from: Moment,
        work: impl FnOnce(&mut Self) -> Result<RunOnState>,
    ) -> Result<RunOnState> {
        let scout = match self.scout.take() {
            Some(scout) if scout.moment() == from && scout.trace().end() == self.trace().end() => scout,
            _ => {
                let mut scout = Replay::new(self.trace().clone());
                scout.seek(from)?;
                scout
            }
        };
        let cursor = std::mem::replace(&mut self.timeline.replay, scout);
        let ran = work(self);
        let scout = std::mem::replace(&mut self.timeline.replay, cursor);
        if self.is_live() {
            self.timeline.follow()?;
        } else {
            // The recorder has gone with the program, so the cursor learns the rest from the scout.
            let moment = self.replay().moment();
            self.timeline.replay = Replay::new(scout.trace().clone());
            self.timeline.replay.seek(moment)?;
        }
        self.furthest_asked = self.furthest_asked.max(scout.moment());
        self.scout = Some(scout);
        ran
    }
}
