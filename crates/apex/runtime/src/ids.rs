//! Ids. One is text of 18 characters, and only its static type tells it from a String.

use wavestep_apex_compiler::known;
use wavestep_vm::Fault;

use crate::native::Result;

natives! {
    "Id" {
        "static Id valueOf(String text)" => |c| checked(c.text(0)?),
        "static Id valueOf(String text, Boolean restoresCasing)" => |c| {
            if c.boolean(1)? { checked(&recased(&checked(c.text(0)?)?)[..15]) } else { checked(c.text(0)?) }
        },
        "String to15()" => |c| c.text(0)?.get(..15).map(String::from),
    }
    "Internal" {
        "public static Boolean sameId(String left, String right)" => |c| {
            let long = |index| c.text(index).ok().map(|text| to_long_id(text).unwrap_or_else(|| text.into()));
            long(0) == long(1)
        },
        "public static Integer compareIds(String left, String right)" => |c| c.text(0).ok().cmp(&c.text(1).ok()) as i32,
    }
}

const SUFFIX_LETTERS: &[u8; 32] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ012345";

/// An Id's 18-character form, or None if the text is not an Id. Each character of the suffix says which of five
/// characters are capitals.
pub fn to_long_id(text: &str) -> Option<String> {
    if ![15, 18].contains(&text.len()) || !text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    // The platform does not check a suffix, and tests make up Ids that differ only there.
    if text.len() == 18 {
        return Some(text.into());
    }
    let capitals =
        |five: &[u8]| five.iter().rfold(0, |bits, byte| bits << 1 | usize::from(byte.is_ascii_uppercase()));
    let suffix = text.as_bytes()[..15].chunks(5).map(|five| char::from(SUFFIX_LETTERS[capitals(five)]));
    Some(text[..15].chars().chain(suffix).collect())
}

pub fn checked(text: &str) -> Result<String> {
    to_long_id(text).ok_or_else(|| Fault::of_class(known::STRING_EXCEPTION, format!("Invalid id: {text}")))
}

/// Gives each letter the case that the suffix says.
fn recased(text: &str) -> String {
    let is_capital = |index: usize| {
        let letter = text.as_bytes().get(15 + index / 5)?.to_ascii_uppercase();
        Some(SUFFIX_LETTERS.iter().position(|&known| known == letter)? >> (index % 5) & 1 == 1)
    };
    let recase = |(index, letter): (usize, char)| match is_capital(index) {
        Some(true) => letter.to_ascii_uppercase(),
        Some(false) => letter.to_ascii_lowercase(),
        None => letter,
    };
    text.char_indices().map(recase).collect()
}
