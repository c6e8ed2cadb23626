//! Names for the things a recording declares, and for points in its time.

use serde::{Deserialize, Serialize};

macro_rules! table_ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            #[inline(always)]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

table_ids! {
    /// A [`Source`](crate::Source).
    SourceId,
    /// A [`Function`](crate::Function).
    FunctionId,
    /// A [`Variable`](crate::Variable).
    VariableId,
    /// A [`Scope`](crate::Scope).
    ScopeId,
    /// A [`Site`](crate::Site).
    SiteId,
    /// A [`Type`](crate::Type).
    TypeId,
    /// A thread. Events belong to thread 0 until the first switch.
    ThreadId,
}

/// An object. The target picks the ids and never reuses one; counting upward keeps the index small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u64);

/// The start of a statement, counted from 0 across all threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Step(pub u64);

/// A point between two events: how many have happened. An event is named by the moment just after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Moment(pub u64);

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl ObjectId {
    /// Far above the ids that targets count up to.
    pub const FIRST_TEMPORARY: Self = Self(1 << 62);

    /// Whether an expression made it, so that the run never had it.
    pub fn is_temporary(self) -> bool {
        self >= Self::FIRST_TEMPORARY
    }
}
