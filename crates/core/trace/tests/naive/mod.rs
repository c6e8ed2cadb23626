//! A synthetic target with two threads, and a naive model of it that keeps every state whole.

mod links;
mod state;

use std::collections::BTreeMap;
use std::fmt::Write;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use wavestep_model::*;
use wavestep_trace::{ClockReading, Recorder, Suspended};

use self::state::Frame;
pub use self::state::State;

/// Puts some objects in one shard and some in different ones.
const ID_STRIDE: u64 = 67_001;

const LOCALS: u32 = 3;
const GLOBALS: u32 = 2;
const RECORD: TypeId = TypeId(0);
const LIST: TypeId = TypeId(1);
const MAP: TypeId = TypeId(2);

pub struct Target {
    random: TestRng,
    pub state: State,
    thread: ThreadId,
    threads_started: u32,
    objects_made: u64,
    /// Each function's variables, scopes and sites. More are declared as the run goes.
    functions: Vec<(Vec<VariableId>, Vec<ScopeId>, Vec<SiteId>)>,
    globals: Vec<VariableId>,
    /// How many cells a new collection may have.
    pub largest: usize,
    pub has_gaps: bool,
    /// Every event so far. The index of a write to an object is left as 0.
    pub events: Vec<Event>,
    /// Every reading of the clock that was not before an earlier one.
    pub clock: Vec<ClockReading>,
    suspended: Vec<(Suspended, Frame)>,
}

