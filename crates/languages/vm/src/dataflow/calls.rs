//! Calls and returns. A callee is followed until its first step, since what it does before that is among its caller's
//! events. Its result then comes from the recording.

use foldhash::HashMap;
use wavestep_dataflow::{Doing, Source};
use wavestep_model::{ArcStr, ChangeKind, Event, FunctionId, Moment};

use super::follower::{Activation, Followed, Follower, Stop};
use super::operand::Operand;
use crate::bytecode::{Op, Register};
use crate::rerun::Recorded;

/// A constructor calls its parent's before its first step, and that one calls its own parent's.
const DEEPEST: usize = 1000;

impl Follower<'_> {
    pub fn call(&mut self, op: Op, first: Register) -> Followed {
        let mut packed = None;
        if let Op::CallMethod { count, .. } = op {
            let receiver = self.get(first)?;
            if !matches!(self.peek(), Some(Doing::Call(_))) && self.is_failure_ahead() {
                return Err(self.fail(receiver.inputs));
            }
            // A stub has no methods of its own, and takes the arguments of any in a list.
            if let Some((_, ChangeKind::Snapshot)) = self.next_change() {
                let arguments = self.row(first.wrapping_add(1), count - 1)?;
                packed = Some(vec![receiver, self.literal(Recorded::Unknown), self.make(&arguments)?]);
            }
        }
        let Some(&Doing::Call(function)) = self.peek() else {
            return Err(if self.is_failure_ahead() { self.fail(Vec::new()) } else { self.misfit() });
        };
        let code = self.subject.code(function);
        let count = match &code {
            Some(code) if matches!(op, Op::Call { function, .. } if function != code.function) => {
                return Err(Stop::Misfit);
            }
            Some(code) => self.subject.program.routines[code.function.index()].parameters,
            None => self.events.made[self.taken + 1..]
                .iter()
                .take_while(|made| matches!(made.doing, Doing::Argument(..)))
                .count(),
        };
        let mut arguments = packed.map_or_else(|| self.row(first, count as u16), Ok)?;
        self.take(self.source_text(), self.literal(Recorded::Absent));
        let shown = code.as_ref().map_or(count, |code| self.subject.program.parameters(code.function).len());
        for argument in arguments.iter_mut().take(shown) {
            *argument = self.pass(argument.clone(), function)?;
        }
        match code {
            Some(code) if self.frames.len() < DEEPEST => {
                let registers: HashMap<Register, Operand> = (0..).zip(arguments).collect();
                self.frames.push(Activation { address: code.addresses.start, code, registers });
                Ok(())
            }
            _ => self.await_result(),
        }
    }

    /// Accounts for an argument, and gives the parameter as the callee reads it.
    fn pass(&mut self, argument: Operand, callee: FunctionId) -> Followed<Operand> {
        let Some(Doing::Argument(parameter, value)) = self.peek() else { return Err(self.misfit()) };
        let catalog = &self.subject.catalog;
        // The names of a hidden library's parameters would tell the user nothing.
        let is_hidden = catalog.dialect.hides_library && catalog[callee].library;
        let text: ArcStr =
            if is_hidden { argument.text.clone() } else { catalog[*parameter].name.as_str().into() };
        let moment = self.take_value(text, argument, value)?;
        Ok(self.variable(*parameter, value.clone(), moment))
    }

    /// The innermost frame has come to its first step.
    pub fn await_callee(&mut self) -> Followed {
        self.frames.pop();
        self.await_result()
    }

    /// Passes over the rest of the call that the running instruction made.
    fn await_result(&mut self) -> Followed {
        let mut depth = 0;
        while let Some(made) = self.events.made.get(self.taken) {
            match &made.doing {
                Doing::Returned(result) if depth == 0 => {
                    self.taken += 1;
                    return self.finish_call(result, made.moment);
                }
                Doing::Unwound if depth == 0 => return Err(self.callee_threw()),
                Doing::Call(_) => depth += 1,
                Doing::Returned(_) | Doing::Unwound => depth -= 1,
                _ => {}
            }
            self.taken += 1;
        }
        // The run ended in the callee.
        Err(if self.events.next.is_none() { Stop::Done } else { Stop::Misfit })
    }

    fn finish_call(&mut self, result: &Recorded, moment: Moment) -> Followed {
        let op = self.subject.program.code[self.frame().address];
        let mut operand = Operand::read(result.clone(), self.source_text(), moment, Source::Event(moment));
        // A constructor gives back its instance, which comes from where it was made.
        if let Op::Call { function, first, .. } = op
            && self.subject.natives.is_constructor(function)
        {
            operand = Operand { value: result.clone(), ..self.get(first)? };
        }
        if let Some(into) = op.result() {
            self.set(into, operand)?;
        }
        self.frame_mut().address += 1;
        Ok(())
    }

    pub fn give_back(&mut self, result: Operand) -> Followed {
        let is_own = self.frames.len() == 1;
        match self.peek() {
            Some(Doing::Own(Event::Return(value))) if is_own => {
                self.take_value("result".into(), result, value)?;
                Err(Stop::Done)
            }
            Some(Doing::Returned(value)) if !is_own => {
                let moment = self.take_value("result".into(), result, value)?;
                self.frames.pop();
                self.finish_call(value, moment)
            }
            // The outermost frame never leaves the stack.
            None if self.events.next.is_none() => Err(Stop::Done),
            _ => Err(Stop::Misfit),
        }
    }
}
