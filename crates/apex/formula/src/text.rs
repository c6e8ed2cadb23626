//! The functions of text.

use bigdecimal::BigDecimal;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::{ids, patterns};
use wavestep_vm::Value;

use crate::evaluator::Evaluator;

/// Padding stops here, since no field holds more text.
const LONGEST_PADDING: usize = 131_072;

impl Evaluator<'_, '_> {
    pub fn on_text(&mut self, name: &str, values: &[Value]) -> Option<Result> {
        let texts: Vec<String> = values.iter().map(|&value| self.text(value)).collect();
        let count = |index: usize| texts[index].parse::<f64>().unwrap_or(0.0) as usize;
        let part = |text: &str, start, length| text.chars().skip(start).take(length).collect::<String>();
        Some(match (name, &texts[..]) {
            ("&" | "+", [a, b]) if name == "&" || values.iter().any(|value| value.as_text().is_some()) => {
                self.value_of(format!("{a}{b}"))
            }
            ("TEXT", [text]) => self.value_of(text.as_str()),
            ("BR", []) => self.value_of("<br>"),
            ("UPPER", [text, ..]) => self.value_of(text.to_uppercase()),
            ("LOWER", [text, ..]) => self.value_of(text.to_lowercase()),
            ("INITCAP", [text]) => self.value_of(capitalized(text)),
            ("REVERSE", [text]) => self.value_of(text.chars().rev().collect::<String>()),
            ("TRIM", [text]) => self.value_of(text.trim()),
            ("LEN", [text]) => self.value_of(text.chars().count()),
            ("ASCII", [text]) => self.value_of(text.chars().next().map(|first| first as i32)),
            ("CHR", [_]) => {
                self.value_of(char::from_u32(count(0) as u32).filter(|&made| made != '\0').map(String::from))
            }
            ("LEFT", [text, _]) => self.value_of(part(text, 0, count(1))),
            ("RIGHT", [text, _]) => {
                self.value_of(part(text, text.chars().count().saturating_sub(count(1)), usize::MAX))
            }
            ("MID", [text, _, _]) => self.value_of(part(text, count(1).saturating_sub(1), count(2))),
            ("LPAD" | "RPAD", [text, _, filler @ ..]) => {
                let kept = part(text, 0, count(1));
                let filler = filler.first().map_or(" ", String::as_str);
                let missing = if kept.is_empty() {
                    0
                } else {
                    count(1).min(LONGEST_PADDING).saturating_sub(kept.chars().count())
                };
                let padding: String = filler.chars().cycle().take(missing).collect();
                self.value_of(if name == "LPAD" { padding + &kept } else { kept + &padding })
            }
            ("FIND", [wanted, text, start @ ..]) => {
                let skipped = if start.is_empty() { 0 } else { count(2).saturating_sub(1) };
                let rest = part(text, skipped, usize::MAX);
                let found = if wanted.is_empty() { None } else { rest.find(wanted) };
                self.value_of(found.map_or(0, |at| skipped + rest[..at].chars().count() + 1))
            }
            ("CONTAINS", [text, wanted]) => self.value_of(text.contains(wanted)),
            ("BEGINS", [text, wanted]) => self.value_of(text.starts_with(wanted)),
            ("REGEX", [text, pattern]) => self.value_of(patterns::matches_whole(pattern, text)),
            ("INCLUDES", [text, wanted]) => self.value_of(text.split(';').any(|each| each == wanted)),
            ("PICKLISTCOUNT", [text]) => self.value_of(text.split_terminator(';').count()),
            ("SUBSTITUTE", [text, old, new]) => {
                self.value_of(if old.is_empty() { text.clone() } else { text.replace(old, new) })
            }
            ("CASESAFEID", [id]) => self.value_of(ids::to_long_id(id)),
            ("VALUE", [text]) => self.value_of(number_in(text)),
            ("ISNUMBER", [text]) => self.value_of(number_in(text).is_some()),
            ("HYPERLINK", [url, label, target @ ..]) => {
                let target = attribute(target.first().map_or("_blank", String::as_str));
                self.value_of(format!(r#"<a href="{}" target="{target}">{label}</a>"#, attribute(url)))
            }
            ("IMAGE", [url, words, size @ ..]) => {
                let style = match size {
                    [height, width] => format!(r#" style="height:{height}px; width:{width}px;""#),
                    _ => String::new(),
                };
                self.value_of(format!(
                    r#"<img src="{}" alt="{}"{style} border="0"/>"#,
                    attribute(url),
                    attribute(words)
                ))
            }
            _ => return None,
        })
    }
}

/// One with a vast exponent is no number, since rounding it would take for ever.
fn number_in(text: &str) -> Option<BigDecimal> {
    text.parse::<BigDecimal>()
        .ok()
        .filter(|number| number.fractional_digit_count().abs() < 1000 && !text.contains('_'))
}

fn capitalized(text: &str) -> String {
    let words = text.split_inclusive(|letter: char| !letter.is_alphanumeric());
    let word = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + &rest.to_lowercase()
    };
    words.map(word).collect()
}

fn attribute(text: &str) -> String {
    text.replace('&', "&amp;").replace('"', "&quot;")
}
