//! The calls by which anyone's interpreter reports a run, from Rust or as JSON Lines.
//!
//! The `wavestep` crate re-exports everything here but [`internal`], so none of it can ever change in a way
//! that breaks a user. Invariant: no type of another crate appears in those items.

#![deny(missing_docs)]

/// `Debug` for a type whose fields are nobody's business.
macro_rules! opaque_debug {
    ($($name:ident),*) => {$(
        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

mod arithmetic;
mod guards;
mod halt;
mod handle;
mod import;
mod language;
mod probe;
mod run;
mod target;
mod tree;
mod value;
mod writer;

pub use arithmetic::{Arithmetic, Division, DivisionByZero, Integers, Overflow, Remainder};
pub use guards::{Call, Scope};
pub use halt::Halt;
pub use handle::Handle;
pub use language::Language;
pub use probe::{File, Probe, Variable};
pub use tree::Tree;
pub use value::{ObjectId, Value};

/// What the command line needs, and users never see.
pub mod internal {
    pub use crate::import::{BadStream, import};
    pub use crate::language::for_engine;
}
