//! The life of a recording: opening it, sealing its chunks, its limits, sharing its open chunk, closing it.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use wavestep_model::{Catalog, Ending};

use super::appender::Appender;
use super::archiver::ArchiverHandle;
use super::batch::{Batch, HeapRequests, Texts};
use super::recorder::{LimitReached, Limits, OpenChunk, Progress, Recorder};
use super::tally::Tally;
use crate::error::Result;
use crate::format::container::{EventCounts, Header, Notable, SharedFile};
use crate::format::control::Encoder;
use crate::format::heap_log::MOST_ITEMS;
use crate::format::keyframe;
use crate::format::summary::Summary;
use crate::read::trace::{OpenChunkBytes, Trace};
use crate::stacks::{MOST_STACK_ITEMS, Stacks};

/// A program that waits often would otherwise fill its recording with tiny chunks.
const SHORTEST_IDLE_CHUNK: Duration = Duration::from_millis(200);
/// Each item of a heap log weighs an event at least, so this keeps a chunk's logs within what a reader takes.
const LONGEST_CHUNK: u64 = MOST_ITEMS as u64 / 2;

impl Recorder {
    /// Starts a recording in an empty file that is open for reading and writing.
    pub fn create(file: File, header: &Header, limits: Limits) -> Result<Self> {
        let limits = Limits { chunk_events: limits.chunk_events.min(LONGEST_CHUNK / 2), ..limits };
        let file = SharedFile::new(file);
        let progress = Arc::new(Progress::default());
        let utc_offset = header.utc_offset.or_else(|| Some(super::clock::local_utc_offset()));
        let appender = Appender::start(file.clone(), &Header { utc_offset, ..header.clone() })?;
        let archiver = ArchiverHandle::spawn(appender, limits.chunk_events, Arc::clone(&progress))?;
        let stacks = Stacks::default();
        let keyframe = keyframe::encode(&stacks, |_| "");
        let notable = Notable::default();
        Ok(Self {
            events: Encoder::default(),
            moment: 0,
            steps: 0,
            check_at: 0,
            seal_at: limits.chunk_events,
            stacks,
            unsettled_step: 0,
            locals_base: 0,
            stack_texts: Texts::default(),
            tally: Tally::default(),
            heap: HeapRequests::default(),
            parts: Default::default(),
            catalog: Catalog::new(header.dialect.clone()),
            undelivered: Vec::new(),
            chunk: OpenChunk {
                number: 0,
                first_moment: 0,
                first_step: 0,
                keyframe,
                notable,
                clock: Vec::new(),
                revealed: 0,
                opened: Instant::now(),
            },
            keeps_time: false,
            limits,
            full: None,
            file,
            archiver,
            progress,
        })
    }

    /// Starts a recording in a file that vanishes with its last reader.
    pub fn temporary(header: &Header, limits: Limits) -> Result<Self> {
        Self::create(tempfile::tempfile()?, header, limits)
    }

    /// Why events are being dropped, once they are.
    #[inline]
    pub fn full(&self) -> Option<&LimitReached> {
        self.full.as_ref()
    }

    pub fn progress(&self) -> Arc<Progress> {
        Arc::clone(&self.progress)
    }

    #[cold]
    pub(super) fn before_step(&mut self) {
        if self.steps >= self.limits.steps {
            self.seal();
            self.full.get_or_insert(LimitReached::Steps(self.limits.steps));
        }
        // The first step goes to disk at once, so that a recorder killed early leaves a file that opens.
        if self.moment >= self.seal_at || (self.chunk.number == 0 && self.steps > 0) {
            self.seal();
        }
        self.plan_check();
    }

    /// A step is at least one event, so no limit on steps can be passed before `check_at`.
    fn plan_check(&mut self) {
        let steps_left = match (&self.full, self.chunk.number) {
            (Some(_), _) => u64::MAX,
            (None, 0) => 0,
            (None, _) => self.limits.steps.saturating_sub(self.steps),
        };
        self.check_at = self.seal_at.min(self.moment.saturating_add(steps_left));
    }

    #[inline(always)]
    pub(super) fn make_room(&mut self) {
        if self.moment >= self.seal_at {
            self.seal();
        }
    }

    #[inline(always)]
    pub(super) fn check_stacks(&mut self) {
        if self.stacks.are_full() || self.stacks.are_worn() {
            self.relieve_stacks();
        }
    }

    /// Ends the chunk, or the recording, before an event that a reader would refuse.
    #[cold]
    pub(super) fn relieve_stacks(&mut self) {
        if self.full.is_none() {
            self.seal();
        }
        if self.full.is_none() && self.stacks.are_full() {
            let why = format!("the program's stacks hold more than {MOST_STACK_ITEMS} variables, the limit");
            self.full = Some(LimitReached::Failed(why));
        }
    }

