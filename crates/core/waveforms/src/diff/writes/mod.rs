//! One side's writes, each named so that the other side's counterpart has the same name.

mod objects;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_expressions::{Formatted, Reader, Reads, ThreadDepth, ends_in_idle_gap, visible};
use wavestep_model::{
    ArcStr, ChangeKind, Ending, Event, Interrupt, Moment, ObjectId, ThreadId, Value, VariableId,
};
use wavestep_trace::Replay;

use super::deep::{Hashes, Hidden};
use super::doubts::Unsure;
use super::extent::{CalledCode, Extent};
use super::long::{self, Digest};
use super::pairing::{PairedVariable, Pairing};
use super::target::{Holder, WriteTarget};
use super::types::WrittenTypes;
use crate::{Error, Result};

/// An object is looked for in the variables of this many frames, innermost first.
const FRAMES_SEARCHED: usize = 8;
const MOST_DIGESTED: usize = 100_000;
/// A text of this many bytes may hold a string that is cut short.
const LONG_TEXT: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteKind {
    Assignments,
    /// What shows from outside: a scope's results, or a run's output and status.
    Effects,
}

impl WriteKind {
    /// What the program reads from a stream is compared then. But a stream that is a result may be read by anyone.
    fn ignores_channels(self) -> bool {
        self == Self::Assignments
    }
}

#[derive(Clone, Debug)]
pub struct Write {
    pub target: WriteTarget,
    /// An object is given as a symbol that holds its formatted content.
    pub value: Value,
    pub content: Option<Box<Formatted>>,
    pub digest: Option<Digest>,
    pub hidden: Option<Hidden>,
    pub types: WrittenTypes,
    /// If some of it is not known, so that agreeing with it proves nothing.
    pub unsure: Option<Box<Unsure>>,
    pub moment: Moment,
}

pub struct Writes<'a> {
    side: &'a Extent,
    /// Which side it is.
    index: usize,
    shared: &'a [Option<PairedVariable>],
    pairing: &'a Pairing,
    thread: Option<ThreadId>,
    kind: WriteKind,
    interrupt: &'a Interrupt,
    pub replay: Replay,
    reads: Reads,
    /// The long collections that need no new digest when they are stored, since their changes are compared.
    digested: FxHashSet<ObjectId>,
    hashes: Hashes,
    called_code: CalledCode,
    /// The objects that have become unknown, and are so still.
    lost: FxHashMap<ObjectId, (Option<Holder>, Unsure)>,
    /// The locals that a recorder has lost sight of since the last step.
    unseen: Vec<VariableId>,
    /// The objects that an unfinished change has altered as a whole. Each makes one write, once that change is done.
    altered: Vec<(ObjectId, ChangeKind)>,
    /// The highest id of an object that has been seen to be made, since the last chunk that was passed over.
    newest: Option<ObjectId>,
    has_ended: bool,
    has_passed_gap: bool,
    chunk_end: Moment,
    /// Output that is still to be handed out: whole lines, and what has not reached a line end.
    lines: VecDeque<ArcStr>,
    line: String,
}

