//! `System.out` and `System.err`. What a call prints goes nowhere, like all else that it changes.

use super::LibraryCall;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Interpreter};
use crate::value::JValue;

pub const PRINT_STREAM: &str = "java.io.PrintStream";

pub fn standard_stream(jvm: &mut Interpreter, name: &str) -> Completion {
    if jvm.classes().may_redirect_output() {
        return Err(Abrupt::untold(format!(
            "this uses `System.{name}`, which the program may have replaced"
        )));
    }
    if let Some(stream) = jvm.scratch.static_field("java.lang.System", name) {
        return Ok(stream.clone());
    }
    let stream = jvm.scratch.make(PRINT_STREAM, Content::Cells(vec![JValue::Void]));
    jvm.scratch.remember_static("java.lang.System", name, stream.clone());
    Ok(stream)
}

methods! {
    /// The text is still worked out, since a `toString` or a format may throw.
    OUTPUT = fn print(jvm, call, own: &JValue) {
        "println" | "flush" [] => JValue::Void,
        "print" | "println" [JValue::Primitive(_) | JValue::Text(..)] => JValue::Void,
        "print" | "println" [object] if !object.is_null() => jvm.text_of(object).map(drop)?,
        "printf" | "format" [_, ..] => {
            let call = LibraryCall { name: "format", arguments: call.arguments };
            super::text::string_class(jvm, call)?.ok_or_else(|| Abrupt::unsupported("printf"))?;
            own.clone()
        },
    }
}
