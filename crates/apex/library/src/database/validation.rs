//! Why the platform would refuse a row.

use wavestep_apex_compiler::schema::{Column, ColumnKind, Object, Part};
use wavestep_vm::Value;

use super::formula;
use super::rows::entries;
use super::tables::Tables;
use super::terms::key_of;
use crate::core::{ids, numbers};
use crate::native::Result;

/// A status code, a message, and the fields that it is about.
type Refusal = Option<Vec<String>>;

fn refusal(code: &str, message: String, fields: &[&str]) -> Refusal {
    Some([code.into(), message].into_iter().chain(fields.iter().map(|&field| field.into())).collect())
}

pub fn fault_in(tables: &mut Tables) -> Result<Refusal> {
    let row = tables.call.value(1);
    let (object, old) = (tables.object(row.class())?, tables.row(row.class(), tables.id(row))?);
    for rule in &object.rules {
        if formula::holds(tables, &rule.condition, row, old)? {
            return Ok(refusal(
                "FIELD_CUSTOM_VALIDATION_EXCEPTION",
                rule.message.clone(),
                &Vec::from_iter(rule.field.as_deref()),
            ));
        }
    }
    let mut missing = Vec::new();
    for column in object.columns.iter().filter(|column| column.is_required) {
        let value = tables.get(row, &column.name)?;
        let is_blank = tables.call.heap().text_of(&value).is_some_and(|text| text.trim().is_empty());
        missing.extend((value.is_null() || is_blank).then_some(column.name.as_str()));
    }
    if !missing.is_empty() {
        return Ok(refusal(
            "REQUIRED_FIELD_MISSING",
            format!("Required fields are missing: [{}]", missing.join(", ")),
            &missing,
        ));
    }
    for column in object.columns.iter().filter(|column| column.is_final && !old.is_null()) {
        let [now, before] = [tables.get(row, &column.name)?, tables.get(old, &column.name)?];
        if key_of(tables, now, column) != key_of(tables, before, column) {
            let message = format!(
                "Unable to create/update fields: {}. Please check the security settings of this field and verify that it is read/write for your profile or permission set.",
                column.name
            );
            return Ok(refusal("INVALID_FIELD_FOR_INSERT_UPDATE", message, &[&column.name]));
        }
    }
    for (key, value) in entries(tables, row) {
        let (heap, is_kept) = (tables.call.heap(), tables.at(old, key).is_identical(value));
        if let Some(Part::Column(place)) =
            heap.text_of(&key).filter(|_| !is_kept && !value.is_null()).and_then(|name| object.part(name))
            && let Some(fault) = fault_in_value(tables, object, &object.columns[place], row, value)?
        {
            return Ok(Some(fault));
        }
    }
    Ok(None)
}

fn fault_in_value(
    tables: &mut Tables,
    object: &Object,
    column: &Column,
    row: Value,
    value: Value,
) -> Result<Refusal> {
    let text = tables.call.heap().text_of(&value).map(String::from);
    let (label, name, shown) = (&column.label, [column.name.as_str()], text.as_deref().unwrap_or_default());
    let is_address = || {
        shown
            .split_once('@')
            .is_some_and(|(user, host)| !user.is_empty() && host.contains('.') && !shown.contains(' '))
    };
    let is_choice = |part: &str| column.choices.iter().any(|choice| choice.eq_ignore_ascii_case(part));
    Ok(match column.kind {
        _ if let Some(number) = too_large(tables, column, value) => {
            let message = format!("{label}: value outside of valid range on numeric field: {number}");
            refusal("NUMBER_OUTSIDE_VALID_RANGE", message, &name)
        }
        _ if shown.is_empty() && !column.is_unique => None,
        ColumnKind::Id => None,
        ColumnKind::Reference if ids::lengthened(shown).is_none() => {
            refusal("MALFORMED_ID", format!("{label}: id value of incorrect type: {shown}"), &name)
        }
        ColumnKind::Reference => return fault_in_reference(tables, column, value, shown),
        _ if column.length > 0 && shown.chars().count() > column.length as usize => refusal(
            "STRING_TOO_LONG",
            format!("{label}: data value too large: {shown} (max length={})", column.length),
            &name,
        ),
        ColumnKind::Email if !is_address() => {
            refusal("INVALID_EMAIL_ADDRESS", format!("{label}: invalid email address: {shown}"), &name)
        }
        _ if column.is_restricted && !shown.split(';').all(is_choice) => {
            let message = format!("{label}: bad value for restricted picklist field: {shown}");
            refusal("INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST", message, &name)
        }
        _ if column.is_unique
            && let Some(other) = twin(tables, column, row, value)? =>
        {
            match object.name.as_str() {
                "User" if !column.name.contains("__") => {
                    refusal("DUPLICATE_USERNAME", "Duplicate Username.".into(), &name)
                }
                _ => {
                    let message = format!(
                        "duplicate value found: {} duplicates value on record with id: {}",
                        column.name,
                        &other[..15]
                    );
                    refusal("DUPLICATE_VALUE", message, &[])
                }
            }
        }
        _ => None,
    })
}

/// The number, if it has more digits before its point than its field has room for.
fn too_large(tables: &Tables, column: &Column, value: Value) -> Option<String> {
    let is_bounded = column.precision > column.scale && column.formula.is_none();
    let number = numbers::decimal_of(value, tables.call.heap()).filter(|_| is_bounded)?;
    let whole_digits = number.digits() as i64 - number.fractional_digit_count();
    (whole_digits > i64::from(column.precision - column.scale)).then(|| number.to_plain_string())
}

fn fault_in_reference(tables: &mut Tables, column: &Column, id: Value, shown: &str) -> Result<Refusal> {
    let (model, parent) = (tables.call.model, tables.parent(column, id)?);
    let targets: Vec<_> = column
        .targets
        .iter()
        .map(|target| model.record_class(target).and_then(|class| model.object(class)))
        .collect();
    Ok(match targets[..] {
        _ if tables.is_deleted(parent)? => refusal("ENTITY_IS_DELETED", "entity is deleted".into(), &[]),
        [Some(only)] if !shown.starts_with(&only.prefix) => refusal(
            "FIELD_INTEGRITY_EXCEPTION",
            format!("{}: id value of incorrect type: {shown}", column.label),
            &[&column.name],
        ),
        // A reference with many targets also takes the project's own objects.
        [Some(_)] if parent.is_null() => {
            let message = format!(
                "insufficient access rights on cross-reference id: {}",
                &shown[..shown.floor_char_boundary(15)]
            );
            refusal("INSUFFICIENT_ACCESS_ON_CROSS_REFERENCE_ENTITY", message, &[])
        }
        _ => None,
    })
}

/// The Id of another row with this value.
fn twin(tables: &mut Tables, column: &Column, row: Value, value: Value) -> Result<Option<String>> {
    let own = tables.text(row, "Id")?;
    for other in tables.having(row.class(), column, value)? {
        let (found, heap) = (tables.get(other, &column.name)?, tables.call.heap());
        let is_same = !column.is_case_sensitive || heap.text_of(&found) == heap.text_of(&value);
        if is_same && tables.text(other, "Id")? != own {
            return tables.text(other, "Id");
        }
    }
    Ok(None)
}
