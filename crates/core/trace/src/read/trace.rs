//! A recording's table of contents: its declarations, and where each chunk is.
//! Invariant: a trace that a caller holds has at least one chunk.

use std::any::Any;
use std::fs::File;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use roaring::RoaringTreemap;
use wavestep_files::Output;
use wavestep_model::{Catalog, Cell, ChangeKind, Declaration, Ending, Moment, ObjectId, Step};
use wavestep_model::{Source, file_name};

use super::cache::Cache;
use crate::cells::PageSource;
use crate::error::{Error, Result, require};
use crate::format::container::{
    BlockBuilder, BlockKind, EventCounts, FIRST_BLOCK, Header, JsonSoFar, Notable, Section, SharedFile,
};
use crate::format::control::Streams;
use crate::format::heap_log::{HeapLog, decode_page};
use crate::format::index;
use crate::format::shard::{Directory, ParcelKind, SHARDS, Shard, number_in_shard};
use crate::format::summary::Summary;

/// Up to this size, every checksum is tested on opening. Past it, each is tested when its part is read.
const LARGEST_VERIFIED_ON_OPENING: u64 = 16 << 20;

/// A recording as far as it had got. A clone is cheap, and shares the file and the caches.
#[derive(Clone)]
pub struct Trace {
    file: SharedFile,
    caches: Arc<Caches>,
    version: u32,
    header: Arc<Header>,
    catalog: Arc<Catalog>,
    sealed: Arc<Vec<Chunk>>,
    open: Option<OpenChunk>,
    ending: Option<Ending>,
    growing: bool,
    /// Where the first block that has not been read starts.
    scanned: u64,
    json: JsonSoFar,
}

/// A stretch of events that can be replayed on its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Chunk {
    /// The moments before its first event and after its last.
    pub start: Moment,
    pub end: Moment,
    /// Its steps are `first_step..end_step`.
    pub first_step: Step,
    pub end_step: Step,
    pub notable: Notable,
    parcels: (u64, u64),
}

struct Caches {
    streams: Cache<Streams>,
    heap_logs: Cache<HeapLog>,
    summaries: Cache<Summary>,
    directories: Cache<Directory>,
    index: Cache<RoaringTreemap>,
    attachment: OnceLock<Box<dyn Any + Send + Sync>>,
}

/// The chunk that the recorder is still filling.
#[derive(Clone)]
struct OpenChunk {
    chunk: Chunk,
    keyframe: Arc<[u8]>,
    streams: Arc<Streams>,
    /// Each shard's, with how many bytes of it have been decoded.
    heap_logs: Arc<[(Arc<HeapLog>, usize); SHARDS]>,
}

pub(crate) struct OpenChunkBytes<'a> {
    pub counts: EventCounts,
    pub keyframe: &'a [u8],
    pub operations: &'a [u8],
    pub values: &'a [u8],
    pub heap_logs: [&'a [u8]; SHARDS],
}

impl Trace {
    pub fn open(path: &Path) -> Result<Self> {
        let mut trace = Self::growing(SharedFile::new(File::open(path)?))?;
        trace.growing = false;
        Arc::make_mut(&mut trace.catalog).is_from_elsewhere = true;
        trace.scan(trace.file.length()?)?;
        if trace.scanned <= LARGEST_VERIFIED_ON_OPENING {
            trace.verify()?;
        }
        if trace.sealed.is_empty() { Err(Error::NothingWhole) } else { Ok(trace) }
    }

    pub(crate) fn growing(file: SharedFile) -> Result<Self> {
        let version = file.version()?;
        let first = file.block(FIRST_BLOCK, file.length()?)?.ok_or(Error::NothingWhole)?;
        require(first.kind == BlockKind::Header, "it does not start with a header")?;
        let mut json = JsonSoFar::default();
        let header: Header = file.json(&first, &mut json)?;
        let caches = Caches {
            streams: Cache::new(8),
            heap_logs: Cache::new(64),
            summaries: Cache::new(16),
            directories: Cache::new(8),
            index: Cache::new(32),
            attachment: OnceLock::new(),
        };
        Ok(Self {
            file,
            caches: Arc::new(caches),
            version,
            catalog: Arc::new(Catalog::new(header.dialect.clone())),
            header: Arc::new(header),
            sealed: Arc::default(),
            open: None,
            ending: None,
            growing: true,
            scanned: first.end,
            json,
        })
    }

