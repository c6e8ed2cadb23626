//! SOQL's `FORMAT`, in US English.

use bigdecimal::{BigDecimal, RoundingMode, Signed};
use wavestep_apex_compiler::known;
use wavestep_apex_compiler::schema::ColumnKind;
use wavestep_apex_runtime::dates::{MILLISECONDS_PER_DAY, layout, zones};
use wavestep_apex_runtime::native::{IntoValue, Result};
use wavestep_apex_runtime::numbers;
use wavestep_vm::Value;

use super::terms::ResolvedTerm;
use crate::dml::query_exception;
use crate::storage::tables::Tables;

pub fn formatted(tables: &mut Tables, term: &ResolvedTerm, value: Value) -> Result {
    if value.is_null() {
        return Ok(value);
    }
    tables.need_us_locale()?;
    let gmt = || zones::named("GMT");
    let text = match (value.class(), value.as_scalar(), numbers::decimal_of(value, tables.call.heap())) {
        (known::DATE, Some(day), _) => layout::write(day * MILLISECONDS_PER_DAY, "M/d/yyyy", &gmt())?,
        (known::DATETIME, Some(at), _) => layout::write(at, "M/d/yyyy, h:mm a", &tables.zone()?)?,
        (known::TIME, Some(at), _) => layout::write(at, "h:mm:ss a", &gmt())?,
        (.., Some(number)) if term.of == known::INTEGER => grouped(&number, 0, ""),
        (.., Some(number)) => match term.field.column.kind {
            ColumnKind::Currency => grouped(&number, term.field.column.scale, "$"),
            ColumnKind::Percent => grouped(&number, term.field.column.scale, "") + "%",
            _ => grouped(&number, term.field.column.scale, ""),
        },
        _ => {
            return Err(query_exception(
                tables.call,
                format!("Field {} cannot be formatted", term.field.column.name),
            ));
        }
    };
    text.into_value(tables.call)
}

fn grouped(number: &BigDecimal, scale: u32, symbol: &str) -> String {
    /// More than any field can have.
    const MOST_PLACES: u32 = 18;
    let rounded = number.with_scale_round(scale.min(MOST_PLACES).into(), RoundingMode::HalfUp);
    let mut digits = rounded.abs().to_plain_string();
    let whole = digits.find('.').unwrap_or(digits.len());
    for index in (1..whole).rev().skip(2).step_by(3) {
        digits.insert(index, ',');
    }
    format!("{}{symbol}{digits}", if rounded.is_negative() { "-" } else { "" })
}
