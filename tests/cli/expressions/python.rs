//! Python's expressions.
