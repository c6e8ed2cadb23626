//! Two runs or two functions, with where they part and the signals to draw for each.

use serde::Serialize;
use wavestep_console::{describe_doubts, describe_test, grouped};
use wavestep_engine::functions_named;
use wavestep_expressions::ThreadDepth;
use wavestep_model::{Interrupt, SourceId, Step, TOP_LEVEL};
use wavestep_trace::{Replay, Trace};
use wavestep_waveforms::diff::{BRANCH, Evidence, Side, diff};
use wavestep_waveforms::{Error, Result};

use super::signals::SignalInfo;
use crate::recording::Recording;

#[derive(Serialize)]
pub struct Comparison {
    /// None if it cannot tell.
    same: Option<bool>,
    sentence: String,
    /// Where a difference could be hidden, on each side.
    doubts: Vec<String>,
    sides: Vec<ComparedSide>,
}

#[derive(Serialize)]
struct ComparedSide {
    title: String,
    last: Step,
    /// The variables of the function that it parts in, starting with the one that differs.
    signals: Vec<SignalInfo>,
    divergence: Option<DivergencePoint>,
}

#[derive(Serialize)]
struct DivergencePoint {
    step: Step,
    source: Option<SourceId>,
    line: Option<u32>,
    /// What this side does there, as in `writes 7`.
    action: String,
    reads: serde_json::Map<String, serde_json::Value>,
}

pub fn compare(
    runs: [&Recording; 2],
    functions: Option<[String; 2]>,
    interrupt: &Interrupt,
) -> Result<Comparison> {
    let side = |index: usize| -> Result<Side> {
        let trace = runs[index].whole(interrupt).trace;
        let scope = functions.as_ref().map(|names| functions_named(&names[index], trace.catalog()));
        Ok(Side { scope: scope.transpose().map_err(Error::Refused)?, trace })
    };
    let sides = [side(0)?, side(1)?];
    let found = diff(&sides, &[], interrupt)?;
    let parting = found.difference.as_ref().map_or("", |difference| &difference.signal);
    let differing = found.first_write.as_ref().map_or(parting, |write| &write.signal);
    let describe = |(index, Side { trace, scope }): (usize, &Side)| {
        let evidence =
            found.difference.as_ref().map(|difference| [&difference.left, &difference.right][index]);
        let scope = scope.iter().flatten().next().map(|&function| trace.catalog()[function].name.clone());
        let function = evidence.and_then(|evidence| evidence.point.function.as_ref()).or(scope.as_ref());
        let mut signals = runs[index].list_signals(interrupt)?;
        let is_differing = |info: &SignalInfo| info.label == differing || info.name == differing;
        signals.retain(|info| {
            (info.parent.is_none() || is_differing(info))
                && function.is_none_or(|function| is_group_of(&info.group, function))
        });
        signals.sort_by_key(|info| !is_differing(info));
        Ok(ComparedSide {
            title: scope.unwrap_or_else(|| trace.title()),
            last: trace.last_step(),
            signals,
            divergence: evidence.map(|evidence| divergence_point(evidence, parting, trace)).transpose()?,
        })
    };
    let agreed = grouped(found.agreed);
    let sides: Vec<ComparedSide> = sides.iter().enumerate().map(describe).collect::<Result<_>>()?;
    let mut sentence = match (found.same, &found.unknown) {
        (Some(true), _) => format!("No difference in {agreed} pairs of writes."),
        (Some(false), None) => format!("They first differ in {differing}."),
        (Some(false), Some(_)) => format!("They differ in {differing}, and perhaps earlier."),
        (None, _) => "They may differ, in what is unknown.".into(),
    };
    if found.first_write.is_some() {
        let cause = if parting == BRANCH { "this branch" } else { parting };
        let verb = if found.unsure { "may come" } else { "comes" };
        sentence += &format!(" That {verb} from {cause}.");
    }
    let doubts = describe_doubts(&found, &[0, 1].map(|side| sides[side].title.clone()));
    Ok(Comparison { same: found.same, sentence, doubts, sides })
}

fn is_group_of(group: &str, function: &str) -> bool {
    group.rsplit('/').next() == Some(if function == TOP_LEVEL { "" } else { function })
}

fn divergence_point(evidence: &Evidence, signal: &str, trace: &Trace) -> Result<DivergencePoint> {
    let mut replay = Replay::new(trace.clone());
    let step = evidence.point.step.unwrap_or_default();
    replay.seek_step(step)?;
    let at = ThreadDepth::acting(&replay);
    let source = replay.frame(at.thread, at.depth).map(|view| trace.catalog()[view.frame.function].source);
    let Evidence { point, value, test, reads, .. } = evidence.clone();
    let action = match (value, test) {
        (Some(outcome), Some(test)) => describe_test(&test, &outcome),
        (Some(outcome), None) if signal == BRANCH => outcome,
        (Some(value), None) if signal == "<result>" => format!("returns {value}"),
        (Some(value), None) => format!("writes {value}"),
        (None, _) if signal == BRANCH => "has no such branch".into(),
        (None, _) => "makes no such write".into(),
    };
    Ok(DivergencePoint { step, source, line: point.line, action, reads })
}
