//! The two streams to a client. A thread of its own reads requests, so that a pause or a hang-up is heard
//! while the session's thread is inside the engine.
//! Invariant: this raises the interrupt only while the session's thread is in [`Connection::while_busy`].

use std::collections::VecDeque;
use std::io::{BufRead, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use serde_json::{Value as Json, json};
use wavestep_dap_framing::{self as frame, FrameError};
use wavestep_model::{Interrupt, MAIN_THREAD, MAIN_THREAD_NAME, ThreadId};

use crate::Job;
use crate::protocol::{Error, Request, Result, remove_nulls, thread_number};

#[derive(Clone)]
pub struct Connection(Arc<Mailboxes>);

struct Mailboxes {
    inbox: Mutex<Inbox>,
    arrived: Condvar,
    outbox: Mutex<Outbox>,
    interrupt: Interrupt,
    is_remote: bool,
}

struct Inbox {
    waiting: VecDeque<Incoming>,
    busy: Option<Yield>,
    /// The answer to `threads` while the cursor moves. An editor needs one before it can ask for a pause.
    threads: Json,
}

struct Outbox {
    output: Box<dyn Write + Send>,
    sent: u64,
    takes_invalidation: bool,
}

pub(crate) enum Incoming {
    Request(Request),
    Job(Job),
    Closed(Option<FrameError>),
}

/// What long work gives way to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Yield {
    /// It cannot be taken up again, so other requests wait for it.
    ToPause,
    ToAnything,
}

/// Ends a connection from another thread, as if its client had left.
pub struct Hangup(Connection);

