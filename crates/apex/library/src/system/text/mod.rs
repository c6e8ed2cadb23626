//! `String`. Text is held as UTF-8, and measured in UTF-16 units.

pub mod classes;
pub mod editing;
pub mod escapes;
mod message;
pub mod searching;
mod units;

use wavestep_apex_compiler::known;
use wavestep_vm::Fault;

pub use self::units::Units;

pub fn refusal(message: impl Into<String>) -> Fault {
    Fault::of_class(known::STRING_EXCEPTION, message)
}
