//! `Integer`, `Double` and the other boxes.

use super::text::{parse_float, primitive_text};
use crate::abrupt::{Abrupt, Completion};
use crate::primitive::Primitive;
use crate::primitive::PrimitiveType::{self, Boolean, Byte, Char, Double, Float, Int, Long, Short};
use crate::value::JValue;

pub fn hash(primitive: Primitive) -> i32 {
    let folded = |bits: i64| (bits ^ (bits >> 32)) as i32;
    match primitive {
        Primitive::Boolean(true) => 1231,
        Primitive::Boolean(false) => 1237,
        Primitive::Long(number) => folded(number),
        Primitive::Float(number) => float_bits(number),
        Primitive::Double(number) => folded(double_bits(number)),
        _ => primitive.int(),
    }
}

/// Every NaN has the same bits.
fn double_bits(number: f64) -> i64 {
    if number.is_nan() { 0x7ff8 << 48 } else { number.to_bits() as i64 }
}

fn float_bits(number: f32) -> i32 {
    if number.is_nan() { 0x7fc0 << 16 } else { number.to_bits() as i32 }
}

/// The narrow types give the difference, and the others its sign.
fn compare(one: Primitive, other: Primitive) -> i32 {
    if matches!(one.kind(), Byte | Short | Char) {
        one.int() - other.int()
    } else {
        one.total_order(other) as i32
    }
}

methods! {
    BOX = fn of_box(jvm, call, own: Primitive) {
        "booleanValue" [] if own.kind() == Boolean => own,
        "charValue" [] if own.kind() == Char => own,
        "byteValue" [] => own.cast(Byte),
        "shortValue" [] => own.cast(Short),
        "intValue" [] => own.cast(Int),
        "longValue" [] => own.cast(Long),
        "floatValue" [] => own.cast(Float),
        "doubleValue" [] => own.cast(Double),
        "equals" [other] => jvm.objects_equal(&own.into(), other)?,
        "hashCode" [] => hash(own),
        "toString" [] => primitive_text(jvm, own)?,
        "compareTo" [other] => {
            jvm.check_cast(other, own.kind().box_class())?;
            compare(own, other.primitive()?)
        },
        "isNaN" [] => own.double().is_nan(),
        "isInfinite" [] => own.double().is_infinite(),
    }
}

methods! {
    BOX_CLASS = fn box_class(jvm, call, kind: PrimitiveType) {
        "valueOf" [text @ JValue::Text(..)] => JValue::from(parse(text, 10, kind)?).boxed(),
        "valueOf" [text, radix] => JValue::from(parse(text, radix.int()?, kind)?).boxed(),
        "valueOf" [value] if !value.is_null() => JValue::from(value.widened(kind)?).boxed(),
        "parseBoolean" [JValue::Null] => false,
        "parseByte" | "parseShort" | "parseInt" | "parseLong" [JValue::Null, ..] => {
            Err::<JValue, _>(no_number("null", kind))?
        },
        "parseBoolean" | "parseByte" | "parseShort" | "parseInt" | "parseLong" | "parseFloat"
        | "parseDouble" [text] => {
            parse(text, 10, kind)?
        },
        "parseByte" | "parseShort" | "parseInt" | "parseLong" [text, radix] => parse(text, radix.int()?, kind)?,
        "toString" [value] if kind != Char || value.char().is_ok() => primitive_text(jvm, value.widened(kind)?)?,
        "toString" [value, radix] => in_radix(value.widened(kind)?.long(), radix.int()?),
        "toBinaryString" [value] if is_whole(kind) => format!("{:b}", unsigned(value.widened(kind)?)),
        "toOctalString" [value] if is_whole(kind) => format!("{:o}", unsigned(value.widened(kind)?)),
        "toHexString" [value] if is_whole(kind) => format!("{:x}", unsigned(value.widened(kind)?)),
        "toUnsignedString" [value] if is_whole(kind) => unsigned(value.widened(kind)?).to_string(),
        "toUnsignedInt" [value] => unsigned(value.widened(kind)?) as i32,
        "toUnsignedLong" [value] => unsigned(value.widened(kind)?) as i64,
        "hashCode" [value] => hash(value.widened(kind)?),
        "compare" [one, other] => compare(one.widened(kind)?, other.widened(kind)?),
        "max" | "min" [one, other] => super::math::extreme(call.name, one.widened(kind)?, other.widened(kind)?),
        "sum" [one, other] => {
            jvm.arithmetic(wavestep_expressions::Operator::Add, one.widened(kind)?, other.widened(kind)?)?
        },
        "signum" [value] => value.widened(kind)?.long().signum() as i32,
        "bitCount" [value] => unsigned(value.widened(kind)?).count_ones() as i32,
        "numberOfLeadingZeros" [value] => (unsigned(value.widened(kind)?).leading_zeros() - (64 - bits(kind))) as i32,
        "numberOfTrailingZeros" [value] => unsigned(value.widened(kind)?).trailing_zeros().min(bits(kind)) as i32,
        "highestOneBit" [value] => {
            let highest = unsigned(value.widened(kind)?).checked_ilog2().map_or(0, |bit| 1 << bit);
            Primitive::Long(highest).cast(kind)
        },
        "lowestOneBit" [value] => Primitive::Long(value.long()? & value.long()?.wrapping_neg()).cast(kind),
        "isNaN" [value] => value.double()?.is_nan(),
        "isInfinite" [value] => value.double()?.is_infinite(),
        "isFinite" [value] => value.double()?.is_finite(),
        "doubleToLongBits" [value] => double_bits(value.double()?),
        "floatToIntBits" [value] => float_bits(value.widened(Float)?.float()),
        "longBitsToDouble" [value] => f64::from_bits(value.long()? as u64),
        "intBitsToFloat" [value] => f32::from_bits(value.int()? as u32),
        "logicalAnd" [one, other] => one.boolean()? & other.boolean()?,
        "logicalOr" [one, other] => one.boolean()? | other.boolean()?,
        "logicalXor" [one, other] => one.boolean()? ^ other.boolean()?,
    }
}

