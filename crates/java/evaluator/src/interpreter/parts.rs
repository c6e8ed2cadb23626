//! The cells of the JDK's objects, by the names that the table of layouts gives them.

use wavestep_java_common::layouts::jdk_layout;
use wavestep_model::ArcStr;

use super::{Content, Holds, Interpreter};
use crate::abrupt::{Abrupt, Completion};
use crate::library::opaque;
use crate::primitive::PrimitiveType;
use crate::value::JValue;

impl Interpreter<'_, '_> {
    /// The error is for an object that was recorded by its class alone.
    fn part_index(&mut self, object: &JValue, name: &str) -> Completion<usize> {
        let class = self.class_of(object)?;
        let index = match object {
            JValue::Recorded(id) => self
                .outline(*id)?
                .0
                .fields
                .iter()
                .position(|field| field.trim_start_matches("super$") == name),
            _ => {
                jdk_layout(&class).and_then(|layout| layout.cell_names().iter().position(|cell| cell == name))
            }
        };
        index.ok_or_else(|| opaque(&class))
    }

    pub fn part(&mut self, object: &JValue, name: &str) -> Completion {
        let index = self.part_index(object, name)?;
        self.cell(object, index, Holds::Reference)
    }

    /// One that the JDK declares as a primitive.
    pub fn primitive_part(&mut self, object: &JValue, name: &str) -> Completion {
        Ok(self.part(object, name)?.primitive()?.into())
    }

    pub fn int_part(&mut self, object: &JValue, name: &str) -> Completion<i32> {
        Ok(self.part(object, name)?.widened(PrimitiveType::Int)?.int())
    }

    /// One that is recorded as a symbol, such as the text of a path or the state of a future.
    pub fn symbol_part(&mut self, object: &JValue, name: &str) -> Completion<ArcStr> {
        match self.part(object, name)? {
            JValue::Constant(text) => Ok(text),
            _ => Err(Abrupt::damaged()),
        }
    }

    pub fn set_part(&mut self, object: &JValue, name: &str, value: impl Into<JValue>) -> Completion<()> {
        let index = self.part_index(object, name)?;
        self.set_cell(object, index, value.into())
    }

    /// An object of one of the table's classes, with all its cells in order. A symbol is a [`JValue::Constant`].
    pub fn make_with_parts(&mut self, class: &str, parts: Vec<JValue>) -> Completion {
        self.spend(8 + 2 * parts.len())?;
        Ok(self.scratch.make(class, Content::Cells(parts)))
    }

    /// Whether the other is of the same class, and has equal parts of these names.
    pub fn has_equal_parts(&mut self, own: &JValue, other: &JValue, names: &[&str]) -> Completion<bool> {
        if other.is_null() || self.class_of(other)? != self.class_of(own)? {
            return Ok(false);
        }
        for name in names {
            let are_equal = match (self.part(own, name)?, self.part(other, name)?) {
                (JValue::Constant(mine), JValue::Constant(theirs)) => mine == theirs,
                (mine, theirs) => crate::library::deep_equals(self, &mine, &theirs)?,
            };
            if !are_equal {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
