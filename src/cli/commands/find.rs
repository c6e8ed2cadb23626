use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use serde_json::json;
use wavestep_console::json_line;
use wavestep_engine::{Location, functions_named};
use wavestep_expressions::{Doubt, Reads, StepRecord, ThreadDepth, UNKNOWN};
use wavestep_model::text::harmless;
use wavestep_model::{Catalog, SiteId};
use wavestep_trace::Replay;
use wavestep_waveforms::{CUT_SHORT_REASON, Matches, Search};

use crate::cli::context::Context;
use crate::cli::failure::{Result, Status, note};
use crate::cli::program::ProgramOptions;
use crate::cli::steps::StepOptions;

/// List the steps at which a condition turns true
#[derive(clap::Args)]
#[command(override_usage = "wavestep find [OPTIONS] <RUN> <CONDITION>")]
pub struct Find {
    /// A recording or a program
    run: Option<PathBuf>,

    /// Such as 'needSwap && arr[j + 1] == 1'; changed(x) and old(x) look a step back
    condition: Option<String>,

    /// List every step at which it holds
    #[arg(long)]
    all: bool,

    /// Search only the steps of this function
    #[arg(long = "in", value_name = "FUNCTION")]
    function: Option<String>,

    /// Search only the steps of this line, and list each at which it holds
    #[arg(long, value_name = "FILE:LINE")]
    at: Option<String>,

    /// Stop after this many
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,

    /// Print one JSON object for each match
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    steps: StepOptions,

    #[command(flatten)]
    options: ProgramOptions,
}

impl Find {
    pub fn run(mut self, context: &Context) -> Result {
        // A command after `--` is the run, and the one word before it is then the condition.
        let is_command = !self.options.arguments.is_empty();
        let condition = self
            .condition
            .take()
            .or_else(|| Some(self.run.take_if(|_| is_command)?.to_string_lossy().into()));
        let condition = condition
            .ok_or_else(|| "give a run and a condition, such as: find run.wst 'i == 3'".to_owned())?;
        let range = self.steps.range(self.run.as_deref(), &self.options, context)?;
        let mut replay = Replay::new(range.trace.clone());
        let catalog = range.trace.catalog();
        let functions = self.function.as_deref().map(|name| functions_named(name, catalog)).transpose()?;
        let sites = self.at.as_deref().map(|at| sites_at(at, catalog)).transpose()?;
        let is_searched = |site: SiteId| {
            functions.as_ref().is_none_or(|functions| functions.contains(&catalog[site].function))
                && sites.as_ref().is_none_or(|sites| sites.contains(&site))
        };
        let search = Search::new(
            &condition,
            &replay,
            (functions.is_some() || sites.is_some()).then_some(&is_searched),
        )?;
        if let Some(caveat) = search.caveat() {
            note(caveat);
        }
        let mut out = BufWriter::new(std::io::stdout().lock());
        let mut count = 0;
        let named = search.variable_names(catalog);
        let mut latest = None;
        let searched = search.run(
            &range,
            if self.all || self.at.is_some() { Matches::All } else { Matches::Onsets },
            |step| {
                range.check_interrupt()?;
                replay.seek_step(step)?;
                let frame = ThreadDepth::innermost(&replay);
                let record = StepRecord::at(&mut replay, frame, &mut Reads::default())?;
                if !self.json {
                    writeln!(out, "{}", describe(&record, &named))?;
                } else if let Some(earlier) = latest.replace(record) {
                    writeln!(out, "{}", json_line(&earlier))?;
                }
                count += 1;
                Ok(if Some(count) == self.limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            },
        );
        let unknown = searched.as_ref().ok().and_then(Option::as_ref);
        if self.json && (latest.is_some() || unknown.is_some()) {
            // The last line says where it could not tell, and says only that if nothing matches.
            let mut line = latest.map_or(json!({}), |record| json!(record));
            if let Some(doubt) = unknown {
                line["unknown"] = json!(doubt);
            }
            writeln!(out, "{}", json_line(&line))?;
        }
        out.flush()?;
        Ok(conclude(count, searched?))
    }
}

fn conclude(matches: u64, doubt: Option<Doubt>) -> Status {
    match doubt {
        None if matches == 0 => note("the condition is never true"),
        Some(doubt) if matches == 0 => {
            note(format!("no match was found, but the search could not tell {doubt}"));
            return Status::UNKNOWN;
        }
        // That the recording is cut short was said as it was opened.
        Some(doubt) if doubt.reason != CUT_SHORT_REASON => {
            note(format!("there may be other matches: the search could not tell {doubt}"))
        }
        _ => {}
    }
    Status::of(matches > 0)
}

fn sites_at(at: &str, catalog: &Catalog) -> Result<Vec<SiteId>> {
    let own = catalog.functions().iter().find(|function| !function.library);
    let location = Location::parse(at, own.map(|function| catalog[function.source].name.as_str()))?;
    let Location::Line { line, .. } = location else {
        return Err(format!("--at takes FILE:LINE; for a function, write --in {at}").into());
    };
    let binding = location.bind(catalog, false)?;
    if binding.line != line {
        note(format!("line {line} has no statement, so line {} is searched", binding.line));
    }
    Ok(binding.sites)
}

/// The place, and the variables that the condition names.
fn describe(record: &StepRecord, named: &[String]) -> String {
    let point = &record.point;
    let values = record.vars.iter().filter(|(name, _)| named.contains(name));
    let values: Vec<String> =
        values.map(|(name, value)| format!("{name} = {}", value.as_str().unwrap_or(UNKNOWN))).collect();
    let step = point.step.map(|step| format!("step {step}"));
    let parts = [step, Some(point.position()), point.function.clone(), Some(values.join(", "))];
    harmless(parts.into_iter().flatten().collect::<Vec<_>>().join("  ").trim_end()).into()
}
