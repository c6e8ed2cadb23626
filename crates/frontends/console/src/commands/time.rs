//! The commands that look at the whole recording.

use std::path::Path;

use wavestep_engine::{functions_named, has_extension};
use wavestep_expressions::{Reads, Signal};
use wavestep_waveforms::export::{Exported, Format, Options, export};
use wavestep_waveforms::{History, HistoryEntry, StepRange, calls, history, require_calls};

use super::{number, required, split_keyword, split_outside_quotes};
use crate::console::{Error, Result};
use crate::{Console, Reply, Sink, draw};

const MOST_HELD: usize = 10_000;
const CALLS_LISTED: usize = 1000;

impl Console {
    pub(super) fn range(&self, from: Option<&str>, to: Option<&str>) -> Result<StepRange> {
        let whole = StepRange::whole(self.session.trace(), self.session.interrupt());
        Ok(whole.between(from.map(number).transpose()?, to.map(number).transpose()?)?)
    }

    pub(crate) fn history(&mut self, arguments: &str, sink: &mut dyn Sink) -> Result {
        // A query has a `from` of its own, and is no signal.
        let is_query = self.session.has_query(arguments);
        let (path, from) = if is_query { (arguments, None) } else { split_keyword(arguments, "from") };
        let mut replay = self.session.replay().clone();
        let frame = self.session.selected();
        let mut history = if is_query {
            self.session.evaluate_recorded(path, frame)?.written.ok_or_else(|| {
                Error::Refused("a query has no history; name a field of one of its rows".into())
            })?;
            History::default()
        } else {
            let names = self.session.names();
            let mut signal = Signal::named(required(path)?, names, &mut replay, Some(frame))?;
            if replay.trace().follows_objects()
                && let Some(tied) = signal.tied_to_owner(names, &mut replay, &mut Reads::default(), frame)?
            {
                signal = tied;
            }
            let range = self.range(from, None)?;
            if let Some(name) = wavestep_waveforms::elsewhere(&signal, &range)?.first() {
                return Err(Error::Refused(format!(
                    "only other threads write `{path}`; name one, as in `history {name}`"
                )));
            }
            history(signal, &range, MOST_HELD)?
        };
        if from.is_none() {
            self.add_lineage(path, &mut history, sink)?;
        }
        sink.reply(Reply::History { path: path.into(), history, growing: self.session.is_live() });
        Ok(())
    }

    /// Adds what a field was given in the records that it was copied from.
    fn add_lineage(&mut self, path: &str, history: &mut History, sink: &mut dyn Sink) -> Result {
        let (origins, has_more) = self.session.lineage(path)?;
        if has_more {
            sink.reply(Reply::Notice { text: "the oldest values of the stored record are not shown".into() });
        }
        for origin in origins {
            let note = origin.note.or(Some("in an earlier copy of the record"));
            let held = HistoryEntry { point: origin.point, value: Some(origin.value), note };
            if !history.values.iter().any(|known| known.point == held.point && known.value == held.value) {
                let index = history
                    .values
                    .iter()
                    .position(|known| known.note != note && known.point.step > held.point.step);
                history.values.insert(index.unwrap_or(history.values.len()), held);
            }
        }
        Ok(())
    }

    pub(crate) fn calls(&mut self, arguments: &str, sink: &mut dyn Sink) -> Result {
        let (rest, from) = split_keyword(arguments, "from");
        let (function, condition) = split_keyword(rest, "if");
        let function = required(function)?.trim_end_matches("()");
        require_calls(self.session.trace())?;
        let functions = functions_named(function, self.session.names().catalog()).map_err(Error::Refused)?;
        let calls = calls(&functions, condition, &self.range(from, None)?, CALLS_LISTED)?;
        self.has_unproven_no |= calls.calls.is_empty() && calls.unknown.is_some();
        sink.reply(Reply::Calls { question: rest.into(), calls, growing: self.session.is_live() });
        Ok(())
    }

    pub(crate) fn show(&mut self, arguments: &str, sink: &mut dyn Sink) -> Result {
        let (rest, to) = split_keyword(arguments, "to");
        let (whole, from) = split_keyword(rest, "from");
        let mut rest = whole;
        let mut patterns = Vec::new();
        while !rest.is_empty() {
            let (pattern, after) =
                split_outside_quotes(rest, |_, rest| rest.starts_with(' ')).unwrap_or((rest, ""));
            patterns.push(pattern.to_owned());
            rest = after.trim_start();
        }
        let mut replay = self.session.replay().clone();
        let frame = self.session.selected();
        let mut range = self.range(from, to)?;
        if arguments.is_empty()
            && let Some(test) = range.of_test_at(&replay)?
        {
            range = test;
        }
        let mut draw =
            |patterns: &[String]| draw(patterns, Some((&mut replay, frame)), &range, sink.columns());
        let text = match draw(&patterns) {
            // What is no list of signals may be one expression with spaces in it.
            Err(error) if patterns.len() > 1 => draw(&[whole.to_owned()]).map_err(|_| error)?,
            drawn => drawn?,
        };
        sink.reply(Reply::Waves { text });
        Ok(())
    }

    pub(crate) fn save(&mut self, file: &str, sink: &mut dyn Sink) -> Result {
        let path = Path::new(required(file)?.trim_matches('"'));
        let format = Format::of(path);
        if format.is_none() && !has_extension(path, &["wst"]) {
            return Err(Error::Refused(
                "the file's name must end in .wst, .vcd, .fst, .csv or .jsonl".into(),
            ));
        }
        let output = self
            .session
            .inputs()
            .named_output(path)
            .map_err(|refusal| Error::Refused(refusal.to_string()))?;
        let exported = match format {
            Some(format) => export(&self.range(None, None)?, format, &output, &Options::default())?,
            None => self.session.save(&output).map(|()| Exported::default())?,
        };
        let omissions: String =
            exported.omissions.iter().chain(&exported.kept).map(|text| format!("; {text}")).collect();
        sink.reply(Reply::Done {
            text: format!("Saved {} steps to {}{omissions}.", self.session.trace().steps(), path.display()),
        });
        Ok(())
    }
}
