//! The built-in functions that go through an iterable. Each gives none for what it does not know.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use wavestep_expressions::{Fault, Node, Operator};
use wavestep_model::Value;

use super::numbers::to_float;
use crate::evaluate::Evaluation;
use crate::form::{Form, Infix, form_of};
use crate::values::{Item, Kind, Range, View, throws};

/// The keyword arguments that `min`, `max` and `sorted` take.
#[derive(Default)]
struct Keywords<'n> {
    key: Option<&'n mut Node>,
    default: Option<Item>,
    reverse: bool,
}

impl Evaluation<'_, '_> {
    pub(super) fn of_iterables(&mut self, name: &str, arguments: &[Item]) -> Result<Option<Item>, Fault> {
        let pair = |left, right| Item::make(Kind::Tuple, vec![left, right]);
        Ok(Some(match (name, arguments) {
            ("list", [iterable]) => Item::make(Kind::List, self.elements(iterable)?)?,
            ("tuple", [iterable]) => Item::make(Kind::Tuple, self.elements(iterable)?)?,
            ("set", []) => Item::make(Kind::Set, Vec::new())?,
            ("set" | "frozenset", [iterable]) => {
                let members = self.members(iterable)?;
                self.collect(if name == "set" { Kind::Set } else { Kind::FrozenSet }, members)?
            }
            ("dict", [given]) => return self.dict(given),
            ("range", [_, ..]) => {
                let integer = |view: &View| view.number().map(Item::Value);
                let bounds: Option<Vec<Item>> =
                    self.views(arguments, "__index__")?.iter().map(integer).collect();
                let Some(mut bounds) = bounds else { return Ok(None) };
                if bounds.len() == 1 {
                    bounds.insert(0, Item::integer(0));
                }
                if bounds.len() == 2 {
                    bounds.push(Item::integer(1));
                }
                Range::of(&bounds).and_then(|_| Item::make(Kind::Range, bounds))?
            }
            ("reversed", [sequence]) => match self.view(sequence, "__reversed__ __iter__")? {
                View::Collection(Kind::Set | Kind::FrozenSet | Kind::Iterator, _) | View::Instance(_) => {
                    return Ok(None);
                }
                _ => Item::make(Kind::Iterator, self.elements(sequence)?.into_iter().rev().collect())?,
            },
            ("enumerate", [iterable, start @ ..]) => {
                let start = match start {
                    [] => 0,
                    [Item::Value(Value::Long(start @ ..0x1_0000_0000))] => *start,
                    _ => return Ok(None),
                };
                let pairs = (start..)
                    .zip(self.elements(iterable)?)
                    .map(|(index, item)| pair(Item::integer(index), item));
                Item::make(Kind::Iterator, pairs.collect::<Result<_, _>>()?)?
            }
            ("zip", iterables) => {
                let columns = iterables
                    .iter()
                    .map(|iterable| self.elements(iterable))
                    .collect::<Result<Vec<_>, _>>()?;
                let row = |index| {
                    Item::make(
                        Kind::Tuple,
                        columns.iter().map(|column| Item::clone(&column[index])).collect(),
                    )
                };
                let rows = (0..columns.iter().map(Vec::len).min().unwrap_or(0)).map(row);
                Item::make(Kind::Iterator, rows.collect::<Result<_, _>>()?)?
            }
            ("sum", [iterable]) => self.sum(iterable, &Item::integer(0))?,
            ("sum", [iterable, start])
                if !matches!(self.view(start, "")?, View::Text(_) | View::Collection(Kind::Bytes, _)) =>
            {
                self.sum(iterable, start)?
            }
            _ => return Ok(None),
        }))
    }

    fn dict(&mut self, given: &Item) -> Result<Option<Item>, Fault> {
        if let View::Collection(Kind::Dict, dict) = self.view(given, "__iter__ keys")? {
            return Item::make(Kind::Dict, self.items(&dict)?).map(Some);
        }
        let mut items = Vec::new();
        for pair in self.elements(given)? {
            let pair = self.elements(&pair)?;
            if pair.len() != 2 {
                return Ok(None);
            }
            items.extend(pair);
        }
        self.collect(Kind::Dict, items).map(Some)
    }

    /// From 3.12 on, Python makes up for the rounding errors of a sum of floats. The recording has no version.
    fn sum(&mut self, iterable: &Item, start: &Item) -> Result<Item, Fault> {
        let members = self.members(iterable)?;
        let is_integer = |item: &Item| matches!(item, Item::Value(Value::Long(_) | Value::Decimal(_)));
        let items = if members.iter().all(is_integer) { members } else { self.elements(iterable)? };
        let mut total = start.clone();
        let mut error = 0.0;
        for item in items {
            let before = self.view(&total, "")?.number();
            total = self.binary(Infix::Common(Operator::Add), &total, &item)?;
            if let (Some(before), Some(added), Item::Value(Value::Double(after))) =
                (before, self.view(&item, "")?.number(), &total)
            {
                let mut terms = [to_float(&before)?, to_float(&added)?];
                terms.sort_by(|a, b| b.abs().total_cmp(&a.abs()));
                error += (terms[0] - after) + terms[1];
            }
        }
        match total {
            Item::Value(Value::Double(plain)) if error.is_finite() && plain + error != plain => {
                let why =
                    format!("that sum is {plain} before Python 3.12, and {} from then on", plain + error);
                Err(Fault::Untold(why.into()))
            }
            _ => Ok(total),
        }
    }

