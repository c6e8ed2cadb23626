//! Finds the JDK: the one that `JAVA_HOME` names, or else the one on `PATH`.

use std::path::{Path, PathBuf};
use std::process::Command;

use wavestep_engine::{Echo, Interrupt, Launch, LaunchError};
use wavestep_process::process::Process;

pub(crate) const HOW_TO_INSTALL: &str = "install a JDK, version 8 or later (`apt install default-jdk`, `brew install openjdk`, \
    `winget install Microsoft.OpenJDK.21`, or https://adoptium.net), and put it on PATH or set JAVA_HOME";

/// The path of one of the JDK's programs, such as `java` or `javac`.
pub fn tool(name: &str) -> Result<PathBuf, LaunchError> {
    find(name).map_err(|cause| LaunchError::Unusable(format!("{cause}; {HOW_TO_INSTALL}")))
}

pub(crate) fn find(name: &str) -> Result<PathBuf, String> {
    match std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from) {
        Some(home) => which::which(home.join("bin").join(name))
            .map_err(|_| format!("JAVA_HOME is {}, which has no bin/{name}", home.display())),
        None => which::which(name).map_err(|_| format!("`{name}` is not on PATH, and JAVA_HOME is not set")),
    }
}

/// The archive of a JDK's own sources, given its `java.home`, which in JDK 8 is the `jre` inside it.
pub fn source_archive(java_home: &Path) -> Option<PathBuf> {
    ["lib/src.zip", "src.zip", "../src.zip"]
        .into_iter()
        .map(|place| java_home.join(place))
        .find(|path| path.is_file())
}

/// Runs `javac` on UTF-8 sources, with more arguments from `configure`. Its complaints are the error.
pub fn javac(
    interrupt: &Interrupt,
    configure: impl FnOnce(&mut Command) -> &mut Command,
) -> Result<(), LaunchError> {
    let mut command = Command::new(tool("javac")?);
    // The compiler's run is short, so it is quicker with the first-tier JIT alone.
    command.args(["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8"]);
    command.args(["-J-Dfile.encoding=UTF-8", "-J-Dsun.stderr.encoding=UTF-8", "-J-Dstderr.encoding=UTF-8"]);
    configure(&mut command);
    let mut javac = Process::spawn(command, &Launch { echo: Echo::Off, ..Launch::default() }, Vec::new())?;
    let (status, said) = javac
        .wait_for_output(interrupt)
        .map_err(|cause| LaunchError::Unusable(format!("cannot run javac: {cause}")))?;
    let said = String::from_utf8_lossy(&said).trim_end().to_owned();
    match status {
        Some(0) => Ok(()),
        // Ctrl-C may reach javac first.
        None | Some(130) => Err(LaunchError::Interrupted),
        Some(_) if said.contains("No space left on device") => Err(LaunchError::Unusable(format!(
            "cannot write to the temporary folder: No space left on device\n{said}"
        ))),
        Some(_) => Err(LaunchError::Rejected(said)),
    }
}
