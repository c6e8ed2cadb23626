//! The values that a host reports, gives and reads.

/// A value of any language.
///
/// Numbers, booleans, strings, vectors and options convert with `into()`, and so does a reference to a
/// [`Handle`](crate::Handle). Implement `From<&YourValue>` to report your own type.
///
/// ```
/// use wavestep::Value;
///
/// assert_eq!(Value::from(3), Value::Int(3));
/// assert_eq!(Value::from(vec!["a"]), Value::List(vec![Value::Text("a".into())]));
/// assert_eq!(Value::from(None::<f64>), Value::Null);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// The language's `null`, `nil` or `None`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A floating-point number.
    Float(f64),
    /// An exact number of any size, in decimal digits, such as `1.50`.
    Decimal(String),
    /// A string. It is shown in quotes.
    Text(String),
    /// Anything that is shown just as it is written here: a function, a date, an enum constant.
    Symbol(String),
    /// A copy of a list. For a list that changes in place, use [`Probe::list`](crate::Probe::list).
    List(Vec<Value>),
    /// A copy of a map's keys and values, in order. For one that changes in place, use
    /// [`Probe::map`](crate::Probe::map).
    Map(Vec<(Value, Value)>),
    /// A reference to the list, map or object that a [`Handle`](crate::Handle) stands for.
    Object(ObjectId),
    /// There is a value, but it cannot be told.
    Unknown,
}

/// Which list, map or object a [`Value::Object`] refers to.
///
/// ```
/// let list = wavestep::Probe::off().list(|| [1, 2]);
/// assert!(matches!(wavestep::Value::from(&list), wavestep::Value::Object(_)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub(crate) u64);

macro_rules! conversions {
    ($($variant:ident: $($from:ty),*;)*) => {$($(
        impl From<$from> for Value {
            #[inline]
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

conversions! {
    Bool: bool;
    Int: i8, i16, i32, i64, u8, u16, u32;
    Float: f64;
    Text: String, &String, &str, char;
}

macro_rules! wide_integers {
    ($($from:ty),*) => {$(
        impl From<$from> for Value {
            #[inline]
            fn from(value: $from) -> Self {
                i64::try_from(value).map_or_else(|_| Self::Decimal(value.to_string()), Self::Int)
            }
        }
    )*};
}

wide_integers!(u64, isize, usize, i128, u128);

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
