//! Reads a stop's threads and variables, and gives them to the snapshot writer.

use serde_json::{Value as Json, json};
use wavestep_model::{Function, Owner, Source, SourceId, Variable};
use wavestep_snapshots::{FrameSnapshot, Locals, StopKind, ThreadSnapshot, UnchangedObjects};

use super::awaits::{Call, LineExit};
use super::trail::outline;
use super::{Debuggee, Mode};
use crate::client::{Lenient, Result, optional};
use crate::runtime::{Frame, IDLE, Link, Named, Variables};

/// How many of the innermost frames have their variables read: at a debugger's stop, and at a recorded step.
const FRAMES_SHOWN: usize = 100;
const FRAMES_RECORDED: usize = 8;
/// The most objects, and the most elements of one, that are read at a stop without being asked for.
pub const MOST_OBJECTS: usize = 50;
pub const MOST_ELEMENTS: usize = 1000;

impl Debuggee {
    pub(super) fn name_threads(&mut self) -> Result<()> {
        if self.threads.is_empty() || self.threads.values().any(Option::is_none) {
            let reply = optional(self.link.client.ask("threads", json!({})))?.unwrap_or_default();
            for thread in reply["threads"].items() {
                self.threads.insert(thread["id"].number(), Some(thread["name"].text().into()));
            }
        }
        Ok(())
    }

    fn name_of(&self, thread: u64) -> String {
        self.threads.get(&thread).cloned().flatten().unwrap_or_else(|| format!("thread-{thread}"))
    }

    /// A thread that waits for events has no frames, so it is given one to stop in.
    pub(super) fn stack(&mut self, thread: u64) -> Result<Vec<Frame>> {
        let mut frames = self.runtime.stack(&mut self.link, thread)?;
        if frames.is_empty() {
            let recorder = &mut self.link.writer.recorder;
            let known = recorder.catalog().sources().iter().position(|source| source.name == IDLE);
            let declare = || recorder.declare_source(Source { name: IDLE.into(), ..Source::default() });
            let source = known.map_or_else(declare, |index| SourceId(index as u32));
            let function = self.link.function(Function {
                name: IDLE.into(),
                source,
                library: true,
                ..Function::default()
            });
            frames.push(Frame { function, line: 0, column: 0, handle: None });
        }
        Ok(frames)
    }

    pub(super) fn show(
        &mut self,
        thread: u64,
        frames: Vec<Frame>,
        kind: StopKind,
        starts_line: bool,
    ) -> Result<()> {
        if self.mode == Mode::Debug {
            self.link.program_io.settle(&mut self.link.writer.recorder);
        }
        self.take_in_events();
        self.threads.entry(thread).or_default();
        self.name_threads()?;
        let ended: Vec<u64> =
            self.link.writer.keys().into_iter().filter(|known| !self.threads.contains_key(known)).collect();
        ended.into_iter().for_each(|known| self.link.writer.end_thread(known));
        if self.mode == Mode::Debug {
            for other in self.threads.keys().copied().collect::<Vec<_>>() {
                let stack =
                    if self.current.1 && other != thread { optional(self.stack(other))? } else { None };
                match stack {
                    Some(frames) => _ = self.show_thread(other, frames, StopKind::Midway, false)?,
                    // Where a thread is while it runs is not known.
                    None if other != thread => {
                        self.link.writer.frames(other, &self.name_of(other), &[], StopKind::Midway)
                    }
                    None => self.link.writer.enter(other, &self.name_of(other)),
                }
            }
        }
        let innermost = self.show_thread(thread, frames, kind, starts_line)?;
        if kind != StopKind::Midway
            && let Some(frame) = innermost
        {
            self.link.writer.recorder.step(frame.site);
        }
        self.has_begun = true;
        Ok(())
    }

    pub(super) fn show_throw(&mut self, thread: u64, frames: Vec<Frame>, stop: &Json) -> Result<()> {
        self.show(thread, frames, StopKind::Midway, false)?;
        let thrown = self.runtime.thrown(&mut self.link, thread, stop)?;
        let moment = self.link.writer.recorder.throw(thrown.datum());
        // Once it stops at every throw, an adapter does not say which are caught.
        if !self.plan.throws {
            self.link.writer.recorder.uncaught(moment);
        }
        Ok(())
    }

