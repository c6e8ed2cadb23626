//! Works out a Python expression.

use std::ops::ControlFlow;
use std::sync::Arc;

use wavestep_expressions::computed::{DEEPEST_COLLECTION, Located, Scratch, too_deep};
use wavestep_expressions::{Evaluator, Fault, Node, Operator};
use wavestep_model::{Catalog, Value};

use crate::form::{Clause, Comparison, Form, Target};
use crate::sources::Override;
use crate::values::{Item, Kind, View, throws};

pub struct Evaluation<'e, 'a> {
    pub evaluator: &'e mut Evaluator<'a>,
    pub overrides: &'e [Override],
    pub scratch: &'e mut Scratch<Kind>,
}

/// Is given each element of a comprehension, or each key and value, and says whether to go on.
pub type Consumer<'c, E> = dyn FnMut(&mut E, Vec<Item>) -> Result<ControlFlow<()>, Fault> + 'c;

impl Evaluation<'_, '_> {
    pub fn catalog(&self) -> &Arc<Catalog> {
        self.evaluator.replay().catalog()
    }

    pub fn value(&mut self, node: &mut Node) -> Result<Item, Fault> {
        Ok(self.locate(node)?.value)
    }

    pub fn values(&mut self, nodes: &mut [Node]) -> Result<Vec<Item>, Fault> {
        nodes.iter_mut().map(|node| self.value(node)).collect()
    }

    pub fn condition(&mut self, node: &mut Node) -> Result<bool, Fault> {
        let item = self.value(node)?;
        self.truth(&item)
    }

    pub fn locate(&mut self, node: &mut Node) -> Result<Located<Kind>, Fault> {
        self.scratch.spend(1)?;
        match node {
            Node::Either(nodes) => {
                let is_first = self.evaluator.sees_start_of(&mut nodes[0])?;
                self.locate(&mut nodes[usize::from(!is_first)])
            }
            Node::Field(parent, name) => {
                let parent = self.value(parent)?;
                self.attribute(&parent, name)
            }
            Node::Index(nodes) => self.form(&Form::Index, &mut **nodes),
            Node::Not(node) => self.form(&Form::Not, std::slice::from_mut(node)),
            Node::Binary(operator, nodes) => self.form(&Form::Logical(*operator), &mut **nodes),
            Node::Special(form, operands) => self.form(form.downcast_ref().ok_or(Fault::Unknown)?, operands),
            Node::Call(call) => self.call(call),
            Node::Old(node) => {
                let Self { evaluator, overrides, scratch } = self;
                evaluator.old(|evaluator| {
                    let mut past = Evaluation { evaluator, overrides, scratch };
                    let Located { value, written } = past.locate(node)?;
                    Ok(Located { value: past.frozen(value, 0)?, written })
                })
            }
            _ => Ok(self.evaluator.evaluate_common(node)?.into()),
        }
    }

    /// A copy of a built-in collection as it is now, so that `old(xs) == xs` compares two contents.
    fn frozen(&mut self, item: Item, depth: usize) -> Result<Item, Fault> {
        let is_object = matches!(item, Item::Made(_) | Item::Value(Value::Object(_)));
        if !is_object {
            return Ok(item);
        }
        match self.view(&item, "")? {
            View::Collection(..) if depth > DEEPEST_COLLECTION => Err(too_deep()),
            View::Collection(kind, collection) if kind != Kind::Range && self.is_exact(&item)? => {
                let items = self.items(&collection)?.into_iter().map(|item| self.frozen(item, depth + 1));
                Item::copy(kind, items.collect::<Result<_, _>>()?)
            }
            _ => Ok(item),
        }
    }

    /// Whether it is of a built-in type itself, and not of a subclass.
    pub fn is_exact(&mut self, item: &Item) -> Result<bool, Fault> {
        let view = self.view(item, "")?;
        let class = self.class_of(item)?;
        Ok(view.is_built_in() && class.is_none_or(|type_id| self.catalog()[type_id].name == view.type_name()))
    }

