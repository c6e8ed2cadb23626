//! What a language with classes adds: expressions that assign or choose, and exceptions.
//! Invariant: a `finally` block is compiled once, and every way out of its `try` makes a detour through it.

use super::{Cleanup, Compiler, Home};
use crate::Operator;
use crate::bytecode::{Op, Register};
use crate::program::ExceptionHandler;
use crate::tree::{Block, Catch, Expression, Form, Span};

impl Compiler<'_> {
    /// Works it out for what it does, and so saves moving its value.
    pub(super) fn effect(&mut self, expression: &Expression) {
        let span = &expression.span;
        self.borrowing(|this| match &expression.form {
            Form::Assign(slot, value) => _ = this.assign(*slot, value, span),
            Form::SetElement(parts) => _ = this.set_element(parts, span),
            Form::SetField(index, parts) => _ = this.set_field(*index, parts, span),
            Form::Sequence(parts) => parts.iter().for_each(|part| this.effect(part)),
            Form::Hold(number, parts) => this.holding(*number, &parts[0], |this| this.effect(&parts[1])),
            Form::Held(_) => {}
            _ => _ = this.copy(expression),
        });
    }

    pub(super) fn operands<const N: usize>(&mut self, parts: &[Expression; N]) -> [Register; N] {
        let all = parts.each_ref();
        std::array::from_fn(|index| self.operand_before(all[index], &all[index + 1..]))
    }

    pub(super) fn whole(&mut self, operator: Operator, operands: &[Expression; 2], into: Register) -> Op {
        match (operator, small_constant(&operands[1])) {
            (Operator::Add, Some(number)) => {
                return Op::AddInt { into, left: self.operand(&operands[0]), number };
            }
            (Operator::Subtract, Some(number @ 0..)) => {
                return Op::AddInt { into, left: self.operand(&operands[0]), number: -number };
            }
            // A remainder is no wider than its dividend, whatever the divisor's width.
            (Operator::Remainder, _)
                if let Form::Immediate(divisor) = operands[1].form
                    && let Some(Ok(number @ 1..)) = divisor.as_whole().map(i32::try_from) =>
            {
                return Op::RemainderInt { into, left: self.operand(&operands[0]), number };
            }
            _ => {}
        }
        let [left, right] = self.operands(operands);
        match operator {
            Operator::Add => Op::AddWhole { into, left, right },
            Operator::Subtract => Op::SubtractWhole { into, left, right },
            Operator::Multiply => Op::MultiplyWhole { into, left, right },
            Operator::Join => Op::Join { into, left, right },
            _ => Op::Whole { operator, into, left, right },
        }
    }

    pub(super) fn order_whole(&mut self, operator: Operator, operands: &[Expression; 2], when: bool) -> Op {
        if let (Operator::Less, Some(number)) = (operator, small_constant(&operands[1])) {
            return Op::IfLessInt { when, left: self.operand(&operands[0]), number, to: 0 };
        }
        let [left, right] = self.operands(operands);
        let to = 0;
        match operator {
            Operator::Less => Op::IfLessWhole { when, left, right, to },
            Operator::AtMost => Op::IfAtMostWhole { when, left, right, to },
            Operator::Greater => Op::IfLessWhole { when, left: right, right: left, to },
            Operator::AtLeast => Op::IfAtMostWhole { when, left: right, right: left, to },
            other => unreachable!("{other:?} does not give a boolean"),
        }
    }

    pub(super) fn conditional(&mut self, [test, then, otherwise]: &[Expression; 3], home: Home) {
        let start = self.here();
        let failed = self.jump_if(test, false);
        self.value(then, home);
        let done = self.emit_jump(&test.span);
        self.land(failed);
        self.value(otherwise, home);
        self.land([done]);
        self.end_choice(start, home);
    }

    pub(super) fn sequence(&mut self, parts: &[Expression], home: Home) {
        if let Some((last, earlier)) = parts.split_last() {
            earlier.iter().for_each(|part| self.effect(part));
            self.value(last, home);
        }
    }

    pub(super) fn holding(&mut self, number: usize, value: &Expression, work: impl FnOnce(&mut Self)) {
        self.borrowing(|this| {
            let register = this.copy(value);
            this.held.push((number, register));
            work(this);
            this.held.pop();
        });
    }

    pub(super) fn held(&self, number: usize) -> Register {
        self.held
            .iter()
            .rfind(|(known, _)| *known == number)
            .expect("a value is used only while it is held")
            .1
    }

    /// Returns a register that holds the value. So does the next.
    pub(super) fn set_element(&mut self, parts: &[Expression; 3], span: &Span) -> Register {
        let [list, index, from] = self.operands(parts);
        self.emit(Op::SetElement { list, index, from }, span);
        from
    }

    pub(super) fn set_field(&mut self, index: u16, parts: &[Expression; 2], span: &Span) -> Register {
        let [instance, from] = self.operands(parts);
        self.emit(Op::SetField { instance, index, from }, span);
        from
    }

    pub(super) fn attempt(&mut self, body: &Block, catches: &[Catch]) {
        let start = self.here();
        self.block(body, None);
        let covers = start..self.here();
        let first = self.program.exception_table.len();
        // They are listed before any that their own blocks have, to keep the list in order.
        let unfinished = ExceptionHandler { covers, to: 0, into: 0, clause: None };
        self.program.exception_table.extend(catches.iter().map(|_| unfinished.clone()));
        let mut done = Vec::new();
        for (index, Catch { class, local, body }) in (first..).zip(catches) {
            done.push(self.emit_jump(&(0..0)));
            self.borrowing(|this| {
                let to = this.here();
                let home = this.give_register(*local);
                let clause = Some((*class, home.variable));
                this.program.exception_table[index] =
                    ExceptionHandler { to, into: home.register, clause, ..unfinished.clone() };
                this.block(body, Some(*local));
            });
        }
        self.land(done);
    }

    pub(super) fn finally(&mut self, body: &Block, cleanup: &Block) {
        let link = self.take_register();
        let pending = self.take_hidden_register();
        let start = self.here();
        let outer = self.cleanups.len();
        let span = &(0..0);
        self.cleanups.push(Cleanup { link, pending, detours: Vec::new() });
        self.block(body, None);
        let covers = start..self.here();
        self.clean_up(outer, span);
        let done = self.emit_jump(span);

        let to = self.here();
        self.program.exception_table.push(ExceptionHandler { covers, to, into: pending, clause: None });
        self.clean_up(outer, span);
        self.emit(Op::Throw { from: pending }, span);

        let detours = self.cleanups.pop().map(|cleanup| cleanup.detours);
        self.land(detours.unwrap_or_default());
        self.block(cleanup, None);
        self.emit(Op::Rejoin { link }, span);
        self.land([done]);
    }

    /// Runs each `finally` block that a jump leaves, innermost first. It stays within the `outer` first ones.
    pub(super) fn clean_up(&mut self, outer: usize, span: &Span) {
        for index in (outer..self.cleanups.len()).rev() {
            let detour = self.emit(Op::Detour { link: self.cleanups[index].link, to: 0 }, span);
            self.cleanups[index].detours.push(detour);
        }
    }
}

fn small_constant(expression: &Expression) -> Option<i32> {
    if let Form::Immediate(constant) = expression.form { constant.as_int() } else { None }
}
