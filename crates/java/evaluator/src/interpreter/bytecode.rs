//! Runs a method's bytecode. Nothing has verified it, so each instruction checks its own operands.

use wavestep_expressions::{Fault, Operator};
use wavestep_model::Value;

use super::invoke::Called;
use super::{Holds, Interpreter, too_deep};
use crate::abrupt::{Abrupt, Completion};
use crate::classes::linked::{Action, Dispatch, LinkedCode};
use crate::classes::{MemberName, MethodInfo};
use crate::library;
use crate::primitive::{Primitive, PrimitiveType};
use crate::value::JValue;

const MOST_FRAMES: usize = 10_000;

/// One call of a method.
struct Activation<'a> {
    code: &'a LinkedCode,
    /// The index of the instruction after the one that is running.
    next: usize,
    locals: Vec<JValue>,
    stack: Vec<JValue>,
}

/// Where to go after an instruction.
enum Transfer<'a> {
    Onward,
    Call(&'a MethodInfo, Vec<JValue>),
    Return(JValue),
}

impl<'a> Interpreter<'a, '_> {
    /// Runs a method to its end. The arguments start with the receiver, if there is one.
    pub fn run(&mut self, method: &'a MethodInfo, arguments: Vec<JValue>) -> Completion {
        let result = self.nested(|jvm| {
            let mut frames = vec![jvm.activate(method, arguments)?];
            loop {
                let frame = frames.last_mut().ok_or_else(Abrupt::damaged)?;
                match jvm.execute(frame) {
                    Ok(Transfer::Onward) => {}
                    Ok(Transfer::Call(..)) if frames.len() == MOST_FRAMES => return Err(too_deep()),
                    Ok(Transfer::Call(method, arguments)) => frames.push(jvm.activate(method, arguments)?),
                    Ok(Transfer::Return(value)) => {
                        frames.pop();
                        match frames.last_mut() {
                            Some(caller) => caller.push(value),
                            None => return Ok(value),
                        }
                    }
                    Err(abrupt) => jvm.unwind(&mut frames, abrupt)?,
                }
            }
        })?;
        result.stored_as(&method.id.result)
    }

    fn activate(&mut self, method: &'a MethodInfo, arguments: Vec<JValue>) -> Completion<Activation<'a>> {
        let code = method.code().ok_or_else(|| Abrupt::unsupported(&method.id.name))?;
        self.spend(code.locals)?;
        let mut locals = Vec::with_capacity(code.locals);
        for argument in arguments {
            let is_wide = words(&argument) == 2;
            locals.push(argument.on_stack());
            if is_wide {
                locals.push(JValue::Void);
            }
        }
        locals.resize(code.locals, JValue::Void);
        Ok(Activation { code, next: 0, locals, stack: Vec::new() })
    }

    /// Goes to the handler of an exception. The error is the exception again, if there is none.
    fn unwind(&mut self, frames: &mut Vec<Activation>, abrupt: Abrupt) -> Completion<()> {
        let exception = match &abrupt {
            Abrupt::Fault(_) => return Err(abrupt),
            Abrupt::Thrown(exception) => exception.clone(),
            Abrupt::Raised(class, _) => library::raised(self, class),
        };
        while let Some(frame) = frames.last_mut() {
            let code = frame.code;
            self.spend(code.handlers.len())?;
            for handler in
                code.handlers.iter().filter(|handler| handler.covers.contains(&frame.next.wrapping_sub(1)))
            {
                let catches = match &handler.catches {
                    Some(class) => self.catches(class, &exception, &abrupt)?,
                    None => true,
                };
                if catches {
                    frame.stack = vec![exception];
                    frame.next = handler.target;
                    return Ok(());
                }
            }
            frames.pop();
        }
        Err(abrupt)
    }

    fn catches(&mut self, class: &str, exception: &JValue, abrupt: &Abrupt) -> Completion<bool> {
        // Some of the JDK's lists and strings throw the subclass for an array's index, and which differs by release.
        if matches!(abrupt, Abrupt::Raised("java.lang.IndexOutOfBoundsException", _))
            && class == "java.lang.ArrayIndexOutOfBoundsException"
        {
            return Err(Abrupt::untold("JDKs differ on which exception a list throws for a bad index"));
        }
        self.is_instance(exception, class)
    }

    fn execute(&mut self, frame: &mut Activation<'a>) -> Completion<Transfer<'a>> {
        self.spend(1)?;
        let action = frame.code.actions.get(frame.next).ok_or_else(Abrupt::damaged)?;
        frame.next += 1;
        let result = match action {
            Action::Push(value) => value.clone(),
            Action::Load(slot) => frame.local(*slot)?.clone(),
            Action::Store(slot) => {
                *frame.local(*slot)? = frame.pop()?;
                JValue::Void
            }
            Action::Increment(slot, amount) => {
                *frame.local(*slot)? = frame.local(*slot)?.int()?.wrapping_add(*amount).into();
                JValue::Void
            }
            Action::Pop { .. } | Action::Duplicate { .. } | Action::Swap => frame.shuffle(action)?.into(),
            Action::Arithmetic(operator) => {
                let [left, right] = frame.pop_pair()?;
                self.arithmetic(*operator, left.primitive()?, right.primitive()?)?.into()
            }
            Action::Negate => frame.pop()?.primitive()?.negated().into(),
            Action::Convert(to) => frame.pop()?.primitive()?.cast(*to).into(),
            Action::Compare(unordered) => {
                let [left, right] = frame.pop_pair()?;
                let order = match (left.primitive()?, right.primitive()?) {
                    (Primitive::Long(left), Primitive::Long(right)) => Some(left.cmp(&right)),
                    (left, right) => left.double().partial_cmp(&right.double()),
                };
                order.map_or(*unordered, |order| order as i32).into()
            }
            Action::IfZero(..) | Action::IfInts(..) | Action::IfSame(..) | Action::IfNull(..) => {
                frame.next = self.branch(frame, action)?.unwrap_or(frame.next);
                JValue::Void
            }
            Action::Goto(target) => {
                frame.next = *target;
                JValue::Void
            }
            Action::Switch(default, cases) => {
                let key = frame.pop()?.int()?;
                frame.next =
                    cases.binary_search_by_key(&key, |case| case.0).map_or(*default, |index| cases[index].1);
                JValue::Void
            }
            Action::Return { has_value } => {
                return Ok(Transfer::Return(if *has_value { frame.pop()? } else { JValue::Void }));
            }
            Action::Invoke(dispatch, member) => return self.invoke_from(frame, *dispatch, member),
            Action::Dynamic(site, member) => {
                let arguments = frame.pop_many(member.parameters.len())?;
                self.call_site(site, member, arguments)?
            }
            Action::Throw => return Err(Abrupt::Thrown(frame.pop()?.non_null()?.clone())),
            _ => self.execute_on_objects(frame, action)?,
        };
        frame.push(result);
        Ok(Transfer::Onward)
    }

    /// Returns what to push.
    fn execute_on_objects(&mut self, frame: &mut Activation, action: &Action) -> Completion {
        Ok(match action {
            Action::LoadElement => {
                let [array, index] = frame.pop_pair()?;
                self.element(&array, index.int()?)?
            }
            Action::StoreElement => {
                let value = frame.pop()?;
                let [array, index] = frame.pop_pair()?;
                self.set_element(&array, index.int()?, &value)?.into()
            }
            Action::Length => self.length(&frame.pop()?)?.into(),
            Action::GetStatic(field) => self.static_field(&field.owner, &field.name)?,
            Action::PutStatic(field) => {
                let value = frame.pop()?.stored_as(&field.result)?;
                self.set_static_field(&field.owner, &field.name, value)?.into()
            }
            Action::GetField(field) => {
                let object = frame.pop()?;
                let index = self.field_index(&object, &field.owner, &field.name)?;
                self.cell(&object, index, Holds::of(&field.result))?
            }
            Action::PutField(field) => {
                let [object, value] = frame.pop_pair()?;
                let index = self.field_index(&object, &field.owner, &field.name)?;
                self.set_cell(&object, index, value.stored_as(&field.result)?)?.into()
            }
            Action::New(class) => {
                self.initialise_class(class)?;
                self.allocate(class)?
            }
            Action::NewArray(class, dimensions) => {
                let lengths =
                    frame.pop_many(*dimensions)?.iter().map(JValue::int).collect::<Completion<Vec<_>>>()?;
                self.new_array(class, &lengths)?
            }
            Action::Cast(class) => {
                let value = frame.pop()?;
                self.check_cast(&value, class)?;
                value
            }
            Action::InstanceOf(class) => {
                let value = frame.pop()?;
                (!value.is_null() && self.is_instance(&value, class)?).into()
            }
            Action::Monitor => frame.pop()?.non_null().map(|_| JValue::Void)?,
            _ => return Err(Abrupt::declined("the code has an instruction that only a JVM can run")),
        })
    }

    /// Where a conditional jump goes, if it is taken.
    fn branch(&mut self, frame: &mut Activation, action: &Action) -> Completion<Option<usize>> {
        let (is_taken, target) = match *action {
            Action::IfZero(test, target) => (holds(test, frame.pop()?.int()?, 0), target),
            Action::IfInts(test, target) => {
                let [left, right] = frame.pop_pair()?;
                (holds(test, left.int()?, right.int()?), target)
            }
            Action::IfSame(wanted, target) => {
                let [left, right] = frame.pop_pair()?;
                (self.is_same(&left, &right)? == wanted, target)
            }
            Action::IfNull(wanted, target) => (frame.pop()?.is_null() == wanted, target),
            _ => return Ok(None),
        };
        Ok(is_taken.then_some(target))
    }

    fn invoke_from(
        &mut self,
        frame: &mut Activation,
        dispatch: Dispatch,
        member: &MemberName,
    ) -> Completion<Transfer<'a>> {
        let mut arguments =
            frame.pop_many(member.parameters.len() + usize::from(dispatch != Dispatch::Static))?;
        if member.name == "<init>"
            && self.classes().is_library(&member.owner)
            && let Some(blank) = arguments.first()
            && self.class_of(blank)? == member.owner
        {
            // The library makes its objects whole, so the one that `new` pushed only kept their place.
            let blank = arguments.remove(0);
            let made = self.invoke(Dispatch::Construct, member, arguments)?;
            self.spend(frame.stack.len() + frame.locals.len())?;
            for place in frame.stack.iter_mut().chain(&mut frame.locals).filter(|value| **value == blank) {
                *place = made.clone();
            }
            return Ok(Transfer::Onward);
        }
        match self.begin_call(dispatch, member, arguments)? {
            Called::Returned(value) => frame.push(value),
            Called::Enters(method, arguments) => return Ok(Transfer::Call(method, arguments)),
        }
        Ok(Transfer::Onward)
    }

    /// Any operator but `&&` and `||`. The common ones are Java's own.
    pub fn operate(
        &mut self,
        operator: Operator,
        left: Primitive,
        right: Primitive,
    ) -> Result<Primitive, Fault> {
        let result: Value = self.evaluator.apply(operator, &left.to_value(), &right.to_value())?;
        Primitive::of(&result).ok_or(Fault::Unknown)
    }

    pub fn arithmetic(
        &mut self,
        operator: Operator,
        left: Primitive,
        right: Primitive,
    ) -> Completion<Primitive> {
        self.operate(operator, left, right).map_err(|fault| match fault {
            Fault::DivisionByZero => Abrupt::arithmetic("/ by zero"),
            _ => Abrupt::damaged(),
        })
    }
}

