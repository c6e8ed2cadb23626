//! The commands about the time of day.

use wavestep_engine::clock::{NO_CLOCK, StepTime, StepsAtTime, steps_at};
use wavestep_model::Step;

use super::number;
use crate::console::{Error, Result};
use crate::{Console, Reply, Sink};

impl Console {
    pub(crate) fn time(&mut self, step: &str, sink: &mut dyn Sink) -> Result {
        let trace = self.session.trace();
        let step = if step.is_empty() {
            self.session.replay().step().unwrap_or_default()
        } else {
            Step(number(step)?)
        };
        if step > trace.last_step() {
            return Err(Error::Refused(format!(
                "there is no step {step}; the last is {}",
                trace.last_step()
            )));
        }
        let time = StepTime::of(step, trace)?.ok_or_else(|| Error::Refused(NO_CLOCK.into()))?;
        sink.reply(Reply::Time { step: (!trace.header().stops_only).then_some(step), time });
        Ok(())
    }

    pub(super) fn goto_time(&mut self, time: &str, sink: &mut dyn Sink) -> Result {
        let (step, doubt) = match steps_at(time, self.session.trace())? {
            StepsAtTime::Printed(step) => (step, None),
            StepsAtTime::Among(steps) => {
                (*steps.start(), Some(*steps.end()).filter(|last| last > steps.start()))
            }
        };
        self.goto(&step.to_string(), sink)?;
        if let Some(last) = doubt {
            sink.reply(Reply::Notice {
                text: format!("the clock puts {time} somewhere from this step to step {last}"),
            });
        }
        Ok(())
    }
}
