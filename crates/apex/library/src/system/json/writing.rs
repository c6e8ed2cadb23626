//! Writes values as JSON.
//!
//! A native cannot call a property's getter. So a walk that meets some gives back a list of them, and the
//! library's Apex calls each and walks again, until every one has its answer.

use std::collections::HashMap;
use std::fmt::Write;

use base64::Engine;
use wavestep_apex_compiler::schema::Object;
use wavestep_apex_compiler::{ClassKind, known};
use wavestep_apex_runtime::blobs::{BASE64, bytes_of};
use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::exceptions::unsupported;
use wavestep_apex_runtime::formatting::{push_plain, symbol};
use wavestep_apex_runtime::native::{IntoValue, Result};
use wavestep_apex_runtime::records::populated;
use wavestep_vm::{Fault, Kind, Value};

use super::{DEEPEST, has_open_fields, json_exception, no_such_json};

const RECORDS_PATH: &str = "/services/data/v65.0/sobjects";

/// Returns the text, or pairs of an instance and a getter that Apex must call first. Apex passes each pair back with
/// its result.
pub fn write(call: &mut NativeCall) -> Result {
    let key = |three: &[Value]| Some(((three[0].address(), three[1].as_int()?), three[2]));
    let answers = call.items(2)?.chunks(3).filter_map(key).collect();
    let mut writer = JsonWriter {
        call,
        omits_nulls: call.boolean(1)?,
        answers,
        asked: Vec::new(),
        open: Vec::new(),
        out: String::new(),
    };
    writer.value(call.value(0))?;
    let JsonWriter { asked, out, .. } = writer;
    if asked.is_empty() { out.into_value(call) } else { call.new_list(known::OBJECT, asked) }
}

struct JsonWriter<'a> {
    call: &'a NativeCall<'a>,
    omits_nulls: bool,
    answers: HashMap<(u32, i32), Value>,
    asked: Vec<Value>,
    /// The objects that are being written.
    open: Vec<Value>,
    out: String,
}

