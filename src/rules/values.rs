//! Copies values between a host and the machine. An error ends a sentence whose subject is the value.

use wavestep_vm::{Context, Fault, Heap, Kind, View};

use crate::Value;

/// It bounds the recursion, which a list that holds itself would never end.
const DEEPEST_VALUE: usize = 128;

/// The kind that a value has in the rule language, if all of it can be given exactly.
pub fn kind_of(value: &Value) -> Result<Kind, String> {
    match value {
        Value::Bool(_) => Ok(Kind::Bool),
        Value::Float(_) => Ok(Kind::Number),
        Value::Int(number) if *number as f64 as i128 == i128::from(*number) => Ok(Kind::Number),
        Value::Int(number) => Err(format!("holds {number}, which a 64-bit float cannot hold exactly")),
        Value::Text(_) => Ok(Kind::Text),
        Value::List(items) => items.iter().try_fold(Kind::List, |kind, item| kind_of(item).and(Ok(kind))),
        Value::Map(entries) => entries.iter().try_fold(Kind::Map, |kind, (key, value)| match kind_of(key)? {
            Kind::Text | Kind::Number => kind_of(value).and(Ok(kind)),
            _ => Err("holds a key that is neither a string nor a number".into()),
        }),
        other => Err(format!("holds {other:?}, and the rule language has no such value")),
    }
}

/// The value must have passed [`kind_of`].
pub fn give(value: &Value, context: &mut Context) -> Result<wavestep_vm::Value, Fault> {
    Ok(match value {
        Value::Int(number) => (*number as f64).into(),
        Value::Float(number) => (*number).into(),
        Value::Text(text) => context.heap.new_text(text)?.into(),
        Value::List(items) => {
            let items: Result<Vec<_>, _> = items.iter().map(|item| give(item, context)).collect();
            context.new_list(items?.into_iter())
        }
        Value::Map(entries) => {
            let entry = |(key, value): &(Value, Value)| Ok((give(key, context)?, give(value, context)?));
            let entries: Result<Vec<_>, Fault> = entries.iter().map(entry).collect();
            context.new_map(entries?).ok_or_else(|| Fault::new("NaN cannot be a key"))?
        }
        other => (*other == Value::Bool(true)).into(),
    })
}

pub struct Copier<'a> {
    heap: &'a Heap,
    /// A list that is shared is copied each time that it is met, so a small value can have a vast copy.
    bytes_left: usize,
    depth: usize,
}

impl<'a> Copier<'a> {
    /// A copy's cells are larger than the machine's, so it may take a few times the program's limit.
    pub fn new(heap: &'a Heap, memory: usize) -> Self {
        Self { heap, bytes_left: memory.saturating_mul(4), depth: 0 }
    }

    pub fn copy(&mut self, value: wavestep_vm::Value) -> Result<Value, &'static str> {
        let heap = self.heap;
        let text = self.heap.text_of(&value).unwrap_or_default();
        let bytes_left = self.bytes_left.checked_sub(size_of::<Value>() + text.len());
        self.bytes_left = bytes_left.ok_or("is too large to copy within the memory limit")?;
        if self.depth > DEEPEST_VALUE {
            return Err("holds itself, or is nested too deeply to copy");
        }
        self.depth += 1;
        let copy = match value.view() {
            View::Absent => Value::Null,
            View::Bool(truth) => Value::Bool(truth),
            View::Number(number) => Value::Float(number),
            View::Text(_) => Value::Text(text.into()),
            View::List(list) => {
                Value::List(heap[list].iter().map(|&item| self.copy(item)).collect::<Result<_, _>>()?)
            }
            View::Map(map) => {
                let entries =
                    heap[map].entries().map(|(key, value)| Ok((self.copy(key)?, self.copy(value)?)));
                Value::Map(entries.collect::<Result<_, &str>>()?)
            }
        };
        self.depth -= 1;
        Ok(copy)
    }
}