    /// The program is about to wait, so what it has done should reach the disk.
    pub fn idle(&mut self) {
        self.read_own_clock();
        if self.chunk.number <= 1 || self.chunk.opened.elapsed() >= SHORTEST_IDLE_CHUNK {
            self.seal();
        }
    }

    fn counts(&self) -> EventCounts {
        EventCounts {
            events: (self.moment - self.chunk.first_moment) as u32,
            steps: (self.steps - self.chunk.first_step) as u32,
            notable: self.chunk.notable,
        }
    }

    /// Ends the open chunk, unless it is empty, and sends it to be written.
    #[cold]
    pub fn seal(&mut self) {
        self.read_own_clock();
        if self.moment == self.chunk.first_moment && self.chunk.number > 0 {
            self.seal_at = self.moment + self.limits.chunk_events;
            return self.plan_check();
        }
        self.settle();
        let spare = self.archiver.spare();
        let events = std::mem::replace(&mut self.events, Encoder::reusing(spare.operations, spare.values));
        let counts = self.counts();
        let next = self.next_chunk();
        let sealed = std::mem::replace(&mut self.chunk, next);
        let batch = Batch {
            declarations: std::mem::take(&mut self.undelivered),
            counts,
            summary: Summary { clock: sealed.clock, ..self.tally.take(&self.stacks.current) },
            keyframe: sealed.keyframe,
            operations: events.operations,
            values: events.values,
            heap: std::mem::replace(&mut self.heap, spare.heap),
        };
        if self.full.is_none() {
            self.archiver.send(batch);
            let too_large = self.progress.bytes.load(Ordering::Relaxed) >= self.limits.bytes;
            self.full = self
                .archiver
                .failure()
                .map(LimitReached::Failed)
                .or(too_large.then_some(LimitReached::Bytes(self.limits.bytes)));
        }
        // A deep stack makes a large keyframe, and longer chunks keep its share of the file small.
        self.seal_at =
            self.moment + (self.chunk.keyframe.len() as u64).clamp(self.limits.chunk_events, LONGEST_CHUNK);
        self.plan_check();
    }

    fn next_chunk(&mut self) -> OpenChunk {
        self.stacks.current.churn = 0;
        let old_texts = std::mem::take(&mut self.stack_texts);
        let keyframe = keyframe::encode(&self.stacks, |span| old_texts.get(span));
        for cell in self.stacks.cells_mut() {
            cell.value = self.stack_texts.keep(cell.value.map_text(|span| old_texts.get(span)));
        }
        OpenChunk {
            number: self.chunk.number + 1,
            first_moment: self.moment,
            first_step: self.steps,
            keyframe,
            notable: Notable::default(),
            clock: Vec::from_iter(self.chunk.clock.last().copied()),
            revealed: 0,
            opened: Instant::now(),
        }
    }

    /// The recording so far, open chunk included. [`Replay::follow`](crate::Replay::follow) keeps up with it.
    pub fn trace(&mut self) -> Result<Trace> {
        let mut trace = Trace::growing(self.file.clone())?;
        self.share(&mut trace)?;
        Ok(trace)
    }

    /// Gives a trace what it lacks, at a cost that grows only with that.
    pub(crate) fn share(&mut self, trace: &mut Trace) -> Result<()> {
        let counts = self.counts();
        let mut archiver = self.archiver.idle();
        if self.full.is_none() {
            archiver.absorb(std::mem::take(&mut self.undelivered), &mut self.heap);
            self.full = archiver.failure.clone().map(LimitReached::Failed);
        }
        let open = self.full.is_none().then_some(OpenChunkBytes {
            counts,
            keyframe: &self.chunk.keyframe,
            clock: &self.chunk.clock,
            operations: &self.events.operations,
            values: &self.events.values,
            heap_logs: archiver.open_heap_logs(),
        });
        trace.catch_up(archiver.length(), open)
    }

    /// Writes the rest and says how the run ended. If the recording was full, it says that instead.
    /// Returns the ending written.
    pub fn close(&mut self, ending: Ending) -> std::result::Result<Ending, LimitReached> {
        let full = self.full.clone();
        self.seal();
        let ending = full.map_or(ending, |full| Ending::Stopped { reason: full.to_string() });
        // Whatever a target still reports is dropped.
        self.full.get_or_insert(LimitReached::Steps(self.steps));
        let mut archiver = self.archiver.idle();
        archiver.close(&ending);
        archiver.failure.clone().map_or(Ok(ending), |failure| Err(LimitReached::Failed(failure)))
    }
}
