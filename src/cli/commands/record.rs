use std::path::{Path, PathBuf};
use std::sync::Arc;

use wavestep_engine::{Recordings, Temporary, adopt_semantics};
use wavestep_files::Inputs;
use wavestep_waveforms::StepRange;

use crate::cli::context::{Context, is_recording};
use crate::cli::failed_tests;
use crate::cli::failure::{Result, Status, note};
use crate::cli::outputs::{Outputs, SignalOptions};
use crate::cli::program::{DefaultLimits, ProgramOptions};
use crate::cli::recordings::{RecordingFiles, default_output};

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
    pub fn run(self, context: &Context) -> Result {
        let launch = context.launch(self.program.as_deref(), &self.options);
        let language = context.language(&launch)?;
        if launch.test.is_some() && language.tester().is_err() {
            let why = "--test cannot narrow this recording; pick the test with the program's own arguments or its build tool";
            return Err(why.to_owned().into());
        }
        let mut outputs = self.outputs(&context.inputs(&launch))?;
        let limits = self.options.limits(DefaultLimits::KEPT);
        let first_recording =
            outputs.0.iter().position(|output| is_recording(output.path()) && !output.is_stream());
        let files =
            first_recording.map(|place| Arc::new(RecordingFiles::new(outputs.0.remove(place), limits)));
        let recordings: Arc<dyn Recordings> = match &files {
            Some(files) => files.clone(),
            None => Arc::new(Temporary(limits)),
        };
        let salvage = || {
            let salvaged = files.iter().flat_map(|files| files.salvage());
            salvaged.for_each(|path| note(format!("what was recorded is in {}", path.display())));
        };
        let (mut trace, exit) = match context.record(&launch, recordings) {
            Ok(ended) => ended,
            Err(failure) => {
                salvage();
                return failure.or_program_failed();
            }
        };
        let status = context.conclude(&exit, "the recording was closed early");
        // A run that did not start has nothing to put in the place of an earlier one.
        if trace.steps() == 0 && status != Status::SUCCESS {
            salvage();
            return Ok(status);
        }
        let kept = match &files {
            Some(files) => files.commit()?,
            None => Vec::new(),
        };
        failed_tests::announce(&kept);
        // Of several JVMs, the other outputs are of the one that has the named file.
        if let [named, _, ..] = &kept[..] {
            trace = named.trace.clone();
            adopt_semantics(&trace, &context.languages);
        }
        outputs.write(&StepRange::whole(&trace, &context.interrupt), &self.signals)?;
        Ok(status)
    }

    fn outputs(&self, inputs: &Inputs) -> Result<Outputs> {
        if !self.output.is_empty() {
            return Outputs::checked(&self.output, inputs, &self.signals);
        }
        let named = self.program.as_deref().or(self.options.arguments.first().map(Path::new));
        let stem = named.and_then(Path::file_stem).or(self.options.test.as_deref().map(AsRef::as_ref));
        let mut name = stem.unwrap_or("run".as_ref()).to_owned();
        name.push(".wst");
        default_output(name.as_ref(), inputs)
            .map_err(|refusal| format!("{refusal}; name the output with -o"))?;
        Outputs::checked(&[name.into()], inputs, &self.signals)
    }
}
