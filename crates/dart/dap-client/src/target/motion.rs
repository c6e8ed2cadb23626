//! Which of an adapter's stops are steps. It stops several times on a line, and again on a return to one.

use serde_json::{Value as Json, json};
use wavestep_model::FunctionId;
use wavestep_model::text::glob_matches;
use wavestep_snapshots::Top;

use super::{Debuggee, Mode};
use crate::client::{Lenient, Result, optional};
use crate::runtime::Frame;

pub struct Motion {
    thread: u64,
    /// The most frames to stop with.
    depth: usize,
    /// Whether it stops in the middle of a line, as `finish` does.
    is_leaving: bool,
    pub enters_library: bool,
}

/// Where a thread last stopped, whether or not that was shown.
#[derive(Default)]
pub struct Trail {
    frames: Vec<Frame>,
    /// The columns that it has stopped at since it came to this line.
    columns: Vec<u32>,
    /// Whether it was stepped there, and so may have a breakpoint on the same line still ahead.
    was_stepped: bool,
}

/// A thread's innermost frame, as the adapter itself has it.
struct Glance {
    label: String,
    line: u32,
    column: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    NewCall,
    NewLine,
    /// It has come round to the same place on the same line.
    Again,
    SameLine,
    Returned,
}

pub fn outline(frames: &[Frame]) -> Vec<(FunctionId, u64)> {
    frames.iter().map(|frame| (frame.function, frame.line.into())).collect()
}

/// Which column shows, by coming up again, that a line has. `total += n` stops twice at `total`.
#[derive(Clone, Copy)]
enum Repeat {
    Any,
    First,
    None,
}

impl Trail {
    fn is_again(&self, column: u32, repeat: Repeat) -> bool {
        match repeat {
            Repeat::Any => self.columns.contains(&column),
            Repeat::First => self.columns.first() == Some(&column),
            Repeat::None => false,
        }
    }

    fn follow(&mut self, frames: &[Frame], repeat: Repeat) -> Arrival {
        let (before, now) = (outline(&self.frames), outline(frames));
        let column = frames.last().map_or(0, |top| top.column);
        let arrival = match () {
            () if before == now && self.is_again(column, repeat) => Arrival::Again,
            () if before == now => Arrival::SameLine,
            () if before.starts_with(&now) => Arrival::Returned,
            () if now.len() > before.len() => Arrival::NewCall,
            () => Arrival::NewLine,
        };
        self.frames = frames.into();
        if arrival != Arrival::SameLine {
            self.columns.clear();
        }
        self.columns.push(column);
        arrival
    }
}

impl Debuggee {
    /// Lets every held thread go, and one of them by a step if the plan asks for that.
    pub(super) fn set_out(&mut self) -> Result<()> {
        let goal = self.plan.step.or(self.plan.leave);
        self.motion = goal.and_then(|goal| {
            let (thread, is_leaving) = (self.link.scene.key_of(goal.thread)?, self.plan.step.is_none());
            let frames = self.held.get(&thread).map_or(&[][..], Vec::as_slice);
            let start = frames.get(goal.depth.min(frames.len()).wrapping_sub(1));
            let enters_library = start
                .is_some_and(|frame| frame.line > 0 && self.link.declared(frame).library)
                && (self.plan.enters_library || is_leaving);
            Some(Motion { thread, depth: goal.depth - usize::from(is_leaving), is_leaving, enters_library })
        });
        self.follow_plan()?;
        self.link.scene.gap();
        let (mut held, (current, is_all)) = (std::mem::take(&mut self.held), self.current);
        if is_all {
            let mover =
                self.motion.as_ref().map(|motion| motion.thread).filter(|thread| held.contains_key(thread));
            held.retain(|thread, _| *thread == mover.unwrap_or(current));
        }
        held.iter().try_for_each(|(&thread, frames)| optional(self.go_on(thread, frames)).map(drop))
    }

    fn is_entered(&self, frame: &Frame) -> bool {
        let function = self.link.declared(frame);
        let names = [&function.name, &self.link.scene.recorder.catalog()[function.source].name];
        !function.library
            || self.step_into.iter().any(|glob| names.iter().any(|name| glob_matches(glob, name)))
    }

