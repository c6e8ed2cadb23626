//! An expression over time. It is worked out again only after an event that could change it.

use wavestep_model::{ChangeKind, Event, FunctionId, MAIN_THREAD, ObjectId, Owner, ThreadId, Value};
use wavestep_trace::{Notable, Replay, Result};

use crate::{Expression, Fault, Names, Reader, Reads, Root, ThreadDepth, UNKNOWN, format_plain};

/// What a signal shows at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Level {
    /// Not assigned yet, or a path that leads nowhere.
    Unassigned,
    /// Its function is not running.
    NotRunning,
    Unknown,
    Plain(Value),
    /// An object, and how its content is shown.
    Object(ObjectId, String),
}

impl Level {
    /// None if it has no value.
    pub fn text(&self, replay: &Replay) -> Option<String> {
        match self {
            Self::Unassigned | Self::NotRunning => None,
            Self::Unknown => Some(UNKNOWN.into()),
            Self::Plain(value) => Some(format_plain(value, &replay.catalog().dialect)),
            Self::Object(_, text) => Some(text.clone()),
        }
    }
}

#[derive(Clone)]
pub struct Signal {
    expression: Expression,
    roots: Vec<Root>,
    /// The calls whose variables it starts from.
    calls: Vec<(ThreadId, FunctionId)>,
    /// How much of an object's content it shows, in bytes.
    room: usize,
    pub level: Level,
    pub reads: Reads,
}

impl Signal {
    /// The expression must have been pinned, or built from a root.
    pub fn new(mut expression: Expression, names: &Names) -> Self {
        let roots = expression.roots();
        let call = |root: &Root| match names.catalog()[root.variable].owner {
            Owner::Local(function) => Some((root.thread, function)),
            Owner::Global(_) => None,
        };
        let calls = roots.iter().filter_map(call).collect();
        Self { expression, roots, calls, room: usize::MAX, level: Level::Unassigned, reads: Reads::default() }
    }

    /// The signal that a path means to a frame, or, with no frame, in the recording as a whole.
    pub fn named(
        path: &str,
        names: &Names,
        replay: &mut Replay,
        at: Option<ThreadDepth>,
    ) -> std::result::Result<Self, Fault> {
        let mut expression = Expression::parse(path, names, replay)?;
        expression.pin(names, replay, at)?;
        if expression.looks_back() {
            return Err(Fault::Syntax("`old` and `changed` belong in a condition, not in a signal".into()));
        }
        Ok(Self::new(expression, names))
    }

    /// Shows only about this many bytes of an object's content, which is quicker.
    pub fn with_room(self, room: usize) -> Self {
        Self { room, ..self }
    }

    pub fn name(&self) -> &str {
        self.expression.text()
    }

    pub fn expression(&mut self) -> &mut Expression {
        &mut self.expression
    }

    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    pub fn calls(&self) -> &[(ThreadId, FunctionId)] {
        &self.calls
    }

    /// Works it out at the cursor. Returns the level before, if that was different.
    #[inline]
    pub fn sample(&mut self, replay: &mut Replay) -> Result<Option<Level>> {
        self.reads.clear();
        let nowhere = ThreadDepth { thread: MAIN_THREAD, depth: 0 };
        let level = match self.expression.quickly(replay, nowhere, &mut self.reads).value() {
            Some(Value::Object(_)) | None => self.any_level(replay, nowhere)?,
            Some(plain) => Level::Plain(plain),
        };
        Ok((level != self.level).then(|| std::mem::replace(&mut self.level, level)))
    }

    fn any_level(&mut self, replay: &mut Replay, at: ThreadDepth) -> Result<Level> {
        self.reads.clear();
        Ok(match self.expression.evaluate(replay, at, &mut self.reads) {
            Ok(found) => {
                let mut reader = Reader::new(replay, &mut self.reads);
                match reader.plain(found.value)? {
                    Value::Unknown => Level::Unknown,
                    Value::Object(id) if reader.object(id)?.is_none() => Level::Unknown,
                    Value::Object(id) => {
                        Level::Object(id, reader.format_within(&Value::Object(id), self.room)?)
                    }
                    plain => Level::Plain(plain),
                }
            }
            Err(Fault::Trace(error)) => return Err(*error),
            Err(Fault::NotRunning(_)) => Level::NotRunning,
            Err(fault) if fault.is_unknown() => Level::Unknown,
            Err(_) => Level::Unassigned,
        })
    }

