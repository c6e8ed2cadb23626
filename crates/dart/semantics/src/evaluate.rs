//! Works out a Dart expression. What Dart would not compile keeps the meaning that it has in every language.

use std::sync::Arc;

use wavestep_expressions::arithmetic::calculate;
use wavestep_expressions::computed::{Located, Scratch};
use wavestep_expressions::{Evaluator, Fault, Found, Node, Operator};
use wavestep_model::{ArcStr, Catalog, Value};

use crate::form::{Form, RECEIVER};
use crate::library::numbers;
use crate::literals::{Expected, Guesses};
use crate::values::{Item, Kind, View, throws};
use crate::{ARITHMETIC, Dart};

pub struct Evaluation<'e, 'a> {
    pub evaluator: &'e mut Evaluator<'a>,
    pub scratch: &'e mut Scratch<Kind>,
    pub guesses: &'e mut Guesses,
    pub dart: &'e Dart,
}

impl Evaluation<'_, '_> {
    pub fn catalog(&self) -> &Arc<Catalog> {
        self.evaluator.replay().catalog()
    }

    pub fn value(&mut self, node: &mut Node) -> Result<Item, Fault> {
        Ok(self.locate(node)?.value)
    }

    pub fn value_as(&mut self, node: &mut Node, expected: Expected) -> Result<Item, Fault> {
        Ok(self.locate_as(node, expected)?.value)
    }

    pub fn locate(&mut self, node: &mut Node) -> Result<Located<Kind>, Fault> {
        self.locate_as(node, Expected::Nothing)
    }

    fn locate_as(&mut self, node: &mut Node, expected: Expected) -> Result<Located<Kind>, Fault> {
        self.scratch.spend(1)?;
        let item = match node {
            &mut Node::Literal(Value::Long(number)) => self.whole_number(node, number, expected)?,
            Node::Visible(_) => return self.variable(node),
            Node::Either(nodes) => {
                let [first, second] = &mut **nodes;
                let is_first = self.evaluator.sees_start_of(first)?;
                return self.locate(if is_first { first } else { second });
            }
            Node::Field(parent, name) => {
                let parent = self.value(parent)?;
                return self.member(&parent, name);
            }
            Node::Index(nodes) => {
                let parent = self.value(&mut nodes[0])?;
                let key = self.value_as(&mut nodes[1], Expected::Other)?;
                return self.index(&parent, &key);
            }
            Node::Choice(nodes) => {
                let holds = self.condition(&mut nodes[0])?;
                return self.locate_as(&mut nodes[if holds { 1 } else { 2 }], expected);
            }
            Node::Old(node) => {
                let Self { evaluator, scratch, guesses, dart } = self;
                return evaluator
                    .old(|evaluator| Evaluation { evaluator, scratch, guesses, dart }.locate(node));
            }
            Node::Call(call) => return self.call(call, expected),
            Node::Special(form, operands) => {
                return self.form(form.downcast_ref().ok_or(Fault::Unknown)?, operands, expected);
            }
            Node::Not(node) => Item::truth(!self.condition(node)?),
            Node::Negate(node) => self.negate(node, expected)?,
            Node::Binary(operator, nodes) => self.binary(*operator, &mut **nodes, expected)?,
            _ => return Ok(self.evaluator.evaluate_common(node)?.into()),
        };
        Ok(item.into())
    }

