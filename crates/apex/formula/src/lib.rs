//! Salesforce's formula language, as fields, validation rules and `Formula.builder` use it. It knows no records: an
//! [`Environment`] says what each name means. Blank text is null.

mod dates;
mod evaluator;
mod numbers;
mod syntax;
mod text;

use std::rc::Rc;

use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::parse_cache::ParseCache;

use crate::evaluator::Evaluator;
pub use crate::syntax::{Formula, parse};

/// What a formula is evaluated against.
pub trait Environment<'a> {
    /// The native call whose heap holds the values.
    fn call(&self) -> &NativeCall<'a>;

    fn call_mut(&mut self) -> &mut NativeCall<'a>;

    /// The value of a name such as `Account.Name` or `$User.Email`.
    fn value(&mut self, name: &str) -> Result;

    /// Its value before the change that is being saved. A new record is never asked.
    fn prior_value(&mut self, name: &str) -> Result;

    fn is_new(&self) -> bool;

    /// In milliseconds from 1970.
    fn now(&self) -> Result<i64>;

    /// The running user's date at a moment, in days from 1970.
    fn day_at(&mut self, moment: i64) -> Result<i64>;
}

/// As [`parse`], but a thread parses each text only once.
pub fn parse_cached(text: &str) -> Option<Rc<Formula>> {
    thread_local!(static FORMULAS: ParseCache<Formula> = ParseCache::default());
    FORMULAS.with(|formulas| formulas.get(text, |text| parse(text).ok_or(()))).ok()
}

pub fn evaluate(formula: &Formula, environment: &mut dyn Environment) -> Result {
    Evaluator { environment }.value(formula)
}
