//! How a command ends: its exit status, and its last words.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anstream::stderr;
use wavestep_console::Reply;
use wavestep_engine::LaunchError;
use wavestep_model::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub i32);

impl Status {
    pub const SUCCESS: Self = Self(0);
    /// The answer is no: the program failed, nothing matched, the runs differ.
    pub const NEGATIVE: Self = Self(1);
    /// A wrong call or an unusable input.
    pub const UNUSABLE: Self = Self(2);
    pub const LIMIT: Self = Self(3);
    /// Values that are unknown leave it unable to tell yes from no.
    pub const UNKNOWN: Self = Self(4);
    pub const INTERRUPTED: Self = Self(wavestep_process::signals::INTERRUPTED_STATUS);

    pub fn of(is_positive: bool) -> Self {
        if is_positive { Self::SUCCESS } else { Self::NEGATIVE }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        // A failure must not wrap round to success.
        Self::from(if status.0 != 0 && status.0 as u8 == 0 { 1 } else { status.0 as u8 })
    }
}

pub type Result<T = Status> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    Message(String),
    Launch(LaunchError),
    /// Standard output could not be written.
    Output(std::io::Error),
    Interrupted,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Message(text) => f.write_str(text),
            Self::Launch(error) => error.fmt(f),
            Self::Output(error) => write!(f, "cannot write the output: {error}"),
            Self::Interrupted => f.write_str("it was interrupted"),
        }
    }
}

impl Failure {
    pub fn report(self) -> Status {
        match self {
            Self::Output(error) if error.kind() == ErrorKind::BrokenPipe => return Status::SUCCESS,
            Self::Interrupted => return Status::INTERRUPTED,
            Self::Launch(LaunchError::Diagnostics(diagnostics)) => show_diagnostics(&diagnostics),
            // An outside compiler's words have their own `error:`.
            Self::Launch(LaunchError::Rejected(text)) => say(&Reply::Log { text }),
            other => say(&Reply::Error { text: other.to_string() }),
        }
        Status::UNUSABLE
    }

    /// For `run` and `record`, a program that does not compile has failed, as one that crashes has.
    pub fn or_program_failed(self) -> Result {
        if !matches!(self, Self::Launch(LaunchError::Diagnostics(_) | LaunchError::Rejected(_))) {
            return Err(self);
        }
        self.report();
        Ok(Status::NEGATIVE)
    }
}

fn say(reply: &Reply) {
    // With standard error gone, there is nobody left to tell.
    let _ = stderr().write_all(reply.text(usize::MAX).as_bytes());
}

pub fn note(text: impl Into<String>) {
    say(&Reply::Notice { text: text.into() });
}

/// Drawing one takes time in proportion to its whole source.
const MOST_DIAGNOSTICS: usize = 100;

pub fn show_diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let mut diagnostics = diagnostics.into_iter();
    let shown = diagnostics.by_ref().take(MOST_DIAGNOSTICS);
    let mut rendered: Vec<String> = shown.map(|diagnostic| diagnostic.render(true) + "\n").collect();
    rendered
        .extend(Some(diagnostics.count()).filter(|&rest| rest > 0).map(|rest| format!("and {rest} more\n")));
    let _ = stderr().write_all(rendered.join("\n").as_bytes());
}

impl From<LaunchError> for Failure {
    fn from(error: LaunchError) -> Self {
        match error {
            LaunchError::Interrupted => Self::Interrupted,
            other => Self::Launch(other),
        }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<wavestep_waveforms::Error> for Failure {
    fn from(error: wavestep_waveforms::Error) -> Self {
        match error {
            wavestep_waveforms::Error::Output(error) => Self::Output(error),
            wavestep_waveforms::Error::Interrupted => Self::Interrupted,
            other => Self::Message(other.to_string()),
        }
    }
}

impl From<wavestep_explain::Error> for Failure {
    fn from(error: wavestep_explain::Error) -> Self {
        match error {
            wavestep_explain::Error::Interrupted => Self::Interrupted,
            other => Self::Message(other.to_string()),
        }
    }
}

macro_rules! as_message {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::Message(error.to_string())
            }
        }
    )*};
}

as_message!(
    String,
    wavestep_expressions::Fault,
    wavestep_files::Refusal,
    wavestep_trace::Error,
    wavestep_engine::Error,
    wavestep_engine::TargetError
);
