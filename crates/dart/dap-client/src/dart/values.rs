//! Makes values of the VM service's instances. It reads fields only, so no getter and no `toString` runs.

use base64::Engine;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;
use wavestep_dart_semantics::NOT_INITIALIZED;
use wavestep_model::{ObjectId, Shape, Type, Value};
use wavestep_snapshots::{ObjectSnapshot, SnapshotWriter};

use super::classes::{Class, Classes};
use super::service::object_request;
use super::zones::Zones;
use crate::client::{Client, Lenient, Result, optional};

#[derive(Default)]
pub struct Objects {
    pub zones: Zones,
    classes: Classes,
    /// By isolate, class and identity hash, or with no hash by isolate and the VM's id.
    ids: FxHashMap<(String, String, u64), ObjectId>,
    /// The latest request that fetches each, since the VM's own ids are temporary, and its length.
    requests: FxHashMap<ObjectId, (Json, u64)>,
    /// The objects read at this stop, and the requests sent ahead for those read at the one before.
    habits: FxHashSet<ObjectId>,
    ahead: FxHashMap<ObjectId, u64>,
}

impl Objects {
    pub fn value(&mut self, isolate: &str, reference: &Json) -> Value {
        let text = reference["valueAsString"].text();
        match reference["kind"].text() {
            "NotInitialized" => Value::Symbol(NOT_INITIALIZED.into()),
            _ if reference["type"] != "@Instance" => Value::Unknown,
            "Null" => Value::Null,
            "Bool" => Value::Bool(text == "true"),
            "Int" => text.parse().map_or(Value::Unknown, Value::Long),
            "Double" => text.parse().map_or(Value::Unknown, Value::Double),
            "String" if reference["valueAsStringIsTruncated"] != true => Value::Text(text.into()),
            "Closure" => Value::Symbol(
                format!(
                    "<function {}>",
                    reference["closureFunction"]["name"].text().trim_matches(['<', '>'])
                )
                .into(),
            ),
            "Type" => Value::Symbol(reference["name"].text().into()),
            "RegExp" => {
                Value::Symbol(format!("RegExp({})", reference["pattern"]["valueAsString"].text()).into())
            }
            "StackTrace" | "Float32x4" | "Float64x2" | "Int32x4" => Value::Symbol(text.into()),
            _ => {
                let next = ObjectId(self.requests.len() as u64 + 1);
                let hash = reference["identityHashCode"].number();
                let name = if hash == 0 { &reference["id"] } else { &reference["class"]["id"] };
                let id = *self.ids.entry((isolate.into(), name.text().into(), hash)).or_insert(next);
                let length = if reference["kind"] == "String" { 0 } else { reference["length"].number() };
                self.requests.insert(id, (self.zones.within(object_request(isolate, reference)), length));
                Value::Object(id)
            }
        }
    }

    /// Asks at once for all that the last step read, so that a step waits once however deep its objects are.
    pub fn repeat_requests(&mut self, client: &mut Client) {
        self.ahead.drain().for_each(|(_, request)| client.forget(request));
        let send = |id| (id, client.send("callService", self.requests[&id].0.clone()));
        self.ahead.extend(self.habits.drain().map(send));
    }

    pub fn contents(
        &mut self,
        client: &mut Client,
        writer: &mut SnapshotWriter,
        objects: &[ObjectId],
        most: usize,
    ) -> Result<Vec<Option<ObjectSnapshot>>> {
        let ask = |id| {
            let (request, length) = self.requests.get(id)?;
            if *length > most as u64 {
                writer.notice(format!(
                    "a collection of more than {most} elements is not read, and shows as unknown"
                ));
                return None;
            }
            let sent = self.ahead.remove(id).unwrap_or_else(|| client.send("callService", request.clone()));
            Some((sent, request["params"]["isolateId"].text().to_owned()))
        };
        let requests: Vec<_> = objects.iter().map(ask).collect();
        let mut contents = Vec::new();
        for (&id, request) in objects.iter().zip(requests) {
            let Some((request, isolate)) = request else {
                contents.push(None);
                continue;
            };
            let instance = optional(client.reply(request))?.filter(|instance| instance["type"] == "Instance");
            let Some(instance) = instance else {
                contents.push(None);
                continue;
            };
            self.habits.insert(id);
            let class = if instance["kind"] == "PlainInstance" {
                self.classes.get(client, &isolate, &instance["class"])?
            } else {
                None
            };
            contents.push(self.content(&isolate, &instance, &class.unwrap_or_default(), writer));
        }
        Ok(contents)
    }

