//! The reading side: a table of contents, a cursor, and objects rebuilt as they are looked at.

mod cache;
pub mod heap;
mod reachable;
pub mod replay;
pub mod spans;
mod summarise;
pub mod trace;
