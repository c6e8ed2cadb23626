//! A value as Java sees it. Unlike a recording's, it tells a primitive from its box, and is never unknown.

use std::sync::Arc;

use wavestep_model::{ArcStr, Moment, ObjectId};

use crate::abrupt::{Abrupt, Completion};
use crate::primitive::{Primitive, PrimitiveType};

pub const OBJECT: &str = "java.lang.Object";
pub const STRING: &str = "java.lang.String";

/// A string's UTF-16 units.
pub type Units = Arc<[u16]>;

#[derive(Clone, Debug, PartialEq)]
pub enum JValue {
    Void,
    Null,
    Primitive(Primitive),
    Boxed(Primitive, Identity),
    Text(Units, Identity),
    Recorded(ObjectId),
    /// An object that this evaluation made, by its index in the scratch heap.
    Made(usize),
    /// The `Class` of this name.
    Class(ArcStr),
    /// An enum constant that is known only by the name that was typed: `RED`, `java.math.RoundingMode.UP`.
    Constant(ArcStr),
}

/// What is known of which object a string or a box is. A recording holds most of them by content alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    Unsure,
    /// The one object that the JVM keeps for this content, as it does for a literal.
    Interned,
    /// Made by `new` in this evaluation, with this serial number.
    Fresh(u64),
    Recorded(ObjectId),
    /// Whatever is in this cell of an object.
    Cell(ObjectId, u32),
    /// Whatever was written to a variable at this moment.
    Written(Moment),
    /// It may be a primitive, since its declaration is not in the recording.
    MaybePrimitive,
    /// It comes from one of wavestep's own forms, such as `old`, which compare by content.
    ByContent,
}

impl Identity {
    /// Whether two values of equal content are one object, if that can be told.
    pub fn is_same(self, other: Self) -> Option<bool> {
        match (self, other) {
            (Self::ByContent, _) | (_, Self::ByContent) => Some(true),
            (Self::MaybePrimitive, _) | (_, Self::MaybePrimitive) => None,
            (Self::Fresh(_), Self::Unsure) | (Self::Unsure, Self::Fresh(_) | Self::Unsure) => None,
            (Self::Fresh(_), _) | (_, Self::Fresh(_)) | (Self::Recorded(_), Self::Recorded(_)) => {
                Some(self == other)
            }
            _ => (self == other).then_some(true),
        }
    }
}

impl JValue {
    pub fn literal(text: &str) -> Self {
        Self::Text(text.encode_utf16().collect(), Identity::Interned)
    }

