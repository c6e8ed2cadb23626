//! Splits text into words, quoted literals and single characters, for code that looks for something in an
//! expression or a line of source without parsing it. The languages here agree on that much.
//! Invariant: the tokens, joined, are the text.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// Its offset in bytes.
    pub start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name, a keyword or a run of digits.
    Word,
    /// In single or double quotes, which are part of it. One that is never closed takes the rest of the text.
    Quoted,
    /// Any other character, white space included.
    Other(char),
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end;
        let rest = &text[start..];
        let (kind, length) = match rest.chars().next()? {
            quote @ ('"' | '\'') => (TokenKind::Quoted, quoted_length(rest, quote)),
            first if is_in_word(first) => {
                (TokenKind::Word, rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()))
            }
            other => (TokenKind::Other(other), other.len_utf8()),
        };
        end += length;
        Some(Token { kind, text: &rest[..length], start })
    })
}

impl Token<'_> {
    /// 1 for a round or square bracket that opens, -1 for one that closes, and otherwise 0.
    pub fn nesting(&self) -> i32 {
        match self.kind {
            TokenKind::Other('(' | '[') => 1,
            TokenKind::Other(')' | ']') => -1,
            _ => 0,
        }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// The length of the literal that the text starts with.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut inside = text.char_indices().skip(1);
    while let Some((offset, character)) = inside.next() {
        if character == quote {
            return offset + 1;
        } else if character == '\\' {
            inside.next();
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_is_one_token_whatever_it_holds() {
        let table: [(&str, &[&str]); 7] = [
            ("", &[]),
            ("this$0.é_1 →", &["this$0", ".", "é_1", " ", "→"]),
            (r#"a["]'"]"#, &["a", "[", r#""]'""#, "]"]),
            (r"'it\'s'x", &[r"'it\'s'", "x"]),
            (r#""C:\\"+n"#, &[r#""C:\\""#, "+", "n"]),
            ("''x", &["''", "x"]),
            (r"x'open \", &["x", r"'open \"]),
        ];
        for (text, expected) in table {
            assert_eq!(tokens(text).map(|token| token.text).collect::<Vec<_>>(), expected);
            assert!(tokens(text).all(|token| text[token.start..].starts_with(token.text)));
        }
    }
}
