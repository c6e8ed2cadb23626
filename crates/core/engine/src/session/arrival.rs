//! Puts the cursor and the selected frame where a motion ends.

use wavestep_expressions::ThreadDepth;
use wavestep_model::{Ending, Event, Moment};
use wavestep_trace::Replay;

use crate::error::Result;
use crate::{BreakpointId, Cause, Exit, Listener, Reason, Session, Stop};

impl Session {
    pub(crate) fn arrive(
        &mut self,
        reason: Reason,
        breakpoint: Option<BreakpointId>,
        cause: Option<Cause>,
    ) -> Stop {
        let replay = &self.timeline.replay;
        self.selected = if reason == Reason::Watch {
            ThreadDepth::innermost(replay).outside_library(replay)
        } else {
            ThreadDepth::acting(replay)
        };
        let frame = replay.frame(self.selected.thread, self.selected.depth).map(|view| view.frame);
        let is_at_step = (replay.is_at_step() && reason != Reason::End) || reason == Reason::Debugger;
        self.anchor = if is_at_step && let Some(frame) = frame { frame.stepped } else { replay.moment() };
        self.furthest_asked = self.furthest_asked.max(replay.moment());
        self.breakpoints.retain(|known| !(known.request.temporary && Some(known.id) == breakpoint));
        self.unreported.insert(Stop { reason, breakpoint, cause, doubts: Vec::new() }).clone()
    }

    pub(crate) fn arrive_at_end(&mut self, listener: &mut dyn Listener) -> Stop {
        if !std::mem::replace(&mut self.has_reported_end, true) {
            match (self.timeline.exit.take(), self.trace().ending()) {
                (Some(Exit::Code(code, failure)), _) => listener.exited(code, failure.as_deref()),
                (Some(Exit::Unrecorded { code, cause }), _) => {
                    listener.notice(&format!("nothing was recorded: {cause}"));
                    listener.exited(code, None);
                }
                (None, Some(Ending::Exited { code, .. })) => listener.exited(*code, None),
                (Some(Exit::Stopped(reason)), _) => {
                    listener.notice(&format!("the recording ends here: {reason}"))
                }
                (None, Some(Ending::Stopped { reason })) => {
                    listener.notice(&format!("the recording ends here: {reason}"))
                }
                (None, None) => listener
                    .notice("the recording ends here: it is incomplete, because its file was cut short"),
            }
        }
        self.arrive(Reason::End, None, None)
    }

    /// Puts the cursor on a hit.
    pub(crate) fn land_on(&mut self, moment: Moment) -> Result<()> {
        let replay = &mut self.timeline.replay;
        // Objects revealed to test a condition belong to the step that was hit.
        let is_there = replay.is_at_step()
            && replay
                .current_thread()
                .frames
                .last()
                .is_some_and(|frame| (frame.stepped..=replay.moment()).contains(&moment));
        if !is_there {
            replay.seek(moment)?;
        }
        // A target that records only its stops gives its variables after the event that it stopped for.
        if replay.trace().header().stops_only && !replay.is_at_step() {
            let mut ahead = replay.clone();
            while !replay.is_at_step()
                && ahead.advance()?.is_some_and(|event| !matches!(event, Event::Gap | Event::End))
            {
                replay.advance()?;
            }
        }
        Ok(())
    }

    /// Puts the cursor on a throw that nothing caught, and says what was thrown.
    pub(crate) fn failure_at(&mut self, thrown: Moment) -> Result<Option<Cause>> {
        if self.is_live() {
            self.failed_tests = None;
        }
        let mut finder = Replay::new(self.trace().clone());
        let event = finder.seek(thrown)?;
        // Where the program stopped just after its throw, the cursor stays with it, so `print` still works.
        if self.replay().moment().0 != thrown.0.saturating_add(1) || self.timeline.at_live_end().is_none() {
            self.timeline.replay = finder;
        }
        Ok(match event {
            Some(Event::Throw(exception)) => Some(Cause::Thrown { exception, uncaught: true }),
            _ => None,
        })
    }
}
