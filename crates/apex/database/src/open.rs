//! Opens the tables for one native call.

use wavestep_apex_compiler::known;
use wavestep_apex_runtime::call::{NativeCall, scalar};
use wavestep_apex_runtime::native::Result;
use wavestep_vm::{ClassId, Value};

use crate::save::{derived, roll_ups};
use crate::security::query_guard;
use crate::storage::catalog;
use crate::storage::tables::Tables;

/// The tables of the `Store` that is the call's receiver.
pub fn open<'c, 'a>(call: &'c mut NativeCall<'a>) -> Result<Tables<'c, 'a>> {
    query_guard::end(call);
    Tables::new(call, fill_table)
}

/// Gives a new table the rows that the schema and the data files have for it.
fn fill_table(tables: &mut Tables, class: ClassId, table: Value) -> Result<()> {
    let midnight = scalar(known::DATETIME, tables.midnight)?;
    for given in &*catalog::first_rows(tables.call.model, tables.object(class)?, tables.midnight) {
        let row = tables.first_row(class, given)?;
        derived::from_own_fields(tables, row, Value::NULL, midnight)?;
        tables.put_at(table, tables.id(row), row);
        tables.index(row)?;
    }
    roll_ups::fill(tables, class)
}
