//! One attempt to follow a step: its registers, its place among its events, and the facts so far.

use std::sync::Arc;

use foldhash::HashMap;
use wavestep_dataflow::{BlockId, Doing, Fact, FactKind, Flows, Input, Role, Source, StepInfo};
use wavestep_model::{ArcStr, Catalog, ChangeKind, Event, FunctionId, Moment, ObjectId, SiteId, VariableId};
use wavestep_trace::Replay;

use super::NativeFlows;
use super::code::{Code, Codes};
use super::events::{Events, cursor_at};
use super::guesses::Guesses;
use super::loops::Passes;
use super::operand::{Operand, add_inputs, excerpt};
use crate::Program;
use crate::bytecode::{Op, Register};
use crate::rerun::{Interpreter, Recorded};

/// A loop with no step in it could go on for ever.
const MOST_INSTRUCTIONS: usize = 1 << 20;
/// How many earlier steps are tried, to find the one that gave a hidden register its value.
const MOST_MISSES: usize = 50;

/// A fact's position has its instruction in the high bits, and one of these or a count in the low ones.
const PART_BITS: u32 = 8;
pub const WRITE: u32 = 255;
pub const TEST: u32 = 254;
pub const CATCH: u32 = 253;
const LAST_COUNT: u32 = 252;

/// What is the same for every step of a recording.
pub struct Subject<'a> {
    pub interpreter: &'a Interpreter,
    pub natives: &'a dyn NativeFlows,
    pub program: &'a Program,
    pub codes: &'a Codes,
    pub passes: &'a Passes,
    /// The recording's.
    pub catalog: Arc<Catalog>,
}

/// What an attempt takes for granted. Each is tried if no way through the step fits with the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// A native gives now what it gave then. One that reads what the recording lacks may not.
    Natives,
    /// Only an instruction throws. A limit on time or memory can end a run anywhere.
    Instructions,
    Events,
}

/// Why an instruction does not simply go on to the next.
pub enum Stop {
    /// The step has ended, or its events have.
    Done,
    /// The events are not those of this way through it.
    Misfit,
    /// An exception has come to a handler.
    Handled,
    Trace(wavestep_trace::Error),
}

impl From<wavestep_trace::Error> for Stop {
    fn from(error: wavestep_trace::Error) -> Self {
        Self::Trace(error)
    }
}

pub type Followed<T = ()> = Result<T, Stop>;

/// The step's own frame, or a callee's before its first step. What such a callee does is among the step's events.
pub struct Activation {
    pub code: Arc<Code>,
    /// Of the instruction that is running.
    pub address: usize,
    /// Those that have been given a value in this step, other than the variables of its own frame.
    pub registers: HashMap<Register, Operand>,
}

/// A value that the tests so far are choosing.
pub struct Choosing {
    pub into: Register,
    /// The block that its tests start in.
    pub block: BlockId,
    pub inputs: Vec<Input>,
}

pub struct Follower<'a> {
    pub subject: &'a Subject<'a>,
    pub step: &'a StepInfo,
    pub events: &'a Events,
    pub flows: &'a mut Flows,
    pub guesses: &'a mut Guesses,
    pub trust: Trust,
    /// How many of the events have been accounted for.
    pub taken: usize,
    pub cursor: Option<Replay>,
    /// The step's own comes first.
    pub frames: Vec<Activation>,
    pub choosing: Vec<Choosing>,
    pub facts: Vec<Fact>,
    /// How many facts the own frame's instruction has given.
    pub count: u32,
    pub objects_read: Vec<ObjectId>,
}

impl<'a> Follower<'a> {
    pub fn new(
        subject: &'a Subject<'a>,
        step: &'a StepInfo,
        events: &'a Events,
        flows: &'a mut Flows,
        guesses: &'a mut Guesses,
        trust: Trust,
    ) -> Self {
        Self {
            subject,
            step,
            events,
            flows,
            guesses,
            trust,
            taken: 0,
            cursor: None,
            frames: Vec::new(),
            choosing: Vec::new(),
            facts: Vec::new(),
            count: 0,
            objects_read: Vec::new(),
        }
    }

