//! Opens objects into their parts. Which parts there are is known only by playing the run.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use wavestep_expressions::{Expression, Key, Level, Names, Reader, Reads, Root, Signal, semantics_of};
use wavestep_model::{ObjectId, Step, ThreadId, Value};
use wavestep_trace::Replay;

use super::{Bounds, Kinds, PathSegment, Selected, Selection, root_name};
use crate::{Observer, Result, StepRange, Tracker};

/// Nodes are numbered as they are found, so a part comes after its parent.
pub struct Node {
    pub selected: Selected,
    pub parent: Option<usize>,
    pub depth: usize,
    pub children: Vec<usize>,
    keys: FxHashSet<Key>,
    has_more: bool,
    /// It has held a value, though perhaps an unknown one.
    pub has_had_value: bool,
    /// It has been a whole number above zero.
    has_counted: bool,
}

pub struct Explorer<'a> {
    names: &'a Names,
    bounds: Bounds,
    pub nodes: Vec<Node>,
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

    pub fn add_variable(&mut self, root: Root, threads: &BTreeMap<ThreadId, String>, replay: &Replay) {
        let (name, path) = root_name(root, self.names, threads);
        let mut expression = Expression::of_root(root, name, self.names);
        if semantics_of(replay.trace())
            .is_some_and(|own| own.is_property(root.variable, self.names.catalog()))
        {
            expression = expression.in_language(replay);
        }
        self.add(Signal::new(expression, self.names), path, None);
    }

    fn add(&mut self, signal: Signal, path: Vec<PathSegment>, parent: Option<usize>) {
        if self.nodes.len() >= self.bounds.signals {
            self.is_full = true;
            return;
        }
        let number = self.nodes.len();
        let selected = Selected {
            signal,
            path,
            kinds: Kinds::default(),
            has_parts: false,
            largest: 0,
            changes_in_place: false,
        };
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
            has_had_value: false,
            has_counted: false,
        });
    }

    pub fn explore(&mut self, range: &StepRange) -> Result<()> {
        for part in range.samples(self.bounds.steps_played, None) {
            Tracker::run(self.restart(), &part, self)?;
        }
        Ok(())
    }

    /// All its signals so far, for a new tracker.
    pub fn restart(&mut self) -> Vec<Signal> {
        self.told = 0;
        self.untold()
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
        for part in reader.children(object, 0, width)? {
            let node = &mut self.nodes[number];
            if node.keys.len() >= width && !node.keys.contains(&part.key) {
                node.has_more = true;
                break;
            }
            self.add_part(number, object, part.key, &mut reader)?;
        }
        Ok(())
    }

    /// Gives a part of a node's object a node of its own, unless it has one.
    pub fn add_part(&mut self, number: usize, object: &Value, key: Key, reader: &mut Reader) -> Result<()> {
        let node = &mut self.nodes[number];
        // No path leads to a key that a call makes anew each time.
        let is_temporary = matches!(key, Key::Entry(Value::Object(key)) if key.is_temporary());
        if is_temporary || node.keys.contains(&key) {
            return Ok(());
        }
        let has_properties = reader.outline(object)?.zip(semantics_of(reader.replay.trace())).is_some_and(
            |((type_id, ..), semantics)| semantics.has_properties(type_id, reader.replay.catalog()),
        );
        let mut path = node.selected.path.clone();
        let expression =
            child(node.selected.signal.expression(), &key, &mut path, |key| Ok(reader.format(key)?))?;
        let expression = if has_properties { expression.in_language(reader.replay) } else { expression };
        node.keys.insert(key);
        let signal = node.selected.signal.part(expression, self.names);
        self.add(signal, path, Some(number));
        Ok(())
    }

    /// The nodes that are no part of another, in the order in which they were added.
    pub fn roots(&self) -> Vec<usize> {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].parent.is_none()).collect()
    }

    /// The kept nodes, with all their parts.
    pub fn finish(self, mut kept: Vec<bool>) -> Selection {
        for (number, node) in self.nodes.iter().enumerate() {
            kept[number] |= node.parent.is_some_and(|parent| kept[parent]);
        }
        let roots = self.roots();
        self.list(&roots, &kept)
    }

    /// Just the kept nodes, in the order of their roots.
    pub fn list(mut self, roots: &[usize], kept: &[bool]) -> Selection {
        let mut pending: Vec<usize> = roots.iter().rev().copied().collect();
        let mut signals = Vec::new();
        let mut seen = FxHashSet::default();
        while let Some(number) = pending.pop() {
            let node = &self.nodes[number];
            pending.extend(node.children.iter().rev());
            let name = node.selected.signal.name();
            let has_parts = node.children.iter().any(|&child| kept[child]);
            let is_cut = node.children.iter().any(|&child| !kept[child]);
            if kept[number] && has_parts && (is_cut || node.children.len() > self.bounds.width) {
                self.left_out.push(format!("the rest of {name}"));
            } else if node.has_more && (kept[number] || has_parts) {
                self.left_out.push(match node.keys.len() {
                    _ if !has_parts => format!("what is inside {name}"),
                    shown if node.selected.largest > shown => {
                        format!("{name} after the first {shown} of {}", node.selected.largest)
                    }
                    shown => format!("{name} after the first {shown} keys"),
                });
            }
            if kept[number] && seen.insert(name) {
                signals.push(Selected { has_parts, ..node.selected.clone() });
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
        self.nodes[signal].has_had_value |= !matches!(level, Level::Unassigned | Level::NotRunning);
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
