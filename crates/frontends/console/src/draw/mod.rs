//! Waveforms as text, one line for each signal, fitted to a width.

mod labels;
mod row;

use wavestep_expressions::{Level, Names, Signal, ThreadDepth, UNKNOWN};
use wavestep_model::text::harmless;
use wavestep_model::{Step, Value};
use wavestep_trace::Replay;
use wavestep_waveforms::{Bounds, Column, Result, STEPS_PLAYED_TO_PICK, StepRange, envelope, pick, select};

use self::labels::labels;
use self::row::{Canvas, Marks};
use crate::layout::{cut, cut_start, grouped, pad, width};
use crate::style::*;

const NAMED_BOUNDS: Bounds = Bounds { width: 100, depth: 2, signals: 2000, steps_played: 1_000_000 };
const NARROWEST: usize = 40;
const WIDEST_STEP: usize = 8;
/// How much of an object's content a row is given, in bytes.
const OBJECT_ROOM: usize = 40;
/// Over more steps than this, scopes open and close too often within a column for dimming to mean much.
const MOST_STEPS_DIMMED: u64 = 5_000;

/// Draws the signals that some patterns name, or those that change. `cursor` gives the frame in which
/// names are meant, and its step is marked.
pub fn draw(
    patterns: &[String],
    cursor: Option<(&mut Replay, ThreadDepth)>,
    range: &StepRange,
    columns: usize,
) -> Result<String> {
    let marked = cursor.as_ref().and_then(|(replay, _)| replay.step());
    let mut failure = None;
    let selection = if patterns.is_empty() {
        let picked = pick(range, cursor.map(|(replay, frame)| (&*replay, frame)), STEPS_PLAYED_TO_PICK)?;
        failure = picked.failure;
        picked.selection
    } else {
        select(patterns, cursor, range, NAMED_BOUNDS)?
    };
    // An object that has rows for its parts needs none of its own.
    let shown =
        selection.signals.iter().filter(|selected| !(selected.has_parts && selected.kinds.is_only_object()));
    let signals: Vec<Signal> = shown.map(|selected| selected.signal.clone().with_room(OBJECT_ROOM)).collect();

    let columns = columns.max(NARROWEST);
    let mut replay = Replay::new(range.trace.clone());
    let labels = labels(&signals, &Names::new(range.trace.catalog()), columns / 4);
    let name_width = labels.iter().map(|label| width(&label.name)).fold("step".len(), usize::max);
    let finals = final_values(&signals, failure.unwrap_or(range.to), range, &mut replay)?;
    let value_width = finals.iter().map(|text| width(text)).fold(8, usize::max).min(columns / 6);
    let room = columns - name_width - value_width - 3;
    let count = room.min(usize::try_from(range.step_count()).unwrap_or(room));
    let mut canvas =
        Canvas { cells_per_column: (room / count).min(WIDEST_STEP), marks: Marks::default(), replay };

    let lanes = Lanes::sample(&signals, range, count, &mut canvas.replay)?;
    let line = |name: &str, body: &str, value: &str| {
        format!("{} {body} {value}", pad(name, name_width)).trim_end().to_owned() + "\n"
    };
    let mut out =
        line(&paint(FAINT, pad("step", name_width)), &ruler(range, count, canvas.cells_per_column), "");
    if let Some(step) = marked.or(failure).filter(|&step| range.contains(step)) {
        let column = (0..count).rfind(|&column| range.part_start(column, count) <= step).unwrap_or(0);
        let mark = paint(if Some(step) == failure { FAULT } else { CURRENT }, "▼");
        out += &line("", &format!("{}{mark}", " ".repeat(column * canvas.cells_per_column)), "");
    }
    for (name, lane) in lanes.worth_showing(range, count) {
        out += &line(&paint(FAINT, pad(name, name_width)), &canvas.bus(lane, &[], FAINT), "");
    }
    let mut drawn = None;
    for (index, row) in envelope(&signals, range, count)?.iter().enumerate() {
        if patterns.is_empty() && row.iter().all(is_blank) {
            continue;
        }
        let (body, extent) = canvas.row(row, &lanes.out_of_scope[index]);
        let extent = extent.filter(|extent| width(extent) + width(&finals[index]) < value_width + 1);
        let value = cut(&finals[index], value_width + 1)
            + &extent.map(|extent| paint(FAINT, format!(" {extent}"))).unwrap_or_default();
        let heading = labels[index].heading.as_str();
        if drawn.replace(heading) != Some(heading) && !heading.is_empty() {
            out += &(paint(STRONG, cut_start(heading, columns)) + "\n");
        }
        out += &line(&labels[index].name, &body, &value);
    }
    let omissions = selection.omissions().map(|text| format!("{}; name a signal to see it", harmless(&text)));
    let empty = drawn.is_none().then(|| "no variable is written in this range".into());
    for note in [scale(range, count, failure), canvas.marks.legend()]
        .into_iter()
        .chain(omissions)
        .chain(empty)
        .filter(|note| !note.is_empty())
    {
        out.extend(wrap(&note, columns).into_iter().map(|piece| paint(FAINT, piece) + "\n"));
    }
    Ok(out)
}

