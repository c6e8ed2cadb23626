//! A live program, as the engine sees it.
//!
//! The engine never looks at a program, only at its recording. It finds every stop by reading that, with
//! the same code that finds stops in the past. So a [`Plan`] is only advice on how far to run: a target
//! that stops too often is merely slower, and one that runs past leaves the cursor behind the live end.
//! A target may run past only as far as nothing outside the program can tell.

pub use wavestep_expressions::{Operator, Precondition, Scalar, ThreadDepth};
use wavestep_model::{Diagnostic, Ending, FunctionId, ObjectId, SiteId, Step, Value, VariableId};
use wavestep_trace::Recorder;

use crate::{Binding, Location};

/// Dropping a target ends a program that it launched, and leaves one that it attached to running.
pub trait Target {
    /// The engine reads it between resumes, and closes it when the program has ended.
    fn recorder(&mut self) -> &mut Recorder;

    /// Runs the program and records it, until the plan might be met or for about [`SLICE`].
    ///
    /// With the launch's interrupt set, it stops at the next step. It returns soon after the recorder is
    /// full. At a failure that nothing catches, it records the throw and `uncaught` and stops there; the
    /// resume after that ends it. A target that cannot run on a plan's terms may ignore the plan.
    fn resume(&mut self, plan: &Plan) -> Result<Resumed, TargetError>;

    /// For a program that runs on between resumes: keeps it from doing anything more that can be seen from outside
    /// until the next resume, and records all that it has done.
    fn hold(&mut self) -> Result<(), TargetError> {
        Ok(())
    }

    /// Whether it is sure that no step of its latest resume met a site or a function of the plan, with the site's
    /// precondition. The engine then does not look for a breakpoint among those steps.
    fn passed_all_sites(&self) -> bool {
        false
    }

    /// Whether it declares code as the program loads it. A breakpoint that cannot bind yet then waits.
    fn declares_late(&self) -> bool {
        false
    }

    /// What to tell a user who would call or change the program, if it can never do either.
    fn why_read_only(&self) -> Option<&'static str> {
        None
    }

    fn evaluator(&mut self) -> Option<&mut dyn Evaluate> {
        None
    }

    fn assigner(&mut self) -> Option<&mut dyn Assign> {
        None
    }

    fn locator(&mut self) -> Option<&mut dyn Locate> {
        None
    }

    /// Whether, though it records only its stops, it can stop at a write to a global or to one of
    /// [`Plan::fields`]. A watch on a field then follows that object, and needs no stepping.
    fn watches_fields(&self) -> bool {
        false
    }

    fn revealer(&mut self) -> Option<&mut dyn Reveal> {
        None
    }
}

/// How long a resume should run at most, so that output and progress keep flowing.
pub const SLICE: std::time::Duration = std::time::Duration::from_millis(50);

/// Where the engine may want to stop. The default is nowhere. "At a step" means with the step recorded
/// and its statement not yet run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// At a step at any of these, which are sorted.
    pub sites: Vec<SiteId>,
    /// For each of `sites`, once for each reason to stop there: what must hold for that to be a stop.
    pub preconditions: Vec<(SiteId, Precondition)>,
    /// At the first step of each call of these.
    pub functions: Vec<FunctionId>,
    /// At this thread's next step with at most this many frames.
    pub step: Option<ThreadDepth>,
    /// Whether that step may be in any library code, because the user is stepping through some.
    pub enters_library: bool,
    /// Just after this thread's frame at this depth has returned or unwound, before its result is stored.
    pub leave: Option<ThreadDepth>,
    /// At the step with this number.
    pub step_number: Option<Step>,
    /// Just after a write to any of these variables, or a change to any of these objects.
    pub variables: Vec<VariableId>,
    pub objects: Vec<ObjectId>,
    /// Just after a write to any of these fields, each given by its index in its object.
    pub fields: Vec<(ObjectId, usize)>,
    /// What the user named to get `sites`, for a target that can [`Locate`].
    pub locations: Vec<Location>,
    /// Just after any throw.
    pub throws: bool,
    /// The types that those throws matter for. None stands for every type.
    pub catches: Vec<Option<String>>,
    /// Just after the program asks for a debugger. The request is recorded either way.
    pub debugger: bool,
    /// Whether any step may turn out to be a stop. It asks for no stop, but the program must wait for the engine
    /// before each thing that it may do which can be seen from outside.
    pub anywhere: bool,
}

#[derive(Debug)]
pub enum Resumed {
    /// The end of the recording is a true state to show, such as a step.
    ///
    /// A target that records only its stops writes a gap as it leaves one. At the next, it writes its
    /// frames and their variables, and then the step. It keeps the frames that are still the same calls,
    /// since that is how stepping over knows where it started.
    Stopped,
    /// Its time was up, somewhere not worth showing. Resume it again.
    Running,
    /// It waits for a line of [`Input::InputLine`](crate::Input::Typed). The end of the recording is a true state.
    NeedsInput,
    Ended(Exit),
}

/// How a program ended.
#[derive(Debug)]
pub enum Exit {
    /// With this status. The diagnostic tells a failure that the program did not print itself.
    Code(i32, Option<Box<Diagnostic>>),
    /// It was ended or left, at a limit or by Ctrl-C, for this reason.
    Stopped(String),
    /// It ended with this status, and for this cause none of it was recorded.
    Unrecorded { code: i32, cause: String },
}

impl Exit {
    pub fn ending(&self) -> Ending {
        match self {
            Self::Code(code, failure) => Ending::Exited {
                code: *code,
                message: failure.as_ref().map(|failure| failure.message.clone()),
            },
            Self::Unrecorded { code, .. } => Ending::Exited { code: *code, message: None },
            Self::Stopped(reason) => Ending::Stopped { reason: reason.clone() },
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TargetError {
    /// This request failed, and the target is as it was.
    #[error("{0}")]
    Refused(String),
    /// The target is gone. What it recorded stays.
    #[error("{0}")]
    Lost(String),
}

/// Evaluates what the engine's own expressions cannot: calls of the program's functions, and the
/// language's own syntax. It adds no steps, ignores breakpoints and has a budget. The engine marks what
/// it records as the debugger's edit.
pub trait Evaluate {
    /// An object in the result must be in the recording, or be one that the target can reveal.
    fn evaluate(&mut self, frame: ThreadDepth, expression: &str) -> Result<Value, TargetError>;
}

pub trait Assign {
    /// Does `path = expression`, both in the program's language, and records the write.
    fn assign(&mut self, frame: ThreadDepth, path: &str, expression: &str) -> Result<(), TargetError>;
}

/// For a target that declares code only as it meets it, so that its catalog cannot bind a location.
pub trait Locate {
    /// Where a location stops so far, or else why it does not yet. It refuses one that never could.
    /// The engine asks again after each resume.
    fn locate(&mut self, location: &Location) -> Result<Result<Binding, String>, TargetError>;
}

/// For a target that records an object only when someone looks at it.
pub trait Reveal {
    /// Calls [`Recorder::reveal`] for each of these that it can still read.
    fn reveal(&mut self, objects: &[ObjectId]) -> Result<(), TargetError>;

    /// The user is shown this stop. It reveals the objects nearest to its frames, for a later look back.
    fn survey(&mut self) {}
}
