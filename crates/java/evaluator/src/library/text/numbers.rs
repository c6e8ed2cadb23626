//! Primitives as text, and back.

use wavestep_model::FloatFormat;
use wavestep_model::text::push_float;

use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::primitive::{Primitive, PrimitiveType};

/// The first JDK whose `Double.toString` always gives the shortest digits.
const SHORTEST_SINCE: u32 = 19;

pub fn primitive_text(jvm: &mut Interpreter, primitive: Primitive) -> Completion<Vec<u16>> {
    let mut text = String::new();
    match primitive {
        Primitive::Char(unit) => return Ok(vec![unit]),
        Primitive::Boolean(truth) => text = truth.to_string(),
        Primitive::Float(number) => push_float(&mut text, number, FloatFormat::Scientific),
        Primitive::Double(number) => push_float(&mut text, number, FloatFormat::Scientific),
        _ => text = primitive.long().to_string(),
    }
    if may_have_extra_digits(primitive) && jvm.classes().facts.release < SHORTEST_SINCE {
        return Err(Abrupt::untold(format!(
            "JDKs before {SHORTEST_SINCE} may print {text} with other digits"
        )));
    }
    Ok(text.encode_utf16().collect())
}

/// Older JDKs differ on numbers too large for every integer to be exact, on small powers of two, and on subnormals.
fn may_have_extra_digits(number: Primitive) -> bool {
    let (digits, is_subnormal) = match number {
        Primitive::Float(number) => (f32::MANTISSA_DIGITS, number.is_subnormal()),
        Primitive::Double(number) => (f64::MANTISSA_DIGITS, number.is_subnormal()),
        _ => return false,
    };
    let size = number.double().abs();
    let is_power_of_two = size != 0.0 && size.to_bits() << 12 == 0;
    let is_large = size.is_finite() && size >= 2_f64.powi(digits as i32);
    is_subnormal || is_large || (is_power_of_two && size < 2_f64.powi(-(digits as i32) / 3))
}

/// None if Java would not take it.
pub fn parse_float(text: &str, kind: PrimitiveType) -> Completion<Option<Primitive>> {
    let text = text.trim_matches(|c| c <= ' ');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned.starts_with("0x") || unsigned.starts_with("0X") {
        return Err(Abrupt::unsupported("parseDouble"));
    }
    let digits = match unsigned {
        "NaN" | "Infinity" => text,
        _ if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') => return Ok(None),
        _ => text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text),
    };
    Ok(match kind {
        PrimitiveType::Float => digits.parse().ok().map(Primitive::Float),
        _ => digits.parse().ok().map(Primitive::Double),
    })
}
