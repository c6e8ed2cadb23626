//! The members of `String` that ask what kind of characters it holds, by Unicode's general categories.

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};
use wavestep_apex_compiler::known;
use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::natives;

natives! {
    "String" {
        "static Boolean isEmpty(String text)" => |c| c.text(0).unwrap_or_default().is_empty(),
        "static Boolean isNotEmpty(String text)" => |c| !c.text(0).unwrap_or_default().is_empty(),
        "static Boolean isBlank(String text)" => |c| c.text(0).unwrap_or_default().chars().all(is_space),
        "static Boolean isNotBlank(String text)" => |c| !c.text(0).unwrap_or_default().chars().all(is_space),
        "Boolean isWhitespace()" => |c| c.text(0)?.chars().all(is_space),
        "Boolean containsWhitespace()" => |c| c.text(0)?.contains(is_space),
        "Boolean isAllLowerCase()" => |c| is_made_of(c.text(0)?, char::is_lowercase),
        "Boolean isAllUpperCase()" => |c| is_made_of(c.text(0)?, char::is_uppercase),
        "Boolean isAlpha()" => |c| is_made_of(c.text(0)?, is_letter),
        "Boolean isAlphanumeric()" => |c| is_made_of(c.text(0)?, |each| is_letter(each) || is_digit(each)),
        "Boolean isNumeric()" => |c| is_made_of(c.text(0)?, is_digit),
        "Boolean isAlphaSpace()" => |c| c.text(0)?.chars().all(|each| each == ' ' || is_letter(each)),
        "Boolean isAlphanumericSpace()" => |c| c.text(0)?.chars().all(|each| each == ' ' || is_letter(each) || is_digit(each)),
        "Boolean isNumericSpace()" => |c| c.text(0)?.chars().all(|each| each == ' ' || is_digit(each)),
        "Boolean isAsciiPrintable()" => |c| c.text(0)?.chars().all(|each| (' '..='~').contains(&each)),
        "List<String> splitByCharacterType()" => |c| split_by_category(c, false),
        "List<String> splitByCharacterTypeCamelCase()" => |c| split_by_category(c, true),
    }
}

/// As Java has it: the spaces that do not break are not white space, and ASCII's four separators are.
pub fn is_space(character: char) -> bool {
    match character {
        '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}' => false,
        '\u{1c}'..='\u{1f}' => true,
        _ => character.is_whitespace(),
    }
}

fn is_letter(character: char) -> bool {
    character.general_category_group() == GeneralCategoryGroup::Letter
}

fn is_digit(character: char) -> bool {
    character.general_category() == GeneralCategory::DecimalNumber
}

fn is_made_of(text: &str, is_wanted: impl Fn(char) -> bool) -> bool {
    !text.is_empty() && text.chars().all(is_wanted)
}

fn split_by_category(call: &mut NativeCall, keeps_words: bool) -> Result {
    let mut runs = Vec::<String>::new();
    let mut previous = None;
    for character in call.text(0)?.chars() {
        let category = character.general_category();
        let before = previous.replace(category);
        if before != Some(category) {
            let starts_word = before == Some(GeneralCategory::UppercaseLetter)
                && category == GeneralCategory::LowercaseLetter;
            let capital =
                if keeps_words && starts_word { runs.last_mut().and_then(String::pop) } else { None };
            runs.push(capital.into_iter().collect());
        }
        if let Some(run) = runs.last_mut() {
            run.push(character);
        }
    }
    runs.retain(|run| !run.is_empty());
    call.new_list(known::STRING, runs)
}
