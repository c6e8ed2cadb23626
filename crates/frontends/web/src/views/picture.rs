//! Waveforms and lanes, reduced to a screen's width.
//! Invariant: a row has at most one segment for each column, however many steps there are.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wavestep_expressions::Level;
use wavestep_trace::Replay;
use wavestep_waveforms::{Column, Result, StepRange, envelope, sketch};

use super::lanes::{self, Lanes, Stretch};
use super::segment::{Kind, Segment};
use super::{WIDE_ROOM, shortened};
use crate::recording::Resolved;

/// About how many bytes of an object's content a waveform shows.
const ROOM: usize = 48;
const MOST_COLUMNS: usize = 8192;
/// A range in no more chunks than this is played at once, since its keyframes would show next to nothing.
const MOST_CHUNKS_PLAYED_AT_ONCE: usize = 2;
/// So is one whose chunks have no more events than this. A program that runs slowly leaves many small chunks.
const MOST_EVENTS_PLAYED_AT_ONCE: u64 = 300_000;
/// A range in more chunks than this takes long enough to play that a second sketch is worth its time.
const MOST_CHUNKS_SKETCHED_ONCE: usize = 32;
const QUICK_SKETCH_TIME: Duration = Duration::from_millis(16);
const PATIENT_SKETCH_TIME: Duration = Duration::from_millis(500);
/// Up to this many steps, even a quick picture dims what is out of scope and looks deep into objects.
const FEW_STEPS: u64 = 5_000;
const MOST_STEPS_WITH_WIDE_ROOM: u64 = 1_000_000;

#[derive(Clone, Copy, Deserialize)]
pub struct Detail {
    columns: usize,
    effort: Effort,
    lanes: bool,
    /// Whether the lanes show the library's calls.
    #[serde(default)]
    library: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    Quick,
    Patient,
    Exact,
}

#[derive(Serialize)]
pub struct Picture {
    pub from: u64,
    pub to: u64,
    /// How many equal parts its steps are drawn in. A row's value is that at the last step of each.
    pub columns: usize,
    pub provisional: bool,
    /// What to ask for next, for a better picture of the same.
    pub finer: Option<Effort>,
    pub rows: BTreeMap<String, Vec<Segment>>,
    /// Where each signal's variable is out of scope.
    pub dimmed: BTreeMap<String, Vec<Stretch>>,
    pub faults: BTreeMap<String, String>,
    pub lanes: Option<Lanes>,
}

pub fn draw(resolved: Resolved, range: &StepRange, detail: Detail) -> Result<Picture> {
    let Resolved { names, signals, faults } = resolved;
    let count = range.step_count().min(detail.columns.clamp(1, MOST_COLUMNS) as u64) as usize;
    let chunks = range.trace.chunk_of_step(range.to) - range.trace.chunk_of_step(range.from) + 1;
    let is_quick = detail.effort == Effort::Quick;
    let is_exact = detail.effort == Effort::Exact;
    let chunk_at = |step| range.trace.chunk(range.trace.chunk_of_step(step));
    let events = chunk_at(range.to).end.0 - chunk_at(range.from).start.0;
    let provisional = !is_exact && chunks > MOST_CHUNKS_PLAYED_AT_ONCE && events > MOST_EVENTS_PLAYED_AT_ONCE;
    let time = if is_quick { QUICK_SKETCH_TIME } else { PATIENT_SKETCH_TIME };
    let is_wide = range.step_count() <= if is_exact { MOST_STEPS_WITH_WIDE_ROOM } else { FEW_STEPS };
    let room = if is_wide { WIDE_ROOM } else { ROOM };
    let signals: Vec<_> = signals.into_iter().map(|signal| signal.with_room(room)).collect();
    let (rows, lanes) = std::thread::scope(|scope| {
        let lanes = scope.spawn(|| -> Result<_> {
            let lanes = match (detail.lanes, provisional) {
                (false, _) => None,
                (true, true) => Some(lanes::sketch(range, count, time / 2, detail.library)?),
                (true, false) => Some(lanes::scan(range, count, detail.library)?),
            };
            let is_dimmed = detail.lanes && range.step_count() <= FEW_STEPS;
            Ok((lanes, if is_dimmed { lanes::out_of_scope(&signals, range)? } else { Vec::new() }))
        });
        let rows = if signals.is_empty() {
            Ok(Vec::new())
        } else if provisional {
            sketch(&signals, range, count, time)
        } else {
            envelope(&signals, range, count)
        };
        (rows, lanes.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let rows = rows?;
    let (lanes, dimmed) = lanes?;
    let is_cut = |column: &Column| matches!(&column.last, Level::Object(_, text) if text.len() >= ROOM);
    let finer = if provisional && is_quick && chunks > MOST_CHUNKS_SKETCHED_ONCE {
        Some(Effort::Patient)
    } else {
        (provisional || (!is_exact && !is_wide && rows.iter().flatten().any(is_cut))).then_some(Effort::Exact)
    };
    let rows = rows.into_iter().map(|row| segments(&row, range, detail.columns));
    Ok(Picture {
        from: range.from.0,
        to: range.to.0,
        columns: count,
        provisional,
        finer,
        rows: names.iter().cloned().zip(rows).collect(),
        dimmed: names.into_iter().zip(dimmed).collect(),
        faults: faults.into_iter().collect(),
        lanes,
    })
}

fn segments(columns: &[Column], range: &StepRange, pixels: usize) -> Vec<Segment> {
    let replay = Replay::new(range.trace.clone());
    let mut segments = Vec::<Segment>::new();
    let mut before: Option<&Level> = None;
    for (number, column) in columns.iter().enumerate() {
        let step = range.part_start(number, columns.len());
        let changes = column.changes + u64::from(before != Some(&column.first));
        let was_busy = segments.last().is_some_and(|last| last.1 == Kind::Busy);
        before = Some(&column.last);
        // One change is drawn at its column's edge. With more, a value would go unseen.
        if changes > 1 {
            if !was_busy || segments.last().is_some_and(|last| last.3 != column.extent) {
                segments.push(Segment(step, Kind::Busy, String::new(), column.extent));
            }
        } else if changes == 1 || was_busy {
            segments.push(Segment::steady(step, &column.last, &replay));
        }
    }
    // Enough for a tip under the pointer, and more where there is room to draw it.
    let mut end = range.to.0 + 1;
    for Segment(start, _, text, _) in segments.iter_mut().rev() {
        let width = (end - start.0) as f64 / range.step_count() as f64 * pixels as f64;
        *text = shortened(std::mem::take(text), ROOM.max(width as usize / 5));
        end = start.0;
    }
    segments
}
