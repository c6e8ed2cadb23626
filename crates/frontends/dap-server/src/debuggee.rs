//! An open session, with what the client has been told about its cursor.

use serde_json::{Value as Json, json};
use wavestep_console::Console;
use wavestep_engine::thread_states::{Activity, ThreadStates, listed_threads};
use wavestep_engine::{Session, Stop};
use wavestep_expressions::{Reader, ThreadDepth};
use wavestep_model::Moment;

use crate::Connection;
use crate::handles::Handles;
use crate::protocol::{Numbering, Request, Result, thread_number};
use crate::sources::Sources;

/// All that outlasts a restart, but for the breakpoints.
pub(crate) struct Client {
    pub connection: Connection,
    pub numbering: Numbering,
    pub handles: Handles,
    pub sources: Sources,
}

/// A session whose cursor has stopped. Everything that a client can look at is a method of this.
pub(crate) struct Paused<'a> {
    pub client: &'a mut Client,
    pub console: &'a mut Console,
    pub stop_state: &'a mut StopState,
}

/// Where the cursor has stopped.
#[derive(Clone)]
pub(crate) struct StopState {
    pub stop: Stop,
    pub top: ThreadDepth,
    /// The frame of the latest console command. `up` and `frame` hold until the client picks another.
    pub console_frame: Option<ThreadDepth>,
    pub awaits_input: bool,
}

impl Paused<'_> {
    /// The frame with this id, or with none the top one.
    pub fn frame(&self, id: Option<u32>) -> Result<ThreadDepth> {
        // Some clients send 0 for none.
        id.filter(|&id| id != 0).map_or(Ok(self.stop_state.top), |id| self.client.handles.frame(id))
    }

    /// The earlier moment of the frame or the value that a request names, if it is from a stack's origin.
    pub fn past_of(&self, request: &Request) -> Option<Moment> {
        let past = |key: &str| self.client.handles.past_of(request.arguments[key].as_u64()?.try_into().ok()?);
        past("variablesReference").or_else(|| past("frameId"))
    }

    /// Looks at the moment that a request is about, and leaves the cursor where it is.
    pub fn look_for<T>(&mut self, request: &Request, look: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Some(moment) = self.past_of(request) else { return look(self) };
        let visit = self.console.session.visit(moment)?;
        let console_frame = self.stop_state.console_frame.take();
        self.client.handles.past = Some(moment);
        let seen = look(self);
        self.client.handles.past = None;
        self.stop_state.console_frame = console_frame;
        self.console.session.end_visit(visit)?;
        seen
    }
}

/// The running threads, and the cursor's own even if that has ended, since a client needs one to move.
/// The protocol has no place for a thread's state, so the name of one that is blocked says so.
pub(crate) fn threads(session: &mut Session) -> Json {
    let replay = session.replay();
    let own = session.selected().thread;
    let mut listed = listed_threads(replay);
    listed.extend(replay.thread(own).filter(|thread| thread.ended));
    let mut names: Vec<_> = listed.iter().map(|thread| (thread.id, thread.name.to_string())).collect();
    let mut states = ThreadStates::at(replay);
    for (thread, name) in &mut names {
        if Activity::of(*thread, session.replay()) == Activity::Blocked
            && let Ok(Ok(wait)) =
                session.look(|replay, reads| states.wait(*thread, &mut Reader::new(replay, reads)))
        {
            *name = format!("{name} ({})", wait.status);
        }
    }
    let describe = |(thread, name)| json!({"id": thread_number(thread), "name": name});
    json!({"threads": names.into_iter().map(describe).collect::<Vec<_>>()})
}

/// Selects a frame, which may be that of a thread with no frames.
pub(crate) fn select(session: &mut Session, frame: ThreadDepth) -> Result<()> {
    Ok(session.select(frame.thread, Some(frame.depth).filter(|&depth| depth > 0))?)
}
