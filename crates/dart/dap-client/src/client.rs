//! An adapter's process, and the requests to it. Invariant: no call waits longer than its stated patience.

use std::collections::VecDeque;
use std::io::{BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};
use wavestep_dap_framing as frame;
use wavestep_engine::TargetError;
use wavestep_process::OrphanGuard;
use wavestep_process::process::shield_from_ctrl_c;

pub type Result<T> = std::result::Result<T, TargetError>;

/// How long an adapter may take over an answer.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// How long an answer may take before a request that can be repeated is taken for lost.
const BEFORE_REPEAT: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(10);
const LONGEST_GOODBYE: Duration = Duration::from_secs(2);
const MOST_ERROR_BYTES: u64 = 2000;

pub fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(TargetError::Refused(why.into()))
}

/// None where the adapter refused.
pub fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    if let Err(TargetError::Refused(_)) = result { Ok(None) } else { result.map(Some) }
}

/// Reads a part of a message that may be missing.
pub trait Lenient {
    fn text(&self) -> &str;
    fn items(&self) -> &[Json];
    fn number(&self) -> u64;
}

impl Lenient for Json {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Json] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn number(&self) -> u64 {
        self.as_u64().unwrap_or(0)
    }
}

/// A failed response's `message` may be a mere code, so its text for people comes first, with each `{name}` filled in.
fn error_text(response: &Json) -> String {
    let error = &response["body"]["error"];
    let mut rest = error["format"].text();
    if rest.is_empty() {
        return response["message"].as_str().unwrap_or("the debug adapter refused").into();
    }
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('{') {
        text += before;
        let variable =
            after.split_once('}').and_then(|(name, after)| Some((error["variables"][name].as_str()?, after)));
        let (filling, unread) = variable.unwrap_or(("{", after));
        text += filling;
        rest = unread;
    }
    text + rest
}

fn redact(message: &mut Json, secret: &str) {
    match message {
        Json::String(text) if text.contains(secret) => {
            *text = text.replace(secret, wavestep_process::REDACTED)
        }
        Json::Array(items) => items.iter_mut().for_each(|item| redact(item, secret)),
        Json::Object(members) => members.values_mut().for_each(|member| redact(member, secret)),
        _ => {}
    }
}

struct Request {
    command: String,
    arguments: Json,
}

/// Dropping it ends the adapter.
pub struct Client {
    _orphan_guard: OrphanGuard,
    child: Child,
    outgoing: Option<Sender<Json>>,
    incoming: Receiver<std::result::Result<Json, String>>,
    errors: Option<JoinHandle<Vec<u8>>>,
    sent: u64,
    replies: FxHashMap<u64, Json>,
    /// The requests whose answers are still wanted.
    awaited: FxHashMap<u64, Request>,
    ended_threads: FxHashSet<u64>,
    /// Tells by its arguments whether a request only reads, and may get lost.
    pub is_repeatable: fn(&Json) -> bool,
    /// Events, and the adapter's own requests.
    pub events: VecDeque<Json>,
    pub heard: Instant,
    failure: Option<String>,
    /// Text that no answer may hold, since a program can have its own access token in a variable.
    pub secret: Option<String>,
}

