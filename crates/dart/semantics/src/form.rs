//! The forms of Dart that the common tree of an expression lacks. Each is held by a `Node::Special`.

use wavestep_expressions::Operator;
use wavestep_model::ArcStr;

use crate::literals::Expected;
use crate::values::Kind;

#[derive(Debug)]
pub enum Form {
    /// One that a search must not work out by itself.
    Operator(Operator),
    /// `a ~/ b`.
    TruncatingDivide,
    /// `a ?? b`.
    IfNull,
    /// `a!`.
    NotNull,
    /// `a?.b.c`: the receiver, and the rest, in which [`RECEIVER`] is bound to it.
    NullAware,
    /// `a.name`, where that need not be a field.
    Getter(ArcStr),
    /// Its operand is a name that no variable has, or that a class has a getter for.
    BareName,
    Is(TypeName),
    As(TypeName),
    /// A string, from its pieces.
    Interpolation,
    /// A literal, from its elements or its keys and values.
    Collection(Kind),
    /// In a list, `...items`.
    Spread,
    /// In a list, `if`: the condition, the element, and any element after `else`.
    If,
    /// In a list, `for (var name in items)`: the items, and the element.
    For(ArcStr),
    /// The parameters of a function literal, whose operand is its body.
    Lambda(Vec<ArcStr>),
    /// An argument with this name.
    Named(ArcStr),
    /// A name that the expression itself binds.
    Bound(ArcStr),
    /// A constant, which is one object with every equal constant of the program.
    Constant,
    /// Its operand is where this is expected, whatever is around it.
    Expecting(Expected),
    /// What this member is called on, where an extension type declares one of that name.
    Receiver(ArcStr),
}

/// No parameter can have this name.
pub const RECEIVER: &str = "?";

#[derive(Debug)]
pub struct TypeName {
    /// Without any library's prefix.
    pub name: String,
    /// Whether it has type arguments that not everything satisfies.
    pub has_arguments: bool,
    pub is_nullable: bool,
    pub expects: Expected,
}
