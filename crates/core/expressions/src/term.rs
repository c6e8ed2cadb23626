//! An expression for a target to evaluate in its live program, where that has no evaluator of its own.

use std::sync::Arc;

use wavestep_model::{ArcStr, Catalog, Dialect, Value};

use crate::{Fault, Names, Node, Operator, operators, parse};

/// The syntax is that of a condition. No name has been looked up, and no call is built in.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Literal(Value),
    Name(ArcStr),
    Field(Box<Term>, ArcStr),
    Index(Box<[Term; 2]>),
    Call { receiver: Option<Box<Term>>, name: ArcStr, arguments: Vec<Term> },
    Binary(Operator, Box<[Term; 2]>),
    Choice(Box<[Term; 3]>),
}

impl Term {
    pub fn parse(text: &str, dialect: &Dialect) -> Result<Self, Fault> {
        let names = Names::new(&Arc::new(Catalog::new(dialect.clone())));
        Ok(Self::of(parse::foreign(text, &names)?))
    }

    /// The result of [`Term::Binary`] on plain values.
    pub fn apply(operator: Operator, left: &Value, right: &Value, dialect: &Dialect) -> Result<Value, Fault> {
        operators::apply(operator, left, right, dialect)
    }

    fn of(node: Node) -> Self {
        let truth = |truth| Self::Literal(Value::Bool(truth));
        match node {
            Node::Literal(value) => Self::Literal(value),
            Node::Visible(name) => Self::Name(name.name),
            Node::Either(nodes) => {
                let [first, _] = *nodes;
                Self::of(first)
            }
            Node::Field(parent, name) => Self::Field(Box::new(Self::of(*parent)), name),
            Node::Index(nodes) => Self::Index(Box::new(nodes.map(Self::of))),
            Node::Not(node) => Self::Choice(Box::new([Self::of(*node), truth(false), truth(true)])),
            Node::Negate(node) => {
                Self::Binary(Operator::Multiply, Box::new([Self::Literal(Value::Int(-1)), Self::of(*node)]))
            }
            Node::Binary(operator, nodes) => match (operator, nodes.map(Self::of)) {
                (Operator::And, [left, right]) => Self::Choice(Box::new([left, right, truth(false)])),
                (Operator::Or, [left, right]) => Self::Choice(Box::new([left, truth(true), right])),
                (_, operands) => Self::Binary(operator, Box::new(operands)),
            },
            Node::Choice(nodes) => Self::Choice(Box::new(nodes.map(Self::of))),
            Node::Call(call) => {
                let mut terms = call.operands.into_iter().map(Self::of);
                let receiver = if call.has_receiver { terms.next().map(Box::new) } else { None };
                Self::Call { receiver, name: call.name, arguments: terms.collect() }
            }
            // Nothing is declared and nothing is built in, so the parser makes none of these.
            Node::Signal(_) | Node::Special(..) | Node::Old(_) | Node::Changed(_) => {
                Self::Literal(Value::Unknown)
            }
        }
    }
}
