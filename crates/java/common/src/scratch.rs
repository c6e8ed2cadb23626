//! The temporary folder that holds a run's classes and its channel to wavestep.

use std::path::{Path, PathBuf};

use tempfile::TempDir;
use wavestep_engine::LaunchError;
use wavestep_files::private_folder_in;

/// The program's every value passes through it, so it is private. Where the usual temporary folder has a name that
/// a JVM may not take, it is in the system's own.
pub fn folder() -> Result<TempDir, LaunchError> {
    let usual = std::path::absolute(std::env::temp_dir()).unwrap_or_else(|_| std::env::temp_dir());
    if !is_plain(&usual) {
        let others = ["/tmp", "/var/tmp"].map(PathBuf::from).into_iter().filter(|other| other.is_absolute());
        if let Some(folder) = others.into_iter().find_map(|other| private_folder_in(&other).ok()) {
            return Ok(folder);
        }
    }
    private_folder_in(&usual).map_err(|cause| unwritable(&usual, &cause))
}

/// Whether any JVM can take a path in a class path, in `-javaagent` and in a variable of options, in any locale.
pub fn is_plain(path: &Path) -> bool {
    let separator = if cfg!(windows) { ';' } else { ':' };
    let is_safe =
        |c: char| (c.is_ascii_graphic() || c == ' ') && !['"', '\'', '=', '%', '@', separator].contains(&c);
    path.to_str().is_some_and(|text| text.chars().all(is_safe))
}

pub fn unwritable(path: &Path, cause: &std::io::Error) -> LaunchError {
    let path = path.display();
    LaunchError::Unusable(format!("cannot write to the temporary folder, at {path}: {cause}"))
}
