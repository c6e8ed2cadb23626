//! The methods of the everyday values that a recording shows by their contents.

mod addresses;
mod buffers;
mod futures;
mod paths;
mod times;

pub use self::times::{DATE_CLASS, calendar_constant, constant_locale, construct};
use super::LibraryCall;
use crate::abrupt::Completion;
use crate::interpreter::Interpreter;
use crate::value::JValue;

pub const TABLES: &[&[&str]] = &[
    addresses::URI,
    addresses::URL,
    buffers::BUFFER,
    futures::FUTURE,
    paths::FILE,
    paths::PATH,
    times::CALENDAR,
    times::DATE,
    times::LOCALE,
];

/// For each class, the methods that only give one of its cells. A cell with `!` before its name is a primitive.
const GETTERS: &[(&str, &[(&str, &str)])] = &[
    ("java.io.File", &[("getPath", "path"), ("toString", "path")]),
    ("java.lang.Module", &[("getName", "name")]),
    (
        "java.lang.StackTraceElement",
        &[
            ("getClassName", "className"),
            ("getMethodName", "methodName"),
            ("getFileName", "fileName"),
            ("getLineNumber", "!lineNumber"),
        ],
    ),
    ("java.lang.Thread", &[("getName", "name")]),
    ("java.lang.ThreadGroup", &[("getName", "name")]),
    ("java.net.InetAddress", &[("getHostAddress", "hostAddress")]),
    ("java.net.InetSocketAddress", &[("getAddress", "address"), ("getPort", "!port")]),
    (
        "java.net.URI",
        &[
            ("getScheme", "scheme"),
            ("getRawAuthority", "authority"),
            ("getRawUserInfo", "userInfo"),
            ("getHost", "host"),
            ("getPort", "!port"),
            ("getRawPath", "path"),
            ("getRawQuery", "query"),
            ("getRawFragment", "fragment"),
        ],
    ),
    (
        "java.net.URL",
        &[
            ("getProtocol", "protocol"),
            ("getAuthority", "authority"),
            ("getUserInfo", "userInfo"),
            ("getHost", "host"),
            ("getPort", "!port"),
            ("getPath", "path"),
            ("getQuery", "query"),
            ("getRef", "ref"),
        ],
    ),
    ("java.nio.Buffer", &[("position", "!position"), ("limit", "!limit"), ("capacity", "!capacity")]),
    ("java.nio.file.Path", &[("toString", "path")]),
    ("java.sql.Timestamp", &[("getNanos", "!nanos")]),
    ("java.text.ParsePosition", &[("getIndex", "!index"), ("getErrorIndex", "!errorIndex")]),
    ("java.util.Date", &[("getTime", "!time")]),
    (
        "java.util.Locale",
        &[
            ("getLanguage", "language"),
            ("getScript", "script"),
            ("getCountry", "country"),
            ("getVariant", "variant"),
        ],
    ),
    ("java.util.logging.Logger", &[("getName", "name")]),
    ("java.util.regex.Pattern", &[("pattern", "pattern"), ("toString", "pattern")]),
];

/// Classes, and the methods that give just the text that their objects show as.
const SHOWN_TEXTS: &[(&str, &[&str])] =
    &[("java.util.TimeZone", &["getID"]), ("java.util.Currency", &["getCurrencyCode", "toString"])];

pub fn has_getter_named(name: &str) -> bool {
    GETTERS.iter().flat_map(|(_, getters)| *getters).any(|(method, _)| *method == name)
        || SHOWN_TEXTS.iter().any(|(_, methods)| methods.contains(&name))
}

/// `base` is the class of the JDK's that the receiver is or extends.
pub fn getter(
    jvm: &mut Interpreter,
    call: LibraryCall,
    own: &JValue,
    base: &str,
) -> Completion<Option<JValue>> {
    if !call.arguments.is_empty() {
        return Ok(None);
    }
    let classes = jvm.classes();
    for (class, getters) in GETTERS {
        if let Some((_, cell)) = getters.iter().find(|(method, _)| *method == call.name)
            && classes.extends(base, class)
        {
            return match cell.strip_prefix('!') {
                Some(primitive) => jvm.primitive_part(own, primitive).map(Some),
                None => jvm.part(own, cell).map(Some),
            };
        }
    }
    if SHOWN_TEXTS.iter().any(|(class, methods)| methods.contains(&call.name) && classes.extends(base, class))
    {
        return shown_text(jvm, own).map(|text| Some(text.into()));
    }
    Ok(None)
}

/// The text that an object shows as, unless that is only its class and its number.
fn shown_text(jvm: &mut Interpreter, own: &JValue) -> Completion<String> {
    match (jvm.symbol_part(own, "value")?.as_str(), own) {
        (text, JValue::Recorded(id)) if text.ends_with(&format!("#{}", id.0)) => {
            Err(super::opaque(&jvm.class_of(own)?))
        }
        ("\"\"", _) => Ok(String::new()),
        (text, _) => Ok(text.into()),
    }
}

/// None if it is no such value, or has no such method here.
pub fn call(
    jvm: &mut Interpreter,
    call: LibraryCall,
    own: &JValue,
    base: &str,
) -> Completion<Option<JValue>> {
    let classes = jvm.classes();
    let extends = |above| classes.extends(base, above);
    match base {
        "java.io.File" => paths::file(jvm, call, own),
        paths::UNIX_PATH => paths::path(jvm, call, own),
        "java.net.URI" => addresses::uri(jvm, call, own),
        "java.net.URL" => addresses::url(jvm, call, own),
        "java.util.Date" | "java.sql.Date" | "java.sql.Time" => times::date(jvm, call, own),
        "java.util.GregorianCalendar" => times::calendar(jvm, call, own),
        "java.util.Locale" => times::locale(jvm, call, own),
        "java.text.ParsePosition" if call.name == "setIndex" && call.arguments.len() == 1 => {
            Ok(Some(jvm.set_part(own, "index", call.arguments[0].int()?)?.into()))
        }
        // A subclass's `isDone` may throw.
        futures::COMPLETABLE => futures::future(jvm, call, own, base),
        _ if extends("java.util.concurrent.FutureTask") || extends(futures::FORK_JOIN_TASK) => {
            futures::future(jvm, call, own, base)
        }
        _ if extends("java.nio.Buffer") => buffers::buffer(jvm, call, own, base),
        _ => Ok(None),
    }
}
