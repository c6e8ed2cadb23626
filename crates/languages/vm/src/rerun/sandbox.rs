//! The machine that runs snippets on a recording, and the loop that serves it. A thread keeps one for each of the
//! latest few recordings, since making one takes as long as thousands of runs.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use wavestep_engine::{Echo, Input, Launch};
use wavestep_expressions::{Fault, Reader, Reads, ThreadDepth};
use wavestep_model::{TypeId, VariableId};

use super::load::{Loaded, Loader};
use super::waiting::Wanted;
use super::{Argument, Expected, Global, Interpreter, Reach, Rebuilt, Recorded, Snippet, Trial, misfit};
use crate::bytecode::Register;
use crate::machine::{Next, Pause, Position};
use crate::observer::Rerun;
use crate::program::Routine;
use crate::{ClassId, Frame, Limits, Machine, Tag, Value};

const MOST_SANDBOXES: usize = 2;

/// A sandbox is made anew once it has been given this many snippets.
const MOST_SNIPPETS: usize = 10_000;

const MOST_MEMORY: usize = 256 << 20;

/// A native counts as this many instructions.
const NATIVE_COST: i64 = 16;

/// One native may take far longer than it counts for, so time has a limit too.
const MOST_TIME: Duration = Duration::from_secs(20);
const PAUSES_BETWEEN_CLOCKS: u32 = 16;

/// An instruction pauses to have its operands loaded, and for a collection.
const MOST_PAUSES_IN_INSTRUCTION: u32 = 16;

/// A search runs one snippet at many steps. After this many runs that never ended, it gets a share of its budget.
const MOST_OVERRUNS: u32 = 3;
const SHARE_AFTER_OVERRUNS: u64 = 1000;

pub(super) struct Sandbox {
    /// The number of its interpreter.
    owner: u64,
    machine: Machine,
    key_view: Option<ClassId>,
    layouts: HashMap<TypeId, Tag>,
    /// By the snippet's number.
    added: HashMap<u64, Added>,
}

struct Added {
    routine: Routine,
    overruns: u32,
    settled: Option<Settled>,
}

/// The result of a run that read nothing, but for finding that some globals had no value.
struct Settled {
    unassigned: Vec<VariableId>,
    result: Result<Recorded, String>,
}

