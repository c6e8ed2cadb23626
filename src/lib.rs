//! A debugger that records a whole run, draws every variable as a waveform, and steps through it both ways.
//!
//! This crate gives that debugger to your own interpreter. Tell a [`Probe`] what the program does, and hand a
//! [`Language`] to [`main`]. Your binary then has `run`, `debug`, `record`, `show` and every other command.
//!
//! ```
//! use std::collections::HashMap;
//! use std::process::ExitCode;
//! use wavestep::{Halt, Language, Probe};
//!
//! /// Each line of a program names a counter, and adds 1 to it.
//! fn interpret(source: &str, probe: &Probe) -> Result<(), Halt> {
//!     let mut counters = HashMap::new();
//!     for (line, name) in (1..).zip(source.lines()) {
//!         probe.statement(line, 1)?;
//!         let count = counters.entry(name).or_insert(0);
//!         *count += 1;
//!         probe.set(name, || *count);
//!     }
//!     probe.print(&format!("{} counters\n", counters.len()))
//! }
//!
//! # mod program { use super::*;
//! fn main() -> ExitCode {
//!     wavestep::main([Language::new("tally", "tally", interpret)])
//! }
//! # }
//! # fn main() { interpret("a\nb\na", &Probe::off()).unwrap() }
//! ```
//!
//! A [`Tracer`] subscribes to the events of a run in any language, and [`Rules`] runs a `.rules` program with
//! your own inputs, functions and limits.
//!
//! | Feature | Gives, by default |
//! | --- | --- |
//! | `terminal` | The commands `debug` and `attach`, with their line editor |
//! | `web` | The command `observe`, with its web server, and export as `.html` |

#![deny(missing_docs)]

// The commands share helpers with those that a feature leaves out. The full build finds what is truly unused.
#[cfg_attr(not(all(feature = "terminal", feature = "web")), allow(dead_code))]
mod cli;
mod error;
mod languages;
mod rules;
mod tracer;

#[doc(inline)]
pub use wavestep_embedding::{
    Arithmetic, Call, Division, DivisionByZero, File, Halt, Handle, Integers, Language, ObjectId, Overflow,
    Probe, Remainder, Scope, Tree, Value, Variable,
};

pub use crate::error::{Error, ErrorKind};
pub use crate::rules::{Results, Rules};
pub use crate::tracer::{Event, EventKind, Tracer};

/// Runs wavestep's command line on this process's arguments, for your languages and the built-in ones. Return
/// its result from your own `main`. It handles Ctrl-C, and it exits the process on `--help` or a wrong call.
///
/// ```
/// /// The `wavestep` command itself.
/// fn command() -> std::process::ExitCode {
///     wavestep::main([])
/// }
/// ```
pub fn main(languages: impl IntoIterator<Item = Language>) -> std::process::ExitCode {
    cli::main(languages::with(languages))
}
