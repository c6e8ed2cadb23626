//! Runs each Apex test class under `tests/classes` as a test of its own, so `cargo test SavingTest` runs one class.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};
use wavestep_apex_project::{Build, Options, Outcome, Project, Test};
use wavestep_model::Severity;

fn main() -> ExitCode {
    let project = Project::find(&["tests/classes".into()]).unwrap();
    let build = Arc::new(Build::new(&project, None, None).unwrap());
    let mut by_class = BTreeMap::<String, Vec<Test>>::new();
    for test in &build.tests {
        let class = test.name.split('.').next().unwrap_or_default();
        by_class.entry(class.into()).or_default().push(test.clone());
    }
    assert!(!by_class.is_empty(), "tests/classes has no test class");

    let checked = build.clone();
    let mut trials = vec![Trial::test("every_class_compiles", move || compiles(&checked))];
    for (class, tests) in by_class {
        let build = build.clone();
        trials.push(Trial::test(class, move || all_pass(&build, &tests)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn compiles(build: &Build) -> Result<(), Failed> {
    let errors = build.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    fail_with(errors.map(|error| error.render(false)).collect())
}

fn all_pass(build: &Build, tests: &[Test]) -> Result<(), Failed> {
    let mut failures = Vec::new();
    build.run_tests(tests, &Options::default(), |test, verdict| {
        if verdict.outcome != Outcome::Pass {
            failures
                .push(format!("{}: {}\n{}\n{}", test.name, verdict.message, verdict.stack, verdict.output));
        }
        true
    })?;
    fail_with(failures)
}

fn fail_with(failures: Vec<String>) -> Result<(), Failed> {
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}
