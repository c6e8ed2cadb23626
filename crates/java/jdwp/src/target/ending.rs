//! How a JVM ends. The protocol has no exit status, so that of one attached to is watched for.

use wavestep_engine::{Exit, Resumed, TargetError};
use wavestep_model::Value;

use super::Debuggee;
use crate::events::{Event, EventSet, RequestSpec, Suspend};
use crate::ids::ReferenceTypeId;
use crate::packet::command::{EXIT, FRAMES, LOCALS, THREAD_NAME};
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
    /// Whether the JVM is to be ended once its hooks have run.
    exits_at_halt: bool,
}

impl Debuggee {
    pub(super) fn watch_for_status(&mut self) -> Result<()> {
        let made = self.jvm.wire.request(&[(RequestSpec::Exceptions { caught: false }, Suspend::Thread)])?;
        self.ending.uncaught = made[0].map(|request| request.id);
        self.watch_shutdown()
    }

    /// A JVM that dies by itself first resumes every thread. This has it ended just before.
    pub(super) fn exit_at_halt(&mut self) -> Result<()> {
        self.ending.exits_at_halt = true;
        self.watch_shutdown()
    }

    fn watch_shutdown(&mut self) -> Result<()> {
        self.jvm.wire.request(&[(RequestSpec::Class(SHUTDOWN), Suspend::Thread)])?;
        self.jvm.class_named(SHUTDOWN)?.map_or(Ok(()), |class| self.watch_halt(class.id))
    }

    /// Sets a breakpoint on `halt(int)` of [`SHUTDOWN`].
    pub(super) fn watch_halt(&mut self, class: ReferenceTypeId) -> Result<()> {
        let methods = self.jvm.methods(class)?;
        let halt = methods.iter().find(|method| method.name == "halt" && method.signature == "(I)V");
        if let Some(halt) = halt
            && self.ending.halt.is_none()
        {
            let spec = RequestSpec::Breakpoint(CodeLocation { class, method: halt.id, index: 0 });
            self.ending.halt =
                self.jvm.wire.request(&[(spec, Suspend::Thread)])?[0].map(|request| request.id);
        }
        Ok(())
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
            if self.ending.exits_at_halt {
                // Its thread must not be resumed.
                wire.ask(EXIT, &[Part::Int(self.ending.status)])?;
                set.suspended = Suspend::Nothing;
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
