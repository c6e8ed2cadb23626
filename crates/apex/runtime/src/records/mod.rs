//! sObjects. A record is a map from the exact names of the fields that are set to their values, so its
//! changes are ordinary writes.

pub(crate) mod describe;
pub(crate) mod fields;

use wavestep_apex_compiler::known;
use wavestep_apex_compiler::schema::{Column, Object, ObjectPart};
use wavestep_vm::{ClassId, Fault, Heap, MapRef, Value};

pub use self::describe::{default_of, is_name_field, is_nillable, is_stored};
use crate::call::{NativeCall, scalar};
use crate::exceptions::{null_pointer, unsupported};
use crate::native::Result;

/// Where a record came from, if the program did not make it. It is the variant of the record's tag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RecordOrigin {
    /// It has an entry for each field that was selected, and reading another is an error.
    Query,
    Trigger,
    /// A trigger's record that cannot be changed.
    ReadOnly,
}

/// By [`RecordOrigin`], the supertype that tells it in a recording.
pub const ORIGIN_MARKS: [&str; 3] = ["<queried>", "<in trigger>", "<read-only>"];

/// The variant of a record from a recording that has no such marks.
pub const UNTOLD_ORIGIN: u16 = ORIGIN_MARKS.len() as u16;

pub fn origin(record: Value) -> Option<RecordOrigin> {
    [RecordOrigin::Query, RecordOrigin::Trigger, RecordOrigin::ReadOnly]
        .get(usize::from(record.tag().variant))
        .copied()
}

fn is_untold(record: Value) -> bool {
    record.tag().variant == UNTOLD_ORIGIN
}

/// For before anything whose outcome depends on where the record came from.
fn require_origin(record: Value, heap: &Heap) {
    if is_untold(record) {
        heap.refuse("a recording of format 1 does not tell whether a record came from a query or a trigger");
    }
}

pub fn is_of_trigger(value: Value, model: &wavestep_apex_compiler::Model) -> bool {
    model.object(value.class()).is_some() && origin(value).is_some_and(|origin| origin != RecordOrigin::Query)
}

/// A record's entries, without those that a query found empty.
pub fn populated(record: Value, heap: &Heap) -> impl Iterator<Item = (Value, Value)> {
    let is_empty =
        move |value: Value| value.is_null() || value.as_list().is_some_and(|list| heap[list].is_empty());
    let entries = record.as_map().into_iter().flat_map(|map| heap[map].entries());
    entries.filter(move |&(_, value)| {
        if is_untold(record) && is_empty(value) {
            require_origin(record, heap);
        }
        origin(record) != Some(RecordOrigin::Query) || !is_empty(value)
    })
}

fn sobject_exception(message: String) -> Fault {
    Fault::of_class(known::SOBJECT_EXCEPTION, message)
}

/// The field's name must be exact. None if it is not set.
pub fn get(call: &mut NativeCall, record: MapRef, name: &str) -> Result<Option<Value>> {
    let key = call.new_text(name)?;
    Ok(call.heap().found(call.heap().look_up_any(record, key, None)))
}

pub fn put(call: &mut NativeCall, record: MapRef, name: &str, value: Value) -> Result<()> {
    let key = call.new_text(name)?;
    call.context.put(call.heap().look_up_any(record, key, None), value);
    Ok(())
}

pub fn new_record(call: &mut NativeCall, class: ClassId) -> Result<(Value, MapRef)> {
    let record = call.context.new_tagged_map(call.model.tag(class.into()));
    Ok((record, record.as_map().ok_or_else(null_pointer)?))
}

/// The object of a record, or of a token for the object or for one of its fields.
pub fn object_at<'a>(call: &NativeCall<'a>, index: usize) -> Result<(ClassId, &'a Object)> {
    let value = call.value(index);
    let class = match (value.class(), value.as_scalar()) {
        (known::SOBJECT_FIELD | known::DESCRIBE_FIELD, Some(number)) => ClassId((number >> 16) as u16),
        (_, Some(number)) => ClassId(number as u16),
        (class, None) => class,
    };
    Ok((class, call.model.object(class).ok_or_else(null_pointer)?))
}

pub fn column_at<'a>(call: &NativeCall<'a>, index: usize) -> Result<&'a Column> {
    Ok(&object_at(call, index)?.1.columns[usize::from(call.scalar(index)? as u16)])
}

fn field_token(kind: ClassId, object: ClassId, index: usize) -> Result {
    scalar(kind, i64::from(object.0) << 16 | index as i64)
}

fn object_token(call: &NativeCall, name: &str) -> Result {
    let class = call.model.record_class(name).ok_or_else(|| unsupported(&format!("the type {name}")))?;
    scalar(known::SOBJECT_TYPE, class.0.into())
}

/// What the next argument, a name or a token, means on the receiver.
fn named_part(call: &NativeCall) -> Result<ObjectPart> {
    let (class, object) = object_at(call, 0)?;
    let Ok(name) = call.text(1) else {
        let owner = object_at(call, 1)?;
        let column = column_at(call, 1)?;
        return if owner.0 == class {
            Ok(ObjectPart::Column(usize::from(call.scalar(1)? as u16)))
        } else {
            Err(sobject_exception(format!(
                "{}.{} does not belong to SObject type {}",
                owner.1.name, column.name, object.name
            )))
        };
    };
    object
        .part(call.model.without_namespace(name))
        .ok_or_else(|| sobject_exception(format!("Invalid field {name} for {}", object.name)))
}
