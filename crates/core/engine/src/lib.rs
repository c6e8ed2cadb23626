//! Drives any target: breakpoints, watchpoints and stepping, each written once and run both ways.
//!
//! A [`Session`] is a cursor in a recording, with perhaps a live program at the recording's end.

mod breakpoints;
mod candidates;
mod error;
mod expert;
mod goal;
mod input;
mod language;
mod launch;
mod lineage;
mod location;
mod questions;
mod session;
mod spans;
mod stop;
pub mod suite;
mod target;
mod timeline;
mod travel;

pub use breakpoints::{Breakpoint, BreakpointId, DueHits, Request, Trigger};
pub use error::{Error, Result};
pub use expert::{Expert, Scene};
pub use goal::Motion;
pub use input::*;
pub use language::*;
pub use launch::*;
pub use location::{Binding, Location, functions_named, sources_named};
pub use questions::Origin;
pub use session::{Direction, RanOn, Session};
pub use spans::{Span, span_named, spans};
pub use stop::{Cause, Listener, Reason, Silence, Stop};
pub use target::*;
pub use timeline::{close_recording, record_to_end, run_to_end};
