//! One line of a stream, parsed.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use wavestep_model::Arithmetic;
use wavestep_model::text::suggesting;

use super::LONGEST_LINE;

/// Each event, and the keys that it takes.
const EVENTS: [(&str, &[&str]); 23] = [
    ("start", &["language", "file", "text", "statements", "arithmetic", "format"]),
    ("file", &["file", "text"]),
    ("statement", &["line", "column"]),
    ("call", &["name", "line", "file"]),
    ("return", &["value"]),
    ("open", &[]),
    ("close", &[]),
    ("define", &["name", "value", "variable"]),
    ("set", &["name", "value"]),
    ("assign", &["variable", "value"]),
    ("list", &["id", "items"]),
    ("map", &["id", "entries"]),
    ("object", &["id", "type", "entries"]),
    ("put", &["id", "key", "value"]),
    ("insert", &["id", "key", "value"]),
    ("remove", &["id", "key"]),
    ("clear", &["id"]),
    ("free", &["id"]),
    ("print", &["text"]),
    ("throw", &["value"]),
    ("catch", &[]),
    ("fail", &["message"]),
    ("exit", &["status"]),
];

/// Every key that some event has. Values stay as they were written, so that no digit of a number is lost.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Line<'a> {
    #[serde(borrow)]
    pub event: Cow<'a, str>,
    pub format: Option<u32>,
    language: Option<String>,
    pub file: Option<String>,
    pub text: Option<String>,
    pub statements: Option<Vec<(u32, u32)>>,
    arithmetic: Option<serde_json::Map<String, serde_json::Value>>,
    line: Option<u32>,
    pub column: Option<u32>,
    name: Option<String>,
    #[serde(borrow, deserialize_with = "even_null")]
    pub value: Option<&'a RawValue>,
    pub variable: Option<u64>,
    id: Option<u64>,
    #[serde(rename = "type")]
    type_name: Option<String>,
    #[serde(borrow)]
    pub items: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    pub entries: Option<Vec<(&'a RawValue, &'a RawValue)>>,
    #[serde(borrow, deserialize_with = "even_null")]
    key: Option<&'a RawValue>,
    message: Option<String>,
    pub status: Option<i32>,
}

fn even_null<'a, D: Deserializer<'a>>(input: D) -> Result<Option<&'a RawValue>, D::Error> {
    Deserialize::deserialize(input).map(Some)
}

macro_rules! required {
    ($($field:ident.$view:ident() as $key:literal -> $type:ty;)*) => {$(
        pub fn $field(&self) -> Result<$type, String> {
            self.$field.$view().ok_or_else(|| format!("`{}` needs the key `{}`", self.event, $key))
        }
    )*};
}

impl<'a> Line<'a> {
    /// There is none for a blank line.
    pub fn parse(bytes: &'a [u8]) -> Result<Option<Self>, String> {
        if bytes.len() as u64 > LONGEST_LINE {
            return Err(format!("it is longer than {} MiB, the limit", LONGEST_LINE >> 20));
        }
        // Any line may start with a byte-order mark, if the stream was put together from files.
        let (Cow::Borrowed(text), false) = encoding_rs::UTF_8.decode_with_bom_removal(bytes) else {
            return Err("it is not UTF-8 text".into());
        };
        let text = text.trim_end();
        if text.is_empty() {
            return Ok(None);
        }
        if !text.trim_start().starts_with('{') {
            return Err("it is not a JSON object".into());
        }
        let line: Self = serde_json::from_str(text).map_err(|error| malformed(text, &error))?;
        line.check_keys()?;
        Ok(Some(line))
    }

    /// A key that was ignored would give a wrong recording, as a statement's `file` would.
    fn check_keys(&self) -> Result<(), String> {
        let event = &*self.event;
        let Some((_, taken)) = EVENTS.iter().find(|(name, _)| *name == event) else {
            return Err(match event {
                "" => "it needs the key `event`".into(),
                _ => suggesting(format!("there is no event `{event}`"), event, EVENTS.map(|(name, _)| name)),
            });
        };
        let is_given = |value: Option<&RawValue>| value.is_some_and(|value| value.get() != "null");
        let keys = [
            ("format", self.format.is_some()),
            ("language", self.language.is_some()),
            ("file", self.file.is_some()),
            ("text", self.text.is_some()),
            ("statements", self.statements.is_some()),
            ("arithmetic", self.arithmetic.is_some()),
            ("line", self.line.is_some()),
            ("column", self.column.is_some()),
            ("name", self.name.is_some()),
            ("value", is_given(self.value)),
            ("variable", self.variable.is_some()),
            ("id", self.id.is_some()),
            ("type", self.type_name.is_some()),
            ("items", self.items.is_some()),
            ("entries", self.entries.is_some()),
            ("key", is_given(self.key)),
            ("message", self.message.is_some()),
            ("status", self.status.is_some()),
        ];
        match keys.iter().find(|(key, is_given)| *is_given && !taken.contains(key)) {
            Some((key, _)) if taken.is_empty() => Err(format!("`{event}` takes no keys, but has `{key}`")),
            Some((key, _)) => Err(format!("`{event}` has no key `{key}`; it takes `{}`", taken.join("`, `"))),
            None => Ok(()),
        }
    }

    /// A reader of recordings ignores a rule that it does not know, but here that would hide a slip.
    pub fn arithmetic(&self) -> Result<Option<Arithmetic>, String> {
        const RULES: [&str; 5] = ["integers", "overflow", "division", "remainder", "division_by_zero"];
        let Some(mut rules) = self.arithmetic.clone() else { return Ok(None) };
        rules.retain(|_, rule| !rule.is_null());
        for (key, rule) in &rules {
            if !RULES.contains(&key.as_str()) {
                return Err(format!("`arithmetic` has no key `{key}`; it takes `{}`", RULES.join("`, `")));
            }
            if !rule.is_string() {
                return Err(format!("`{key}` in `arithmetic` must be a string"));
            }
        }
        serde_json::from_value(rules.into()).map_err(|error| format!("`arithmetic` is malformed: {error}"))
    }

    required! {
        language.as_deref() as "language" -> &str;
        file.as_deref() as "file" -> &str;
        text.as_deref() as "text" -> &str;
        name.as_deref() as "name" -> &str;
        type_name.as_deref() as "type" -> &str;
        message.as_deref() as "message" -> &str;
        value.as_deref() as "value" -> &RawValue;
        key.as_deref() as "key" -> &RawValue;
        line.to_owned() as "line" -> u32;
        variable.to_owned() as "variable" -> u64;
        id.to_owned() as "id" -> u64;
    }
}

fn malformed(text: &str, error: &serde_json::Error) -> String {
    let rest = text.get(error.column().saturating_sub(1)..).unwrap_or_default();
    // Python's `json.dumps` writes these unless it is told not to.
    match ["NaN", "Infinity"].iter().find(|word| error.is_syntax() && rest.starts_with(**word)) {
        Some(word) => format!(r#"JSON has no {word}; write it as in {{"float":"{word}"}}"#),
        None if error.is_eof() => "it ends in the middle of its JSON object".into(),
        None => format!("{}, at column {}", cause(error), error.column()),
    }
}

/// The message without its place, which is within one line or one value and would mislead.
pub fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).into()
}
