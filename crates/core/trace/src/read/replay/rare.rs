//! Checks and applies the events that a replay does not take a fast path for.

use wavestep_model::{Cell, Event, FunctionId, LinkKind, Owner, ReadTarget};

use super::play::NullPlayListener;
use super::{FULL, NO_STREAMS, OUTSIDE, Replay, WORN};
use crate::error::{Error, Result, require};
use crate::format::links::{FROM_THE_FUTURE, TOO_MANY};

impl Replay {
    fn require_frame(&self, depth: usize, function: FunctionId) -> Result<()> {
        let frame = self.stacks.current.frames.get(depth.wrapping_sub(1));
        frame.filter(|frame| frame.function == function).map(drop).ok_or(OUTSIDE)
    }

    pub(super) fn apply_rare(&mut self, event: &Event) -> Result<()> {
        let catalog = &**self.trace.catalog();
        let now = self.moment;
        let thread = self.stacks.current.id;
        let depth = self.stacks.current.frames.len();
        if matches!(event, Event::WriteAt(..) | Event::Gap | Event::Switch(_) | Event::Resume(_)) {
            require(!self.stacks.are_full(), FULL).and(require(!self.stacks.are_worn(), WORN))?;
        }
        if matches!(event, Event::Resume(_) | Event::Link(_) | Event::Lock(_) | Event::ThreadState(_)) {
            require(!self.stacks.links.are_full(), TOO_MANY)?;
        }
        match *event {
            Event::At(site) => {
                self.require_frame(depth, catalog[site].function)?;
                self.stacks.current.at(site, catalog, now);
            }
            Event::Scope(scope) => {
                let frame = self.stacks.current.frames.last();
                let is_own = frame.is_some_and(|frame| catalog.is_scope_of(scope, frame.function));
                require(is_own, "a scope is outside its function")?;
                self.stacks.current.set_scope(scope, now);
            }
            Event::WriteAt(depth, variable, ref value) => {
                let Owner::Local(function) = catalog[variable].owner else {
                    return Err(Error::Invalid("a global is written to a frame"));
                };
                self.require_frame(depth as usize, function)?;
                let cell = Cell { value: value.clone(), written: now };
                self.stacks.current.write_at(depth as usize, catalog.slot(variable), cell);
            }
            // The request is part of its step, and so is what is revealed at that stop.
            Event::Debugger if self.step_began.0 + 1 == now.0 => {
                self.take_in_reveals(&mut NullPlayListener)?
            }
            Event::Gap => {
                self.stacks.gap(now);
                self.heap = self.heap.emptied();
            }
            Event::Editing(editing) => self.stacks.editing = editing,
            Event::Switch(thread) => self.stacks.switch(thread),
            Event::ThreadNamed(ref name) => self.stacks.current.name = name.clone(),
            Event::ThreadEnd => self.stacks.end_thread(),
            Event::Suspend => self.leave()?,
            Event::Resume(function) => {
                let streams = self.streams.as_ref().ok_or(NO_STREAMS)?;
                let context = self.trace.frame_context(now);
                let (frame, cells) =
                    self.decoder.resumed_frame(streams, function, self.steps_begun, context)?;
                self.stacks.resume(frame, cells, now);
            }
            Event::Link(link) => {
                require(link.from < now, FROM_THE_FUTURE)?;
                require(link.kind == LinkKind::Started || depth > 0, "a link has no frame")?;
                self.stacks.links.link(&self.stacks.current, link);
            }
            Event::Lock(lock) => self.stacks.links.lock(lock, thread, now),
            Event::Unlock(lock) => _ = self.stacks.links.locks.remove(&(lock, thread)),
            Event::ThreadState(state) => self.stacks.links.set_state(thread, state, now),
            Event::Read(ReadTarget::Variable(variable)) => {
                if let Owner::Local(function) = catalog[variable].owner {
                    self.require_frame(depth, function)?;
                }
            }
            Event::Read(ReadTarget::VariableAt(depth, variable)) => {
                let Owner::Local(function) = catalog[variable].owner else {
                    return Err(Error::Invalid("a global is read from a frame"));
                };
                self.require_frame(depth as usize, function)?;
            }
            _ => {}
        }
        Ok(())
    }
}
