//! `Character`, and the case of strings. Each JDK has its own version of Unicode, so only the characters that all of
//! them agree on are answered.

use std::ops::RangeInclusive;

use super::{locale_name, locale_untold};
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::primitive::{Primitive, PrimitiveType};
use crate::value::JValue;

/// Latin, Greek and Cyrillic, whose properties here are the same as in every JDK.
const ALPHABETS: [RangeInclusive<u32>; 4] = [0..=0x17f, 0x391..=0x3a1, 0x3a3..=0x3ce, 0x400..=0x45f];
/// Kana, Chinese characters and Hangul.
const CASELESS_LETTERS: [RangeInclusive<u32>; 4] =
    [0x3041..=0x3096, 0x30a1..=0x30fa, 0x4e00..=0x9fa5, 0xac00..=0xd7a3];
/// Punctuation, currencies, arrows, surrogates and emoji.
const SYMBOLS: [RangeInclusive<u32>; 6] =
    [0x2010..=0x2027, 0x20a0..=0x20b9, 0x2190..=0x22ff, 0x3001..=0x3003, 0xd800..=0xdfff, 0x1f300..=0x1faff];

fn is_in(ranges: &[RangeInclusive<u32>], code: u32) -> bool {
    ranges.iter().any(|range| range.contains(&code))
}

/// A character of an alphabet, or else one that has the same properties.
fn known(code: u32) -> Completion<char> {
    match char::from_u32(code) {
        Some(character) if is_in(&ALPHABETS, code) => Ok(character),
        _ if is_in(&CASELESS_LETTERS, code) => Ok('字'),
        _ if is_in(&SYMBOLS, code) => Ok('*'),
        _ => Err(Abrupt::untold(format!("what U+{code:04X} is depends on the JDK's version of Unicode"))),
    }
}

fn of(value: &JValue) -> Completion<char> {
    known(value.int()? as u32)
}

/// The mapping of one character to one, which leaves `ß` as it is.
fn with_case(code: u32, upper: bool) -> Completion<u32> {
    let character = known(code)?;
    let mapped: Vec<char> =
        if upper { character.to_uppercase().collect() } else { character.to_lowercase().collect() };
    Ok(match mapped[..] {
        _ if character as u32 != code => code,
        [only] => only.into(),
        _ if character == 'İ' => 'i'.into(),
        _ => code,
    })
}

pub fn is_whitespace(code: u32) -> bool {
    matches!(code, 9..=13 | 0x1c..=0x20 | 0x1680 | 0x2000..=0x2006 | 0x2008..=0x200a | 0x2028 | 0x2029 | 0x205f | 0x3000)
}

/// A char for a char, and an int for a code point.
fn like(given: &JValue, code: u32) -> Completion<Primitive> {
    let is_char = given.primitive()?.kind() == PrimitiveType::Char;
    Ok(if is_char { Primitive::Char(code as u16) } else { Primitive::Int(code as i32) })
}

fn digit(character: char, radix: i32) -> i32 {
    let value = (2..=36).contains(&radix).then(|| character.to_digit(radix as u32));
    value.flatten().map_or(-1, |value| value as i32)
}

methods! {
    CHARACTER_CLASS = fn character_class(jvm, call) {
        "toChars" [code] => jvm.make_array("char", code_point_units(code.int()?)?.into_iter().map(JValue::from).collect())?,
        "isDigit" [code] => of(code)?.is_ascii_digit(),
        "isLetter" | "isAlphabetic" [code] => of(code)?.is_alphabetic(),
        "isLetterOrDigit" [code] => of(code)?.is_alphabetic() || of(code)?.is_ascii_digit(),
        "isUpperCase" [code] => of(code)?.is_uppercase(),
        "isLowerCase" [code] => of(code)?.is_lowercase(),
        "isWhitespace" [code] if code.int()? != 0x180e => is_whitespace(code.int()? as u32),
        "isSpaceChar" [code] => matches!(of(code)?, ' ' | '\u{a0}'),
        "isISOControl" [code] => matches!(code.int()?, 0..=0x1f | 0x7f..=0x9f),
        "isSurrogate" [unit] => matches!(unit.char()?, 0xd800..=0xdfff),
        "isHighSurrogate" [unit] => matches!(unit.char()?, 0xd800..=0xdbff),
        "isLowSurrogate" [unit] => matches!(unit.char()?, 0xdc00..=0xdfff),
        "charCount" [code] => if code.int()? > 0xffff { 2 } else { 1 },
        "toUpperCase" | "toLowerCase" [code] => like(code, with_case(code.int()? as u32, call.name == "toUpperCase")?)?,
        "digit" [code, radix] => digit(of(code)?, radix.int()?),
        "getNumericValue" [code] if code.int()? < 0x80 => digit(of(code)?, 36),
        "forDigit" [value, radix] if (2..=36).contains(&radix.int()?) => {
            char::from_digit(value.int()? as u32, radix.int()? as u32).map_or(0, |character| character as u16)
        },
        "toString" [code] => code_point_units(code.int()?)?,
    }
}

pub fn code_point_units(code: i32) -> Completion<Vec<u16>> {
    match (u16::try_from(code), char::from_u32(code as u32)) {
        (Ok(unit), _) => Ok(vec![unit]),
        (_, Some(character)) => Ok(character.encode_utf16(&mut [0; 2]).to_vec()),
        _ => Err(Abrupt::illegal_argument("that is no code point")),
    }
}

pub fn code_points(units: &[u16]) -> impl Iterator<Item = u32> {
    char::decode_utf16(units.iter().copied())
        .map(|decoded| decoded.map_or_else(|half| half.unpaired_surrogate().into(), u32::from))
}

/// `String.toUpperCase` or `toLowerCase`.
pub fn change_case(
    jvm: &mut Interpreter,
    units: &[u16],
    upper: bool,
    locale: Option<&JValue>,
) -> Completion<Vec<u16>> {
    jvm.spend(units.len())?;
    let mut changed = Vec::new();
    for code in code_points(units) {
        let character = known(code)?;
        // Turkish, Azeri and Lithuanian have their own rules for the letter i, and Greek for a last sigma.
        if (if upper { "i" } else { "IJÌÍĨĮİ" }).contains(character) {
            let locale = locale_name(jvm, locale)?;
            if ["", "tr", "az", "lt"].contains(&locale.split('_').next().unwrap_or_default()) {
                return Err(locale_untold());
            }
        } else if character == 'Σ' && !upper {
            return Err(Abrupt::unsupported("toLowerCase"));
        }
        if character as u32 != code {
            changed.extend(code_point_units(code as i32)?);
        } else if upper {
            changed.extend(character.to_uppercase().to_string().encode_utf16());
        } else {
            changed.extend(character.to_lowercase().to_string().encode_utf16());
        }
    }
    Ok(changed)
}

pub fn compare_ignoring_case(jvm: &mut Interpreter, one: &[u16], other: &[u16]) -> Completion<i32> {
    jvm.spend(one.len() / 8)?;
    let fold = |unit: u16| {
        if (0xd800..=0xdfff).contains(&unit) {
            // Later JDKs compare whole code points here.
            return Err(Abrupt::unsupported("compareToIgnoreCase"));
        }
        Ok(with_case(with_case(unit.into(), true)?, false)? as i32)
    };
    for (&mine, &theirs) in one.iter().zip(other).filter(|(mine, theirs)| mine != theirs) {
        let difference = fold(mine)? - fold(theirs)?;
        if difference != 0 {
            return Ok(difference);
        }
    }
    Ok(one.len() as i32 - other.len() as i32)
}