impl<'a> Writes<'a> {
    pub fn new(
        side: &'a Extent,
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
            index,
            shared,
            pairing,
            thread,
            kind,
            interrupt,
            replay,
            reads: Reads::default(),
            digested: FxHashSet::default(),
            hashes: Hashes::new(kind.ignores_channels()),
            called_code: CalledCode::default(),
            lost: FxHashMap::default(),
            unseen: Vec::new(),
            altered: Vec::new(),
            newest: None,
            has_ended: false,
            has_passed_gap: false,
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
            if !self.altered.is_empty() && !self.replay.is_in_mid_change()? {
                if let Some((object, kind)) = self.altered.pop()
                    && let Some(write) = self.write_inside(object, kind)?
                {
                    return Ok(Some(write));
                }
                continue;
            }
            if self.replay.moment() >= self.chunk_end {
                self.skip()?;
            }
            let test = self.side.test.as_ref();
            let is_past_test = test.is_some_and(|test| self.replay.moment() >= test.moments.end);
            let Some(event) = (if is_past_test { None } else { self.replay.advance()? }) else {
                self.has_ended = true;
                self.end_line();
                if self.lines.is_empty() {
                    return Ok(None);
                }
                continue;
            };
            let mut is_own = self.thread.is_none_or(|thread| thread == self.replay.current_thread().id);
            if is_own && let Some(test) = test {
                is_own = self.called_code.hear(&event, &self.replay, test);
            }
            let write = match (self.kind, event) {
                (WriteKind::Effects, Event::End) => self.status(),
                (_, Event::Step(_)) if is_own && !self.unseen.is_empty() => self.unseen_local()?,
                (_, Event::Step(_)) => None,
                (_, Event::Gap) => {
                    let is_final = self.replay.step().map(|step| step.0 + 1) == Some(self.side.trace.steps());
                    let is_idle = is_final && ends_in_idle_gap(&self.side.trace)?;
                    self.has_passed_gap |= self.replay.step().is_some() && !is_idle;
                    None
                }
                (_, Event::Change(object, _)) if !is_own || !self.is_in_scope() => {
                    self.note_made(object);
                    None
                }
                _ if !is_own || self.replay.is_editing() => None,
                (WriteKind::Assignments, Event::WriteAt(_, variable, Value::Unknown)) => {
                    self.unseen.push(variable);
                    None
                }
                (
                    WriteKind::Assignments,
                    Event::Write(variable, value) | Event::WriteAt(_, variable, value),
                ) => self.assignment(variable, value)?,
                (WriteKind::Assignments, Event::Change(object, kind)) => self.change(object, kind)?,
                (WriteKind::Effects, Event::Return(value)) if self.has_left_scope() => {
                    Some(self.write(WriteTarget::Effect("result"), None, value)?)
                }
                (WriteKind::Effects, Event::Unwind) if test.is_some() && self.has_left_scope() => {
                    Some(self.effect("result", Value::Symbol("an exception".into())))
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

    /// Whether the recording may lack a write that the program made.
    pub fn may_lack(&self, target: &WriteTarget) -> bool {
        let is_lost = |holder| self.lost.values().any(|(lost, _)| lost.as_ref() == Some(holder));
        match target {
            _ if self.has_ended && self.side.is_cut_short() => true,
            // Output is recorded even in a gap.
            WriteTarget::Effect(_) => false,
            WriteTarget::Inside(holder, _) if is_lost(holder) => true,
            _ => self.has_passed_gap,
        }
    }

    /// Where objects became unknown that have not been seen again.
    pub fn into_losses(self) -> impl Iterator<Item = Unsure> {
        self.lost.into_values().map(|(_, unsure)| unsure)
    }

    /// Passes over the chunks that can hold none of its writes.
    fn skip(&mut self) -> Result<()> {
        if self.interrupt.is_raised() {
            return Err(Error::Interrupted);
        }
        if let Some(test) = self.side.test.as_ref().filter(|test| self.replay.moment() < test.moments.start) {
            self.replay.seek(test.moments.start)?;
        }
        let trace = &self.side.trace;
        let next = self.replay.next_chunk();
        let mut chunk = next;
        while chunk + 1 < trace.chunk_count() && !self.may_hold_writes(chunk)? {
            chunk += 1;
        }
        if chunk != next {
            self.replay.enter_chunk(chunk)?;
            self.newest = None;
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
            (None, WriteKind::Effects) if self.side.test.is_none() => {
                trace.chunk(chunk).notable.intersects(wavestep_trace::Notable::OUTPUT)
            }
            (None, _) => self.thread.is_none_or(|thread| summary.thread(thread).is_some()),
        })
    }

    /// Whether the call that has just ended is one whose result is compared.
    fn has_left_scope(&self) -> bool {
        match &self.side.scope {
            Some(scope) => scope.contains(&self.replay.last_left()),
            None => self.side.test.is_some() && !self.called_code.is_inside(),
        }
    }

    fn is_in_scope(&self) -> bool {
        let frames = self.replay.current_thread().frames.iter().rev();
        self.side
            .scope
            .as_ref()
            .is_none_or(|scope| frames.take(FRAMES_SEARCHED).any(|frame| scope.contains(&frame.function)))
    }

    fn effect(&self, name: &'static str, value: Value) -> Write {
        let target = WriteTarget::Effect(name);
        let types = self.pairing.types.of(self.index, None, &value);
        Write {
            target,
            value,
            content: None,
            digest: None,
            hidden: None,
            types,
            unsure: None,
            moment: self.replay.moment(),
        }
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

    fn end_line(&mut self) {
        // A line that was cut short may have gone on.
        if !self.line.is_empty() && !self.side.is_cut_short() {
            self.print("\n");
        }
    }

    fn status(&mut self) -> Option<Write> {
        let Some(&Ending::Exited { code, .. }) = self.side.trace.ending() else { return None };
        let is_whole_run = self.side.scope.is_none() && self.side.test.is_none();
        is_whole_run.then(|| self.effect("exit status", Value::Int(code)))
    }

    #[inline]
    fn write(&mut self, target: WriteTarget, variable: Option<VariableId>, value: Value) -> Result<Write> {
        let types = self.pairing.types.of(self.index, variable, &value);
        let moment = self.replay.moment();
        let mut write =
            Write { target, value, content: None, digest: None, hidden: None, types, unsure: None, moment };
        if matches!(write.value, Value::Object(_) | Value::Symbol(_) | Value::Unknown) {
            self.look_into(&mut write)?;
        }
        Ok(write)
    }

    /// Puts an object's content in place of the reference to it, and finds what of that is not known.
    fn look_into(&mut self, write: &mut Write) -> Result<()> {
        let pairing = self.pairing;
        let name = || write.target.name(pairing);
        let mut has_doubtful_element = false;
        if let Value::Object(object) = write.value
            && self.needs_digest(object)?
        {
            (write.digest, has_doubtful_element) = long::digest(&mut self.replay, object)?;
        }
        self.reads.clear();
        let mut reader = Reader::new(&mut self.replay, &mut self.reads).ignoring_hash_order();
        reader.ignores_channels = self.kind.ignores_channels();
        let (plain, content) = reader.examine(write.value.clone(), usize::MAX)?;
        let is_shown = content.as_ref().is_some_and(|content| !content.has_unknown());
        pairing.types.look_into(self.index, &write.value, is_shown, &mut write.types, &mut reader)?;
        let mut reason = None;
        if reader.is_unknown(&plain)? {
            reason = Some(format!("`{}` is unknown", name()));
            write.value = Value::Unknown;
        } else if let Some(content) = content {
            if content.is_in_doubt() {
                reason = content.why_in_doubt(&name());
            } else if has_doubtful_element {
                reason = Some(format!("part of `{}` is unknown", name()));
            }
            if let Value::Object(object) = plain {
                let mut unshown = content.closed.clone();
                unshown.extend((content.text.len() >= LONG_TEXT).then_some(object));
                if !unshown.is_empty() {
                    let (hash, doubt) = self.hashes.of(&unshown, &mut self.replay, &name)?;
                    write.hidden = Some(Hidden { object, hash });
                    reason = reason.or(doubt);
                }
            }
            write.value = Value::Symbol(content.text.as_str().into());
            write.content = Some(Box::new(content));
        } else {
            write.value = plain;
        }
        write.unsure = reason.map(|reason| Box::new(Unsure::here(&self.replay, reason)));
        Ok(())
    }

    /// Reading a long array at every call that it is passed to would take time in the square of the run.
    fn needs_digest(&mut self, object: ObjectId) -> Result<bool> {
        if self.digested.len() >= MOST_DIGESTED {
            self.digested.clear();
        }
        Ok(long::is_long(&mut self.replay, object)? && self.digested.insert(object))
    }

    #[inline]
    fn assignment(&mut self, variable: VariableId, value: Value) -> Result<Option<Write>> {
        let Some(shared) =
            self.shared[variable.index()].filter(|&shared| self.pairing.wants(Some(shared), String::new))
        else {
            return Ok(None);
        };
        self.write(WriteTarget::Variable(shared), Some(variable), value).map(Some)
    }

    /// A recorder also loses sight of a local whose block has ended, or whose call is far down the stack, and
    /// nothing writes to those. So only one that this step can see counts as written.
    fn unseen_local(&mut self) -> Result<Option<Write>> {
        let seen = visible(&self.replay, ThreadDepth::innermost(&self.replay));
        let is_unknown = |variable: &VariableId| {
            seen.iter().any(|(id, cell)| id == variable && cell.value == Value::Unknown)
        };
        for variable in std::mem::take(&mut self.unseen).into_iter().filter(is_unknown) {
            if let Some(write) = self.assignment(variable, Value::Unknown)? {
                return Ok(Some(write));
            }
        }
        Ok(None)
    }
}
