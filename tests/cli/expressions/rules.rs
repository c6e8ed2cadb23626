//! The rule language's expressions.
