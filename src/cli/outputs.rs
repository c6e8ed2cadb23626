//! The files that a run is written to, each in the format that its name gives.

use std::path::{Path, PathBuf};

use wavestep_waveforms::StepRange;
use wavestep_waveforms::export::{DEFAULT_DEPTH, DEFAULT_WIDTH, Format, Options, export};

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

/// Files to write, each of a known format and in a folder that exists.
pub struct Outputs(pub Vec<PathBuf>);

impl Outputs {
    /// Checked before the program runs, so that a slip in a name does not cost a long run.
    pub fn checked(paths: Vec<PathBuf>) -> Result<Self> {
        for path in &paths {
            let fault = if Format::of(path).is_none() && !is_recording(path) && !is_page(path) {
                let known: Vec<String> =
                    Format::BY_EXTENSION.iter().map(|(extension, _)| format!(".{extension}")).collect();
                format!("its name must end in .wst, .html, {}", known.join(", "))
            } else if is_page(path) && !cfg!(feature = "web") {
                "this program was built without wavestep's `web` feature".into()
            } else if let Some(fault) = why_unwritable(path) {
                fault
            } else {
                continue;
            };
            return Err(format!("cannot write {}: {fault}", path.display()).into());
        }
        Ok(Self(paths))
    }

    pub fn write(&self, range: &StepRange, signals: &SignalOptions) -> Result<()> {
        let SignalOptions { signals, max_width: width, max_depth: depth, strict_vcd: strict } = signals;
        let options = Options { signals: signals.clone(), width: *width, depth: *depth, strict: *strict };
        for path in &self.0 {
            let omissions = match Format::of(path) {
                Some(format) => export(range, format, path, &options)?,
                #[cfg(feature = "web")]
                None if is_page(path) => wavestep_web::export(range, path, &options)?,
                None if (range.from.0, range.to) != (0, range.trace.last_step()) => {
                    return Err("a .wst holds a whole run, so --from, --to and --test do not apply to it"
                        .to_owned()
                        .into());
                }
                None => {
                    range
                        .trace
                        .save(path)
                        .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
                    None
                }
            };
            omissions
                .iter()
                .for_each(|text| note(format!("{text}; --max-width and --max-depth raise the bounds")));
        }
        Ok(())
    }
}

pub fn why_unwritable(path: &Path) -> Option<String> {
    match path.parent().filter(|folder| !folder.join(".").is_dir()) {
        Some(folder) => Some(format!("there is no folder {}", folder.display())),
        None => path.is_dir().then(|| "it is a folder".into()),
    }
}
