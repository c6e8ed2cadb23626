//! What the debugger says. Each reply is one line of JSON, or some text.

use serde::Serialize;
use wavestep_engine::clock::StepTime;
use wavestep_engine::thread_origins::OriginKind;
use wavestep_engine::thread_states::{Deadlock, ThreadStatus};
use wavestep_engine::{BreakpointDoubt, BreakpointId, Contents, Reason};
use wavestep_explain::{Cause, Explanation};
use wavestep_expressions::{Doubt, ExecutionPoint, StepRecord, UNKNOWN};
use wavestep_model::text::harmless;
use wavestep_model::{Diagnostic, Step, Stream};
use wavestep_waveforms::{Calls, History};

use crate::Compared;

/// Values by name, each as it is shown, or null if it is unknown.
pub type Vars = serde_json::Map<String, serde_json::Value>;

/// One value, as data and as a person reads it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Printed {
    /// None if it is unknown.
    pub text: Option<String>,
    /// With its objects' own descriptions, if any has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<String>,
    /// Why it is unknown, if it is worked out and not stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Reply {
    Stopped(Box<Stopped>),
    Output {
        text: String,
        stream: Stream,
    },
    Value(Printed),
    Error {
        text: String,
    },
    Exited {
        code: i32,
        #[serde(skip)]
        failure: Option<Box<Diagnostic>>,
    },
    Notice {
        text: String,
    },
    Log {
        text: String,
    },
    Display {
        id: u32,
        expression: String,
        #[serde(flatten)]
        value: Printed,
        error: Option<String>,
    },
    Assigned {
        path: String,
        text: Option<String>,
    },
    Breakpoint(BreakpointInfo),
    Breakpoints {
        breakpoints: Vec<BreakpointInfo>,
    },
    /// A command that has nothing to show worked, and this says what it did.
    Done {
        text: String,
    },
    Locals {
        vars: Vars,
        #[serde(skip_serializing_if = "Vars::is_empty")]
        shown: Vars,
    },
    Scopes {
        scopes: Vec<ScopeInfo>,
    },
    Backtrace {
        frames: Vec<FrameInfo>,
        more: usize,
        /// How many library frames are left out.
        hidden: usize,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        origins: Vec<OriginInfo>,
    },
    Frame {
        #[serde(flatten)]
        frame: FrameInfo,
        #[serde(skip)]
        excerpt: Vec<SourceLine>,
    },
    Source {
        file: String,
        lines: Vec<SourceLine>,
    },
    Threads {
        threads: Vec<ThreadInfo>,
        deadlocks: Vec<Deadlock>,
    },
    Time {
        step: Option<Step>,
        #[serde(flatten)]
        time: StepTime,
    },
    History {
        path: String,
        #[serde(flatten)]
        history: History,
        /// Whether the program may still add to it.
        growing: bool,
    },
    Calls {
        /// The function and the condition, as they were typed.
        #[serde(skip)]
        question: String,
        #[serde(flatten)]
        calls: Calls,
        growing: bool,
    },
    Why {
        path: String,
        value: String,
        #[serde(flatten)]
        point: ExecutionPoint,
        note: Option<&'static str>,
        #[serde(flatten)]
        contents: Box<Contents>,
        /// What that statement read.
        reads: Vec<Cause>,
    },
    Explanation {
        #[serde(flatten)]
        explanation: Explanation,
        /// How to ask for all of it. With none, the text has all.
        #[serde(skip)]
        more_by: Option<String>,
    },
    Matches {
        condition: String,
        steps: Vec<Step>,
        more: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        unknown: Option<Doubt>,
    },
    Waves {
        text: String,
    },
    Help {
        text: String,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Stopped {
    pub reason: Reason,
    #[serde(flatten)]
    pub record: StepRecord,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returned: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breakpoint: Option<BreakpointId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exception: Option<String>,
    /// The test that fails here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<Compared>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch: Option<VariableChange>,
    /// Those of the variables that hold an object with a description of its own, with those descriptions.
    #[serde(skip_serializing_if = "Vars::is_empty")]
    pub shown: Vars,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returned_shown: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exception_shown: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<BreakpointDoubt>,
    /// The visible variables that differ from when they were last shown.
    #[serde(skip)]
    pub changes: Vec<VariableChange>,
    #[serde(skip)]
    pub excerpt: Vec<SourceLine>,
    #[serde(skip)]
    pub is_uncaught: bool,
    #[serde(skip)]
    pub has_other_threads: bool,
    /// Whether the cursor was here already.
    #[serde(skip)]
    pub has_stayed: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct VariableChange {
    pub path: String,
    pub old: Option<String>,
    pub new: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct SourceLine {
    pub line: u32,
    pub text: String,
    pub current: bool,
    pub breakpoint: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct BreakpointInfo {
    pub id: BreakpointId,
    /// `breakpoint`, `log`, `watch` or `catch`.
    pub kind: &'static str,
    /// The location, the path or the type, as it was asked for.
    pub target: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub condition: Option<String>,
    pub message: Option<String>,
    pub enabled: bool,
    pub temporary: bool,
    pub hits: u64,
    pub ignore: u64,
    /// That it moved, or why it has not bound yet.
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ScopeInfo {
    pub name: String,
    pub vars: Vars,
    #[serde(skip_serializing_if = "Vars::is_empty")]
    pub shown: Vars,
}

#[derive(Clone, Debug, Serialize)]
pub struct FrameInfo {
    /// 0 for the innermost.
    pub frame: usize,
    #[serde(flatten)]
    pub point: ExecutionPoint,
    pub selected: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct ThreadInfo {
    pub id: u32,
    #[serde(flatten)]
    pub point: ExecutionPoint,
    pub selected: bool,
    #[serde(flatten)]
    pub status: ThreadStatus,
}

/// The stack of the step that submitted a task or started a thread.
#[derive(Clone, Debug, Serialize)]
pub struct OriginInfo {
    pub kind: OriginKind,
    pub thread: String,
    pub step: Option<Step>,
    pub frames: Vec<FrameInfo>,
    pub more: usize,
}

impl Printed {
    /// What a person is shown.
    pub fn readable(&self) -> String {
        match (self.shown.as_ref().or(self.text.as_ref()), &self.reason) {
            (Some(text), _) => text.clone(),
            (None, Some(reason)) => format!("{UNKNOWN}, because {}", harmless(reason)),
            (None, None) => UNKNOWN.into(),
        }
    }
}

impl Stopped {
    /// The exception, as a person is shown it.
    pub fn thrown(&self) -> Option<&str> {
        self.exception_shown.as_deref().or(self.exception.as_deref())
    }

    /// The call's result, as a person is shown it.
    pub fn result(&self) -> Option<&str> {
        let plain = self.returned.as_ref()?.as_deref().unwrap_or(UNKNOWN);
        Some(self.returned_shown.as_deref().unwrap_or(plain))
    }
}

impl Reply {
    pub fn json(&self) -> String {
        match self {
            // The drawing is styled, and styles have no place in JSON.
            Self::Waves { text } => {
                json_line(&Self::Waves { text: anstream::adapter::strip_str(text).to_string() })
            }
            _ => json_line(self),
        }
    }

    /// Whether it is a message about the session, which belongs on standard error, and not a result.
    pub fn is_message(&self) -> bool {
        matches!(self, Self::Error { .. } | Self::Notice { .. } | Self::Output { stream: Stream::Stderr, .. })
    }
}

/// One line of JSON. The controls that JSON allows raw are escaped too, for a terminal's sake.
pub fn json_line(value: &impl Serialize) -> String {
    harmless(&serde_json::to_string(value).unwrap_or_default()).into_owned()
}
