//! Recordings that are kept. Each is written as `NAME.partial.wst` and renamed once it is closed, so a
//! failed run never harms an earlier `NAME.wst`, and a killed one leaves a file that opens.
//!
//! A command that starts several JVMs gives `NAME-2.wst` and so on, and `NAME.wst` is the one with the tests. Each of
//! the others says in its header whose companion it is, so that the next run replaces them all, and no other file.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indicatif::HumanBytes;
use wavestep_console::grouped;
use wavestep_engine::{LaunchError, Recordings, Span, spans};
use wavestep_files::{Inputs, Output, Partial, Refusal};
use wavestep_trace::{Header, Limits, Recorder, Trace};

use super::failure::{Failure, note};

pub struct RecordingFiles {
    first: Output,
    limits: Limits,
    opened: Mutex<Vec<Partial>>,
}

/// A whole recording that still has its temporary name.
struct Closed {
    partial: Partial,
    trace: Trace,
    tests: Vec<Span>,
}

pub struct Kept {
    pub path: PathBuf,
    pub trace: Trace,
    pub tests: Vec<Span>,
}

/// A recording whose name the user did not give. It replaces only another recording.
pub fn default_output(path: &Path, inputs: &Inputs) -> Result<Output, Refusal> {
    inputs.unnamed_output(path, wavestep_trace::starts_as_recording)
}

impl RecordingFiles {
    pub fn new(first: Output, limits: Limits) -> Self {
        Self { first: first.private(), limits, opened: Mutex::default() }
    }

    fn opened(&self) -> MutexGuard<'_, Vec<Partial>> {
        self.opened.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn first_name(&self) -> String {
        self.first.path().file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Gives each its final name, and says what it holds. The one with the name that was asked for is first.
    pub fn commit(&self) -> Result<Vec<Kept>, Failure> {
        let mut closed = Vec::new();
        for partial in std::mem::take(&mut *self.opened()) {
            // Once it has its name, another run may replace it.
            let trace = Trace::open(partial.path())?;
            closed.push(Closed { tests: spans(&trace)?, trace, partial });
        }
        let rank = |tests: &[Span]| (!tests.iter().any(Span::has_failed), tests.is_empty());
        let best = (0..closed.len()).min_by_key(|&index| rank(&closed[index].tests));
        let Some(best) = best else { return Ok(Vec::new()) };
        let mut kept = vec![closed.remove(best).keep(&self.first, String::new())?];
        self.remove_earlier_companions();
        let free = (2..).map(|number| self.companion(number)).filter(|path| path.symlink_metadata().is_err());
        for (companion, path) in closed.into_iter().zip(free) {
            let output = Inputs::default().unnamed_output(&path, |_| false)?;
            kept.push(companion.keep(&output, self.first_name())?);
        }
        Ok(kept)
    }

    fn companion(&self, number: u32) -> PathBuf {
        let mut name = self.first.path().file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}.wst"));
        self.first.path().with_file_name(name)
    }

    fn remove_earlier_companions(&self) {
        let folder = self.first.path().with_file_name("").join(".");
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let Some(Ok(number)) = stem.rsplit_once('-').map(|(_, number)| number.parse()) else { continue };
            let is_companion =
                || Trace::open(&path).is_ok_and(|trace| trace.header().companion_of == self.first_name());
            let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
            if is_file && self.companion(number).file_name() == path.file_name() && is_companion() {
                // One that cannot be removed keeps its number.
                let _ = std::fs::remove_file(&path);
            }
        }
    }

    /// After a failure: removes the files that hold nothing, and returns those that open.
    pub fn salvage(&self) -> Vec<PathBuf> {
        let mut whole = Vec::new();
        for partial in self.opened().drain(..) {
            if Trace::open(partial.path()).is_ok_and(|trace| trace.steps() > 0) {
                whole.push(partial.path().to_owned());
            } else {
                partial.discard();
            }
        }
        whole
    }
}

impl Closed {
    fn keep(self, output: &Output, companion_of: String) -> Result<Kept, Failure> {
        let Self { partial, trace, tests } = self;
        let failure = |error: &dyn std::fmt::Display| {
            format!("cannot rename {} to {}: {error}", partial.path().display(), output.path().display())
        };
        // Its header was written before anyone knew which file it would be.
        if trace.header().companion_of == companion_of {
            partial.commit(output).map_err(|error| failure(&error))?;
        } else {
            let header = Header { companion_of, ..trace.header().clone() };
            trace.save_with_header(&header, output).map_err(|error| failure(&error))?;
            partial.discard();
        }
        let path = output.path().to_owned();
        note(format!(
            "recorded {} steps in {} ({})",
            grouped(trace.steps()),
            path.display(),
            HumanBytes(trace.bytes())
        ));
        Ok(Kept { path, trace, tests })
    }
}

impl Recordings for RecordingFiles {
    fn open(&self, header: &Header) -> Result<Recorder, LaunchError> {
        let failure = |error: &dyn std::fmt::Display| {
            LaunchError::Unusable(format!("cannot write {}: {error}", self.first.path().display()))
        };
        let mut opened = self.opened();
        let mut header = header.clone();
        if !opened.is_empty() {
            header.companion_of = self.first_name();
        }
        let (partial, file) = self.first.start_partial().map_err(|error| failure(&error))?;
        opened.push(partial);
        Recorder::create(file, &header, self.limits).map_err(|error| failure(&error))
    }
}
