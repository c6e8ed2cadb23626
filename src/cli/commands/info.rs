use std::io::Write;
use std::path::PathBuf;

use indicatif::HumanBytes;
use serde_json::json;
use wavestep_console::{Compared, grouped, json_line};
use wavestep_engine::{Span, spans};
use wavestep_expressions::{Describer, Reader, Reads, thread_labels};
use wavestep_model::text::harmless;
use wavestep_model::{Ending, Outcome};
use wavestep_trace::{Cut, Replay};

use crate::cli::context::Context;
use crate::cli::failure::{Result, Status};
use crate::cli::program::ProgramOptions;

/// A long list is cut after this many, unless it is JSON.
const MOST_LISTED: usize = 12;

/// Say what a recording holds, and test every checksum in it
#[derive(clap::Args)]
pub struct Info {
    /// A recording or a program
    run: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Show the recorded command with its arguments, which may hold a password
    #[arg(long)]
    command_line: bool,

    #[command(flatten)]
    options: ProgramOptions,
}

impl Info {
    pub fn run(self, context: &Context) -> Result {
        let trace = context.trace(self.run.as_deref(), &self.options)?;
        trace.verify()?;
        let header = trace.header();
        let catalog = trace.catalog();
        let spans = spans(&trace)?;
        let threads: Vec<String> = thread_labels(&Replay::new(trace.clone()))?.into_values().collect();
        let sources: Vec<String> = catalog.sources().iter().map(|source| source.name.clone()).collect();
        let program = if self.command_line { header.program.clone() } else { trace.title() };
        let mut out = std::io::stdout().lock();
        if self.json {
            let mut replay = Replay::new(trace.clone());
            let tests = spans.iter().map(|span| test_json(span, &mut replay)).collect::<Result<Vec<_>>>()?;
            let info = json!({
                "language": header.dialect.language, "steps": trace.steps(), "bytes": trace.bytes(),
                "complete": trace.ending().is_some(), "format": trace.format_version(), "program": program,
                "ending": trace.ending(), "threads": threads, "sources": sources, "tests": tests,
                "dropped_steps": trace.cut().map_or(0, |cut| cut.steps),
            });
            writeln!(out, "{}", json_line(&info))?;
            return Ok(Status::SUCCESS);
        }
        let ending = match trace.ending() {
            None => "incomplete: the file was cut short".into(),
            Some(Ending::Stopped { reason }) => format!("closed early: {reason}"),
            Some(Ending::Exited { code, message: None }) => format!("exited with status {code}"),
            Some(Ending::Exited { code, message: Some(message) }) => {
                format!("failed with status {code}: {message}")
            }
        };
        let having = |outcome| {
            spans.iter().filter(move |span| span.outcome == Some(outcome)).map(|span| span.name.to_string())
        };
        let dropped = |cut: Cut| format!("all before step {} of the run", grouped(cut.steps));
        let rows = [
            ("program", program),
            ("language", header.dialect.language.clone()),
            (if header.stops_only { "stops" } else { "steps" }, grouped(trace.steps())),
            ("dropped", trace.cut().map(dropped).unwrap_or_default()),
            ("size", format!("{}, in format {}", HumanBytes(trace.bytes()), trace.format_version())),
            ("ending", ending),
            ("threads", list(threads)),
            ("sources", list(sources)),
            ("passed", list(having(Outcome::Pass).collect())),
            ("failed", list(having(Outcome::Fail).collect())),
        ];
        for (name, value) in rows.iter().filter(|(_, value)| !value.is_empty()) {
            writeln!(out, "{name:9} {}", harmless(value))?;
        }
        Ok(Status::SUCCESS)
    }
}

fn test_json(span: &Span, replay: &mut Replay) -> Result<serde_json::Value> {
    let steps = span.steps.end.0 - span.steps.start.0;
    let mut test =
        json!({"name": *span.name, "outcome": span.outcome, "from": span.steps.start, "steps": steps});
    if let Some(mismatch) = &span.mismatch
        && !replay.trace().is_dropped(span.focus)
    {
        replay.seek(span.focus)?;
        let mut reads = Reads::default();
        let mut reader = Reader::new(replay, &mut reads);
        test["mismatch"] = json!(Compared::read(mismatch, &mut reader, &mut Describer::default())?);
    }
    Ok(test)
}

fn list(mut items: Vec<String>) -> String {
    if items.len() > MOST_LISTED {
        let rest = items.len() - MOST_LISTED;
        items.splice(MOST_LISTED.., [format!("and {rest} more")]);
    }
    items.join(", ")
}
