//! What a debugger's expression means in the rule language. The common operators are the language's own, so the
//! program is compiled again only for a call, a list or a map that is written out, or text joined to one of those.

use std::sync::{Arc, OnceLock};

use wavestep_dataflow::Dataflow;
use wavestep_expressions::{Evaluator, Fault, Found, Node, Parser, Semantics};
use wavestep_model::Catalog;
use wavestep_vm::dataflow::{NativeFlows, Recompile, VmDataflow};
use wavestep_vm::expressions::Syntax;
use wavestep_vm::rerun::Interpreter;

use crate::rebuilt::RebuiltRules;
use crate::runtime::Native;

pub struct RulesSemantics {
    program: Arc<LazyProgram>,
    dataflow: Arc<VmDataflow>,
}

/// It is compiled when a question first needs it.
#[derive(Default)]
struct LazyProgram(OnceLock<Result<(Arc<RebuiltRules>, Interpreter), String>>);

impl Default for RulesSemantics {
    fn default() -> Self {
        let program = Arc::<LazyProgram>::default();
        Self { dataflow: Arc::new(VmDataflow::new(program.clone())), program }
    }
}

impl LazyProgram {
    fn get(&self, catalog: &Catalog) -> Result<&(Arc<RebuiltRules>, Interpreter), Fault> {
        let build = || {
            let rebuilt = Arc::new(RebuiltRules::new(catalog)?);
            Ok((rebuilt.clone(), Interpreter::new(rebuilt)))
        };
        self.0.get_or_init(build).as_ref().map_err(|why| Fault::Declined(why.clone()))
    }
}

impl Recompile for LazyProgram {
    fn recompiled(&self, catalog: &Catalog) -> Option<(&Interpreter, &dyn NativeFlows)> {
        let (rebuilt, interpreter) = self.get(catalog).ok()?;
        Some((interpreter, &**rebuilt))
    }
}

/// Whether it needs the program only for calls of accessors. Those change nothing, so each can be worked out alone.
fn only_accesses(node: &mut Node, rebuilt: &RebuiltRules) -> bool {
    match node {
        Node::Call(call) if call.builtin.is_none() => {
            !call.has_receiver
                && rebuilt.accessor(&call.name).is_some()
                && !call.operands.iter_mut().any(needs_program)
        }
        Node::Binary(..) | Node::Not(_) | Node::Negate(_) => {
            node.operands().iter_mut().all(|operand| only_accesses(operand, rebuilt))
        }
        _ => !needs_program(node),
    }
}

/// The value of such a node, unless anything is amiss.
fn accessed(node: &mut Node, rebuilt: &RebuiltRules, evaluator: &mut Evaluator) -> Option<Found> {
    match node {
        Node::Call(call) => {
            rebuilt.accessor(&call.name)?.call(&mut call.operands, evaluator).map(Found::from)
        }
        _ => evaluator.evaluate_common(node).ok(),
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
        let is_common = !needs_program(node);
        if is_common {
            match evaluator.evaluate_common(node) {
                Err(Fault::NeedsProgram(what)) if what == "+" && matches!(node, Node::Binary(..)) => {}
                found => return found,
            }
        }
        let (rebuilt, interpreter) = self.program.get(evaluator.replay().catalog())?;
        if !is_common
            && only_accesses(node, rebuilt)
            && let Some(found) = accessed(node, rebuilt, evaluator)
        {
            return Ok(found);
        }
        interpreter.evaluate(node, evaluator)
    }

    fn dataflow(&self) -> Option<Arc<dyn Dataflow>> {
        Some(self.dataflow.clone())
    }

    fn can_call(&self, name: &str, catalog: &Arc<Catalog>) -> bool {
        Native::named(name).is_some() || catalog.functions().iter().any(|function| function.name == name)
    }
}
