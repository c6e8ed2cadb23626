//! The operators, on plain values. Each follows its operands' types, by the table in `docs/expressions.md`,
//! unless the dialect declares its arithmetic.

use std::cmp::Ordering;
use std::str::FromStr;

use bigdecimal::{BigDecimal, RoundingMode};
use wavestep_model::{Dialect, Value};

use crate::arithmetic::calculate;
use crate::fault::{Fault, kind_of};
use crate::format_plain;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

use Operator::*;

/// Each operator's symbol and its precedence. A symbol comes before any that it starts with.
pub const OPERATORS: [(&str, Operator, u8); 19] = [
    ("||", Or, 1),
    ("&&", And, 2),
    ("|", BitOr, 3),
    ("^", BitXor, 4),
    ("&", BitAnd, 5),
    ("==", Equal, 6),
    ("!=", NotEqual, 6),
    (">>>", ShiftRightUnsigned, 8),
    (">>", ShiftRight, 8),
    ("<<", ShiftLeft, 8),
    ("<=", LessOrEqual, 7),
    (">=", GreaterOrEqual, 7),
    ("<", Less, 7),
    (">", Greater, 7),
    ("+", Add, 9),
    ("-", Subtract, 9),
    ("*", Multiply, 10),
    ("/", Divide, 10),
    ("%", Remainder, 10),
];

impl Operator {
    pub fn symbol(self) -> &'static str {
        OPERATORS.iter().find(|&&(_, operator, _)| operator == self).map_or("", |&(symbol, ..)| symbol)
    }

    pub fn compares(self) -> bool {
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }
}

/// Two numbers, both in the wider of their types.
pub(crate) enum Pair {
    Int(i32, i32),
    Long(i64, i64),
    Float(f32, f32),
    Double(f64, f64),
    Decimal(Box<(BigDecimal, BigDecimal)>),
}

pub fn as_long(value: &Value) -> Option<i64> {
    match *value {
        Value::Int(number) => Some(number.into()),
        Value::Char(code) => Some(code.into()),
        Value::Long(number) => Some(number),
        _ => None,
    }
}

pub fn as_double(value: &Value) -> Option<f64> {
    match *value {
        Value::Double(number) => Some(number),
        Value::Float(number) => Some(number.into()),
        _ => as_long(value).map(|number| number as f64),
    }
}

/// A float stands for its shortest digits, so that the literal `0.1` equals the decimal 0.1.
fn as_decimal(value: &Value) -> Option<BigDecimal> {
    /// Beyond this, lining up two decimals could take any amount of memory.
    const LARGEST_SCALE: u64 = 10_000;
    /// Reading digits takes time that grows with the square of their number.
    const LONGEST_DECIMAL: usize = 100_000;
    let decimal = match value {
        Value::Decimal(digits) if digits.len() > LONGEST_DECIMAL => return None,
        Value::Decimal(digits) => BigDecimal::from_str(digits).ok()?,
        Value::Double(_) | Value::Float(_) => {
            BigDecimal::from_str(&format_plain(value, &Dialect::default())).ok()?
        }
        _ => as_long(value)?.into(),
    };
    (decimal.fractional_digit_count().unsigned_abs() <= LARGEST_SCALE).then_some(decimal)
}

#[inline]
fn widen(left: &Value, right: &Value) -> Option<Pair> {
    use wavestep_model::ValueOf::{Decimal, Double, Float, Long};
    let as_float =
        |value: &Value| as_long(value).map(|number| number as f32).or(as_double(value).map(|n| n as f32));
    Some(match (left, right) {
        (&Double(left), &Double(right)) => Pair::Double(left, right),
        (Decimal(_), _) | (_, Decimal(_)) => Pair::Decimal(Box::new((as_decimal(left)?, as_decimal(right)?))),
        (Double(_), _) | (_, Double(_)) => Pair::Double(as_double(left)?, as_double(right)?),
        (Float(_), _) | (_, Float(_)) => Pair::Float(as_float(left)?, as_float(right)?),
        (Long(_), _) | (_, Long(_)) => Pair::Long(as_long(left)?, as_long(right)?),
        _ => Pair::Int(as_long(left)? as i32, as_long(right)? as i32),
    })
}