fn is_whole(kind: PrimitiveType) -> bool {
    matches!(kind, Int | Long)
}

fn bits(kind: PrimitiveType) -> u32 {
    match kind {
        Boolean | Byte => 8,
        Short | Char => 16,
        Int | Float => 32,
        Long | Double => 64,
    }
}

pub fn unsigned(number: Primitive) -> u64 {
    number.long() as u64 & (u64::MAX >> (64 - bits(number.kind())))
}

/// A radix that is out of range means ten.
fn in_radix(number: i64, radix: i32) -> String {
    num_bigint::BigInt::from(number).to_str_radix(if (2..=36).contains(&radix) { radix as u32 } else { 10 })
}

fn parse(text: &JValue, radix: i32, kind: PrimitiveType) -> Completion<Primitive> {
    let text = text.lossy_text()?;
    if !text.is_ascii() {
        // Java takes the digits of every script.
        return Err(Abrupt::unsupported("parse"));
    }
    let parsed = match kind {
        Boolean => Some(Primitive::Boolean(text.eq_ignore_ascii_case("true"))),
        Float | Double => parse_float(&text, kind)?,
        _ if !(2..=36).contains(&radix) => None,
        _ => {
            let number = i64::from_str_radix(&text, radix as u32).ok().map(Primitive::Long);
            number.filter(|number| number.cast(kind).long() == number.long()).map(|number| number.cast(kind))
        }
    };
    parsed.ok_or_else(|| no_number(&text, kind))
}

fn no_number(text: &str, kind: PrimitiveType) -> Abrupt {
    Abrupt::Raised("java.lang.NumberFormatException", format!("\"{text}\" is no {}", kind.name()))
}

pub fn constant(kind: PrimitiveType, name: &str) -> Option<JValue> {
    let largest = i64::MAX >> (64 - bits(kind));
    Some(match (kind, name) {
        (_, "TYPE") => JValue::Class(kind.name().into()),
        (Boolean, "TRUE" | "FALSE") => JValue::from(name == "TRUE").boxed(),
        (Boolean, _) => return None,
        (_, "SIZE") => (bits(kind) as i32).into(),
        (_, "BYTES") => (bits(kind) as i32 / 8).into(),
        (Char, "MAX_VALUE") => u16::MAX.into(),
        (Char, "MIN_VALUE") => 0_u16.into(),
        (Float, "MAX_VALUE") => f32::MAX.into(),
        (Float, "MIN_VALUE") => f32::from_bits(1).into(),
        (Double, "MAX_VALUE") => f64::MAX.into(),
        (Double, "MIN_VALUE") => f64::from_bits(1).into(),
        (Float | Double, "NaN") => Primitive::Double(f64::NAN).cast(kind).into(),
        (Float | Double, "POSITIVE_INFINITY") => Primitive::Double(f64::INFINITY).cast(kind).into(),
        (Float | Double, "NEGATIVE_INFINITY") => Primitive::Double(f64::NEG_INFINITY).cast(kind).into(),
        (_, "MAX_VALUE") => Primitive::Long(largest).cast(kind).into(),
        (_, "MIN_VALUE") => Primitive::Long(-largest - 1).cast(kind).into(),
        _ => return None,
    })
}
