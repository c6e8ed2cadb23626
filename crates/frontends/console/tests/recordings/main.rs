//! The debugger's answers on recordings that are written by hand, with no program.

mod calls;
mod support;
mod unknown;
mod views;