    /// What a new field or element of this type holds.
    pub fn default_of(type_name: &str) -> Self {
        PrimitiveType::named(type_name).map_or(Self::Null, |kind| Self::Primitive(kind.zero()))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn non_null(&self) -> Completion<&Self> {
        if self.is_null() { Err(Abrupt::null_pointer()) } else { Ok(self) }
    }

    /// As a reference. A primitive is boxed as `valueOf` does it, which shares the boxes of small values.
    pub fn boxed(&self) -> Self {
        let &Self::Primitive(primitive) = self else { return self.clone() };
        let is_shared = primitive.kind() <= PrimitiveType::Long && (-128..128).contains(&primitive.long());
        Self::Boxed(primitive, if is_shared { Identity::Interned } else { Identity::Unsure })
    }

    /// As the operand stack holds it.
    pub fn on_stack(self) -> Self {
        if let Self::Primitive(primitive) = self { Self::Primitive(primitive.promoted()) } else { self }
    }

    /// As a variable of this type holds it: unboxed, converted or boxed.
    pub fn stored_as(&self, type_name: &str) -> Completion {
        match PrimitiveType::named(type_name) {
            Some(kind) => Ok(Self::Primitive(self.primitive()?.cast(kind))),
            None if type_name == "void" => Ok(Self::Void),
            None => Ok(self.boxed()),
        }
    }

    pub fn as_primitive(&self) -> Option<Primitive> {
        match *self {
            Self::Primitive(primitive) | Self::Boxed(primitive, _) => Some(primitive),
            _ => None,
        }
    }

    pub fn primitive(&self) -> Completion<Primitive> {
        self.as_primitive().ok_or_else(|| self.mismatch("a primitive"))
    }

    /// As an argument for a parameter of this type.
    pub fn widened(&self, to: PrimitiveType) -> Completion<Primitive> {
        match self.as_primitive() {
            Some(primitive) if primitive.kind().widens_to(to) => Ok(primitive.cast(to)),
            _ => Err(self.mismatch(to.name())),
        }
    }

    pub fn boolean(&self) -> Completion<bool> {
        Ok(self.widened(PrimitiveType::Boolean)?.int() != 0)
    }

    pub fn char(&self) -> Completion<u16> {
        Ok(self.widened(PrimitiveType::Char)?.int() as u16)
    }

    pub fn int(&self) -> Completion<i32> {
        Ok(self.widened(PrimitiveType::Int)?.int())
    }

    pub fn long(&self) -> Completion<i64> {
        Ok(self.widened(PrimitiveType::Long)?.long())
    }

    pub fn double(&self) -> Completion<f64> {
        Ok(self.widened(PrimitiveType::Double)?.double())
    }

    pub fn text(&self) -> Completion<&Units> {
        if let Self::Text(units, _) = self { Ok(units) } else { Err(self.mismatch("a string")) }
    }

    /// A string's text, for a method to which half of a surrogate pair is like any other odd character.
    pub fn lossy_text(&self) -> Completion<String> {
        Ok(String::from_utf16_lossy(self.text()?))
    }

    /// The value may suit an overload that is not here, so this is no proof that the expression is wrong.
    fn mismatch(&self, wanted: &str) -> Abrupt {
        match self {
            Self::Null => Abrupt::null_pointer(),
            Self::Constant(name) => unrecorded_constant(name),
            _ => {
                Abrupt::declined(format!("a method was given another kind of value where it takes {wanted}"))
            }
        }
    }
}

/// For a capitalised name that was taken for an enum constant, and is used as something else.
pub fn unrecorded_constant(name: &str) -> Abrupt {
    Abrupt::untold(format!("the value of `{name}` is not in the recording"))
}

macro_rules! from_primitive {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for JValue {
            fn from(value: $type) -> Self {
                Self::Primitive(Primitive::$variant(value))
            }
        }
    )*};
}
from_primitive!(bool => Boolean, u16 => Char, i32 => Int, i64 => Long, f32 => Float, f64 => Double);

impl From<Primitive> for JValue {
    fn from(primitive: Primitive) -> Self {
        Self::Primitive(primitive)
    }
}

/// A length or an index, as an int.
impl From<usize> for JValue {
    fn from(count: usize) -> Self {
        (count as i32).into()
    }
}

/// The result of a search, which is -1 if it found nothing.
impl From<Option<usize>> for JValue {
    fn from(index: Option<usize>) -> Self {
        index.map_or((-1).into(), Self::from)
    }
}

impl From<Option<JValue>> for JValue {
    fn from(value: Option<JValue>) -> Self {
        value.unwrap_or(Self::Null)
    }
}

impl From<()> for JValue {
    fn from((): ()) -> Self {
        Self::Void
    }
}

impl From<&[u16]> for JValue {
    fn from(units: &[u16]) -> Self {
        Self::Text(units.into(), Identity::Unsure)
    }
}

impl From<Vec<u16>> for JValue {
    fn from(units: Vec<u16>) -> Self {
        Self::Text(units.into(), Identity::Unsure)
    }
}

impl From<&str> for JValue {
    fn from(text: &str) -> Self {
        Self::Text(text.encode_utf16().collect(), Identity::Unsure)
    }
}

impl From<String> for JValue {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}
