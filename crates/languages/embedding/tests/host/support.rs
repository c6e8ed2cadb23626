use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use wavestep_embedding::internal::for_engine;
use wavestep_embedding::{Halt, Language, Probe};
use wavestep_engine::{
    Exit, Input, Launch, LaunchError, NullListener, Purpose, Session, Target, Temporary, TypedInput,
    record_to_end,
};
use wavestep_expressions::{Reads, StepRecord, ThreadDepth};
use wavestep_trace::{Replay, Trace};

pub trait Interpret: Fn(&Probe) -> Result<(), Halt> + Send + Sync + 'static {}

impl<F: Fn(&Probe) -> Result<(), Halt> + Send + Sync + 'static> Interpret for F {}

/// The program's text has nine lines, of which the fourth is blank.
pub fn start(interpret: impl Interpret, purpose: Purpose) -> (Result<Box<dyn Target>, LaunchError>, Launch) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.test");
    std::fs::write(&path, "a\nb\nc\n\ne\nf\ng\nh\ni\n").unwrap();
    let input = Input::Typed(TypedInput::default());
    let launch = Launch { program: Some(path), purpose, input, ..Launch::default() };
    let language = for_engine(Language::new("test", "test", move |_, probe| interpret(probe)));
    (language.start(&launch, Arc::new(Temporary::default())), launch)
}

pub fn record(interpret: impl Interpret) -> (Trace, Exit) {
    let (target, launch) = start(interpret, Purpose::Record);
    let mut target = target.unwrap();
    let exit = record_to_end(&mut *target, &launch.interrupt).unwrap();
    (target.recorder().trace().unwrap(), exit)
}

pub fn debug(interpret: impl Interpret) -> Session {
    let (target, launch) = start(interpret, Purpose::Debug);
    let mut session = Session::live(target.unwrap(), &launch).unwrap();
    session.start(&mut NullListener).unwrap();
    session
}

/// `function:line a=1 b=2`, with the variables in order of name.
pub fn state(replay: &mut Replay) -> String {
    let record = StepRecord::at(replay, ThreadDepth::innermost(replay), &mut Reads::default()).unwrap();
    let mut variables: Vec<String> = record
        .vars
        .iter()
        .map(|(name, value)| format!(" {name}={}", value.as_str().unwrap_or("?")))
        .collect();
    variables.sort();
    let line = record.point.line.map_or("end".into(), |line| line.to_string());
    format!("{}:{line}{}", record.point.function.unwrap(), variables.concat())
}

/// The state at every step, and at the end.
pub fn states(trace: Trace) -> Vec<String> {
    let mut replay = Replay::new(trace);
    std::iter::from_fn(|| replay.next_step().unwrap().then(|| state(&mut replay))).collect()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}
