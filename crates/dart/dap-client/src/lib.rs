//! Debugs a program through a debug adapter: Dart's, or any other. `docs/dart.md` has the design.
//!
//! The adapter runs and stops the program. What is read at a stop is up to a [`runtime::Runtime`].

mod any;
mod client;
mod dart;
mod debugpy;
mod integers;
mod languages;
mod plain;
mod rows;
mod runtime;
mod target;

pub use any::AnyAdapter;
pub use dart::Dart;
use wavestep_engine::Flag;

const START_AT: Flag = Flag {
    name: "start-at",
    value: Some("FUNCTION"),
    help: "Start at the first call of this function, or at FILE:LINE",
};
