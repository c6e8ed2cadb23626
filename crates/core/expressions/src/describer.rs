//! Shows objects as their authors meant: by their own `toString`, and an exception by its own message.
//! Invariant: this is only for people to read. Nothing that is compared, searched or exported as data has it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_model::text::push_quoted;
use wavestep_model::{Event, ObjectId, Value, VariableId};
use wavestep_trace::Result;

use crate::format::ValueFormatter;
use crate::{Reader, Reads, semantics_of};

/// What one view may spend. Past either, objects are shown by their fields alone.
const MOST_DESCRIPTIONS: usize = 1000;
const MOST_TIME: Duration = Duration::from_secs(1);
/// No view shows more characters of one text.
const LONGEST_KEPT: usize = 4000;

/// Works out the descriptions for one view, at one position of the cursor.
pub struct Describer {
    known: FxHashMap<ObjectId, Option<Arc<Description>>>,
    /// All that those depend on.
    objects_read: FxHashSet<ObjectId>,
    globals_read: FxHashSet<VariableId>,
    descriptions_left: usize,
    time_left: Duration,
}

pub(crate) struct Description {
    text: String,
    /// An exception's message, if the text leaves it out.
    message: Option<String>,
    /// Whether the text is an exception's message and no more.
    is_message: bool,
}

impl Default for Describer {
    fn default() -> Self {
        Self { descriptions_left: MOST_DESCRIPTIONS, ..Self::lasting(MOST_TIME) }
    }
}

impl Describer {
    /// One for many steps, which must [hear](Describer::hear) each event. It works for this long in all.
    pub fn lasting(time: Duration) -> Self {
        Self {
            known: FxHashMap::default(),
            objects_read: FxHashSet::default(),
            globals_read: FxHashSet::default(),
            descriptions_left: usize::MAX,
            time_left: time,
        }
    }

    pub fn is_spent(&self) -> bool {
        self.descriptions_left == 0 || self.time_left.is_zero()
    }

    /// Forgets what it knows if the event could change that, and returns whether it did.
    pub fn hear(&mut self, event: &Event) -> bool {
        let is_stale = match event {
            Event::Change(id, _) => self.objects_read.contains(id),
            Event::Write(variable, _) => self.globals_read.contains(variable),
            Event::Gap => true,
            _ => false,
        };
        if is_stale {
            self.known.clear();
            self.objects_read.clear();
            self.globals_read.clear();
        }
        is_stale
    }

    /// As [`Reader::format_within`], with each object's description before its fields, and a wide record's set
    /// fields before its defaults.
    pub fn show(&mut self, reader: &mut Reader, value: &Value, room: usize) -> Result<String> {
        self.show_if_described(reader, value, room)?.map_or_else(|| reader.format_within(value, room), Ok)
    }

    /// As [`Describer::show`], but none if that would be the plain text.
    pub fn show_if_described(
        &mut self,
        reader: &mut Reader,
        value: &Value,
        room: usize,
    ) -> Result<Option<String>> {
        if !matches!(value, Value::Object(_)) {
            return Ok(None);
        }
        let mut formatter = ValueFormatter::new(room);
        formatter.describer = Some(self);
        formatter.value(reader, value, 0)?;
        Ok(formatter.has_described.then_some(formatter.out))
    }

    /// One object's description alone, in at most about this many characters.
    pub fn caption(&mut self, reader: &mut Reader, id: ObjectId, most: usize) -> Result<Option<String>> {
        Ok(self.describe(reader, id)?.map(|description| {
            let mut out = String::new();
            description.push_to(&mut out, most);
            out
        }))
    }

    pub(crate) fn describe(&mut self, reader: &mut Reader, id: ObjectId) -> Result<Option<Arc<Description>>> {
        if let Some(known) = self.known.get(&id) {
            return Ok(known.clone());
        }
        let Some(semantics) = semantics_of(reader.replay.trace()).cloned() else { return Ok(None) };
        if self.is_spent() || reader.object(id)?.is_none() {
            return Ok(None);
        }
        let started = Instant::now();
        let mut reads = Reads::default();
        let mut own_reader = Reader::new(reader.replay, &mut reads);
        let text = semantics.describe(id, &mut own_reader)?;
        let message = semantics.message(id, &mut own_reader)?;
        self.time_left = self.time_left.saturating_sub(started.elapsed());

        let description = Description::new(text, message).map(Arc::new);
        self.descriptions_left -= usize::from(description.is_some());
        // A live target may reveal what was missing, and it is then asked for again.
        if reads.missing.is_empty() {
            self.known.insert(id, description.clone());
        }
        reader.reads.missing.extend(&reads.missing);
        self.objects_read.insert(id);
        self.objects_read.extend(reads.objects);
        self.globals_read.extend(reads.globals);
        Ok(description)
    }
}

impl Description {
    fn new(text: Option<String>, message: Option<String>) -> Option<Self> {
        let kept = |mut text: String| {
            text.truncate(end_of(&text, LONGEST_KEPT));
            text.shrink_to_fit();
            text
        };
        let Some(text) = text else {
            return message.map(|message| Self { text: kept(message), message: None, is_message: true });
        };
        let message = message.filter(|message| !text.contains(message.as_str())).map(kept);
        Some(Self { text: kept(text), message, is_message: false })
    }

    /// Writes it in quotes, cut to this many characters.
    pub fn push_to(&self, out: &mut String, most: usize) {
        push_cut(out, &self.text, most);
        if let Some(message) = &self.message {
            out.push_str(" (message: ");
            push_cut(out, message, most);
            out.push(')');
        }
    }

    /// Whether it says anything that the object's plain form does not.
    pub fn adds_to(&self, plain: &str) -> bool {
        let mut quoted = String::new();
        push_quoted(&mut quoted, &self.text);
        if self.is_message {
            let fields = plain.split_once('{').map_or("", |(_, fields)| fields);
            return !fields.starts_with(&format!("message: {quoted}"));
        }
        self.message.is_some() || (plain != self.text && plain != quoted)
    }
}

/// The length in bytes of a text's first so many characters.
fn end_of(text: &str, characters: usize) -> usize {
    text.char_indices().nth(characters).map_or(text.len(), |(end, _)| end)
}

fn push_cut(out: &mut String, text: &str, most: usize) {
    let end = end_of(text, most);
    push_quoted(out, &text[..end]);
    if end < text.len() {
        out.push('…');
    }
}
