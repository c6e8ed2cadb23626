//! `StringWriter`, and what a `Writer` of the program's inherits.

use crate::abrupt::{Abrupt, Completion, Indexed};
use crate::interpreter::{Content, Interpreter};
use crate::value::{JValue, STRING};

pub const STRING_WRITER: &str = "java.io.StringWriter";
pub const WRITER_CLASS: &str = "java.io.Writer";

pub fn new_writer(jvm: &mut Interpreter) -> Completion {
    let buffer = jvm.scratch.make("java.lang.StringBuffer", Content::Characters(Vec::new()));
    jvm.make_with_parts(STRING_WRITER, vec![buffer])
}

/// The text that one of the `write` methods is given.
fn written(jvm: &mut Interpreter, arguments: &[JValue]) -> Completion<Vec<u16>> {
    let [given, range @ ..] = arguments else { return Err(Abrupt::unsupported("write")) };
    let whole = match given.non_null()?.as_primitive() {
        Some(code) => vec![code.int() as u16],
        None => jvm.printed(given)?,
    };
    let [start, count] = range else { return Ok(whole) };
    let end = start.int()?.checked_add(count.int()?).unwrap_or(-1);
    // JDKs differ on which exception a bad range gives.
    let range =
        Indexed::List.range(start.int()?, end, whole.len()).map_err(|_| Abrupt::unsupported("write"))?;
    Ok(whole[range].to_vec())
}

/// Each `append` calls a `write`, which a subclass may have of its own.
fn append(jvm: &mut Interpreter, own: &JValue, value: &JValue) -> Completion {
    match value.as_primitive() {
        Some(unit) => jvm.call(own, "write", &["int"], "void", &[unit.into()])?,
        None => {
            let text = jvm.text_of(value)?;
            jvm.call(own, "write", &[STRING], "void", &[text.into()])?
        }
    };
    Ok(own.clone())
}

methods! {
    STRING_WRITER_METHODS = fn string_writer(jvm, call, own: &JValue) {
        "write" [given, ..] if !given.is_null() && jvm.class_of(own)? == STRING_WRITER => {
            let text = written(jvm, call.arguments)?;
            let buffer = jvm.part(own, "buf")?;
            super::builders::push(jvm, &buffer, &text).map(drop)?
        },
        "append" [value] => append(jvm, own, value)?,
        "getBuffer" [] => jvm.part(own, "buf")?,
        "toString" [] => {
            let buffer = jvm.part(own, "buf")?;
            jvm.characters(&buffer)?
        },
        "flush" | "close" [] => JValue::Void,
    }
}

methods! {
    WRITER = fn writer(jvm, call, own: &JValue) {
        "append" [value] => append(jvm, own, value)?,
        "write" [text @ JValue::Text(units, _)] => {
            jvm.call(own, "write", &[STRING, "int", "int"], "void", &[text.clone(), 0.into(), units.len().into()])?
        },
        // The JDK passes a longer array that it keeps, which only a careless subclass can tell.
        "write" [given, ..] => {
            let units = written(jvm, call.arguments)?;
            let array = if jvm.is_array(given)? {
                given.clone()
            } else {
                jvm.make_array("char", units.iter().map(|&unit| unit.into()).collect())?
            };
            jvm.call(own, "write", &["char[]", "int", "int"], "void", &[array, 0.into(), units.len().into()])?
        },
    }
}