    fn go_on(&mut self, thread: u64, frames: &[Frame]) -> Result<()> {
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

    fn text_at(&self, frame: &Frame) -> &str {
        self.link.scene.recorder.catalog().source_of(frame.function).line(frame.line).unwrap_or_default()
    }

    fn repeat_at(&self, frame: &Frame) -> Repeat {
        let mut words = self.text_at(frame).split(|c: char| !c.is_alphanumeric());
        if !self.runtime.stops_within_lines() || words.any(|word| matches!(word, "for" | "while")) {
            Repeat::Any
        } else if frame.line == self.link.declared(frame).line {
            // A library may call a function of one line many times, with no stop between.
            Repeat::First
        } else {
            Repeat::None
        }
    }

    fn glance(&mut self, thread: u64) -> Result<Option<Glance>> {
        let asked = json!({"threadId": thread, "startFrame": 0, "levels": 1});
        let reply = optional(self.link.client.ask("stackTrace", asked))?.unwrap_or_default();
        Ok(reply["stackFrames"].items().first().map(|top| Glance {
            label: format!("{} {}", top["name"], top["source"]["path"]),
            line: top["line"].number() as u32,
            column: top["column"].number() as u32,
        }))
    }

    /// The thread's frames, if a glance proves that it is on a line that one of them was on, and so at no step.
    fn follow_within_line(&mut self, thread: u64, glance: &Glance) -> Option<Vec<Frame>> {
        let trail = self.trails.get(&thread)?;
        let is_named = |frame: &Frame| self.labels.get(&frame.function) == Some(&glance.label);
        let place = trail.frames.iter().position(is_named)?;
        let frame = Frame { column: glance.column, ..trail.frames[place] };
        let is_recursive = trail.frames[place + 1..].iter().any(is_named);
        let repeat = self.repeat_at(&frame);
        let is_again = place + 1 == trail.frames.len() && trail.is_again(glance.column, repeat);
        // On a function's first line, this may be a new call of it.
        if frame.line != glance.line
            || frame.line == self.link.declared(&frame).line
            || is_recursive
            || is_again
        {
            return None;
        }
        let frames = [&trail.frames[..place], &[frame]].concat();
        self.trails.get_mut(&thread)?.follow(&frames, repeat);
        Some(frames)
    }

    /// Deals with a `stopped` event. Returns whether a debugger is to stop at it.
    pub(super) fn meet(&mut self, stop: &Json) -> Result<bool> {
        let (thread, reason) = (stop["threadId"].as_u64().unwrap_or(self.current.0), stop["reason"].text());
        let steps_in = self.start_at.is_none()
            && (self.mode == Mode::Record || (self.mode == Mode::Debug && !self.has_begun));
        if reason == "entry"
            && self.runtime.leave_entry(
                &mut self.link,
                thread,
                if steps_in { "stepIn" } else { "continue" },
            )?
        {
            return Ok(false);
        }
        let is_hit = reason.ends_with("breakpoint");
        let is_early =
            self.start_at.is_some() && !is_hit && reason != "exception" && !self.interrupt.is_raised();
        if reason == "exit" || self.mode == Mode::Run || is_early {
            return self.runtime.go(&mut self.link, thread, "continue").map(|()| false);
        }
        if self.start_at.take().is_some() {
            self.follow_plan()?;
        }
        self.current = (thread, stop["allThreadsStopped"] == true);
        let glances = self.mode == Mode::Record && reason == "step" && self.runtime.stops_within_lines();
        let glance = if glances { self.glance(thread)? } else { None };
        if let Some(frames) = glance.as_ref().and_then(|glance| self.follow_within_line(thread, glance)) {
            return self.go_on(thread, &frames).map(|()| false);
        }
        let mut frames = self.stack(thread)?;
        self.labels.extend(frames.last().zip(glance).map(|(top, glance)| (top.function, glance.label)));
        frames
            .last()
            .filter(|_| reason == "function breakpoint")
            .into_iter()
            .for_each(|top| self.note_entry(top));
        let Some(top) = frames.last().copied() else { return Ok(false) };
        // With libraries open to stepping, a program's first steps are those of the code that starts it.
        if !self.has_begun && reason == "step" && frames.iter().all(|frame| self.link.declared(frame).library)
        {
            return self.runtime.go(&mut self.link, thread, "stepIn").map(|()| false);
        } else if self.mode == Mode::Record && !self.has_begun {
            self.follow_plan()?;
        }
        let repeat = self.repeat_at(&top);
        let trail = self.trails.entry(thread).or_default();
        let (mut arrival, was_stepped) =
            (trail.follow(&frames, repeat), std::mem::replace(&mut trail.was_stepped, !is_hit));
        // A function that goes on after an `await` is the same call, and has not left its line.
        if arrival == Arrival::NewCall && matches!(frames[..], [.., caller, _] if caller.handle.is_none()) {
            let is_same = self.link.scene.stack(thread) == outline(&frames);
            arrival = if is_same { Arrival::Returned } else { Arrival::NewLine };
        }
        let line = self.text_at(&top);
        let (asks, always_asks) =
            (self.runtime.asks_for_debugger(line), line.trim_start().starts_with("debugger()"));
        let is_step =
            matches!(arrival, Arrival::NewCall | Arrival::NewLine) || (arrival == Arrival::Again && !asks);
        let step = if arrival == Arrival::NewCall { Top::NewCall } else { Top::Step };
        if self.mode == Mode::Record {
            let all = frames.clone();
            frames.retain(|frame| self.is_entered(frame));
            if reason == "exception" {
                self.show_throw(thread, frames, stop)?;
            } else if is_step && self.is_entered(&top) {
                self.show(thread, frames, step, true)?;
                (asks && always_asks).then(|| self.link.scene.recorder.debugger());
            }
            return self.go_on(thread, &all).map(|()| false);
        }
        let motion = self.motion.as_ref().filter(|motion| motion.thread == thread);
        let is_within = motion.is_some_and(|motion| frames.len() <= motion.depth);
        let is_shown = motion.is_some_and(|motion| motion.enters_library) || self.is_entered(&top);
        if reason == "exception" {
            self.show_throw(thread, frames, stop)?;
        } else if reason == "pause" || !self.has_begun {
            self.show(thread, frames, Top::Step, reason != "pause")?;
        } else if is_hit && !(was_stepped && arrival == Arrival::SameLine) {
            self.show(thread, frames, Top::Step, true)?;
        } else if asks
            && !is_within
            && !is_hit
            && (is_step || !was_stepped || motion.is_none() && !always_asks)
        {
            self.show(thread, frames, Top::Step, false)?;
            self.link.scene.recorder.debugger();
        } else if is_within && motion.is_some_and(|motion| motion.is_leaving) {
            self.show(thread, frames, Top::Midway, false)?;
        } else if is_within && is_step && is_shown {
            self.show(thread, frames, step, true)?;
        } else {
            self.trails.entry(thread).and_modify(|trail| trail.was_stepped &= is_within);
            return self.go_on(thread, &frames).map(|()| false);
        }
        Ok(true)
    }
}
