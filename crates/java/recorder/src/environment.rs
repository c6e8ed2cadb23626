//! Reaches the JVMs that a script or a build tool starts, whose commands wavestep never sees.
//!
//! A JVM announces on standard error any options that it finds in its environment. So there are two ways in. A
//! stand-in for `java`, first on `PATH`, puts the options into the command. The environment's variables catch a JVM
//! that is started by its full path, and their announcement is left out of the output. From then on the agent sees
//! each command that its JVM starts.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::options::Options;

/// Every JVM reads the first. Only the second can size the main thread's stack, and JDK 8 does not read it.
pub const OPTION_VARIABLES: [&str; 2] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"];
const ANNOUNCEMENTS: [&str; 2] = ["Picked up JAVA_TOOL_OPTIONS: ", "NOTE: Picked up JDK_JAVA_OPTIONS: "];

/// These commands are out of sight, so their options for class-data sharing cannot be taken out.
const NO_SHARING_WARNINGS: &str = "-Xlog:cds*=off";

/// What goes at the end of each of [`OPTION_VARIABLES`].
fn additions(options: &Options) -> [String; 2] {
    let quoted = options.common().into_iter().map(|option| format!(" \"{option}\""));
    [quoted.collect(), format!(" \"{}\" \"{NO_SHARING_WARNINGS}\"", options.stack())]
}

/// Sets up a command's environment. Returns the texts to leave out of its standard error.
pub fn prepare(command: &mut Command, options: &Options, scratch: &Path) -> std::io::Result<Vec<String>> {
    let mut noise = Vec::new();
    for ((name, announcement), addition) in OPTION_VARIABLES.iter().zip(ANNOUNCEMENTS).zip(additions(options))
    {
        let users = std::env::var_os(name);
        let line_end = if cfg!(windows) { "\r\n" } else { "\n" };
        noise.push(if users.is_some() {
            addition.clone()
        } else {
            format!("{announcement}{addition}{line_end}")
        });
        let mut value: OsString = users.unwrap_or_default();
        value.push(addition);
        command.env(name, value);
    }
    #[cfg(unix)]
    if let Some(path) = stand_in::install(options, scratch)? {
        command.env("PATH", path);
    }
    #[cfg(not(unix))]
    let _ = scratch;
    Ok(noise)
}

/// The values of [`OPTION_VARIABLES`] for a process that a JVM starts, with or without our part. None if they are
/// right as they are. An empty value stands for none.
pub fn for_child(options: &Options, values: [&str; 2], with_ours: bool) -> Option<[String; 2]> {
    let mut wanted = additions(options);
    for (addition, value) in wanted.iter_mut().zip(values) {
        let users = value.replace(&*addition, "");
        *addition = if with_ours { users + addition } else { users };
    }
    (wanted != values).then_some(wanted)
}

#[cfg(unix)]
mod stand_in {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;
    use crate::options::{LARGEST_STACK, OPTIONS_WITH_VALUE, SHARING_OPTIONS, STACK_FACTOR};

    /// Returns `PATH` with the stand-in first. None unless the `java` on `PATH` is a JDK's own.
    pub fn install(options: &Options, scratch: &Path) -> std::io::Result<Option<OsString>> {
        let Some(java) = which::which("java").ok().and_then(|java| java.canonicalize().ok()) else {
            return Ok(None);
        };
        let is_jdk = |home: &&Path| {
            ["release", "lib/rt.jar", "jre/lib/rt.jar"].iter().any(|file| home.join(file).is_file())
        };
        let Some(home) = java.ancestors().nth(2).filter(is_jdk) else { return Ok(None) };
        let Some(script) = java.to_str().and_then(|java| script(options, java)) else { return Ok(None) };
        // Scripts find the JDK by following `java`, so the stand-in sits among links to the rest of it.
        let mirror = scratch.join("jdk");
        link_entries(home, &mirror, "bin")?;
        link_entries(&home.join("bin"), &mirror.join("bin"), "java")?;
        std::fs::write(mirror.join("bin/java"), script)?;
        std::fs::set_permissions(mirror.join("bin/java"), PermissionsExt::from_mode(0o700))?;
        let first = scratch.join("bin");
        std::fs::create_dir(&first)?;
        symlink(mirror.join("bin/java"), first.join("java"))?;
        let users = std::env::var_os("PATH").unwrap_or_default();
        Ok(std::env::join_paths(std::iter::once(first).chain(std::env::split_paths(&users))).ok())
    }

    fn link_entries(folder: &Path, mirror: &Path, except: &str) -> std::io::Result<()> {
        std::fs::create_dir(mirror)?;
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name() != except {
                symlink(entry.path(), mirror.join(entry.file_name()))?;
            }
        }
        Ok(())
    }

    fn script(options: &Options, java: &str) -> Option<String> {
        let quoted = |text: &str| shlex::try_quote(text).ok().map(String::from);
        let [tool_options, launcher_options] = additions(options);
        let sharing: Vec<String> = SHARING_OPTIONS.iter().map(|start| format!("{start}*")).collect();
        let values = [
            ("@TOOL_OPTIONS@", quoted(&tool_options)?),
            ("@LAUNCHER_OPTIONS@", quoted(&launcher_options)?),
            ("@OPTIONS_WITH_VALUE@", OPTIONS_WITH_VALUE.join(" | ")),
            ("@SHARING_OPTIONS@", sharing.join(" | ")),
            ("@STACK_FACTOR@", STACK_FACTOR.to_string()),
            ("@LARGEST_STACK@", LARGEST_STACK.to_string()),
            ("@OPTIONS@", shlex::try_join(options.common().iter().map(String::as_str)).ok()?),
            ("@JAVA@", quoted(java)?),
        ];
        let template = include_str!("java.sh").replace("\r\n", "\n");
        Some(values.iter().fold(template, |text, (name, value)| text.replace(name, value)))
    }
}
