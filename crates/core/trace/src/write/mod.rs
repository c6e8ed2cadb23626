//! The writing side. The recorder does the least it can on the program's thread, and hands each chunk
//! to the archiver, which mirrors the heap, indexes and compresses on another.

mod appender;
mod archiver;
mod batch;
mod checkpoints;
pub mod clock;
mod copies;
mod mirror;
mod objects;
mod packed;
mod reads;
pub mod recorder;
mod sealing;
mod spans;
mod spill;
pub mod suspension;
pub mod tally;
mod threads;
