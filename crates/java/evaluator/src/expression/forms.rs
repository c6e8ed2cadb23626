//! The forms of Java that the common syntax lacks. Each is a node with operands.

use wavestep_expressions::Node;
use wavestep_model::ArcStr;

use crate::value::JValue;

pub enum JavaForm {
    /// A literal that no value of a recording can stand for.
    Literal(JValue),
    /// A class's name, before a call or a `::`.
    Class(WrittenType),
    /// `Pet.class`.
    ClassLiteral(WrittenType),
    /// `Integer.MAX_VALUE`.
    StaticField(WrittenType, ArcStr),
    /// `Outer.this`.
    OuterThis(WrittenType),
    /// `super`, with `this` as its operand.
    Super,
    Cast(WrittenType),
    /// With the name of a pattern's variable.
    InstanceOf(WrittenType, Option<ArcStr>),
    New(WrittenType),
    /// `new int[2][]`, with the lengths as its operands.
    NewArray(WrittenType),
    /// `new int[] {1, 2}`.
    ArrayOf(WrittenType),
    /// With its parameters. The operand is its body.
    Lambda(Vec<ArcStr>),
    /// A lambda's parameter or a pattern's variable.
    Bound(ArcStr),
    /// `::name`, after a class or a value.
    MethodReference(ArcStr),
    /// Unary `+`.
    Plus,
    /// `==`, or if this is false `!=`, on what may be two references.
    Same(bool),
    /// A field that may be static, or hidden by a subclass's, and so depends on its operand's declared type.
    Field(ArcStr),
    /// A bare name that may mean another field than the nearest one of `this`.
    HiddenName,
    Switch {
        takes_null: bool,
    },
    /// Whether a `switch`'s subject fits a label, with the label's text if that is one word.
    Case(Option<ArcStr>),
}

/// As it was typed, without its type arguments.
#[derive(Clone)]
pub struct WrittenType {
    pub name: ArcStr,
    pub dimensions: usize,
}

impl JavaForm {
    pub fn with(self, operands: Vec<Node>) -> Node {
        Node::special(self, operands)
    }

    pub fn of(node: &Node) -> Option<&Self> {
        if let Node::Special(form, _) = node { form.downcast_ref() } else { None }
    }
}
