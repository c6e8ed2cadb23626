//! Where a session opens, and the failed test that its cursor is at.

use wavestep_expressions::{Describer, Reader, Reads};
use wavestep_model::Step;

use crate::error::Result;
use crate::goal::Goal;
use crate::{Cause, Direction, Listener, Reason, Session, Span, Stop, span_named, spans};

/// About how many bytes of an exception a notice has room for.
const NOTICE_ROOM: usize = 300;

impl Session {
    /// Goes to where a session opens: the test asked for, else the first failed test, else step 0.
    pub fn start(&mut self, listener: &mut dyn Listener) -> Result<Stop> {
        let spans = if self.is_live() { Vec::new() } else { spans(self.trace())? };
        self.failed_tests = Some(spans.iter().filter(|span| span.has_failed()).cloned().collect());
        let wanted = if self.is_live() { None } else { self.test.as_deref() };
        let span = match wanted {
            Some(test) => Some(span_named(&spans, test)?),
            None => spans.iter().find(|span| span.has_failed()),
        };
        let stop = match span {
            Some(span) if self.trace().is_dropped(span.focus) => {
                listener.notice(&format!("test {} failed before the recording starts", span.name));
                self.goto(Step(0), listener)?
            }
            Some(span) if span.has_failed() => return self.open_at_failure(span, &spans, listener),
            Some(span) => {
                let first = span.own_steps(&spans, self.trace())?.map(|steps| *steps.start());
                if first.is_none() {
                    listener.notice(&format!("test {} has no steps in this recording", span.name));
                }
                self.timeline.replay.seek(span.start)?;
                let goal = first.map_or(Goal::AnyStep, Goal::StepNumber);
                self.move_to_goal(goal, Direction::Forward, false, listener)?
            }
            None => self.goto(Step(0), listener)?,
        };
        Ok(if stop.reason == Reason::Step { Stop { reason: Reason::Entry, ..stop } } else { stop })
    }

    fn open_at_failure(&mut self, span: &Span, all: &[Span], listener: &mut dyn Listener) -> Result<Stop> {
        let cause = self.failure_at(span.focus)?;
        // A framework fails a test from outside it, as for an exception that was expected and not thrown.
        if self.replay().current_thread().frames.is_empty()
            && let Some(Cause::Thrown { exception, .. }) = &cause
            && let Some(steps) = span.own_steps(all, self.trace())?
        {
            let mut reads = Reads::default();
            let mut reader = Reader::new(&mut self.timeline.replay, &mut reads);
            let thrown = Describer::default().show(&mut reader, exception, NOTICE_ROOM)?;
            listener.notice(&format!("test {} failed after this step, its last: {thrown}", span.name));
            self.timeline.replay.seek_step(*steps.end())?;
            return Ok(self.arrive(Reason::Entry, None, None));
        }
        listener.notice(&format!("test {} failed here", span.name));
        let reason = if cause.is_some() { Reason::Exception } else { Reason::Entry };
        Ok(self.arrive(reason, None, cause))
    }

    /// The name of the test that the session was asked to open at.
    pub fn test(&self) -> Option<&str> {
        self.test.as_deref()
    }

    /// The test that fails just where the cursor is.
    pub fn failed_test(&mut self) -> Result<Option<Span>> {
        if self.failed_tests.is_none() {
            self.failed_tests = Some(spans(self.trace())?.into_iter().filter(Span::has_failed).collect());
        }
        let now = self.replay().moment();
        // The cursor stays with a live program, one event after its throw.
        let is_at_live_failure = |span: &Span| self.is_live() && span.focus.0.saturating_add(1) == now.0;
        let mut failed = self.failed_tests.iter().flatten();
        Ok(failed.find(|span| span.focus == now || is_at_live_failure(span)).cloned())
    }
}
