//! Ends a program that was launched, or leaves one that was attached to.

use wavestep_engine::Launch;
use wavestep_process::ProgramIo;
use wavestep_process::signals::Cleanup;

use super::decision::Reason;
use super::{Debuggee, Mode};
use crate::client::Lenient;
use crate::runtime::IDLE;

impl Drop for Debuggee {
    fn drop(&mut self) {
        let _cleanup = Cleanup::begin();
        if self.is_attached {
            self.runtime.leave(&mut self.link);
        } else {
            // An adapter kills the program that it launched, so it is told to leave only afterwards.
            let mut program_io =
                std::mem::replace(&mut self.link.program_io, ProgramIo::new(&Launch::default()));
            program_io.end(|| self.let_go());
        }
        self.link.client.disconnect(!self.is_attached);
    }
}

impl Debuggee {
    /// Resumes the threads that have stopped, so that they can handle the signal to end. One that a debugger has
    /// stopped in the program's code stays there, or it would do what the user stopped it to prevent.
    fn let_go(&mut self) {
        // The program is ending, and with it perhaps its adapter, so no failure matters.
        let _ = self.link.client.listen();
        let events = self.link.client.events.drain(..).filter(|event| event["event"] == "stopped");
        let stops = self.stops.drain(..).chain(events.map(|mut event| event["body"].take()));
        let is_debugged = self.mode == Mode::Debug;
        let mut free = Vec::new();
        for stop in stops {
            let is_free = match Reason::named(stop["reason"].text()) {
                Reason::Entry => true,
                Reason::Exit => !self.runtime.resumes_at_exit(),
                _ => !is_debugged,
            };
            if is_free {
                free.push(stop["threadId"].number());
            }
        }
        for (thread, frames) in std::mem::take(&mut self.held) {
            if !is_debugged || frames.iter().all(|frame| self.link.declared(frame).name == IDLE) {
                free.push(thread);
            }
        }
        for thread in free {
            let _ = self.runtime.go(&mut self.link, thread, "continue");
        }
    }
}
