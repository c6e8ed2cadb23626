use std::io::Write;
use std::path::{Path, PathBuf};

use wavestep_console::{describe_comparison, json_line};
use wavestep_engine::functions_named;
use wavestep_trace::Trace;
use wavestep_waveforms::diff::{Side, diff};

use crate::cli::context::Context;
use crate::cli::failure::{Result, Status};
use crate::cli::program::ProgramOptions;

/// Find where two runs, or two functions of one run, first part ways
#[derive(clap::Args)]
pub struct Diff {
    /// A recording or a program
    run: PathBuf,

    /// Another, to compare it with
    #[arg(required_unless_present = "against")]
    other: Option<PathBuf>,

    /// Compare only the calls of this function
    #[arg(long, value_name = "FUNCTION")]
    scope: Option<String>,

    /// The function to compare those with [default: the same one, in the other run]
    #[arg(long, value_name = "FUNCTION", requires = "scope")]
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
    pub fn run(self, context: &Context) -> Result {
        let left = context.trace(Some(&self.run), &self.options)?;
        let right = self
            .other
            .as_deref()
            .map_or(Ok(left.clone()), |other| context.trace(Some(other), &self.options))?;
        let scope = self.scope.as_deref();
        let against = self.against.as_deref().or(self.scope.as_deref());
        let comparison =
            diff(&[side(left, scope)?, side(right, against)?], &self.signals, &context.interrupt)?;
        let title = |run: &Path, function: Option<&str>| match (function, &self.other) {
            (Some(function), None) => function.to_owned(),
            _ => run.display().to_string(),
        };
        let titles = [title(&self.run, scope), title(self.other.as_deref().unwrap_or(&self.run), against)];
        let text =
            if self.json { json_line(&comparison) + "\n" } else { describe_comparison(&comparison, &titles) };
        anstream::stdout().write_all(text.as_bytes())?;
        Ok(comparison.same.map_or(Status::UNKNOWN, Status::of))
    }
}

fn side(trace: Trace, function: Option<&str>) -> Result<Side> {
    Ok(Side { scope: function.map(|name| functions_named(name, trace.catalog())).transpose()?, trace })
}
