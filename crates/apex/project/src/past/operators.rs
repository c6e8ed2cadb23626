//! The operators, on the operands for which Apex's meaning is the common one, or is as plain.

use wavestep_apex_runtime::symbols::is_moment;
use wavestep_expressions::Operator::{self, *};
use wavestep_expressions::{Fault, Node};
use wavestep_model::Value;

use super::direct::{Direct, Miss, Outcome};

/// The length of a Date's symbol.
const DATE_LENGTH: usize = "1970-01-01".len();

/// Whether text could be an Id, and so may compare as one.
pub fn is_id(text: &str) -> bool {
    matches!(text.len(), 15 | 18) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn is_whole(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::Long(_))
}

fn is_number(value: &Value) -> bool {
    is_whole(value) || matches!(value, Value::Double(_) | Value::Decimal(_))
}

/// Whether the common comparison of these is Apex's.
fn are_comparable(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Text(a), Value::Text(b)) => {
            a == b || (a.is_ascii() && b.is_ascii() && !(is_id(a) && is_id(b)))
        }
        (Value::Decimal(_), Value::Double(number)) | (Value::Double(number), Value::Decimal(_)) => {
            number.is_finite()
        }
        _ => is_number(left) && is_number(right),
    }
}

/// Whether it is a bare name that stands for any enum's constant of that name, as `RED` does.
fn is_typed_constant(node: &Node, value: &Value) -> bool {
    let last = if let Node::Either(nodes) = node { &nodes[1] } else { node };
    matches!(last, Node::Literal(constant @ Value::Symbol(name)) if constant == value && !is_moment(name))
}

impl Direct<'_, '_> {
    pub fn binary(&mut self, operator: Operator, nodes: &mut [Node; 2]) -> Outcome<Value> {
        let first = self.evaluate(&mut nodes[0])?.value;
        let second = self.evaluate(&mut nodes[1])?.value;
        let are_stored_plain = !matches!(first, Value::Object(_)) && !matches!(second, Value::Object(_));
        let left = self.evaluator.reader().plain(first)?;
        let right = self.evaluator.reader().plain(second)?;
        let is_common = match (operator, &left, &right) {
            (_, Value::Unknown, _) | (_, _, Value::Unknown) => true,
            (Equal | NotEqual, Value::Symbol(a), Value::Symbol(b)) => {
                let is_equal = if is_typed_constant(&nodes[0], &left) || is_typed_constant(&nodes[1], &right)
                {
                    let name = |symbol: &str| symbol.rsplit('.').next().unwrap_or_default().to_lowercase();
                    a == b || name(a) == name(b)
                } else if are_stored_plain {
                    self.are_same_symbols(a, b)?
                } else {
                    return Err(Miss::Hard);
                };
                return Ok(Value::Bool(is_equal == (operator == Equal)));
            }
            (Equal | NotEqual, Value::Null, _) | (Equal | NotEqual, _, Value::Null) => true,
            (Equal | NotEqual, Value::Object(a), Value::Object(b)) => a == b,
            (Equal | NotEqual | BitAnd | BitOr | BitXor, Value::Bool(_), Value::Bool(_)) => true,
            (Less | LessOrEqual | Greater | GreaterOrEqual, Value::Null, other)
            | (Less | LessOrEqual | Greater | GreaterOrEqual, other, Value::Null)
                if is_number(other) =>
            {
                return Ok(Value::Bool(false));
            }
            (Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual, ..) => {
                are_comparable(&left, &right)
            }
            (Add, Value::Text(_), other) | (Add, other, Value::Text(_)) => {
                is_whole(other)
                    || matches!(other, Value::Text(_) | Value::Bool(_) | Value::Null | Value::Decimal(_))
            }
            (_, Value::Decimal(_), _) | (_, _, Value::Decimal(_)) => false,
            (Divide, dividend, Value::Int(0) | Value::Long(0) | Value::Double(0.0))
                if is_number(dividend) =>
            {
                return Err(Fault::DivisionByZero.into());
            }
            _ => is_number(&left) && is_number(&right),
        };
        if is_common { Ok(self.evaluator.apply(operator, &left, &right)?) } else { Err(Miss::Hard) }
    }

    fn are_same_symbols(&self, left: &str, right: &str) -> Outcome<bool> {
        if is_moment(left) || is_moment(right) {
            let are_dates = left.len() == DATE_LENGTH && right.len() == DATE_LENGTH;
            return if are_dates || left == right { Ok(left == right) } else { Err(Miss::Hard) };
        }
        if left != right {
            return Ok(false);
        }
        if self.semantics.program.get(self.catalog())?.0.is_one_constant(left) {
            Ok(true)
        } else {
            Err(Miss::Hard)
        }
    }
}
