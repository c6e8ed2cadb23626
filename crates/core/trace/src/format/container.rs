//! The file: a magic number and a version, then blocks. A block is a header and some parcels, and a
//! parcel is a checksummed zstd frame. Invariants: the file only grows, so any prefix of it is a recording;
//! and no block refers to an offset in the file, so blocks can be copied to another.

use std::cell::RefCell;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wavestep_model::Dialect;

use super::bytes::ByteReader;
use crate::error::{Error, Result, require};

/// The version of the format that this release writes.
pub const FORMAT_VERSION: u32 = 2;
/// The odd bytes expose a transfer in text mode, as PNG's do.
const MAGIC: [u8; 8] = *b"\x89WST\r\n\x1a\n";
pub const FIRST_BLOCK: u64 = 12;
pub const BLOCK_HEADER: usize = 22;
const PARCEL_HEADER: usize = 8;
/// The most that a parcel may unpack to.
const LARGEST_PARCEL: usize = 256 << 20;
/// A reader keeps all of a file's JSON, so that may unpack to this much, and this many times the file so far.
const LARGEST_FREE_JSON: u64 = 64 << 20;
const MOST_JSON_PER_BYTE: u64 = 100;
const COMPRESSION_LEVEL: i32 = 1;

thread_local! {
    /// Making one takes longer than unpacking a small parcel.
    static DECOMPRESSOR: RefCell<zstd::bulk::Decompressor<'static>> = RefCell::default();
}

/// Whether a file is a recording, whole or not.
pub fn starts_as_recording(path: &std::path::Path) -> bool {
    let mut start = [0; MAGIC.len()];
    File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start)).is_ok()
        && start == MAGIC
}

/// What a recording says of itself before its first event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    /// What was run, as the user named it.
    pub program: String,
    pub dialect: Dialect,
    /// It holds only the places where a debugger stopped, so its steps are not the program's count.
    pub stops_only: bool,
    /// What its language needs, besides recorded state, to work out its own expressions.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub context: String,
    /// For a further recording of one command, as `mvn-2.wst` is: the name of the first, `mvn.wst`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub companion_of: String,
    /// How many seconds local time was ahead of UTC where it was recorded. The recorder fills it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub utc_offset: Option<i32>,
}

/// How much of its run came before a recording that starts in mid-run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cut {
    pub events: u64,
    pub steps: u64,
    pub chunks: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Header = 1,
    Declarations = 2,
    Pages = 3,
    Chunk = 4,
    End = 5,
    Cut = 6,
    /// Objects as they were at the cut.
    Objects = 7,
}

/// The parcels of a chunk, in order. Those that the directory lists follow it.
#[derive(Clone, Copy)]
pub enum Section {
    Summary,
    Keyframe,
    Operations,
    Values,
    Directory,
}

/// The rarer kinds of event that a chunk holds, as a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Notable(pub u8);

impl Notable {
    pub const THROW: Self = Self(1);
    pub const UNCAUGHT: Self = Self(2);
    pub const OUTPUT: Self = Self(4);
    pub const DEBUGGER: Self = Self(8);
    pub const GAP: Self = Self(16);
    pub const SPAN: Self = Self(32);
    /// A lock taken or released, or a change of a thread's state.
    pub const WAIT: Self = Self(64);
    pub const ALL: Self = Self(u8::MAX);

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Notable {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What a block's header says of the events in it. Only a chunk has any.
#[derive(Clone, Copy, Debug, Default)]
pub struct EventCounts {
    pub events: u32,
    pub steps: u32,
    pub notable: Notable,
}

impl EventCounts {
    /// A block of pages or objects has a key in place of the counts: its first page's address, or its first id.
    pub fn of_key(key: u64) -> Self {
        Self { events: key as u32, steps: (key >> 32) as u32, notable: Notable::default() }
    }

    pub fn key(self) -> u64 {
        u64::from(self.steps) << 32 | u64::from(self.events)
    }
}

/// A block that is wholly in the file.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub kind: BlockKind,
    pub counts: EventCounts,
    pub first_parcel: u64,
    pub end: u64,
}

/// How many bytes the file's blocks of JSON have unpacked to.
#[derive(Clone, Copy, Default)]
pub struct JsonSoFar(u64);

impl JsonSoFar {
    /// Counts the content of a block that ends at this offset.
    pub fn add(&mut self, content: &[u8], end: u64) -> Result<()> {
        self.0 += content.len() as u64;
        if self.0 > LARGEST_FREE_JSON + end * MOST_JSON_PER_BYTE { Err(Error::TooDense) } else { Ok(()) }
    }
}

/// A file that a writer and any number of readers use at once.
#[derive(Clone)]
pub struct SharedFile(Arc<Mutex<File>>);

impl SharedFile {
    pub fn new(file: File) -> Self {
        Self(Arc::new(Mutex::new(file)))
    }

