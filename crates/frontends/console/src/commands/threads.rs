//! The commands about threads, and about where a thread or a task comes from.

use wavestep_engine::thread_origins::{StackOrigin, has_origin};
use wavestep_engine::thread_states::{Deadlock, ThreadStates, ThreadStatus, listed_threads};
use wavestep_expressions::{ExecutionPoint, Reader, ThreadDepth};
use wavestep_model::ThreadId;

use super::required;
use crate::console::{Error, Result};
use crate::{Console, FrameInfo, OriginInfo, Reply, Sink, ThreadInfo};

impl Console {
    pub(crate) fn threads(&mut self, _: &str, sink: &mut dyn Sink) -> Result {
        let ids: Vec<ThreadId> =
            listed_threads(self.session.replay()).iter().map(|thread| thread.id).collect();
        let statuses = self.session.look(|replay, reads| {
            let mut states = ThreadStates::at(replay);
            let reader = &mut Reader::new(replay, reads);
            ids.iter().map(|&id| states.status(id, reader)).collect::<wavestep_trace::Result<Vec<_>>>()
        })??;
        let deadlocks = self.deadlocks()?;
        let replay = self.session.replay();
        let describe = |(thread, status): (&wavestep_trace::Thread, ThreadStatus)| ThreadInfo {
            id: thread.id.0.saturating_add(1),
            point: ExecutionPoint::at(
                replay,
                ThreadDepth { thread: thread.id, depth: thread.frames.len() }.own(replay),
            ),
            selected: thread.id == self.session.selected().thread,
            status,
        };
        let threads = listed_threads(replay).into_iter().zip(statuses).map(describe).collect();
        sink.reply(Reply::Threads { threads, deadlocks });
        Ok(())
    }

    fn deadlocks(&mut self) -> Result<Vec<Deadlock>> {
        Ok(self
            .session
            .look(|replay, reads| ThreadStates::at(replay).deadlocks(&mut Reader::new(replay, reads)))??)
    }

    pub(crate) fn tell_deadlocks(&mut self, sink: &mut dyn Sink) -> Result {
        for deadlock in self.deadlocks()? {
            sink.reply(Reply::Notice { text: format!("there is a deadlock: {}", deadlock.text) });
        }
        Ok(())
    }

    /// Threads are numbered from 1, as in gdb. A name does as well.
    pub(crate) fn thread(&mut self, which: &str, sink: &mut dyn Sink) -> Result {
        let number = required(which)?.parse::<u32>().ok().and_then(|number| number.checked_sub(1));
        let threads = self.session.replay().threads();
        let found =
            threads.iter().find(|thread| number.map_or(thread.name == which, |number| thread.id.0 == number));
        let id = found
            .ok_or_else(|| Error::Refused(format!("there is no thread {which} here; `threads` lists them")))?
            .id;
        self.select(id, None, sink)
    }

    pub(crate) fn origin(&mut self, arguments: &str, sink: &mut dyn Sink) -> Result {
        if !arguments.is_empty() {
            return Err(Error::Usage);
        }
        let stop = self.session.goto_origin()?;
        self.report(&stop, sink)
    }

    /// The stacks that the selected frame's goes on in, with up to `room` frames. Their numbers go on too.
    pub(super) fn origins(&self, mut room: usize, with_library: bool) -> Result<Vec<OriginInfo>> {
        let mut origins = Vec::new();
        let mut first = self.frame_count();
        for origin in StackOrigin::chain(self.session.selected(), self.session.replay())? {
            if room == 0 {
                break;
            }
            let depths = origin.depths(with_library);
            let describe = |&depth: &usize| FrameInfo {
                frame: first + origin.frame.depth - depth,
                point: origin.point(depth),
                selected: false,
            };
            let frames: Vec<FrameInfo> = depths.iter().take(room).map(describe).collect();
            room -= frames.len();
            first += origin.frame.depth;
            let ExecutionPoint { thread, step, .. } = origin.point(origin.frame.depth);
            origins.push(OriginInfo {
                kind: origin.kind,
                thread,
                step,
                more: depths.len() - frames.len(),
                frames,
            });
        }
        Ok(origins)
    }

    /// Goes to a frame that `backtrace` numbers this far past the thread's own.
    pub(super) fn goto_origin_frame(&mut self, mut beyond: usize, sink: &mut dyn Sink) -> Result {
        for StackOrigin { replay, frame, .. } in
            StackOrigin::chain(self.session.selected(), self.session.replay())?
        {
            if beyond < frame.depth {
                let stop = self.session.goto_moment(replay.moment())?;
                self.report(&stop, sink)?;
                if beyond > 0 {
                    self.select(frame.thread, Some(frame.depth - beyond), sink)?;
                }
                return Ok(());
            }
            beyond -= frame.depth;
        }
        Err(Error::Refused("there is no such frame".into()))
    }

    pub(super) fn refusal_at_outermost(&self) -> Error {
        let goes_on = has_origin(self.session.selected(), self.session.replay());
        let hint = if goes_on { "; `origin` goes to the step that it comes from" } else { "" };
        Error::Refused(format!("this is the outermost frame{hint}"))
    }
}
