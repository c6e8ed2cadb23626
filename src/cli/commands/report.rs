use std::io::{BufWriter, Write};
use std::path::PathBuf;

use serde_json::json;
use wavestep_console::{grouped, json_line};
use wavestep_files::{Inputs, Output};
use wavestep_model::text::harmless;
use wavestep_model::{Catalog, SourceId};
use wavestep_waveforms::export::write_whole;

use crate::cli::context::{Context, is_recording};
use crate::cli::failure::{Failure, Result, Status, note};
use crate::cli::outputs::check_all;
use crate::cli::program::ProgramOptions;

/// One long file name must not push every other line off the screen.
const WIDEST_PLACE: usize = 80;

/// Count a run's steps by function and by line, and write its coverage or its profile
#[derive(clap::Args)]
pub struct Report {
    /// A recording or a program
    run: Option<PathBuf>,

    /// Write the coverage to this file, as LCOV
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,

    /// Write the profile to this file, as JSON that speedscope opens
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    /// How many functions and lines to list
    #[arg(long, value_name = "N", default_value_t = 20, conflicts_with = "json")]
    limit: usize,

    /// Print one JSON object for each function, line and file
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    options: ProgramOptions,
}

impl Report {
    /// The file for the coverage and that for the profile.
    fn outputs(&self, inputs: &Inputs) -> Result<(Option<Output>, Option<Output>)> {
        let paths = || self.lcov.iter().chain(&self.profile);
        if let Some(path) = paths().find(|path| is_recording(path)) {
            return Err(format!("cannot write {}: that is a recording's name", path.display()).into());
        }
        let mut outputs = check_all(paths(), inputs)?;
        let profile = self.profile.as_ref().and_then(|_| outputs.pop());
        Ok((outputs.pop(), profile))
    }

    pub fn run(self, context: &Context) -> Result {
        let launch = context.launch(self.run.as_deref(), &self.options);
        if self.lcov.is_some() || self.profile.is_some() {
            context.refuse_ignored_narrowing(self.run.as_deref(), &self.options)?;
            let runs_one_test = context.language(&launch).is_ok_and(|language| language.tester().is_ok());
            if launch.test.is_some() && !runs_one_test {
                return Err("a report is of a whole run, so --test cannot narrow its file".to_owned().into());
            }
        }
        let mut inputs = context.inputs(&launch);
        self.outputs(&inputs)?;
        let trace = context.trace(self.run.as_deref(), &self.options)?;
        // Only now are all of its sources known.
        inputs.extend(trace.source_paths());
        let (lcov, profile) = self.outputs(&inputs)?;
        if trace.header().stops_only {
            return Err("this recording holds only a debugger's stops, so it has no steps to count"
                .to_owned()
                .into());
        }
        let report =
            wavestep_report::Report::of(trace.clone(), &context.interrupt)?.ok_or(Failure::Interrupted)?;
        if let Some(output) = &lcov {
            write_whole(output, |out| Ok(report.write_lcov(out)?))?;
        }
        if let Some(output) = &profile {
            write_whole(output, |out| Ok(report.write_speedscope(out)?))?;
        }
        let catalog = trace.catalog();
        let mut out = BufWriter::new(std::io::stdout().lock());
        if self.json {
            json(&report, catalog, &mut out)?;
        } else {
            functions(&report, catalog, trace.steps(), self.limit, &mut out)?;
            lines(&report, catalog, trace.steps(), self.limit, &mut out)?;
            coverage(&report, catalog, self.limit, &mut out)?;
        }
        out.flush()?;
        if catalog.dialect.sites_only_as_reached {
            note("this interpreter did not list its statements, so the lines that never ran are unknown");
        }
        Ok(Status::SUCCESS)
    }
}

type RunReport = wavestep_report::Report;

