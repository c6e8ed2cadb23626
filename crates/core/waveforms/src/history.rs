//! Every value that a signal held, with the statement that gave it.

use serde::Serialize;
use wavestep_expressions::{ExecutionPoint, Level, Signal, ThreadDepth};
use wavestep_model::{ChangeKind, Event, Step};
use wavestep_trace::Replay;

use crate::{Result, StepRange};

#[derive(Clone, Debug, Serialize)]
pub struct HistoryEntry {
    #[serde(flatten)]
    pub point: ExecutionPoint,
    /// None if it is unknown.
    pub value: Option<String>,
    /// What to know, if that statement did not simply write it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct History {
    pub values: Vec<HistoryEntry>,
    /// The step to go on from, if the limit cut it short.
    pub more_from: Option<Step>,
}

pub fn history(signal: Signal, range: &StepRange, limit: usize) -> Result<History> {
    let mut signal = signal.whole();
    let trace = &range.trace;
    let mut history = History::default();
    let mut replay = Replay::new(trace.clone());
    if range.from > Step(0) {
        replay.seek_step(range.from)?;
    }
    signal.sample(&mut replay)?;
    if trace.cut().is_some()
        && range.from == Step(0)
        && let Some(text) = signal.level.text(&replay)
    {
        let thread = String::new();
        let point = ExecutionPoint { step: None, thread, file: None, line: None, function: None, depth: 0 };
        history.values.push(history_entry(&signal, text, point, Some("from before the recording starts")));
    }
    for chunk in replay.next_chunk()..=trace.chunk_of_step(range.to) {
        range.check_interrupt()?;
        if !signal.may_change_in(chunk, &replay)? {
            continue;
        }
        if replay.moment() <= trace.chunk(chunk).start {
            replay.enter_chunk(chunk)?;
        }
        while replay.moment() < trace.chunk(chunk).end
            && let Some(event) = replay.advance()?
            && replay.step() <= Some(range.to)
        {
            let Some(history_entry) = next_value(&mut signal, &event, &mut replay)? else { continue };
            // A step is never split, so that going on from it repeats nothing.
            if history.values.len() >= limit
                && history.values.last().is_some_and(|last| last.point.step != history_entry.point.step)
            {
                history.more_from = replay.step();
                return Ok(history);
            }
            history.values.push(history_entry);
        }
    }
    Ok(history)
}

fn next_value(signal: &mut Signal, event: &Event, replay: &mut Replay) -> Result<Option<HistoryEntry>> {
    // A recording of stops alone is read at each stop, with a gap before it.
    if replay.trace().header().stops_only {
        let is_new = matches!(event, Event::Step(_))
            && (signal.sample(replay)?.is_some() || signal.is_changed_unseen(event, replay)?);
        if !is_new {
            return Ok(None);
        }
        let point = || ExecutionPoint::at(replay, ThreadDepth::innermost(replay));
        let note = Some("seen at this stop; it may have held other values in the gap before");
        return Ok(signal.level.text(replay).map(|text| history_entry(signal, text, point(), note)));
    }
    if signal.looks_back() && !matches!(event, Event::Step(_)) {
        return Ok(None);
    }
    if signal.puts_off(event, replay)? {
        return Ok(None);
    }
    // Objects revealed at a step come with it.
    let is_written = signal.is_written_by(event, replay)
        || matches!(event, Event::Gap)
        || (matches!(event, Event::Step(_)) && !signal.reads.missing.is_empty());
    if !is_written && !signal.is_moved_by(event, replay) {
        return Ok(None);
    }
    signal.hear(event, replay)?;
    let was_written_unseen = signal.take_put_off();
    let is_new =
        signal.sample(replay)?.is_some() || was_written_unseen || signal.is_changed_unseen(event, replay)?;
    let note = match event {
        _ if replay.is_editing() => Some("set by the debugger"),
        Event::Gap => Some("a gap: the program ran unseen"),
        _ if signal.looks_back() => None,
        Event::Step(_) if signal.reads.depends_on_position => None,
        Event::Change(_, ChangeKind::Reveal) | Event::Step(_) => Some("first seen here"),
        _ if signal.is_too_large() => Some("too large to compare whole; changes deep inside may be missing"),
        _ => None,
    };
    let text = (is_written && is_new).then(|| signal.level.text(replay)).flatten();
    Ok(text.map(|text| history_entry(signal, text, ExecutionPoint::of_cause(replay), note)))
}

fn history_entry(
    signal: &Signal,
    text: String,
    point: ExecutionPoint,
    note: Option<&'static str>,
) -> HistoryEntry {
    HistoryEntry { point, value: (signal.level != Level::Unknown).then_some(text), note }
}
