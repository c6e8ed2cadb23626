//! Finds the source's own words for a condition's operands. A language may have only those of the compiled code, in
//! which a constant is its value.

use wavestep_expressions::lexer::{TokenKind, tokens};

use super::statements::{Header, bare};

const DEEPEST: usize = 16;

/// The source's text for each of a language's, if a statement has just this condition and they surely correspond.
pub fn as_written(given: &[String], statement: &str) -> Option<Vec<String>> {
    let statement = bare(statement);
    let condition = match Header::of(statement) {
        Some(header) => header.condition()?,
        None => statement.strip_prefix("return ").or_else(|| Some(statement.split_once(" = ")?.1))?,
    };
    let mut written = Vec::new();
    split(condition, 0, &mut written)?;
    let corresponds =
        |(own, other): (&&str, &String)| comparison(own) == comparison(other) && !other.starts_with('!');
    let all_correspond = written.len() == given.len() && written.iter().zip(given).all(corresponds);
    all_correspond.then(|| written.into_iter().map(String::from).collect())
}

/// Where a text has one of these outside all brackets.
fn find_bare(text: &str, wanted: &[&'static str]) -> Option<(usize, &'static str)> {
    let mut depth = 0;
    tokens(text).find_map(|token| {
        depth += token.nesting();
        let is_bare = depth == 0 && matches!(token.kind, TokenKind::Other(_));
        let found = wanted.iter().find(|operator| is_bare && text[token.start..].starts_with(**operator))?;
        Some((token.start, *found))
    })
}

fn comparison(text: &str) -> Option<&'static str> {
    find_bare(text, &["==", "!=", "<=", ">=", "<", ">"]).map(|(_, operator)| operator)
}

/// Adds the operands of a condition, without their negations. None if one of them may hide a test of its own.
fn split<'a>(condition: &'a str, depth: usize, operands: &mut Vec<&'a str>) -> Option<()> {
    let mut text = condition.trim();
    while let Some((start, operator)) = find_bare(text, &["&&", "||"]) {
        split(&text[..start], depth, operands)?;
        text = text[start + operator.len()..].trim();
    }
    if comparison(text).is_none() {
        text = text.trim_start_matches(['!', ' ']);
    }
    let mut open = 0;
    let first_closed = tokens(text).find(|token| {
        open += token.nesting();
        open == 0
    });
    if text.starts_with('(')
        && text.len() > 1
        && first_closed.is_some_and(|token| token.start + 1 == text.len())
    {
        return if depth < DEEPEST { split(&text[1..text.len() - 1], depth + 1, operands) } else { None };
    }
    let hides_test = tokens(text).any(|token| match token.kind {
        TokenKind::Other('?' | '&' | '|' | '^') => true,
        TokenKind::Other('!') => !text[token.start..].starts_with("!="),
        _ => false,
    });
    (!hides_test).then(|| operands.push(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(given: &[&str], statement: &str) -> Option<String> {
        let given: Vec<String> = given.iter().map(|text| text.to_string()).collect();
        as_written(&given, statement).map(|texts| texts.join(" ; "))
    }

    #[test]
    fn the_source_gives_its_words_only_where_they_mean_the_same() {
        let found =
            written(&["n < 512", "f(…)", "b"], "} else if (n < MOST && !(f(\"||\", (x)) || (this.b))) {");
        assert_eq!(found.unwrap(), "n < MOST ; f(\"||\", (x)) ; this.b");
        assert_eq!(written(&["k != -1"], "return k != NONE;").unwrap(), "k != NONE");
        assert_eq!(written(&["n >= 512"], "if (n < MOST) {"), None);
        assert_eq!(written(&["done"], "if (done == false) {"), None);
        assert_eq!(written(&["a"], "if (DEBUG && a) {"), None);
        assert_eq!(written(&["g()"], "return f(!g());"), None);
        assert_eq!(written(&["a"], "x = a ? b : c;"), None);
    }
}
