//! What the instructions do. Each does its usual case here, and leaves the rest to `uncommon`.

mod typed;

use std::cell::Cell;
use std::marker::PhantomData;

use wavestep_model::{FunctionId, VariableId};

use super::{Break, Flow, Processor, Stop, Window};
use crate::bytecode::{Address, Register};
use crate::machine::{Caller, Next, Pause, State};
use crate::number::Offset;
use crate::observer::{Change, Mode};
use crate::{Fault, Heap, Kind, NativeId, Operator, Value};

/// A native function may take long, as when it prints a large list.
const NATIVE_FUEL: isize = 64;

pub(super) type Done<'a> = Result<Flow<'a>, Stop>;

/// One instruction as it runs.
pub(super) struct Execution<'p, 'a, M> {
    processor: &'p mut Processor<'a>,
    registers: &'a Window,
    /// Few instructions read it, so it is not loaded for all.
    address: &'p Address,
    mode: PhantomData<M>,
}

impl<'p, 'a, M: Mode> Execution<'p, 'a, M> {
    #[inline(always)]
    pub fn new(processor: &'p mut Processor<'a>, registers: &'a Window, address: &'p Address) -> Self {
        Self { processor, registers, address, mode: PhantomData }
    }

    #[inline(always)]
    pub fn get(&self, register: Register) -> Value {
        self.registers[usize::from(register)].get()
    }

