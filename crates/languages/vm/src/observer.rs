//! Follows a run: passes what happens to the recording, and notices where a debugger wants to stop.
//!
//! The interpreter is compiled once for each [`Mode`], so a run pays only for the attention that it gets.

use wavestep_model::{Datum, FunctionId, ObjectId, SiteId, Stream, VariableId};
use wavestep_target_kit::StopConditions;

use crate::writer::ValueWriter;
use crate::{Heap, ListRef, MapRef, Value};

pub trait Mode {
    /// Whether an instruction gives up on all but its usual case.
    const USUAL_ONLY: bool = false;
    /// Whether steps, calls and writes are reported.
    const FOLLOWS: bool = false;
    /// Whether they are all recorded.
    const RECORDS: bool = false;
    /// Whether it looks for [`StopConditions`].
    const STOPS: bool = false;
    /// Whether an instruction waits for its operands to be loaded from a recording.
    const LOADS: bool = false;
}

pub struct Usual;
pub struct Unseen;
pub struct Followed;
pub struct Recorded;
pub struct Debugged;
pub struct Rerun;

impl Mode for Usual {
    const USUAL_ONLY: bool = true;
}

impl Mode for Unseen {}

impl Mode for Followed {
    const FOLLOWS: bool = true;
    const STOPS: bool = true;
}

impl Mode for Recorded {
    const FOLLOWS: bool = true;
    const RECORDS: bool = true;
}

impl Mode for Debugged {
    const FOLLOWS: bool = true;
    const RECORDS: bool = true;
    const STOPS: bool = true;
}

impl Mode for Rerun {
    const LOADS: bool = true;
}

/// What has just happened to an object.
#[derive(Clone, Copy)]
pub enum Change {
    Made(Value),
    Set(ListRef, usize, Value),
    Pushed(ListRef, Value),
    Inserted(ListRef, usize, Value),
    Removed(ListRef, usize),
    Cleared(Value),
    Put(MapRef, Value, Value),
    /// An object became a key, under the language's own hash of it or else by its identity. A put follows.
    Filed(MapRef, Value, Option<u32>),
    Deleted(MapRef, Value),
}

