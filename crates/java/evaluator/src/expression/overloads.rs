//! Picks the method that `javac` would, by the declared types of the arguments. Where such a type is not known and
//! the choice depends on it, each candidate is tried.

use std::sync::Arc;

use wavestep_classfile::access;
use wavestep_expressions::simple_name;
use wavestep_model::ArcStr;

use super::TypedValue;
use crate::abrupt::{Abrupt, Completion};
use crate::classes::{Classes, MemberName, MethodInfo};
use crate::interpreter::{Content, Interpreter};
use crate::primitive::PrimitiveType;
use crate::value::{JValue, OBJECT};

#[derive(Clone)]
pub struct Overload {
    pub id: Arc<MemberName>,
    pub access: u16,
    pub is_generic: bool,
    has_generic_array: bool,
}

impl Overload {
    pub fn of(method: &MethodInfo) -> Self {
        Self {
            id: Arc::clone(&method.id),
            access: method.access,
            is_generic: method.is_generic,
            has_generic_array: method.has_generic_array,
        }
    }

    pub fn is(&self, bits: u16) -> bool {
        self.access & bits != 0
    }

    /// The type of the parameter that an argument goes to.
    pub fn parameter(&self, index: usize, phase: Phase) -> Option<&str> {
        let parameters = &self.id.parameters;
        if phase == Phase::VariableArity && index + 1 >= parameters.len() {
            return parameters.last()?.strip_suffix("[]");
        }
        parameters.get(index).map(ArcStr::as_str)
    }
}

/// The language tries these in turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Strict,
    Boxing,
    VariableArity,
}

enum ArgumentType {
    Named(ArcStr),
    Null,
    /// A lambda or the bare name of an enum constant, which takes its type from the parameter.
    Open,
}

/// The methods of a name that the program's classes give a class. Of two with one signature, the lower is kept.
pub fn overloads(classes: &Classes, class: &str, name: &str, takes_bridges: bool) -> Vec<Overload> {
    let mut found: Vec<Overload> = Vec::new();
    let mut bridged: Vec<&MethodInfo> = Vec::new();
    for file in classes.supertypes(class).0.into_iter().filter_map(|above| classes.declarations(above)) {
        let is_inherited = |method: &&MethodInfo| {
            !(file.is(access::INTERFACE) && method.is(access::STATIC)) || file.name == class
        };
        for method in file.methods_named(name).filter(is_inherited) {
            let has_its_parameters = |other: &Arc<MemberName>| other.parameters == method.id.parameters;
            // A bridge shows that a generic method is overridden by another, with narrower parameters.
            let is_overridden = bridged.iter().any(|bridge| has_its_parameters(&bridge.id))
                && found.iter().any(|other| other.id.parameters.len() == method.id.parameters.len());
            if method.is(access::BRIDGE) && !takes_bridges {
                bridged.push(method);
            } else if !is_overridden && !found.iter().any(|other| has_its_parameters(&other.id)) {
                found.push(Overload::of(method));
            }
        }
    }
    if name == "equals" && !found.is_empty() && found.iter().all(|other| other.id.parameters != [OBJECT]) {
        let id = Arc::new(MemberName::new(OBJECT, name, &[OBJECT], "boolean"));
        found.push(Overload { id, access: access::PUBLIC, is_generic: false, has_generic_array: false });
    }
    found
}

