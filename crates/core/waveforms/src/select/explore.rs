//! Opens objects into their parts. Which parts there are is known only by playing the run.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use wavestep_expressions::{Expression, Key, Level, Names, Reader, Reads, Signal, semantics_of};
use wavestep_model::{ObjectId, Step, ThreadId, Value};
use wavestep_trace::Replay;

use super::{Bounds, Kinds, PathSegment, Selected, Selection, root_name};
use crate::{Observer, Result, StepRange, Tracker};

/// A sampled pass plays up to this many short bursts, spread over the range.
const MOST_BURSTS: u64 = 40;
const BURST_STEPS: u64 = 2_000;

struct Node {
    selected: Selected,
    parent: Option<usize>,
    depth: usize,
    children: Vec<usize>,
    keys: FxHashSet<Key>,
    has_more: bool,
    /// It has been a whole number above zero.
    has_counted: bool,
}

pub struct Explorer<'a> {
    names: &'a Names,
    bounds: Bounds,
    nodes: Vec<Node>,
    /// How many nodes the running tracker has been given.
    told: usize,
    left_out: Vec<String>,
    is_full: bool,
}

impl<'a> Explorer<'a> {
    pub fn new(names: &'a Names, bounds: Bounds) -> Self {
        Self { names, bounds, nodes: Vec::new(), told: 0, left_out: Vec::new(), is_full: false }
    }

    /// Those of its signals so far, in the order in which they were added.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.nodes.iter().map(|node| node.selected.signal.name())
    }

    /// Whether a signal is one of the language's counters, and has stayed at zero.
    pub fn is_idle_counter(&self, node: usize) -> bool {
        let node = &self.nodes[node];
        let counters = &self.names.catalog().dialect.counters;
        !node.has_counted && counters.iter().any(|name| name == node.selected.signal.name())
    }

    /// A plain path gets its whole name. Anything else keeps the text that it was typed as.
    pub fn add_named(&mut self, mut signal: Signal, threads: &BTreeMap<ThreadId, String>) {
        let Some((root, keys)) = signal.expression().as_path() else {
            let path = vec![PathSegment::Name(signal.name().into())];
            return self.add(signal, path, None);
        };
        let (name, mut path) = root_name(root, self.names, threads);
        let mut expression = Expression::of_root(root, name, self.names);
        for key in keys {
            let format_key =
                |value: &Value| Ok(wavestep_expressions::format_plain(value, &self.names.catalog().dialect));
            expression = child(&expression, &key, &mut path, format_key).unwrap_or(expression);
        }
        if !self.nodes.iter().any(|node| node.selected.signal.name() == expression.text()) {
            self.add(Signal::new(expression, self.names), path, None);
        }
    }

    pub fn add(&mut self, signal: Signal, path: Vec<PathSegment>, parent: Option<usize>) {
        if self.nodes.len() >= self.bounds.signals {
            self.is_full = true;
            return;
        }
        let number = self.nodes.len();
        let selected = Selected { signal, path, kinds: Kinds::default(), has_parts: false, largest: 0 };
        let depth = parent.map_or(0, |parent| self.nodes[parent].depth + 1);
        if let Some(parent) = parent {
            self.nodes[parent].children.push(number);
        }
        self.nodes.push(Node {
            selected,
            parent,
            depth,
            children: Vec::new(),
            keys: FxHashSet::default(),
            has_more: false,
            has_counted: false,
        });
    }

    pub fn explore(&mut self, range: &StepRange) -> Result<()> {
        let burst = |start: Step| range.part(start, Step(start.0 + BURST_STEPS).min(range.to));
        let count = (self.bounds.steps_played / BURST_STEPS).clamp(1, MOST_BURSTS) as usize;
        let bursts = (0..count).map(|part| range.part_start(part, count)).chain([range.to]).map(burst);
        let parts = if range.step_count() <= self.bounds.steps_played {
            vec![range.clone()]
        } else {
            bursts.collect()
        };
        for part in parts {
            self.told = 0;
            Tracker::run(self.untold(), &part, self)?;
        }
        Ok(())
    }

    fn untold(&mut self) -> Vec<Signal> {
        let told = std::mem::replace(&mut self.told, self.nodes.len());
        self.nodes[told..].iter().map(|node| node.selected.signal.clone().with_room(0)).collect()
    }

    fn open(&mut self, number: usize, object: &Value, replay: &mut Replay) -> Result<()> {
        let mut reads = Reads::default();
        let mut reader = Reader::new(replay, &mut reads);
        let node = &mut self.nodes[number];
        let size = reader.outline(object)?.map_or(0, |(.., size)| size);
        let width = if node.depth < self.bounds.depth { self.bounds.width } else { 0 };
        node.selected.largest = node.selected.largest.max(size);
        node.has_more |= size > width;
        if node.has_more && node.keys.len() >= width {
            return Ok(());
        }
        let has_properties = reader.outline(object)?.zip(semantics_of(reader.replay.trace())).is_some_and(
            |((type_id, ..), semantics)| semantics.has_properties(type_id, reader.replay.catalog()),
        );
        for part in reader.children(object, 0, width)? {
            let node = &mut self.nodes[number];
            // No path leads to a key that a call makes anew each time.
            let is_temporary = matches!(part.key, Key::Entry(Value::Object(key)) if key.is_temporary());
            if is_temporary || node.keys.contains(&part.key) {
                continue;
            }
            if node.keys.len() >= width {
                node.has_more = true;
                break;
            }
            let mut path = node.selected.path.clone();
            let expression =
                child(
                    node.selected.signal.expression(),
                    &part.key,
                    &mut path,
                    |key| Ok(reader.format(key)?),
                )?;
            let expression = if has_properties { expression.in_language(reader.replay) } else { expression };
            node.keys.insert(part.key);
            let signal = node.selected.signal.part(expression, self.names);
            self.add(signal, path, Some(number));
        }
        Ok(())
    }

    pub fn finish(mut self, mut kept: Vec<bool>) -> Selection {
        let mut pending: Vec<usize> =
            (0..self.nodes.len()).rev().filter(|&node| self.nodes[node].parent.is_none()).collect();
        let mut signals = Vec::new();
        let mut seen = FxHashSet::default();
        while let Some(number) = pending.pop() {
            let node = &self.nodes[number];
            kept[number] |= node.parent.is_some_and(|parent| kept[parent]);
            pending.extend(node.children.iter().rev());
            let name = node.selected.signal.name();
            let is_shown_in_part = node.children.iter().any(|&child| kept[child]);
            if node.has_more && (kept[number] || is_shown_in_part) {
                self.left_out.push(match node.keys.len() {
                    0 => format!("what is inside {name}"),
                    shown if node.selected.largest > shown => {
                        format!("{name} after the first {shown} of {}", node.selected.largest)
                    }
                    shown => format!("{name} after the first {shown} keys"),
                });
            }
            if kept[number] && seen.insert(name) {
                signals.push(Selected { has_parts: !node.children.is_empty(), ..node.selected.clone() });
            }
        }
        self.left_out.splice(
            ..0,
            self.is_full.then(|| format!("all signals after the first {}", self.bounds.signals)),
        );
        Selection { signals, left_out: self.left_out }
    }
}

