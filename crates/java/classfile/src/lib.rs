//! Reads JVM class files, inserts code into their methods, and writes them back.
//!
//! Invariant: existing constant pool indexes and unknown attributes are kept, so a class that is read and
//! written with no edit is the same byte for byte. Nothing here loads or resolves another class.

mod assembler;
mod bytes;
mod class;
mod code;
mod construction;
mod descriptor;
mod edit;
mod effects;
mod frames;
mod instruction;
pub mod opcode;
mod pool;
mod reflection;

pub use assembler::Assembler;
pub use class::{Attribute, Bootstrap, Class, Member, access};
pub use code::{Code, Handler, Line, LocalVariable};
pub use construction::Construction;
pub use descriptor::{Kind, Signature, type_name};
pub use edit::Edit;
pub use effects::{Bytecode, HeapWrite, LineExit, LineExits, Operand};
pub use instruction::{Instruction, Operation};
pub use pool::{Constant, MemberRef, Pool};
pub use reflection::{Annotation, Element, Nesting};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the class file is damaged: {0}")]
    Malformed(&'static str),
    #[error("it would pass the JVM's limit on {0}")]
    TooLarge(&'static str),
    #[error("{0}")]
    Unsupported(&'static str),
}

pub type Result<T> = std::result::Result<T, Error>;
