//! Java's operators. Where Java has none for the operands, as for `price > 10` on a `BigDecimal`, the common one
//! stands in.

use wavestep_expressions::{Fault, Node, Operator};
use wavestep_model::Value;

use super::TypedValue;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::primitive::PrimitiveType;
use crate::value::{JValue, STRING, unrecorded_constant};

fn throws(abrupt: &Abrupt) -> bool {
    matches!(abrupt, Abrupt::Thrown(_) | Abrupt::Raised(..) | Abrupt::Fault(Fault::BadIndex(..)))
}

impl Interpreter<'_, '_> {
    pub(super) fn truth(&mut self, node: &mut Node, operator: &'static str) -> Completion<bool> {
        let value = self.evaluate(node)?.value;
        match self.plain(value.non_null()?)? {
            Value::Bool(truth) => Ok(truth),
            other if self.evaluator.reader().is_unknown(&other)? => Err(Fault::Unknown.into()),
            other => Err(Fault::Operand(operator, wavestep_expressions::kind_of(&other)).into()),
        }
    }

    pub(super) fn negate(&mut self, value: &JValue) -> Completion {
        match value.non_null()?.as_primitive() {
            Some(number) if value.double().is_ok() => Ok(number.negated().into()),
            _ => self.common(Operator::Subtract, &0.into(), value),
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, operands: &mut [Node]) -> Completion<TypedValue> {
        let [left_node, right_node] = operands else { return Err(Fault::Unknown.into()) };
        let left = self.evaluate(left_node)?;
        // An object is turned into text before the next operand runs by some compilers, and after it by others.
        let is_object = matches!(left.value, JValue::Recorded(_) | JValue::Made(_));
        let (right, has_effects) = self.watching_effects(|jvm| jvm.evaluate(right_node));
        let is_null_box =
            left.value.is_null() && self.static_type(&left).and_then(PrimitiveType::unboxed).is_some();
        // The left operand is unboxed before the right one runs, unless that turns out to be text or an object.
        if is_null_box && right.as_ref().is_err_and(throws) {
            if matches!(operator, Operator::Add | Operator::Equal | Operator::NotEqual) {
                return Err(Abrupt::untold("it would throw, but which exception depends on a type"));
            }
            return Err(Abrupt::null_pointer());
        }
        let right = right?;
        if matches!(operator, Operator::Equal | Operator::NotEqual) {
            let is_equal = self.equal((left_node, &left), (right_node, &right))?;
            return Ok(JValue::from(is_equal == (operator == Operator::Equal)).into());
        }
        if operator == Operator::Add && (self.is_string(&left) || self.is_string(&right)) {
            if is_object && has_effects {
                return Err(Abrupt::untold("compilers differ on when they turn an operand of `+` into text"));
            }
            return Ok(TypedValue::of_type(self.join(&[left.value, right.value], &[])?.into(), STRING));
        }
        let value = match (left.value.non_null()?.as_primitive(), right.value.non_null()?.as_primitive()) {
            (Some(left), Some(right)) => self.operate(operator, left, right)?.into(),
            _ => self.common(operator, &left.value, &right.value)?,
        };
        Ok(value.into())
    }

    fn is_string(&self, operand: &TypedValue) -> bool {
        matches!(operand.value, JValue::Text(..))
            || (operand.value.is_null() && self.static_type(operand) == Some(STRING))
    }

    fn common(&mut self, operator: Operator, left: &JValue, right: &JValue) -> Completion {
        if let (JValue::Constant(name), _) | (_, JValue::Constant(name)) = (left, right) {
            return Err(unrecorded_constant(name));
        }
        let left = self.plain(left)?;
        let right = self.plain(right)?;
        let result = self.evaluator.apply(operator, &left, &right)?;
        self.import_result(result)
    }

    fn equal(&mut self, left: (&Node, &TypedValue), right: (&Node, &TypedValue)) -> Completion<bool> {
        for ((node, own), (_, other)) in [(left, right), (right, left)] {
            match (node, &own.value, &other.value) {
                (Node::Literal(Value::Null), ..) => return Ok(other.value.is_null()),
                (Node::Literal(Value::Text(_)), _, JValue::Text(units, _)) if self.evaluator.is_condition => {
                    return Ok(own.value.text()? == units);
                }
                (_, JValue::Primitive(primitive), JValue::Text(..))
                    if self.static_type(other) == Some(STRING) && primitive.kind() != PrimitiveType::Char =>
                {
                    let kind = primitive.kind().name();
                    return Err(Abrupt::invalid(format!(
                        "a String cannot be compared with a value of type {kind}"
                    )));
                }
                // Java cannot compare a builder with a string, so only its text can be meant.
                (Node::Literal(Value::Text(_)), _, JValue::Recorded(_))
                    if self.evaluator.is_condition
                        || self
                            .static_type(other)
                            .is_some_and(|name| name.starts_with("java.lang.StringBu")) =>
                {
                    return self.common(Operator::Equal, &own.value, &other.value)?.boolean();
                }
                _ => {}
            }
        }
        match (&left.1.value, &right.1.value) {
            (JValue::Primitive(own), other) | (other, JValue::Primitive(own)) => {
                match other.non_null()?.as_primitive() {
                    Some(other) => Ok(self.operate(Operator::Equal, *own, other)?.int() != 0),
                    None => self.common(Operator::Equal, &(*own).into(), other)?.boolean(),
                }
            }
            (left, right) if self.compares_by_equals() => match (left.as_primitive(), right.as_primitive()) {
                (Some(left), Some(right)) if left.equals(right) != (left.double() == right.double()) => {
                    Err(Abrupt::untold("Kotlin and Scala compare these boxes by their declared types"))
                }
                _ => self.call_equals(left, right),
            },
            (left, right) => self.is_same(left, right),
        }
    }

    /// In Kotlin and Scala, `==` calls `equals`.
    fn compares_by_equals(&self) -> bool {
        let at = self.evaluator.at;
        let replay = self.evaluator.replay();
        replay.frame(at.thread, at.depth).is_some_and(|view| {
            let name = &replay.catalog().source_of(view.frame.function).name;
            [".kt", ".kts", ".scala"].iter().any(|extension| name.ends_with(extension))
        })
    }
}
