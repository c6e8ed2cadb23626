//! The calls that people type into a condition, answered from recorded state.

use wavestep_model::{Shape, Value};

use crate::Fault;
use crate::evaluate::{Evaluator, Found};
use crate::fault::kind_of;
use crate::operators::{absolute_in, floor, is_same};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Length,
    IsEmpty,
    Get,
    Contains,
    Equals,
    EqualsIgnoringCase,
    StartsWith,
    EndsWith,
    Name,
    Abs,
    Floor,
}

/// Collections are compared to this depth.
const DEEPEST_COMPARISON: usize = 16;

impl Builtin {
    pub fn function(name: &str, arguments: usize) -> Option<Self> {
        Some(match (name, arguments) {
            ("len", 1) => Self::Length,
            ("has" | "contains", 2) => Self::Contains,
            ("abs", 1) => Self::Abs,
            ("floor", 1) => Self::Floor,
            _ => return None,
        })
    }

    pub fn method(name: &str, arguments: usize) -> Option<Self> {
        Some(match (name.to_ascii_lowercase().as_str(), arguments) {
            ("length" | "size", 0) => Self::Length,
            ("isempty", 0) => Self::IsEmpty,
            ("name", 0) => Self::Name,
            ("get" | "charat", 1) => Self::Get,
            ("contains" | "containskey", 1) => Self::Contains,
            ("equals", 1) => Self::Equals,
            ("equalsignorecase", 1) => Self::EqualsIgnoringCase,
            ("startswith", 1) => Self::StartsWith,
            ("endswith", 1) => Self::EndsWith,
            _ => return None,
        })
    }

    fn display_name(self) -> &'static str {
        match self {
            Self::Length => "size",
            Self::IsEmpty => "isEmpty",
            Self::Get => "get",
            Self::Contains => "contains",
            Self::Equals => "equals",
            Self::EqualsIgnoringCase => "equalsIgnoreCase",
            Self::StartsWith => "startsWith",
            Self::EndsWith => "endsWith",
            Self::Name => "name",
            Self::Abs => "abs",
            Self::Floor => "floor",
        }
    }
}

