//! Works out a debugger's expression with the language's own compiler, so that it means what it would in the program.
//!
//! The parsed expression is written out again as source, with its locals and literals as inputs, and is compiled
//! once for each function and each set of their types. What the language cannot compile, such as `len(x)`, keeps
//! the meaning that it has in every language.

mod script;
mod syntax;

use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use wavestep_expressions::{
    Builtin, Evaluator, Fault, Found, Node, Operator, Reader, ThreadDepth, semantics_of,
};
use wavestep_model::{FunctionId, Moment, Shape};

use self::script::Script;
pub use self::syntax::{Syntax, choose, if_visible, is_free_path};
use crate::rerun::{BUDGET, Interpreter, Recorded, Snippet};
use crate::tree::Variable;

/// The cache is emptied when it has this many.
const MOST_COMPILED: usize = 10_000;

/// Each snippet, or the reason that it does not compile, by its function and its inputs and text.
pub(crate) type Compiled = RwLock<HashMap<(FunctionId, String), Result<Arc<Snippet>, String>>>;

/// A snippet with the values of its inputs.
struct Ready(Arc<Snippet>, Vec<Recorded>);

impl Interpreter {
    pub fn evaluate(&self, node: &mut Node, evaluator: &mut Evaluator) -> Result<Found, Fault> {
        let value = match self.ready(node, evaluator) {
            Ok(ready) => self.run_ready(&ready, evaluator)?,
            Err(fault @ Fault::Trace(_)) => return Err(fault),
            Err(refusal) => return self.in_parts(node, refusal, evaluator),
        };
        let is_shown = !evaluator.is_condition && evaluator.at.depth > 0;
        let written = if is_shown { written(node, &value, evaluator) } else { None };
        Ok(Found { value, written })
    }

    /// None unless the language compiles the whole of it.
    pub fn evaluate_whole(
        &self,
        node: &mut Node,
        evaluator: &mut Evaluator,
    ) -> Result<Option<Recorded>, Fault> {
        let ready = Fault::tolerate(self.ready(node, evaluator))?;
        ready.map(|ready| self.run_ready(&ready, evaluator)).transpose()
    }

    /// Works out a member of a value, such as `toString()`, in no frame.
    pub fn member(
        &self,
        value: Recorded,
        member: &str,
        budget: u64,
        reader: &mut Reader,
    ) -> Result<Recorded, Fault> {
        let type_name = self.rebuilt().type_name(&value, None, reader)?;
        let input = Variable { name: "it".into(), type_name, line: 0 };
        let snippet = self.compile(FunctionId(0), &[input], &format!("it.{member}"))?;
        let is_made = matches!(value, Recorded::Object(id) if id.is_temporary());
        let earlier = std::mem::take(&mut reader.reads.globals);
        let result = self.run(&snippet, &[value], ThreadDepth::innermost(reader.replay), budget, reader);
        let has_read_globals = !reader.reads.globals.is_empty();
        for global in earlier {
            reader.global(global);
        }
        // What the run that made the object did to the globals is gone.
        if is_made && has_read_globals { Err(Fault::Unknown) } else { result }
    }

    fn run_ready(
        &self,
        Ready(snippet, inputs): &Ready,
        evaluator: &mut Evaluator,
    ) -> Result<Recorded, Fault> {
        let at = evaluator.at;
        self.run(snippet, inputs, at, BUDGET, &mut evaluator.reader())
    }

    fn ready(&self, node: &mut Node, evaluator: &mut Evaluator) -> Result<Ready, Fault> {
        let script = Script::of(node, self.rebuilt(), evaluator)?;
        let function =
            script.function.and_then(|function| self.rebuilt().function(function)).unwrap_or_default();
        Ok(Ready(self.compile(function, &script.inputs, &script.text)?, script.values))
    }

    fn compile(&self, function: FunctionId, inputs: &[Variable], text: &str) -> Result<Arc<Snippet>, Fault> {
        let declarations = inputs.iter().flat_map(|input| [&input.type_name, " ", &input.name, ";"]);
        let key = (function, declarations.chain([text]).collect());
        let known = self.compiled.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let compiled = known.unwrap_or_else(|| {
            let action = self.rebuilt().compile(function, inputs, text);
            let compiled = action.map(|action| Arc::new(self.snippet(action, inputs)));
            let mut all = self.compiled.write().unwrap_or_else(PoisonError::into_inner);
            if all.len() == MOST_COMPILED {
                all.clear();
            }
            all.insert(key, compiled.clone());
            compiled
        });
        compiled.map_err(Fault::Invalid)
    }

