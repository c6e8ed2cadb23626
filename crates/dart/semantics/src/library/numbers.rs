//! The members of `int` and `double`, and the functions on them. Each gives none for what it does not know.

use std::cmp::Ordering;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode};
use wavestep_expressions::{Fault, Operator};
use wavestep_model::Value;

use super::strings::is_space;
use crate::values::View::{Double, Int, Text};
use crate::values::{Item, View, double_to_string, text_of_units, throws};

fn item_of(number: &View) -> Item {
    match *number {
        Int(number) => Item::integer(number),
        _ => Item::float(number.as_double().unwrap_or(f64::NAN)),
    }
}

/// One beyond the range of integers becomes the nearest of them.
fn to_int(number: f64) -> Result<Item, Fault> {
    if number.is_finite() {
        Ok(Item::integer(number as i64))
    } else {
        Err(throws("UnsupportedError: Infinity or NaN toInt"))
    }
}

pub fn truncating_divide(left: &View, right: &View) -> Result<Item, Fault> {
    match (left, right, left.as_double().zip(right.as_double())) {
        (Int(_), Int(0), _) => Err(Fault::DivisionByZero),
        (Int(left), Int(right), _) => Ok(Item::integer(left.wrapping_div(*right))),
        (.., Some((left, right))) => to_int(left / right),
        _ => Err(Fault::Invalid("`~/` needs two numbers".into())),
    }
}

pub fn shift(operator: Operator, number: i64, distance: i64) -> Result<Item, Fault> {
    if distance < 0 {
        return Err(throws("ArgumentError: a shift by a negative distance"));
    }
    let distance = distance.min(64) as u32;
    Ok(Item::integer(match operator {
        Operator::ShiftLeft => number.unbounded_shl(distance),
        Operator::ShiftRight => number.unbounded_shr(distance),
        _ => (number as u64).unbounded_shr(distance) as i64,
    }))
}

pub fn getter(view: &View, name: &str) -> Option<Item> {
    let float = view.as_double()?;
    Some(match (view, name) {
        (Int(number), "isEven") => Item::truth(number % 2 == 0),
        (Int(number), "isOdd") => Item::truth(number % 2 != 0),
        (Int(number), "sign") => Item::integer(number.signum()),
        (Int(number), "bitLength") => Item::integer((64 - (number ^ (number >> 63)).leading_zeros()).into()),
        (_, "sign") => Item::float(if float == 0.0 { float } else { float.signum() }),
        (_, "isNegative") => Item::truth(float.is_sign_negative() && !float.is_nan()),
        (_, "isNaN") => Item::truth(float.is_nan()),
        (_, "isFinite") => Item::truth(float.is_finite()),
        (_, "isInfinite") => Item::truth(float.is_infinite()),
        _ => return None,
    })
}

pub fn method(view: &View, name: &str, arguments: &[View]) -> Result<Option<Item>, Fault> {
    let Some(float) = view.as_double() else { return Ok(None) };
    Ok(Some(match (view, name, arguments) {
        (Int(number), "abs", []) => Item::integer(number.wrapping_abs()),
        (Int(number), "round" | "floor" | "ceil" | "truncate" | "toInt", []) => Item::integer(*number),
        (Int(_), "remainder", [Int(0)]) => return Err(Fault::DivisionByZero),
        (Int(number), "remainder", [Int(divisor)]) => Item::integer(number.wrapping_rem(*divisor)),
        (Int(left @ -0x7fff_ffff_ffff_ffff..), "gcd", [Int(right @ -0x7fff_ffff_ffff_ffff..)]) => {
            Item::integer(gcd(left.abs(), right.abs()))
        }
        (Int(number), "toRadixString", [Int(radix @ 2..=36)]) => {
            Item::text(BigInt::from(*number).to_str_radix(*radix as u32))
        }
        (Int(number), "toUnsigned", [Int(width @ 0..64)]) => Item::integer(number & !(-1 << width)),
        (Int(number), "toSigned", [Int(width @ 1..=64)]) => {
            Item::integer(number << (64 - width) >> (64 - width))
        }
        (_, "abs", []) => Item::float(float.abs()),
        (_, "round", []) => to_int(float.round())?,
        (_, "floor", []) => to_int(float.floor())?,
        (_, "ceil", []) => to_int(float.ceil())?,
        (_, "truncate" | "toInt", []) => to_int(float)?,
        (_, "toDouble", []) => Item::float(float),
        (_, "roundToDouble", []) => Item::float(float.round()),
        (_, "floorToDouble", []) => Item::float(float.floor()),
        (_, "ceilToDouble", []) => Item::float(float.ceil()),
        (_, "truncateToDouble", []) => Item::float(float.trunc()),
        (_, "remainder", [divisor]) if let Some(divisor) = divisor.as_double() => {
            Item::float(float % divisor)
        }
        (_, "compareTo", [other]) if let Some(order) = compare(view, other) => Item::integer(order as i64),
        (_, "clamp", [lower, upper]) => return clamp(view, lower, upper),
        (_, "toStringAsFixed", [Int(digits @ 0..=20)]) => Item::text(fixed(float, *digits)),
        _ => return Ok(None),
    }))
}

fn gcd(mut left: i64, mut right: i64) -> i64 {
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left
}

