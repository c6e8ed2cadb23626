//! Turns what is seen at one stop after another into a recording, by writing the differences.
//! Invariant: a value that was not read again is unknown, unless the target knows that it cannot change.

mod objects;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_engine::Notices;
use wavestep_model::{FunctionId, ObjectId, SiteId, ThreadId, Value, VariableId};
use wavestep_trace::Recorder;

pub use self::objects::{ObjectSnapshot, UnchangedObjects};
use crate::declarations::Interners;

/// A frame as it is at a stop.
#[derive(Clone, Debug)]
pub struct FrameSnapshot {
    pub site: SiteId,
    /// Where it is in its function. While that stays the same, so does the call that it is making.
    pub position: u64,
    pub values: Locals,
}

/// What is known of a frame's variables.
#[derive(Clone, Debug)]
pub enum Locals {
    Read(Vec<(VariableId, Value)>),
    /// The frame has not run, and nothing else can assign its variables.
    Unchanged,
    Unread,
}

/// Where a thread's innermost frame has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    /// No step follows.
    Midway,
    /// A step at its site follows.
    Step,
    /// The same, and it is a new call even if the last was of the same function from the same place.
    NewCall,
}

struct WrittenFrame {
    function: FunctionId,
    position: u64,
    line: u32,
    values: Vec<(VariableId, Value)>,
}

struct ThreadState {
    id: ThreadId,
    name: String,
    frames: Vec<WrittenFrame>,
}

/// One thread at one of a recording's steps, or at a throw.
pub struct ThreadSnapshot<'a> {
    pub key: u64,
    pub name: &'a str,
    /// Outermost first.
    pub frames: &'a [FrameSnapshot],
    pub kind: StopKind,
    /// None if they were not read.
    pub globals: Option<Vec<(VariableId, Value)>>,
}

/// Keeps what it last wrote of each thread and object, so that it can write only what has changed.
pub struct SnapshotWriter {
    pub recorder: Recorder,
    pub(crate) interners: Interners,
    /// By the target's own number for each thread.
    threads: FxHashMap<u64, ThreadState>,
    threads_made: u32,
    globals: Vec<(VariableId, Value)>,
    objects: FxHashMap<ObjectId, ObjectSnapshot>,
    notices: Notices,
    told: FxHashSet<String>,
}

impl SnapshotWriter {
    pub fn new(mut recorder: Recorder, notices: Notices) -> Self {
        recorder.keep_time();
        Self {
            recorder,
            interners: Interners::default(),
            threads: FxHashMap::default(),
            threads_made: 0,
            globals: Vec::new(),
            objects: FxHashMap::default(),
            notices,
            told: FxHashSet::default(),
        }
    }

    /// Tells the user something, once.
    pub fn notice(&mut self, text: String) {
        if self.told.insert(text.clone()) {
            self.notices.show(&text);
        }
    }

    /// The program runs on unseen.
    pub fn gap(&mut self) {
        if self.threads_made > 0 {
            self.recorder.gap();
        }
        for frame in self.threads.values_mut().flat_map(|state| &mut state.frames) {
            frame.values.clear();
        }
        self.globals.clear();
        self.objects.clear();
    }

    /// The program has ended after its last recorded step, and what it did from there was not seen.
    pub fn end_of_steps(&mut self) {
        let catalog = self.recorder.catalog();
        let is_closing = |state: &ThreadState| match &state.frames[..] {
            [only] => catalog.source_of(only.function).line(only.line).is_some_and(|text| text.trim() == "}"),
            frames => frames.is_empty(),
        };
        // The brace that ends a thread's outermost function changes nothing.
        if !self.threads.values().all(is_closing) {
            self.gap();
        }
    }

    /// The program has ended some time after its last stop, so the calls of that stop are over.
    pub fn end_of_stops(&mut self) {
        let mut keys = self.keys();
        keys.sort_by_key(|key| std::cmp::Reverse(self.threads[key].id));
        for key in keys {
            let name = self.threads[&key].name.clone();
            self.frames(key, &name, &[], StopKind::Midway);
        }
    }

    /// The target's number for a thread of the recording.
    pub fn key_of(&self, thread: ThreadId) -> Option<u64> {
        self.threads.iter().find(|(_, state)| state.id == thread).map(|(key, _)| *key)
    }

