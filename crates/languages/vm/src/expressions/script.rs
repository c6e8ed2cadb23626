//! Writes a parsed expression as the language's source, for the frame at the cursor.
//!
//! A local, a literal and an `old` become inputs. Fields, globals and classes stay names, so that the language finds
//! them in its own way, and so that the expression sees what its own calls have done to them.

use wavestep_expressions::{Call, Evaluator, Fault, Node};
use wavestep_model::{Catalog, FunctionId, Owner, VariableId};

use super::{Syntax, choose};
use crate::rerun::{Rebuilt, Recorded};
use crate::tree::Variable;

#[derive(Default)]
pub(super) struct Script {
    /// The recorded function that it is as if in.
    pub function: Option<FunctionId>,
    pub text: String,
    pub inputs: Vec<Variable>,
    /// By input.
    pub values: Vec<Recorded>,
}

impl Script {
    pub fn of(node: &mut Node, rebuilt: &dyn Rebuilt, evaluator: &mut Evaluator) -> Result<Self, Fault> {
        let replay = evaluator.replay();
        let frame = replay.frame(evaluator.at.thread, evaluator.at.depth);
        let function = frame.map(|view| view.frame.function).or_else(|| home_of(node, replay.catalog()));
        let mut writer = Writer { script: Self { function, ..Self::default() }, rebuilt, evaluator };
        writer.node(node)?;
        Ok(writer.script)
    }
}

/// For a signal, which has no frame: the function of its first local, or else the one that it calls by a bare name.
fn home_of(node: &mut Node, catalog: &Catalog) -> Option<FunctionId> {
    let mut of_local = None;
    let mut called = None;
    node.visit(&mut |node| match node {
        Node::Signal(signal) if let Owner::Local(function) = catalog[signal.root.variable].owner => {
            of_local.get_or_insert(function);
        }
        Node::Call(call) if !call.has_receiver && call.builtin.is_none() => {
            called.get_or_insert_with(|| call.name.clone());
        }
        _ => {}
    });
    if of_local.is_some() || catalog.dialect.receiver.is_none() {
        return of_local;
    }
    let called = called?;
    let is_called = |&id: &FunctionId| {
        let name = catalog[id].name.rsplit('.').next().unwrap_or_default();
        !catalog[id].library && catalog.dialect.is_same_name(name, &called)
    };
    let mut all = catalog.function_ids().filter(is_called);
    let first = all.next()?;
    all.all(|other| catalog[other].namespace == catalog[first].namespace).then_some(first)
}

struct Writer<'a, 'e> {
    script: Script,
    rebuilt: &'a dyn Rebuilt,
    evaluator: &'a mut Evaluator<'e>,
}

impl Writer<'_, '_> {
    fn catalog(&self) -> &Catalog {
        self.evaluator.replay().catalog()
    }

    fn push(&mut self, text: &str) {
        self.script.text.push_str(text);
    }

    /// Writes these with a piece of text before, between and after them.
    fn between(&mut self, pieces: &[impl AsRef<str>], operands: &mut [Node]) -> Result<(), Fault> {
        let mut operands = operands.iter_mut();
        for piece in pieces {
            self.push(piece.as_ref());
            if let Some(operand) = operands.next() {
                self.node(operand)?;
            }
        }
        Ok(())
    }

    fn node(&mut self, node: &mut Node) -> Result<(), Fault> {
        match node {
            Node::Literal(Recorded::Null) => self.push("null"),
            Node::Literal(value) => self.unnamed(value.clone(), None)?,
            Node::Visible(_) => self.visible(node)?,
            Node::Signal(signal) => {
                let variable = signal.root.variable;
                self.signal(node, variable)?;
            }
            Node::Either(nodes) => {
                let chosen = choose(nodes, self.evaluator)?;
                self.node(chosen)?;
            }
            Node::Old(operand) => {
                let declared = self.variable_of(operand)?;
                let value = self.evaluator.evaluate_common(node)?.value;
                self.unnamed(value, declared)?;
            }
            Node::Changed(_) => {
                let value = self.evaluator.evaluate_common(node)?.value;
                self.unnamed(value, None)?;
            }
            Node::Field(parent, name) => {
                self.node(parent)?;
                self.push(".");
                self.push(name);
            }
            Node::Index(nodes) => self.between(&["", "[", "]"], &mut **nodes)?,
            Node::Not(_) => self.between(&["(!", ")"], node.operands())?,
            Node::Negate(_) => self.between(&["(-", ")"], node.operands())?,
            Node::Binary(operator, nodes) => {
                self.between(&["(", " "], &mut nodes[..1])?;
                self.push(operator.symbol());
                self.between(&[" ", ")"], &mut nodes[1..])?;
            }
            Node::Choice(nodes) => self.between(&["(", " ? ", " : ", ")"], &mut **nodes)?,
            Node::Call(call) => self.call(call)?,
            Node::Special(form, operands) => match form.downcast_ref().ok_or(Fault::Unknown)? {
                Syntax::Template(pieces) => self.between(pieces, operands)?,
                Syntax::Safe => self.between(&["", "?"], operands)?,
                Syntax::Careful => {
                    self.node(&mut operands[0])?;
                    operands[1..].iter_mut().try_for_each(|operand| self.offer(operand))?;
                }
                Syntax::Free(name) => {
                    self.push(name);
                    if name.eq_ignore_ascii_case("super") {
                        operands.iter_mut().try_for_each(|operand| self.offer(operand))?;
                    }
                }
            },
        }
        Ok(())
    }

