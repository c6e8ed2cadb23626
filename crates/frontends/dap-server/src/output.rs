//! Passes on what the engine and the console say while they work, as events.

use wavestep_console::{Reply, Sink};
use wavestep_engine::{InputLine, Listener};
use wavestep_model::{Diagnostic, Stream};

use crate::Connection;

/// The program's output is sent in pieces of about this many bytes, since an editor is slow for each event.
const PIECE: usize = 16 << 10;
const COLUMNS: usize = 100;

/// Sends what it still holds when it is dropped.
pub(crate) struct OutputForwarder<'a> {
    connection: &'a Connection,
    held: (Stream, String),
    pub wants_input: bool,
    /// What a console command said, which is the result of its `evaluate`.
    pub answer: String,
}

pub(crate) fn plain(reply: &Reply) -> String {
    reply.plain(COLUMNS)
}

impl<'a> OutputForwarder<'a> {
    pub fn new(connection: &'a Connection) -> Self {
        Self { connection, held: (Stream::Stdout, String::new()), wants_input: false, answer: String::new() }
    }

    fn flush(&mut self) {
        let (stream, text) = &mut self.held;
        if !text.is_empty() {
            self.connection.output(if *stream == Stream::Stderr { "stderr" } else { "stdout" }, text);
            text.clear();
        }
    }

    fn say(&mut self, reply: &Reply) {
        self.flush();
        self.connection.output("console", &plain(reply));
    }
}

impl Drop for OutputForwarder<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}

impl Listener for OutputForwarder<'_> {
    fn output(&mut self, stream: Stream, text: &str) {
        if self.held.0 != stream || self.held.1.len() >= PIECE {
            self.flush();
        }
        self.held.0 = stream;
        self.held.1.push_str(text);
    }

    fn log(&mut self, line: &str) {
        self.say(&Reply::Log { text: line.into() });
    }

    fn notice(&mut self, text: &str) {
        self.say(&Reply::Notice { text: text.into() });
    }

    fn exited(&mut self, code: i32, failure: Option<&Diagnostic>) {
        self.say(&Reply::Exited { code, failure: failure.cloned().map(Box::new) });
        self.connection.event("exited", serde_json::json!({"exitCode": code}));
    }

    fn running(&mut self, _: &wavestep_trace::Trace) {
        // What the program has just printed is played after this call, so it goes out at the next.
        self.flush();
    }

    fn input(&mut self) -> Option<InputLine> {
        self.wants_input = true;
        None
    }
}

impl Sink for OutputForwarder<'_> {
    fn reply(&mut self, reply: Reply) {
        match reply {
            Reply::Output { text, stream } => {
                self.output(stream, &text);
                self.flush();
            }
            Reply::Exited { code, failure } => self.exited(code, failure.as_deref()),
            Reply::Log { .. } | Reply::Notice { .. } => self.say(&reply),
            // The editor shows the source and the variables, so the heading is enough.
            Reply::Stopped(_) => self.answer.extend(plain(&reply).split_inclusive('\n').next()),
            Reply::Error { text } => self.answer.push_str(&text),
            _ => self.answer.push_str(&plain(&reply)),
        }
    }

    fn input(&mut self) -> Option<InputLine> {
        Listener::input(self)
    }

    fn columns(&self) -> usize {
        COLUMNS
    }
}
