//! Splits Dart source into words and single characters, without its comments and strings.

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Its offset in bytes.
    pub start: usize,
    /// How many brackets of any shape are around it. A bracket is not around itself.
    pub depth: usize,
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '$'
}

pub fn is_word(text: &str) -> bool {
    text.starts_with(is_in_word)
}

/// What the scanner is inside, besides plain code.
#[derive(Clone, Copy)]
enum Inside {
    Comment,
    Text {
        quote: &'static str,
        is_raw: bool,
    },
    /// An interpolation, or braces within one.
    Braces,
}

pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut open: Vec<Inside> = Vec::new();
    let mut depth = 0_usize;
    let mut start = 0;
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        if let Some(length) = skip(rest, &mut open) {
            start += length;
            continue;
        }
        let word = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
        let length = word.max(first.len_utf8());
        if open.is_empty() && !first.is_whitespace() {
            depth = depth.saturating_sub(matches!(first, ')' | ']' | '}').into());
            tokens.push(Token { text: &rest[..length], start, depth });
            depth += usize::from(matches!(first, '(' | '[' | '{'));
        }
        start += length;
    }
    tokens
}

/// The length of what opens, closes or belongs to a comment or a string at the start of `rest`, if anything does.
fn skip(rest: &str, open: &mut Vec<Inside>) -> Option<usize> {
    let characters = |count| rest.chars().take(count).map(char::len_utf8).sum();
    let unprefixed = rest.strip_prefix('r').unwrap_or(rest);
    let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| unprefixed.starts_with(quote));
    let (length, opened) = match open.last() {
        Some(Inside::Text { quote, .. }) if rest.starts_with(quote) => (quote.len(), None),
        Some(Inside::Text { is_raw: false, .. }) if rest.starts_with("${") => (2, Some(Inside::Braces)),
        Some(Inside::Text { is_raw: false, .. }) if rest.starts_with('\\') => return Some(characters(2)),
        Some(Inside::Text { .. }) => return Some(characters(1)),
        _ if rest.starts_with("/*") => (2, Some(Inside::Comment)),
        Some(Inside::Comment) if rest.starts_with("*/") => (2, None),
        Some(Inside::Comment) => return Some(characters(1)),
        _ if rest.starts_with("//") => return Some(rest.find('\n').unwrap_or(rest.len())),
        _ if let Some(quote) = quote => {
            let prefix = rest.len() - unprefixed.len();
            (prefix + quote.len(), Some(Inside::Text { quote, is_raw: prefix > 0 }))
        }
        Some(Inside::Braces) if rest.starts_with('{') => (1, Some(Inside::Braces)),
        Some(Inside::Braces) if rest.starts_with('}') => (1, None),
        _ => return None,
    };
    match opened {
        Some(inside) => open.push(inside),
        None => _ = open.pop(),
    }
    Some(length)
}

#[test]
fn comments_and_strings_hide_their_brackets() {
    let source = r#"a /* { /* } */ ' */ b // it's {
        '${m['}']} \' {' r'\' (c """ " { """) é"#;
    let found: Vec<_> = tokens(source).iter().map(|token| (token.text, token.depth)).collect();
    assert_eq!(found, [("a", 0), ("b", 0), ("(", 0), ("c", 1), (")", 0), ("é", 0)]);
}
