//! What the program printed near a step, each piece with the statement that printed it.

use serde::Serialize;
use wavestep_expressions::ExecutionPoint;
use wavestep_model::text::harmless_lines;
use wavestep_model::{Event, Moment, Step, Stream};
use wavestep_trace::{Notable, Replay};
use wavestep_waveforms::{Result, StepRange};

use super::shortened;

const PIECES_EACH_WAY: usize = 400;
const LONGEST_PIECE: usize = 20_000;

#[derive(Serialize)]
pub struct Output {
    pub pieces: Vec<Piece>,
    /// Whether there is more before these, and after them.
    pub earlier: bool,
    pub later: bool,
}

#[derive(Serialize)]
pub struct Piece {
    step: Step,
    moment: Moment,
    stream: Stream,
    text: String,
    /// The latest step to have begun, which is later than its own if it printed after a call.
    #[serde(skip)]
    during: Step,
}

pub fn around(whole: &StepRange, step: Step) -> Result<Output> {
    let middle = whole.trace.chunk_of_step(step);
    let mut before = Vec::new();
    let mut after = Vec::new();
    for chunk in (0..=middle).rev() {
        let (past, future): (Vec<_>, Vec<_>) =
            in_chunk(whole, chunk)?.into_iter().partition(|piece| piece.during < step);
        after.extend(future);
        before.extend(past.into_iter().rev());
        if before.len() > PIECES_EACH_WAY {
            break;
        }
    }
    for chunk in middle + 1..whole.trace.chunk_count() {
        if after.len() > PIECES_EACH_WAY {
            break;
        }
        after.extend(in_chunk(whole, chunk)?);
    }
    let earlier = before.len() > PIECES_EACH_WAY;
    let later = after.len() > PIECES_EACH_WAY;
    before.truncate(PIECES_EACH_WAY);
    after.truncate(PIECES_EACH_WAY);
    Ok(Output { pieces: before.into_iter().rev().chain(after).collect(), earlier, later })
}

/// All that a range printed.
pub fn within(range: &StepRange) -> Result<Output> {
    let mut pieces = Vec::new();
    // The last step may print in the chunk after its own.
    for chunk in range.trace.chunk_of_step(range.from)
        ..range.trace.chunk_count().min(range.trace.chunk_of_step(range.to) + 2)
    {
        pieces.extend(in_chunk(range, chunk)?);
    }
    pieces.retain(|piece| (range.from..=range.to).contains(&piece.during));
    Ok(Output { pieces, earlier: false, later: false })
}

fn in_chunk(range: &StepRange, number: usize) -> Result<Vec<Piece>> {
    let chunk = range.trace.chunk(number);
    let mut pieces = Vec::new();
    if !chunk.notable.intersects(Notable::OUTPUT) {
        return Ok(pieces);
    }
    range.check_interrupt()?;
    let mut replay = Replay::new(range.trace.clone());
    replay.enter_chunk(number)?;
    while replay.moment() < chunk.end
        && let Some(event) = replay.advance()?
    {
        if let Event::Output(stream, text) = event {
            let during = replay.step().unwrap_or_default();
            let text = shortened(harmless_lines(&text.replace("\r\n", "\n")), LONGEST_PIECE);
            let step = ExecutionPoint::of_cause(&replay).step.unwrap_or(during);
            pieces.push(Piece { step, moment: replay.moment(), stream, text, during });
        }
    }
    Ok(pieces)
}