    /// None if the events do not fit.
    pub fn run(mut self, code: &Arc<Code>, start: usize) -> wavestep_trace::Result<Option<Vec<Fact>>> {
        self.frames.push(Activation { code: code.clone(), address: start, registers: HashMap::default() });
        self.note_catch()?;
        for count in 0..MOST_INSTRUCTIONS {
            let begun = self.subject.program.debug_info[self.frame().address].step.filter(|_| count > 0);
            let followed = match begun {
                _ if self.events.is_cut && self.peek().is_none() => Err(Stop::Done),
                _ if self.trust == Trust::Events && self.is_failure_next() => Err(self.fail(Vec::new())),
                Some(site) if self.frames.len() == 1 => Err(self.arrive(site)),
                Some(_) => self.await_callee(),
                None => self.execute(),
            };
            match followed {
                Ok(()) | Err(Stop::Handled) => {}
                Err(Stop::Misfit) => break,
                Err(Stop::Trace(error)) => return Err(error),
                Err(Stop::Done) => {
                    self.note_hidden(code.layout.block_at(start));
                    if let Some(cursor) = &mut self.cursor {
                        self.flows.cursors.note_read(&self.objects_read, cursor)?;
                    }
                    return Ok(Some(self.facts));
                }
            }
        }
        Ok(None)
    }

    fn arrive(&self, site: SiteId) -> Stop {
        let is_next = self.events.next.map(|next| next.site) == self.own().code.sites.get(&site).copied();
        if is_next && self.peek().is_none() { Stop::Done } else { Stop::Misfit }
    }

    pub fn own(&self) -> &Activation {
        &self.frames[0]
    }

    pub fn frame(&self) -> &Activation {
        &self.frames[self.frames.len() - 1]
    }

    pub fn frame_mut(&mut self) -> &mut Activation {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// The source of the instruction that is running.
    pub fn source_text(&self) -> ArcStr {
        let program = self.subject.program;
        let frame = self.frame();
        excerpt(program.source_of(frame.code.function).text(), &program.origins[frame.address].span)
    }

    pub fn peek(&self) -> Option<&'a Doing> {
        self.events.made.get(self.taken).map(|made| &made.doing)
    }

    /// What stops a step whose next event is not the one that it needs.
    pub fn misfit(&self) -> Stop {
        if self.events.is_cut && self.peek().is_none() { Stop::Done } else { Stop::Misfit }
    }

    /// The state is read just before the next event, so that it has any edits that a debugger made at the step.
    pub fn now(&self) -> Moment {
        self.events.made.get(self.taken).map_or(self.events.end, |made| Moment(made.moment.0 - 1))
    }

    pub fn replay(&mut self) -> Followed<&mut Replay> {
        self.replay_at(self.now())
    }

    pub fn replay_at(&mut self, moment: Moment) -> Followed<&mut Replay> {
        Ok(cursor_at(&mut self.cursor, moment, self.flows)?)
    }

    pub fn position(&self, address: usize, part: u32) -> u32 {
        ((address - self.own().code.addresses.start) as u32) << PART_BITS | part
    }

    /// A fact of the own frame's instruction, with no inputs.
    pub fn fact(&mut self, kind: FactKind, moment: Moment, text: ArcStr, value: Recorded) -> Fact {
        let address = self.own().address;
        self.count += 1;
        Fact {
            kind,
            block: self.own().code.layout.block_at(address),
            position: self.position(address, self.count.min(LAST_COUNT)),
            text,
            value,
            moment,
            inputs: Vec::new(),
            is_copy: false,
            is_sure: true,
        }
    }