    pub(super) fn show_again(&mut self, thread: u64) -> Result<()> {
        self.link.program_io.settle(&mut self.link.writer.recorder);
        self.take_in_events();
        self.link.writer.invalidate_objects();
        let frames = self.stack(thread)?;
        let current = self.current.0;
        self.show_thread(thread, frames, StopKind::Midway, false)?;
        self.link.writer.enter(current, &self.name_of(current));
        Ok(())
    }

    /// Returns its innermost frame.
    fn show_thread(
        &mut self,
        thread: u64,
        frames: Vec<Frame>,
        kind: StopKind,
        starts_line: bool,
    ) -> Result<Option<FrameSnapshot>> {
        let first = frames.len().saturating_sub(if self.mode == Mode::Record {
            FRAMES_RECORDED
        } else {
            FRAMES_SHOWN
        });
        let read: Vec<Frame> =
            frames[first..].iter().filter(|frame| frame.handle.is_some()).copied().collect();
        let home = read.iter().rfind(|frame| !self.link.declared(frame).library).or(read.last()).copied();
        let Variables { locals, globals } = match &home {
            Some(home) => self.runtime.variables(&mut self.link, thread, &read, home)?,
            None => Default::default(),
        };
        let mut locals = locals.into_iter();
        let mut seen = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let named = if index >= first && frame.handle.is_some() { locals.next().flatten() } else { None };
            let values = named.map(|named| self.declared(named, &Owner::Local(frame.function)));
            let variables = values.iter().flatten().map(|(variable, _)| *variable);
            let site = self.link.writer.site(
                frame.function,
                frame.line,
                variables,
                starts_line && index + 1 == frames.len(),
            );
            seen.push(FrameSnapshot {
                site,
                position: frame.line.into(),
                values: values.map_or(Locals::Unread, Locals::Read),
            });
        }
        let globals = match globals {
            Some(globals) if thread == self.current.0 => {
                let declare = |(namespace, named)| self.declared(named, &Owner::Global(namespace));
                Some(globals.into_iter().flat_map(declare).collect())
            }
            _ => None,
        };
        let name = self.name_of(thread);
        let kind =
            if self.mode == Mode::Record { self.show_resumed(thread, &frames, &seen, kind) } else { kind };
        let Link { client, writer, .. } = &mut self.link;
        if self.mode == Mode::Record {
            let snapshot = ThreadSnapshot { key: thread, name: &name, frames: &seen, kind, globals };
            writer.record(snapshot, UnchangedObjects::default(), MOST_OBJECTS, |writer, objects| {
                self.runtime.contents(client, writer, objects, MOST_ELEMENTS)
            })?;
        } else {
            writer.frames(thread, &name, &seen, kind);
            if let Some(globals) = globals {
                writer.globals(globals);
            }
        }
        if self.mode == Mode::Debug {
            self.held.insert(thread, frames);
        }
        Ok(seen.pop())
    }

    /// Starts afresh the calls that may not be those of the last step, so that nothing is credited to another
    /// call's statement. Returns the kind of stop that is left to show.
    fn show_resumed(
        &mut self,
        thread: u64,
        frames: &[Frame],
        seen: &[FrameSnapshot],
        kind: StopKind,
    ) -> StopKind {
        let call = |frame: &Frame| Call {
            function: frame.function,
            is_running: frame.handle.is_some(),
            exit: LineExit::of(self.text_at(frame)),
        };
        let stack = frames.iter().map(call).collect();
        let mut alike = self.link.writer.kept(thread, outline(frames));
        if kind == StopKind::NewCall {
            alike = alike.min(frames.len().saturating_sub(1));
        }
        let Some(resumption) = self.awaits.entry(thread).or_default().follow(stack, alike) else {
            return kind;
        };
        let name = self.name_of(thread);
        self.link.writer.resume(thread, &name, &seen[..resumption.resumed], resumption.kept);
        if kind == StopKind::NewCall && resumption.resumed == seen.len() { StopKind::Step } else { kind }
    }

    /// Of two variables of one name, the later hides the earlier.
    fn declared(
        &mut self,
        named: Named,
        owner: &Owner,
    ) -> Vec<(wavestep_model::VariableId, wavestep_model::Value)> {
        let mut met = rustc_hash::FxHashSet::default();
        let visible: Named = named.into_iter().rev().filter(|(name, _)| met.insert(name.clone())).collect();
        let declare = |(name, value): (String, wavestep_model::Value)| {
            let variable = self.link.writer.variable(Variable {
                name,
                owner: owner.clone(),
                line: 0,
                type_name: String::new(),
            });
            (variable, value)
        };
        visible.into_iter().rev().map(declare).collect()
    }
}