    /// The recording's number for a thread of the target's.
    pub fn thread_of(&self, key: u64) -> Option<ThreadId> {
        self.threads.get(&key).map(|state| state.id)
    }

    pub fn keys(&self) -> Vec<u64> {
        let mut keys: Vec<u64> = self.threads.keys().copied().collect();
        keys.sort_unstable();
        keys
    }

    /// The function and position of each of a thread's frames, outermost first.
    pub fn stack(&self, key: u64) -> Vec<(FunctionId, u64)> {
        let frames = self.threads.get(&key).map_or(&[][..], |state| &state.frames);
        frames.iter().map(|frame| (frame.function, frame.position)).collect()
    }

    /// How many of a thread's frames are the same calls as the outer ones of this stack.
    pub fn kept(&self, key: u64, stack: impl IntoIterator<Item = (FunctionId, u64)>) -> usize {
        let mut kept = 0;
        for ((old_function, old_position), (function, position)) in self.stack(key).into_iter().zip(stack) {
            if function != old_function {
                break;
            }
            kept += 1;
            // A frame that has moved is making another call than it was.
            if position != old_position {
                break;
            }
        }
        kept
    }

    /// Makes a thread the current one.
    pub fn enter(&mut self, key: u64, name: &str) {
        let state = self.threads.entry(key).or_insert_with(|| {
            self.threads_made += 1;
            ThreadState { id: ThreadId(self.threads_made - 1), name: String::new(), frames: Vec::new() }
        });
        self.recorder.switch(state.id);
        if state.name != name {
            state.name = name.into();
            self.recorder.name_thread(name);
        }
    }

    pub fn end_thread(&mut self, key: u64) {
        if let Some(state) = self.threads.remove(&key) {
            self.recorder.switch(state.id);
            self.recorder.end_thread();
        }
    }

    /// A thread's frame at this depth has returned this.
    pub fn returned(&mut self, key: u64, depth: usize, result: &Value) {
        let Some(state) = self.threads.get_mut(&key).filter(|state| state.frames.len() >= depth) else {
            return;
        };
        self.recorder.switch(state.id);
        state.frames.drain(depth..).for_each(|_| self.recorder.unwind());
        if state.frames.pop().is_some() {
            self.recorder.ret(result.datum());
        }
    }

    /// Beyond the first `kept`, these frames are calls that were already under way, and have run unseen.
    pub fn resume(&mut self, key: u64, name: &str, stack: &[FrameSnapshot], kept: usize) {
        self.leave_calls(key, name, &stack[..kept], StopKind::Midway);
        let catalog = self.recorder.catalog();
        let mut unseen = stack.to_vec();
        for frame in &mut unseen[kept..] {
            let variables = catalog.locals(catalog[frame.site].function);
            frame.values = Locals::Read(variables.iter().map(|&id| (id, Value::Unknown)).collect());
        }
        self.frames(key, name, &unseen, StopKind::Midway);
    }

    /// Makes a thread the current one, and ends those of its calls that are not in this stack. Returns how many stay.
    fn leave_calls(&mut self, key: u64, name: &str, stack: &[FrameSnapshot], kind: StopKind) -> usize {
        self.enter(key, name);
        let catalog = self.recorder.catalog();
        let kept =
            self.kept(key, stack.iter().map(|current| (catalog[current.site].function, current.position)));
        let kept = if kind == StopKind::NewCall { kept.min(stack.len().saturating_sub(1)) } else { kept };
        let left = self.threads.get_mut(&key).into_iter().flat_map(|state| state.frames.drain(kept..));
        left.for_each(|_| self.recorder.unwind());
        kept
    }

