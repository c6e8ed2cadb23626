//! Runs and debugs a program given as text.

use std::sync::Arc;

use tempfile::TempDir;
use wavestep_engine::{
    Direction, Exit, Language, Launch, LaunchError, Listener, Location, Motion, Purpose, Session, Stop,
    Temporary, Trigger, record_to_end,
};
use wavestep_expressions::{Reader, StepRecord};
use wavestep_model::{Diagnostic, Event, Stream};
use wavestep_rules::{Limits, Rules};
use wavestep_trace::{Replay, Trace};

pub const RECORDED: Purpose = Purpose::Debug;
pub const UNRECORDED: Purpose = Purpose::DebugWithoutRecording;

pub struct Program {
    pub rules: Rules,
    pub launch: Launch,
    pub recording: wavestep_trace::Limits,
    folder: TempDir,
}

/// What a whole run did.
pub struct Run {
    pub output: String,
    pub failure: Option<Diagnostic>,
    pub trace: Trace,
}

impl Program {
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("test.rules");
        std::fs::write(&path, text).unwrap();
        let launch = Launch { program: Some(path), ..Launch::default() };
        Self { rules: Rules::default(), launch, recording: Default::default(), folder }
    }

    pub fn collecting_always(mut self, collect_always: bool) -> Self {
        self.rules.limits = Limits { collect_always, ..self.rules.limits };
        self
    }

    pub fn with_input(mut self, input: &[u8]) -> Self {
        let path = self.folder.path().join("input");
        std::fs::write(&path, input).unwrap();
        self.launch.input = wavestep_engine::Input::File(path);
        self
    }

    pub fn errors(&self) -> Vec<Diagnostic> {
        self.rules.check(self.launch.program.as_slice(), &self.launch).unwrap()
    }

    /// As the `run` command does it.
    pub fn exit(&self) -> Exit {
        self.rules.run(&self.launch).unwrap_or_else(|error| panic!("{error}"))
    }

    fn start(&self, purpose: Purpose) -> Result<Box<dyn wavestep_engine::Target>, LaunchError> {
        self.rules.start(&Launch { purpose, ..self.launch.clone() }, Arc::new(Temporary(self.recording)))
    }

    pub fn run(&self, purpose: Purpose) -> Run {
        let mut target = self.start(purpose).unwrap_or_else(|error| panic!("{error}"));
        let failure = match record_to_end(&mut *target, &self.launch.interrupt).unwrap() {
            Exit::Code(_, failure) => failure.map(|failure| *failure),
            Exit::Stopped(_) | Exit::Unrecorded { .. } => None,
        };
        let trace = target.recorder().trace().unwrap();
        let mut replay = Replay::new(trace.clone());
        let mut output = String::new();
        while let Some(event) = replay.advance().unwrap() {
            if let Event::Output(_, text) = event {
                output.push_str(&text);
            }
        }
        Run { output, failure, trace }
    }

    /// A session at its first step.
    pub fn debug(&self, purpose: Purpose) -> Debugger {
        Debugger::new(Session::live(self.start(purpose).unwrap(), &self.launch).unwrap())
    }

    /// Without the folder that it is in.
    pub fn tidy(&self, text: &str) -> String {
        text.replace(&self.launch.title(), "test.rules")
    }
}

pub fn line_of(diagnostic: &Diagnostic) -> usize {
    diagnostic.source.text()[..diagnostic.span.start].matches('\n').count() + 1
}

pub fn words_of(diagnostic: &Diagnostic) -> String {
    format!("{}; {}", diagnostic.message, diagnostic.help.as_deref().unwrap_or_default())
}

#[derive(Default)]
pub struct Heard(pub String);

impl Listener for Heard {
    fn output(&mut self, _: Stream, text: &str) {
        self.0.push_str(text);
    }
}

pub struct Debugger {
    pub session: Session,
    pub heard: Heard,
}

impl Debugger {
    pub fn new(session: Session) -> Self {
        let mut debugger = Self { session, heard: Heard::default() };
        debugger.session.start(&mut debugger.heard).unwrap();
        debugger
    }

    pub fn break_at(&mut self, location: &str) {
        let location = Location::parse(location, Some("test.rules")).unwrap();
        self.session.add_breakpoint(Trigger::At(location).into()).unwrap();
    }

    pub fn watch(&mut self, path: &str) {
        self.session.add_breakpoint(Trigger::Watch(path.into()).into()).unwrap();
    }

    pub fn travel(&mut self, motion: Motion, direction: Direction) -> Stop {
        self.session.go(&motion, direction, &mut self.heard).unwrap()
    }

    /// Moves forward, and tells why and where it stopped.
    pub fn go(&mut self, motion: Motion) -> String {
        let stop = self.travel(motion, Direction::Forward);
        format!("{:?} {}", stop.reason, self.state(self.session.selected().depth))
    }

    /// A frame's function, line and variables.
    pub fn state(&mut self, depth: usize) -> String {
        let at = wavestep_engine::ThreadDepth { depth, ..self.session.selected() };
        let record = self.session.look(|replay, reads| StepRecord::at(replay, at, reads)).unwrap().unwrap();
        let line = record.point.line.map_or(String::new(), |line| format!(":{line}"));
        let variables =
            record.vars.iter().map(|(name, value)| format!(" {name}={}", value.as_str().unwrap_or("?")));
        format!("{}{line}{}", record.point.function.unwrap_or_default(), variables.collect::<String>())
    }

    pub fn print(&mut self, expression: &str) -> String {
        match self.session.evaluate(expression, self.session.selected(), &mut self.heard) {
            Ok(value) => {
                self.session.look(|replay, reads| Reader::new(replay, reads).format(&value)).unwrap().unwrap()
            }
            Err(error) => format!("error: {error}"),
        }
    }

    pub fn set(&mut self, path: &str, expression: &str) -> Result<(), String> {
        self.session
            .assign(path, expression, self.session.selected(), &mut self.heard)
            .map_err(|error| error.to_string())
    }
}
