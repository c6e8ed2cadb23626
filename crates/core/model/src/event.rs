//! What can happen in a run, as a reader sees it. Targets say these things through the recorder's calls.

use serde::{Deserialize, Serialize};

use crate::{ArcStr, FunctionId, Moment, ObjectId, ScopeId, SiteId, ThreadId, Value, VariableId};

/// Every event but a switch belongs to the current thread, and to its innermost frame.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A statement is about to run.
    Step(SiteId),
    /// The frame is at this site, with no step: it was first seen in the middle of its work.
    At(SiteId),
    /// A scope opened or closed between steps, and this one is now the frame's.
    Scope(Option<ScopeId>),
    Call(FunctionId),
    /// The frame ended with this result, which is absent if it has none.
    Return(Value),
    /// The frame ended with no result: by an exception, or unseen.
    Unwind,
    Throw(Value),
    Catch(Value),
    /// Nothing caught what was thrown at that moment.
    Uncaught(Moment),
    /// A variable was assigned. Writing [`Value::Unknown`] says that it is no longer known.
    Write(VariableId, Value),
    /// A variable was assigned in the frame at this depth, where the outermost is 1.
    WriteAt(u32, VariableId, Value),
    /// Something happened to an object.
    Change(ObjectId, ChangeKind),
    /// The program ran unseen. Every variable and object is unknown until it is written again.
    Gap,
    Output(Stream, ArcStr),
    /// The program asked a debugger to stop here.
    Debugger,
    /// What follows, until the same event with `false`, is the debugger's doing and not the program's.
    Editing(bool),
    Switch(ThreadId),
    /// The current thread started, or was renamed.
    ThreadNamed(ArcStr),
    ThreadEnd,
    /// A named stretch of the run begins, such as a test.
    SpanStart(ArcStr),
    /// The span of this name ends. The moment is where it failed, or else its end.
    SpanEnd(ArcStr, Outcome, Moment),
    /// The last tick, which holds the final state. It is not stored: a reader adds it.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// Its whole content is given: it was just made, or unseen code just changed it.
    Snapshot,
    /// Its whole content is given, but was so already: it is first seen in the middle of its life.
    Reveal,
    /// The cell at this index was assigned: a field, an element or an entry's value.
    Write(usize),
    Insert,
    Remove,
    Clear,
    /// Its content is no longer known.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Pass,
    Fail,
    Skipped,
}

/// Why a recording ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ending {
    /// The program ended with this status, and with this message if it failed.
    Exited { code: i32, message: Option<String> },
    /// The recording was closed while the program still ran: at a limit, by Ctrl-C, by `save`.
    Stopped { reason: String },
}
