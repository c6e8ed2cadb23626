//! Runs code one instruction at a time, and reports its steps and writes to the observer.

use wavestep_model::{SiteId, VariableId};

use super::execute::{Done, Execution};
use super::{Break, Flow, Processor, Window, instructions};
use crate::Program;
use crate::bytecode::{Address, Op, Register};
use crate::machine::{Machine, Next, Pause};
use crate::observer::Mode;
use crate::program::Note;

/// An instruction with all that is reported of it, so that the loop follows one pointer.
pub(crate) struct Stage {
    op: Op,
    address: Address,
    /// A [`Note`], in half the room.
    site: SiteId,
    variable: VariableId,
    register: Register,
    steps: bool,
    writes: bool,
}

impl Stage {
    fn new(op: Op, note: Note, address: Address) -> Self {
        let (site, (variable, register)) =
            (note.step.unwrap_or(SiteId(0)), note.write.unwrap_or((VariableId(0), 0)));
        Self {
            op,
            address,
            site,
            variable,
            register,
            steps: note.step.is_some(),
            writes: note.write.is_some(),
        }
    }

    #[inline(always)]
    fn write(&self) -> Option<(VariableId, Register)> {
        self.writes.then_some((self.variable, self.register))
    }
}

#[inline(always)]
fn next<'c>(ahead: &mut std::slice::Iter<'c, Stage>) -> &'c Stage {
    ahead.next().expect("a routine ends in a return")
}

impl Machine {
    pub(crate) fn run_followed<M: Mode>(&mut self) -> Break {
        let Program { code, notes, .. } = &self.program;
        let stage = |at: usize| Stage::new(code[at], notes[at], at as Address);
        self.stages.extend((self.stages.len()..code.len()).map(stage));
        let mut processor = Processor::new(&self.program, &[], &self.stack, &mut self.state, self.at);
        processor.follow::<M>(&self.stages);
        let outcome;
        (self.at, outcome) = processor.finish();
        outcome
    }
}

/// Where control is after an instruction.
pub(super) struct Place<'a, 'c> {
    code: &'c [Stage],
    ahead: std::slice::Iter<'c, Stage>,
    /// The instruction that has just run to its end, if one has.
    finished: Option<&'c Stage>,
    registers: &'a Window,
}

impl<'a> Place<'a, '_> {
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
    fn follow<M: Mode>(&mut self, code: &[Stage]) -> Option<()> {
        let (mut ahead, mut registers) = (code[self.at.address..].iter(), self.registers());
        let mut stage = next(&mut ahead);
        if let Next::Store(into) = self.at.next {
            registers[usize::from(into)].set(self.state.returned);
            Execution::<M>::new(self, registers, &stage.address).report_write(stage.write());
            stage = next(&mut ahead);
        }
        if self.at.next != Next::Instruction {
            self.arrive::<M>(stage)?;
        }
        loop {
            let execution = Execution::<M>::new(self, registers, &stage.address);
            let place = Place { code, ahead, finished: Some(stage), registers };
            let place = instructions::run(execution, &stage.op, place)?;
            (ahead, registers) = (place.ahead, place.registers);
            if let Some(finished) = place.finished {
                Execution::<M>::new(self, registers, &finished.address).report_write(finished.write());
            }
            stage = next(&mut ahead);
            self.arrive::<M>(stage)?;
        }
    }

    /// Reports the step that begins here, if one does. Gives nothing if it breaks off.
    #[inline(always)]
    fn arrive<M: Mode>(&mut self, stage: &Stage) -> Option<()> {
        let (observer, callers) = (&mut self.state.context.observer, &self.state.callers);
        let (next, why) = if M::STOPS && observer.hit.is_some() {
            (Next::Step, Pause::Hit)
        } else {
            let Some(site) = stage.steps.then_some(stage.site) else { return Some(()) };
            observer.stepped::<M>(site);
            self.fuel -= 1;
            if M::STOPS && observer.stops_at(site, callers.len() + 1) {
                (Next::Instruction, Pause::Hit)
            } else if self.fuel < 0 {
                (Next::Instruction, Pause::Breath)
            } else {
                return Some(());
            }
        };
        self.break_off(stage.address, next, Break::Pause(why));
        None
    }
}
