//! Java's expressions.

mod generated;
