//! The commands that move the cursor.

use std::num::NonZeroU64;

use wavestep_engine::{Direction, Motion, Reason};
use wavestep_model::Step;

use super::{number, number_or, required};
use crate::console::{ReplyListener, Result};
use crate::{Console, Reply, Sink};

impl Console {
    /// Only the last stop is reported. Anything but a plain step ends the count early.
    pub(crate) fn go(
        &mut self,
        motion: Motion,
        direction: Direction,
        count: &str,
        sink: &mut dyn Sink,
    ) -> Result {
        let count = number_or(count, NonZeroU64::MIN)?.get();
        let expected = if motion == Motion::Continue { Reason::Breakpoint } else { Reason::Step };
        let mut stop = self.session.go(&motion, direction, &mut ReplyListener(sink))?;
        for _ in 1..count {
            if stop.reason != expected {
                break;
            }
            let earlier = stop.doubts;
            stop = self.session.go(&motion, direction, &mut ReplyListener(sink))?;
            stop.doubts.splice(..0, earlier);
        }
        self.report(&stop, sink)
    }

    pub(crate) fn until(&mut self, location: &str, sink: &mut dyn Sink) -> Result {
        self.go(Motion::Until(self.location(required(location)?)?), Direction::Forward, "", sink)
    }

    pub(crate) fn goto(&mut self, step: &str, sink: &mut dyn Sink) -> Result {
        if step.contains(':') {
            return self.goto_time(step, sink);
        }
        let target = match step {
            "start" => 0,
            "end" => u64::MAX,
            _ => number(step)?,
        };
        if self.session.trace().header().stops_only && !matches!(step, "start" | "end") {
            return Err(crate::Error::Refused(
                "steps are not counted here, since only the stops are recorded".into(),
            ));
        }
        let mut stop = self.session.goto(Step(target), &mut ReplyListener(sink))?;
        if step == "start" {
            stop.reason = Reason::Start;
        } else if step != "end" && stop.reason == Reason::End && target > self.session.trace().steps() {
            sink.reply(Reply::Notice {
                text: format!("there is no step {target}; the last is {}", self.session.trace().steps()),
            });
        }
        self.report(&stop, sink)
    }
}
