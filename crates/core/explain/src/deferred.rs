//! Tells the code that is seldom at fault, and so is listed last: libraries, and the helpers of a test.

use std::collections::BTreeSet;
use std::path::Path;

use wavestep_model::{Catalog, SourceId};

use crate::slice::Slice;

/// For each node. Nothing in the symptom's own file is deferred.
pub fn deferred_nodes(slice: &Slice, catalog: &Catalog) -> Vec<bool> {
    let functions: Vec<_> =
        slice.nodes.iter().map(|node| node.place.map(|(site, _)| &catalog[catalog[site].function])).collect();
    let sources: BTreeSet<SourceId> = functions.iter().flatten().map(|function| function.source).collect();
    let home = functions[0].map(|function| function.source);
    let helpers = in_test_folders(&sources, catalog);
    let is_deferred = |function: &wavestep_model::Function| {
        Some(function.source) != home && (function.library || helpers.contains(&function.source))
    };
    functions.into_iter().map(|function| function.is_some_and(is_deferred)).collect()
}

/// Those under a folder with `test` in its name, such as `src/test`, unless all are under that one.
fn in_test_folders(sources: &BTreeSet<SourceId>, catalog: &Catalog) -> BTreeSet<SourceId> {
    let path = |id: &SourceId| Path::new(catalog[*id].path.as_ref().unwrap_or(&catalog[*id].name));
    let is_test_folder = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        (name.starts_with("test") || name.contains("_test") || name.contains("-test"))
            && !sources.iter().all(|other| {
                path(other).starts_with(folder) || !path(other).is_absolute() && folder.is_absolute()
            })
    };
    sources.iter().filter(|id| path(id).ancestors().skip(1).any(is_test_folder)).copied().collect()
}
