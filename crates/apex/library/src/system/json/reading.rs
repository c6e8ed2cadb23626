//! Makes values from JSON. No constructor runs, and what needs the program's own code is left for Apex to do.

use bigdecimal::ToPrimitive;
use wavestep_apex_compiler::schema::ObjectPart;
use wavestep_apex_compiler::{ClassKind, TypeId, known};
use wavestep_apex_runtime::call::{NativeCall, scalar};
use wavestep_apex_runtime::dates::reading::{iso_clock, iso_day, iso_moment};
use wavestep_apex_runtime::dates::{new_date, new_datetime, new_time};
use wavestep_apex_runtime::exceptions::{null_pointer, unavailable_error, unsupported};
use wavestep_apex_runtime::native::{IntoValue, Result};
use wavestep_apex_runtime::{blobs, ids};
use wavestep_vm::{ClassId, Fault, Value};

use super::tokens::{JsonError, JsonToken, JsonTokenKind, JsonTokens};
use super::{DEEPEST, has_open_fields, input, json_exception, no_such_json};
use crate::system::decimal;

/// A value. The children of an object are the names of its fields, each with its value as its one child.
struct JsonNode {
    token: JsonToken,
    children: Vec<JsonNode>,
}

impl JsonNode {
    /// None where an object, an array or the text ends.
    fn read(tokens: &mut JsonTokens, depth: usize) -> std::result::Result<Option<Self>, JsonError> {
        let Some(token) = tokens.next()? else { return Ok(None) };
        let mut children = Vec::new();
        match token.kind {
            JsonTokenKind::EndObject | JsonTokenKind::EndArray => return Ok(None),
            JsonTokenKind::FieldName => children.extend(Self::read(tokens, depth)?),
            JsonTokenKind::StartObject | JsonTokenKind::StartArray if depth == DEEPEST => {
                return Err(JsonError {
                    message: format!("JSON nests more than {DEEPEST} deep"),
                    offset: token.offset,
                });
            }
            JsonTokenKind::StartObject | JsonTokenKind::StartArray => {
                while let Some(child) = Self::read(tokens, depth + 1)? {
                    children.push(child);
                }
            }
            _ => {}
        }
        Ok(Some(Self { token, children }))
    }

    fn fields(&self) -> impl Iterator<Item = (&Self, &Self)> {
        let names = self.children.iter().filter(|child| child.token.kind == JsonTokenKind::FieldName);
        names.map(|name| (name, &name.children[0]))
    }

    fn field(&self, wanted: &str) -> Option<&Self> {
        self.fields().find(|(name, _)| name.token.text == wanted).map(|(_, value)| value)
    }
}

/// What follows the first value is not read.
fn root(call: &NativeCall, text: &str, offset: usize, is_typed: bool) -> Result<JsonNode> {
    let read = JsonNode::read(&mut JsonTokens::new(text, offset), 0);
    let node = read.map_err(|error| json_exception(call, error.located(text, is_typed)))?;
    node.ok_or_else(|| json_exception(call, "No content to map to Object due to end of input"))
}

pub fn untyped(call: &mut NativeCall) -> Result {
    let text = input(call)?;
    let root = root(call, &text, 0, false)?;
    JsonReader {
        call,
        text: &text,
        is_strict: false,
        is_in_record: false,
        is_in_library: false,
        deferred: Vec::new(),
    }
    .untyped(&root)
}

/// Reads JSON as a type. Returns the work that is left for Apex, and then the value.
pub fn typed(call: &mut NativeCall) -> Result {
    let text = input(call)?;
    let wanted = call.type_at(1)?;
    let is_strict = call.boolean(2)?;
    let offset = call.long(3)? as usize;
    let class = call.model.class_of(wanted);
    let opener = if [known::LIST, known::SET].contains(&class) { '[' } else { '{' };
    let is_primitive = class == known::BLOB || class == known::OBJECT || call.model.is_plain(wanted);
    // The platform sees that the value is of the wrong kind before it meets a mistake inside.
    if !is_primitive
        && text[offset..].trim_start().starts_with(|first| "\"[{".contains(first) && first != opener)
    {
        return Err(malformed(call, opener));
    }
    let root = root(call, &text, offset, true)?;
    let mut reader = JsonReader {
        call,
        text: &text,
        is_strict,
        is_in_record: false,
        is_in_library: false,
        deferred: Vec::new(),
    };
    let value = reader.value(&root, wanted)?;
    let items = reader.deferred.into_iter().chain([value]);
    call.new_list(known::OBJECT, items)
}

