//! Recordings made byte by byte, over one small set of declarations.

use wavestep_model::*;
use wavestep_testkit::packing::{Block, CHUNK, DECLARATIONS, HEADER, pack};
use wavestep_trace::{Header, Limits, Recorder, Replay, Result, Trace};

pub const EXITED: Ending = Ending::Exited { code: 0, message: None };
pub const SLOTS: u32 = 1 << 14;

/// One function with many locals, one site, and a list type.
fn declarations() -> Vec<Declaration> {
    let owner = Owner::Local(FunctionId(0));
    let local =
        Declaration::Variable(Variable { name: "v".into(), owner, line: 1, type_name: String::new() });
    let mut all = vec![
        Declaration::Source(Source::default()),
        Declaration::Function(Function::default()),
        Declaration::Site(Site { function: FunctionId(0), line: 1, column: 1, scope: None }),
        Declaration::Type(Type { shape: Shape::List, ..Type::default() }),
    ];
    all.extend(vec![local; SLOTS as usize]);
    all
}

pub fn open(blocks: &[Block]) -> Result<Trace> {
    let start = [Block::of(HEADER, "{}"), Block::of(DECLARATIONS, serde_json::to_vec(&declarations())?)];
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, pack(&[&start, blocks].concat()))?;
    Trace::open(file.path())
}

pub fn chunk(events: u32, operations: Vec<u8>) -> Block {
    let parcels = vec![vec![0, 0], vec![0, 0, 0, 0], operations, Vec::new()];
    Block { kind: CHUNK, events, parcels, ..Block::default() }
}

pub fn play(trace: Trace) -> Result<Replay> {
    let mut replay = Replay::new(trace);
    while replay.next_step()? {}
    Ok(replay)
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, cause: &str) {
    let error = result.err().expect("it was accepted").to_string();
    assert!(error.contains(cause), "{error}");
}

pub fn recorder() -> Recorder {
    let mut recorder = Recorder::temporary(&Header::default(), Limits::default()).unwrap();
    declarations().into_iter().for_each(|declaration| _ = recorder.declare(declaration));
    recorder.call(FunctionId(0));
    recorder.step(SiteId(0));
    recorder.seal();
    recorder
}
