//! Finds which variables and objects change in a range, and how near to a step of interest.
//! What a static initialiser does is no change: it only sets up constants.

use rustc_hash::FxHashMap;
use wavestep_expressions::{Reader, Reads, Root};
use wavestep_model::{
    Catalog, ChangeKind, Event, FunctionId, MAIN_THREAD, Moment, ObjectId, Owner, Step, TOP_LEVEL, ThreadId,
    Value, VariableId,
};
use wavestep_trace::Replay;

use crate::{Result, StepRange};

const MOST_CELLS_NOTED: usize = 8;
const MOST_PARTS_SEARCHED: usize = 64;

/// How far a step is from the step of interest. Every earlier step is nearer than any later one, since only an
/// earlier one can be a cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Before(u64),
    After(u64),
    /// Nothing has happened, or there is no step of interest.
    #[default]
    Far,
}

impl Distance {
    pub fn of(step: Step, focus: Option<Step>) -> Self {
        match focus {
            Some(focus) if step <= focus => Self::Before(focus.0 - step.0),
            Some(focus) => Self::After(step.0 - focus.0),
            None => Self::Far,
        }
    }
}

#[derive(Clone, Default)]
pub struct VariableActivity {
    /// How often it got another value than its last, in any call.
    pub changes: u64,
    /// Those, and the writes to a local of the value that it had before.
    pub writes: u64,
    /// That of the nearest of these writes.
    pub distance: Distance,
    /// Whether it is written before its function's first step.
    pub is_parameter: bool,
    /// Its last known value.
    pub value: Value,
}

#[derive(Default)]
pub struct ObjectActivity {
    /// Whether a part was written, added or removed. Otherwise it was only made, or given anew as a whole.
    pub is_edited: bool,
    /// The first few cells to be written, by index.
    pub cells: Vec<usize>,
}

#[derive(Default)]
pub struct Survey {
    pub variables: FxHashMap<Root, VariableActivity>,
    pub objects: FxHashMap<ObjectId, ObjectActivity>,
    /// The steps that each function took as a thread's outermost, with all that it called.
    pub outermost: FxHashMap<(ThreadId, FunctionId), u64>,
    /// Whether some steps were not played.
    is_sampled: bool,
    focus: Option<Step>,
    /// For each thread that is in a static initialiser, the depth of the outermost.
    initializing: FxHashMap<ThreadId, usize>,
}

fn root_of(variable: VariableId, thread: ThreadId, catalog: &Catalog) -> Root {
    let is_global = matches!(catalog[variable].owner, Owner::Global(_));
    Root { thread: if is_global { MAIN_THREAD } else { thread }, variable }
}

fn is_initializer(function: FunctionId, catalog: &Catalog) -> bool {
    catalog.dialect.static_initializer.as_ref().is_some_and(|end| catalog[function].name.ends_with(end))
}

fn is_known(value: &Value) -> bool {
    !matches!(value, Value::Absent | Value::Unknown)
}

impl Survey {
    pub fn take(range: &StepRange, most_steps: u64, focus: Option<Step>) -> Result<Self> {
        let mut survey = Self { focus, is_sampled: range.step_count() > most_steps, ..Self::default() };
        let mut replay = Replay::new(range.trace.clone());
        for part in range.samples(most_steps, focus) {
            replay.seek_step(part.from)?;
            survey.enter(&replay);
            if part.from.0 == 0 && range.trace.cut().is_some() {
                survey.add_locals(&replay);
            }
            while replay.step() < Some(part.to)
                && let Some(event) = replay.advance()?
            {
                range.check_interrupt()?;
                survey.hear(event, &replay);
            }
        }
        if survey.is_sampled {
            survey.add_summaries(range)?;
        }
        Ok(survey)
    }

    /// Takes in the state at the start of a sample. A global may have changed since the last one.
    fn enter(&mut self, replay: &Replay) {
        let catalog = replay.catalog();
        let distance = Distance::of(replay.step().unwrap_or_default(), self.focus);
        for &variable in catalog.globals() {
            let value = &replay.global(variable).value;
            if is_known(value) {
                let activity = self.variables.entry(Root { thread: MAIN_THREAD, variable }).or_default();
                if is_known(&activity.value) && activity.value != *value && self.initializing.is_empty() {
                    activity.note(value.clone(), distance);
                }
                activity.value = value.clone();
            }
        }
        self.initializing.clear();
        for thread in replay.threads() {
            if let Some(index) =
                thread.frames.iter().position(|frame| is_initializer(frame.function, catalog))
            {
                self.initializing.insert(thread.id, index + 1);
            }
        }
    }

    /// The calls that are under way where a recording was cut get their values there.
    fn add_locals(&mut self, replay: &Replay) {
        for thread in replay.threads() {
            for view in (1..=thread.frames.len()).filter_map(|depth| replay.frame(thread.id, depth)) {
                for (variable, cell) in view.assigned() {
                    let activity = self.variables.entry(Root { thread: thread.id, variable }).or_default();
                    activity.note(cell.value.clone(), Distance::of(Step(0), self.focus));
                }
            }
        }
    }

