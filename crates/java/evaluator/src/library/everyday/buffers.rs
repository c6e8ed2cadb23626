//! The buffers of `java.nio`. Only one that is on the heap has elements in a recording.

use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::value::JValue;

fn remaining(jvm: &mut Interpreter, buffer: &JValue) -> Completion<i32> {
    Ok(jvm.int_part(buffer, "limit")?.saturating_sub(jvm.int_part(buffer, "position")?).max(0))
}

fn element(jvm: &mut Interpreter, buffer: &JValue, index: i32) -> Completion {
    if !(0..jvm.int_part(buffer, "limit")?).contains(&index) {
        return Err(Abrupt::Raised(
            "java.lang.IndexOutOfBoundsException",
            format!("{index} is out of range"),
        ));
    }
    let array = jvm.part(buffer, "array")?;
    let offset = jvm.int_part(buffer, "offset")?;
    jvm.element(&array, offset.saturating_add(index))
}

/// The class of one that can be changed is named as in `HeapByteBuffer`, and that of a read-only one has an `R` more.
fn has_array(class: &str) -> bool {
    class.starts_with("java.nio.Heap") && class.ends_with("Buffer")
}

methods! {
    BUFFER = fn buffer(jvm, call, own: &JValue, class: &str) {
        "remaining" [] => remaining(jvm, own)?,
        "length" [] if class.contains("CharBuffer") => remaining(jvm, own)?,
        "hasRemaining" [] => remaining(jvm, own)? > 0,
        "hasArray" [] => has_array(class),
        "isDirect" [] if !class.contains("As") => class.starts_with("java.nio.Direct"),
        "array" [] if has_array(class) => jvm.part(own, "array")?,
        "arrayOffset" [] if has_array(class) => jvm.int_part(own, "offset")?,
        "get" [index] if index.as_primitive().is_some() => element(jvm, own, index.int()?)?,
        "get" [] if remaining(jvm, own)? > 0 => {
            let position = jvm.int_part(own, "position")?;
            jvm.set_part(own, "position", position.saturating_add(1))?;
            element(jvm, own, position)?
        },
        "toString" [] if class.contains("CharBuffer") => {
            let indices = jvm.int_part(own, "position")?..jvm.int_part(own, "limit")?;
            jvm.spend(4 * indices.len())?;
            indices.map(|index| element(jvm, own, index)?.char()).collect::<Completion<Vec<u16>>>()?
        },
    }
}