impl Evaluator<'_> {
    /// `given` is absent for one that takes no argument.
    pub fn builtin(&mut self, builtin: Builtin, subject: Value, given: Value) -> Result<Found, Fault> {
        let subject = self.reader().plain(subject)?;
        let argument = self.reader().plain(given.clone())?;
        let shape = self.shape(&subject)?;
        let truth = match (builtin, &subject, &argument) {
            (_, Value::Unknown, _) | (_, _, Value::Unknown) => return Err(Fault::Unknown),
            (Builtin::Equals, ..) if subject != Value::Null => self.equals(&subject, &argument, 0)?,
            // A class of the program's own may mean anything by `size` or `get`.
            _ if shape == Some(Shape::Record) => {
                return Err(Fault::NeedsProgram(builtin.display_name().into()));
            }
            (Builtin::Length, ..) => return self.length(&subject).map(Found::from),
            (Builtin::IsEmpty, ..) => is_same(&self.length(&subject)?, &Value::Int(0), false),
            (Builtin::Get, ..) => match self.index(&subject, given) {
                Err(Fault::NoKey(_)) => {
                    return self.require_comparable(&argument).map(|()| Value::Null.into());
                }
                found => return found,
            },
            (Builtin::Contains, &Value::Object(id), _) if shape != Some(Shape::List) => {
                self.require_comparable(&argument)?;
                let is_there = self.reader().entry(id, &argument)?.is_some();
                if !is_there && self.reader().has_unknown_key(id)? {
                    return Err(Fault::Unknown);
                }
                is_there
            }
            (Builtin::Contains, Value::Object(_), _) => self.has_element(&subject, &argument)?,
            (Builtin::Contains, Value::Text(text), Value::Text(part)) => text.contains(part.as_str()),
            (Builtin::StartsWith, Value::Text(text), Value::Text(part)) => text.starts_with(part.as_str()),
            (Builtin::EndsWith, Value::Text(text), Value::Text(part)) => text.ends_with(part.as_str()),
            (Builtin::EqualsIgnoringCase, Value::Text(_), _) => is_same(&subject, &argument, true),
            (Builtin::Name, Value::Symbol(name), _) => return Ok(Value::Text(name.clone()).into()),
            (Builtin::Floor, ..) if let Some(result) = floor(&subject) => return Ok(result.into()),
            (Builtin::Abs, ..) => return absolute_in(&subject, &self.now.catalog().dialect).map(Found::from),
            _ => return Err(Fault::Operand(builtin.display_name(), kind_of(&subject))),
        };
        Ok(Value::Bool(truth).into())
    }

    fn shape(&mut self, value: &Value) -> Result<Option<Shape>, Fault> {
        match (value, self.reader().outline(value)?) {
            (Value::Object(_), None) => Err(Fault::Unknown),
            (_, outline) => Ok(outline.map(|(_, shape, _)| shape)),
        }
    }

    /// Whether a map has an object as a key depends on that object's own idea of equality.
    fn require_comparable(&mut self, key: &Value) -> Result<(), Fault> {
        if self.shape(key)?.is_some() { Err(Fault::NeedsProgram("equals".into())) } else { Ok(()) }
    }

    pub fn length(&mut self, value: &Value) -> Result<Value, Fault> {
        let length = match (value, self.reader().outline(value)?) {
            (Value::Text(text), _) if self.now.catalog().dialect.text_is_utf16 => text.encode_utf16().count(),
            (Value::Text(text), _) => text.chars().count(),
            (_, Some((_, Shape::List | Shape::Map | Shape::Set, size))) => size,
            (Value::Object(_) | Value::Unknown, None) => return Err(Fault::Unknown),
            _ => return Err(Fault::Operand("length", kind_of(value))),
        };
        let dialect = &self.now.catalog().dialect;
        Ok(match (dialect.numbers_are_floats, dialect.integers_are_32_bit) {
            (true, _) => Value::Double(length as f64),
            (_, true) => Value::Int(length as i32),
            _ => Value::Long(length as i64),
        })
    }

    fn has_element(&mut self, list: &Value, wanted: &Value) -> Result<bool, Fault> {
        // A language with no methods has no `equals`, and compares its collections by identity.
        let by_identity = self.now.catalog().dialect.receiver.is_none();
        let mut has_unknown = false;
        for child in self.reader().children(list, 0, usize::MAX)? {
            let element = self.reader().plain(child.cell.value)?;
            if element == Value::Unknown {
                has_unknown = true;
                continue;
            }
            let is_it = if by_identity {
                is_same(&element, wanted, false)
            } else {
                self.equals(&element, wanted, 0)?
            };
            if is_it {
                return Ok(true);
            }
        }
        if has_unknown { Err(Fault::Unknown) } else { Ok(false) }
    }

    fn equals(&mut self, left: &Value, right: &Value, depth: usize) -> Result<bool, Fault> {
        if *left == Value::Unknown || *right == Value::Unknown {
            return Err(Fault::Unknown);
        }
        if is_same(left, right, false) {
            return Ok(true);
        }
        match (self.shape(left)?, self.shape(right)?) {
            (Some(Shape::List), Some(Shape::List)) if depth < DEEPEST_COMPARISON => {}
            (Some(_), Some(_)) => return Err(Fault::NeedsProgram("equals".into())),
            _ => return Ok(false),
        }
        let mut reader = self.reader();
        let left = reader.children(left, 0, usize::MAX)?;
        let right = reader.children(right, 0, usize::MAX)?;
        if left.len() != right.len() {
            return Ok(false);
        }
        for (left, right) in left.into_iter().zip(right) {
            let left = self.reader().plain(left.cell.value)?;
            let right = self.reader().plain(right.cell.value)?;
            if !self.equals(&left, &right, depth + 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
