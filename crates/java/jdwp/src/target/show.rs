//! Reads threads, frames and variables, and gives them to the snapshot writer.

use std::rc::Rc;

use wavestep_engine::Resumed;
use wavestep_model::{Value, VariableId};
use wavestep_snapshots::{FrameSnapshot, Locals, StopKind};

use super::{Debuggee, Phase};
use crate::classes::Code;
use crate::ids::{FieldId, FrameId, JvmThreadId};
use crate::packet::command::{ALL_THREADS, FRAMES, GROUP_NAME, LOCALS, THREAD_GROUP, THREAD_NAME};
use crate::packet::{Body, CodeLocation, Part, Result, optional, tag_of};

/// Reading a frame costs the JVM a walk of those inside it, so only this many innermost have variables.
const MOST_FRAMES_READ: usize = 1000;

#[derive(Clone)]
pub struct Frame {
    pub id: FrameId,
    pub location: CodeLocation,
    pub code: Rc<Code>,
    /// Whether a frame that is not shown runs on its behalf.
    pub is_in_glue: bool,
}

impl Frame {
    fn question(&self, thread: JvmThreadId) -> Option<Vec<Part<'static>>> {
        let locals = || self.code.locals(self.location.index);
        let slots = locals().flat_map(|local| [Part::Int(local.slot), Part::Byte(tag_of(&local.signature))]);
        let head = [Part::Thread(thread), Part::Frame(self.id), Part::count(locals().count())];
        locals().next().map(|_| head.into_iter().chain(slots).collect())
    }
}

fn whole_stack(thread: JvmThreadId) -> [Part<'static>; 3] {
    [Part::Thread(thread), Part::Int(0), Part::Int(-1)]
}

impl Debuggee {
    fn prefetch_frames(&mut self, thread: JvmThreadId) {
        self.jvm.wire.prefetch(FRAMES, &whole_stack(thread));
    }

    pub(super) fn prefetch_locals(
        &mut self,
        thread: JvmThreadId,
        id: FrameId,
        location: CodeLocation,
    ) -> Result<()> {
        let frame =
            Frame { id, location, code: self.jvm.code(location, &mut self.writer)?, is_in_glue: false };
        if let Some(question) = frame.question(thread) {
            self.jvm.wire.prefetch(LOCALS, &question);
        }
        Ok(())
    }

    /// A suspended thread's frames, outermost first.
    pub fn frames(&mut self, thread: JvmThreadId) -> Result<Vec<Frame>> {
        let Some(mut reply) = optional(self.jvm.wire.read(FRAMES, &whole_stack(thread)))? else {
            return Ok(Vec::new());
        };
        let mut frames: Vec<Frame> = Vec::new();
        for (id, location) in reply.list(|body| Ok((body.frame()?, body.location()?)))?.into_iter().rev() {
            let code = self.jvm.code(location, &mut self.writer)?;
            match frames.last_mut() {
                _ if !code.is_glue => frames.push(Frame { id, location, code, is_in_glue: false }),
                Some(caller) => caller.is_in_glue = true,
                None => {}
            }
        }
        Ok(frames)
    }

    /// The name of a thread, and whether it is one of the JVM's own.
    pub(super) fn describe(&mut self, thread: JvmThreadId) -> Result<&(String, bool)> {
        let subject = [Part::Thread(thread)];
        let wire = &mut self.jvm.wire;
        let name = optional(wire.read(THREAD_NAME, &subject).and_then(|mut reply| reply.text()))?
            .unwrap_or_default();
        let is_system = match self.threads.get(&thread) {
            Some(&(_, is_system)) => is_system,
            None => {
                let group = wire.read(THREAD_GROUP, &subject).and_then(|mut reply| reply.object());
                let group = group.and_then(|group| wire.read(GROUP_NAME, &[Part::Object(group)])?.text());
                matches!(optional(group)?.as_deref(), Some("system" | "InnocuousThreadGroup"))
            }
        };
        let name = if name.is_empty() { format!("thread-{}", thread.0) } else { name };
        Ok(self.threads.entry(thread).insert_entry((name, is_system)).into_mut())
    }

    /// The program's threads with their frames, the main one first.
    pub(super) fn stacks(&mut self) -> Result<Vec<(JvmThreadId, Vec<Frame>)>> {
        let mut threads = self.jvm.wire.read(ALL_THREADS, &[])?.list(Body::thread)?;
        // A virtual thread is not listed.
        if self.thread != JvmThreadId::NULL && !threads.contains(&self.thread) {
            threads.push(self.thread);
        }
        self.threads.retain(|thread, _| threads.contains(thread));
        for &thread in &threads {
            self.jvm.wire.prefetch(THREAD_NAME, &[Part::Thread(thread)]);
            self.prefetch_frames(thread);
        }
        let mut stacks = Vec::new();
        for thread in threads {
            if !self.describe(thread)?.1 || thread == self.thread {
                stacks.push((thread, self.frames(thread)?));
            }
        }
        stacks.retain(|(_, frames)| !frames.is_empty());
        stacks.sort_by_key(|(thread, _)| self.threads[thread].0 != "main");
        Ok(stacks)
    }

