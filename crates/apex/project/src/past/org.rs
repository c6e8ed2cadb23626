//! Reads the database's state from a recording, by the names that `docs/format.md` gives.

use wavestep_expressions::Reader;
use wavestep_model::{Cell, ObjectId, Owner, Value};
use wavestep_trace::Result;

pub fn store_field(name: &str, reader: &mut Reader) -> Result<Option<ObjectId>> {
    let catalog = reader.replay.catalog();
    let is_store = |&&id: &&_| {
        let variable: &wavestep_model::Variable = &catalog[id];
        variable.name == "shared"
            && matches!(&variable.owner, Owner::Global(owner) if owner == "Database.Store")
    };
    let Some(&shared) = catalog.globals().iter().find(is_store) else { return Ok(None) };
    let Value::Object(store) = reader.global(shared).value else { return Ok(None) };
    Ok(object_in(reader.field(store, &name.into())?))
}

pub fn object_in(cell: Option<Cell>) -> Option<ObjectId> {
    if let Value::Object(id) = cell?.value { Some(id) } else { None }
}

pub fn original_of(copy: ObjectId, reader: &mut Reader) -> Result<Option<ObjectId>> {
    if store_field("copy", reader)? == Some(copy) { store_field("original", reader) } else { Ok(None) }
}

/// Gives each field of a query's row the moment of the stored row's, if it has the same value.
pub fn trace_row(object: &str, cells: &mut [Cell], reader: &mut Reader) -> Result<()> {
    let is_id = |entry: &&[Cell]| matches!(&entry[0].value, Value::Text(name) if name == "Id");
    let Some([_, id]) = cells.chunks_exact(2).find(is_id) else { return Ok(()) };
    let mut found = store_field("tables", reader)?;
    for key in [Value::Symbol(object.into()), id.value.clone()] {
        let Some(map) = found else { return Ok(()) };
        found = object_in(reader.entry(map, &key)?);
    }
    let Some(row) = found else { return Ok(()) };
    for entry in cells.chunks_exact_mut(2) {
        if let Some(stored) = reader.entry(row, &entry[0].value)?
            && (stored.value == entry[1].value || reader.plain(stored.value)? == entry[1].value)
        {
            entry[1].written = stored.written;
        }
    }
    Ok(())
}
