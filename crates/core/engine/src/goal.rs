//! Where a motion is going. A goal is a test on one event, so it serves in either direction.

use wavestep_expressions::ThreadDepth;
use wavestep_model::text::glob_matches;
use wavestep_model::{Catalog, Event, FunctionId, Moment, SiteId, Step, ThreadId};
use wavestep_trace::Replay;

use crate::error::Result;
use crate::{Location, Plan, Precondition};

#[derive(Clone, Debug, PartialEq)]
pub enum Motion {
    /// To the next breakpoint.
    Continue,
    /// One statement, into calls.
    Step,
    /// One statement, over calls.
    Next,
    /// Out of the selected frame's call.
    Finish,
    Until(Location),
}

pub(crate) enum Goal {
    None,
    /// The nearest step on any thread, in any code.
    AnyStep,
    StepNumber(Step),
    Step(Stepping),
    /// The end of a frame.
    Leave(ThreadDepth),
    /// The moment before a frame was called.
    Enter(Moment),
    /// The sites that a line has so far.
    Sites(ThreadId, Vec<SiteId>, Location),
}

pub(crate) struct Stepping {
    pub thread: ThreadId,
    /// For stepping over calls: when each of the frames that count was called, outermost first.
    pub frames: Option<Vec<Moment>>,
    pub library: LibraryRule,
}

/// Which library code stepping enters.
pub(crate) enum LibraryRule {
    All,
    Only { globs: Vec<String>, functions: Vec<FunctionId>, decided: Vec<Option<bool>> },
}

impl LibraryRule {
    #[inline]
    fn enters(&mut self, function: FunctionId, catalog: &Catalog) -> bool {
        let Self::Only { globs, functions, decided } = self else { return true };
        if !catalog[function].library {
            return true;
        }
        decided.resize(decided.len().max(function.index() + 1), None);
        *decided[function.index()].get_or_insert_with(|| {
            let names =
                [&catalog[function].name, &catalog[function].namespace, &catalog.source_of(function).name];
            // A class stands for the classes nested in it.
            let outer = catalog[function].namespace.split('$').next().unwrap_or_default();
            let is_named = |glob: &String| glob == outer || names.iter().any(|name| glob_matches(glob, name));
            functions.contains(&function) || globs.iter().any(is_named)
        })
    }
}

impl Goal {
    /// Whether the event, which has just been applied, is it.
    #[inline]
    pub fn is_met(&mut self, event: &Event, replay: &Replay) -> bool {
        let thread = replay.current_thread();
        match (event, self) {
            (Event::Step(_), Self::AnyStep) => true,
            (Event::Step(_), Self::StepNumber(step)) => replay.step() == Some(*step),
            (Event::Step(site), Self::Sites(own, sites, _)) => thread.id == *own && sites.contains(site),
            (Event::Step(site), Self::Step(stepping)) if thread.id == stepping.thread => {
                let depth = thread.frames.len();
                // Every outermost frame counts, so that stepping goes on from one callback to the next.
                let is_own = |called: &Moment| depth == 1 || thread.frames[depth - 1].called == *called;
                stepping.frames.as_ref().is_none_or(|frames| frames.get(depth - 1).is_some_and(is_own))
                    && stepping.library.enters(replay.catalog()[*site].function, replay.catalog())
            }
            (Event::Return(_) | Event::Unwind | Event::Suspend, Self::Leave(frame)) => {
                thread.id == frame.thread && thread.frames.len() < frame.depth
            }
            (Event::Call(_) | Event::Resume(_), Self::Enter(called)) => replay.moment() == *called,
            _ => false,
        }
    }

    /// The thread that it stays on.
    pub fn thread(&self) -> Option<ThreadId> {
        match self {
            Self::Step(Stepping { thread, .. }) | Self::Leave(ThreadDepth { thread, .. }) => Some(*thread),
            _ => None,
        }
    }

    /// Whether it could be met in a sealed chunk.
    pub fn may_be_met_in(&self, number: usize, replay: &Replay) -> Result<bool> {
        let trace = replay.trace();
        let chunk = replay.trace().chunk(number);
        let comes_up_to = |thread, depth: usize| -> Result<bool> {
            Ok(trace
                .summary(number)?
                .thread(thread)
                .is_some_and(|thread| thread.shallowest as usize <= depth))
        };
        match self {
            Self::None => Ok(false),
            Self::AnyStep => Ok(true),
            Self::StepNumber(step) => Ok((chunk.first_step..chunk.end_step).contains(step)),
            Self::Enter(called) => Ok(chunk.start < *called && *called <= chunk.end),
            Self::Step(stepping) => comes_up_to(stepping.thread, stepping.depth()),
            Self::Leave(frame) => comes_up_to(frame.thread, frame.depth - 1),
            Self::Sites(_, sites, _) => {
                Ok(trace.summary(number)?.hits.iter().any(|(site, _)| sites.contains(site)))
            }
        }
    }

    pub fn plan(&self, replay: &Replay) -> Plan {
        let plan = Plan::default();
        match self {
            Self::None | Self::Enter(_) => plan,
            Self::AnyStep => Plan {
                step: Some(ThreadDepth { depth: usize::MAX, ..ThreadDepth::innermost(replay) }),
                ..plan
            },
            Self::StepNumber(step) => Plan { step_number: Some(*step), ..plan },
            Self::Step(stepping) => Plan {
                step: Some(ThreadDepth { thread: stepping.thread, depth: stepping.depth() }),
                enters_library: matches!(stepping.library, LibraryRule::All),
                ..plan
            },
            Self::Leave(frame) => Plan { leave: Some(*frame), ..plan },
            Self::Sites(_, sites, location) => {
                let preconditions = sites.iter().map(|&site| (site, Precondition::Anything)).collect();
                Plan { sites: sites.clone(), preconditions, locations: vec![location.clone()], ..plan }
            }
        }
    }
}

impl Stepping {
    fn depth(&self) -> usize {
        self.frames.as_ref().map_or(usize::MAX, Vec::len)
    }
}
