//! The socket to a JVM. Commands are queued and go out together when an answer is first needed.
//!
//! What is read while the JVM stands still is remembered until it moves. The objects read at earlier stops
//! can be asked for again all at once, so plain code that follows references is pipelined too.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_model::ObjectId;

use crate::packet::command::{ELEMENTS, FIELD_VALUES, ID_SIZES, STATICS};
use crate::packet::{Body, Command, Error, HEADER, Packet, Part, Result, Sizes, malformed, split};

const HANDSHAKE: &[u8] = b"JDWP-Handshake";
/// How long a JVM may take over an answer.
pub const PATIENCE: Duration = Duration::from_secs(8);
/// A JVM that has been silent this long is asked something, to tell a busy program from a hung JVM.
const QUIET: Duration = Duration::from_secs(1);
const MOST_RECURRING_READS: usize = 1 << 16;
/// For this long after a packet, the next is waited for without sleeping. Waking costs more than an answer.
const EAGER: Duration = Duration::from_micros(500);
const POLL: Duration = Duration::from_millis(20);

pub struct Connection {
    stream: TcpStream,
    sizes: Sizes,
    outgoing: Vec<u8>,
    incoming: Vec<u8>,
    scratch: Box<[u8]>,
    sent: u32,
    replies: FxHashMap<u32, Result<Body>>,
    unwanted: FxHashSet<u32>,
    events: VecDeque<Body>,
    /// Each read since the JVM last moved: its id, and whether its answer was used.
    reads: FxHashMap<Vec<u8>, (u32, bool)>,
    /// The reads of fields and elements that were used, and have not been repeated since.
    recurring_reads: FxHashSet<Vec<u8>>,
    heard: Instant,
    failure: Option<Error>,
}

impl Connection {
    pub fn open(stream: TcpStream) -> Result<Self> {
        let options = stream.set_nodelay(true).and(stream.set_read_timeout(Some(POLL)));
        options.and(stream.set_write_timeout(Some(PATIENCE))).map_err(|_| Error::Closed)?;
        let mut this = Self {
            stream,
            sizes: Sizes::default(),
            outgoing: HANDSHAKE.into(),
            incoming: Vec::new(),
            scratch: vec![0; 1 << 16].into(),
            sent: 0,
            replies: FxHashMap::default(),
            unwanted: FxHashSet::default(),
            events: VecDeque::new(),
            reads: FxHashMap::default(),
            recurring_reads: FxHashSet::default(),
            heard: Instant::now(),
            failure: None,
        };
        this.shake_hands()?;
        let mut reply = this.ask(ID_SIZES, &[])?;
        let mut size = || match reply.int()? {
            size @ 1..=8 => Ok(size as usize),
            _ => Err(malformed("an id has no possible size")),
        };
        this.sizes =
            Sizes { field: size()?, method: size()?, object: size()?, class: size()?, frame: size()? };
        this.events.iter_mut().for_each(|early| early.resize_ids(this.sizes));
        Ok(this)
    }

    fn shake_hands(&mut self) -> Result<()> {
        let start = Instant::now();
        let stranger = |why: String| Error::Lost(format!("it does not speak JDWP: {why}"));
        while self.incoming.len() < HANDSHAKE.len() && HANDSHAKE.starts_with(&self.incoming) {
            self.flush()
                .and_then(|()| self.fill())
                .map_err(|_| stranger("it closed the connection".into()))?;
            if start.elapsed() > PATIENCE {
                return Err(Error::Lost(format!(
                    "it did not answer the JDWP handshake in {} seconds; it hangs, has a debugger already, or is no JVM",
                    PATIENCE.as_secs()
                )));
            }
        }
        let Some(rest) = self.incoming.strip_prefix(HANDSHAKE) else {
            let said = String::from_utf8_lossy(&self.incoming[..self.incoming.len().min(24)]);
            return Err(stranger(format!("it answered {said:?}")));
        };
        self.incoming = rest.into();
        self.split_packets()
    }

    fn encode(&self, command: Command, parts: &[Part]) -> Vec<u8> {
        let mut request = command.to_vec();
        parts.iter().for_each(|part| part.write(self.sizes, &mut request));
        request
    }

    fn queue(&mut self, request: &[u8]) -> u32 {
        self.sent = self.sent.wrapping_add(1);
        self.outgoing.extend(((HEADER - 2 + request.len()) as u32).to_be_bytes());
        self.outgoing.extend(self.sent.to_be_bytes());
        self.outgoing.push(0);
        self.outgoing.extend(request);
        self.sent
    }

    /// Returns the id to give [`Connection::reply`].
    pub fn send(&mut self, command: Command, parts: &[Part]) -> u32 {
        self.queue(&self.encode(command, parts))
    }

    /// Sends a command whose answer does not matter.
    pub fn tell(&mut self, command: Command, parts: &[Part]) {
        let id = self.send(command, parts);
        self.unwanted.insert(id);
    }

    pub fn ask(&mut self, command: Command, parts: &[Part]) -> Result<Body> {
        let id = self.send(command, parts);
        self.reply(id)
    }

    pub fn reply(&mut self, id: u32) -> Result<Body> {
        self.wait_for(id)?;
        self.replies.remove(&id).unwrap_or(Err(Error::Closed))
    }

