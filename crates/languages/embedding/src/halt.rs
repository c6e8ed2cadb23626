//! How an interpreter is told to end.

use std::fmt::Display;

/// The program must end now: the user quit, a limit was reached, or it failed. Propagate it with `?`.
///
/// wavestep already knows why, so it carries nothing. If your interpreter has its own error type, give that a
/// variant for this, and do not let the program catch it.
///
/// ```
/// enum Leave {
///     Break,
///     Halt(wavestep::Halt),
/// }
///
/// impl From<wavestep::Halt> for Leave {
///     fn from(halt: wavestep::Halt) -> Self {
///         Self::Halt(halt)
///     }
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Halt(pub(crate) ());

impl Display for Halt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the program was halted")
    }
}

impl std::error::Error for Halt {}
