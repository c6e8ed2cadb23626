//! The stretch of a run that a command works on.

use std::path::Path;

use wavestep_engine::{span_named, spans};
use wavestep_waveforms::StepRange;

use super::context::{Context, is_recording};
use super::failure::Result;
use super::program::ProgramOptions;

#[derive(clap::Args)]
pub struct StepOptions {
    /// The first step
    #[arg(long, value_name = "N")]
    from: Option<u64>,

    /// The last step, which is included
    #[arg(long, value_name = "N")]
    to: Option<u64>,
}

impl StepOptions {
    /// An end that is not given is that of the test, if one is named, or else of the run.
    pub fn range(
        &self,
        run: Option<&Path>,
        options: &ProgramOptions,
        context: &Context,
    ) -> Result<StepRange> {
        let recording = run.filter(|run| is_recording(run));
        let trace = recording.map_or_else(|| context.trace(run, options), |path| context.open(path))?;
        let whole = StepRange::whole(&trace, &context.interrupt);
        let Some(test) = &options.test else { return Ok(whole.between(self.from, self.to)?) };
        let spans = spans(&whole.trace)?;
        // The program was told to run just that test.
        if spans.len() <= 1 && recording.is_none() {
            return Ok(whole.between(self.from, self.to)?);
        }
        let Some(own) = whole.of_test(span_named(&spans, test)?) else {
            return Err(format!("the test {test} has no steps in this recording").into());
        };
        let chosen = whole.between(self.from.or(Some(own.from.0)), self.to.or(Some(own.to.0)))?;
        Ok(StepRange { test: own.test, ..chosen })
    }
}
