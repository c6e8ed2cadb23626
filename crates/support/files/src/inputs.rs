//! Decides whether a path may be written.

use std::path::{Path, PathBuf};

use crate::project_files::is_project_file;
use crate::{Output, Refusal};

/// The files that a run reads.
#[derive(Clone, Debug, Default)]
pub struct Inputs(Vec<PathBuf>);

impl<P: Into<PathBuf>> Extend<P> for Inputs {
    fn extend<I: IntoIterator<Item = P>>(&mut self, paths: I) {
        // A debugger may change its folder before it writes.
        self.0.extend(paths.into_iter().filter_map(|path| std::path::absolute(path.into()).ok()));
    }
}

impl Inputs {
    /// An output that the user named. It may replace any file but an input, a source or a project's file.
    pub fn named_output(&self, path: &Path) -> Result<Output, Refusal> {
        let refuse = |why: &str| Err(Refusal { path: path.into(), why: why.into() });
        let output = Output::of_wavestep(path);
        let folder = output.real_path().with_file_name("");
        if !folder.join(".").is_dir() {
            return refuse(&format!("there is no folder {}", folder.display()));
        }
        let Ok(existing) = path.metadata() else { return Ok(output) };
        if existing.is_dir() {
            refuse("it is a folder")
        } else if output.is_stream() {
            Ok(output)
        } else if self.has(path) {
            refuse("this run reads it; give the output another name")
        } else if is_project_file(path) || is_project_file(output.real_path()) {
            refuse("it is a source or a project's file; give the output another name")
        } else if existing.permissions().readonly() {
            refuse("it is read-only")
        } else {
            Ok(output)
        }
    }

    /// An output whose name wavestep chose. It replaces only a file that `is_own` knows for an earlier one.
    pub fn unnamed_output(&self, path: &Path, is_own: impl FnOnce(&Path) -> bool) -> Result<Output, Refusal> {
        let output = self.named_output(path)?;
        if path.symlink_metadata().is_ok() && !(path.is_file() && is_own(path)) {
            let why = "a file of that name is there, which wavestep did not write".into();
            return Err(Refusal { path: path.into(), why });
        }
        Ok(output)
    }

    /// By any of its names, and as this process's standard input too.
    fn has(&self, file: &Path) -> bool {
        let Ok(handle) = same_file::Handle::from_path(file) else { return false };
        // Opening a named pipe would wait for its writer.
        let mut files = self.0.iter().filter(|input| input.is_file());
        same_file::Handle::stdin().is_ok_and(|input| input == handle)
            || files.any(|input| same_file::Handle::from_path(input).is_ok_and(|input| input == handle))
    }
}