    /// Keeps something for every reader of this recording, now and as it grows. Only the first counts.
    pub fn attach(&self, attachment: impl Any + Send + Sync) {
        self.caches.attachment.get_or_init(|| Box::new(attachment));
    }

    #[inline]
    pub fn attachment<T: Any>(&self) -> Option<&T> {
        self.caches.attachment.get()?.downcast_ref()
    }

    fn scan(&mut self, length: u64) -> Result<()> {
        while self.ending.is_none()
            && let Some(block) = self.file.block(self.scanned, length)?
        {
            match block.kind {
                BlockKind::Header => return Err(Error::Invalid("it has a second header")),
                BlockKind::Pages => {}
                BlockKind::End => self.ending = Some(self.file.json(&block, &mut self.json)?),
                BlockKind::Declarations => {
                    for declaration in self.file.json::<Vec<Declaration>>(&block, &mut self.json)? {
                        Arc::make_mut(&mut self.catalog).declare(declaration)?;
                    }
                }
                BlockKind::Chunk => {
                    require(block.counts.steps <= block.counts.events, "a chunk has more steps than events")?;
                    let chunk =
                        Chunk { parcels: (block.first_parcel, block.end), ..self.next_chunk(block.counts) };
                    Arc::make_mut(&mut self.sealed).push(chunk);
                    self.open = None;
                }
            }
            self.scanned = block.end;
        }
        Ok(())
    }

    fn next_chunk(&self, counts: EventCounts) -> Chunk {
        let last = self.sealed.last().copied().unwrap_or_default();
        Chunk {
            start: last.end,
            end: Moment(last.end.0 + u64::from(counts.events)),
            first_step: last.end_step,
            end_step: Step(last.end_step.0 + u64::from(counts.steps)),
            notable: counts.notable,
            parcels: (0, 0),
        }
    }

    /// Reads what was appended to the file, and copies what was added to the open chunk.
    pub(crate) fn catch_up(&mut self, length: u64, bytes: Option<OpenChunkBytes>) -> Result<()> {
        self.scan(length)?;
        let Some(bytes) = bytes else {
            self.growing = false;
            return if self.chunk_count() == 0 { Err(Error::NothingWhole) } else { Ok(()) };
        };
        let chunk = self.next_chunk(bytes.counts);
        let open = self.open.get_or_insert_with(|| OpenChunk {
            chunk,
            keyframe: bytes.keyframe.into(),
            streams: Arc::default(),
            heap_logs: Arc::default(),
        });
        if open.chunk.end != chunk.end || open.streams.operations.is_empty() {
            open.chunk = chunk;
            let streams = Arc::make_mut(&mut open.streams);
            streams.operations.extend_from_slice(&bytes.operations[streams.operations.len()..]);
            streams.values.extend_from_slice(&bytes.values[streams.values.len()..]);
            for ((log, known), bytes) in Arc::make_mut(&mut open.heap_logs).iter_mut().zip(bytes.heap_logs) {
                if *known < bytes.len() {
                    Arc::make_mut(log)
                        .extend(&bytes[std::mem::replace(known, bytes.len())..], &self.catalog)?;
                }
            }
        }
        Ok(())
    }

    /// Tests every checksum in the file.
    pub fn verify(&self) -> Result<()> {
        let mut offset = FIRST_BLOCK;
        while let Some(block) = self.file.block(offset, self.scanned)? {
            offset = block.first_parcel;
            while offset < block.end {
                self.file.frame(offset, block.end)?;
                offset = self.file.skip_parcel(offset)?;
            }
        }
        Ok(())
    }

    /// Writes the sealed chunks as a recording of their own.
    pub fn save(&self, output: &Output) -> Result<()> {
        output.clone().private().write(|mut out| {
            self.file.copy_to(self.scanned, &mut out)?;
            if self.growing {
                let ending = Ending::Stopped { reason: "it was saved while the program still ran".into() };
                out.write_all(&BlockBuilder::new()?.json(BlockKind::End, &serde_json::to_vec(&ending)?)?)?;
            }
            Ok(())
        })
    }

