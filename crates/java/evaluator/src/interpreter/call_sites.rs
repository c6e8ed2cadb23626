//! What `invokedynamic` does in the code that `javac` writes: joining strings, lambdas, records and switches on types.

use std::sync::Arc;

use wavestep_classfile::MemberRef;

use super::{Holds, Interpreter};
use crate::abrupt::{Abrupt, Completion};
use crate::classes::linked::{CallSite, Dispatch};
use crate::classes::{MemberName, simple_name};
use crate::library::{Function, recorded_comparator};
use crate::value::JValue;

impl Interpreter<'_, '_> {
    pub fn call_site(
        &mut self,
        site: &CallSite,
        member: &MemberName,
        mut arguments: Vec<JValue>,
    ) -> Completion {
        for (argument, parameter) in arguments.iter_mut().zip(&member.parameters) {
            *argument = argument.stored_as(parameter)?;
        }
        match (site, &arguments[..]) {
            (CallSite::Concatenate(parts), _) => {
                let mut arguments = arguments.iter();
                let mut text = Vec::new();
                for part in parts {
                    let part = part.as_ref().or_else(|| arguments.next()).ok_or_else(Abrupt::damaged)?;
                    self.append(&mut text, part)?;
                }
                Ok(text.into())
            }
            (CallSite::Lambda(dispatch, target), _) => {
                let lambda = Function::Compiled {
                    dispatch: *dispatch,
                    target: Arc::clone(target),
                    method: member.name.clone(),
                    captured: arguments,
                };
                self.make_function(&member.result, lambda)
            }
            (CallSite::RecordMethod(fields), [record]) if member.name == "toString" => {
                self.record_text(record, fields)
            }
            (CallSite::RecordMethod(fields), [record]) => {
                let mut hash: i32 = 0;
                for value in self.components(record, fields)? {
                    hash = hash.wrapping_mul(31).wrapping_add(self.hash_code(&value)?);
                }
                Ok(hash.into())
            }
            (CallSite::RecordMethod(fields), [record, other]) => {
                self.records_equal(record, other, fields).map(JValue::from)
            }
            (CallSite::TypeSwitch(labels), [subject, first]) => {
                self.first_fitting(labels, subject, first.int()?)
            }
            _ => Err(Abrupt::damaged()),
        }
    }

    /// A recorded lambda as one that the evaluation could have made. Anything else is given back as it is.
    pub fn callable(&mut self, value: &JValue) -> Completion {
        let &JValue::Recorded(id) = value else { return Ok(value.boxed()) };
        let outline = self.evaluator.reader().outline(&wavestep_model::Value::Object(id))?;
        let Some((type_id, ..)) = outline else { return Ok(value.clone()) };
        let Some(stored) = self.classes().lambda(type_id) else {
            let class = &self.outline(id)?.0.name;
            return Ok(recorded_comparator(self, value, class)?.unwrap_or_else(|| value.clone()));
        };
        self.spend(50 + (stored.factory.len() + stored.descriptor.len() + stored.owner.len()) / 8)?;
        let factory =
            MemberName::of(MemberRef { owner: "", name: &stored.method, descriptor: &stored.factory });
        let body = MemberName::of(MemberRef {
            owner: &stored.owner,
            name: &stored.name,
            descriptor: &stored.descriptor,
        });
        let (Some(factory), Some(body), Some(dispatch)) = (factory, body, Dispatch::of_handle(stored.kind))
        else {
            return Err(Abrupt::damaged());
        };
        let captured = (1..)
            .zip(&factory.parameters)
            .map(|(index, parameter)| self.cell(value, index, Holds::of(parameter)));
        let captured = captured.collect::<Completion<_>>()?;
        self.call_site(&CallSite::Lambda(dispatch, Arc::new(body)), &factory, captured)
    }

    fn components(&mut self, record: &JValue, fields: &[Arc<MemberName>]) -> Completion<Vec<JValue>> {
        self.spend(fields.len())?;
        let mut values = Vec::new();
        for field in fields {
            let index = self.field_index(record, &field.owner, &field.name)?;
            values.push(self.cell(record, index, Holds::of(&field.result))?);
        }
        Ok(values)
    }

    fn record_text(&mut self, record: &JValue, fields: &[Arc<MemberName>]) -> Completion {
        let mut text: Vec<u16> =
            format!("{}[", simple_name(&self.class_of(record)?)).encode_utf16().collect();
        for (index, (field, value)) in fields.iter().zip(self.components(record, fields)?).enumerate() {
            text.extend(format!("{}{}=", if index > 0 { ", " } else { "" }, field.name).encode_utf16());
            self.append(&mut text, &value)?;
        }
        text.extend("]".encode_utf16());
        Ok(text.into())
    }

    fn records_equal(
        &mut self,
        record: &JValue,
        other: &JValue,
        fields: &[Arc<MemberName>],
    ) -> Completion<bool> {
        if other.is_null() || self.class_of(record)? != self.class_of(other)? {
            return Ok(false);
        }
        if record != other {
            for (mine, theirs) in self.components(record, fields)?.iter().zip(self.components(other, fields)?)
            {
                if !self.objects_equal(mine, &theirs)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The index of the first label from `first` on that fits, -1 for null, or else the number of labels.
    fn first_fitting(&mut self, labels: &[JValue], subject: &JValue, first: i32) -> Completion {
        if subject.is_null() {
            return Ok((-1).into());
        }
        self.spend(labels.len())?;
        for (index, label) in labels.iter().enumerate().skip(first.max(0) as usize) {
            let fits = match label {
                JValue::Class(class) if Holds::of(class) != Holds::Reference => {
                    return Err(Abrupt::unsupported("switch"));
                }
                JValue::Class(class) => self.is_instance(subject, class)?,
                JValue::Primitive(number) => {
                    subject.as_primitive().is_some_and(|own| own.long() == number.long())
                }
                _ => self.objects_equal(label, subject)?,
            };
            if fits {
                return Ok(index.into());
            }
        }
        Ok(labels.len().into())
    }
}
