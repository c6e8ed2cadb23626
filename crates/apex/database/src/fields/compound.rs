//! Addresses and locations, which are put together from other fields when they are read.

use wavestep_apex_compiler::schema::{Column, ColumnKind};
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::numbers::double_of;
use wavestep_vm::Value;

use crate::storage::tables::Tables;

/// An `Address` or a `Location`, or null if it has no parts.
pub fn compound_value(tables: &mut Tables, row: Value, column: &Column) -> Result {
    let class = tables.call.class(if column.kind == ColumnKind::Address { "Address" } else { "Location" });
    let model = tables.call.model;
    let mut made = Value::NULL;
    for (slot, field) in model[class].slots.iter().enumerate() {
        let (initial, rest) = field.name.split_at(1);
        let value = tables.get(row, &column.part_name(&(initial.to_uppercase() + rest)))?;
        if value.is_null() {
            continue;
        }
        made = if made.is_null() { tables.call.new_instance(class) } else { made };
        let value = double_of(value, tables.call.heap()).map_or(value, Value::from);
        if let Some(fields) = made.fields() {
            tables.call.context.set(fields, slot, value);
        }
    }
    Ok(made)
}
