//! The methods of `File` and `Path` that only look at the name, on systems that separate its parts with a slash.

use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::value::JValue;

pub const UNIX_PATH: &str = "sun.nio.fs.UnixPath";

fn name_of(jvm: &mut Interpreter, own: &JValue) -> Completion<String> {
    let name = jvm.part(own, "path")?.lossy_text()?;
    if jvm.classes().facts.line_separator == "\n" || jvm.class_of(own)? == UNIX_PATH {
        Ok(name)
    } else {
        Err(Abrupt::untold(
            "the recording does not tell how the program's system separates the parts of a path",
        ))
    }
}

fn parent(name: &str) -> Option<&str> {
    match name.rsplit_once('/')? {
        (_, "") => None,
        ("", _) => Some("/"),
        (parent, _) => Some(parent),
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// Null if there is no name.
fn make(jvm: &mut Interpreter, class: &str, name: Option<&str>) -> Completion {
    let Some(name) = name else { return Ok(JValue::Null) };
    let shown = if name.is_empty() { "\"\"" } else { name };
    jvm.make_with_parts(class, vec![JValue::Constant(shown.into()), name.into()])
}

methods! {
    FILE = fn file(jvm, call, own: &JValue) {
        "getName" [] => last_part(&name_of(jvm, own)?),
        "getParent" [] => parent(&name_of(jvm, own)?).map(JValue::from),
        "getParentFile" [] if jvm.class_of(own)? == "java.io.File" => {
            let name = name_of(jvm, own)?;
            make(jvm, "java.io.File", parent(&name))?
        },
        "isAbsolute" [] => name_of(jvm, own)?.starts_with('/'),
    }
}

/// The empty path has one part, which is empty.
fn parts(name: &str) -> Vec<&str> {
    if name == "/" { Vec::new() } else { name.trim_start_matches('/').split('/').collect() }
}

/// A string as a path, unless the JDK would tidy it, or it depends on the system's encoding.
fn other_name(jvm: &mut Interpreter, other: &JValue) -> Completion<String> {
    let JValue::Text(..) = other else { return name_of(jvm, other.non_null()?) };
    let name = other.lossy_text()?;
    let is_tidy = name == "/" || !(name.contains("//") || name.ends_with('/'));
    if is_tidy && name.is_ascii() && !name.contains('\0') {
        Ok(name)
    } else {
        Err(Abrupt::unsupported("Path.of"))
    }
}

fn resolved(own: &str, other: &str) -> String {
    if own.is_empty() || other.starts_with('/') {
        other.into()
    } else if other.is_empty() {
        own.into()
    } else {
        format!("{}/{other}", own.trim_end_matches('/'))
    }
}

methods! {
    PATH = fn path(jvm, call, own: &JValue) {
        "getFileName" [] => {
            let name = name_of(jvm, own)?;
            make(jvm, UNIX_PATH, parts(&name).last().copied())?
        },
        "getParent" [] => {
            let name = name_of(jvm, own)?;
            make(jvm, UNIX_PATH, parent(&name))?
        },
        "getNameCount" [] => parts(&name_of(jvm, own)?).len(),
        "getName" [index] => {
            let name = name_of(jvm, own)?;
            let part = parts(&name).get(index.int()? as usize).copied();
            make(jvm, UNIX_PATH, Some(part.ok_or_else(|| Abrupt::illegal_argument("the path has no such part"))?))?
        },
        "isAbsolute" [] => name_of(jvm, own)?.starts_with('/'),
        "resolve" [other] => {
            let name = resolved(&name_of(jvm, own)?, &other_name(jvm, other)?);
            make(jvm, UNIX_PATH, Some(&name))?
        },
        "toFile" [] => {
            let name = name_of(jvm, own)?;
            make(jvm, "java.io.File", Some(&name))?
        },
        "equals" [other] => jvm.has_equal_parts(own, other, &["path"])?,
    }
}
