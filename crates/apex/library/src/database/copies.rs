//! Lets a debugger follow a field back through the copies of its record.

use wavestep_vm::{ListRef, Value};

use super::tables::Tables;
use crate::core::exceptions::null_pointer;
use crate::native::Result;

impl Tables<'_, '_> {
    /// One of the `Store`'s fields.
    pub fn slot(&self, name: &str) -> Result<(ListRef, usize)> {
        let store = self.call.value(0);
        let place = self.call.model[store.class()].slots.iter().position(|slot| slot.name == name);
        store.fields().zip(place).ok_or_else(null_pointer)
    }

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

    /// Gives what it said before.
    fn note_copy(&mut self, mut values: [Value; 2]) -> Result<[Value; 2]> {
        for (name, value) in ["copy", "original"].into_iter().zip(&mut values) {
            let (fields, place) = self.slot(name)?;
            let before = self.call.heap()[fields][place];
            if !before.is_identical(*value) {
                self.call.context.set(fields, place, *value);
            }
            *value = before;
        }
        Ok(values)
    }
}
