//! A debugger's steps, and which of the JVM's events are stops.

use wavestep_engine::Resumed;
use wavestep_expressions::simple_name;
use wavestep_model::{FunctionId, Value};
use wavestep_snapshots::StopKind;

use super::requests::JDK;
use super::{Debuggee, Frame};
use crate::events::{Event, EventRequest, EventSet, RequestSpec, StepKind, Suspend};
use crate::ids::JvmThreadId;
use crate::packet::{CodeLocation, Result, optional};

/// The longest instruction that calls a method.
const LONGEST_CALL: u64 = 5;

pub struct Motion {
    thread: JvmThreadId,
    /// The most frames to stop with.
    depth: usize,
    /// Whether it stops in any library code, because it began in some.
    enters_library: bool,
    /// The frames that it set out from.
    origin: Vec<(FunctionId, u64)>,
    kind: MotionKind,
    step: Option<EventRequest>,
}

enum MotionKind {
    Line,
    /// Just past a write to a watched field, which the JVM reports before it is made.
    Write,
    Leave {
        method: CodeLocation,
        caller: CodeLocation,
        returns: Option<EventRequest>,
        result: Option<Value>,
    },
}

impl Debuggee {
    pub(super) fn begin_motion(&mut self) -> Result<()> {
        let Some(frame) = self.plan.step.or(self.plan.leave) else { return Ok(()) };
        let Some(thread) = self.writer.key_of(frame.thread).map(JvmThreadId) else { return Ok(()) };
        let frames = self.frames(thread)?;
        let start = frames.get(frame.depth.min(frames.len()).wrapping_sub(1));
        let enters_library = start.is_some_and(|frame| !frame.code.is_own)
            && (self.plan.enters_library || self.plan.step.is_none());
        let mut depth = frame.depth;
        let mut kind = MotionKind::Line;
        if let (None, Some([caller, leaving])) =
            (self.plan.step, frames.get(frame.depth.wrapping_sub(2)..frame.depth))
        {
            let spec = RequestSpec::Returns { thread, class: leaving.location.class };
            let returns = self.jvm.wire.request(&[(spec, Suspend::Nothing)])?[0];
            depth -= 1;
            kind = MotionKind::Leave {
                method: leaving.location,
                caller: caller.location,
                returns,
                result: None,
            };
        }
        let origin = self.writer.stack(thread.0);
        self.motion = Some(Motion { thread, depth, enters_library, origin, kind, step: None });
        self.request_step(frames.len())
    }

    /// Takes the next step of the motion, from a stack this deep.
    fn request_step(&mut self, depth: usize) -> Result<()> {
        let Some(motion) = &mut self.motion else { return Ok(()) };
        let step_kind = match motion.kind {
            MotionKind::Write => StepKind::Instruction,
            _ if depth > motion.depth => StepKind::Out,
            _ if motion.depth == usize::MAX => StepKind::Into,
            _ => StepKind::Over,
        };
        let filters = &self.jvm.filters;
        let names_jdk =
            filters.step_into.iter().chain(&filters.include).any(|glob| glob.starts_with(['j', 's', '*']));
        let passes_jdk = matches!(motion.kind, MotionKind::Line) && !motion.enters_library && !names_jdk;
        let spec = RequestSpec::Step {
            thread: motion.thread,
            step_kind,
            skipped: if passes_jdk { JDK } else { &[] },
        };
        if let Some(old) = motion.step.take() {
            self.jvm.wire.clear(old);
        }
        motion.step = self.jvm.wire.request(&[(spec, Suspend::All)])?[0];
        Ok(())
    }

    pub(super) fn end_motion(&mut self) {
        let Some(motion) = self.motion.take() else { return };
        let returns = if let MotionKind::Leave { returns, .. } = motion.kind { returns } else { None };
        motion.step.into_iter().chain(returns).for_each(|request| self.jvm.wire.clear(request));
    }

