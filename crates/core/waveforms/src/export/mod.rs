//! Writes a run in another program's format. A file appears whole or not at all.

mod fst;
mod gtkw;
mod table;
mod vcd;
mod vcd_names;

use std::io::Write;
use std::path::Path;

use wavestep_files::Output;

use crate::{Bounds, Error, Result, STEPS_PLAYED_TO_PICK, StepRange, pick, select, select_all};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Vcd,
    Fst,
    Csv,
    JsonLines,
}

impl Format {
    pub const BY_EXTENSION: [(&str, Self); 4] =
        [("vcd", Self::Vcd), ("fst", Self::Fst), ("csv", Self::Csv), ("jsonl", Self::JsonLines)];

    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::BY_EXTENSION
            .into_iter()
            .find(|(known, _)| extension.eq_ignore_ascii_case(known))
            .map(|(_, format)| format)
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Names or globs. With none, every variable is exported.
    pub signals: Vec<String>,
    pub width: usize,
    pub depth: usize,
    /// Keeps a VCD to the types of IEEE 1364.
    pub strict: bool,
}

pub const DEFAULT_WIDTH: usize = 100;
pub const DEFAULT_DEPTH: usize = 3;
const MOST_SIGNALS: usize = 20_000;

impl Default for Options {
    fn default() -> Self {
        Self { signals: Vec::new(), width: DEFAULT_WIDTH, depth: DEFAULT_DEPTH, strict: false }
    }
}

/// What the user should be told of an export.
#[derive(Debug, Default)]
pub struct Exported {
    /// A sentence on the signals that were left out.
    pub omissions: Option<String>,
    /// A sentence on a file beside the output that was left as it is.
    pub kept: Option<String>,
}

pub fn export(range: &StepRange, format: Format, output: &Output, options: &Options) -> Result<Exported> {
    if format == Format::JsonLines && options.signals.is_empty() {
        return write_whole(output, |out| table::visible_variables(range, out)).map(|()| Exported::default());
    }
    // JSON shows a named object as one value, which leaves nothing out.
    let is_unopened = format == Format::JsonLines && !options.signals.concat().contains(['*', '?']);
    let depth = if is_unopened { 0 } else { options.depth };
    let bounds = Bounds {
        width: options.width,
        depth,
        signals: MOST_SIGNALS.max(options.width),
        steps_played: u64::MAX,
    };
    let mut first_rows = None;
    let selection = if options.signals.is_empty() {
        let picked = pick(range, None, STEPS_PLAYED_TO_PICK)?;
        let all = select_all(&picked, range, bounds)?;
        first_rows = picked.is_crowded.then_some(picked.selection);
        all
    } else {
        select(&options.signals, None, range, bounds)?
    };
    let mut kept = None;
    match format {
        Format::JsonLines => write_whole(output, |out| table::json_lines(&selection, range, out))?,
        Format::Csv => write_whole(output, |out| table::csv(&selection, range, out))?,
        Format::Vcd | Format::Fst => {
            let dump = vcd::Dump::new(&selection, options);
            match format {
                Format::Vcd => write_whole(output, |out| dump.write(range, out))?,
                _ => fst::write(output, |out| dump.write(range, out))?,
            }
            kept = gtkw::write_beside(output, &dump.rows(&selection, first_rows.as_ref()))?;
        }
    }
    let omissions = if is_unopened { None } else { selection.omissions() };
    Ok(Exported { omissions, kept })
}

/// As [`Output::write`], with an error that names the file.
pub fn write_whole(output: &Output, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    output.write(write).map_err(|error| match error {
        Error::Output(cause) => Error::Refused(format!("cannot write {}: {cause}", output.path().display())),
        other => other,
    })
}
