//! Turns batches into blocks of the file, on a thread of its own.
//! Invariant: after a failure nothing more is written, so the file stays a true prefix of the run.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wavestep_model::{Declaration, Ending};

use super::appender::Appender;
use super::batch::{Batch, HeapRequests};
use super::mirror::Mirror;
use super::recorder::Progress;
use crate::error::Result;
use crate::format::container::BlockKind;
use crate::format::shard::{DirectoryWriter, SHARDS};

/// How many batches may wait. The program is held back when it gets further ahead of the disk.
const MOST_IN_FLIGHT: usize = 4;

pub struct Archiver {
    file: Appender,
    mirror: Mirror,
    parts: DirectoryWriter,
    progress: Arc<Progress>,
    closed: bool,
    pub failure: Option<String>,
}

impl Archiver {
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        if self.failure.is_none() && !self.closed {
            self.failure = work(self).err().map(|error| error.to_string());
            self.progress.bytes.store(self.file.length(), Ordering::Relaxed);
        }
    }

    /// Takes in part of the open chunk.
    pub fn absorb(&mut self, declarations: Vec<Declaration>, heap: &mut HeapRequests) {
        self.attempt(|this| {
            if !declarations.is_empty() {
                this.file.json(BlockKind::Declarations, &declarations)?;
            }
            this.mirror.apply(heap, &mut this.file)?;
            this.file.finish_pages()
        });
        heap.clear();
    }

    fn write_chunk(&mut self, batch: &mut Batch) {
        self.absorb(std::mem::take(&mut batch.declarations), &mut batch.heap);
        self.attempt(|this| {
            this.mirror.close_chunk(batch.counts.events, &mut this.file, &mut this.parts)?;
            this.file.finish_pages()?;
            let summary = batch.summary.encode();
            let (directory, parts) = this.parts.finish();
            for section in [&summary, &batch.keyframe, &batch.operations, &batch.values, &directory] {
                this.file.add(section)?;
            }
            this.file.add_parcels(&parts);
            this.file.finish(BlockKind::Chunk, batch.counts)?;
            this.progress.steps.fetch_add(batch.counts.steps.into(), Ordering::Relaxed);
            this.mirror.save_memory()
        });
    }

    pub fn close(&mut self, ending: &Ending) {
        self.attempt(|this| this.file.json(BlockKind::End, ending));
        self.closed = true;
    }

    pub fn length(&self) -> u64 {
        self.file.length()
    }

    pub fn open_heap_logs(&self) -> [&[u8]; SHARDS] {
        self.mirror.open_logs()
    }
}

/// The recorder's end of the archiver's thread.
pub struct ArchiverHandle {
    archiver: Arc<Mutex<Archiver>>,
    work: Sender<Batch>,
    done: Receiver<(Batch, Option<String>)>,
    in_flight: usize,
    spares: Vec<Batch>,
    failure: Option<String>,
}

impl ArchiverHandle {
    pub fn spawn(file: Appender, chunk_events: u64, progress: Arc<Progress>) -> Result<Self> {
        let mirror = Mirror::new(chunk_events);
        let parts = DirectoryWriter::new()?;
        let archiver =
            Arc::new(Mutex::new(Archiver { file, mirror, parts, progress, closed: false, failure: None }));
        let (work, batches) = channel::<Batch>();
        let (finished, done) = channel();
        let shared = Arc::clone(&archiver);
        std::thread::Builder::new().name("archiver".into()).spawn(move || {
            for mut batch in batches {
                let mut archiver = shared.lock().unwrap_or_else(PoisonError::into_inner);
                archiver.write_chunk(&mut batch);
                // The recorder may be gone, and then needs no answer.
                let _ = finished.send((batch, archiver.failure.clone()));
            }
        })?;
        Ok(Self { archiver, work, done, in_flight: 0, spares: Vec::new(), failure: None })
    }

    pub fn send(&mut self, batch: Batch) {
        self.in_flight += usize::from(self.work.send(batch).is_ok());
    }

    fn wait_until(&mut self, in_flight: usize) {
        while self.in_flight > in_flight {
            self.in_flight -= 1;
            match self.done.recv() {
                Ok((batch, failure)) => {
                    self.spares.push(batch);
                    self.failure = failure;
                }
                Err(_) => self.failure = Some("the writing thread died".into()),
            }
        }
    }

    /// Buffers for the next chunk.
    pub fn spare(&mut self) -> Batch {
        self.wait_until(MOST_IN_FLIGHT - 1);
        self.spares.pop().unwrap_or_default()
    }

    pub fn failure(&self) -> Option<String> {
        self.failure.clone()
    }

    /// The archiver itself, once it has written all that it was sent.
    pub fn idle(&mut self) -> MutexGuard<'_, Archiver> {
        self.wait_until(0);
        let mut archiver = self.archiver.lock().unwrap_or_else(PoisonError::into_inner);
        archiver.failure = archiver.failure.take().or_else(|| self.failure.clone());
        archiver
    }
}
