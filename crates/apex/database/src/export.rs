//! Records as the text of data files.

use base64::prelude::{BASE64_STANDARD, Engine};
use bigdecimal::BigDecimal;
use jiff::Timestamp;
use wavestep_apex_compiler::schema::ColumnKind;
use wavestep_apex_compiler::{Model, Storage, known};
use wavestep_apex_runtime::blobs::{bytes_of, from_base64};
use wavestep_apex_runtime::formatting::{push_plain, symbol};
use wavestep_apex_runtime::instances;
use wavestep_apex_runtime::records::populated;
use wavestep_vm::{ClassId, Kind, Machine, Value};

type TextRow = Vec<(String, String)>;

/// An object's rows, as the names and the text of their fields. None if the run never touched its table.
pub fn stored_rows(machine: &Machine, model: &Model, class: ClassId) -> Option<Vec<TextRow>> {
    let heap = machine.heap();
    let table = || {
        let Storage::Static(global) = model.field(model.library_class("Database.Store")?, "shared")?.storage
        else {
            return None;
        };
        let tables = instances::field(machine.globals().nth(global)?.1, "tables", model, heap)?.as_map()?;
        heap.found(heap.look_up_any(tables, Value::scalar(known::SOBJECT_TYPE, class.0.into())?, None))?
            .as_map()
    };
    let field = |(key, value): (Value, Value)| {
        let name = heap.text_of(&key).unwrap_or_default().to_owned();
        let mut text = String::new();
        match value.kind() {
            Kind::Instance => text = BASE64_STANDARD.encode(bytes_of(value, model, heap).unwrap_or_default()),
            Kind::Scalar => text = symbol(value, model),
            _ => push_plain(&mut text, value, model, heap),
        }
        (name, text)
    };
    let row = |(_, row)| populated(row, heap).filter(|(_, value)| !value.is_null()).map(field).collect();
    table().map(|table| heap[table].entries().map(row).collect())
}

/// Describes the format that a field of this kind needs. Returns None if the text already has it.
pub fn expected_format(kind: ColumnKind, text: &str) -> Option<&'static str> {
    /// A field has at most 18 digits, and the Bulk API writes a large one with an exponent.
    const LONGEST_NUMBER: usize = 40;
    let is_instant = |text: &str| text.parse::<Timestamp>().is_ok();
    let number = || {
        let is_modest =
            |number: &BigDecimal| number.fractional_digit_count().unsigned_abs() <= LONGEST_NUMBER as u64;
        Some(text).filter(|text| text.len() <= LONGEST_NUMBER)?.parse().ok().filter(is_modest)
    };
    let is_whole = |most: i64| number().is_some_and(|number| number.is_integer() && number.abs() <= most);
    let (fits, wanted) = match kind {
        ColumnKind::Boolean => {
            (["true", "false", "1", "0"].contains(&&*text.to_lowercase()), "true or false")
        }
        ColumnKind::Integer => (is_whole(i32::MAX.into()), "a whole number such as 1200"),
        ColumnKind::Long => (is_whole(i64::MAX), "a whole number such as 1200"),
        ColumnKind::Double | ColumnKind::Currency | ColumnKind::Percent => {
            (number().is_some(), "a number such as 1200.5")
        }
        ColumnKind::Date => (is_instant(&format!("{text}T00:00Z")), "a date such as 2024-12-31"),
        ColumnKind::Datetime => (is_instant(text), "a time with its zone, such as 2024-12-31T23:59:00Z"),
        ColumnKind::Time => (is_instant(&format!("1970-01-01T{text}")), "a time such as 23:59:00.000Z"),
        ColumnKind::Base64 => (from_base64(text).is_ok(), "in Base64"),
        _ => return None,
    };
    (!fits).then_some(wanted)
}
