//! Writes and reads recordings (`.wst`), and gives the state at any step. `docs/format.md` has the layout.
//!
//! A target calls a [`Recorder`]. A [`Trace`] is the file's table of contents, and a [`Replay`] is a
//! cursor in it. Invariant: neither side holds more than a few chunks, however long the run.

mod cells;
mod error;
mod format;
mod links;
mod object;
mod order;
mod read;
mod stacks;
mod write;

pub use error::{Error, Result};
pub use format::clock::ClockReading;
pub use format::container::{Cut, FORMAT_VERSION, Header, Notable, starts_as_recording};
pub use format::summary::{Summary, ThreadSummary};
pub use order::{EntryNumbers, Renumbering};
pub use read::heap::ObjectView;
pub use read::replay::{EventOutline, FrameView, PlayListener, Replay};
pub use read::spans::{Span, first_uncaught, spans};
pub use read::trace::{Chunk, ReadingsAround, Trace};
pub use stacks::{Frame, Thread};
pub use write::clock::wall_clock;
pub use write::recorder::{LimitReached, Limits, Progress, Recorder};
pub use write::suspension::Suspended;
