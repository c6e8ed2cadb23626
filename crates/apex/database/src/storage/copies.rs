//! Copies rows, in a way that lets a debugger follow a field back through the copies of its record.

use wavestep_apex_runtime::native::Result;
use wavestep_vm::{Tag, Value};

use super::tables::Tables;

impl Tables<'_, '_> {
    /// While the work goes on, the `Store` says that what is written to `copy` comes from `original`.
    pub fn copying<T>(
        &mut self,
        copy: Value,
        original: Value,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if !self.call.context.is_recorded() {
            return work(self);
        }
        let before = self.note_copy([copy, original])?;
        let result = work(self);
        self.note_copy(before).and(result)
    }

    /// Sets the `Store`'s `copy` and `original`, and returns their old values.
    fn note_copy(&mut self, mut values: [Value; 2]) -> Result<[Value; 2]> {
        for (name, value) in ["copy", "original"].into_iter().zip(&mut values) {
            let before = self.store_field(name)?;
            if !before.is_identical(*value) {
                self.set_store_field(name, *value)?;
            }
            *value = before;
        }
        Ok(values)
    }
}

pub fn copy(tables: &mut Tables, row: Value) -> Result {
    copy_as(tables, row, tables.call.model.tag(row.class().into()))
}

pub fn copy_as(tables: &mut Tables, row: Value, tag: Tag) -> Result {
    let made = tables.call.context.new_tagged_map(tag);
    tables.copying(made, row, |tables| {
        for (key, value) in tables.entries(row) {
            tables.put_at(made, key, value);
        }
        Ok(made)
    })
}

/// A copy with only the fields that `other` has too.
pub fn copy_shared(tables: &mut Tables, row: Value, other: Value) -> Result {
    let made = tables.call.context.new_tagged_map(tables.call.model.tag(row.class().into()));
    tables.copying(made, row, |tables| {
        for (key, _) in tables.entries(other) {
            if tables.has_at(row, key) {
                tables.put_at(made, key, tables.at(row, key));
            }
        }
        Ok(made)
    })
}

/// Gives `copy` the fields of `row` that it lacks.
pub fn copy_missing(tables: &mut Tables, copy: Value, row: Value) -> Result<()> {
    tables.copying(copy, row, |tables| {
        for (key, value) in tables.entries(row) {
            if !tables.has_at(copy, key) {
                tables.put_at(copy, key, value);
            }
        }
        Ok(())
    })
}
