//! Where two runs, or two functions of one run, first part ways.
//!
//! Each variable's writes are paired off in order, so step numbers, line numbers and the order of
//! independent statements do not matter. Only the variables that both sides have are compared.

mod align;
mod doubts;
mod evidence;
mod long;
mod pairing;
mod target;
mod types;
mod writes;

use serde::Serialize;
use wavestep_expressions::{Doubt, ExecutionPoint, thread_labels};
use wavestep_model::{FunctionId, Interrupt, MAIN_THREAD, Moment, ThreadId};
use wavestep_trace::{Replay, Trace};

use self::doubts::Doubts;
use self::pairing::Pairing;
use self::writes::{WriteKind, Writes};
use crate::{Error, Result};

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
    /// None if this side makes no such write. The point is then where it is instead.
    pub value: Option<String>,
    pub source: Option<String>,
    /// The paths on that line, with their values as the statement began.
    pub reads: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    pub moment: Moment,
}

/// `signals` are globs that narrow what is compared.
pub fn diff(sides: &[Side; 2], signals: &[String], interrupt: &Interrupt) -> Result<Comparison> {
    if sides.iter().any(|side| side.trace.cut().is_some()) {
        let why =
            "a recording that starts in mid-run cannot be compared, since writes are paired from the first";
        return Err(Error::Refused(why.into()));
    }
    let pairing = Pairing::new(sides, signals)?;
    let threads = thread_pairs(sides)?;
    let mut agreed = 0;
    let mut doubts = <[Doubts; 2]>::default();
    let mut difference = None::<Difference>;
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
            let (count, divergence) = align::first_divergence(streams, &mut doubts)?;
            agreed += count;
            let found =
                divergence.map(|divergence| evidence::describe(&divergence, sides, &pairing)).transpose()?;
            difference = difference.into_iter().chain(found).min_by_key(|difference| difference.left.moment);
        }
        if difference.is_some() {
            break;
        }
    }
    let [left, right] = doubts;
    // A recording of stops has no step numbers, and all of its doubts count.
    let left = left.conclude(&sides[0].trace, difference.as_ref().and_then(|found| found.left.point.step))?;
    let right =
        right.conclude(&sides[1].trace, difference.as_ref().and_then(|found| found.right.point.step))?;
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
    Ok(Comparison { same, difference, agreed, not_compared: pairing.not_compared, unknown })
}

/// Threads interleave differently in each run, so each is compared with its namesake. None is any thread.
fn thread_pairs(sides: &[Side; 2]) -> Result<Vec<[Option<ThreadId>; 2]>> {
    if sides[0].scope.is_some() {
        return Ok(vec![[None, None]]);
    }
    let labels = |side: &Side| thread_labels(&Replay::new(side.trace.clone()));
    let right: std::collections::BTreeMap<String, ThreadId> =
        labels(&sides[1])?.into_iter().map(|(id, name)| (name, id)).collect();
    let pair = |(id, name)| Some([Some(id), Some(if id == MAIN_THREAD { id } else { *right.get(&name)? })]);
    Ok(labels(&sides[0])?.into_iter().filter_map(pair).collect())
}
