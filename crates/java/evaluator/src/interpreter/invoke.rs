//! Finds what a call runs: a method of the program's, a lambda, or the library.

use wavestep_classfile::access;
use wavestep_expressions::simple_name;

use super::{Content, Interpreter};
use crate::abrupt::{Abrupt, Completion};
use crate::classes::linked::Dispatch;
use crate::classes::{MemberName, MethodInfo};
use crate::library::{self, LibraryCall};
use crate::value::{JValue, OBJECT};

/// What has come of a call so far.
pub enum Called<'a> {
    Returned(JValue),
    /// It is this method's to answer, with these arguments.
    Enters(&'a MethodInfo, Vec<JValue>),
}

impl<'a> Interpreter<'a, '_> {
    /// Calls a method. The arguments start with the receiver, if there is one.
    pub fn invoke(&mut self, dispatch: Dispatch, member: &MemberName, arguments: Vec<JValue>) -> Completion {
        match self.begin_call(dispatch, member, arguments)? {
            Called::Returned(value) => Ok(value),
            Called::Enters(method, arguments) => self.run(method, arguments),
        }
    }

    /// A virtual call that the library makes.
    pub fn call(
        &mut self,
        receiver: &JValue,
        name: &str,
        parameters: &[&str],
        result: &str,
        arguments: &[JValue],
    ) -> Completion {
        let arguments = [std::slice::from_ref(receiver), arguments].concat();
        self.invoke(Dispatch::Virtual, &MemberName::new(OBJECT, name, parameters, result), arguments)
    }

    /// Goes as far as the first instruction of a method, so that the caller can run it with no recursion.
    pub(super) fn begin_call(
        &mut self,
        dispatch: Dispatch,
        member: &MemberName,
        mut arguments: Vec<JValue>,
    ) -> Completion<Called<'a>> {
        self.spend(4)?;
        let has_receiver = matches!(dispatch, Dispatch::Virtual | Dispatch::Special);
        if arguments.len() != member.parameters.len() + usize::from(has_receiver) {
            return Err(Abrupt::declined(format!(
                "`{}` was given the wrong number of arguments",
                member.name
            )));
        }
        for (argument, parameter) in arguments.iter_mut().rev().zip(member.parameters.iter().rev()) {
            *argument = argument.stored_as(parameter)?;
        }
        if has_receiver {
            arguments[0] = self.receiver_for(&member.name, arguments[0].non_null()?)?;
        }
        if let (Dispatch::Virtual, [receiver]) = (dispatch, &arguments[..])
            && let Some(element) = library::annotation_element(self, receiver, &member.name)?
        {
            return Ok(Called::Returned(element));
        }
        let classes = self.classes();
        let method = match dispatch {
            Dispatch::Construct => return self.construct(member, arguments).map(Called::Returned),
            Dispatch::Static | Dispatch::Special => classes.select(&member.owner, member)?,
            Dispatch::Virtual => self.select_virtual(member, &arguments[0])?,
        };
        if let (Dispatch::Static, Some(method)) = (dispatch, method) {
            self.initialise_class(&method.id.owner)?;
        }
        match method {
            Some(method) => Ok(Called::Enters(method, arguments)),
            None => {
                let result = self.nested(|jvm| jvm.call_library(dispatch, member, &arguments))?;
                result.stored_as(&member.result).map(Called::Returned)
            }
        }
    }

    /// A recorded lambda keeps its identity for the methods that ask about that.
    pub fn receiver_for(&mut self, method: &str, receiver: &JValue) -> Completion {
        if ["equals", "hashCode"].contains(&method) { Ok(receiver.boxed()) } else { self.callable(receiver) }
    }

    fn select_virtual(
        &mut self,
        member: &MemberName,
        receiver: &JValue,
    ) -> Completion<Option<&'a MethodInfo>> {
        let classes = self.classes();
        if let Some(Content::Function(_)) = self.scratch.content(receiver) {
            return Ok(classes.default_method(&member.owner, member));
        }
        let named = classes.declarations(&member.owner).and_then(|file| file.method(member));
        if named.is_some_and(|method| !method.is_virtual()) {
            return classes.select(&member.owner, member);
        }
        let selected = classes.select(&self.class_of(receiver)?, member)?;
        // A method with no modifier is overridden only from its own package.
        if let (Some(named), Some(selected)) = (named, selected)
            && !named.is(access::PUBLIC | access::PROTECTED)
            && package(&named.id.owner) != package(&selected.id.owner)
        {
            return Err(Abrupt::unsupported(&member.name));
        }
        Ok(selected)
    }

    fn construct(&mut self, constructor: &MemberName, mut arguments: Vec<JValue>) -> Completion {
        let classes = self.classes();
        if classes.is_library(&constructor.owner) {
            let call = LibraryCall { name: "new", arguments: &arguments };
            let made = self.nested(|jvm| library::construct(jvm, call, &constructor.owner))?;
            return made
                .ok_or_else(|| Abrupt::unsupported(&format!("new {}", simple_name(&constructor.owner))));
        }
        let method = classes.file(&constructor.owner).and_then(|file| file.method(constructor));
        let method = method.ok_or_else(|| classes.lacks_code(&constructor.owner, &constructor.name))?;
        self.initialise_class(&constructor.owner)?;
        let object = self.allocate(&constructor.owner)?;
        arguments.insert(0, object.clone());
        self.run(method, arguments)?;
        Ok(object)
    }

    fn call_library(&mut self, dispatch: Dispatch, member: &MemberName, arguments: &[JValue]) -> Completion {
        let name = member.name.as_str();
        let base = self.classes().library_base(&member.owner);
        // The library takes a `char[]` for text, where the overload for any object would not.
        for (argument, parameter) in arguments.iter().rev().zip(member.parameters.iter().rev()) {
            let is_object = matches!(argument, JValue::Recorded(_) | JValue::Made(_));
            if is_object
                && parameter == OBJECT
                && ["valueOf", "append", "insert"].contains(&name)
                && self.class_of(argument)? == "char[]"
            {
                return Err(library::identity_hash_untold());
            }
        }
        let result = match (dispatch, arguments) {
            (Dispatch::Static, _) => library::call_static(self, LibraryCall { name, arguments }, base)?,
            (Dispatch::Special, [receiver, arguments @ ..]) if name == "<init>" => {
                library::construct_base(self, receiver, base, arguments)?
            }
            (_, [receiver, arguments @ ..]) => {
                let is_super = dispatch == Dispatch::Special;
                match library::call_instance(self, LibraryCall { name, arguments }, receiver, is_super)? {
                    // Whatever else is called on a lambda is its interface's one abstract method.
                    None if library::is_abstract_call(self, receiver, member) => {
                        Some(self.apply(receiver, name, arguments)?)
                    }
                    result => result,
                }
            }
            _ => None,
        };
        result.ok_or_else(|| Abrupt::unsupported(&format!("{}.{name}", simple_name(&member.owner))))
    }
}

fn package(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}