impl Change {
    #[inline(always)]
    pub fn object(self) -> Value {
        match self {
            Self::Made(object) | Self::Cleared(object) => object,
            Self::Set(list, ..)
            | Self::Pushed(list, _)
            | Self::Inserted(list, ..)
            | Self::Removed(list, _) => list.into(),
            Self::Put(map, ..) | Self::Filed(map, ..) | Self::Deleted(map, _) => map.into(),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Hit {
    Step,
    Leave,
    Write(VariableId),
    Change,
}

#[derive(Default)]
pub struct Observer {
    pub writer: Option<ValueWriter>,
    /// Whether changes to objects and globals are recorded, as they are for a whole run and for an edit.
    pub keeps_changes: bool,
    /// Whether there is any stop to look for.
    alert: bool,
    stops: StopConditions,
    pub hit: Option<Hit>,
    /// Whether the innermost call has had no step, or only the one that was hit.
    pub just_called: bool,
    /// By site, how often each step has begun. It is empty unless they are counted.
    pub counts: Vec<u64>,
}

impl Observer {
    pub fn look_for(&mut self, stops: Option<StopConditions>) {
        self.alert = stops.is_some();
        self.stops = stops.unwrap_or_default();
        self.just_called = false;
    }

    pub fn stop_at_next_step(&mut self) {
        self.alert = true;
        self.stops.stop_at_next_step();
    }

    #[inline(always)]
    pub fn is_alert(&self) -> bool {
        self.alert
    }

    /// Whether the recording takes no more, so that the program must do nothing more that can be seen.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.writer.as_ref().is_some_and(|writer| writer.recorder.full().is_some())
    }

    #[inline(always)]
    fn writer<M: Mode>(&mut self) -> Option<&mut ValueWriter> {
        if M::RECORDS { self.writer.as_mut() } else { None }
    }

    #[inline(always)]
    pub fn stepped<M: Mode>(&mut self, site: SiteId) {
        if let Some(writer) = self.writer::<M>() {
            writer.recorder.step(site);
        }
    }

    #[inline]
    pub fn stops_at(&mut self, site: SiteId, depth: usize) -> bool {
        if let Some(count) = self.counts.get_mut(site.index()) {
            *count += 1;
        }
        if self.stops.at_step(site, depth) {
            self.hit = Some(Hit::Step);
            return true;
        }
        self.just_called = false;
        false
    }

    #[inline(always)]
    pub fn called<M: Mode>(&mut self, function: FunctionId) {
        if let Some(writer) = self.writer::<M>() {
            writer.recorder.call(function);
        }
        if M::STOPS {
            self.entered(function);
        }
    }

    pub fn entered(&mut self, function: FunctionId) {
        self.just_called = true;
        if self.stops.at_entry(function) {
            self.stop_at_next_step();
        }
    }

    /// Says whether to stop.
    #[inline(always)]
    pub fn returned<M: Mode>(&mut self, result: Value, depth: usize, heap: &mut Heap) -> bool {
        if let Some(writer) = self.writer::<M>() {
            match result.as_number() {
                Some(number) => writer.recorder.ret(Datum::Double(number)),
                None => writer.returned(result, heap),
            }
        }
        if M::STOPS {
            self.just_called = false;
            if self.stops.after_leaving(depth) {
                self.hit = Some(Hit::Leave);
                return true;
            }
        }
        false
    }

    /// An exception has come down to the frame at this depth.
    pub fn unwound(&mut self, depth: usize) {
        self.just_called = false;
        if self.stops.after_leaving(depth + 1) || self.stops.after_throw() {
            self.stop_at_next_step();
        }
    }

    #[inline(always)]
    pub fn wrote<M: Mode>(&mut self, variable: VariableId, value: Value, heap: &mut Heap) {
        if let Some(writer) = self.writer::<M>() {
            // Only the recorder's code for numbers is inlined into the interpreter.
            match value.as_number() {
                Some(number) => writer.recorder.write(variable, Datum::Double(number)),
                None => writer.wrote(None, variable, value, heap),
            }
        }
        if M::STOPS && self.stops.after_write(variable) {
            self.hit = Some(Hit::Write(variable));
        }
    }

    /// A function assigned a global. That outlives an edit, which is otherwise not recorded.
    pub fn wrote_global_in_edit(&mut self, variable: VariableId, value: Value, heap: &mut Heap) {
        if self.keeps_changes
            && let Some(writer) = &mut self.writer
        {
            writer.wrote(None, variable, value, heap);
        }
    }

    /// Records that these globals have no value any more.
    pub fn unassigned(&mut self, globals: &[VariableId]) {
        let Some(writer) = &mut self.writer else { return };
        for &global in globals {
            if writer.recorder.value_of(global).is_some_and(|value| !value.is_absent()) {
                writer.recorder.write(global, Datum::Absent);
            }
        }
    }

    #[inline(always)]
    pub fn changed(&mut self, change: Change, heap: &mut Heap) {
        if self.keeps_changes
            && let Some(writer) = &mut self.writer
        {
            writer.change(change, heap);
        }
        if self.stops.after_change(|| heap.id(change.object())) {
            self.hit = Some(Hit::Change);
        }
    }

    pub fn printed(&mut self, text: &str) {
        if let Some(writer) = &mut self.writer {
            writer.recorder.output(Stream::Stdout, text);
        }
    }

    pub fn waiting(&mut self) {
        if let Some(writer) = &mut self.writer {
            writer.recorder.idle();
        }
    }

    pub fn collected(&mut self, id: ObjectId) {
        if let Some(writer) = &mut self.writer {
            writer.forget(id);
        }
    }
}
