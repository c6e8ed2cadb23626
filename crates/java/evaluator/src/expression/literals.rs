//! Java's literals, where they are not the common ones.

use wavestep_expressions::{Fault, Node, Parser};
use wavestep_model::Value;

use super::forms::JavaForm;
use crate::value::{Identity, JValue};

/// Takes a number. With `is_negated` it follows a minus, and may be one past the largest of its type.
pub fn number(parser: &mut Parser, is_negated: bool) -> Result<Value, Fault> {
    let text = parser.rest;
    let is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    let mut previous = ' ';
    let is_end = |character: char| {
        let is_sign = matches!(character, '+' | '-') && matches!(previous, 'e' | 'E') && !is_hexadecimal;
        previous = character;
        !(character.is_ascii_alphanumeric() || matches!(character, '_' | '.') || is_sign)
    };
    let (literal, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
    parser.rest = rest;
    let digits = literal.replace('_', "").to_ascii_lowercase();
    let value = if is_hexadecimal || !digits.contains(['.', 'e', 'f', 'd']) {
        whole(&digits, is_negated)
    } else {
        fractional(&digits, is_negated)
    };
    value.ok_or_else(|| Fault::Syntax(format!("`{literal}` is not a number that fits")))
}

fn whole(literal: &str, is_negated: bool) -> Option<Value> {
    let digits = literal.strip_suffix('l').unwrap_or(literal);
    let (radix, magnitude) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, &digits[1..]),
        _ => (10, digits),
    };
    let magnitude = u64::from_str_radix(magnitude, radix).ok()?;
    let signed = if is_negated { -i128::from(magnitude) } else { magnitude.into() };
    // Other radixes give the bits. A decimal that is too large for an int is taken for a long.
    let (fits_int, fits_long) = match radix {
        10 => (i32::try_from(signed).is_ok(), i64::try_from(signed).is_ok()),
        _ => (u32::try_from(magnitude).is_ok(), true),
    };
    if fits_int && digits == literal {
        return Some(Value::Int(signed as i32));
    }
    fits_long.then_some(Value::Long(signed as i64))
}

fn fractional(literal: &str, is_negated: bool) -> Option<Value> {
    let signed = format!("{}{literal}", if is_negated { "-" } else { "" });
    match signed.strip_suffix('f') {
        Some(digits) => digits.parse().ok().map(Value::Float),
        None => signed.strip_suffix('d').unwrap_or(&signed).parse().ok().map(Value::Double),
    }
}

/// Takes a string in double quotes.
pub fn string(parser: &mut Parser) -> Result<Node, Fault> {
    if parser.rest.starts_with("\"\"\"") {
        return Err(Fault::Syntax("a text block needs several lines; write it as a plain string".into()));
    }
    let units = parser.units('"')?;
    Ok(match String::from_utf16(&units) {
        Ok(text) => Node::Literal(Value::Text(text.into())),
        Err(_) => JavaForm::Literal(JValue::Text(units.into(), Identity::Interned)).with(Vec::new()),
    })
}
