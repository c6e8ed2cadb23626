//! Signals reduced to columns, for drawing. It is exact: every change in the range is counted.

use std::ops::ControlFlow;

use wavestep_expressions::{Level, Signal};
use wavestep_model::{Step, Value};
use wavestep_trace::Replay;

use crate::{Observer, Result, StepRange, Tracker, parallel};

/// What one signal does in the steps of one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its level at the column's first step and at its last.
    pub first: Level,
    pub last: Level,
    /// How many times it changes after the first step.
    pub changes: u64,
    /// The least and the greatest number that it holds. A boolean is 0 or 1.
    pub extent: Option<(f64, f64)>,
}

/// A level as a height in a plot.
#[inline]
pub fn number_of(level: &Level) -> Option<f64> {
    let Level::Plain(value) = level else { return None };
    let number = match *value {
        Value::Bool(truth) => truth.into(),
        Value::Int(number) => number.into(),
        Value::Long(number) => number as f64,
        Value::Float(number) => number.into(),
        Value::Double(number) => number,
        Value::Decimal(ref digits) => digits.parse().ok()?,
        _ => return None,
    };
    number.is_finite().then_some(number)
}

impl Column {
    pub fn steady(level: &Level) -> Self {
        Self {
            first: level.clone(),
            last: level.clone(),
            changes: 0,
            extent: number_of(level).map(|number| (number, number)),
        }
    }

    #[inline]
    fn widen(&mut self, extent: Option<(f64, f64)>) {
        let both = self.extent.zip(extent).map(|(own, other)| (own.0.min(other.0), own.1.max(other.1)));
        self.extent = both.or(self.extent).or(extent);
    }

    /// Takes in the steps that directly follow its own.
    fn join(&mut self, next: Self) {
        self.changes += next.changes + u64::from(self.last != next.first);
        self.widen(next.extent);
        self.last = next.last;
    }
}

/// For each signal, `count` columns of equal width. There must be no more columns than steps.
pub fn envelope(signals: &[Signal], range: &StepRange, count: usize) -> Result<Vec<Vec<Column>>> {
    let starts: Vec<Step> = (0..=count).map(|column| range.part_start(column, count)).collect();
    let column_of = |step: Step| starts.partition_point(|&start| start <= step) - 1;
    let reduce = |piece: &StepRange| {
        let first = column_of(piece.from);
        let last = column_of(piece.to);
        let mut reducer = Reducer { starts: &starts[first..], rows: vec![Vec::new(); signals.len()] };
        Tracker::run(signals.iter().cloned(), piece, &mut reducer)?;
        reducer.rows.iter_mut().for_each(|row| pad(row, last + 1 - first));
        Ok((first, reducer.rows))
    };
    let mut rows: Vec<Vec<Column>> = vec![Vec::new(); signals.len()];
    parallel::in_order(range, reduce, |(first, pieces)| {
        for (row, piece) in rows.iter_mut().zip(pieces) {
            let mut piece = piece.into_iter();
            if let Some(shared) = row.get_mut(first)
                && let Some(next) = piece.next()
            {
                shared.join(next);
            }
            row.extend(piece);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(rows)
}

/// Carries a row's last level on, until it has this many columns.
fn pad(row: &mut Vec<Column>, length: usize) {
    let steady = Column::steady(row.last().map_or(&Level::Unassigned, |column| &column.last));
    row.resize(length.max(row.len()), steady);
}

struct Reducer<'a> {
    starts: &'a [Step],
    rows: Vec<Vec<Column>>,
}

impl Observer for Reducer<'_> {
    #[inline]
    fn change(&mut self, step: Step, signal: usize, level: &Level, _: &mut Replay) -> Result<()> {
        let row = &mut self.rows[signal];
        if row.is_empty() || step >= self.starts[row.len()] {
            let column = self.starts.partition_point(|&start| start <= step) - 1;
            if row.is_empty() || step == self.starts[column] {
                pad(row, column);
                row.push(Column::steady(level));
                return Ok(());
            }
            pad(row, column + 1);
        }
        let last = row.len() - 1;
        row[last].changes += 1;
        row[last].last.clone_from(level);
        row[last].widen(number_of(level).map(|number| (number, number)));
        Ok(())
    }
}
