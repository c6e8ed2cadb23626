//! Reflection, on the classes whose files or whose `Class` objects are in the recording.

mod annotations;
mod classes;
mod generics;
mod members;

use wavestep_expressions::simple_name;

pub use self::annotations::{annotation_element, is_made as is_made_annotation};
pub use self::classes::{array_class, binary_name, modifier_bit, modifier_class, of_class};
pub use self::members::accessing;
use super::LibraryCall;
use crate::abrupt::{Abrupt, Completion};
use crate::classes::ClassFile;
use crate::interpreter::Interpreter;
use crate::value::JValue;

pub const TABLES: &[&[&str]] = &[
    classes::ARRAY_CLASS,
    classes::CLASS,
    classes::MODIFIER_CLASS,
    generics::GENERIC_TYPE,
    members::ACCESSING,
    members::ALLOCATING,
    members::LOOKUP,
    members::MEMBER,
];

/// None if the receiver is not one of reflection's objects, or has no such method here.
pub fn call(
    jvm: &mut Interpreter,
    call: LibraryCall,
    own: &JValue,
    base: &str,
) -> Completion<Option<JValue>> {
    match base {
        members::FIELD | members::METHOD | members::CONSTRUCTOR => members::member(jvm, call, own, base),
        generics::PARAMETERIZED | generics::VARIABLE | generics::ARRAY => {
            generics::generic_type(jvm, call, own, base)
        }
        "sun.misc.Unsafe" => members::allocating(jvm, call),
        _ => Ok(None),
    }
}

fn unrecorded(what: &str, class: &str) -> Abrupt {
    Abrupt::untold(format!("the {what} of {} are not in the recording", simple_name(class)))
}

/// `what` is what it is needed for, as in "fields".
fn file_of<'a>(jvm: &Interpreter<'a, '_>, class: &str, what: &str) -> Completion<&'a ClassFile> {
    jvm.classes().declarations(class).ok_or_else(|| unrecorded(what, class))
}

fn class_in(value: &JValue) -> Completion<wavestep_model::ArcStr> {
    match value.non_null()? {
        JValue::Class(name) => Ok(name.clone()),
        _ => Err(Abrupt::declined("a method was given another kind of value where it takes a class")),
    }
}

fn class_array<'n>(jvm: &mut Interpreter, names: impl IntoIterator<Item = &'n str>) -> Completion {
    jvm.make_array("java.lang.Class", names.into_iter().map(|name| JValue::Class(name.into())).collect())
}