    #[inline(always)]
    pub fn set(&self, register: Register, value: impl Into<Value>) -> Done<'a> {
        self.registers[usize::from(register)].set(value.into());
        Ok(Flow::Onward)
    }

    #[inline(always)]
    fn row(&self, first: Register, count: u16) -> impl ExactSizeIterator<Item = Value> + use<'a, M> {
        self.registers[usize::from(first)..][..count.into()].iter().map(Cell::get)
    }

    #[inline(always)]
    fn heap(&mut self) -> &mut Heap {
        &mut self.processor.state.context.heap
    }

    /// For before anything that calls out of line.
    #[inline(always)]
    fn unusual(&self) -> Result<(), Stop> {
        if M::USUAL_ONLY { Err(Stop::Unusual) } else { Ok(()) }
    }

    #[inline(always)]
    fn break_off(&mut self, why: impl FnOnce(&mut Processor) -> Break) -> Stop {
        std::hint::cold_path();
        if M::USUAL_ONLY {
            return Stop::Unusual;
        }
        let why = why(self.processor);
        self.processor.break_off(*self.address, Next::Instruction, why);
        Stop::Broken
    }

    #[inline(always)]
    fn fail(&mut self, fault: impl FnOnce(&mut Processor) -> Fault) -> Stop {
        self.break_off(|processor| Break::Pause(Pause::Fault(fault(processor))))
    }

    #[inline(always)]
    pub fn pause(&mut self, why: fn() -> Pause) -> Done<'a> {
        Err(self.break_off(|_| Break::Pause(why())))
    }

    /// For before anything that may allocate.
    #[inline(always)]
    fn make_room(&mut self) -> Result<(), Stop> {
        self.unusual()?;
        if self.heap().wants_collection() { Err(self.break_off(|_| Break::Collect)) } else { Ok(()) }
    }

    #[inline(always)]
    fn uncommon(&mut self, work: impl FnOnce(&mut State) -> Option<Value>) -> Result<Value, Stop> {
        std::hint::cold_path();
        self.make_room()?;
        match work(self.processor.state) {
            Some(result) => Ok(result),
            None => Err(self.fail(|processor| processor.state.take_fault())),
        }
    }

    #[inline(always)]
    fn set_uncommon(&mut self, into: Register, work: impl FnOnce(&mut State) -> Option<Value>) -> Done<'a> {
        let result = self.uncommon(work)?;
        self.set(into, result)
    }

    #[inline(always)]
    fn changed(&mut self, change: Change) -> Done<'a> {
        if M::FOLLOWS {
            self.processor.state.context.report(change);
        }
        Ok(Flow::Onward)
    }

    /// Tells the observer of the variable that the instruction has assigned, if it has.
    #[inline(always)]
    pub fn report_write(&mut self, write: Option<(VariableId, Register)>) {
        if let Some((variable, register)) = write {
            let value = self.get(register);
            let context = &mut self.processor.state.context;
            context.observer.wrote::<M>(variable, value, &mut context.heap);
        }
    }

    #[inline(always)]
    pub fn load_text(&mut self, into: Register, text: u32) -> Done<'a> {
        let constant = self.processor.state.constants.get(text as usize).ok_or(Stop::Unusual)?;
        self.set(into, *constant)
    }

    #[inline(always)]
    pub fn global(&mut self, global: Register) -> Result<&'a Cell<Value>, Stop> {
        match self.processor.stack.get(usize::from(global)) {
            Some(cell) if cell.get().kind() != Kind::Absent => Ok(cell),
            _ => Err(self.fail(|processor| {
                let catalog = &processor.program.catalog;
                Fault::not_yet_declared(&catalog[catalog.globals()[usize::from(global)]].name)
            })),
        }
    }

    #[inline(always)]
    pub fn set_global(&mut self, global: Register, from: Register) -> Done<'a> {
        let value = self.get(from);
        self.global(global)?.set(value);
        if M::RECORDS && value.is_null() {
            let guarded = self.processor.program.guarded_by(global.into());
            self.processor.state.context.observer.unassigned(guarded);
        }
        if M::FOLLOWS
            && !M::RECORDS
            && let Some(variable) = self.processor.program.global(global.into())
        {
            let context = &mut self.processor.state.context;
            context.observer.wrote_global_in_edit(variable, value, &mut context.heap);
        }
        Ok(Flow::Onward)
    }

    #[inline(always)]
    pub fn expect(&mut self, into: Register, from: Register, kind: Kind, subject: u32) -> Done<'a> {
        let value = self.get(from);
        if value.kind() == kind {
            return self.set(into, value);
        }
        Err(self.fail(|Processor { program, state, .. }| {
            state.runtime.mismatch(&program.texts[subject as usize], kind, value, &state.context.heap)
        }))
    }

    #[inline(always)]
    pub fn arithmetic(
        &mut self,
        operator: Operator,
        (into, left, right): (Register, Register, impl Into<Value>),
        usual: impl FnOnce(f64, f64) -> Option<f64>,
    ) -> Done<'a> {
        let left = self.get(left);
        let right = right.into();
        if let (Some(a), Some(b)) = (left.as_number(), right.as_number())
            && let Some(result) = usual(a, b)
        {
            return self.set(into, result);
        }
        self.set_uncommon(into, |state| state.operate(operator, left, right))
    }

    #[inline(always)]
    pub fn unary(
        &mut self,
        operator: Operator,
        (into, from): (Register, Register),
        usual: impl FnOnce(f64) -> Option<f64>,
    ) -> Done<'a> {
        let operand = self.get(from);
        match operand.as_number().and_then(usual) {
            Some(result) => self.set(into, result),
            None => self.set_uncommon(into, |state| state.apply(operator, operand)),
        }
    }

    #[inline(always)]
    pub fn if_equal(&mut self, left: Register, right: Register, when: bool, to: Address) -> Done<'a> {
        let left = self.get(left);
        let right = self.get(right);
        let is_long = |value: Value| value.as_text().is_some_and(|text| text.slot().is_some());
        let outcome = match (left.as_number(), right.as_number()) {
            (Some(a), Some(b)) => a == b,
            _ if !is_long(right) => left.is_identical(right),
            _ => self.uncommon(|state| state.operate(Operator::Equal, left, right))?.is_true(),
        };
        jump_if(outcome == when, to)
    }

    #[inline(always)]
    pub fn branch(
        &mut self,
        operator: Operator,
        (left, right, when, to): (Register, impl Into<Value>, bool, Address),
        usual: impl FnOnce(&f64, &f64) -> bool,
    ) -> Done<'a> {
        let left = self.get(left);
        let right = right.into();
        let outcome = match (left.as_number(), right.as_number()) {
            (Some(a), Some(b)) => usual(&a, &b),
            _ => self.uncommon(|state| state.operate(operator, left, right))?.is_true(),
        };
        jump_if(outcome == when, to)
    }

    #[inline(always)]
    pub fn iterate(&mut self, cursor: Register, from: Register) -> Done<'a> {
        let items = self.get(from);
        match items.as_list() {
            Some(_) => self.set(cursor, items)?,
            None => self.set_uncommon(cursor, |state| state.apply(Operator::Iterate, items))?,
        };
        self.set(cursor.wrapping_add(1), Value::from_count(0))
    }

    #[inline(always)]
    pub fn next(&mut self, into: Register, cursor: Register, to: Address) -> Done<'a> {
        let items = self.get(cursor);
        let taken = self.get(cursor.wrapping_add(1)).count();
        // Going onward would report a write.
        let Some(&mut item) = self.heap().element(items, taken) else {
            return Ok(Flow::Jump(*self.address + 1));
        };
        self.set(cursor.wrapping_add(1), Value::from_count(taken + 1))?;
        self.set(into, item)?;
        if M::FOLLOWS {
            self.report_write(self.processor.program.debug_info[*self.address as usize].write);
        }
        Ok(Flow::Jump(to))
    }

    #[inline(always)]
    pub fn new_list(&mut self, into: Register, first: Register, count: u16) -> Done<'a> {
        self.make_room()?;
        let items = self.row(first, count);
        let list = self.heap().new_list(items);
        self.set(into, list)?;
        self.changed(Change::Made(list.into()))
    }

    #[inline(always)]
    pub fn new_map(&mut self, into: Register) -> Done<'a> {
        self.make_room()?;
        let map = self.heap().new_map();
        self.set(into, map)?;
        self.changed(Change::Made(map.into()))
    }

    #[inline(always)]
    pub fn index(&mut self, into: Register, container: Register, key: Register, offset: Offset) -> Done<'a> {
        let container = self.get(container);
        let key = self.get(key);
        if let Some(index) = key.as_number().and_then(|number| offset.index(number))
            && let Some(&mut item) = self.heap().element(container, index)
        {
            return self.set(into, item);
        }
        let key = shifted(key, offset);
        if let Some(&mut value) = self.heap().hinted(container, key) {
            return self.set(into, value);
        }
        self.set_uncommon(into, |state| state.index(container, key))
    }

    #[inline(always)]
    pub fn index_at(&mut self, into: Register, container: Register, index: u32) -> Done<'a> {
        let container = self.get(container);
        match self.heap().element(container, index as usize) {
            Some(&mut item) => self.set(into, item),
            None => self.set_uncommon(into, |state| state.index(container, f64::from(index).into())),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, container: Register, key: Register, offset: Offset, from: Register) -> Done<'a> {
        let container = self.get(container);
        let key = self.get(key);
        let value = self.get(from);
        if let Some(list) = container.as_list()
            && let Some(index) = key.as_number().and_then(|number| offset.index(number))
            && let Some(item) = self.heap().element(container, index)
        {
            *item = value;
            return self.changed(Change::Set(list, index, value));
        }
        let key = shifted(key, offset);
        if let Some(map) = container.as_map()
            && let Some(entry) = self.heap().hinted(container, key)
        {
            *entry = value;
            return self.changed(Change::Put(map, key, value));
        }
        self.uncommon(|state| state.store(container, key, value)).map(|_| Flow::Onward)
    }

    #[inline(always)]
    pub fn length(&mut self, into: Register, from: Register) -> Done<'a> {
        let container = self.get(from);
        match self.heap().items(container).map(|items| items.len()) {
            // A signed integer converts in one instruction.
            Some(length) => self.set(into, length as i64 as f64),
            None => self.set_uncommon(into, |state| state.apply(Operator::Length, container)),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, container: Register, from: Register) -> Done<'a> {
        let container = self.get(container);
        let value = self.get(from);
        let Some(list) = container.as_list() else {
            return self
                .uncommon(|state| state.operate(Operator::Push, container, value))
                .map(|_| Flow::Onward);
        };
        self.make_room()?;
        self.heap().push(list, value);
        self.changed(Change::Pushed(list, value))
    }

    #[inline(always)]
    pub fn has(&mut self, into: Register, container: Register, key: Register) -> Done<'a> {
        let container = self.get(container);
        let key = self.get(key);
        self.set_uncommon(into, |state| state.has(container, key))
    }

    #[inline(always)]
    pub fn call(
        &mut self,
        into: Register,
        first: Register,
        function: FunctionId,
        entry: Address,
    ) -> Done<'a> {
        let base = self.processor.at.base;
        let callee = base + usize::from(first);
        let window = self.processor.window(callee);
        let callers = &mut self.processor.state.callers;
        let window = match window {
            Some(window) if callers.len() < callers.capacity() => window,
            _ => return Err(self.break_off(|_| Break::Grow(callee))),
        };
        callers.push(Caller { address: *self.address, base: base as u32, into, callee_shown: false });
        self.processor.at.base = callee;
        if M::FOLLOWS {
            let program = self.processor.program;
            let context = &mut self.processor.state.context;
            context.observer.called::<M>(function);
            for (&parameter, argument) in program.parameters(function).iter().zip(window) {
                context.observer.wrote::<M>(parameter, argument.get(), &mut context.heap);
            }
        }
        Ok(Flow::Call(entry, window))
    }

    #[inline(always)]
    pub fn call_native(&mut self, into: Register, first: Register, count: u16, native: NativeId) -> Done<'a> {
        self.unusual()?;
        if M::RECORDS && self.processor.state.context.observer.is_full() {
            return self.pause(|| Pause::Yield);
        }
        self.processor.fuel -= NATIVE_FUEL;
        let arguments = self.row(first, count);
        self.set_uncommon(into, |state| {
            state.arguments.clear();
            state.arguments.extend(arguments);
            state.call_native(native)
        })
    }

    #[inline(always)]
    pub fn give_back(&mut self, result: Value) -> Done<'a> {
        let processor = &mut *self.processor;
        let depth = processor.state.callers.len() + 1;
        let Some(&Caller { address, base, into, .. }) = processor.state.callers.last() else {
            return self.pause(|| Pause::Halt);
        };
        let Some(window) = processor.window(base as usize) else { return self.pause(|| Pause::Halt) };
        processor.state.callers.pop();
        processor.at.base = base as usize;
        let context = &mut processor.state.context;
        if M::FOLLOWS && context.observer.returned::<M>(result, depth, &mut context.heap) {
            processor.state.returned = result;
            return Err(processor.break_off(address, Next::Store(into), Break::Pause(Pause::Hit)));
        }
        window[usize::from(into)].set(result);
        Ok(Flow::Return(address, window))
    }
}

#[inline(always)]
fn shifted(key: Value, offset: Offset) -> Value {
    key.as_number().map_or(key, |number| (number + offset.number()).into())
}

#[inline(always)]
pub(super) fn jump_if<'a>(taken: bool, to: Address) -> Done<'a> {
    Ok(if taken { Flow::Jump(to) } else { Flow::Onward })
}
