//! Tells when a function that goes on after an `await` may be another call than the one seen last.
//! The VM gives a call no identity, so two calls of one function that wait at once look alike.

use rustc_hash::FxHashSet;
use wavestep_model::FunctionId;

/// A frame at a recorded step.
pub struct Call {
    pub function: FunctionId,
    pub is_running: bool,
    pub exit: LineExit,
}

/// How a line can give control back to the event loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineExit {
    None,
    Suspends,
    Ends,
}

impl LineExit {
    pub fn of(line: &str) -> Self {
        let has = |wanted: &[&str]| {
            line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| wanted.contains(&word))
        };
        if has(&["return", "throw", "rethrow"]) || line.trim_start().starts_with('}') {
            Self::Ends
        } else if has(&["await", "yield"]) {
            Self::Suspends
        } else {
            Self::None
        }
    }
}

/// A step at which a call has come back from the event loop, and is not known to be one seen before.
#[derive(Debug, PartialEq, Eq)]
pub struct Resumption {
    /// How many of the last step's frames are surely the same calls.
    pub kept: usize,
    /// How many frames the event loop brought back: the one that goes on, and those that await it.
    pub resumed: usize,
}

/// One thread's waiting calls.
#[derive(Default)]
pub struct Awaits {
    last: Vec<Call>,
    /// The functions of which a call has gone out of sight while it waited.
    unseen: FxHashSet<FunctionId>,
}

impl Awaits {
    /// Moves on to a step whose outer `alike` frames look like those of the last.
    pub fn follow(&mut self, stack: Vec<Call>, alike: usize) -> Option<Resumption> {
        let resumed = stack.iter().position(|call| call.is_running).map_or(0, |index| index + 1);
        let outermost_running = self.last.iter().find(|call| call.is_running);
        let may_have_yielded = outermost_running.is_some_and(|call| call.exit != LineExit::None);
        for left in self.last.iter().skip(alike) {
            if left.exit == LineExit::Suspends {
                self.unseen.insert(left.function);
            }
        }
        let doubtful = stack[..resumed].iter().position(|call| self.unseen.contains(&call.function));
        self.last = stack;
        let doubtful = doubtful?;
        if doubtful < alike && !may_have_yielded {
            return None;
        }
        Some(Resumption { kept: doubtful.min(alike), resumed })
    }
}
