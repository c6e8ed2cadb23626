//! The resolved form: a checked program with every name replaced by a number. A language builds it, and
//! the compiler turns it into bytecode.
//!
//! Invariant: the language has bounded its depth, and every condition gives a boolean.

use std::ops::Range;
use std::sync::Arc;

use wavestep_model::{Dialect, FunctionId, Source, SourceId};

use crate::{Class, ClassId, Kind, NativeId, Operator, Tag, Value};

/// Bytes of the function's source.
pub type Span = Range<usize>;

#[derive(Debug)]
pub struct Unit {
    pub dialect: Dialect,
    pub sources: Vec<Arc<Source>>,
    /// The name of one in a namespace starts with that and a dot.
    pub globals: Vec<Variable>,
    /// For each of the flags that follow those, the globals that have no value while it is null. No debugger
    /// shows a flag.
    pub guarded: Vec<Range<usize>>,
    /// The first is the top-level code.
    pub functions: Vec<Function>,
    pub classes: Vec<Class>,
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    /// Whose globals it can name bare.
    pub namespace: String,
    pub source: SourceId,
    pub position: SourcePosition,
    pub library: bool,
    /// How many of the first locals are parameters.
    pub parameters: usize,
    pub locals: Vec<Variable>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// A local with an empty name is the language's own, and no debugger shows it.
    pub name: String,
    pub type_name: String,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Local(usize),
    Global(usize),
}

/// Where a step is. Lines and columns count from 1.
#[derive(Clone, Debug, Default)]
pub struct SourcePosition {
    pub span: Span,
    pub line: u32,
    pub column: u32,
}

pub type Block = Vec<Statement>;

#[derive(Debug)]
pub enum Statement {
    /// One step.
    Simple(SourcePosition, Action),
    /// Each test that is reached is a step. The last block runs if none holds.
    Choice(Vec<Branch>, Block),
    While(Branch),
    /// Each try for another item is a step.
    ForEach {
        position: SourcePosition,
        local: usize,
        items: Expression,
        body: Block,
    },
    Block(Block),
    /// Work that the source does not show, and so is no step.
    Silent(Action),
    /// `updates` run after each pass, even one that `continue` ends. With no test, only a jump leaves it.
    Loop {
        test: Option<(SourcePosition, Expression)>,
        tests_first: bool,
        body: Block,
        updates: Block,
    },
    /// An exception that leaves the block goes to the first clause that takes its class.
    Try(Block, Vec<Catch>),
    /// The second block runs however the first is left, unless by a fault that cannot be caught.
    Finally(Block, Block),
}

#[derive(Debug)]
pub struct Catch {
    pub class: ClassId,
    pub local: usize,
    pub body: Block,
}

#[derive(Debug)]
pub struct Branch {
    pub position: SourcePosition,
    pub condition: Expression,
    pub body: Block,
}

#[derive(Debug)]
pub enum Action {
    /// A local is in scope from the next statement to the end of the block.
    Declare(Slot, Expression),
    Assign(Slot, Expression),
    Store {
        container: Expression,
        key: Expression,
        value: Expression,
        span: Span,
    },
    Evaluate(Expression),
    Break,
    Continue,
    Return(Option<Expression>),
    Throw(Expression),
    /// Stops a debugger, and does nothing otherwise.
    Debugger,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub span: Span,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Bool(bool),
    Number(f64),
    Text(String),
    Variable(Slot),
    List(Vec<Expression>),
    Map(Vec<(Expression, Expression)>),
    Call(FunctionId, Vec<Expression>),
    Native(NativeId, Vec<Expression>),
    Unary(Operator, Box<Expression>),
    /// Something that is sure to be a number, plus a constant. As a key, it takes no instruction.
    Plus(Box<Expression>, f64),
    /// Operators applied from left to right. It is flat, so that a long chain needs no deep recursion.
    Chain(Box<Expression>, Vec<Link>),
    Not(Box<Expression>),
    /// Whether all hold. It stops at the first that does not.
    All(Vec<Expression>),
    /// Whether any holds. It stops at the first that does.
    Any(Vec<Expression>),
    /// The value, if it is of this kind. Otherwise the run fails, and the error names the subject.
    Expect {
        value: Box<Expression>,
        kind: Kind,
        subject: String,
    },

    /// A value that is not on the heap.
    Immediate(Value),
    /// Arithmetic, or an ordering, on operands that are usually two integers.
    Whole(Operator, Box<[Expression; 2]>),
    IsNull(Box<Expression>),
    /// A condition, the value if it holds, and the value if not.
    Conditional(Box<[Expression; 3]>),
    /// Works out each in turn, and gives the last. It is not empty.
    Sequence(Vec<Expression>),
    /// Works out the first, and keeps it under this number while it works out the second, which it gives.
    Hold(usize, Box<[Expression; 2]>),
    Held(usize),
    /// It gives the value. So do the two other assignments.
    Assign(Slot, Box<Expression>),
    /// A list and a 32-bit index.
    Element(Box<[Expression; 2]>),
    SetElement(Box<[Expression; 3]>),
    /// An instance with this many fields, all null.
    New(Tag, u16),
    Field(u16, Box<Expression>),
    SetField(u16, Box<[Expression; 2]>),
    /// Calls what the class of the first argument has for this method.
    CallMethod(FunctionId, Vec<Expression>),
    /// The first gives a function's number as a 32-bit integer, and the rest are its arguments.
    CallNumbered(Vec<Expression>),
    /// A list of the calls under way, innermost first. [`Frame::of`](crate::Frame::of) reads an item.
    Backtrace,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub operator: Operator,
    pub right: Expression,
    pub span: Span,
}

