//! Runs code that nobody follows. Each instruction has a handler, which ends by calling the next one's.
//!
//! A jump through a pointer costs more than most instructions do, so a handler runs two where it can. It
//! does only their usual case, and so needs no stack frame and its last call becomes a jump.
//! Nothing depends on that, though: a handler is given the code ahead as a slice that shortens with each
//! instruction, even across jumps, and all return when it runs out.

use super::execute::{Done, Execution};
use super::instructions::{Instruction, handler, pair_handler};
use super::{Break, Flow, Processor, Stop, Window};
use crate::bytecode::{Address, Op};
use crate::machine::{Machine, Next, Pause};
use crate::observer::{Unseen, Usual};

/// How many instructions run before the handlers return. An unoptimised build nests that many calls.
const STRETCH: usize = if cfg!(debug_assertions) { 32 } else { 1024 };

pub(super) type Handler = for<'a> fn(&mut Processor<'a>, &'a [Slot], &'a Window);

#[derive(Clone, Copy)]
pub(super) struct Slot {
    handler: Handler,
    op: Op,
    address: Address,
}

/// The code with its handlers. It is padded, so that there is a whole stretch ahead of every address.
pub(crate) struct Threaded(Vec<Slot>);

impl Threaded {
    /// A trap, at any of these sorted addresses, takes the place of the instruction's handler.
    pub fn new(code: &[Op], traps: &[usize]) -> Self {
        let is_trap = |address| traps.binary_search(&address).is_ok();
        let slot = |address: usize| {
            let op = code.get(address).copied().unwrap_or(Op::Halt);
            let next = if is_trap(address + 1) { None } else { code.get(address + 1) };
            let usual = next.and_then(|next| pair_handler(&op, next)).unwrap_or_else(|| handler(&op));
            Slot { handler: if is_trap(address) { trap } else { usual }, op, address: address as Address }
        };
        Self((0..code.len() + STRETCH).map(slot).collect())
    }
}

impl Machine {
    pub(crate) fn run_unseen(&mut self) -> Break {
        let mut processor =
            Processor::new(&self.program, &self.threaded.0, &self.stack, &mut self.state, self.at);
        if let Next::Store(into) = processor.at.next {
            processor.registers()[usize::from(into)].set(processor.state.returned);
            processor.at.address += 1;
        }
        while processor.outcome.is_none() && processor.fuel > 0 {
            processor.fuel -= STRETCH as isize;
            let ahead = &self.threaded.0[processor.at.address..][..STRETCH];
            let registers = processor.registers();
            (ahead[0].handler)(&mut processor, ahead, registers);
        }
        let outcome;
        (self.at, outcome) = processor.finish();
        outcome
    }
}

pub(super) fn alone<'a, I: Instruction>(
    processor: &mut Processor<'a>,
    ahead: &'a [Slot],
    registers: &'a Window,
) {
    let [slot, _, ..] = ahead else { return rest(processor, ahead) };
    let done = I::run::<Usual>(Execution::new(processor, registers, &slot.address), &slot.op);
    go_on(processor, ahead, registers, done, in_full::<I>)
}

pub(super) fn pair<'a, First: Instruction, Second: Instruction>(
    processor: &mut Processor<'a>,
    ahead: &'a [Slot],
    registers: &'a Window,
) {
    let [first, second, _, ..] = ahead else { return rest(processor, ahead) };
    if First::run::<Usual>(Execution::new(processor, registers, &first.address), &first.op).is_err() {
        return in_full::<First>(processor, ahead, registers);
    }
    let done = Second::run::<Usual>(Execution::new(processor, registers, &second.address), &second.op);
    go_on(processor, &ahead[1..], registers, done, in_full::<Second>)
}

#[inline(never)]
fn in_full<'a, I: Instruction>(processor: &mut Processor<'a>, ahead: &'a [Slot], registers: &'a Window) {
    let [slot, _, ..] = ahead else { return rest(processor, ahead) };
    let done = I::run::<Unseen>(Execution::new(processor, registers, &slot.address), &slot.op);
    go_on(processor, ahead, registers, done, |_, _, _| {
        unreachable!("a handler is for its slot's instruction")
    })
}

/// `ahead` starts at the instruction that has just run.
#[inline(always)]
fn go_on<'a>(
    processor: &mut Processor<'a>,
    ahead: &'a [Slot],
    registers: &'a Window,
    done: Done<'a>,
    unusual: Handler,
) {
    let (address, registers) = match done {
        Ok(Flow::Onward) => return (ahead[1].handler)(processor, &ahead[1..], registers),
        Ok(Flow::Jump(to)) => (to as usize, registers),
        Ok(Flow::Call(entry, callee)) => (entry as usize, callee),
        Ok(Flow::Return(call, caller)) => (call as usize + 1, caller),
        Err(Stop::Unusual) => return unusual(processor, ahead, registers),
        Err(Stop::Broken) => return,
    };
    match processor.threaded.get(address..address + ahead.len() - 1) {
        Some(ahead @ [slot, ..]) => (slot.handler)(processor, ahead, registers),
        _ => rest_at(processor, address),
    }
}

#[inline(always)]
fn rest(processor: &mut Processor, ahead: &[Slot]) {
    if let Some(slot) = ahead.first() {
        rest_at(processor, slot.address as usize);
    }
}

#[inline(always)]
fn rest_at(processor: &mut Processor, address: usize) {
    std::hint::cold_path();
    processor.at.address = address;
    processor.at.next = Next::Step;
}

fn trap<'a>(processor: &mut Processor<'a>, ahead: &'a [Slot], _: &'a Window) {
    processor.break_off(ahead[0].address, Next::Step, Break::Pause(Pause::Trap));
}
