//! The places at which a motion passed a breakpoint that could not tell whether it was met.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use serde::Serialize;
use wavestep_expressions::{Doubt, StepTally};
use wavestep_model::Moment;

use crate::error::Result;
use crate::{BreakpointId, Listener, Session, Trigger};

/// What a breakpoint could not tell.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Untold {
    Condition,
    /// Anything, since its condition has a type error.
    Invalid,
    /// Whether the value that it watches changed.
    Watched,
    /// Whether the exception is of its type.
    Thrown,
    /// What happened in a gap.
    Gap,
}

/// What is known of a breakpoint's condition. A name may have another type at another step, so a type error counts
/// only while the condition has never had a truth value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Validity {
    Untried,
    /// The user has been told of a type error.
    Invalid,
    Valid,
}

#[derive(Clone, Debug, Serialize)]
pub struct BreakpointDoubt {
    pub breakpoint: BreakpointId,
    #[serde(flatten)]
    pub doubt: Doubt,
    /// Whether the cause is a type error, which a later step may show to be harmless.
    #[serde(skip)]
    pub is_type_error: bool,
    /// The value that it watches, if it is a watchpoint.
    #[serde(skip)]
    watched: Option<String>,
}

impl fmt::Display for BreakpointDoubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { breakpoint: BreakpointId(id), doubt, watched, .. } = self;
        match watched {
            Some(path) => write!(f, "watchpoint {id} could not tell whether to stop for `{path}` {doubt}"),
            None => write!(f, "breakpoint {id} could not tell whether to stop {doubt}"),
        }
    }
}

/// By breakpoint, with type errors apart: the steps, and what it could not tell at the earliest, with the moment if that is one event.
#[derive(Default)]
pub(crate) struct UntoldSteps(BTreeMap<(BreakpointId, bool), (StepTally, Untold, Option<Moment>)>);

impl UntoldSteps {
    pub fn add(&mut self, id: BreakpointId, steps: Range<u64>, untold: Untold, moment: Option<Moment>) {
        let key = (id, matches!(untold, Untold::Invalid));
        let (tally, first, first_moment) =
            self.0.entry(key).or_insert((StepTally::default(), untold, moment));
        if tally.add(steps) {
            *first = untold;
            *first_moment = moment;
        }
    }
}

impl Session {
    /// Tells the listener of each breakpoint that has been passed in doubt since the last call.
    pub(crate) fn tell_doubts(&mut self, listener: &mut dyn Listener) -> Result<Vec<BreakpointDoubt>> {
        let mut doubts = Vec::new();
        for ((id, is_type_error), (tally, untold, moment)) in std::mem::take(&mut self.untold).0 {
            let Some(breakpoint) = self.breakpoints.iter_mut().find(|known| known.id == id) else { continue };
            if is_type_error {
                if breakpoint.validity != Validity::Untried {
                    continue;
                }
                breakpoint.validity = Validity::Invalid;
            }
            let doubt = tally.doubt(self.timeline.replay.trace(), |replay| {
                if let Some(moment) = moment.filter(|&moment| moment > replay.moment()) {
                    replay.seek(moment)?;
                }
                breakpoint.why_untold(untold, replay)
            })?;
            let watched = if let Trigger::Watch(path) = &breakpoint.request.trigger {
                Some(path.clone())
            } else {
                None
            };
            doubts.extend(doubt.map(|doubt| BreakpointDoubt {
                breakpoint: id,
                doubt,
                is_type_error,
                watched,
            }));
        }
        doubts.iter().for_each(|doubt| listener.doubt(doubt));
        Ok(doubts)
    }

    /// Whether a breakpoint has been passed whose condition had a type error, and has never had a truth value.
    pub fn has_passed_invalid_condition(&self) -> bool {
        self.has_removed_invalid || self.breakpoints.iter().any(|known| known.validity == Validity::Invalid)
    }

    /// Tells the listener how the breakpoints' conditions differ from the language, unless it has been told.
    pub fn tell_caveats(&mut self, listener: &mut dyn Listener) {
        let caveats: Vec<_> =
            self.breakpoints.iter_mut().filter_map(|breakpoint| breakpoint.caveat()).collect();
        caveats.into_iter().for_each(|caveat| self.tell_once(caveat, listener));
    }

    pub fn tell_once(&mut self, caveat: &'static str, listener: &mut dyn Listener) {
        if !self.caveats_told.contains(&caveat) {
            self.caveats_told.push(caveat);
            listener.notice(caveat);
        }
    }
}
