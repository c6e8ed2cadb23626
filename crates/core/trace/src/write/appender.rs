//! Appends blocks to a recording's file.

use std::io::Write;

use serde::Serialize;

use crate::error::Result;
use crate::format::container::{
    BLOCK_HEADER, BlockBuilder, BlockKind, EventCounts, Header, JsonSoFar, SharedFile, file_start,
};

pub struct Appender {
    file: SharedFile,
    length: u64,
    block: BlockBuilder,
    json: JsonSoFar,
}

impl Appender {
    pub fn start(file: SharedFile, header: &Header) -> Result<Self> {
        let mut appender = Self { file, length: 0, block: BlockBuilder::new()?, json: JsonSoFar::default() };
        appender.append(&file_start())?;
        appender.json(BlockKind::Header, header)?;
        Ok(appender)
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// Adds a parcel to the next block, and returns where in the file it will be.
    pub fn add(&mut self, content: &[u8]) -> Result<u64> {
        Ok(self.length + self.block.add(content)?)
    }

    /// The content of a parcel in a block that has been written.
    pub fn parcel(&self, offset: u64) -> Result<Vec<u8>> {
        self.file.parcel(offset, self.length)
    }

    /// Adds parcels that another builder made.
    pub fn add_parcels(&mut self, parcels: &[u8]) {
        self.block.add_parcels(parcels);
    }

    /// Writes the parcels added, if there are any.
    pub fn finish(&mut self, kind: BlockKind, counts: EventCounts) -> Result<()> {
        if self.block.parcels().is_empty() {
            return Ok(());
        }
        let block = self.block.finish(kind, counts);
        self.append(&block)
    }

    /// Writes the parcels added as pages. The address of each is what [`Appender::add`] returned.
    pub fn finish_pages(&mut self) -> Result<()> {
        self.finish(BlockKind::Pages, EventCounts::of_key(self.length + BLOCK_HEADER as u64))
    }

    pub fn json(&mut self, kind: BlockKind, content: &impl Serialize) -> Result<()> {
        let content = serde_json::to_vec(content)?;
        let block = self.block.json(kind, &content)?;
        self.json.add(&content, self.length + block.len() as u64)?;
        self.append(&block)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.at(self.length, |file| file.write_all(bytes))?;
        self.length += bytes.len() as u64;
        Ok(())
    }
}
