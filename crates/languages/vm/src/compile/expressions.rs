//! Expressions, as values and as tests that jump.
//! Invariant: only the last instruction on a path writes the result's home, which may be an operand too.

use super::{Compiler, Home, Jumps};
use crate::Operator;
use crate::bytecode::{Address, Op, Register};
use crate::number::{Offset, is_whole_divisor};
use crate::program::{Test, TestText};
use crate::tree::{Expression, Form, Link, Span};

/// A longer list is written by pushing the rest, so that its length is not bound by the registers.
const MOST_ITEMS_AT_ONCE: usize = 64;

impl Compiler<'_> {
    pub(super) fn value(&mut self, expression: &Expression, home: Home) {
        let into = home.register;
        let span = &expression.span;
        let used = self.used;
        let op = match &expression.form {
            Form::Bool(truth) => Op::LoadBool { into, truth: *truth },
            Form::Number(number) => Op::LoadNumber { into, number: *number },
            Form::Text(text) => Op::LoadText { into, text: self.add_text(text) },
            Form::Variable(slot) => match self.home(*slot) {
                Ok(variable) => Op::Move { into, from: variable.register },
                Err(global) => Op::GetGlobal { into, global },
            },
            Form::List(items) if items.len() <= MOST_ITEMS_AT_ONCE => {
                Op::NewList { into, first: self.in_a_row(items), count: items.len() as u16 }
            }
            Form::List(items) => Op::Move { into, from: self.long_list(items, span) },
            Form::Map(entries) if entries.is_empty() => Op::NewMap { into },
            Form::Map(entries) => Op::Move { into, from: self.map(entries, span) },
            Form::Call(function, arguments) => {
                Op::Call { into, first: self.in_a_row(arguments), function: *function, entry: 0 }
            }
            Form::Native(native, arguments) => {
                let first = self.in_a_row(arguments);
                let count = arguments.len() as u16;
                Op::Native { into, first, count, native: *native }
            }
            Form::Plus(value, number) => Op::AddNumber { into, left: self.operand(value), number: *number },
            Form::Unary(operator, value) => unary(*operator, into, self.operand(value)),
            Form::Expect { value, kind, subject } => {
                Op::Expect { into, from: self.operand(value), kind: *kind, subject: self.add_text(subject) }
            }
            Form::Chain(first, links) => return self.borrowing(|this| this.chain(first, links, home)),
            Form::Not(_)
            | Form::All(_)
            | Form::Any(_)
            | Form::IsNull(_)
            | Form::Whole(Operator::Less | Operator::AtMost | Operator::Greater | Operator::AtLeast, _) => {
                let start = self.here();
                let failed = self.jump_if(expression, false);
                return self.truth(start, failed, home, span);
            }
            Form::Immediate(value) => Op::Load { into, kind: value.kind, bits: value.bits },
            Form::Whole(operator, operands) => self.whole(*operator, operands, into),
            Form::Conditional(parts) => return self.conditional(parts, home),
            Form::Sequence(parts) => return self.sequence(parts, home),
            Form::Hold(number, parts) => {
                return self.holding(*number, &parts[0], |this| this.value(&parts[1], home));
            }
            Form::Held(number) => Op::Move { into, from: self.held(*number) },
            Form::Assign(slot, value) => Op::Move { into, from: self.assign(*slot, value, span) },
            Form::Element(parts) => {
                let [list, index] = self.operands(parts);
                Op::Element { into, list, index }
            }
            Form::SetElement(parts) => Op::Move { into, from: self.set_element(parts, span) },
            Form::New(tag, fields) => Op::NewInstance { into, tag: *tag, fields: *fields },
            Form::Field(index, instance) => {
                Op::Field { into, instance: self.operand(instance), index: *index }
            }
            Form::SetField(index, parts) => Op::Move { into, from: self.set_field(*index, parts, span) },
            Form::CallMethod(method, arguments) => {
                let first = self.in_a_row(arguments);
                let count = arguments.len() as u16;
                Op::CallMethod { into, first, count, method: *method }
            }
            Form::CallNumbered(parts) => {
                Op::CallNumbered { into, first: self.in_a_row(parts).wrapping_add(1) }
            }
            Form::Backtrace => Op::Backtrace { into },
        };
        self.emit_write(op, home, span);
        self.used = used;
    }

    /// A register that holds the value: a variable's own, or else a new one.
    pub(super) fn operand(&mut self, expression: &Expression) -> Register {
        match expression.form {
            Form::Variable(slot) if let Ok(home) = self.home(slot) => home.register,
            Form::Held(number) => self.held(number),
            _ => self.copy(expression),
        }
    }

    /// An operand that must keep its value while the later ones are worked out.
    pub(super) fn operand_before(&mut self, expression: &Expression, later: &[&Expression]) -> Register {
        if matches!(expression.form, Form::Variable(slot) if later.iter().any(|later| later.may_change(slot)))
        {
            self.copy(expression)
        } else {
            self.operand(expression)
        }
    }

    pub(super) fn copy(&mut self, expression: &Expression) -> Register {
        let register = self.take_register();
        self.value(expression, Home::temporary(register));
        register
    }

    fn in_a_row(&mut self, values: &[Expression]) -> Register {
        let first = self.used as Register;
        for value in values {
            self.copy(value);
        }
        first
    }

    fn long_list(&mut self, items: &[Expression], span: &Span) -> Register {
        let list = self.take_register();
        self.emit(Op::NewList { into: list, first: list, count: 0 }, span);
        for item in items {
            let from = self.borrowing(|this| this.operand(item));
            self.emit(Op::Push { list, from }, span);
        }
        list
    }

    fn map(&mut self, entries: &[(Expression, Expression)], span: &Span) -> Register {
        let container = self.take_register();
        self.emit(Op::NewMap { into: container }, span);
        for (name, value) in entries {
            let (key, from) =
                self.borrowing(|this| (this.operand_before(name, &[value]), this.operand(value)));
            self.emit(Op::Store { container, key, from, offset: Offset::NONE }, &name.span);
        }
        container
    }

    fn chain(&mut self, first: &Expression, links: &[Link], home: Home) {
        let Some((last, earlier)) = links.split_last() else { return self.value(first, home) };
        let left = self.all_but_last(first, earlier, last);
        self.link(left, last, home);
    }

    /// The left operand of a chain's last link.
    fn all_but_last(&mut self, first: &Expression, earlier: &[Link], last: &Link) -> Register {
        let mut left = self.operand_before(first, &[&earlier.first().unwrap_or(last).right]);
        if !earlier.is_empty() {
            let so_far = self.take_register();
            for link in earlier {
                self.borrowing(|this| this.link(left, link, Home::temporary(so_far)));
                left = so_far;
            }
        }
        left
    }

    fn link(&mut self, left: Register, link: &Link, home: Home) {
        if let Some(failed) = self.compare(left, link, false) {
            self.note_test(failed, TestText::Written(link.span.clone()), false);
            return self.truth(failed as Address, vec![failed], home, &link.span);
        }
        let into = home.register;
        let op = with_number(link, into, left).unwrap_or_else(|| {
            if link.operator == Operator::Index {
                let (key, offset) = split_offset(&link.right);
                return Op::Index { into, left, right: self.operand(key), offset };
            }
            let right = self.operand(&link.right);
            match link.operator {
                Operator::Add => Op::Add { into, left, right },
                Operator::Subtract => Op::Subtract { into, left, right },
                Operator::Multiply => Op::Multiply { into, left, right },
                Operator::Divide => Op::Divide { into, left, right },
                Operator::Remainder => Op::Remainder { into, left, right },
                Operator::Has => Op::Has { into, left, right },
                Operator::Push => Op::Push { list: left, from: right },
                other => unreachable!("{other:?} does not join two operands"),
            }
        });
        self.emit_write(op, home, &link.span);
    }

    /// Stores true, or false if one of these jumps was taken. The tests begin at `start`.
    fn truth(&mut self, start: Address, failed: Jumps, home: Home, span: &Span) {
        self.emit_write(Op::LoadBool { into: home.register, truth: true }, home, span);
        let done = self.emit_jump(span);
        self.land(failed);
        self.emit_write(Op::LoadBool { into: home.register, truth: false }, home, span);
        self.land([done]);
        self.end_choice(start, home);
    }

    /// Returns the jumps that are taken if the test comes out as `when`. Otherwise it falls through.
    pub(super) fn jump_if(&mut self, test: &Expression, when: bool) -> Jumps {
        let jumps = self.branches(test, when);
        if let (Some(text), &[branch]) = (operand_text(test), &jumps[..]) {
            self.note_test(branch, text, when);
        }
        jumps
    }

    /// A negation takes the place of the test inside it.
    fn note_test(&mut self, branch: usize, text: TestText, jumps_when: bool) {
        let address = branch as Address;
        self.program.tests.pop_if(|inner| inner.address == address);
        self.program.tests.push(Test { address, text, jumps_when });
    }

    fn branches(&mut self, test: &Expression, when: bool) -> Jumps {
        self.borrowing(|this| match &test.form {
            Form::Bool(truth) if *truth == when => vec![this.emit_jump(&test.span)],
            Form::Bool(_) => Jumps::new(),
            Form::Not(opposite) => this.jump_if(opposite, !when),
            Form::All(tests) => this.until(false, tests, when),
            Form::Any(tests) => this.until(true, tests, when),
            Form::Chain(first, links) if let Some((last, earlier)) = links.split_last() => {
                let left = this.all_but_last(first, earlier, last);
                vec![this.compare(left, last, when).unwrap_or_else(|| {
                    let result = this.take_register();
                    this.link(left, last, Home::temporary(result));
                    this.emit(Op::If { when, test: result, to: 0 }, &test.span)
                })]
            }
            Form::IsNull(value) => {
                let op = Op::IfNull { when, test: this.operand(value), to: 0 };
                vec![this.emit(op, &test.span)]
            }
            Form::Whole(
                operator @ (Operator::Less | Operator::AtMost | Operator::Greater | Operator::AtLeast),
                operands,
            ) => {
                let op = this.order_whole(*operator, operands, when);
                vec![this.emit(op, &test.span)]
            }
            _ => {
                let result = this.operand(test);
                vec![this.emit(Op::If { when, test: result, to: 0 }, &test.span)]
            }
        })
    }

    /// Tests in turn until one comes out as `decisive`, which is then the outcome of them all.
    fn until(&mut self, decisive: bool, tests: &[Expression], when: bool) -> Jumps {
        let Some((last, earlier)) = tests.split_last() else { return Jumps::new() };
        let mut decided: Jumps = earlier.iter().flat_map(|test| self.jump_if(test, decisive)).collect();
        let mut taken = self.jump_if(last, when);
        if when == decisive {
            taken.append(&mut decided);
        }
        self.land(decided);
        taken
    }

    /// Emits a branch, if the link is a comparison.
    fn compare(&mut self, left: Register, link: &Link, when: bool) -> Option<usize> {
        let when = when != (link.operator == Operator::NotEqual);
        let to = 0;
        macro_rules! branch {
            ($registers:ident, $immediate:ident) => {
                match link.right.form {
                    Form::Number(number) => Op::$immediate { when, left, to, number },
                    _ => Op::$registers { when, left, right: self.operand(&link.right), to },
                }
            };
        }
        let op = match link.operator {
            Operator::Equal | Operator::NotEqual => branch!(IfEqual, IfEqualNumber),
            Operator::Less => branch!(IfLess, IfLessNumber),
            Operator::AtMost => branch!(IfAtMost, IfAtMostNumber),
            Operator::Greater => branch!(IfGreater, IfGreaterNumber),
            Operator::AtLeast => branch!(IfAtLeast, IfAtLeastNumber),
            _ => return None,
        };
        Some(self.emit(op, &link.span))
    }
}

