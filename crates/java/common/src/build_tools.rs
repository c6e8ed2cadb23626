//! Tells a build tool's own JVM from one that it starts for the project's tests or program.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildTool {
    /// It runs tests and programs in other JVMs. So all that it loads from the project is part of the build: its
    /// scripts, plugins and annotation processors.
    Gradle,
    /// It may run the project's tests or its program itself.
    Maven,
}

const GRADLE_WORKER: &str = "worker.org.gradle.process.internal.worker.GradleWorkerMain";

impl BuildTool {
    /// `command` is a JVM's main class or jar, and its arguments.
    pub fn running(command: &str) -> Option<Self> {
        let (main, arguments) = command.split_once(' ').unwrap_or((command, ""));
        let is_gradle = main.starts_with("org.gradle.launcher.")
            || main.starts_with("org.gradle.wrapper.")
            || main == "org.jetbrains.kotlin.daemon.KotlinCompileDaemon"
            || (main == GRADLE_WORKER && arguments.contains("Gradle Worker Daemon"));
        if is_gradle || is_gradle_jar(command) {
            Some(Self::Gradle)
        } else if main.starts_with("org.codehaus.plexus.classworlds.")
            || main.starts_with("org.apache.maven.wrapper.")
        {
            Some(Self::Maven)
        } else {
            None
        }
    }
}

/// The jar's folder may have spaces in its name.
fn is_gradle_jar(command: &str) -> bool {
    let Some((path, _)) = command.split_once(".jar") else { return false };
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name == "gradle-wrapper" || name.starts_with("gradle-gradle-cli-main-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_told_from_the_jvms_that_it_starts() {
        for command in [
            "org.gradle.launcher.daemon.bootstrap.GradleDaemon 9.3.1",
            "/opt/my tools/lib/gradle-gradle-cli-main-9.3.1.jar test",
            "C:\\shop\\gradle\\wrapper\\gradle-wrapper.jar test",
            &format!("{GRADLE_WORKER} 'Gradle Worker Daemon 1'"),
        ] {
            assert_eq!(BuildTool::running(command), Some(BuildTool::Gradle), "{command}");
        }
        let maven = "org.codehaus.plexus.classworlds.launcher.Launcher test";
        assert_eq!(BuildTool::running(maven), Some(BuildTool::Maven));
        for command in [&format!("{GRADLE_WORKER} 'Gradle Test Executor 1'"), "gradle-report.jar", "Main", ""]
        {
            assert_eq!(BuildTool::running(command), None, "{command}");
        }
    }
}
