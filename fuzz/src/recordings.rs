//! The targets that read or write a recording.

use std::fs::File;
use std::sync::LazyLock;

use tempfile::NamedTempFile;
use wavestep_engine::{LaunchError, Recordings};
use wavestep_expressions::{Expression, Names, Reads, Signal, Term, ThreadDepth};
use wavestep_model::{Interrupt, Step};
use wavestep_testkit::packing::{self, Block, CHUNK, SECTIONS};
use wavestep_trace::{Header, Limits, Recorder, Replay, Trace};

use crate::questions::{QUESTIONS, every_event};

/// The fuzzer works on a recording with marks in place of its lengths, checksums and compression, since it
/// could never get those right. A part that the directory lists starts with its key.
const BLOCK: [u8; 2] = [0xf5, 0xb1];
const PARCEL: [u8; 2] = [0xf5, 0xb2];

pub(crate) fn marked(question: u8, blocks: &[Block]) -> Vec<u8> {
    let mut input = vec![question];
    for block in blocks {
        input.extend([&BLOCK[..], &[block.kind, block.notable]].concat());
        input.extend([block.events, block.steps].map(u32::to_le_bytes).concat());
        input.extend(block.parcels.iter().flat_map(|content| [&PARCEL[..], content].concat()));
        input.extend(block.parts.iter().flat_map(|(key, content)| [&PARCEL[..], &[*key], content].concat()));
    }
    input
}

fn split(mut bytes: &[u8], mark: [u8; 2]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while let Some(at) = bytes.windows(2).position(|pair| pair[0] == mark[0] && pair[1] == mark[1]) {
        pieces.push(&bytes[..at]);
        bytes = &bytes[at + 2..];
    }
    pieces.push(bytes);
    pieces
}

fn unmarked(bytes: &[u8]) -> Option<Block> {
    let (&[kind, notable, a, b, c, d, e, f, g, h], rest) = bytes.split_first_chunk()?;
    let mut pieces = split(rest, PARCEL).into_iter().skip(1);
    let parcels =
        pieces.by_ref().take(if kind == CHUNK { SECTIONS } else { usize::MAX }).map(Vec::from).collect();
    let parts = pieces.filter_map(<[u8]>::split_first).map(|(&key, content)| (key, content.into())).collect();
    let events = u32::from_le_bytes([a, b, c, d]);
    let steps = u32::from_le_bytes([e, f, g, h]);
    Some(Block { kind, notable, events, steps, parcels, parts })
}

/// The file that a recording with marks stands for.
pub(crate) fn packed(marked: &[u8]) -> Vec<u8> {
    packing::pack(&split(marked, BLOCK).into_iter().filter_map(unmarked).collect::<Vec<_>>())
}

pub(crate) fn open(bytes: &[u8]) -> wavestep_trace::Result<Trace> {
    let file = NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    Trace::open(file.path())
}

/// The first byte picks a question. With its top bit set, the rest is a file as it is on disk.
pub fn recording(input: &[u8]) -> bool {
    let Some((&first, rest)) = input.split_first() else { return false };
    let file = if first < 0x80 { packed(rest) } else { rest.into() };
    open(&file).is_ok_and(|trace| QUESTIONS[usize::from(first) % QUESTIONS.len()](&trace).is_ok())
}

/// A condition is worked out at some steps of a recording that has every kind of value.
pub fn condition(input: &[u8]) -> bool {
    static TRACE: LazyLock<Trace> = LazyLock::new(|| open(&crate::sample::recording(1000, 3)).unwrap());
    let Ok(text) = str::from_utf8(input) else { return false };
    let names = Names::new(TRACE.catalog());
    let mut replay = Replay::new(TRACE.clone());
    let _ = Term::parse(text, &TRACE.catalog().dialect);
    let Ok(mut expression) = Expression::parse(text, &names, &replay) else { return false };
    let _ = expression.check(&names, false);
    let mut signal = Signal::named(text, &names, &mut replay, None).ok();
    for step in [0, 3, 6, TRACE.steps()] {
        replay.seek_step(Step(step)).unwrap();
        let frame = ThreadDepth::innermost(&replay);
        let reads = &mut Reads::default();
        expression.holds(&mut replay, frame, reads).unwrap();
        let _ = expression.evaluate(&mut replay, frame, reads).map_err(|fault| fault.to_string());
        if let Some(signal) = &mut signal {
            signal.sample(&mut replay).unwrap();
        }
    }
    true
}

pub(crate) struct IntoFile(pub File, pub Limits);

impl Recordings for IntoFile {
    fn open(&self, header: &Header) -> Result<Recorder, LaunchError> {
        Ok(Recorder::create(self.0.try_clone().unwrap(), header, self.1).unwrap())
    }
}

/// Whatever a stream says, the recording that it leaves can be read whole.
pub fn imported_events(input: &[u8]) -> bool {
    let (file, path) = NamedTempFile::new().unwrap().into_parts();
    let recordings = IntoFile(file, Limits { chunk_events: 64, ..Limits::default() });
    let imported = wavestep_embedding::internal::import(input, &recordings, &Interrupt::default());
    if path.metadata().unwrap().len() > 0 {
        every_event(&Trace::open(&path).unwrap()).unwrap();
    }
    imported.is_ok()
}
