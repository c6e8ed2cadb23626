//! What a register or an element holds.
//! Invariant: `bits` is read as `kind` says. A list or a map is a slot in the heap's arena of that kind.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// A global before its declaration has run, or the result of a function that has none.
    #[default]
    Absent,
    Bool,
    Number,
    Text,
    List,
    Map,
    Null,
    /// Its arithmetic wraps at 32 bits. It is held with its sign extended.
    Int,
    Long,
    /// An exact number, held as the text of its digits.
    Digits,
    /// A class and 49 bits, such as an enum's constant or a date. It is not on the heap.
    Scalar,
    /// Its fields are the items of a list's slot.
    Instance,
}

/// Two plain fields and not an enum, so that it travels in two machine registers. An enum is copied
/// through memory as one block, which stalls when its halves were just written one by one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Value {
    pub(crate) kind: Kind,
    pub(crate) bits: u64,
}

/// A [`Value`] in the form that `match` can take apart. The kinds from [`Kind::Null`] on appear only as
/// what they keep on the heap: an instance as a list, digits as text, and the rest as absent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Absent,
    Bool(bool),
    Number(f64),
    Text(TextRef),
    List(ListRef),
    Map(MapRef),
}

macro_rules! references {
    ($($name:ident, $kind:ident, $getter:ident;)*) => {$(
        /// Valid until the next collection, and after it if a register still leads to it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) u32);

        impl From<$name> for Value {
            #[inline(always)]
            fn from(reference: $name) -> Self {
                Self { kind: Kind::$kind, bits: reference.0.into() }
            }
        }

        impl Value {
            #[inline(always)]
            pub fn $getter(self) -> Option<$name> {
                (self.kind == Kind::$kind).then_some($name(self.bits as u32))
            }
        }
    )*};
}

references! {
    ListRef, List, as_list;
    MapRef, Map, as_map;
}

/// A short text itself, or a long one's slot in the heap. Equal short texts have equal references.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextRef(pub(crate) u64);

impl From<TextRef> for Value {
    #[inline(always)]
    fn from(text: TextRef) -> Self {
        Self { kind: Kind::Text, bits: text.0 }
    }
}

impl Value {
    pub const ABSENT: Self = Self { kind: Kind::Absent, bits: 0 };
    pub const NULL: Self = Self { kind: Kind::Null, bits: 0 };

    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.kind
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.kind == Kind::Null
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        (self.kind == Kind::Bool).then_some(self.is_true())
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        (self.kind == Kind::Int).then_some(self.bits as i32)
    }

    /// An integer of either width.
    #[inline(always)]
    pub fn as_whole(self) -> Option<i64> {
        matches!(self.kind, Kind::Int | Kind::Long).then_some(self.bits as i64)
    }

    pub fn digits(text: TextRef) -> Self {
        Self { kind: Kind::Digits, bits: text.0 }
    }

    /// Whether it is a list, a map or an instance.
    #[inline(always)]
    pub fn is_object(self) -> bool {
        matches!(self.kind, Kind::List | Kind::Map | Kind::Instance)
    }

    /// Whether both are the same list, map or instance, under whatever tags.
    pub fn is_same_object(self, other: Self) -> bool {
        self.is_object() && self.view() == other.view()
    }

    /// A number that no other live list, map or instance of its kind has.
    pub fn address(self) -> u32 {
        self.bits as u32
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        (self.kind == Kind::Number).then_some(f64::from_bits(self.bits))
    }

    #[inline(always)]
    pub fn as_text(self) -> Option<TextRef> {
        (self.kind == Kind::Text).then_some(TextRef(self.bits))
    }

    #[inline(always)]
    pub fn is_identical(self, other: Self) -> bool {
        self.bits == other.bits && self.kind == other.kind
    }

    /// For a value that is known to be a boolean.
    #[inline(always)]
    pub(crate) fn is_true(self) -> bool {
        self.bits != 0
    }

    /// A loop's count of items taken. No program sees it.
    #[inline(always)]
    pub(crate) fn from_count(count: usize) -> Self {
        Self { kind: Kind::Absent, bits: count as u64 }
    }

    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.bits as usize
    }

    #[inline(always)]
    pub fn view(self) -> View {
        match self.kind {
            Kind::Absent | Kind::Null | Kind::Int | Kind::Long | Kind::Scalar => View::Absent,
            Kind::Bool => View::Bool(self.is_true()),
            Kind::Number => View::Number(f64::from_bits(self.bits)),
            Kind::Text | Kind::Digits => View::Text(TextRef(self.bits)),
            Kind::List | Kind::Instance => View::List(ListRef(self.bits as u32)),
            Kind::Map => View::Map(MapRef(self.bits as u32)),
        }
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(number: f64) -> Self {
        Self { kind: Kind::Number, bits: number.to_bits() }
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Self {
        Self { kind: Kind::Bool, bits: truth.into() }
    }
}

impl From<i32> for Value {
    #[inline(always)]
    fn from(number: i32) -> Self {
        Self { kind: Kind::Int, bits: i64::from(number) as u64 }
    }
}

impl From<i64> for Value {
    #[inline(always)]
    fn from(number: i64) -> Self {
        Self { kind: Kind::Long, bits: number as u64 }
    }
}
