//! One side's writes, each named so that the other side's counterpart has the same name.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use wavestep_expressions::{Key, Reader, Reads, format_plain, simple_name};
use wavestep_model::{
    ArcStr, Cell, ChangeKind, Ending, Event, Interrupt, Moment, ObjectId, Shape, ThreadId, Value, VariableId,
};
use wavestep_trace::Replay;

use super::Side;
use super::long::{self, Digest};
use super::pairing::{PairedVariable, Pairing};
use crate::{Error, Result};

/// An object is looked for in the variables of this many frames, innermost first.
const FRAMES_SEARCHED: usize = 8;
const FIELDS_SEARCHED: usize = 64;
const MOST_DIGESTED: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteKind {
    Assignments,
    /// What shows from outside: a scope's results, or a run's output and status.
    Effects,
}

/// What was written to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum WriteTarget {
    Variable(PairedVariable),
    /// An object, or one cell of it.
    Inside(Holder, Option<Key>),
    Effect(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Variable(PairedVariable),
    Field(PairedVariable, ArcStr),
    /// No variable is near it, so it is known only by its type.
    Type(ArcStr),
}

#[derive(Clone, Debug)]
pub struct Write {
    pub target: WriteTarget,
    /// An object is given as a symbol that holds its formatted content.
    pub value: Value,
    pub digest: Option<Digest>,
    pub moment: Moment,
}

impl WriteTarget {
    pub fn name(&self, pairing: &Pairing) -> String {
        let variable = |shared: &PairedVariable| &pairing.names[*shared as usize];
        let (holder, key) = match self {
            Self::Variable(shared) => return variable(shared).clone(),
            Self::Effect(name) => return format!("<{name}>"),
            Self::Inside(Holder::Variable(shared), key) => (variable(shared).clone(), key),
            Self::Inside(Holder::Field(shared, field), key) => (format!("{}.{field}", variable(shared)), key),
            Self::Inside(Holder::Type(name), key) => (format!("<{name}>"), key),
        };
        path(holder, key.as_ref())
    }
}

pub fn path(holder: String, key: Option<&Key>) -> String {
    match key {
        None => holder,
        Some(Key::Field(field)) => format!("{holder}.{field}"),
        Some(Key::Index(index)) => format!("{holder}[{index}]"),
        Some(Key::Entry(key)) => format!("{holder}[{}]", format_plain(key, &Default::default())),
    }
}

pub struct Writes<'a> {
    side: &'a Side,
    shared: &'a [Option<PairedVariable>],
    pairing: &'a Pairing,
    thread: Option<ThreadId>,
    kind: WriteKind,
    interrupt: &'a Interrupt,
    pub replay: Replay,
    reads: Reads,
    /// The long collections that need no new digest when they are stored, since their changes are compared.
    digested: FxHashSet<ObjectId>,
    chunk_end: Moment,
    /// Output that is still to be handed out: whole lines, and what has not reached a line end.
    lines: VecDeque<ArcStr>,
    line: String,
}

impl<'a> Writes<'a> {
    pub fn new(
        side: &'a Side,
        index: usize,
        pairing: &'a Pairing,
        thread: Option<ThreadId>,
        kind: WriteKind,
        interrupt: &'a Interrupt,
    ) -> Self {
        let shared = &pairing.shared[index];
        let replay = Replay::new(side.trace.clone());
        Self {
            side,
            shared,
            pairing,
            thread,
            kind,
            interrupt,
            replay,
            reads: Reads::default(),
            digested: FxHashSet::default(),
            chunk_end: Moment(0),
            lines: VecDeque::new(),
            line: String::new(),
        }
    }

    pub fn next(&mut self) -> Result<Option<Write>> {
        loop {
            if let Some(line) = self.lines.pop_front() {
                return Ok(Some(self.effect("output", Value::Text(line))));
            }
            if self.replay.moment() >= self.chunk_end {
                self.skip()?;
            }
            let Some(event) = self.replay.advance()? else { return Ok(None) };
            let is_own = self.thread.is_none_or(|thread| thread == self.replay.current_thread().id);
            let write = match (self.kind, event) {
                (WriteKind::Effects, Event::End) => self.status(),
                (_, Event::Step(_)) => None,
                _ if !is_own || self.replay.is_editing() => None,
                (WriteKind::Assignments, Event::Write(variable, value)) => {
                    self.assignment(variable, value)?
                }
                (WriteKind::Assignments, Event::Change(object, kind)) if self.is_in_scope() => {
                    self.change(object, kind)?
                }
                (WriteKind::Effects, Event::Return(value))
                    if self
                        .side
                        .scope
                        .as_ref()
                        .is_some_and(|scope| scope.contains(&self.replay.last_left())) =>
                {
                    Some(self.write(WriteTarget::Effect("result"), value)?)
                }
                (WriteKind::Effects, Event::Output(_, text)) if self.side.scope.is_none() => {
                    self.print(&text);
                    None
                }
                _ => None,
            };
            if write.is_some() {
                return Ok(write);
            }
        }
    }

