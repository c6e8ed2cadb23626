//! Works out Java's expressions at any step of a recording, calls included. It needs no JDK: it interprets the class
//! files that the recording holds, and has its own version of the JDK's everyday methods.
//!
//! Invariant: it gives what the JVM would, or says that it cannot. It reads only the recording, writes only to
//! scratch, and has a budget, so a recording from a stranger is safe.

mod abrupt;
mod classes;
mod dataflow;
mod expression;
mod getters;
mod interpreter;
mod library;
mod primitive;
mod semantics;
pub mod stored;
mod value;
mod views;

pub use interpreter::export::text_value;
pub use semantics::semantics;