    fn content(
        &mut self,
        isolate: &str,
        instance: &Json,
        class: &Class,
        writer: &mut SnapshotWriter,
    ) -> Option<ObjectSnapshot> {
        let kind = instance["kind"].text();
        let mut value = |reference: &Json| self.value(isolate, reference);
        let elements = instance["elements"].items().iter();
        let mut names = Vec::new();
        let (shape, cells) = match kind {
            "String" if instance["valueAsStringIsTruncated"] == true => return None,
            "String" => (Shape::Scalar, vec![Value::Text(instance["valueAsString"].text().into())]),
            "List" => (Shape::List, elements.map(value).collect()),
            "Set" => (Shape::Set, elements.flat_map(|element| [value(element), Value::Null]).collect()),
            "Map" => {
                let entries = instance["associations"].items().iter();
                (
                    Shape::Map,
                    entries.flat_map(|entry| [value(&entry["key"]), value(&entry["value"])]).collect(),
                )
            }
            _ if kind.ends_with("List") => (Shape::List, typed_data(kind, instance["bytes"].text())?),
            _ => {
                let fields = instance["fields"].items();
                let constant = fields
                    .iter()
                    .find(|field| field["name"] == "_name" && field["decl"]["owner"]["name"] == "_Enum");
                let mut cells = Vec::from_iter(
                    constant.map(|name| Value::Symbol(name["value"]["valueAsString"].text().into())),
                );
                names.extend(constant.map(|_| "name".to_owned()));
                for field in fields.iter().filter(|field| Some(*field) != constant) {
                    names.push(match field["name"].as_u64() {
                        // A record's positional fields have numbers for names.
                        Some(position) => format!("${position}"),
                        None if class.hides(field) => format!("super.{}", field["name"].text()),
                        None => field["name"].text().into(),
                    });
                    cells.push(value(&field["value"]));
                }
                (if constant.is_some() { Shape::Scalar } else { Shape::Record }, cells)
            }
        };
        if shape == Shape::Scalar && names.is_empty() {
            names.push("value".into());
        }
        let type_id = writer.class(Type {
            name: if kind == "PlainInstance" { instance["class"]["name"].text() } else { kind }.into(),
            shape,
            fields: names,
            supertypes: class.supertypes.clone(),
            members: class.members.clone(),
            ..Type::default()
        });
        Some(ObjectSnapshot { type_id, cells })
    }
}

/// The elements of a `Uint8List` or its like. Every machine that Dart runs on is little-endian.
fn typed_data(kind: &str, encoded: &str) -> Option<Vec<Value>> {
    let digits = kind.trim_matches(char::is_alphabetic);
    let bits: u32 = digits.parse().ok().filter(|bits| [8, 16, 32, 64].contains(bits))?;
    let bytes = base64::engine::general_purpose::STANDARD.decode(encoded).ok()?;
    let element = |bytes: &[u8]| {
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        match kind {
            "Float32List" => Value::Double(f32::from_bits(word as u32).into()),
            "Float64List" => Value::Double(f64::from_bits(word)),
            _ if kind.starts_with("Int") => Value::Long((word << (64 - bits)) as i64 >> (64 - bits)),
            _ => Value::Long(word as i64),
        }
    };
    Some(bytes.chunks_exact(bits as usize / 8).map(element).collect())
}
