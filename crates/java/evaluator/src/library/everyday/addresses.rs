//! `URI` and `URL`.

use super::shown_text;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::Interpreter;
use crate::value::JValue;

/// A part with no escapes in it is the same decoded.
fn decoded(jvm: &mut Interpreter, uri: &JValue, method: &str) -> Completion {
    let (initial, rest) = method.trim_start_matches("get").split_at(1);
    let part = jvm.part(uri, &(initial.to_lowercase() + rest))?;
    if !part.is_null() && part.lossy_text()?.contains('%') {
        Err(Abrupt::unsupported(method))
    } else {
        Ok(part)
    }
}

methods! {
    URI = fn uri(jvm, call, own: &JValue) {
        "toString" [] => {
            jvm.part(own, "scheme")?;
            match jvm.symbol_part(own, "value")?.as_str() {
                "\"\"" => "",
                text => text,
            }.to_string()
        },
        "getAuthority" | "getUserInfo" | "getPath" | "getQuery" | "getFragment" [] => decoded(jvm, own, call.name)?,
        "isAbsolute" [] => !jvm.part(own, "scheme")?.is_null(),
        "isOpaque" [] => jvm.part(own, "path")?.is_null(),
    }
}

methods! {
    URL = fn url(jvm, call, own: &JValue) {
        "toString" | "toExternalForm" [] if jvm.part(own, "<isUsual>")?.boolean()? => shown_text(jvm, own)?,
        "getFile" [] if jvm.part(own, "<isUsual>")?.boolean()? => {
            let path = jvm.part(own, "path")?;
            match jvm.part(own, "query")? {
                JValue::Null => path,
                query => jvm.join(&[path, query], &[b'?'.into()])?.into(),
            }
        },
    }
}
