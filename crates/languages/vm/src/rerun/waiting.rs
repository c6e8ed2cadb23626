//! Tells, before each instruction, what it needs that may still be only in the recording.
//! Invariant: a global, a field or an element is absent until it has been loaded, and never afterward.

use std::cell::Cell;

use crate::bytecode::{Op, Register};
use crate::machine::State;
use crate::{Frame, Kind, NativeId, Value};

/// What a machine keeps for a run on recorded state.
#[derive(Default)]
pub(crate) struct Loading {
    /// How many more instructions may run.
    pub allowance: i64,
    /// What the next instruction waits for.
    pub wanted: Option<Wanted>,
    /// Whether the next instruction has had what it waited for.
    pub is_served: bool,
    /// The addresses of the maps whose entries have not been loaded.
    pub empty_maps: foldhash::HashSet<u32>,
    /// All that has been loaded, which must not be collected.
    pub kept: Vec<Value>,
    /// The recorded calls that are under way, innermost first.
    pub outer_frames: Vec<Frame>,
    /// Whether the run has looked at those.
    pub has_seen_calls: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    Global {
        global: usize,
        is_written: bool,
    },
    Cell(Value, usize),
    Content(Value),
    /// All that two values lead to.
    Everything([Value; 2]),
    Arguments {
        native: NativeId,
        first: Register,
        count: u16,
    },
    /// A value has turned out not to be of its declared type.
    OtherValue,
    MoreTime,
}

impl State {
    #[inline(never)]
    pub(crate) fn must_wait(&mut self, op: &Op, registers: &[Cell<Value>], stack: &[Cell<Value>]) -> bool {
        if std::mem::take(&mut self.loading.is_served) {
            return false;
        }
        self.loading.allowance -= 1;
        self.loading.wanted = if self.loading.allowance < 0 {
            Some(Wanted::MoreTime)
        } else {
            self.wanted_by(op, registers, stack)
        };
        self.loading.wanted.is_some()
    }

    fn wanted_by(&self, op: &Op, registers: &[Cell<Value>], stack: &[Cell<Value>]) -> Option<Wanted> {
        let get = |register: Register| registers[usize::from(register)].get();
        let global = |global: Register, is_written| {
            let global = usize::from(global);
            (stack[global].get().kind() == Kind::Absent).then_some(Wanted::Global { global, is_written })
        };
        match *op {
            Op::GetGlobal { global: read, .. } => global(read, false),
            Op::SetGlobal { global: written, .. } => global(written, true),
            Op::Field { instance, index, .. } | Op::SetField { instance, index, .. } => match get(instance) {
                instance if instance.kind() == Kind::Instance => self.cell(instance, index.into()),
                other => (!other.is_null()).then_some(Wanted::OtherValue),
            },
            Op::Element { list, index, .. } | Op::SetElement { list, index, .. } => {
                self.cell(get(list), get(index).as_int()? as usize)
            }
            Op::Index { left: container, right: key, offset, .. }
            | Op::Store { container, key, offset, .. } => {
                let container = get(container);
                self.entries(container)
                    .or_else(|| self.cell(container, (get(key).as_number()? + offset.number()) as usize))
            }
            Op::IndexAt { left, index, .. } => {
                self.entries(get(left)).or_else(|| self.cell(get(left), index as usize))
            }
            Op::Next { cursor, .. } => self.cell(get(cursor), get(cursor.wrapping_add(1)).count()),
            Op::Iterate { from: map, .. } | Op::Length { from: map, .. } | Op::Has { left: map, .. } => {
                self.entries(get(map))
            }
            // Adding text to a collection writes the collection out.
            Op::Add { left, right, .. } => {
                let operands = [get(left), get(right)];
                operands.iter().any(|operand| operand.is_object()).then_some(Wanted::Everything(operands))
            }
            Op::Throw { from } => Some(Wanted::Content(get(from))),
            Op::Native { native, first, count, .. } => Some(Wanted::Arguments { native, first, count }),
            _ => None,
        }
    }

    fn cell(&self, object: Value, index: usize) -> Option<Wanted> {
        let cell = self.context.heap[object.as_list().or(object.fields())?].get(index)?;
        (cell.kind() == Kind::Absent).then_some(Wanted::Cell(object, index))
    }

    fn entries(&self, map: Value) -> Option<Wanted> {
        let is_empty = map.kind() == Kind::Map && self.loading.empty_maps.contains(&map.address());
        is_empty.then_some(Wanted::Content(map))
    }
}
