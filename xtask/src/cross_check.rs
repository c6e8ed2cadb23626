//! Type-checks and lints the workspace and its tests for Windows and macOS, from Linux. Nothing is linked or run.

use anyhow::{Result, ensure};
use wavestep_testkit::{root, tools};

use crate::install;
use crate::shell;

/// [`tools::CROSS_RUST`] has the standard library of each.
const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

pub fn run() -> Result<()> {
    ensure!(
        cfg!(target_os = "linux"),
        "this runs on Linux; `cargo xtask test` checks the system that it is on"
    );
    let missing = install::missing(&[tools::CROSS_RUST]);
    ensure!(missing.is_empty(), "could not install {}", missing.join(", "));

    let programs = tools::CROSS_RUST.folder().join("bin");
    let mut clippy = shell::cargo_at(
        programs.join("cargo-clippy"),
        "clippy --workspace --locked --all-targets --keep-going",
    );
    clippy.env("CARGO", programs.join("cargo"));
    clippy.env("RUSTC", programs.join("rustc"));
    // What another version of Rust builds would displace the usual build.
    clippy.env("CARGO_TARGET_DIR", shell::target_folder().join("cross"));
    for target in TARGETS {
        clippy.args(["--target", target]);
        // Some dependencies compile C, which takes that system's compiler and headers. Only a linker would read the
        // result, so their build scripts get a compiler that does nothing.
        let suffix = target.replace('-', "_");
        clippy.env(format!("CC_{suffix}"), "true");
        clippy.env(format!("AR_{suffix}"), root().join("xtask/empty-archive.sh"));
    }
    shell::run(clippy.args(["--", "--deny", "warnings"]))
}
