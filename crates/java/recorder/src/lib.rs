//! Records any program on a JVM. An agent inside the JVM sends each class here as it loads, gets it back
//! with hooks in it, and streams what those hooks see. `docs/java.md` has the design.

mod agent;
mod audit;
mod channel;
mod class_files;
mod clock;
mod connection;
mod environment;
mod hold;
mod layouts;
mod libraries;
mod loading;
mod nothing_recorded;
mod options;
mod rewrite;
mod symbols;
mod target;
mod translate;
mod wire;

use std::sync::Arc;

use wavestep_engine::suite::Tester;
use wavestep_engine::{Exit, Flag, Language, Launch, LaunchError, Need, Recordings, Target};
use wavestep_expressions::Semantics;
use wavestep_java_common::invocation::Invocation;
use wavestep_java_common::{EXTENSIONS, FLAGS, accepts, needs};
use wavestep_process::process::Process;
use wavestep_trace::Header;

pub use rewrite::rewrite_alone;

pub struct Java;

impl Language for Java {
    fn name(&self) -> &str {
        "Java"
    }

    fn extensions(&self) -> &[&str] {
        EXTENSIONS
    }

    fn accepts(&self, launch: &Launch) -> bool {
        accepts(launch)
    }

    fn flags(&self) -> &[Flag] {
        FLAGS
    }

    fn needs(&self) -> &[Need] {
        needs::NEEDS
    }

    fn compiler(&self) -> Option<&str> {
        Some("the JDK")
    }

    fn semantics(&self, header: &Header) -> Option<Arc<dyn Semantics>> {
        wavestep_java_evaluator::semantics(header)
    }

    fn tester(&self) -> Result<&dyn Tester, String> {
        Err("record JUnit tests through their build tool, as in `record -- mvn test`".into())
    }

    fn run(&self, launch: &Launch) -> Result<Exit, LaunchError> {
        if launch.max_steps.is_some() {
            return Err(LaunchError::Unusable(
                "a JVM counts steps only while it is recorded; use `record` with --max-steps".into(),
            ));
        }
        let invocation = Invocation::prepare(launch)?;
        let mut process = Process::spawn(invocation.command(&[]), launch, Vec::new())?;
        match process.wait_for_output(&launch.interrupt) {
            Ok((Some(code), _)) => Ok(Exit::Code(code, None)),
            Ok((None, _)) => Ok(Exit::Stopped("it was interrupted".into())),
            Err(cause) => Err(LaunchError::Unusable(format!("lost the program: {cause}"))),
        }
    }

    fn start(
        &self,
        launch: &Launch,
        recordings: Arc<dyn Recordings>,
    ) -> Result<Box<dyn Target>, LaunchError> {
        Ok(Box::new(target::JvmTarget::start(launch, recordings)?))
    }
}
