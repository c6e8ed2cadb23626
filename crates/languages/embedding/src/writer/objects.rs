//! Values, and the lists, maps and objects that they refer to.

use std::sync::atomic::{AtomicU64, Ordering};

use wavestep_model::{Datum, ObjectId, Shape, Type};
use wavestep_target_kit::Interner;

use super::{EventWriter, Name};
use crate::Value;

/// Shared by all runs, so that a handle kept from an earlier one is unknown and not some other object.
static OBJECTS_MADE: AtomicU64 = AtomicU64::new(0);

#[derive(Default)]
pub(super) struct Objects {
    types: Interner<Type, (Name, u8)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub id: u64,
    pub is_list: bool,
}

#[derive(Clone, Copy)]
pub enum NewObject<'a> {
    List(&'a [Value]),
    Map(&'a [(Value, Value)]),
    /// The name of its type, and its fields.
    Record(&'a str, &'a [(Value, Value)]),
}

/// A key is a list's index, a map's key or a field's name.
pub enum Edit {
    Put(Value, Value),
    Insert(usize, Value),
    Remove(Value),
    Clear,
}

impl EventWriter {
    #[inline]
    pub fn datum<'v>(&mut self, value: &'v Value) -> Datum<'v> {
        match value {
            Value::Null => Datum::Null,
            Value::Bool(truth) => Datum::Bool(*truth),
            Value::Int(number) => Datum::Long(*number),
            Value::Float(number) => Datum::Double(*number),
            Value::Decimal(digits) => Datum::Decimal(digits),
            Value::Text(text) => Datum::Text(text),
            Value::Symbol(text) => Datum::Symbol(text),
            Value::List(items) => self.copy(NewObject::List(items)),
            Value::Map(entries) => self.copy(NewObject::Map(entries)),
            Value::Object(id) => Datum::Object(ObjectId(id.0)),
            Value::Unknown => Datum::Unknown,
        }
    }

    /// An object that will never change.
    fn copy(&mut self, content: NewObject) -> Datum<'static> {
        let object = self.make(content);
        self.free(object);
        Datum::Object(ObjectId(object.id))
    }

    pub fn make(&mut self, content: NewObject) -> Object {
        let mut entries = |entries| -> Vec<Datum> {
            <[(Value, Value)]>::iter(entries)
                .flat_map(|(key, value)| [key, value])
                .map(|cell| self.datum(cell))
                .collect()
        };
        let (name, shape, cells) = match content {
            NewObject::Map(content) => ("map", Shape::Map, entries(content)),
            NewObject::Record(name, fields) => (name, Shape::OpenRecord, entries(fields)),
            NewObject::List(items) => {
                ("list", Shape::List, items.iter().map(|item| self.datum(item)).collect())
            }
        };
        let key = (self.name(name), shape as u8);
        let describe = || Type { name: name.into(), shape, ..Type::default() };
        let type_id = self.objects.types.get_or_declare(key, &mut self.recorder, describe);
        let id = OBJECTS_MADE.fetch_add(1, Ordering::Relaxed) + 1;
        self.recorder.snapshot(ObjectId(id), type_id, cells);
        Object { id, is_list: shape == Shape::List }
    }

    /// An edit that does not fit the object leaves it unknown.
    pub fn edit(&mut self, object: Object, edit: &Edit) {
        let id = ObjectId(object.id);
        let value = match edit {
            Edit::Put(_, value) | Edit::Insert(_, value) => self.datum(value),
            Edit::Remove(_) | Edit::Clear => Datum::Absent,
        };
        match (edit, object.is_list) {
            (Edit::Clear, _) => self.recorder.clear(id),
            (&Edit::Put(Value::Int(index @ 0..), _), true) => self.recorder.set(id, index as usize, value),
            (&Edit::Insert(index, _), true) => self.recorder.insert(id, index, value),
            (&Edit::Remove(Value::Int(index @ 0..)), true) => self.recorder.remove(id, index as usize),
            // Two copies are never the same key, nor are two unknowns, so the entry could not be found.
            (Edit::Put(key, _) | Edit::Remove(key), false)
                if !matches!(key, Value::List(_) | Value::Map(_) | Value::Unknown) =>
            {
                let key = self.datum(key);
                if value.is_absent() {
                    self.recorder.delete(id, key)
                } else {
                    self.recorder.put(id, key, value)
                }
            }
            _ => self.recorder.unknown(id),
        }
        self.changes += 1;
        self.stops.after_change(id);
    }

    pub fn free(&mut self, object: Object) {
        self.recorder.forget(ObjectId(object.id));
    }
}