    /// Stops wherever the JVM is, on a thread in the program's own code if there is one.
    pub(super) fn pause(&mut self) -> Result<Resumed> {
        self.suspend()?;
        let stacks = self.stacks()?;
        let rank = |(thread, frames): &&(JvmThreadId, Vec<Frame>)| {
            (!frames.iter().any(|frame| frame.code.is_own), *thread != self.thread)
        };
        match stacks.iter().min_by_key(rank) {
            Some(&(thread, _)) => self.show_step(thread, StopKind::Step, false).map(|()| Resumed::Stopped),
            None if self.interrupt.is_raised() => Ok(Resumed::Stopped),
            None => {
                // It has no thread to show just now, as before its main one has started.
                self.release();
                self.jvm.wire.listen().map(|()| Resumed::Running)
            }
        }
    }

    pub(super) fn show(&mut self, thread: JvmThreadId, kind: StopKind) -> Result<()> {
        self.show_step(thread, kind, true)
    }

    fn show_step(&mut self, thread: JvmThreadId, kind: StopKind, meets_breakpoints: bool) -> Result<()> {
        self.end_motion();
        self.enter()?;
        self.thread = thread;
        self.phase = Phase::Stopped;
        self.program_io.settle(&mut self.writer.recorder);
        let seen = self.show_threads(kind, meets_breakpoints)?;
        if kind != StopKind::Midway
            && let Some(innermost) = seen
        {
            self.writer.recorder.step(innermost.site);
        }
        Ok(())
    }

    /// Writes every thread, and the stopped one last. Returns that one's innermost frame.
    fn show_threads(&mut self, kind: StopKind, meets_breakpoints: bool) -> Result<Option<FrameSnapshot>> {
        let mut stacks = self.stacks()?;
        let mut ended = self.writer.keys();
        ended.retain(|known| stacks.iter().all(|(thread, _)| thread.0 != *known));
        ended.into_iter().for_each(|thread| self.writer.end_thread(thread));
        stacks.iter().for_each(|(thread, _)| self.writer.enter(thread.0, &self.threads[thread].0));
        stacks.sort_by_key(|(thread, _)| *thread == self.thread);
        let mut states = self.thread_states(&stacks)?;
        let mut innermost = None;
        for (thread, frames) in stacks {
            let is_stopped = thread == self.thread;
            let mut seen = self.snapshot_frames(thread, &frames, 0, is_stopped && meets_breakpoints)?;
            self.writer.frames(
                thread.0,
                &self.threads[&thread].0,
                &seen,
                if is_stopped { kind } else { StopKind::Midway },
            );
            states.record(thread, &mut self.writer.recorder);
            if is_stopped {
                innermost = seen.pop();
            }
        }
        let statics = self.statics()?;
        self.writer.globals(statics);
        Ok(innermost)
    }

    /// Reads it all again, after the debugger has changed the program or run some of it.
    pub fn show_again(&mut self) -> Result<()> {
        self.jvm.wire.forget_reads();
        self.program_io.settle(&mut self.writer.recorder);
        self.writer.invalidate_objects();
        self.show_threads(StopKind::Midway, true).map(drop)
    }

    /// Reads the variables of all but the `unchanged` outermost frames.
    pub(super) fn snapshot_frames(
        &mut self,
        thread: JvmThreadId,
        frames: &[Frame],
        unchanged: usize,
        is_at_line: bool,
    ) -> Result<Vec<FrameSnapshot>> {
        let first = unchanged.max(frames.len().saturating_sub(MOST_FRAMES_READ));
        let questions: Vec<_> = frames[first..].iter().map(|frame| frame.question(thread)).collect();
        questions.iter().flatten().for_each(|question| self.jvm.wire.prefetch(LOCALS, question));
        let mut seen = Vec::new();
        for (depth, Frame { code, location, .. }) in frames.iter().enumerate() {
            let variables = || code.locals(location.index).map(|local| local.variable);
            let values = match depth.checked_sub(first).map(|read| &questions[read]) {
                None if depth < unchanged => Locals::Unchanged,
                None => Locals::Unread,
                Some(None) => Locals::Read(Vec::new()),
                Some(Some(question)) => {
                    let reply = self.jvm.wire.read(LOCALS, question);
                    match optional(reply.and_then(|mut reply| reply.exactly(variables().count())))? {
                        Some(mut values) => {
                            self.jvm.unwrap(&mut values)?;
                            Locals::Read(variables().zip(values).collect())
                        }
                        None => Locals::Unread,
                    }
                }
            };
            let starts_line = is_at_line && depth + 1 == frames.len() && code.starts_line(location.index);
            seen.push(FrameSnapshot {
                site: code.site(location.index, starts_line, &mut self.writer),
                position: location.index,
                values,
            });
        }
        Ok(seen)
    }

    pub(super) fn statics(&mut self) -> Result<Vec<(VariableId, Value)>> {
        let mut variables: Vec<_> = Vec::new();
        let mut values: Vec<Value> = Vec::new();
        for (class, fields) in self.jvm.cache.statics.clone() {
            let (ids, declared): (Vec<FieldId>, Vec<_>) = fields.into_iter().unzip();
            if let Some(read) = optional(self.jvm.statics(class, &ids))? {
                variables.extend(declared);
                values.extend(read);
            }
        }
        self.jvm.unwrap(&mut values)?;
        Ok(variables.into_iter().zip(values).collect())
    }
}
