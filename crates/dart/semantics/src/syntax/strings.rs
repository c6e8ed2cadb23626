//! Reads Dart's string literals: raw, triple-quoted, adjacent and interpolated.

use wavestep_expressions::{Fault, Node, Parser};
use wavestep_model::Value;

use super::{Parsed, expression};
use crate::form::Form;
use crate::values::text_of_units;

pub fn is_next(parser: &Parser) -> bool {
    let rest = parser.rest.trim_start();
    rest.strip_prefix('r').unwrap_or(rest).starts_with(['\'', '"'])
}

/// One literal or more, which are one string.
pub fn adjacent(parser: &mut Parser) -> Parsed {
    let mut pieces = Pieces::default();
    while is_next(parser) {
        pieces.literal(parser)?;
    }
    let last = Node::Literal(Value::Text(text_of_units(&pieces.units)?));
    if pieces.nodes.is_empty() {
        return Ok(last);
    }
    pieces.nodes.push(last);
    Ok(Node::special(Form::Interpolation, pieces.nodes))
}

#[derive(Default)]
struct Pieces {
    nodes: Vec<Node>,
    /// The text since the last interpolation, in UTF-16, since two escapes may make one character.
    units: Vec<u16>,
}

impl Pieces {
    fn literal(&mut self, parser: &mut Parser) -> Parsed<()> {
        let is_raw = parser.take("r");
        let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| parser.take(quote)).unwrap_or("'");
        if quote.len() == 3
            && let Some(second_line) = parser.rest.trim_start_matches([' ', '\t']).strip_prefix('\n')
        {
            parser.rest = second_line;
        }
        loop {
            if let Some(rest) = parser.rest.strip_prefix(quote) {
                parser.rest = rest;
                return Ok(());
            }
            match parser
                .character()
                .ok_or_else(|| Fault::Syntax(format!("a string lacks its closing {quote}")))?
            {
                '\\' if !is_raw => self.escape(parser)?,
                '$' if !is_raw => {
                    let before = text_of_units(&std::mem::take(&mut self.units))?;
                    self.nodes.extend([Node::Literal(Value::Text(before)), interpolated(parser)?]);
                }
                character => self.push(character),
            }
        }
    }

    fn push(&mut self, character: char) {
        self.units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }

    fn escape(&mut self, parser: &mut Parser) -> Parsed<()> {
        let code = match parser.character() {
            Some('n') => 0x0a,
            Some('r') => 0x0d,
            Some('t') => 0x09,
            Some('b') => 0x08,
            Some('f') => 0x0c,
            Some('v') => 0x0b,
            Some('x') => parser.hexadecimal(2)?,
            Some('u') if parser.rest.starts_with('{') => {
                parser.take("{");
                let code = parser.hexadecimal(parser.rest.find('}').unwrap_or(0))?;
                parser.expect("}").map(|()| code)?
            }
            Some('u') => parser.hexadecimal(4)?,
            Some(other) => other.into(),
            None => return Ok(()),
        };
        match (u16::try_from(code), char::from_u32(code)) {
            (Ok(unit), _) => self.units.push(unit),
            (_, Some(character)) => self.push(character),
            _ => return Err(Fault::Syntax(format!("no character has the code {code:x}"))),
        }
        Ok(())
    }
}

/// What follows a `$`.
fn interpolated(parser: &mut Parser) -> Parsed {
    if let Some(inside) = parser.rest.strip_prefix('{') {
        parser.rest = inside;
        let node = expression(parser)?;
        return parser.expect("}").map(|()| node);
    }
    let length =
        parser.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(parser.rest.len());
    let (name, rest) = parser.rest.split_at(length);
    if !name.starts_with(|c: char| !c.is_ascii_digit()) {
        return Err(Fault::Syntax(
            "in a Dart string, `$` starts a name or `{`; write `\\$` for the sign".into(),
        ));
    }
    // The name is read alone, so that a dot after it stays text.
    parser.rest = name;
    let node = expression(parser)?;
    parser.rest = rest;
    Ok(node)
}