/// None for a constant, and for a test that has operands of `&&` or `||`.
fn operand_text(test: &Expression) -> Option<TestText> {
    let written = TestText::Written(test.span.clone());
    Some(match &test.form {
        Form::Bool(_) | Form::All(_) | Form::Any(_) => return None,
        Form::Not(opposite) => operand_text(opposite).and(Some(written))?,
        Form::IsNull(value) if value.span == test.span => TestText::IsNull(test.span.clone()),
        Form::Chain(left, links) if matches!(&links[..], [only] if only.right.span == test.span) => {
            TestText::Equal(left.span.clone(), test.span.clone())
        }
        _ => written,
    })
}

pub(super) fn split_offset(key: &Expression) -> (&Expression, Offset) {
    match &key.form {
        Form::Plus(value, number) if let Some(offset) = Offset::new(*number) => (value, offset),
        _ => (key, Offset::NONE),
    }
}

fn unary(operator: Operator, into: Register, from: Register) -> Op {
    match operator {
        Operator::Negate => Op::Negate { into, from },
        Operator::Floor => Op::Floor { into, from },
        Operator::SquareRoot => Op::SquareRoot { into, from },
        Operator::Size => Op::Size { into, from },
        Operator::Length => Op::Length { into, from },
        other => unreachable!("{other:?} does not take one operand"),
    }
}

/// The instruction that has the link's right operand inside it, if there is one.
fn with_number(link: &Link, into: Register, left: Register) -> Option<Op> {
    let Form::Number(number) = link.right.form else { return None };
    Some(match link.operator {
        Operator::Add => Op::AddNumber { into, left, number },
        Operator::Subtract => Op::SubtractNumber { into, left, number },
        Operator::Multiply => Op::MultiplyNumber { into, left, number },
        Operator::Divide if number != 0.0 => Op::DivideNumber { into, left, number },
        Operator::Remainder if is_whole_divisor(number) => Op::RemainderNumber { into, left, number },
        Operator::Index => Op::IndexAt { into, left, index: Offset::NONE.index(number)?.try_into().ok()? },
        _ => return None,
    })
}
