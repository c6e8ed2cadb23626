//! Exceptions. Their first two cells are the message and the cause.

use crate::abrupt::Completion;
use crate::interpreter::{Content, Holds, Interpreter};
use crate::value::{JValue, STRING};

const MESSAGE: usize = 0;
const CAUSE: usize = 1;

/// Whether it is one of the JDK's exceptions that add nothing to `Throwable`.
pub fn is_plain(jvm: &mut Interpreter, class: &str) -> bool {
    crate::classes::is_listed(class) && jvm.classes().extends(class, "java.lang.Throwable")
}

/// An exception that the JVM or its library made, with a message that is not known.
pub fn raised(jvm: &mut Interpreter, class: &str) -> JValue {
    jvm.scratch.make(class, Content::Cells(vec![JValue::Void, JValue::Null]))
}

pub fn initialise(
    jvm: &mut Interpreter,
    exception: &JValue,
    base: &str,
    arguments: &[JValue],
) -> Completion<Option<JValue>> {
    let (message, cause) = match arguments {
        [] => (JValue::Null, JValue::Null),
        [JValue::Null] if base == "java.lang.AssertionError" => ("null".into(), JValue::Null),
        [message @ (JValue::Text(..) | JValue::Null)] => (message.clone(), JValue::Null),
        [message @ (JValue::Text(..) | JValue::Null), cause] => (message.clone(), cause.clone()),
        [cause] if jvm.is_instance(cause, "java.lang.Throwable")? => {
            (jvm.text_of(cause)?.into(), cause.clone())
        }
        _ => return Ok(None),
    };
    jvm.set_cell(exception, MESSAGE, message)?;
    jvm.set_cell(exception, CAUSE, cause)?;
    Ok(Some(JValue::Void))
}

/// Elsewhere in the JDK, some exceptions word their messages from fields that are not recorded.
fn is_ordinary(base: &str) -> bool {
    const WORDED: [&str; 4] =
        ["WriteAbortedException", "ServerCloneException", "RemoteException", "SQLWarning"];
    let package = base.rsplit_once('.').map_or("", |(package, _)| package);
    ["java.lang", "java.util", "java.io", "java.nio", "java.net", "java.time", "java.text", "java.sql"]
        .iter()
        .any(|start| package.starts_with(start))
        && !WORDED.iter().any(|name| base.ends_with(name))
}

methods! {
    THROWABLE = fn throwable(jvm, call, exception: &JValue, base: &str) {
        "getMessage" [] if is_ordinary(base) => jvm.cell(exception, MESSAGE, Holds::Reference)?,
        "getLocalizedMessage" [] => jvm.call(exception, "getMessage", &[], STRING, &[])?,
        "getCause" [] if is_ordinary(base) => jvm.cell(exception, CAUSE, Holds::Reference)?,
        "toString" [] if is_ordinary(base) => {
            let mut text: Vec<u16> = jvm.class_of(exception)?.encode_utf16().collect();
            let message = jvm.call(exception, "getLocalizedMessage", &[], STRING, &[])?;
            if !message.is_null() {
                text.extend(": ".encode_utf16());
                jvm.append(&mut text, &message)?;
            }
            text
        },
    }
}