    /// Gives all of a step but the step itself, with up to `most` of the objects that variables lead to.
    /// An object comes before whatever points to it, so that no value is unknown for an instant.
    pub fn record<E>(
        &mut self,
        snapshot: ThreadSnapshot,
        unchanged_objects: UnchangedObjects,
        most: usize,
        read: impl FnMut(&mut Self, &[ObjectId]) -> objects::Contents<E>,
    ) -> Result<(), E> {
        // What changed once a call had returned is the calling statement's doing.
        self.leave_calls(snapshot.key, snapshot.name, snapshot.frames, snapshot.kind);
        let lost = self.refresh(self.held_objects(Some(&snapshot)), unchanged_objects, most, read)?;
        self.frames(snapshot.key, snapshot.name, snapshot.frames, snapshot.kind);
        if let Some(values) = snapshot.globals {
            self.globals(values);
        }
        lost.into_iter().for_each(|id| self.recorder.unknown(id));
        Ok(())
    }

    /// The objects in variables, or in those that a snapshot is about to give: the current thread's
    /// first, and of those the innermost frame's.
    fn held_objects(&self, snapshot: Option<&ThreadSnapshot>) -> Vec<ObjectId> {
        let mut threads: Vec<(&u64, &ThreadState)> = self.threads.iter().collect();
        threads.sort_by_key(|(_, state)| (state.id != self.recorder.thread(), state.id));
        let mut variables: Vec<&[(VariableId, Value)]> = Vec::new();
        for (&key, state) in threads {
            let Some(snapshot) = snapshot.filter(|snapshot| snapshot.key == key) else {
                variables.extend(state.frames.iter().rev().map(|frame| &frame.values[..]));
                continue;
            };
            variables.extend(snapshot.frames.iter().enumerate().rev().filter_map(|(index, current)| {
                match &current.values {
                    Locals::Read(values) => Some(&values[..]),
                    Locals::Unchanged => state.frames.get(index).map(|frame| &frame.values[..]),
                    Locals::Unread => None,
                }
            }));
        }
        variables.push(snapshot.and_then(|snapshot| snapshot.globals.as_ref()).unwrap_or(&self.globals));
        objects::among(variables.into_iter().flatten().map(|(_, value)| value)).collect()
    }

    /// Gives a thread's frames, outermost first, and makes it the current thread.
    pub fn frames(&mut self, key: u64, name: &str, stack: &[FrameSnapshot], kind: StopKind) {
        let kept = self.leave_calls(key, name, stack, kind);
        let Some(state) = self.threads.get_mut(&key) else { return };
        let recorder = &mut self.recorder;
        let stepping = if kind == StopKind::Midway { 0 } else { stack.len() };
        for (current, depth) in stack.iter().zip(1..) {
            let function = recorder.catalog()[current.site].function;
            if depth > kept {
                recorder.call(function);
                state.frames.push(WrittenFrame { function, position: 0, line: 0, values: Vec::new() });
            }
            let frame = &mut state.frames[depth - 1];
            let unknown = |catalog: &wavestep_model::Catalog| -> Vec<_> {
                catalog
                    .chain(catalog[current.site].scope)
                    .map(|link| (link.variable, Value::Unknown))
                    .collect()
            };
            let values = match &current.values {
                Locals::Read(values) => Some(values.clone()),
                Locals::Unchanged if depth <= kept => None,
                _ => Some(unknown(recorder.catalog())),
            };
            if let Some(values) = values {
                update(&mut frame.values, values, |variable, value| {
                    recorder.write_at(depth, variable, value.datum())
                });
            }
            frame.position = current.position;
            frame.line = recorder.catalog()[current.site].line;
            if depth >= kept && depth != stepping {
                recorder.at(current.site);
            }
        }
    }

    /// Gives every global that could be read.
    pub fn globals(&mut self, values: Vec<(VariableId, Value)>) {
        update(&mut self.globals, values, |variable, value| self.recorder.write(variable, value.datum()));
    }
}

/// Writes what differs. A variable that is no longer given becomes unknown.
fn update(
    held: &mut Vec<(VariableId, Value)>,
    values: Vec<(VariableId, Value)>,
    mut write: impl FnMut(VariableId, &Value),
) {
    if *held == values {
        return;
    }
    let mut before: FxHashMap<VariableId, Value> = held.drain(..).collect();
    for (variable, value) in &values {
        if before.remove(variable).as_ref() != Some(value) {
            write(*variable, value);
        }
    }
    let lost = before.into_iter().filter(|(_, value)| *value != Value::Unknown);
    lost.for_each(|(variable, _)| write(variable, &Value::Unknown));
    *held = values;
}
