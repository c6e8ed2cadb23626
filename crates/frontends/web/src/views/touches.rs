//! The cells that the statement at the cursor writes and reads, for a table to mark.

use serde::Serialize;
use wavestep_dataflow::{Doing, Source, StepInfo};
use wavestep_expressions::{ThreadDepth, flows_of};
use wavestep_model::{ChangeKind, Event, Moment};
use wavestep_trace::{Replay, Result};

const MOST_LISTED: usize = 200;

#[derive(Default, Serialize)]
pub struct Touches {
    /// Each with its object and its index.
    written: Vec<(String, usize)>,
    /// Each with when it was written, and its index if that event wrote several.
    read: Vec<(Moment, Option<u32>)>,
}

pub fn of_statement(replay: &Replay, frame: ThreadDepth) -> Result<Touches> {
    let mut touches = Touches::default();
    let Some(step) = StepInfo::of_frame(replay, frame.thread, frame.depth) else { return Ok(touches) };
    let mut flows = flows_of(replay.trace());
    for (_, doing) in flows.steps.events(&step)?.doings {
        if let Doing::Own(Event::Change(object, ChangeKind::Write(index))) = doing {
            touches.written.push((object.0.to_string(), index));
        }
    }
    let flow = flows.of(&step)?;
    for input in flow.iter().flat_map(|flow| &flow.facts).flat_map(|fact| &fact.inputs) {
        match input.source {
            Source::Cell(written, index) if input.is_sure => touches.read.push((written, Some(index))),
            Source::Event(written) if input.is_sure => touches.read.push((written, None)),
            _ => {}
        }
    }
    touches.written.truncate(MOST_LISTED);
    touches.read.truncate(MOST_LISTED);
    Ok(touches)
}