fn json(report: &RunReport, catalog: &Catalog, out: &mut impl Write) -> std::io::Result<()> {
    let functions = report.functions().into_iter().map(|(id, counts)| {
        json!({
            "kind": "function", "function": catalog[id].name, "file": catalog.source_of(id).name,
            "line": catalog[id].line, "calls": counts.calls, "steps": counts.steps, "total": counts.total,
        })
    });
    let lines = (report.lines().into_iter()).map(
        |(id, line, steps)| json!({"kind": "line", "file": catalog[id].name, "line": line, "steps": steps}),
    );
    let files = report.coverage().into_iter().map(|file| {
        let missed = if catalog.dialect.sites_only_as_reached { None } else { Some(file.missed) };
        json!({"kind": "file", "file": catalog[file.source].name, "ran": file.ran, "missed": missed})
    });
    functions.chain(lines).chain(files).try_for_each(|object| writeln!(out, "{}", json_line(&object)))
}

fn share(steps: u64, all: u64) -> String {
    format!("{:>13} {:>5.1}%", grouped(steps), 100.0 * steps as f64 / all.max(1) as f64)
}

fn rest(count: usize, limit: usize, out: &mut impl Write) -> std::io::Result<()> {
    if count > limit {
        writeln!(out, "{:>13}  and {} more; --limit shows them", "", grouped((count - limit) as u64))?;
    }
    writeln!(out)
}

fn functions(
    report: &RunReport,
    catalog: &Catalog,
    all: u64,
    limit: usize,
    out: &mut impl Write,
) -> std::io::Result<()> {
    writeln!(out, "{:>13} {:6} {:>13} {:6} {:>11}  function", "own steps", "", "with callees", "", "calls")?;
    let functions = report.functions();
    for &(id, counts) in functions.iter().take(limit) {
        let name =
            format!("{}  {}:{}", catalog[id].name, catalog.source_of(id).file_name(), catalog[id].line);
        let own = share(counts.steps, all);
        let total = share(counts.total, all);
        writeln!(out, "{own} {total} {:>11}  {}", grouped(counts.calls), harmless(&name))?;
    }
    rest(functions.len(), limit, out)
}

fn lines(
    report: &RunReport,
    catalog: &Catalog,
    all: u64,
    limit: usize,
    out: &mut impl Write,
) -> std::io::Result<()> {
    writeln!(out, "{:>13} {:6}  line", "steps", "")?;
    let lines = report.lines();
    let mut texts = std::collections::HashMap::new();
    let place = |&(source, line, _): &(SourceId, u32, u64)| format!("{}:{line}", catalog[source].file_name());
    let width =
        lines.iter().take(limit).map(|line| place(line).chars().count()).max().unwrap_or(0).min(WIDEST_PLACE);
    for entry @ &(source, line, steps) in lines.iter().take(limit) {
        let texts = texts.entry(source).or_insert_with(|| catalog[source].text().lines().collect::<Vec<_>>());
        let text = texts.get(line as usize - 1).map_or("", |text| text.trim());
        let row = format!("{}  {:width$}  {text:.80}", share(steps, all), place(entry));
        writeln!(out, "{}", harmless(row.trim_end()))?;
    }
    rest(lines.len(), limit, out)
}

fn coverage(
    report: &RunReport,
    catalog: &Catalog,
    limit: usize,
    out: &mut impl Write,
) -> std::io::Result<()> {
    for file in report.coverage() {
        let name = harmless(&catalog[file.source].name);
        let ran = file.ran;
        let missed: Vec<String> = file.missed.iter().take(limit).map(u32::to_string).collect();
        let more = if file.missed.len() > limit { ", …" } else { "" };
        match (catalog.dialect.sites_only_as_reached, file.missed.len()) {
            (true, _) => writeln!(out, "{name}: {ran} lines ran"),
            (_, 0) => writeln!(out, "{name}: {ran} of {ran} lines ran"),
            (_, count) => {
                writeln!(out, "{name}: {ran} of {} lines ran; not {}{more}", ran + count, missed.join(", "))
            }
        }?;
    }
    Ok(())
}
