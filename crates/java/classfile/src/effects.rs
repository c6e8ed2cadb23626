//! Which objects a method can change on its way from one instruction to the next line, call or return.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::instruction::{decode, index_at};
use crate::opcode::{self, *};
use crate::{Instruction, Kind, MemberRef, Operation, Pool, Result};

/// A line with more ways through it than this is given no exits.
const MOST_PATHS: usize = 2000;

/// A value in terms of the start: what a local variable held then, if any, plus a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub local: Option<u16>,
    pub plus: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HeapWrite {
    /// To the object that this local variable held at the start.
    Local(u16),
    /// The same, of an array, at this index.
    Element(u16, Operand),
    SomeArray,
    SomeField,
    /// Other code has run, or what another thread wrote has become visible.
    Anything,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LineExit {
    /// It reaches the line that starts at this offset.
    Line(usize),
    /// It calls the method of this name, from this offset.
    Call(usize, String),
    Return,
}

/// Each way out that is not an exception, with all that can be written before it.
pub type LineExits = FxHashMap<LineExit, FxHashSet<HeapWrite>>;

pub struct Bytecode(Vec<Instruction>);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Path {
    at: usize,
    /// The top of the operand stack, with each slot's value where that is known.
    stack: Vec<Option<Operand>>,
    assigned: Vec<u16>,
    writes: Vec<HeapWrite>,
}

impl Bytecode {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        decode(bytes).map(Self)
    }

    /// The offset that the call at this one returns to, if it calls a method of this name.
    pub fn after_call(&self, offset: usize, name: &str, pool: &Pool) -> Option<usize> {
        let [call, next] = self.0[index_at(&self.0, offset).ok()?..].first_chunk()?;
        let Operation::Invoke(method) = call.operation else { return None };
        let callee = pool.member(method).ok()?;
        (callee.name == name && call.opcode != INVOKEDYNAMIC).then_some(next.offset)
    }

    /// `is_plain` says of a field, and whether it is static, that to use it neither synchronises nor
    /// initialises a class.
    pub fn exits(
        &self,
        offset: usize,
        pool: &Pool,
        starts_line: impl Fn(usize) -> bool,
        mut is_plain: impl FnMut(MemberRef, bool) -> bool,
    ) -> Result<LineExits> {
        let mut exits = LineExits::default();
        let mut followed = FxHashSet::default();
        let mut paths = vec![Path { at: index_at(&self.0, offset)?, ..Path::default() }];
        let mut leave = |exit, path: &Path| exits.entry(exit).or_default().extend(&path.writes);
        while let Some(mut path) = paths.pop() {
            if followed.len() > MOST_PATHS {
                return Ok(LineExits::default());
            }
            let instruction = &self.0[path.at];
            match instruction.operation {
                Operation::Return(_) => leave(LineExit::Return, &path),
                Operation::Invoke(method) if instruction.opcode != INVOKEDYNAMIC => {
                    leave(LineExit::Call(instruction.offset, pool.member(method)?.name.into()), &path);
                }
                _ => {}
            }
            path.run(instruction, pool, &mut is_plain)?;
            for at in instruction.targets().chain(instruction.falls_through().then_some(path.at + 1)) {
                let next = Path { at, ..path.clone() };
                match self.0.get(at) {
                    Some(line) if starts_line(line.offset) => leave(LineExit::Line(line.offset), &next),
                    Some(_) if followed.insert(next.clone()) => paths.push(next),
                    _ => {}
                }
            }
        }
        Ok(exits)
    }
}

fn add<T: PartialEq>(set: &mut Vec<T>, item: T) {
    if !set.contains(&item) {
        set.push(item);
    }
}

impl Path {
    fn run(
        &mut self,
        &Instruction { opcode, ref operation, .. }: &Instruction,
        pool: &Pool,
        is_plain: &mut impl FnMut(MemberRef, bool) -> bool,
    ) -> Result<()> {
        let width = |descriptor| usize::from(Kind::of(descriptor).width());
        match *operation {
            Operation::Load(kind, slot) => {
                let copy = (!self.assigned.contains(&slot)).then_some(Operand { local: Some(slot), plus: 0 });
                self.stack.extend((0..kind.width()).map(|_| copy));
            }
            Operation::Store(kind, slot) => {
                self.replace(kind.width().into(), 0);
                add(&mut self.assigned, slot);
            }
            Operation::Increment(slot, _) => add(&mut self.assigned, slot),
            Operation::ArrayStore(element) => self.store(2 + width(element), HeapWrite::SomeArray),
            Operation::Field(field) => {
                let field = pool.member(field)?;
                let value = width(field.descriptor);
                match opcode {
                    _ if !is_plain(field, opcode < GETFIELD) => self.lose_track(),
                    GETSTATIC => self.replace(0, value),
                    PUTSTATIC => self.replace(value, 0),
                    GETFIELD => self.replace(1, value),
                    _ => self.store(1 + value, HeapWrite::SomeField),
                }
            }
            Operation::Invoke(method) => match pool.member(method)? {
                MemberRef { owner: "java/lang/Object", name: "<init>", .. } => self.replace(1, 0),
                _ => self.lose_track(),
            },
            _ => match opcode {
                MONITORENTER | MONITOREXIT | JSR | JSR_W => self.lose_track(),
                ICONST_0..=ICONST_5 => {
                    self.stack.push(Some(Operand { local: None, plus: (opcode - ICONST_0).into() }))
                }
                IADD | ISUB => {
                    let by = self.below(1).filter(|by| by.local.is_none());
                    let by = by.map(|by| if opcode == IADD { by.plus } else { by.plus.wrapping_neg() });
                    let sum = self
                        .below(2)
                        .zip(by)
                        .map(|(base, by)| Operand { plus: base.plus.wrapping_add(by), ..base });
                    self.replace(2, 0);
                    self.stack.push(sum);
                }
                DUP | DUP2 => {
                    let count = if opcode == DUP { 1 } else { 2 };
                    (0..count).for_each(|_| self.stack.push(self.below(count)));
                }
                DUP..=SWAP | MULTIANEWARRAY => self.stack.clear(),
                _ => {
                    let (popped, pushed) = opcode::stack_effect(opcode);
                    self.replace(popped, pushed);
                }
            },
        }
        Ok(())
    }

    fn below(&self, depth: usize) -> Option<Operand> {
        self.stack[self.stack.len().checked_sub(depth)?]
    }

    fn replace(&mut self, popped: usize, pushed: usize) {
        self.stack.truncate(self.stack.len().saturating_sub(popped));
        self.stack.extend((0..pushed).map(|_| None));
    }

    /// The object that is stored into is the deepest operand.
    fn store(&mut self, operands: usize, otherwise: HeapWrite) {
        let write = match (self.below(operands).and_then(|object| object.local), self.below(operands - 1)) {
            (Some(array), Some(index)) if otherwise == HeapWrite::SomeArray => {
                HeapWrite::Element(array, index)
            }
            (Some(object), _) => HeapWrite::Local(object),
            (None, _) => otherwise,
        };
        self.replace(operands, 0);
        add(&mut self.writes, write);
    }

    fn lose_track(&mut self) {
        *self = Self { at: self.at, writes: vec![HeapWrite::Anything], ..Self::default() };
    }
}