    /// Shows the JVM if these events are a stop.
    pub(super) fn handle_events(&mut self, set: &EventSet) -> Result<Option<Resumed>> {
        let thread = set.thread;
        let mut has_stepped = false;
        let mut has_hit = false;
        let mut is_written = false;
        for (request, event) in &set.events {
            match (event, &mut self.motion) {
                (
                    Event::Return(from, value),
                    Some(Motion { kind: MotionKind::Leave { method, result, .. }, .. }),
                ) => {
                    *result = if from.method == method.method { Some(value.clone()) } else { None };
                }
                (Event::Step, Some(motion)) => {
                    has_stepped = motion.step.is_some_and(|step| step.id == *request)
                }
                (Event::Breakpoint(_), _) if Some(*request) != self.requests.input => has_hit = true,
                (Event::Breakpoint(_), _) if !self.program_io.give_input() => {
                    self.awaits_input = true;
                    self.show(thread, StopKind::Midway)?;
                    return Ok(Some(Resumed::NeedsInput));
                }
                (Event::FieldWrite, _) => is_written = true,
                (Event::Exception { thrown, at, caught_at }, _) => {
                    if !self.is_wanted(thrown, *at, *caught_at)? {
                        continue;
                    }
                    self.show(thread, StopKind::Midway)?;
                    self.throw(thrown, caught_at.is_none())?;
                    return Ok(Some(Resumed::Stopped));
                }
                _ => {}
            }
        }
        if is_written {
            self.end_motion();
            self.motion = Some(Motion {
                thread,
                depth: usize::MAX,
                enters_library: true,
                origin: Vec::new(),
                kind: MotionKind::Write,
                step: None,
            });
            self.request_step(0)?;
            return Ok(None);
        }
        if !has_hit && !has_stepped {
            return Ok(None);
        }
        let frames = self.frames(thread)?;
        let motion = if has_stepped { self.motion.as_ref() } else { None };
        let kind = match motion.zip(frames.last()).map(|(motion, top)| (&motion.kind, motion.depth, top)) {
            Some((&MotionKind::Leave { caller, ref result, .. }, depth, top)) if frames.len() <= depth => {
                // After an exception, the step ends in a handler instead.
                let has_returned =
                    frames.len() == depth && top.location.index.wrapping_sub(caller.index) <= LONGEST_CALL;
                if has_returned && let Some(result) = result.clone() {
                    let result = self.jvm.unwrapped(result)?;
                    self.writer.returned(thread.0, depth + 1, &result);
                }
                if top.code.starts_line(top.location.index) { StopKind::Step } else { StopKind::Midway }
            }
            Some((MotionKind::Write, ..)) => StopKind::Step,
            _ if has_hit || motion.is_some_and(|motion| self.has_arrived(motion, &frames)) => StopKind::Step,
            _ => {
                self.request_step(frames.len())?;
                return Ok(None);
            }
        };
        self.show(thread, kind)?;
        Ok(Some(Resumed::Stopped))
    }

    fn has_arrived(&self, motion: &Motion, frames: &[Frame]) -> bool {
        let Some(Frame { code, location, is_in_glue, .. }) = frames.last() else { return false };
        let function = &self.writer.recorder.catalog()[code.function];
        // A return to the middle of a line is no step. A callback's first stop may be past its line's start.
        let is_return = motion.origin.get(frames.len() - 1).is_some_and(|&(function, index)| {
            function == code.function
                && index < location.index
                && code.line(index) == code.line(location.index)
        });
        matches!(motion.kind, MotionKind::Line)
            && frames.len() <= motion.depth
            && !is_in_glue
            && code.line(location.index) > 0
            && (code.starts_line(location.index) || !is_return)
            && (motion.enters_library || self.jvm.is_entered(&function.namespace))
    }

    /// Whether a throw is one to stop at. Unless its type was named, a library's private affairs are not.
    fn is_wanted(
        &mut self,
        thrown: &Value,
        at: CodeLocation,
        caught_at: Option<CodeLocation>,
    ) -> Result<bool> {
        let (Value::Object(object), Some(caught_at)) = (thrown, caught_at) else { return Ok(true) };
        if self.plan.catches.contains(&None) && self.concerns_program(at, Some(caught_at))? {
            return Ok(true);
        }
        let class = self.jvm.class_of(*object)?;
        let is_named = |name: &str| {
            self.plan.catches.iter().flatten().any(|kind| kind == name || kind == simple_name(name))
        };
        Ok(is_named(&class.name) || self.jvm.supertypes(&class)?.iter().any(|above| is_named(&above.name)))
    }

    pub(super) fn concerns_program(
        &mut self,
        at: CodeLocation,
        caught_at: Option<CodeLocation>,
    ) -> Result<bool> {
        let Some(caught_at) = caught_at else { return Ok(true) };
        let classes = [self.jvm.class(at.class)?, self.jvm.class(caught_at.class)?];
        Ok(classes.iter().any(|class| self.jvm.is_own(&class.name)))
    }

    /// The exception's content comes first, since its type decides whether this is a stop.
    pub(super) fn throw(&mut self, thrown: &Value, is_uncaught: bool) -> Result<()> {
        if let Value::Object(id) = thrown {
            optional(self.reveal_all(&[*id]))?;
        }
        let moment = self.writer.recorder.throw(thrown.datum());
        if is_uncaught {
            self.writer.recorder.uncaught(moment);
        }
        Ok(())
    }
}
