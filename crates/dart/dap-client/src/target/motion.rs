//! Sets stopped threads going again, by the request that takes each toward the plan's goal.

use wavestep_model::text::glob_matches;

use super::{Debuggee, Mode};
use crate::client::{Result, optional};
use crate::runtime::Frame;

/// A step that a debugger has asked for, which may take many of the adapter's.
#[derive(Clone, Copy)]
pub struct Motion {
    pub thread: u64,
    /// The most frames to stop with.
    pub depth: usize,
    /// Whether it stops in the middle of a line, as `finish` does.
    pub is_leaving: bool,
    pub enters_library: bool,
}

impl Debuggee {
    /// Lets every held thread go, and one of them by a step if the plan asks for that.
    pub(super) fn resume_threads(&mut self) -> Result<()> {
        let goal = self.plan.step.or(self.plan.leave);
        self.motion = goal.and_then(|goal| {
            let thread = self.link.writer.key_of(goal.thread)?;
            let is_leaving = self.plan.step.is_none();
            let frames = self.held.get(&thread).map_or(&[][..], Vec::as_slice);
            let start = frames.get(goal.depth.min(frames.len()).wrapping_sub(1));
            let enters_library = start
                .is_some_and(|frame| frame.line > 0 && self.link.declared(frame).library)
                && (self.plan.enters_library || is_leaving);
            Some(Motion { thread, depth: goal.depth - usize::from(is_leaving), is_leaving, enters_library })
        });
        self.follow_plan()?;
        self.link.writer.gap();
        let mut held = std::mem::take(&mut self.held);
        let (current, is_all) = self.current;
        if is_all {
            let mover =
                self.motion.as_ref().map(|motion| motion.thread).filter(|thread| held.contains_key(thread));
            held.retain(|thread, _| *thread == mover.unwrap_or(current));
        }
        held.iter().try_for_each(|(&thread, frames)| optional(self.resume_thread(thread, frames)).map(drop))
    }

    /// Whether stepping enters a frame's code.
    pub(super) fn is_entered(&self, frame: &Frame) -> bool {
        let function = self.link.declared(frame);
        let names = [&function.name, &self.link.writer.recorder.catalog()[function.source].name];
        !function.library
            || self.step_into.iter().any(|glob| names.iter().any(|name| glob_matches(glob, name)))
    }

    pub(super) fn resume_thread(&mut self, thread: u64, frames: &[Frame]) -> Result<()> {
        let motion = self.motion.as_ref().filter(|motion| motion.thread == thread);
        let is_astray = matches!(frames, [_, .., top] if !self.is_entered(top));
        let command = match motion {
            _ if self.mode == Mode::Run || self.start_at.is_some() => "continue",
            Some(motion) if frames.len() > motion.depth || (is_astray && !motion.enters_library) => "stepOut",
            Some(motion)
                if motion.depth < usize::MAX && frames.first().is_some_and(|frame| frame.line > 0) =>
            {
                "next"
            }
            None if self.mode == Mode::Debug => "continue",
            None if is_astray => "stepOut",
            _ => "stepIn",
        };
        self.runtime.go(&mut self.link, thread, command)
    }
}
