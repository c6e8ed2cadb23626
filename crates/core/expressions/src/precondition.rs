//! The part of a condition that can be tested on integer and boolean variables alone, with no heap and no replay.
//! A target uses it to pass over the hits of a breakpoint at which the condition cannot hold.
//! Invariant: where it says false, the whole condition does not hold.

use wavestep_model::{Catalog, SiteId, ValueOf, VariableId};

use crate::Expression;
use crate::evaluate::binding;
use crate::node::Node;
use crate::operators::Operator;

#[derive(Clone, Debug, PartialEq)]
pub enum Precondition {
    /// Something that it cannot test, which may have any value.
    Anything,
    Constant(Scalar),
    Variable(VariableId),
    Not(Box<Self>),
    Binary(Operator, Box<[Self; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Integer(i64),
    Truth(bool),
}

impl Scalar {
    pub fn of<T>(value: &ValueOf<T>) -> Option<Self> {
        match *value {
            ValueOf::Int(number) => Some(Self::Integer(number.into())),
            ValueOf::Long(number) => Some(Self::Integer(number)),
            ValueOf::Bool(truth) => Some(Self::Truth(truth)),
            _ => None,
        }
    }
}

impl Expression {
    /// With its names as they are meant when a step at this site begins.
    pub fn precondition_at(&self, site: SiteId, catalog: &Catalog) -> Precondition {
        Precondition::of(&self.node, site, catalog)
    }
}

impl Precondition {
    fn of(node: &Node, site: SiteId, catalog: &Catalog) -> Self {
        let of = |node| Self::of(node, site, catalog);
        // Its own arithmetic is that of integers of 32 bits or more.
        let bits = catalog.dialect.arithmetic.and_then(|rules| rules.integers.bits());
        let is_narrow = bits.is_some_and(|bits| bits < 32);
        match node {
            Node::Negate(_) | Node::Binary(Operator::Add | Operator::Subtract | Operator::Multiply, _)
                if is_narrow =>
            {
                Self::Anything
            }
            Node::Literal(value) => Scalar::of(value).map_or(Self::Anything, Self::Constant),
            Node::Visible(name) => {
                let bound = binding(name, (catalog[site].function, catalog[site].scope), catalog);
                match (bound.in_scope, bound.receiver, bound.global) {
                    (Some(variable), ..) | (None, None, Some(variable)) => Self::Variable(variable),
                    _ => Self::Anything,
                }
            }
            // The second counts only where the first is not visible.
            Node::Either(nodes) if matches!(nodes[0], Node::Visible(_)) => of(&nodes[0]),
            Node::Not(node) => Self::Not(Box::new(of(node))),
            Node::Negate(node) => {
                Self::Binary(Operator::Subtract, Box::new([Self::Constant(Scalar::Integer(0)), of(node)]))
            }
            Node::Binary(operator, nodes) => {
                Self::Binary(*operator, Box::new([of(&nodes[0]), of(&nodes[1])]))
            }
            _ => Self::Anything,
        }
    }

    /// `read` gives a variable of the frame that has just begun the step, or a global.
    pub fn may_hold(&self, read: &impl Fn(VariableId) -> Option<Scalar>) -> bool {
        self.value(read) != Some(Scalar::Truth(false))
    }

    /// None where it cannot tell. Otherwise the condition has this value, or else fails.
    fn value(&self, read: &impl Fn(VariableId) -> Option<Scalar>) -> Option<Scalar> {
        match self {
            Self::Anything => None,
            Self::Constant(value) => Some(*value),
            Self::Variable(variable) => read(*variable),
            Self::Not(operand) => match operand.value(read)? {
                Scalar::Truth(truth) => Some(Scalar::Truth(!truth)),
                Scalar::Integer(_) => None,
            },
            Self::Binary(operator, operands) => {
                binary(*operator, operands[0].value(read), operands[1].value(read))
            }
        }
    }
}

fn binary(operator: Operator, left: Option<Scalar>, right: Option<Scalar>) -> Option<Scalar> {
    use Scalar::{Integer, Truth};
    Some(match (operator, left, right) {
        (Operator::And, Some(Truth(false)), _) | (Operator::And, _, Some(Truth(false))) => Truth(false),
        (Operator::And, Some(Truth(true)), Some(Truth(true))) => Truth(true),
        (Operator::Or, Some(Truth(left)), Some(Truth(right))) => Truth(left || right),
        (_, Some(Integer(left)), Some(Integer(right))) => return on_integers(operator, left, right),
        _ => return None,
    })
}

fn on_integers(operator: Operator, left: i64, right: i64) -> Option<Scalar> {
    // Languages differ on overflow and on the remainder of a negative number, so those are left to the engine.
    let small = |result: Option<i64>| Some(Scalar::Integer(i32::try_from(result?).ok()?.into()));
    match operator {
        Operator::Equal => Some(Scalar::Truth(left == right)),
        Operator::NotEqual => Some(Scalar::Truth(left != right)),
        Operator::Less => Some(Scalar::Truth(left < right)),
        Operator::LessOrEqual => Some(Scalar::Truth(left <= right)),
        Operator::Greater => Some(Scalar::Truth(left > right)),
        Operator::GreaterOrEqual => Some(Scalar::Truth(left >= right)),
        Operator::Add => small(left.checked_add(right)),
        Operator::Subtract => small(left.checked_sub(right)),
        Operator::Multiply => small(left.checked_mul(right)),
        Operator::Remainder if left >= 0 && right > 0 => small(Some(left % right)),
        _ => None,
    }
}
