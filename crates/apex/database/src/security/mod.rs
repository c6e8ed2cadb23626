//! The security model. `rights` has a user's permissions on objects and fields, and `sharing` those on one record.
//! `query_guard`, `changes` and `stripping` apply the two to queries, to DML and to `Security.stripInaccessible`.
//!
//! `Guard.cls` calls in only inside `System.runAs`, since the user outside it is an administrator.

pub mod callers;
pub mod changes;
pub mod query_guard;
pub mod rights;
mod setup;
mod sharing;
pub mod stripping;
