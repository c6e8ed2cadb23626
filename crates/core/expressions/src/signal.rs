//! An expression over time. It is worked out again only after an event that could change it.

use std::hash::{DefaultHasher, Hash, Hasher};

use wavestep_model::{
    ChangeKind, Event, FunctionId, MAIN_THREAD, Moment, ObjectId, Owner, Shape, ThreadId, Value,
};
use wavestep_trace::{Notable, Replay, Result};

use crate::expression::receivers;
use crate::unshown::{Unseen, Unshown};
use crate::{Expression, Fault, Formatted, Names, Reader, Reads, Root, ThreadDepth, UNKNOWN, format_plain};

const NOWHERE: ThreadDepth = ThreadDepth { thread: MAIN_THREAD, depth: 0 };

/// What a signal shows at one moment.
#[derive(Clone, Debug, Eq)]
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

impl PartialEq for Level {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Plain(own), Self::Plain(other)) => own == other,
            // A call makes a new object each time that it is worked out.
            (Self::Object(own, own_text), Self::Object(other, other_text)) => {
                (own == other || (own.is_temporary() && other.is_temporary())) && own_text == other_text
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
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
    /// The call in which its functions and classes are looked up, if it names any.
    context: Option<(ThreadId, FunctionId)>,
    looks_back: bool,
    /// For a field of one object, when the recording first has that. Until then it has no value.
    born: Moment,
    /// Whether the level leaves out something that is unknown or was not recorded.
    is_in_doubt: bool,
    /// A hash of what it has read and does not show, in the last sample and in the one before.
    digests: [Option<u64>; 2],
    /// None unless it is [whole](Signal::whole).
    unshown: Option<Box<Unshown>>,
    /// Set once a part of an unfinished change has written it: whether any was to something that is not shown.
    put_off: Option<bool>,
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
        Self {
            looks_back: expression.looks_back(),
            expression,
            roots,
            calls,
            room: usize::MAX,
            context: None,
            born: Moment(0),
            is_in_doubt: false,
            digests: [None; 2],
            unshown: None,
            put_off: None,
            level: Level::Unassigned,
            reads: Reads::default(),
        }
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
        let frame = at.and_then(|at| Some((at.thread, replay.frame(at.thread, at.depth)?.frame.function)));
        let signal = Self::new(expression, names);
        let context = frame.or(signal.calls.first().copied());
        Ok(signal.in_context(context, names))
    }

    /// A field, element or entry of this one, as [`Expression::child`] gives it.
    pub fn part(&self, expression: Expression, names: &Names) -> Self {
        Self::new(expression, names).in_context(self.context, names)
    }

    /// If it is a field of an object at the cursor: that field of that object, wherever the object is held.
    pub fn tied_to_owner(
        &self,
        names: &Names,
        replay: &mut Replay,
        reads: &mut Reads,
        at: ThreadDepth,
    ) -> Result<Option<Self>> {
        let Some((mut owner, field)) = self.expression.split_field() else { return Ok(None) };
        let object = match owner.evaluate_in_frame(replay, at, reads) {
            Some(Value::Object(object)) if !object.is_temporary() => object,
            _ => return Ok(None),
        };
        let outline = Reader::new(replay, reads).outline(&Value::Object(object))?;
        if !matches!(outline, Some((_, Shape::Record | Shape::OpenRecord, _))) {
            return Ok(None);
        }
        let path = Expression::of_object(object, String::new(), names).child(&field, self.name().into());
        let born = replay.trace().first_change(object)?.map_or(Moment(0), |(moment, _)| moment);
        Ok(Some(Self { born, ..Self::new(path.in_language(replay), names) }))
    }

    /// Has what it looks up from a frame be looked up in the innermost call of one function.
    fn in_context(mut self, context: Option<(ThreadId, FunctionId)>, names: &Names) -> Self {
        let Some((thread, function)) = context else { return self };
        if !self.expression.depends_on_frame() {
            return self;
        }
        self.context = context;
        if !self.calls.contains(&(thread, function)) {
            self.calls.push((thread, function));
        }
        if self.expression.has_bare_calls() {
            let catalog = names.catalog();
            let own = receivers(catalog).filter(|&id| catalog[id].owner == Owner::Local(function));
            self.roots.extend(own.map(|variable| Root { thread, variable }));
        }
        self
    }

    /// Shows only about this many bytes of an object's content, which is quicker.
    pub fn with_room(self, room: usize) -> Self {
        Self { room, ..self }
    }

    /// Has it follow all that its value leads to, however little of that is shown. Each sample must then come after
    /// [`Signal::hear`] or [`Signal::jump`].
    pub fn whole(self) -> Self {
        Self { unshown: Some(Box::default()), ..self }
    }

    /// Tells it of the event that has just been played, which has written or moved it.
    pub fn hear(&mut self, event: &Event, replay: &mut Replay) -> Result<()> {
        self.unshown.as_mut().map_or(Ok(()), |unshown| unshown.hear(event, replay))
    }

    /// Whether the event that has just been played is only part of a change, so that it is too soon for a sample.
    /// If this part writes it, the last part counts as doing so.
    #[inline]
    pub fn puts_off(&mut self, event: &Event, replay: &mut Replay) -> Result<bool> {
        if !matches!(event, Event::Change(..)) || !replay.is_in_mid_change()? {
            return Ok(false);
        }
        if self.is_written_by(event, replay) {
            self.hear(event, replay)?;
            self.put_off = Some(self.put_off == Some(true) || self.writes_unseen(event, replay)?);
        }
        Ok(true)
    }

    /// For the end of a change: whether an earlier part of it wrote something that is not shown.
    pub fn take_put_off(&mut self) -> bool {
        self.put_off.take() == Some(true)
    }

    /// Tells it that the cursor has moved with no word of the events on the way.
    pub fn jump(&mut self, replay: &Replay) -> Result<()> {
        self.put_off = None;
        self.unshown.as_mut().map_or(Ok(()), |unshown| unshown.jump(replay))
    }

    /// A hash of what the last sample read and does not show.
    pub fn digest(&self) -> Option<u64> {
        self.digests[0]
    }

    /// Has the last sample be compared with an earlier one than that before it.
    pub fn set_earlier_digest(&mut self, digest: Option<u64>) {
        self.digests[1] = digest;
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

    /// Whether it uses `old` or `changed`, and so may differ at any step.
    pub fn looks_back(&self) -> bool {
        self.looks_back
    }

    /// Whether it could change with no change in its level, because some of it is unknown or was not recorded.
    #[inline]
    pub fn is_in_doubt(&self) -> bool {
        self.is_in_doubt
    }

    /// Whether it is [whole](Signal::whole), and leads to more than it can follow.
    pub fn is_too_large(&self) -> bool {
        self.is_in_doubt
            && self.unshown.as_ref().is_some_and(|unshown| unshown.doubt == Some(Unseen::TooLarge))
    }

    /// Why it is in doubt at the cursor, in words that follow "because".
    pub fn why_in_doubt(&mut self, replay: &mut Replay) -> Result<String> {
        let at = self.frame(replay);
        let mut reads = Reads::default();
        let fault = match self.expression.evaluate(replay, at, &mut reads) {
            Ok(found) => match Reader::new(replay, &mut reads).examine(found.value, self.room)? {
                (_, Some(content)) if let Some(why) = content.why_in_doubt(self.name()) => return Ok(why),
                (_, Some(content)) if let Some(unshown) = &mut self.unshown => {
                    **unshown = Unshown::default();
                    unshown.digest(&content.closed, &mut Reader::new(replay, &mut reads))?;
                    match unshown.doubt {
                        Some(unseen) => return Ok(unseen.why(self.expression.text())),
                        None => Fault::Unknown,
                    }
                }
                _ => Fault::Unknown,
            },
            Err(fault) => fault,
        };
        self.expression.why_unknown(&fault, replay, at)
    }

    fn frame(&self, replay: &Replay) -> ThreadDepth {
        let Some((thread, function)) = self.context else { return NOWHERE };
        let frames = replay.thread(thread).map_or(&[][..], |thread| &thread.frames);
        let depth = frames.iter().rposition(|frame| frame.function == function).map_or(0, |index| index + 1);
        ThreadDepth { thread, depth }
    }

    /// Works it out at the cursor. Returns the level before, if that was different.
    #[inline]
    pub fn sample(&mut self, replay: &mut Replay) -> Result<Option<Level>> {
        if let Some(unshown) = &mut self.unshown {
            unshown.keep_only(&self.reads.cut);
        }
        self.reads.clear();
        self.is_in_doubt = false;
        self.digests = [None, self.digests[0]];
        let level = match self.expression.quickly(replay, NOWHERE, &mut self.reads).value() {
            Some(Value::Object(_)) | None => return self.sample_slowly(replay),
            Some(plain) => Level::Plain(plain),
        };
        Ok((level != self.level).then(|| std::mem::replace(&mut self.level, level)))
    }

    fn sample_slowly(&mut self, replay: &mut Replay) -> Result<Option<Level>> {
        self.reads.clear();
        let at = self.frame(replay);
        let level = match self.expression.evaluate(replay, at, &mut self.reads) {
            Ok(found) => self.level_of(found.value, replay)?,
            Err(Fault::Trace(error)) => return Err(*error),
            Err(Fault::NotRunning(_)) => Level::NotRunning,
            Err(_) if self.context.is_some() && at.depth == 0 && self.expression.has_bare_calls() => {
                Level::NotRunning
            }
            Err(fault) if fault.is_unknown() && replay.moment() >= self.born => Level::Unknown,
            Err(_) => Level::Unassigned,
        };
        self.is_in_doubt |= level == Level::Unknown;
        // Even an equal level takes its place, since the temporary object of the old one may be gone.
        let before = std::mem::replace(&mut self.level, level);
        Ok((before != self.level).then_some(before))
    }

    fn level_of(&mut self, value: Value, replay: &mut Replay) -> Result<Level> {
        let mut reader = Reader::new(replay, &mut self.reads);
        let (plain, content) = reader.examine(value, self.room)?;
        self.is_in_doubt = content.as_ref().is_some_and(Formatted::is_in_doubt);
        self.digests[0] = match (&mut self.unshown, &content) {
            (Some(unshown), Some(content)) => {
                let digest = unshown.digest(&content.closed, &mut reader)?;
                self.is_in_doubt |= unshown.doubt.is_some();
                Some(digest)
            }
            _ => digest_of_temporaries(&mut reader)?,
        };
        Ok(match (plain, content) {
            (plain, _) if reader.is_unknown(&plain)? => Level::Unknown,
            (Value::Object(id), Some(content)) => Level::Object(id, content.text),
            (plain, _) => Level::Plain(plain),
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
            _ if self.looks_back => matches!(event, Event::Step(_)),
            Event::Step(_) => self.reads.depends_on_position,
            Event::Write(variable, _) if self.reads.globals.contains(&variable) => true,
            Event::Write(variable, _) | Event::WriteAt(_, variable, _) => self.roots.iter().any(|root| {
                let is_global = || matches!(replay.catalog()[variable].owner, Owner::Global(_));
                root.variable == variable && (root.thread == replay.current_thread().id || is_global())
            }),
            Event::Change(..) if self.put_off.is_some() => true,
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
            _ if self.looks_back => false,
            Event::Call(function) | Event::Resume(function) => self.calls.contains(&(thread, function)),
            Event::Return(_) | Event::Unwind | Event::Suspend => {
                self.calls.contains(&(thread, replay.last_left()))
            }
            Event::ThreadEnd | Event::Gap => true,
            _ => false,
        }
    }

    /// Whether the event changed a part of it that is not shown.
    pub fn is_changed_unseen(&self, event: &Event, replay: &mut Replay) -> Result<bool> {
        if let [Some(now), Some(before)] = self.digests
            && now != before
        {
            return Ok(true);
        }
        self.writes_unseen(event, replay)
    }

    fn writes_unseen(&self, event: &Event, replay: &mut Replay) -> Result<bool> {
        let &Event::Change(id, kind) = event else { return Ok(false) };
        let now = replay.moment();
        Ok(match (kind, self.first_unseen(id)) {
            (ChangeKind::Write(index), Some(first)) => index >= first,
            (ChangeKind::Insert | ChangeKind::Move, Some(_)) => true,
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
        if self.put_off.is_some() {
            return Ok(true);
        }
        let trace = replay.trace();
        let is_restless = self.looks_back || self.reads.depends_on_position;
        if is_restless || !trace.is_sealed(chunk) || trace.chunk(chunk).notable.intersects(Notable::GAP) {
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

/// No event tells of a change to a collection that a call makes anew, so the part that is not shown is hashed.
fn digest_of_temporaries(reader: &mut Reader) -> Result<Option<u64>> {
    let made: Vec<ObjectId> =
        reader.reads.cut.iter().map(|&(id, _)| id).filter(|id| id.is_temporary()).collect();
    if made.is_empty() {
        return Ok(None);
    }
    let mut hasher = DefaultHasher::new();
    for id in made {
        for child in reader.children(&Value::Object(id), 0, usize::MAX)? {
            reader.format(&child.cell.value)?.hash(&mut hasher);
        }
    }
    Ok(Some(hasher.finish()))
}
