//! A server of the Debug Adapter Protocol, which translates an editor's requests into calls of the engine.
//! Invariant: it has no stepping logic of its own, and knows no language.

mod breakpoints;
mod causes;
mod connection;
mod debuggee;
mod evaluate;
mod handles;
mod launcher;
mod listen;
mod motions;
mod output;
mod panel;
mod protocol;
mod server;
mod sources;
mod stack;
mod variables;

pub use connection::{Connection, Hangup};
pub use launcher::{Configuration, Job, JobSender, Launcher, Page};
pub use listen::Port;
pub use server::serve;
