//! What Dart's expressions mean, on recorded state. It follows the Dart VM, whose integers have 64 bits.
//!
//! It does not depend on how a program was recorded, but expects values in this form:
//!
//! | In Dart | In the recording |
//! | --- | --- |
//! | `int`, `double`, `bool`, `null`, `String` | The plain value. A long string may be a scalar object |
//! | The SDK's own lists, and its default maps and sets | A list, a map or a set |
//! | An enum's value | A scalar whose first cell is its name as a symbol, and then its fields |
//! | A record | A record of the type `Record`, with positional fields called `$1` and so on |
//! | Any other instance | A record, whose type may list its supertypes and its [members](EVERY_CLASS_HAS) |
//! | A function, a type | A symbol |

mod classes;
mod declarations;
mod equality;
mod evaluate;
mod extension_types;
mod form;
mod library;
mod literals;
mod syntax;
mod values;

use std::sync::{Arc, Mutex, PoisonError};

use wavestep_expressions::computed::Scratch;
use wavestep_expressions::{Evaluator, Fault, Found, Node, Operator, Parser, Semantics};
use wavestep_model::{
    Arithmetic, Catalog, Dialect, Division, DivisionByZero, FloatFormat, Integers, Overflow, Remainder,
};

use crate::declarations::Declarations;
use crate::evaluate::Evaluation;
use crate::form::Form;
use crate::literals::Guesses;

/// A type that lists this among its members lists them all, but for the others that it has from `Object`. An
/// enum also lists each of its values, as in `Color.red`.
pub const EVERY_CLASS_HAS: &str = "runtimeType";

/// The symbol in a `late` variable that has no value yet.
pub const NOT_INITIALIZED: &str = "<not initialized>";

const ARITHMETIC: Arithmetic = Arithmetic {
    integers: Integers::I64,
    overflow: Overflow::Wraps,
    division: Division::Float,
    remainder: Remainder::NeverNegative,
    division_by_zero: DivisionByZero::FailsForIntegers,
};

pub fn dialect() -> Dialect {
    Dialect {
        language: "dart".into(),
        arithmetic: Some(ARITHMETIC),
        floats: FloatFormat::SignedExponent,
        text_is_utf16: true,
        receiver: Some("this".into()),
        ..Dialect::default()
    }
}

/// None for another language, even an imported one that has the same name.
pub fn semantics(dialect: &Dialect) -> Option<Arc<dyn Semantics>> {
    let is_own =
        dialect.arithmetic.is_none_or(|declared| declared == ARITHMETIC) && !dialect.numbers_are_floats;
    let is_dart = dialect.language == "dart" && dialect.text_is_utf16 && is_own;
    is_dart.then(|| Arc::new(Dart::default()) as _)
}

#[derive(Default)]
struct Dart {
    declarations: Mutex<Arc<Declarations>>,
}

impl Dart {
    fn declarations(&self, catalog: &Catalog) -> Arc<Declarations> {
        let mut known = self.declarations.lock().unwrap_or_else(PoisonError::into_inner);
        // A live program's sources grow in number, and an older cursor may still be in use.
        if known.source_count != catalog.sources().len() {
            *known = Arc::new(Declarations::of(catalog));
        }
        Arc::clone(&known)
    }
}

impl Semantics for Dart {
    fn parse(&self, parser: &mut Parser) -> Result<Node, Fault> {
        syntax::expression(parser)
    }

    fn parse_operand(&self, parser: &mut Parser) -> Result<Option<Node>, Fault> {
        syntax::operand(parser, &self.declarations(parser.names.catalog()))
    }

    fn prepare(&self, node: &mut Node, catalog: &Arc<Catalog>) {
        use Operator::*;
        extension_types::guard(node, &self.declarations(catalog));
        let has_arithmetic = catalog.dialect.arithmetic.is_some();
        let is_member =
            |name: &str| catalog.types().iter().flat_map(|own| &own.members).any(|own| own == name);
        let is_field = |name: &str| catalog.types().iter().flat_map(|own| &own.fields).any(|own| own == name);
        let form = match node {
            Node::Binary(operator @ (ShiftLeft | ShiftRight | ShiftRightUnsigned), _) => {
                Form::Operator(*operator)
            }
            Node::Binary(operator @ (Divide | Remainder), _) if !has_arithmetic => Form::Operator(*operator),
            Node::Visible(name)
                if (name.candidates.is_empty() && name.receivers.is_empty())
                    || (is_member(&name.name) && !is_field(&name.name))
                    || (!has_arithmetic && self.declarations(catalog).has_getter(&name.name)) =>
            {
                *node = Node::special(Form::BareName, vec![node.take()]);
                return;
            }
            Node::Field(_, name) if library::is_getter(name) || (is_member(name) && !is_field(name)) => {
                Form::Getter(name.clone())
            }
            // A recording that declares no arithmetic lists no members either.
            Node::Field(_, name) if !has_arithmetic && self.declarations(catalog).has_getter(name) => {
                Form::Getter(name.clone())
            }
            _ => return,
        };
        *node = Node::special(form, node.operands().iter_mut().map(Node::take).collect());
    }

    fn evaluate(&self, node: &mut Node, evaluator: &mut Evaluator) -> Result<Found, Fault> {
        let mut scratch = Scratch::default();
        let guesses = &mut Guesses::default();
        let located = Evaluation { evaluator, scratch: &mut scratch, guesses, dart: self }.agreed(node)?;
        scratch.finish(located, &mut evaluator.reader())
    }

    fn can_call(&self, name: &str, _: &Arc<Catalog>) -> bool {
        library::can_call(name)
    }
}