    /// Works out an expression that the language refuses as a whole. Each operand that it refuses is worked out
    /// by itself, and so is a receiver, whose own class may have more members than its declared type.
    fn in_parts(&self, node: &mut Node, refusal: Fault, evaluator: &mut Evaluator) -> Result<Found, Fault> {
        let node = syntax::inner(node);
        if is_property(node, evaluator) {
            return Err(refusal);
        }
        if matches!(node, Node::Binary(Operator::And | Operator::Or, _) | Node::Choice(_) | Node::Either(_))
            || node.operands().is_empty()
        {
            return evaluator.evaluate_common(node);
        }
        let mut originals = Vec::new();
        let result = self.replace_operands(node, &mut originals, evaluator).and_then(|()| {
            let mut refusal = refusal;
            if !originals.is_empty() {
                match self.ready(node, evaluator) {
                    Ok(ready) => {
                        let value = self.run_ready(&ready, evaluator)?;
                        return Ok(Found { written: written(node, &value, evaluator), value });
                    }
                    Err(fault) => refusal = fault,
                }
            }
            in_common(node, refusal, evaluator)
        });
        for (index, original) in originals {
            *syntax::operand(node, index) = original;
        }
        result
    }

    /// Puts values in place of some operands, and adds what they replace to `originals`.
    fn replace_operands(
        &self,
        node: &mut Node,
        originals: &mut Vec<(usize, Node)>,
        evaluator: &mut Evaluator,
    ) -> Result<(), Fault> {
        let has_receiver =
            matches!(node, Node::Field(..)) || matches!(node, Node::Call(call) if call.has_receiver);
        for index in 0..node.operands().len() {
            let operand = syntax::operand(node, index);
            let is_replaced = match self.ready(operand, evaluator) {
                Ok(_) => has_receiver && index == 0,
                Err(_) => !is_free_path(operand, evaluator)?,
            };
            if is_replaced {
                let value = evaluator.evaluate(operand)?.value;
                originals.push((index, std::mem::replace(operand, Node::Literal(value))));
            }
        }
        Ok(())
    }
}

/// Whether it is a global whose stored value is not what the program would get.
fn is_property(node: &Node, evaluator: &Evaluator) -> bool {
    let Node::Signal(signal) = node else { return false };
    let replay = evaluator.replay();
    semantics_of(replay.trace()).is_some_and(|own| own.is_property(signal.root.variable, replay.catalog()))
}

/// What a node means in every language, if that is anything.
fn in_common(node: &mut Node, refusal: Fault, evaluator: &mut Evaluator) -> Result<Found, Fault> {
    let has_meaning = match node {
        Node::Call(call) if call.builtin.is_none() => false,
        Node::Special(..) => false,
        Node::Call(_) | Node::Field(..) => match node.operands().first_mut() {
            Some(first) => !syntax::is_safe(first) && !is_free_path(first, evaluator)?,
            None => false,
        },
        _ => true,
    };
    if !has_meaning {
        return Err(refusal);
    }
    match evaluator.evaluate_common(node) {
        Err(Fault::NeedsProgram(_)) => Err(refusal),
        found => found,
    }
}

/// The event that put a path's value there, if the path leads to that value in the recording too.
fn written(node: &mut Node, value: &Recorded, evaluator: &mut Evaluator) -> Option<Moment> {
    let node = syntax::inner(node);
    let is_get = matches!(node, Node::Call(call) if call.builtin == Some(Builtin::Get));
    let stored = if let Node::Field(_, name) = node {
        let name = name.clone();
        let mut parent = evaluator.evaluate(syntax::operand(node, 0)).ok()?.value;
        // A query stands for its only row.
        if let Ok(Some((_, Shape::List, 1))) = evaluator.reader().outline(&parent) {
            parent = evaluator.index(&parent, Recorded::Int(0)).ok()?.value;
        }
        evaluator.field(parent, &name).ok()?
    } else if is_get || matches!(node, Node::Index(_) | Node::Visible(_) | Node::Signal(_) | Node::Either(_))
    {
        evaluator.evaluate_common(node).ok()?
    } else {
        return None;
    };
    if evaluator.reader().plain(stored.value).ok()? == *value { stored.written } else { None }
}