impl Expression {
    /// Whether working it out could change the variable.
    pub(crate) fn may_change(&self, slot: Slot) -> bool {
        let any = |parts: &[Self]| parts.iter().any(|part| part.may_change(slot));
        match &self.form {
            Form::Call(_, arguments) | Form::CallMethod(_, arguments) | Form::CallNumbered(arguments) => {
                matches!(slot, Slot::Global(_)) || any(arguments)
            }
            Form::Assign(assigned, value) => *assigned == slot || value.may_change(slot),
            Form::Bool(_) | Form::Number(_) | Form::Text(_) | Form::Variable(_) => false,
            Form::Immediate(_) | Form::Held(_) | Form::New(..) | Form::Backtrace => false,
            Form::List(items) | Form::Native(_, items) | Form::Sequence(items) => any(items),
            Form::All(tests) | Form::Any(tests) => any(tests),
            Form::Whole(_, two) | Form::Hold(_, two) | Form::Element(two) | Form::SetField(_, two) => {
                any(&**two)
            }
            Form::Conditional(three) | Form::SetElement(three) => any(&**three),
            Form::Map(entries) => {
                entries.iter().any(|(key, value)| key.may_change(slot) || value.may_change(slot))
            }
            Form::Unary(_, value)
            | Form::Plus(value, _)
            | Form::Not(value)
            | Form::Expect { value, .. }
            | Form::IsNull(value)
            | Form::Field(_, value) => value.may_change(slot),
            Form::Chain(first, links) => {
                first.may_change(slot) || links.iter().any(|link| link.right.may_change(slot))
            }
        }
    }
}

impl Statement {
    /// Sees each statement of a block and of the blocks inside it, the outer first.
    pub fn visit(block: &[Self], visit: &mut impl FnMut(&Self)) {
        for statement in block {
            visit(statement);
            let inner: Vec<&Block> = match statement {
                Self::Simple(..) | Self::Silent(_) => continue,
                Self::Choice(branches, last) => {
                    branches.iter().map(|branch| &branch.body).chain([last]).collect()
                }
                Self::While(Branch { body, .. }) | Self::ForEach { body, .. } | Self::Block(body) => {
                    vec![body]
                }
                Self::Loop { body, updates: after, .. } | Self::Finally(body, after) => vec![body, after],
                Self::Try(body, catches) => catches.iter().map(|catch| &catch.body).chain([body]).collect(),
            };
            inner.into_iter().for_each(|block| Self::visit(block, visit));
        }
    }

    /// Where its steps are, apart from those of the blocks inside it.
    pub fn positions(&self) -> Vec<&SourcePosition> {
        match self {
            Self::Simple(position, _)
            | Self::While(Branch { position, .. })
            | Self::ForEach { position, .. }
            | Self::Loop { test: Some((position, _)), .. } => vec![position],
            Self::Choice(branches, _) => branches.iter().map(|branch| &branch.position).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether running a block could change the variable.
    pub fn may_change(block: &[Self], slot: Slot) -> bool {
        let mut found = false;
        Self::visit(block, &mut |statement| {
            found |= match statement {
                Self::Simple(_, action) | Self::Silent(action) => action.may_change(slot),
                Self::Choice(branches, _) => branches.iter().any(|branch| branch.condition.may_change(slot)),
                Self::While(Branch { condition, .. }) | Self::Loop { test: Some((_, condition)), .. } => {
                    condition.may_change(slot)
                }
                Self::ForEach { local, items, .. } => slot == Slot::Local(*local) || items.may_change(slot),
                Self::Try(_, catches) => catches.iter().any(|catch| slot == Slot::Local(catch.local)),
                Self::Block(_) | Self::Loop { test: None, .. } | Self::Finally(..) => false,
            }
        });
        found
    }
}

impl Action {
    fn may_change(&self, slot: Slot) -> bool {
        match self {
            Self::Declare(assigned, value) | Self::Assign(assigned, value) => {
                *assigned == slot || value.may_change(slot)
            }
            Self::Store { container, key, value, .. } => {
                [container, key, value].iter().any(|part| part.may_change(slot))
            }
            Self::Evaluate(value) | Self::Return(Some(value)) | Self::Throw(value) => value.may_change(slot),
            Self::Break | Self::Continue | Self::Return(None) | Self::Debugger => false,
        }
    }
}
