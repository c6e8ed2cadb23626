//! Test results, for a person or as JSON.

use std::io::{Result, Write};
use std::time::Duration;

use anstream::{stderr, stdout};
use clap::builder::styling::{AnsiColor, Style};
use serde_json::json;
use wavestep_console::json_line;
use wavestep_engine::suite::{Case, Outcome, Verdict};
use wavestep_model::text::{harmless, harmless_lines};

/// A longer stack is shown without its middle.
const MOST_FRAMES_SHOWN: usize = 20;

pub struct Printer {
    is_json: bool,
}

fn word(outcome: Outcome) -> (&'static str, Style) {
    match outcome {
        Outcome::Pass => ("pass", AnsiColor::Green.on_default()),
        Outcome::Fail => ("fail", AnsiColor::Red.on_default().bold()),
        Outcome::Unsupported => ("unsupported", AnsiColor::Yellow.on_default().bold()),
    }
}

impl Printer {
    pub fn new(is_json: bool) -> Self {
        Self { is_json }
    }

    pub fn name(&mut self, test: &Case) -> Result<()> {
        if self.is_json {
            let object = json!({"test": test.name, "file": test.file, "line": test.line});
            return writeln!(stdout(), "{}", json_line(&object));
        }
        writeln!(stdout(), "{}", harmless(&test.name))
    }

    pub fn result(&mut self, test: &Case, verdict: &Verdict) -> Result<()> {
        let (word, style) = word(verdict.outcome);
        let ms = verdict.time.as_micros() as f64 / 1000.0;
        let has_passed = verdict.outcome == Outcome::Pass;
        if self.is_json {
            let mut object = json!({"test": test.name, "outcome": word, "ms": ms});
            let extras =
                [("message", &verdict.message), ("stack", &verdict.stack), ("output", &verdict.output)];
            extras
                .into_iter()
                .filter(|(_, text)| !text.is_empty())
                .for_each(|(key, text)| object[key] = json!(text));
            return writeln!(stdout(), "{}", json_line(&object));
        }
        let mut text = format!("{style}{word}{style:#}  {} ({ms:.1} ms)\n", harmless(&test.name));
        let mut stack: Vec<&str> = verdict.stack.lines().collect();
        let left_out = format!("... {} more", stack.len().saturating_sub(MOST_FRAMES_SHOWN));
        if stack.len() > MOST_FRAMES_SHOWN {
            stack.splice(MOST_FRAMES_SHOWN / 2..stack.len() - MOST_FRAMES_SHOWN / 2, [&*left_out]);
        }
        if !has_passed {
            for (start, part) in
                [("", &verdict.message), ("  ", &stack.join("\n")), ("debug| ", &verdict.output)]
            {
                for line in harmless_lines(part).lines() {
                    text += &format!("      {start}{line}\n");
                }
            }
        }
        stdout().write_all(text.as_bytes())
    }

    /// For what is no test's result, and so stays out of the JSON.
    pub fn aside(&mut self, text: &str) -> Result<()> {
        if self.is_json { writeln!(stderr(), "{text}") } else { writeln!(stdout(), "\n{text}") }
    }

    pub fn summary(
        &mut self,
        results: &[(Case, Verdict)],
        time: Duration,
        debug_command: impl Fn(&Case) -> Vec<String>,
    ) -> Result<()> {
        let having = |outcome| results.iter().filter(move |(_, verdict)| verdict.outcome == outcome);
        let [passed, failed, unsupported] =
            [Outcome::Pass, Outcome::Fail, Outcome::Unsupported].map(|each| having(each).count());
        let mut text = format!(
            "{passed} passed, {failed} failed, {unsupported} unsupported in {:.2} s",
            time.as_secs_f64()
        );
        if let Some((test, _)) = having(Outcome::Fail).find(|(_, verdict)| !verdict.stack.is_empty())
            && let Ok(command) = shlex::try_join(debug_command(test).iter().map(String::as_str))
        {
            text += &format!("\nto step through the first failure: {}", harmless(&command));
        }
        self.aside(&text)
    }
}
