//! Builds the release archive, which it tries outside the checkout, and the VS Code extension.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use wavestep_testkit::{root, tools};

use crate::install;
use crate::shell::{self, command, read};

const ARCHIVE_EXTENSION: &str = if cfg!(windows) { "zip" } else { "tar.gz" };

const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "wavestep.bash"),
    ("zsh", "_wavestep"),
    ("fish", "wavestep.fish"),
    ("powershell", "_wavestep.ps1"),
];

pub fn run() -> Result<()> {
    let binary = shell::release_binary()?;
    let dist = shell::target_folder().join("dist");
    let name = format!("wavestep-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let staging = tempfile::tempdir()?;
    let archive = dist.join(format!("{name}.{ARCHIVE_EXTENSION}"));
    let content = staging.path().join(&name);
    for folder in [dist.clone(), content.join("completions"), content.join("man")] {
        fs::create_dir_all(folder)?;
    }
    fs::copy(&binary, content.join(format!("wavestep{EXE_SUFFIX}")))?;
    // The README's commands and links work in the archive too.
    let listed = read(
        command("git", ["ls-files", "README.md", "CHANGELOG.md", "LICENSE-*", "docs", "examples", "hosts"])
            .current_dir(root()),
    )?;
    for file in listed.lines() {
        if let Some(folder) = content.join(file).parent() {
            fs::create_dir_all(folder)?;
        }
        fs::copy(root().join(file), content.join(file))?;
    }
    for (shell, file) in COMPLETIONS {
        fs::write(
            content.join("completions").join(file),
            read(&mut command(&binary, ["completions", shell]))?,
        )?;
    }
    shell::run(command(&binary, ["man"]).arg(content.join("man")))?;
    // `-a` takes the format from the archive's name.
    shell::run(tar(&["-a", "-cf"]).arg(&archive).arg(&name).current_dir(&staging))?;
    try_out(&archive, &name)?;
    println!("{}", archive.display());
    println!("{}", extension(&dist)?.display());
    Ok(())
}

fn tar(arguments: &[&str]) -> Command {
    let program = match std::env::var_os("SystemRoot") {
        // Windows's own writes zip files. Git's, which may come first on `PATH`, does not.
        Some(windows) if cfg!(windows) => Path::new(&windows).join("System32").join("tar.exe"),
        _ => PathBuf::from("tar"),
    };
    let mut tar = command(program, arguments);
    // Otherwise macOS adds a `._NAME` for each file that has extended attributes.
    tar.env("COPYFILE_DISABLE", "1");
    tar
}

fn extension(dist: &Path) -> Result<PathBuf> {
    let missing = install::missing(&[tools::NODE, tools::NPM, tools::NODE_MODULES]);
    ensure!(missing.is_empty(), "the extension cannot be packaged without {}", missing.join(", "));
    let manifest: serde_json::Value =
        serde_json::from_slice(&fs::read(root().join("editors/vscode/package.json"))?)?;
    let version = env!("CARGO_PKG_VERSION");
    ensure!(manifest["version"] == version, "editors/vscode/package.json must have the version {version}");
    let file = dist.join(format!("wavestep-{version}.vsix"));
    read(command("node", ["editors/package.js"]).arg(&file))?;
    Ok(file)
}

fn try_out(archive: &Path, name: &str) -> Result<()> {
    let elsewhere = tempfile::tempdir()?;
    shell::run(tar(&["-xf"]).arg(archive).current_dir(&elsewhere))?;
    let content = elsewhere.path().join(name);
    let drawing =
        read(command(content.join("wavestep"), ["show", "examples/sorts.rules"]).current_dir(&content))?;
    ensure!(drawing.contains("badSort.needSwap"), "the packaged binary drew no waveforms:\n{drawing}");
    ensure!(content.join("man/wavestep.1").exists(), "the archive has no manual page");
    Ok(())
}
