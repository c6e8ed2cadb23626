//! Skims the declared types of variables and fields, and the members of extension types.

use std::collections::HashSet;

use super::LONGEST_HEAD;
use super::tokens::{Token, is_word};

/// The names in a type, in order, as `Map String int`. One that is inferred is `var`.
pub type TypeWords = Vec<String>;

pub struct ExtensionType {
    /// The class of its values when the program runs.
    pub representation: String,
    /// All the members and operators that it declares, and perhaps other words.
    pub members: HashSet<String>,
}

/// The type of the name at this index, if it may be declared there.
pub fn declared_type(tokens: &[Token], index: usize) -> Option<TypeWords> {
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    if !is_word(text(index)) || !matches!(text(index + 1), ";" | "=" | "," | ")" | "}" | "in") {
        return None;
    }
    match text(index.checked_sub(1)?) {
        "return" | "await" | "else" | "yield" | "in" | "throw" => None,
        "var" | "final" | "const" => Some(inferred(&tokens[index + 1..])),
        "," if text(index + 1) == "=" && text(index + 2) != "=" => Some(inferred(&tokens[index + 1..])),
        "?" => type_that_ends(&tokens[..index - 1]),
        _ => type_that_ends(&tokens[..index]),
    }
}

fn type_that_ends(tokens: &[Token]) -> Option<TypeWords> {
    let mut words = Vec::new();
    let mut open = 0;
    for token in tokens.iter().rev().take(LONGEST_HEAD) {
        match token.text {
            ">" => open += 1,
            "<" if open > 0 => open -= 1,
            "," | "?" | "." | "(" | ")" if open > 0 => {}
            word if is_word(word) => {
                words.insert(0, word.to_owned());
                if open == 0 {
                    return Some(words);
                }
            }
            _ => return None,
        }
    }
    None
}

/// The type that a literal gives a variable, from the tokens after its name.
fn inferred(tokens: &[Token]) -> TypeWords {
    let texts: Vec<&str> = tokens.iter().take(LONGEST_HEAD).map(|token| token.text).collect();
    match texts[..] {
        // A string has no tokens.
        ["=", ";" | ",", ..] => vec!["String".into()],
        ["=", number, ";" | ",", ..] if number.bytes().all(|byte| byte.is_ascii_digit()) => {
            vec!["int".into()]
        }
        ["=", "<", ref rest @ ..]
            if let Some(end) = rest.iter().position(|&text| matches!(text, "[" | "{")) =>
        {
            let arguments = rest[..end].iter().copied().filter(|text| is_word(text));
            ["Iterable"].into_iter().chain(arguments).map(String::from).collect()
        }
        _ => vec!["var".into()],
    }
}

/// None unless the declaration is of an extension type.
pub fn extension_type(declaration: &[Token]) -> Option<ExtensionType> {
    let start =
        declaration.windows(2).position(|pair| pair[0].text == "extension" && pair[1].text == "type")?;
    let inner: Vec<&str> =
        declaration[start..].iter().filter(|token| token.depth == 1).map(|token| token.text).collect();
    let mut members = HashSet::new();
    for (index, &text) in inner.iter().enumerate() {
        if text == "operator" {
            let symbol = inner[index + 1..].iter().take(3).take_while(|&&text| text != "(");
            members.insert(symbol.copied().collect());
        } else if is_word(text) && (index == 0 || inner[index - 1] != ".") {
            members.insert(text.into());
        }
    }
    Some(ExtensionType { representation: (*inner.first()?).into(), members })
}
