//! Describes a stop: where it is, its source, and what has changed since the last.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use wavestep_engine::{Breakpoint, Cause, Reason, Stop};
use wavestep_expressions::{Describer, ExecutionPoint, Reader, StepRecord, ThreadDepth, UNKNOWN, visible};
use wavestep_model::{Cell, Moment, Owner, SourceId, Value, VariableId};

use crate::console::Result;
use crate::render::MOST_CHANGES;
use crate::{Compared, Console, Printed, Reply, Sink, SourceLine, Stopped, VariableChange, Vars};

/// Lines of source on each side of the current one.
const CONTEXT: u32 = 1;
/// Past this many remembered values, those of ended calls would only pile up.
const MOST_REMEMBERED: usize = 10_000;

/// Each variable's latest text and how that was shown, by the call that it belongs to.
#[derive(Default)]
pub(crate) struct LastShown(FxHashMap<(Moment, VariableId), (String, String)>);

impl Console {
    /// Reports a stop, and then each display.
    pub(crate) fn report(&mut self, stop: &Stop, sink: &mut dyn Sink) -> Result {
        let frame = self.session.selected();
        let record = self.session.look(|replay, reads| StepRecord::at(replay, frame, reads))??;
        // What the stop is about comes first, in case the variables use up the view's budget.
        let describer = &mut Describer::default();
        let subject = match &stop.cause {
            Some(Cause::Returned(value) | Cause::Thrown { exception: value, .. }) => {
                self.printed(value, describer)?
            }
            _ => Printed::default(),
        };
        let failed_test = self.session.failed_test()?;
        let mismatch = match failed_test.as_ref().and_then(|test| test.mismatch.as_ref()) {
            Some(mismatch) => Some(self.session.look(|replay, reads| {
                Compared::read(mismatch, &mut Reader::new(replay, reads), describer)
            })??),
            None => None,
        };
        let shown = self.described(visible(self.session.replay(), frame), describer)?;
        self.has_unproven_no |=
            stop.doubts.iter().any(|doubt| !doubt.is_type_error && Some(doubt.breakpoint) != stop.breakpoint);
        let mut stopped = Stopped {
            reason: stop.reason,
            returned: None,
            breakpoint: stop.breakpoint,
            exception: None,
            test: failed_test.map(|test| test.name.to_string()),
            mismatch,
            watch: None,
            changes: self.changes(&record, &shown, frame),
            shown,
            returned_shown: None,
            exception_shown: None,
            unknown: stop.doubts.clone(),
            excerpt: self.excerpt(frame),
            is_uncaught: false,
            has_other_threads: self.session.replay().threads().len() > 1,
            has_stayed: self.session.previous_stop() == self.session.replay().moment(),
            record,
        };
        match stop.cause.clone() {
            Some(Cause::Returned(_)) => {
                stopped.returned = Some(subject.text);
                stopped.returned_shown = subject.shown;
            }
            Some(Cause::Changed { path, before, now }) => {
                stopped.watch = Some(VariableChange { path, old: before, new: now })
            }
            Some(Cause::Thrown { uncaught, .. }) => {
                stopped.exception = Some(subject.text.unwrap_or_else(|| UNKNOWN.into()));
                stopped.exception_shown = subject.shown;
                stopped.is_uncaught = uncaught;
            }
            None => {}
        }
        self.listed = None;
        sink.reply(Reply::Stopped(Box::new(stopped)));
        if matches!(stop.reason, Reason::Pause | Reason::End) {
            self.tell_deadlocks(sink)?;
        }
        for (id, expression) in self.displays.clone() {
            sink.reply(self.display(id, expression));
        }
        Ok(())
    }

    pub(crate) fn format_value(&mut self, value: &Value) -> Result<Option<String>> {
        Ok(self.session.look(|replay, reads| Reader::new(replay, reads).format_known(value))??)
    }

    pub(crate) fn printed(&mut self, value: &Value, describer: &mut Describer) -> Result<Printed> {
        Ok(Printed { text: self.format_value(value)?, shown: self.shown(value, describer)?, reason: None })
    }

    fn shown(&mut self, value: &Value, describer: &mut Describer) -> Result<Option<String>> {
        let show = |replay: &mut _, reads: &mut _| {
            describer.show_if_described(&mut Reader::new(replay, reads), value, usize::MAX)
        };
        Ok(self.session.look(show)??)
    }

