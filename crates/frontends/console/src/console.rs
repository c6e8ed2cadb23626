//! Runs one typed line against a session.

use wavestep_engine::{InputLine, Listener, Session};
use wavestep_model::text::suggesting;
use wavestep_model::{Diagnostic, Stream};

use crate::commands::{ArgumentKind, COMMANDS};
use crate::stops::LastShown;
use crate::{Command, Reply};

/// Where replies go.
pub trait Sink {
    fn reply(&mut self, reply: Reply);

    /// The program waits for a line. With none to give, it stays paused.
    fn input(&mut self) -> Option<InputLine> {
        None
    }

    /// The program has run further, and this is its recording now.
    fn running(&mut self, _trace: &wavestep_trace::Trace) {}

    /// How wide a drawing may be.
    fn columns(&self) -> usize {
        100
    }
}

impl Sink for Vec<Reply> {
    fn reply(&mut self, reply: Reply) {
        self.push(reply);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Done,
    /// The command failed, and an error was sent.
    Failed,
    Quit,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Engine(#[from] wavestep_engine::Error),
    #[error(transparent)]
    Waves(#[from] wavestep_waveforms::Error),
    #[error(transparent)]
    Explain(#[from] wavestep_explain::Error),
    #[error(transparent)]
    Trace(#[from] wavestep_trace::Error),
    #[error(transparent)]
    Fault(#[from] wavestep_expressions::Fault),
    #[error("{0}")]
    Refused(String),
    /// The arguments do not fit the command. Its usage is shown.
    #[error("the command is not complete")]
    Usage,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

pub struct Console {
    pub session: Session,
    pub(crate) displays: Vec<(u32, String)>,
    pub(crate) displays_made: u32,
    pub(crate) shown: LastShown,
    /// Where a bare `list` goes on from.
    pub(crate) listed: Option<(wavestep_model::SourceId, u32)>,
    /// What the last `why` numbered.
    pub(crate) listed_reads: Vec<wavestep_explain::Cause>,
    pub(crate) has_quit: bool,
    pub(crate) has_unproven_no: bool,
    last_motion: Option<String>,
}

impl Console {
    pub fn new(session: Session) -> Self {
        let displays = Vec::new();
        let shown = LastShown::default();
        Self {
            session,
            displays,
            displays_made: 0,
            shown,
            listed: None,
            listed_reads: Vec::new(),
            has_quit: false,
            has_unproven_no: false,
            last_motion: None,
        }
    }

    /// Whether a search found nothing, or a breakpoint did not stop, where unknown values left it unable to tell.
    /// A breakpoint whose condition was never valid counts too.
    pub fn has_unproven_no(&self) -> bool {
        self.has_unproven_no || self.session.has_passed_invalid_condition()
    }

    /// Goes to where the session opens, and reports the stop.
    pub fn start(&mut self, sink: &mut dyn Sink) -> Result {
        let stop = self.session.start(&mut ReplyListener(sink))?;
        self.report(&stop, sink)
    }

    /// An empty line repeats the last motion.
    pub fn execute(&mut self, line: &str, sink: &mut dyn Sink) -> Flow {
        let typed = Some(line.trim_start().trim_end_matches(['\r', '\n'])).filter(|line| !line.is_empty());
        let Some(line) = typed.map(str::to_owned).or_else(|| self.last_motion.clone()) else {
            return Flow::Done;
        };
        let (word, arguments) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        let result = find_command(word).and_then(|command| {
            if command.moves() {
                self.last_motion = Some(line.clone());
            }
            let arguments =
                if matches!(command.takes, ArgumentKind::Text) { arguments } else { arguments.trim() };
            (command.run)(self, arguments, sink).map_err(|error| match error {
                Error::Usage => Error::Refused(format!("usage: {} {}", command.names[0], command.arguments)),
                other => other,
            })
        });
        self.session.interrupt().clear();
        match result {
            Ok(()) if self.has_quit => Flow::Quit,
            Ok(()) => Flow::Done,
            Err(error) => {
                sink.reply(Reply::Error { text: error.to_string().trim_end().into() });
                Flow::Failed
            }
        }
    }
}

/// The command with this name, or the only one whose name starts so.
pub(crate) fn find_command(word: &str) -> Result<&'static Command> {
    let starting: Vec<&Command> =
        COMMANDS.iter().filter(|command| command.names[0].starts_with(word)).collect();
    match (COMMANDS.iter().find(|command| command.names.contains(&word)), &starting[..]) {
        (Some(command), _) | (None, &[command]) => Ok(command),
        (None, []) => {
            let message = format!("there is no command `{word}`, and `help` lists them all");
            Err(Error::Refused(suggesting(message, word, COMMANDS.iter().map(|command| command.names[0]))))
        }
        (None, several) => {
            let names: Vec<&str> = several.iter().map(|command| command.names[0]).collect();
            Err(Error::Refused(format!("`{word}` could be {}", names.join(" or "))))
        }
    }
}

/// Turns what the engine says into replies.
pub(crate) struct ReplyListener<'a>(pub &'a mut dyn Sink);

impl Listener for ReplyListener<'_> {
    fn output(&mut self, stream: Stream, text: &str) {
        self.0.reply(Reply::Output { text: text.into(), stream });
    }

    fn log(&mut self, line: &str) {
        self.0.reply(Reply::Log { text: line.into() });
    }

    fn notice(&mut self, text: &str) {
        self.0.reply(Reply::Notice { text: text.into() });
    }

    fn exited(&mut self, code: i32, failure: Option<&Diagnostic>) {
        self.0.reply(Reply::Exited { code, failure: failure.cloned().map(Box::new) });
    }

    fn running(&mut self, trace: &wavestep_trace::Trace) {
        self.0.running(trace);
    }

    fn input(&mut self) -> Option<InputLine> {
        self.0.input()
    }
}
