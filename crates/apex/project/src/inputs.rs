//! The files that an Apex run reads, which none of its outputs may replace.

use std::path::{Path, PathBuf};

use wavestep_engine::{Launch, has_extension};
use wavestep_files::Inputs;

use crate::Project;
use crate::schema::{files_of_plan, is_plan};

/// All but the records, which `--save-data` may write back.
pub fn without_data(paths: &[PathBuf], launch: &Launch) -> Inputs {
    let mut inputs = launch.named_files(&[]);
    if let Ok(project) = Project::find(paths).and_then(|project| project.with_flags(launch)) {
        inputs.extend(project.files);
    }
    inputs.extend(launch.flag("schema").iter().flat_map(|path| files_in(path.as_ref(), usize::MAX)));
    inputs
}

pub fn all(paths: &[PathBuf], launch: &Launch) -> Inputs {
    let mut inputs = without_data(paths, launch);
    for file in launch.flag("data").iter().flat_map(|path| files_in(path.as_ref(), 1)) {
        if is_plan(&file) {
            inputs.extend(files_of_plan(&file));
        }
        inputs.extend([file]);
    }
    inputs
}

/// A file itself, or those of a folder that could be read as records or descriptions.
fn files_in(path: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(path).max_depth(depth).follow_links(true).into_iter().flatten();
    entries
        .filter(|entry| entry.depth() == 0 || has_extension(entry.path(), &["json", "csv"]))
        .map(walkdir::DirEntry::into_path)
}
