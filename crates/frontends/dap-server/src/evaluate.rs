//! Expressions: hovers, watches, assignments, and what is typed into the debug console.
//! Invariant: only what the user types into the console or assigns may run the program's code.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use wavestep_console::{COMMANDS, Command, Printed};
use wavestep_expressions::{Describer, Expression, Found, Key, Reader, ThreadDepth, visible};
use wavestep_model::Value;

use crate::connection::Yield;
use crate::debuggee::Paused;
use crate::output::OutputForwarder;
use crate::protocol::{Result, refuse};
use crate::variables::{ROW, Row};

/// The most fields that are offered as completions.
const MOST_FIELDS: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Evaluate {
    pub expression: String,
    pub frame_id: Option<u32>,
    pub context: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SetVariable {
    variables_reference: u32,
    name: String,
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SetExpression {
    expression: String,
    value: String,
    frame_id: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Completions {
    text: String,
    column: usize,
    line: Option<u32>,
    frame_id: Option<u32>,
}

/// The command that a line starts with, by its name or a short form.
pub(crate) fn command_of(line: &str) -> Option<&'static Command> {
    let word = line.split_whitespace().next()?;
    COMMANDS.iter().find(|command| command.names.contains(&word))
}

/// The keys that a `Variable` shares with the answers to `evaluate` and the assignments.
fn as_answer(mut variable: Json, text_key: &str) -> Json {
    let mut take = |key: &str| variable[key].take();
    json!({
        text_key: take("value"),
        "type": take("type"),
        "variablesReference": take("variablesReference"),
        "indexedVariables": take("indexedVariables"),
    })
}

impl Paused<'_> {
    fn is_expression(&self, text: &str) -> bool {
        Expression::parse(text, self.console.session.names(), self.console.session.replay()).is_ok()
    }

    /// The console command that a typed line is, if it is one. A variable called `n` or `i` wins over the
    /// command of that name, and `x = 1` is short for `set x = 1`.
    pub fn as_command(&self, asked: &Evaluate) -> Result<Option<String>> {
        // A client with only one way to evaluate gives no context.
        if asked.context.as_deref().is_some_and(|context| context != "repl") {
            return Ok(None);
        }
        let line = asked.expression.trim();
        let replay = self.console.session.replay();
        let assigns = |(path, rest): (&str, &str)| !rest.starts_with('=') && self.is_expression(path);
        if line.split_once('=').is_some_and(assigns) {
            return Ok(Some(format!("set {line}")));
        }
        let word = line.split_whitespace().next();
        let variables = visible(replay, self.frame(asked.frame_id)?);
        let is_variable = variables.iter().any(|(id, _)| Some(replay.catalog()[*id].name.as_str()) == word);
        let is_command = command_of(line).is_some() && !(is_variable && self.is_expression(line));
        Ok(is_command.then(|| line.into()))
    }

    pub fn evaluate(&mut self, asked: Evaluate) -> Result {
        let frame = self.frame(asked.frame_id)?;
        let text = asked.expression.trim();
        let session = &mut self.console.session;
        let connection = &self.client.connection;
        let is_typed =
            !matches!(asked.context.as_deref(), Some("hover" | "watch" | "variables" | "clipboard"));
        let is_call = is_typed && session.calls_program(text, frame)?;
        let found = match session.evaluate_recorded(text, frame) {
            Ok(found) if !is_call => Ok(found),
            Err(error) if !is_typed => Err(error),
            _ => {
                let run = || session.evaluate(text, frame, &mut OutputForwarder::new(connection));
                let value = connection.while_busy(Yield::ToPause, run);
                connection.values_changed();
                value.map(Found::from)
            }
        };
        let found = match found {
            Ok(found) => found,
            Err(error) => {
                let reason = session.why_unknown(text, frame, &error).ok_or(error)?;
                let unknown = Printed { reason: Some(reason), ..Printed::default() };
                return Ok(json!({"result": unknown.readable(), "variablesReference": 0}));
            }
        };
        let room = if matches!(asked.context.as_deref(), Some("hover" | "watch")) { ROW } else { usize::MAX };
        let row = Row { value: found.value, path: found.written.map(|_| text.into()), ..Row::default() };
        // What is copied is to be pasted into an expression or a test, so it is the value alone.
        let mut describer = match asked.context.as_deref() {
            Some("clipboard") => Describer::lasting(Duration::ZERO),
            _ => Describer::default(),
        };
        Ok(as_answer(self.describe(frame, row, room, &mut describer)?, "result"))
    }

    pub fn set_variable(&mut self, asked: SetVariable) -> Result {
        match self.row_named(asked.variables_reference, &asked.name)? {
            (frame, Row { path: Some(path), .. }) => self.assign(frame, path, &asked.value),
            _ => refuse(format!(
                "`{}` cannot be set, because no expression reaches it from this frame",
                asked.name
            )),
        }
    }

    pub fn set_expression(&mut self, asked: SetExpression) -> Result {
        self.assign(self.frame(asked.frame_id)?, asked.expression, &asked.value)
    }

    fn assign(&mut self, frame: ThreadDepth, path: String, expression: &str) -> Result {
        let session = &mut self.console.session;
        let connection = &self.client.connection;
        let run = || session.assign(&path, expression, frame, &mut OutputForwarder::new(connection));
        connection.while_busy(Yield::ToPause, run)?;
        // Other rows may show the same object.
        connection.values_changed();
        let value = session.evaluate_recorded(&path, frame)?.value;
        let row = Row { value, path: Some(path), ..Row::default() };
        Ok(as_answer(self.describe(frame, row, ROW, &mut Describer::default())?, "value"))
    }

    pub fn completions(&mut self, asked: Completions) -> Result {
        let numbering = self.client.numbering;
        let number = asked.line.map_or(0, |line| numbering.line_in(line).saturating_sub(1));
        let line = asked.text.lines().nth(number as usize).unwrap_or_default();
        let units: Vec<u16> = line.encode_utf16().take(numbering.units_before(asked.column)).collect();
        let typed = String::from_utf16_lossy(&units);
        let frame = self.frame(asked.frame_id)?;
        self.select_for_console(frame)?;
        let vocabulary = self.console.vocabulary();
        let mut offers =
            vec![(vocabulary.complete(&typed), if typed.contains(' ') { "variable" } else { "keyword" })];
        if command_of(&typed).is_none() || !typed.contains(' ') {
            const AS_EXPRESSION: &str = "print ";
            let (start, words) = vocabulary.complete(&format!("{AS_EXPRESSION}{typed}"));
            offers.insert(0, ((start - AS_EXPRESSION.len(), words), "variable"));
        }
        offers.push((self.fields(&typed, frame)?, "field"));
        let targets = offers.into_iter().flat_map(|((start, words), kind)| {
            // With no `start`, an editor replaces this many units before the cursor.
            let length = typed[start..].encode_utf16().count();
            words.into_iter().map(move |word| json!({"label": word, "type": kind, "length": length}))
        });
        Ok(json!({"targets": targets.collect::<Vec<_>>()}))
    }

    /// For text that ends in `path.` and perhaps the start of a name: where that starts, and its fields.
    fn fields(&mut self, typed: &str, frame: ThreadDepth) -> Result<(usize, Vec<String>)> {
        let is_name = |c: char| c.is_alphanumeric() || "_$".contains(c);
        let start = typed.trim_end_matches(is_name).len();
        let Some(before) = typed[..start].strip_suffix('.') else { return Ok((start, Vec::new())) };
        let path = &before[before.trim_end_matches(|c| is_name(c) || ".[]\"".contains(c)).len()..];
        let session = &mut self.console.session;
        let object = session.evaluate_recorded(path, frame).map_or(Value::Unknown, |found| found.value);
        let children =
            session.look(|replay, reads| Reader::new(replay, reads).children(&object, 0, MOST_FIELDS))??;
        let names = children.into_iter().filter_map(|child| match child.key {
            Key::Field(name) if name.starts_with(&typed[start..]) && name.chars().all(is_name) => {
                Some(name.to_string())
            }
            _ => None,
        });
        Ok((start, names.collect()))
    }

    /// Makes the client's frame the one that console commands refer to, if the client has changed it.
    pub fn select_for_console(&mut self, frame: ThreadDepth) -> Result<()> {
        if self.stop_state.console_frame.replace(frame) == Some(frame) {
            return Ok(());
        }
        crate::debuggee::select(&mut self.console.session, frame)
    }
}
