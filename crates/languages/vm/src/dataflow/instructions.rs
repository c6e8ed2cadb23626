//! What flows through each instruction.

use wavestep_dataflow::{Doing, FactKind, Input, Role, Source};
use wavestep_expressions::{Reader, Reads, ThreadDepth};
use wavestep_model::{ArcStr, Shape};

use super::follower::{Choosing, Followed, Follower, Stop, TEST, Trust};
use super::operand::{Operand, add_inputs, inputs_of};
use crate::Value;
use crate::bytecode::{Address, Op, Register};
use crate::number::Offset;
use crate::program::TestText;
use crate::rerun::{Argument, Recorded, Trial};

impl Follower<'_> {
    pub fn execute(&mut self) -> Followed {
        let address = self.frame().address;
        if self.frames.len() == 1 {
            self.count = 0;
        }
        let op = self.subject.program.code[address];
        match op {
            Op::Jump { to } => return self.jump(to),
            Op::Next { into, cursor, to } => return self.next_item(into, cursor, to),
            Op::Call { first, .. } | Op::CallMethod { first, .. } | Op::CallNumbered { first, .. } => {
                return self.call(op, first);
            }
            Op::Return { from } => {
                let result = self.get(from)?;
                return self.give_back(result);
            }
            Op::ReturnNothing => return self.give_back(self.literal(Recorded::Absent)),
            Op::Halt => return Err(if self.peek().is_none() { Stop::Done } else { Stop::Misfit }),
            Op::Throw { from } => return Err(self.throw(from)),
            Op::Detour { link, to } => {
                let back = Operand::new(Recorded::Long(address as i64 + 1), ArcStr::new(), Vec::new());
                self.frame_mut().registers.insert(link, back);
                return self.jump(to);
            }
            Op::Rejoin { link } => return self.rejoin(link),
            _ => {
                if let Some(&mut to) = { op }.target() {
                    return self.branch(op, to);
                }
            }
        }
        if let Some((operand, into)) = self.result_of(op)?.zip(op.result()) {
            self.set(into, operand)?;
        }
        self.frame_mut().address += 1;
        Ok(())
    }

    pub fn jump(&mut self, to: Address) -> Followed {
        self.frame_mut().address = to as usize;
        Ok(())
    }

    pub fn literal(&self, value: Recorded) -> Operand {
        Operand::new(value, self.source_text(), Vec::new())
    }

    /// For an instruction that goes on to the next.
    fn result_of(&mut self, op: Op) -> Followed<Option<Operand>> {
        let program = self.subject.program;
        Ok(Some(match op {
            Op::Pass | Op::Debugger => return Ok(None),
            Op::Move { from, .. } => self.get(from)?,
            Op::LoadBool { truth, .. } => self.literal(Recorded::Bool(truth)),
            Op::LoadNumber { number, .. } => self.literal(Recorded::Double(number)),
            Op::LoadText { text, .. } => {
                self.literal(Recorded::Text(program.texts[text as usize].as_str().into()))
            }
            Op::Load { kind, bits, .. } => {
                let constant = Value { kind, bits };
                Operand {
                    constant: Some(constant),
                    ..self.literal(self.subject.interpreter.recorded_form(constant))
                }
            }
            Op::GetGlobal { global, .. } => self.global(global)?,
            Op::SetGlobal { global, from } => {
                let value = self.get(from)?;
                if let Some(variable) = program.global(global.into()) {
                    if self.is_failure_next() && program.classes.is_empty() {
                        return Err(self.fail(Vec::new()));
                    }
                    self.write(variable, value, None)?;
                }
                return Ok(None);
            }
            Op::Expect { from, .. } => {
                let operand = self.get(from)?;
                if self.is_failure_next() {
                    self.work_out(op, std::slice::from_ref(&operand), &operand.inputs)?;
                }
                operand
            }
            Op::Iterate { from, .. } => self.iterate(op, from)?,
            Op::NewList { first, count, .. } => {
                let items = self.row(first, count)?;
                self.make(&items)?
            }
            Op::NewMap { .. } | Op::NewInstance { .. } => self.make(&[])?,
            Op::Backtrace { .. } => self.literal(Recorded::Unknown),
            Op::Native { first, count, native, .. } => {
                let arguments = self.row(first, count)?;
                self.native(op, native, &arguments)?
            }
            _ => {
                let operands = self.operands(op)?;
                return self.access(op, &operands);
            }
        }))
    }

    fn operands(&mut self, op: Op) -> Followed<Vec<Operand>> {
        op.operands().into_iter().map(|register| self.get(register)).collect()
    }

    /// For an instruction that reads or changes an object, or else works something out.
    fn access(&mut self, op: Op, operands: &[Operand]) -> Followed<Option<Operand>> {
        let number = |index: u32| self.literal(Recorded::Long(index.into()));
        let read = match (op, operands) {
            (Op::Index { offset, .. }, [container, key]) => self.element(container, &shifted(key, offset))?,
            (Op::Element { .. }, [list, index]) => self.element(list, index)?,
            (Op::IndexAt { index, .. }, [container]) => {
                self.element(container, &self.literal(Recorded::Double(index.into())))?
            }
            (Op::Field { index, .. }, [instance]) => self.element(instance, &number(index.into()))?,
            (Op::Has { .. }, [map, key]) => self.has(map, key)?,
            (Op::Length { .. }, [container]) => self.size(container, |size| Recorded::Double(size as f64))?,
            (Op::Size { .. }, [list]) => self.size(list, |size| Recorded::Int(size as i32))?,
            (Op::Store { offset, .. }, [container, key, value]) => {
                return self
                    .store(op, operands, container, Some(&shifted(key, offset)), value)
                    .map(|()| None);
            }
            (Op::SetElement { .. }, [list, index, value]) => {
                return self.store(op, operands, list, Some(index), value).map(|()| None);
            }
            (Op::SetField { index, .. }, [instance, value]) => {
                return self.store(op, operands, instance, Some(&number(index.into())), value).map(|()| None);
            }
            (Op::Push { .. }, [list, value]) => {
                return self.store(op, operands, list, None, value).map(|()| None);
            }
            _ => None,
        };
        if read.is_some() {
            return Ok(read);
        }
        let mut inputs = inputs_of(operands);
        let is_lookup = matches!(op, Op::Index { .. } | Op::IndexAt { .. } | Op::Element { .. });
        for operand in operands {
            if let Some((object, shape, _)) = self.outline(operand)?
                && shape != Shape::Scalar
            {
                // Adding text to a collection writes the collection out.
                let source = if is_lookup { Source::Size(object) } else { Source::Contents(object) };
                inputs.push(operand.about(source, self.now()));
            }
        }
        let trial = self.work_out(op, operands, &inputs)?;
        let value = trial.map_or(Recorded::Unknown, |trial| trial.result);
        Ok(Some(Operand::new(value, self.source_text(), inputs)))
    }

    /// Has the machine run an instruction by itself. None if that cannot be done. If the instruction is what
    /// threw, the exception has these inputs.
    pub fn work_out(&mut self, op: Op, operands: &[Operand], inputs: &[Input]) -> Followed<Option<Trial>> {
        let mut trial = None;
        let is_trusted = self.trust == Trust::Natives || !matches!(op, Op::Native { .. });
        if is_trusted && operands.iter().all(Operand::is_known) {
            let argument = |operand: &Operand| {
                operand.constant.map_or_else(|| Argument::Recorded(operand.value.clone()), Argument::Constant)
            };
            let arguments: Vec<(Register, Argument)> =
                op.operands().into_iter().zip(operands.iter().map(argument)).collect();
            let interpreter = self.subject.interpreter;
            let address = self.frame().address;
            let at = ThreadDepth { thread: self.step.thread, depth: self.step.depth };
            let mut reads = Reads::default();
            let mut reader = Reader::new(self.replay()?, &mut reads);
            trial = interpreter.try_instruction(address, &arguments, at, &mut reader)?;
        }
        let has_failed = self.is_failure_ahead()
            && trial.as_ref().map_or_else(|| self.guesses.any(2) == 1, |trial| trial.has_failed);
        if has_failed {
            return Err(self.fail(inputs.to_vec()));
        }
        Ok(trial.filter(|trial| !trial.has_failed))
    }

    fn branch(&mut self, op: Op, to: Address) -> Followed {
        let address = self.frame().address;
        let operands = self.operands(op)?;
        let inputs = inputs_of(&operands);
        let known = match (op, &operands[..]) {
            (Op::If { .. } | Op::IfNull { .. } | Op::IfEqual { .. }, _)
                if !operands.iter().all(Operand::is_known) =>
            {
                None
            }
            (Op::If { when, .. }, [test]) => Some((test.value == Recorded::Bool(true)) == when),
            (Op::IfNull { when, .. }, [test]) => Some((test.value == Recorded::Null) == when),
            _ => self.work_out(op, &operands, &inputs)?.map(|trial| trial.next != address + 1),
        };
        let jumps = known.unwrap_or_else(|| self.guesses.any(2) == 1);
        if !jumps && self.is_null_check(op) {
            return Err(self.fail(inputs));
        }
        self.note_test(jumps, inputs);
        self.jump(if jumps { to } else { address as Address + 1 })
    }

    /// Whether all that a test leads to is the throw for a null receiver.
    fn is_null_check(&self, op: Op) -> bool {
        let frame = self.frame();
        matches!(op, Op::IfNull { .. })
            && !frame.code.layout.tests.contains_key(&frame.address)
            && matches!(self.subject.program.code[frame.address + 1], Op::Native { count: 0, .. })
    }

    /// Adds the fact of the running instruction's test, if the source shows it.
    pub fn note_test(&mut self, jumps: bool, inputs: Vec<Input>) {
        let program = self.subject.program;
        let code = self.own().code.clone();
        let address = self.own().address;
        let Some((text, jumps_when)) = code.layout.tests.get(&address) else { return };
        if self.frames.len() > 1 || code.is_plumbing {
            return;
        }
        if let Some(choice) = program.choice_around(address) {
            // In `a?.b`, the value of `a` says which object.
            let is_implied =
                program.test_at(address).is_some_and(|test| matches!(test.text, TestText::IsNull(_)));
            let mut chosen_by = Vec::new();
            add_inputs(&mut chosen_by, &inputs, if is_implied { Role::Base } else { Role::Value });
            let block = code.layout.block_at(choice.code.start as usize);
            self.choosing.push(Choosing { into: choice.into, block, inputs: chosen_by });
        }
        let truth = jumps == *jumps_when;
        let mut fact =
            self.fact(FactKind::Test(u32::from(!truth)), self.now(), text.clone(), Recorded::Bool(truth));
        fact.position = self.position(program.first_next(address), TEST);
        fact.inputs = inputs;
        self.facts.push(fact);
    }

    /// A class's flag is not recorded. It was null if what it guards is the next call.
    pub fn flag(&self) -> Operand {
        let program = self.subject.program;
        let mut ahead = program.code[self.frame().address..].iter().take(3);
        let guarded =
            ahead.find_map(|op| if let Op::Call { function, .. } = op { Some(*function) } else { None });
        let called = match self.peek() {
            Some(&Doing::Call(function)) => Some(&self.subject.catalog[function].name),
            _ => None,
        };
        let value = match guarded {
            Some(guarded) if called == Some(&program.catalog()[guarded].name) => Recorded::Null,
            Some(_) => Recorded::Bool(true),
            None => Recorded::Unknown,
        };
        Operand::new(value, ArcStr::new(), Vec::new())
    }
}

fn shifted(key: &Operand, offset: Offset) -> Operand {
    match key.value {
        Recorded::Double(number) => {
            Operand { value: Recorded::Double(number + offset.number()), ..key.clone() }
        }
        _ => key.clone(),
    }
}
