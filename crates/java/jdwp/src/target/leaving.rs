//! Ends a JVM that was launched, or leaves one that was attached to.

use wavestep_engine::Launch;
use wavestep_process::ProgramIo;

use super::Debuggee;
use super::ending::SHUTDOWN;
use crate::events::Suspend;
use crate::packet::command::{DISPOSE, EXIT, RESUME_THREAD, SUSPEND_THREAD};
use crate::packet::{Error, Part, Result};

impl Drop for Debuggee {
    fn drop(&mut self) {
        if !self.program_io.has_process() {
            // The JVM then cancels every request and resumes every thread.
            let _ = self.jvm.wire.ask(DISPOSE, &[]);
            return;
        }
        // Its hooks must run, but no thread may go on from where a debugger stopped it.
        let mut halt = None;
        if !self.records_every_step && self.program_io.status().is_none() {
            halt = self.hold_own_threads().and_then(|()| self.stop_at_halt()).ok().flatten();
            if halt.is_none() {
                return self.program_io.kill();
            }
        }
        let mut program_io = std::mem::replace(&mut self.program_io, ProgramIo::new(&Launch::default()));
        let mut is_connected = true;
        program_io.end(|| {
            if is_connected && self.let_go(halt).is_err() {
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

    /// A JVM that dies by itself first resumes every thread, so it is ended just before, once its hooks have run.
    /// Returns the request's id, or None if no hook was ever added.
    fn stop_at_halt(&mut self) -> Result<Option<i32>> {
        let Some(class) = self.jvm.class_named(SHUTDOWN)? else { return Ok(None) };
        self.break_at_halt(class.id)
    }

    /// Resumes whatever has stopped, but for the threads that are held. An error means that the connection is done with.
    fn let_go(&mut self, halt: Option<i32>) -> Result<()> {
        if self.records_every_step {
            self.jvm.wire.ask(DISPOSE, &[])?;
            return Err(Error::Closed);
        }
        self.take_in_events(None)?;
        if self.pending.iter().flat_map(|set| &set.events).any(|(request, _)| Some(*request) == halt) {
            self.jvm.wire.ask(EXIT, &[Part::Int(0)])?;
            return Ok(());
        }
        for events in self.pending.drain(..).filter(|events| events.suspended == Suspend::Thread) {
            self.jvm.wire.tell(RESUME_THREAD, &[Part::Thread(events.thread)]);
        }
        self.release();
        self.jvm.wire.listen()
    }
}