    /// Listens for a moment, and says whether the reply has come.
    pub fn has_reply(&mut self, id: u32) -> Result<bool> {
        if !self.replies.contains_key(&id) {
            self.exchange()?;
        }
        Ok(self.replies.contains_key(&id))
    }

    fn wait_for(&mut self, id: u32) -> Result<()> {
        // A long batch is no hang while its answers keep coming.
        let mut since = Instant::now();
        let mut answered = self.replies.len();
        while !self.has_reply(id)? {
            if std::mem::replace(&mut answered, self.replies.len()) != answered {
                since = Instant::now();
            } else if since.elapsed() > PATIENCE {
                let hang =
                    Error::Lost(format!("the JVM has not answered for {} seconds", PATIENCE.as_secs()));
                return Err(self.give_up(hang));
            }
        }
        Ok(())
    }

    /// Queues a read that is about to be needed.
    pub fn prefetch(&mut self, command: Command, parts: &[Part]) {
        self.remembered(self.encode(command, parts));
    }

    /// Asks something whose answer holds until the JVM moves.
    pub fn read(&mut self, command: Command, parts: &[Part]) -> Result<Body> {
        let (id, is_used) = self.remembered(self.encode(command, parts));
        let id = *id;
        *is_used = true;
        self.wait_for(id)?;
        self.replies[&id].clone()
    }

    fn remembered(&mut self, request: Vec<u8>) -> &mut (u32, bool) {
        let id = if self.reads.contains_key(&request) { 0 } else { self.queue(&request) };
        self.reads.entry(request).or_insert((id, false))
    }

    /// The JVM moves, or has been changed.
    pub fn forget_reads(&mut self) {
        if self.recurring_reads.len() > MOST_RECURRING_READS {
            self.recurring_reads.clear();
        }
        for (request, (id, is_used)) in self.reads.drain() {
            if self.replies.remove(&id).is_none() {
                self.unwanted.insert(id);
            }
            if is_used && [FIELD_VALUES, ELEMENTS, STATICS].iter().any(|command| request.starts_with(command))
            {
                self.recurring_reads.insert(request);
            }
        }
    }

    /// Asks again for the statics, fields and elements that were needed before, but for these objects'.
    pub fn repeat_reads(&mut self, is_spared: impl Fn(ObjectId) -> bool) {
        let sizes = self.sizes;
        let is_due = |request: &Vec<u8>| {
            request.starts_with(&STATICS) || !Body::new(&request[2..], sizes).object().is_ok_and(&is_spared)
        };
        let due: Vec<_> = self.recurring_reads.extract_if(is_due).collect();
        due.into_iter().for_each(|request| _ = self.remembered(request));
    }

    /// The next set of events, if one has come already.
    pub fn queued_events(&mut self) -> Option<Body> {
        self.events.pop_front()
    }

    /// Waits a moment for events.
    pub fn listen(&mut self) -> Result<()> {
        if self.events.is_empty() {
            self.exchange()?;
        }
        if self.heard.elapsed() > QUIET {
            self.ask(ID_SIZES, &[])?;
        }
        Ok(())
    }

    /// Fails everything from now on, for this reason.
    pub fn give_up(&mut self, why: Error) -> Error {
        self.failure.insert(why).clone()
    }

    /// A JVM that is ending waits for its debugger to do this.
    pub fn hang_up(&mut self) {
        let _ = self.stream.shutdown(std::net::Shutdown::Both);
    }

    pub fn flush(&mut self) -> Result<()> {
        let written = self.stream.write_all(&self.outgoing);
        self.outgoing.clear();
        match written.map_err(|cause| cause.kind()) {
            Err(ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Err(Error::Lost("the JVM has stopped reading".into()))
            }
            // A JVM that has gone may have said why, and the next read finds that and then the end.
            _ => Ok(()),
        }
    }

    fn exchange(&mut self) -> Result<()> {
        if self.failure.is_none() {
            self.failure = self.flush().and_then(|()| self.fill()).and_then(|()| self.split_packets()).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn spin(&self) -> std::io::Result<()> {
        self.stream.set_nonblocking(true)?;
        while self.heard.elapsed() < EAGER && self.stream.peek(&mut [0]).is_err() {
            std::thread::yield_now();
        }
        self.stream.set_nonblocking(false)
    }

    fn fill(&mut self) -> Result<()> {
        self.spin().map_err(|_| Error::Closed)?;
        match self.stream.read(&mut self.scratch).map_err(|cause| cause.kind()) {
            Err(ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
            Ok(0) | Err(_) => return Err(Error::Closed),
            Ok(count) => {
                self.incoming.extend(&self.scratch[..count]);
                self.heard = Instant::now();
            }
        }
        Ok(())
    }

    fn split_packets(&mut self) -> Result<()> {
        let mut rest = &self.incoming[..];
        while let Some((packet, after)) = split(rest)? {
            match packet {
                Packet::Events(body) => self.events.push_back(Body::new(body, self.sizes)),
                Packet::Reply(id, _) if id > self.sent => return Err(malformed("it answers no request")),
                Packet::Reply(id, _) if self.unwanted.remove(&id) => {}
                Packet::Reply(id, body) => {
                    _ = self.replies.insert(id, body.map(|body| Body::new(body, self.sizes)))
                }
            }
            rest = after;
        }
        self.incoming.drain(..self.incoming.len() - rest.len());
        Ok(())
    }
}
