//! Where two runs, or two functions or tests of one run, first part ways.
//!
//! Each variable's writes are paired off in order, so step numbers, line numbers and the order of
//! independent statements do not matter. Only the variables that both sides have are compared. That decides
//! whether they differ. `flow` then looks for the branch or the earlier value that explains the first difference.

mod align;
mod deep;
mod doubts;
mod evidence;
mod extent;
mod flow;
mod long;
mod pairing;
mod target;
mod types;
mod writes;

use serde::Serialize;
use wavestep_expressions::{Doubt, ExecutionPoint, thread_labels};
use wavestep_model::{FunctionId, Interrupt, MAIN_THREAD, Moment, ThreadId};
use wavestep_trace::{Replay, Span, Trace};

use self::doubts::Doubts;
use self::extent::Extent;
use self::flow::FirstWrite;
use self::pairing::Pairing;
use self::writes::{WriteKind, Writes};
use crate::{Error, Result};

/// The signal of a difference in which way the two sides went.
pub const BRANCH: &str = "<branch>";

/// A whole run, or the calls of some functions in it.
#[derive(Clone)]
pub struct Side {
    pub trace: Trace,
    pub scope: Option<Vec<FunctionId>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// None if no difference was found, but there could be one among values that are not known.
    pub same: Option<bool>,
    #[serde(flatten)]
    pub difference: Option<Difference>,
    /// The first write that differs, if they part somewhere else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_write: Option<Difference>,
    /// Whether it is only likely that where they part has a bearing on how they differ.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsure: bool,
    /// Whether a limit stopped the search for an earlier cause.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
    /// How many pairs of writes agreed.
    pub agreed: u64,
    /// The variables that only one side has.
    pub not_compared: Vec<String>,
    /// Where a difference, or an earlier one, could be hidden.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown: Option<SideDoubts>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SideDoubts {
    pub left: Option<Doubt>,
    pub right: Option<Doubt>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub signal: String,
    pub left: Evidence,
    pub right: Evidence,
}

/// What one side does where they part.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    #[serde(flatten)]
    pub point: ExecutionPoint,
    /// At a branch, which way it went. None if this side has no such write or branch, and the point is then where
    /// it is instead.
    pub value: Option<String>,
    /// At a branch, the operand of the condition that decided it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    pub source: Option<String>,
    /// What it read, by path.
    pub reads: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    pub moment: Moment,
}

/// `signals` are globs that narrow what is compared.
pub fn diff(sides: &[Side; 2], signals: &[String], interrupt: &Interrupt) -> Result<Comparison> {
    let extents = sides.clone().map(|Side { trace, scope }| Extent { trace, scope, test: None });
    compare(&extents, signals, interrupt)
}

/// Compares two tests in the code that both call, or one test in two runs.
pub fn diff_tests(
    tests: [(&Trace, &Span); 2],
    signals: &[String],
    interrupt: &Interrupt,
) -> Result<Comparison> {
    compare(&Extent::of_tests(tests, interrupt)?, signals, interrupt)
}

fn compare(sides: &[Extent; 2], signals: &[String], interrupt: &Interrupt) -> Result<Comparison> {
    if sides.iter().any(|side| side.trace.cut().is_some()) {
        let why =
            "a recording that starts in mid-run cannot be compared, since writes are paired from the first";
        return Err(Error::Refused(why.into()));
    }
    let pairing = Pairing::new(sides, signals)?;
    let threads = thread_pairs(sides)?;
    let mut agreed = 0;
    let mut doubts = <[Doubts; 2]>::default();
    let mut first_write = None::<FirstWrite>;
    // Results and output are a last resort: an added `print` should not hide where the values part.
    let kinds = if signals.is_empty() {
        &[WriteKind::Assignments, WriteKind::Effects][..]
    } else {
        &[WriteKind::Assignments]
    };
    for &kind in kinds {
        for pair in &threads {
            let streams =
                [0, 1].map(|side| Writes::new(&sides[side], side, &pairing, pair[side], kind, interrupt));
            let (count, divergence) = align::first_divergence(streams, &pairing, &mut doubts)?;
            agreed += count;
            let Some(divergence) = divergence else { continue };
            if first_write.as_ref().is_none_or(|first| divergence.sides[0].0 < first.difference.left.moment) {
                let difference = evidence::describe(&divergence, sides, &pairing)?;
                first_write = Some(FirstWrite { difference, threads: *pair });
            }
        }
        if first_write.is_some() {
            break;
        }
    }
    let difference = first_write.as_ref().map(|first| &first.difference);
    let [left, right] = doubts;
    // A recording of stops has no step numbers, and all of its doubts count.
    let left = left.conclude(&sides[0], difference.and_then(|found| found.left.point.step))?;
    let right = right.conclude(&sides[1], difference.and_then(|found| found.right.point.step))?;
    let unknown = (left.is_some() || right.is_some()).then_some(SideDoubts { left, right });
    let same = match (&difference, &unknown) {
        (Some(_), _) => Some(false),
        (None, Some(_)) => None,
        (None, None) => Some(true),
    };
    if same == Some(true) && agreed == 0 && !(signals.is_empty() && pairing.not_compared.is_empty()) {
        return Err(Error::Refused(
            "the two sides write no variable in common, so there is nothing to compare".into(),
        ));
    }
    let mut comparison = Comparison {
        same,
        difference: None,
        first_write: None,
        unsure: false,
        more: false,
        agreed,
        not_compared: pairing.not_compared,
        unknown,
    };
    if let Some(first_write) = first_write {
        // With globs, a value that they leave out is not to be the answer.
        let traced = flow::trace_back(first_write, sides, &threads, signals.is_empty(), interrupt)?;
        comparison.unsure = !traced.is_sure;
        comparison.more = traced.is_cut_short;
        comparison.difference = Some(traced.first_write);
        if let Some(cause) = traced.cause {
            comparison.first_write = comparison.difference.replace(cause);
        }
    }
    Ok(comparison)
}

/// Threads interleave differently in each run, so each is compared with its namesake. None is any thread.
fn thread_pairs(sides: &[Extent; 2]) -> Result<Vec<[Option<ThreadId>; 2]>> {
    if sides[0].test.is_some() {
        return Ok(vec![sides.each_ref().map(|side| side.test.as_ref().map(|test| test.thread))]);
    }
    if sides[0].scope.is_some() {
        return Ok(vec![[None, None]]);
    }
    let labels = |side: &Extent| thread_labels(&Replay::new(side.trace.clone()));
    let right: std::collections::BTreeMap<String, ThreadId> =
        labels(&sides[1])?.into_iter().map(|(id, name)| (name, id)).collect();
    let pair = |(id, name)| Some([Some(id), Some(if id == MAIN_THREAD { id } else { *right.get(&name)? })]);
    Ok(labels(&sides[0])?.into_iter().filter_map(pair).collect())
}
