//! The debugger's commands and their answers, for every front end that takes typed commands: the
//! terminal, the page's console and an editor's. A line goes in, and [`Reply`] values come out.

mod commands;
mod comparison;
mod complete;
mod console;
mod draw;
mod layout;
mod mismatch;
mod outline;
mod over_time;
mod render;
mod reply;
mod stops;
mod style;

pub use commands::{COMMANDS, Command, manual};
pub use comparison::{describe_comparison, describe_doubts, describe_test};
pub use complete::Vocabulary;
pub use console::{Console, Error, Flow, Sink};
pub use draw::draw;
pub use layout::{columns, grouped};
pub use mismatch::Compared;
pub use outline::{Outline, call_label, read_label};
pub use reply::*;
