//! `str` and `repr`.

use wavestep_expressions::Fault;
use wavestep_expressions::computed::{CollectionKind, DEEPEST_COLLECTION, too_deep};
use wavestep_model::text::push_float;
use wavestep_model::{FloatFormat, Value};

use crate::evaluate::Evaluation;
use crate::values::{Item, Kind, View};

pub fn float_repr(number: f64) -> String {
    let mut text = String::new();
    push_float(&mut text, number, FloatFormat::PaddedExponent);
    text
}

/// `is_printable` says which characters beyond ASCII stand for themselves, or none if it cannot.
fn quoted(text: &str, is_printable: impl Fn(char) -> Option<bool>) -> Option<String> {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut out = String::from(quote);
    for character in text.chars() {
        match character {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if character == quote || character == '\\' => out.extend(['\\', character]),
            ' '..='~' => out.push(character),
            '\u{80}'.. if is_printable(character)? => out.push(character),
            _ => out.push_str(&format!("\\x{:02x}", u32::from(character))),
        }
    }
    Some(out + &quote.to_string())
}

pub fn bytes_repr(bytes: &[Item]) -> String {
    let character =
        |byte: &Item| if let Item::Value(Value::Long(code)) = byte { char::from(*code as u8) } else { '?' };
    format!(
        "b{}",
        quoted(&bytes.iter().map(character).collect::<String>(), |_| Some(false)).unwrap_or_default()
    )
}

fn string_repr(text: &str) -> Option<String> {
    quoted(text, |character| match character {
        ..='\u{a0}' | '\u{ad}' => Some(false),
        ..='ÿ' | '‐'..='‧' | '€' | '←'..='⇿' | '🌀'..='🙏' => Some(true),
        _ => character.is_alphanumeric().then_some(true),
    })
}

impl Evaluation<'_, '_> {
    pub fn str(&mut self, item: &Item) -> Result<String, Fault> {
        match self.view(item, "__str__")? {
            View::Text(text) => self.scratch.spend(text.len()).map(|()| text.to_string()),
            View::Instance(_) => Err(Fault::NeedsProgram("str".into())),
            _ => self.repr(item, 0),
        }
    }

    pub fn repr(&mut self, item: &Item, depth: usize) -> Result<String, Fault> {
        let needs_program = || Fault::NeedsProgram("repr".into());
        let text = match self.view(item, "__repr__")? {
            View::None => "None".into(),
            View::Bool(truth) => if truth { "True" } else { "False" }.into(),
            View::Int(number) => wavestep_expressions::format_plain(&number, &Default::default()),
            View::Float(number) => float_repr(number),
            View::Text(text) => string_repr(&text).ok_or_else(needs_program)?,
            View::Collection(..) if depth > DEEPEST_COLLECTION => return Err(too_deep()),
            View::Collection(Kind::Range | Kind::Iterator | Kind::Deque, _) => return Err(needs_program()),
            View::Collection(Kind::Bytes, bytes) => bytes_repr(&self.items(&bytes)?),
            View::Collection(kind, collection) if self.is_exact(item)? => {
                let items =
                    if kind == Kind::Dict { self.items(&collection)? } else { self.elements(&collection)? };
                let mut parts = Vec::new();
                for part in items.chunks(if kind.has_entries() { 2 } else { 1 }) {
                    let texts = part.iter().map(|item| self.repr(item, depth + 1));
                    parts.push(texts.collect::<Result<Vec<_>, _>>()?.join(": "));
                }
                let (opening, closing) = kind.brackets(parts.len());
                format!("{opening}{}{closing}", parts.join(", "))
            }
            _ => return Err(needs_program()),
        };
        self.scratch.spend(text.len())?;
        Ok(text)
    }
}
