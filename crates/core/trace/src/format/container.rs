//! The file: a magic number and a version, then blocks. A block is a header and some parcels, and a
//! parcel is a checksummed zstd frame. Invariant: the file only grows, so any prefix of it is a recording.

use std::cell::RefCell;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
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
const BLOCK_HEADER: usize = 22;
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Header = 1,
    Declarations = 2,
    Pages = 3,
    Chunk = 4,
    End = 5,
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
    fn add(&mut self, content: &[u8], end: u64) -> Result<()> {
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

    fn at<T>(&self, offset: u64, act: impl FnOnce(&mut File) -> std::io::Result<T>) -> Result<T> {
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

    pub fn copy_to(&self, length: u64, out: &mut impl Write) -> Result<()> {
        self.at(0, |file| std::io::copy(&mut file.take(length), out).map(drop))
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
        use BlockKind::{Chunk, Declarations, End, Header, Pages};
        let kind = [Header, Declarations, Pages, Chunk, End].into_iter().find(|&known| known as u8 == kind);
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

    /// The whole block. The builder is then ready for the next.
    pub fn finish(&mut self, kind: BlockKind, counts: EventCounts) -> Vec<u8> {
        let mut header = vec![kind as u8, counts.notable.0];
        header.extend(counts.events.to_le_bytes());
        header.extend(counts.steps.to_le_bytes());
        header.extend(((self.bytes.len() - BLOCK_HEADER) as u64).to_le_bytes());
        header.extend(crc32fast::hash(&header).to_le_bytes());
        self.bytes[..BLOCK_HEADER].copy_from_slice(&header);
        std::mem::replace(&mut self.bytes, vec![0; BLOCK_HEADER])
    }

    /// A block whose one parcel is JSON.
    pub fn json(&mut self, kind: BlockKind, content: &[u8]) -> Result<Vec<u8>> {
        self.add(content)?;
        Ok(self.finish(kind, EventCounts::default()))
    }
}

/// Appends blocks to a file.
pub struct Appender {
    file: SharedFile,
    length: u64,
    block: BlockBuilder,
    json: JsonSoFar,
}

impl Appender {
    pub fn start(file: SharedFile, header: &Header) -> Result<Self> {
        let mut appender = Self { file, length: 0, block: BlockBuilder::new()?, json: JsonSoFar::default() };
        appender.append(&[&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat())?;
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
        self.block.bytes.extend(parcels);
    }

    /// Writes the parcels added, if there are any.
    pub fn finish(&mut self, kind: BlockKind, counts: EventCounts) -> Result<()> {
        if self.block.parcels().is_empty() {
            return Ok(());
        }
        let block = self.block.finish(kind, counts);
        self.append(&block)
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
