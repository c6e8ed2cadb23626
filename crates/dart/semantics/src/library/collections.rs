//! The members of lists, sets, maps and iterables that take no function. Each gives none for what it does not know.

use wavestep_expressions::computed::{CollectionKind, Located};
use wavestep_expressions::{Fault, Node};
use wavestep_model::Value;

use super::strings::within;
use crate::evaluate::Evaluation;
use crate::form::Form;
use crate::literals::Expected;
use crate::values::View::{Int, Text};
use crate::values::{Item, Kind, View, throws};

impl Evaluation<'_, '_> {
    /// A collection of these items. In a set or a map, a key that comes again keeps its first place.
    pub fn collect(&mut self, kind: Kind, items: Vec<Item>) -> Result<Item, Fault> {
        if !matches!(kind, Kind::Set | Kind::Map) {
            return Item::make(kind, items);
        }
        let width = if kind == Kind::Map { 2 } else { 1 };
        let mut kept: Vec<Item> = Vec::new();
        for part in items.chunks(width) {
            match self.position(kept.iter().step_by(width), &part[0], kind)? {
                Some(index) if kind == Kind::Map => kept[2 * index + 1] = part[1].clone(),
                Some(_) => {}
                None => kept.extend_from_slice(part),
            }
        }
        Item::make(kind, kept)
    }

    /// Adds what one element of a literal stands for, which may be no value or many.
    pub fn add_element(
        &mut self,
        element: &mut Node,
        expected: Expected,
        items: &mut Vec<Item>,
    ) -> Result<(), Fault> {
        let control = match element {
            Node::Special(form, operands) => form.downcast_ref().zip(operands.split_first_mut()),
            _ => None,
        };
        match control {
            Some((Form::Spread, (iterable, _))) => {
                let iterable = self.value_as(iterable, expected)?;
                items.extend(self.elements(&iterable)?);
            }
            Some((Form::If, (condition, branches))) => {
                if let Some(branch) = branches.get_mut(usize::from(!self.condition(condition)?)) {
                    self.add_element(branch, expected, items)?;
                }
            }
            Some((Form::For(name), (iterable, [body]))) => {
                let iterable = self.value(iterable)?;
                for item in self.elements(&iterable)? {
                    self.scratch.bindings.push((name.clone(), item));
                    let added = self.add_element(body, expected, items);
                    self.scratch.bindings.pop();
                    added?;
                }
            }
            _ => items.push(self.value_as(element, expected)?),
        }
        Ok(())
    }

    fn size(&mut self, collection: &Item) -> Result<i64, Fault> {
        let size = match collection {
            Item::Made(made) => made.items.len() / if made.kind.has_entries() { 2 } else { 1 },
            Item::Value(value) => self.evaluator.reader().outline(value)?.ok_or(Fault::Unknown)?.2,
        };
        Ok(size as i64)
    }

    pub(super) fn collection_getter(
        &mut self,
        subject: &Item,
        kind: Kind,
        name: &str,
    ) -> Result<Option<Located<Kind>>, Fault> {
        let size = self.size(subject)?;
        let item = match (kind, name) {
            (Kind::Entry, "key" | "value") => self.items(subject)?.swap_remove(usize::from(name == "value")),
            (Kind::Record, _) => {
                let field = self.record_fields(subject)?.into_iter().find(|(own, _)| own == name);
                return Ok(field.map(|(_, item)| item.into()));
            }
            (Kind::Entry, _) => return Ok(None),
            (_, "length") => Item::integer(size),
            (_, "isEmpty") => Item::truth(size == 0),
            (_, "isNotEmpty") => Item::truth(size != 0),
            (Kind::Map, "keys" | "values") => {
                let items = self.items(subject)?.into_iter().skip(usize::from(name == "values"));
                Item::make(Kind::Iterable, items.step_by(2).collect())?
            }
            (Kind::Map, "entries") => {
                let items = self.items(subject)?;
                let entries = items.chunks(2).map(|entry| Item::make(Kind::Entry, entry.into()));
                Item::make(Kind::Iterable, entries.collect::<Result<_, _>>()?)?
            }
            (Kind::Map, _) => return Ok(None),
            (Kind::List, "reversed") => {
                Item::make(Kind::Iterable, self.items(subject)?.into_iter().rev().collect())?
            }
            (_, "firstOrNull" | "lastOrNull") if size == 0 => Value::Null.into(),
            (_, "first" | "last" | "single") if size == 0 => return Err(throws("StateError: No element")),
            (_, "single") if size > 1 => return Err(throws("StateError: Too many elements")),
            (_, "first" | "firstOrNull" | "single") => {
                return self.index(subject, &Item::integer(0)).map(Some);
            }
            (_, "last" | "lastOrNull") => return self.index(subject, &Item::integer(size - 1)).map(Some),
            _ => return Ok(None),
        };
        Ok(Some(item.into()))
    }