    /// Whether it starts from a variable whose block has ended, though its call has not.
    pub fn is_out_of_scope(&self, replay: &Replay) -> bool {
        self.roots.iter().any(|root| {
            let Owner::Local(function) = replay.catalog()[root.variable].owner else { return false };
            let call = replay
                .thread(root.thread)
                .and_then(|thread| thread.frames.iter().rposition(|frame| frame.function == function));
            call.and_then(|index| replay.frame(root.thread, index + 1))
                .is_some_and(|view| !crate::is_in_scope(replay, &view, root.variable))
        })
    }

    /// Whether the latest event wrote something that the last sample read.
    #[inline]
    pub fn is_written_by(&self, event: &Event, replay: &Replay) -> bool {
        match *event {
            Event::Write(variable, _) if self.reads.globals.contains(&variable) => true,
            Event::Write(variable, _) | Event::WriteAt(_, variable, _) => self.roots.iter().any(|root| {
                let is_global = || matches!(replay.catalog()[variable].owner, Owner::Global(_));
                root.variable == variable && (root.thread == replay.current_thread().id || is_global())
            }),
            Event::Change(id, _) if matches!(self.level, Level::Object(own, _) if own == id) => true,
            Event::Change(id, _) if self.first_unseen(id).is_some() => true,
            Event::Change(id, ChangeKind::Write(index)) => self
                .reads
                .cells
                .iter()
                .any(|&(read, cell)| read == id && cell.is_none_or(|cell| cell == index)),
            Event::Change(id, _) => self.reads.objects.contains(&id),
            _ => false,
        }
    }

    /// Whether the latest event could have changed it without writing to it: by a call, a return or a gap.
    #[inline]
    pub fn is_moved_by(&self, event: &Event, replay: &Replay) -> bool {
        let thread = replay.current_thread().id;
        match *event {
            Event::Call(function) | Event::Resume(function) => self.calls.contains(&(thread, function)),
            Event::Return(_) | Event::Unwind | Event::Suspend => {
                self.calls.contains(&(thread, replay.last_left()))
            }
            Event::ThreadEnd | Event::Gap => true,
            _ => false,
        }
    }

    /// Whether the event wrote to the part of a collection that is too long to be shown.
    pub fn is_changed_unseen(&self, event: &Event, replay: &mut Replay) -> Result<bool> {
        let &Event::Change(id, kind) = event else { return Ok(false) };
        let now = replay.moment();
        Ok(match (kind, self.first_unseen(id)) {
            (ChangeKind::Write(index), Some(first)) => index >= first,
            // A snapshot dates only the cells that it changes.
            (ChangeKind::Snapshot, Some(first)) if let Some(mut view) = replay.object(id)? => {
                view.cells(first, usize::MAX)?.iter().any(|cell| cell.written == now)
            }
            _ => false,
        })
    }

    #[inline]
    fn first_unseen(&self, collection: ObjectId) -> Option<usize> {
        self.reads.cut.iter().find(|&&(id, _)| id == collection).map(|&(_, first)| first)
    }

    /// Whether it can change in a chunk. It must have been sampled at the cursor, and be the same at
    /// that chunk's start.
    pub fn may_change_in(&self, chunk: usize, replay: &Replay) -> Result<bool> {
        let trace = replay.trace();
        if !trace.is_sealed(chunk) || trace.chunk(chunk).notable.intersects(Notable::GAP) {
            return Ok(true);
        }
        let summary = trace.summary(chunk)?;
        let calls_change = self.calls.iter().any(|&(thread, function)| {
            let frames = replay.thread(thread).map_or(&[][..], |thread| &thread.frames);
            summary.thread(thread).is_some_and(|thread| {
                let mut left = frames.iter().skip(thread.shallowest as usize);
                thread.called.binary_search(&function).is_ok() || left.any(|frame| frame.function == function)
            })
        });
        let mut variables = self.roots.iter().map(|root| &root.variable).chain(&self.reads.globals);
        if calls_change || variables.any(|&variable| summary.writes(variable)) {
            return Ok(true);
        }
        for &object in &self.reads.objects {
            if trace.touches(chunk, object)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
