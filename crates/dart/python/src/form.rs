//! The forms of Python that the common tree of an expression lacks. Each is held by a `Node::Special`.

use wavestep_expressions::{Node, Operator};
use wavestep_model::ArcStr;

use crate::values::Kind;

#[derive(Debug)]
pub enum Form {
    Binary(Infix),
    /// `-`, `+` or `~`.
    Unary(char),
    /// A chain such as `a < b <= c`, which has one operand more.
    Compare(Vec<Comparison>),
    /// `and` or `or`.
    Logical(Operator),
    Not,
    /// The condition, and the two values.
    Conditional,
    /// `a[k]`, where a search must not work it out by itself.
    Index,
    /// The sequence, the start, the stop and the step.
    Slice,
    /// `a.name`, where that need not be stored under that name.
    Attribute(ArcStr),
    /// Its operand is a name that, where no variable has it, may be a function, a class or a module.
    Unrecorded,
    /// A display, from its elements or its keys and values.
    Collection(Kind),
    /// Its operands are those of the clauses, and then the element, or the key and the value.
    Comprehension(Kind, Vec<Clause>),
    /// An f-string, from its pieces.
    Joined,
    /// A field of an f-string, with its conversion such as `r`. Its operands are the value and the format.
    Formatted(Option<char>),
    /// The parameter of a `lambda`, whose operand is its body.
    Lambda(Target),
    /// An argument with this name.
    Keyword(ArcStr),
    /// The names of the classes that `isinstance` is given.
    IsInstance(Vec<String>),
    /// A name that the expression itself binds.
    Bound(ArcStr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Common(Operator),
    FloorDivide,
    Power,
}

impl Infix {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Common(operator) => operator.symbol(),
            Self::FloorDivide => "//",
            Self::Power => "**",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Comparison {
    Common(Operator),
    In { is_negated: bool },
    Is { is_negated: bool },
}

#[derive(Debug)]
pub enum Clause {
    For(Target),
    If,
}

/// What a `for` assigns.
#[derive(Debug)]
pub enum Target {
    Name(ArcStr),
    Tuple(Vec<Target>),
}

impl Target {
    pub fn binds(&self, name: &str) -> bool {
        match self {
            Self::Name(own) => own == name,
            Self::Tuple(parts) => parts.iter().any(|part| part.binds(name)),
        }
    }
}

pub fn form_of(node: &Node) -> Option<&Form> {
    if let Node::Special(form, _) = node { form.downcast_ref() } else { None }
}
