//! The writing side. The recorder does the least it can on the program's thread, and hands each chunk
//! to the archiver, which mirrors the heap, indexes and compresses on another.

mod archiver;
mod batch;
mod checkpoints;
mod copies;
mod mirror;
mod objects;
mod packed;
pub mod recorder;
mod sealing;
mod spill;
pub mod tally;
