//! Why DML that respects sharing, or is in user mode, would be refused a record.

use wavestep_apex_compiler::schema::{Column, ColumnKind, Object, Sharing};
use wavestep_vm::Value;

use super::rights::Rights;
use super::running;
use super::sharing::{Level, reaches};
use crate::database::rows::entries;
use crate::database::tables::Tables;
use crate::database::terms::key_of;
use crate::native::Result;
use crate::records::{Origin, origin};

/// A status code, a message, and the fields that it is about.
type Refusal = Option<Vec<String>>;

pub fn refusal(tables: &mut Tables) -> Result<Refusal> {
    let call = &tables.call;
    let (given, key, is_user_mode, extra_set) =
        (call.value(1), call.value(3), call.boolean(4)?, call.value(5));
    let (letter, level) = match call.text(2)? {
        "Insert" => ("C", Level::Edit),
        "Update" => ("E", Level::Edit),
        _ => ("D", Level::All),
    };
    let (object, rights) = (tables.object(given.class())?, running(tables, extra_set)?);
    if rights.is_administrator {
        return Ok(None);
    }
    if is_user_mode && !rights.on_object(object).has(letter) {
        return Err(tables
            .call
            .throw("SecurityException", format!("Access to entity '{}' denied", object.name)));
    }
    let old = if letter == "C" { Value::NULL } else { tables.row(given.class(), key)? };
    let written = if letter == "D" { Vec::new() } else { written(tables, object, given, old)? };
    let is_refused = |column: &&Column| is_user_mode && !rights.on_field(object, column).has(letter);
    let fields: Vec<_> = written
        .iter()
        .map(|&(column, ..)| column)
        .filter(is_refused)
        .map(|column| column.name.clone())
        .collect();
    if !fields.is_empty() {
        let message = format!(
            "Operation failed due to fields being inaccessible on Sobject {}, check errors on Exception or Result!",
            object.name
        );
        return Ok(Some([vec!["CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY".into(), message], fields].concat()));
    }
    if !old.is_null() && !reaches(tables, &rights, old, level)? {
        return Ok(Some(vec![
            "INSUFFICIENT_ACCESS_OR_READONLY".into(),
            "insufficient access rights on object id".into(),
        ]));
    }
    for (column, id, _) in
        written.into_iter().filter(|&(column, _, is_new)| is_new && column.kind == ColumnKind::Reference)
    {
        if !may_lead_to(tables, &rights, object, column, id)? {
            let id = tables.call.heap().text_of(&id).and_then(|id| id.get(..15)).unwrap_or_default();
            let message = format!("insufficient access rights on cross-reference id: {id}");
            return Ok(Some(vec!["INSUFFICIENT_ACCESS_ON_CROSS_REFERENCE_ENTITY".into(), message]));
        }
    }
    Ok(None)
}

/// Each field that the record sets, with its value and whether that differs from the stored one.
/// What a query put there, and the program left alone, is not set.
fn written<'a>(
    tables: &mut Tables,
    object: &'a Object,
    given: Value,
    old: Value,
) -> Result<Vec<(&'a Column, Value, bool)>> {
    let mut fields = Vec::new();
    for (name, value) in entries(tables, given) {
        let column = tables.call.heap().text_of(&name).and_then(|name| object.column(name));
        let Some(column) = column.filter(|column| !column.is_read_only) else { continue };
        let is_new = key_of(tables, value, column) != key_of(tables, tables.at(old, name), column);
        if is_new || origin(given) != Some(Origin::Query) {
            fields.push((column, value, is_new));
        }
    }
    Ok(fields)
}

fn may_lead_to(
    tables: &mut Tables,
    rights: &Rights,
    object: &Object,
    column: &Column,
    id: Value,
) -> Result<bool> {
    let needed = match () {
        _ if column.cascades && object.name.ends_with("Share") => Level::All,
        // Whoever may read a record may add an activity to it.
        _ if column.targets.len() > 1 => Level::Read,
        _ if column.is_master && object.sharing == Sharing::ControlledByParent => Level::Edit,
        _ => Level::Read,
    };
    let parent = tables.parent(column, id)?;
    Ok(parent.is_null() || reaches(tables, rights, parent, needed)?)
}
