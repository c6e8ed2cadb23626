//! Turns what is seen at one stop after another into a recording, by writing the differences.
//! Invariant: a value that was not read again is unknown, unless the target knows that it cannot change.

mod objects;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_engine::Notices;
use wavestep_model::{FunctionId, ObjectId, SiteId, ThreadId, Value, VariableId};
use wavestep_trace::Recorder;

pub use self::objects::{Content, Stillness};
use crate::declarations::Declared;

/// A frame as it is at a stop.
#[derive(Clone, Debug)]
pub struct Seen {
    pub site: SiteId,
    /// Where it is in its function. While that stays the same, so does the call that it is making.
    pub position: u64,
    pub values: Values,
}

#[derive(Clone, Debug)]
pub enum Values {
    Read(Vec<(VariableId, Value)>),
    /// The frame has not run, and nothing else can assign its variables.
    Unchanged,
    Unread,
}

/// What is true of a thread's innermost frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Top {
    /// No step follows.
    Midway,
    /// A step at its site follows.
    Step,
    /// The same, and it is a new call even if the last was of the same function from the same place.
    NewCall,
}

struct Frame {
    function: FunctionId,
    position: u64,
    line: u32,
    values: Vec<(VariableId, Value)>,
}

struct Strand {
    id: ThreadId,
    name: String,
    frames: Vec<Frame>,
}

/// One thread at one of a recording's steps, or at a throw.
pub struct Sight<'a> {
    pub key: u64,
    pub name: &'a str,
    /// Outermost first.
    pub frames: &'a [Seen],
    pub top: Top,
    /// None if they were not read.
    pub globals: Option<Vec<(VariableId, Value)>>,
}

pub struct Scene {
    pub recorder: Recorder,
    pub(crate) declared: Declared,
    /// By the target's own number for each thread.
    strands: FxHashMap<u64, Strand>,
    threads_made: u32,
    globals: Vec<(VariableId, Value)>,
    objects: FxHashMap<ObjectId, Content>,
    notices: Notices,
    told: FxHashSet<String>,
}

