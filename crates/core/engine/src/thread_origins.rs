//! Where a stack goes on: in the step that submitted its task, or started its thread.

use serde::Serialize;
use wavestep_expressions::{ExecutionPoint, ThreadDepth};
use wavestep_model::{Link, LinkKind, Moment, Step};
use wavestep_trace::{Replay, Result};

use crate::error::refuse;
use crate::{Session, Stop};

/// Each costs a seek, and a task that submits its successor makes a chain as long as the run.
pub const MOST_ORIGINS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OriginKind {
    Started,
    Submitted,
    Awaited,
}

impl OriginKind {
    /// As in `submitted by thread main at step 12`.
    pub fn heading(self, thread: &str, step: Option<Step>) -> String {
        let verb = match self {
            Self::Started => "started",
            Self::Submitted => "submitted",
            Self::Awaited => "awaited",
        };
        let step = step.map(|step| format!(" at step {step}")).unwrap_or_default();
        format!("{verb} by thread {thread}{step}")
    }
}

/// The stack that another goes on in.
pub struct StackOrigin {
    pub kind: OriginKind,
    /// At the start of the step that made the link.
    pub replay: Replay,
    pub frame: ThreadDepth,
}

/// The link of the nearest frame, from this one outward, that has one; or else that of its thread.
pub fn link_of(frame: ThreadDepth, replay: &Replay) -> Option<Link> {
    (0..=frame.depth).rev().find_map(|depth| replay.link(frame.thread, depth))
}

/// Whether the recording holds where this frame's stack goes on.
pub fn has_origin(frame: ThreadDepth, replay: &Replay) -> bool {
    link_of(frame, replay).is_some_and(|link| !replay.trace().is_dropped(link.from))
}

impl StackOrigin {
    pub fn of(frame: ThreadDepth, replay: &Replay) -> Result<Option<Self>> {
        let Some(link) = link_of(frame, replay) else { return Ok(None) };
        let trace = replay.trace();
        if trace.is_dropped(link.from) {
            return Ok(None);
        }
        let mut earlier = Replay::new(trace.clone());
        earlier.seek(link.from)?;
        let frame = ThreadDepth::acting(&earlier);
        if let Some(step) = earlier.frame(frame.thread, frame.depth).and_then(|view| view.frame.step()) {
            earlier.seek_step(step)?;
        }
        let kind = match link.kind {
            LinkKind::Started => OriginKind::Started,
            LinkKind::Submitted => OriginKind::Submitted,
            LinkKind::Awaited => OriginKind::Awaited,
        };
        Ok(Some(Self { kind, replay: earlier, frame }))
    }

    /// A frame's origin, then that of its origin, and so on, up to [`MOST_ORIGINS`].
    pub fn chain(frame: ThreadDepth, replay: &Replay) -> Result<Vec<Self>> {
        let mut chain: Vec<Self> = Vec::new();
        while chain.len() < MOST_ORIGINS {
            let next = match chain.last() {
                Some(last) => Self::of(last.frame, &last.replay)?,
                None => Self::of(frame, replay)?,
            };
            let Some(next) = next else { break };
            chain.push(next);
        }
        Ok(chain)
    }

    pub fn heading(&self) -> String {
        let point = self.point(self.frame.depth);
        self.kind.heading(&point.thread, point.step)
    }

    /// The depths of its frames that a stack lists, innermost first.
    pub fn depths(&self, with_library: bool) -> Vec<usize> {
        let listed = self.frame.own(&self.replay).listed_depths(&self.replay);
        let is_listed = |depth: &usize| with_library || listed.binary_search(depth).is_ok();
        (1..=self.frame.depth).rev().filter(is_listed).collect()
    }

    /// Where one of its frames is, with the step that this frame is in.
    pub fn point(&self, depth: usize) -> ExecutionPoint {
        let mut point = ExecutionPoint::at(&self.replay, ThreadDepth { depth, ..self.frame });
        if point.step.is_some() {
            point.step = self.replay.frame(self.frame.thread, depth).and_then(|view| view.frame.step());
        }
        point
    }
}

/// A session's own cursor and frame, set aside while it looks at another moment.
#[must_use]
pub struct Visit {
    replay: Replay,
    selected: ThreadDepth,
}

impl Session {
    /// Has all that reads state see an earlier moment, until [`Session::end_visit`]. It is no motion.
    pub fn visit(&mut self, moment: Moment) -> crate::Result<Visit> {
        let mut earlier = self.replay().clone();
        earlier.seek(moment)?;
        Ok(Visit { replay: std::mem::replace(&mut self.timeline.replay, earlier), selected: self.selected })
    }

    pub fn end_visit(&mut self, visit: Visit) -> crate::Result<()> {
        self.timeline.replay = visit.replay;
        self.selected = visit.selected;
        self.timeline.follow()
    }

    /// Goes to the step that submitted the selected frame's task, or started its thread.
    pub fn goto_origin(&mut self) -> crate::Result<Stop> {
        match StackOrigin::of(self.selected, self.replay())? {
            Some(origin) => self.goto_moment(origin.replay.moment()),
            None if link_of(self.selected, self.replay()).is_some() => {
                refuse("this stack's origin is before the recording starts")
            }
            None => refuse("no recorded step is known to have started this thread or submitted its task"),
        }
    }
}
