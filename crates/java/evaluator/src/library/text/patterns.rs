//! The methods of `String` that take a regular expression. Only the syntax that means the same to Java and to the
//! engine used here is taken: no back references, looking around, possessive repeats or Unicode classes.

use regex_lite::{Captures, Regex, RegexBuilder};

use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::value::JValue;

/// What Java's `.` does not match.
const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
const LARGEST_COMPILED: usize = 1 << 16;

/// A pattern, and the text that it is used on.
pub struct Pattern {
    regex: Regex,
    text: String,
    /// What a search costs for each 16 bytes that it goes through.
    cost: usize,
}

fn unsupported() -> Abrupt {
    Abrupt::unsupported("this regular expression")
}

/// The pattern in the engine's syntax, unless it may not mean the same there on this text.
fn translate(pattern: &str, text: &str) -> Option<String> {
    let mut translated = String::new();
    let mut is_in_class = false;
    let mut previous = ' ';
    let mut rest = pattern.chars();
    while let Some(character) = rest.next() {
        let ahead = rest.as_str();
        match character {
            '\\' => {
                let escaped = rest.next()?;
                let is_boundary = "bB".contains(escaped) && !is_in_class && text.is_ascii();
                let is_plain = escaped.is_ascii_punctuation() && !"<>".contains(escaped);
                let code_length = if escaped == 'x' { 2 } else { 4 };
                let digits = rest.as_str().get(..code_length).unwrap_or("?");
                let is_code = "xu".contains(escaped) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
                if !(is_boundary || is_code || is_plain || "dDsSwWtnrf ".contains(escaped)) {
                    return None;
                }
                translated.extend(['\\', escaped]);
                previous = '\\';
                continue;
            }
            '[' if is_in_class || ahead.starts_with(']') || ahead.starts_with("^]") => return None,
            '&' | '-' | '~' if is_in_class && character == previous => return None,
            '[' => is_in_class = true,
            ']' => is_in_class = false,
            _ if is_in_class => {}
            '(' if ahead.starts_with('?') && !ahead.starts_with("?:") && !ahead.starts_with("?i)") => {
                return None;
            }
            '+' | '*' | '{' if "+*?}".contains(previous) => return None,
            // Engines differ on what a repeated group that can match nothing captures, and on where it stops.
            '*' | '+' | '{'
                if previous == ')' && pattern.contains(['*', '?', '|']) && could_be_empty(&translated) =>
            {
                return None;
            }
            '$' if text.ends_with(LINE_ENDS) => return None,
            '.' => {
                translated += &format!("[^{}]", String::from_iter(LINE_ENDS));
                previous = character;
                continue;
            }
            _ => {}
        }
        translated.push(character);
        previous = character;
    }
    Some(translated)
}

/// Whether the group that a pattern ends with matches the empty text.
fn could_be_empty(pattern: &str) -> bool {
    let mut groups = pattern.rmatch_indices('(').filter_map(|(start, _)| Regex::new(&pattern[start..]).ok());
    pattern.len() > 1000 || groups.next().is_none_or(|group| group.is_match(""))
}

impl Pattern {
    /// With `is_whole`, it must match all of the text.
    pub fn on(jvm: &mut Interpreter, text: &[u16], pattern: &JValue, is_whole: bool) -> Completion<Self> {
        let text = String::from_utf16(text).map_err(|_| unsupported())?;
        let pattern = String::from_utf16(pattern.text()?).map_err(|_| unsupported())?;
        jvm.spend(100 + pattern.len() * pattern.len())?;
        let compile = |source: &str| {
            RegexBuilder::new(source).size_limit(LARGEST_COMPILED).build().map_err(|_| unsupported())
        };
        let translated = translate(&pattern, &text).ok_or_else(unsupported)?;
        let mut regex = compile(&translated)?;
        if is_whole {
            regex = compile(&format!(r"\A(?:{translated})\z"))?;
        }
        let cost = if pattern.contains('{') { LARGEST_COMPILED / 256 } else { 1 + pattern.len() };
        jvm.spend(cost * text.len() / 16)?;
        Ok(Self { regex, text, cost })
    }

