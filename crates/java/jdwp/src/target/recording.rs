//! Records every line of the program's own classes. A step costs a round trip for the stack and the
//! innermost frame's variables, and another if a static or an object can have changed.

use rustc_hash::FxHashSet;
use wavestep_model::{FunctionId, ObjectId, Value};
use wavestep_snapshots::{FrameSnapshot, Locals, StopKind, ThreadSnapshot, UnchangedObjects};

use super::{Debuggee, Frame};
use crate::changes::LastStep;
use crate::events::{Event, EventSet};
use crate::ids::{FrameId, JvmThreadId};
use crate::packet::command::ELEMENTS;
use crate::packet::{CodeLocation, Part, Result, optional};

/// The most objects, and the most elements of one, that are read at each step.
const MOST_OBJECTS: usize = 500;
const MOST_ELEMENTS: usize = 10_000;

#[derive(Default)]
struct PendingReads {
    /// The objects that need not be read again, but for these elements, each with the id of its read.
    spared: FxHashSet<ObjectId>,
    elements: Vec<(ObjectId, usize, u32)>,
}

impl Debuggee {
    pub(super) fn record(&mut self, set: &EventSet) -> Result<()> {
        let last_step = self.last_step.take();
        match set.events.first().map(|(_, event)| event) {
            Some(Event::ThreadDeath) => {
                self.threads.remove(&set.thread);
                // The main thread's frames stay, for the last tick to show.
                if self.writer.keys().len() > 1 {
                    self.writer.end_thread(set.thread.0);
                }
            }
            Some(Event::Breakpoint(location)) => {
                self.jvm.wire.forget_reads();
                self.enter()?;
                self.record_stop(set.thread, Some(*location), last_step)?;
            }
            Some(Event::Exception { thrown, at, caught_at }) if self.concerns_program(*at, *caught_at)? => {
                let is_in_program = self.record_stop(set.thread, None, None)?;
                if is_in_program {
                    self.throw(thrown, caught_at.is_none())?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// `line` is where a step begins, if this is one. Returns false if the thread is in none of the program's code.
    fn record_stop(
        &mut self,
        thread: JvmThreadId,
        line: Option<CodeLocation>,
        last_step: Option<LastStep>,
    ) -> Result<bool> {
        self.jvm.wire.forget_reads();
        let is_step = line.is_some();
        if let Some(location) = line {
            // A wrong guess at the frame's id is only an unused answer.
            self.prefetch_locals(thread, FrameId::predicted(self.frame_ids), location)?;
        }
        let whole_stack = self.frames(thread)?;
        self.frame_ids = [self.frame_ids[1], whole_stack.last().map_or(FrameId(0), |frame| frame.id)];
        let asked = self.ask_for_changes(thread, last_step, &whole_stack);
        let mut frames = whole_stack.clone();
        let is_callback = matches!(&frames[..], [.., caller, _] if !caller.code.is_own || caller.is_in_glue);
        let catalog = self.writer.recorder.catalog();
        frames.retain(|frame| {
            frame.code.is_own || self.jvm.is_entered(&catalog[frame.code.function].namespace)
        });
        if !frames.iter().any(|frame| frame.code.is_own) {
            return Ok(false);
        }
        let innermost = &frames[frames.len() - 1];
        // A direct caller moves between two calls, so otherwise its first instruction is a loop's.
        let kind = if !is_step {
            StopKind::Midway
        } else if is_callback && innermost.location.index == 0 {
            StopKind::NewCall
        } else {
            StopKind::Step
        };
        let location = |frame: &Frame| -> (FunctionId, u64) { (frame.code.function, frame.location.index) };
        // The innermost of the frames that were there before may have run since.
        let unchanged = self.writer.kept(thread.0, frames.iter().map(location)).saturating_sub(1);
        let seen = self.snapshot_frames(thread, &frames, unchanged, is_step)?;
        if !self.threads.contains_key(&thread) {
            self.describe(thread)?;
        }
        self.drain_output();
        let globals = Some(self.statics()?);
        let unchanged_objects = self.unchanged_objects(asked)?;
        let snapshot =
            ThreadSnapshot { key: thread.0, name: &self.threads[&thread].0, frames: &seen, kind, globals };
        self.writer.record(snapshot, unchanged_objects, MOST_OBJECTS, |writer, objects| {
            self.jvm.contents(objects, MOST_ELEMENTS, writer)
        })?;
        if is_step && let Some(seen) = seen.last() {
            self.writer.recorder.step(seen.site);
            let slots = by_slot(innermost, seen);
            self.last_step = Some(LastStep { thread, frames: whole_stack, slots });
        }
        Ok(true)
    }

    /// Queues the reads of what may have changed since the last step.
    fn ask_for_changes(
        &mut self,
        thread: JvmThreadId,
        last_step: Option<LastStep>,
        frames: &[Frame],
    ) -> PendingReads {
        // Another of the program's threads may be in the middle of a line.
        let last_step = last_step.filter(|last| last.thread == thread && self.writer.keys() == [thread.0]);
        let Some(changes) = last_step.and_then(|last| self.jvm.changes(&last, frames)) else {
            self.jvm.wire.repeat_reads(|_| false);
            return PendingReads::default();
        };
        let spared: FxHashSet<_> =
            self.writer.objects().filter(|id| changes.spare(*id, &self.jvm.cache)).collect();
        self.jvm.wire.repeat_reads(|object| changes.is_empty() || spared.contains(&object));
        let ask = |&(array, index): &(ObjectId, usize)| {
            let question = [Part::Object(array), Part::count(index), Part::Int(1)];
            (array, index, self.jvm.wire.send(ELEMENTS, &question))
        };
        let elements = changes.elements.iter().filter(|(array, _)| spared.contains(array)).map(ask).collect();
        PendingReads { spared, elements }
    }

    fn unchanged_objects(
        &mut self,
        PendingReads { mut spared, elements }: PendingReads,
    ) -> Result<UnchangedObjects> {
        let mut cells = Vec::new();
        for (array, index, request) in elements {
            let reply = optional(self.jvm.wire.reply(request).and_then(|mut reply| reply.region()))?;
            match reply.and_then(|mut values| values.pop()) {
                Some(value) => cells.push((array, index, self.jvm.unwrapped(value)?)),
                None => _ = spared.remove(&array),
            }
        }
        Ok(UnchangedObjects { spared, cells })
    }
}

fn by_slot(frame: &Frame, seen: &FrameSnapshot) -> Vec<(i32, Value)> {
    let Locals::Read(values) = &seen.values else { return Vec::new() };
    frame
        .code
        .locals(frame.location.index)
        .zip(values)
        .map(|(local, (_, value))| (local.slot, value.clone()))
        .collect()
}