pub fn holds(test: Operator, left: i32, right: i32) -> bool {
    match test {
        Operator::Equal => left == right,
        Operator::NotEqual => left != right,
        Operator::Less => left < right,
        Operator::LessOrEqual => left <= right,
        Operator::Greater => left > right,
        _ => left >= right,
    }
}

fn words(value: &JValue) -> usize {
    match value {
        JValue::Primitive(primitive)
            if matches!(primitive.kind(), PrimitiveType::Long | PrimitiveType::Double) =>
        {
            2
        }
        _ => 1,
    }
}

impl Activation<'_> {
    fn push(&mut self, value: JValue) {
        if !matches!(value, JValue::Void) {
            self.stack.push(value.on_stack());
        }
    }

    fn pop(&mut self) -> Completion {
        self.stack.pop().ok_or_else(Abrupt::damaged)
    }

    fn pop_pair(&mut self) -> Completion<[JValue; 2]> {
        let second = self.pop()?;
        Ok([self.pop()?, second])
    }

    fn pop_many(&mut self, count: usize) -> Completion<Vec<JValue>> {
        let first = self.stack.len().checked_sub(count).ok_or_else(Abrupt::damaged)?;
        Ok(self.stack.split_off(first))
    }

    fn local(&mut self, slot: usize) -> Completion<&mut JValue> {
        self.locals.get_mut(slot).ok_or_else(Abrupt::damaged)
    }

    /// The index of the lowest of the entries that make up the top words of the stack.
    fn below(&self, mut count: usize) -> Completion<usize> {
        let mut index = self.stack.len();
        while count > 0 {
            index = index.checked_sub(1).ok_or_else(Abrupt::damaged)?;
            count = count.saturating_sub(words(&self.stack[index]));
        }
        Ok(index)
    }

    fn shuffle(&mut self, action: &Action) -> Completion<()> {
        match *action {
            Action::Pop { words } => self.stack.truncate(self.below(words)?),
            Action::Duplicate { words, under } => {
                let copied = self.stack[self.below(words)?..].to_vec();
                let place = self.below(words + under)?;
                self.stack.splice(place..place, copied);
            }
            _ => {
                let [lower, upper] = self.pop_pair()?;
                self.stack.extend([upper, lower]);
            }
        }
        Ok(())
    }
}
