//! A value as text. Invariant: the text has no control character, and its length is bounded.

use std::fmt::Write;

use wavestep_model::text::{harmless, push_code, push_float, push_literal_char, push_quoted};
use wavestep_model::{Dialect, ObjectId, Shape, TypeId, Value};
use wavestep_trace::Result;

use crate::formatted::{Hole, HoleKind};
use crate::reader::{Child, Key, Reader, characters, codes};
use crate::{Describer, Formatted, semantics_of};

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
/// A record with more fields is unlikely to fit a line, so a view for people starts with those that are set.
const MOST_FIELDS_IN_ORDER: usize = 6;
/// In characters: of the value itself, and of each object inside it.
const LONGEST_DESCRIPTION: usize = 1000;
const LONGEST_INNER_DESCRIPTION: usize = 200;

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

/// Whether it is what a field holds before anything sets it.
fn is_default(value: &Value) -> bool {
    match *value {
        Value::Absent
        | Value::Null
        | Value::Bool(false)
        | Value::Int(0)
        | Value::Long(0)
        | Value::Char(0) => true,
        Value::Float(number) => number.to_bits() == 0,
        Value::Double(number) => number.to_bits() == 0,
        _ => false,
    }
}

/// Where the address starts in a label such as `<Lock object at 0x7f3a>`, which is all that a debug adapter tells
/// of some objects.
fn address_in(label: &str, dialect: &Dialect) -> Option<usize> {
    if dialect.lacks_identity && label.ends_with('>') { label.find(" at 0x") } else { None }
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
        let mut formatter = ValueFormatter::new(room);
        formatter.value(self, value, 0)?;
        Ok(formatter.out)
    }

    /// As [`Reader::format_within`], for a text that is to be compared.
    pub fn format_for_comparison(&mut self, value: &Value, room: usize) -> Result<Formatted> {
        let mut formatter = ValueFormatter { parts: Some(Formatted::default()), ..ValueFormatter::new(room) };
        formatter.value(self, value, 0)?;
        Ok(Formatted { text: formatter.out, ..formatter.parts.unwrap_or_default() })
    }

    /// What a value stands for, and its text if the plain value does not tell all: for an object, or for the label
    /// of one whose contents are not recorded.
    #[inline]
    pub fn examine(&mut self, value: Value, room: usize) -> Result<(Value, Option<Formatted>)> {
        let plain = self.plain(value.clone())?;
        let content = match &plain {
            Value::Object(_) => Some(self.format_for_comparison(&plain, room)?),
            Value::Symbol(label) if label.contains('#') => Some(self.format_for_comparison(&value, room)?),
            Value::Symbol(label) if address_in(label, &self.replay.catalog().dialect).is_some() => {
                Some(self.format_for_comparison(&plain, room)?)
            }
            _ => None,
        };
        Ok((plain, content))
    }
}

pub(crate) struct ValueFormatter<'a> {
    pub out: String,
    room: usize,
    /// The objects being formatted, to notice a cycle.
    open: Vec<ObjectId>,
    objects: usize,
    /// Where its values and holes are, if that is wanted.
    parts: Option<Formatted>,
    pub describer: Option<&'a mut Describer>,
    /// Whether any object has been shown with its description, or with its fields in another order.
    pub has_described: bool,
    is_inside_described: bool,
}

