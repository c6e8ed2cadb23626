//! What a getter works out from its object's fields, in a form that a search can follow with no interpreter.

use wavestep_model::Value;

use crate::Operator;

#[derive(Clone, Debug)]
pub enum Formula {
    /// The object's cell of this index.
    Cell(usize),
    Constant(Value),
    /// An integer as one of 64 bits.
    ToLong(Box<Formula>),
    ToDouble(Box<Formula>),
    /// Arithmetic or a comparison, with its common meaning. A comparison with NaN is left to the language.
    Binary(Operator, Box<[Formula; 2]>),
    /// The second if the first is true, or else the third.
    Choice(Box<[Formula; 3]>),
}
