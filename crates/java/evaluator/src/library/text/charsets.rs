//! Charsets, and turning text into the bytes of the three that every JDK has and most programs use.

use wavestep_model::Value;

use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::library::opaque;
use crate::primitive::Primitive;
use crate::value::JValue;

const CHARSET_TYPE: &str = "java.nio.charset.Charset";

/// Each one's name, its class, and the other names that `forName` is often given.
const STANDARD: [(&str, &str, &[&str]); 4] = [
    ("UTF-8", "sun.nio.cs.UTF_8", &["UTF8"]),
    ("UTF-16", "sun.nio.cs.UTF_16", &[]),
    ("US-ASCII", "sun.nio.cs.US_ASCII", &["ASCII"]),
    ("ISO-8859-1", "sun.nio.cs.ISO_8859_1", &["LATIN1"]),
];

/// None unless it is one of the standard ones.
pub fn charset_named(jvm: &mut Interpreter, given: &str) -> Completion<Option<JValue>> {
    let given = given.to_ascii_uppercase();
    let is_it =
        |(name, _, others): &&(&str, &str, &[&str])| *name == given || others.contains(&given.as_str());
    let Some(&(name, class, _)) = STANDARD.iter().find(is_it) else { return Ok(None) };
    if jvm.scratch.static_field(CHARSET_TYPE, name).is_none() {
        let made = jvm.make_with_parts(class, vec![JValue::Constant(name.into())])?;
        jvm.scratch.remember_static(CHARSET_TYPE, name, made);
    }
    Ok(jvm.scratch.static_field(CHARSET_TYPE, name).cloned())
}

/// A recording shows a charset by its name.
fn name_of(jvm: &mut Interpreter, charset: &JValue) -> Completion<String> {
    let name = match charset.non_null()? {
        JValue::Recorded(id) => jvm.recorded_cell(*id, 0)?.value,
        JValue::Text(..) => match charset_named(jvm, &charset.lossy_text()?)? {
            Some(named) => return name_of(jvm, &named),
            None => return Err(Abrupt::unsupported("Charset.forName")),
        },
        _ => jvm.export(charset)?,
    };
    match name {
        // In format 1 it is a label, as in `UTF_8#3`.
        Value::Symbol(name) if !name.contains('#') => Ok(name.to_string()),
        _ => Err(opaque(CHARSET_TYPE)),
    }
}

fn is_standard(jvm: &mut Interpreter, charset: &JValue) -> Completion<bool> {
    let name = name_of(jvm, charset)?;
    Ok(STANDARD.iter().any(|standard| standard.0 == name))
}

/// The greatest character of a charset that has one byte for each.
fn greatest_in(name: &str) -> Option<u16> {
    match name {
        "US-ASCII" => Some(0x7f),
        "ISO-8859-1" => Some(0xff),
        _ => None,
    }
}

pub fn can_encode(jvm: &mut Interpreter, charset: &JValue, unit: u16) -> Completion<bool> {
    match greatest_in(&name_of(jvm, charset)?) {
        Some(greatest) => Ok(unit <= greatest),
        None if is_standard(jvm, charset)? => Ok(char::from_u32(unit.into()).is_some()),
        None => Err(Abrupt::unsupported("canEncode")),
    }
}

/// `String.getBytes`, for text that the charset has all of.
pub fn encode(jvm: &mut Interpreter, text: &[u16], charset: &JValue) -> Completion {
    jvm.spend(text.len())?;
    let name = name_of(jvm, charset)?;
    let bytes = match greatest_in(&name) {
        Some(greatest) => text.iter().map(|&unit| (unit <= greatest).then_some(unit as u8)).collect(),
        None => String::from_utf16(text).ok().filter(|_| name == "UTF-8").map(String::into_bytes),
    };
    let bytes: Vec<u8> = bytes.ok_or_else(|| Abrupt::unsupported("getBytes"))?;
    jvm.make_array("byte", bytes.into_iter().map(|byte| Primitive::Byte(byte as i8).into()).collect())
}

/// `new String`, for bytes that are well formed.
pub fn decode(jvm: &mut Interpreter, bytes: &JValue, charset: &JValue) -> Completion<Option<Vec<u16>>> {
    let bytes = jvm.cells(bytes)?.iter().map(|byte| Ok(byte.int()? as u8)).collect::<Completion<Vec<_>>>()?;
    let name = name_of(jvm, charset)?;
    Ok(match greatest_in(&name) {
        Some(greatest) => {
            bytes.into_iter().map(|byte| Some(byte.into()).filter(|unit| *unit <= greatest)).collect()
        }
        None => {
            str::from_utf8(&bytes).ok().filter(|_| name == "UTF-8").map(|text| text.encode_utf16().collect())
        }
    })
}

methods! {
    CHARSET_CLASS = fn charset_class(jvm, call) {
        "forName" [name @ JValue::Text(..)] => {
            let Some(charset) = charset_named(jvm, &name.lossy_text()?)? else { return Ok(None) };
            charset
        },
        "isSupported" [name @ JValue::Text(..)] if charset_named(jvm, &name.lossy_text()?)?.is_some() => true,
    }
}

methods! {
    CHARSET = fn charset(jvm, call, own: &JValue) {
        "name" | "toString" [] => name_of(jvm, own)?,
        "displayName" [] if is_standard(jvm, own)? => name_of(jvm, own)?,
        "canEncode" [] if is_standard(jvm, own)? => true,
        "equals" [other] => {
            !other.is_null() && jvm.is_instance(other, CHARSET_TYPE)? && name_of(jvm, own)? == name_of(jvm, other)?
        },
        // Some charsets have no encoder.
        "newEncoder" [] if is_standard(jvm, own)? => {
            crate::library::references::new_holder(jvm, "java.nio.charset.CharsetEncoder", own.clone())
        },
    }
}
