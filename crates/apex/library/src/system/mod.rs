//! The library's classes that the language does not itself need.

mod crypto;
mod decimal;
mod json;
mod math;
mod numbers;
mod resources;
mod signatures;
mod text;
mod transactions;
mod usage;
mod xml;

use wavestep_apex_runtime::native::Native;

pub const NATIVE_TABLES: &[&[Native]] = &[
    crypto::NATIVES,
    decimal::NATIVES,
    json::NATIVES,
    math::NATIVES,
    numbers::NATIVES,
    resources::NATIVES,
    signatures::NATIVES,
    text::classes::NATIVES,
    text::editing::NATIVES,
    text::escapes::NATIVES,
    text::searching::NATIVES,
    transactions::NATIVES,
    usage::NATIVES,
    xml::NATIVES,
];
