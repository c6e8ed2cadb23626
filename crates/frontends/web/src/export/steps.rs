//! The cursor at every step of a range. Whatever repeats from step to step is stored once, in a pool.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::json;
use wavestep_expressions::{Describer, Names, Reader, Reads, ThreadDepth};
use wavestep_model::{Event, FunctionId, Moment, ObjectId, SourceId, Step, Value, VariableId};
use wavestep_trace::Replay;
use wavestep_waveforms::{Result, StepRange};

use super::motions::{self, StepPosition};
use super::{MOST_BYTES, too_large};
use crate::views::causes::CallId;
use crate::views::threads::KnownOrigins;
use crate::views::{cursor, objects};

/// How long the whole export may spend on objects' own descriptions.
const TIME_FOR_DESCRIPTIONS: Duration = Duration::from_secs(20);
/// No more values than this have their explanations in the file.
const MOST_WRITES: usize = 1000;

#[derive(Default, Serialize)]
pub struct Steps {
    /// Each is JSON, which the page parses when it needs it.
    pool: Vec<String>,
    /// The moment, thread and depth, and from the pool the threads, frames and variables.
    cursors: Vec<(Moment, u32, usize, usize, Vec<usize>, usize)>,
    /// For each step, from the pool: the list of its frames' pointers.
    pointers: Vec<usize>,
    /// For each object, the steps from which it has a content in the pool, or none that was exported.
    heap: BTreeMap<u64, Vec<(Step, Option<usize>)>>,
    /// From each of these moments on, writes are this step's doing.
    causes: Vec<(Moment, Option<Step>)>,
    motions: BTreeMap<&'static str, Vec<Option<usize>>>,
    #[serde(skip)]
    pub sources: BTreeSet<SourceId>,
    /// The calls that have a step in the range.
    #[serde(skip)]
    pub calls: BTreeMap<CallId, FunctionId>,
    /// The first writes of plain values to the program's own variables.
    #[serde(skip)]
    pub writes: Vec<(VariableId, Value, Moment)>,
    /// The first step from which objects lack their descriptions, if the time for those ran out.
    #[serde(skip)]
    pub undescribed_from: Option<Step>,
    #[serde(skip)]
    describer: Describer,
    #[serde(skip)]
    origins: KnownOrigins,
    #[serde(skip)]
    indices: FxHashMap<String, usize>,
    #[serde(skip)]
    bytes: usize,
    /// The objects whose last entry in `heap` has a content.
    #[serde(skip)]
    shown: FxHashSet<ObjectId>,
    /// Those that have been stored since any object changed.
    #[serde(skip)]
    fresh: FxHashSet<ObjectId>,
}

/// With `chosen`, the file holds no variable but those, which are named as signals.
pub fn play(range: &StepRange, chosen: Option<&BTreeSet<String>>) -> Result<Steps> {
    // A description can tell of values that were not chosen.
    let time = if chosen.is_some() { Duration::ZERO } else { TIME_FOR_DESCRIPTIONS };
    let mut steps = Steps { describer: Describer::lasting(time), ..Steps::default() };
    let mut replay = Replay::new(range.trace.clone());
    let names = Names::new(replay.catalog());
    let mut positions = Vec::new();
    replay.seek_step(range.from)?;
    for step in range.from.0..=range.to.0 {
        range.check_interrupt()?;
        steps.add_cursor(&mut replay, &names, chosen)?;
        if chosen.is_none() && steps.describer.is_spent() {
            steps.undescribed_from.get_or_insert(Step(step));
        }
        positions.push(StepPosition::at(&replay));
        if steps.bytes > MOST_BYTES {
            return Err(too_large());
        }
        while replay.step() == Some(Step(step))
            && let Some(event) = replay.advance()?
        {
            steps.add_event(&event, &replay);
        }
    }
    steps.motions = motions::targets(&positions);
    Ok(steps)
}

impl Steps {
    fn pooled(&mut self, value: impl Serialize) -> Result<usize> {
        let text = serde_json::to_string(&value).map_err(std::io::Error::from)?;
        Ok(*self.indices.entry(text).or_insert_with_key(|text| {
            self.bytes += text.len();
            self.pool.push(text.clone());
            self.pool.len() - 1
        }))
    }

