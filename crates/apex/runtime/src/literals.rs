//! Values as SOQL, metadata and data files write them.

use bigdecimal::BigDecimal;
use jiff::Timestamp;
use wavestep_apex_compiler::{TypeId, known};
use wavestep_vm::Value;

use crate::blobs::from_base64;
use crate::call::{NativeCall, scalar};
use crate::conversions::convert;
use crate::dates::MILLISECONDS_PER_DAY;
use crate::ids::to_long_id;
use crate::native::{IntoValue, Result};

/// None if the text is not a value of this type.
pub fn parse_literal(call: &mut NativeCall, text: &str, of: TypeId) -> Result<Option<Value>> {
    let instant = |text: &str| text.parse::<Timestamp>().ok().map(Timestamp::as_millisecond);
    let value = match call.model.class_of(of) {
        known::BOOLEAN => (text.eq_ignore_ascii_case("true") || text == "1").into(),
        known::STRING if text.is_empty() => Value::NULL,
        known::STRING => text.into_value(call)?,
        known::BLOB => from_base64(text).ok().into_value(call)?,
        known::ID => to_long_id(text).into_value(call)?,
        known::DATE => {
            let midnight = instant(&format!("{text}T00:00Z"));
            midnight.map(|at| scalar(known::DATE, at / MILLISECONDS_PER_DAY)).into_value(call)?
        }
        known::DATETIME => instant(text).map(|at| scalar(known::DATETIME, at)).into_value(call)?,
        known::TIME => {
            instant(&format!("1970-01-01T{text}")).map(|at| scalar(known::TIME, at)).into_value(call)?
        }
        _ => text.parse::<BigDecimal>().ok().into_value(call)?,
    };
    let value = convert(call, value, of)?;
    Ok(if value.is_null() { None } else { Some(value) })
}
