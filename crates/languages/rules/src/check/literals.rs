//! Reads numbers and strings, and checks lists and maps as they are written.

use wavestep_antlr::rule_span;
use wavestep_vm::tree::{Expression, Form};

use super::Checker;
use super::expressions::Typed;
use crate::syntax::{self, ExpressionLabel as Label, Node, child, grammar};
use crate::types::{KEYS, Type};

impl Checker<'_> {
    pub(super) fn literal(&mut self, node: Node, label: Option<Label>) -> Typed {
        let span = rule_span(node);
        let text = syntax::first_token(node).text_or_empty();
        let (form, found) = match label {
            Some(Label::NumberLiteral) => {
                let number = text.parse().unwrap_or(f64::INFINITY);
                if number.is_infinite() {
                    self.report.error(span.clone(), "this number is too large; the limit is about 1.8e308");
                }
                (Form::Number(number), Type::Number)
            }
            Some(Label::StringLiteral) => {
                let content = unescape(&text[1..text.len() - 1]).unwrap_or_else(|offset| {
                    let at = span.start + 1 + offset;
                    let known = r#"the escapes are \n, \r, \t, \", \\ and \u00e9"#;
                    self.report.error_with(at..at + 2, "this is not an escape", || Some(known.into()));
                    String::new()
                });
                (Form::Text(content), Type::String)
            }
            Some(Label::ListLiteral) => {
                let items = node.child_rules(grammar::RULE_EXPRESSION).map(|item| self.value(item).0);
                (Form::List(items.collect()), Type::List)
            }
            Some(Label::MapLiteral) => (
                Form::Map(node.child_rules(grammar::RULE_ENTRY).map(|entry| self.entry(entry)).collect()),
                Type::Map,
            ),
            _ => (Form::Bool(text == "true"), Type::Boolean),
        };
        (Expression { span, form }, found)
    }

    fn entry(&mut self, node: Node) -> (Expression, Expression) {
        let key = self.value(child(node, grammar::RULE_EXPRESSION));
        self.require(&key, KEYS, "a key");
        (key.0, self.value(syntax::last_child(node, grammar::RULE_EXPRESSION)).0)
    }
}

/// The text that a literal stands for, or else the byte at which a bad escape starts.
fn unescape(literal: &str) -> Result<String, usize> {
    let mut text = String::new();
    let mut rest = literal;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let (meant, length) = escape(escaped).ok_or(literal.len() - escaped.len() - 1)?;
        text.push_str(plain);
        text.push(meant);
        rest = &escaped[length..];
    }
    Ok(text + rest)
}

/// The character meant by what follows a backslash, and how many bytes it takes.
fn escape(text: &str) -> Option<(char, usize)> {
    Some(match text.chars().next()? {
        'n' => ('\n', 1),
        'r' => ('\r', 1),
        't' => ('\t', 1),
        same @ ('"' | '\\') => (same, 1),
        'u' => {
            let digits =
                text.get(1..5).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
            (char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, 5)
        }
        _ => return None,
    })
}
