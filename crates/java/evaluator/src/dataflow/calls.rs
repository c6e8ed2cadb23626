//! Follows calls of recorded methods: each argument to its parameter, and the result from its `return`.

use std::sync::Arc;

use wavestep_dataflow::{Doing, FactKind, Role, Source};
use wavestep_model::{Event, FunctionId, Moment, Value};

use super::operand::{Making, Operand, Read};
use super::run::{Going, Run, Stop};
use super::texts::is_boxing;
use crate::classes::MemberName;
use crate::classes::linked::{CallSite, Dispatch};
use crate::primitive::PrimitiveType;
use crate::value::JValue;

/// What is known of the method that a call runs.
enum Callee {
    /// It has this name, and is recorded unless its class was left out.
    Named(String),
    Library,
    Unknown,
}

impl<'r> Run<'r, '_, '_> {
    pub fn invoke(&mut self, dispatch: Dispatch, member: &'r Arc<MemberName>) -> Going {
        let has_receiver = dispatch != Dispatch::Static;
        let mut operands = self.pop_many(member.parameters.len() + usize::from(has_receiver))?;
        if has_receiver && member.name != "<init>" {
            self.dereference(&operands[0])?;
        }
        if is_boxing(member)
            && let Some(only) = operands.pop()
        {
            let value = only.value.as_ref().and_then(|value| match PrimitiveType::of_box(&member.result) {
                Some(kind) => Some(JValue::from(value.as_primitive()?.cast(kind)).boxed()),
                None => Some(value.stored_as(&member.result).ok()?.on_stack()),
            });
            self.stack.push(Operand { value, ..only });
            return Ok(());
        }
        let is_super = member.name == "<init>" && operands[0].making.is_none();
        let given = if is_super {
            operands[1..].iter().flat_map(|operand| operand.reads.clone()).collect()
        } else {
            Vec::new()
        };
        match self.find_call(dispatch, member, &operands)? {
            Some(index) => self.call_recorded(index, member, &operands, has_receiver)?,
            None => self.call_library(dispatch, member, operands, None)?,
        }
        if is_super { self.take_receiver(given) } else { Ok(()) }
    }

    fn callee(&mut self, dispatch: Dispatch, member: &MemberName, operands: &[Operand]) -> Going<Callee> {
        let classes = self.jvm.classes();
        let class = match (dispatch, operands.first()) {
            (Dispatch::Virtual, Some(Operand { value: Some(JValue::Recorded(id)), .. })) => {
                let Some((type_id, ..)) = self.reader()?.outline(&Value::Object(*id))? else {
                    return Ok(Callee::Unknown);
                };
                match classes.lambda(type_id) {
                    Some(lambda) if lambda.method == member.name.as_str() => {
                        return Ok(Callee::Named(lambda.name));
                    }
                    Some(_) => return Ok(Callee::Unknown),
                    None => classes.catalog[type_id].name.as_str(),
                }
            }
            (Dispatch::Virtual, Some(Operand { value: Some(JValue::Text(..) | JValue::Boxed(..)), .. })) => {
                return Ok(Callee::Library);
            }
            (Dispatch::Virtual, _) => return Ok(Callee::Unknown),
            _ => member.owner.as_str(),
        };
        Ok(match classes.select(class, member) {
            Ok(Some(method)) if !classes.functions(&method.id.owner).is_empty() => {
                Callee::Named(member.name.to_string())
            }
            Ok(_) => Callee::Library,
            Err(_) => Callee::Unknown,
        })
    }

    pub fn simple_name(&self, function: FunctionId) -> &str {
        self.flows.trace.catalog()[function].name.rsplit('.').next().unwrap_or_default()
    }

    /// The index of this instruction's own call among the events.
    fn find_call(
        &mut self,
        dispatch: Dispatch,
        member: &MemberName,
        operands: &[Operand],
    ) -> Going<Option<usize>> {
        let callee = self.callee(dispatch, member, operands)?;
        let catalog = self.flows.trace.catalog();
        let mut calls = self.upcoming().filter_map(|(index, doing)| match doing {
            Doing::Call(function) if self.simple_name(*function) != "<clinit>" => Some((index, *function)),
            _ => None,
        });
        let is_named = |function: FunctionId, name: &str| {
            self.simple_name(function) == name
                && (member.name != "<init>" || catalog[function].namespace == member.owner.as_str())
        };
        let found = match callee {
            Callee::Library => None,
            // The library's earlier calls may have called back before it.
            Callee::Named(name) if !self.calls.is_empty() => {
                calls.find(|(_, function)| is_named(*function, &name))
            }
            Callee::Named(name) => calls.next().filter(|(_, function)| is_named(*function, &name)),
            Callee::Unknown => calls.next().filter(|(_, function)| is_named(*function, &member.name)),
        };
        Ok(found.map(|(index, _)| index))
    }

