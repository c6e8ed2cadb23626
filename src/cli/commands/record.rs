use std::path::{Path, PathBuf};
use std::sync::Arc;

use wavestep_engine::{Recordings, Temporary};
use wavestep_waveforms::StepRange;

use crate::cli::context::{Context, is_recording};
use crate::cli::failure::{Result, note};
use crate::cli::outputs::{Outputs, SignalOptions};
use crate::cli::program::{DefaultLimits, ProgramOptions};
use crate::cli::recordings::Kept;

/// Run a program and record it
#[derive(clap::Args)]
pub struct Record {
    /// The program's file
    program: Option<PathBuf>,

    /// Where to write it; the extension picks the format, as for `export` [default: NAME.wst]
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    #[command(flatten)]
    signals: SignalOptions,

    #[command(flatten)]
    options: ProgramOptions,
}

impl Record {
    pub fn run(mut self, context: &Context) -> Result {
        let launch = context.launch(self.program.as_deref(), &self.options);
        context.language(&launch)?;
        if self.output.is_empty() {
            let named = self.program.as_deref().or(self.options.arguments.first().map(Path::new));
            let mut name = named
                .and_then(Path::file_stem)
                .or(self.options.test.as_deref().map(AsRef::as_ref))
                .unwrap_or("run".as_ref())
                .to_owned();
            name.push(".wst");
            self.output.push(name.into());
        }
        let mut outputs = Outputs::checked(self.output)?;
        let limits = self.options.limits(DefaultLimits::KEPT);
        let first_recording = outputs.0.iter().position(|path| is_recording(path));
        let kept = first_recording.map(|place| Arc::new(Kept::new(outputs.0.remove(place), limits)));
        let recordings: Arc<dyn Recordings> = match &kept {
            Some(kept) => kept.clone(),
            None => Arc::new(Temporary(limits)),
        };
        let (mut target, exit) = match context.record(&launch, recordings) {
            Ok(ended) => ended,
            Err(failure) => {
                let salvaged = kept.iter().flat_map(|kept| kept.salvage());
                salvaged.for_each(|path| note(format!("what was recorded is in {}", path.display())));
                return failure.or_program_failed();
            }
        };
        let status = context.conclude(&exit, "the recording was closed early");
        kept.iter().try_for_each(|kept| kept.commit())?;
        outputs.write(&StepRange::whole(&target.recorder().trace()?, &context.interrupt), &self.signals)?;
        Ok(status)
    }
}
