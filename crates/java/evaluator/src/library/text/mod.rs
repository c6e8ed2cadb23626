//! Strings, characters and builders.

mod builders;
mod characters;
mod charsets;
mod format;
mod matchers;
mod numbers;
mod patterns;
mod readers;
mod strings;
mod writers;

pub use self::builders::{builder, joiner};
pub use self::characters::{character_class, compare_ignoring_case};
pub use self::charsets::{can_encode, charset, charset_class, charset_named};
pub use self::matchers::{CASE_INSENSITIVE, MATCHER_CLASS, PATTERN_CLASS, compiled, compiling, matcher};
pub use self::numbers::{parse_float, primitive_text};
pub use self::readers::{STRING_READER, new_reader, reader};
pub use self::strings::{string, string_class};
pub use self::writers::{STRING_WRITER, WRITER_CLASS, new_writer, string_writer, writer};
use crate::abrupt::{Abrupt, Completion, Indexed};
use crate::interpreter::{Content, Interpreter};
use crate::value::JValue;

pub const TABLES: &[&[&str]] = &[
    builders::BUILDER,
    builders::JOINER,
    characters::CHARACTER_CLASS,
    charsets::CHARSET,
    charsets::CHARSET_CLASS,
    writers::STRING_WRITER_METHODS,
    writers::WRITER,
    matchers::COMPILED,
    matchers::COMPILING,
    matchers::MATCHER,
    readers::READER,
    strings::STRING,
    strings::STRING_CLASS,
];

pub fn hash(units: &[u16]) -> i32 {
    units.iter().fold(0_i32, |hash, &unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

/// The name of a locale that was given, or else of the default one. It is empty if that is not known.
fn locale_name(jvm: &mut Interpreter, given: Option<&JValue>) -> Completion<String> {
    let classes = jvm.classes();
    match given {
        // It treats numbers and case as American English does.
        Some(given) => Ok(jvm.symbol_part(given.non_null()?, "value")?.replace("Locale.ROOT", "en_US")),
        None if classes.may_set_locale() => Ok(String::new()),
        None => Ok(classes.facts.locale.clone()),
    }
}

fn locale_untold() -> Abrupt {
    Abrupt::untold("it depends on the program's locale; give Locale.ROOT to have it worked out")
}

impl Interpreter<'_, '_> {
    /// The text of a `CharSequence`.
    pub fn sequence(&mut self, value: &JValue) -> Completion<Vec<u16>> {
        if !self.is_instance(value.non_null()?, "java.lang.CharSequence")? {
            value.text()?;
        }
        self.text_of(value)
    }

    pub fn join(&mut self, parts: &[JValue], separator: &[u16]) -> Completion<Vec<u16>> {
        let mut text = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                self.spend(separator.len() / 8)?;
                text.extend_from_slice(separator);
            }
            self.append(&mut text, part)?;
        }
        Ok(text)
    }

    /// The content of a `char[]`, if the value is one.
    fn char_array(&mut self, value: &JValue) -> Completion<Option<Vec<u16>>> {
        if !self.is_array(value)? || self.class_of(value)? != "char[]" {
            return Ok(None);
        }
        self.cells(value)?.iter().map(JValue::char).collect::<Completion<_>>().map(Some)
    }

    /// What `append` and `valueOf` make of a value, which for a `char[]` is its content.
    fn printed(&mut self, value: &JValue) -> Completion<Vec<u16>> {
        match self.char_array(value)? {
            Some(units) => Ok(units),
            None => self.text_of(value),
        }
    }

    fn part_of_char_array(&mut self, array: &JValue, start: i32, count: i32) -> Completion<Option<Vec<u16>>> {
        let Some(units) = self.char_array(array)? else { return Ok(None) };
        let range = Indexed::Text.range(start, start.checked_add(count).unwrap_or(-1), units.len())?;
        Ok(Some(units[range].to_vec()))
    }
}

pub fn construct(jvm: &mut Interpreter, class: &str, arguments: &[JValue]) -> Completion<Option<JValue>> {
    if class == "java.util.StringJoiner" {
        return builders::new_joiner(jvm, class, arguments);
    }
    let is_string = class == crate::value::STRING;
    let units = match arguments {
        [] => Some(Vec::new()),
        [capacity] if !is_string && capacity.as_primitive().is_some() => {
            (capacity.int()? >= 0).then(Vec::new)
        }
        [array] if jvm.is_array(array)? => jvm.char_array(array)?,
        [text] => Some(jvm.sequence(text)?),
        [bytes, charset]
            if is_string && jvm.class_of(bytes)? == "byte[]" && charset.as_primitive().is_none() =>
        {
            charsets::decode(jvm, bytes, charset)?
        }
        [array, start, count] if is_string && jvm.class_of(array)? == "int[]" => {
            let codes = jvm.cells(array)?;
            let end = start.int()?.checked_add(count.int()?).unwrap_or(-1);
            let mut units = Vec::new();
            for code in &codes[Indexed::Text.range(start.int()?, end, codes.len())?] {
                units.extend(characters::code_point_units(code.int()?)?);
            }
            Some(units)
        }
        [array, start, count] => jvm.part_of_char_array(array, start.int()?, count.int()?)?,
        _ => None,
    };
    Ok(units.map(|units| {
        if is_string {
            JValue::Text(units.into(), jvm.scratch.fresh_identity())
        } else {
            jvm.scratch.make(class, Content::Characters(units))
        }
    }))
}