    /// Passes over the chunks that can hold none of its writes.
    fn skip(&mut self) -> Result<()> {
        if self.interrupt.is_raised() {
            return Err(Error::Interrupted);
        }
        let trace = &self.side.trace;
        let next = self.replay.next_chunk();
        let mut chunk = next;
        while chunk + 1 < trace.chunk_count() && !self.may_hold_writes(chunk)? {
            chunk += 1;
        }
        if chunk != next {
            self.replay.enter_chunk(chunk)?;
        }
        self.chunk_end = trace.chunk(chunk).end;
        Ok(())
    }

    fn may_hold_writes(&self, chunk: usize) -> Result<bool> {
        let trace = &self.side.trace;
        let summary = self.side.trace.summary(chunk)?;
        Ok(match (&self.side.scope, self.kind) {
            (Some(scope), _) => {
                let mut frames = self.replay.threads().into_iter().flat_map(|thread| &thread.frames);
                let mut called = summary.threads.iter().flat_map(|thread| &thread.called);
                frames.any(|frame| scope.contains(&frame.function))
                    || called.any(|function| scope.contains(function))
            }
            (None, WriteKind::Effects) => {
                trace.chunk(chunk).notable.intersects(wavestep_trace::Notable::OUTPUT)
            }
            (None, WriteKind::Assignments) => {
                self.thread.is_none_or(|thread| summary.thread(thread).is_some())
            }
        })
    }

    fn is_in_scope(&self) -> bool {
        let frames = self.replay.current_thread().frames.iter().rev();
        self.side
            .scope
            .as_ref()
            .is_none_or(|scope| frames.take(FRAMES_SEARCHED).any(|frame| scope.contains(&frame.function)))
    }

    fn effect(&self, name: &'static str, value: Value) -> Write {
        Write { target: WriteTarget::Effect(name), value, digest: None, moment: self.replay.moment() }
    }

    fn print(&mut self, text: &str) {
        for piece in text.split_inclusive('\n') {
            self.line.push_str(piece);
            if piece.ends_with('\n') {
                self.lines.push_back(self.line.trim_end().into());
                self.line.clear();
            }
        }
    }

    fn status(&mut self) -> Option<Write> {
        if !self.line.is_empty() {
            self.print("\n");
        }
        let Some(&Ending::Exited { code, .. }) = self.side.trace.ending() else { return None };
        self.side.scope.is_none().then(|| self.effect("exit status", Value::Int(code)))
    }

    #[inline]
    fn write(&mut self, target: WriteTarget, value: Value) -> Result<Write> {
        let digest = if let Value::Object(object) = value { self.digest(object)? } else { None };
        Ok(Write { target, value: self.comparable(value)?, digest, moment: self.replay.moment() })
    }

    /// Reading a long array at every call that it is passed to would take time in the square of the run.
    fn digest(&mut self, object: ObjectId) -> Result<Option<Digest>> {
        if self.digested.len() >= MOST_DIGESTED {
            self.digested.clear();
        }
        if !long::is_long(&mut self.replay, object)? || !self.digested.insert(object) {
            return Ok(None);
        }
        long::digest(&mut self.replay, object)
    }

    #[inline]
    fn comparable(&mut self, value: Value) -> Result<Value> {
        self.reads.clear();
        let mut reader = Reader::new(&mut self.replay, &mut self.reads);
        Ok(match reader.plain(value)? {
            object @ Value::Object(_) => {
                reader.format_known(&object)?.map_or(Value::Unknown, |text| Value::Symbol(text.into()))
            }
            plain => plain,
        })
    }

    #[inline]
    fn assignment(&mut self, variable: VariableId, value: Value) -> Result<Option<Write>> {
        let Some(shared) =
            self.shared[variable.index()].filter(|&shared| self.pairing.wants(Some(shared), String::new))
        else {
            return Ok(None);
        };
        self.write(WriteTarget::Variable(shared), value).map(Some)
    }