thread_local! {
    static SANDBOXES: RefCell<Vec<Sandbox>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn with<T>(
    interpreter: &Interpreter,
    work: impl FnOnce(&mut Sandbox) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let kept = SANDBOXES.with_borrow_mut(|all| {
        let index = all.iter().position(|sandbox| sandbox.owner == interpreter.number)?;
        Some(all.remove(index))
    });
    let mut sandbox = match kept {
        Some(sandbox) if sandbox.added.len() < MOST_SNIPPETS => sandbox,
        _ => Sandbox::new(interpreter)?,
    };
    // Natives trust the checker's types, and a damaged recording can give them values of others.
    let result = catch_unwind(AssertUnwindSafe(|| work(&mut sandbox))).map_err(|_| misfit())?;
    SANDBOXES.with_borrow_mut(|all| {
        all.insert(0, sandbox);
        all.truncate(MOST_SANDBOXES);
    });
    result
}

fn given_up(budget: u64) -> Fault {
    Fault::Declined(format!("the expression was given up after its budget of {budget} instructions"))
}

impl Sandbox {
    fn new(interpreter: &Interpreter) -> Result<Self, Fault> {
        let rebuilt = interpreter.rebuilt();
        let runtime = rebuilt.runtime();
        let key_view = runtime.describer().map(|describer| describer.key_view());
        let limits = Limits { memory: MOST_MEMORY, frames: rebuilt.deepest_calls(), ..Limits::default() };
        let launch = Launch { input: Input::Empty, echo: Echo::Off, ..Launch::default() };
        let machine = Machine::new(rebuilt.program().clone(), runtime, limits, &launch)
            .map_err(|error| Fault::Declined(error.to_string()))?;
        Ok(Self {
            owner: interpreter.number,
            machine,
            key_view,
            layouts: HashMap::default(),
            added: HashMap::default(),
        })
    }

    pub fn run(
        &mut self,
        rebuilt: &dyn Rebuilt,
        snippet: &Snippet,
        inputs: &[Recorded],
        at: ThreadDepth,
        budget: u64,
        reader: &mut Reader,
    ) -> Result<Recorded, Fault> {
        let added = self.add(snippet)?;
        if let Some(settled) = &added.settled
            && settled.still_holds(reader)?
        {
            return settled.result.clone().map_err(Fault::Declined);
        }
        let budget = if added.overruns < MOST_OVERRUNS { budget } else { budget / SHARE_AFTER_OVERRUNS };
        let routine = added.routine;
        self.begin(rebuilt, routine, at, budget, reader);
        let mut reads = Reads::default();
        let mut own_reader = Reader::new(reader.replay, &mut reads);
        let result =
            Run { sandbox: self, rebuilt, reader: &mut own_reader, loaded: Loaded::default(), at, budget }
                .finish(snippet, inputs);

        let has_overrun = self.machine.state.loading.allowance < 0;
        let depends_on_calls = self.machine.state.loading.has_seen_calls;
        let added = self.add(snippet)?;
        added.overruns += u32::from(has_overrun);
        if inputs.is_empty() && !depends_on_calls {
            added.settled = Settled::of(&result, &reads, reader);
        }
        reader.reads.objects.append(&mut reads.objects);
        reader.reads.cells.append(&mut reads.cells);
        reader.reads.missing.append(&mut reads.missing);
        reader.reads.depends_on_position |= reads.depends_on_position;
        for global in reads.globals {
            reader.global(global);
        }
        result
    }

    pub fn try_instruction(
        &mut self,
        rebuilt: &dyn Rebuilt,
        address: usize,
        arguments: &[(Register, Argument)],
        at: ThreadDepth,
        reader: &mut Reader,
    ) -> Result<Trial, Fault> {
        let program = &self.machine.program;
        let routine = program.routines[program.function_at(address).index()];
        self.begin(rebuilt, Routine { entry: address as u32, ..routine }, at, 1, reader);
        // Its function's handlers must not catch what it throws.
        self.machine.floor = 1;
        let trial = Run { sandbox: self, rebuilt, reader, loaded: Loaded::default(), at, budget: 1 }
            .finish_instruction(arguments);
        self.machine.floor = 0;
        trial
    }

    fn add(&mut self, snippet: &Snippet) -> Result<&mut Added, Fault> {
        use std::collections::hash_map::Entry;
        match self.added.entry(snippet.number) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => {
                let routine = self.machine.program.add_snippet(snippet.inputs.len(), &snippet.action);
                let routine = routine.ok_or_else(|| Fault::Declined("the expression is too large".into()))?;
                self.machine.load_constants();
                Ok(entry.insert(Added { routine, overruns: 0, settled: None }))
            }
        }
    }

    /// Puts the machine at a routine's start, with nothing left of an earlier run.
    fn begin(
        &mut self,
        rebuilt: &dyn Rebuilt,
        routine: Routine,
        at: ThreadDepth,
        budget: u64,
        reader: &Reader,
    ) {
        let machine = &mut self.machine;
        rebuilt.reset(machine);
        let base = machine.program.globals;
        machine.extend_stack(base);
        machine.stack[..base + routine.registers].iter().for_each(|register| register.set(Value::ABSENT));
        machine.at = Position { address: routine.entry as usize, base, next: Next::Instruction };
        let state = &mut machine.state;
        state.callers.clear();
        state.thrown = None;
        state.context.heap.refusal.take();
        state.context.heap.has_unfiled_keys = false;
        state.context.heap.carried = Value::NULL;
        let loading = &mut state.loading;
        loading.allowance = budget as i64;
        loading.is_served = false;
        loading.has_seen_calls = false;
        loading.empty_maps.clear();
        loading.kept.clear();
        loading.outer_frames.clear();
        // Only a language with classes looks at its calls.
        if machine.program.classes.is_empty() {
            return;
        }
        let catalog = reader.replay.catalog();
        let frames = reader.replay.thread(at.thread).and_then(|thread| thread.frames.get(..at.depth));
        for frame in frames.unwrap_or_default().iter().rev().take(rebuilt.deepest_calls()) {
            let line = frame.site.map_or(catalog[frame.function].line, |site| catalog[site].line);
            loading
                .outer_frames
                .extend(rebuilt.function(frame.function).map(|function| Frame { function, line }));
        }
    }
}

impl Settled {
    fn of(result: &Result<Recorded, Fault>, reads: &Reads, reader: &Reader) -> Option<Self> {
        let is_unassigned = |&global: &VariableId| reader.replay.global(global).value.is_absent();
        let has_read = !reads.objects.is_empty() || !reads.globals.iter().all(is_unassigned);
        let result = match result {
            _ if has_read => return None,
            Ok(value) => Ok(value.clone()),
            Err(Fault::Declined(why)) => Err(why.clone()),
            Err(_) => return None,
        };
        Some(Self { unassigned: reads.globals.clone(), result })
    }

    fn still_holds(&self, reader: &mut Reader) -> Result<bool, Fault> {
        if let Ok(Recorded::Object(id)) = self.result
            && reader.replay.object(id)?.is_none()
        {
            return Ok(false);
        }
        Ok(self.unassigned.iter().all(|&global| reader.global(global).value.is_absent()))
    }
}

struct Run<'a, 'r> {
    sandbox: &'a mut Sandbox,
    rebuilt: &'a dyn Rebuilt,
    reader: &'a mut Reader<'r>,
    loaded: Loaded,
    at: ThreadDepth,
    budget: u64,
}

