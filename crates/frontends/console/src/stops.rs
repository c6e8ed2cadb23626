//! Describes a stop: where it is, its source, and what has changed since the last.

use rustc_hash::FxHashMap;
use wavestep_engine::{Breakpoint, Cause, Stop};
use wavestep_expressions::{ExecutionPoint, Reader, StepRecord, ThreadDepth, UNKNOWN, visible};
use wavestep_model::{Moment, Owner, SourceId, Value, VariableId};

use crate::console::Result;
use crate::{Console, Reply, Sink, SourceLine, Stopped, VariableChange};

/// Lines of source on each side of the current one.
const CONTEXT: u32 = 1;
/// Past this many remembered values, those of ended calls would only pile up.
const MOST_REMEMBERED: usize = 10_000;

/// How each variable was last shown, by the call that it belongs to.
#[derive(Default)]
pub(crate) struct LastShown(FxHashMap<(Moment, VariableId), String>);

impl Console {
    /// Reports a stop, and then each display.
    pub(crate) fn report(&mut self, stop: &Stop, sink: &mut dyn Sink) -> Result {
        let frame = self.session.selected();
        let record = self.session.look(|replay, reads| StepRecord::at(replay, frame, reads))??;
        let mut stopped = Stopped {
            reason: stop.reason,
            returned: None,
            breakpoint: stop.breakpoint,
            exception: None,
            watch: None,
            changes: self.changes(&record, frame),
            excerpt: self.excerpt(frame),
            is_uncaught: false,
            has_other_threads: self.session.replay().threads().len() > 1,
            has_stayed: self.session.previous_stop() == self.session.replay().moment(),
            record,
        };
        match stop.cause.clone() {
            Some(Cause::Returned(value)) => stopped.returned = Some(self.format_value(&value)?),
            Some(Cause::Changed { path, before, now }) => {
                stopped.watch = Some(VariableChange { path, old: before, new: now })
            }
            Some(Cause::Thrown { exception, uncaught }) => {
                stopped.exception = Some(self.format_value(&exception)?.unwrap_or_else(|| UNKNOWN.into()));
                stopped.is_uncaught = uncaught;
            }
            None => {}
        }
        self.listed = None;
        sink.reply(Reply::Stopped(Box::new(stopped)));
        for (id, expression) in self.displays.clone() {
            sink.reply(self.display(id, expression));
        }
        Ok(())
    }

    pub(crate) fn format_value(&mut self, value: &Value) -> Result<Option<String>> {
        Ok(self.session.look(|replay, reads| Reader::new(replay, reads).format_known(value))??)
    }

    pub(crate) fn display(&mut self, id: u32, expression: String) -> Reply {
        let found = self.session.evaluate_recorded(&expression, self.session.selected());
        match found.map_err(Into::into).and_then(|found| self.format_value(&found.value)) {
            Ok(text) => Reply::Display { id, expression, text, error: None },
            Err(error) => Reply::Display { id, expression, text: None, error: Some(error.to_string()) },
        }
    }

    fn changes(&mut self, record: &StepRecord, frame: ThreadDepth) -> Vec<VariableChange> {
        let replay = self.session.replay();
        let shown = &mut self.shown.0;
        let called = replay.frame(frame.thread, frame.depth).map_or(Moment(0), |view| view.frame.called);
        if shown.len() > MOST_REMEMBERED {
            shown.retain(|&(call, _), _| call == called || call == Moment(0));
        }
        let change = |(variable, _)| {
            let declared: &wavestep_model::Variable = &replay.catalog()[variable];
            let new = record.vars.get(&declared.name)?.as_str().unwrap_or(UNKNOWN).to_owned();
            let call = if matches!(declared.owner, Owner::Local(_)) { called } else { Moment(0) };
            let old = shown.insert((call, variable), new.clone());
            (old.as_ref() != Some(&new)).then(|| VariableChange { path: declared.name.clone(), old, new })
        };
        // One that has changed matters more than one that has only come into view.
        let mut changes: Vec<VariableChange> =
            visible(replay, frame).into_iter().filter_map(change).collect();
        changes.sort_by_key(|change| change.old.is_none());
        changes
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
