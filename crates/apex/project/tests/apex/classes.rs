//! Runs the test classes under `tests/classes`. `APEX_PATH` names another project, and `APEX_FILTER` is a glob.

use std::path::PathBuf;

use wavestep_apex_project::{Build, Options, Outcome, Project};
use wavestep_model::Severity;
use wavestep_model::text::glob_matches;

#[test]
fn every_test_class_passes() {
    let path = std::env::var_os("APEX_PATH").map_or("tests/classes".into(), PathBuf::from);
    let filter = std::env::var("APEX_FILTER").unwrap_or("*".into());
    let mut build = Build::new(&Project::find(&[path]).unwrap(), None, None).unwrap();
    let errors = build.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    let mut faults: Vec<String> = errors.map(|error| error.render(false)).collect();
    build.tests.retain(|test| glob_matches(&filter, &test.name));
    assert!(!build.tests.is_empty());
    build
        .run_tests(&build.tests, &Options::default(), |test, verdict| {
            if verdict.outcome != Outcome::Pass {
                faults.push(format!(
                    "{}: {}\n{}\n{}",
                    test.name, verdict.message, verdict.stack, verdict.output
                ));
            }
            true
        })
        .unwrap();
    assert!(
        faults.is_empty(),
        "{}\n{} faults in {} tests",
        faults.join("\n"),
        faults.len(),
        build.tests.len()
    );
}