impl<'r> Run<'_, 'r> {
    fn loader(&mut self) -> Loader<'_, 'r> {
        Loader {
            rebuilt: self.rebuilt,
            reader: self.reader,
            state: &mut self.sandbox.machine.state,
            loaded: &mut self.loaded,
            layouts: &mut self.sandbox.layouts,
            key_view: self.sandbox.key_view,
        }
    }

    fn finish(mut self, snippet: &Snippet, inputs: &[Recorded]) -> Result<Recorded, Fault> {
        let base = self.sandbox.machine.at.base;
        for (register, (input, &expected)) in (base..).zip(inputs.iter().zip(&snippet.inputs)) {
            let value = self.loader().value(input, expected)?;
            self.sandbox.machine.stack[register].set(value);
        }
        let mut started = None;
        for pauses in 1u32.. {
            let machine = &mut self.sandbox.machine;
            let pause = machine.proceed::<Rerun>();
            if let Some(why) = machine.state.context.heap.refusal.take() {
                return Err(Fault::Declined(why));
            }
            if pauses.is_multiple_of(PAUSES_BETWEEN_CLOCKS)
                && started.get_or_insert_with(Instant::now).elapsed() > MOST_TIME
            {
                machine.state.loading.allowance = -1;
            }
            match pause {
                Pause::Halt => break,
                Pause::Trap => self.serve()?,
                Pause::Debugger => machine.pass(),
                Pause::Yield | Pause::Hit => {}
                Pause::Fault(fault) => return Err(self.failure(fault)),
            }
        }
        let result = self.sandbox.machine.stack[base + inputs.len()].get();
        self.loader().export(result)
    }

    /// The budget ends the run at the instruction after this one.
    fn finish_instruction(mut self, arguments: &[(Register, Argument)]) -> Result<Trial, Fault> {
        let Position { address, base, .. } = self.sandbox.machine.at;
        for (register, argument) in arguments {
            let value = match argument {
                Argument::Recorded(recorded) => self.loader().value(recorded, Expected::default())?,
                Argument::Constant(constant) => *constant,
            };
            self.sandbox.machine.stack[base + usize::from(*register)].set(value);
        }
        for _ in 0..MOST_PAUSES_IN_INSTRUCTION {
            let machine = &mut self.sandbox.machine;
            // An instruction that has been served is not counted again.
            machine.state.loading.allowance = i64::from(!machine.state.loading.is_served);
            let pause = machine.proceed::<Rerun>();
            if machine.state.context.heap.refusal.take().is_some()
                || machine.state.context.heap.take_over_limit()
            {
                break;
            }
            match pause {
                Pause::Fault(_) => return Ok(Trial { has_failed: true, ..Trial::default() }),
                Pause::Trap if matches!(machine.state.loading.wanted, Some(Wanted::MoreTime)) => {
                    let next = machine.at.address;
                    let into = machine.program.code[address].result();
                    let result =
                        into.map_or(Value::ABSENT, |into| machine.stack[base + usize::from(into)].get());
                    return self.loader().trial(result, next);
                }
                Pause::Trap => self.serve()?,
                _ => {}
            }
        }
        Err(Fault::Unknown)
    }

    fn serve(&mut self) -> Result<(), Fault> {
        let machine = &mut self.sandbox.machine;
        machine.state.loading.is_served = true;
        match machine.state.loading.wanted.take().ok_or_else(misfit)? {
            Wanted::MoreTime => Err(given_up(self.budget)),
            Wanted::OtherValue => Err(misfit()),
            Wanted::Cell(object, index) => self.loader().cell(object, index),
            Wanted::Content(object) => self.loader().content(object),
            Wanted::Everything(operands) => self.loader().reach(operands.into(), Reach::Everything),
            Wanted::Arguments { native, first, count } => {
                machine.state.loading.allowance -= NATIVE_COST;
                let row = &machine.stack[machine.at.base + usize::from(first)..][..count.into()];
                let objects: Vec<Value> =
                    row.iter().map(|argument| argument.get()).filter(|value| value.is_object()).collect();
                for &object in &objects {
                    if let Some(id) = self.loaded.newly_met(object) {
                        self.rebuilt.meet(object, id, self.at, machine, self.reader);
                    }
                }
                if self.rebuilt.minds_loops(native)
                    && objects.first().is_some_and(|&receiver| self.loaded.is_recorded(receiver))
                {
                    self.reader.reads.depends_on_position = true;
                }
                let reach = self.rebuilt.reach(native);
                self.loader().reach(objects, reach)
            }
            Wanted::Global { global, is_written } => {
                let value = match self.rebuilt.global(global, is_written, self.at, self.reader)? {
                    Global::Fixed(value) => value,
                    Global::Recorded(variable, expected) => {
                        let recorded = self.reader.global(variable).value.clone();
                        self.loader().value(&recorded, expected)?
                    }
                };
                self.sandbox.machine.stack[global].set(value);
                Ok(())
            }
        }
    }

    fn failure(&mut self, fault: crate::Fault) -> Fault {
        let state = &mut self.sandbox.machine.state;
        if state.context.heap.take_over_limit() {
            return Fault::Declined(format!(
                "an expression may use at most {} MiB of memory",
                MOST_MEMORY >> 20
            ));
        }
        match fault {
            crate::Fault::Error { message, class, .. } => {
                self.rebuilt.failure(message, class, state.thrown.is_some())
            }
            crate::Fault::NeedsInput | crate::Fault::OutputClosed => misfit(),
        }
    }
}
