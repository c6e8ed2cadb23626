//! Functions that only return a part of a variable, such as `box["size"]`. A search reads that part from the
//! recording, which is quicker than running the function.
//! Invariant: it gives what the function would, or nothing.

use std::collections::HashMap;

use wavestep_expressions::{Evaluator, Node};
use wavestep_model::{Shape, Value};
use wavestep_vm::tree::{Action, Form, Function, Slot, Statement, Unit};
use wavestep_vm::{Kind, Operator};

use crate::types::Type;

pub struct Accessor {
    /// The shape of its only parameter, if it has one.
    parameter: Option<Shape>,
    start: Slot,
    keys: Vec<Value>,
    /// What it makes sure that its result is.
    expected: Option<Kind>,
}

/// By name. A name with overloads has none.
pub fn accessors(unit: &Unit) -> HashMap<String, Option<Accessor>> {
    let mut all = HashMap::new();
    for function in &unit.functions {
        let is_overloaded = all.contains_key(&function.name);
        all.insert(function.name.clone(), if is_overloaded { None } else { Accessor::of(function) });
    }
    all
}

impl Accessor {
    fn of(function: &Function) -> Option<Self> {
        let [Statement::Simple(_, Action::Return(Some(result)))] = &function.body[..] else { return None };
        let parameter = match &function.locals[..function.parameters] {
            _ if function.library => return None,
            [] => None,
            [only] if only.type_name == Type::Map.name() => Some(Shape::Map),
            [only] if only.type_name == Type::List.name() => Some(Shape::List),
            _ => return None,
        };
        let (path, expected) = match &result.form {
            Form::Expect { value, kind, .. } => (&value.form, Some(*kind)),
            other => (other, None),
        };
        let (first, links) = match path {
            Form::Chain(first, links) => (&first.form, &links[..]),
            other => (other, &[][..]),
        };
        let &Form::Variable(start) = first else { return None };
        let keys = links.iter().map(|link| match &link.right.form {
            _ if link.operator != Operator::Index => None,
            Form::Text(text) => Some(Value::Text(text.into())),
            Form::Number(number) => Some(Value::Double(*number)),
            _ => None,
        });
        Some(Self { parameter, start, keys: keys.collect::<Option<_>>()?, expected })
    }

    /// None unless all goes well and the result is a number or a boolean. The function itself then tells the rest.
    pub fn call(&self, arguments: &mut [Node], evaluator: &mut Evaluator) -> Option<Value> {
        let argument = match (arguments, self.parameter) {
            ([], None) => None,
            ([argument], Some(wanted)) => {
                let value = evaluator.evaluate(argument).ok()?.value;
                let (_, shape, _) = evaluator.reader().outline(&value).ok()??;
                if shape != wanted {
                    return None;
                }
                Some(value)
            }
            _ => return None,
        };
        let mut value = match self.start {
            Slot::Local(_) => argument?,
            Slot::Global(global) => {
                let variable = *evaluator.replay().catalog().globals().get(global)?;
                evaluator.reader().global(variable).value.clone()
            }
        };
        for key in &self.keys {
            value = evaluator.index(&value, key.clone()).ok()?.value;
        }
        match (&value, self.expected) {
            (Value::Double(_), None | Some(Kind::Number)) | (Value::Bool(_), None | Some(Kind::Bool)) => {
                Some(value)
            }
            _ => None,
        }
    }
}