fn malformed(call: &NativeCall, opener: char) -> Fault {
    let what = if opener == '[' { "List/Set" } else { "object" };
    json_exception(call, format!("Malformed JSON: Expected '{opener}' at the beginning of {what}"))
}

/// A record, or a class of the library, takes any text as an Id.
fn loosely(given: &JsonNode, wanted: TypeId) -> TypeId {
    let text = &given.token.text;
    if wanted == known::ID && !text.is_empty() && ids::to_long_id(text).is_none() {
        known::STRING.into()
    } else {
        wanted
    }
}

struct JsonReader<'a, 'b> {
    call: &'a mut NativeCall<'b>,
    text: &'a str,
    is_strict: bool,
    /// Whether it is reading a record, where the platform words some errors differently.
    is_in_record: bool,
    /// Whether it is reading a library class, the only kind whose fields may be of type `Object`.
    is_in_library: bool,
    /// The work left for Apex, innermost first, in threes: an instance, a setter and a value, or a set, null and an
    /// item.
    deferred: Vec<Value>,
}

impl JsonReader<'_, '_> {
    fn refuse(&self, node: &JsonNode, message: String) -> Fault {
        json_exception(self.call, JsonError { message, offset: node.token.offset }.located(self.text, true))
    }

    fn expect(&self, node: &JsonNode, kind: JsonTokenKind, wanted: TypeId) -> Result<()> {
        let token = &node.token;
        let opener = if kind == JsonTokenKind::StartArray { '[' } else { '{' };
        let quote = if token.kind == JsonTokenKind::Text { "\"" } else { "" };
        let message = || {
            format!("Expected {} but found {quote}{}{quote}", self.call.model.type_name(wanted), token.text)
        };
        match token.kind {
            found if found == kind => Ok(()),
            _ if self.text[..token.offset].trim_start().is_empty() => Err(malformed(self.call, opener)),
            _ => Err(self.refuse(node, message())),
        }
    }

    fn put(&mut self, map: Value, key: Value, value: Value) -> Result<()> {
        let lookup = self.call.heap().look_up_any(map.as_map().ok_or_else(null_pointer)?, key, None);
        self.call.context.put(lookup, value);
        Ok(())
    }

    fn new_map(&mut self, of: TypeId) -> Value {
        self.call.context.new_tagged_map(self.call.model.tag(of))
    }

    fn untyped(&mut self, node: &JsonNode) -> Result {
        let text = &node.token.text;
        match node.token.kind {
            JsonTokenKind::StartObject => {
                let map = self.new_map(
                    self.call.model.generic(known::MAP, &[known::STRING.into(), known::OBJECT.into()]),
                );
                for (name, value) in node.fields() {
                    let key = self.untyped(name)?;
                    let value = self.untyped(value)?;
                    self.put(map, key, value)?;
                }
                Ok(map)
            }
            JsonTokenKind::StartArray => {
                let items: Vec<_> =
                    node.children.iter().map(|item| self.untyped(item)).collect::<Result<_>>()?;
                self.call.new_list(known::OBJECT, items)
            }
            JsonTokenKind::Whole if let Ok(number) = text.parse::<i32>() => Ok(number.into()),
            JsonTokenKind::Whole if let Ok(number) = text.parse::<i64>() => Ok(number.into()),
            JsonTokenKind::Whole | JsonTokenKind::Fraction => self.primitive(node, known::DECIMAL),
            JsonTokenKind::True | JsonTokenKind::False => Ok((node.token.kind == JsonTokenKind::True).into()),
            JsonTokenKind::Null => Ok(Value::NULL),
            _ => self.call.new_text(text),
        }
    }