/// None for values that have no order between them, as NaN has with anything.
#[inline]
pub fn order(left: &Value, right: &Value, ignore_case: bool) -> Option<Ordering> {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) if ignore_case => {
            Some(left.to_lowercase().cmp(&right.to_lowercase()))
        }
        (Value::Text(left), Value::Text(right)) => Some(left.cmp(right)),
        _ => match widen(left, right)? {
            Pair::Int(left, right) => Some(left.cmp(&right)),
            Pair::Long(left, right) => Some(left.cmp(&right)),
            Pair::Float(left, right) => left.partial_cmp(&right),
            Pair::Double(left, right) => left.partial_cmp(&right),
            Pair::Decimal(pair) => Some(pair.0.cmp(&pair.1)),
        },
    }
}

/// Numbers and text by value, constants by name, objects by identity.
#[inline]
pub fn is_same(left: &Value, right: &Value, ignore_case: bool) -> bool {
    match (left, right) {
        (Value::Null | Value::Bool(_) | Value::Object(_), _) => left == right,
        (Value::Symbol(left), Value::Symbol(right)) => {
            let qualifies =
                |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('.'));
            left == right || qualifies(left, right) || qualifies(right, left)
        }
        _ => order(left, right, ignore_case) == Some(Ordering::Equal),
    }
}

macro_rules! integer {
    ($operator:expr, $left:expr, $right:expr, $unsigned:ty) => {
        match $operator {
            Divide | Remainder if $right == 0 => return Err(Fault::DivisionByZero),
            Add => $left.wrapping_add($right),
            Subtract => $left.wrapping_sub($right),
            Multiply => $left.wrapping_mul($right),
            Divide => $left.wrapping_div($right),
            Remainder => $left.wrapping_rem($right),
            BitOr => $left | $right,
            BitXor => $left ^ $right,
            ShiftLeft => $left.wrapping_shl($right as u32),
            ShiftRight => $left.wrapping_shr($right as u32),
            ShiftRightUnsigned => ($left as $unsigned).wrapping_shr($right as u32) as _,
            _ => $left & $right,
        }
    };
}

macro_rules! fractional {
    ($operator:expr, $left:expr, $right:expr) => {
        match $operator {
            Add => Some($left + $right),
            Subtract => Some($left - $right),
            Multiply => Some($left * $right),
            Divide => Some($left / $right),
            Remainder => Some($left % $right),
            _ => None,
        }
    };
}

/// Any operator but `&&` and `||`, which need not evaluate both sides.
#[inline]
pub fn apply(operator: Operator, left: &Value, right: &Value, dialect: &Dialect) -> Result<Value, Fault> {
    let mismatch = || Fault::Operands(operator.symbol(), kind_of(left), kind_of(right));
    let compare = |holds: fn(Ordering) -> bool| match order(left, right, dialect.text_ignores_case) {
        Some(ordering) => Ok(Value::Bool(holds(ordering))),
        None => widen(left, right).map(|_| Value::Bool(false)).ok_or_else(mismatch),
    };
    match (operator, left, right) {
        (_, Value::Unknown, _) | (_, _, Value::Unknown) => Err(Fault::Unknown),
        (Equal | NotEqual, ..) => {
            Ok(Value::Bool(is_same(left, right, dialect.text_ignores_case) == (operator == Equal)))
        }
        (Less, ..) => compare(Ordering::is_lt),
        (LessOrEqual, ..) => compare(Ordering::is_le),
        (Greater, ..) => compare(Ordering::is_gt),
        (GreaterOrEqual, ..) => compare(Ordering::is_ge),
        (Add, Value::Text(_), _) | (Add, _, Value::Text(_)) => {
            Ok(Value::Text((joinable(left, dialect)? + &joinable(right, dialect)?).into()))
        }
        (BitAnd, Value::Bool(left), Value::Bool(right)) => Ok(Value::Bool(left & right)),
        (BitOr, Value::Bool(left), Value::Bool(right)) => Ok(Value::Bool(left | right)),
        (BitXor, Value::Bool(left), Value::Bool(right)) => Ok(Value::Bool(left ^ right)),
        _ if let Some(rules) = &dialect.arithmetic
            && let Some(result) = calculate(operator, left, right, rules)? =>
        {
            Ok(result)
        }
        (BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | ShiftRightUnsigned, ..)
            if dialect.arithmetic.is_some() =>
        {
            Err(mismatch())
        }
        // A shift has the width of its left side alone.
        (ShiftLeft | ShiftRight | ShiftRightUnsigned, _, &Value::Long(distance)) => {
            apply(operator, left, &Value::Int(distance as i32), dialect)
        }
        _ => arithmetic(operator, widen(left, right).ok_or_else(mismatch)?, dialect)?.ok_or_else(mismatch),
    }
}

