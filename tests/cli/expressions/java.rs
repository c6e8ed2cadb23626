//! Java's expressions.
