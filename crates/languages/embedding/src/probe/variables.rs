//! The calls that report variables.

use crate::writer::VariableKey;
use crate::{Probe, Value};

/// One variable, from [`Probe::define`], for [`Probe::capture`] and [`Probe::assign`]. A language with closures
/// keeps it beside the variable's value.
///
/// ```
/// # let probe = wavestep::Probe::off();
/// let count: wavestep::Variable = probe.define("count", || 0);
/// probe.assign(count, || 1);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Variable(Option<VariableKey>);

impl Probe {
    /// A new variable of the innermost scope or call has this value, and hides any other of its name. Outside
    /// every call and scope it is a global, which all functions see.
    ///
    /// ```
    /// # let probe = wavestep::Probe::off();
    /// probe.define("name", || "Ada");
    /// ```
    #[inline(always)]
    pub fn define<V: Into<Value>>(&self, name: &str, value: impl FnOnce() -> V) -> Variable {
        Variable(self.record(|| value().into(), move |writer, value| writer.define(name, &value)).flatten())
    }

    /// The variable of this name is assigned: the innermost one in this call, or else the global. If there is
    /// neither, this defines it.
    ///
    /// ```
    /// # let probe = wavestep::Probe::off();
    /// probe.set("total", || 1.5);
    /// ```
    #[inline(always)]
    pub fn set<V: Into<Value>>(&self, name: &str, value: impl FnOnce() -> V) {
        self.record(|| value().into(), move |writer, value| writer.set(name, &value));
    }

    /// The innermost scope or call sees a variable from elsewhere by this name, and this is its value now.
    /// Call it as a closure is entered, for each variable that it captured, or for a parameter that is passed
    /// by reference. The variable's own scope may have closed. An assignment then shows under all its names.
    ///
    /// ```
    /// # let probe = wavestep::Probe::off();
    /// let counter = probe.call("counter", 1);
    /// let count = probe.define("count", || 0);
    /// drop(counter);
    /// let _increment = probe.call("increment", 3);
    /// probe.capture("count", count, || 0);
    /// probe.set("count", || 1);
    /// ```
    #[inline(always)]
    pub fn capture<V: Into<Value>>(&self, name: &str, variable: Variable, value: impl FnOnce() -> V) {
        if let Some(binding) = variable.0 {
            self.record(|| value().into(), move |writer, value| writer.capture(name, binding, &value));
        }
    }

    /// Exactly this variable is assigned, whichever call it belongs to, and whether or not the running one
    /// has captured it.
    ///
    /// ```
    /// # let probe = wavestep::Probe::off();
    /// let _outer = probe.call("counter", 1);
    /// let count = probe.define("count", || 0);
    /// let _inner = probe.call("increment", 3);
    /// probe.assign(count, || 1);
    /// ```
    #[inline(always)]
    pub fn assign<V: Into<Value>>(&self, variable: Variable, value: impl FnOnce() -> V) {
        if let Some(binding) = variable.0 {
            self.record(|| value().into(), move |writer, value| writer.assign(binding, &value));
        }
    }
}
