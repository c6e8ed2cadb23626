//! Looks at recorded state: what a name means, what an expression evaluates to, how a value is formatted.
//! Invariant: nothing here needs the live program, so it all works in the past.

pub mod arithmetic;
mod builtins;
mod candidates;
pub mod computed;
mod evaluate;
mod execution_point;
mod expression;
mod fault;
mod format;
pub mod lexer;
mod names;
mod node;
mod operators;
mod parse;
mod precondition;
mod quick;
mod reader;
mod semantics;
mod signal;
mod term;
mod visible;

pub use builtins::Builtin;
pub use candidates::CandidateArithmetic;
pub use evaluate::{Evaluator, Found};
pub use execution_point::{ExecutionPoint, StepRecord, ThreadDepth};
pub use expression::{Expression, Verdict};
pub use fault::Fault;
pub use format::{MOST_ELEMENTS, UNKNOWN, format_plain, simple_name};
pub use names::{Names, Root, thread_labels};
pub use node::{Call, Node, SignalRoot, VisibleName};
pub use operators::Operator;
pub use parse::{Parser, or_constant};
pub use precondition::{Precondition, Scalar};
pub use reader::{Child, Key, Reader, Reads};
pub use semantics::{Semantics, attach_semantics, semantics_of};
pub use signal::{Level, Signal};
pub use term::Term;
pub use visible::{ScopeKind, VisibleScope, blocks, is_in_scope, visible};