    /// Accounts for the next event, which gave `text` this operand. Returns its moment.
    pub fn take(&mut self, text: ArcStr, operand: Operand) -> Moment {
        let made = &self.events.made[self.taken];
        self.taken += 1;
        let fact = self.fact(FactKind::Event, made.moment, text, operand.value.clone());
        for &(moment, view, kind) in &made.views {
            let mut inputs = operand.inputs.clone();
            // A view is first told of as it is stored or passed, and until then its map stands for it.
            if let (ChangeKind::Reveal, Recorded::Object(map)) = (kind, &operand.value) {
                inputs.push(operand.about(Source::Size(*map), moment));
            }
            self.facts.push(Fact { moment, value: Recorded::Object(view), inputs, ..fact.clone() });
        }
        self.facts.push(Fact { inputs: operand.inputs, is_copy: operand.is_copy, ..fact });
        made.moment
    }

    /// As [`Follower::take`], for an event that tells the value.
    pub fn take_value(&mut self, text: ArcStr, operand: Operand, recorded: &Recorded) -> Followed<Moment> {
        let is_plain = |value: &Recorded| {
            matches!(value, Recorded::Null | Recorded::Bool(_) | Recorded::Int(_) | Recorded::Long(_))
                || matches!(value, Recorded::Double(number) if !number.is_nan())
        };
        if is_plain(&operand.value) && operand.value != *recorded {
            return Err(Stop::Misfit);
        }
        let moment = self.take(text, operand);
        if let Some(fact) = self.facts.last_mut() {
            fact.value = recorded.clone();
        }
        Ok(moment)
    }

    pub fn get(&mut self, register: Register) -> Followed<Operand> {
        if let Some(operand) = self.frame().registers.get(&register) {
            return Ok(operand.clone());
        }
        if self.frames.len() > 1 {
            return Ok(Operand::unknown());
        }
        let code = self.own().code.clone();
        if code.function == FunctionId(0) && usize::from(register) < self.subject.program.globals {
            return self.global(register);
        }
        let catalog = &self.subject.catalog;
        let mut visible = catalog.chain(catalog[self.step.site].scope).map(|scope| scope.variable);
        let Some(variable) = visible.find(|variable| code.registers.get(variable) == Some(&register)) else {
            return self.hidden(register);
        };
        let step = self.step;
        let frame = self.replay()?.frame(step.thread, step.depth);
        let cell = frame.ok_or(Stop::Misfit)?.local(variable).clone();
        Ok(self.variable(variable, cell.value, cell.written))
    }

    pub fn row(&mut self, first: Register, count: u16) -> Followed<Vec<Operand>> {
        (0..count).map(|index| self.get(first.wrapping_add(index))).collect()
    }

    pub fn variable(&self, variable: VariableId, value: Recorded, written: Moment) -> Operand {
        let name = self.subject.catalog[variable].name.as_str().into();
        Operand::read(value, name, self.now(), Source::Event(written))
    }

    pub fn global(&mut self, global: Register) -> Followed<Operand> {
        let Some(&Some(variable)) = self.subject.codes.globals.get(usize::from(global)) else {
            return Ok(self.flag());
        };
        let cell = self.replay()?.global(variable).clone();
        match cell.value {
            Recorded::Absent if self.subject.program.classes.is_empty() => Err(self.fail(Vec::new())),
            // The variables of a script or a trigger are null until their declarations run.
            Recorded::Absent => Ok(Operand::new(Recorded::Null, self.source_text(), Vec::new())),
            value => {
                // The source may name its class too, as in `Trigger.new`.
                let written = self.source_text();
                let name = &self.subject.catalog[variable].name;
                let is_whole =
                    written.rsplit_once('.').is_some_and(|(_, last)| last.eq_ignore_ascii_case(name))
                        && matches!(self.subject.program.code[self.frame().address], Op::GetGlobal { .. });
                let text = if is_whole { written } else { name.as_str().into() };
                Ok(Operand::read(value, text, self.now(), Source::Event(cell.written)))
            }
        }
    }

