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
    /// The frame left the stack, to go on later: at an `await` or a `yield`.
    Suspend,
    /// A suspended frame of this function is the innermost again, with its site and its variables.
    Resume(FunctionId),
    Throw(Value),
    Catch(Value),
    /// Nothing caught what was thrown at that moment.
    Uncaught(Moment),
    /// A variable was assigned. Writing [`Value::Unknown`] says that it is no longer known.
    Write(VariableId, Value),
    /// A variable was assigned in the frame at this depth, where the outermost is 1.
    WriteAt(u32, VariableId, Value),
    /// The running statement read this.
    Read(ReadTarget),
    /// The operand at this index in the running statement's condition was worked out, with this result.
    Operand(u32, bool),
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
    /// Says where the current thread, or its innermost frame, comes from.
    Link(Link),
    /// The current thread now holds this lock. Taking one that it holds already changes nothing.
    Lock(ObjectId),
    /// It no longer holds it, however often it took it.
    Unlock(ObjectId),
    ThreadState(ThreadState),
    /// A named stretch of the run begins, such as a test.
    SpanStart(ArcStr),
    /// The span of this name ends. The moment is where it failed, or else its end.
    SpanEnd(ArcStr, Outcome, Moment),
    /// It is boxed, so that every other event stays small.
    Mismatch(Box<Mismatch>),
    /// The last tick, which holds the final state. It is not stored: a reader adds it.
    End,
}

/// What a statement read. Its value, and the event that wrote that, are in the state at the read.
#[derive(Clone, Debug, PartialEq)]
pub enum ReadTarget {
    /// A global, or a local of the innermost frame.
    Variable(VariableId),
    /// A local of the frame at this depth, where the outermost is 1.
    VariableAt(u32, VariableId),
    /// A field or an element, by its index.
    Cell(ObjectId, u32),
    /// The entry with this key, or the lack of one.
    Entry(ObjectId, Value),
    /// An object as a whole, as for its size or its text.
    Object(ObjectId),
}

/// Where a stack goes on, beyond its outermost frame or in place of a frame's caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub kind: LinkKind,
    /// The rest of the stack is that of the current thread at this moment.
    pub from: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    /// The thread was started there.
    Started,
    /// The frame runs a task that was submitted there.
    Submitted,
    /// The frame's result is awaited there.
    Awaited,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadState {
    /// What it does is no longer known.
    Unknown,
    Running,
    /// It is taking this lock, with no time limit. So it waits for as long as anyone holds it.
    Blocked(ObjectId),
    Sleeping,
    /// It waits, perhaps on a known object such as a condition or a future.
    Waiting(Option<ObjectId>),
    /// It waits for this thread to end.
    Joining(ThreadId),
}

/// What a failed assertion compared.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// The name of its test, which has not ended yet.
    pub span: ArcStr,
    pub expected: Value,
    pub actual: Value,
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
    /// An entry took another place in its map's order.
    Move,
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
