//! The calls in a typed expression: of the program's methods, of the library's, and the common ones such as `len`.

use wavestep_classfile::access;
use wavestep_expressions::{Builtin, Call, Fault, Node, simple_name};
use wavestep_model::Value;

use super::forms::JavaForm;
use super::members::{has_hidden_method, may_inherit_from_library};
use super::overloads::{Overload, Phase, overloads};
use super::{StaticType, TypedValue};
use crate::abrupt::{Abrupt, Completion};
use crate::classes::enclosing;
use crate::classes::linked::Dispatch;
use crate::interpreter::{Holds, Interpreter};
use crate::library::{self, LibraryCall};
use crate::primitive::PrimitiveType;
use crate::value::{Identity, JValue, OBJECT, STRING};

pub(super) fn values(arguments: &[TypedValue]) -> Vec<JValue> {
    arguments.iter().map(|argument| argument.value.clone()).collect()
}

fn untyped(arguments: &[JValue]) -> Vec<TypedValue> {
    arguments.iter().cloned().map(TypedValue::from).collect()
}

impl Interpreter<'_, '_> {
    pub(super) fn evaluate_all(&mut self, nodes: &mut [Node]) -> Completion<Vec<TypedValue>> {
        nodes.iter_mut().map(|node| self.evaluate(node)).collect()
    }

    pub(super) fn evaluate_call(&mut self, call: &mut Call) -> Completion<TypedValue> {
        let name = call.name.as_str();
        let (true, [receiver, arguments @ ..]) = (call.has_receiver, &mut call.operands[..]) else {
            let arguments = self.evaluate_all(&mut call.operands)?;
            return self.call_bare(name, &arguments);
        };
        if let Some(JavaForm::Class(class)) = JavaForm::of(receiver) {
            let class = self.resolve_type(class)?;
            let arguments = self.evaluate_all(arguments)?;
            return self.call_static(&class, name, &arguments)?.ok_or_else(|| self.no_method(&class, name));
        }
        let is_super = matches!(JavaForm::of(receiver), Some(JavaForm::Super));
        let looked_up = self.looked_up_type(receiver, name);
        let receiver = self.evaluate(receiver)?;
        let arguments = self.evaluate_all(arguments)?;
        if let Some(result) = self.call_through_null(&receiver, name, &arguments)? {
            return Ok(result);
        }
        let class = self.class_of(&receiver.value)?;
        if let Some(mut result) = self.call_on(&receiver, name, &arguments, is_super)? {
            if let Some(declared) = looked_up
                && !matches!(result.value, JValue::Primitive(_))
                && (result.value.is_null() || self.is_instance(&result.value, &declared)?)
            {
                result.static_type = StaticType::Named(declared);
            }
            return Ok(result);
        }
        match call.builtin {
            // Java has no `size()` of an array, so only the common one can be meant.
            Some(builtin) if self.takes_builtins(&receiver.value, &class) => {
                self.call_builtin(builtin, &receiver, arguments.first())
            }
            _ => Err(self.no_method(&class, name)),
        }
    }

