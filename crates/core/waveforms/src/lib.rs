//! Signals over a whole run: drawing, history, search, comparison and export.
//! Invariant: signals are derived from the writes on demand, in memory that does not grow with the run.

mod calls;
pub mod diff;
mod envelope;
mod error;
pub mod export;
mod find;
mod history;
mod parallel;
mod range;
mod select;
mod sketch;
mod tracker;

pub use calls::{CallEnding, CallEntry, Calls, calls, require_calls};
pub use envelope::{Column, envelope, number_of};
pub use error::{Error, Result};
pub use find::{CUT_SHORT_REASON, Matches, Search};
pub use history::{History, HistoryEntry, history};
pub use range::StepRange;
pub use select::{
    Bounds, Kinds, PathSegment, Picked, STEPS_PLAYED_TO_PICK, Selected, Selection, elsewhere, pick, select,
    select_all,
};
pub use sketch::{sketch, spread_chunks};
pub use tracker::{Observer, Tracker};
