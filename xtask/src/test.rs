//! The one test command.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use wavestep_testkit::{root, tools};

use crate::install;
use crate::shell::{self, NPM, cargo};

pub fn run() -> Result<()> {
    crate::codegen::check()?;

    // Downloads leave the cores idle, so the tests are built meanwhile.
    let installing = std::thread::spawn(|| install::missing(tools::ALL));
    let built = shell::run(&mut cargo("test --workspace --locked --no-run"));
    let missing = installing.join().unwrap_or_else(|_| vec!["the installer panicked".into()]);
    built?;
    for tool in tools::ALL {
        ensure!(
            tool.find().is_some() || !tool.is_required(),
            "CI must have {}, and these could not be installed:\n  {}",
            tool.name,
            missing.join("\n  ")
        );
    }

    let mut failed = Vec::new();
    for (name, mut check) in checks()? {
        let start = Instant::now();
        let result = shell::run(&mut check);
        eprintln!("{name}: {} in {:.0?}", if result.is_ok() { "passed" } else { "FAILED" }, start.elapsed());
        failed.extend(result.err().map(|_| name));
    }
    if !missing.is_empty() {
        eprintln!(
            "Skipped the tests that need these, which could not be installed:\n  {}",
            missing.join("\n  ")
        );
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

fn checks() -> Result<Vec<(&'static str, Command)>> {
    let mut checks = vec![
        ("rustfmt", cargo("fmt --all --check")),
        ("tests", cargo("test --workspace --locked --no-fail-fast")),
        ("no features", cargo("clippy --package wavestep --locked --no-default-features -- --deny warnings")),
        ("clippy", cargo("clippy --workspace --locked --all-targets -- --deny warnings")),
    ];
    if tools::NODE_MODULES.find().is_some() {
        checks.push(("tsc and ESLint", shell::command(NPM, ["run", "check"])));
    }
    if let Some(actionlint) = tools::ACTIONLINT.find() {
        // Left to find the workflows itself, it fails in a copy that is not a Git repository.
        let mut workflows = Vec::new();
        for entry in std::fs::read_dir(root().join(".github/workflows"))? {
            workflows.push(entry?.path());
        }
        checks.push(("actionlint", shell::command(actionlint, workflows)));
    }
    Ok(checks)
}
