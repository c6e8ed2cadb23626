//! Ends a program that was launched, or leaves one that was attached to.

use wavestep_engine::Launch;
use wavestep_process::ProgramIo;
use wavestep_process::signals::Cleanup;

use super::{Debuggee, Mode};
use crate::client::Lenient;

impl Drop for Debuggee {
    fn drop(&mut self) {
        let _cleanup = Cleanup::begin();
        if self.is_attached {
            self.runtime.leave(&mut self.link);
        } else if self.mode == Mode::Debug {
            // A handler of a signal is ordinary code here. It could run only if the program went on from its stop.
            self.link.program_io.kill();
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
    /// Resumes each thread that has stopped, so that it can handle the signal to end.
    fn let_go(&mut self) {
        // The program is ending, and with it perhaps its adapter, so no failure matters.
        let _ = self.link.client.listen();
        let events = self.link.client.events.drain(..).filter(|event| event["event"] == "stopped");
        let stops = self.stops.drain(..).chain(events.map(|mut event| event["body"].take()));
        let stopped =
            stops.map(|stop| stop["threadId"].number()).chain(std::mem::take(&mut self.held).into_keys());
        for thread in stopped.collect::<Vec<_>>() {
            let _ = self.runtime.go(&mut self.link, thread, "continue");
        }
    }
}
