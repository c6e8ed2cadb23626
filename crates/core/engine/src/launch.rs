//! What to run and how, where its recording goes, and why it may not start.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use wavestep_files::{Inputs, Refusal};
pub use wavestep_model::Interrupt;
use wavestep_model::{Diagnostic, SourceError};
use wavestep_trace::{Header, Limits, Recorder};

use crate::Input;

/// What to run, and how.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// With none, `arguments` is a whole command.
    pub program: Option<PathBuf>,
    pub arguments: Vec<OsString>,
    pub encoding: Option<String>,
    pub input: Input,
    pub echo: Echo,
    pub purpose: Purpose,
    /// For a run with no recorder. A recorder keeps its own limits.
    pub max_steps: Option<u64>,
    /// Globs of the library sources, classes or functions that stepping enters.
    pub step_into: Vec<String>,
    /// The test to run, or to open the recording at.
    pub test: Option<String>,
    /// The line of the program that an editor's cursor is on. It picks one of a file's tests.
    pub line: Option<u32>,
    pub flags: BTreeMap<String, Vec<String>>,
    pub interrupt: Interrupt,
    /// Shows a warning or a hint to the user.
    pub notices: Notices,
}

impl Launch {
    /// Every value given for one of [`Language::flags`](crate::Language::flags).
    pub fn flag(&self, name: &str) -> &[String] {
        self.flags.get(name).map_or(&[], Vec::as_slice)
    }

    /// The files that it names: the program, its input, and any in its arguments or in the values of `flags`.
    pub fn named_files(&self, flags: &[&str]) -> Inputs {
        let mut inputs = Inputs::default();
        inputs.extend(&self.program);
        if let Input::File(path) = &self.input {
            inputs.extend([path]);
        }
        inputs.extend(flags.iter().flat_map(|name| self.flag(name)));
        inputs.extend(&self.arguments);
        // As in `--from=in.csv`, or in a shell's `java Main < in.csv`.
        let texts = self.arguments.iter().filter_map(|argument| argument.to_str());
        inputs.extend(texts.flat_map(|text| text.split([' ', '=', '<', '@', '"', '\''])));
        inputs
    }

    /// The program's file, or else its command, as the user gave it.
    pub fn title(&self) -> String {
        match &self.program {
            Some(path) => path.to_string_lossy().into_owned(),
            None => self.arguments.join(" ".as_ref()).to_string_lossy().into_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// Record every step, to the end, with nobody stopping it.
    #[default]
    Record,
    /// A debugger drives it. Record every step, unless that is too slow to be usable.
    Debug,
    /// A debugger drives it, and only its stops are to be recorded.
    DebugWithoutRecording,
}

/// Where a program's output goes as it is written. It is recorded in any case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Echo {
    /// To this process's standard output and error.
    Through,
    /// All to standard error, because standard output holds a command's result.
    ToStderr,
    /// Nowhere: a debugger shows it as its cursor passes.
    #[default]
    Off,
}

/// Where a target's warnings and hints go. The default drops them.
#[derive(Clone, Default)]
pub struct Notices(Option<Arc<ShowNotice>>);

type ShowNotice = dyn Fn(&str) + Send + Sync;

impl Notices {
    pub fn to(show: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(show)))
    }

    pub fn show(&self, text: &str) {
        self.0.iter().for_each(|show| show(text));
    }
}

impl std::fmt::Debug for Notices {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Notices")
    }
}

/// Decides where recordings go and how large they may be.
pub trait Recordings: Send + Sync {
    /// A command that starts several processes opens one for each, and closes all but its
    /// [`Target::recorder`](crate::Target::recorder) itself.
    fn open(&self, header: &Header) -> Result<Recorder, LaunchError>;
}

/// Recordings that vanish when they are no longer read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Temporary(pub Limits);

impl Recordings for Temporary {
    fn open(&self, header: &Header) -> Result<Recorder, LaunchError> {
        Recorder::temporary(header, self.0).map_err(|error| {
            LaunchError::Unusable(format!("cannot start a recording in the temporary folder: {error}"))
        })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    /// The program does not compile.
    #[error("{}", .0.iter().map(|diagnostic| diagnostic.render(false)).collect::<Vec<_>>().join("\n\n"))]
    Diagnostics(Vec<Diagnostic>),
    /// The program does not compile, in the words of an outside compiler.
    #[error("{0}")]
    Rejected(String),
    /// A wrong call, an unusable input or a missing tool. It names the cause and the remedy.
    #[error("{0}")]
    Unusable(String),
    #[error("it was interrupted")]
    Interrupted,
}

impl From<Refusal> for LaunchError {
    fn from(refusal: Refusal) -> Self {
        Self::Unusable(refusal.to_string())
    }
}

impl From<SourceError> for LaunchError {
    fn from(error: SourceError) -> Self {
        Self::Unusable(error.to_string())
    }
}
