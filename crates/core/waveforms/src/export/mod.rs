//! Writes a run in another program's format. A file appears whole or not at all.

mod fst;
mod gtkw;
mod table;
mod vcd;
mod vcd_names;

use std::io::{BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::{Bounds, Error, Result, StepRange, select};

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

/// Returns a sentence on what was left out, if anything was.
pub fn export(range: &StepRange, format: Format, path: &Path, options: &Options) -> Result<Option<String>> {
    if format == Format::JsonLines && options.signals.is_empty() {
        return write_whole(path, |out| table::visible_variables(range, out)).map(|()| None);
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
    let selection = select(&options.signals, None, range, bounds)?;
    match format {
        Format::JsonLines => write_whole(path, |out| table::json_lines(&selection, range, out))?,
        Format::Csv => write_whole(path, |out| table::csv(&selection, range, out))?,
        Format::Vcd | Format::Fst => {
            let dump = vcd::Dump::new(&selection, options);
            match format {
                Format::Vcd => write_whole(path, |out| dump.write(range, out))?,
                _ => fst::write(path, |out| dump.write(range, out))?,
            }
            write_whole(&path.with_extension("gtkw"), |out| Ok(gtkw::write(&dump, path, out)?))?;
        }
    }
    Ok(selection.omissions().filter(|_| !is_unopened))
}

/// Writes a file beside its final place, and moves it there once it is whole.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || {
        // A pipe or a device is written to, and a link is followed: neither is replaced.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            let mut out = BufWriter::new(std::fs::File::options().write(true).open(path)?);
            return write(&mut out).and_then(|()| Ok(out.flush()?));
        }
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut out = BufWriter::with_capacity(1 << 18, AtomicWriteFile::open(real)?);
        write(&mut out)?;
        Ok(out.into_inner().map_err(|error| error.into_error())?.commit()?)
    };
    attempt().map_err(|error| match error {
        Error::Output(cause) => Error::Refused(format!("cannot write {}: {cause}", path.display())),
        other => other,
    })
}