fn child(
    parent: &Expression,
    key: &Key,
    path: &mut Vec<PathSegment>,
    format_key: impl FnOnce(&Value) -> Result<String>,
) -> Result<Expression> {
    let part = match key {
        Key::Field(name) => PathSegment::Name(wavestep_model::text::harmless(name).into()),
        Key::Index(index) => PathSegment::Subscript(index.to_string()),
        // A whole number is typed without its `.0`.
        Key::Entry(key) => PathSegment::Subscript(
            format_key(key).map(|text| text.strip_suffix(".0").unwrap_or(&text).into())?,
        ),
    };
    let text = match &part {
        PathSegment::Name(name) => format!("{}.{name}", parent.text()),
        PathSegment::Subscript(subscript) => format!("{}[{subscript}]", parent.text()),
    };
    path.push(part);
    Ok(parent.child(key, text))
}

impl Observer for Explorer<'_> {
    fn change(&mut self, _: Step, signal: usize, level: &Level, replay: &mut Replay) -> Result<()> {
        self.nodes[signal].selected.kinds.add(level, replay);
        self.nodes[signal].has_counted |= matches!(level, Level::Plain(Value::Int(1..) | Value::Long(1..)));
        if let Level::Object(id, _) = level { self.open(signal, &Value::Object(*id), replay) } else { Ok(()) }
    }

    fn stir(&mut self, signal: usize, object: ObjectId, replay: &mut Replay) -> Result<()> {
        self.open(signal, &Value::Object(object), replay)
    }

    fn step(&mut self, _: Step, _: &mut Replay) -> Result<Vec<Signal>> {
        Ok(self.untold())
    }
}
