use std::path::PathBuf;

use crate::cli::context::Context;
use crate::cli::failure::{Result, Status};
use crate::cli::outputs::{Outputs, SignalOptions};
use crate::cli::program::ProgramOptions;
use crate::cli::steps::StepOptions;

/// Write a run as .vcd or .fst (with a .gtkw beside it), .csv, .jsonl, or .html: the page in one file
#[derive(clap::Args)]
pub struct Export {
    /// A recording or a program
    run: Option<PathBuf>,

    /// Where to write it; the extension picks the format
    #[arg(short, long, value_name = "FILE", required = true)]
    output: Vec<PathBuf>,

    #[command(flatten)]
    steps: StepOptions,

    #[command(flatten)]
    signals: SignalOptions,

    #[command(flatten)]
    options: ProgramOptions,
}

impl Export {
    pub fn run(self, context: &Context) -> Result {
        context.refuse_ignored_narrowing(self.run.as_deref(), &self.options)?;
        let inputs = context.inputs(&context.launch(self.run.as_deref(), &self.options));
        let outputs = Outputs::checked(&self.output, &inputs, &self.signals)?;
        outputs.write(&self.steps.range(self.run.as_deref(), &self.options, context)?, &self.signals)?;
        Ok(Status::SUCCESS)
    }
}
