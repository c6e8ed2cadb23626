//! Why an instruction could not finish. It has then changed nothing.

use wavestep_target_kit::{LONGEST_INPUT_LINE, StreamError};

use crate::ClassId;
use crate::heap::LONGEST_TEXT;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The program fails, unless it catches the exception that its language makes of this class.
    Error { message: String, help: Option<String>, class: Option<ClassId> },
    /// There is no line to read yet. The instruction can run again.
    NeedsInput,
    /// Nobody reads the program's output any more, so it ends quietly.
    OutputClosed,
}

// A line that was read becomes a string with no further check.
const _: () = assert!(LONGEST_INPUT_LINE <= LONGEST_TEXT);

impl From<StreamError> for Fault {
    fn from(error: StreamError) -> Self {
        match error {
            StreamError::NeedsInput => Self::NeedsInput,
            StreamError::OutputClosed => Self::OutputClosed,
            other => Self::new(other.to_string()),
        }
    }
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self::with_help(message, None)
    }

    pub fn with_help(message: impl Into<String>, help: impl Into<Option<String>>) -> Self {
        Self::Error { message: message.into(), help: help.into(), class: None }
    }

    pub fn of_class(class: ClassId, message: impl Into<String>) -> Self {
        Self::Error { message: message.into(), help: None, class: Some(class) }
    }

    /// Refuses a string of this many bytes if it is over the limit.
    pub fn unless_text_fits(bytes: usize) -> Result<(), Self> {
        if bytes <= LONGEST_TEXT {
            return Ok(());
        }
        Err(Self::new(format!("this text would be longer than {} MiB, the limit", LONGEST_TEXT >> 20)))
    }

    pub(crate) fn out_of_memory(limit: usize) -> Self {
        let is_round = limit.is_multiple_of(1 << 20);
        let amount = if is_round { format!("{} MiB", limit >> 20) } else { format!("{limit} bytes") };
        let message = format!("the program needs more than {amount} of memory, the limit");
        Self::with_help(message, "look for something that grows without end".to_owned())
    }

    pub(crate) fn too_deep(depth: usize) -> Self {
        let help = "look for a recursion that never reaches its end".to_owned();
        Self::with_help(format!("runaway recursion: calls are nested {depth} deep"), help)
    }

    pub(crate) fn not_yet_declared(name: &str) -> Self {
        let help = "move the declaration above the call that leads here".to_owned();
        Self::with_help(format!("`{name}` is used before its declaration has run"), help)
    }
}
