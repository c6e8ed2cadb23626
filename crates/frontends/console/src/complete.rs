//! Completes command names, and the names that each command takes.

use wavestep_expressions::visible;

use crate::Console;
use crate::commands::{ArgumentKind, COMMANDS};
use crate::console::find_command;

/// The words that can be typed at one stop. It borrows nothing, so a line editor can keep it.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    visible: Vec<String>,
    signals: Vec<String>,
    locations: Vec<String>,
}

impl Console {
    pub fn vocabulary(&self) -> Vocabulary {
        let names = self.session.names();
        let catalog = self.session.names().catalog();
        let seen = visible(self.session.replay(), self.session.selected());
        let functions = catalog
            .functions()
            .iter()
            .flat_map(|function| [&function.name[..], function.name.rsplit('.').next().unwrap_or_default()]);
        let files = catalog.sources().iter().map(|source| format!("{}:", source.file_name()));
        Vocabulary {
            visible: seen.into_iter().map(|(variable, _)| catalog[variable].name.clone()).collect(),
            signals: catalog.variable_ids().map(|variable| names.whole(variable)).collect(),
            locations: functions
                .filter(|name| !name.starts_with('<'))
                .map(str::to_owned)
                .chain(files)
                .collect(),
        }
    }
}

impl Vocabulary {
    /// Where the word before the cursor starts in `typed`, and what it could become.
    pub fn complete(&self, typed: &str) -> (usize, Vec<String>) {
        let is_part = |c: char| c.is_alphanumeric() || "_$.@".contains(c);
        let commands = || COMMANDS.iter().map(|command| command.names[0].to_owned()).collect();
        let (start, words): (usize, Vec<String>) = match typed.trim_start().split_once(char::is_whitespace) {
            None => (typed.len() - typed.trim_start().len(), commands()),
            Some((command, arguments)) => {
                let words = match find_command(command).map(|command| command.takes) {
                    Ok(ArgumentKind::Location) if !arguments.contains(" if ") && !arguments.contains('{') => {
                        self.locations.clone()
                    }
                    Ok(ArgumentKind::Location | ArgumentKind::Expression) => self.visible.clone(),
                    Ok(ArgumentKind::Signal) => [&self.visible[..], &self.signals].concat(),
                    Ok(ArgumentKind::Command) => commands(),
                    Ok(ArgumentKind::Text | ArgumentKind::Other) | Err(_) => Vec::new(),
                };
                (typed.trim_end_matches(is_part).len(), words)
            }
        };
        let is_fit = |word: &String| {
            word.starts_with(&typed[start..]) && wavestep_model::text::harmless(word) == **word
        };
        let mut fitting: Vec<String> = words.into_iter().filter(is_fit).collect();
        fitting.sort();
        fitting.dedup();
        (start, fitting)
    }
}
