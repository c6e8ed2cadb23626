//! Throws, catches and `finally` blocks.
//!
//! What a library throws is recorded once its frames have ended, in the step that called it. The library's step then
//! has the cause as the fact of its frame's end, and the throw leads there.

use wavestep_dataflow::{Doing, FactKind, Input, Source};
use wavestep_model::{Event, Moment};

use super::follower::{CATCH, Followed, Follower, Stop};
use super::operand::Operand;
use crate::bytecode::{Address, Op, Register};
use crate::rerun::Recorded;

const EXCEPTION: &str = "exception";

impl Follower<'_> {
    fn is_failure(&self, doing: &Doing) -> bool {
        matches!(doing, Doing::Own(Event::Throw(_) | Event::Unwind)) || *doing == Doing::Unwound
    }

    pub fn is_failure_next(&self) -> bool {
        self.peek().is_some_and(|doing| self.is_failure(doing))
    }

    /// Whether only changes come before a throw, as those do that make its exception.
    pub fn is_failure_ahead(&self) -> bool {
        let next = self.events.made.get(self.taken + self.changes_ahead());
        next.is_some_and(|made| self.is_failure(&made.doing))
    }

    /// The running instruction has failed, because of these.
    pub fn fail(&mut self, inputs: Vec<Input>) -> Stop {
        if !self.is_failure_ahead() {
            return self.misfit();
        }
        while let Some((object, _)) = self.next_change() {
            self.take(
                EXCEPTION.into(),
                Operand::new(Recorded::Object(object), EXCEPTION.into(), inputs.clone()),
            );
        }
        self.fly(Some(inputs)).unwrap_or_else(|stop| stop)
    }

    pub fn throw(&mut self, from: Register) -> Stop {
        self.thrown(from).and_then(|inputs| self.fly(inputs)).unwrap_or_else(|stop| stop)
    }

    /// None if the exception is only going on from a `finally` block.
    fn thrown(&mut self, from: Register) -> Followed<Option<Vec<Input>>> {
        let frame = self.frame();
        let is_held_up = |to: Address| to as usize + 1 == frame.address;
        if frame.code.layout.handlers.iter().any(|handler| handler.clause.is_none() && is_held_up(handler.to))
        {
            return Ok(None);
        }
        if !self.is_failure_next() {
            return Err(self.misfit());
        }
        let exception = self.get(from)?;
        let mut inputs = exception.inputs.clone();
        let catalog = self.subject.catalog.clone();
        if let Recorded::Object(object) = exception.value
            && let Some(mut view) = self.replay()?.object(object)?
            && let Some(index) = catalog[view.type_id()].fields.iter().position(|field| field == "message")
            && let Some(message) = view.get(index)?.filter(|message| message.value != Recorded::Null)
        {
            let source = Source::Event(message.written);
            inputs.extend(Operand::read(message.value, "message".into(), self.now(), source).inputs);
        }
        Ok(Some(inputs))
    }

    /// The next event is the end of the callee that the running instruction waits for.
    pub fn callee_threw(&mut self) -> Stop {
        let unwound = self.events.made[self.taken].moment;
        self.taken += 1;
        let mut rest = self.events.made[self.taken..].iter().map(|made| &made.doing);
        let inputs = match rest.find(|doing| **doing != Doing::Unwound) {
            Some(Doing::Own(Event::Throw(exception))) => self.first_unwound(unwound).map(|first| {
                Some(Operand::read(exception.clone(), EXCEPTION.into(), first, Source::Event(first)).inputs)
            }),
            _ => Ok(None),
        };
        inputs.and_then(|inputs| self.fly(inputs)).unwrap_or_else(|stop| stop)
    }

    /// The first of the frames that ended one after another, up to this moment.
    fn first_unwound(&mut self, mut moment: Moment) -> Followed<Moment> {
        while moment.0 > self.step.moment.0 + 2
            && self.flows.cursors.at(Moment(moment.0 - 2))?.advance()? == Some(Event::Unwind)
        {
            moment.0 -= 1;
        }
        Ok(moment)
    }

    /// Takes an exception to its handler, or out of the frame. It has inputs if it starts here.
    fn fly(&mut self, inputs: Option<Vec<Input>>) -> Followed<Stop> {
        let cause = |value: &Recorded| {
            Operand::new(value.clone(), EXCEPTION.into(), inputs.clone().unwrap_or_default())
        };
        loop {
            match self.peek() {
                Some(Doing::Own(Event::Throw(exception))) => {
                    _ = self.take(EXCEPTION.into(), cause(exception))
                }
                Some(Doing::Unwound) if self.frames.len() > 1 => {
                    self.take(EXCEPTION.into(), cause(&Recorded::Absent));
                    self.frames.pop();
                }
                Some(Doing::Own(Event::Unwind)) => {
                    self.take(EXCEPTION.into(), cause(&Recorded::Absent));
                    return Ok(Stop::Done);
                }
                Some(Doing::Own(Event::Catch(exception))) => {
                    return self.catch(exception).map(|()| Stop::Handled);
                }
                None if self.events.next.is_none() => return Ok(Stop::Done),
                _ => {
                    let frame = self.frame();
                    let mut cleanups =
                        frame.code.layout.handlers.iter().filter(|handler| handler.clause.is_none());
                    let inner = cleanups.find(|handler| handler.covers.contains(&(frame.address as Address)));
                    self.jump(inner.ok_or(Stop::Misfit)?.to)?;
                    return Ok(Stop::Handled);
                }
            }
        }
    }

    fn catch(&mut self, exception: &Recorded) -> Followed {
        let caught = self.events.made[self.taken].moment;
        self.taken += 1;
        let Some(Doing::Own(Event::Write(written, _))) = self.peek() else { return Err(self.misfit()) };
        let code = self.frame().code.clone();
        let (handler, variable) = (code.layout.handlers.iter())
            .filter_map(|handler| Some((handler, handler.clause?.1?)))
            .find(|(_, variable)| code.locals.get(variable) == Some(written))
            .ok_or(Stop::Misfit)?;
        self.choosing.clear();
        self.jump(handler.to)?;
        let thrown = self.last_thrown(caught)?;
        self.add_catch(caught, exception, &thrown);
        let read = self.write(variable, thrown, None)?;
        self.frame_mut().registers.insert(handler.into, read);
        Ok(())
    }

    fn last_thrown(&mut self, before: Moment) -> wavestep_trace::Result<Operand> {
        Ok(match self.flows.steps.last_throw(self.step.thread, before)? {
            Some((moment, exception)) => {
                Operand::read(exception, EXCEPTION.into(), moment, Source::Event(moment))
            }
            None => self.untold(),
        })
    }

    /// The running instruction is the handler's first.
    fn add_catch(&mut self, moment: Moment, exception: &Recorded, thrown: &Operand) {
        if self.own().code.is_plumbing {
            return;
        }
        let mut fact = self.fact(FactKind::Catch, moment, "caught".into(), exception.clone());
        fact.position = self.position(self.own().address, CATCH);
        fact.inputs = thrown.inputs.clone();
        self.facts.push(fact);
    }

    /// A catch is an event of the step that threw. Its handler's first step has the fact too, since it is looked for
    /// at the handler's own site.
    pub fn note_catch(&mut self) -> wavestep_trace::Result<()> {
        let own = self.own();
        let mut clauses = own.code.layout.handlers.iter().filter(|handler| handler.clause.is_some());
        if !clauses.any(|handler| handler.to as usize == own.address) {
            return Ok(());
        }
        let Some(previous) = self.flows.steps.previous(self.step)? else { return Ok(()) };
        for (moment, doing) in self.flows.steps.events(&previous)?.doings {
            if let Doing::Own(Event::Catch(exception)) = doing {
                let thrown = self.last_thrown(moment)?;
                self.add_catch(moment, &exception, &thrown);
            }
        }
        Ok(())
    }

    /// Where a `finally` block with steps goes back to is told by what comes after it.
    pub fn rejoin(&mut self, link: Register) -> Followed {
        if let Some(&Operand { value: Recorded::Long(back), .. }) = self.frame().registers.get(&link) {
            return self.jump(back as Address);
        }
        let program = self.subject.program;
        let mut returns = program.returns_of(self.frame().address);
        // One that throws goes to a handler of the frame just as well as any other way does.
        returns.sort_by_key(|&back| matches!(program.code[back], Op::Throw { .. }));
        let back = *returns.get(self.guesses.likeliest(returns.len())).ok_or(Stop::Misfit)?;
        self.jump(back as Address)
    }
}
