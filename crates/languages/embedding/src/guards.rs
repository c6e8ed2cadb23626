//! The guards that keep calls and scopes balanced, however the host's code is left.

use std::mem::ManuallyDrop;
use std::rc::Rc;

use crate::Value;
use crate::run::Run;
use crate::writer::LevelId;

type OpenLevel = Box<(Rc<Run>, LevelId)>;

/// An open call or scope, if the run is recorded. The run is let go of by hand, so that all that a guard
/// leaves inline in the host's code is one test.
pub(crate) struct Open(pub ManuallyDrop<Option<OpenLevel>>);

impl Open {
    pub const NONE: Self = Self(ManuallyDrop::new(None));
}

/// It takes one word by value, so that with the debugger off a guard stays in a register.
#[cold]
#[inline(never)]
#[expect(clippy::boxed_local, reason = "the box is freed here, out of line")]
fn close(open: OpenLevel, result: Option<&Value>) {
    open.0.close(open.1, result);
}

impl Drop for Open {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(open) = self.0.take() {
            close(open, None);
        }
    }
}

/// A call of one of the program's functions, from [`Probe::call`](crate::Probe::call).
///
/// Dropping it leaves the function with no result, or by the exception that is on its way, so a `?` or a
/// panic cannot leave the call open.
///
/// ```
/// # use wavestep::{Halt, Probe};
/// fn double(probe: &Probe, n: i64) -> Result<i64, Halt> {
///     let call = probe.call("double", 1);
///     probe.define("n", || n);
///     probe.statement(2, 5)?;
///     call.returns(|| 2 * n);
///     Ok(2 * n)
/// }
/// assert_eq!(double(&Probe::off(), 21), Ok(42));
/// ```
#[must_use = "the call ends when this is dropped"]
pub struct Call(pub(crate) Open);

impl Call {
    /// Leaves the function with this result.
    #[inline(always)]
    pub fn returns<V: Into<Value>>(mut self, result: impl FnOnce() -> V) {
        if self.0.0.is_some() {
            let result = result().into();
            if let Some(open) = self.0.0.take() {
                close(open, Some(&result));
            }
        }
    }
}

/// A block's scope, from [`Probe::scope`](crate::Probe::scope). Dropping it closes the scope.
///
/// ```
/// # let probe = wavestep::Probe::off();
/// probe.define("x", || 1);
/// {
///     let _scope = probe.scope();
///     probe.define("x", || 2); // hides the outer x
/// }
/// probe.set("x", || 3); // the outer x again
/// ```
#[must_use = "the scope closes when this is dropped"]
pub struct Scope {
    pub(crate) _open: Open,
}

opaque_debug!(Call, Scope);