    /// Where its sources were on the machine that recorded it.
    pub fn source_paths(&self) -> impl Iterator<Item = &String> {
        self.catalog.sources().iter().filter_map(|source| source.path.as_ref())
    }

    /// What was run, for a summary. A command's arguments are left out, since they may hold a password.
    pub fn title(&self) -> String {
        let program = &self.header.program;
        let is_named = |source: &Source| source.file_name() == file_name(program) && !program.contains(" -");
        match program.split_once(' ') {
            Some((command, _))
                if self.header.dialect.language == "java" && !self.catalog.sources().iter().any(is_named) =>
            {
                format!("{command} …")
            }
            _ => program.clone(),
        }
    }

    pub fn format_version(&self) -> u32 {
        self.version
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    #[inline]
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    /// How the run ended. There is none while it grows, or if the file was cut short.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// Whether a recorder may still add to it. Only then does it lack a last tick.
    pub fn is_growing(&self) -> bool {
        self.growing
    }

    /// The size of its whole blocks.
    pub fn bytes(&self) -> u64 {
        self.scanned
    }

    /// How many steps it holds, leaving out the last tick.
    pub fn steps(&self) -> u64 {
        self.last_chunk().end_step.0
    }

    /// The last step that a cursor can be at: the last tick, or the latest step of a growing run.
    pub fn last_step(&self) -> Step {
        Step(self.steps().saturating_sub(self.growing.into()))
    }

    /// The last moment that a cursor can be at.
    pub fn end(&self) -> Moment {
        Moment(self.last_chunk().end.0 + u64::from(!self.growing))
    }

    pub fn chunk_count(&self) -> usize {
        self.sealed.len() + usize::from(self.open.is_some())
    }

    #[inline]
    pub fn chunk(&self, number: usize) -> &Chunk {
        self.open_at(number).map_or_else(|| &self.sealed[number], |open| &open.chunk)
    }

    fn last_chunk(&self) -> &Chunk {
        self.chunk(self.chunk_count() - 1)
    }

    #[inline]
    fn open_at(&self, number: usize) -> Option<&OpenChunk> {
        if number == self.sealed.len() { self.open.as_ref() } else { None }
    }

    /// The chunk that holds the event named by this moment.
    pub fn chunk_of_moment(&self, moment: Moment) -> usize {
        self.sealed.partition_point(|chunk| chunk.end < moment).min(self.chunk_count() - 1)
    }

    pub fn chunk_of_step(&self, step: Step) -> usize {
        self.sealed.partition_point(|chunk| chunk.end_step <= step).min(self.chunk_count() - 1)
    }

    fn offset_of(&self, chunk: usize, section: Section) -> Result<u64> {
        let (mut offset, end) = self.sealed[chunk].parcels;
        for _ in 0..section as usize {
            require(offset < end, "a chunk lacks a section")?;
            offset = self.file.skip_parcel(offset)?;
        }
        Ok(offset)
    }

    fn section(&self, chunk: usize, section: Section) -> Result<Vec<u8>> {
        self.file.parcel(self.offset_of(chunk, section)?, self.sealed[chunk].parcels.1)
    }

    /// One of a sealed chunk's parcels about objects, by its key in the directory.
    fn part(&self, chunk: usize, key: u64) -> Result<Vec<u8>> {
        let end = self.sealed[chunk].parcels.1;
        let directory = self.caches.directories.get((chunk, 0), || {
            let offset = self.offset_of(chunk, Section::Directory)?;
            let bytes = self.file.parcel(offset, end)?;
            Ok((Directory::decode(&bytes, self.file.skip_parcel(offset)?)?, bytes.len() * 8))
        })?;
        directory.offset(key).map_or(Ok(Vec::new()), |offset| self.file.parcel(offset, end))
    }

    /// The open chunk's is worked out by playing it, so a caller in a hurry asks [`Trace::is_sealed`] first.
    pub fn summary(&self, chunk: usize) -> Result<Arc<Summary>> {
        if let Some(open) = self.open_at(chunk) {
            let key = (chunk, open.streams.operations.len() + 1);
            return self.caches.summaries.get(key, || Ok((super::summarise::play(self, chunk)?, 1 << 16)));
        }
        self.caches.summaries.get((chunk, 0), || {
            let bytes = self.section(chunk, Section::Summary)?;
            let summary = Summary::decode(&bytes, &self.catalog)?;
            let weight = bytes.len() * 4 + size_of_val(&summary.threads[..]);
            Ok((summary, weight))
        })
    }

    pub fn is_sealed(&self, chunk: usize) -> bool {
        chunk < self.sealed.len()
    }

    pub(crate) fn keyframe(&self, chunk: usize) -> Result<Vec<u8>> {
        let sealed = || self.section(chunk, Section::Keyframe);
        self.open_at(chunk).map_or_else(sealed, |open| Ok(open.keyframe.to_vec()))
    }

    pub(crate) fn streams(&self, chunk: usize) -> Result<Arc<Streams>> {
        if let Some(open) = self.open_at(chunk) {
            return Ok(Arc::clone(&open.streams));
        }
        self.caches.streams.get((chunk, 0), || {
            let operations = self.section(chunk, Section::Operations)?;
            let values = self.section(chunk, Section::Values)?;
            let bytes = operations.len() + values.len();
            Ok((Streams { operations, values }, bytes))
        })
    }

    pub(crate) fn heap_log(&self, chunk: usize, shard: Shard) -> Result<Arc<HeapLog>> {
        let sealed = || self.changes(chunk, ParcelKind::Log.key(shard));
        self.open_at(chunk).map_or_else(sealed, |open| Ok(Arc::clone(&open.heap_logs[shard.index()].0)))
    }

    /// The chunk must be sealed.
    pub(crate) fn checkpoints(&self, chunk: usize, shard: Shard) -> Result<Arc<HeapLog>> {
        self.changes(chunk, ParcelKind::Checkpoints.key(shard))
    }

    fn changes(&self, chunk: usize, key: u64) -> Result<Arc<HeapLog>> {
        self.caches.heap_logs.get((chunk, key as usize), || {
            let mut log = HeapLog::default();
            let bytes = self.part(chunk, key)?;
            log.extend(&bytes, &self.catalog)?;
            // Its text is at most as long as its bytes.
            let weight = log.weight() + bytes.len();
            Ok((log, weight))
        })
    }

    fn lists(&self, chunk: usize, level: usize, object: ObjectId) -> Result<bool> {
        let key = ParcelKind::Touched(level).key(Shard::of(object));
        let set = self.caches.index.get((chunk, key as usize), || {
            let bytes = self.part(chunk, key)?;
            Ok((index::decode(&bytes)?, bytes.len() * 2))
        })?;
        Ok(set.contains(number_in_shard(object)))
    }

    /// Whether anything happens to this object in this chunk.
    pub fn touches(&self, chunk: usize, object: ObjectId) -> Result<bool> {
        match self.open_at(chunk) {
            Some(open) => Ok(open.heap_logs[Shard::of(object).index()].0.history(object).next().is_some()),
            None => self.lists(chunk, 0, object),
        }
    }

    /// What happens to an object after one moment, up to another. It is meant for a short stretch.
    pub fn changes_to(&self, object: ObjectId, after: Moment, until: Moment) -> Result<Vec<ChangeKind>> {
        let mut kinds = Vec::new();
        for chunk in self.chunk_of_moment(after)..=self.chunk_of_moment(until) {
            let log = self.heap_log(chunk, Shard::of(object))?;
            let later = &log.changes[log.changes.partition_point(|change| change.moment <= after)..];
            let within = later.iter().take_while(|change| change.moment <= until);
            kinds.extend(within.filter(|change| change.object == object).map(|change| change.effect.kind()));
        }
        Ok(kinds)
    }

    /// The last chunk before this one in which anything happens to the object.
    pub fn latest_touch(&self, object: ObjectId, before: usize) -> Result<Option<usize>> {
        index::latest(before, |chunk, level| self.lists(chunk, level, object))
    }
}

impl PageSource for Trace {
    fn load(&self, offset: u64) -> Result<Vec<Cell>> {
        decode_page(&self.file.parcel(offset, self.scanned)?)
    }
}
