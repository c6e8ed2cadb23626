//! The recorder's calls about what a statement reads, for a target that tells that as it runs.

use wavestep_model::{Datum, ObjectId, Owner, VariableId};

use super::recorder::Recorder;
use crate::format::bytes::ByteWriter;
use crate::format::control::op;

impl Recorder {
    /// Reads a global, or a local of the innermost frame.
    #[inline]
    pub fn read(&mut self, variable: VariableId) {
        debug_assert!(match self.catalog[variable].owner {
            Owner::Local(function) => self.is_in(self.depth(), function),
            Owner::Global(_) => true,
        });
        self.tick();
        self.events.with_id(op::READ, variable.0.into());
    }

    /// Reads a local of the frame at this depth, where the outermost is 1.
    pub fn read_at(&mut self, depth: usize, variable: VariableId) {
        debug_assert!(
            matches!(self.catalog[variable].owner, Owner::Local(function) if self.is_in(depth, function))
        );
        self.tick();
        self.events.with_id(op::READ_AT, variable.0.into());
        self.events.operations.number(depth as u64);
    }

    /// Reads a field, by its index among the type's fields, or an element.
    #[inline]
    pub fn read_cell(&mut self, object: ObjectId, index: u32) {
        self.tick();
        self.events.with_object(op::READ_CELL, object);
        self.events.values.number(index.into());
    }

    /// Looks up a key, which is given as [`Recorder::put`] takes it.
    pub fn read_entry(&mut self, map: ObjectId, key: Datum) {
        self.tick();
        self.weigh_text(key);
        self.events.with_object(op::READ_ENTRY, map);
        self.events.tagged(key);
    }

    /// Reads an object as a whole, as for its size or its text.
    pub fn read_object(&mut self, object: ObjectId) {
        self.tick();
        self.events.with_object(op::READ_OBJECT, object);
    }

    /// An operand of the running statement's condition was worked out. They count from 0, in source order.
    #[inline]
    pub fn operand_ran(&mut self, index: u32, result: bool) {
        self.tick();
        self.events.with_id(op::OPERAND, 2 * u64::from(index) + u64::from(result));
    }
}
