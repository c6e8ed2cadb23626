//! Runs code one instruction at a time, and reports its steps and writes to the observer.

use wavestep_model::{SiteId, VariableId};

use super::execute::{Done, Execution};
use super::{Break, Flow, Processor, Window, instructions};
use crate::Program;
use crate::bytecode::{Address, Op, Register};
use crate::machine::{Machine, Next, Pause};
use crate::observer::Mode;
use crate::program::DebugInfo;

/// An instruction with all that is reported of it, so that the loop follows one pointer.
pub(crate) struct FollowedOp {
    op: Op,
    address: Address,
    /// A [`DebugInfo`], in half the room.
    site: SiteId,
    variable: VariableId,
    register: Register,
    steps: bool,
    writes: bool,
}

impl FollowedOp {
    fn new(op: Op, info: DebugInfo, address: Address) -> Self {
        let site = info.step.unwrap_or(SiteId(0));
        let (variable, register) = info.write.unwrap_or((VariableId(0), 0));
        Self {
            op,
            address,
            site,
            variable,
            register,
            steps: info.step.is_some(),
            writes: info.write.is_some(),
        }
    }

    #[inline(always)]
    fn write(&self) -> Option<(VariableId, Register)> {
        self.writes.then_some((self.variable, self.register))
    }
}

#[inline(always)]
fn next<'c>(ahead: &mut std::slice::Iter<'c, FollowedOp>) -> &'c FollowedOp {
    ahead.next().expect("a routine ends in a return")
}

impl Machine {
    pub(crate) fn run_followed<M: Mode>(&mut self) -> Break {
        let Program { code, debug_info, .. } = &self.program;
        let followed = |at: usize| FollowedOp::new(code[at], debug_info[at], at as Address);
        self.followed_ops.extend((self.followed_ops.len()..code.len()).map(followed));
        let mut processor = Processor::new(&self.program, &[], &self.stack, &mut self.state, self.at);
        processor.follow::<M>(&self.followed_ops);
        let outcome;
        (self.at, outcome) = processor.finish();
        outcome
    }
}

/// Where control is after an instruction.
pub(super) struct Continuation<'a, 'c> {
    code: &'c [FollowedOp],
    ahead: std::slice::Iter<'c, FollowedOp>,
    /// The instruction that has just run to its end, if one has.
    finished: Option<&'c FollowedOp>,
    registers: &'a Window,
}

impl<'a> Continuation<'a, '_> {
    /// Each instruction gets its own copy of this, in which all but one case fall away.
    #[inline(always)]
    pub fn after(self, done: Done<'a>) -> Option<Self> {
        let from = |address: Address| self.code[address as usize..].iter();
        Some(match done.ok()? {
            Flow::Onward => self,
            Flow::Return(call, registers) => {
                let mut ahead = from(call);
                Self { finished: ahead.next(), ahead, registers, ..self }
            }
            Flow::Jump(to) => Self { ahead: from(to), finished: None, ..self },
            Flow::Call(entry, registers) => Self { ahead: from(entry), finished: None, registers, ..self },
        })
    }
}

impl Processor<'_> {
    /// Returns once it has an outcome.
    #[inline(never)]
    fn follow<M: Mode>(&mut self, code: &[FollowedOp]) -> Option<()> {
        let mut ahead = code[self.at.address..].iter();
        let mut registers = self.registers();
        let mut followed = next(&mut ahead);
        if let Next::Store(into) = self.at.next {
            registers[usize::from(into)].set(self.state.returned);
            Execution::<M>::new(self, registers, &followed.address).report_write(followed.write());
            followed = next(&mut ahead);
        }
        if self.at.next != Next::Instruction {
            self.arrive::<M>(followed)?;
        }
        loop {
            if M::LOADS && self.state.must_wait(&followed.op, &registers[..], self.stack) {
                self.break_off(followed.address, Next::Instruction, Break::Pause(Pause::Trap));
                return None;
            }
            let execution = Execution::<M>::new(self, registers, &followed.address);
            let continuation = Continuation { code, ahead, finished: Some(followed), registers };
            let continuation = instructions::run(execution, &followed.op, continuation)?;
            ahead = continuation.ahead;
            registers = continuation.registers;
            if let Some(finished) = continuation.finished {
                Execution::<M>::new(self, registers, &finished.address).report_write(finished.write());
            }
            followed = next(&mut ahead);
            self.arrive::<M>(followed)?;
        }
    }

    /// Reports the step that begins here, if one does. Gives nothing if it breaks off.
    #[inline(always)]
    fn arrive<M: Mode>(&mut self, followed: &FollowedOp) -> Option<()> {
        let observer = &mut self.state.context.observer;
        let callers = &self.state.callers;
        let (next, why) = if M::STOPS && observer.hit.is_some() {
            (Next::Step, Pause::Hit)
        } else {
            let Some(site) = followed.steps.then_some(followed.site) else { return Some(()) };
            observer.stepped::<M>(site);
            self.fuel -= 1;
            if M::STOPS && observer.stops_at(site, callers.len() + 1) {
                (Next::Instruction, Pause::Hit)
            } else if self.fuel < 0 {
                (Next::Instruction, Pause::Yield)
            } else {
                return Some(());
            }
        };
        self.break_off(followed.address, next, Break::Pause(why));
        None
    }
}
