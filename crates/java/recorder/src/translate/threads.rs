//! Keeps each thread's frames in step with the JVM's, and follows exceptions through them.

use rustc_hash::FxHashMap;
use wavestep_model::{Datum, FunctionId, Link, LinkKind, Moment, ThreadId};
use wavestep_trace::Recorder;

use super::Translator;
use crate::wire::{CATCH, FINALLY, RETURN};

#[derive(Default)]
pub struct Threads {
    pub current_id: ThreadId,
    /// Whether an exception has just left a frame of the current thread, with no step since.
    pub is_unwinding: bool,
    current: Thread,
    others: FxHashMap<ThreadId, (Thread, bool)>,
}

#[derive(Default)]
struct Thread {
    frames: Vec<Frame>,
    /// The latest exception to leave a frame, and when it was thrown.
    escaped: Option<Thrown>,
    /// The frames that are in a `finally`, by depth, each with the exception that it will pass on.
    passing: Vec<(u32, Thrown)>,
    task: Option<Task>,
}

/// A task that library code is running. Each call that is made from its depth is linked to its submission.
#[derive(Clone, Copy)]
pub struct Task {
    pub depth: u32,
    pub from: Moment,
}

#[derive(Clone, Copy)]
struct Frame {
    function: FunctionId,
    /// As the agent counts it.
    depth: u32,
}

#[derive(Clone, Copy)]
struct Thrown {
    exception: Datum<'static>,
    moment: Moment,
}

impl Threads {
    /// The current thread's frames, unless it has none, an exception is leaving them, or its next call needs a link.
    #[inline]
    pub fn fast_path_frames(&mut self) -> Option<FastPathFrames<'_>> {
        let Thread { frames, passing, task, .. } = &mut self.current;
        let innermost = *frames.last()?;
        let linked_depth = task.map_or(0, |task| task.depth + 1);
        if self.is_unwinding || innermost.depth < linked_depth {
            return None;
        }
        let floor = passing.last().map_or(0, |&(depth, _)| depth).max(linked_depth);
        Some(FastPathFrames { frames, innermost, floor })
    }

    pub fn set_task(&mut self, task: Option<Task>) {
        self.current.task = task;
    }

    /// That of the innermost frame, as the agent counts it.
    #[inline]
    fn depth(&self) -> u32 {
        self.current.frames.last().map_or(0, |frame| frame.depth)
    }
}

/// A thread's frames, for calls and returns that need nothing else done.
pub struct FastPathFrames<'a> {
    frames: &'a mut Vec<Frame>,
    innermost: Frame,
    /// The depth of the innermost frame that is in a `finally` or was called by a task, or 0.
    floor: u32,
}

impl FastPathFrames<'_> {
    #[inline(always)]
    pub fn function(&self) -> FunctionId {
        self.innermost.function
    }

    /// Pushes a frame, unless frames are in its way whose ends were lost.
    #[inline(always)]
    pub fn enter(&mut self, function: FunctionId, depth: u32) -> bool {
        let fits = self.innermost.depth < depth;
        if fits {
            self.innermost = Frame { function, depth };
            self.frames.push(self.innermost);
        }
        fits
    }

    /// Pops the innermost frame, if it is at this depth and may go.
    #[inline(always)]
    pub fn leave(&mut self, depth: u32) -> bool {
        let &[.., outer, _] = &self.frames[..] else { return false };
        let fits = self.innermost.depth == depth && depth > self.floor;
        if fits {
            self.innermost = outer;
            self.frames.pop();
        }
        fits
    }
}

impl Translator {
    /// Those of the current thread's frames, as the agent counts them, from the outermost.
    pub fn depths(&self) -> impl Iterator<Item = u32> {
        self.threads.current.frames.iter().map(|frame| frame.depth)
    }

    #[inline]
    pub(super) fn call(&mut self, function: FunctionId, depth: u32, mut recorder: Option<&mut Recorder>) {
        self.unwind_above(depth.saturating_sub(1), recorder.as_deref_mut());
        self.threads.current.frames.push(Frame { function, depth: depth.max(1) });
        let Some(recorder) = recorder else { return self.prelude.call(function) };
        recorder.call(function);
        if let Some(task) = self.threads.current.task
            && task.depth + 1 == depth
        {
            recorder.link(Link { kind: LinkKind::Submitted, from: task.from });
        }
    }

    /// A return, or an exception that has reached the frame at this depth or leaves it.
    #[inline]
    pub(super) fn frame_event(
        &mut self,
        action: u8,
        depth: u32,
        value: Datum,
        mut recorder: Option<&mut Recorder>,
    ) {
        if action != RETURN {
            return self.exception(action, depth, value, recorder);
        }
        self.unwind_above(depth, recorder.as_deref_mut());
        if self.threads.depth() == depth && depth > 0 {
            self.pop(Some(value), recorder);
        }
    }

