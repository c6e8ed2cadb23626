//! What a variable, field or element can hold, in any language.

use std::hash::{Hash, Hasher};

use crate::{ArcStr, Moment, ObjectId};

/// Longer text should be recorded once, as an object of [`Shape::Scalar`](crate::Shape::Scalar),
/// because a [`Value::Text`] is copied into the recording each time it is written.
pub const LONGEST_INLINE_TEXT: usize = 64;

/// A value as a reader sees it.
pub type Value = ValueOf<ArcStr>;

/// A value as a target hands it to the recorder: it borrows its text, so recording allocates nothing.
pub type Datum<'a> = ValueOf<&'a str>;

/// Equality is identity of representation: `NaN` equals itself, and `1` differs from `1.0`.
#[derive(Clone, Copy, Debug, Default)]
pub enum ValueOf<T> {
    /// No value: a variable before its first write, or the result of a function that has none.
    #[default]
    Absent,
    /// There is a value, but the recorder could not see it.
    Unknown,
    Null,
    Bool(bool),
    /// An integer whose arithmetic wraps at 32 bits.
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// A code point, or half of a surrogate pair.
    Char(u32),
    Text(T),
    /// An exact number in decimal digits, such as `1.50`.
    Decimal(T),
    /// Shown as it is, without quotes: an enum constant, a date, a function.
    Symbol(T),
    Object(ObjectId),
}

impl<T> ValueOf<T> {
    /// The same value with its text held another way.
    #[inline(always)]
    pub fn map_text<'a, U>(&'a self, convert: impl FnOnce(&'a T) -> U) -> ValueOf<U> {
        match *self {
            Self::Absent => ValueOf::Absent,
            Self::Unknown => ValueOf::Unknown,
            Self::Null => ValueOf::Null,
            Self::Bool(value) => ValueOf::Bool(value),
            Self::Int(value) => ValueOf::Int(value),
            Self::Long(value) => ValueOf::Long(value),
            Self::Float(value) => ValueOf::Float(value),
            Self::Double(value) => ValueOf::Double(value),
            Self::Char(value) => ValueOf::Char(value),
            Self::Text(ref text) => ValueOf::Text(convert(text)),
            Self::Decimal(ref text) => ValueOf::Decimal(convert(text)),
            Self::Symbol(ref text) => ValueOf::Symbol(convert(text)),
            Self::Object(id) => ValueOf::Object(id),
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    fn identity(&self) -> (std::mem::Discriminant<Self>, u64, Option<&T>) {
        let (bits, text) = match self {
            Self::Absent | Self::Unknown | Self::Null => (0, None),
            Self::Bool(value) => (u64::from(*value), None),
            Self::Int(value) => (*value as u64, None),
            Self::Long(value) => (*value as u64, None),
            Self::Float(value) => (value.to_bits().into(), None),
            Self::Double(value) => (value.to_bits(), None),
            Self::Char(value) => (u64::from(*value), None),
            Self::Text(text) | Self::Decimal(text) | Self::Symbol(text) => (0, Some(text)),
            Self::Object(id) => (id.0, None),
        };
        (std::mem::discriminant(self), bits, text)
    }
}

impl Value {
    #[inline(always)]
    pub fn datum(&self) -> Datum<'_> {
        self.map_text(ArcStr::as_str)
    }
}

impl Datum<'_> {
    #[inline(always)]
    pub fn to_value(self) -> Value {
        self.map_text(|text| ArcStr::from(*text))
    }
}

impl<T: PartialEq> PartialEq for ValueOf<T> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<T: Eq> Eq for ValueOf<T> {}

impl<T: Hash> Hash for ValueOf<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

pub type Cell = CellOf<ArcStr>;

/// A value with the event that put it there, so that "why is this so?" needs no search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellOf<T> {
    pub value: ValueOf<T>,
    pub written: Moment,
}

impl<T> CellOf<T> {
    pub const ABSENT: Self = Self { value: ValueOf::Absent, written: Moment(0) };
}
