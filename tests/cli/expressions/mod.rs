//! Expressions mean what they do in each language, and what cannot be known is said.

mod apex;
mod apex_generated;
mod dart;
mod embedded;
pub mod grammar;
mod java;
mod printing;
mod python;
mod rules;
mod types;
mod unknown;
mod views;
mod vm;
