//! Apex's expressions.