#[inline(always)]
pub(crate) fn arithmetic(operator: Operator, pair: Pair, dialect: &Dialect) -> Result<Option<Value>, Fault> {
    Ok(match pair {
        Pair::Int(left, right) => Some(Value::Int(integer!(operator, left, right, u32))),
        Pair::Long(left, right) => Some(Value::Long(integer!(operator, left, right, u64))),
        Pair::Double(_, 0.0) if dialect.numbers_are_floats && matches!(operator, Divide | Remainder) => {
            return Err(Fault::DivisionByZero);
        }
        Pair::Float(left, right) => fractional!(operator, left, right).map(Value::Float),
        Pair::Double(left, right) => fractional!(operator, left, right).map(Value::Double),
        // Each language rounds a quotient in its own way.
        Pair::Decimal(_) if matches!(operator, Divide | Remainder) => {
            return Err(Fault::NeedsProgram(operator.symbol().into()));
        }
        Pair::Decimal(pair) => fractional!(operator, &pair.0, &pair.1)
            .map(|exact| Value::Decimal(exact.to_plain_string().into())),
    })
}

fn joinable(value: &Value, dialect: &Dialect) -> Result<String, Fault> {
    match value {
        Value::Text(text) => Ok(text.to_string()),
        Value::Char(code) => Ok(char::from_u32(*code).unwrap_or(char::REPLACEMENT_CHARACTER).into()),
        Value::Object(_) => Err(Fault::NeedsProgram("+".into())),
        _ => Ok(format_plain(value, dialect)),
    }
}

pub fn negate(value: &Value) -> Option<Value> {
    match *value {
        Value::Float(number) => Some(Value::Float(-number)),
        Value::Double(number) => Some(Value::Double(-number)),
        _ => apply(Subtract, &Value::Int(0), value, &Dialect::default()).ok(),
    }
}

/// As [`negate`], where the dialect may say what becomes of the least integer.
pub fn negate_in(value: &Value, dialect: &Dialect) -> Result<Value, Fault> {
    match value {
        Value::Unknown => Err(Fault::Unknown),
        Value::Int(_) | Value::Long(_) => apply(Subtract, &Value::Int(0), value, dialect),
        _ => negate(value).ok_or(Fault::Operand("-", kind_of(value))),
    }
}

/// As [`absolute`], where the dialect may say what becomes of the least integer.
pub fn absolute_in(value: &Value, dialect: &Dialect) -> Result<Value, Fault> {
    match value {
        Value::Unknown => Err(Fault::Unknown),
        Value::Int(..0) | Value::Long(..0) => negate_in(value, dialect),
        _ => absolute(value).ok_or(Fault::Operand("abs", kind_of(value))),
    }
}

pub fn absolute(value: &Value) -> Option<Value> {
    match *value {
        Value::Float(number) => Some(Value::Float(number.abs())),
        Value::Double(number) => Some(Value::Double(number.abs())),
        _ if order(value, &Value::Int(0), false)?.is_lt() => negate(value),
        _ => Some(value.clone()),
    }
}

pub fn floor(value: &Value) -> Option<Value> {
    Some(match *value {
        Value::Int(_) | Value::Long(_) => value.clone(),
        Value::Float(number) => Value::Float(number.floor()),
        Value::Double(number) => Value::Double(number.floor()),
        Value::Decimal(_) => Value::Decimal(
            as_decimal(value)?.with_scale_round(0, RoundingMode::Floor).to_plain_string().into(),
        ),
        _ => return None,
    })
}
