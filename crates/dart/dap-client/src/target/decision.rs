//! What to do at an adapter's stop, as pure functions. `stops` gathers the facts and carries out the action.

use wavestep_snapshots::StopKind;

use super::Mode;
use super::motion::Motion;
use super::trail::Arrival;

/// What the session wants of the thread that has stopped.
#[derive(Clone, Copy)]
pub struct State {
    pub mode: Mode,
    /// Whether any stop has been shown.
    pub has_begun: bool,
    /// Whether the program is still on its way to `--start-at`.
    pub awaits_start: bool,
    pub is_interrupted: bool,
    /// The step that this thread is taking.
    pub motion: Option<Motion>,
}

/// A stop whose stack has been read.
#[derive(Clone, Copy)]
pub struct Stop {
    pub reason: Reason,
    /// How many frames the thread has.
    pub depth: usize,
    pub arrival: Arrival,
    /// Whether the thread came to its previous stop by a step.
    pub was_stepped: bool,
    /// Whether the innermost frame is in code that stepping enters.
    pub is_entered: bool,
    pub debugger_call: DebuggerCall,
}

/// Why an adapter says that a thread has stopped.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Entry,
    Exit,
    Step,
    Pause,
    Exception,
    Breakpoint,
    FunctionBreakpoint,
    Other,
}

/// Whether the line asks for a debugger, which Dart's adapter reports as a step.
#[derive(Clone, Copy, PartialEq)]
pub enum DebuggerCall {
    None,
    Conditional,
    Always,
}

/// After showing a stop, a debugger holds the thread there, and `record` lets it go on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Show nothing, and let the thread go on. `is_stepping` is whether a step of ours led here.
    Skip {
        is_stepping: bool,
    },
    /// Only a stop that `starts_line` can meet a breakpoint.
    Show {
        kind: StopKind,
        starts_line: bool,
        asks_for_debugger: bool,
    },
    ShowThrow,
}

/// Whether the thread is to be continued at once, without a look at its stack.
pub fn is_ignored(state: &State, reason: Reason) -> bool {
    let is_worth_starting = reason.is_breakpoint() || reason == Reason::Exception || state.is_interrupted;
    reason == Reason::Exit || state.mode == Mode::Run || (state.awaits_start && !is_worth_starting)
}

/// The request that takes a thread on from a stop before its first line.
pub fn request_at_entry(state: &State) -> &'static str {
    let wants_first_line = match state.mode {
        Mode::Run => false,
        Mode::Record => true,
        Mode::Debug => !state.has_begun,
    };
    if wants_first_line && !state.awaits_start { "stepIn" } else { "continue" }
}

/// For a stop that is not [ignored](is_ignored).
pub fn decide(state: &State, stop: &Stop) -> Action {
    if stop.reason == Reason::Exception {
        Action::ShowThrow
    } else if state.mode == Mode::Record {
        when_recording(stop)
    } else {
        when_debugging(state, stop)
    }
}

fn when_recording(stop: &Stop) -> Action {
    if !stop.begins_step() || !stop.is_entered {
        return Action::Skip { is_stepping: true };
    }
    let asks_for_debugger = stop.debugger_call == DebuggerCall::Always;
    Action::Show { kind: stop.kind(), starts_line: true, asks_for_debugger }
}

fn when_debugging(state: &State, stop: &Stop) -> Action {
    let show = |kind, starts_line| Action::Show { kind, starts_line, asks_for_debugger: false };
    if stop.reason == Reason::Pause {
        return show(StopKind::Step, false);
    }
    // A step onto a line was that line's stop, so its breakpoint is no second one.
    let is_repeated_hit = stop.was_stepped && stop.arrival == Arrival::SameLine;
    if !state.has_begun || (stop.reason.is_breakpoint() && !is_repeated_hit) {
        return show(StopKind::Step, true);
    }
    match state.motion {
        Some(motion) if stop.depth <= motion.depth => {
            if motion.is_leaving {
                show(StopKind::Midway, false)
            } else if stop.begins_step() && (stop.is_entered || motion.enters_library) {
                show(stop.kind(), true)
            } else {
                Action::Skip { is_stepping: true }
            }
        }
        _ if is_request_for_debugger(state, stop) => {
            Action::Show { kind: StopKind::Step, starts_line: false, asks_for_debugger: true }
        }
        _ => Action::Skip { is_stepping: false },
    }
}

/// For a stop that ends no step of ours.
fn is_request_for_debugger(state: &State, stop: &Stop) -> bool {
    if stop.debugger_call == DebuggerCall::None || stop.reason.is_breakpoint() {
        return false;
    }
    // A step onto the line has stopped for an unconditional call already.
    let is_news = state.motion.is_none() && stop.debugger_call == DebuggerCall::Conditional;
    stop.begins_step() || !stop.was_stepped || is_news
}

impl Stop {
    /// Whether a statement starts here.
    fn begins_step(&self) -> bool {
        match self.arrival {
            Arrival::NewCall | Arrival::NewLine => true,
            // A call for a debugger stops the thread a second time where it already was.
            Arrival::Again => self.debugger_call == DebuggerCall::None,
            Arrival::SameLine | Arrival::Returned => false,
        }
    }

    fn kind(&self) -> StopKind {
        if self.arrival == Arrival::NewCall { StopKind::NewCall } else { StopKind::Step }
    }
}

impl Reason {
    /// From the `reason` of a `stopped` event.
    pub fn named(name: &str) -> Self {
        match name {
            "entry" => Self::Entry,
            "exit" => Self::Exit,
            "step" => Self::Step,
            "pause" => Self::Pause,
            "exception" => Self::Exception,
            "breakpoint" | "data breakpoint" | "instruction breakpoint" => Self::Breakpoint,
            "function breakpoint" => Self::FunctionBreakpoint,
            _ => Self::Other,
        }
    }

    pub fn is_breakpoint(self) -> bool {
        matches!(self, Self::Breakpoint | Self::FunctionBreakpoint)
    }
}

#[cfg(test)]
mod tests;