    pub fn at<T>(&self, offset: u64, act: impl FnOnce(&mut File) -> std::io::Result<T>) -> Result<T> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        Ok(act(&mut file)?)
    }

    fn array<const N: usize>(&self, offset: u64) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.at(offset, |file| file.read_exact(&mut bytes))?;
        Ok(bytes)
    }

    pub fn length(&self) -> Result<u64> {
        self.at(0, |file| Ok(file.metadata()?.len()))
    }

    pub fn copy_to(&self, bytes: Range<u64>, out: &mut dyn Write) -> Result<()> {
        self.at(bytes.start, |file| std::io::copy(&mut file.take(bytes.end - bytes.start), out).map(drop))
    }

    /// Checks the magic number, and returns the format's version.
    pub fn version(&self) -> Result<u32> {
        let mut start = Vec::new();
        self.at(0, |file| file.take(FIRST_BLOCK).read_to_end(&mut start))?;
        if !start.iter().zip(MAGIC).all(|(&found, expected)| found == expected) {
            return Err(Error::NotARecording);
        }
        let version = ByteReader::at(&start, MAGIC.len()).array().map_err(|_| Error::NothingWhole)?;
        match u32::from_le_bytes(version) {
            0 => Err(Error::NotARecording),
            known @ ..=FORMAT_VERSION => Ok(known),
            newer => Err(Error::NewerFormat(newer)),
        }
    }

    /// The block at `offset`, unless a file of this length ends before the block does.
    pub fn block(&self, offset: u64, length: u64) -> Result<Option<Block>> {
        let first_parcel = offset + BLOCK_HEADER as u64;
        if first_parcel > length {
            return Ok(None);
        }
        let bytes: [u8; BLOCK_HEADER] = self.array(offset)?;
        // A crash can leave a file longer than what was written, with zeros for the rest.
        if bytes == [0; BLOCK_HEADER] {
            return Ok(None);
        }
        let mut input = ByteReader::new(&bytes);
        let [kind, notable] = input.array()?;
        let events = u32::from_le_bytes(input.array()?);
        let steps = u32::from_le_bytes(input.array()?);
        let size = u64::from_le_bytes(input.array()?);
        if crc32fast::hash(&bytes[..input.offset]) != u32::from_le_bytes(input.array()?) {
            return Err(Error::Damaged(offset));
        }
        use BlockKind::{Chunk, Cut, Declarations, End, Header, Objects, Pages};
        let kinds = [Header, Declarations, Pages, Chunk, End, Cut, Objects];
        let kind = kinds.into_iter().find(|&known| known as u8 == kind);
        let kind = kind.ok_or(Error::Invalid("a block is of an unknown kind"))?;
        let counts = EventCounts { events, steps, notable: Notable(notable) };
        let end = first_parcel.saturating_add(size);
        Ok((end <= length).then_some(Block { kind, counts, first_parcel, end }))
    }

    /// Where the parcel after the one at `offset` starts.
    pub fn skip_parcel(&self, offset: u64) -> Result<u64> {
        Ok(offset + PARCEL_HEADER as u64 + u64::from(u32::from_le_bytes(self.array(offset)?)))
    }

    /// The checked frame of the parcel at `offset`, which must end by `end`.
    pub fn frame(&self, offset: u64, end: u64) -> Result<Vec<u8>> {
        let start = offset.saturating_add(PARCEL_HEADER as u64);
        if start > end {
            return Err(Error::Damaged(offset));
        }
        let header: [u8; PARCEL_HEADER] = self.array(offset)?;
        let mut input = ByteReader::new(&header);
        let size = u32::from_le_bytes(input.array()?);
        if u64::from(size) > end - start {
            return Err(Error::Damaged(offset));
        }
        let mut frame = vec![0; size as usize];
        self.at(start, |file| file.read_exact(&mut frame))?;
        if checksum(&frame) != u32::from_le_bytes(input.array()?) {
            return Err(Error::Damaged(offset));
        }
        Ok(frame)
    }

    /// The content of the parcel at `offset`, which must end by `end`.
    pub fn parcel(&self, offset: u64, end: u64) -> Result<Vec<u8>> {
        let frame = self.frame(offset, end)?;
        if frame.is_empty() {
            return Ok(frame);
        }
        let size = zstd::zstd_safe::get_frame_content_size(&frame).ok().flatten().unwrap_or(u64::MAX);
        require(size <= LARGEST_PARCEL as u64, "a parcel does not state a size within the limit")?;
        let content = DECOMPRESSOR.with_borrow_mut(|unpacker| unpacker.decompress(&frame, size as usize));
        content.map_err(|_| Error::Invalid("a parcel does not unpack"))
    }

    /// The content of a block whose one parcel is JSON.
    pub fn json<T: DeserializeOwned>(&self, block: &Block, so_far: &mut JsonSoFar) -> Result<T> {
        let content = self.parcel(block.first_parcel, block.end)?;
        so_far.add(&content, block.end)?;
        Ok(serde_json::from_slice(&content)?)
    }
}