impl Target {
    pub fn new(seed: u64, recorder: &mut Recorder) -> Self {
        recorder.declare_source(Source::embedded("synthetic", "text"));
        for shape in [Shape::Record, Shape::List, Shape::Map] {
            recorder.declare_type(Type { shape, ..Type::default() });
        }
        let global = |n| Variable {
            name: format!("g{n}"),
            owner: Owner::Global("".into()),
            line: 1,
            type_name: "".into(),
        };
        let mut target = Self {
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)),
            state: State::default(),
            thread: MAIN_THREAD,
            threads_started: 1,
            objects_made: 0,
            functions: Vec::new(),
            globals: (0..GLOBALS).map(|n| recorder.declare_variable(global(n))).collect(),
            largest: 5,
            has_gaps: true,
            events: Vec::new(),
            clock: Vec::new(),
            suspended: Vec::new(),
        };
        target.state.threads.insert(MAIN_THREAD, ("main".into(), Vec::new()));
        target.declare_function(recorder);
        target
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.random.next_u64() % bound as u64) as usize
    }

    fn declare_function(&mut self, recorder: &mut Recorder) {
        let function = recorder.declare_function(Function::default());
        let mut variables = Vec::new();
        let mut scopes = Vec::new();
        let mut sites = Vec::new();
        for block in 0..LOCALS {
            let owner = Owner::Local(function);
            let variable = recorder.declare_variable(Variable {
                name: format!("v{block}"),
                owner,
                line: 1,
                type_name: "".into(),
            });
            let scope =
                Some(recorder.declare_scope(Scope { variable, block, outer: scopes.last().copied() }));
            sites
                .extend((0..15).map(|line| recorder.declare_site(Site { function, line, column: 1, scope })));
            variables.push(variable);
            scopes.extend(scope);
        }
        self.functions.push((variables, scopes, sites));
    }

    fn value(&mut self) -> Value {
        let bits = self.random.next_u64() >> self.below(64);
        let mut text = String::new();
        write!(text, "é{}", bits % 40).unwrap();
        match self.below(14) {
            0 => Value::Null,
            1 => Value::Unknown,
            2 => Value::Bool(bits.is_multiple_of(2)),
            3 => Value::Int(bits as i32),
            4 => Value::Long((bits as i64).wrapping_neg()),
            5 => Value::Float(f32::from_bits(bits as u32)),
            6 => Value::Double(f64::from_bits(bits)),
            7 => Value::Double(
                [-0.0, f64::NAN, -9.3e18, 2f64.powi(51), -(bits as f64), bits as f64][self.below(6)],
            ),
            8 => Value::Char(bits as u32),
            9 => Value::Text(text.into()),
            10 => Value::Decimal("1.50".into()),
            11 => Value::Symbol(text.into()),
            _ => Value::Object(ObjectId(bits % (self.objects_made + 1) * ID_STRIDE)),
        }
    }

    fn frames(&mut self) -> &mut Vec<Frame> {
        &mut self.state.threads.get_mut(&self.thread).unwrap().1
    }

    /// Reports one event. Returns whether it was a step.
    pub fn act(&mut self, recorder: &mut Recorder) -> bool {
        let event = loop {
            let event = match self.below(12) {
                0..=4 => self.control(recorder),
                5..=8 => self.change(recorder),
                9 => self.link(recorder),
                10 => self.read(recorder),
                _ => self.rare(recorder),
            };
            if let Some(event) = event {
                break event;
            }
        };
        self.events.push(event);
        assert_eq!(recorder.moment().0, self.events.len() as u64);
        matches!(self.events.last(), Some(Event::Step(_)))
    }

    fn control(&mut self, recorder: &mut Recorder) -> Option<Event> {
        let value = self.value();
        let depth = self.frames().len();
        let pick = self.below(1000);
        let cell = Cell { value: value.clone(), written: Moment(recorder.moment().0 + 1) };
        let choice = if depth == 0 { 0 } else { self.below(16) };
        if choice <= 1 && depth < 6 {
            let function = FunctionId((pick % self.functions.len()) as u32);
            self.frames().push(Frame {
                function,
                site: None,
                scope: None,
                step: None,
                first_called: cell.written,
                link: None,
                locals: BTreeMap::new(),
            });
            recorder.call(function);
            return Some(Event::Call(function));
        }
        let at = if choice == 4 { pick % depth } else { depth - 1 };
        let function = self.frames()[at].function;
        let (variables, scopes, sites) = &self.functions[function.index()];
        let variable = variables[pick % 3];
        let scope = scopes.get(pick % 4).copied();
        let site = sites[pick % 45];
        let frame = &mut self.frames()[at];
        Some(match choice {
            0..=2 => {
                self.frames().pop();
                recorder.ret(value.datum());
                Event::Return(value)
            }
            3 => {
                self.frames().pop();
                recorder.unwind();
                Event::Unwind
            }
            4 => {
                frame.locals.insert(variable, cell);
                recorder.write_at(at + 1, variable, value.datum());
                Event::WriteAt(at as u32 + 1, variable, value)
            }
            5..=7 => {
                frame.locals.insert(variable, cell);
                recorder.write(variable, value.datum());
                Event::Write(variable, value)
            }
            8 => {
                let global = self.globals[pick % 2];
                self.state.globals.insert(global, cell);
                recorder.write(global, value.datum());
                Event::Write(global, value)
            }
            9 => {
                frame.scope = scope;
                recorder.scope(scope);
                Event::Scope(scope)
            }
            10 => {
                frame.site = Some(site);
                frame.scope = recorder.catalog()[site].scope;
                recorder.at(site);
                Event::At(site)
            }
            _ => {
                frame.site = Some(site);
                frame.scope = recorder.catalog()[site].scope;
                frame.step = Some(Step(recorder.steps()));
                recorder.step(site);
                Event::Step(site)
            }
        })
    }

    fn snapshot(&mut self, id: ObjectId, recorder: &mut Recorder) -> Event {
        let written = Moment(recorder.moment().0 + 1);
        let type_id = [RECORD, LIST, MAP][id.0 as usize % 3];
        let count = if type_id == RECORD { 3 } else { self.below(self.largest) / 2 * 2 };
        let old = self.state.objects.remove(&id).flatten().map(|(_, cells)| cells).unwrap_or_default();
        let cells = (0..count).map(|index| {
            let value =
                if type_id == MAP && index % 2 == 0 { Value::Int(index as i32) } else { self.value() };
            let entry = || old.chunks(2).find(|entry| entry[0].value == Value::Int(index as i32 / 2 * 2));
            let before = if type_id == MAP { entry().map(|entry| &entry[index % 2]) } else { old.get(index) };
            before.filter(|old| old.value == value).cloned().unwrap_or(Cell { value, written })
        });
        let cells: Vec<Cell> = cells.collect();
        let values = cells.iter().map(|cell| cell.value.datum());
        // A reveal just after a step is taken in with it, which a test of its own covers.
        let revealed = self.below(4) == 0 && !matches!(self.events.last(), Some(Event::Step(_)));
        if revealed {
            recorder.reveal(id, type_id, values)
        } else {
            recorder.snapshot(id, type_id, values)
        }
        self.state.objects.insert(id, Some((type_id, cells)));
        Event::Change(id, if revealed { ChangeKind::Reveal } else { ChangeKind::Snapshot })
    }

    fn change(&mut self, recorder: &mut Recorder) -> Option<Event> {
        if self.state.objects.len() < 5 {
            self.objects_made += 1;
            return Some(self.snapshot(ObjectId(self.objects_made * ID_STRIDE), recorder));
        }
        let position = self.below(5);
        let pick = self.below(1 << 30);
        let choice = self.below(300);
        let id = *self.state.objects.keys().nth(position).unwrap();
        let value = self.value();
        let written = Moment(recorder.moment().0 + 1);
        let cell = Cell { value: value.clone(), written };
        let key = Value::Int((pick % self.largest.max(40)) as i32 / 2 * 2);
        let Some((type_id, cells)) = self.state.objects.get_mut(&id).unwrap() else {
            if choice < 100 {
                recorder.set(id, 0, value.datum());
                return Some(Event::Change(id, ChangeKind::Unknown));
            }
            return Some(self.snapshot(id, recorder));
        };
        let entry = cells.chunks(2).position(|entry| entry[0].value == key).map(|entry| entry * 2);
        // The ends are where stacks and queues work.
        let index = [0, cells.len().saturating_sub(1), pick % cells.len().max(1)][choice % 3];
        let kind = match (choice, *type_id) {
            (0, _) => {
                self.state.objects.remove(&id);
                recorder.forget(id);
                return None;
            }
            (1, _) => return Some(self.snapshot(id, recorder)),
            (2, _) => {
                self.state.objects.insert(id, None);
                recorder.unknown(id);
                ChangeKind::Unknown
            }
            (3, LIST | MAP) => {
                cells.clear();
                recorder.clear(id);
                ChangeKind::Clear
            }
            (..150, MAP) => {
                recorder.put(id, key.datum(), value.datum());
                match entry {
                    Some(entry) => cells[entry + 1] = cell,
                    None => cells.extend([Cell { value: key, written }, cell]),
                }
                if entry.is_some() { ChangeKind::Write(0) } else { ChangeKind::Insert }
            }
            (_, MAP) => {
                entry.map(|entry| cells.drain(entry..entry + 2));
                recorder.delete(id, key.datum());
                ChangeKind::Remove
            }
            (..110, LIST) => {
                let index = (index + choice % 2).min(cells.len());
                cells.insert(index, cell);
                recorder.insert(id, index, value.datum());
                ChangeKind::Insert
            }
            _ if cells.is_empty() => return None,
            (..200, LIST) => {
                cells.remove(index);
                recorder.remove(id, index);
                ChangeKind::Remove
            }
            _ => {
                cells[index] = cell;
                recorder.set(id, index, value.datum());
                ChangeKind::Write(0)
            }
        };
        Some(Event::Change(id, kind))
    }

    fn switch(&mut self, recorder: &mut Recorder) -> Event {
        let other = self.state.threads.keys().copied().find(|&id| id != self.thread);
        self.thread = other.unwrap_or_else(|| {
            self.threads_started += 1;
            ThreadId(self.threads_started)
        });
        self.state.threads.entry(self.thread).or_insert((format!("thread-{}", self.thread.0), Vec::new()));
        recorder.switch(self.thread);
        Event::Switch(self.thread)
    }

    fn rare(&mut self, recorder: &mut Recorder) -> Option<Event> {
        let value = self.value();
        let now = recorder.moment();
        let name = ArcStr::from(format!("名{}", now.0));
        Some(match self.below(20) {
            0 => {
                recorder.throw(value.datum());
                Event::Throw(value)
            }
            1 => {
                recorder.catch(value.datum());
                Event::Catch(value)
            }
            2 => {
                recorder.uncaught(now);
                Event::Uncaught(now)
            }
            3 if self.has_gaps && self.below(4) == 0 => {
                let frames = self.state.threads.values_mut().flat_map(|(_, frames)| frames);
                let frames = frames.chain(self.suspended.iter_mut().map(|(_, frame)| frame));
                for cell in
                    frames.flat_map(|frame| frame.locals.values_mut()).chain(self.state.globals.values_mut())
                {
                    *cell = Cell { value: Value::Unknown, written: Moment(now.0 + 1) };
                }
                self.state.objects.values_mut().for_each(|object| *object = None);
                self.state.locks.clear();
                self.state.thread_states.clear();
                recorder.gap();
                Event::Gap
            }
            4 => {
                let stream = [Stream::Stdout, Stream::Stderr][self.below(2)];
                recorder.output(stream, &name);
                Event::Output(stream, name)
            }
            5 => {
                recorder.debugger();
                Event::Debugger
            }
            6 => {
                recorder.editing(now.0.is_multiple_of(2));
                Event::Editing(now.0.is_multiple_of(2))
            }
            7 => {
                self.state.threads.get_mut(&self.thread).unwrap().0 = name.to_string();
                recorder.name_thread(&name);
                Event::ThreadNamed(name)
            }
            8 if self.thread != MAIN_THREAD => {
                self.state.threads.remove(&self.thread);
                self.state.starts.remove(&self.thread);
                self.state.thread_states.remove(&self.thread);
                recorder.end_thread();
                self.events.push(Event::ThreadEnd);
                self.switch(recorder)
            }
            9 => {
                recorder.span_start(&name);
                Event::SpanStart(name)
            }
            10 => {
                let outcome = [Outcome::Pass, Outcome::Fail, Outcome::Skipped][self.below(3)];
                recorder.span_end(&name, outcome, Some(now));
                Event::SpanEnd(name, outcome, now)
            }
            11 if self.functions.len() < 50 => {
                self.declare_function(recorder);
                return None;
            }
            12 => {
                let actual = self.value();
                recorder.mismatch(&name, value.datum(), actual.datum());
                Event::Mismatch(Box::new(Mismatch { span: name, expected: value, actual }))
            }
            _ => self.switch(recorder),
        })
    }
}
