//! The waveform page: a server for a debug session, and an export as one file. `page/` holds the page.
//! Invariant: the page only draws. Every value reaches it as the text that the debugger shows.

mod api;
mod assets;
mod export;
mod guard;
mod page;
mod recording;
mod server;
mod shared;
mod views;

pub use export::export;
pub use page::{Job, Options, Page, observe};