    pub(super) fn collection_method(
        &mut self,
        subject: &Item,
        kind: Kind,
        name: &str,
        arguments: &[Item],
    ) -> Result<Option<Item>, Fault> {
        Ok(Some(match (kind, name, arguments) {
            (Kind::Map, "containsKey", [key]) | (Kind::Set, "contains", [key]) => {
                Item::truth(self.lookup(subject, kind, key)?.is_some())
            }
            (Kind::Map, "containsValue", [wanted]) => {
                let items = self.items(subject)?;
                Item::truth(self.position(items.iter().skip(1).step_by(2), wanted, Kind::List)?.is_some())
            }
            (Kind::Map | Kind::Entry | Kind::Record, ..) => return Ok(None),
            (Kind::Set, "containsAll" | "union" | "intersection" | "difference", [other]) => {
                self.set_operation(subject, name, other)?
            }
            (_, "contains", [wanted]) => {
                let items = self.items(subject)?;
                Item::truth(self.position(&items, wanted, kind)?.is_some())
            }
            (Kind::List, "indexOf", [wanted, start @ ..]) if start.len() < 2 => {
                let start = start.first().map_or(Ok(0), |start| self.integer(start))?.max(0);
                let items = self.items(subject)?;
                let found = self.position(items.iter().skip(start as usize), wanted, kind)?;
                Item::integer(found.map_or(-1, |index| start + index as i64))
            }
            (Kind::List, "lastIndexOf", [wanted]) => {
                let items = self.items(subject)?;
                let found = self.position(items.iter().rev(), wanted, kind)?;
                Item::integer(found.map_or(-1, |index| (items.len() - 1 - index) as i64))
            }
            (_, "elementAt", [index]) => self.index(subject, index)?.value,
            _ => {
                let arguments = self.views(arguments)?;
                let items = self.items(subject)?;
                return self.rearranged(items, kind, name, &arguments);
            }
        }))
    }

    /// A method that makes a collection or a string of the elements.
    fn rearranged(
        &mut self,
        items: Vec<Item>,
        kind: Kind,
        name: &str,
        arguments: &[View],
    ) -> Result<Option<Item>, Fault> {
        let length = items.len();
        Ok(Some(match (name, arguments) {
            ("toList", []) => Item::make(Kind::List, items)?,
            ("toSet", []) => self.collect(Kind::Set, items)?,
            ("take" | "skip", [Int(count)]) => {
                let (taken, rest) = items.split_at(within(*count, 0, i64::MAX as usize)?.min(length));
                Item::make(Kind::Iterable, if name == "take" { taken } else { rest }.into())?
            }
            ("sublist", [Int(start)]) if kind == Kind::List => {
                Item::make(Kind::List, items[within(*start, 0, length)?..].into())?
            }
            ("sublist" | "getRange", [Int(start), Int(end)]) if kind == Kind::List => {
                let start = within(*start, 0, length)?;
                let part = &items[start..within(*end, start, length)?];
                Item::make(if name == "sublist" { Kind::List } else { Kind::Iterable }, part.into())?
            }
            ("join", [] | [Text(_)]) => {
                let separator = if let [Text(separator)] = arguments { separator } else { "" };
                self.scratch.spend(separator.len().saturating_mul(length))?;
                let texts = items.iter().map(|item| self.string_of(item));
                Item::text(texts.collect::<Result<Vec<_>, _>>()?.join(separator))
            }
            _ => return Ok(None),
        }))
    }

    fn set_operation(&mut self, set: &Item, name: &str, other: &Item) -> Result<Item, Fault> {
        let own = self.items(set)?;
        let others = self.elements(other)?;
        if name == "union" {
            return self.collect(Kind::Set, [own, others].concat());
        }
        let (sought, among) = if name == "containsAll" { (others, own) } else { (own, others) };
        let mut kept = Vec::new();
        for item in sought {
            if self.position(&among, &item, Kind::Set)?.is_some() == (name == "intersection") {
                kept.push(item);
            }
        }
        if name == "containsAll" { Ok(Item::truth(kept.is_empty())) } else { Item::make(Kind::Set, kept) }
    }
}
