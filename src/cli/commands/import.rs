use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use wavestep_embedding::internal::import;
use wavestep_files::Inputs;
use wavestep_model::Ending;

use crate::cli::context::{Context, is_recording};
use crate::cli::failure::{Result, Status, note};
use crate::cli::program::{DefaultLimits, ProgramOptions, amount};
use crate::cli::recordings::{RecordingFiles, default_output};

/// Turn the JSON Lines that an interpreter wrote into a recording
#[derive(clap::Args)]
pub struct Import {
    /// The file of events, or - for standard input
    #[arg(value_name = "FILE")]
    stream: PathBuf,

    /// Where to write the recording [default: NAME.wst, or run.wst for standard input]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Close the recording after this many steps [default: 10G]
    #[arg(long, value_name = "N", value_parser = |text: &str| amount(text, 1000))]
    max_steps: Option<u64>,

    /// Close the recording at about this size [default: 16G]
    #[arg(long, value_name = "BYTES", value_parser = |text: &str| amount(text, 1024))]
    max_size: Option<u64>,
}

impl Import {
    pub fn run(self, context: &Context) -> Result {
        let is_piped = self.stream == Path::new("-");
        let file_name = if is_piped { None } else { self.stream.file_name() };
        let named = file_name.map_or(Path::new("run"), Path::new);
        let mut inputs = Inputs::default();
        inputs.extend([&self.stream]);
        let output = match &self.output {
            Some(path) if !is_recording(path) => {
                return Err(format!("cannot write {}: its name must end in .wst", path.display()).into());
            }
            Some(path) => inputs.named_output(path)?,
            None => default_output(&named.with_extension("wst"), &inputs)
                .map_err(|refusal| format!("{refusal}; name the output with -o"))?,
        };
        if output.is_stream() {
            return Err(format!("cannot write {}: it is not a plain file", output.path().display()).into());
        }
        let name = if is_piped { "standard input".into() } else { self.stream.display().to_string() };
        let input: Box<dyn Read> = if is_piped {
            Box::new(std::io::stdin().lock())
        } else {
            Box::new(File::open(&self.stream).map_err(|cause| format!("cannot read {name}: {cause}"))?)
        };
        let options = ProgramOptions {
            max_steps: self.max_steps,
            max_size: self.max_size,
            ..ProgramOptions::default()
        };
        let files = RecordingFiles::new(output, options.limits(DefaultLimits::KEPT));
        let status = match import(input, &files, &context.interrupt) {
            Ok(Ending::Exited { .. }) => Status::SUCCESS,
            Ok(Ending::Stopped { reason }) => {
                context.conclude(&wavestep_engine::Exit::Stopped(reason), "the recording was closed early")
            }
            Err(bad) => {
                files
                    .salvage()
                    .iter()
                    .for_each(|path| note(format!("what came before is in {}", path.display())));
                return Err(format!("{name}, line {}: {}", bad.line, bad.cause).into());
            }
        };
        files.commit()?;
        Ok(status)
    }
}
