//! The `wavestep` binary, used as its users use it. It is one test program, so that it is linked once.

mod support;

mod apex;
mod apex_database;
mod apex_org;
mod architecture;
mod calc;
mod debugger;
mod diff;
mod doctor;
mod editors;
mod endings;
mod explain;
mod explain_vm;
mod export;
mod expressions;
mod flowchart;
mod holding;
mod import;
mod java;
mod jvm_setups;
mod library;
mod limits;
mod live;
// The pages' examples are written for a Unix shell.
#[cfg(unix)]
mod manual;
mod mid_run;
mod outputs;
mod over_time;
mod own_code_first;
mod page;
mod questions;
mod recording;
mod released;
mod report;
mod rules;
mod same_causes;
mod show;
mod sources;
mod strangers;
mod suspension;
mod targets;
mod terminal;
mod test_frameworks;
mod threads;
mod tutorial;