    #[cold]
    fn exception(&mut self, action: u8, depth: u32, value: Datum, mut recorder: Option<&mut Recorder>) {
        let exception = if let Datum::Object(id) = value { Datum::Object(id) } else { Datum::Unknown };
        let thread = &mut self.threads.current;
        let passed_on =
            thread.passing.iter().filter(|&&(frame, _)| frame == depth).map(|&(_, thrown)| thrown);
        let escaped = if self.threads.is_unwinding { thread.escaped } else { None };
        let mut known = escaped.into_iter().chain(passed_on);
        let moment = known.find(|thrown| thrown.exception == exception).map(|thrown| thrown.moment);
        // No hook sees a throw itself, but nothing is recorded between it and the first handler.
        let moment = moment.or_else(|| {
            recorder.as_mut().map(|recorder| self.spans.thrown(exception, recorder.throw(exception)))
        });
        let thrown = Thrown { exception, moment: moment.unwrap_or_default() };
        self.unwind_above(depth, recorder.as_deref_mut());
        self.threads.is_unwinding = false;
        match (action, recorder) {
            (CATCH, Some(recorder)) => recorder.catch(exception),
            (CATCH, None) => {}
            (FINALLY, _) => {
                self.threads
                    .current
                    .passing
                    .retain(|(frame, passed)| *frame != depth || passed.exception == exception);
                self.threads.current.passing.push((depth, thrown));
                self.threads.current.passing.dedup_by_key(|(frame, _)| *frame);
            }
            (_, recorder) => {
                self.unwind_above(depth.saturating_sub(1), recorder);
                self.threads.current.escaped = Some(thrown);
                self.threads.is_unwinding = true;
            }
        }
    }

    pub(super) fn uncaught(&mut self, exception: Datum, recorder: &mut Recorder) {
        // It may be a library's wrapper of the one that left the program's code, which is the better place to stop.
        let escaped = self
            .threads
            .current
            .escaped
            .filter(|thrown| self.threads.is_unwinding || thrown.exception == exception);
        let moment = escaped.map_or_else(|| recorder.throw(exception), |thrown| thrown.moment);
        recorder.uncaught(moment);
    }

    /// Ends any frames above the innermost one of this function. False if the thread has none.
    #[inline]
    pub(super) fn return_to(&mut self, function: FunctionId, recorder: Option<&mut Recorder>) -> bool {
        let frame = self.threads.current.frames.iter().rfind(|frame| frame.function == function).copied();
        frame.map(|frame| self.unwind_above(frame.depth, recorder)).is_some()
    }

    #[inline]
    fn unwind_above(&mut self, depth: u32, mut recorder: Option<&mut Recorder>) {
        while self.threads.depth() > depth {
            self.pop(None, recorder.as_deref_mut());
        }
    }

    #[inline]
    fn pop(&mut self, result: Option<Datum>, recorder: Option<&mut Recorder>) {
        let Thread { frames, passing, .. } = &mut self.threads.current;
        let depth = frames.pop().map_or(0, |frame| frame.depth);
        passing.pop_if(|(frame, _)| *frame >= depth);
        match (recorder, result) {
            (Some(recorder), Some(result)) => recorder.ret(result),
            (Some(recorder), None) => recorder.unwind(),
            (None, _) => self.prelude.pop(),
        }
    }

    pub(super) fn switch(&mut self, id: ThreadId, mut recorder: Option<&mut Recorder>) {
        self.notice_switch(id, recorder.as_deref_mut());
        let threads = &mut self.threads;
        if id != threads.current_id {
            let (next, is_unwinding) = threads.others.remove(&id).unwrap_or_default();
            let left = std::mem::replace(&mut threads.current, next);
            if !left.frames.is_empty() || left.escaped.is_some() || left.task.is_some() {
                threads.others.insert(threads.current_id, (left, threads.is_unwinding));
            }
            threads.current_id = id;
            threads.is_unwinding = is_unwinding;
        }
        match recorder {
            Some(recorder) => recorder.switch(id),
            None => self.prelude.switch(id),
        }
    }

    pub(super) fn end_thread(&mut self, mut recorder: Option<&mut Recorder>) {
        self.notice_thread_end(recorder.as_deref_mut());
        self.threads.current = Thread::default();
        match recorder {
            Some(recorder) => recorder.end_thread(),
            None => self.prelude.end_thread(),
        }
    }
}
