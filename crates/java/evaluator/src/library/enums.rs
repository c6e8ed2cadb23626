//! The constants of enums.

use wavestep_expressions::{Fault, simple_name};
use wavestep_model::{ArcStr, Value};

use super::LibraryCall;
use crate::abrupt::{Abrupt, Completion};
use crate::classes::is_jdk_enum;
use crate::interpreter::{Holds, Interpreter};
use crate::value::JValue;

impl Interpreter<'_, '_> {
    pub fn constant_name(&mut self, constant: &JValue) -> Completion<ArcStr> {
        match constant {
            JValue::Constant(name) => Ok(name.rsplit('.').next().unwrap_or(name).into()),
            JValue::Recorded(id) => match self.evaluator.reader().cell(*id, 0)?.map(|cell| cell.value) {
                Some(Value::Symbol(name)) => Ok(name),
                _ => Err(Fault::Unknown.into()),
            },
            _ => Ok(self.cell(constant, 0, Holds::Reference)?.lossy_text()?.into()),
        }
    }

    pub fn ordinal(&mut self, constant: &JValue) -> Completion<i32> {
        let classes = self.classes();
        let class = self.class_of(constant)?;
        let name = self.constant_name(constant)?;
        let constants = classes.enum_constants(classes.enum_of(&class));
        self.spend(constants.len() / 8)?;
        match constants.iter().position(|other| *other == name) {
            Some(ordinal) => Ok(ordinal as i32),
            None => Err(Abrupt::untold(format!(
                "the order of {}'s constants is not recorded",
                simple_name(&class)
            ))),
        }
    }

    pub fn constant_named(&mut self, class: &str, name: &JValue) -> Completion {
        let name = name.lossy_text()?;
        for constant in self.enum_values(class)? {
            if self.constant_name(&constant)? == name {
                return Ok(constant);
            }
        }
        Err(Abrupt::illegal_argument(&format!("{} has no constant {name}", simple_name(class))))
    }
}

methods! {
    ENUM = fn of_enum(jvm, call, constant: &JValue, base: &str) {
        "name" [] => jvm.constant_name(constant)?.as_str(),
        // Some of the JDK's own enums have another `toString`.
        "toString" [] if base == "java.lang.Enum" || is_jdk_enum(base) => jvm.constant_name(constant)?.as_str(),
        "ordinal" [] => jvm.ordinal(constant)?,
        "compareTo" [other] => {
            let class = jvm.class_of(constant)?;
            jvm.check_cast(other.non_null()?, jvm.classes().enum_of(&class))?;
            jvm.ordinal(constant)? - jvm.ordinal(other)?
        },
        "getDeclaringClass" [] => JValue::Class(jvm.classes().enum_of(&jvm.class_of(constant)?).into()),
        "equals" [other] => jvm.is_same(constant, &other.boxed())?,
        "hashCode" [] => jvm.identity_hash(constant)?,
    }
}

pub fn value_of(jvm: &mut Interpreter, call: LibraryCall) -> Completion<Option<JValue>> {
    match (call.name, call.arguments) {
        ("valueOf", [JValue::Class(class), name]) => jvm.constant_named(class, name).map(Some),
        _ => Ok(None),
    }
}
