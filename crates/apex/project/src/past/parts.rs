//! Finds the queries in what a user typed, and their binds.

use std::ops::Range;
use std::sync::Arc;

use wavestep_apex_syntax::tree::{Expression, ExpressionKind, Statement, StatementKind};
use wavestep_expressions::lexer::{TokenKind, tokens};
use wavestep_model::Source;

use crate::build::spawn;

const CALLS: [&str; 2] = ["database.query(", "database.countquery("];

pub struct Part {
    pub whole: Range<usize>,
    /// For a call such as `Database.query`, the expression that gives the query's text.
    pub argument: Option<Range<usize>>,
}

/// The first character of each token that is not in quotes, with its offset.
fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let unquoted = tokens(text).filter(|token| token.kind != TokenKind::Quoted);
    unquoted.filter_map(|token| Some((token.start, token.text.chars().next()?)))
}

fn starts_with(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || "_.".contains(letter)
}

/// Whether it starts with this word and goes on to more, as `a[find + 1]` does not.
pub fn starts_with_word(text: &str, word: &str) -> bool {
    let text = text.trim_start();
    let rest = text.get(word.len()..).filter(|rest| starts_with(text, word) && !rest.starts_with(is_in_name));
    rest.is_some_and(|rest| {
        rest.trim_start().starts_with(|next: char| next.is_alphabetic() || "(':{".contains(next))
    })
}

pub fn first_part(text: &str) -> Option<Part> {
    outside_quotes(text).find_map(|(start, letter)| {
        let rest = &text[start..];
        let call = CALLS.iter().find(|call| starts_with(rest, call) && !text[..start].ends_with(is_in_name));
        if call.is_none()
            && !(letter == '[' && ["select", "find"].iter().any(|word| starts_with_word(&rest[1..], word)))
        {
            return None;
        }
        let mut depth = 0;
        let closes = |&(_, letter): &(usize, char)| {
            depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
            depth == 0 && ")]".contains(letter)
        };
        let end = start + outside_quotes(rest).find(closes)?.0;
        Some(Part { whole: start..end + 1, argument: call.map(|call| start + call.len()..end) })
    })
}

/// Whether what follows a query reads a field, so that the query stands for its only row.
pub fn reads_field(after: &str) -> bool {
    let name = after.trim_start().trim_start_matches('?').strip_prefix('.').map(str::trim_start);
    name.is_some_and(|name| {
        !name
            .trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_')
            .trim_start()
            .starts_with('(')
    })
}

/// Each bind's name in a query, and the expression for its value.
pub type Binds = Vec<(String, Bind)>;

pub enum Bind {
    Value(String),
    /// A list or a set that is written out.
    Items(Vec<String>),
}

/// Those of a query that was built at run time, which are paths.
pub fn named_binds(query: &str) -> Binds {
    let after = outside_quotes(query)
        .filter(|&(_, letter)| letter == ':')
        .map(|(at, _)| query[at + 1..].trim_start());
    let names = after.filter_map(|rest| rest.split(|letter| !is_in_name(letter)).next());
    names
        .filter(|name| name.starts_with(char::is_alphabetic))
        .map(|name| (name.into(), Bind::Value(name.into())))
        .collect()
}

/// The text of a query in brackets, as the compiler would pass it on, and its binds.
pub fn inline(query: &str) -> Result<(String, Binds), String> {
    let text = format!("return {query};");
    let read = || {
        let file = wavestep_apex_syntax::parse(&Arc::new(Source::embedded("", &text)))
            .map_err(|error| error.message)?;
        let [
            Statement {
                kind: StatementKind::Return(Some(Expression { kind: ExpressionKind::Query(query), .. })),
                ..
            },
        ] = &file.statements[..]
        else {
            return Err("give one query".into());
        };
        let written = |expression: &Expression| text[expression.span.clone()].to_owned();
        let bind = |expression: &Expression| match &expression.kind {
            ExpressionKind::NewItems(_, items) => Bind::Items(items.iter().map(written).collect()),
            _ => Bind::Value(written(expression)),
        };
        let binds = query.binds.iter().enumerate().map(|(index, each)| (format!("_{index}"), bind(each)));
        Ok((query.text.clone(), binds.collect()))
    };
    std::thread::scope(|scope| spawn(scope, read).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_told_from_an_index_and_from_text() {
        let found = |text: &'static str| first_part(text).map(|part| &text[part.whole]);
        assert_eq!(
            found("1 + [ select Id FROM A WHERE B = ']\\'' AND C = :d[0]][0]"),
            Some("[ select Id FROM A WHERE B = ']\\'' AND C = :d[0]]")
        );
        assert_eq!(found("Database.query(f(x)).size()"), Some("Database.query(f(x))"));
        for text in
            ["a[find + 1]", "a[selected]", "'[SELECT Id FROM A]'", "myDatabase.query(x)", "[SELECT Id", "é[é"]
        {
            assert_eq!(found(text), None);
        }
    }
}
