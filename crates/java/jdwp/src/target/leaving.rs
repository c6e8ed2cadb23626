//! Ends a JVM that was launched, or leaves one that was attached to.

use wavestep_engine::Launch;
use wavestep_process::ProgramIo;

use super::Debuggee;
use crate::events::Suspend;
use crate::packet::command::{DISPOSE, RESUME_THREAD, SUSPEND_THREAD};
use crate::packet::{Error, Part, Result};

impl Drop for Debuggee {
    fn drop(&mut self) {
        if !self.program_io.has_process() {
            // The JVM then cancels every request and resumes every thread.
            let _ = self.jvm.wire.ask(DISPOSE, &[]);
            return;
        }
        // Its hooks must run, but no thread may go on from where a debugger stopped it.
        if !self.records_every_step && self.program_io.status().is_none() {
            // This fails only for a JVM that is ending already.
            let _ = self.hold_own_threads().and_then(|()| self.exit_at_halt());
        }
        let mut program_io = std::mem::replace(&mut self.program_io, ProgramIo::new(&Launch::default()));
        let mut is_connected = true;
        program_io.end(|| {
            if is_connected && self.let_go().is_err() {
                is_connected = false;
                self.jvm.wire.hang_up();
            }
        });
    }
}

impl Debuggee {
    /// Suspends once more each thread that is in the program's own code, so that it stays when the JVM resumes.
    fn hold_own_threads(&mut self) -> Result<()> {
        self.suspend()?;
        for (thread, frames) in self.stacks()? {
            if frames.iter().any(|frame| frame.code.is_own) {
                self.jvm.wire.tell(SUSPEND_THREAD, &[Part::Thread(thread)]);
            }
        }
        Ok(())
    }

    /// Resumes whatever has stopped, but for the threads that are held. An error means that the connection is done with.
    fn let_go(&mut self) -> Result<()> {
        if self.records_every_step {
            self.jvm.wire.ask(DISPOSE, &[])?;
            return Err(Error::Closed);
        }
        self.take_in_events(None)?;
        for events in self.pending.drain(..).filter(|events| events.suspended == Suspend::Thread) {
            self.jvm.wire.tell(RESUME_THREAD, &[Part::Thread(events.thread)]);
        }
        self.release();
        self.jvm.wire.listen()
    }
}
