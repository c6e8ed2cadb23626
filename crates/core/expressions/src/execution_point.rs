//! Where a cursor is, as every front end reports it.

use serde::Serialize;
use wavestep_model::{Step, ThreadId, ThreadState, file_name};
use wavestep_trace::{Replay, Result};

use crate::{Reader, Reads, visible};

/// A frame: its thread, and its depth, where the outermost is 1. Depth 0 is a thread with no frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ThreadDepth {
    pub thread: ThreadId,
    pub depth: usize,
}

impl ThreadDepth {
    /// The innermost frame of the thread of the latest event.
    #[inline]
    pub fn innermost(replay: &Replay) -> Self {
        let thread = replay.current_thread();
        Self { thread: thread.id, depth: thread.frames.len() }
    }

    /// The frame whose statement caused the latest event. A call's arguments are written by its caller.
    pub fn acting(replay: &Replay) -> Self {
        let thread = replay.current_thread();
        let begun = thread.frames.iter().rposition(|frame| frame.site.is_some());
        Self { thread: thread.id, depth: begun.map_or(thread.frames.len(), |index| index + 1) }
    }

    /// This frame, or the program's own that called it, if it is in a library that the language hides.
    pub fn outside_library(self, replay: &Replay) -> Self {
        if replay.catalog().dialect.hides_library { self.own(replay) } else { self }
    }

    /// The innermost of the program's own frames from this one outward, or this one if there is none.
    pub fn own(self, replay: &Replay) -> Self {
        let thread = replay.thread(self.thread);
        let frames = thread.and_then(|thread| thread.frames.get(..self.depth)).unwrap_or_default();
        let own = frames.iter().rposition(|frame| !replay.catalog()[frame.function].library);
        Self { depth: own.map_or(self.depth, |index| index + 1), ..self }
    }

    /// The depths that a stack lists unasked while this frame is selected, from the outermost. They are the
    /// program's own frames, and the library's only in the stretch that this frame is in.
    pub fn listed_depths(self, replay: &Replay) -> Vec<usize> {
        let frames = replay.thread(self.thread).map_or(&[][..], |thread| &thread.frames);
        let is_library = |depth: usize| replay.catalog()[frames[depth - 1].function].library;
        let outward = (1..=self.depth.min(frames.len())).rev().take_while(|&depth| is_library(depth)).count();
        let mut entered = 0..0;
        if outward > 0 {
            let inward = (self.depth + 1..=frames.len()).take_while(|&depth| is_library(depth)).count();
            entered = self.depth + 1 - outward..self.depth + 1 + inward;
        }
        (1..=frames.len()).filter(|depth| entered.contains(depth) || !is_library(*depth)).collect()
    }
}

/// Where a frame is, in the run and in the source.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ExecutionPoint {
    /// None in a recording that does not count steps.
    pub step: Option<Step>,
    pub thread: String,
    pub file: Option<String>,
    /// None at the last tick of a program that ended well, since no statement is about to run. A thread that was
    /// left waiting keeps its line.
    pub line: Option<u32>,
    pub function: Option<String>,
    pub depth: usize,
}

impl ExecutionPoint {
    /// A frame at the cursor.
    pub fn at(replay: &Replay, at: ThreadDepth) -> Self {
        let catalog = replay.catalog();
        let frame = replay.frame(at.thread, at.depth).map(|view| *view.frame);
        let ended_well =
            matches!(replay.trace().ending(), Some(wavestep_model::Ending::Exited { message: None, .. }));
        let is_waiting =
            replay.thread_state(at.thread).is_some_and(|(state, _)| state != ThreadState::Running);
        let is_over = ended_well && replay.is_at_last_tick() && !is_waiting;
        let line =
            frame.map(|frame| frame.site.map_or(catalog[frame.function].line, |site| catalog[site].line));
        Self {
            step: if replay.trace().header().stops_only { None } else { replay.step() },
            thread: replay.thread(at.thread).map(|thread| thread.name.to_string()).unwrap_or_default(),
            file: frame.map(|frame| catalog.source_of(frame.function).name.clone()),
            line: line.filter(|&line| line > 0 && !is_over),
            function: frame.map(|frame| catalog[frame.function].name.clone()),
            depth: at.depth,
        }
    }

    /// The statement that caused the latest event, with that statement's own step.
    pub fn of_cause(replay: &Replay) -> Self {
        let at = ThreadDepth::acting(replay).outside_library(replay);
        let point = Self::at(replay, at);
        let own = replay.frame(at.thread, at.depth).and_then(|view| view.frame.step());
        Self { step: point.step.and(own.or(point.step)), ..point }
    }

    /// `sorts.rules:12`, or as much of that as is known.
    pub fn position(&self) -> String {
        match (self.file.as_deref().map(file_name), self.line) {
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (file, _) => file.unwrap_or_default().into(),
        }
    }
}

/// An execution point with its visible variables: one line of a JSON export, and the body of a stop.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StepRecord {
    #[serde(flatten)]
    pub point: ExecutionPoint,
    /// Each value as it is shown, or null if it is unknown.
    pub vars: serde_json::Map<String, serde_json::Value>,
}

impl StepRecord {
    pub fn at(replay: &mut Replay, at: ThreadDepth, reads: &mut Reads) -> Result<Self> {
        let mut vars = serde_json::Map::new();
        for (variable, cell) in visible(replay, at) {
            let text = Reader::new(replay, reads).format_known(&cell.value)?;
            vars.insert(replay.catalog()[variable].name.clone(), text.into());
        }
        Ok(Self { point: ExecutionPoint::at(replay, at), vars })
    }
}
