//! The parts that a [`Target`](wavestep_engine::Target) is built from, whatever its language.
//!
//! | A target that | Uses |
//! | --- | --- |
//! | Learns of its code as that runs | [`Interner`], to declare each thing once |
//! | Needs ids before it has a recorder | [`PendingDeclarations`] |
//! | Sees every step, and can pause at one | [`StopConditions`], to tell where the engine's plan is met |
//! | Runs its program in this process | [`StandardStreams`] |

mod interner;
mod pending;
mod stop_conditions;
mod streams;

pub use interner::{Declare, Interner};
pub use pending::{PendingDeclarations, Savepoint};
pub use stop_conditions::StopConditions;
pub use streams::{LONGEST_INPUT_LINE, StandardStreams, StreamError};
