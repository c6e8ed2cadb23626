//! Drives `wavestep debug --json` through pipes, and times each command to its answer.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};

use super::measure::finish;

pub struct Debugger {
    child: Child,
    events: BufReader<ChildStdout>,
}

impl Debugger {
    /// Returns it at its first stop, with the milliseconds that it took to get there.
    pub fn open(command: &mut Command) -> Result<(Self, f64)> {
        let start = Instant::now();
        let mut child = command
            .arg("--json")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut debugger = Self { events: BufReader::new(child.stdout.take().context("no pipe")?), child };
        let milliseconds = debugger.wait_for("stopped", start)?;
        Ok((debugger, milliseconds))
    }

    /// Gives a command that moves the cursor, and returns the milliseconds until its stop.
    pub fn go(&mut self, command: &str) -> Result<f64> {
        self.time(command, "stopped")
    }

    /// Returns the milliseconds until the value.
    pub fn print(&mut self, expression: &str) -> Result<f64> {
        self.time(&format!("print {expression}"), "value")
    }

    fn time(&mut self, command: &str, answer: &str) -> Result<f64> {
        let start = Instant::now();
        writeln!(self.child.stdin.as_mut().context("no pipe")?, "{command}")?;
        self.wait_for(answer, start).with_context(|| format!("after `{command}`"))
    }

    fn wait_for(&mut self, answer: &str, start: Instant) -> Result<f64> {
        for line in (&mut self.events).lines() {
            let event: serde_json::Value = serde_json::from_str(&line?)?;
            match event["event"].as_str() {
                Some(kind) if kind == answer => return Ok(start.elapsed().as_secs_f64() * 1e3),
                Some("error") => bail!("{}", event["text"]),
                _ => {}
            }
        }
        bail!("the debugger ended")
    }

    /// Returns its peak memory in megabytes.
    pub fn quit(mut self) -> Result<f64> {
        drop(self.child.stdin.take());
        Ok(finish(self.child)?.1)
    }
}
