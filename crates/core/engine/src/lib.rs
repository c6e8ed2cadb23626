//! Drives any target: breakpoints, watchpoints and stepping, each written once and run both ways.
//!
//! A [`Session`] is a cursor in a recording, with perhaps a live program at the recording's end.

mod breakpoints;
mod candidates;
pub mod clock;
mod error;
mod goal;
mod input;
mod language;
mod last_change;
mod launch;
mod lineage;
mod live_calls;
mod location;
mod lock_names;
mod questions;
mod session;
mod stop;
mod stop_search;
pub mod suite;
mod target;
mod test_names;
pub mod thread_origins;
pub mod thread_states;
mod timeline;
mod untold;
mod watch;
mod why;

pub use breakpoints::{Breakpoint, BreakpointId, BreakpointRequest, DueHits, Trigger};
pub use error::{Error, Result};
pub use goal::Motion;
pub use input::*;
pub use language::*;
pub use launch::*;
pub use location::{Binding, Location, functions_named, sources_named};
pub use session::{Direction, RunOnState, Session};
pub use stop::{Cause, Listener, NullListener, Reason, Stop};
pub use target::*;
pub use test_names::span_named;
pub use timeline::{close_recording, record_to_end, run_to_end};
pub use untold::BreakpointDoubt;
pub use wavestep_trace::{Span, first_uncaught, spans};
pub use why::{Contents, Origin};
