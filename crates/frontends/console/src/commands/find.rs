//! The command that searches the run for a condition, and runs a live program on to find it.

use std::ops::ControlFlow;

use wavestep_engine::RunOnState;
use wavestep_expressions::{Doubt, Expression, StepTally};
use wavestep_model::Step;
use wavestep_waveforms::{Matches, Search};

use super::required;
use crate::console::{Error, ReplyListener, Result};
use crate::{Console, Reply, Sink};

const MATCHES_LISTED: usize = 20;

impl Console {
    /// With no match ahead, a live program is run on until there is one. Failing that, it goes to the first.
    pub(crate) fn find(&mut self, condition: &str, sink: &mut dyn Sink) -> Result {
        let next = self.next_match(required(condition)?, sink)?;
        let search = self.search(condition)?;
        if let Some(caveat) = search.caveat() {
            self.session.tell_once(caveat, &mut ReplyListener(sink));
        }
        let (mut steps, mut unknown) = self.onsets(&search, Step(0), MATCHES_LISTED + 1)?;
        let target = next.or(steps.first().copied());
        if target.is_none() && unknown.is_none() && self.session.is_live() {
            unknown = self.doubt_of_the_future()?;
        }
        self.has_unproven_no |= target.is_none() && unknown.is_some();
        let more = steps.len() > MATCHES_LISTED;
        steps.truncate(MATCHES_LISTED);
        sink.reply(Reply::Matches { condition: condition.into(), steps, more, unknown });
        let Some(target) = target else { return Ok(()) };
        let stop = self.session.goto(target, &mut ReplyListener(sink))?;
        self.report(&stop, sink)
    }

    fn search(&self, condition: &str) -> Result<Search> {
        let search = Search::new(condition, self.session.replay(), None)?;
        Ok(search.with_single_steps(self.session.single_stepped()))
    }

    /// The first steps from `from` on at which it turns true, and where on the way to them it could not tell.
    fn onsets(&self, search: &Search, from: Step, most: usize) -> Result<(Vec<Step>, Option<Doubt>)> {
        let whole = self.range(None, None)?;
        let mut steps = Vec::new();
        if from > whole.to {
            return Ok((steps, None));
        }
        let doubt = search.run(&whole.between(Some(from.0), None)?, Matches::Onsets, |step| {
            steps.push(step);
            Ok(if steps.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok((steps, doubt))
    }

    fn next_match(&mut self, condition: &str, sink: &mut dyn Sink) -> Result<Option<Step>> {
        let mut from = self.session.replay().step().map_or(Step(0), |step| Step(step.0 + 1));
        let mut can_run = self.session.is_live();
        let mut held = false;
        let next = loop {
            let found = match self.search(condition) {
                Err(_) if can_run && self.may_become_valid(condition) => None,
                search => match self.onsets(&search?, from, 1) {
                    // It may be valid in another part of the run.
                    Err(Error::Waves(wavestep_waveforms::Error::InvalidCondition(_))) => None,
                    onsets => onsets?.0.pop(),
                },
            };
            if found.is_some() || !can_run || self.session.interrupt().is_raised() {
                break found;
            }
            from = from.max(self.session.trace().last_step());
            let ran = self.session.run_on_towards(condition, &mut held, &mut ReplyListener(sink))?;
            can_run = ran == RunOnState::Further;
        };
        if self.session.interrupt().is_raised() {
            self.session.hold()?;
        }
        Ok(next)
    }

    /// Whether all that is wrong with a condition is a name or a method of code that may not be loaded yet.
    fn may_become_valid(&self, condition: &str) -> bool {
        let names = self.session.names();
        self.session.may_grow()
            && match Expression::parse(condition, names, self.session.replay()) {
                Ok(mut expression) => expression.check(names, true).is_ok(),
                Err(fault) => matches!(fault, wavestep_expressions::Fault::Name(_)),
            }
    }

    /// The program is held, as when it waits for input, and has steps still to come.
    fn doubt_of_the_future(&self) -> Result<Option<Doubt>> {
        let trace = self.session.trace();
        let mut last = StepTally::default();
        last.add(trace.last_step().0..trace.last_step().0 + 1);
        Ok(last.doubt(trace, |_| Ok("the program has not yet run past it".into()))?)
    }
}
