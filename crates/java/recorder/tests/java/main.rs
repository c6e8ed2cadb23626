//! Records real programs on real JVMs.

mod audit;
mod builds;
mod collections;
mod endings;
mod harness;
mod oracle;
mod programs;
mod threads;
mod unnoticed;
mod values;