impl JsonWriter<'_> {
    fn value(&mut self, value: Value) -> Result<()> {
        let model = self.call.model;
        let heap = self.call.heap();
        let class = value.class();
        match value.kind() {
            Kind::Text => self.text(heap.text_of(&value).unwrap_or_default()),
            Kind::Scalar => match class {
                known::TYPE | known::SOBJECT_TYPE | known::SOBJECT_FIELD => {
                    return Err(no_such_json(self.call, class.into()));
                }
                _ if model[class].kind == ClassKind::Enum || model.is_plain(class.into()) => {
                    self.text(&symbol(value, model))
                }
                _ => return Err(unsupported(&format!("{} as JSON", model[class].full_name))),
            },
            Kind::Instance if class == known::BLOB => {
                self.text(&BASE64.encode(bytes_of(value, model, heap).unwrap_or_default()))
            }
            Kind::Instance if model[class].full_name == "System.UUID" => {
                self.value(self.call.field(value, "text")?)?
            }
            Kind::List | Kind::Map | Kind::Instance => {
                if self.open.len() == DEEPEST || self.open.iter().any(|open| open.is_same_object(value)) {
                    return Err(json_exception(self.call, "Cycle detected"));
                }
                self.open.push(value);
                self.object(value)?;
                self.open.pop();
            }
            _ => push_plain(&mut self.out, value, model, heap),
        }
        Fault::unless_text_fits(self.out.len())
    }

    fn object(&mut self, value: Value) -> Result<()> {
        let model = self.call.model;
        let heap = self.call.heap();
        let entries: Vec<_> = value.as_map().into_iter().flat_map(|map| heap[map].entries()).collect();
        match value.kind() {
            Kind::Instance => self.instance(value),
            _ if let Some(list) = value.as_list() => self.array(heap[list].iter().copied()),
            _ if let Some(object) = model.object(value.class()) => {
                self.record(object, &populated(value, heap).collect::<Vec<_>>())
            }
            _ if model.extends(value.class(), known::SET) => self.array(entries.iter().map(|entry| entry.0)),
            _ => {
                self.out.push('{');
                for &(key, item) in entries.iter().rev() {
                    self.name(&self.key(key)?);
                    self.value(item)?;
                }
                self.out.push('}');
                Ok(())
            }
        }
    }

    fn key(&self, key: Value) -> Result<String> {
        let model = self.call.model;
        let mut text = String::new();
        match key.kind() {
            Kind::Null => return Err(json_exception(self.call, "Null key for a Map not allowed in JSON")),
            Kind::List | Kind::Map | Kind::Instance => {
                return Err(unsupported("a Map whose keys are objects, as JSON"));
            }
            Kind::Scalar => text = symbol(key, model),
            _ => push_plain(&mut text, key, model, self.call.heap()),
        }
        Ok(text)
    }

    fn array(&mut self, items: impl Iterator<Item = Value>) -> Result<()> {
        self.out.push('[');
        for item in items {
            self.separate();
            self.value(item)?;
        }
        self.out.push(']');
        Ok(())
    }

    /// The fields of each class in its lineage, from the first ancestor's, in reverse alphabetical order.
    fn instance(&mut self, instance: Value) -> Result<()> {
        let model = self.call.model;
        let of = self.call.model.type_of(instance);
        let fields = match instance.fields() {
            Some(fields) if has_open_fields(self.call, of) => fields,
            _ => return Err(no_such_json(self.call, of)),
        };
        let slots = model[instance.class()].slots.iter().zip(&self.call.heap()[fields]);
        let mut slots: Vec<_> =
            slots.filter(|(slot, _)| !slot.is_transient && slot.readable.is_some()).collect();
        slots.sort_by_cached_key(|(slot, _)| {
            (model.lineage(slot.class).count(), std::cmp::Reverse(slot.name.to_lowercase()))
        });
        self.out.push('{');
        for (slot, &stored) in slots {
            let value = slot.getter.map_or(stored, |getter| {
                *self.answers.entry((instance.address(), getter.0 as i32)).or_insert_with(|| {
                    self.asked.extend([instance, (getter.0 as i32).into()]);
                    Value::NULL
                })
            });
            if !(value.is_null() && self.omits_nulls) {
                self.name(&slot.name);
                self.value(value)?;
            }
        }
        self.out.push('}');
        Ok(())
    }

    fn record(&mut self, object: &Object, entries: &[(Value, Value)]) -> Result<()> {
        let model = self.call.model;
        let heap = self.call.heap();
        let kind = &object.name;
        let id = entries
            .iter()
            .find(|(name, _)| heap.text_of(name) == Some("Id"))
            .and_then(|(_, id)| heap.text_of(id));
        let url = id.map(|id| format!(r#","url":"{RECORDS_PATH}/{kind}/{id}""#)).unwrap_or_default();
        let _ = write!(self.out, r#"{{"attributes":{{"type":"{kind}"{url}}}"#);
        for (name, value) in entries {
            self.name(heap.text_of(name).unwrap_or_default());
            if let Some(children) = value.as_list() {
                let _ = write!(self.out, r#"{{"totalSize":{},"done":true,"records":"#, heap[children].len());
                self.value(*value)?;
                self.out.push('}');
            } else if value.class() == known::DATETIME {
                self.text(&symbol(*value, model).replace('Z', "+0000"));
            } else {
                self.value(*value)?;
            }
        }
        self.out.push('}');
        Ok(())
    }

    fn separate(&mut self) {
        if !self.out.ends_with(['{', '[']) {
            self.out.push(',');
        }
    }

    fn name(&mut self, name: &str) {
        self.separate();
        self.text(name);
        self.out.push(':');
    }

    fn text(&mut self, text: &str) {
        self.out.push('"');
        for character in text.chars() {
            let _ = match character {
                '"' | '\\' | '\n' | '\r' | '\t' => write!(self.out, "{}", character.escape_default()),
                '\u{8}' => self.out.write_str(r"\b"),
                '\u{c}' => self.out.write_str(r"\f"),
                ..' ' => write!(self.out, r"\u{:04X}", u32::from(character)),
                _ => self.out.write_char(character),
            };
        }
        self.out.push('"');
    }
}

/// Gives each field a line, and keeps an array on the line where it starts.
pub fn indent(compact: &str) -> String {
    let mut out = String::new();
    let mut open = Vec::new();
    let mut depth = 0;
    let mut is_quoted = false;
    let mut is_escaped = false;
    let line = |depth: usize| format!("\n{}", "  ".repeat(depth));
    for (offset, next) in compact.char_indices() {
        match next {
            _ if is_quoted => {
                is_quoted = is_escaped || next != '"';
                is_escaped = !is_escaped && next == '\\';
                out.push(next);
            }
            '{' => {
                open.push(next);
                depth += 1;
                out.push(next);
                if !compact[offset..].starts_with("{}") {
                    out += &line(depth);
                }
            }
            '}' => {
                open.pop();
                depth = depth.saturating_sub(1);
                out += &if out.ends_with('{') { " }".into() } else { line(depth) + "}" };
            }
            '[' => {
                open.push(next);
                out += "[ ";
            }
            ']' => {
                open.pop();
                out += if out.ends_with("[ ") { "]" } else { " ]" };
            }
            ',' if open.last() == Some(&'{') => out.extend([",", &line(depth)]),
            ',' => out += ", ",
            ':' => out += " : ",
            _ => {
                is_quoted = next == '"';
                out.push(next);
            }
        }
    }
    out
}
