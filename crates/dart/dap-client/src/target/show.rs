//! Reads a stop's threads and variables, and gives them to the scene.

use serde_json::{Value as Json, json};
use wavestep_model::{Function, Owner, Source, SourceId, Variable};
use wavestep_snapshots::{Seen, Sight, Stillness, Top, Values};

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
            let recorder = &mut self.link.scene.recorder;
            let known = recorder.catalog().sources().iter().position(|source| source.name == IDLE);
            let declare = || recorder.declare_source(Source { name: IDLE.into(), ..Source::default() });
            let source = known.map_or_else(declare, |place| SourceId(place as u32));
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
        top: Top,
        starts_line: bool,
    ) -> Result<()> {
        if self.mode == Mode::Debug {
            self.link.console.settle(&mut self.link.scene.recorder);
        }
        self.take_in_events();
        self.threads.entry(thread).or_default();
        self.name_threads()?;
        let ended: Vec<u64> =
            self.link.scene.keys().into_iter().filter(|known| !self.threads.contains_key(known)).collect();
        ended.into_iter().for_each(|known| self.link.scene.end_thread(known));
        if self.mode == Mode::Debug {
            for other in self.threads.keys().copied().collect::<Vec<_>>() {
                let stack =
                    if self.current.1 && other != thread { optional(self.stack(other))? } else { None };
                match stack {
                    Some(frames) => _ = self.show_thread(other, frames, Top::Midway, false)?,
                    // Where a thread is while it runs is not known.
                    None if other != thread => {
                        self.link.scene.frames(other, &self.name_of(other), &[], Top::Midway)
                    }
                    None => self.link.scene.enter(other, &self.name_of(other)),
                }
            }
        }
        let innermost = self.show_thread(thread, frames, top, starts_line)?;
        if top != Top::Midway
            && let Some(frame) = innermost
        {
            self.link.scene.recorder.step(frame.site);
        }
        self.has_begun = true;
        Ok(())
    }

    pub(super) fn show_throw(&mut self, thread: u64, frames: Vec<Frame>, stop: &Json) -> Result<()> {
        self.show(thread, frames, Top::Midway, false)?;
        let thrown = self.runtime.thrown(&mut self.link, thread, stop)?;
        let moment = self.link.scene.recorder.throw(thrown.datum());
        // Once it stops at every throw, an adapter does not say which are caught.
        if !self.plan.throws {
            self.link.scene.recorder.uncaught(moment);
        }
        Ok(())
    }

    pub(super) fn show_again(&mut self, thread: u64) -> Result<()> {
        self.link.console.settle(&mut self.link.scene.recorder);
        self.take_in_events();
        self.link.scene.doubt_objects();
        let (frames, current) = (self.stack(thread)?, self.current.0);
        self.show_thread(thread, frames, Top::Midway, false)?;
        self.link.scene.enter(current, &self.name_of(current));
        Ok(())
    }

    /// Returns its innermost frame.
    fn show_thread(
        &mut self,
        thread: u64,
        frames: Vec<Frame>,
        top: Top,
        starts_line: bool,
    ) -> Result<Option<Seen>> {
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
        let (mut locals, mut seen) = (locals.into_iter(), Vec::new());
        for (place, frame) in frames.iter().enumerate() {
            let named = if place >= first && frame.handle.is_some() { locals.next().flatten() } else { None };
            let values = named.map(|named| self.declared(named, &Owner::Local(frame.function)));
            let variables = values.iter().flatten().map(|(variable, _)| *variable);
            let site = self.link.scene.site(
                frame.function,
                frame.line,
                variables,
                starts_line && place + 1 == frames.len(),
            );
            seen.push(Seen {
                site,
                position: frame.line.into(),
                values: values.map_or(Values::Unread, Values::Read),
            });
        }
        let globals = match globals {
            Some(globals) if thread == self.current.0 => {
                let declare = |(namespace, named)| self.declared(named, &Owner::Global(namespace));
                Some(globals.into_iter().flat_map(declare).collect())
            }
            _ => None,
        };
        let (name, Link { client, scene, .. }) = (self.name_of(thread), &mut self.link);
        if self.mode == Mode::Record {
            let sight = Sight { key: thread, name: &name, frames: &seen, top, globals };
            scene.record(sight, Stillness::default(), MOST_OBJECTS, |scene, objects| {
                self.runtime.contents(client, scene, objects, MOST_ELEMENTS)
            })?;
        } else {
            scene.frames(thread, &name, &seen, top);
            if let Some(globals) = globals {
                scene.globals(globals);
            }
        }
        if self.mode == Mode::Debug {
            self.held.insert(thread, frames);
        }
        Ok(seen.pop())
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
            let variable = self.link.scene.variable(Variable {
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