    /// A variable, or else a member of `this`, whose class a live program may not have told yet.
    fn variable(&mut self, node: &mut Node) -> Result<Located<Kind>, Fault> {
        if let Node::Visible(name) = node
            && let Some((_, true)) = self.evaluator.bind(name)?
            && let Some(this) = self.this()
            && let View::Instance(type_id) = self.view(&this)?
            && self.is_overridden(type_id, &name.name)
        {
            return Err(Fault::NeedsProgram(name.name.clone()));
        }
        let found = self.evaluator.evaluate_common(node);
        let (Err(Fault::Unbound(_)), Node::Visible(name)) = (&found, node) else { return Ok(found?.into()) };
        let is_variable = !name.candidates.is_empty() || !name.receivers.is_empty();
        if let Some(this) = self.this() {
            let is_member =
                self.catalog().types().iter().flat_map(|class| &class.members).any(|own| *own == *name.name);
            match self.member(&this, &name.name) {
                Err(Fault::NoField(_) | Fault::Operand(..)) => {}
                Err(Fault::NeedsProgram(_)) | Ok(_) if is_variable && !is_member => {}
                member => return member,
            }
        }
        Err(if is_variable {
            Fault::Unbound(name.name.clone())
        } else {
            self.evaluator.unrecorded(&name.name)
        })
    }

    fn this(&mut self) -> Option<Item> {
        let at = self.evaluator.at;
        let replay = self.evaluator.reader().replay;
        let view = replay.frame(at.thread, at.depth)?;
        let mut locals = replay.catalog().locals(view.frame.function).iter();
        let this = locals.find(|&&local| replay.catalog()[local].name == "this")?;
        Some(view.local(*this).value.clone().into())
    }

    pub fn condition(&mut self, node: &mut Node) -> Result<bool, Fault> {
        let item = self.value(node)?;
        self.truth(&item)
    }

    pub fn truth(&mut self, item: &Item) -> Result<bool, Fault> {
        match self.view(item)? {
            View::Bool(truth) => Ok(truth),
            _ => Err(Fault::Invalid("a condition in Dart must be a `bool`".into())),
        }
    }

    fn form(
        &mut self,
        form: &Form,
        operands: &mut [Node],
        expected: Expected,
    ) -> Result<Located<Kind>, Fault> {
        let item = match form {
            Form::Bound(name) => self.scratch.bound(name)?,
            Form::Operator(operator) => self.binary(*operator, operands, expected)?,
            Form::Expecting(own) => return self.locate_as(&mut operands[0], *own),
            Form::IfNull => {
                let tested = self.locate_as(&mut operands[0], expected)?;
                if !self.is_null(&tested.value)? {
                    return Ok(tested);
                }
                let expected = self.expected_of_default(&mut operands[0], expected)?;
                return self.locate_as(&mut operands[1], expected);
            }
            Form::BareName => return self.locate(&mut operands[0]),
            Form::Collection(kind) => {
                let mut items = Vec::new();
                let expected =
                    if matches!(kind, Kind::Map | Kind::Record) { expected.weakened() } else { expected };
                for element in operands {
                    self.add_element(element, expected.for_part(), &mut items)?;
                }
                self.collect(*kind, items)?
            }
            Form::Interpolation => {
                let pieces =
                    operands.iter_mut().map(|piece| self.value(piece)).collect::<Result<Vec<_>, _>>()?;
                Item::text(pieces.iter().map(|piece| self.string_of(piece)).collect::<Result<String, _>>()?)
            }
            Form::Lambda(_) | Form::Named(_) => {
                return Err(Fault::Declined(
                    "only the program can take this function or named argument".into(),
                ));
            }
            _ => {
                let (first, rest) = operands.split_first_mut().ok_or(Fault::Unknown)?;
                let passes_on = matches!(form, Form::NotNull | Form::Constant);
                let first = self.locate_as(first, if passes_on { expected } else { Expected::Nothing })?;
                return self.form_on(form, first, rest, expected);
            }
        };
        Ok(item.into())
    }

