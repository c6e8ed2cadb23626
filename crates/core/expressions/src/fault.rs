//! Why an expression has no value. A search meets these at most steps, so making a common one allocates nothing.

use std::borrow::Cow;

use wavestep_model::{ArcStr, Value};

use crate::format_plain;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Syntax(String),
    /// A name that cannot be tied to one variable. The text has the whole message.
    #[error("{0}")]
    Name(String),
    #[error("no variable named `{0}` is visible here")]
    Unbound(ArcStr),
    #[error("`{0}` has not been assigned yet")]
    Unassigned(ArcStr),
    #[error("`{0}` has no value here, because its function is not running")]
    NotRunning(ArcStr),
    #[error("a value that this needs is unknown at this step")]
    Unknown,
    /// The value depends on something that the recording does not tell. The text says what.
    #[error("unknown, because {0}")]
    Untold(Cow<'static, str>),
    /// Working it out would take what an expression may not do or have. The text has the whole message.
    #[error("{0}")]
    Declined(String),
    /// The program would throw this.
    #[error("it would throw {0}")]
    Throws(String),
    /// The language has no such operation on these values. The text has the whole message.
    #[error("{0}")]
    Invalid(String),
    /// The program would fail on these values, as on an overflow. The text has the whole message.
    #[error("{0}")]
    Fails(String),
    #[error("index {0} is out of range for a length of {1}")]
    BadIndex(i64, usize),
    #[error("there is no key {}", format_plain(.0, &Default::default()))]
    NoKey(Value),
    #[error("there is no field `{0}`")]
    NoField(ArcStr),
    #[error("`{0}` cannot be applied to {1}")]
    Operand(&'static str, &'static str),
    #[error("`{0}` cannot be applied to {1} and {2}")]
    Operands(&'static str, &'static str, &'static str),
    #[error("division by zero")]
    DivisionByZero,
    #[error("`{0}` would have to run the program")]
    NeedsProgram(ArcStr),
    #[error(
        "no method or function named `{0}` is known; if it is a library's, it would have to run the program"
    )]
    NoMethod(ArcStr),
    #[error(transparent)]
    Trace(Box<wavestep_trace::Error>),
}

impl From<wavestep_trace::Error> for Fault {
    fn from(error: wavestep_trace::Error) -> Self {
        Self::Trace(Box::new(error))
    }
}

impl Fault {
    /// Whether the expression has a value in the program, or may have, that cannot be told from the recording.
    pub fn is_unknown(&self) -> bool {
        matches!(
            self,
            Self::Unknown | Self::Untold(_) | Self::Declined(_) | Self::NeedsProgram(_) | Self::NoMethod(_)
        )
    }

    /// Whether an operation does not apply to its operands' types. A null fits any type.
    pub(crate) fn is_type_error(&self) -> bool {
        let has_type = |kind: &str| !matches!(kind, "null" | "None" | "nothing" | "the first step");
        match self {
            Self::Invalid(_) | Self::NoField(_) => true,
            Self::Operand(_, kind) => has_type(kind),
            Self::Operands(_, left, right) => has_type(left) && has_type(right),
            _ => false,
        }
    }

    /// Passes on a damaged recording, and turns every other fault into "no value".
    pub fn tolerate<T>(result: Result<T, Self>) -> wavestep_trace::Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Self::Trace(error)) => Err(*error),
            Err(_) => Ok(None),
        }
    }
}

/// A value's kind, as in a sentence.
pub fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Absent => "nothing",
        Value::Unknown => "an unknown value",
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Int(_) | Value::Long(_) | Value::Float(_) | Value::Double(_) | Value::Decimal(_) => "a number",
        Value::Char(_) => "a character",
        Value::Text(_) => "a string",
        Value::Symbol(_) => "a constant",
        Value::Object(_) => "an object",
    }
}
