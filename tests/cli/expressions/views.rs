//! Objects that are shown as their authors meant.