    /// A form whose first operand is always worked out.
    fn form_on(
        &mut self,
        form: &Form,
        first: Located<Kind>,
        rest: &mut [Node],
        expected: Expected,
    ) -> Result<Located<Kind>, Fault> {
        let subject = &first.value;
        let item = match form {
            Form::Getter(name) => return self.member(subject, name),
            Form::Receiver(member) => return self.require_own_member(subject, member).map(|()| first),
            Form::NotNull if self.is_null(subject)? => return Err(throws("TypeError: a null check on null")),
            Form::NullAware if !self.is_null(subject)? => {
                return self.with(&[RECEIVER.into()], std::slice::from_ref(subject), &mut rest[0], expected);
            }
            Form::As(wanted) if !self.is_instance(subject, wanted)? => {
                return Err(throws(&format!("TypeError: it is not of the type `{}`", wanted.name)));
            }
            Form::Is(wanted) => Item::truth(self.is_instance(subject, wanted)?),
            Form::TruncatingDivide => {
                let right = self.value_as(&mut rest[0], Expected::Other)?;
                match (self.view(subject)?, self.view(&right)?) {
                    (View::Instance(_) | View::Enum(..), _) => return Err(Fault::NeedsProgram("~/".into())),
                    (left, right) => numbers::truncating_divide(&left, &right)?,
                }
            }
            Form::Constant => as_constant(subject)?,
            _ => return Ok(first),
        };
        Ok(item.into())
    }

    /// Works out a node with these names bound.
    pub fn with(
        &mut self,
        names: &[ArcStr],
        values: &[Item],
        node: &mut Node,
        expected: Expected,
    ) -> Result<Located<Kind>, Fault> {
        let outer = self.scratch.bindings.len();
        self.scratch.bindings.extend(names.iter().cloned().zip(values.iter().cloned()));
        let result = self.locate_as(node, expected);
        self.scratch.bindings.truncate(outer);
        result
    }

    fn negate(&mut self, node: &mut Node, expected: Expected) -> Result<Item, Fault> {
        let expected = if matches!(node, Node::Literal(_)) { expected } else { Expected::Nothing };
        let item = self.value_as(node, expected)?;
        match self.view(&item)? {
            View::Int(number) => Ok(Item::integer(number.wrapping_neg())),
            View::Double(number) => Ok(Item::float(-number)),
            View::Instance(_) | View::Enum(..) => Err(Fault::NeedsProgram("-".into())),
            _ => Err(Fault::Invalid("`-` needs a number".into())),
        }
    }

    fn binary(&mut self, operator: Operator, nodes: &mut [Node], expected: Expected) -> Result<Item, Fault> {
        use Operator::*;
        if matches!(operator, And | Or) {
            let first = self.condition(&mut nodes[0])?;
            return Ok(Item::truth(if first == (operator == Or) {
                first
            } else {
                self.condition(&mut nodes[1])?
            }));
        }
        let left = self.value(&mut nodes[0])?;
        let expected = match operator {
            Add if matches!(self.view(&left)?, View::Collection(_)) => {
                self.expected_of_elements(&nodes[0], &left)?
            }
            Add | Subtract | Multiply | Remainder if matches!(left, Item::Value(Value::Long(_))) => {
                expected.for_part()
            }
            _ => Expected::Other,
        };
        let right = self.value_as(&mut nodes[1], expected)?;
        if matches!(operator, Equal | NotEqual) {
            return Ok(Item::truth(self.equals(&left, &right)? == (operator == Equal)));
        }
        match (operator, self.view(&left)?, self.view(&right)?) {
            (_, View::Instance(_) | View::Enum(..) | View::Symbol(_), _) => {
                return Err(Fault::NeedsProgram(operator.symbol().into()));
            }
            (ShiftLeft | ShiftRight | ShiftRightUnsigned, View::Int(left), View::Int(distance)) => {
                return numbers::shift(operator, left, distance);
            }
            (Multiply, View::Text(text), View::Int(times)) => {
                let times = if text.is_empty() { 0 } else { usize::try_from(times).unwrap_or(0) };
                self.scratch.spend(text.len().saturating_mul(times))?;
                return Ok(Item::text(text.repeat(times)));
            }
            (Add, View::Text(_), _) | (Add, View::Int(_) | View::Double(_), View::Text(_)) => {
                return Ok(Item::text(self.string_of(&left)? + &self.string_of(&right)?));
            }
            (Add, View::Collection(Kind::List), View::Collection(Kind::List)) => {
                return Item::make(Kind::List, [self.items(&left)?, self.items(&right)?].concat());
            }
            (_, View::Collection(_), View::Instance(_)) => {
                return Err(Fault::NeedsProgram(operator.symbol().into()));
            }
            _ => {}
        }
        let left = self.recorded(&left, operator.symbol())?;
        let right = self.recorded(&right, operator.symbol())?;
        match calculate(operator, &left, &right, &ARITHMETIC)? {
            Some(result) => Ok(result.into()),
            None => Ok(self.evaluator.apply(operator, &left, &right)?.into()),
        }
    }