    pub fn is_found(&self) -> bool {
        self.regex.is_match(&self.text)
    }

    pub fn group_count(&self) -> usize {
        self.regex.captures_len() - 1
    }

    /// The start and the end of each group of the first match from an index on. All are counted in UTF-16 units.
    pub fn groups_from(&self, from: usize) -> Completion<Option<Vec<i32>>> {
        let units_before = |offset: usize| self.text[..offset].encode_utf16().count() as i32;
        let mut offset = 0;
        let mut units = 0;
        for character in self.text.chars() {
            if units >= from {
                break;
            }
            units += character.len_utf16();
            offset += character.len_utf8();
        }
        if units != from {
            return Err(unsupported());
        }
        let Some(captures) = self.regex.captures_at(&self.text, offset) else { return Ok(None) };
        let bounds = |group: Option<regex_lite::Match>| {
            group.map_or([-1, -1], |group| [units_before(group.start()), units_before(group.end())])
        };
        Ok(Some(captures.iter().flat_map(bounds).collect()))
    }

    /// As `Matcher.find` goes through the text, where an empty match may follow one that is not.
    pub fn all(&self, jvm: &mut Interpreter, most: usize) -> Completion<Vec<Captures<'_>>> {
        let mut found = Vec::new();
        let mut from = 0;
        while found.len() < most
            && from <= self.text.len()
            && let Some(captures) = self.regex.captures_at(&self.text, from)
            && let Some(whole) = captures.get(0)
        {
            // A search may read far past its match before it settles on it.
            jvm.spend(8 + self.cost * (self.text.len() - from) / 1024)?;
            from = whole.end();
            if whole.is_empty() {
                let next = self.text[from..].chars().next().unwrap_or(' ');
                if next.len_utf16() > 1 {
                    // Java would go on from the middle of it.
                    return Err(unsupported());
                }
                from += next.len_utf8();
            }
            found.push(captures);
        }
        Ok(found)
    }

    pub fn replace(&self, jvm: &mut Interpreter, replacement: &JValue, most: usize) -> Completion<String> {
        let replacement = String::from_utf16(replacement.text()?).map_err(|_| unsupported())?;
        let mut replaced = String::new();
        let mut copied = 0;
        for captures in self.all(jvm, most)? {
            let whole = captures.get(0).ok_or_else(unsupported)?;
            replaced += &self.text[copied..whole.start()];
            copied = whole.end();
            let mut rest = replacement.chars();
            while let Some(character) = rest.next() {
                jvm.spend(1 + whole.len() / 8)?;
                match character {
                    '\\' => replaced.push(rest.next().ok_or_else(unsupported)?),
                    '$' => {
                        let group =
                            rest.next().and_then(|digit| digit.to_digit(10)).ok_or_else(unsupported)?
                                as usize;
                        if group >= captures.len() || captures.len() > 10 {
                            return Err(unsupported());
                        }
                        replaced += captures.get(group).map_or("", |part| part.as_str());
                    }
                    _ => replaced.push(character),
                }
            }
        }
        Ok(replaced + &self.text[copied..])
    }

    pub fn split(&self, jvm: &mut Interpreter, limit: i32) -> Completion<Vec<JValue>> {
        let mut parts = Vec::new();
        let mut start = 0;
        // An empty match at the very start gives no empty part before it.
        for found in self
            .all(jvm, usize::MAX)?
            .iter()
            .filter_map(|captures| captures.get(0))
            .filter(|found| found.end() > 0)
        {
            if parts.len() as i32 + 1 == limit {
                break;
            }
            parts.push(&self.text[start..found.start()]);
            start = found.end();
        }
        parts.push(&self.text[start..]);
        while limit == 0 && start > 0 && parts.pop_if(|last| last.is_empty()).is_some() {}
        Ok(parts.into_iter().map(JValue::from).collect())
    }
}
