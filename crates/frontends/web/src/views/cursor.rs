//! The state at the cursor: its calls, its variables, and the value of each signal.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use wavestep_expressions::{
    Describer, ExecutionPoint, Key, Level, Names, Reader, Reads, ThreadDepth, format_plain, is_in_scope,
    visible,
};
use wavestep_model::{FunctionId, Moment, Owner, Shape, SiteId, SourceId, Step, ThreadId, Value};
use wavestep_trace::Replay;
use wavestep_waveforms::Result;

use super::objects::Node;
use super::segment::Segment;
use super::threads::{self, KnownOrigins, Threads};
use super::{ROOM, WIDE_ROOM, shortened};
use crate::recording::Resolved;

const MOST_FRAMES: usize = 100;
/// As many as the Array view has bars for.
const MOST_KEYS: usize = 128;
const VALUES_PER_FRAME: usize = 2;

#[derive(Serialize)]
pub struct Cursor {
    pub step: Step,
    pub moment: Moment,
    /// Whether the statement has begun, as after `finish`.
    pub midway: bool,
    pub thread: ThreadId,
    pub threads: Threads,
    /// The selected frame's.
    pub depth: usize,
    /// How many frames the thread has.
    frame_count: usize,
    /// Innermost first, and in a deep stack only those near the selected one.
    pub frames: Vec<Frame>,
    pub variables: Vec<Variable>,
}

#[derive(Serialize)]
pub struct Frame {
    name: String,
    pub function: FunctionId,
    pub depth: usize,
    pub source: SourceId,
    line: Option<u32>,
    site: Option<SiteId>,
    pub called: Moment,
    step: Option<Step>,
    /// Whether it is a library's, and is listed only on request.
    hidden: bool,
    /// Its first plain variables, which tell one call of a function from another.
    values: String,
}

#[derive(Serialize)]
pub struct Variable {
    #[serde(flatten)]
    pub node: Node,
    /// Its name as a signal on the main thread.
    signal: String,
    global: bool,
    /// Where it is declared.
    line: u32,
}

impl Cursor {
    /// Drops the value of every variable but these, which are named as signals.
    pub fn keep_only(&mut self, signals: &BTreeSet<String>) {
        self.variables.retain(|variable| signals.contains(&variable.signal));
        self.frames.iter_mut().for_each(|frame| frame.values.clear());
    }
}

pub fn describe(
    replay: &mut Replay,
    reads: &mut Reads,
    describer: &mut Describer,
    at: ThreadDepth,
    names: &Names,
    origins: &mut KnownOrigins,
) -> Result<Cursor> {
    let mut variables = Vec::new();
    for (id, cell) in visible(replay, at) {
        let declared = &names.catalog()[id];
        let node = Node::new(
            &mut Reader::new(replay, reads),
            describer,
            declared.name.clone(),
            declared.name.clone(),
            &cell,
            WIDE_ROOM,
        )?;
        let global = matches!(declared.owner, Owner::Global(_));
        variables.push(Variable { node, signal: names.whole(id), global, line: declared.line });
    }
    let threads = threads::describe(at, &mut Reader::new(replay, reads), origins)?;
    let listed = at.listed_depths(replay);
    let frame = |depth| {
        let view = replay.frame(at.thread, depth)?;
        let frame = view.frame;
        let catalog = replay.catalog();
        let plain = view
            .assigned()
            .filter(|&(id, cell)| !matches!(cell.value, Value::Object(_)) && is_in_scope(replay, &view, id));
        let values: Vec<String> = (plain.take(VALUES_PER_FRAME))
            .map(|(id, cell)| {
                format!("{} = {}", catalog[id].name, format_plain(&cell.value, &catalog.dialect))
            })
            .collect();
        let values = shortened(values.join(", "), ROOM);
        let function = &replay.catalog()[frame.function];
        let line = ExecutionPoint::at(replay, ThreadDepth { depth, ..at }).line;
        let name = function.name.clone();
        let source = function.source;
        let hidden = listed.binary_search(&depth).is_err();
        Some(Frame {
            name,
            function: frame.function,
            depth,
            source,
            line,
            site: frame.site,
            called: frame.called,
            step: frame.step(),
            hidden,
            values,
        })
    };
    Ok(Cursor {
        step: replay.step().unwrap_or_default(),
        moment: replay.moment(),
        midway: !replay.is_at_step(),
        thread: at.thread,
        threads,
        depth: at.depth,
        frame_count: replay.thread(at.thread).map_or(0, |thread| thread.frames.len()),
        frames: (1..=at.depth + MOST_FRAMES / 2).rev().filter_map(frame).take(MOST_FRAMES).collect(),
        variables,
    })
}

#[derive(Serialize)]
pub struct Reading {
    segment: Segment,
    dimmed: bool,
    size: Option<usize>,
    object: Option<String>,
    /// For a map, the first of its keys that are whole numbers, as they are shown.
    keys: Option<Vec<String>>,
}

fn whole_keys(map: &Value, reader: &mut Reader) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    for child in reader.children(map, 0, MOST_KEYS)? {
        let Key::Entry(key) = child.key else { continue };
        let text = reader.format_within(&key, ROOM)?;
        keys.extend(text.parse::<i64>().is_ok().then_some(text));
    }
    Ok(keys)
}

pub fn values(resolved: &mut Resolved, replay: &mut Replay) -> Result<BTreeMap<String, Reading>> {
    let mut values = BTreeMap::new();
    for (name, signal) in resolved.names.iter().zip(&mut resolved.signals) {
        signal.sample(replay)?;
        let object = if let Level::Object(id, _) = signal.level { Value::Object(id) } else { Value::Null };
        let mut reads = Reads::default();
        let mut reader = Reader::new(replay, &mut reads);
        let outline = reader.outline(&object)?;
        let size = outline.map(|(.., size)| size);
        let keys = match outline {
            Some((_, Shape::Map, _)) => Some(whole_keys(&object, &mut reader)?),
            _ => None,
        };
        let object = if let Value::Object(id) = object { Some(id.0.to_string()) } else { None };
        let segment = Segment::steady(replay.step().unwrap_or_default(), &signal.level, replay);
        values.insert(
            name.clone(),
            Reading { segment, dimmed: signal.is_out_of_scope(replay), size, object, keys },
        );
    }
    Ok(values)
}
