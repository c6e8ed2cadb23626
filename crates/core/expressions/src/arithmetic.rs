//! The operators on numbers, in a language that has declared its [`Arithmetic`].

#[cfg(test)]
mod tests;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{Signed, ToPrimitive, Zero};
use wavestep_model::{Arithmetic, Division, DivisionByZero, Integers, Overflow, Remainder, Value};

use crate::Fault;
use crate::operators::{Operator, as_double, as_long};

/// Reading and writing digits takes time that grows with the square of their number.
const MOST_DIGITS: usize = 10_000;
/// An integer of no more bits has no more digits than that.
pub const MOST_INTEGER_BITS: u64 = 33_000;

/// An operator that computes a number. None if the operands are not integers or floats that it takes.
#[inline]
pub fn calculate(
    operator: Operator,
    left: &Value,
    right: &Value,
    rules: &Arithmetic,
) -> Result<Option<Value>, Fault> {
    if rules.integers != Integers::Floats
        && let (Some(left), Some(right)) = (as_long(left), as_long(right))
    {
        return on_integers(operator, left, right, rules);
    }
    if rules.integers == Integers::Unbounded
        && let (Some(left), Some(right)) = (as_big_integer(left)?, as_big_integer(right)?)
    {
        return on_big_integers(operator, left, right, rules);
    }
    let as_float = |value: &Value| match rules.integers {
        Integers::Unbounded | Integers::Floats if as_double(value).is_none() => {
            as_big_integer(value)?.as_ref().map(big_to_float).transpose()
        }
        _ => Ok(as_double(value)),
    };
    match (as_float(left)?, as_float(right)?) {
        (Some(left), Some(right)) => on_floats(operator, left, right, rules),
        _ => Ok(None),
    }
}

/// An integer that is too large for 64 bits is recorded as a decimal.
pub fn as_big_integer(value: &Value) -> Result<Option<BigInt>, Fault> {
    match value {
        Value::Decimal(digits) if digits.len() > MOST_DIGITS => Err(too_many_digits()),
        Value::Decimal(digits) if digits.parse::<i64>().is_err() => Ok(digits.parse().ok()),
        _ => Ok(as_long(value).map(BigInt::from)),
    }
}

pub fn big_integer_value(number: &BigInt) -> Result<Value, Fault> {
    match number.to_i64() {
        Some(small) => Ok(Value::Long(small)),
        None if number.bits() > MOST_INTEGER_BITS => Err(too_many_digits()),
        None => Ok(Value::Decimal(number.to_string().into())),
    }
}

pub fn too_many_digits() -> Fault {
    Fault::Declined(format!("an expression's integers may have about {MOST_DIGITS} digits at most"))
}

pub fn big_to_float(number: &BigInt) -> Result<f64, Fault> {
    let float = number.to_f64().filter(|float| float.is_finite());
    float.ok_or_else(|| Fault::Fails("overflow: the integer is too large for a float".into()))
}

fn by_zero(zero: Value, rules: &Arithmetic) -> Result<Option<Value>, Fault> {
    match rules.division_by_zero {
        DivisionByZero::FailsForIntegers | DivisionByZero::Fails => Err(Fault::DivisionByZero),
        DivisionByZero::GivesZero => Ok(Some(zero)),
        DivisionByZero::GivesNull => Ok(Some(Value::Null)),
    }
}

/// How many divisors to add to a truncated remainder, and so to take from a truncated quotient. Each
/// argument is a sign: -1, 0 or 1.
fn correction(remainder: i64, divisor: i64, wanted: Remainder) -> i64 {
    match wanted {
        Remainder::SignOfDivisor if remainder * divisor < 0 => 1,
        Remainder::NeverNegative if remainder < 0 => divisor,
        _ => 0,
    }
}

/// The remainder that `%` gives, or that `/` leaves.
fn remainder_of(operator: Operator, rules: &Arithmetic) -> Remainder {
    match (operator, rules.division) {
        (Operator::Remainder, _) => rules.remainder,
        (_, Division::Floored) => Remainder::SignOfDivisor,
        (_, Division::Euclidean) => Remainder::NeverNegative,
        (_, Division::Truncated | Division::Float) => Remainder::SignOfDividend,
    }
}

#[inline]
fn on_integers(
    operator: Operator,
    left: i64,
    right: i64,
    rules: &Arithmetic,
) -> Result<Option<Value>, Fault> {
    use Operator::*;
    let wide = i128::from;
    // An operand that the integers cannot hold, such as a long literal, makes the operation one of 64 bits.
    let bits = rules.integers.bits().map(|bits| {
        let fits = |number| wrapped(wide(number), bits) == number;
        if fits(left) && fits(right) { bits } else { 64 }
    });
    let exact = match operator {
        Add => wide(left) + wide(right),
        Subtract => wide(left) - wide(right),
        Multiply => wide(left) * wide(right),
        Divide if rules.division == Division::Float => {
            return on_floats(operator, left as f64, right as f64, rules);
        }
        Divide | Remainder if right == 0 => return by_zero(Value::Long(0), rules),
        Divide if right == -1 => -wide(left),
        Divide | Remainder => {
            let remainder = left.wrapping_rem(right);
            let correction = correction(remainder.signum(), right.signum(), remainder_of(operator, rules));
            if operator == Divide {
                wide(left / right) - wide(correction)
            } else {
                wide(remainder) + wide(correction) * wide(right)
            }
        }
        BitAnd => wide(left & right),
        BitOr => wide(left | right),
        BitXor => wide(left ^ right),
        ShiftLeft | ShiftRight | ShiftRightUnsigned => match bits {
            Some(bits) => return shift(operator, left, right, bits, rules).map(Some),
            None => return on_big_integers(operator, left.into(), right.into(), rules),
        },
        _ => return Ok(None),
    };
    fit(exact, bits, rules).map(Some)
}

