//! `new` of a class in a typed expression.

use wavestep_classfile::access;
use wavestep_expressions::{Fault, Node, simple_name};

use super::TypedValue;
use super::calls::values;
use super::forms::WrittenType;
use super::overloads::Overload;
use crate::abrupt::{Abrupt, Completion};
use crate::classes::linked::Dispatch;
use crate::interpreter::Interpreter;
use crate::library::{self, LibraryCall};

const CONSTRUCTOR: &str = "<init>";

impl Interpreter<'_, '_> {
    pub(super) fn evaluate_new(
        &mut self,
        class: &WrittenType,
        arguments: &mut [Node],
    ) -> Completion<TypedValue> {
        let class = self.resolve_type(class)?;
        let arguments = self.evaluate_all(arguments)?;
        Ok(TypedValue::of_type(self.construct_typed(&class, arguments)?, class))
    }

    pub(super) fn construct_typed(&mut self, class: &str, mut arguments: Vec<TypedValue>) -> Completion {
        let classes = self.classes();
        if class.ends_with(']') {
            return self.new_array(class, &[arguments.first().map_or(Ok(0), |length| length.value.int())?]);
        } else if classes.is_library(class) {
            let call = LibraryCall { name: "new", arguments: &values(&arguments) };
            let made = self.nested(|jvm| library::construct(jvm, call, class))?;
            return made.ok_or_else(|| Abrupt::unsupported(&format!("new {}", simple_name(class))));
        }
        let file = classes.declarations(class).ok_or_else(|| classes.lacks_code(class, CONSTRUCTOR))?;
        if file.is(access::ABSTRACT | access::ENUM) {
            return Err(Abrupt::invalid(format!("{} cannot be made with `new`", simple_name(class))));
        }
        // The constructor of an inner class takes the object that it belongs to first.
        if let Some(outer) = file.fields.iter().find(|field| field.name.starts_with("this$")) {
            let instance = self.enclosing_instance(&outer.type_name)?.ok_or(Fault::Unbound("this".into()))?;
            arguments.insert(0, TypedValue::of_type(instance, &outer.type_name));
        }
        let written = file.methods_named(CONSTRUCTOR).filter(|method| !method.is(access::SYNTHETIC));
        let candidates: Vec<Overload> = written.map(Overload::of).collect();
        let chosen = self.choose(&candidates, &arguments, true)?;
        let chosen = chosen.ok_or_else(|| {
            Abrupt::declined(format!("no constructor of {} takes just these arguments", simple_name(class)))
        })?;
        Ok(self.invoke_chosen(Dispatch::Construct, chosen, None, &arguments)?.value)
    }
}
