//! `String`. Text is held as UTF-8, and measured in UTF-16 units.

pub mod classes;
pub mod editing;
pub mod escapes;
mod message;
pub mod searching;
