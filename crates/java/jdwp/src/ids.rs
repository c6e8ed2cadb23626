//! The ids that a JVM gives out. Each is good only for the connection that it came over.
//!
//! An object's id is an [`ObjectId`](wavestep_model::ObjectId), since the recording uses the JVM's own numbers.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub u64);
    )*};
}

ids! {
    /// A thread, by the id of its `Thread` object.
    JvmThreadId,
    /// A class, an interface or an array type.
    ReferenceTypeId,
    /// A method. It is unique only within its class.
    MethodId,
    /// A field. It is unique only within its class.
    FieldId,
    /// A frame, until its thread is resumed.
    FrameId,
}

impl JvmThreadId {
    /// The protocol's id for no thread.
    pub const NULL: Self = Self(0);
}

impl ReferenceTypeId {
    /// The protocol's id for no type, as for the superclass of `Object`.
    pub const NULL: Self = Self(0);
}

impl FrameId {
    /// A guess at a frame's id at the next stop. It is new at each stop, but advances evenly.
    pub fn predicted([older, old]: [Self; 2]) -> Self {
        Self(old.0.wrapping_add(old.0.wrapping_sub(older.0)))
    }
}