    /// The functions that take keywords, or may stop before the end of a generator.
    pub(super) fn search(&mut self, name: &str, operands: &mut [Node]) -> Result<Option<Item>, Fault> {
        let is_keyword = |node: &Node| matches!(form_of(node), Some(Form::Keyword(_)));
        let (positional, named) =
            operands.split_at_mut(operands.iter().take_while(|node| !is_keyword(node)).count());
        match (name, &mut *positional, named.is_empty()) {
            ("any" | "all", [iterable], true) => {
                let wanted = name == "any";
                let found = self.first(iterable, |this, item| Ok(this.truth(item)? == wanted))?;
                return Ok(Some(Item::truth(found.is_some() == wanted)));
            }
            ("next", [generator, default @ ..], true)
                if default.len() < 2
                    && matches!(form_of(generator), Some(Form::Comprehension(Kind::Iterator, _))) =>
            {
                let default = self.values(default)?.pop();
                return self
                    .first(generator, |_, _| Ok(true))?
                    .or(default)
                    .ok_or_else(|| throws("StopIteration"))
                    .map(Some);
            }
            ("sorted", [_], _) | ("min" | "max", [_, ..], _) => {}
            _ => return Ok(None),
        }
        let mut items = self.values(positional)?;
        let Some(mut keywords) = self.keywords(name, named)? else { return Ok(None) };
        if let [iterable] = &items[..] {
            // Which of two equal keys comes first depends on the order.
            items = if keywords.key.is_some() { self.elements(iterable)? } else { self.members(iterable)? };
        }
        let mut keyed = Vec::new();
        for item in items {
            let Some(key) = self.key(keywords.key.as_deref_mut(), &item)? else { return Ok(None) };
            keyed.push((key, item));
        }
        if name == "sorted" {
            let sorted =
                self.sort(keyed, if keywords.reverse { Ordering::Greater } else { Ordering::Less })?;
            return Item::make(Kind::List, sorted.into_iter().map(|(_, item)| item).collect()).map(Some);
        }
        let mut best: Option<(Item, Item)> = None;
        for candidate in keyed {
            let wanted = if name == "min" { Ordering::Less } else { Ordering::Greater };
            if best.as_ref().map_or(Ok(true), |best| self.comes_before(&candidate.0, &best.0, wanted))? {
                best = Some(candidate);
            }
        }
        best.map(|(_, item)| item)
            .or(keywords.default)
            .ok_or_else(|| throws("ValueError: it is empty"))
            .map(Some)
    }

    fn keywords<'n>(&mut self, function: &str, named: &'n mut [Node]) -> Result<Option<Keywords<'n>>, Fault> {
        let mut keywords = Keywords::default();
        for node in named {
            let Some(Form::Keyword(name)) = form_of(node) else { return Ok(None) };
            let name = name.clone();
            let value = &mut node.operands()[0];
            match name.as_str() {
                "key" => keywords.key = Some(value),
                "reverse" if function == "sorted" => keywords.reverse = self.condition(value)?,
                "default" if function != "sorted" => keywords.default = Some(self.value(value)?),
                _ => return Ok(None),
            }
        }
        Ok(Some(keywords))
    }

    /// None unless the function is a `lambda`.
    fn key(&mut self, function: Option<&mut Node>, item: &Item) -> Result<Option<Item>, Fault> {
        match function {
            None => Ok(Some(item.clone())),
            Some(Node::Special(form, body)) if let Some(Form::Lambda(parameter)) = form.downcast_ref() => {
                self.with(parameter, item.clone(), |this| this.value(&mut body[0])).map(Some)
            }
            Some(_) => Ok(None),
        }
    }

    /// The first element that passes a test. A generator is not run beyond it.
    fn first(
        &mut self,
        iterable: &mut Node,
        test: impl Fn(&mut Self, &Item) -> Result<bool, Fault>,
    ) -> Result<Option<Item>, Fault> {
        let mut found = None;
        if let Node::Special(form, operands) = iterable
            && let Some(Form::Comprehension(Kind::Iterator, clauses)) = form.downcast_ref()
        {
            let _ = self.generate(clauses, operands, &mut |this, mut items| {
                if !test(this, &items[0])? {
                    return Ok(ControlFlow::Continue(()));
                }
                found = items.pop();
                Ok(ControlFlow::Break(()))
            })?;
            return Ok(found);
        }
        let iterable = self.value(iterable)?;
        for item in self.members(&iterable)? {
            if test(self, &item)? {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    fn comes_before(&mut self, left: &Item, right: &Item, wanted: Ordering) -> Result<bool, Fault> {
        let order = self.order(left, right, Operator::Less, 0)?;
        Ok(order.ok_or_else(|| Fault::Untold("two of the values have no order".into()))? == wanted)
    }

    /// A stable merge sort, since a comparison may fail, which the standard sort does not allow for.
    fn sort(&mut self, mut keyed: Vec<(Item, Item)>, wanted: Ordering) -> Result<Vec<(Item, Item)>, Fault> {
        if keyed.len() < 2 {
            return Ok(keyed);
        }
        let second_half = keyed.split_off(keyed.len() / 2);
        let mut left = self.sort(keyed, wanted)?.into_iter().peekable();
        let mut right = self.sort(second_half, wanted)?.into_iter().peekable();
        let mut merged = Vec::new();
        while let Some((first, second)) = left.peek().zip(right.peek()) {
            merged.extend(if self.comes_before(&second.0, &first.0, wanted)? {
                right.next()
            } else {
                left.next()
            });
        }
        merged.extend(left.chain(right));
        Ok(merged)
    }
}
