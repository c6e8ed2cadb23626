//! What the server's threads know of the session without waiting for its thread.

use std::sync::mpsc::channel;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use tokio::sync::watch;
use wavestep_console::{Console, Reply, read_label};
use wavestep_engine::{BreakpointDoubt, Reason, RunOnState, Session};
use wavestep_model::{Interrupt, Step};
use wavestep_trace::Trace;
use wavestep_waveforms::{Error, Result};

use crate::recording::Recording;
use crate::{Job, Options};

pub struct Shared {
    pub own: Recording,
    pub against: Option<Recording>,
    pub functions: Option<(String, String)>,
    /// The test that the user asked to open at.
    pub test: Option<String>,
    pub pause: Interrupt,
    status: watch::Sender<Status>,
    post: Box<dyn Fn(Job) + Send + Sync>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Status {
    /// Grows whenever anything else here changes.
    pub version: u64,
    /// Grows whenever what the cursor shows may have changed.
    pub moves: u64,
    pub last: Step,
    pub program: Program,
    /// Whether the program needs a line of input, even if it is paused.
    pub awaits_input: bool,
    /// Why the cursor stopped where it is, if not simply by a step.
    pub note: Option<String>,
    /// What the statement that `why` went to read. `why 1` goes on to the first.
    pub reads: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Program {
    Running,
    /// It would run on, but needs a line of input.
    Waiting,
    /// It runs only as far as the cursor is moved.
    Paused,
    Ended,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    pub fn new(session: &Session, options: &Options, post: Box<dyn Fn(Job) + Send + Sync>) -> Self {
        let program = if session.is_live() { Program::Paused } else { Program::Ended };
        let status = Status {
            version: 0,
            moves: 0,
            last: session.trace().last_step(),
            program,
            awaits_input: false,
            note: None,
            reads: Vec::new(),
        };
        Self {
            own: Recording::new(session.trace().clone()),
            against: options.against.clone().map(Recording::new),
            functions: options.functions.clone(),
            test: session.test().map(String::from),
            pause: session.interrupt().clone(),
            status: watch::Sender::new(status),
            post,
        }
    }

    pub fn status(&self) -> Status {
        self.status.borrow().clone()
    }

    /// Waits until the status is another than this version.
    pub async fn wait_for_change(&self, version: u64) {
        let _ = self.status.subscribe().wait_for(|status| status.version != version).await;
    }

    fn update(&self, change: impl FnOnce(&mut Status)) {
        self.status.send_if_modified(|status| {
            let before = status.clone();
            change(status);
            status.version += u64::from(*status != before);
            *status != before
        });
    }

    pub fn grew(&self, trace: &Trace) {
        self.own.grow(trace);
        self.update(|status| {
            status.last = trace.last_step();
            if !trace.is_growing() {
                status.program = Program::Ended;
                status.awaits_input = false;
            }
        });
    }

    /// With no replies, the note stays.
    pub fn moved(&self, session: &Session, replies: Option<&[Reply]>) {
        self.grew(session.trace());
        self.update(|status| {
            status.moves += 1;
            if let Some(replies) = replies {
                let mut sentences: Vec<String> =
                    replies.iter().filter_map(sentence).chain(replies.iter().flat_map(doubts)).collect();
                if let [.., Reply::Stopped(_), Reply::Notice { text }] = replies {
                    sentences.push(format!("Note: {text}."));
                }
                status.note = Some(sentences.join(" ")).filter(|note| !note.is_empty());
                status.reads = replies.iter().flat_map(reads).collect();
            }
        });
    }

    /// Takes in the outcome of letting the program run on for a slice, and the breakpoints that it passed in doubt.
    pub fn ran(
        &self,
        session: &Session,
        outcome: wavestep_engine::Result<RunOnState>,
        doubts: &[BreakpointDoubt],
    ) {
        self.grew(session.trace());
        self.set_awaits_input(matches!(outcome, Ok(RunOnState::ToInput)));
        self.update(|status| match (status.program, outcome) {
            (Program::Paused | Program::Ended, _) => {}
            (_, Ok(RunOnState::Further)) => status.program = Program::Running,
            (_, Ok(RunOnState::ToInput | RunOnState::ToEnd)) => status.program = Program::Waiting,
            (_, Ok(RunOnState::ToBreakpoint)) => {
                status.program = Program::Paused;
                status.note = Some("The program is held at a breakpoint. Continue goes there.".into());
                status.moves += 1;
            }
            (_, Err(error)) => {
                status.program = Program::Paused;
                status.note = Some(error.to_string());
                status.moves += 1;
            }
        });
        if !doubts.is_empty() {
            self.update(|status| {
                let held = if status.program == Program::Paused { status.note.take() } else { None };
                let sentences: Vec<String> = held.into_iter().chain(doubts.iter().map(as_sentence)).collect();
                status.note = Some(sentences.join(" "));
                status.moves += 1;
            });
        }
    }

    pub fn set_awaits_input(&self, awaits_input: bool) {
        self.update(|status| status.awaits_input = awaits_input);
    }

    pub fn run_on(&self, is_wanted: bool) {
        self.update(|status| {
            if status.program != Program::Ended {
                status.program = if is_wanted { Program::Running } else { Program::Paused };
            }
        });
    }

    /// Stops the program from running on, and takes in all that it did before it was still.
    pub fn hold(&self, session: &mut Session) -> Result<()> {
        self.run_on(false);
        session.hold().map_err(|error| Error::Refused(error.to_string()))?;
        self.grew(session.trace());
        Ok(())
    }

    /// Runs `work` on the session's thread, and waits for it.
    pub fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Console, &mut Vec<Reply>) -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = channel();
        (self.post)(Box::new(move |console| {
            let mut replies = Vec::new();
            // The page may have gone meanwhile.
            let _ = sender.send(work(console, &mut replies));
            replies
        }));
        answer.recv().map_err(|_| Error::Refused("the session has ended".into()))
    }
}

fn as_sentence(doubt: &BreakpointDoubt) -> String {
    let mut text = format!("{doubt}.");
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

fn reads(reply: &Reply) -> Vec<String> {
    let Reply::Why { reads, .. } = reply else { return Vec::new() };
    reads.iter().map(read_label).collect()
}

fn doubts(reply: &Reply) -> Vec<String> {
    let Reply::Stopped(stop) = reply else { return Vec::new() };
    stop.unknown.iter().map(as_sentence).collect()
}

/// What a reply adds to the line above the source.
fn sentence(reply: &Reply) -> Option<String> {
    let stop = match reply {
        Reply::Stopped(stop) => stop,
        Reply::Why { path, value, note, .. } => {
            return Some(match note {
                Some(note) => format!("{path} = {value}: {note}."),
                None => format!("This statement writes {path} = {value}."),
            });
        }
        _ => return None,
    };
    match (stop.thrown(), &stop.watch, stop.result(), stop.reason) {
        (Some(thrown), ..) => {
            Some(format!("{} {thrown}", if stop.is_uncaught { "Failed:" } else { "Thrown:" }))
        }
        (_, Some(change), ..) => Some(format!("{} became {}.", change.path, change.new)),
        (_, _, Some(value), _) => Some(format!("The call returned {value}.")),
        (.., Reason::Breakpoint) => Some("Stopped at a breakpoint.".into()),
        (.., Reason::Debugger) => Some("The program asked to stop here.".into()),
        (.., Reason::Pause) => Some("Paused.".into()),
        _ => None,
    }
}
