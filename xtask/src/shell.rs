//! Running other programs.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wavestep_testkit::root;

/// On Windows npm is a script, and `Command` adds no extension but `.exe`.
pub const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// A command that runs at the root of the checkout.
pub fn command(
    program: impl AsRef<OsStr>,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(root()).stdin(Stdio::null());
    command
}

/// Cargo, with arguments split at spaces.
pub fn cargo(arguments: &str) -> Command {
    cargo_at(env!("CARGO"), arguments)
}

/// As [`cargo`], for a program of another toolchain.
pub fn cargo_at(program: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut cargo = command(program, arguments.split(' '));
    // Cargo set these for this program. Build scripts watch them, and would run again on seeing them.
    let own = std::env::vars_os().map(|(name, _)| name).filter(|name| {
        ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
    });
    own.for_each(|name| _ = cargo.env_remove(name));
    cargo
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

/// Runs it quietly, and returns its standard output.
pub fn read(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

pub fn target_folder() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Builds the release binary, and returns its path.
pub fn release_binary() -> Result<PathBuf> {
    run(&mut cargo("build --release --locked --package wavestep"))?;
    Ok(target_folder().join("release").join(format!("wavestep{}", std::env::consts::EXE_SUFFIX)))
}