fn wrapped(exact: i128, bits: u32) -> i64 {
    (exact as i64) << (64 - bits) >> (64 - bits)
}

#[inline]
fn fit(exact: i128, bits: Option<u32>, rules: &Arithmetic) -> Result<Value, Fault> {
    let kept = wrapped(exact, bits.unwrap_or(64));
    if i128::from(kept) == exact {
        return Ok(Value::Long(kept));
    }
    let Some(bits) = bits else { return Ok(Value::Decimal(exact.to_string().into())) };
    let largest = i64::MAX >> (64 - bits);
    match rules.overflow {
        Overflow::Wraps => Ok(Value::Long(kept)),
        Overflow::Saturates => Ok(Value::Long(if exact < 0 { -largest - 1 } else { largest })),
        Overflow::BecomesFloat => Ok(Value::Double(exact as f64)),
        Overflow::Fails => Err(Fault::Fails(format!("overflow: the result does not fit in {bits} bits"))),
    }
}

/// No declaration says what a shift does at the edges, where a language may wrap it even if `*` fails.
fn shift(
    operator: Operator,
    left: i64,
    distance: i64,
    bits: u32,
    rules: &Arithmetic,
) -> Result<Value, Fault> {
    if !(0..bits.into()).contains(&distance) {
        return Err(Fault::Untold(format!("languages differ on shifting {bits} bits by {distance}").into()));
    }
    let exact = match operator {
        Operator::ShiftLeft => i128::from(left) << distance,
        Operator::ShiftRight => i128::from(left >> distance),
        _ => wrapped((i128::from(left) & ((1 << bits) - 1)) >> distance, bits).into(),
    };
    if rules.overflow != Overflow::Wraps && i128::from(wrapped(exact, bits)) != exact {
        return Err(Fault::Untold("languages differ on a shift that overflows".into()));
    }
    Ok(Value::Long(wrapped(exact, bits)))
}

#[cold]
fn on_big_integers(
    operator: Operator,
    left: BigInt,
    right: BigInt,
    rules: &Arithmetic,
) -> Result<Option<Value>, Fault> {
    use Operator::*;
    let sign = |number: &BigInt| i64::from(number.is_positive()) - i64::from(number.is_negative());
    let distance = right.to_u64().unwrap_or(u64::MAX).min(2 * MOST_INTEGER_BITS);
    let result = match operator {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        Divide if rules.division == Division::Float => {
            return on_floats(operator, big_to_float(&left)?, big_to_float(&right)?, rules);
        }
        Divide | Remainder if right.is_zero() => return by_zero(Value::Long(0), rules),
        Divide | Remainder => {
            let remainder = &left % &right;
            let correction = correction(sign(&remainder), sign(&right), remainder_of(operator, rules));
            if operator == Divide { left / right - correction } else { remainder + right * correction }
        }
        BitAnd => left & right,
        BitOr => left | right,
        BitXor => left ^ right,
        ShiftLeft | ShiftRight | ShiftRightUnsigned if right.is_negative() => {
            return Err(Fault::Untold("languages differ on a shift by a negative distance".into()));
        }
        ShiftRightUnsigned if left.is_negative() => {
            return Err(Fault::Fails("`>>>` of a negative number needs integers of a fixed width".into()));
        }
        ShiftLeft => left << distance,
        ShiftRight | ShiftRightUnsigned => left >> distance,
        _ => return Ok(None),
    };
    big_integer_value(&result).map(Some)
}

#[inline]
fn on_floats(operator: Operator, left: f64, right: f64, rules: &Arithmetic) -> Result<Option<Value>, Fault> {
    let follows_ieee = rules.division_by_zero == DivisionByZero::FailsForIntegers;
    Ok(Some(Value::Double(match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide | Operator::Remainder if right == 0.0 && !follows_ieee => {
            return by_zero(Value::Double(0.0), rules);
        }
        Operator::Divide => left / right,
        Operator::Remainder => float_remainder(left, right, rules.remainder),
        _ => return Ok(None),
    })))
}

fn float_remainder(left: f64, right: f64, wanted: Remainder) -> f64 {
    let remainder = left % right;
    match wanted {
        Remainder::SignOfDivisor if remainder == 0.0 => 0.0_f64.copysign(right),
        Remainder::SignOfDivisor if (remainder < 0.0) != (right < 0.0) => remainder + right,
        Remainder::NeverNegative if remainder == 0.0 => 0.0,
        Remainder::NeverNegative if remainder < 0.0 => remainder + right.abs(),
        _ => remainder,
    }
}
