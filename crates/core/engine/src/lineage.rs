//! Follows a field back through the copies that a library made of its record, as a database does.

use std::collections::BTreeSet;

use wavestep_expressions::{ExecutionPoint, Reader, Reads, semantics_of};
use wavestep_model::{Cell, ChangeKind, Event, Moment, ObjectId, Shape, Value};
use wavestep_trace::Replay;

use crate::{Origin, Result, Session};

/// Each write that is followed costs a seek.
const MOST_WRITES: usize = 2000;

/// A field of a record, by its name.
type Field = (ObjectId, Value);

impl Session {
    /// Only a library that stands for a platform does so.
    fn may_copy_records(&self) -> bool {
        self.trace().catalog().dialect.hides_library
    }

    /// The write that a value started from. Any between that and this one only copied it.
    pub(crate) fn first_written(&self, mut written: Moment) -> Result<Moment> {
        let mut then = Replay::new(self.trace().clone());
        while self.may_copy_records()
            && !self.interrupt.is_raised()
            && let Some(field) = field_written(&mut then, written)?
            && let Some(original) = self.original(&field, &mut then)?
        {
            written = original.written;
        }
        Ok(written)
    }

    /// What a path's field was given, oldest first, in its record and in those that it was copied from.
    /// It is empty unless the field was copied. The flag says that still older values were left out.
    pub fn lineage(&mut self, path: &str) -> Result<(Vec<Origin>, bool)> {
        let found =
            if self.may_copy_records() { self.evaluate_recorded(path, self.selected).ok() } else { None };
        let mut waiting = BTreeSet::from_iter(found.and_then(|found| found.written));
        let mut then = Replay::new(self.trace().clone());
        let mut values = Vec::new();
        let mut is_copied = false;
        for _ in (0..MOST_WRITES).take_while(|_| !self.interrupt.is_raised()) {
            let Some(written) = waiting.pop_last() else { break };
            let Some(field) = field_written(&mut then, written)? else { continue };
            if let Some(original) = self.original(&field, &mut then)? {
                waiting.insert(original.written);
                is_copied = true;
            } else if let Some(cell) = cell_of(&field, &mut then)? {
                let value = Reader::new(&mut then, &mut Reads::default()).format(&cell.value)?;
                let note = then.is_editing().then_some("set by the debugger");
                values.push(Origin { value, point: ExecutionPoint::of_cause(&then), note, event: None });
            }
            then.seek(Moment(written.0 - 1))?;
            waiting.extend(cell_of(&field, &mut then)?.map(|cell| cell.written).filter(|&at| at < written));
        }
        if !is_copied {
            values.clear();
        }
        values.reverse();
        Ok((values, is_copied && !waiting.is_empty()))
    }

    /// The cell that the latest event copied into this field, if it did.
    fn original(&self, field @ (record, name): &Field, then: &mut Replay) -> Result<Option<Cell>> {
        let Some(semantics) = semantics_of(self.trace()) else { return Ok(None) };
        let source = semantics.original_of(*record, &mut Reader::new(then, &mut Reads::default()))?;
        let Some(source) = source else { return Ok(None) };
        let is_null = cell_of(field, then)?.is_some_and(|cell| cell.value == Value::Null);
        let original = cell_of(&(source, name.clone()), then)?;
        // What fills a blank was worked out, and not copied.
        Ok(original.filter(|cell| cell.written < then.moment() && (is_null || cell.value != Value::Null)))
    }
}

/// Moves to an event, and gives the field of an open record that it wrote.
fn field_written(then: &mut Replay, written: Moment) -> Result<Option<Field>> {
    then.seek(Moment(written.0.saturating_sub(1)))?;
    let Some(Event::Change(id, ChangeKind::Write(_) | ChangeKind::Insert)) = then.seek(written)? else {
        return Ok(None);
    };
    let Some(mut record) = then.object(id)?.filter(|view| view.shape() == Shape::OpenRecord) else {
        return Ok(None);
    };
    let entry = record.entries(0, usize::MAX)?.into_iter().find(|(_, cell)| cell.written == written);
    Ok(entry.map(|(name, _)| (id, name.value)))
}

fn cell_of((record, name): &Field, then: &mut Replay) -> Result<Option<Cell>> {
    let record = then.object(*record)?.filter(|view| view.shape() == Shape::OpenRecord);
    Ok(record.map(|mut view| view.lookup(name)).transpose()?.flatten())
}
