//! A debug session: a cursor, a selected frame and breakpoints. Going back reads the recording; going
//! forward past its end runs the program. The past is read-only.

mod arrival;
mod breakpoints;
mod motions;
mod opening;
mod running_on;

use wavestep_expressions::{Names, ThreadDepth};
use wavestep_files::{Inputs, Output};
use wavestep_model::{MAIN_THREAD, Moment, ThreadId};
use wavestep_trace::{Replay, Trace};

pub use self::motions::Direction;
pub use self::running_on::RunOnState;
use crate::error::{Result, refuse};
use crate::timeline::Timeline;
use crate::untold::UntoldSteps;
use crate::{Breakpoint, Input, InputLine, Interrupt, Language, Launch, Listener, Span, Stop, Target};

pub struct Session {
    pub(crate) timeline: Timeline,
    pub(crate) names: Names,
    pub(crate) breakpoints: Vec<Breakpoint>,
    pub(crate) selected: ThreadDepth,
    /// Going back finds only what is before this: the event stopped at, whatever the debugger added since.
    pub(crate) anchor: Moment,
    pub(crate) interrupt: Interrupt,
    /// Whether an expression may call functions of the live program.
    pub(crate) may_call: bool,
    /// It outlasts the target, which may run to its end far ahead of the cursor.
    pub(crate) why_read_only: Option<&'static str>,
    /// What has not been told of yet.
    pub(crate) untold: UntoldSteps,
    /// Whether a breakpoint was removed while its condition was [invalid](crate::untold::Validity).
    pub(crate) has_removed_invalid: bool,
    pub(crate) caveats_told: Vec<&'static str>,
    previous_stop: Moment,
    unreported: Option<Stop>,
    breakpoints_made: u32,
    has_reported_end: bool,
    step_into: Vec<String>,
    test: Option<String>,
    /// None until they are looked for, and again once a live program has failed.
    failed_tests: Option<Vec<Span>>,
    input: Input,
    /// A second cursor, which follows the live end while the program runs on and the user's cursor stays.
    scout: Option<Replay>,
    /// How far either cursor has gone. A breakpoint beyond it must still hold the program.
    furthest_asked: Moment,
    /// The files that the run reads.
    inputs: Inputs,
}

impl Session {
    /// The cursor is before the first step, until [`Session::start`] or a motion.
    pub fn recorded(trace: Trace, launch: &Launch) -> Self {
        Self::new(Timeline::recorded(trace), launch)
    }

    pub fn live(target: Box<dyn Target>, launch: &Launch) -> Result<Self> {
        Ok(Self::new(Timeline::live(target)?, launch))
    }

    fn new(timeline: Timeline, launch: &Launch) -> Self {
        Self {
            names: Names::new(timeline.replay.catalog()),
            why_read_only: timeline
                .target
                .as_ref()
                .map_or(Some("a recording has no running program"), |target| target.why_read_only()),
            timeline,
            breakpoints: Vec::new(),
            selected: ThreadDepth { thread: MAIN_THREAD, depth: 0 },
            anchor: Moment(0),
            interrupt: launch.interrupt.clone(),
            may_call: true,
            untold: UntoldSteps::default(),
            has_removed_invalid: false,
            caveats_told: Vec::new(),
            previous_stop: Moment(0),
            unreported: None,
            breakpoints_made: 0,
            has_reported_end: false,
            step_into: launch.step_into.clone(),
            test: launch.test.clone(),
            failed_tests: None,
            input: launch.input.clone(),
            scout: None,
            furthest_asked: Moment(0),
            inputs: launch.named_files(&[]),
        }
    }

    /// With the semantics of whichever of these languages the recording is in.
    pub fn knowing(self, languages: &[Box<dyn Language>]) -> Self {
        crate::adopt_semantics(self.trace(), languages);
        self
    }

    /// With all the files that its run reads, where those are more than its launch names.
    pub fn reading(self, inputs: Inputs) -> Self {
        Self { inputs, ..self }
    }

    /// The files that nothing saved from it may replace.
    pub fn inputs(&self) -> Inputs {
        let mut inputs = self.inputs.clone();
        inputs.extend(self.trace().source_paths());
        inputs
    }

    pub fn replay(&self) -> &Replay {
        &self.timeline.replay
    }

    pub fn trace(&self) -> &Trace {
        self.timeline.replay.trace()
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    pub fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    /// Whether a program is still running at the recording's end.
    pub fn is_live(&self) -> bool {
        self.timeline.target.is_some()
    }

    /// Whether a live program has ended without a step, and not because it is empty.
    pub fn has_failed_to_start(&self) -> bool {
        self.timeline.has_failed_to_start
    }

    /// The frame that expressions and motions refer to.
    pub fn selected(&self) -> ThreadDepth {
        self.selected
    }

    /// Where the cursor was before the latest motion, to tell what that changed.
    pub fn previous_stop(&self) -> Moment {
        self.previous_stop
    }

    /// The latest stop, if there has been one since the last call. A front end that shares the session
    /// learns from this that the cursor was moved.
    pub fn take_stop(&mut self) -> Option<Stop> {
        self.unreported.take()
    }

    /// Selects a frame. With no depth it is the thread's innermost.
    pub fn select(&mut self, thread: ThreadId, depth: Option<usize>) -> Result<()> {
        let Some(found) = self.replay().thread(thread) else {
            return refuse("that thread is not running here");
        };
        if depth.is_some_and(|depth| depth == 0 || depth > found.frames.len()) {
            return refuse("there is no such frame");
        }
        self.selected = ThreadDepth { thread, depth: depth.unwrap_or(found.frames.len()) };
        Ok(())
    }

    pub(crate) fn ask_for_input(&mut self, listener: &mut dyn Listener) -> bool {
        let given = listener.input().is_some_and(|typed| self.give_input(typed).is_ok());
        if !given {
            listener.notice("the program waits for input; give it a line with `input TEXT`");
        }
        given
    }

    pub fn give_input(&mut self, typed: InputLine) -> Result<()> {
        match &self.input {
            Input::Typed(queue) if self.is_live() => queue.give(typed),
            _ if self.is_live() => return refuse("the program's input comes from a file"),
            _ => return refuse("no program is running, so there is nothing to give input to"),
        }
        Ok(())
    }

    /// Where only stops are recorded: the steps, in order, after which the gap is known to hide no other step.
    pub fn single_stepped(&self) -> &[std::ops::Range<u64>] {
        &self.timeline.single_stepped
    }

    /// Whether the live program may still declare more code.
    pub fn may_grow(&self) -> bool {
        self.timeline.target.as_ref().is_some_and(|target| target.declares_late())
    }

    /// Writes all that has been recorded so far.
    pub fn save(&mut self, output: &Output) -> Result<()> {
        if let Some(target) = &mut self.timeline.target {
            target.recorder().seal();
        }
        self.timeline.follow()?;
        self.trace()
            .save(output)
            .or_else(|error| refuse(format!("cannot write {}: {error}", output.path().display())))
    }
}