impl Interpreter<'_, '_> {
    /// None if no overload takes these arguments.
    pub(super) fn choose<'o>(
        &mut self,
        overloads: &'o [Overload],
        arguments: &[TypedValue],
        is_receiver_sure: bool,
    ) -> Completion<Option<(&'o Overload, Phase)>> {
        self.spend(8 * overloads.len())?;
        let classes = self.classes();
        let mut types = arguments
            .iter()
            .map(|argument| self.argument_type(argument, true))
            .collect::<Completion<Vec<_>>>()?;
        let mut fitting = applicable(classes, overloads, &types);
        if fitting.is_empty() {
            // As a debugger's courtesy, it takes a value that would need a cast.
            types = arguments
                .iter()
                .map(|argument| self.argument_type(argument, false))
                .collect::<Completion<_>>()?;
            fitting = applicable(classes, overloads, &types);
        }
        let Some(&(first, phase)) = fitting.first() else { return Ok(None) };
        let reason = || {
            format!(
                "which `{}.{}` is meant depends on a type that is not recorded; cast the receiver and the arguments",
                simple_name(&first.id.owner),
                first.id.name
            )
        };
        let rivals: Vec<&Overload> =
            fitting.iter().filter(|(_, own)| *own == phase).map(|(overload, _)| *overload).collect();
        let is_most_specific = |one: &&&Overload| {
            let count = arguments.len().max(one.id.parameters.len());
            rivals.iter().all(|other| {
                (0..count).all(|index| match (one.parameter(index, phase), other.parameter(index, phase)) {
                    (Some(own), Some(theirs)) => converts(classes, own, theirs, Phase::Strict),
                    _ => false,
                })
            })
        };
        let chosen = *rivals.iter().find(is_most_specific).ok_or_else(|| Abrupt::declined(reason()))?;
        let mut possible = vec![(chosen, phase)];
        for &(other, other_phase) in fitting.iter().filter(|(other, _)| !Arc::ptr_eq(&other.id, &chosen.id)) {
            let is_seen_without_chosen =
                !classes.extends(&other.id.owner, &chosen.id.owner) || chosen.id.name == "equals";
            let depends_on_argument = |(index, argument): (usize, &TypedValue)| {
                let own = chosen.parameter(index, phase).unwrap_or_default();
                let theirs = other.parameter(index, other_phase).unwrap_or_default();
                let is_unsure = self.static_type(argument).is_none() && !self.is_null_literal(argument);
                is_unsure && own != theirs && PrimitiveType::named(theirs).is_none()
            };
            if (!is_receiver_sure && is_seen_without_chosen)
                || arguments.iter().enumerate().any(depends_on_argument)
            {
                possible.push((other, other_phase));
            }
        }
        Ok(Some(possible[self.guess(possible.len(), reason)]))
    }

    fn is_null_literal(&self, argument: &TypedValue) -> bool {
        matches!(argument.static_type, super::StaticType::Null)
    }

    fn argument_type(
        &mut self,
        argument: &TypedValue,
        is_by_declared_type: bool,
    ) -> Completion<ArgumentType> {
        Ok(match (&argument.value, self.static_type(argument)) {
            (JValue::Primitive(primitive), _) => ArgumentType::Named(primitive.kind().name().into()),
            (_, Some(declared)) if is_by_declared_type => ArgumentType::Named(declared.into()),
            (JValue::Null, _) => ArgumentType::Null,
            (JValue::Constant(_), _) => ArgumentType::Open,
            (value, _) if matches!(self.scratch.content(value), Some(Content::Function(_))) => {
                ArgumentType::Open
            }
            (value, _) => {
                let value = self.callable(value)?;
                ArgumentType::Named(self.class_of(&value)?)
            }
        })
    }

    /// The values for a method's parameters.
    pub(super) fn pass(
        &mut self,
        overload: &Overload,
        phase: Phase,
        arguments: &[TypedValue],
    ) -> Completion<Vec<JValue>> {
        let mut values = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let parameter = overload.parameter(index, phase).ok_or_else(Abrupt::damaged)?;
            values.push(match &argument.value {
                JValue::Constant(name) if !self.classes().is_library(parameter) => {
                    self.static_field(parameter, name.rsplit('.').next().unwrap_or(name))?
                }
                value => value.stored_as(parameter)?,
            });
        }
        if phase == Phase::VariableArity {
            let fixed = overload.id.parameters.len() - 1;
            let rest = values.split_off(fixed);
            let mut element: ArcStr = overload.parameter(fixed, phase).ok_or_else(Abrupt::damaged)?.into();
            // For `T...`, javac makes an array of the type that it infers.
            if overload.has_generic_array
                && let Some(first) = rest.iter().find(|value| !value.is_null())
                && self.guess(2, || "the class of the array for a `T...` depends on an inferred type") == 1
            {
                element = self.class_of(first)?;
            }
            values.push(self.make_array(&element, rest)?);
        }
        Ok(values)
    }
}

/// Each overload that takes these arguments, with the first phase in which it does, in order of phase.
fn applicable<'o>(
    classes: &Classes,
    overloads: &'o [Overload],
    arguments: &[ArgumentType],
) -> Vec<(&'o Overload, Phase)> {
    let takes = |overload: &Overload, phase: Phase| {
        let count = overload.id.parameters.len();
        let has_room = match phase {
            Phase::VariableArity => {
                overload.is(access::VARARGS) && (1..=arguments.len() + 1).contains(&count)
            }
            _ => count == arguments.len(),
        };
        let fits =
            |(index, argument): (usize, &ArgumentType)| match (argument, overload.parameter(index, phase)) {
                (_, None) => false,
                (ArgumentType::Named(own), Some(parameter)) => converts(classes, own, parameter, phase),
                (ArgumentType::Null, Some(parameter)) => PrimitiveType::named(parameter).is_none(),
                (ArgumentType::Open, Some(parameter)) => {
                    PrimitiveType::unboxed(parameter).is_none() && !parameter.ends_with(']')
                }
            };
        has_room && arguments.iter().enumerate().all(fits)
    };
    let mut fitting: Vec<(&Overload, Phase)> = Vec::new();
    for phase in [Phase::Strict, Phase::Boxing, Phase::VariableArity] {
        for overload in overloads {
            if takes(overload, phase) && fitting.iter().all(|(other, _)| !std::ptr::eq(*other, overload)) {
                fitting.push((overload, phase));
            }
        }
    }
    fitting
}

fn converts(classes: &Classes, from: &str, to: &str, phase: Phase) -> bool {
    match (PrimitiveType::named(from), PrimitiveType::named(to)) {
        (Some(from), Some(to)) => from.widens_to(to),
        // One whose supertypes are not all known may fit, and then makes a rival that has to be told apart.
        (None, None) => classes.is_subtype(from, to).unwrap_or(true),
        _ if phase == Phase::Strict => false,
        (Some(from), None) => classes.extends(from.box_class(), to),
        (None, Some(to)) => PrimitiveType::of_box(from).is_some_and(|from| from.widens_to(to)),
    }
}