/// The order of `compareTo`, in which -0.0 is less than 0 and NaN is greatest.
fn compare(left: &View, right: &View) -> Option<Ordering> {
    let (first, second) = left.as_double().zip(right.as_double())?;
    Some(match (left, right) {
        (Int(left), Int(right)) => left.cmp(right),
        _ if first.is_nan() || second.is_nan() => first.is_nan().cmp(&second.is_nan()),
        // A large integer may differ from the double that it rounds to.
        (Int(left), Double(right)) => first.total_cmp(right).then(i128::from(*left).cmp(&(*right as i128))),
        (Double(_), Int(_)) => compare(right, left)?.reverse(),
        _ => first.total_cmp(&second),
    })
}

/// The order of `<` and `>`.
fn order(left: &View, right: &View) -> Option<Ordering> {
    match (left, right) {
        (Int(left), Int(right)) => Some(left.cmp(right)),
        _ => left.as_double()?.partial_cmp(&right.as_double()?),
    }
}

fn clamp(number: &View, lower: &View, upper: &View) -> Result<Option<Item>, Fault> {
    let Some(limits) = compare(lower, upper) else { return Ok(None) };
    if limits.is_gt() {
        return Err(throws("ArgumentError: the lower limit is above the upper"));
    }
    // For an integer, -0.0 and 0 are the same limit.
    let to_lower = if matches!(number, Int(_)) { order(number, lower) } else { compare(number, lower) };
    let chosen = if lower.as_double().is_some_and(f64::is_nan) || to_lower == Some(Ordering::Less) {
        lower
    } else if compare(number, upper) == Some(Ordering::Greater) {
        upper
    } else {
        number
    };
    Ok(Some(item_of(chosen)))
}

/// Dart rounds an exact half away from zero, where Rust's own formatting rounds it to even.
fn fixed(number: f64, digits: i64) -> String {
    match BigDecimal::try_from(number.abs()) {
        Ok(exact) if number.abs() < 1e21 => {
            let sign = if number.is_sign_negative() { "-" } else { "" };
            let (scaled, _) = exact.with_scale_round(digits, RoundingMode::HalfUp).into_bigint_and_exponent();
            let padded = format!("{scaled:0width$}", width = digits as usize + 1);
            let (whole, fraction) = padded.split_at(padded.len() - digits as usize);
            format!("{sign}{whole}{}{fraction}", if digits > 0 { "." } else { "" })
        }
        _ => double_to_string(number),
    }
}

pub fn function(name: &str, arguments: &[View]) -> Result<Option<Item>, Fault> {
    let floats: Vec<f64> = arguments.iter().map_while(View::as_double).collect();
    Ok(Some(match (name, arguments, &floats[..]) {
        ("min" | "max", [left, right], [_, _]) => return Ok(extreme(left, right, name == "min")),
        ("pow", [Int(base), Int(exponent @ 0..=0xffff_ffff)], _) => {
            Item::integer(base.wrapping_pow(*exponent as u32))
        }
        // Only these are rounded alike by every library of mathematics.
        ("pow", [Double(_), _] | [_, Double(_)], [base, 2.0]) => Item::float(base * base),
        ("pow", [Double(_), _] | [_, Double(_)], [base, 0.5]) if *base > 0.0 => Item::float(base.sqrt()),
        ("sqrt", [_], [number]) => Item::float(number.sqrt()),
        ("String.fromCharCode", [Int(code)], _) if let Ok(unit) = u16::try_from(*code) => {
            Item::text(text_of_units(&[unit])?)
        }
        ("int.parse" | "int.tryParse" | "double.parse" | "double.tryParse", [Text(text)], _) => {
            let text = text.trim_matches(is_space);
            let parsed = if name.starts_with("int") { parse_int(text)? } else { parse_double(text) };
            match parsed {
                Some(number) => number.into(),
                None if name.ends_with("tryParse") => Value::Null.into(),
                None => return Err(throws("FormatException")),
            }
        }
        _ => return Ok(None),
    }))
}

/// `min` or `max`. None where they are equal but for their type or sign, which Dart decides case by case.
fn extreme(left: &View, right: &View, is_min: bool) -> Option<Item> {
    match (order(left, right), left, right) {
        (None, ..) => Some(Item::float(f64::NAN)),
        (Some(Ordering::Equal), Int(_), Int(_)) => Some(item_of(left)),
        (Some(Ordering::Equal), ..) if compare(left, right)?.is_ne() => None,
        (Some(Ordering::Equal), ..) => Some(item_of(left)),
        (Some(order), ..) => Some(item_of(if order.is_lt() == is_min { left } else { right })),
    }
}

fn parse_int(text: &str) -> Result<Option<Value>, Fault> {
    if text.trim_start_matches(['+', '-']).to_ascii_lowercase().starts_with("0x") {
        return Err(Fault::NeedsProgram("int.parse".into()));
    }
    Ok(text.parse().ok().map(Value::Long))
}

fn parse_double(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    // Rust also reads `inf` and `nan`.
    let is_dart = matches!(unsigned, "NaN" | "Infinity") || !unsigned.starts_with(char::is_alphabetic);
    if is_dart { text.parse().ok().map(Value::Double) } else { None }
}
