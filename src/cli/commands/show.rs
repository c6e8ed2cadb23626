use std::io::Write;
use std::path::PathBuf;

use wavestep_console::draw;

use crate::cli::context::{Context, is_recording};
use crate::cli::failure::{Result, Status};
use crate::cli::program::ProgramOptions;
use crate::cli::steps::StepOptions;

/// Draw a run's variables as waveforms in the terminal
#[derive(clap::Args)]
pub struct Show {
    /// A recording or a program
    run: Option<PathBuf>,

    /// What to draw, such as total, 'badSort.arr[2]' or 'badSort.*' [default: what changes, nearest to a failure first]
    #[arg(value_name = "SIGNAL")]
    signals: Vec<String>,

    #[command(flatten)]
    steps: StepOptions,

    #[command(flatten)]
    options: ProgramOptions,
}

impl Show {
    pub fn run(mut self, context: &Context) -> Result {
        // A test needs no file, so the first word may be a signal.
        if let Some(word) =
            self.run.take_if(|run| self.options.test.is_some() && !run.exists() && !is_recording(run))
        {
            self.signals.insert(0, word.to_string_lossy().into_owned());
        }
        let range = self.steps.range(self.run.as_deref(), &self.options, context)?;
        let drawing = draw(&self.signals, None, &range, wavestep_console::columns())?;
        anstream::stdout().write_all(drawing.as_bytes())?;
        Ok(Status::SUCCESS)
    }
}