    fn call_recorded(
        &mut self,
        index: usize,
        member: &MemberName,
        operands: &[Operand],
        has_receiver: bool,
    ) -> Going {
        let text = &self.description()?.text;
        self.absorb_until(index)?;
        let Some((called, Doing::Call(function))) = self.take() else { return Err(Stop::Contradicted) };
        let catalog = self.flows.trace.catalog().clone();
        let is_lambda = self.simple_name(function) != member.name;
        let receiver = if has_receiver { &operands[..1] } else { &[] };
        let reads = receiver.iter().flat_map(|receiver| receiver.reads_as(Role::Base)).collect();
        self.draft(FactKind::Event, text.clone(), Value::Absent, called, reads);

        let parameters = self
            .dataflow
            .method(function, &catalog)
            .map(|callee| callee.parameters.clone())
            .unwrap_or_default();
        if parameters.len() == operands.len() {
            for (part, (parameter, operand)) in (1..127).zip(parameters.iter().zip(operands)) {
                if parameter.is_none() {
                    let value = operand.as_recorded().unwrap_or(Value::Unknown);
                    let id = self.draft(
                        FactKind::Unrecorded,
                        "argument".into(),
                        value,
                        called,
                        operand.reads.clone(),
                    );
                    self.drafted(id).part = part;
                    self.drafted(id).is_copy = operand.is_copy;
                }
            }
        }
        loop {
            match self.peek() {
                Some(&Doing::Argument(variable, ref value)) => {
                    let value = value.clone();
                    // A lambda's body takes what it captured first, and then what it is given.
                    let from_end = parameters.iter().rev().position(|&parameter| parameter == Some(variable));
                    let given = &operands[usize::from(is_lambda && has_receiver)..];
                    let number = from_end.and_then(|from_end| given.len().checked_sub(from_end + 1));
                    let unsure = Operand::from(None, operands.to_vec());
                    let operand = match (number, from_end) {
                        (Some(number), _) => &given[number],
                        (None, Some(_)) => &Operand::from(None, receiver.to_vec()),
                        (None, None) => &unsure,
                    };
                    let moment = self.take_own(self.taken, operand, &value)?;
                    let id =
                        self.give(catalog[variable].name.as_str().into(), value, moment, operand, Vec::new());
                    self.drafted(id).part = 1 + number.unwrap_or(126).min(126) as u8;
                    self.drafted(id).is_sure = from_end.is_some();
                }
                Some(Doing::Returned(_) | Doing::Unwound) => break,
                // The stack overflowed before the callee's first step.
                Some(Doing::Own(Event::Throw(_))) => return Err(Stop::Contradicted),
                Some(_) => self.absorb_until(self.taken + 1)?,
                None => return Err(self.out_of_events()),
            }
        }
        if member.name == "<init>" && matches!(operands[0].making, Some(Making::Blank(_))) {
            self.name_made_object(&operands[0], called)?;
        }
        let Some((returned, Doing::Returned(result))) = self.take() else { return Err(Stop::Throws) };
        if member.result != "void" {
            let result = self.operand(text, result, &member.result, Source::Event(returned))?;
            self.stack.push(result);
        }
        Ok(())
    }

    /// Just before a constructor ends, its `this` tells which object `new` made.
    fn name_made_object(&mut self, blank: &Operand, called: Moment) -> Going {
        let step = self.step();
        let reader = self.reader()?;
        let catalog = reader.replay.catalog();
        let frame =
            reader.replay.frame(step.thread, step.depth + 1).filter(|frame| frame.frame.called == called);
        let this =
            frame.and_then(|frame| frame.assigned().find(|(variable, _)| catalog[*variable].name == "this"));
        let recorded = this.map(|(_, cell)| cell.value.clone());
        let value = if let Some(Value::Object(id)) = recorded { Some(JValue::Recorded(id)) } else { None };
        for made in self.stack.iter_mut().filter(|made| made.making == blank.making) {
            *made = Operand { value: value.clone(), recorded: recorded.clone(), ..Operand::default() };
        }
        Ok(())
    }

    /// Takes the write of a constructor's `this`, which comes when the constructor that it calls has returned.
    fn take_receiver(&mut self, mut reads: Vec<Read>) -> Going {
        let this = self.method.parameters.first().copied().flatten();
        let found = self.upcoming().find_map(|(index, doing)| match doing {
            Doing::Own(Event::Write(variable, value)) if Some(*variable) == this => {
                Some((index, value.clone()))
            }
            _ => None,
        });
        let Some((index, value)) = found else { return Ok(()) };
        let made = self.read("new", value.clone(), Source::Event(self.step().called));
        reads.push(made.as_role(Role::Base));
        let moment = self.take_own(index, &Operand { reads, ..Operand::default() }, &value)?;
        let this = Operand { reads: vec![made], is_copy: true, ..Operand::default() };
        let id = self.give("this".into(), value.clone(), moment, &this, Vec::new());
        self.drafted(id).part = 127;
        if let Value::Object(object) = value { self.add_early_fields(object) } else { Ok(()) }
    }

    pub fn call_site(&mut self, site: &'r CallSite, member: &'r Arc<MemberName>) -> Going {
        let operands = self.pop_many(member.parameters.len())?;
        let CallSite::Lambda(_, body) = site else {
            return self.call_library(Dispatch::Static, member, operands, Some(site));
        };
        let mut lambda = Operand { has_function: true, ..Operand::default() };
        if let Some(values) = operands.iter().map(|operand| operand.value.clone()).collect() {
            lambda.value = self.evaluate(|jvm| jvm.call_site(site, member, values))?;
        }
        let is_recorded = !self.jvm.classes().functions(&body.owner).is_empty();
        for (part, (captured, kind)) in (1..128).zip(operands.iter().zip(&member.parameters)) {
            // The stack has an int where the parameter will have a boolean or a char.
            let typed =
                captured.value.as_ref().and_then(|value| value.stored_as(kind).ok()).map(Operand::constant);
            let value = captured.recorded.clone().or_else(|| typed?.as_recorded()).unwrap_or(Value::Unknown);
            let id = self.draft(
                FactKind::Unrecorded,
                "captured".into(),
                value,
                self.now(),
                captured.reads.clone(),
            );
            self.drafted(id).part = part;
            self.drafted(id).is_copy = captured.is_copy;
            // A reference to a library's method reads and changes its receiver with no step to show it.
            if !is_recorded {
                lambda.reads.extend(captured.reads_as(Role::Base));
                lambda.bound.extend(captured.object());
            }
        }
        self.stack.push(lambda);
        Ok(())
    }
}
