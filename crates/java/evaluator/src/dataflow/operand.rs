//! A value on the operand stack, with what flowed into it.

use wavestep_dataflow::{Input, Role};
use wavestep_model::{ArcStr, ObjectId, Value};

use crate::interpreter::export::text_value;
use crate::value::{Identity, JValue};

#[derive(Clone, Default)]
pub struct Operand {
    /// None if it is not known.
    pub value: Option<JValue>,
    /// The same as the recording has it, if it was read from there.
    pub recorded: Option<Value>,
    pub reads: Vec<Read>,
    /// Whether it is just what its one read gave.
    pub is_copy: bool,
    pub making: Option<Making>,
    /// The recorded collection that it is an unrecorded view, iterator or stream of.
    pub backing: Option<Backing>,
    /// The library's call that gave it, by its index. That learns its result if the recording has it later.
    pub given_by: Option<usize>,
    /// Whether it is a lambda, or holds one as a stream does.
    pub has_function: bool,
    /// The recorded objects that a reference to a method is bound to.
    pub bound: Vec<ObjectId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Making {
    /// Its constructor is still to be called. It was made by the instruction of this index.
    Blank(usize),
    /// The array of this index among those that the statement has made.
    Array(usize),
}

#[derive(Clone)]
pub struct Backing {
    pub object: ObjectId,
    pub text: ArcStr,
    /// For the iterator of a `for`, the step that made it.
    pub loop_start: Option<wavestep_dataflow::StepInfo>,
}

#[derive(Clone)]
pub enum Read {
    Input(Input),
    /// All that the library's call of this index depends on, which is known only at the statement's end.
    Call(usize, Role),
}

impl Read {
    pub fn as_role(&self, role: Role) -> Self {
        match self {
            Self::Input(input) => Self::Input(input.as_role(role)),
            Self::Call(call, own) => Self::Call(*call, role.max(*own)),
        }
    }
}

impl Operand {
    pub fn constant(value: JValue) -> Self {
        Self { value: Some(value), ..Self::default() }
    }

    /// One that is worked out from others.
    pub fn from(value: Option<JValue>, operands: impl IntoIterator<Item = Operand>) -> Self {
        Self {
            value,
            reads: operands.into_iter().flat_map(|operand| operand.reads).collect(),
            ..Self::default()
        }
    }

    pub fn reads_as(&self, role: Role) -> impl Iterator<Item = Read> {
        self.reads.iter().map(move |read| read.as_role(role))
    }

    pub fn int(&self) -> Option<i32> {
        Some(self.value.as_ref()?.as_primitive()?.int())
    }

    pub fn object(&self) -> Option<ObjectId> {
        if let Some(JValue::Recorded(id)) = self.value { Some(id) } else { None }
    }

    pub fn is_null(&self) -> Option<bool> {
        match &self.value {
            Some(value) => Some(value.is_null()),
            None if self.making.is_some() || self.backing.is_some() || self.has_function => Some(false),
            None => None,
        }
    }

    /// As a recording would have it, if that is known.
    pub fn as_recorded(&self) -> Option<Value> {
        if self.recorded.is_some() {
            return self.recorded.clone();
        }
        Some(match self.value.as_ref()? {
            JValue::Null => Value::Null,
            JValue::Recorded(id) | JValue::Text(_, Identity::Recorded(id)) => Value::Object(*id),
            JValue::Primitive(primitive) | JValue::Boxed(primitive, _) => primitive.to_value(),
            JValue::Text(units, _) => text_value(units),
            _ => return None,
        })
    }

    /// False only if it is known to be something else.
    pub fn may_be(&self, recorded: &Value) -> bool {
        use crate::primitive::Primitive;
        match (&self.value, recorded) {
            (_, Value::Unknown) | (None, _) => true,
            (Some(JValue::Recorded(own)), other) => *other == Value::Object(*own),
            (Some(JValue::Null), other) => *other == Value::Null,
            (Some(_), Value::Null) => false,
            (Some(JValue::Text(units, _)), Value::Text(text)) => {
                text.encode_utf16().eq(units.iter().copied())
            }
            (Some(own), other) => match (own.as_primitive(), Primitive::of(other)) {
                (Some(own), Some(other)) => own.promoted().equals(other.promoted()),
                _ => true,
            },
        }
    }
}
