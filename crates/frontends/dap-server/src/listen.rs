//! Waits on a loopback port for one editor. Invariant: a peer is sent nothing until it has sent a
//! well-formed `initialize`, and no peer can keep another waiting.

use std::io::{self, BufReader, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value as Json;
use wavestep_model::Interrupt;

use crate::Connection;

/// How long a peer may be silent before its first message is whole.
const PATIENCE: Duration = Duration::from_secs(10);
/// The most bytes in a first message.
const LONGEST_GREETING: u64 = 64 << 10;
const POLL: Duration = Duration::from_millis(20);

pub struct Port(TcpListener);

impl Port {
    /// Port 0 is any free one.
    pub fn open(number: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, number))?;
        listener.set_nonblocking(true)?;
        Ok(Self(listener))
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// The first peer that speaks the protocol, after which the port is closed. None if `give_up` is raised.
    pub fn accept(self, interrupt: Interrupt, give_up: &Interrupt) -> io::Result<Option<Connection>> {
        let (greeted, greetings) = mpsc::channel();
        while !give_up.is_raised() {
            if let Ok((stream, _)) = self.0.accept() {
                let greeted = greeted.clone();
                // With no thread to spare, the peer is dropped.
                let _ = std::thread::Builder::new()
                    .spawn(move || greet(stream).map(|peer| greeted.send(peer).ok()));
            }
            if let Ok((input, initialize)) = greetings.recv_timeout(POLL) {
                let connection = Connection::new(Box::new(input.get_ref().try_clone()?), interrupt, true);
                connection.receive(initialize);
                return Ok(Some(connection.reading(input)));
            }
        }
        Ok(None)
    }
}

fn greet(stream: TcpStream) -> Option<(BufReader<TcpStream>, Json)> {
    // Some systems pass the listener's mode on.
    stream.set_nonblocking(false).ok()?;
    stream.set_nodelay(true).ok()?;
    stream.set_read_timeout(Some(PATIENCE)).ok()?;
    let mut input = BufReader::new(stream);
    let message = wavestep_dap_framing::read(&mut input.by_ref().take(LONGEST_GREETING)).ok()??;
    input.get_ref().set_read_timeout(None).ok()?;
    let is_initialize =
        message["type"] == "request" && message["command"] == "initialize" && message["seq"].is_u64();
    is_initialize.then_some((input, message))
}
