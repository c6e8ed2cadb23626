//! Turns a launch into the command that runs it: a `.java` file, a jar, or a command as the user gave it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use wavestep_engine::{Launch, LaunchError, has_extension};

use crate::archive::Archive;
use crate::compile::{Inputs, compile, join_paths};
use crate::{jdk, scratch};

pub struct Invocation {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    /// Where sources are known to be.
    pub source_roots: Vec<PathBuf>,
    /// Holds the compiled program, and must outlive its run.
    pub scratch: TempDir,
}

impl Invocation {
    /// Compiles the program, if it is source.
    pub fn prepare(launch: &Launch) -> Result<Self, LaunchError> {
        let scratch = scratch::folder()?;
        let class_path = paths(launch, "class-path");
        let mut source_roots = paths(launch, "source-path");
        let (program, mut arguments) = match &launch.program {
            None => return Self::of_command(launch, source_roots, scratch),
            Some(jar) if has_extension(jar, &["jar"]) => {
                (jdk::tool("java")?, jar_arguments(jar, class_path)?)
            }
            Some(file) => {
                let inputs = Inputs {
                    class_path: &class_path,
                    source_path: &source_roots,
                    encoding: launch.encoding.as_deref(),
                    interrupt: &launch.interrupt,
                };
                let compiled = compile(file, inputs, scratch.path())?;
                // The source root comes last, for the resources in it.
                let class_path =
                    [&[compiled.classes][..], &class_path, std::slice::from_ref(&compiled.source_root)]
                        .concat();
                source_roots.insert(0, compiled.source_root);
                (jdk::tool("java")?, vec!["-cp".into(), join_paths(&class_path)?, compiled.main_class.into()])
            }
        };
        arguments.extend_from_slice(&launch.arguments);
        Ok(Self { program, arguments, source_roots, scratch })
    }

    fn of_command(
        launch: &Launch,
        source_roots: Vec<PathBuf>,
        scratch: TempDir,
    ) -> Result<Self, LaunchError> {
        let unusable = |text: String| Err(LaunchError::Unusable(text));
        let Some((name, arguments)) = launch.arguments.split_first() else {
            return unusable("name a program, or after `--` a command that starts a JVM".into());
        };
        if !launch.flag("class-path").is_empty() {
            return unusable(
                "--class-path is for a .java or .jar program; give a command its own class path".into(),
            );
        }
        let program = match which::which(name) {
            Ok(program) => program,
            Err(_) if name == "java" => jdk::tool("java")?,
            Err(_) => return unusable(format!("cannot find the command `{}`", name.display())),
        };
        Ok(Self { program, arguments: arguments.to_vec(), source_roots, scratch })
    }

    /// Whether the process started is itself the JVM. If not, it is a tool that may start any number.
    pub fn is_jvm(&self) -> bool {
        is_java(&self.program)
    }

    /// The command, with these options before its own.
    pub fn command(&self, options: &[OsString]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(options).args(&self.arguments);
        command
    }
}

/// Whether a program is the JVM's launcher.
pub fn is_java(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default();
    ["java", "java.exe", "javaw.exe"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// The paths that a flag such as `--source-path` lists.
pub fn paths(launch: &Launch, flag: &str) -> Vec<PathBuf> {
    let given = launch.flag(flag).iter().flat_map(std::env::split_paths);
    given.filter_map(|path| std::path::absolute(path).ok()).collect()
}

fn jar_arguments(jar: &Path, class_path: Vec<PathBuf>) -> Result<Vec<OsString>, LaunchError> {
    let unusable = |fault: &str| LaunchError::Unusable(format!("{} {fault}", jar.display()));
    std::fs::metadata(jar).map_err(|cause| unusable(&format!("cannot be read: {cause}")))?;
    let manifest =
        Archive::open(jar).ok_or_else(|| unusable("is not a jar file"))?.read("META-INF/MANIFEST.MF");
    // A manifest's long lines carry on after a space.
    let manifest =
        String::from_utf8_lossy(&manifest.unwrap_or_default()).replace('\r', "").replace("\n ", "");
    let main_class = manifest
        .lines()
        .filter_map(|line| line.split_once(':'))
        .find(|(key, _)| key.eq_ignore_ascii_case("Main-Class"));
    let (_, main_class) = main_class.ok_or_else(|| {
        unusable("names no Main-Class; give a command instead, as in `-- java -cp app.jar com.acme.Main`")
    })?;
    // `java -jar` ignores a class path.
    Ok(if class_path.is_empty() {
        vec!["-jar".into(), jar.into()]
    } else {
        vec!["-cp".into(), join_paths(&[vec![jar.into()], class_path].concat())?, main_class.trim().into()]
    })
}
