//! Classes, and how a value names its own.
//!
//! Invariant: a slot takes only the low half of a reference, and the high half holds its [`Tag`]. So a
//! virtual call reads no object, and every copy of a reference has the tag that it was made with.

use wavestep_model::{FunctionId, Type};

use crate::{Kind, ListRef, Value};

const CLASS_SHIFT: u32 = 49;
const VARIANT_SHIFT: u32 = 32;

/// A language numbers its classes so that each untagged kind's is the one that [`ClassId::of`] gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub u16);

impl ClassId {
    pub const LAST: Self = Self((1 << (u64::BITS - CLASS_SHIFT)) - 1);

    pub const fn of(kind: Kind) -> Self {
        Self(kind as u16)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tag {
    pub class: ClassId,
    /// For the language to use, as for a collection's type arguments.
    pub variant: u16,
}

#[derive(Clone, Debug, Default)]
pub struct Class {
    pub name: String,
    /// Each method that can be called on it, named by the function that declares it, and what then runs.
    pub methods: Vec<(FunctionId, FunctionId)>,
    /// Runs for any other method. It takes the receiver, the method's number and a list of the arguments.
    pub fallback: Option<FunctionId>,
    /// The classes whose `catch` takes it, itself among them.
    pub ancestors: Vec<ClassId>,
}

/// How a recording shows what only the language understands.
pub trait Describe {
    fn symbol(&self, scalar: Value) -> String;

    /// What tells a scalar from others with the same symbol, for one whose declared type cannot.
    fn identity(&self, scalar: Value) -> Option<String>;

    fn type_of(&self, tag: Tag) -> Type;

    /// A map under this class stands for the set of its keys, while other references see it whole.
    fn key_view(&self) -> ClassId;
}

impl Class {
    /// The compiler has sorted the methods.
    #[inline(always)]
    pub(crate) fn find(&self, method: FunctionId) -> Option<FunctionId> {
        let index = self.methods.binary_search_by_key(&method, |&(declared, _)| declared).ok()?;
        self.methods.get(index).map(|&(_, function)| function)
    }
}

impl Value {
    /// None if the number needs more than 49 bits.
    pub fn scalar(class: ClassId, number: i64) -> Option<Self> {
        let bits = u64::from(class.0) << CLASS_SHIFT | number as u64 & ((1 << CLASS_SHIFT) - 1);
        Some(Self { kind: Kind::Scalar, bits }).filter(|scalar| scalar.as_scalar() == Some(number))
    }

    pub fn as_scalar(self) -> Option<i64> {
        const SPARE: u32 = u64::BITS - CLASS_SHIFT;
        (self.kind == Kind::Scalar).then_some((self.bits << SPARE) as i64 >> SPARE)
    }

    pub(crate) fn instance(fields: ListRef, tag: Tag) -> Self {
        Self { kind: Kind::Instance, bits: fields.0.into() }.tagged(tag)
    }

    /// An instance's fields.
    #[inline(always)]
    pub fn fields(self) -> Option<ListRef> {
        (self.kind == Kind::Instance).then_some(ListRef(self.bits as u32))
    }

    /// For a list, a map or an instance.
    #[inline(always)]
    pub fn tagged(self, tag: Tag) -> Self {
        let high = u64::from(tag.class.0) << CLASS_SHIFT | u64::from(tag.variant) << VARIANT_SHIFT;
        Self { bits: high | u64::from(self.bits as u32), ..self }
    }

    /// For a list, a map or an instance.
    pub fn tag(self) -> Tag {
        Tag { class: self.class(), variant: (self.bits >> VARIANT_SHIFT) as u16 }
    }

    #[inline(always)]
    pub fn class(self) -> ClassId {
        match self.kind {
            Kind::List | Kind::Map | Kind::Scalar | Kind::Instance => {
                ClassId((self.bits >> CLASS_SHIFT) as u16)
            }
            kind => ClassId::of(kind),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scalar_keeps_its_class_and_sign_or_is_refused() {
        for number in [0, -1, (1 << 48) - 1, -(1 << 48)] {
            let scalar = Value::scalar(ClassId::LAST, number).unwrap();
            assert_eq!((scalar.class(), scalar.as_scalar()), (ClassId::LAST, Some(number)));
        }
        assert!(Value::scalar(ClassId(1), 1 << 48).is_none());
    }
}
