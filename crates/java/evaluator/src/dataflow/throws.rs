//! Follows exceptions: which instruction threw, because of what, and which handler took it.

use wavestep_dataflow::{Doing, FactKind, Source};
use wavestep_model::{Event, Value};

use super::events::{CATCH, THROW};
use super::operand::{Operand, Read};
use super::run::{Going, Run, Stop, Trust};
use crate::value::Identity;

impl Run<'_, '_, '_> {
    /// The index and the exception of this frame's throw, if no event of its own comes first.
    pub fn next_throw(&self) -> Option<(usize, Value)> {
        self.upcoming().find_map(|(index, doing)| match doing {
            Doing::Own(Event::Throw(exception)) => Some((index, exception.clone())),
            _ => None,
        })
    }

    /// Whether an exception of a class of `java.lang` may be thrown next.
    pub fn is_about_to_throw(&mut self, class: &str) -> Going<bool> {
        let Some((index, exception)) = self.next_throw() else { return Ok(false) };
        let Value::Object(exception) = exception else { return Ok(true) };
        let mut replay = self.flows.cursors.at(self.events.doings[index].0)?;
        let type_id = replay.object(exception)?.map(|view| view.type_id());
        Ok(type_id.is_none_or(|id| replay.catalog()[id].name.strip_prefix("java.lang.") == Some(class)))
    }

    pub fn dereference(&mut self, object: &Operand) -> Going {
        let is_null = object.is_null();
        // With no reads it is a static of the JDK's, or a constructor's own object.
        let may_be_null = is_null == Some(true) || (is_null.is_none() && !object.reads.is_empty());
        if may_be_null && self.is_about_to_throw("NullPointerException")? {
            if let Some(call) = object.given_by {
                self.calls[call].result.get_or_insert(Value::Null);
            }
            self.fail_if(is_null, object.reads.clone())?;
        }
        Ok(())
    }

    /// Has the running instruction make the next throw, if it fails. `fails` is none if that is not known.
    pub fn fail_if(&mut self, fails: Option<bool>, reads: Vec<Read>) -> Going {
        let fails = match fails {
            Some(fails) if self.trust >= Trust::Arithmetic => fails,
            _ => self.guess(2) == 0,
        };
        if !fails {
            return Ok(());
        }
        self.take_throw(reads)?;
        Err(Stop::Throws)
    }

    /// A stack can overflow anywhere. What led to it is the recursion, and so this call's arguments.
    pub fn overflows(&mut self) -> Going<bool> {
        if !self.is_about_to_throw("StackOverflowError")? {
            return Ok(false);
        }
        let step = self.step();
        let catalog = self.flows.trace.catalog().clone();
        let mut reads = Vec::new();
        for &parameter in self.method.parameters.iter().flatten() {
            let cell = self
                .reader()?
                .replay
                .frame(step.thread, step.depth)
                .map(|frame| frame.local(parameter).clone());
            if let Some(cell) = cell.filter(|cell| !cell.value.is_absent()) {
                reads.push(self.read(
                    catalog[parameter].name.as_str(),
                    cell.value,
                    Source::Event(cell.written),
                ));
            }
        }
        self.take_throw(reads)?;
        Ok(true)
    }

    fn take_throw(&mut self, reads: Vec<Read>) -> Going {
        let (index, exception) = self.next_throw().ok_or(Stop::Contradicted)?;
        let moment = self.take_own(index, &Operand::default(), &exception)?;
        let id = self.draft(FactKind::Event, "exception".into(), exception, moment, reads);
        self.drafted(id).part = THROW;
        Ok(())
    }

    /// A `finally` passes an exception on with no event.
    pub fn throw(&mut self) -> Going<Stop> {
        let thrown = self.pop()?;
        if self.next_throw().is_some() {
            let mut reads = thrown.reads.clone();
            if let Some(id) = thrown.object().filter(|_| !thrown.is_copy) {
                reads.push(self.read("exception", Value::Object(id), Source::Contents(id)));
            }
            self.take_throw(reads)?;
        }
        Ok(Stop::Throws)
    }

    /// Goes on in the handler of the latest exception, if this method has one.
    pub fn unwind(&mut self) -> Going {
        let thrown = self.flows.steps.last_throw(self.step().thread, self.now())?;
        let exception = thrown
            .map_or(Ok(None), |(_, thrown)| self.import(&thrown, "java.lang.Throwable", Identity::Unsure))?;
        let at = self.at;
        for handler in self.method.code.linked.handlers.iter().filter(|handler| handler.covers.contains(&at))
        {
            let catches = match (&handler.catches, &exception) {
                (None, _) => Some(true),
                (Some(class), Some(exception)) => self.evaluate(|jvm| jvm.is_instance(exception, class))?,
                _ => None,
            };
            if catches.unwrap_or_else(|| self.guess(2) == 0) {
                self.arrive(handler.target)?;
                return self.catch();
            }
        }
        self.absorb_all()?;
        Err(if self.peek() == Some(&Doing::Own(Event::Unwind)) { Stop::Done } else { self.out_of_events() })
    }

    pub fn catch(&mut self) -> Going {
        if matches!(self.peek(), Some(Doing::Own(Event::Catch(_)))) {
            self.take();
        }
        let exception = match self.flows.steps.last_throw(self.step().thread, self.last_event)? {
            Some((moment, thrown)) => {
                self.operand("exception", thrown, "java.lang.Throwable", Source::Event(moment))?
            }
            None => Operand::default(),
        };
        let value = exception.recorded.clone().unwrap_or(Value::Unknown);
        let id = self.draft(FactKind::Catch, "caught".into(), value, self.now(), exception.reads.clone());
        self.drafted(id).part = CATCH;
        self.stack = vec![exception];
        Ok(())
    }
}
