//! Turns a method that only computes with its object's fields into a formula, which searches work out quickly.

use wavestep_classfile::access;
use wavestep_expressions::{Formula, Operator};
use wavestep_model::{Shape, Type, Value};

use crate::classes::linked::{Action, Dispatch};
use crate::classes::{Classes, MemberName, MethodInfo};
use crate::interpreter::recorded_field_index;
use crate::primitive::{Primitive, PrimitiveType};
use crate::value::JValue;

/// Over all of a method's branches and the getters that it calls. It also ends a loop or a recursion.
const MOST_ACTIONS: usize = 64;

/// The formula of the method of this name that takes no arguments, if it has one.
pub fn formula(classes: &Classes, receiver: &Type, name: &str) -> Option<Formula> {
    let files = classes.superclasses(&receiver.name).filter_map(|class| classes.declarations(class));
    let mut namesakes =
        files.flat_map(|file| file.methods_named(name)).filter(|method| method.id.parameters.is_empty());
    let named = namesakes.next()?;
    // Which of several is meant depends on the variable's type, unless they override each other.
    if receiver.shape != Shape::Record || namesakes.any(|other| !other.is_virtual()) {
        return None;
    }
    Translator { classes, receiver, actions_left: MOST_ACTIONS }.method(&named.id)
}

/// An entry of the operand stack.
#[derive(Clone)]
enum Operand {
    This,
    /// An `int`, a `long` or a `double`.
    Number(Formula),
    Boolean(Formula),
    Reference(Formula),
    /// What `lcmp` or `dcmp` leaves, for a jump to test.
    Compared(Formula, Formula),
}

impl Operand {
    fn of_type(type_name: &str, formula: Formula) -> Option<Self> {
        match type_name {
            "byte" | "short" | "int" | "long" | "double" => Some(Self::Number(formula)),
            "boolean" => Some(Self::Boolean(formula)),
            "char" | "float" | "void" => None,
            _ => Some(Self::Reference(formula)),
        }
    }

    fn number(self) -> Option<Formula> {
        if let Self::Number(formula) = self { Some(formula) } else { None }
    }
}

struct Translator<'a> {
    classes: &'a Classes,
    receiver: &'a Type,
    actions_left: usize,
}

impl Translator<'_> {
    fn method(&mut self, named: &MemberName) -> Option<Formula> {
        let method = self.classes.select(&self.receiver.name, named).ok()??;
        if !method.is_virtual() {
            return None;
        }
        self.path(method, 0, Vec::new())
    }

    /// What the method returns if it goes on from this action.
    fn path(&mut self, method: &MethodInfo, mut next: usize, mut stack: Vec<Operand>) -> Option<Formula> {
        let actions = &method.code()?.actions;
        loop {
            self.actions_left = self.actions_left.checked_sub(1)?;
            let action = actions.get(next)?;
            next += 1;
            match action {
                Action::Goto(target) => next = *target,
                Action::IfZero(_, target) | Action::IfInts(_, target) | Action::IfNull(_, target) => {
                    let test = jump_test(action, &mut stack)?;
                    let taken = self.path(method, *target, stack.clone())?;
                    let passed = self.path(method, next, stack)?;
                    return Some(Formula::Choice(Box::new([test, taken, passed])));
                }
                Action::Return { has_value: true } => return result(stack.pop()?, &method.id.result),
                _ => {
                    let pushed = self.operate(action, &mut stack)?;
                    stack.push(pushed);
                }
            }
        }
    }

    fn operate(&mut self, action: &Action, stack: &mut Vec<Operand>) -> Option<Operand> {
        match action {
            Action::Load(0) => Some(Operand::This),
            Action::Push(JValue::Primitive(number)) => Some(Operand::Number(constant(*number)?)),
            Action::GetField(field) => {
                let Operand::This = stack.pop()? else { return None };
                let index = recorded_field_index(self.classes, self.receiver, &field.owner, &field.name)?;
                Operand::of_type(&field.result, Formula::Cell(index))
            }
            Action::Invoke(Dispatch::Virtual, called) if called.parameters.is_empty() => {
                let Operand::This = stack.pop()? else { return None };
                // A private method, or one that only its package sees, is not overridden by every namesake.
                let selected = self.classes.select(&self.receiver.name, called).ok()??;
                let named = self.classes.select(&called.owner, called).ok()??;
                if !named.is(access::PUBLIC | access::PROTECTED) && named.id.owner != selected.id.owner {
                    return None;
                }
                Operand::of_type(&called.result, self.method(called)?)
            }
            Action::Convert(PrimitiveType::Long) => {
                Some(Operand::Number(Formula::ToLong(Box::new(stack.pop()?.number()?))))
            }
            Action::Convert(PrimitiveType::Double) => {
                Some(Operand::Number(Formula::ToDouble(Box::new(stack.pop()?.number()?))))
            }
            Action::Arithmetic(operator) => {
                let [left, right] = pop_numbers(stack)?;
                Some(Operand::Number(binary(*operator, left, right)))
            }
            Action::Compare(_) => {
                let [left, right] = pop_numbers(stack)?;
                Some(Operand::Compared(left, right))
            }
            _ => None,
        }
    }
}

/// True where the jump is taken.
fn jump_test(jump: &Action, stack: &mut Vec<Operand>) -> Option<Formula> {
    if let Action::IfInts(operator, _) = jump {
        let [left, right] = pop_numbers(stack)?;
        return Some(binary(*operator, left, right));
    }
    let against = |operator, formula, value| Some(binary(operator, formula, Formula::Constant(value)));
    match (jump, stack.pop()?) {
        (Action::IfZero(operator, _), Operand::Compared(left, right)) => Some(binary(*operator, left, right)),
        (Action::IfZero(operator, _), Operand::Number(number)) => against(*operator, number, Value::Int(0)),
        (Action::IfZero(operator, _), Operand::Boolean(truth)) => {
            against(*operator, truth, Value::Bool(false))
        }
        (Action::IfNull(true, _), Operand::Reference(held)) => against(Operator::Equal, held, Value::Null),
        (Action::IfNull(false, _), Operand::Reference(held)) => {
            against(Operator::NotEqual, held, Value::Null)
        }
        _ => None,
    }
}

fn result(returned: Operand, result_type: &str) -> Option<Formula> {
    match (returned, result_type) {
        // The JVM has no boolean constants.
        (Operand::Number(Formula::Constant(Value::Int(bit))), "boolean") => {
            Some(Formula::Constant(Value::Bool(bit & 1 == 1)))
        }
        (Operand::Number(formula), "byte" | "short" | "int" | "long" | "double") => Some(formula),
        (Operand::Boolean(formula), "boolean") => Some(formula),
        (Operand::Reference(formula), _) => Some(formula),
        _ => None,
    }
}

fn constant(number: Primitive) -> Option<Formula> {
    match number {
        Primitive::Int(number) => Some(Formula::Constant(Value::Int(number))),
        Primitive::Long(number) => Some(Formula::Constant(Value::Long(number))),
        Primitive::Double(number) => Some(Formula::Constant(Value::Double(number))),
        _ => None,
    }
}

fn pop_numbers(stack: &mut Vec<Operand>) -> Option<[Formula; 2]> {
    let right = stack.pop()?.number()?;
    let left = stack.pop()?.number()?;
    Some([left, right])
}

fn binary(operator: Operator, left: Formula, right: Formula) -> Formula {
    Formula::Binary(operator, Box::new([left, right]))
}
