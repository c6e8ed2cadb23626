//! What Python's expressions mean, on state that was recorded under debugpy.
//!
//! | In Python | In the recording |
//! | --- | --- |
//! | `bool`, `int`, `float`, `str` | The plain value. An integer beyond 64 bits is a decimal |
//! | `None`, `inf`, `nan`, bytes, a string with a rare escape, a tuple that is a key | Its `repr`, as a symbol |
//! | A list, tuple, deque, dict or set, or an instance of a subclass | A list, a map or a set |
//! | An instance of a subclass of a plain value, such as a member of an `IntEnum` | A scalar |
//! | A function or a class in a variable | A symbol, such as `<callable len>` |
//! | Any other instance | A record |
//!
//! A type that lists its supertypes also lists its members, and its objects have their true identity. The members
//! are the special methods that its classes define, and for a subclass of a built-in type all their names. An enum
//! lists each of its members as `Color.RED`, and a named tuple each of its fields as `x=0`. A dataclass has
//! `==a,b` in place of an `__eq__` that compares those fields.

mod attributes;
mod comparison;
mod evaluate;
mod form;
mod library;
mod sources;
mod subscripts;
mod syntax;
mod values;

use std::sync::{Arc, OnceLock};

use wavestep_expressions::computed::Scratch;
use wavestep_expressions::{Evaluator, Fault, Found, Node, Parser, Semantics};
use wavestep_model::{
    Arithmetic, Catalog, Dialect, Division, DivisionByZero, FloatFormat, Integers, Overflow, Remainder,
    Shape, Type, Value,
};

use crate::evaluate::Evaluation;
use crate::form::Form;
pub use crate::sources::is_defined_or_imported;
use crate::sources::{Override, may_hold_callable};

/// How the symbol for a function or a class starts.
pub const CALLABLE: &str = "<callable ";

pub const ARITHMETIC: Arithmetic = Arithmetic {
    integers: Integers::Unbounded,
    overflow: Overflow::Fails,
    division: Division::Float,
    remainder: Remainder::SignOfDivisor,
    division_by_zero: DivisionByZero::Fails,
};

pub fn dialect() -> Dialect {
    Dialect {
        language: "python".into(),
        arithmetic: Some(ARITHMETIC),
        floats: FloatFormat::PaddedExponent,
        lacks_identity: true,
        ..Dialect::default()
    }
}

/// None for another language, even an imported one that has the same name.
pub fn semantics(dialect: &Dialect) -> Option<Arc<dyn Semantics>> {
    let is_python = dialect.language == "python" && dialect.lacks_identity;
    is_python.then(|| Arc::new(Python::default()) as _)
}

#[derive(Default)]
struct Python {
    overrides: OnceLock<Vec<Override>>,
}

fn is_format_1(catalog: &Catalog) -> bool {
    catalog.dialect.arithmetic.is_none()
}

impl Python {
    fn overrides(&self, evaluator: &Evaluator) -> &[Override] {
        let catalog = evaluator.replay().catalog();
        if is_format_1(catalog) { self.overrides.get_or_init(|| sources::overrides(catalog)) } else { &[] }
    }
}

impl Semantics for Python {
    fn parse(&self, parser: &mut Parser) -> Result<Node, Fault> {
        syntax::expression(parser)
    }

    fn parse_operand(&self, parser: &mut Parser) -> Result<Option<Node>, Fault> {
        syntax::operand(parser)
    }

    /// The parser makes every operator a form of its own, so only paths are left to look at.
    fn prepare(&self, node: &mut Node, catalog: &Arc<Catalog>) {
        let may_index_otherwise = |class: &Type| {
            let is_unlisted = class.supertypes.is_empty() && !matches!(&*class.name, "list" | "tuple");
            class.shape == Shape::List && (is_unlisted || values::defines(class, "__getitem__"))
        };
        let form = match node {
            Node::Index(nodes)
                if !matches!(nodes[1], Node::Literal(Value::Long(0..) | Value::Text(_)))
                    || catalog.types().iter().any(may_index_otherwise) =>
            {
                Form::Index
            }
            Node::Field(_, name) if attributes::is_derived(name, catalog) => Form::Attribute(name.clone()),
            Node::Visible(name)
                if name.candidates.is_empty()
                    || is_defined_or_imported(&name.name, catalog)
                    || (is_format_1(catalog) && may_hold_callable(&name.name, catalog)) =>
            {
                *node = Node::special(Form::Unrecorded, vec![node.take()]);
                return;
            }
            _ => return,
        };
        *node = Node::special(form, node.operands().iter_mut().map(Node::take).collect());
    }

    fn evaluate(&self, node: &mut Node, evaluator: &mut Evaluator) -> Result<Found, Fault> {
        let mut scratch = Scratch::default();
        let overrides = self.overrides(evaluator);
        let mut located = Evaluation { evaluator, overrides, scratch: &mut scratch }.locate(node)?;
        located.value = values::for_showing(&located.value, &mut scratch)?;
        scratch.finish(located, &mut evaluator.reader())
    }

    fn test(&self, node: &mut Node, evaluator: &mut Evaluator) -> Result<Value, Fault> {
        let overrides = self.overrides(evaluator);
        Evaluation { evaluator, overrides, scratch: &mut Scratch::default() }.condition(node).map(Value::Bool)
    }

    fn can_call(&self, name: &str, _: &Arc<Catalog>) -> bool {
        library::can_call(name)
    }
}
