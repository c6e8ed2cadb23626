//! Works out a typed expression, node by node.

use std::cell::RefCell;

use wavestep_expressions::{Fault, Found, Node, Operator};
use wavestep_model::{ArcStr, Value};

use super::forms::{JavaForm, WrittenType};
use super::{StaticType, TypedValue};
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Holds, Interpreter};
use crate::library::{Decimal, Function};
use crate::primitive::{Primitive, PrimitiveType};
use crate::value::{Identity, JValue, OBJECT, STRING};

impl<'a> Interpreter<'a, '_> {
    pub fn evaluate(&mut self, node: &mut Node) -> Completion<TypedValue> {
        self.spend(1)?;
        let value = match node {
            Node::Literal(value) => return self.literal(value),
            Node::Visible(_) | Node::Signal(_) | Node::Either(_) | Node::Field(..) | Node::Index(_) => {
                return self.path(node);
            }
            Node::Call(call) => return self.evaluate_call(call),
            Node::Choice(nodes) => return self.conditional(nodes),
            Node::Special(form, operands) => {
                return self.evaluate_form(form.downcast_ref().ok_or(Fault::Unknown)?, operands);
            }
            Node::Old(_) | Node::Changed(_) => {
                let found = self.evaluator.evaluate_common(node)?;
                self.import_result(found.value)?
            }
            Node::Not(operand) => (!self.truth(operand, "!")?).into(),
            Node::Negate(operand) => {
                let operand = self.evaluate(operand)?;
                self.negate(&operand.value)?
            }
            Node::Binary(Operator::And, nodes) => {
                (self.truth(&mut nodes[0], "&&")? && self.truth(&mut nodes[1], "&&")?).into()
            }
            Node::Binary(Operator::Or, nodes) => {
                (self.truth(&mut nodes[0], "||")? || self.truth(&mut nodes[1], "||")?).into()
            }
            Node::Binary(operator, nodes) => return self.binary(*operator, &mut **nodes),
        };
        Ok(value.into())
    }

    fn literal(&mut self, value: &Value) -> Completion<TypedValue> {
        Ok(match value {
            Value::Text(text) => {
                TypedValue::of_type(JValue::literal(text), arcstr::literal!("java.lang.String"))
            }
            Value::Null => TypedValue { static_type: StaticType::Null, ..JValue::Null.into() },
            _ => self.import_result(value.clone())?.into(),
        })
    }

    /// What one of the common forms gave. It is a primitive if it can be.
    pub(super) fn import_result(&mut self, value: Value) -> Completion {
        match (Primitive::of(&value), value) {
            (Some(primitive), _) => Ok(primitive.into()),
            (_, Value::Decimal(digits)) => self.make_number("java.math.BigDecimal", Decimal::parse(&digits)?),
            (_, value) => Ok(match self.import(value, Holds::Reference, Identity::ByContent)? {
                JValue::Text(units, _) => JValue::Text(units, Identity::ByContent),
                other => other,
            }),
        }
    }

    /// The value that a common operator or call would see.
    pub(super) fn plain(&mut self, value: &JValue) -> Completion<Value> {
        let exported = self.export(value)?;
        Ok(self.evaluator.reader().plain(exported)?)
    }

    pub(super) fn import_found(
        &mut self,
        found: Found,
        holds: Holds,
        identity: Identity,
    ) -> Completion<TypedValue> {
        let value = match found.written {
            Some(_) => self.import(found.value, holds, identity)?,
            None => self.import_result(found.value)?,
        };
        Ok(TypedValue { written: found.written, ..value.into() })
    }

    fn evaluate_form(&mut self, form: &JavaForm, operands: &mut [Node]) -> Completion<TypedValue> {
        let value = match (form, operands) {
            (JavaForm::Literal(value), _) => return Ok(TypedValue::of_type(value.clone(), STRING)),
            (JavaForm::Same(wanted), operands) => {
                return self.binary(if *wanted { Operator::Equal } else { Operator::NotEqual }, operands);
            }
            (JavaForm::Field(name), [parent]) => {
                let parent = self.evaluate(parent)?;
                return self.field(&parent, name);
            }
            (JavaForm::Switch { takes_null }, operands) => {
                return self.evaluate_switch(operands, *takes_null);
            }
            (JavaForm::Case(name), [subject, label]) => {
                self.fits_case(subject, label, name.as_deref())?.into()
            }
            (JavaForm::HiddenName, [name]) => return self.hidden_name(name),
            (JavaForm::StaticField(class, name), _) => return self.written_static(class, name),
            (JavaForm::Cast(wanted), [operand]) => {
                let operand = self.evaluate(operand)?;
                return self.cast(&operand, wanted);
            }
            (JavaForm::New(class), arguments) => return self.evaluate_new(class, arguments),
            (JavaForm::NewArray(array) | JavaForm::ArrayOf(array), operands) => {
                return self.evaluate_array(array, operands, matches!(form, JavaForm::ArrayOf(_)));
            }
            (JavaForm::OuterThis(class), _) => {
                let class = self.resolve_type(class)?;
                let instance = self.enclosing_instance(&class)?.ok_or(Fault::Unbound("this".into()))?;
                return Ok(TypedValue::of_type(instance, class));
            }
            (JavaForm::Super, [this]) => {
                let superclass = self.classes().superclasses(self.frame_class()).nth(1).unwrap_or(OBJECT);
                return Ok(TypedValue::of_type(self.evaluate(this)?.value, superclass));
            }
            (JavaForm::Bound(name), _) => match self.bindings.iter().rfind(|(bound, _)| bound == name) {
                Some((_, value)) => return Ok(value.clone()),
                None => {
                    return Err(Abrupt::declined(format!(
                        "`{name}`, which the expression binds, has no value there"
                    )));
                }
            },
            (JavaForm::ClassLiteral(class), _) => {
                return Ok(TypedValue::of_type(JValue::Class(self.resolve_type(class)?), "java.lang.Class"));
            }
            (JavaForm::Plus, [operand]) => self.evaluate(operand)?.value.primitive()?.promoted().into(),
            (JavaForm::InstanceOf(wanted, variable), [operand]) => {
                self.instance_of(operand, wanted, variable.as_ref())?.into()
            }
            (JavaForm::Lambda(parameters), [body]) => {
                self.spend(100)?;
                let lambda = Function::Lambda {
                    parameters: parameters.clone(),
                    body: RefCell::new(body.clone()),
                    bindings: self.bindings.clone(),
                };
                self.make_function(OBJECT, lambda)?
            }
            (JavaForm::MethodReference(name), [subject]) => {
                let function = match JavaForm::of(subject) {
                    Some(JavaForm::Class(class)) => {
                        Function::OfClass(self.resolve_type(class)?, name.clone())
                    }
                    _ => Function::OfObject(self.evaluate(subject)?.value.non_null()?.clone(), name.clone()),
                };
                self.make_function(OBJECT, function)?
            }
            _ => return Err(Abrupt::invalid("a class is not a value")),
        };
        Ok(value.into())
    }

    fn instance_of(
        &mut self,
        operand: &mut Node,
        wanted: &WrittenType,
        variable: Option<&ArcStr>,
    ) -> Completion<bool> {
        let value = self.evaluate(operand)?.value;
        let wanted = self.resolve_type(wanted)?;
        if PrimitiveType::named(&wanted).is_some() {
            return Err(Abrupt::declined("`instanceof` takes a class here, and no primitive type"));
        }
        let is_instance = !value.is_null() && self.is_instance(&value, &wanted)?;
        if is_instance && let Some(variable) = variable {
            self.bindings.push((variable.clone(), TypedValue::of_type(value.boxed(), wanted)));
        }
        Ok(is_instance)
    }

    fn cast(&mut self, operand: &TypedValue, wanted: &WrittenType) -> Completion<TypedValue> {
        let wanted = self.resolve_type(wanted)?;
        let Some(kind) = PrimitiveType::named(&wanted) else {
            self.check_cast(&operand.value, &wanted)?;
            return Ok(TypedValue::of_type(operand.value.boxed(), wanted));
        };
        // From `Object` or `Number`, a cast to `long` is one to `Long`, and an `Integer` fails it.
        let is_of_box = match self.static_type(operand) {
            Some(declared) => PrimitiveType::unboxed(declared).is_some(),
            None => match operand.value {
                JValue::Boxed(_, Identity::MaybePrimitive) => true,
                JValue::Boxed(own, _) if own.kind() != kind && own.kind().widens_to(kind) => {
                    self.guess(
                        2,
                        || "whether this cast throws depends on a type argument, which is not recorded",
                    ) == 0
                }
                _ => matches!(operand.value, JValue::Primitive(_)),
            },
        };
        if !is_of_box {
            self.check_cast(&operand.value, kind.box_class())?;
        }
        let own = operand.value.primitive()?;
        if (own.kind() == PrimitiveType::Boolean) != (kind == PrimitiveType::Boolean) {
            return Err(Abrupt::invalid(format!(
                "a {} cannot be cast to {}",
                own.kind().name(),
                kind.name()
            )));
        }
        Ok(JValue::from(own.cast(kind)).into())
    }

    fn evaluate_array(
        &mut self,
        array: &WrittenType,
        operands: &mut [Node],
        has_elements: bool,
    ) -> Completion<TypedValue> {
        let class = self.resolve_type(array)?;
        let values = operands
            .iter_mut()
            .map(|operand| Ok(self.evaluate(operand)?.value))
            .collect::<Completion<Vec<_>>>()?;
        let lengths = if has_elements {
            vec![values.len() as i32]
        } else {
            values.iter().map(JValue::int).collect::<Completion<_>>()?
        };
        let array = self.new_array(&class, &lengths)?;
        if has_elements {
            (0..).zip(&values).try_for_each(|(index, value)| self.set_element(&array, index, value))?;
        }
        Ok(TypedValue::of_type(array, class))
    }

    pub fn apply_lambda(
        &mut self,
        parameters: &[ArcStr],
        body: &mut Node,
        captured: &[(ArcStr, TypedValue)],
        arguments: &[JValue],
    ) -> Completion {
        if parameters.len() != arguments.len() {
            return Err(Abrupt::declined(format!(
                "a lambda of {} parameters is given {}",
                parameters.len(),
                arguments.len()
            )));
        }
        let given = parameters.iter().cloned().zip(arguments.iter().cloned().map(TypedValue::from));
        let outer = std::mem::replace(&mut self.bindings, captured.iter().cloned().chain(given).collect());
        let result = self.evaluate(body);
        self.bindings = outer;
        Ok(result?.value)
    }

    /// The class whose code the frame is in. It is empty if there is no frame.
    pub(super) fn frame_class(&self) -> &'a str {
        let at = self.evaluator.at;
        let function = self.evaluator.replay().frame(at.thread, at.depth).map(|view| view.frame.function);
        function
            .and_then(|function| self.classes().catalog.functions().get(function.index()))
            .map_or("", |function| &function.namespace)
    }

    pub(super) fn resolve_type(&mut self, written: &WrittenType) -> Completion<ArcStr> {
        let element = match PrimitiveType::named(&written.name) {
            Some(_) => Some(written.name.clone()),
            None if written.name == "void" => Some(written.name.clone()),
            None => {
                let within = self.frame_class();
                let class = self.classes().resolve_remembered(&written.name, within);
                class.or_else(|| self.classes().erasure(&written.name, within))
            }
        };
        let element = element.ok_or_else(|| {
            Abrupt::declined(format!(
                "the recording has no class named `{}`, or more than one; give its package",
                written.name
            ))
        })?;
        Ok(if written.dimensions == 0 {
            element
        } else {
            format!("{element}{}", "[]".repeat(written.dimensions)).into()
        })
    }

    /// The type that `javac` would give it, if that is known.
    pub(super) fn static_type<'t>(&self, typed: &'t TypedValue) -> Option<&'t str>
    where
        'a: 't,
    {
        match (&typed.static_type, &typed.value) {
            (_, JValue::Primitive(primitive)) => Some(primitive.kind().name()),
            (StaticType::Named(name), _) => Some(name),
            (StaticType::OfVariable(id), _) => {
                Some(self.classes().catalog.variables().get(id.index())?.type_name.as_str())
                    .filter(|name| !name.is_empty())
            }
            (StaticType::Null | StaticType::Unknown, _) => None,
        }
    }
}
