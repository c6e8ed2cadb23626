//! Conversions, casts and `instanceof`.

use wavestep_apex_compiler::{Model, TypeId, known, number_rank};
use wavestep_vm::{Fault, Kind, Value};

use crate::call::{NativeCall, scalar};
use crate::dates::MILLISECONDS_PER_DAY;
use crate::exceptions::unavailable_error;
use crate::native::{IntoValue, Result};
use crate::{ids, numbers};

natives! {
    "Internal" {
        "public static Object convert(Object value, Type wanted)" => |c| convert(c, c.value(0), c.type_at(1)?),
        "public static Object cast(Object value, Type wanted)" => |c| cast(c, c.value(0), c.type_at(1)?),
        "public static Boolean isInstance(Object value, Type wanted)" => |c| is_instance(c, c.value(0), c.type_at(1)?),
        "public static Decimal decimal(String digits)" => |c| literal(c),
    }
}

fn literal(call: &mut NativeCall) -> Result {
    let digits = call.text(0)?;
    let is_tidy = !digits.starts_with(['0', '.']) && !digits.ends_with('.');
    match call.value(0).as_text() {
        Some(text) if is_tidy => Ok(Value::digits(text)),
        _ => digits.parse::<bigdecimal::BigDecimal>().ok().into_value(call),
    }
}

/// Changes a value's kind to suit a type that it can have, perhaps by losing digits.
pub fn convert(call: &mut NativeCall, value: Value, wanted: TypeId) -> Result {
    let heap = call.heap();
    match call.model.class_of(wanted) {
        class if value.is_null() || value.class() == class => Ok(value),
        known::INTEGER if let Some(number) = value.as_number() => Ok((number as i32).into()),
        known::INTEGER => numbers::long_of(value, heap).map(|number| number as i32).into_value(call),
        known::LONG => numbers::long_of(value, heap).into_value(call),
        known::DOUBLE => numbers::double_of(value, heap).into_value(call),
        known::DECIMAL => match numbers::decimal_of(value, heap) {
            Some(number) => number.into_value(call),
            None => Err(Fault::of_class(known::MATH_EXCEPTION, "Infinite or NaN")),
        },
        known::ID if let Some(text) = heap.text_of(&value) => ids::checked(text).into_value(call),
        known::DATETIME if let Some(days) = value.as_scalar() => {
            scalar(known::DATETIME, days.saturating_mul(MILLISECONDS_PER_DAY))
        }
        _ => Ok(value),
    }
}

pub fn cast(call: &mut NativeCall, value: Value, wanted: TypeId) -> Result {
    let model = call.model;
    let found = call.model.type_of(value);
    if model.is_subtype(found, wanted) {
        return Ok(value);
    }
    if is_instance(call, value, wanted) || (found == known::STRING && wanted == known::ID) {
        return convert(call, value, wanted);
    }
    let mut involved = [found, wanted].into_iter().flat_map(|each| model.arguments(each)).chain([&wanted]);
    match involved.find_map(|&each| model.unavailable(each)) {
        Some(unavailable) => Err(unavailable_error(unavailable)),
        None => {
            // Code learns a value's type from this message, and text with an Id's checksum is nearly always one.
            let is_id = call
                .heap()
                .text_of(&value)
                .is_some_and(|text| ids::to_long_id(text).as_deref() == Some(text));
            let found = model.runtime_name(if is_id { known::ID.into() } else { found });
            let wanted = model.runtime_name(wanted);
            Err(Fault::of_class(
                known::TYPE_EXCEPTION,
                format!("Invalid conversion from runtime type {found} to {wanted}"),
            ))
        }
    }
}

pub fn is_instance(call: &NativeCall, value: Value, wanted: TypeId) -> bool {
    let found = call.model.type_of(value);
    match value.kind() {
        Kind::Null => false,
        Kind::Text if wanted == known::ID => call.heap().text_of(&value).and_then(ids::to_long_id).is_some(),
        _ => has_instances_in(call.model, found, wanted),
    }
}

/// Whether every value of one type is an instance of the other.
pub fn has_instances_in(model: &Model, found: TypeId, wanted: TypeId) -> bool {
    let widens = number_rank(found).zip(number_rank(wanted)).is_some_and(|(from, to)| from <= to);
    let pairs = [(known::DECIMAL, known::DOUBLE), (known::DATE, known::DATETIME), (known::ID, known::STRING)];
    widens
        || model.is_subtype(found, wanted)
        || model.narrows_records(found, wanted)
        || model.narrows_inner_records(found, wanted)
        || pairs.iter().any(|&(from, to)| found == from && wanted == to)
}
