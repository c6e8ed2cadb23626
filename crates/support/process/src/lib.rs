//! A program in another process: starting it or connecting to it, its standard streams, and ending it.

mod ending;
mod orphan_guard;
pub mod process;
mod program_io;
pub mod signals;

use std::time::{Duration, Instant};

pub use ending::GRACE;
pub use orphan_guard::OrphanGuard;
pub use program_io::{ProgramIo, REDACTED};
use wavestep_engine::{Flag, Launch, LaunchError};

pub const ATTACH: Flag = Flag {
    name: "attach",
    value: Some("ADDRESS"),
    help: "Attach to a running JVM at HOST:PORT, or to a Dart VM at its URL",
};
pub const WAIT: Flag = Flag {
    name: "wait",
    value: Some("SECONDS"),
    help: "When attaching, retry this long until the port opens",
};

const BETWEEN_TRIES: Duration = Duration::from_millis(50);
const LONGEST_CONNECT: Duration = Duration::from_secs(5);

/// Connects to `HOST:PORT`, and tries again for as long as `--wait` says. `remedy` ends the error.
pub fn connect(address: &str, launch: &Launch, remedy: &str) -> Result<std::net::TcpStream, LaunchError> {
    let seconds = |text: &String| {
        let wait = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        wait.ok_or_else(|| LaunchError::Unusable(format!("--wait takes a number of seconds, not `{text}`")))
    };
    let wait = launch.flag(WAIT.name).last().map(seconds).transpose()?.unwrap_or_default();
    let places: Vec<_> = std::net::ToSocketAddrs::to_socket_addrs(address)
        .map_err(|cause| LaunchError::Unusable(format!("cannot find {address}: {cause}; write HOST:PORT")))?
        .collect();
    let start = Instant::now();
    let mut cause = String::from("it has no address");
    loop {
        for place in &places {
            match std::net::TcpStream::connect_timeout(place, LONGEST_CONNECT) {
                Ok(stream) => return Ok(stream),
                Err(failure) => cause = failure.to_string(),
            }
        }
        if start.elapsed() >= wait || launch.interrupt.is_raised() {
            let waiting = if wait.is_zero() { ", or give it time with --wait SECONDS" } else { "" };
            return Err(LaunchError::Unusable(format!(
                "cannot connect to {address}: {cause}; {remedy}{waiting}"
            )));
        }
        std::thread::sleep(BETWEEN_TRIES);
    }
}
