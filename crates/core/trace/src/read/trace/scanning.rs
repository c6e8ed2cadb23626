//! Builds the table of contents from a file's blocks, and keeps it up with a recorder.

use std::sync::Arc;

use wavestep_model::{Declaration, Moment, Step};

use super::{Chunk, OpenChunk, OpenChunkBytes, Trace};
use crate::error::{Error, Result, require};
use crate::format::container::{Block, BlockKind, Cut, EventCounts, FIRST_BLOCK};

/// No run is this long, and a file cannot add enough events to overflow it.
const MOST_DROPPED_EVENTS: u64 = 1 << 62;

impl Trace {
    pub(super) fn scan(&mut self, length: u64) -> Result<()> {
        while self.ending.is_none()
            && let Some(block) = self.file.block(self.scanned, length)?
        {
            match block.kind {
                BlockKind::Header => return Err(Error::Invalid("it has a second header")),
                BlockKind::Cut => {
                    require(self.sealed.is_empty() && self.cut().is_none(), "a cut is not at its start")?;
                    self.cut = self.file.json(&block, &mut self.json)?;
                    let Cut { events, steps, .. } = self.cut;
                    require(steps <= events && events <= MOST_DROPPED_EVENTS, "a cut has impossible counts")?;
                }
                BlockKind::Objects => {
                    require(self.sealed.is_empty() && self.cut().is_some(), "a block of objects has no cut")?;
                    Arc::make_mut(&mut self.objects_at_cut).add(block.counts.key(), &block)?;
                }
                BlockKind::Pages => {
                    let address = self.first_address(&block);
                    Arc::make_mut(&mut self.pages).add(address, &block)?;
                }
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

    /// The address of a block's first page.
    ///
    /// FORMAT 1 differs here, and only here: a page's address is its offset in the file, so a block states none.
    pub(super) fn first_address(&self, pages: &Block) -> u64 {
        if self.version == 1 { pages.first_parcel } else { pages.counts.key() }
    }

    fn next_chunk(&self, counts: EventCounts) -> Chunk {
        let last = self.sealed.last().copied().unwrap_or(Chunk { end: self.start(), ..Chunk::default() });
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
            clock: Arc::default(),
            streams: Arc::default(),
            heap_logs: Arc::default(),
        });
        if open.clock.len() != bytes.clock.len() || open.clock.last() != bytes.clock.last() {
            // The recorder may have replaced the last reading.
            let clock = Arc::make_mut(&mut open.clock);
            clock.pop();
            clock.extend_from_slice(&bytes.clock[clock.len()..]);
        }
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
}