    fn call(&mut self, call: &mut Call) -> Result<(), Fault> {
        let (receiver, arguments) = call.operands.split_at_mut(usize::from(call.has_receiver));
        if call.has_receiver {
            self.between(&["", "."], receiver)?;
        }
        self.push(&call.name);
        self.push("(");
        for (index, argument) in arguments.iter_mut().enumerate() {
            self.push(if index > 0 { ", " } else { "" });
            self.node(argument)?;
        }
        self.push(")");
        Ok(())
    }

    /// The variable that a node is, if it is no more than one.
    fn variable_of(&mut self, node: &mut Node) -> Result<Option<VariableId>, Fault> {
        Ok(match super::syntax::inner(node) {
            Node::Visible(name) => match self.evaluator.bind(name)? {
                Some((variable, false)) => Some(variable),
                _ => None,
            },
            Node::Signal(signal) => Some(signal.root.variable),
            Node::Either(nodes) => {
                let chosen = choose(nodes, self.evaluator)?;
                self.variable_of(chosen)?
            }
            _ => None,
        })
    }

    /// Makes a local an input under its own name, if the node is one that has a value.
    fn offer(&mut self, node: &mut Node) -> Result<(), Fault> {
        let Some(variable) = self.variable_of(node)? else { return Ok(()) };
        if matches!(self.catalog()[variable].owner, Owner::Local(_)) {
            let value = self.evaluator.evaluate_common(node)?.value;
            self.named(value, variable)?;
        }
        Ok(())
    }

    fn visible(&mut self, node: &mut Node) -> Result<(), Fault> {
        let Node::Visible(name) = node else { return Ok(()) };
        self.script.text.push_str(&name.name);
        match self.evaluator.bind(name)? {
            Some((variable, false)) => match &self.catalog()[variable].owner {
                Owner::Local(_) => self.offer(node),
                // A script's variable does not exist before its declaration.
                Owner::Global(namespace) if namespace.is_empty() => {
                    self.evaluator.evaluate_common(node).map(drop)
                }
                Owner::Global(_) => Ok(()),
            },
            Some((receiver, true)) => {
                let at = self.evaluator.at;
                let called = self.evaluator.replay().frame(at.thread, at.depth).map(|view| view.frame.called);
                // Inside `old`, the frame may not have been there yet.
                let replay = self.evaluator.reader().replay;
                let frame =
                    replay.frame(at.thread, at.depth).filter(|view| Some(view.frame.called) == called);
                let value =
                    frame.ok_or_else(|| Fault::NotRunning(name.name.clone()))?.local(receiver).value.clone();
                self.named(value, receiver)
            }
            None => Ok(()),
        }
    }

    fn signal(&mut self, node: &mut Node, variable: VariableId) -> Result<(), Fault> {
        let catalog = self.catalog();
        let declared = &catalog[variable];
        let is_script = self.script.function.is_none_or(|function| catalog[function].namespace.is_empty());
        let name = match &declared.owner {
            Owner::Global(namespace) if !namespace.is_empty() => {
                let name = format!("{namespace}.{}", declared.name);
                self.push(&name);
                return Ok(());
            }
            Owner::Global(_) if is_script => Some(declared.name.clone()),
            Owner::Global(_) | Owner::Local(_) => None,
        };
        let value = self.evaluator.evaluate_common(node)?.value;
        match name {
            Some(name) => self.push(&name),
            None => self.unnamed(value, Some(variable))?,
        }
        Ok(())
    }

    fn named(&mut self, value: Recorded, variable: VariableId) -> Result<(), Fault> {
        let name = &self.catalog()[variable].name;
        if self.script.inputs.iter().any(|input| input.name == *name) {
            return Ok(());
        }
        self.add_input(name.clone(), value, Some(variable))
    }

    fn unnamed(&mut self, value: Recorded, variable: Option<VariableId>) -> Result<(), Fault> {
        if value == Recorded::Null && variable.is_none() {
            self.push("null");
            return Ok(());
        }
        let name = format!("input__{}", self.script.inputs.len());
        self.push(&name);
        self.add_input(name, value, variable)
    }

    fn add_input(
        &mut self,
        name: String,
        value: Recorded,
        variable: Option<VariableId>,
    ) -> Result<(), Fault> {
        let declared = variable.map(|variable| self.catalog()[variable].type_name.clone());
        let type_name = self.rebuilt.type_name(&value, declared.as_deref(), &mut self.evaluator.reader())?;
        self.script.inputs.push(Variable { name, type_name, line: 0 });
        self.script.values.push(value);
        Ok(())
    }
}
