//! Projects made of text, in a folder that vanishes.

use std::collections::BTreeMap;

use wavestep_apex_project::{Build, Options, Project, Verdict};

pub fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

pub fn build(files: &[(&str, &str)]) -> Build {
    Build::new(&Project::find(&[folder(files).path().into()]).unwrap(), None, None).unwrap()
}

pub fn verdicts(build: &Build, options: &Options) -> BTreeMap<String, Verdict> {
    let mut all = BTreeMap::new();
    build
        .run_tests(&build.tests, options, |test, verdict| all.insert(test.name.clone(), verdict).is_none())
        .unwrap();
    all
}