/// A change within the column may be to a value and back.
fn is_blank(column: &Column) -> bool {
    column.changes == 0 && matches!(column.first, Level::Unassigned | Level::NotRunning)
}

/// A program that was stepped from outside ends unseen, so there an unknown value gives way to one from a
/// step or two before, with that step's number.
fn final_values(signals: &[Signal], at: Step, range: &StepRange, replay: &mut Replay) -> Result<Vec<String>> {
    let text = |signal: &Signal, replay: &mut Replay| -> Result<Option<String>> {
        let mut signal = signal.clone();
        signal.sample(replay)?;
        Ok(signal.level.text(replay))
    };
    replay.seek_step(at)?;
    let mut finals: Vec<String> =
        signals.iter().map(|signal| Ok(text(signal, replay)?.unwrap_or_default())).collect::<Result<_>>()?;
    let earlier = (range.from.0..at.0).rev().take(if replay.is_at_last_tick() { 2 } else { 0 });
    for step in earlier {
        for (signal, last) in signals.iter().zip(&mut finals).filter(|(_, last)| *last == UNKNOWN) {
            replay.seek_step(Step(step))?;
            if let Some(seen) = text(signal, replay)?.filter(|seen| seen != UNKNOWN) {
                *last = format!("at {step}: {seen}");
            }
        }
    }
    Ok(finals)
}

fn scale(range: &StepRange, count: usize, failure: Option<Step>) -> String {
    let steps = format!("steps {} to {}", grouped(range.from.0), grouped(range.to.0));
    let steps = match &range.test {
        Some(test) => format!("{}, {steps}", harmless(&test.name)),
        None => steps,
    };
    let right = match failure {
        Some(step) => format!("it fails at step {}; values there on the right", grouped(step.0)),
        None => "last values on the right".into(),
    };
    match range.step_count().div_ceil(count as u64) {
        1 => format!("{steps}; {right}"),
        each => format!("{steps}, about {} to a column; {right}", grouped(each)),
    }
}

fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if width(line) + 1 + width(word) <= columns => *line += &format!(" {word}"),
            _ => lines.push(cut(word, columns)),
        }
    }
    lines
}

/// Round step numbers, each starting at its own column.
fn ruler(range: &StepRange, count: usize, cells_per_column: usize) -> String {
    let label = |step: u64| {
        let units = [(1_000_000_000, "G"), (1_000_000, "M"), (1_000, "k")];
        let unit = units.into_iter().find(|&(size, _)| step >= size && step.is_multiple_of(size));
        unit.map_or(step.to_string(), |(size, letter)| format!("{}{letter}", step / size))
    };
    let cell = |step: u64| {
        (u128::from(step - range.from.0) * count as u128 / u128::from(range.step_count())) as usize
            * cells_per_column
    };
    let cells = (count * cells_per_column) as u64;
    let is_roomy = |&gap: &u64| {
        gap.saturating_mul(cells)
            >= range.step_count() * (label(range.to.0 / gap * gap).len() as u64 + 3).max(4)
    };
    let gap = (0..18)
        .flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)))
        .find(is_roomy)
        .unwrap_or(u64::MAX);
    let mut out = String::new();
    for step in (range.from.0.div_ceil(gap)..=range.to.0 / gap).map(|tick| tick * gap) {
        if (out.is_empty() || cell(step) > out.len()) && cell(step) + label(step).len() <= cells as usize + 4
        {
            out = pad(&out, cell(step)) + &label(step);
        }
    }
    paint(FAINT, out)
}

/// Where the program is at the first step of each column.
struct Lanes {
    functions: Vec<Column>,
    lines: Vec<Column>,
    /// For each signal, the columns in which its variable's block has ended.
    out_of_scope: Vec<Vec<bool>>,
}

impl Lanes {
    fn sample(signals: &[Signal], range: &StepRange, count: usize, replay: &mut Replay) -> Result<Self> {
        let mut lanes =
            Self { functions: Vec::new(), lines: Vec::new(), out_of_scope: vec![Vec::new(); signals.len()] };
        for step in (0..count).map(|column| range.part_start(column, count)) {
            replay.seek_step(step)?;
            let point =
                wavestep_expressions::ExecutionPoint::at(replay, ThreadDepth::innermost(replay).own(replay));
            let column =
                |value: Option<Value>| Column::steady(&value.map_or(Level::NotRunning, Level::Plain));
            lanes.functions.push(column(
                point.function.map(|name| Value::Symbol(name.rsplit('.').next().unwrap_or(&name).into())),
            ));
            lanes.lines.push(column(point.line.map(|line| Value::Long(line.into()))));
            if range.step_count() <= MOST_STEPS_DIMMED {
                for (signal, row) in signals.iter().zip(&mut lanes.out_of_scope) {
                    row.push(signal.is_out_of_scope(replay));
                }
            }
        }
        Ok(lanes)
    }

    fn worth_showing(&self, range: &StepRange, count: usize) -> Vec<(&'static str, &[Column])> {
        let has_calls = self.functions.iter().any(|column| column.first != self.functions[0].first);
        let is_roomy = range.step_count() == count as u64 && count <= 40;
        [has_calls.then_some(("in", &self.functions[..])), is_roomy.then_some(("line", &self.lines[..]))]
            .into_iter()
            .flatten()
            .collect()
    }
}
