//! How a JVM ends. The protocol has no exit status, so that of one attached to is watched for.

use wavestep_engine::{Exit, Resumed, TargetError};
use wavestep_model::Value;

use super::Debuggee;
use crate::events::{Event, EventSet, RequestSpec, Suspend};
use crate::ids::ReferenceTypeId;
use crate::packet::command::{FRAMES, LOCALS, THREAD_NAME};
use crate::packet::{CodeLocation, Error, Part, Result, VM_DEAD, optional};

/// Every exit but the return of the last thread goes through this class's `halt(int)`.
pub const SHUTDOWN: &str = "java.lang.Shutdown";

#[derive(Default)]
pub struct Ending {
    pub has_died: bool,
    status: i32,
    /// The requests for exceptions that nothing catches, and for calls of `halt`.
    uncaught: Option<i32>,
    halt: Option<i32>,
}

impl Debuggee {
    pub(super) fn watch_for_status(&mut self) -> Result<()> {
        let specs = [RequestSpec::Exceptions { caught: false }, RequestSpec::Class(SHUTDOWN)];
        let made = self.jvm.wire.request(&specs.map(|spec| (spec, Suspend::Thread)))?;
        self.ending.uncaught = made[0].map(|request| request.id);
        self.jvm.class_named(SHUTDOWN)?.map_or(Ok(()), |class| self.watch_halt(class.id))
    }

    pub(super) fn watch_halt(&mut self, class: ReferenceTypeId) -> Result<()> {
        if self.ending.halt.is_none() {
            self.ending.halt = self.break_at_halt(class)?;
        }
        Ok(())
    }

    /// Sets a breakpoint on `halt(int)` of [`SHUTDOWN`], and returns the request's id.
    pub(super) fn break_at_halt(&mut self, class: ReferenceTypeId) -> Result<Option<i32>> {
        let methods = self.jvm.methods(class)?;
        let halt = methods.iter().find(|method| method.name == "halt" && method.signature == "(I)V");
        let Some(halt) = halt else { return Ok(None) };
        let spec = RequestSpec::Breakpoint(CodeLocation { class, method: halt.id, index: 0 });
        Ok(self.jvm.wire.request(&[(spec, Suspend::Thread)])?[0].map(|request| request.id))
    }

    /// Takes out of a set the events that tell only of the exit status.
    pub(super) fn note_status(&mut self, set: &mut EventSet) -> Result<()> {
        let ours = [self.ending.uncaught, self.ending.halt];
        let thread = Part::Thread(set.thread);
        for (_, event) in set.events.extract_if(.., |(request, _)| ours.contains(&Some(*request))) {
            let wire = &mut self.jvm.wire;
            if let Event::Exception { .. } = event {
                let name = optional(wire.ask(THREAD_NAME, &[thread]).and_then(|mut reply| reply.text()))?;
                self.ending.status |= i32::from(name.as_deref() == Some("main"));
                continue;
            }
            let mut innermost = wire.ask(FRAMES, &[thread, Part::Int(0), Part::Int(1)])?;
            let frame = Part::Frame(innermost.int().and_then(|_| innermost.frame())?);
            let argument = [thread, frame, Part::Int(1), Part::Int(0), Part::Byte(b'I')];
            if let [Value::Int(status)] = wire.ask(LOCALS, &argument)?.exactly(1)?[..] {
                self.ending.status = status;
            }
        }
        Ok(())
    }

    pub(super) fn end(&mut self, error: Error) -> std::result::Result<Resumed, TargetError> {
        let is_over = matches!(error, Error::Closed | Error::Code(VM_DEAD));
        if is_over {
            // The JVM's last words may be queued behind the command that failed.
            let _ = self.take_in_events(None);
            self.jvm.wire.hang_up();
        }
        let has_died = self.ending.has_died || matches!(error, Error::Code(VM_DEAD));
        let status = is_over.then(|| self.program_io.finish(&mut self.writer.recorder)).flatten();
        let Some(code) = status.or(has_died.then_some(self.ending.status)) else {
            self.writer.gap();
            return Err(TargetError::Lost(error.to_string()));
        };
        if !has_died && code != 0 {
            self.writer.notice(format!("the JVM died, with status {code}"));
        }
        if self.records_every_step {
            self.writer.end_of_steps()
        } else {
            self.writer.end_of_stops()
        }
        Ok(Resumed::Ended(Exit::Code(code, None)))
    }
}