    /// A value as the common operators and calls take it.
    pub fn recorded(&mut self, item: &Item, operation: &str) -> Result<Value, Fault> {
        match item {
            Item::Value(value) => Ok(self.evaluator.reader().plain(value.clone())?),
            Item::Made(_) => {
                Err(Fault::Invalid(format!("`{operation}` cannot be applied to this collection")))
            }
        }
    }

    /// A field or a getter.
    fn member(&mut self, parent: &Item, name: &ArcStr) -> Result<Located<Kind>, Fault> {
        let view = self.view(parent)?;
        match (&view, parent) {
            (View::Null, _) if matches!(name.as_str(), "hashCode" | "runtimeType") => {}
            (View::Null, _) => return Err(Fault::Operand(".", "null")),
            (View::Instance(type_id), _) if self.is_overridden(*type_id, name) => {}
            // The first cell is the value's name, and a later one of that name is a field of the enum's own.
            (View::Enum(type_id, own), _)
                if name == "name"
                    && !self.catalog()[*type_id].fields.iter().skip(1).any(|field| field == "name") =>
            {
                if self.surely_lacks(*type_id, "name") {
                    return Ok(Item::text(own.clone()).into());
                }
            }
            (
                View::Enum(..) | View::Instance(_) | View::Collection(Kind::Record),
                &Item::Value(Value::Object(id)),
            ) => {
                if let Some(cell) = self.evaluator.reader().field(id, name)? {
                    return Ok(Found::from(cell).into());
                }
            }
            _ => {
                if let Some(found) = self.getter(parent, &view, name)? {
                    return Ok(found);
                }
            }
        }
        // An extension may give any class a getter, but a slip of the finger is likelier.
        let is_sure = matches!(view, View::Instance(type_id) if self.surely_lacks(type_id, name))
            && !self.dart.declarations(self.catalog()).has_function(name)
            && !crate::library::is_getter(name);
        Err(if is_sure { Fault::NoField(name.clone()) } else { Fault::NeedsProgram(name.clone()) })
    }

    pub fn index(&mut self, parent: &Item, key: &Item) -> Result<Located<Kind>, Fault> {
        match (self.view(parent)?, parent) {
            (View::Collection(Kind::Map), _) => {
                Ok(self.lookup(parent, Kind::Map, key)?.unwrap_or(Item::Value(Value::Null).into()))
            }
            (View::Instance(_) | View::Enum(..), _) => Err(Fault::NeedsProgram("[]".into())),
            (View::Text(text), _) => {
                let position = self.integer(key)?;
                Ok(self.character_at(&text, position)?.into())
            }
            (_, Item::Made(made)) => {
                let position = self.integer(key)?;
                let item = usize::try_from(position).ok().and_then(|position| made.items.get(position));
                Ok(item.cloned().ok_or(Fault::BadIndex(position, made.items.len()))?.into())
            }
            (_, Item::Value(value)) => {
                let key = self.recorded(key, "[]")?;
                Ok(self.evaluator.index(value, key)?.into())
            }
        }
    }
}

fn as_constant(item: &Item) -> Result<Item, Fault> {
    match item {
        Item::Made(made) => {
            Item::copy(made.kind, made.items.iter().map(as_constant).collect::<Result<_, _>>()?)
        }
        Item::Value(_) => Ok(item.clone()),
    }
}
