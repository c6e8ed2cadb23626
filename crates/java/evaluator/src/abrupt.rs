//! The ways in which an evaluation ends with no value. The language's specification calls that abrupt completion.

use std::borrow::Cow;

use wavestep_expressions::Fault;

use crate::value::JValue;

pub type Completion<T = JValue> = Result<T, Abrupt>;

#[derive(Debug)]
pub enum Abrupt {
    Thrown(JValue),
    /// The JVM or its library would throw an exception of this class. Its message differs between JDKs, so the text
    /// is only for the user.
    Raised(&'static str, String),
    /// No Java code can catch this.
    Fault(Fault),
}

impl From<Fault> for Abrupt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<wavestep_trace::Error> for Abrupt {
    fn from(error: wavestep_trace::Error) -> Self {
        Self::Fault(error.into())
    }
}

impl Abrupt {
    /// The recording does not tell. The reason follows "unknown, because".
    pub fn untold(reason: impl Into<Cow<'static, str>>) -> Self {
        Fault::Untold(reason.into()).into()
    }

    pub fn declined(message: impl Into<String>) -> Self {
        Fault::Declined(message.into()).into()
    }

    /// Only a JVM could work this out.
    pub fn unsupported(what: &str) -> Self {
        Fault::NeedsProgram(what.into()).into()
    }

    /// `javac` would refuse the expression.
    pub fn invalid(message: impl Into<String>) -> Self {
        Fault::Invalid(message.into()).into()
    }

    /// For what a JVM's verifier would have refused.
    pub fn damaged() -> Self {
        Self::declined("the code in the recording is damaged, or does not fit its objects")
    }

    /// For a failure in a typed lambda, which the method that called it may catch.
    pub fn catchable(self) -> Self {
        match self {
            Self::Fault(fault @ Fault::BadIndex(..)) => Indexed::Array.exception(fault.to_string()),
            Self::Fault(Fault::DivisionByZero) => Self::arithmetic("/ by zero"),
            Self::Fault(Fault::Operand(_, "null")) => Self::null_pointer(),
            other => other,
        }
    }

    pub fn null_pointer() -> Self {
        Self::Raised("java.lang.NullPointerException", String::new())
    }

    pub fn arithmetic(detail: &str) -> Self {
        Self::Raised("java.lang.ArithmeticException", detail.into())
    }

    pub fn illegal_argument(detail: &str) -> Self {
        Self::Raised("java.lang.IllegalArgumentException", detail.into())
    }

    pub fn illegal_state(detail: &str) -> Self {
        Self::Raised("java.lang.IllegalStateException", detail.into())
    }

    pub fn no_such_element() -> Self {
        Self::Raised("java.util.NoSuchElementException", String::new())
    }

    pub fn class_cast(found: &str, wanted: &str) -> Self {
        Self::Raised("java.lang.ClassCastException", format!("{found} is not a {wanted}"))
    }
}

/// What is being indexed, which decides the exception for an index that is out of range.
#[derive(Clone, Copy)]
pub enum Indexed {
    Array,
    Text,
    List,
}

impl Indexed {
    fn exception(self, detail: String) -> Abrupt {
        let class = match self {
            Self::Array => "java.lang.ArrayIndexOutOfBoundsException",
            Self::Text => "java.lang.StringIndexOutOfBoundsException",
            Self::List => "java.lang.IndexOutOfBoundsException",
        };
        Abrupt::Raised(class, detail)
    }

    pub fn index(self, index: i32, length: usize) -> Completion<usize> {
        match usize::try_from(index) {
            Ok(position) if position < length => Ok(position),
            _ => Err(self.exception(Fault::BadIndex(index.into(), length).to_string())),
        }
    }

    pub fn range(self, start: i32, end: i32, length: usize) -> Completion<std::ops::Range<usize>> {
        match (usize::try_from(start), usize::try_from(end)) {
            (Ok(start), Ok(end)) if start <= end && end <= length => Ok(start..end),
            _ => Err(self.exception(format!("{start} to {end} is out of range for a length of {length}"))),
        }
    }
}