    /// The variables near the running statement that hold an object: innermost first, then the globals.
    fn objects_held(&self) -> impl Iterator<Item = (VariableId, ObjectId)> {
        let replay = &self.replay;
        let thread = self.replay.current_thread();
        let frames = (1..=thread.frames.len())
            .rev()
            .take(FRAMES_SEARCHED)
            .filter_map(|depth| replay.frame(thread.id, depth));
        let globals = replay.catalog().globals().iter().map(|&id| (id, replay.global(id)));
        let object = |(variable, cell): (VariableId, &Cell)| {
            if let Value::Object(id) = cell.value { Some((variable, id)) } else { None }
        };
        frames.flat_map(|view| view.assigned()).chain(globals).filter_map(object)
    }

    /// How to name an object. There is no name for one that only a helper variable holds.
    fn holder(&mut self, object: ObjectId, is_snapshot: bool) -> Result<Option<Holder>> {
        let mut is_a_helpers = false;
        for (variable, _) in self.objects_held().filter(|&(_, held)| held == object) {
            let Some(shared) = self.shared[variable.index()] else {
                is_a_helpers = true;
                continue;
            };
            return Ok(Some(Holder::Variable(shared)));
        }
        // Most snapshots are of new objects, which are compared when they are stored.
        if is_snapshot {
            return Ok(None);
        }
        for (variable, held) in self.objects_held().collect::<Vec<_>>() {
            let mut reader = Reader::new(&mut self.replay, &mut self.reads);
            if reader.outline(&Value::Object(held))?.is_none_or(|(_, shape, _)| shape != Shape::Record) {
                continue;
            }
            for child in reader.children(&Value::Object(held), 0, FIELDS_SEARCHED)? {
                match (child.key, self.shared[variable.index()]) {
                    _ if child.cell.value != Value::Object(object) => {}
                    (Key::Field(field), Some(shared)) if self.pairing.fields.contains(field.as_str()) => {
                        return Ok(Some(Holder::Field(shared, field)));
                    }
                    _ => is_a_helpers = true,
                }
            }
        }
        let type_id = self.replay.object(object)?.map(|view| view.type_id());
        if is_a_helpers {
            return Ok(None);
        }
        Ok(type_id.map(|id| Holder::Type(simple_name(&self.replay.catalog()[id].name).into())))
    }

    fn change(&mut self, object: ObjectId, kind: ChangeKind) -> Result<Option<Write>> {
        if matches!(kind, ChangeKind::Reveal | ChangeKind::Unknown) {
            return Ok(None);
        }
        self.reads.clear();
        let Some(holder) = self.holder(object, kind == ChangeKind::Snapshot)? else { return Ok(None) };
        let (key, value) = match self.cell_written(object, kind)? {
            Some((Key::Field(field), _)) if !self.pairing.fields.contains(field.as_str()) => return Ok(None),
            Some((key, value)) => (Some(key), value),
            None => (None, Value::Object(object)),
        };
        let root = if let Holder::Variable(shared) | Holder::Field(shared, _) = holder {
            Some(shared)
        } else {
            None
        };
        let target = WriteTarget::Inside(holder, key);
        if !self.pairing.wants(root, || target.name(self.pairing)) {
            return Ok(None);
        }
        if kind == ChangeKind::Snapshot {
            self.digested.remove(&object);
        }
        self.write(target, value).map(Some)
    }

    /// The cell that an assignment or an append has just written. Any other change is to the whole object.
    fn cell_written(&mut self, object: ObjectId, kind: ChangeKind) -> Result<Option<(Key, Value)>> {
        let now = self.replay.moment();
        let catalog = self.side.trace.catalog();
        let Some(mut view) = self.replay.object(object)? else { return Ok(None) };
        let index = match kind {
            ChangeKind::Write(index) => index,
            ChangeKind::Insert => view.cell_count().saturating_sub(1),
            _ => return Ok(None),
        };
        let Some(cell) = view.get(index)?.filter(|cell| cell.written == now) else { return Ok(None) };
        let key = if view.shape().has_entries() {
            let key = view.get(index.saturating_sub(1))?.map_or(Value::Unknown, |key| key.value);
            Key::Entry(self.comparable(key)?)
        } else {
            catalog[view.type_id()]
                .fields
                .get(index)
                .map_or(Key::Index(index), |field| Key::Field(field.into()))
        };
        Ok(Some((key, cell.value)))
    }
}
