//! Reads the rows that say who may do what: users, profiles, permission sets, roles and groups.

use wavestep_apex_runtime::native::Result;
use wavestep_vm::Value;

use crate::storage::tables::Tables;

/// An object's rows that are not deleted: all of them, or those that lead to one record.
pub fn live_rows(tables: &mut Tables, object: &str, parent: Option<Value>) -> Result<Vec<Value>> {
    let Some(class) = tables.call.model.record_class(object) else { return Ok(Vec::new()) };
    let mut rows = match parent {
        Some(parent) => tables.linked(parent, Some(class))?,
        None => tables.rows(class)?,
    };
    rows.retain(|&row| tables.is_deleted(row) == Ok(false));
    Ok(rows)
}

/// Null if there is none.
pub fn row_of(tables: &mut Tables, object: &str, id: Value) -> Result {
    tables.call.model.record_class(object).map_or(Ok(Value::NULL), |class| tables.row(class, id))
}

pub fn is_true(tables: &mut Tables, row: Value, field: &str) -> Result<bool> {
    Ok(tables.get(row, field)?.as_bool() == Some(true))
}