    /// A static method needs no object, so its receiver may be null.
    fn call_through_null(
        &mut self,
        receiver: &TypedValue,
        name: &str,
        arguments: &[TypedValue],
    ) -> Completion<Option<TypedValue>> {
        let (JValue::Null, Some(declared)) = (&receiver.value, self.static_type(receiver)) else {
            return Ok(None);
        };
        let candidates = overloads(self.classes(), declared, name, false);
        match self.choose(&candidates, arguments, true)? {
            Some(chosen) if chosen.0.is(access::STATIC) => {
                self.invoke_chosen(Dispatch::Static, chosen, None, arguments).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn takes_builtins(&self, receiver: &JValue, class: &str) -> bool {
        !matches!(receiver, JValue::Made(_)) && self.classes().library_base(class) != OBJECT
            || class.ends_with(']')
    }

    fn call_builtin(
        &mut self,
        builtin: Builtin,
        subject: &TypedValue,
        argument: Option<&TypedValue>,
    ) -> Completion<TypedValue> {
        if let (Builtin::Length, JValue::Made(_)) = (builtin, &subject.value) {
            let backing = self.backing(&subject.value)?;
            return Ok(JValue::from(self.size(&backing)?).into());
        }
        let argument = match argument.map(|argument| &argument.value) {
            Some(JValue::Constant(name)) => Value::Symbol(name.clone()),
            Some(value) => self.export(value)?,
            None => Value::Absent,
        };
        let class = self.class_of(&subject.value)?;
        let exported = self.export(&subject.value)?;
        if matches!((&subject.value, &exported), (JValue::Made(_), Value::Symbol(_))) {
            return Err(Abrupt::declined("use Java's own methods on what the expression has made"));
        }
        let found = self.evaluator.builtin(builtin, exported, argument)?;
        self.import_found(found, Holds::in_elements_of(&class), Identity::Unsure)
    }

    fn no_method(&self, class: &str, name: &str) -> Abrupt {
        let classes = self.classes();
        let lacks_file = |above: &&str| !classes.is_library(above) && classes.declarations(above).is_none();
        if let Some(unseen) = classes.supertypes(class).0.into_iter().find(lacks_file) {
            classes.lacks_code(unseen, name)
        } else if classes.is_library(class)
            || classes.supertypes(class).0.iter().any(|above| classes.is_library(above) && *above != OBJECT)
        {
            Abrupt::unsupported(&format!("{}.{name}", simple_name(class)))
        } else {
            Abrupt::invalid(format!(
                "{} has no method `{name}` that takes these arguments",
                simple_name(class)
            ))
        }
    }

    pub(super) fn invoke_chosen(
        &mut self,
        dispatch: Dispatch,
        (overload, phase): (&Overload, Phase),
        receiver: Option<&JValue>,
        arguments: &[TypedValue],
    ) -> Completion<TypedValue> {
        let mut values = self.pass(overload, phase, arguments)?;
        let dispatch = if overload.is(access::STATIC) { Dispatch::Static } else { dispatch };
        if matches!(dispatch, Dispatch::Virtual | Dispatch::Special) {
            let needs_object =
                || Abrupt::invalid(format!("`{}` needs an object to be called on", overload.id.name));
            values.insert(0, receiver.ok_or_else(needs_object)?.clone());
        }
        let value = self.invoke(dispatch, &overload.id, values)?;
        Ok(if overload.is_generic { value.into() } else { TypedValue::of_type(value, &overload.id.result) })
    }

    /// None if the object has no such method.
    fn call_on(
        &mut self,
        receiver: &TypedValue,
        name: &str,
        arguments: &[TypedValue],
        is_super: bool,
    ) -> Completion<Option<TypedValue>> {
        let classes = self.classes();
        let receiver = &TypedValue { value: self.receiver_for(name, &receiver.value)?, ..receiver.clone() };
        if arguments.is_empty()
            && let Some(element) = library::annotation_element(self, &receiver.value, name)?
        {
            return Ok(Some(typed_result(element, true)));
        }
        let class = self.class_of(&receiver.value)?;
        let declared = self.static_type(receiver);
        if !classes.is_library(&class) {
            let mut candidates =
                declared.map(|declared| overloads(classes, declared, name, false)).unwrap_or_default();
            let is_sure = !candidates.is_empty();
            // Through one of the JDK's types, only what overrides a method of that type can be seen.
            let is_through_library = declared
                .is_some_and(|declared| classes.is_library(declared) || (name == "equals" && !is_sure));
            if !is_sure && !is_super {
                candidates = overloads(classes, &class, name, is_through_library);
            }
            if declared.is_none() && has_hidden_method(classes, &class, name) {
                return Err(Abrupt::declined(format!(
                    "which `{name}` is meant depends on a type that is not recorded; cast the receiver"
                )));
            }
            let overrides_library = |overload: &Overload| {
                overload.id.parameters.iter().all(|parameter| {
                    classes.is_library(parameter) || PrimitiveType::named(parameter).is_some()
                }) && (name != "equals" || overload.id.parameters == [OBJECT])
            };
            if is_through_library && candidates.iter().any(overrides_library) {
                candidates.retain(overrides_library);
            }
            if let Some(chosen) = self.choose(&candidates, arguments, declared.is_some())? {
                let dispatch = if is_super { Dispatch::Special } else { Dispatch::Virtual };
                return self.invoke_chosen(dispatch, chosen, Some(&receiver.value), arguments).map(Some);
            }
            let start = if is_super { declared.unwrap_or(OBJECT) } else { &class };
            let is_unseen =
                |above: &&str| !classes.is_library(above) && classes.declarations(above).is_none();
            let is_final_in_enums = ["name", "ordinal", "equals", "compareTo"].contains(&name)
                && classes.extends(&class, "java.lang.Enum");
            if !is_final_in_enums
                && let Some(unseen) = classes
                    .superclasses(start)
                    .filter(is_unseen)
                    .find(|above| classes.may_declare(above, name))
            {
                return Err(classes.lacks_code(unseen, name));
            }
        }
        let mut arguments = self.library_arguments(name, arguments)?;
        if let ("remove", [only @ JValue::Primitive(_)]) = (name, &mut arguments[..])
            && !self.is_declared_as_list(declared, &class)
        {
            *only = only.boxed();
        }
        let call = LibraryCall { name, arguments: &arguments };
        let result = self.nested(|jvm| library::call_instance(jvm, call, &receiver.value, is_super))?;
        let gives_own_text = matches!(receiver.value, JValue::Text(..) | JValue::Class(_))
            || ["toString", "name"].contains(&name);
        Ok(result.map(|value| typed_result(value, gives_own_text)))
    }

    /// Only a list has `remove(int)`. On any other type, the number is the element to remove.
    fn is_declared_as_list(&mut self, declared: Option<&str>, class: &str) -> bool {
        const LIST: &str = "java.util.List";
        let classes = self.classes();
        if !classes.extends(class, LIST) {
            return false;
        }
        declared.and_then(|declared| classes.is_subtype(declared, LIST)).unwrap_or_else(|| {
            self.guess(2, || "which `remove` is meant depends on a type that is not recorded; cast the list")
                == 0
        })
    }

    /// The library tells a `char[]` by its class, so it cannot be given one that is declared as an object.
    fn library_arguments(&mut self, name: &str, arguments: &[TypedValue]) -> Completion<Vec<JValue>> {
        for argument in arguments {
            if self.static_type(argument) == Some(OBJECT)
                && self.is_array(&argument.value)?
                && !["equals", "contains", "arraycopy"].contains(&name)
            {
                return Err(Abrupt::declined(format!(
                    "`{name}` is given an array as a plain object; cast it to its type"
                )));
            }
            if matches!(argument.value, JValue::Boxed(_, Identity::MaybePrimitive)) && name == "remove" {
                return Err(Abrupt::untold("a field may hold a primitive or a box"));
            }
        }
        // A lone null that is declared as an object is one argument, and no array of them.
        if let [.., last] = arguments
            && last.value.is_null()
            && self.static_type(last).is_some_and(|declared| !declared.ends_with(']'))
            && matches!((name, arguments.len()), ("hash" | "asList" | "formatted", 1) | ("format", 2))
        {
            let mut values = values(&arguments[..arguments.len() - 1]);
            values.push(self.make_array(OBJECT, vec![JValue::Null])?);
            return Ok(values);
        }
        Ok(values(arguments))
    }

    /// None if the class has no such static method.
    fn call_static(
        &mut self,
        class: &str,
        name: &str,
        arguments: &[TypedValue],
    ) -> Completion<Option<TypedValue>> {
        let classes = self.classes();
        if classes.is_library(class) {
            let call = LibraryCall { name, arguments: &self.library_arguments(name, arguments)? };
            let result = self.nested(|jvm| library::call_static(jvm, call, class))?;
            return Ok(result.map(|value| typed_result(value, !name.starts_with("require"))));
        }
        let mut candidates = overloads(classes, class, name, false);
        candidates.retain(|overload| overload.is(access::STATIC));
        if let Some(chosen) = self.choose(&candidates, arguments, true)? {
            return self.invoke_chosen(Dispatch::Static, chosen, None, arguments).map(Some);
        }
        // Every enum has these two, so they need no code.
        Ok(match (name, arguments) {
            _ if !classes.extends(class, "java.lang.Enum") => None,
            ("values", []) => {
                let constants = self.enum_values(class)?;
                Some(self.make_array(class, constants)?.into())
            }
            ("valueOf", [name]) => Some(TypedValue::of_type(self.constant_named(class, &name.value)?, class)),
            _ => None,
        })
    }

    /// A call with no receiver.
    fn call_bare(&mut self, name: &str, arguments: &[TypedValue]) -> Completion<TypedValue> {
        let classes = self.classes();
        let within = self.frame_class();
        for class in enclosing(within) {
            let mut candidates = overloads(classes, class, name, false);
            // A private method is not inherited.
            candidates.retain(|overload| !overload.is(access::PRIVATE) || overload.id.owner == class);
            let is_also_outside =
                enclosing(class).skip(1).any(|around| !overloads(classes, around, name, false).is_empty());
            if candidates.is_empty() && is_also_outside && may_inherit_from_library(classes, class, name) {
                return Err(Abrupt::declined(format!(
                    "`{name}` may be this object's or an outer one's; write `this.` or `Outer.this.` before it"
                )));
            }
            if let Some(chosen) = self.choose(&candidates, arguments, true)? {
                let receiver =
                    if chosen.0.is(access::STATIC) { None } else { self.enclosing_instance(class)? };
                return self.invoke_chosen(Dispatch::Virtual, chosen, receiver.as_ref(), arguments);
            } else if classes.declarations(class).is_none()
                && classes.functions_named(class, name).next().is_some()
            {
                return Err(classes.lacks_code(class, name));
            }
        }
        for class in classes.static_imports(within, name) {
            if let Some(result) = self.call_static(&class, name, arguments)? {
                return Ok(result);
            }
        }
        if let (Some(builtin), [subject, rest @ ..]) = (Builtin::function(name, arguments.len()), arguments) {
            return self.call_builtin(builtin, subject, rest.first());
        }
        if library::has_method_named(name)
            && let Some(this) = self.this()?
            && let Some(result) = self.call_on(&this.into(), name, arguments, false)?
        {
            return Ok(result);
        }
        // A condition is tested in every class, so it may name a static method that only one of them has.
        let has_it = |file: &&crate::classes::ClassFile| {
            file.methods_named(name).any(|method| method.is(access::STATIC))
        };
        if let [only] = classes.files().filter(has_it).collect::<Vec<_>>()[..]
            && let Some(result) = self.call_static(&only.name, name, arguments)?
        {
            return Ok(result);
        }
        let unseen =
            || Abrupt::invalid(format!("no method `{name}` that takes these arguments is visible here"));
        Err(match self.no_method(within, name) {
            Abrupt::Fault(Fault::Invalid(_)) => unseen(),
            _ if !classes.has_method_named(name) && !classes.may_hold_code => {
                Fault::NeedsProgram(name.into()).into()
            }
            // With no frame there is no class, and so no code of one to lack.
            _ if within.is_empty() => unseen(),
            other => other,
        })
    }

    /// What `receiver::name` does.
    pub fn call_by_name(&mut self, receiver: &JValue, name: &str, arguments: &[JValue]) -> Completion {
        match self.call_on(&receiver.clone().into(), name, &untyped(arguments), false)? {
            Some(result) => Ok(result.value),
            None => {
                let class = self.class_of(receiver)?;
                Err(self.no_method(&class, name))
            }
        }
    }

    /// What `Class::name` does.
    pub fn call_reference(&mut self, class: &str, name: &str, arguments: &[JValue]) -> Completion {
        let typed = untyped(arguments);
        if name == "new" {
            return self.construct_typed(class, typed);
        }
        let result = match (self.call_static(class, name, &typed)?, arguments) {
            (None, [receiver, ..]) => {
                self.call_on(&TypedValue::of_type(receiver.clone(), class), name, &typed[1..], false)?
            }
            (result, _) => result,
        };
        Ok(result.ok_or_else(|| self.no_method(class, name))?.value)
    }
}

/// A string that a method makes itself is declared as one. One that it only hands back may be declared as anything.
fn typed_result(value: JValue, is_own: bool) -> TypedValue {
    let static_type = match &value {
        JValue::Text(..) if is_own => StaticType::Named(STRING.into()),
        JValue::Boxed(primitive, _) if is_own => StaticType::Named(primitive.kind().box_class().into()),
        _ => StaticType::Unknown,
    };
    TypedValue { value, static_type, written: None }
}
