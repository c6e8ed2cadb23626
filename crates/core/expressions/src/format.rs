//! A value as text. Invariant: the text has no control character, and its length is bounded.

use std::fmt::Write;

use wavestep_model::text::{harmless, push_code, push_float, push_literal_char, push_quoted};
use wavestep_model::{Dialect, ObjectId, Shape, Value};
use wavestep_trace::Result;

use crate::reader::{Key, Reader, characters, codes};

/// How a value that the recorder could not see is shown.
pub const UNKNOWN: &str = "<unknown>";

/// A collection of up to this many is shown whole.
pub const MOST_ELEMENTS: usize = 100;
/// A longer one stops after this many objects, since each is a lookup and the rest is cut anyway.
const MOST_OBJECTS_IN_A_CUT: usize = 10;
const MOST_OBJECTS: usize = 256;
const MOST_CHARACTERS: usize = 100_000;
/// How deep objects are opened. Records link up into graphs, so each counts as several levels.
const MOST_NESTING: usize = 12;
const RECORD_NESTING: usize = 4;

/// A type's name without its package or outer class.
pub fn simple_name(name: &str) -> &str {
    let start = name[..name.find('<').unwrap_or(name.len())].rfind(['.', '$']).map_or(0, |at| at + 1);
    // An anonymous class is only a number.
    if name[start..].starts_with(char::is_alphabetic) {
        &name[start..]
    } else {
        name.rsplit('.').next().unwrap_or(name)
    }
}

/// A value as text, without opening an object.
pub fn format_plain(value: &Value, dialect: &Dialect) -> String {
    let mut out = String::new();
    push_plain(&mut out, value, dialect);
    out
}

fn push_plain(out: &mut String, value: &Value, dialect: &Dialect) {
    match value {
        Value::Absent => out.push_str("<no value>"),
        Value::Unknown => out.push_str(UNKNOWN),
        Value::Null => out.push_str("null"),
        Value::Bool(value) => _ = write!(out, "{value}"),
        Value::Int(value) => _ = write!(out, "{value}"),
        Value::Long(value) => _ = write!(out, "{value}"),
        Value::Float(value) => push_float(out, *value, dialect.floats),
        Value::Double(value) => push_float(out, *value, dialect.floats),
        Value::Char(code) => {
            out.push('\'');
            push_character(out, char::from_u32(*code).ok_or(*code), '\'');
            out.push('\'');
        }
        Value::Text(text) => {
            let shown = text.char_indices().nth(MOST_CHARACTERS).map_or(text.len(), |(end, _)| end);
            push_quoted(out, &text[..shown]);
            push_rest(out, text[shown..].chars().count());
        }
        Value::Decimal(text) | Value::Symbol(text) => out.push_str(&harmless(text)),
        Value::Object(id) => _ = write!(out, "#{}", id.0),
    }
}

fn push_character(out: &mut String, character: std::result::Result<char, u32>, quote: char) {
    match character {
        Ok(character) => push_literal_char(out, character, quote),
        Err(code) => push_code(out, code),
    }
}

fn push_rest(out: &mut String, count: usize) {
    if count > 0 {
        let _ = write!(out, "… {count} more");
    }
}

impl Reader<'_> {
    pub fn format(&mut self, value: &Value) -> Result<String> {
        self.format_within(value, usize::MAX)
    }

    /// As [`Reader::format`], but none for a value that is unknown.
    pub fn format_known(&mut self, value: &Value) -> Result<Option<String>> {
        Ok(Some(self.format(value)?).filter(|text| text != UNKNOWN))
    }

    /// Stops opening objects after about this many bytes, for a place with little room.
    pub fn format_within(&mut self, value: &Value, room: usize) -> Result<String> {
        let mut formatter = ValueFormatter { out: String::new(), room, open: Vec::new(), objects: 0 };
        formatter.value(self, value, 0)?;
        Ok(formatter.out)
    }
}

