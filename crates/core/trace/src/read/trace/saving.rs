//! Writes a recording, or its tail, as a file of its own. Chunks are copied as they are.

use std::io::Write;

use roaring::RoaringTreemap;
use wavestep_files::Output;
use wavestep_model::{Ending, ObjectId};

use super::Trace;
use crate::error::{Error, Result};
use crate::format::container::{
    Block, BlockBuilder, BlockKind, Cut, EventCounts, FIRST_BLOCK, Header, JsonSoFar, block_header,
    file_start,
};
use crate::format::heap_log::{Encoder, encode_page};
use crate::read::reachable::{object_before, reachable_from};

/// A block of objects ends at about this size, since reading one object decodes its whole block.
const OBJECT_BLOCK_BYTES: usize = 64 << 10;

impl Trace {
    /// Writes the sealed chunks as a recording of their own.
    pub fn save(&self, output: &Output) -> Result<()> {
        output.clone().private().write(|out| {
            self.file.copy_to(0..self.scanned, out)?;
            self.end_if_growing(&mut BlockWriter::new(out, self.scanned, self.json)?)
        })
    }

    /// Writes a closed recording of the present version with another header.
    pub fn save_with_header(&self, header: &Header, output: &Output) -> Result<()> {
        output.clone().private().write(|out| {
            out.write_all(&file_start())?;
            let mut file = BlockWriter::new(out, FIRST_BLOCK, JsonSoFar::default())?;
            file.json(BlockKind::Header, header)?;
            let old = self.file.block(FIRST_BLOCK, self.scanned)?.ok_or(Error::NothingWhole)?;
            self.file.copy_to(old.end..self.scanned, file.out)
        })
    }

    /// Writes the sealed chunks from this one on as a recording that starts in mid-run. It has every object
    /// that those chunks can show, and no other. The chunk must be sealed.
    pub fn save_tail(&self, first_chunk: usize, output: &Output) -> Result<()> {
        let first = self.sealed[first_chunk];
        let cut = Cut {
            events: first.start.0,
            steps: self.cut.steps + first.first_step.0,
            chunks: self.cut.chunks.saturating_add(first_chunk as u32),
        };
        let objects = reachable_from(self, first_chunk)?;
        // The pages of a chunk's objects come before it, and after the chunk before.
        let kept_from = first_chunk.checked_sub(1).map(|before| self.sealed[before].parcels.1);
        output.clone().private().write(|out| {
            out.write_all(&file_start())?;
            let mut file = BlockWriter::new(out, FIRST_BLOCK, JsonSoFar::default())?;
            let mut offset = FIRST_BLOCK;
            while let Some(block) = self.file.block(offset, self.scanned)? {
                let is_kept = match block.kind {
                    BlockKind::Header | BlockKind::Declarations | BlockKind::End => true,
                    _ => kept_from.is_none_or(|from| offset >= from),
                };
                if kept_from == Some(offset) {
                    file.json(BlockKind::Cut, &cut)?;
                    self.write_objects(&objects, first_chunk, &mut file)?;
                }
                if is_kept {
                    file.copy(self, &block)?;
                }
                offset = block.end;
            }
            self.end_if_growing(&mut file)
        })
    }

    fn end_if_growing(&self, file: &mut BlockWriter) -> Result<()> {
        if !self.growing {
            return Ok(());
        }
        file.json(
            BlockKind::End,
            &Ending::Stopped { reason: "it was saved while the program still ran".into() },
        )
    }

    /// Writes objects as they were at a chunk's start, with their pages.
    fn write_objects(&self, ids: &RoaringTreemap, chunk: usize, file: &mut BlockWriter) -> Result<()> {
        let last_gap = self.keyframe(chunk)?.last_gap;
        let now = self.sealed[chunk].start;
        let mut new_address = self.pages.unused_address();
        let mut snapshots = Encoder::default();
        let mut first_id = 0;
        for id in ids.iter().map(ObjectId) {
            let Some(mut object) = object_before(self, id, chunk, last_gap)? else { continue };
            // A later checkpoint may name a page that has not changed, so each keeps its address.
            for page in object.cells().stored() {
                file.keyed(BlockKind::Pages, page.address, &self.page(page.address)?)?;
            }
            object.cells_mut().store_pages(|cells| {
                new_address = new_address.wrapping_add(1);
                file.keyed(BlockKind::Pages, new_address, &encode_page(cells.iter()))?;
                Ok(new_address)
            })?;
            if snapshots.bytes.is_empty() {
                first_id = id.0;
            }
            snapshots.snapshot(now, id, &object, false);
            if snapshots.bytes.len() >= OBJECT_BLOCK_BYTES {
                file.keyed(BlockKind::Objects, first_id, &snapshots.bytes)?;
                snapshots.restart();
            }
        }
        if !snapshots.bytes.is_empty() {
            file.keyed(BlockKind::Objects, first_id, &snapshots.bytes)?;
        }
        Ok(())
    }
}

/// Writes blocks to a stream, within the limit that a reader sets on JSON.
struct BlockWriter<'a> {
    out: &'a mut dyn Write,
    builder: BlockBuilder,
    length: u64,
    json: JsonSoFar,
}

impl<'a> BlockWriter<'a> {
    /// `length` and `json` count what the stream has so far.
    fn new(out: &'a mut dyn Write, length: u64, json: JsonSoFar) -> Result<Self> {
        Ok(Self { out, builder: BlockBuilder::new()?, length, json })
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.length += bytes.len() as u64;
        Ok(self.out.write_all(bytes)?)
    }

    fn json(&mut self, kind: BlockKind, content: &impl serde::Serialize) -> Result<()> {
        let content = serde_json::to_vec(content)?;
        let block = self.builder.json(kind, &content)?;
        self.write(&block)?;
        self.json.add(&content, self.length)
    }

    fn keyed(&mut self, kind: BlockKind, key: u64, content: &[u8]) -> Result<()> {
        self.builder.add(content)?;
        let block = self.builder.finish(kind, EventCounts::of_key(key));
        self.write(&block)
    }

    fn copy(&mut self, from: &Trace, block: &Block) -> Result<()> {
        let counts = match block.kind {
            BlockKind::Pages => EventCounts::of_key(from.first_address(block)),
            _ => block.counts,
        };
        let size = block.end - block.first_parcel;
        self.write(&block_header(block.kind, counts, size))?;
        from.file.copy_to(block.first_parcel..block.end, self.out)?;
        self.length += size;
        if matches!(block.kind, BlockKind::Header | BlockKind::Declarations | BlockKind::End | BlockKind::Cut)
        {
            self.json.add(&from.file.parcel(block.first_parcel, block.end)?, self.length)?;
        }
        Ok(())
    }
}
