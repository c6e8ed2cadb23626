//! The terminal debugger: a prompt with line editing, saved history and completion, or a batch of commands.

mod editor;

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use wavestep_console::{Console, Flow, Reply, Sink, columns};
use wavestep_engine::{InputLine, Interrupt};

use crate::editor::Editor;

const QUIT_POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Run first, as if typed.
    pub commands: Vec<String>,
    /// Quit after those.
    pub batch: bool,
    pub json: bool,
    /// Ends the session, even while it waits for a line.
    pub quit: Interrupt,
}

#[derive(Debug)]
pub enum Failure {
    /// The session could not start, for this reason.
    Start(String),
    Io(std::io::Error),
}

/// Runs a session to its end. Returns whether a batch ran with no failed command.
pub fn debug(console: &mut Console, options: &Options) -> Result<bool, Failure> {
    let is_interactive = !options.batch && !options.json && std::io::stdin().is_terminal();
    let editor = is_interactive.then(Editor::new).transpose().map_err(Failure::Io)?;
    let mut screen =
        Screen { json: options.json, editor, quit: options.quit.clone(), is_mid_line: false, failure: None };
    console.start(&mut screen).map_err(|error| Failure::Start(error.to_string()))?;
    let mut given = options.commands.iter().cloned();
    let mut all_worked = true;
    while screen.failure.is_none() && !options.quit.is_raised() {
        let Some(line) = given.next().or_else(|| (!options.batch).then(|| screen.command(console)).flatten())
        else {
            break;
        };
        match console.execute(&line, &mut screen) {
            Flow::Done => {}
            Flow::Failed => all_worked = false,
            Flow::Quit => break,
        }
    }
    screen.failure.map_or(Ok(all_worked || !options.batch), |error| Err(Failure::Io(error)))
}

struct Screen {
    json: bool,
    editor: Option<Editor>,
    quit: Interrupt,
    /// Whether the program's output stopped short of a line end.
    is_mid_line: bool,
    failure: Option<std::io::Error>,
}

impl Screen {
    fn command(&mut self, console: &Console) -> Option<String> {
        let vocabulary = self.editor.is_some().then(|| console.vocabulary());
        let line = self.read(move |editor| match editor.zip(vocabulary) {
            Some((editor, vocabulary)) => editor.command(vocabulary),
            None => read_line(),
        });
        console.session.interrupt().clear();
        line
    }

    /// Reads on another thread, since a read of the keyboard cannot be broken off when it is time to quit.
    fn read<T: Send + 'static>(
        &mut self,
        read: impl FnOnce(Option<&mut Editor>) -> Option<T> + Send + 'static,
    ) -> Option<T> {
        let (sender, answer) = channel();
        let mut editor = self.editor.take();
        std::thread::spawn(move || sender.send((read(editor.as_mut()), editor)));
        while !self.quit.is_raised() {
            match answer.recv_timeout(QUIT_POLL) {
                Ok((text, editor)) => {
                    self.editor = editor;
                    return text;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        None
    }

    fn write(&mut self, reply: &Reply) -> std::io::Result<()> {
        if self.json {
            return writeln!(std::io::stdout(), "{}", reply.json());
        }
        let text = reply.text(columns());
        let is_output = matches!(reply, Reply::Output { .. });
        if std::mem::replace(&mut self.is_mid_line, !text.ends_with('\n')) && !is_output {
            writeln!(std::io::stdout())?;
        }
        if reply.is_message() {
            return anstream::stderr().write_all(text.as_bytes());
        }
        anstream::stdout().write_all(text.as_bytes())?;
        std::io::stdout().flush()
    }
}

fn read_line() -> Option<String> {
    let mut line = Vec::new();
    std::io::BufRead::read_until(&mut std::io::stdin().lock(), b'\n', &mut line)
        .ok()
        .filter(|&length| length > 0)?;
    Some(String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r']).into())
}

impl Sink for Screen {
    fn reply(&mut self, reply: Reply) {
        if self.failure.is_none() {
            self.failure = self.write(&reply).err();
        }
    }

    fn input(&mut self) -> Option<InputLine> {
        // The editor clears the line that it starts on, which holds the program's prompt.
        if self.editor.is_some() && std::mem::take(&mut self.is_mid_line) {
            let _ = writeln!(std::io::stdout());
        }
        self.read(|editor| match editor {
            Some(editor) => editor.input(),
            None => Some(read_line().map_or(InputLine::End, InputLine::Line)),
        })
    }

    fn columns(&self) -> usize {
        columns()
    }
}
