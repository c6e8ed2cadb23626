//! What differs from one adapter to another: how a stop is read.

use wavestep_engine::Location;
use wavestep_model::{Function, FunctionId, ObjectId, SourceId, Value};
use wavestep_process::ProgramIo;
use wavestep_snapshots::{ObjectSnapshot, SnapshotWriter};
use wavestep_target_kit::Interner;

use crate::client::{Client, Result};

pub struct Link {
    pub client: Client,
    pub writer: SnapshotWriter,
    pub program_io: ProgramIo,
    /// The adapter's answer to `initialize`.
    pub abilities: serde_json::Value,
    pub functions: Interner<Function, (SourceId, String, u32)>,
}

impl Link {
    pub fn function(&mut self, function: Function) -> FunctionId {
        let key = (function.source, function.name.clone(), function.line);
        self.functions.get_or_declare(key, &mut self.writer.recorder, || function)
    }

    /// A VM's URL has its access token as the first part of its path.
    pub fn keep_token_secret(&mut self, url: &str) {
        let token = url.split('/').nth(3).unwrap_or_default().trim_end_matches('=');
        if !matches!(token, "" | "ws") {
            self.program_io.keep_secret(token);
            self.client.secret = Some(token.into());
        }
    }

    pub fn declared(&self, frame: &Frame) -> &Function {
        &self.writer.recorder.catalog()[frame.function]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub function: FunctionId,
    pub line: u32,
    pub column: u32,
    /// The runtime's number for it. A frame that only awaits another has none.
    pub handle: Option<u64>,
}

/// A line that a breakpoint can be asked for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceLine {
    pub source: SourceId,
    /// As the adapter needs it.
    pub path: String,
    pub line: u32,
    pub is_library: bool,
}

pub type Named = Vec<(String, Value)>;

/// The function that a thread is said to be in while it waits for events.
pub const IDLE: &str = "<idle>";

#[derive(Default)]
pub struct Variables {
    /// Those of each frame, where they can be read.
    pub locals: Vec<Option<Named>>,
    /// By namespace. A thread that does not share the program's globals has none.
    pub globals: Option<Vec<(String, Named)>>,
}

/// Threads go by the adapter's numbers, and a thread is stopped whenever one is given.
pub trait Runtime {
    /// Outermost first.
    fn stack(&mut self, link: &mut Link, thread: u64) -> Result<Vec<Frame>>;

    /// `home` is the innermost of the frames in the program's own code.
    fn variables(
        &mut self,
        link: &mut Link,
        thread: u64,
        frames: &[Frame],
        home: &Frame,
    ) -> Result<Variables>;

    /// The content of each of these that can still be read and has no more than `most` elements.
    fn contents(
        &mut self,
        client: &mut Client,
        writer: &mut SnapshotWriter,
        objects: &[ObjectId],
        most: usize,
    ) -> Result<Vec<Option<ObjectSnapshot>>>;

    /// The lines that a location means. There are none for a function that the adapter must find itself.
    fn resolve(&mut self, link: &mut Link, location: &Location) -> Result<Vec<SourceLine>>;

    fn evaluate(&mut self, link: &mut Link, thread: u64, frame: u64, expression: &str) -> Result<Value>;

    fn assign(
        &mut self,
        link: &mut Link,
        thread: u64,
        frame: u64,
        path: &str,
        expression: &str,
    ) -> Result<()>;

    /// What the thread has just thrown. `stop` is the body of the event that said so.
    fn thrown(&mut self, link: &mut Link, thread: u64, stop: &serde_json::Value) -> Result<Value>;

    /// Moves a thread with a request such as `next`.
    fn go(&mut self, link: &mut Link, thread: u64, command: &str) -> Result<()>;

    /// Has a thread that is stopped before its first line go on with this request. Returns false if the
    /// adapter's entry is a line, and so an ordinary stop.
    fn leave_entry(&mut self, _link: &mut Link, _thread: u64, _command: &str) -> Result<bool> {
        Ok(false)
    }

    /// Whether the adapter itself resumes a thread that has stopped at its exit.
    fn resumes_at_exit(&self) -> bool {
        false
    }

    /// Whether breakpoints and steps are to work in library code, which makes stepping slower.
    fn enter_libraries(&mut self, _link: &mut Link, _enters: bool) -> Result<()> {
        Ok(())
    }

    /// Undoes what it has set up in a program that will run on.
    fn leave(&mut self, _link: &mut Link) {}

    /// Whether it stops many times on a line, and tells the innermost frame much sooner than the stack.
    fn stops_within_lines(&self) -> bool {
        false
    }

    /// Whether a line of source asks for a debugger, where the adapter reports that as a step.
    fn asks_for_debugger(&self, _line: &str) -> bool {
        false
    }

    /// Asks something that a hung program cannot answer.
    fn ping(&mut self, link: &mut Link) -> Result<()> {
        link.client.ask("threads", serde_json::json!({})).map(drop)
    }
}

/// The namespace of a file's globals. Those of the program's first file have none.
pub fn namespace(file_name: &str, is_first: bool) -> String {
    if is_first { String::new() } else { file_name.split('.').next().unwrap_or_default().into() }
}
