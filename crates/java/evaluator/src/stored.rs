//! What a JVM's recording holds for the evaluator. `docs/format.md` describes it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use wavestep_java_common::layouts::source_name;
use wavestep_model::{Code, TypeId, Value};

pub(crate) const CLASS: &str = "class";
pub(crate) const ALTERED_CLASS: &str = "altered class";
pub(crate) const CLASS_FACTS: &str = "class facts";
pub(crate) const LAMBDA: &str = "lambda";
pub(crate) const JVM: &str = "jvm";

/// What the results of the JDK's methods depend on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JvmFacts {
    /// 8, 17, 25. It is 0 if that is not known.
    pub release: u32,
    /// The default locale, as in `en_US`. It is empty if that is not known, or if formatting has another.
    pub locale: String,
    pub line_separator: String,
    /// Whether it was seen through JDWP, which declares a class's functions and statics only as it meets them.
    pub is_live: bool,
    /// Whether the program ran for a while before the recording started.
    pub starts_late: bool,
}

impl JvmFacts {
    /// `version` is as the JVM gives it: `1.8`, `17`, `25.0.1`.
    pub fn release_of(version: &str) -> u32 {
        let number = version.strip_prefix("1.").unwrap_or(version);
        number.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse().ok()).unwrap_or(0)
    }

    pub fn to_code(&self) -> Code {
        let content = serde_json::to_string(self).unwrap_or_default();
        Code { kind: JVM.into(), name: String::new(), content: content.into() }
    }
}

/// What the objects of one lambda or method reference do. Names and descriptors are as a class file has them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredLambda {
    /// The name of the interface's method.
    pub method: String,
    /// The descriptor of the `invokedynamic`, which takes what is captured and gives the interface.
    pub factory: String,
    /// The kind of the handle of its body, and then that method.
    pub kind: u8,
    pub owner: String,
    pub name: String,
    pub descriptor: String,
}

impl StoredLambda {
    pub fn to_code(&self, type_id: TypeId) -> Code {
        let content = serde_json::to_string(self).unwrap_or_default();
        Code { kind: LAMBDA.into(), name: type_id.0.to_string(), content: content.into() }
    }
}

/// What a `Class` object that the program held says of its class.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ClassFacts {
    /// The object's identity hash.
    pub hash: i32,
    pub modifiers: i32,
    pub superclass: Option<String>,
    pub interfaces: Vec<String>,
}

impl ClassFacts {
    /// The values are the class's name, and then those of the fields above.
    pub fn code_of(values: &[Value]) -> Option<Code> {
        let [Value::Text(name), Value::Int(hash), Value::Int(modifiers), superclass, interfaces @ ..] =
            values
        else {
            return None;
        };
        let text = |value: &Value| if let Value::Text(text) = value { Some(text.to_string()) } else { None };
        let interfaces = interfaces.iter().map(text).collect::<Option<_>>()?;
        let facts = Self { hash: *hash, modifiers: *modifiers, superclass: text(superclass), interfaces };
        let content = serde_json::to_string(&facts).ok()?;
        Some(Code { kind: CLASS_FACTS.into(), name: source_name(name), content: content.into() })
    }
}

/// A class file. `name` is as in `com.acme.Bank$Account`.
pub fn class(name: &str, bytes: &[u8]) -> Code {
    Code { kind: CLASS.into(), name: name.into(), content: STANDARD.encode(bytes).into() }
}

/// Says that a class did not run as its file has it, or ran unseen, so that its file must not be used.
pub fn altered_class(name: &str) -> Code {
    Code { kind: ALTERED_CLASS.into(), name: name.into(), content: "".into() }
}

pub(crate) fn class_bytes(code: &Code) -> Option<Vec<u8>> {
    STANDARD.decode(&*code.content).ok()
}