impl Client {
    pub fn spawn(mut command: Command) -> std::io::Result<Self> {
        shield_from_ctrl_c(&mut command);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(mut input), Some(output), Some(mut errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(std::io::ErrorKind::BrokenPipe.into());
        };
        let (outgoing, unsent) = channel();
        let (received, incoming) = sync_channel(256);
        std::thread::spawn(move || unsent.iter().try_for_each(|message| frame::write(&mut input, &message)));
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            while let Some(message) = frame::read(&mut output).transpose() {
                let is_last = message.is_err();
                if received.send(message.map_err(|fault| fault.to_string())).is_err() || is_last {
                    return;
                }
            }
        });
        let errors = std::thread::spawn(move || {
            let mut first = Vec::new();
            let _ = errors.by_ref().take(MOST_ERROR_BYTES).read_to_end(&mut first);
            let _ = std::io::copy(&mut errors, &mut std::io::sink());
            first
        });
        Ok(Self {
            _orphan_guard: OrphanGuard::to(&child),
            child,
            outgoing: Some(outgoing),
            incoming,
            errors: Some(errors),
            sent: 0,
            replies: FxHashMap::default(),
            awaited: FxHashMap::default(),
            ended_threads: FxHashSet::default(),
            is_repeatable: |_| false,
            events: VecDeque::new(),
            heard: Instant::now(),
            failure: None,
            secret: None,
        })
    }

    fn post(&mut self, mut message: Json) -> u64 {
        self.sent += 1;
        message["seq"] = self.sent.into();
        // An adapter that has gone is noticed by the next read.
        let _ = self.outgoing.as_ref().map(|outgoing| outgoing.send(message));
        self.sent
    }

    /// Returns the number to give [`Client::reply`].
    pub fn send(&mut self, command: &str, arguments: Json) -> u64 {
        let number = self.post(json!({"type": "request", "command": command, "arguments": arguments}));
        self.awaited.insert(number, Request { command: command.into(), arguments });
        number
    }

    /// Sends a request whose answer does not matter.
    pub fn tell(&mut self, command: &str, arguments: Json) {
        let request = self.send(command, arguments);
        self.forget(request);
    }

    pub fn forget(&mut self, request: u64) {
        self.replies.remove(&request);
        self.awaited.remove(&request);
    }

    pub fn ask(&mut self, command: &str, arguments: Json) -> Result<Json> {
        let request = self.send(command, arguments);
        self.reply(request)
    }

    /// Sends them all before it waits for any. There is no answer for one that is refused.
    pub fn ask_all(
        &mut self,
        command: &str,
        each: impl IntoIterator<Item = Json>,
    ) -> Result<Vec<Option<Json>>> {
        let requests: Vec<u64> = each.into_iter().map(|arguments| self.send(command, arguments)).collect();
        requests.into_iter().map(|request| optional(self.reply(request))).collect()
    }

    /// The Dart VM never answers a request that reaches an isolate as it ends. So one about a thread fails once
    /// that thread has ended, and one that can be repeated is sent again, when the VM knows of the end.
    pub fn reply(&mut self, request: u64) -> Result<Json> {
        let start = Instant::now();
        let mut repeat = None;
        let reply = loop {
            if let Some(reply) = self.take_reply(request).or_else(|| self.take_reply(repeat?)) {
                break reply;
            }
            let Some(Request { command, arguments }) = self.awaited.get(&request) else {
                break refuse("that request was given up");
            };
            if arguments["threadId"].as_u64().is_some_and(|thread| self.ended_threads.contains(&thread)) {
                break refuse("that thread has ended");
            }
            if start.elapsed() > PATIENCE {
                let seconds = PATIENCE.as_secs();
                self.failure =
                    Some(format!("the debug adapter has not answered `{command}` for {seconds} seconds"));
            } else if repeat.is_none() && start.elapsed() > BEFORE_REPEAT && (self.is_repeatable)(arguments) {
                repeat = Some(self.send(&command.clone(), arguments.clone()));
            }
            self.listen()?;
        };
        for sent in [request].into_iter().chain(repeat) {
            self.forget(sent);
        }
        reply
    }

    pub fn take_reply(&mut self, request: u64) -> Option<Result<Json>> {
        let mut reply = self.replies.remove(&request)?;
        if let Some(secret) = &self.secret {
            redact(&mut reply, secret);
        }
        Some(if reply["success"] == true {
            Ok(reply["body"].take())
        } else {
            refuse(error_text(&reply).trim())
        })
    }

    /// Answers one of the adapter's own requests.
    pub fn answer(&mut self, request: &Json, failure: Option<String>) {
        self.post(json!({
            "type": "response", "request_seq": request["seq"], "command": request["command"],
            "success": failure.is_none(), "message": failure, "body": {},
        }));
    }

    /// Waits a moment for a message.
    pub fn listen(&mut self) -> Result<()> {
        if self.failure.is_none() {
            match self.incoming.recv_timeout(POLL) {
                Ok(Ok(message)) => self.sort(message),
                Ok(Err(fault)) => {
                    self.failure = Some(format!("the debug adapter broke its protocol: {fault}"))
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => self.failure = Some(self.last_words()),
            }
        }
        self.failure.clone().map_or(Ok(()), |why| Err(TargetError::Lost(why)))
    }

    fn sort(&mut self, message: Json) {
        self.heard = Instant::now();
        match (message["type"].text(), message["request_seq"].number()) {
            ("response", request) => {
                if self.awaited.remove(&request).is_some() {
                    self.replies.insert(request, message);
                }
            }
            ("event" | "request", _) => {
                if message["event"] == "thread" {
                    self.note_thread(&message["body"]);
                }
                self.events.push_back(message);
            }
            _ => {
                self.failure =
                    Some("the debug adapter broke its protocol: a message has no known type".into())
            }
        }
    }

    fn note_thread(&mut self, event: &Json) {
        let thread = event["threadId"].number();
        if event["reason"] == "exited" {
            self.ended_threads.insert(thread);
        } else {
            // An adapter may use a number again.
            self.ended_threads.remove(&thread);
        }
    }

    fn has_exited(&mut self) -> bool {
        let start = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) {
            if start.elapsed() > LONGEST_GOODBYE {
                return false;
            }
            std::thread::sleep(POLL);
        }
        true
    }

    fn last_words(&mut self) -> String {
        let status = if self.has_exited() { self.child.wait().ok() } else { None };
        std::thread::sleep(POLL);
        let said = self.errors.take_if(|errors| errors.is_finished()).and_then(|errors| errors.join().ok());
        let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
        format!("the debug adapter has ended{status}\n{}", String::from_utf8_lossy(&said.unwrap_or_default()))
            .trim_end()
            .into()
    }

    /// Asks the adapter to leave, which clears its breakpoints, and gives it a moment to.
    pub fn disconnect(&mut self, ends_program: bool) {
        let request = self.send("disconnect", json!({"terminateDebuggee": ends_program}));
        let start = Instant::now();
        while self.take_reply(request).is_none()
            && start.elapsed() < 2 * LONGEST_GOODBYE
            && self.listen().is_ok()
        {}
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.outgoing = None;
        if self.failure.is_some() || !self.has_exited() {
            wavestep_process::process::kill_group(&mut self.child);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_its_format_with_the_variables_filled_in() {
        let variables = json!({"path": "/a/{why}", "why": "gone"});
        let error = json!({"id": 7, "format": "cannot open {path}: {why} {other} {", "variables": variables});
        let response = json!({"message": "launchFailed", "body": {"error": error}});
        assert_eq!(error_text(&response), "cannot open /a/{why}: gone {other} {");
        assert_eq!(error_text(&json!({"message": "no"})), "no");
    }
}