    fn hear(&mut self, event: Event, replay: &Replay) {
        let thread = replay.current_thread();
        if self.initializing.get(&thread.id).is_some_and(|&depth| thread.frames.len() < depth) {
            self.initializing.remove(&thread.id);
        }
        let is_initializing = self.initializing.contains_key(&thread.id);
        match event {
            Event::Call(function) if !is_initializing && is_initializer(function, replay.catalog()) => {
                self.initializing.insert(thread.id, thread.frames.len());
            }
            Event::Write(variable, value) | Event::WriteAt(_, variable, value) if is_known(&value) => {
                self.write(variable, value, is_initializing, replay);
            }
            Event::Step(_) if !is_initializing => {
                if let Some(frame) =
                    thread.frames.iter().find(|frame| !replay.catalog()[frame.function].library)
                {
                    *self.outermost.entry((thread.id, frame.function)).or_default() += 1;
                }
            }
            Event::Change(_, ChangeKind::Reveal | ChangeKind::Unknown) => {}
            Event::Change(object, kind) if !is_initializing => {
                let activity = self.objects.entry(object).or_default();
                activity.is_edited |= kind != ChangeKind::Snapshot;
                if let ChangeKind::Write(index) = kind
                    && activity.cells.len() < MOST_CELLS_NOTED
                    && !activity.cells.contains(&index)
                {
                    activity.cells.push(index);
                }
            }
            _ => {}
        }
    }

    fn write(&mut self, variable: VariableId, value: Value, is_initializing: bool, replay: &Replay) {
        let catalog = replay.catalog();
        let thread = replay.current_thread();
        let distance = Distance::of(replay.step().unwrap_or_default(), self.focus);
        let root = root_of(variable, thread.id, catalog);
        let Owner::Global(namespace) = &catalog[variable].owner else {
            if !is_initializing {
                let activity = self.variables.entry(root).or_default();
                activity.is_parameter |= thread.frames.last().is_some_and(|frame| frame.site.is_none());
                activity.note(value, distance);
            }
            return;
        };
        let activity = self.variables.entry(root).or_default();
        let is_change = if is_known(&activity.value) {
            activity.value != value
        } else {
            // A class's globals are given as it loads, but a script's are its work.
            let is_in_script =
                thread.frames.last().is_some_and(|frame| catalog[frame.function].name == TOP_LEVEL);
            let is_script_variable = namespace.is_empty() || is_in_script;
            is_script_variable && !catalog[variable].is_named_as_constant()
        };
        if is_change && !is_initializing {
            activity.note(value, distance);
        } else {
            activity.value = value;
        }
    }

    /// Adds the variables that only the steps between the samples change.
    fn add_summaries(&mut self, range: &StepRange) -> Result<()> {
        let trace = &range.trace;
        let catalog = trace.catalog();
        let mut chunks_writing = FxHashMap::<Root, (u64, Distance)>::default();
        for chunk in trace.chunk_of_step(range.from)..=trace.chunk_of_step(range.to) {
            let distance = Distance::of(trace.chunk(chunk).first_step, self.focus);
            for thread in &trace.summary(chunk)?.threads {
                for &variable in &thread.written {
                    let (count, nearest) =
                        chunks_writing.entry(root_of(variable, thread.id, catalog)).or_default();
                    *count += 1;
                    *nearest = distance.min(*nearest);
                }
            }
        }
        for (root, (count, distance)) in chunks_writing {
            let changes = match catalog[root.variable].owner {
                Owner::Local(function) if is_initializer(function, catalog) => 0,
                Owner::Local(_) => count,
                // The first write gives it its first value.
                Owner::Global(_) => count - 1,
            };
            let activity = self.variables.entry(root).or_default();
            if activity.writes == 0 && changes > 0 {
                *activity = VariableActivity { changes, writes: changes, distance, ..Default::default() };
            }
        }
        Ok(())
    }

    /// Whether a value is an object that may change in the range, or leads to one in up to `depth` steps.
    /// `since` is when the variable got this value.
    pub fn leads_to_change(
        &self,
        value: &Value,
        since: Moment,
        depth: usize,
        replay: &mut Replay,
    ) -> Result<bool> {
        let Value::Object(id) = value else { return Ok(false) };
        if self.objects.contains_key(id) {
            return Ok(true);
        }
        if depth == 0 {
            return Ok(false);
        }
        for part in Reader::new(replay, &mut Reads::default()).children(value, 0, MOST_PARTS_SEARCHED)? {
            let may_be_missed = self.is_sampled && part.cell.written > since;
            if may_be_missed || self.leads_to_change(&part.cell.value, since, depth - 1, replay)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl VariableActivity {
    fn note(&mut self, value: Value, distance: Distance) {
        self.changes += u64::from(self.value != value);
        self.writes += 1;
        self.distance = self.distance.min(distance);
        self.value = value;
    }
}
