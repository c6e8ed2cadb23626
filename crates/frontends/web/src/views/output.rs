//! What the program printed near a moment, each piece with the statement that printed it.

use std::ops::RangeInclusive;

use serde::Serialize;
use wavestep_expressions::ExecutionPoint;
use wavestep_model::text::harmless_lines;
use wavestep_model::{ArcStr, Event, Moment, Step, Stream};
use wavestep_trace::{Notable, Replay};
use wavestep_waveforms::{Error, Result, StepRange};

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
    pub moment: Moment,
    stream: Stream,
    text: String,
    /// As the program gave it.
    #[serde(skip)]
    printed: ArcStr,
    /// The latest step to have begun, which is later than its own if it printed after a call.
    #[serde(skip)]
    during: Step,
}

pub fn around(whole: &StepRange, moment: Moment) -> Result<Output> {
    let middle = whole.trace.chunk_of_moment(moment);
    let mut before = Vec::new();
    let mut after = Vec::new();
    for chunk in (0..=middle).rev() {
        let (past, future): (Vec<_>, Vec<_>) =
            in_chunk(whole, chunk)?.into_iter().partition(|piece| piece.moment <= moment);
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

/// The text and the moments of a printed line: the one with this index among those that a piece is in.
/// The text is just enough to tell it from the other lines in those moments.
pub fn line_of(whole: &StepRange, piece: Moment, line: usize) -> Result<(String, RangeInclusive<Moment>)> {
    let pieces = in_chunk(whole, whole.trace.chunk_of_moment(piece))?;
    let Some(place) = pieces.iter().position(|other| other.moment == piece) else {
        return Err(Error::Refused("nothing was printed then".into()));
    };
    let own = &pieces[place];
    let is_alike = |other: &&Piece| other.stream == own.stream;
    let mut moments = piece..=piece;
    if line == 0 {
        let before =
            pieces[..place].iter().rev().filter(is_alike).take_while(|other| !other.text.contains('\n'));
        moments = before.last().map_or(piece, |first| first.moment)..=piece;
    }
    if line == own.text.matches('\n').count() {
        let mut after = pieces[place + 1..].iter().filter(is_alike);
        let last = after.clone().find(|other| other.text.contains('\n')).or_else(|| after.next_back());
        moments = *moments.start()..=last.map_or(piece, |last| last.moment);
    }
    Ok((own.printed.lines().nth(line).unwrap_or_default().into(), moments))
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
        if let Event::Output(stream, printed) = event {
            let during = replay.step().unwrap_or_default();
            let text = shortened(harmless_lines(&printed.replace("\r\n", "\n")), LONGEST_PIECE);
            let step = ExecutionPoint::of_cause(&replay).step.unwrap_or(during);
            pieces.push(Piece { step, moment: replay.moment(), stream, text, printed, during });
        }
    }
    Ok(pieces)
}
