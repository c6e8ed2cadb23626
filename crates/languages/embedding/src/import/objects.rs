//! A stream's values, and its lists, maps and objects by the ids that it gives them.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::line::{Line, cause};
use crate::writer::{Edit, EventWriter, NewObject, Object};
use crate::{ObjectId, Value};

/// How deeply lists and maps may be nested in one value.
const DEEPEST_VALUE: usize = 64;

const UNTAGGED: &str = r#"a JSON object that is a value must be one of {"ref":7}, {"map":[[key, value]]}, {"symbol":"f"}, {"decimal":"1.50"}, {"float":"NaN"} and {"unknown":null}"#;

/// Each with its length, if it is a list.
#[derive(Default)]
pub struct Objects(FxHashMap<u64, (Object, usize)>);

/// The values that JSON has no form for.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tagged<'a> {
    Ref(u64),
    Symbol(String),
    Decimal(String),
    Float(String),
    #[serde(borrow)]
    Map(Vec<(&'a RawValue, &'a RawValue)>),
    Unknown(()),
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| format!("a value is malformed: {}", cause(&error)))
}

fn float(text: &str) -> Result<Value, String> {
    text.parse().map(Value::Float).map_err(|_| format!("`{text}` is not a float"))
}

fn missing(id: u64) -> String {
    format!("no list, map or object has the id {id}")
}

impl Objects {
    pub fn value(&self, raw: &RawValue) -> Result<Value, String> {
        self.nested(raw, 0)
    }

    fn nested(&self, raw: &RawValue, depth: usize) -> Result<Value, String> {
        if depth > DEEPEST_VALUE {
            return Err(format!("a value is nested more than {DEEPEST_VALUE} deep, the limit"));
        }
        let text = raw.get();
        Ok(match text.as_bytes()[0] {
            b'n' => Value::Null,
            b't' | b'f' => Value::Bool(text == "true"),
            b'"' => Value::Text(parse(text)?),
            b'[' => Value::List(self.items(&parse::<Vec<_>>(text)?, depth + 1)?),
            b'{' => match parse(text).map_err(|_| UNTAGGED)? {
                Tagged::Ref(id) => Value::Object(ObjectId(self.0.get(&id).ok_or_else(|| missing(id))?.0.id)),
                Tagged::Symbol(text) => Value::Symbol(text),
                Tagged::Decimal(digits) => Value::Decimal(digits),
                Tagged::Float(text) => float(&text)?,
                Tagged::Map(entries) => Value::Map(self.entries(&entries, depth + 1)?),
                Tagged::Unknown(()) => Value::Unknown,
            },
            _ if text.contains(['.', 'e', 'E']) => float(text)?,
            _ => text.parse().map_or_else(|_| Value::Decimal(text.into()), Value::Int),
        })
    }

    fn items(&self, items: &[&RawValue], depth: usize) -> Result<Vec<Value>, String> {
        items.iter().map(|item| self.nested(item, depth)).collect()
    }

    fn entries(
        &self,
        entries: &[(&RawValue, &RawValue)],
        depth: usize,
    ) -> Result<Vec<(Value, Value)>, String> {
        entries
            .iter()
            .map(|(key, value)| Ok((self.nested(key, depth)?, self.nested(value, depth)?)))
            .collect()
    }

    pub fn make(&mut self, line: &Line, writer: &mut EventWriter) -> Result<(), String> {
        let id = line.id()?;
        if self.0.contains_key(&id) {
            return Err(format!("the id {id} is already in use"));
        }
        let items = self.items(line.items.as_deref().unwrap_or_default(), 1)?;
        let entries = self.entries(line.entries.as_deref().unwrap_or_default(), 1)?;
        let content = match &*line.event {
            "list" => NewObject::List(&items),
            "map" => NewObject::Map(&entries),
            _ => NewObject::Record(line.type_name()?, &entries),
        };
        self.0.insert(id, (writer.make(content), items.len()));
        Ok(())
    }

    pub fn edit(&mut self, line: &Line, writer: &mut EventWriter) -> Result<(), String> {
        let id = line.id()?;
        let (object, length) = *self.0.get(&id).ok_or_else(|| missing(id))?;
        let index = |end: usize| {
            let key = line.key()?.get();
            let index = key.parse::<usize>().ok().filter(|&index| index < end);
            index.ok_or_else(|| format!("index {key} is outside list {id}, whose length is {length}"))
        };
        let key = || if object.is_list { index(length).map(Value::from) } else { self.value(line.key()?) };
        let (edit, length) = match &*line.event {
            "put" => (Edit::Put(key()?, self.value(line.value()?)?), length),
            "insert" if !object.is_list => return Err(format!("`insert` needs a list, which {id} is not")),
            "insert" => (Edit::Insert(index(length + 1)?, self.value(line.value()?)?), length + 1),
            "remove" => (Edit::Remove(key()?), length.saturating_sub(1)),
            _ => (Edit::Clear, 0),
        };
        writer.edit(object, &edit);
        self.0.insert(id, (object, length));
        Ok(())
    }

    pub fn free(&mut self, line: &Line, writer: &mut EventWriter) -> Result<(), String> {
        let id = line.id()?;
        self.0.remove(&id).map(|(object, _)| writer.free(object)).ok_or_else(|| missing(id))
    }
}