impl Scene {
    pub fn new(recorder: Recorder, notices: Notices) -> Self {
        Self {
            recorder,
            declared: Declared::default(),
            strands: FxHashMap::default(),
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
        for frame in self.strands.values_mut().flat_map(|strand| &mut strand.frames) {
            frame.values.clear();
        }
        self.globals.clear();
        self.objects.clear();
    }

    /// The program has ended after its last recorded step, and what it did from there was not seen.
    pub fn end_of_steps(&mut self) {
        let catalog = self.recorder.catalog();
        let is_closing = |strand: &Strand| match &strand.frames[..] {
            [only] => catalog.source_of(only.function).line(only.line).is_some_and(|text| text.trim() == "}"),
            frames => frames.is_empty(),
        };
        // The brace that ends a thread's outermost function changes nothing.
        if !self.strands.values().all(is_closing) {
            self.gap();
        }
    }

    /// The program has ended some time after its last stop, so the calls of that stop are over.
    pub fn end_of_stops(&mut self) {
        let mut keys = self.keys();
        keys.sort_by_key(|key| std::cmp::Reverse(self.strands[key].id));
        for key in keys {
            let name = self.strands[&key].name.clone();
            self.frames(key, &name, &[], Top::Midway);
        }
    }

    /// The target's number for a thread of the recording.
    pub fn key_of(&self, thread: ThreadId) -> Option<u64> {
        self.strands.iter().find(|(_, strand)| strand.id == thread).map(|(key, _)| *key)
    }

    pub fn keys(&self) -> Vec<u64> {
        let mut keys: Vec<u64> = self.strands.keys().copied().collect();
        keys.sort_unstable();
        keys
    }

    /// The function and position of each of a thread's frames, outermost first.
    pub fn stack(&self, key: u64) -> Vec<(FunctionId, u64)> {
        let frames = self.strands.get(&key).map_or(&[][..], |strand| &strand.frames);
        frames.iter().map(|frame| (frame.function, frame.position)).collect()
    }

    /// How many of a thread's frames are the same calls as the outer ones of this stack.
    pub fn kept(&self, key: u64, stack: impl IntoIterator<Item = (FunctionId, u64)>) -> usize {
        let mut callers_stayed = true;
        let is_same = |(old, new): &((FunctionId, u64), (FunctionId, u64))| {
            std::mem::replace(&mut callers_stayed, old.1 == new.1) && old.0 == new.0
        };
        self.stack(key).into_iter().zip(stack).take_while(is_same).count()
    }

    /// Makes a thread the current one.
    pub fn enter(&mut self, key: u64, name: &str) {
        let strand = self.strands.entry(key).or_insert_with(|| {
            self.threads_made += 1;
            Strand { id: ThreadId(self.threads_made - 1), name: String::new(), frames: Vec::new() }
        });
        self.recorder.switch(strand.id);
        if strand.name != name {
            strand.name = name.into();
            self.recorder.name_thread(name);
        }
    }

    pub fn end_thread(&mut self, key: u64) {
        if let Some(strand) = self.strands.remove(&key) {
            self.recorder.switch(strand.id);
            self.recorder.end_thread();
        }
    }

    /// A thread's frame at this depth has returned this.
    pub fn returned(&mut self, key: u64, depth: usize, result: &Value) {
        let Some(strand) = self.strands.get_mut(&key).filter(|strand| strand.frames.len() >= depth) else {
            return;
        };
        self.recorder.switch(strand.id);
        strand.frames.drain(depth..).for_each(|_| self.recorder.unwind());
        if strand.frames.pop().is_some() {
            self.recorder.ret(result.datum());
        }
    }

    /// Makes a thread the current one, and ends those of its calls that are not in this stack. Returns how many stay.
    fn leave_calls(&mut self, key: u64, name: &str, seen: &[Seen], top: Top) -> usize {
        self.enter(key, name);
        let catalog = self.recorder.catalog();
        let kept = self.kept(key, seen.iter().map(|seen| (catalog[seen.site].function, seen.position)));
        let kept = if top == Top::NewCall { kept.min(seen.len().saturating_sub(1)) } else { kept };
        let left = self.strands.get_mut(&key).into_iter().flat_map(|strand| strand.frames.drain(kept..));
        left.for_each(|_| self.recorder.unwind());
        kept
    }

    /// Gives all of a step but the step itself, with up to `most` of the objects that variables lead to.
    /// An object comes before whatever points to it, so that no value is unknown for an instant.
    pub fn record<E>(
        &mut self,
        sight: Sight,
        stillness: Stillness,
        most: usize,
        read: impl FnMut(&mut Self, &[ObjectId]) -> objects::Contents<E>,
    ) -> Result<(), E> {
        // What changed once a call had returned is the calling statement's doing.
        self.leave_calls(sight.key, sight.name, sight.frames, sight.top);
        let lost = self.refresh(self.held_objects(Some(&sight)), stillness, most, read)?;
        self.frames(sight.key, sight.name, sight.frames, sight.top);
        if let Some(values) = sight.globals {
            self.globals(values);
        }
        lost.into_iter().for_each(|id| self.recorder.unknown(id));
        Ok(())
    }

    /// The objects in variables, or in those that a sight is about to give: the current thread's first, and of
    /// those the innermost frame's.
    fn held_objects(&self, sight: Option<&Sight>) -> Vec<ObjectId> {
        let mut strands: Vec<(&u64, &Strand)> = self.strands.iter().collect();
        strands.sort_by_key(|(_, strand)| (strand.id != self.recorder.thread(), strand.id));
        let mut variables: Vec<&[(VariableId, Value)]> = Vec::new();
        for (&key, strand) in strands {
            let Some(sight) = sight.filter(|sight| sight.key == key) else {
                variables.extend(strand.frames.iter().rev().map(|frame| &frame.values[..]));
                continue;
            };
            variables.extend(sight.frames.iter().enumerate().rev().filter_map(|(place, seen)| {
                match &seen.values {
                    Values::Read(values) => Some(&values[..]),
                    Values::Unchanged => strand.frames.get(place).map(|frame| &frame.values[..]),
                    Values::Unread => None,
                }
            }));
        }
        variables.push(sight.and_then(|sight| sight.globals.as_ref()).unwrap_or(&self.globals));
        objects::among(variables.into_iter().flatten().map(|(_, value)| value)).collect()
    }

    /// Gives a thread's frames, outermost first, and makes it the current thread.
    pub fn frames(&mut self, key: u64, name: &str, seen: &[Seen], top: Top) {
        let kept = self.leave_calls(key, name, seen, top);
        let (recorder, Some(strand)) = (&mut self.recorder, self.strands.get_mut(&key)) else { return };
        let stepping = if top == Top::Midway { 0 } else { seen.len() };
        for (seen, depth) in seen.iter().zip(1..) {
            let function = recorder.catalog()[seen.site].function;
            if depth > kept {
                recorder.call(function);
                strand.frames.push(Frame { function, position: 0, line: 0, values: Vec::new() });
            }
            let frame = &mut strand.frames[depth - 1];
            let unknown = |catalog: &wavestep_model::Catalog| -> Vec<_> {
                catalog.chain(catalog[seen.site].scope).map(|link| (link.variable, Value::Unknown)).collect()
            };
            let values = match &seen.values {
                Values::Read(values) => Some(values.clone()),
                Values::Unchanged if depth <= kept => None,
                _ => Some(unknown(recorder.catalog())),
            };
            if let Some(values) = values {
                update(&mut frame.values, values, |variable, value| {
                    recorder.write_at(depth, variable, value.datum())
                });
            }
            (frame.position, frame.line) = (seen.position, recorder.catalog()[seen.site].line);
            if depth >= kept && depth != stepping {
                recorder.at(seen.site);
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
