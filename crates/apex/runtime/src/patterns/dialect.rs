//! Rewrites one of Java's regular expressions for `fancy_regex`, which gives other meanings to much of the same
//! syntax: Java's classes are ASCII, its `.` and `$` know five line endings, and it has `\Q`.

use std::fmt::Write;

const LINE_ENDS: &str = r"\n\r\x{85}\x{2028}\x{2029}";
const SPACES: &str = r" \t\n\x0B\f\r";
const WIDE_SPACES: &str = r" \t\x{A0}\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}";

/// The classes that `\p` names and Unicode does not.
const NAMED: [(&str, &str); 20] = [
    ("Lower", "a-z"),
    ("Upper", "A-Z"),
    ("ASCII", r"\x00-\x7F"),
    ("Alpha", "a-zA-Z"),
    ("Digit", "0-9"),
    ("Alnum", "a-zA-Z0-9"),
    ("Punct", r"!-/:-@\x5B-`\x7B-\x7E"),
    ("Graph", r"!-\x7E"),
    ("Print", r" -\x7E"),
    ("Blank", r" \t"),
    ("Cntrl", r"\x00-\x1F\x7F"),
    ("XDigit", "0-9a-fA-F"),
    ("Space", SPACES),
    ("javaLowerCase", r"\p{Lowercase}"),
    ("javaUpperCase", r"\p{Uppercase}"),
    ("javaLetter", r"\p{L}"),
    ("javaDigit", r"\p{Nd}"),
    ("javaLetterOrDigit", r"\p{L}\p{Nd}"),
    ("InBasicLatin", r"\x00-\x7F"),
    ("InCombiningDiacriticalMarks", r"\x{300}-\x{36F}"),
];

/// The one text that a pattern matches, if it is plainly that.
pub fn literal(pattern: &str) -> Option<String> {
    let mut text = String::new();
    let mut rest = pattern.chars();
    while let Some(next) = rest.next() {
        text.push(match next {
            '\\' => rest.next().filter(char::is_ascii_punctuation)?,
            _ if ".$|()[{^?*+".contains(next) => return None,
            _ => next,
        });
    }
    Some(text).filter(|text| !text.is_empty())
}

/// An error is worded as Java words it.
pub fn translate(pattern: &str) -> Result<String, String> {
    let mut translator =
        RegexTranslator { rest: pattern, out: String::new(), flags: String::new(), outer: Vec::new() };
    translator.sequence().map(|()| translator.out.clone()).map_err(|why| {
        let read = pattern[..pattern.len() - translator.rest.len()].chars().count();
        let index = if why == "Unclosed group" { read } else { read.saturating_sub(1) };
        format!("{why} near index {index}\n{pattern}\n{}^", " ".repeat(index))
    })
}

struct RegexTranslator<'a> {
    rest: &'a str,
    out: String,
    /// The letters of the flags that are in force.
    flags: String,
    /// The flags to go back to at the end of each open group.
    outer: Vec<String>,
}

enum Escape {
    Character(u32),
    Quoted(String),
    /// An escape that is already in `fancy_regex`'s syntax.
    Other(String),
}

