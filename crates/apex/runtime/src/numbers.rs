//! Decimals, and conversions between the four kinds of number.
//! Invariant: a Decimal's digits are as Java's `BigDecimal.toString` writes them, which keeps its scale.

use std::cmp::Ordering;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};
use wavestep_apex_compiler::known;
use wavestep_model::FloatFormat;
use wavestep_model::text::push_float;
use wavestep_vm::{Fault, Heap, Kind, Value};

use crate::native::Result;

/// The significant digits of a quotient that does not end.
const QUOTIENT_DIGITS: u64 = 33;

/// Far above what the platform stores. It keeps a runaway product from taking minutes.
pub const MOST_DIGITS: u64 = 10_000;

/// Converts any finite number to a Decimal.
pub fn decimal_of(value: Value, heap: &Heap) -> Option<BigDecimal> {
    match value.kind() {
        Kind::Digits => heap.digits_of(&value)?.parse().ok(),
        Kind::Number => format_double(value.as_number()?).parse().ok(),
        _ => value.as_whole().map(BigDecimal::from),
    }
}

pub fn double_of(value: Value, heap: &Heap) -> Option<f64> {
    let whole = || value.as_whole().map(|whole| whole as f64);
    value.as_number().or_else(whole).or_else(|| heap.digits_of(&value)?.parse().ok())
}

/// Converts a number to a Long, dropping its fraction. A Decimal wraps, and a Double stops at the ends of the range.
pub fn long_of(value: Value, heap: &Heap) -> Option<i64> {
    let wrapped = || decimal_of(value, heap).map(|number| narrowed(&number));
    value.as_whole().or(value.as_number().map(|number| number as i64)).or_else(wrapped)
}

/// The low 64 bits of its whole part.
pub fn narrowed(number: &BigDecimal) -> i64 {
    let whole = number.with_scale_round(0, RoundingMode::Down).into_bigint_and_scale().0;
    (whole & BigInt::from(u64::MAX)).to_u64().unwrap_or_default() as i64
}

pub fn new_decimal(number: &BigDecimal, heap: &mut Heap) -> Result {
    if number.digits() > MOST_DIGITS || number.fractional_digit_count().unsigned_abs() > MOST_DIGITS {
        return Err(Fault::of_class(
            known::MATH_EXCEPTION,
            format!("A Decimal has more than {MOST_DIGITS} digits"),
        ));
    }
    Ok(Value::digits(heap.new_text(&format_decimal(number))?))
}

pub fn format_decimal(number: &BigDecimal) -> String {
    let (unscaled, scale) = number.as_bigint_and_scale();
    let digits = unscaled.magnitude().to_string();
    let exponent = digits.len() as i64 - 1 - scale;
    if scale >= 0 && exponent >= -6 {
        return number.to_plain_string();
    }
    let sign = if *unscaled < BigInt::ZERO { "-" } else { "" };
    let (first, rest) = digits.split_at(1);
    format!("{sign}{first}{}{rest}E{exponent:+}", if rest.is_empty() { "" } else { "." })
}

pub fn format_double(number: f64) -> String {
    let mut text = String::new();
    push_float(&mut text, number, FloatFormat::Scientific);
    text
}

pub fn divide_by_zero() -> Fault {
    Fault::of_class(known::MATH_EXCEPTION, "Divide by 0")
}

/// The scales add. `BigDecimal`'s own product drops the scale of a factor that is one or zero.
pub fn multiply(left: &BigDecimal, right: &BigDecimal) -> BigDecimal {
    let (a, first) = left.as_bigint_and_scale();
    let (b, second) = right.as_bigint_and_scale();
    BigDecimal::new(&*a * &*b, first + second)
}

/// An exact quotient keeps the scale nearest to the difference of the operands' scales.
pub fn divide(left: &BigDecimal, right: &BigDecimal) -> Result<BigDecimal> {
    if right.is_zero() {
        return Err(divide_by_zero());
    }
    let (a, first) = left.as_bigint_and_scale();
    let (b, second) = right.as_bigint_and_scale();
    let extra = (QUOTIENT_DIGITS + 1 + right.digits()).saturating_sub(left.digits());
    let scaled = &*a * BigInt::from(10).pow(extra as u32);
    let is_exact = (&scaled % &*b).is_zero();
    // One more digit, which is not zero if anything is left over, keeps a near tie from rounding as a tie.
    let quotient = &scaled / &*b * 10
        + if is_exact {
            0
        } else if a.sign() == b.sign() {
            1
        } else {
            -1
        };
    let quotient = BigDecimal::new(quotient, first - second + extra as i64 + 1);
    let shortest = quotient.normalized();
    if is_exact && shortest.digits() <= QUOTIENT_DIGITS {
        return Ok(shortest.with_scale(shortest.fractional_digit_count().max(first - second).max(0)));
    }
    let excess = (quotient.digits() - QUOTIENT_DIGITS) as i64;
    Ok(quotient.with_scale_round(quotient.fractional_digit_count() - excess, RoundingMode::HalfEven))
}

/// Compares two numbers of any kinds. Returns None unless both are numbers other than NaN.
pub fn compare(left: Value, right: Value, heap: &Heap) -> Option<Ordering> {
    if let Some((left, right)) = left.as_whole().zip(right.as_whole()) {
        return Some(left.cmp(&right));
    }
    let is_exact = left.kind() == Kind::Digits || right.kind() == Kind::Digits;
    let exactly = || Some(decimal_of(left, heap)?.cmp(&decimal_of(right, heap)?));
    is_exact.then(exactly).flatten().or_else(|| double_of(left, heap)?.partial_cmp(&double_of(right, heap)?))
}
