//! The methods of `str`, whose indexes count code points. Each gives none for what it does not know.

use wavestep_expressions::Fault;
use wavestep_model::Value;

use crate::evaluate::Evaluation;
use crate::values::View::{Int, Text};
use crate::values::{Item, Kind, View, throws};

pub fn is_space(character: char) -> bool {
    character.is_whitespace() || ('\x1c'..='\x1f').contains(&character)
}

/// Whether Rust's tables are sure to class and recase its characters as Python's do.
fn is_settled(text: &str) -> bool {
    text.chars()
        .all(|c| matches!(c, ..'\u{80}' | 'À'..='ž' | 'Α'..='ω' | 'Ѐ'..='џ' | '一'..='龥' | '😀'..='🙏'))
}

fn list<'t>(pieces: impl Iterator<Item = &'t str>) -> Result<Item, Fault> {
    Item::make(Kind::List, pieces.map(Item::text).collect())
}

/// A method that takes no argument.
fn of_text(text: &str, name: &str) -> Result<Option<Item>, Fault> {
    let is_all = |test: fn(char) -> bool| Item::truth(!text.is_empty() && text.chars().all(test));
    Ok(Some(match name {
        "split" => list(text.split(is_space).filter(|word| !word.is_empty()))?,
        "splitlines" if text.chars().all(|c| matches!(c, '\n' | '\t' | ' ') || !is_space(c)) => {
            list(text.lines())?
        }
        "isspace" => is_all(is_space),
        _ if !is_settled(text) => return Ok(None),
        "upper" => Item::text(text.to_uppercase()),
        "lower" => Item::text(text.to_lowercase()),
        "capitalize" if text.is_ascii() => {
            let (first, rest) = text.split_at(text.len().min(1));
            Item::text(first.to_uppercase() + &rest.to_lowercase())
        }
        "isdigit" => is_all(|c| c.is_ascii_digit()),
        "isalpha" => is_all(char::is_alphabetic),
        "isalnum" => is_all(char::is_alphanumeric),
        "isupper" => Item::truth(text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)),
        "islower" => Item::truth(text.contains(char::is_lowercase) && !text.contains(char::is_uppercase)),
        _ => return Ok(None),
    }))
}

/// A method that takes one string.
fn with_text(text: &str, name: &str, part: &str) -> Result<Option<Item>, Fault> {
    let index = |offset: Option<usize>| {
        Item::integer(offset.map_or(-1, |offset| text[..offset].chars().count() as i64))
    };
    Ok(Some(match name {
        "startswith" => Item::truth(text.starts_with(part)),
        "endswith" => Item::truth(text.ends_with(part)),
        "find" => index(text.find(part)),
        "rfind" => index(text.rfind(part)),
        "index" => index(Some(text.find(part).ok_or_else(|| throws("ValueError: it is not there"))?)),
        "count" => Item::integer(text.matches(part).count() as i64),
        "removeprefix" => Item::text(text.strip_prefix(part).unwrap_or(text)),
        "removesuffix" => Item::text(text.strip_suffix(part).unwrap_or(text)),
        "split" | "partition" if part.is_empty() => return Err(throws("ValueError: the separator is empty")),
        "split" => list(text.split(part))?,
        "partition" => {
            let parts = text.split_once(part).map_or([text, "", ""], |(before, after)| [before, part, after]);
            Item::make(Kind::Tuple, parts.map(Item::text).into())?
        }
        _ => return Ok(None),
    }))
}

impl Evaluation<'_, '_> {
    pub(super) fn string_method(
        &mut self,
        text: &str,
        name: &str,
        arguments: &[Item],
    ) -> Result<Option<Item>, Fault> {
        self.scratch.spend(text.len() / 4)?;
        match (name, arguments) {
            ("format", _) => return Ok(self.fill(text, arguments)?.map(Item::text)),
            ("join", [iterable]) => return self.join(text, iterable).map(Some),
            _ => {}
        }
        Ok(Some(match (name, &self.views(arguments, "")?[..]) {
            ("strip" | "lstrip" | "rstrip", given @ ([] | [Text(_) | View::None])) => {
                let is_stripped = |c| if let [Text(these)] = given { these.contains(c) } else { is_space(c) };
                let text = if name == "rstrip" { text } else { text.trim_start_matches(is_stripped) };
                Item::text(if name == "lstrip" { text } else { text.trim_end_matches(is_stripped) })
            }
            (_, []) => return of_text(text, name),
            (_, [Text(part)]) => return with_text(text, name, part),
            ("startswith" | "endswith", [View::Collection(Kind::Tuple, parts)]) => {
                for part in self.items(parts)? {
                    let Text(part) = self.view(&part, "")? else { return Ok(None) };
                    if if name == "startswith" { text.starts_with(&*part) } else { text.ends_with(&*part) } {
                        return Ok(Some(Item::truth(true)));
                    }
                }
                Item::truth(false)
            }
            ("split", [Text(separator), Int(Value::Long(most @ 0..0x7fff_ffff))])
                if !separator.is_empty() =>
            {
                list(text.splitn(*most as usize + 1, separator.as_str()))?
            }
            ("replace", [Text(old), Text(new)]) => {
                self.scratch.spend(text.matches(old.as_str()).count().saturating_mul(new.len()))?;
                Item::text(text.replace(old.as_str(), new))
            }
            ("zfill" | "ljust" | "rjust", [Int(Value::Long(width)), fill @ ..]) => {
                let fill = match (name, fill) {
                    ("zfill", []) => "0",
                    (_, []) => " ",
                    ("ljust" | "rjust", [Text(fill)]) if fill.chars().count() == 1 => fill,
                    _ => return Ok(None),
                };
                let missing = usize::try_from(*width).unwrap_or(0).saturating_sub(text.chars().count());
                self.scratch.spend(missing)?;
                let (before, after) = text.split_at(match name {
                    "ljust" => text.len(),
                    _ => usize::from(name == "zfill" && text.starts_with(['+', '-'])),
                });
                Item::text(format!("{before}{}{after}", fill.repeat(missing)))
            }
            _ => return Ok(None),
        }))
    }

    fn join(&mut self, separator: &str, iterable: &Item) -> Result<Item, Fault> {
        let mut texts = Vec::new();
        for item in self.elements(iterable)? {
            let view = self.view(&item, "")?;
            let Text(text) = view else { return Err(self.unsupported("join", &[&view])) };
            self.scratch.spend(text.len() + separator.len())?;
            texts.push(text);
        }
        Ok(Item::text(texts.join(separator)))
    }
}
