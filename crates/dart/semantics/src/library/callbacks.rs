//! The methods of iterables that take a function, where that is a literal such as `(x) => x > 0`.

use wavestep_expressions::{Fault, Node};

use super::form_of;
use crate::evaluate::Evaluation;
use crate::form::Form;
use crate::literals::Expected;
use crate::values::{Item, Kind, View, throws};

pub const METHODS: &str =
    "any every where map expand takeWhile skipWhile firstWhere lastWhere indexWhere fold reduce";

impl Evaluation<'_, '_> {
    /// The operands are the receiver and the arguments. None if it is not worked out here.
    pub(super) fn call_back(
        &mut self,
        name: &str,
        operands: &mut [Node],
        expected: Expected,
    ) -> Result<Option<Item>, Fault> {
        let Some((subject, arguments)) = operands.split_first_mut() else { return Ok(None) };
        let receiver = self.value(subject)?;
        let mut items = match self.view(&receiver)? {
            View::Collection(Kind::List | Kind::Set | Kind::Iterable) => self.items(&receiver)?,
            View::Null => return Err(Fault::Operand(".", "null")),
            _ => return Ok(None),
        };
        if !arguments.iter().any(|argument| matches!(form_of(argument), Some(Form::Lambda(_)))) {
            return Ok(None);
        }
        Ok(Some(match (name, arguments) {
            ("any", [test]) => Item::truth(self.first_where(&items, test, true)?.is_some()),
            ("every", [test]) => Item::truth(self.first_where(&items, test, false)?.is_none()),
            ("indexWhere", [test]) => {
                Item::integer(self.first_where(&items, test, true)?.map_or(-1, |index| index as i64))
            }
            ("firstWhere" | "lastWhere", [test, fallback @ ..]) => {
                if name == "lastWhere" {
                    items.reverse();
                }
                match (self.first_where(&items, test, true)?, fallback) {
                    (Some(index), _) => items.swap_remove(index),
                    (None, [Node::Special(_, named)]) if named.len() == 1 => {
                        let expected = self.expected_of_elements(subject, &receiver)?;
                        self.invoke(&mut named[0], &[], expected)?
                    }
                    (None, _) => return Err(throws("StateError: No element")),
                }
            }
            ("fold", [initial, combine]) => {
                // A sum of doubles compiles only where a double is expected, though none is typed here.
                let is_of_doubles =
                    expected == Expected::Nothing && self.declared(subject) == Expected::Double;
                let expected = if is_of_doubles && items.is_empty() {
                    Expected::PerhapsDouble
                } else {
                    expected.for_part()
                };
                let initial = self.value_as(initial, expected)?;
                let expected = match self.view(&initial)? {
                    View::Double(_) if expected == Expected::Other => Expected::PerhapsDouble,
                    _ => expected,
                };
                items
                    .into_iter()
                    .try_fold(initial, |total, item| self.invoke(combine, &[total, item], expected))?
            }
            ("reduce", [combine]) => {
                let expected = self.expected_of_elements(subject, &receiver)?;
                let mut items = items.into_iter();
                let first = items.next().ok_or_else(|| throws("StateError: No element"))?;
                items.try_fold(first, |total, item| self.invoke(combine, &[total, item], expected))?
            }
            ("where" | "map" | "expand" | "takeWhile" | "skipWhile", [function]) => {
                match self.lazily(name, items, function, expected.for_part()) {
                    Ok(items) => Item::make(Kind::Iterable, items)?,
                    Err(fault)
                        if fault.is_unknown() || matches!(fault, Fault::Trace(_) | Fault::Unbound(_)) =>
                    {
                        return Err(fault);
                    }
                    // Dart might never come to that element.
                    Err(fault) => {
                        return Err(Fault::Declined(format!("`{name}` fails on an element: {fault}")));
                    }
                }
            }
            _ => return Ok(None),
        }))
    }

    /// All the elements of what Dart works out only as they are asked for.
    fn lazily(
        &mut self,
        name: &str,
        mut items: Vec<Item>,
        function: &mut Node,
        expected: Expected,
    ) -> Result<Vec<Item>, Fault> {
        if name.ends_with("While") {
            let end = self.first_where(&items, function, false)?.unwrap_or(items.len());
            let rest = items.split_off(end);
            return Ok(if name == "takeWhile" { items } else { rest });
        }
        let mut results = Vec::new();
        for item in items {
            let result = self.invoke(function, std::slice::from_ref(&item), expected)?;
            match name {
                "map" => results.push(result),
                "expand" => results.extend(self.elements(&result)?),
                _ if self.truth(&result)? => results.push(item),
                _ => {}
            }
        }
        Ok(results)
    }

    fn first_where(&mut self, items: &[Item], test: &mut Node, wanted: bool) -> Result<Option<usize>, Fault> {
        for (index, item) in items.iter().enumerate() {
            let result = self.invoke(test, std::slice::from_ref(item), Expected::Other)?;
            if self.truth(&result)? == wanted {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn invoke(&mut self, function: &mut Node, arguments: &[Item], expected: Expected) -> Result<Item, Fault> {
        if let Node::Special(form, body) = function
            && let Some(Form::Lambda(parameters)) = form.downcast_ref()
            && parameters.len() == arguments.len()
        {
            return Ok(self.with(parameters, arguments, &mut body[0], expected)?.value);
        }
        Err(Fault::Declined(format!("a function literal of {} parameters was expected", arguments.len())))
    }
}
