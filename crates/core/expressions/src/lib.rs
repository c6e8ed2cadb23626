//! Looks at recorded state: what a name means, what an expression is worth, how a value is spelled.
//! Invariant: nothing here runs the program, so it all works in the past and in any language.

mod builtins;
mod evaluate;
mod expression;
mod fault;
pub mod lexer;
mod names;
mod operators;
mod parse;
mod place;
mod quick;
mod reader;
mod signal;
mod spell;
mod term;
mod visible;

pub use evaluate::Found;
pub use expression::Expression;
pub use fault::Fault;
pub use names::{Names, Root, thread_labels};
pub use operators::Operator;
pub use place::{Place, StepRecord, ThreadDepth};
pub use reader::{Child, Key, Reader, Reads};
pub use signal::{Level, Signal};
pub use spell::{MOST_ELEMENTS, UNKNOWN, simple_name, spell_plain};
pub use term::Term;
pub use visible::{Block, BlockKind, blocks, is_in_scope, visible};
