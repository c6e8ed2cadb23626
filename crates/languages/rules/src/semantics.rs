//! What a debugger's expression means in the rule language. The common operators are the language's own, so the
//! program is compiled again only for a call, a list or a map that is written out, or text joined to one of those.

use std::sync::{Arc, OnceLock};

use wavestep_expressions::{Evaluator, Fault, Found, Node, Parser, Semantics};
use wavestep_model::Catalog;
use wavestep_vm::expressions::Syntax;
use wavestep_vm::rerun::Interpreter;

use crate::rebuilt::RebuiltRules;
use crate::runtime::Native;

#[derive(Default)]
pub struct RulesSemantics {
    interpreter: OnceLock<Result<Interpreter, String>>,
}

impl RulesSemantics {
    fn interpreter(&self, catalog: &Catalog) -> Result<&Interpreter, Fault> {
        let build = || Ok(Interpreter::new(Arc::new(RebuiltRules::new(catalog)?)));
        self.interpreter.get_or_init(build).as_ref().map_err(|why| Fault::Declined(why.clone()))
    }
}

/// Whether it has a form that only the language can work out. What `old` holds is worked out by itself.
fn needs_program(node: &mut Node) -> bool {
    match node {
        Node::Special(..) => true,
        Node::Call(call) if call.builtin.is_none() => true,
        Node::Old(_) | Node::Changed(_) => false,
        _ => node.operands().iter_mut().any(needs_program),
    }
}

/// The rest of a list or a map, after its opening bracket.
fn collection(parser: &mut Parser, opening: &str, closing: &str) -> Result<Node, Fault> {
    let mut pieces = vec![opening.to_owned()];
    let mut operands = Vec::new();
    while !parser.take(closing) {
        if !operands.is_empty() {
            pieces.push(", ".into());
        }
        operands.push(parser.expression()?);
        if opening == "{" {
            parser.expect(":")?;
            pieces.push(": ".into());
            operands.push(parser.expression()?);
        }
        if !parser.take(",") {
            parser.expect(closing)?;
            break;
        }
    }
    pieces.push(closing.into());
    Ok(Node::special(Syntax::Template(pieces), operands))
}

impl Semantics for RulesSemantics {
    fn parse_operand(&self, parser: &mut Parser) -> Result<Option<Node>, Fault> {
        for (opening, closing) in [("[", "]"), ("{", "}")] {
            if parser.take(opening) {
                return collection(parser, opening, closing).map(Some);
            }
        }
        Ok(None)
    }

    fn evaluate(&self, node: &mut Node, evaluator: &mut Evaluator) -> Result<Found, Fault> {
        if !needs_program(node) {
            match evaluator.evaluate_common(node) {
                Err(Fault::NeedsProgram(what)) if what == "+" && matches!(node, Node::Binary(..)) => {}
                found => return found,
            }
        }
        self.interpreter(evaluator.replay().catalog())?.evaluate(node, evaluator)
    }

    fn can_call(&self, name: &str, catalog: &Arc<Catalog>) -> bool {
        Native::named(name).is_some() || catalog.functions().iter().any(|function| function.name == name)
    }
}
