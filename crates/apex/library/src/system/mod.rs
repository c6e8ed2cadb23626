//! The library's classes that the language does not itself need.

pub mod blobs;
mod crypto;
pub mod dates;
mod decimal;
mod json;
mod math;
mod numbers;
pub mod patterns;
mod resources;
mod signatures;
mod text;
mod transactions;
mod usage;
mod xml;

use crate::native::Native;

pub const TABLES: &[&[Native]] = &[
    blobs::NATIVES,
    crypto::NATIVES,
    dates::NATIVES,
    dates::reading::NATIVES,
    dates::zones::NATIVES,
    decimal::NATIVES,
    json::NATIVES,
    math::NATIVES,
    numbers::NATIVES,
    patterns::NATIVES,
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
