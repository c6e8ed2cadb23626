//! Reads the library's state from a recording. It goes by the names that `docs/format.md` gives, so that it
//! does not depend on the library that made the recording.

use wavestep_apex_database::{ADMINISTRATOR, DetachedFields, DetachedValue};
use wavestep_engine::Result;
use wavestep_expressions::{Child, Fault, Key, Reader};
use wavestep_model::{Cell, ObjectId, Owner, Shape, Value};

/// The `Store`'s fields that say what time it is.
const CLOCK: [&str; 3] = ["today", "midnight", "now"];

/// A stored row's fields.
pub type RecordedRow = Vec<(String, Cell)>;

/// Reads a static, which is null if its class has not been set up.
fn global(reader: &Reader, class: &str, name: &str) -> Value {
    let catalog = reader.replay.catalog();
    let is_it = |&&id: &&_| {
        let variable: &wavestep_model::Variable = &catalog[id];
        variable.name == name && matches!(&variable.owner, Owner::Global(owner) if owner == class)
    };
    let value = catalog.globals().iter().find(is_it).map(|&id| reader.replay.global(id).value.clone());
    value.filter(|value| !value.is_absent()).unwrap_or(Value::Null)
}

/// A value's children. Null has none.
fn children(reader: &mut Reader, value: &Value) -> Result<Vec<Child>> {
    if *value != Value::Null && reader.outline(value)?.is_none() {
        return Err(Fault::Unknown.into());
    }
    Ok(reader.children(value, 0, usize::MAX)?)
}

/// Reads a field. It is null if it is not set, or if the owner is null.
fn field(reader: &mut Reader, owner: &Value, name: &str) -> Result<Value> {
    let found = children(reader, owner)?
        .into_iter()
        .find(|child| matches!(&child.key, Key::Field(own) if own == name));
    Ok(found.map_or(Value::Null, |child| child.cell.value))
}

fn store_field(reader: &mut Reader, name: &str) -> Result<Value> {
    let store = global(reader, "Database.Store", "shared");
    field(reader, &store, name)
}

pub fn original_of(reader: &mut Reader, copy: ObjectId) -> Result<Option<ObjectId>> {
    let is_copying = store_field(reader, "copy")? == Value::Object(copy);
    Ok(if is_copying && let Value::Object(id) = store_field(reader, "original")? { Some(id) } else { None })
}

pub fn user(reader: &mut Reader) -> Result<Value> {
    let users = global(reader, "System.RunAs", "users");
    match children(reader, &users)?.pop() {
        Some(innermost) => field(reader, &innermost.cell.value, "Id"),
        None => Ok(Value::Text(ADMINISTRATOR.into())),
    }
}

/// The fields of the `Store` that a query reads, other than its tables.
pub fn settings(reader: &mut Reader) -> Result<DetachedFields> {
    let mut settings = vec![("user".into(), DetachedValue::Plain(user(reader)?))];
    for name in CLOCK {
        let value = store_field(reader, name)?;
        if value != Value::Null {
            settings.push((name.into(), DetachedValue::Plain(value)));
        }
    }
    Ok(settings)
}

pub fn fixed_results(reader: &mut Reader) -> Result<Vec<DetachedValue>> {
    let fixed = global(reader, "System.Search", "fixed");
    children(reader, &fixed)?.into_iter().map(|child| single(reader, child.cell.value)).collect()
}

/// None if the run has not touched the table.
pub fn table(reader: &mut Reader, object: &str) -> Result<Option<Vec<RecordedRow>>> {
    let tables = store_field(reader, "tables")?;
    let name = Key::Entry(Value::Symbol(object.into()));
    let Some(table) = children(reader, &tables)?.into_iter().find(|child| child.key == name) else {
        return Ok(None);
    };
    // Every row is looked at before any failure, so that a live target is asked for them all at once.
    let rows: Vec<_> =
        children(reader, &table.cell.value)?.iter().map(|child| row(reader, &child.cell.value)).collect();
    rows.into_iter().collect::<Result<_>>().map(Some)
}

fn row(reader: &mut Reader, record: &Value) -> Result<RecordedRow> {
    let mut fields = Vec::new();
    for Child { key, cell } in children(reader, record)? {
        let (Key::Field(name), value) = (key, reader.plain(cell.value)?) else { continue };
        if matches!(value, Value::Object(_) | Value::Unknown) && reader.outline(&value)?.is_none() {
            return Err(Fault::Unknown.into());
        }
        fields.push((name.to_string(), Cell { value, ..cell }));
    }
    Ok(fields)
}

/// The value of a bind. A map gives its keys if `takes_keys`, and otherwise its values.
pub fn bound(reader: &mut Reader, value: Value, takes_keys: bool) -> Result<DetachedValue> {
    if !matches!(reader.outline(&value)?, Some((_, Shape::List | Shape::Set | Shape::Map, _))) {
        return single(reader, value);
    }
    let item = |child: Child| match child.key {
        Key::Entry(key) if takes_keys => key,
        _ => child.cell.value,
    };
    let items = children(reader, &value)?.into_iter().map(item);
    items.map(|item| single(reader, item)).collect::<Result<_>>().map(DetachedValue::List)
}

/// A record stands for its Id, and a location for its position.
fn single(reader: &mut Reader, value: Value) -> Result<DetachedValue> {
    let value = reader.plain(value)?;
    Ok(match (&value, reader.outline(&value)?) {
        (_, Some((_, Shape::OpenRecord, _))) => DetachedValue::Plain(field(reader, &value, "Id")?),
        (_, Some(_)) if field(reader, &value, "latitude")? != Value::Null => {
            let part = |name: &str| Ok((name.into(), DetachedValue::Plain(field(reader, &value, name)?)));
            DetachedValue::Record(
                String::new(),
                ["latitude", "longitude"].into_iter().map(part).collect::<Result<_>>()?,
            )
        }
        (_, Some(_)) => return Err(Fault::Operand(":", "an object").into()),
        (Value::Object(_) | Value::Unknown, None) => return Err(Fault::Unknown.into()),
        _ => DetachedValue::Plain(value),
    })
}
