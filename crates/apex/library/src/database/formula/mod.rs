//! Works out the formulas of fields and validation rules, and those that `Formula.builder` is given.
//! Blank text is null.

mod dates;
pub mod dynamic;
mod names;
mod numbers;
mod syntax;
mod text;

use bigdecimal::{BigDecimal, RoundingMode};
use wavestep_apex_compiler::known;
use wavestep_apex_compiler::schema::{Column, ColumnKind};
use wavestep_vm::Value;

use self::syntax::Formula;
pub use self::syntax::parse;
use super::tables::Tables;
use crate::core::exceptions::unsupported;
use crate::core::numbers::decimal_of;
use crate::core::{operators, spelling};
use crate::native::{Give, Result};
use crate::system::dates::civil;

/// How deeply one formula field may lead to another.
const DEEPEST: usize = 20;

pub fn holds(tables: &mut Tables, text: &str, row: Value, old: Value) -> Result<bool> {
    let mut worker = Worker { tables, row, old, blanks_are_zero: false, given: Value::NULL };
    Ok(worker.work_out(text)?.as_bool() == Some(true))
}

pub fn value(tables: &mut Tables, text: &str, row: Value, column: &Column) -> Result {
    let blanks_are_zero = column.blanks_are_zero;
    let value = Worker { tables, row, old: row, blanks_are_zero, given: Value::NULL }.work_out(text)?;
    match decimal_of(value, tables.call.heap()) {
        Some(number) => {
            let number = if column.kind == ColumnKind::Percent { number * 100 } else { number };
            number.with_scale_round(column.scale.into(), RoundingMode::HalfUp).give(tables.call)
        }
        None if column.kind == ColumnKind::Boolean => Ok((value.as_bool() == Some(true)).into()),
        None => Ok(value),
    }
}

struct Worker<'t, 'c, 'a> {
    tables: &'t mut Tables<'c, 'a>,
    row: Value,
    /// Null for a new row.
    old: Value,
    blanks_are_zero: bool,
    /// If there is no row, a map from each name to a value and the path that is left to follow from that.
    given: Value,
}

impl Worker<'_, '_, '_> {
    fn work_out(&mut self, text: &str) -> Result {
        let formula = parse(text).filter(|_| self.tables.depth < DEEPEST);
        let formula = formula.ok_or_else(|| unsupported(&format!("the formula {text}")))?;
        self.tables.depth += 1;
        let result = self.value(&formula);
        self.tables.depth -= 1;
        result
    }

    fn give(&mut self, result: impl Give) -> Result {
        let value = result.give(self.tables.call)?;
        Ok(if self.tables.call.heap().text_of(&value) == Some("") { Value::NULL } else { value })
    }

    /// As `TEXT` gives it.
    fn text(&self, value: Value) -> String {
        let (model, heap, mut text) = (self.tables.call.model, self.tables.call.heap(), String::new());
        let clock = |layout| civil(value.as_scalar().unwrap_or_default()).strftime(layout).to_string();
        match (self.number(value), value.class()) {
            _ if value.is_null() => {}
            (Some(number), _) => text = number.normalized().to_plain_string(),
            (_, known::DATE) => text = spelling::symbol(value, model),
            (_, known::DATETIME) => text = clock("%F %TZ"),
            (_, known::TIME) => text = clock("%T%.3f"),
            _ => spelling::push_plain(&mut text, value, model, heap),
        }
        text
    }

    fn number(&self, value: Value) -> Option<BigDecimal> {
        decimal_of(value, self.tables.call.heap())
    }

    fn truth(&mut self, formula: &Formula) -> Result<bool> {
        Ok(self.value(formula)?.as_bool() == Some(true))
    }

    fn is_equal(&self, left: Value, right: Value) -> bool {
        self.text(left) == self.text(right)
    }

    /// The functions that do not work out every argument.
    fn value(&mut self, formula: &Formula) -> Result {
        let (name, arguments) = match formula {
            Formula::Number(number) => return self.give(number.clone()),
            Formula::Text(text) => return self.give(text.as_str()),
            Formula::Constant(truth) => return self.give(*truth),
            Formula::Name(name) => return self.named(self.row, name),
            Formula::Call(name, arguments) => (name.as_str(), &arguments[..]),
        };
        match (name, arguments) {
            ("IF", [test, then, otherwise]) => {
                self.truth(test).and_then(|holds| self.value(if holds { then } else { otherwise }))
            }
            ("AND" | "&&" | "OR" | "||", _) => {
                let decisive = ["OR", "||"].contains(&name);
                let mut outcomes = arguments.iter().map(|each| self.truth(each));
                outcomes.find(|outcome| *outcome != Ok(!decisive)).unwrap_or(Ok(!decisive)).map(Value::from)
            }
            ("CASE", [subject, pairs @ .., otherwise]) => {
                let subject = self.value(subject)?;
                for pair in pairs.chunks_exact(2) {
                    if self.value(&pair[0]).map(|value| self.is_equal(subject, value))? {
                        return self.value(&pair[1]);
                    }
                }
                self.value(otherwise)
            }
            (
                "=" | "==" | "!=" | "<>",
                [other, Formula::Constant(None)] | [Formula::Constant(None), other],
            ) => Ok((self.value(other)?.is_null() == name.starts_with('=')).into()),
            ("ISNEW", []) => Ok(self.old.is_null().into()),
            ("PRIORVALUE", [Formula::Name(path)]) => {
                self.named(if self.old.is_null() { self.row } else { self.old }, path)
            }
            ("ISCHANGED", [Formula::Name(path)]) => {
                let (now, before) = (self.named(self.row, path)?, self.named(self.old, path)?);
                Ok((!self.old.is_null() && !self.is_equal(now, before)).into())
            }
            _ => {
                let values = arguments.iter().map(|each| self.value(each)).collect::<Result<Vec<_>>>()?;
                (self.logic(name, &values))
                    .or_else(|| self.on_text(name, &values))
                    .or_else(|| self.on_dates(name, &values))
                    .or_else(|| self.on_numbers(name, &values))
                    .unwrap_or_else(|| Err(unsupported(&format!("the formula function {name}"))))
            }
        }
    }

    /// Like each of its kind, it gives None for a function that is not its own.
    fn logic(&mut self, name: &str, values: &[Value]) -> Option<Result> {
        Some(match (name, values) {
            ("NOT", [value]) => self.give(value.as_bool() != Some(true)),
            // A blank is neither equal nor unequal to a number or a date.
            ("!=" | "<>", &[a, b])
                if (a.is_null() || b.is_null())
                    && [a, b]
                        .iter()
                        .any(|&each| each.as_scalar().is_some() || self.number(each).is_some()) =>
            {
                self.give(false)
            }
            ("ISBLANK" | "ISNULL", [value]) => self.give(value.is_null()),
            ("BLANKVALUE" | "NULLVALUE", &[value, spare]) => Ok(if value.is_null() { spare } else { value }),
            ("=" | "==" | "ISPICKVAL", &[a, b]) => self.give(self.is_equal(a, b)),
            ("!=" | "<>", &[a, b]) => self.give(!self.is_equal(a, b)),
            ("<" | "<=" | ">" | ">=", &[a, b]) => {
                let order = operators::order(a, b, self.tables.call.heap());
                self.give(order.filter(|_| !a.is_null() && !b.is_null()).is_some_and(|order| {
                    if order.is_eq() { name.ends_with('=') } else { order.is_lt() == name.starts_with('<') }
                }))
            }
            _ => return None,
        })
    }
}
