//! Interpreters written as closures, driven by the engine as a debugger drives them.

mod imports;
mod scopes;
mod sessions;
mod support;