    fn value(&mut self, node: &JsonNode, wanted: TypeId) -> Result {
        let model = self.call.model;
        let class = self.call.model.class_of(wanted);
        match class {
            _ if node.token.kind == JsonTokenKind::Null => Ok(Value::NULL),
            _ if let Some(unavailable) = model.unavailable(wanted) => Err(unavailable_error(unavailable)),
            known::OBJECT if self.is_in_library => self.untyped(node),
            known::LIST | known::SET => self.collection(node, wanted),
            known::MAP => self.map(node, wanted),
            known::TYPE | known::SOBJECT_TYPE | known::SOBJECT_FIELD => Err(no_such_json(self.call, wanted)),
            _ if class == known::BLOB || model.is_plain(wanted) => self.primitive(node, class),
            _ if model.extends(wanted, known::SOBJECT) => {
                let was_in_record = std::mem::replace(&mut self.is_in_record, true);
                self.record(node, class).inspect(|_| self.is_in_record = was_in_record)
            }
            _ if model.extends(wanted, known::EXCEPTION) && !model[class].is_library => {
                self.instance(node, class)
            }
            _ if has_open_fields(self.call, wanted) => {
                let was_in_library = std::mem::replace(&mut self.is_in_library, model[class].is_library);
                self.instance(node, class).inspect(|_| self.is_in_library = was_in_library)
            }
            _ => Err(no_such_json(self.call, wanted)),
        }
    }

    fn primitive(&mut self, node: &JsonNode, class: ClassId) -> Result {
        let kind = node.token.kind;
        let text = &*node.token.text;
        let declared = &self.call.model[class];
        let number = || decimal::parse(text).filter(|number| number.fractional_digit_count().abs() < 10_000);
        let made = match class {
            _ if matches!(kind, JsonTokenKind::StartObject | JsonTokenKind::StartArray) => {
                return Err(json_exception(self.call, "Illegal value for primitive"));
            }
            known::STRING => Some(self.call.new_text(text)),
            known::ID if text.is_empty() => Some(Ok(Value::NULL)),
            known::ID => match ids::to_long_id(text) {
                Some(id) => Some(id.into_value(self.call)),
                None => return Err(self.refuse(node, format!("bad id {text}"))),
            },
            known::BOOLEAN => Some(Ok(text.eq_ignore_ascii_case("true").into())),
            known::INTEGER => number().and_then(|number| number.to_i32()).map(|number| Ok(number.into())),
            known::LONG => number().and_then(|number| number.to_i64()).map(|number| Ok(number.into())),
            known::DOUBLE => text.parse::<f64>().ok().map(|number| Ok(number.into())),
            known::DECIMAL => number().map(|number| number.into_value(self.call)),
            known::DATE => iso_day(text).map(new_date),
            known::DATETIME if kind == JsonTokenKind::Whole => text.parse().ok().map(new_datetime),
            known::DATETIME => iso_moment(text).map(new_datetime),
            known::TIME => iso_clock(text).map(new_time),
            known::BLOB => blobs::from_base64(text).ok().map(|bytes| bytes.into_value(self.call)),
            _ => match declared.constants.iter().position(|known| known.eq_ignore_ascii_case(text)) {
                Some(ordinal) => Some(scalar(class, ordinal as i64)),
                None => {
                    let message = format!("The type {} has no enum constant: {text}", declared.full_name);
                    return Err(json_exception(self.call, message));
                }
            },
        };
        made.unwrap_or_else(|| {
            Err(self.refuse(
                node,
                match class {
                    known::DATE | known::DATETIME | known::TIME if !self.is_in_record => {
                        format!("Invalid format: \"{text}\"")
                    }
                    _ => format!(
                        "Cannot deserialize instance of {} from {} value {text}",
                        declared.name.to_lowercase(),
                        kind.name()
                    ),
                },
            ))
        })
    }

