//! The terminal debugger: a prompt with line editing, saved history and completion, or a batch of commands.

mod editor;

use std::io::{IsTerminal, Write};

use wavestep_console::{Console, Flow, Reply, Sink, columns};
use wavestep_engine::Typed;

use crate::editor::Editor;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Run first, as if typed.
    pub commands: Vec<String>,
    /// Quit after those.
    pub batch: bool,
    pub json: bool,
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
    let mut screen = Screen { json: options.json, editor, is_mid_line: false, failure: None };
    console.start(&mut screen).map_err(|error| Failure::Start(error.to_string()))?;
    let (mut given, mut all_worked) = (options.commands.iter().cloned(), true);
    while screen.failure.is_none() {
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
    /// Whether the program's output stopped short of a line end.
    is_mid_line: bool,
    failure: Option<std::io::Error>,
}

impl Screen {
    fn command(&mut self, console: &Console) -> Option<String> {
        let line = match &mut self.editor {
            Some(editor) => editor.command(console.vocabulary()),
            None => read_line(),
        };
        console.session.interrupt().clear();
        line
    }

    fn write(&mut self, reply: &Reply) -> std::io::Result<()> {
        if self.json {
            return writeln!(std::io::stdout(), "{}", reply.json());
        }
        let (text, is_output) = (reply.text(columns()), matches!(reply, Reply::Output { .. }));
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

    fn input(&mut self) -> Option<Typed> {
        let Some(editor) = &mut self.editor else { return Some(read_line().map_or(Typed::End, Typed::Line)) };
        // The editor clears the line that it starts on, which holds the program's prompt.
        if std::mem::take(&mut self.is_mid_line) {
            let _ = writeln!(std::io::stdout());
        }
        editor.input()
    }

    fn columns(&self) -> usize {
        columns()
    }
}
