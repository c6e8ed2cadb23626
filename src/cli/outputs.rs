//! The files that a run is written to, each in the format that its name gives.

use std::path::{Path, PathBuf};

use wavestep_files::{Inputs, Output};
use wavestep_waveforms::StepRange;
use wavestep_waveforms::export::{DEFAULT_DEPTH, DEFAULT_WIDTH, Exported, Format, Options, export};

use super::context::is_recording;
use super::failure::{Result, note};

#[derive(clap::Args)]
pub struct SignalOptions {
    /// Export only these signals; only * and ? are special
    #[arg(long, value_name = "GLOB")]
    signals: Vec<String>,

    /// How many elements, entries or fields of one object become signals
    #[arg(long, value_name = "N", default_value_t = DEFAULT_WIDTH)]
    max_width: usize,

    /// How many levels below a variable become signals
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DEPTH, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(..=64))]
    max_depth: usize,

    /// Keep a VCD to the types of IEEE 1364, for viewers other than GTKWave
    #[arg(long)]
    strict_vcd: bool,
}

fn is_page(path: &Path) -> bool {
    wavestep_engine::has_extension(path, &["html", "htm"])
}

impl SignalOptions {
    /// Why a flag that would narrow this file cannot. A bound on width or depth is let by if another file takes it.
    fn why_not_honoured(&self, path: &Path, all: &[PathBuf]) -> Option<&'static str> {
        let has_no_bounds = |path: &PathBuf| {
            is_recording(path) || (Format::of(path) == Some(Format::JsonLines) && self.signals.is_empty())
        };
        let is_bounded = (self.max_width, self.max_depth) != (DEFAULT_WIDTH, DEFAULT_DEPTH);
        if is_recording(path) && !self.signals.is_empty() {
            Some(
                "a .wst holds every variable, so --signals cannot narrow it; record it alone, and then `export` from it",
            )
        } else if is_bounded && all.iter().all(has_no_bounds) {
            Some(
                "--max-width and --max-depth bound the signals of an export, and this file is not made of signals",
            )
        } else {
            None
        }
    }
}

/// Checks a command's outputs before its program runs, so that a slip in a name costs neither a run nor a file.
pub fn check_all<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, inputs: &Inputs) -> Result<Vec<Output>> {
    let mut outputs: Vec<Output> = Vec::new();
    for path in paths {
        let output = inputs.named_output(path)?;
        if outputs.iter().any(|other| other.is_same_as(&output)) {
            return Err(format!("cannot write {}: it is named for two outputs", path.display()).into());
        }
        outputs.push(output);
    }
    Ok(outputs)
}

/// Files to write, each of a known format.
pub struct Outputs(pub Vec<Output>);

impl Outputs {
    pub fn checked(paths: &[PathBuf], inputs: &Inputs, signals: &SignalOptions) -> Result<Self> {
        for path in paths {
            let fault = if Format::of(path).is_none() && !is_recording(path) && !is_page(path) {
                let known: Vec<String> =
                    Format::BY_EXTENSION.iter().map(|(extension, _)| format!(".{extension}")).collect();
                format!("its name must end in .wst, .html, {}", known.join(", "))
            } else if is_page(path) && !cfg!(feature = "web") {
                "this program was built without wavestep's `web` feature".into()
            } else if let Some(fault) = signals.why_not_honoured(path, paths) {
                fault.into()
            } else {
                continue;
            };
            return Err(format!("cannot write {}: {fault}", path.display()).into());
        }
        Ok(Self(check_all(paths, inputs)?))
    }

    pub fn write(&self, range: &StepRange, signals: &SignalOptions) -> Result<()> {
        let SignalOptions { signals, max_width: width, max_depth: depth, strict_vcd: strict } = signals;
        let options = Options { signals: signals.clone(), width: *width, depth: *depth, strict: *strict };
        for output in &self.0 {
            let path = output.path();
            let exported = match Format::of(path) {
                Some(format) => export(range, format, output, &options)?,
                #[cfg(feature = "web")]
                None if is_page(path) => {
                    Exported { omissions: wavestep_web::export(range, output, &options)?, kept: None }
                }
                None if (range.from.0, range.to) != (0, range.trace.last_step()) => {
                    return Err("a .wst holds a whole run, so --from, --to and --test do not apply to it"
                        .to_owned()
                        .into());
                }
                None => {
                    range
                        .trace
                        .save(output)
                        .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
                    Exported::default()
                }
            };
            if let Some(text) = exported.omissions {
                note(format!("{text}; --max-width and --max-depth raise the bounds"));
            }
            if let Some(text) = exported.kept {
                note(text);
            }
        }
        Ok(())
    }
}
