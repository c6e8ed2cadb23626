//! The rule language and its VM, tested through the interfaces that the command line uses.

mod debugging;
mod generator;
mod limits;
mod listings;
mod programs;
mod properties;
mod support;
