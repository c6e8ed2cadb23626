//! Debugs a live JVM over the Java Debug Wire Protocol. `docs/live-java.md` has the design.
//! Invariant: only an expression that the user typed runs any of the program's code.

mod changes;
mod class_files;
mod classes;
mod collections;
mod connection;
mod evaluate;
pub mod events;
pub mod ids;
mod invoke;
mod locations;
mod objects;
mod operators;
pub mod packet;
mod parts;
mod queues;
mod start;
mod target;
mod views;

use std::sync::{Arc, LazyLock};

use wavestep_engine::{Exit, Flag, Language, Launch, LaunchError, Need, Recordings, Target};
use wavestep_java_common::{self as java, needs::NEEDS};
use wavestep_process::{ATTACH, WAIT};

pub struct LiveJava;

const LIVE: Flag = Flag {
    name: "live",
    value: None,
    help: "Run a JVM under its own debugging agent, in place of the recorder",
};

static FLAGS: LazyLock<Vec<Flag>> = LazyLock::new(|| [java::FLAGS, &[LIVE, ATTACH, WAIT]].concat());

impl Language for LiveJava {
    fn name(&self) -> &str {
        "a live JVM"
    }

    fn extensions(&self) -> &[&str] {
        &[]
    }

    fn accepts(&self, launch: &Launch) -> bool {
        match launch.flag(ATTACH.name).last() {
            Some(address) => !address.contains("://"),
            None => !launch.flag(LIVE.name).is_empty() && java::accepts(launch),
        }
    }

    fn flags(&self) -> &[Flag] {
        &FLAGS
    }

    fn needs(&self) -> &[Need] {
        NEEDS
    }

    fn run(&self, _: &Launch) -> Result<Exit, LaunchError> {
        Err(LaunchError::Unusable(
            "`run` has no debugger; use --live or --attach with `debug` or `record`".into(),
        ))
    }

    fn start(
        &self,
        launch: &Launch,
        recordings: Arc<dyn Recordings>,
    ) -> Result<Box<dyn Target>, LaunchError> {
        Ok(Box::new(start::start(launch, &*recordings)?))
    }
}
