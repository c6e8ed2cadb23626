//! The small pieces of syntax that languages' own parsers have in common.

use crate::{Fault, Parser};

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

impl<'a> Parser<'a> {
    /// Takes a keyword, if it is next and is not the start of a longer word.
    pub fn take_word(&mut self, word: &str) -> bool {
        let after = self.rest.trim_start().strip_prefix(word).filter(|after| !after.starts_with(is_in_word));
        after.map(|after| self.rest = after).is_some()
    }

    /// The next character, even if it is white space.
    pub fn character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let first = characters.next();
        self.rest = characters.as_str();
        first
    }

    /// The code in an escape such as `\x1b`.
    pub fn hexadecimal(&mut self, digits: usize) -> Result<u32, Fault> {
        let text = self.rest.get(..digits).filter(|text| text.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let code = text.and_then(|text| u32::from_str_radix(text, 16).ok());
        let code = code.ok_or_else(|| self.expected("an escape's hexadecimal digits"))?;
        self.rest = &self.rest[digits..];
        Ok(code)
    }

    /// The text of a number in any base, with any fraction, exponent and letters. A dot is part of it only before
    /// a digit.
    pub fn numeral(&mut self) -> &'a str {
        let is_decimal = !self.rest.starts_with("0x") && !self.rest.starts_with("0X");
        let goes_on = |(index, character): &(usize, char)| {
            let (before, after) = (&self.rest[..*index], &self.rest[index + character.len_utf8()..]);
            match character {
                '.' => is_decimal && after.starts_with(|c: char| c.is_ascii_digit()),
                '+' | '-' => is_decimal && before.ends_with(['e', 'E']),
                _ => is_in_word(*character),
            }
        };
        let end =
            self.rest.char_indices().find(|next| !goes_on(next)).map_or(self.rest.len(), |(index, _)| index);
        let (numeral, rest) = self.rest.split_at(end);
        self.rest = rest;
        numeral
    }

    /// Items with commas between them and perhaps after the last, and then `closing`.
    pub fn list<T>(
        &mut self,
        closing: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut items = Vec::new();
        while !self.take(closing) {
            items.push(item(self)?);
            if !self.take(",") && !self.rest.trim_start().starts_with(closing) {
                return Err(self.expected(&format!("`,` or `{closing}`")));
            }
        }
        Ok(items)
    }
}
