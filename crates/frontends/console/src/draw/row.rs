//! One signal's line: a bit, a bus with its values written in, or a plot where those would not fit.

use anstyle::Style;
use wavestep_expressions::Level;
use wavestep_model::{Value, text::push_float};
use wavestep_trace::Replay;
use wavestep_waveforms::{Column, number_of};

use crate::layout::{cut, width};
use crate::style::*;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub struct Canvas {
    pub cells_per_column: usize,
    pub marks: Marks,
    pub replay: Replay,
}

/// Which signs have been drawn, so that the legend explains only those.
#[derive(Default)]
pub struct Marks {
    unassigned: bool,
    returned: bool,
    unknown: bool,
    busy: bool,
    plot: bool,
}

impl Marks {
    pub fn legend(&self) -> String {
        let meanings = [
            (self.unassigned, "x not assigned"),
            (self.returned, "z function returned"),
            (self.unknown, "? unknown"),
            (self.busy, "▒ several changes"),
            (self.plot, "▁▄█ greatest value in the column"),
        ];
        meanings
            .into_iter()
            .filter(|&(drawn, _)| drawn)
            .map(|(_, meaning)| meaning)
            .collect::<Vec<_>>()
            .join("; ")
    }
}

/// Columns over which a signal holds still, after changing in the first.
struct Segment<'a> {
    start: usize,
    length: usize,
    level: &'a Level,
    /// How many times it changed on the way in.
    changes: u64,
}

fn segments(row: &[Column]) -> Vec<Segment<'_>> {
    let mut segments: Vec<Segment> = Vec::new();
    for (start, column) in row.iter().enumerate() {
        let changes = column.changes + u64::from(start > 0 && row[start - 1].last != column.first);
        match segments.last_mut() {
            Some(last) if changes == 0 => last.length += 1,
            _ => segments.push(Segment { start, length: 1, level: &column.last, changes }),
        }
    }
    segments
}

/// Styled text, with a style's codes written only where it changes.
#[derive(Default)]
struct Painted(Vec<(Style, String)>);

impl Painted {
    fn push(&mut self, style: Style, text: &str) {
        match self.0.last_mut() {
            Some((last, run)) if *last == style => run.push_str(text),
            _ => self.0.push((style, text.into())),
        }
    }

    fn finish(self) -> String {
        self.0.into_iter().map(|(style, run)| paint(style, run)).collect()
    }
}

impl Canvas {
    /// The line, and for a plot its least and greatest value.
    pub fn row(&mut self, row: &[Column], out_of_scope: &[bool]) -> (String, Option<String>) {
        let levels =
            || row.iter().flat_map(|column| [&column.first, &column.last]).filter(|level| has_value(level));
        let extent =
            row.iter().filter_map(|column| column.extent).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let is_bit =
            levels().next().is_some() && levels().all(|level| matches!(level, Level::Plain(Value::Bool(_))));
        match extent {
            Some(_) if is_bit => (self.plot(row, out_of_scope, None), None),
            Some((least, greatest))
                if least < greatest
                    && levels().all(|level| number_of(level).is_some())
                    && self.is_crowded(row) =>
            {
                self.marks.plot = true;
                (
                    self.plot(row, out_of_scope, extent),
                    Some(format!("{}‥{}", self.number(least), self.number(greatest))),
                )
            }
            _ => (self.bus(row, out_of_scope, WAVE), None),
        }
    }

    fn number(&self, number: f64) -> String {
        let mut text = String::new();
        push_float(&mut text, number, Default::default());
        text.strip_suffix(".0").unwrap_or(&text).into()
    }

    /// A whole float is written without its `.0`, to save room.
    fn label(&self, level: &Level) -> String {
        let text = level.text(&self.replay).unwrap_or_default();
        if number_of(level).is_some() { text.strip_suffix(".0").unwrap_or(&text).into() } else { text }
    }

    /// Whether too many of a row's values would have no room to be written.
    fn is_crowded(&self, row: &[Column]) -> bool {
        let held: Vec<Segment> = segments(row)
            .into_iter()
            .filter(|segment| has_value(segment.level) || segment.changes > 1)
            .collect();
        let is_cramped = |segment: &&Segment| {
            segment.changes > 1 || width(&self.label(segment.level)) >= segment.length * self.cells_per_column
        };
        let cramped: usize = held.iter().filter(is_cramped).map(|segment| segment.length).sum();
        cramped >= 4 && cramped * 3 > held.iter().map(|segment| segment.length).sum()
    }

    /// The sign that starts a stretch with no value, and the one that carries it on.
    fn missing(&mut self, level: &Level) -> (&'static str, &'static str) {
        let (mark, signs) = match level {
            Level::NotRunning => (&mut self.marks.returned, ("z", " ")),
            Level::Unknown => (&mut self.marks.unknown, ("?", "?")),
            _ => (&mut self.marks.unassigned, ("x", "·")),
        };
        *mark = true;
        signs
    }

    pub fn bus(&mut self, row: &[Column], out_of_scope: &[bool], style: Style) -> String {
        let mut out = Painted::default();
        for Segment { start, length, level, changes } in segments(row) {
            let mut room = length * self.cells_per_column;
            let style_at =
                |cell: usize| if out_of_scope.get(cell) == Some(&true) { style.dimmed() } else { style };
            if changes > 1 || (changes == 1 && has_value(level)) {
                self.marks.busy |= changes > 1;
                out.push(style_at(start), if changes > 1 { "▒" } else { "│" });
                room -= 1;
            }
            if !has_value(level) {
                let (first, rest) = self.missing(level);
                out.push(
                    MISSING,
                    &std::iter::once(first).chain(std::iter::repeat(rest)).take(room).collect::<String>(),
                );
                continue;
            }
            let label = self.label(level);
            // Part of a number would read as another number.
            let label = if number_of(level).is_some() && width(&label) > room {
                cut("…", room)
            } else {
                cut(&label, room)
            };
            out.push(if style == WAVE && style_at(start) == style { PLAIN } else { style_at(start) }, &label);
            let end = (start + length) * self.cells_per_column;
            (end - (room - width(&label))..end)
                .for_each(|cell| out.push(style_at(cell / self.cells_per_column), "─"));
        }
        out.finish()
    }

    /// Bars between the two ends of `extent`, or with none the two levels of a bit.
    fn plot(&mut self, row: &[Column], out_of_scope: &[bool], extent: Option<(f64, f64)>) -> String {
        let mut out = Painted::default();
        let mut missing_before = None;
        for (index, column) in row.iter().enumerate() {
            let Some((least, greatest)) = column.extent else {
                let (first, rest) = self.missing(&column.last);
                out.push(MISSING, if missing_before.replace(first) == Some(first) { rest } else { first });
                out.push(MISSING, &rest.repeat(self.cells_per_column - 1));
                continue;
            };
            missing_before = None;
            let is_busy = extent.is_none() && least < greatest && column.changes > 1;
            self.marks.busy |= is_busy;
            let (low, high) = extent.unwrap_or((0.0, 1.0));
            let height = ((greatest / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0) * 7.0).round() as usize;
            let bar = if is_busy { '▒' } else { BARS[height.min(7)] };
            let style = if out_of_scope.get(index) == Some(&true) { WAVE.dimmed() } else { WAVE };
            out.push(style, &bar.to_string().repeat(self.cells_per_column));
        }
        out.finish()
    }
}

fn has_value(level: &Level) -> bool {
    matches!(level, Level::Plain(_) | Level::Object(..))
}
