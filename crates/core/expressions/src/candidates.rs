//! The meaning of expressions in a recording that does not declare its arithmetic, where that is known to be one
//! of a few. Invariant: a result is given only if they all agree on it.

use std::sync::Arc;

use wavestep_model::{Arithmetic, Catalog, Dialect, Value};

use crate::operators::{self, Operator, is_same};
use crate::{Builtin, Evaluator, Fault, Found, Node, Semantics};

/// Its function gives each arithmetic that a recording with these declarations may have. There is at least one.
pub struct CandidateArithmetic<F>(pub F);

/// Comparisons are among these, since `n / 2 > 10` may be false whichever way it rounds.
#[derive(Clone, Copy)]
enum Operation {
    Binary(Operator),
    Negate,
    Abs,
}

impl<F: Fn(&Catalog) -> Vec<Arithmetic> + Send + Sync> Semantics for CandidateArithmetic<F> {
    fn prepare(&self, node: &mut Node, _: &Arc<Catalog>) {
        let has_operation = node.operands().iter().any(|operand| matches!(operand, Node::Special(..)));
        let operation = match node {
            Node::Binary(Operator::And | Operator::Or, _) => return,
            Node::Binary(operator, _) if operator.compares() && !has_operation => return,
            Node::Binary(operator, _) => Operation::Binary(*operator),
            Node::Negate(_) => Operation::Negate,
            Node::Call(call) if call.builtin == Some(Builtin::Abs) => Operation::Abs,
            _ => return,
        };
        *node = Node::special(operation, node.operands().iter_mut().map(Node::take).collect());
    }

    fn evaluate(&self, node: &mut Node, evaluator: &mut Evaluator) -> Result<Found, Fault> {
        if !matches!(node, Node::Special(..)) {
            return evaluator.evaluate_common(node);
        }
        let catalog = evaluator.replay().catalog();
        let with = |rules| Dialect { arithmetic: Some(rules), ..catalog.dialect.clone() };
        let dialects: Vec<Dialect> = self.0(catalog).into_iter().map(with).collect();
        let mut values = values_of(node, &dialects, evaluator)?;
        let agrees = |value: &Value| *value == values[0] || is_same(value, &values[0], false);
        if values.iter().all(agrees) { Ok(values.swap_remove(0).into()) } else { Err(disagreement()) }
    }
}

fn disagreement() -> Fault {
    let why = "languages differ on this division, remainder or overflow, and the recording does not tell which \
        rules the program follows";
    Fault::Untold(why.into())
}

/// A node's value in each dialect.
fn values_of(node: &mut Node, dialects: &[Dialect], evaluator: &mut Evaluator) -> Result<Vec<Value>, Fault> {
    let Node::Special(form, nodes) = node else { return Ok(vec![evaluator.plain(node)?; dialects.len()]) };
    let Some(&operation) = form.downcast_ref() else { return Err(Fault::Unknown) };
    let operands = nodes.iter_mut().map(|node| values_of(node, dialects, evaluator));
    let operands = operands.collect::<Result<Vec<_>, _>>()?;
    let mut results = Vec::new();
    for (index, dialect) in dialects.iter().enumerate() {
        let first = &operands[0][index];
        results.push(match operation {
            Operation::Negate => operators::negate_in(first, dialect),
            Operation::Abs => operators::absolute_in(first, dialect),
            Operation::Binary(operator) => match (first, &operands[1][index]) {
                (Value::Object(_), second) | (_, second @ Value::Object(_)) => {
                    evaluator.apply(operator, first, second)
                }
                (_, second) => operators::apply(operator, first, second, dialect),
            },
        });
    }
    if results.iter().any(Result::is_ok) && results.iter().any(Result::is_err) {
        return Err(disagreement());
    }
    results.into_iter().collect()
}