    fn all_pooled(&mut self, values: &[impl Serialize]) -> Result<Vec<usize>> {
        values.iter().map(|value| self.pooled(value)).collect()
    }

    fn add_event(&mut self, event: &Event, replay: &Replay) {
        if self.describer.hear(event) || matches!(event, Event::Change(..) | Event::Gap) {
            self.fresh.clear();
        }
        if let Event::Write(variable, value) = event
            && !matches!(value, Value::Object(_) | Value::Unknown | Value::Absent)
            && replay
                .current_thread()
                .frames
                .last()
                .is_some_and(|frame| !replay.catalog()[frame.function].library)
            && self.writes.len() < MOST_WRITES
        {
            self.writes.push((*variable, value.clone(), replay.moment()));
        }
        if matches!(event, Event::Change(..) | Event::Write(..) | Event::WriteAt(..)) {
            let acting = ThreadDepth::acting(replay).outside_library(replay);
            let step = replay.frame(acting.thread, acting.depth).and_then(|view| view.frame.step());
            if self.causes.last().is_none_or(|last| last.1 != step) {
                self.causes.push((replay.moment(), step));
            }
        }
    }

    fn add_cursor(
        &mut self,
        replay: &mut Replay,
        names: &Names,
        chosen: Option<&BTreeSet<String>>,
    ) -> Result<()> {
        let mut reads = Reads::default();
        let at = ThreadDepth::acting(replay);
        let mut cursor =
            cursor::describe(replay, &mut reads, &mut self.describer, at, names, &mut self.origins)?;
        if let Some(chosen) = chosen {
            cursor.keep_only(chosen);
        }
        self.sources.extend(cursor.frames.iter().map(|frame| frame.source));
        if let Some(frame) = cursor.frames.first() {
            self.calls.insert(
                CallId { called: frame.called, thread: cursor.thread, depth: frame.depth },
                frame.function,
            );
        }
        let threads = self.pooled(&cursor.threads)?;
        let frames = self.all_pooled(&cursor.frames)?;
        let variables = self.all_pooled(&cursor.variables).and_then(|indices| self.pooled(indices))?;
        self.cursors.push((cursor.moment, cursor.thread.0, cursor.depth, threads, frames, variables));
        let pointers = if chosen.is_none() {
            objects::pointers(&mut Reader::new(replay, &mut reads), at)?
        } else {
            Vec::new()
        };
        let listed = self.all_pooled(&pointers).and_then(|indices| self.pooled(indices))?;
        self.pointers.push(listed);
        let own = cursor.variables.iter().filter_map(|variable| variable.node.id);
        let roots = own.chain(pointers.iter().filter_map(|pointer| pointer.id));
        self.add_objects(&mut Reader::new(replay, &mut reads), roots.collect(), cursor.step)
    }

    fn add_objects(
        &mut self,
        reader: &mut Reader,
        mut pending: VecDeque<ObjectId>,
        step: Step,
    ) -> Result<()> {
        let most = self.fresh.len() + objects::MOST_REACHED;
        while self.fresh.len() < most
            && let Some(id) = pending.pop_front()
        {
            if self.fresh.contains(&id) {
                continue;
            }
            let Some(object) = objects::open(reader, &mut self.describer, id, 0)? else { continue };
            pending.extend(object.parts.iter().filter_map(|part| part.id));
            let parts = self.all_pooled(&object.parts)?;
            let content = Some(self.pooled(json!([object.name, object.size, parts, object.description]))?);
            let history = self.heap.entry(id.0).or_default();
            if history.last().is_none_or(|last| last.1 != content) {
                history.push((step, content));
            }
            self.fresh.insert(id);
            self.shown.insert(id);
        }
        // An older content would be a wrong value.
        for id in self.shown.extract_if(|id| !self.fresh.contains(id)) {
            self.heap.entry(id.0).or_default().push((step, None));
        }
        Ok(())
    }
}