    fn form(&mut self, form: &Form, operands: &mut [Node]) -> Result<Located<Kind>, Fault> {
        let item = match form {
            Form::Bound(name) => self.scratch.bound(name)?,
            Form::Unrecorded => {
                return match (self.locate(&mut operands[0]), &operands[0]) {
                    (Err(Fault::Unbound(_) | Fault::Unassigned(_)), Node::Visible(name)) => {
                        Err(self.evaluator.unrecorded(&name.name))
                    }
                    (found, _) => found,
                };
            }
            Form::Not => Item::truth(!self.condition(&mut operands[0])?),
            Form::Logical(operator) => {
                let first = self.locate(&mut operands[0])?;
                let is_settled = self.truth(&first.value)? == (*operator == Operator::Or);
                return if is_settled { Ok(first) } else { self.locate(&mut operands[1]) };
            }
            Form::Conditional => {
                let holds = self.condition(&mut operands[0])?;
                return self.locate(&mut operands[if holds { 1 } else { 2 }]);
            }
            Form::Compare(comparisons) => Item::truth(self.chain(comparisons, operands)?),
            Form::Comprehension(kind, clauses) => {
                let mut items = Vec::new();
                let _ = self.generate(clauses, operands, &mut |_, more| {
                    items.extend(more);
                    Ok(ControlFlow::Continue(()))
                })?;
                self.collect(*kind, items)?
            }
            _ => {
                let items = self.values(operands)?;
                return self.strict_form(form, items);
            }
        };
        Ok(item.into())
    }

    /// A form that needs all its operands.
    fn strict_form(&mut self, form: &Form, items: Vec<Item>) -> Result<Located<Kind>, Fault> {
        let item = match (form, &items[..]) {
            (Form::Index, [parent, key]) => return self.index(parent, key),
            (Form::Attribute(name), [parent]) => return self.attribute(parent, name),
            (Form::Slice, [sequence, bounds @ ..]) => self.slice(sequence, bounds)?,
            (Form::Binary(infix), [left, right]) => self.binary(*infix, left, right)?,
            (Form::Unary(sign), [operand]) => self.unary(*sign, operand)?,
            (Form::IsInstance(classes), [subject]) => Item::truth(self.is_instance(subject, classes)?),
            (Form::Collection(kind), _) => self.collect(*kind, items)?,
            (Form::Joined, pieces) => {
                Item::text(pieces.iter().map(|piece| self.str(piece)).collect::<Result<String, _>>()?)
            }
            (Form::Formatted(conversion), [value, Item::Value(Value::Text(format))]) => {
                Item::text(self.converted(value, *conversion, format)?)
            }
            _ => return Err(Fault::Declined("only the program can take this function or keyword".into())),
        };
        Ok(item.into())
    }

    fn chain(&mut self, comparisons: &[Comparison], operands: &mut [Node]) -> Result<bool, Fault> {
        let mut left = self.value(&mut operands[0])?;
        for (comparison, operand) in comparisons.iter().zip(&mut operands[1..]) {
            let right = self.value(operand)?;
            if !self.compare(*comparison, &left, &right)? {
                return Ok(false);
            }
            left = right;
        }
        Ok(true)
    }

    /// Runs a comprehension's clauses from the first of these on.
    pub fn generate(
        &mut self,
        clauses: &[Clause],
        operands: &mut [Node],
        consume: &mut Consumer<Self>,
    ) -> Result<ControlFlow<()>, Fault> {
        let Some((clause, later)) = clauses.split_first() else {
            let items = self.values(operands)?;
            return consume(self, items);
        };
        let (own, rest) = operands.split_first_mut().ok_or(Fault::Unknown)?;
        match clause {
            Clause::If if self.condition(own)? => return self.generate(later, rest, consume),
            Clause::If => {}
            Clause::For(target) => {
                let iterable = self.value(own)?;
                for element in self.elements(&iterable)? {
                    if self.with(target, element, |this| this.generate(later, rest, consume))?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Does something with a target's names bound to the parts of a value.
    pub fn with<T>(
        &mut self,
        target: &Target,
        value: Item,
        act: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let outer = self.scratch.bindings.len();
        let result = self.assign(target, value).and_then(|()| act(self));
        self.scratch.bindings.truncate(outer);
        result
    }

    fn assign(&mut self, target: &Target, value: Item) -> Result<(), Fault> {
        match target {
            Target::Name(name) => self.scratch.bindings.push((name.clone(), value)),
            Target::Tuple(targets) => {
                let parts = self.elements(&value)?;
                if parts.len() != targets.len() {
                    return Err(throws(format!(
                        "ValueError: {} values to unpack into {}",
                        parts.len(),
                        targets.len()
                    )));
                }
                targets.iter().zip(parts).try_for_each(|(target, part)| self.assign(target, part))?;
            }
        }
        Ok(())
    }
}
