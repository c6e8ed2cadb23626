//! Leads from a symptom to its causes: the statements that computed a value, and the tests that let them run.
//!
//! `dependences` makes one hop back from something that happened once. `slice` repeats that, and folds the passes of a
//! loop. `tree` turns the result into a tree, with the nearest causes first. Invariant: the work is bounded by a
//! count and never by a clock, so one recording always gives one answer.

mod cause;
mod contents;
mod contexts;
mod deferred;
mod dependences;
mod flowchart;
mod hidden_library;
mod layout;
mod slice;
mod symptom;
mod tree;
mod why_not;

pub use cause::{Cause, EarlierPass, Explanation, Operand, Reference, Relation};
pub use dependences::{Dependence, Dependences, Link, Occurrence, Origin};
pub use flowchart::{CountScope, Counts, Flowchart};
pub use symptom::{Symptom, first_printed, last_in_scope};
use wavestep_dataflow::Flows;
use wavestep_model::Interrupt;
pub use why_not::why_not;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Trace(#[from] wavestep_trace::Error),
    #[error("{0}")]
    Refused(String),
    #[error("interrupted")]
    Interrupted,
}

pub type Result<T> = std::result::Result<T, Error>;

/// How far to go.
#[derive(Clone)]
pub struct Limits {
    /// The most causes to list.
    pub causes: usize,
    /// Whether to list only what the symptom's own statement read.
    pub is_one_hop: bool,
    pub interrupt: Interrupt,
}

impl Limits {
    pub const DEFAULT_CAUSES: usize = 1000;

    pub fn new(interrupt: &Interrupt) -> Self {
        Self { causes: Self::DEFAULT_CAUSES, is_one_hop: false, interrupt: interrupt.clone() }
    }

    pub fn one_hop(interrupt: &Interrupt) -> Self {
        Self { is_one_hop: true, ..Self::new(interrupt) }
    }
}

pub fn explain(symptom: &Symptom, flows: &mut Flows, limits: &Limits) -> Result<Explanation> {
    let mut dependences = dependences::Dependences::new(flows);
    let root = symptom.occurrence(&mut dependences)?;
    let slice = slice::Slice::of(root, &mut dependences, limits)?;
    layout::lay_out(&slice, flows, limits)
}