    /// A value that an earlier step left in a register that has no variable.
    fn hidden(&mut self, register: Register) -> Followed<Operand> {
        let code = self.own().code.clone();
        let mut sites = Vec::new();
        for address in code.addresses.clone() {
            if self.subject.program.code[address].result() == Some(register) {
                sites.extend_from_slice(&code.layout.graph.sites(code.layout.block_at(address)));
            }
        }
        let mut step = *self.step;
        for _ in 0..MOST_MISSES {
            let Some(earlier) = self.flows.steps.previous_at(&step, &sites)? else { break };
            let Some(flow) = self.flows.of(&earlier)? else { break };
            if let Some(index) = flow.facts.iter().position(|fact| is_hidden_in(fact, register)) {
                let fact = &flow.facts[index];
                return Ok(Operand::read(
                    fact.value.clone(),
                    fact.text.clone(),
                    fact.moment,
                    Source::Fact(flow.id(index)),
                ));
            }
            step = earlier;
        }
        Ok(self.untold())
    }

    pub fn untold(&self) -> Operand {
        let source = Source::Outside("the recording does not tell where it came from".into());
        Operand::read(Recorded::Unknown, self.source_text(), self.now(), source)
    }

    fn note_hidden(&mut self, block: BlockId) {
        let own = &self.frames[0];
        for &register in &own.code.hidden {
            let Some(operand) = own.registers.get(&register) else { continue };
            self.facts.push(Fact {
                kind: FactKind::Unrecorded,
                block,
                position: !u32::from(register),
                text: operand.text.clone(),
                value: operand.value.clone(),
                moment: self.events.end,
                inputs: operand.inputs.clone(),
                is_copy: operand.is_copy,
                is_sure: true,
            });
        }
    }

    /// Gives the running instruction its result.
    pub fn set(&mut self, register: Register, mut operand: Operand) -> Followed {
        let mut block = None;
        if self.frames.len() == 1 {
            while let Some(choosing) = self.choosing.pop_if(|choosing| choosing.into == register) {
                add_inputs(&mut operand.inputs, &choosing.inputs, Role::Value);
                operand.is_copy &= choosing.inputs.iter().all(|input| input.role != Role::Value);
                block = Some(choosing.block);
            }
        }
        let code = self.frame().code.clone();
        let is_global =
            code.function == FunctionId(0) && usize::from(register) < self.subject.program.globals;
        if let Some((variable, _)) = self.subject.program.debug_info[self.frame().address].write {
            operand = self.write(variable, operand, block)?;
        }
        // A call may change a global, so it is read anew each time.
        if !is_global {
            self.frame_mut().registers.insert(register, operand);
        }
        Ok(())
    }

    /// Accounts for the write of one of the program's variables, and gives the variable as it is then read.
    pub fn write(&mut self, own: VariableId, operand: Operand, block: Option<BlockId>) -> Followed<Operand> {
        let program = self.subject.program;
        let global = || *self.subject.codes.globals.get(usize::from(program.registers[own.index()]))?;
        let variable = self.frame().code.locals.get(&own).copied().or_else(global);
        let (written, value) = match self.peek() {
            Some(Doing::Own(Event::Write(written, value)) | Doing::Argument(written, value))
                if Some(*written) == variable =>
            {
                (*written, value)
            }
            _ => return Err(self.misfit()),
        };
        let moment = self.take_value(self.subject.catalog[written].name.as_str().into(), operand, value)?;
        if self.frames.len() == 1 {
            let position = self.position(self.first_write(own), WRITE);
            if let Some(fact) = self.facts.last_mut() {
                fact.position = position;
                fact.block = block.unwrap_or(fact.block);
            }
        }
        Ok(self.variable(written, value.clone(), moment))
    }

    /// A statement may have several instructions that write its variable, of which one runs.
    fn first_write(&self, variable: VariableId) -> usize {
        let program = self.subject.program;
        let own = self.own();
        let address = program.first_next(own.address);
        let site = program.origins[address].site;
        let earlier = (own.code.addresses.start..address).rev();
        let in_statement = earlier.take_while(|&other| site.is_some() && program.origins[other].site == site);
        let writes =
            |&other: &usize| program.debug_info[other].write.is_some_and(|write| write.0 == variable);
        in_statement.filter(writes).last().unwrap_or(address)
    }
}

pub fn is_hidden_in(fact: &Fact, register: Register) -> bool {
    fact.kind == FactKind::Unrecorded && fact.position == !u32::from(register)
}