struct ValueFormatter {
    out: String,
    room: usize,
    /// The objects being formatted, to notice a cycle.
    open: Vec<ObjectId>,
    objects: usize,
}

impl ValueFormatter {
    fn value(&mut self, reader: &mut Reader, value: &Value, nesting: usize) -> Result<()> {
        let &Value::Object(id) = value else {
            push_plain(&mut self.out, value, &reader.replay.catalog().dialect);
            return Ok(());
        };
        self.objects += 1;
        let Some((type_id, shape, size)) = reader.outline(value)? else {
            self.out.push_str(UNKNOWN);
            return Ok(());
        };
        let is_closed = self.open.contains(&id) || nesting >= MOST_NESTING || self.objects > MOST_OBJECTS;
        let (opening, closing, deeper) = match shape {
            Shape::Chars => return self.chars(reader, id, size),
            Shape::Scalar if self.open.contains(&id) || nesting > MOST_NESTING => ("", "", 0),
            Shape::Scalar => {
                let inner =
                    reader.children(value, 0, 1)?.pop().map_or(Value::Unknown, |child| child.cell.value);
                return self.value(reader, &inner, nesting + 1);
            }
            Shape::List => ("[", "]", 1),
            Shape::Map | Shape::Set => ("{", "}", 1),
            Shape::Record | Shape::OpenRecord => {
                self.out.push_str(&harmless(simple_name(&reader.replay.catalog()[type_id].name)));
                ("{", "}", RECORD_NESTING)
            }
        };
        self.out.push_str(opening);
        if is_closed && size > 0 {
            self.out.push('…');
        } else {
            self.open.push(id);
            let shown = self.children(reader, value, size, nesting + deeper)?;
            if size > MOST_ELEMENTS {
                let is_sorted = reader.replay.catalog()[type_id].sorted;
                let cells_each = if shape.has_entries() { 2 } else { 1 };
                reader.reads.cut.push((id, if is_sorted { 0 } else { shown * cells_each }));
            }
            self.open.pop();
        }
        self.out.push_str(closing);
        Ok(())
    }

    /// Returns how many it showed.
    fn children(
        &mut self,
        reader: &mut Reader,
        parent: &Value,
        size: usize,
        nesting: usize,
    ) -> Result<usize> {
        let mut shown = 0;
        let objects_before = self.objects;
        for child in reader.children(parent, 0, MOST_ELEMENTS.min(self.room))? {
            let is_enough = size > MOST_ELEMENTS && self.objects - objects_before >= MOST_OBJECTS_IN_A_CUT;
            if is_enough || self.out.len() >= self.room || self.objects > 2 * MOST_OBJECTS {
                break;
            }
            self.out.push_str(if shown > 0 { ", " } else { "" });
            match &child.key {
                Key::Index(_) => {}
                Key::Field(name) => self.out.push_str(&harmless(name)),
                Key::Entry(key) => self.value(reader, key, nesting)?,
            }
            self.out.push_str(if matches!(child.key, Key::Index(_)) { "" } else { ": " });
            self.value(reader, &child.cell.value, nesting)?;
            shown += 1;
        }
        self.out.push_str(if shown > 0 && shown < size { ", " } else { "" });
        push_rest(&mut self.out, size.saturating_sub(shown));
        Ok(shown)
    }

    fn chars(&mut self, reader: &mut Reader, id: ObjectId, size: usize) -> Result<()> {
        let most = MOST_CHARACTERS.min(self.room);
        let cells = reader.content(id)?.map_or(Ok(Vec::new()), |mut view| view.cells(0, most))?;
        let Some(codes) = codes(&cells) else {
            self.out.push_str(UNKNOWN);
            return Ok(());
        };
        self.out.push('"');
        characters(&codes).for_each(|character| push_character(&mut self.out, character, '"'));
        self.out.push('"');
        push_rest(&mut self.out, size - codes.len());
        Ok(())
    }
}
