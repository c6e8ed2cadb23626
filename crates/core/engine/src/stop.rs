//! What a front end hears of a motion: on the way, and where it stops.

use serde::Serialize;
use wavestep_model::{Diagnostic, Stream, Value};
use wavestep_trace::Trace;

use crate::{BreakpointDoubt, BreakpointId, InputLine};

#[derive(Clone, Debug)]
pub struct Stop {
    pub reason: Reason,
    pub breakpoint: Option<BreakpointId>,
    pub cause: Option<Cause>,
    /// The breakpoints that were passed on the way, because they could not tell whether they were met.
    pub doubts: Vec<BreakpointDoubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Entry,
    Breakpoint,
    Step,
    Watch,
    Exception,
    Debugger,
    Pause,
    Start,
    End,
}

#[derive(Clone, Debug)]
pub enum Cause {
    Returned(Value),
    Thrown {
        exception: Value,
        uncaught: bool,
    },
    /// A watched path changed. It had no value before if `before` is none.
    Changed {
        path: String,
        before: Option<String>,
        now: String,
    },
}

/// What a front end hears while the cursor moves.
pub trait Listener {
    /// The cursor passed this output going forward.
    fn output(&mut self, _stream: Stream, _text: &str) {}

    /// A log point was met.
    fn log(&mut self, _line: &str) {}

    fn notice(&mut self, _text: &str) {}

    /// A breakpoint was passed, because it could not tell whether it was met.
    fn doubt(&mut self, doubt: &BreakpointDoubt) {
        self.notice(&doubt.to_string());
    }

    /// The cursor reached the program's end for the first time.
    fn exited(&mut self, _code: i32, _failure: Option<&Diagnostic>) {}

    /// The program has run further, and this is its recording now.
    fn running(&mut self, _trace: &Trace) {}

    /// The program waits for a line. With none to give, the cursor pauses.
    fn input(&mut self) -> Option<InputLine> {
        None
    }
}

/// A listener that hears nothing.
pub struct NullListener;

impl Listener for NullListener {}
