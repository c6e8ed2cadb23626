//! What a recorded step read, and which tests let it run.
//!
//! A recording holds what was written. A language finds the rest when it is asked, by running one step again beside
//! its events, so recording pays nothing. Invariant: memory is bounded, however long the run.

mod chunk_index;
mod cursors;
mod flow;
mod flows;
mod graph;
mod step_index;

pub use cursors::Cursors;
pub use flow::{Dataflow, Fact, FactId, FactKind, Input, Role, Source, StepFlow};
pub use flows::Flows;
pub use graph::{Block, BlockId, Edge, FlowGraph, Guard};
pub use step_index::{Doing, StepEvents, StepIndex, StepInfo};
