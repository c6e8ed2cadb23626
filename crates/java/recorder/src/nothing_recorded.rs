//! Says why a command left no steps.

use std::path::Path;

use wavestep_java_common::selection::Filters;

/// What is known of a command that has ended.
pub struct EndedCommand<'a> {
    pub program: &'a Path,
    pub status: i32,
    /// Whether the program is itself a JVM.
    pub is_jvm: bool,
    /// Whether the agent started in any JVM.
    pub has_agent: bool,
    pub filters: &'a Filters,
}

impl EndedCommand<'_> {
    pub fn cause(&self) -> String {
        let name = self.program.file_stem().unwrap_or_default().to_string_lossy();
        let status = self.status;
        match (self.has_agent, &self.filters.start_at) {
            (false, _) if self.is_jvm && lacks_agents(self.program) => format!(
                "{} has no java.instrument module, which the recorder needs; add that to jlink's --add-modules, \
                 or run the program on a full JDK",
                self.program.display()
            ),
            (false, _) if self.is_jvm => {
                format!("the JVM ended with status {status} before it had started; see what it wrote")
            }
            (false, _) if name == "dart" => {
                "`dart` starts no JVM; name the Dart file itself, as in `wavestep record main.dart`".into()
            }
            (false, _) if status == 0 => format!(
                "`{name}` started no JVM. What follows `--` must start one; a JVM that runs already, such as a \
                 build server, is not reached"
            ),
            (false, _) => {
                format!("`{name}` ended with status {status} before any JVM had started; see what it wrote")
            }
            (true, _)
                if status != 0 && self.filters.include.is_empty() && self.filters.start_at.is_none() =>
            {
                format!(
                    "`{name}` ended with status {status} before any of the project's classes ran; see what it wrote"
                )
            }
            (true, Some(start)) => format!("no recorded class called {start}"),
            (true, None) if !self.filters.include.is_empty() => {
                format!("no class that ran fits --include {}", self.filters.include.join(","))
            }
            (true, None) if !self.filters.exclude.is_empty() => {
                format!(
                    "no class of the project's ran that --exclude {} leaves in",
                    self.filters.exclude.join(",")
                )
            }
            (true, None) if name.starts_with("gradle") => {
                "Gradle ran none of the project's classes; if its tests were up to date, run `cleanTest test`"
                    .into()
            }
            (true, None) => {
                "no JVM ran any of the project's classes; name those to record with --include".into()
            }
        }
    }
}

/// Whether `java` is in an image that jlink made without the module for agents.
fn lacks_agents(java: &Path) -> bool {
    let home = java.canonicalize().ok().and_then(|java| Some(java.parent()?.parent()?.to_owned()));
    let release =
        home.and_then(|home| std::fs::read_to_string(home.join("release")).ok()).unwrap_or_default();
    release.lines().any(|line| line.starts_with("MODULES=") && !line.contains("java.instrument"))
}
