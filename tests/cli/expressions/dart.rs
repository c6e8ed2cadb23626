//! Dart's expressions.