    /// Those of some variables that hold an object with a description of its own, as they are shown.
    pub(crate) fn described(
        &mut self,
        variables: Vec<(VariableId, Cell)>,
        describer: &mut Describer,
    ) -> Result<Vars> {
        let mut described = Vars::new();
        for (variable, cell) in variables {
            if let Some(text) = self.shown(&cell.value, describer)? {
                described.insert(self.session.replay().catalog()[variable].name.clone(), text.into());
            }
        }
        Ok(described)
    }

    /// What an expression came to. One that is unknown has a value all the same, and so is no error.
    pub(crate) fn answer(
        &mut self,
        expression: &str,
        value: wavestep_engine::Result<Value>,
    ) -> Result<Printed> {
        match value {
            Ok(value) => self.printed(&value, &mut Describer::default()),
            Err(error) => match self.session.why_unknown(expression, self.session.selected(), &error) {
                None => Err(error.into()),
                reason => Ok(Printed { reason, ..Printed::default() }),
            },
        }
    }

    pub(crate) fn display(&mut self, id: u32, expression: String) -> Reply {
        let found = self.session.evaluate_recorded(&expression, self.session.selected());
        match self.answer(&expression, found.map(|found| found.value)) {
            Ok(value) => Reply::Display { id, expression, value, error: None },
            Err(error) => {
                Reply::Display { id, expression, value: Printed::default(), error: Some(error.to_string()) }
            }
        }
    }

    fn changes(&mut self, record: &StepRecord, described: &Vars, frame: ThreadDepth) -> Vec<VariableChange> {
        let replay = self.session.replay();
        let shown = &mut self.shown.0;
        let called = replay.frame(frame.thread, frame.depth).map_or(Moment(0), |view| view.frame.called);
        if shown.len() > MOST_REMEMBERED {
            shown.retain(|&(call, _), _| call == called || call == Moment(0));
        }
        let mut changes = Vec::new();
        for (variable, cell) in visible(replay, frame) {
            let declared = &replay.catalog()[variable];
            let Some(new) = record.vars.get(&declared.name) else { continue };
            let new = new.as_str().unwrap_or(UNKNOWN).to_owned();
            let is_global = matches!(declared.owner, Owner::Global(_));
            let call = if is_global { Moment(0) } else { called };
            let readable =
                described.get(&declared.name).and_then(|text| text.as_str()).unwrap_or(&new).to_owned();
            let (old, old_readable) = shown.insert((call, variable), (new.clone(), readable.clone())).unzip();
            let is_new = old.is_none();
            let is_old_constant = is_new && declared.is_named_as_constant() && cell.written < called;
            if old != Some(new) && !is_old_constant {
                let importance = (is_global, is_new);
                let change = VariableChange { path: declared.name.clone(), old: old_readable, new: readable };
                changes.push((importance, cell.written, change));
            }
        }
        // Locals matter more than globals, and one that has changed more than one that has only come into view.
        // Where some must be left out, those that were written last stay.
        if changes.len() > MOST_CHANGES {
            let mut best_first: Vec<usize> = (0..changes.len()).collect();
            best_first.sort_by_key(|&index| (changes[index].0, Reverse(changes[index].1)));
            best_first[..MOST_CHANGES].sort_by_key(|&index| (changes[index].0, index));
            return best_first.into_iter().map(|index| changes[index].2.clone()).collect();
        }
        changes.sort_by_key(|&(importance, ..)| importance);
        changes.into_iter().map(|(.., change)| change).collect()
    }

    /// The source and line of a frame.
    pub(crate) fn position(&self, frame: ThreadDepth) -> Option<(SourceId, Option<u32>)> {
        let replay = self.session.replay();
        let function = replay.frame(frame.thread, frame.depth)?.frame.function;
        Some((replay.catalog()[function].source, ExecutionPoint::at(replay, frame).line))
    }

    pub(crate) fn excerpt(&self, frame: ThreadDepth) -> Vec<SourceLine> {
        let Some((source, Some(line))) = self.position(frame) else { return Vec::new() };
        self.lines(source, line.saturating_sub(CONTEXT), line.saturating_add(CONTEXT))
    }

    pub(crate) fn lines(&self, source: SourceId, first: u32, last: u32) -> Vec<SourceLine> {
        let current = self.position(self.session.selected());
        let bindings =
            || self.session.breakpoints().iter().filter(|known| known.enabled).filter_map(Breakpoint::bound);
        let numbered = (1..=last)
            .zip(self.session.replay().catalog()[source].text().lines())
            .skip_while(|&(line, _)| line < first);
        let describe = |(line, text): (u32, &str)| SourceLine {
            line,
            text: text.into(),
            current: current == Some((source, Some(line))),
            breakpoint: bindings().any(|binding| (binding.source, binding.line) == (source, line)),
        };
        numbered.map(describe).collect()
    }
}
