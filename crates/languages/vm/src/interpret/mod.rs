//! The interpreter. `execute` says once what each instruction does, and two drivers run it: `threaded`
//! when nobody is looking, and `followed` when steps and writes are reported.
//!
//! Registers are reached through a window as wide as a register's number can count, so no access needs a
//! bounds check. An instruction that breaks off has changed nothing, and can be run again.

mod execute;
mod followed;
mod instructions;
mod threaded;
mod uncommon;

use std::cell::Cell;

pub(crate) use self::followed::FollowedOp;
pub(crate) use self::threaded::Threaded;
use crate::bytecode::{Address, WINDOW};
use crate::machine::{Next, Pause, Position, State};
use crate::{Program, Value};

/// How many instructions, or else steps, pass between pauses. They take well under a millisecond.
const FUEL: isize = 1 << 15;

pub(crate) enum Break {
    Pause(Pause),
    Collect,
    /// A call needs room for a frame at this base.
    Grow(usize),
}

type Window = [Cell<Value>; WINDOW];

/// The machine while it runs.
struct Processor<'a> {
    program: &'a Program,
    threaded: &'a [threaded::Slot],
    stack: &'a [Cell<Value>],
    state: &'a mut State,
    /// Its base is always right. The rest is set when an instruction breaks off.
    at: Position,
    fuel: isize,
    outcome: Option<Break>,
}

/// Where control goes after an instruction.
enum Flow<'a> {
    Onward,
    Jump(Address),
    /// To this entry, in a new frame.
    Call(Address, &'a Window),
    /// Onward from this call, in the caller's frame.
    Return(Address, &'a Window),
}

enum Stop {
    /// It is not the usual case, and the mode does no other.
    Unusual,
    /// The processor has the outcome.
    Broken,
}

impl<'a> Processor<'a> {
    fn new(
        program: &'a Program,
        threaded: &'a [threaded::Slot],
        stack: &'a [Cell<Value>],
        state: &'a mut State,
        at: Position,
    ) -> Self {
        Self { program, threaded, stack, state, at, fuel: FUEL, outcome: None }
    }

    #[inline(always)]
    fn window(&self, base: usize) -> Option<&'a Window> {
        self.stack.get(base..base + WINDOW)?.first_chunk()
    }

    #[inline(always)]
    fn registers(&self) -> &'a Window {
        self.window(self.at.base).expect("a frame has its window")
    }

    #[cold]
    #[inline(never)]
    fn break_off(&mut self, address: Address, next: Next, why: Break) -> Stop {
        self.at = Position { address: address as usize, next, ..self.at };
        self.outcome = Some(why);
        Stop::Broken
    }

    fn finish(self) -> (Position, Break) {
        (self.at, self.outcome.unwrap_or(Break::Pause(Pause::Yield)))
    }
}
