use std::io::{BufWriter, Write};
use std::path::PathBuf;

use wavestep_console::{Reply, columns};
use wavestep_engine::functions_named;
use wavestep_waveforms::calls;

use crate::cli::context::Context;
use crate::cli::failure::{Result, Status, note};
use crate::cli::program::ProgramOptions;
use crate::cli::steps::StepOptions;

/// List a function's calls, with their arguments and results
#[derive(clap::Args)]
#[command(override_usage = "wavestep calls [OPTIONS] <RUN> <FUNCTION>")]
pub struct Calls {
    /// A recording or a program
    run: Option<PathBuf>,

    /// Its whole name, or the last parts of that
    function: Option<String>,

    /// List only the calls that meet this, such as 'n > 2 && result < 0'
    #[arg(long = "if", value_name = "CONDITION")]
    condition: Option<String>,

    /// Stop after this many
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    steps: StepOptions,

    #[command(flatten)]
    options: ProgramOptions,
}

impl Calls {
    pub fn run(mut self, context: &Context) -> Result {
        // A command after `--` is the run, and the one word before it is then the function.
        if self.function.is_none() && !self.options.arguments.is_empty() {
            self.function = self.run.take().map(|word| word.to_string_lossy().into());
        }
        let function = self
            .function
            .ok_or_else(|| "give a run and a function, such as: calls run.wst parse".to_owned())?;
        let range = self.steps.range(self.run.as_deref(), &self.options, context)?;
        let functions = functions_named(function.trim_end_matches("()"), range.trace.catalog())?;
        let mut calls = calls(&functions, self.condition.as_deref(), &range, self.limit as usize)?;
        let status = match (calls.calls.is_empty(), &calls.unknown) {
            (true, Some(_)) => Status::UNKNOWN,
            (is_empty, _) => Status::of(!is_empty),
        };
        // The debugger's way to go on is not this command's.
        let more_from = if self.json { None } else { calls.more_from.take() };
        let reply = Reply::Calls { question: function, calls, growing: false };
        let mut out = BufWriter::new(anstream::stdout().lock());
        if self.json {
            writeln!(out, "{}", reply.json())?;
        } else {
            write!(out, "{}", reply.text(columns()))?;
        }
        out.flush()?;
        if let Some(step) = more_from {
            note(format!("there are more: give --from {step}, or a larger --limit"));
        }
        Ok(status)
    }
}
