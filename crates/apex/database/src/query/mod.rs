//! SOQL and SOSL. A query goes through `parse`, `plan`, `execute`, `grouping` and `results`, and `run` and `search` start
//! it. `filter` calls back into `execute` for a semi-join.

mod binds;
mod distance;
pub mod execute;
mod filter;
mod formats;
mod grouping;
mod groups;
pub mod parse;
mod periods;
mod plan;
mod results;
pub mod run;
mod scope;
pub mod search;
mod terms;
