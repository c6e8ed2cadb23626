//! The formats with one row for each step: CSV and JSON Lines.

use std::borrow::Cow;
use std::io::Write;

use wavestep_expressions::{ExecutionPoint, Level, Reads, StepRecord, ThreadDepth};
use wavestep_model::Step;
use wavestep_model::text::harmless;
use wavestep_trace::Replay;

use crate::{Observer, Result, Selection, StepRange, Tracker};

/// Calls `row` at every step with each signal's level and its text.
struct Rows<F> {
    levels: Vec<(Level, Option<String>)>,
    row: F,
}

impl<F: FnMut(&mut Replay, &[(Level, Option<String>)]) -> Result<()>> Observer for Rows<F> {
    fn wants_every_step(&self) -> bool {
        true
    }

    fn change(&mut self, _: Step, signal: usize, level: &Level, replay: &mut Replay) -> Result<()> {
        self.levels[signal] = (level.clone(), level.text(replay));
        Ok(())
    }

    fn step(&mut self, _: Step, replay: &mut Replay) -> Result<Vec<wavestep_expressions::Signal>> {
        (self.row)(replay, &self.levels).map(|()| Vec::new())
    }
}

fn rows(
    selection: &Selection,
    range: &StepRange,
    row: impl FnMut(&mut Replay, &[(Level, Option<String>)]) -> Result<()>,
) -> Result<()> {
    let mut rows = Rows { levels: vec![(Level::Unassigned, None); selection.signals.len()], row };
    Tracker::run(selection.signals.iter().map(|selected| selected.signal.clone()), range, &mut rows)
}

fn json_line(record: &StepRecord, out: &mut dyn Write) -> Result<()> {
    let line = serde_json::to_string(record).map_err(std::io::Error::from)?;
    // JSON leaves the controls past ASCII as they are.
    Ok(writeln!(
        out,
        "{}",
        if line.is_ascii() && !line.contains('\x7f') { line.as_str().into() } else { harmless(&line) }
    )?)
}

pub fn visible_variables(range: &StepRange, out: &mut dyn Write) -> Result<()> {
    rows(&Selection::default(), range, |replay, _| {
        json_line(&StepRecord::at(replay, ThreadDepth::innermost(replay), &mut Reads::default())?, out)
    })
}

pub fn json_lines(selection: &Selection, range: &StepRange, out: &mut dyn Write) -> Result<()> {
    rows(selection, range, |replay, levels| {
        let vars = selection.signals.iter().zip(levels).filter_map(|(selected, (level, text))| {
            let text = text.clone()?;
            let value = if *level == Level::Unknown { None } else { Some(text) };
            Some((selected.signal.name().into(), value.into()))
        });
        json_line(
            &StepRecord {
                point: ExecutionPoint::at(replay, ThreadDepth::innermost(replay)),
                vars: vars.collect(),
            },
            out,
        )
    })
}

pub fn csv(selection: &Selection, range: &StepRange, out: &mut dyn Write) -> Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let mut write = |cells: &mut dyn Iterator<Item = &str>| {
        table.write_record(cells.map(|cell| inert(cell).into_owned())).map_err(std::io::Error::from)
    };
    let names = selection.signals.iter().map(|selected| selected.signal.name());
    write(&mut ["step", "thread", "file", "line", "function"].into_iter().chain(names))?;
    rows(selection, range, |replay, levels| {
        let ExecutionPoint { step, thread, file, line, function, .. } =
            ExecutionPoint::at(replay, ThreadDepth::innermost(replay));
        let point = [
            step.map(|step| step.to_string()),
            Some(thread),
            file,
            line.map(|line| line.to_string()),
            function,
        ];
        let values = levels.iter().map(|(level, text)| {
            text.as_deref().unwrap_or(if *level == Level::NotRunning { "z" } else { "x" })
        });
        Ok(write(&mut point.iter().map(|cell| cell.as_deref().unwrap_or_default()).chain(values))?)
    })?;
    Ok(table.flush()?)
}

/// A cell that a spreadsheet will not take for a formula.
fn inert(cell: &str) -> Cow<'_, str> {
    let cell = harmless(cell);
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) && !cell.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{cell}").into() } else { cell }
}
