//! Deals with an adapter's `stopped` events: reads where the thread is, and does what `decision` says.

use serde_json::{Value as Json, json};

use super::decision::{Action, DebuggerCall, Reason, State, Stop, decide, is_ignored, request_at_entry};
use super::trail::{Arrival, Repeat, outline};
use super::{Debuggee, Mode};
use crate::client::{Lenient, Result, optional};
use crate::runtime::Frame;

/// A thread's innermost frame, as the adapter itself has it.
struct TopFrame {
    label: String,
    line: u32,
    column: u32,
}

impl Debuggee {
    /// Takes the body of a `stopped` event. Returns whether the thread is now held for a debugger.
    pub(super) fn handle_stop(&mut self, event: &Json) -> Result<bool> {
        let thread = event["threadId"].as_u64().unwrap_or(self.current.0);
        let reason = Reason::named(event["reason"].text());
        let state = self.state(thread);
        if reason == Reason::Entry
            && self.runtime.leave_entry(&mut self.link, thread, request_at_entry(&state))?
        {
            return Ok(false);
        }
        if reason == Reason::Exit && self.runtime.resumes_at_exit() {
            return Ok(false);
        }
        if is_ignored(&state, reason) {
            self.runtime.go(&mut self.link, thread, "continue")?;
            return Ok(false);
        }
        if self.start_at.take().is_some() {
            self.follow_plan()?;
        }
        self.current = (thread, event["allThreadsStopped"] == true);
        let Some(frames) = self.read_stack_or_resume(thread, reason)? else { return Ok(false) };
        let Some(stop) = self.describe_stop(thread, reason, &frames) else { return Ok(false) };
        if self.mode == Mode::Record && !self.has_begun {
            self.follow_plan()?;
        }
        self.act(decide(&self.state(thread), &stop), thread, &frames, event)
    }

    fn state(&self, thread: u64) -> State {
        State {
            mode: self.mode,
            has_begun: self.has_begun,
            awaits_start: self.start_at.is_some(),
            is_interrupted: self.interrupt.is_raised(),
            motion: self.motion.filter(|motion| motion.thread == thread),
        }
    }

    /// None if the stop is plainly no step, and the thread has been sent on.
    fn read_stack_or_resume(&mut self, thread: u64, reason: Reason) -> Result<Option<Vec<Frame>>> {
        // Most stops of a recording are in the middle of a line, and the whole stack is slow to read.
        let tries_top =
            self.mode == Mode::Record && reason == Reason::Step && self.runtime.stops_within_lines();
        let top = if tries_top { self.top_frame(thread)? } else { None };
        if let Some(top) = &top
            && let Some(frames) = self.follow_within_line(thread, top)
        {
            self.resume_thread(thread, &frames)?;
            return Ok(None);
        }
        let frames = self.stack(thread)?;
        if let Some(innermost) = frames.last() {
            if let Some(top) = top {
                self.labels.insert(innermost.function, top.label);
            }
            if reason == Reason::FunctionBreakpoint {
                self.note_entry(innermost);
            }
        }
        // With libraries open to stepping, a program's first steps are those of the code that starts it.
        if !self.has_begun
            && reason == Reason::Step
            && frames.iter().all(|frame| self.link.declared(frame).library)
        {
            self.runtime.go(&mut self.link, thread, "stepIn")?;
            return Ok(None);
        }
        Ok(Some(frames))
    }

    /// Also moves the thread's trail on to this stop.
    fn describe_stop(&mut self, thread: u64, reason: Reason, frames: &[Frame]) -> Option<Stop> {
        let top = frames.last()?;
        let repeat = self.repeat_at(top);
        let trail = self.trails.entry(thread).or_default();
        let mut arrival = trail.follow(frames, repeat);
        let was_stepped = std::mem::replace(&mut trail.was_stepped, !reason.is_breakpoint());
        // A function that goes on after an `await` is the same call, and has not left its line.
        if arrival == Arrival::NewCall && matches!(frames, [.., caller, _] if caller.handle.is_none()) {
            let is_same = self.link.writer.stack(thread) == outline(frames);
            arrival = if is_same { Arrival::Returned } else { Arrival::NewLine };
        }
        let line = self.text_at(top);
        let debugger_call = if !self.runtime.asks_for_debugger(line) {
            DebuggerCall::None
        } else if line.trim_start().starts_with("debugger()") {
            DebuggerCall::Always
        } else {
            DebuggerCall::Conditional
        };
        let is_entered = self.is_entered(top);
        Some(Stop { reason, depth: frames.len(), arrival, was_stepped, is_entered, debugger_call })
    }

    /// Returns whether the thread is held.
    fn act(&mut self, action: Action, thread: u64, frames: &[Frame], event: &Json) -> Result<bool> {
        match action {
            Action::Skip { is_stepping } => self.trails.entry(thread).or_default().was_stepped &= is_stepping,
            Action::Show { kind, starts_line, asks_for_debugger } => {
                self.show(thread, self.frames_to_show(frames), kind, starts_line)?;
                if asks_for_debugger {
                    self.link.writer.recorder.debugger();
                }
            }
            Action::ShowThrow => self.show_throw(thread, self.frames_to_show(frames), event)?,
        }
        let is_held = self.mode == Mode::Debug && !matches!(action, Action::Skip { .. });
        if !is_held {
            self.resume_thread(thread, frames)?;
        }
        Ok(is_held)
    }

    /// A recording of every step leaves out the frames of code that has none.
    fn frames_to_show(&self, frames: &[Frame]) -> Vec<Frame> {
        frames.iter().copied().filter(|frame| self.mode != Mode::Record || self.is_entered(frame)).collect()
    }

    pub(super) fn text_at(&self, frame: &Frame) -> &str {
        self.link.writer.recorder.catalog().source_of(frame.function).line(frame.line).unwrap_or_default()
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

    fn top_frame(&mut self, thread: u64) -> Result<Option<TopFrame>> {
        let asked = json!({"threadId": thread, "startFrame": 0, "levels": 1});
        let reply = optional(self.link.client.ask("stackTrace", asked))?.unwrap_or_default();
        Ok(reply["stackFrames"].items().first().map(|top| TopFrame {
            label: format!("{} {}", top["name"], top["source"]["path"]),
            line: top["line"].number() as u32,
            column: top["column"].number() as u32,
        }))
    }

    /// The thread's frames, if its innermost alone proves that it is on a line that one of them was on, and so at no step.
    fn follow_within_line(&mut self, thread: u64, top: &TopFrame) -> Option<Vec<Frame>> {
        let trail = self.trails.get(&thread)?;
        let is_named = |frame: &Frame| self.labels.get(&frame.function) == Some(&top.label);
        let index = trail.frames.iter().position(is_named)?;
        let frame = Frame { column: top.column, ..trail.frames[index] };
        let is_recursive = trail.frames[index + 1..].iter().any(is_named);
        let repeat = self.repeat_at(&frame);
        let is_again = index + 1 == trail.frames.len() && trail.is_again(top.column, repeat);
        // On a function's first line, this may be a new call of it.
        if frame.line != top.line || frame.line == self.link.declared(&frame).line || is_recursive || is_again
        {
            return None;
        }
        let frames = [&trail.frames[..index], &[frame]].concat();
        self.trails.get_mut(&thread)?.follow(&frames, repeat);
        Some(frames)
    }
}
