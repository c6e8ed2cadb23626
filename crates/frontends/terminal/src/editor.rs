//! The prompt: line editing, completion, and history that is kept between sessions.

use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context};
use wavestep_console::Vocabulary;
use wavestep_engine::InputLine;

const MOST_REMEMBERED: usize = 1000;

pub struct Editor {
    history: Vec<String>,
    file: Option<PathBuf>,
}

type Lines = rustyline::Editor<Completion, FileHistory>;

struct Completion(Vocabulary);

impl rustyline::completion::Completer for Completion {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.0.complete(&line[..cursor]))
    }
}

impl rustyline::hint::Hinter for Completion {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Completion {}
impl rustyline::validate::Validator for Completion {}
impl rustyline::Helper for Completion {}

/// It takes over Ctrl-C for as long as it lives, so there is a new one for each prompt.
fn lines() -> rustyline::Result<Lines> {
    Lines::with_config(
        Config::builder().completion_type(CompletionType::List).max_history_size(MOST_REMEMBERED)?.build(),
    )
}

impl Editor {
    pub fn new() -> std::io::Result<Self> {
        let mut lines = lines().map_err(std::io::Error::other)?;
        let folder = dirs::state_dir().or_else(dirs::data_local_dir).map(|folder| folder.join("wavestep"));
        // A session works without its history, so a folder that cannot be written is no error.
        let file = folder
            .filter(|folder| std::fs::create_dir_all(folder).is_ok())
            .map(|folder| folder.join("history"));
        if let Some(path) = &file {
            let _ = lines.load_history(path);
        }
        Ok(Self { history: lines.history().iter().cloned().collect(), file })
    }

    /// The next command. Ctrl-C drops the line being typed, and Ctrl-D ends the session.
    pub fn command(&mut self, vocabulary: Vocabulary) -> Option<String> {
        let mut lines = lines().ok()?;
        lines.set_helper(Some(Completion(vocabulary)));
        self.history.iter().for_each(|line| _ = lines.add_history_entry(line));
        let mut attempts = std::iter::repeat_with(|| lines.readline("(wavestep) "));
        let line = attempts.find(|attempt| !matches!(attempt, Err(ReadlineError::Interrupted)))?.ok()?;
        if lines.add_history_entry(&line).is_ok_and(|is_new| is_new) {
            self.history.push(line.clone());
            if let Some(path) = &self.file {
                let _ = lines.save_history(path);
            }
        }
        Some(line)
    }

    /// A line for the program. Ctrl-D ends its input, and Ctrl-C gives none, which pauses it.
    pub fn input(&self) -> Option<InputLine> {
        match lines().and_then(|mut lines| lines.readline("input> ")) {
            Ok(line) => Some(InputLine::Line(line)),
            Err(ReadlineError::Interrupted) => None,
            Err(_) => Some(InputLine::End),
        }
    }
}
