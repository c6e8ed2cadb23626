//! A live program's input and output. Invariant: no secret that it was told of is recorded or echoed.

use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use wavestep_engine::{Echo, Input, InputLine, Launch, LaunchError};
use wavestep_model::Stream;
use wavestep_model::charset::{Charset, Decoder};
use wavestep_trace::Recorder;

use crate::OrphanGuard;
use crate::process::{Process, show_last_output};

/// How long a program may take to end once it has closed its debugger's connection.
const LONGEST_EXIT: Duration = Duration::from_secs(5);

/// What stands in the place of a secret.
pub const REDACTED: &str = "<token>";

const LONGEST_OPENING: usize = 1 << 16;

pub struct ProgramIo {
    launch: Launch,
    process: Option<Process>,
    orphan_guard: Option<OrphanGuard>,
    /// For each stream, the start of a secret that a read cut in two.
    held: [Vec<u8>; 2],
    decoders: [Decoder; 2],
    secrets: Vec<String>,
    /// The start of what was not echoed.
    opening: String,
}

impl ProgramIo {
    pub fn new(launch: &Launch) -> Self {
        Self {
            launch: launch.clone(),
            process: None,
            orphan_guard: None,
            held: Default::default(),
            decoders: [Charset::UTF_8; 2].map(Charset::decoder),
            secrets: Vec::new(),
            opening: String::new(),
        }
    }

    /// Starts the program. It is ended when this is dropped.
    pub fn spawn(&mut self, command: Command) -> Result<(), LaunchError> {
        let process =
            Process::spawn(command, &Launch { echo: Echo::Off, ..self.launch.clone() }, Vec::new())?;
        self.orphan_guard = Some(process.orphan_guard());
        self.process = Some(process);
        Ok(())
    }

    /// Says how the program encodes its standard output and error.
    pub fn set_charsets(&mut self, charsets: [Charset; 2]) {
        self.decoders = charsets.map(Charset::decoder);
    }

    pub fn has_process(&self) -> bool {
        self.process.is_some()
    }

    /// See [`Process::end`].
    pub fn end(&mut self, meanwhile: impl FnMut()) {
        let Some(mut process) = self.process.take() else { return };
        let show = |stream, bytes: Vec<u8>| {
            let text = self.decoders[stream as usize].decode(&bytes);
            let text = self.redacted(&text);
            if self.launch.echo == Echo::Off { show_last_output(&text) } else { self.echo(stream, &text) }
        };
        process.end(show, meanwhile);
        self.orphan_guard = None;
    }

    pub fn takes_typed_input(&self) -> bool {
        self.has_process() && matches!(self.launch.input, Input::Typed(_))
    }

    pub fn awaits_input(&self) -> bool {
        self.process.as_ref().is_some_and(Process::awaits_input)
    }

    /// What a program that failed to start had to say, unless that has been echoed.
    pub fn last_words(&mut self) -> String {
        while let Some((_, bytes)) = self.process.as_ref().and_then(Process::output) {
            self.opening += &self.redacted(&String::from_utf8_lossy(&bytes));
        }
        self.opening.trim_end().into()
    }

    pub fn keep_secret(&mut self, secret: &str) {
        // One byte is never held back, since it may end a prompt, so the rest of a secret is one too.
        let forms = [secret, secret.get(1..).unwrap_or_default()];
        self.secrets.extend(forms.into_iter().filter(|form| !form.is_empty()).map(String::from));
    }

    pub fn redacted(&self, text: &str) -> String {
        self.secrets.iter().fold(text.into(), |text: String, secret| text.replace(secret, REDACTED))
    }

    /// Passes on the next line that the user typed. Returns false if there is none yet.
    pub fn give_input(&mut self) -> bool {
        let (Input::Typed(queue), Some(process)) = (&self.launch.input, &mut self.process) else {
            return true;
        };
        queue.take().map(|typed: InputLine| process.give(typed)).is_some()
    }

    /// Records what the program has written.
    pub fn drain(&mut self, recorder: &mut Recorder) {
        // A program that never stops writing must not keep its debugger here.
        for _ in 0..256 {
            let Some((stream, bytes)) = self.process.as_ref().and_then(Process::output) else { return };
            let mut all = std::mem::take(&mut self.held[stream as usize]);
            all.extend(bytes);
            self.held[stream as usize] = all.split_off(all.len() - self.unfinished(&all));
            let text = self.decoders[stream as usize].decode(&all);
            self.write(stream, &text, recorder);
        }
    }

    /// At a stop: what the program wrote just before may still be on its way through the pipe.
    pub fn settle(&mut self, recorder: &mut Recorder) {
        if self.has_process() {
            std::thread::sleep(Duration::from_millis(2));
            self.drain(recorder);
        }
    }

    /// How many bytes at the end may be the start of a secret that the next read finishes.
    fn unfinished(&self, bytes: &[u8]) -> usize {
        let secrets = self.secrets.iter().map(String::as_bytes);
        let starts = secrets.flat_map(|secret| (2..secret.len()).map(move |length| &secret[..length]));
        starts.filter(|start| bytes.ends_with(start)).map(<[u8]>::len).max().unwrap_or(0)
    }

    pub fn write(&mut self, stream: Stream, text: &str, recorder: &mut Recorder) {
        let text = self.redacted(text);
        recorder.output(stream, &text);
        if self.launch.echo == Echo::Off && self.opening.len() < LONGEST_OPENING {
            self.opening += &text;
        }
        self.echo(stream, &text);
    }

    fn echo(&self, stream: Stream, text: &str) {
        // A closed pipe is no reason to stop recording.
        let _ = match (self.launch.echo, stream) {
            (Echo::Off, _) => Ok(()),
            (Echo::Through, Stream::Stdout) => {
                std::io::stdout().write_all(text.as_bytes()).and_then(|()| std::io::stdout().flush())
            }
            _ => std::io::stderr().write_all(text.as_bytes()),
        };
    }

    /// The exit status, if the program has ended.
    pub fn status(&mut self) -> Option<i32> {
        // Its number may now be given to another process.
        self.process.as_mut()?.status().ok()?.inspect(|_| self.orphan_guard = None)
    }

    /// Records the last of the output of a program that is ending, and returns its exit status.
    pub fn finish(&mut self, recorder: &mut Recorder) -> Option<i32> {
        let start = Instant::now();
        while self.has_process() && self.status().is_none() && start.elapsed() < LONGEST_EXIT {
            self.drain(recorder);
            std::thread::sleep(Duration::from_millis(2));
        }
        self.drain(recorder);
        for stream in [Stream::Stdout, Stream::Stderr] {
            let rest = std::mem::take(&mut self.held[stream as usize]);
            let text = self.decoders[stream as usize].decode(&rest);
            self.write(stream, &text, recorder);
        }
        self.status()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_kept_wherever_a_read_cuts_it() {
        let mut program_io = ProgramIo::new(&Launch::default());
        let text = "at /K3y-w0rd=/ now";
        program_io.keep_secret("K3y-w0rd=");
        for cut in 0..text.len() {
            let passed = cut - program_io.unfinished(&text.as_bytes()[..cut]);
            let shown = program_io.redacted(&text[..passed]) + &program_io.redacted(&text[passed..]);
            assert_eq!(shown.replace('K', ""), "at /<token>/ now");
        }
    }
}
