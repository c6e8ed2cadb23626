//! Reads a field of a stored row. `path` and `formulas` call each other, since a formula reads fields and a field may
//! be a formula.

mod compound;
mod files;
pub mod formulas;
pub mod path;