/// It covers the length too, so that zeros do not pass for an empty parcel.
fn checksum(frame: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&(frame.len() as u32).to_le_bytes());
    hasher.update(frame);
    hasher.finalize()
}

/// What comes before the first block.
pub fn file_start() -> Vec<u8> {
    [&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat()
}

/// `size` is that of the block's parcels.
pub fn block_header(kind: BlockKind, counts: EventCounts, size: u64) -> Vec<u8> {
    let mut header = vec![kind as u8, counts.notable.0];
    header.extend(counts.events.to_le_bytes());
    header.extend(counts.steps.to_le_bytes());
    header.extend(size.to_le_bytes());
    header.extend(crc32fast::hash(&header).to_le_bytes());
    header
}

/// Gathers parcels into a block.
pub struct BlockBuilder {
    bytes: Vec<u8>,
    frame: Vec<u8>,
    compressor: zstd::bulk::Compressor<'static>,
}

impl BlockBuilder {
    pub fn new() -> Result<Self> {
        let compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
        Ok(Self { bytes: vec![0; BLOCK_HEADER], frame: Vec::new(), compressor })
    }

    pub fn parcels(&self) -> &[u8] {
        &self.bytes[BLOCK_HEADER..]
    }

    pub fn take_parcels(&mut self) -> Vec<u8> {
        self.bytes.split_off(BLOCK_HEADER)
    }

    /// Adds a parcel, and returns its offset in the block.
    pub fn add(&mut self, content: &[u8]) -> Result<u64> {
        if content.len() > LARGEST_PARCEL {
            return Err(Error::TooLarge(LARGEST_PARCEL));
        }
        self.frame.clear();
        if !content.is_empty() {
            self.frame.reserve(zstd::zstd_safe::compress_bound(content.len()));
            self.compressor.compress_to_buffer(content, &mut self.frame)?;
        }
        let offset = self.bytes.len() as u64;
        self.bytes.extend((self.frame.len() as u32).to_le_bytes());
        self.bytes.extend(checksum(&self.frame).to_le_bytes());
        self.bytes.extend(&self.frame);
        Ok(offset)
    }

    /// Adds parcels that another builder made.
    pub fn add_parcels(&mut self, parcels: &[u8]) {
        self.bytes.extend(parcels);
    }

    /// The whole block. The builder is then ready for the next.
    pub fn finish(&mut self, kind: BlockKind, counts: EventCounts) -> Vec<u8> {
        let header = block_header(kind, counts, self.parcels().len() as u64);
        self.bytes[..BLOCK_HEADER].copy_from_slice(&header);
        std::mem::replace(&mut self.bytes, vec![0; BLOCK_HEADER])
    }

    /// A block whose one parcel is JSON.
    pub fn json(&mut self, kind: BlockKind, content: &[u8]) -> Result<Vec<u8>> {
        self.add(content)?;
        Ok(self.finish(kind, EventCounts::default()))
    }
}
