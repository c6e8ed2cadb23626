//! The answers of `history`, `why` and `calls` as text.

use wavestep_engine::Contents;
use wavestep_expressions::{ExecutionPoint, UNKNOWN, simple_name};
use wavestep_model::MAIN_THREAD_NAME;
use wavestep_model::text::harmless;
use wavestep_waveforms::{CallEnding, CallEntry, Calls, HistoryEntry};

use crate::layout::{cut, pad, width};
use crate::style::*;

/// For each point, its step and perhaps its thread, in columns.
fn steps_and_threads(points: &[&ExecutionPoint]) -> Vec<String> {
    let steps =
        aligned(points.iter().map(|point| point.step.map(|step| format!("step {step}")).unwrap_or_default()));
    if points.iter().all(|point| point.thread.is_empty() || point.thread == MAIN_THREAD_NAME) {
        return steps;
    }
    let threads = aligned(points.iter().map(|point| harmless(&point.thread).into_owned()));
    steps.iter().zip(threads).map(|(step, thread)| format!("{step}  {thread}")).collect()
}

fn aligned(texts: impl Iterator<Item = String>) -> Vec<String> {
    let texts: Vec<String> = texts.collect();
    let widest = texts.iter().map(|text| width(text)).max().unwrap_or(0);
    texts.iter().map(|text| pad(text, widest)).collect()
}

pub fn history(values: &[HistoryEntry]) -> Vec<String> {
    let points: Vec<&ExecutionPoint> = values.iter().map(|entry| &entry.point).collect();
    let positions = aligned(points.iter().map(|point| harmless(&point.position()).into_owned()));
    let mut lines = Vec::new();
    for ((entry, when), position) in values.iter().zip(steps_and_threads(&points)).zip(positions) {
        let note = entry.note.map(|note| paint(FAINT, format!("  ({note})"))).unwrap_or_default();
        lines.push(format!("{when}  {position}  {}{note}", entry.value.as_deref().unwrap_or(UNKNOWN)));
    }
    lines
}

pub fn why(
    path: &str,
    value: &str,
    point: &ExecutionPoint,
    note: Option<&str>,
    contents: &Contents,
) -> Vec<String> {
    let by = |point: &ExecutionPoint| {
        let step = point.step.map(|step| format!(" by step {step}")).unwrap_or_default();
        format!("{step} at {}", harmless(&point.position()))
    };
    let path = harmless(path);
    let what = match (note, &contents.change) {
        (Some(note), None) => note.to_owned(),
        (Some(note), Some(change)) => format!("{}; {note}", harmless(change)),
        (None, Some(change)) => format!("{}{}", harmless(change), by(point)),
        (None, None) => format!("written{}", by(point)),
    };
    let mut lines = vec![format!("{path} = {value}: {what}")];
    let mut others = Vec::new();
    others.extend(contents.made.as_ref().map(|made| format!("made{}", by(made))));
    others.extend(contents.assigned.as_ref().map(|assigned| format!("assigned to {path}{}", by(assigned))));
    if !others.is_empty() {
        lines.push(paint(FAINT, format!("  It was {}.", others.join(", and "))));
    }
    lines
}

pub fn calls(question: &str, calls: &Calls, is_growing: bool, columns: usize) -> Vec<String> {
    let points: Vec<&ExecutionPoint> = calls.calls.iter().map(|call| &call.point).collect();
    let mut lines = Vec::new();
    for (call, when) in calls.calls.iter().zip(steps_and_threads(&points)) {
        lines.push(format!("{when}  {}", describe_call(call, columns.saturating_sub(width(&when) + 2))));
    }
    if lines.is_empty() {
        lines.push(
            if calls.unknown.is_some() {
                "No such call was found, but there may be one."
            } else {
                "There is no such call."
            }
            .into(),
        );
    }
    lines.extend(
        calls.unknown.as_ref().map(|why| format!("Calls may be missing, because {}.", harmless(why))),
    );
    if let Some(step) = calls.more_from {
        lines.push(format!("… `calls {} from {step}` shows more", harmless(question)));
    } else if is_growing {
        lines.push(paint(FAINT, "The program is still running; these are its calls so far."));
    }
    lines
}

/// `parse(text = "1.5") = 105`, in about this many columns.
pub fn describe_call(call: &CallEntry, columns: usize) -> String {
    let room = (columns / (call.arguments.len() + 1)).max(24);
    let shown = |text: Option<&str>| cut(text.unwrap_or(UNKNOWN), room);
    let arguments: Vec<String> = call
        .arguments
        .iter()
        .map(|(name, value)| format!("{} = {}", harmless(name), shown(value.as_str())))
        .collect();
    let ending = match call.ending {
        CallEnding::Returned => format!(" = {}", paint(CHANGED, shown(call.result.as_deref()))),
        CallEnding::ReturnedNothing => String::new(),
        CallEnding::Threw => {
            paint(FAULT, format!(" threw {}", cut(call.exception.as_deref().unwrap_or(UNKNOWN), 2 * room)))
        }
        CallEnding::Unfinished => paint(FAINT, "  (it has not returned)"),
        CallEnding::Unseen => paint(FAINT, "  (how it ended was not recorded)"),
    };
    let function = call.point.function.as_deref().unwrap_or_default();
    // A constructor is named by its class.
    let name = match function.strip_suffix(".<init>") {
        Some(class) => format!("new {}", simple_name(class)),
        None => function.rsplit('.').next().unwrap_or(function).to_owned(),
    };
    format!("{}({}){ending}", harmless(&name), arguments.join(", "))
}
