//! The calls for a program of several files.

use std::fmt::Display;
use std::sync::Arc;

use wavestep_model::{Source, SourceId};

use crate::run::{fault_at, narrow};
use crate::{Call, Halt, Probe};

/// A further source file of the program, from [`Probe::file`]. A statement is always in the file of the
/// innermost call, so run a module's top-level code in a call of its own.
///
/// ```
/// # fn main() -> Result<(), wavestep::Halt> {
/// # let probe = wavestep::Probe::off();
/// let module = probe.file("util.toy", "let pi = 3\n");
/// let _loading = module.call("<util>", 1);
/// probe.statement(1, 1)?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct File {
    probe: Probe,
    source: Arc<Source>,
    id: SourceId,
}

impl Probe {
    /// The program loaded a further source file. Call it once for each. [`File`] has an example.
    pub fn file(&self, name: &str, text: &str) -> File {
        let source = Source::embedded(name, text);
        let id = self.record(|| source.clone(), |writer, source| writer.recorder.declare_source(source));
        File { probe: self.clone(), source: Arc::new(source), id: id.unwrap_or_default() }
    }
}

impl File {
    /// As [`Probe::call`], for a function that is defined in this file.
    #[inline(always)]
    pub fn call(&self, name: &str, line: usize) -> Call {
        Call(self.probe.open(move |writer| writer.call(name, self.id, narrow(line))))
    }

    /// As [`Probe::fail`], for a place in this file.
    #[cold]
    pub fn fail(&self, line: usize, column: usize, message: impl Display) -> Halt {
        self.probe.run.fail(1, fault_at(&self.source, line, column, message.to_string()))
    }
}

opaque_debug!(File);