    fn collection(&mut self, node: &JsonNode, wanted: TypeId) -> Result {
        self.expect(node, JsonTokenKind::StartArray, wanted)?;
        let element = self.call.model.argument(wanted, 0);
        let items: Vec<_> =
            node.children.iter().map(|item| self.value(item, element)).collect::<Result<_>>()?;
        if self.call.model.class_of(wanted) == known::LIST {
            return self.call.new_list(element, items);
        }
        let set = self.new_map(wanted);
        self.deferred.extend(items.into_iter().flat_map(|item| [set, Value::NULL, item]));
        Ok(set)
    }

    fn map(&mut self, node: &JsonNode, wanted: TypeId) -> Result {
        self.expect(node, JsonTokenKind::StartObject, wanted)?;
        let model = self.call.model;
        let map = self.new_map(wanted);
        for (name, value) in node.fields() {
            let key = self.value(name, model.argument(wanted, 0))?;
            let value = self.value(value, model.argument(wanted, 1))?;
            self.put(map, key, value)?;
        }
        Ok(map)
    }

    fn instance(&mut self, node: &JsonNode, class: ClassId) -> Result {
        let declared = &self.call.model[class];
        if declared.is_abstract || declared.kind == ClassKind::Interface {
            return Err(json_exception(
                self.call,
                format!("Cannot deserialize JSON as abstract type: {}", declared.full_name),
            ));
        }
        self.expect(node, JsonTokenKind::StartObject, class.into())?;
        let made = self.call.new_instance(class);
        let mut is_given = vec![false; declared.slots.len()];
        for (name, value) in node.fields() {
            let name = &name.token.text;
            let Some(index) = declared.slots.iter().rposition(|slot| slot.name.eq_ignore_ascii_case(name))
            else {
                if self.is_strict {
                    return Err(json_exception(
                        self.call,
                        format!("Unknown field: {}.{name}", declared.full_name),
                    ));
                }
                continue;
            };
            if std::mem::replace(&mut is_given[index], true) {
                return Err(json_exception(
                    self.call,
                    format!("Duplicate field: {}.{name}", declared.full_name),
                ));
            }
            let slot = &declared.slots[index];
            let value = self.value(
                value,
                if declared.is_library { loosely(value, slot.declared) } else { slot.declared },
            )?;
            match slot.setter {
                Some(setter) => self.deferred.extend([made, (setter.0 as i32).into(), value]),
                None => self.call.context.set(made.fields().ok_or_else(null_pointer)?, index, value),
            }
        }
        Ok(made)
    }

    fn record(&mut self, node: &JsonNode, wanted: ClassId) -> Result {
        self.expect(node, JsonTokenKind::StartObject, wanted.into())?;
        let model = self.call.model;
        let named = node.field("attributes").and_then(|attributes| attributes.field("type"));
        let is_open = wanted == known::SOBJECT || model[wanted].name == "Name";
        let class = match named.map(|name| &name.token.text) {
            Some(name) if is_open => {
                model.record_class(name).ok_or_else(|| unsupported(&format!("the type {name}")))?
            }
            _ => wanted,
        };
        let untold = "Nested object for polymorphic foreign key must have an attributes field before any other fields.";
        let object = model.object(class).ok_or_else(|| self.refuse(node, untold.into()))?;
        let record = self.new_map(class.into());
        for (name, given) in node.fields().filter(|(name, _)| name.token.text != "attributes") {
            let (name, value) = match object.part(model.without_namespace(&name.token.text)) {
                Some(part) => {
                    let given = match part {
                        ObjectPart::Children(_) => given.field("records").unwrap_or(given),
                        _ => given,
                    };
                    let of = loosely(given, model.part_type(object, part));
                    (
                        object.name_of(part),
                        if of == known::OBJECT { self.untyped(given)? } else { self.value(given, of)? },
                    )
                }
                None if object.name == "AggregateResult" => (&*name.token.text, self.untyped(given)?),
                None if self.is_strict => {
                    let message =
                        format!("No such column '{}' on sobject of type {}", name.token.text, object.name);
                    return Err(json_exception(self.call, message));
                }
                None => continue,
            };
            let key = self.call.new_text(name)?;
            self.put(record, key, value)?;
        }
        Ok(record)
    }
}
