//! The line that shows a recording grow. It appears only on a terminal, and only once a run proves long.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{HumanBytes, HumanCount};
use wavestep_trace::Progress;

const TICK: Duration = Duration::from_millis(250);
const ERASE_BELOW: &str = "\x1b[J";

/// Dropping it clears the line.
pub struct ProgressLine(Option<(Sender<()>, JoinHandle<()>)>);

impl ProgressLine {
    pub fn start(progress: Arc<Progress>) -> Self {
        if !std::io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
            return Self(None);
        }
        let (running, ended) = channel();
        let painter = std::thread::spawn(move || {
            let mut shown = 1;
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let steps = progress.steps.load(Ordering::Relaxed);
                let bytes = progress.bytes.load(Ordering::Relaxed);
                // A program that is waiting for its input keeps the screen for its prompt.
                if steps > shown {
                    shown = steps;
                    paint(&aside(&format!("recording: {} steps, {}", HumanCount(steps), HumanBytes(bytes))));
                }
            }
            if shown > 1 {
                paint(ERASE_BELOW);
            }
        });
        Self(Some((running, painter)))
    }
}

/// Puts text at the right of the next line, and the cursor back. The program may write to the same
/// terminal at any time, and an ordinary progress line would end up in the middle of its words.
fn aside(text: &str) -> String {
    let width = text.len();
    format!("\x1bD\x1b7\x1b[2K\x1b[999C\x1b[{width}D{text}\x1b8\x1bM")
}

fn paint(codes: &str) {
    let _ = anstream::AutoStream::always(std::io::stderr()).write_all(codes.as_bytes());
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if let Some((running, painter)) = self.0.take() {
            drop(running);
            let _ = painter.join();
        }
    }
}
