//! The one way in which wavestep writes a file for its user.
//!
//! An [`Output`] is a path that may be written, and only [`Inputs`] gives one out. So no command can replace what
//! its run reads, a source or a project's file, or a file that nobody named. A file appears whole or not at all.

mod inputs;
mod output;
mod project_files;

use std::path::PathBuf;

pub use inputs::Inputs;
pub use output::{Output, Partial};

/// Why a path is not to be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {why}", .path.display())]
pub struct Refusal {
    pub path: PathBuf,
    pub why: String,
}

/// A temporary folder that only this user can look into, for what holds a program's values or tokens.
pub fn private_folder_in(parent: &std::path::Path) -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("wavestep-").tempdir_in(parent)
}

/// As [`private_folder_in`], in the system's temporary folder.
pub fn private_folder() -> std::io::Result<tempfile::TempDir> {
    private_folder_in(&std::env::temp_dir())
}
