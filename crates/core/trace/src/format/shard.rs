//! The heap's part of a chunk is split by object, so that reading one object of a million decodes little
//! of the others. A chunk's directory says where each shard's parcels are.

use wavestep_model::ObjectId;

use super::bytes::{ByteReader, ByteWriter};
use super::container::BlockBuilder;
use crate::error::{Error, Result};

pub const SHARDS: usize = 32;
/// Objects that are made together are mostly changed and looked at together, so they share a shard.
const RUN: u64 = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard(u8);

impl Shard {
    #[inline(always)]
    pub fn of(object: ObjectId) -> Self {
        Self((object.0 / RUN % SHARDS as u64) as u8)
    }

    #[inline(always)]
    pub fn from_byte(byte: u8) -> Result<Self> {
        if usize::from(byte) < SHARDS {
            Ok(Self(byte))
        } else {
            Err(Error::Invalid("a shard does not exist"))
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..SHARDS as u8).map(Self)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0) % SHARDS
    }
}

/// An object's number among those of its shard, which keeps the index's sets dense.
pub fn number_in_shard(object: ObjectId) -> u64 {
    object.0 / (RUN * SHARDS as u64) * RUN + object.0 % RUN
}

/// One of a shard's parcels.
#[derive(Clone, Copy)]
pub enum ParcelKind {
    Log,
    Checkpoints,
    /// The index at a level.
    Touched(usize),
}

impl ParcelKind {
    /// Names a shard's part within its chunk.
    pub fn key(self, shard: Shard) -> u64 {
        let index = match self {
            Self::Log => 0,
            Self::Checkpoints => 1,
            Self::Touched(level) => 2 + level,
        };
        (index * SHARDS + shard.index()) as u64
    }
}

/// Gathers the parcels that follow a directory.
pub struct DirectoryWriter {
    entries: Vec<u8>,
    parcels: BlockBuilder,
}

impl DirectoryWriter {
    pub fn new() -> Result<Self> {
        Ok(Self { entries: Vec::new(), parcels: BlockBuilder::new()? })
    }

    pub fn add(&mut self, shard: Shard, part: ParcelKind, content: &[u8]) -> Result<()> {
        if !content.is_empty() {
            self.entries.number(part.key(shard));
            self.entries.number(self.parcels.parcels().len() as u64);
            self.parcels.add(content)?;
        }
        Ok(())
    }

    /// The directory and its parcels. The writer is then ready for the next chunk.
    pub fn finish(&mut self) -> (Vec<u8>, Vec<u8>) {
        (std::mem::take(&mut self.entries), self.parcels.take_parcels())
    }
}

/// Each key with its parcel's offset in the file, in order of key.
pub struct Directory(Vec<(u64, u64)>);

impl Directory {
    /// `end` is where the directory's own parcel ends.
    pub fn decode(bytes: &[u8], end: u64) -> Result<Self> {
        let mut input = ByteReader::new(bytes);
        let mut entries = Vec::new();
        while !input.is_empty() {
            entries.push((input.number()?, end.saturating_add(input.number()?)));
            crate::error::require(entries.len() <= SHARDS * 32, "a directory is too long")?;
        }
        entries.sort_unstable();
        Ok(Self(entries))
    }

    /// None for a part that is empty.
    pub fn offset(&self, key: u64) -> Option<u64> {
        self.0.binary_search_by_key(&key, |&(key, _)| key).ok().map(|index| self.0[index].1)
    }
}
