//! Doubts a result on which it matters that an integer is unsigned or narrow, behind an adapter that wavestep does
//! not know. The recording has a scalar type for each that the adapter named, whose members are the names of the
//! variables and fields that had it.

use std::sync::Arc;

use wavestep_expressions::{
    Builtin, CandidateArithmetic, Evaluator, Fault, Found, Node, Operator, Semantics,
};
use wavestep_model::{Catalog, Shape, Type, Value};

use crate::languages::{self, IntegerTypes};

pub fn declaration(name: &str, type_name: &str) -> Type {
    Type { name: type_name.into(), shape: Shape::Scalar, members: vec![name.into()], ..Type::default() }
}

/// The results that are the same as with a signed integer of 32 bits or more.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Bounds {
    is_unsigned: bool,
    largest: i64,
}

impl Bounds {
    const NONE: Self = Self { is_unsigned: false, largest: i64::MAX };

    /// For a type as the adapter names it. One that is not recognised may be any.
    fn of_type(text: &str, types: IntegerTypes) -> Self {
        let mut each =
            text.split_whitespace().filter(|word| !matches!(*word, "const" | "volatile")).map(|word| {
                let word = word.rsplit(['.', ':']).next().unwrap_or_default().to_lowercase();
                match word.trim_end_matches("_t") {
                    "int" | "long" | "signed" | "integer" | "number" | "i32" | "i64" | "isize" | "int32"
                    | "int64" | "ssize" | "ptrdiff" | "float" | "double" | "f32" | "f64" | "float32"
                    | "float64" => Self::NONE,
                    "u64" | "uint64" | "ulong" => Self { is_unsigned: true, largest: i64::MAX },
                    "unsigned" | "uint" | "u32" | "uint32" | "usize" | "size" | "uintptr" => {
                        Self { is_unsigned: true, largest: u32::MAX.into() }
                    }
                    "short" | "i16" | "int16" => Self::narrow(false, i16::MAX.into(), types),
                    "i8" | "int8" | "sbyte" => Self::narrow(false, i8::MAX.into(), types),
                    "ushort" | "u16" | "uint16" => Self::narrow(true, u16::MAX.into(), types),
                    "ubyte" | "u8" | "uint8" => Self::narrow(true, u8::MAX.into(), types),
                    _ => Self::of_any(types),
                }
            });
        let first = each.next().unwrap_or(Self::of_any(types));
        each.fold(first, Self::and)
    }

    fn of_any(types: IntegerTypes) -> Self {
        Self::narrow(true, i8::MAX.into(), types)
    }

    fn narrow(is_unsigned: bool, largest: i64, types: IntegerTypes) -> Self {
        match types {
            IntegerTypes::Any => Self { is_unsigned, largest },
            _ if is_unsigned => Self { is_unsigned, largest: u32::MAX.into() },
            _ => Self::NONE,
        }
    }

    fn and(self, other: Self) -> Self {
        Self { is_unsigned: self.is_unsigned || other.is_unsigned, largest: self.largest.min(other.largest) }
    }

    fn of(node: &Node, types: IntegerTypes, catalog: &Catalog) -> Self {
        let inner = |node| Self::of(node, types, catalog);
        let name = match node {
            Node::Visible(name) => name.name.as_str(),
            Node::Signal(signal) => &catalog[signal.root.variable].name,
            Node::Field(_, name) => name,
            Node::Index(nodes) => return inner(&nodes[0]),
            Node::Old(node) => return inner(node),
            Node::Either(nodes) => return inner(&nodes[0]),
            Node::Choice(nodes) => return inner(&nodes[1]).and(inner(&nodes[2])),
            Node::Call(call) if call.builtin == Some(Builtin::Length) => {
                return Self::of_type("size_t", types);
            }
            Node::Call(call) => return call.operands.first().map_or(Self::NONE, inner),
            Node::Special(form, _) if let Some(checked) = form.downcast_ref::<Checked>() => {
                return checked.bounds.iter().copied().fold(Self::NONE, Self::and);
            }
            _ => return Self::NONE,
        };
        let declared = catalog.types().iter().filter(|own| own.members.iter().any(|member| member == name));
        declared.map(|own| Self::of_type(&own.name, types)).reduce(Self::and).unwrap_or(Self::of_any(types))
    }
}

/// An operation, with the bounds of each operand's type.
struct Checked {
    operation: Node,
    bounds: Vec<Bounds>,
}

impl Checked {
    fn is_sure(&self, operands: &[Value], result: &Value) -> bool {
        let mut bounds = Bounds::NONE;
        let mut has_negative = false;
        for (operand, own) in operands.iter().zip(&self.bounds) {
            match *operand {
                // Whatever its type is called, a negative number is signed.
                Value::Long(number) => {
                    has_negative |= number < 0;
                    bounds = bounds.and(Bounds { is_unsigned: own.is_unsigned && number >= 0, ..*own });
                }
                Value::Decimal(_) if !matches!(result, Value::Bool(_)) => return false,
                Value::Decimal(_) => bounds = bounds.and(*own),
                Value::Int(number) => has_negative |= number < 0,
                _ => return true,
            }
        }
        let least = if bounds.is_unsigned { 0 } else { -bounds.largest - 1 };
        let fits = !matches!(result, Value::Long(number) if !(least..=bounds.largest).contains(number));
        fits && !(has_negative && bounds.is_unsigned)
    }
}

pub struct UnknownLanguage;

impl Semantics for UnknownLanguage {
    fn prepare(&self, node: &mut Node, catalog: &Arc<Catalog>) {
        let is_operation = match node {
            Node::Binary(operator, _) => !matches!(operator, Operator::And | Operator::Or),
            Node::Call(call) => call.builtin == Some(Builtin::Abs),
            _ => matches!(node, Node::Negate(_)),
        };
        CandidateArithmetic(languages::candidates).prepare(node, catalog);
        let types = languages::integer_types(catalog);
        if !is_operation || types == IntegerTypes::Signed {
            return;
        }
        let bounds: Vec<Bounds> =
            node.operands().iter().map(|operand| Bounds::of(operand, types, catalog)).collect();
        if bounds.iter().any(|&own| own != Bounds::NONE) {
            let operands = node.operands().iter_mut().map(Node::take).collect();
            *node = Node::special(Checked { operation: node.take(), bounds }, operands);
        }
    }

    fn evaluate(&self, node: &mut Node, evaluator: &mut Evaluator) -> Result<Found, Fault> {
        let candidates = CandidateArithmetic(languages::candidates);
        let Node::Special(form, operands) = node else { return evaluator.evaluate_common(node) };
        let Some(checked) = form.downcast_ref::<Checked>() else {
            return candidates.evaluate(node, evaluator);
        };
        let values =
            operands.iter_mut().map(|operand| evaluator.plain(operand)).collect::<Result<Vec<_>, _>>()?;
        let mut operation = checked.operation.clone();
        for (operand, value) in operation.operands().iter_mut().zip(&values) {
            *operand = Node::Literal(value.clone());
        }
        let found = candidates.evaluate(&mut operation, evaluator)?;
        if !checked.is_sure(&values, &found.value) {
            let why = "an integer here may be unsigned or narrow, and languages differ on what then results";
            return Err(Fault::Untold(why.into()));
        }
        Ok(found)
    }
}