impl ValueFormatter<'_> {
    pub fn new(room: usize) -> Self {
        Self {
            out: String::new(),
            room,
            open: Vec::new(),
            objects: 0,
            parts: None,
            describer: None,
            has_described: false,
            is_inside_described: false,
        }
    }

    pub fn value(&mut self, reader: &mut Reader, value: &Value, nesting: usize) -> Result<()> {
        let start = self.out.len();
        let number = self.parts.as_mut().map(|parts| {
            parts.values.push(start..start);
            parts.values.len() - 1
        });
        match *value {
            Value::Object(id) => {
                let closed = self.parts.as_ref().map_or(0, |parts| parts.closed.len());
                self.described(reader, id, nesting)?;
                if let Some(parts) = &mut self.parts
                    && reader.ignores_channels
                    && (parts.closed.len() > closed || parts.has_hole_from(start))
                    && reader.is_channel(value)?
                {
                    parts.closed.truncate(closed);
                    parts.excuse_holes_from(start);
                }
            }
            Value::Unknown => self.unknown(),
            _ => push_plain(&mut self.out, value, &reader.replay.catalog().dialect),
        }
        if let (Value::Symbol(_), Some(parts)) = (value, &mut self.parts)
            && let Some(address) = address_in(&self.out[start..], &reader.replay.catalog().dialect)
        {
            parts.holes.push(Hole {
                range: start + address..self.out.len(),
                kind: HoleKind::Opaque { label_start: start },
                is_excused: false,
            });
        }
        if let Some((parts, number)) = self.parts.as_mut().zip(number) {
            parts.values[number].end = self.out.len();
        }
        Ok(())
    }

    fn unknown(&mut self) {
        self.out.push_str(UNKNOWN);
        self.hole(self.out.len() - UNKNOWN.len(), HoleKind::Unknown);
    }

    /// Notes that the text from `start` on says nothing.
    fn hole(&mut self, start: usize, kind: HoleKind) {
        if let Some(parts) = &mut self.parts {
            parts.holes.push(Hole { range: start..self.out.len(), kind, is_excused: false });
        }
    }

    /// An object, after its description if it has one. Inside another that has one, its fields are left out.
    fn described(&mut self, reader: &mut Reader, id: ObjectId, nesting: usize) -> Result<()> {
        let description = match &mut self.describer {
            Some(describer) => describer.describe(reader, id)?,
            None => None,
        };
        let Some(description) = description else { return self.object(reader, id, nesting) };
        let start = self.out.len();
        let most = if nesting == 0 { LONGEST_DESCRIPTION } else { LONGEST_INNER_DESCRIPTION };
        description.push_to(&mut self.out, most.min(self.room));
        self.out.push(' ');
        let fields = self.out.len();
        let was_inside = std::mem::replace(&mut self.is_inside_described, true);
        self.object(reader, id, if was_inside { nesting.max(MOST_NESTING) } else { nesting })?;
        self.is_inside_described = was_inside;
        if description.adds_to(&self.out[fields..]) {
            self.has_described = true;
        } else {
            self.out.drain(start..fields);
        }
        Ok(())
    }

    /// An object that stands for the value of its first cell.
    fn scalar(&mut self, reader: &mut Reader, id: ObjectId, type_id: TypeId, nesting: usize) -> Result<()> {
        let inner =
            reader.children(&Value::Object(id), 0, 1)?.pop().map_or(Value::Unknown, |child| child.cell.value);
        let label_start = self.out.len();
        self.value(reader, &inner, nesting + 1)?;
        // A recorder that cannot see into an object labels it with its class and its id.
        if self.parts.is_some()
            && let Value::Symbol(label) = &inner
            && let Some((_, number)) = label.rsplit_once('#')
            && number.bytes().all(|digit| digit.is_ascii_digit())
            && number.parse() == Ok(id.0)
        {
            let declared = &reader.replay.catalog()[type_id];
            let is_stateless =
                semantics_of(reader.replay.trace()).is_some_and(|own| own.is_stateless(declared));
            let kind = if is_stateless { HoleKind::Stateless } else { HoleKind::Opaque { label_start } };
            self.hole(self.out.len() - number.len() - 1, kind);
        }
        Ok(())
    }

    fn object(&mut self, reader: &mut Reader, id: ObjectId, nesting: usize) -> Result<()> {
        let value = &Value::Object(id);
        self.objects += 1;
        let Some((type_id, shape, size)) = reader.outline(value)? else {
            self.unknown();
            return Ok(());
        };
        let is_closed = self.open.contains(&id) || nesting >= MOST_NESTING || self.objects > MOST_OBJECTS;
        let (opening, closing, deeper) = match shape {
            Shape::Chars => return self.chars(reader, id, size),
            Shape::Scalar if self.open.contains(&id) || nesting > MOST_NESTING => ("", "", 0),
            Shape::Scalar => return self.scalar(reader, id, type_id, nesting),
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
            if let Some(parts) = &mut self.parts {
                parts.closed.push(id);
            }
        } else {
            self.open.push(id);
            let shown = self.children(reader, value, size, nesting + deeper)?;
            if size > MOST_ELEMENTS {
                // Then any cell may be among those that are left out.
                let is_reordered = reader.replay.catalog()[type_id].sorted
                    || reader.replay.object(id)?.is_some_and(|view| view.is_reordered() || view.is_view());
                let cells_each = if shape.has_entries() { 2 } else { 1 };
                reader.reads.cut.push((id, if is_reordered { 0 } else { shown * cells_each }));
            }
            if shown < size
                && let Some(parts) = &mut self.parts
            {
                parts.closed.push(id);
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
        let mut children = reader.children(parent, 0, MOST_ELEMENTS.min(self.room))?;
        let is_record = children.first().is_some_and(|child| matches!(child.key, Key::Field(_)));
        if self.describer.is_some() && is_record && size > MOST_FIELDS_IN_ORDER {
            let is_unset = |child: &Child| is_default(&child.cell.value);
            self.has_described |= !children.is_sorted_by_key(is_unset);
            children.sort_by_key(is_unset);
        }
        for child in children {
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
            self.unknown();
            return Ok(());
        };
        self.out.push('"');
        characters(&codes).for_each(|character| push_character(&mut self.out, character, '"'));
        self.out.push('"');
        push_rest(&mut self.out, size - codes.len());
        Ok(())
    }
}