impl<'a> RegexTranslator<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Returns the text up to the mark and skips the mark. With no mark, it returns all that is left.
    fn until(&mut self, mark: &str) -> &'a str {
        let (before, after) = self.rest.split_once(mark).unwrap_or((self.rest, ""));
        self.rest = after;
        before
    }

    fn next_significant(&mut self) -> Option<char> {
        loop {
            match self.next()? {
                '#' if self.flags.contains('x') => _ = self.until("\n"),
                space if space.is_ascii_whitespace() && self.flags.contains('x') => {}
                next => return Some(next),
            }
        }
    }

    fn push_plain(&mut self, code: u32) {
        let _ = match char::from_u32(code) {
            Some(plain) if plain.is_alphanumeric() => self.out.write_char(plain),
            _ => write!(self.out, r"\x{{{code:X}}}"),
        };
    }

    fn push_escape(&mut self, escape: Escape) {
        match escape {
            Escape::Character(code) => self.push_plain(code),
            Escape::Quoted(text) => {
                for each in text.chars() {
                    self.push_plain(each.into());
                }
            }
            Escape::Other(text) => self.out += &text,
        }
    }

    fn sequence(&mut self) -> Result<(), String> {
        let mut has_operand = false;
        while let Some(next) = self.next_significant() {
            let ends = if self.flags.contains('d') { r"\n" } else { LINE_ENDS };
            let by_lines = self.flags.contains('m');
            match next {
                '*' | '+' | '?' if !has_operand => return Err(format!("Dangling meta character '{next}'")),
                '*' | '+' | '?' | '|' => self.out.push(next),
                '{' if !self.rest.starts_with(|digit: char| digit.is_ascii_digit()) => {
                    return Err("Illegal repetition".into());
                }
                '{' if !self.rest.contains('}') => return Err("Unclosed counted closure".into()),
                '{' => {
                    let counts = self.until("}");
                    self.out.extend(["{", counts, "}"]);
                }
                '(' => self.open_group(),
                ')' => {
                    self.flags = self.outer.pop().ok_or("Unmatched closing ')'")?;
                    self.out.push(')');
                }
                '[' => self.class()?,
                '.' if self.flags.contains('s') => self.out += "(?s:.)",
                '.' => self.out += &format!("[^{ends}]"),
                '^' if by_lines => self.out += &format!(r"(?:(?<![^{ends}])(?!(?<=\r)\n|\z))"),
                '^' => self.out.push('^'),
                '$' if by_lines => self.out += &format!(r"(?:(?![^{ends}])(?!(?<=\r)\n))"),
                '$' => self.out += &last_line_end(ends),
                '\\' => {
                    let escape = self.escape()?;
                    self.push_escape(escape);
                }
                _ => self.push_plain(next.into()),
            }
            has_operand = !matches!(next, '(' | '|');
        }
        if self.outer.is_empty() { Ok(()) } else { Err("Unclosed group".into()) }
    }

    fn open_group(&mut self) {
        self.outer.push(self.flags.clone());
        self.out.push('(');
        if let Some(kind) = ["?=", "?!", "?<=", "?<!", "?>"].into_iter().find(|kind| self.take(kind)) {
            self.out += kind;
        } else if self.take("?<") {
            let name = self.until(">");
            self.out.extend(["?<", name, ">"]);
        } else if self.take("?") {
            let (letters, rest) = self.rest.split_at(self.rest.find([':', ')']).unwrap_or(self.rest.len()));
            let (on, off) = letters.split_once('-').unwrap_or((letters, ""));
            self.flags += on;
            self.flags.retain(|flag| !off.contains(flag));
            self.out += if self.flags.contains('i') { "?i" } else { "?-i" };
            self.rest = rest;
            let end = self.next();
            self.out.extend(end);
            self.outer.pop_if(|_| end == Some(')'));
        }
    }

    /// Translates a character class whose opening bracket has been read.
    fn class(&mut self) -> Result<(), String> {
        let mut depth = 1;
        let mut is_first = true;
        let mut can_start_range = false;
        let mut ends_range = false;
        let opening = if self.take("^") { "[^" } else { "[" };
        self.out += opening;
        while depth > 0 {
            let next = self.next_significant().ok_or("Unclosed character class")?;
            let mut is_single = false;
            let is_range = next == '-' && can_start_range && !self.rest.starts_with([']', '[']);
            match next {
                '[' => {
                    let opening = if self.take("^") { "[^" } else { "[" };
                    self.out += opening;
                    depth += 1;
                }
                ']' if !is_first => {
                    self.out.push(']');
                    depth -= 1;
                }
                '&' if self.take("&") => self.out += "&&",
                '-' if is_range => self.out.push('-'),
                _ => {
                    let escape = if next == '\\' { self.escape()? } else { Escape::Character(next.into()) };
                    is_single = matches!(escape, Escape::Character(_));
                    self.push_escape(escape);
                }
            }
            is_first = next == '[';
            can_start_range = is_single && !ends_range;
            ends_range = is_range;
        }
        Ok(())
    }

    /// Reads an escape whose backslash has been read.
    fn escape(&mut self) -> Result<Escape, String> {
        let letter = self.next().ok_or("Unexpected internal error")?;
        let class = |members: &str| {
            Escape::Other(format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" }))
        };
        Ok(match letter {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' if self.flags.contains('U') => {
                Escape::Other(format!("\\{letter}"))
            }
            'd' | 'D' => class("0-9"),
            's' | 'S' => class(SPACES),
            'w' | 'W' => class("0-9A-Za-z_"),
            'h' | 'H' => class(WIDE_SPACES),
            'v' | 'V' => class(&format!(r"\x0B\f{LINE_ENDS}")),
            'p' | 'P' => {
                let name = if self.take("{") {
                    self.until("}").into()
                } else {
                    self.next().map(String::from).unwrap_or_default()
                };
                match NAMED.iter().find(|named| named.0 == name) {
                    Some((_, members)) => class(members),
                    None => class(&format!(r"\p{{{}}}", name.strip_prefix("Is").unwrap_or(&name))),
                }
            }
            'R' => Escape::Other(format!(r"(?:\r\n|[\x0B\f{LINE_ENDS}])")),
            'Z' => Escape::Other(last_line_end(LINE_ENDS)),
            'A' | 'z' | 'b' | 'B' | 'G' | '1'..='9' => Escape::Other(format!("\\{letter}")),
            'k' => Escape::Other(format!(r"\k{}>", self.until(">"))),
            'Q' => Escape::Quoted(self.until(r"\E").into()),
            _ => Escape::Character(self.code(letter).ok_or("Illegal/unsupported escape sequence")?),
        })
    }

    fn code(&mut self, letter: char) -> Option<u32> {
        Some(match letter {
            'a' => 7,
            't' => 9,
            'n' => 10,
            'f' => 12,
            'r' => 13,
            'e' => 27,
            'c' => u32::from(self.next()?) ^ 64,
            '0' => (1..=3).rev().find_map(|length| self.digits(length, 8))?,
            'x' if self.take("{") => u32::from_str_radix(self.until("}"), 16).ok()?,
            'x' => self.digits(2, 16)?,
            'u' => match self.digits(4, 16)? {
                high @ 0xD800..0xDC00 if self.take(r"\u") => {
                    0x10000 + ((high & 0x3FF) << 10 | self.digits(4, 16)? & 0x3FF)
                }
                code => code,
            },
            _ if letter.is_ascii_alphabetic() => return None,
            _ => letter.into(),
        })
    }

    fn digits(&mut self, length: usize, radix: u32) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(length)?;
        u32::from_str_radix(digits, radix).ok().inspect(|_| self.rest = rest)
    }
}

/// The end of the input, or the place before a line ending that ends it.
fn last_line_end(ends: &str) -> String {
    format!(r"(?=(?:\r\n|(?<!\r)\n|[{ends}&&[^\n]])?\z)")
}
