//! The parts of a JDK that `doctor` looks for.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use wavestep_engine::{Installed, Need};
use wavestep_process::process::answer;

use crate::jdk::{HOW_TO_INSTALL, find, source_archive};

pub const NEEDS: &[Need] = &[
    Need { name: "java", purpose: "running a program on a JVM", remedy: HOW_TO_INSTALL, find: java },
    Need {
        name: "javac",
        purpose: "compiling .java files, and the agent that records a JVM",
        remedy: HOW_TO_INSTALL,
        find: javac,
    },
    Need {
        name: "src.zip",
        purpose: "showing the JDK's own source when you step into it",
        remedy: "install your JDK's sources (as in `apt install openjdk-17-source`), or a JDK from https://adoptium.net",
        find: sources,
    },
];

/// The JVM is asked, since the `java` on `PATH` may be a link, a script, or a stub with no JVM behind it.
fn property(name: &str) -> Result<&'static str, String> {
    static SETTINGS: LazyLock<Result<String, String>> =
        LazyLock::new(|| answer(Command::new(find("java")?).args(["-XshowSettings:properties", "-version"])));
    let mut settings = SETTINGS.as_ref()?.lines().filter_map(|line| line.trim().split_once(" = "));
    settings
        .find(|(key, _)| *key == name)
        .map(|(_, value)| value)
        .ok_or(format!("`java` does not tell its {name}"))
}

fn recent(name: &str, version: &str) -> Result<Installed, String> {
    let path = find(name)?;
    // Java 8 calls itself 1.8.
    let release = version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next();
    if release.and_then(|release| release.parse::<u32>().ok()).is_some_and(|release| release < 8) {
        return Err(format!("{} is version {version}, which is too old", path.display()));
    }
    Ok(Installed { path, version: Some(version.into()) })
}

fn java() -> Result<Installed, String> {
    recent("java", property("java.version")?)
}

fn javac() -> Result<Installed, String> {
    let said = answer(Command::new(find("javac")?).arg("-version"))?;
    let version = said.lines().find_map(|line| line.strip_prefix("javac "));
    recent("javac", version.ok_or("`javac` does not tell its version")?)
}

fn sources() -> Result<Installed, String> {
    let home = property("java.home").map_err(|_| "there is no JDK to look in")?;
    let path = source_archive(Path::new(home)).ok_or(format!("the JDK in {home} has none"))?;
    Ok(Installed { path, version: None })
}
