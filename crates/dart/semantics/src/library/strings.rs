//! The members of `String`, whose indexes count UTF-16 units. Each gives none for what it does not know.

use wavestep_expressions::Fault;

use crate::evaluate::Evaluation;
use crate::values::View::{Int, Text};
use crate::values::{Item, Kind, View, text_of_units, throws};

/// As `trim` sees it.
pub fn is_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// An index from `least` to `most`.
pub fn within(index: i64, least: usize, most: usize) -> Result<usize, Fault> {
    let fitting = usize::try_from(index).ok().filter(|index| (least..=most).contains(index));
    fitting.ok_or_else(|| throws(&format!("RangeError: {index} is not from {least} to {most}")))
}

/// A recording has the replacement character where the program had half of a surrogate pair.
fn require_exact(text: &str) -> Result<(), Fault> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Fault::Untold(
            "the string may hold half of a surrogate pair, which is not recorded".into(),
        ));
    }
    Ok(())
}

/// Dart maps one character to one, by tables older than Rust's. They agree on the alphabets here.
fn recased<I: ExactSizeIterator<Item = char>>(text: &str, recase: fn(char) -> I) -> Option<Item> {
    let each = |character: char| {
        let mut mapped = recase(character);
        let is_single = mapped.len() == 1;
        let mapped = mapped.next()?;
        let is_settled = matches!(character, ..'\u{17f}' | 'Α'..='ω' | 'Ѐ'..='џ') || mapped == character;
        (is_single && is_settled).then_some(mapped)
    };
    text.chars().map(each).collect::<Option<String>>().map(Item::text)
}

impl Evaluation<'_, '_> {
    fn units(&mut self, text: &str) -> Result<Vec<u16>, Fault> {
        // Copying text is far quicker than the operations that the budget counts.
        self.scratch.spend(text.len() / 16)?;
        Ok(text.encode_utf16().collect())
    }

    pub fn character_at(&mut self, text: &str, index: i64) -> Result<Item, Fault> {
        let units = self.units(text)?;
        let unit = usize::try_from(index).ok().and_then(|index| units.get(index));
        Ok(Item::text(text_of_units(&[*unit.ok_or(Fault::BadIndex(index, units.len()))?])?))
    }

    pub(super) fn string_getter(&mut self, text: &str, name: &str) -> Result<Option<Item>, Fault> {
        if matches!(name, "codeUnits" | "runes") {
            require_exact(text)?;
            self.scratch.spend(text.len())?;
        }
        let code = |code: u32| Item::integer(code.into());
        Ok(Some(match name {
            "length" => Item::integer(self.units(text)?.len() as i64),
            "isEmpty" => Item::truth(text.is_empty()),
            "isNotEmpty" => Item::truth(!text.is_empty()),
            "codeUnits" => Item::make(Kind::List, text.encode_utf16().map(u32::from).map(code).collect())?,
            "runes" => Item::make(Kind::Iterable, text.chars().map(u32::from).map(code).collect())?,
            _ => return Ok(None),
        }))
    }

    pub(super) fn string_method(
        &mut self,
        text: &str,
        name: &str,
        arguments: &[View],
    ) -> Result<Option<Item>, Fault> {
        let units = self.units(text)?;
        let length = units.len();
        Ok(Some(match (name, arguments) {
            ("trim", []) => Item::text(text.trim_matches(is_space)),
            ("trimLeft", []) => Item::text(text.trim_start_matches(is_space)),
            ("trimRight", []) => Item::text(text.trim_end_matches(is_space)),
            ("toUpperCase", []) => return Ok(recased(text, char::to_uppercase)),
            ("toLowerCase", []) => return Ok(recased(text, char::to_lowercase)),
            ("endsWith", [Text(part)]) => Item::truth(text.ends_with(part.as_str())),
            ("contains" | "startsWith" | "indexOf" | "lastIndexOf", [Text(part), start @ ..]) => {
                let start = match start {
                    [] if name == "lastIndexOf" => length,
                    [] => 0,
                    [Int(start)] => within(*start, 0, length)?,
                    _ => return Ok(None),
                };
                let part = self.units(part)?;
                self.scratch.spend(length * part.len() / 1024)?;
                search(&units, &part, name, start)
            }
            ("substring", [Int(start), end @ ..]) => {
                let start = within(*start, 0, length)?;
                let end = match end {
                    [] | [View::Null] => length,
                    [Int(end)] => within(*end, start, length)?,
                    _ => return Ok(None),
                };
                Item::text(text_of_units(&units[start..end])?)
            }
            ("codeUnitAt", [Int(index)]) => {
                require_exact(text)?;
                let unit = usize::try_from(*index).ok().and_then(|index| units.get(index));
                Item::integer((*unit.ok_or(Fault::BadIndex(*index, length))?).into())
            }
            ("compareTo", [Text(other)]) => {
                require_exact(text).and(require_exact(other))?;
                Item::integer(units.cmp(&self.units(other)?) as i64)
            }
            ("padLeft" | "padRight", [Int(width), padding @ ..]) => {
                let padding = match padding {
                    [] => " ",
                    [Text(padding)] => padding,
                    _ => return Ok(None),
                };
                let missing = usize::try_from(*width).unwrap_or(0).saturating_sub(length);
                self.scratch.spend(missing.saturating_mul(padding.len().max(1)))?;
                let padding = padding.repeat(missing);
                Item::text(if name == "padLeft" { padding + text } else { format!("{text}{padding}") })
            }
            ("split", [Text(separator)]) => {
                self.scratch.spend(length)?;
                let pieces: Result<Vec<Item>, Fault> = if separator.is_empty() {
                    units.iter().map(|&unit| text_of_units(&[unit]).map(Item::text)).collect()
                } else {
                    Ok(text.split(separator.as_str()).map(Item::text).collect())
                };
                Item::make(Kind::List, pieces?)?
            }
            // An empty pattern also matches inside a surrogate pair.
            ("replaceAll", [Text(old), Text(new)]) if !old.is_empty() || text.chars().count() == length => {
                self.scratch.spend(text.matches(old.as_str()).count().saturating_mul(new.len()))?;
                Item::text(text.replace(old.as_str(), new))
            }
            ("replaceFirst", [Text(old), Text(new)]) => Item::text(text.replacen(old.as_str(), new, 1)),
            _ => return Ok(None),
        }))
    }
}

fn search(units: &[u16], part: &[u16], method: &str, start: usize) -> Item {
    let is_at = |&index: &usize| units[index..].starts_with(part);
    let index = |found: Option<usize>| Item::integer(found.map_or(-1, |index| index as i64));
    match method {
        "startsWith" => Item::truth(is_at(&start)),
        "contains" => Item::truth((start..=units.len()).any(|index| is_at(&index))),
        "indexOf" => index((start..=units.len()).find(is_at)),
        _ => index((0..=start).rfind(is_at)),
    }
}
