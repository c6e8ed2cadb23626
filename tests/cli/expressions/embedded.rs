//! The arithmetic that an embedded or imported language declares.
