//! An open session, with what the client has been told about its cursor.

use serde_json::{Value as Json, json};
use wavestep_console::Console;
use wavestep_engine::{Session, Stop};
use wavestep_expressions::ThreadDepth;

use crate::Connection;
use crate::handles::Handles;
use crate::protocol::{Numbering, Result, thread_number};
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
}

/// The running threads, and the cursor's own even if that has ended, since a client needs one to move.
pub(crate) fn threads(session: &Session) -> Json {
    let replay = session.replay();
    let own = session.selected().thread;
    let mut threads = replay.threads();
    threads.extend(replay.thread(own).filter(|thread| thread.ended));
    let describe =
        |thread: &&wavestep_trace::Thread| json!({"id": thread_number(thread.id), "name": *thread.name});
    json!({"threads": threads.iter().map(describe).collect::<Vec<_>>()})
}

/// Selects a frame, which may be that of a thread with no frames.
pub(crate) fn select(session: &mut Session, frame: ThreadDepth) -> Result<()> {
    Ok(session.select(frame.thread, Some(frame.depth).filter(|&depth| depth > 0))?)
}
