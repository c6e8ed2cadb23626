//! `StringBuilder`, `StringBuffer` and `StringJoiner`.

use super::characters::{code_point_units, code_points};
use super::strings::{compare, string};
use crate::abrupt::{Abrupt, Completion, Indexed};
use crate::interpreter::{Content, Holds, Interpreter};
use crate::primitive::PrimitiveType;
use crate::value::JValue;

fn length(jvm: &mut Interpreter, builder: &JValue) -> Completion<usize> {
    match jvm.scratch.content(builder) {
        Some(Content::Characters(units)) => Ok(units.len()),
        _ => jvm.length(builder),
    }
}

fn char_at(jvm: &mut Interpreter, builder: &JValue, index: i32) -> Completion {
    let position = Indexed::Text.index(index, length(jvm, builder)?)?;
    match jvm.scratch.content(builder) {
        Some(Content::Characters(units)) => Ok(units[position].into()),
        _ => jvm.cell(builder, position, Holds::Primitive(PrimitiveType::Char)),
    }
}

/// Puts text in place of a range, whose end may be past the builder's. Returns the builder.
fn splice(jvm: &mut Interpreter, builder: &JValue, start: i32, end: i32, text: &[u16]) -> Completion {
    if let (None, &JValue::Recorded(id)) = (jvm.scratch.content(builder), builder) {
        let content = Content::Characters(jvm.characters(builder)?);
        let class = jvm.class_of(builder)?;
        jvm.scratch.copy(id, class, content);
    }
    let length = length(jvm, builder)?;
    let range = Indexed::Text.range(start, end.min(length as i32), length)?;
    jvm.spend((text.len() + length - range.end) / 8)?;
    let Some(Content::Characters(units)) = jvm.scratch.content_mut(builder) else {
        return Err(Abrupt::damaged());
    };
    units.splice(range, text.iter().copied());
    Ok(builder.clone())
}

pub fn push(jvm: &mut Interpreter, builder: &JValue, text: &[u16]) -> Completion {
    let end = length(jvm, builder)? as i32;
    splice(jvm, builder, end, end, text)
}

methods! {
    BUILDER = fn builder(jvm, call, own: &JValue) {
        "length" [] => length(jvm, own)?,
        "isEmpty" [] => length(jvm, own)? == 0,
        "charAt" [index] => char_at(jvm, own, index.int()?)?,
        "toString" | "substring" | "subSequence" | "getChars" | "indexOf" | "lastIndexOf" | "chars" | "codePointAt" [..] => {
            let units = jvm.characters(own)?;
            let Some(result) = string(jvm, call, &units)? else { return Ok(None) };
            result
        },
        "compareTo" [other] => compare(&jvm.characters(own)?, &jvm.sequence(other)?),
        "append" [value] => {
            let text = jvm.printed(value)?;
            push(jvm, own, &text)?
        },
        "append" [value, start, end] if !value.is_null() && !jvm.is_array(value)? => {
            let text = jvm.sequence(value)?;
            push(jvm, own, &text[Indexed::List.range(start.int()?, end.int()?, text.len())?])?
        },
        "append" [array, start, count] if !array.is_null() => {
            // JDKs differ on which exception a bad range gives.
            let Ok(Some(text)) = jvm.part_of_char_array(array, start.int()?, count.int()?) else { return Ok(None) };
            push(jvm, own, &text)?
        },
        "appendCodePoint" [code] => push(jvm, own, &code_point_units(code.int()?)?)?,
        "insert" [place, value] => {
            let text = jvm.printed(value)?;
            splice(jvm, own, place.int()?, place.int()?, &text)?
        },
        "delete" [start, end] => splice(jvm, own, start.int()?, end.int()?, &[])?,
        "replace" [start, end, text] => splice(jvm, own, start.int()?, end.int()?, text.text()?)?,
        "deleteCharAt" [index] => {
            char_at(jvm, own, index.int()?)?;
            splice(jvm, own, index.int()?, index.int()? + 1, &[])?
        },
        "setCharAt" [index, unit] => {
            char_at(jvm, own, index.int()?)?;
            splice(jvm, own, index.int()?, index.int()? + 1, &[unit.char()?]).map(drop)?
        },
        "setLength" [wanted] if wanted.int()? <= length(jvm, own)? as i32 => {
            splice(jvm, own, wanted.int()?, i32::MAX, &[]).map(drop)?
        },
        "reverse" [] => {
            let mut reversed = Vec::new();
            for code in code_points(&jvm.characters(own)?).collect::<Vec<_>>().into_iter().rev() {
                reversed.extend(code_point_units(code as i32)?);
            }
            splice(jvm, own, 0, i32::MAX, &reversed)?
        },
    }
}

/// Its cells are the separator, the prefix and the suffix, and then what was added.
pub fn new_joiner(jvm: &mut Interpreter, class: &str, arguments: &[JValue]) -> Completion<Option<JValue>> {
    let mut cells = Vec::new();
    for argument in arguments {
        cells.push(jvm.sequence(argument)?.into());
    }
    cells.resize(3, "".into());
    Ok(Some(jvm.scratch.make(class, Content::Cells(cells))))
}

methods! {
    JOINER = fn joiner(jvm, call, own: &JValue) {
        "add" [part] if matches!(own, JValue::Made(_)) => {
            let text = jvm.text_of(part)?;
            if let Some(Content::Cells(cells)) = jvm.scratch.content_mut(own) {
                cells.push(text.into());
            }
            own.clone()
        },
        "toString" [] if matches!(own, JValue::Made(_)) => {
            let [separator, prefix, suffix, parts @ ..] = &jvm.cells(own)?[..] else { return Ok(None) };
            [&prefix.text()?[..], &jvm.join(parts, separator.text()?)?, suffix.text()?].concat()
        },
    }
}
