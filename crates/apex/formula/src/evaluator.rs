//! Walks a formula. It has the logical functions, and `text`, `dates` and `numbers` have the rest.

use bigdecimal::BigDecimal;
use wavestep_apex_compiler::known;
use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::dates::civil;
use wavestep_apex_runtime::exceptions::unsupported;
use wavestep_apex_runtime::native::{IntoValue, Result};
use wavestep_apex_runtime::numbers::decimal_of;
use wavestep_apex_runtime::{formatting, operators};
use wavestep_vm::Value;

use crate::Environment;
use crate::syntax::Formula;

pub struct Evaluator<'e, 'a> {
    pub environment: &'e mut dyn Environment<'a>,
}

impl<'a> Evaluator<'_, 'a> {
    fn call(&self) -> &NativeCall<'a> {
        self.environment.call()
    }

    /// Blank text becomes null.
    pub fn value_of(&mut self, result: impl IntoValue) -> Result {
        let value = result.into_value(self.environment.call_mut())?;
        Ok(if self.call().heap().text_of(&value) == Some("") { Value::NULL } else { value })
    }

    /// A value as the `TEXT` function writes it.
    pub fn text(&self, value: Value) -> String {
        let model = self.call().model;
        let heap = self.call().heap();
        let mut text = String::new();
        let clock = |layout| civil(value.as_scalar().unwrap_or_default()).strftime(layout).to_string();
        match (self.number(value), value.class()) {
            _ if value.is_null() => {}
            (Some(number), _) => text = number.normalized().to_plain_string(),
            (_, known::DATE) => text = formatting::symbol(value, model),
            (_, known::DATETIME) => text = clock("%F %TZ"),
            (_, known::TIME) => text = clock("%T%.3f"),
            _ => formatting::push_plain(&mut text, value, model, heap),
        }
        text
    }

    pub fn number(&self, value: Value) -> Option<BigDecimal> {
        decimal_of(value, self.call().heap())
    }

    fn prior_value(&mut self, name: &str) -> Result {
        let value = self.environment.prior_value(name)?;
        self.value_of(value)
    }

    fn truth(&mut self, formula: &Formula) -> Result<bool> {
        Ok(self.value(formula)?.as_bool() == Some(true))
    }

    fn is_equal(&self, left: Value, right: Value) -> bool {
        self.text(left) == self.text(right)
    }

    /// The functions that do not evaluate every argument are here.
    pub fn value(&mut self, formula: &Formula) -> Result {
        let (name, arguments) = match formula {
            Formula::Number(number) => return self.value_of(number.clone()),
            Formula::Text(text) => return self.value_of(text.as_str()),
            Formula::Constant(truth) => return self.value_of(*truth),
            Formula::Name(name) => {
                return self.environment.value(name).and_then(|value| self.value_of(value));
            }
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
            ("ISNEW", []) => Ok(self.environment.is_new().into()),
            ("PRIORVALUE", [field @ Formula::Name(_)]) if self.environment.is_new() => self.value(field),
            ("PRIORVALUE", [Formula::Name(path)]) => self.prior_value(path),
            ("ISCHANGED", [field @ Formula::Name(path)]) => {
                let now = self.value(field)?;
                if self.environment.is_new() {
                    return Ok(false.into());
                }
                let before = self.prior_value(path)?;
                Ok((!self.is_equal(now, before)).into())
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

    /// Returns None for a function that belongs to another group, as `on_text` and the others do.
    fn logic(&mut self, name: &str, values: &[Value]) -> Option<Result> {
        Some(match (name, values) {
            ("NOT", [value]) => self.value_of(value.as_bool() != Some(true)),
            // A blank is neither equal nor unequal to a number or a date.
            ("!=" | "<>", &[a, b])
                if (a.is_null() || b.is_null())
                    && [a, b]
                        .iter()
                        .any(|&each| each.as_scalar().is_some() || self.number(each).is_some()) =>
            {
                self.value_of(false)
            }
            ("ISBLANK" | "ISNULL", [value]) => self.value_of(value.is_null()),
            ("BLANKVALUE" | "NULLVALUE", &[value, spare]) => Ok(if value.is_null() { spare } else { value }),
            ("=" | "==" | "ISPICKVAL", &[a, b]) => self.value_of(self.is_equal(a, b)),
            ("!=" | "<>", &[a, b]) => self.value_of(!self.is_equal(a, b)),
            ("<" | "<=" | ">" | ">=", &[a, b]) if a.is_null() || b.is_null() => self.value_of(false),
            ("<" | "<=" | ">" | ">=", &[a, b]) => {
                let holds = operators::order(a, b, self.call().heap()).is_some_and(|order| match name {
                    "<" => order.is_lt(),
                    "<=" => order.is_le(),
                    ">" => order.is_gt(),
                    _ => order.is_ge(),
                });
                self.value_of(holds)
            }
            _ => return None,
        })
    }
}
