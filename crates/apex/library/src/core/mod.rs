//! The part of the library that the language itself needs.

pub mod conversions;
mod equality;
pub mod exceptions;
pub mod ids;
mod lists;
pub mod maps;
pub mod numbers;
pub mod operators;
pub mod reflection;
pub mod spelling;

use crate::native::Native;

pub const TABLES: &[&[Native]] = &[
    conversions::NATIVES,
    equality::NATIVES,
    exceptions::NATIVES,
    ids::NATIVES,
    lists::NATIVES,
    maps::NATIVES,
    reflection::NATIVES,
    spelling::NATIVES,
];
