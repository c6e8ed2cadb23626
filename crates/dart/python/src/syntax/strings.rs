//! Reads Python's literals of strings and bytes, and its f-strings.

use wavestep_expressions::{Fault, Node, Parser};
use wavestep_model::Value;

use super::{Parsed, expression};
use crate::form::Form;
use crate::values::Kind;

pub struct Literal<'a> {
    /// What is between its quotes.
    body: &'a str,
    is_raw: bool,
    is_formatted: bool,
    pub is_bytes: bool,
}

fn prefix(text: &str) -> Option<String> {
    let length = text.bytes().take(3).position(|byte| matches!(byte, b'\'' | b'"'))?;
    let prefix = text[..length].to_ascii_lowercase();
    matches!(prefix.as_str(), "" | "r" | "u" | "b" | "f" | "rb" | "br" | "rf" | "fr").then_some(prefix)
}

pub fn is_next(text: &str) -> bool {
    prefix(text.trim_start()).is_some()
}

impl<'a> Literal<'a> {
    /// Takes one from the start of the text.
    pub fn take(text: &mut &'a str) -> Parsed<Self> {
        let prefix = prefix(text.trim_start()).unwrap_or_default();
        let quoted = &text.trim_start()[prefix.len()..];
        let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| quoted.starts_with(quote));
        let quote = quote.ok_or_else(|| Fault::Syntax("expected a string".into()))?;
        let inside = &quoted[quote.len()..];
        let mut characters = inside.char_indices();
        while let Some((index, character)) = characters.next() {
            if let Some(rest) = inside[index..].strip_prefix(quote) {
                *text = rest;
                let has = |letter| prefix.contains(letter);
                return Ok(Self {
                    body: &inside[..index],
                    is_raw: has('r'),
                    is_formatted: has('f'),
                    is_bytes: has('b'),
                });
            } else if character == '\\' {
                characters.next();
            }
        }
        Err(Fault::Syntax(format!("a string lacks its closing {quote}")))
    }

    /// Bytes are the characters of those codes.
    pub fn text(&self) -> Parsed<String> {
        self.unescape(self.body)
    }

    fn unescape(&self, mut body: &str) -> Parsed<String> {
        let mut text = String::new();
        while !self.is_raw
            && let Some((before, after)) = body.split_once('\\')
        {
            text.push_str(before);
            let (character, length) = escape(after, self.is_bytes)?;
            text.push(character);
            body = &after[length..];
        }
        Ok(text + body)
    }

    /// Reads the text and the fields of an f-string from the parser, up to its end or a `}`.
    fn pieces(&self, parser: &mut Parser, is_format: bool) -> Parsed<Vec<Node>> {
        let text = |text: String| Node::Literal(Value::Text(text.into()));
        let mut pieces = Vec::new();
        loop {
            let (plain, rest) =
                parser.rest.split_at(parser.rest.find(['{', '}']).unwrap_or(parser.rest.len()));
            pieces.push(text(self.unescape(plain)?));
            parser.rest = rest;
            if !is_format && (rest.starts_with("{{") || rest.starts_with("}}")) {
                pieces.push(text(rest[..1].into()));
                parser.rest = &rest[2..];
                continue;
            } else if !parser.take("{") {
                return Ok(pieces);
            }
            let start = parser.rest;
            let value = expression(parser)?;
            let is_labelled = parser.take("=");
            if is_labelled {
                parser.peek();
                pieces.push(text(start[..start.len() - parser.rest.len()].into()));
            }
            let mut conversion = if parser.take("!") { parser.character() } else { None };
            let format = if parser.take(":") { self.pieces(parser, true)? } else { Vec::new() };
            if is_labelled && format.is_empty() {
                conversion = conversion.or(Some('r'));
            }
            parser.expect("}")?;
            pieces.push(Node::special(
                Form::Formatted(conversion),
                vec![value, Node::special(Form::Joined, format)],
            ));
        }
    }
}

/// The character that a backslash stands for, and how much of what follows it belongs to the escape.
fn escape(after: &str, is_bytes: bool) -> Parsed<(char, usize)> {
    let coded = |start: usize, end: usize, radix| {
        let code = after.get(start..end).and_then(|digits| u32::from_str_radix(digits, radix).ok());
        let character = code.and_then(char::from_u32).map(|character| (character, end));
        character
            .ok_or_else(|| Fault::Syntax(format!("`\\{after:.end$}` is no character that wavestep can hold")))
    };
    Ok(match after.chars().next() {
        Some(same @ ('\\' | '\'' | '"')) => (same, 1),
        Some('n') => ('\n', 1),
        Some('r') => ('\r', 1),
        Some('t') => ('\t', 1),
        Some('a') => ('\x07', 1),
        Some('b') => ('\x08', 1),
        Some('f') => ('\x0c', 1),
        Some('v') => ('\x0b', 1),
        Some('0'..='7') => {
            coded(0, after.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count(), 8)?
        }
        Some('x') => coded(1, 3, 16)?,
        Some('u') if !is_bytes => coded(1, 5, 16)?,
        Some('U') if !is_bytes => coded(1, 9, 16)?,
        Some('N') if !is_bytes => {
            return Err(Fault::Syntax("write a character by its code, not its name".into()));
        }
        _ => ('\\', 0),
    })
}

/// One literal or more, which are one value.
pub fn adjacent(parser: &mut Parser) -> Parsed {
    let mut pieces = Vec::new();
    let mut is_bytes = false;
    while is_next(parser.rest) {
        let literal = Literal::take(&mut parser.rest)?;
        is_bytes = literal.is_bytes;
        if literal.is_formatted {
            let rest = std::mem::replace(&mut parser.rest, literal.body);
            pieces.extend(literal.pieces(parser, false)?);
            if !parser.rest.is_empty() {
                return Err(Fault::Syntax("in an f-string, write `}}` for a single `}`".into()));
            }
            parser.rest = rest;
        } else if is_bytes {
            pieces.extend(literal.text()?.chars().map(|byte| Node::Literal(Value::Long(byte as i64))));
        } else {
            pieces.push(Node::Literal(Value::Text(literal.text()?.into())));
        }
    }
    Ok(match &pieces[..] {
        _ if is_bytes => Node::special(Form::Collection(Kind::Bytes), pieces),
        [_] => pieces.remove(0),
        _ => Node::special(Form::Joined, pieces),
    })
}
