use std::io::Write;
use std::path::PathBuf;

use wavestep_console::{describe_comparison, json_line};
use wavestep_engine::{functions_named, span_named, spans};
use wavestep_trace::Trace;
use wavestep_waveforms::diff::{Comparison, Side, diff, diff_tests};

use crate::cli::context::{Context, is_recording};
use crate::cli::failure::{Result, Status};
use crate::cli::program::ProgramOptions;

/// Find where two runs, or two functions or tests of one run, first part ways
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("part").args(["scope", "test"]).multiple(true))]
pub struct Diff {
    /// A recording or a program
    #[arg(required_unless_present = "test")]
    run: Option<PathBuf>,

    /// Another, to compare it with
    #[arg(required_unless_present = "against")]
    other: Option<PathBuf>,

    /// Compare only the calls of this function
    #[arg(long, value_name = "FUNCTION")]
    scope: Option<String>,

    /// The function to compare those with, or the test to compare --test with [default: the same one, in the other run]
    #[arg(long, value_name = "NAME", requires = "part")]
    against: Option<String>,

    /// Compare only these variables; only * and ? are special
    #[arg(long, value_name = "GLOB")]
    signals: Vec<String>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    options: ProgramOptions,
}

impl Diff {
    pub fn run(mut self, context: &Context) -> Result {
        let runs = [self.run.clone(), self.other.clone().or(self.run.clone())];
        let has_recording = runs.iter().flatten().any(|run| is_recording(run));
        // Otherwise `--test` only tells two programs what to run.
        let compares_tests = self.scope.is_none() && (self.against.is_some() || has_recording);
        let test = self.options.test.clone().filter(|_| compares_tests);
        let own = test.clone().or(self.scope.clone());
        let names = own.map(|own| [own.clone(), self.against.clone().unwrap_or(own)]);

        let tests = names.as_ref().filter(|_| test.is_some());
        let mut trace = |side: usize| {
            let run = runs[side].as_deref();
            if let Some(tests) = tests {
                self.options.test = Some(tests[side].clone()).filter(|_| !run.is_some_and(is_recording));
            }
            context.trace(run, &self.options)
        };
        let left = trace(0)?;
        let is_one_run = self.other.is_none() && (has_recording || tests.is_none());
        let right = if is_one_run { left.clone() } else { trace(1)? };
        let traces = [left, right];

        let parts = names.as_ref().map(|names| names.each_ref().map(String::as_str));
        let comparison = match parts {
            Some(tests) if test.is_some() => self.compare_tests(&traces, tests, context)?,
            _ => self.compare_runs(&traces, parts, context)?,
        };
        let titles = match names {
            Some(names) if self.other.is_none() => names,
            _ => runs.map(|run| run.unwrap_or_default().display().to_string()),
        };
        let text =
            if self.json { json_line(&comparison) + "\n" } else { describe_comparison(&comparison, &titles) };
        anstream::stdout().write_all(text.as_bytes())?;
        Ok(comparison.same.map_or(Status::UNKNOWN, Status::of))
    }

    fn compare_tests(&self, traces: &[Trace; 2], names: [&str; 2], context: &Context) -> Result<Comparison> {
        let spans = [spans(&traces[0])?, spans(&traces[1])?];
        let left = (&traces[0], span_named(&spans[0], names[0])?);
        let right = (&traces[1], span_named(&spans[1], names[1])?);
        Ok(diff_tests([left, right], &self.signals, &context.interrupt)?)
    }

    fn compare_runs(
        &self,
        traces: &[Trace; 2],
        scopes: Option<[&str; 2]>,
        context: &Context,
    ) -> Result<Comparison> {
        let side = |index: usize| side(traces[index].clone(), scopes.map(|scopes| scopes[index]));
        let comparison = diff(&[side(0)?, side(1)?], &self.signals, &context.interrupt)?;
        // Two functions that are tests are meant to differ. The question is where the code that they call does.
        if let Some(names) = scopes.filter(|names| names[0] != names[1] && self.signals.is_empty())
            && comparison.same == Some(false)
            && let Ok(of_tests) = self.compare_tests(traces, names, context)
            && of_tests.same == Some(false)
        {
            return Ok(of_tests);
        }
        Ok(comparison)
    }
}

fn side(trace: Trace, function: Option<&str>) -> Result<Side> {
    Ok(Side { scope: function.map(|name| functions_named(name, trace.catalog())).transpose()?, trace })
}