impl Hangup {
    pub fn hang_up(&self) {
        self.0.deliver(Incoming::Closed(None));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Incoming {
    fn interrupts(&self, work: Yield) -> bool {
        match self {
            _ if work == Yield::ToAnything => true,
            Self::Request(request) => {
                matches!(request.command.as_str(), "pause" | "restart" | "terminate" | "disconnect")
            }
            Self::Job(_) => false,
            Self::Closed(_) => true,
        }
    }
}

impl Connection {
    /// To an editor on this machine, which shares its files.
    pub fn local(
        input: impl BufRead + Send + 'static,
        output: impl Write + Send + 'static,
        interrupt: Interrupt,
    ) -> Self {
        Self::new(Box::new(output), interrupt, false).reading(input)
    }

    pub(crate) fn new(output: Box<dyn Write + Send>, interrupt: Interrupt, is_remote: bool) -> Self {
        let threads = json!({"threads": [{"id": thread_number(MAIN_THREAD), "name": MAIN_THREAD_NAME}]});
        let inbox = Mutex::new(Inbox { waiting: VecDeque::new(), busy: None, threads });
        let outbox = Mutex::new(Outbox { output, sent: 0, takes_invalidation: false });
        Self(Arc::new(Mailboxes { inbox, arrived: Condvar::new(), outbox, interrupt, is_remote }))
    }

    pub(crate) fn reading(self, mut input: impl BufRead + Send + 'static) -> Self {
        let connection = self.clone();
        std::thread::spawn(move || {
            let fault = loop {
                match frame::read(&mut input) {
                    Ok(Some(message)) => connection.receive(message),
                    Err(fault @ FrameError::Json(_)) => connection.complain(&fault.to_string()),
                    // A client that is killed may reset its socket, which is only another way to leave.
                    Ok(None) | Err(FrameError::Io(_)) => break None,
                    Err(fault) => break Some(fault),
                }
            };
            connection.deliver(Incoming::Closed(fault));
        });
        self
    }

    pub fn hangup(&self) -> Hangup {
        Hangup(self.clone())
    }

    /// Whether the client came through a port, and so may be on another machine and someone else.
    pub(crate) fn is_remote(&self) -> bool {
        self.0.is_remote
    }

    pub(crate) fn receive(&self, message: Json) {
        if message["type"] != "request" {
            return self.complain("a message is not a request");
        }
        match serde_json::from_value(message) {
            Ok(request) => self.deliver(Incoming::Request(request)),
            Err(error) => self.complain(&format!("a request is malformed: {error}")),
        }
    }

    pub(crate) fn deliver(&self, incoming: Incoming) {
        let mut inbox = lock(&self.0.inbox);
        match (inbox.busy, &incoming) {
            (Some(_), Incoming::Request(request)) if request.command == "threads" => {
                return self.respond(request, Ok(inbox.threads.clone()));
            }
            (Some(work), _) if incoming.interrupts(work) => self.0.interrupt.raise(),
            _ => {}
        }
        inbox.waiting.push_back(incoming);
        self.0.arrived.notify_one();
    }

    pub(crate) fn wait(&self) -> Incoming {
        let mut inbox = lock(&self.0.inbox);
        loop {
            match inbox.waiting.pop_front() {
                Some(incoming) => return incoming,
                None => inbox = self.0.arrived.wait(inbox).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }

    pub(crate) fn poll(&self) -> Option<Incoming> {
        lock(&self.0.inbox).waiting.pop_front()
    }

    pub(crate) fn has_waiting(&self) -> bool {
        !lock(&self.0.inbox).waiting.is_empty()
    }

    /// Does work that watches the interrupt.
    pub(crate) fn while_busy<T>(&self, yields: Yield, work: impl FnOnce() -> T) -> T {
        {
            let mut inbox = lock(&self.0.inbox);
            inbox.busy = Some(yields);
            self.0.interrupt.clear();
            if inbox.waiting.iter().any(|incoming| incoming.interrupts(yields)) {
                self.0.interrupt.raise();
            }
        }
        let result = work();
        lock(&self.0.inbox).busy = None;
        self.0.interrupt.clear();
        result
    }

    /// Answers the pauses that are waiting, which must be done before the stop that they caused is told.
    pub(crate) fn answer_pauses(&self) {
        lock(&self.0.inbox).waiting.retain(|incoming| match incoming {
            Incoming::Request(request) if request.command == "pause" => {
                self.respond(request, Ok(Json::Null));
                false
            }
            _ => true,
        });
    }

    pub(crate) fn remember_threads(&self, threads: Json) {
        lock(&self.0.inbox).threads = threads;
    }

    pub(crate) fn known_threads(&self) -> Json {
        lock(&self.0.inbox).threads.clone()
    }

    pub(crate) fn respond(&self, request: &Request, answer: Result) {
        let success = answer.is_ok();
        let (message, body) = match answer {
            Ok(body) => (None, body),
            Err(error) => {
                let text = error.to_string();
                let message =
                    if matches!(error, Error::Running) { "notStopped".into() } else { text.clone() };
                (Some(message), json!({"error": {"id": 1, "format": text}}))
            }
        };
        self.send(json!({
            "type": "response", "request_seq": request.seq, "command": request.command,
            "success": success, "message": message, "body": body,
        }));
    }

    pub(crate) fn event(&self, event: &str, body: Json) {
        self.send(json!({"type": "event", "event": event, "body": body}));
    }

    pub(crate) fn output(&self, category: &str, text: &str) {
        self.event("output", json!({"category": category, "output": text}));
    }

    /// The cursor has set out, and not at one of the protocol's requests for a motion. Send it before the
    /// response, if there is one: VS Code drops the description of a stop that comes straight after it.
    pub(crate) fn continued(&self, thread: ThreadId) {
        self.event("continued", json!({"threadId": thread_number(thread), "allThreadsContinued": true}));
    }

    /// Has a client that can do so read its variables again.
    pub(crate) fn values_changed(&self) {
        if lock(&self.0.outbox).takes_invalidation {
            self.event("invalidated", json!({"areas": ["variables"]}));
        }
    }

    pub(crate) fn allow_invalidation(&self, allowed: bool) {
        lock(&self.0.outbox).takes_invalidation = allowed;
    }

    /// Tells of a fault that no response can carry.
    pub(crate) fn complain(&self, text: &str) {
        self.output("important", &format!("error: {text}\n"));
    }

    fn send(&self, mut message: Json) {
        remove_nulls(&mut message);
        let mut outbox = lock(&self.0.outbox);
        outbox.sent += 1;
        message["seq"] = outbox.sent.into();
        // If the client has gone, the reading thread finds that out too, and ends the session.
        let _ = frame::write(&mut outbox.output, &message);
    }
}
