//! The path that one thread takes through the program's own code: its calls, steps and returns.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use wavestep_dataflow::StepInfo;
use wavestep_model::{Event, FunctionId, Interrupt, Moment, Step, ThreadId, Value};
use wavestep_trace::Replay;

use crate::diff::extent::{CalledCode, Extent};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Call(FunctionId),
    Step(StepInfo),
    Return,
    Unwind,
    /// The thread or the program has ended.
    Exit,
    /// The recording does not tell what comes next.
    Lost,
}

#[derive(Clone, Copy)]
pub struct TimedMove {
    pub kind: Move,
    pub moment: Moment,
    /// A hash of the plain values that the frame's step before this move wrote or returned.
    pub given: u64,
}

/// Which calls to follow.
#[derive(Clone)]
pub struct Route<'a> {
    pub extent: &'a Extent,
    pub thread: ThreadId,
    /// Only the calls of these functions, with all that they call.
    pub roots: Option<Vec<FunctionId>>,
    /// Nothing later is read.
    pub horizon: Moment,
    pub interrupt: &'a Interrupt,
}

pub struct Track<'a> {
    route: Route<'a>,
    replay: Replay,
    chunk_end: Moment,
    called_code: CalledCode,
    /// The frames that are followed: each one's depth, and what its step has given so far.
    frames: Vec<(usize, FxHasher)>,
    ahead: VecDeque<TimedMove>,
    ending: Option<TimedMove>,
    /// One more than the number of the last step that was taken.
    pub position: Step,
}

impl<'a> Track<'a> {
    pub fn new(route: &Route<'a>) -> Result<Self> {
        let mut replay = Replay::new(route.extent.trace.clone());
        if let Some(test) = &route.extent.test {
            replay.seek(test.moments.start)?;
        }
        Ok(Self {
            route: route.clone(),
            replay,
            chunk_end: Moment(0),
            called_code: CalledCode::default(),
            frames: Vec::new(),
            ahead: VecDeque::new(),
            ending: None,
            position: Step(0),
        })
    }

    /// The move that comes after this many others.
    #[inline]
    pub fn peek(&mut self, skipped: usize) -> Result<TimedMove> {
        while self.ahead.len() <= skipped {
            if let Some(ending) = self.ending {
                return Ok(ending);
            }
            let next = self.read()?;
            match next.kind {
                Move::Exit | Move::Lost => self.ending = Some(next),
                _ => self.ahead.push_back(next),
            }
        }
        Ok(self.ahead[skipped])
    }

    /// An ending is given again and again.
    #[inline]
    pub fn take(&mut self) -> Result<TimedMove> {
        let next = self.peek(0)?;
        self.ahead.pop_front();
        if let Move::Step(step) = next.kind {
            self.position = Step(step.number.0 + 1);
        }
        Ok(next)
    }

    /// Takes the call that is next, and all up to its end.
    pub fn skip_call(&mut self) -> Result<()> {
        let mut depth = 0;
        loop {
            match self.take()?.kind {
                Move::Call(_) => depth += 1,
                Move::Return | Move::Unwind => depth -= 1,
                Move::Step(_) => {}
                Move::Exit | Move::Lost => depth = 0,
            }
            if depth <= 0 {
                return Ok(());
            }
        }
    }

    /// Takes the calls that the running statement has yet to make. Returns the move after them.
    pub fn skip_calls(&mut self) -> Result<TimedMove> {
        while let Move::Call(_) = self.peek(0)?.kind {
            self.skip_call()?;
        }
        self.peek(0)
    }

    pub fn skip_all(&mut self) -> Result<()> {
        while !matches!(self.take()?.kind, Move::Exit | Move::Lost) {}
        Ok(())
    }

    fn read(&mut self) -> Result<TimedMove> {
        let extent = self.route.extent;
        loop {
            if self.replay.moment() >= self.chunk_end {
                self.skip_chunks()?;
            }
            let is_past_test =
                extent.test.as_ref().is_some_and(|test| self.replay.moment() >= test.moments.end);
            let event = if is_past_test { None } else { self.replay.advance()? };
            let Some(event) = event else {
                return Ok(self.timed(if extent.is_cut_short() { Move::Lost } else { Move::Exit }, 0));
            };
            let is_gap = matches!(event, Event::Gap) && self.replay.step().is_some();
            if is_gap || self.replay.moment() > self.route.horizon {
                return Ok(self.timed(Move::Lost, 0));
            }
            if self.replay.current_thread().id != self.route.thread || self.replay.is_editing() {
                continue;
            }
            if let Some(test) = &extent.test
                && !self.called_code.hear(&event, &self.replay, test)
            {
                continue;
            }
            if let Some(found) = self.move_of(event) {
                return Ok(found);
            }
        }
    }

    #[inline]
    fn move_of(&mut self, event: Event) -> Option<TimedMove> {
        let depth = self.replay.current_thread().frames.len();
        if let Event::Call(function) | Event::Resume(function) = event {
            let is_followed = match &self.route.roots {
                Some(roots) if self.frames.is_empty() => roots.contains(&function),
                _ => !self.replay.catalog()[function].library,
            };
            if !is_followed {
                return None;
            }
            self.frames.push((depth, FxHasher::default()));
            return Some(self.timed(Move::Call(function), 0));
        }
        let (own_depth, given) = self.frames.last_mut()?;
        let kind = match event {
            Event::Write(_, value) if *own_depth == depth => {
                add_plain(&value, given);
                return None;
            }
            Event::Step(_) if *own_depth == depth => {
                Move::Step(StepInfo::of_frame(&self.replay, self.route.thread, depth)?)
            }
            Event::Return(value) if *own_depth > depth => {
                add_plain(&value, given);
                Move::Return
            }
            Event::Suspend if *own_depth > depth => Move::Return,
            Event::Unwind if *own_depth > depth => Move::Unwind,
            _ => return None,
        };
        let given = std::mem::take(given).finish();
        if matches!(kind, Move::Return | Move::Unwind) {
            self.frames.pop();
        }
        Some(self.timed(kind, given))
    }

    fn timed(&self, kind: Move, given: u64) -> TimedMove {
        TimedMove { kind, moment: self.replay.moment(), given }
    }

    /// Passes over the chunks that can hold none of its moves.
    fn skip_chunks(&mut self) -> Result<()> {
        if self.route.interrupt.is_raised() {
            return Err(Error::Interrupted);
        }
        let trace = &self.route.extent.trace;
        let next = self.replay.next_chunk();
        let mut chunk = next;
        while chunk + 1 < trace.chunk_count() && !self.may_move_in(chunk)? {
            chunk += 1;
        }
        if chunk != next {
            self.replay.enter_chunk(chunk)?;
        }
        self.chunk_end = trace.chunk(chunk).end;
        Ok(())
    }

    fn may_move_in(&self, chunk: usize) -> Result<bool> {
        let summary = self.route.extent.trace.summary(chunk)?;
        let Some(thread) = summary.thread(self.route.thread) else { return Ok(false) };
        Ok(match &self.route.roots {
            Some(roots) if self.frames.is_empty() => roots.iter().any(|root| thread.called.contains(root)),
            _ => true,
        })
    }
}

/// An object's id differs from run to run.
#[inline]
fn add_plain(value: &Value, hasher: &mut FxHasher) {
    if !matches!(value, Value::Object(_)) {
        value.hash(hasher);
    }
}
