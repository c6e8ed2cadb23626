//! Finds the part of a constructor that runs before `super(...)` or `this(...)`, by following the
//! unconstructed object through locals and operands. There it cannot be passed to any method.

use crate::frames::Slot;
use crate::opcode::{self, *};
use crate::{Code, Error, Kind, Operation, Pool, Result, Signature};

/// How one instruction stands to the construction of `this`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construction {
    Before,
    /// It stores `this` in a local, or writes one of its fields, too early for `this` to be passed on.
    UsesThis,
    /// It calls the other constructor.
    Constructs,
    /// `this` is constructed, or the method is no constructor.
    After,
    Unreachable,
}

/// Which locals and operand slots hold the unconstructed `this`.
#[derive(Clone)]
struct Aliases {
    locals: Vec<u16>,
    stack: Vec<bool>,
}

const UNDERFLOW: Error = Error::Malformed("an instruction lacks its operands");

/// The most handlers, locals and operands that following one constructor may look at or copy.
const MOST_WORK: usize = 1 << 26;

impl Code {
    /// One for each instruction.
    pub fn construction(&self, pool: &Pool) -> Result<Vec<Construction>> {
        let count = self.instructions.len();
        if self.arguments.first() != Some(&Slot::UninitializedThis) {
            return Ok(vec![Construction::After; count]);
        }
        let mut found = vec![Construction::Unreachable; count];
        let mut pending = vec![(0, Some(Aliases { locals: vec![0], stack: Vec::new() }))];
        let mut work = 0;
        while let Some((index, mut aliases)) = pending.pop() {
            if found.get(index) != Some(&Construction::Unreachable) {
                continue;
            }
            let handlers = self.handlers.iter().filter(|handler| handler.covers.contains(&index));
            let ways = handlers.clone().count() + self.instructions[index].targets().count() + 1;
            let held = aliases.as_ref().map_or(0, |held| held.locals.len() + held.stack.len());
            work += self.handlers.len() + ways * (held + size_of_val(&aliases));
            if work > MOST_WORK {
                return Err(Error::Unsupported("its constructor is too intricate"));
            }
            for handler in handlers {
                let caught =
                    aliases.as_ref().map(|held| Aliases { locals: held.locals.clone(), stack: vec![false] });
                pending.push((handler.target, caught));
            }
            found[index] = match &mut aliases {
                Some(aliases) => aliases.run(self, index, pool)?,
                None => Construction::After,
            };
            if found[index] == Construction::Constructs {
                aliases = None;
            }
            let instruction = &self.instructions[index];
            let next = instruction.falls_through().then_some(index + 1);
            pending.extend(instruction.targets().chain(next).map(|next| (next, aliases.clone())));
        }
        Ok(found)
    }
}

impl Aliases {
    fn run(&mut self, code: &Code, index: usize, pool: &Pool) -> Result<Construction> {
        let opcode = code.instructions[index].opcode;
        let width = |descriptor| usize::from(Kind::of(descriptor).width());
        let mut standing = Construction::Before;
        match code.instructions[index].operation {
            Operation::Load(kind, slot) => {
                self.stack.extend((0..kind.width()).map(|_| self.locals.contains(&slot)));
            }
            Operation::Store(_, 0) => {
                return Err(Error::Unsupported("it reuses the slot of `this` while constructing it"));
            }
            Operation::Store(kind, slot) => {
                self.locals.retain(|&other| other != slot);
                if self.replace(kind.width().into(), 0)? {
                    self.locals.push(slot);
                    standing = Construction::UsesThis;
                }
            }
            Operation::Field(field) => {
                let value = width(pool.member(field)?.descriptor);
                let (popped, pushed) =
                    [(0, value), (value, 0), (1, value), (1 + value, 0)][usize::from(opcode - GETSTATIC)];
                if self.replace(popped, pushed)? {
                    standing = Construction::UsesThis;
                }
            }
            Operation::Invoke(method) => {
                let signature = Signature::parse(pool.member(method)?.descriptor)?;
                let receiver = usize::from(!matches!(opcode, INVOKESTATIC | INVOKEDYNAMIC));
                if self
                    .replace(usize::from(signature.width()) + receiver, signature.result.map_or(0, width))?
                {
                    standing = Construction::Constructs;
                }
            }
            _ if (DUP..=DUP2_X2).contains(&opcode) => {
                let copied = usize::from((opcode - DUP) / 3 + 1);
                let skipped = usize::from((opcode - DUP) % 3);
                let at = self.stack.len().checked_sub(copied + skipped).ok_or(UNDERFLOW)?;
                let copy = self.stack[at + skipped..].to_vec();
                self.stack.splice(at..at, copy);
            }
            _ if opcode == SWAP => self.stack.last_chunk_mut::<2>().ok_or(UNDERFLOW)?.reverse(),
            _ => {
                let (popped, pushed) = match code.encoded(index) {
                    &[MULTIANEWARRAY, _, _, dimensions] => (dimensions.into(), 1),
                    _ => opcode::stack_effect(opcode),
                };
                self.replace(popped, pushed)?;
            }
        }
        Ok(standing)
    }

    /// Pops and pushes slots, and tells whether the deepest one popped was `this`.
    fn replace(&mut self, popped: usize, pushed: usize) -> Result<bool> {
        let kept = self.stack.len().checked_sub(popped).ok_or(UNDERFLOW)?;
        let was_this = self.stack.get(kept) == Some(&true);
        self.stack.truncate(kept);
        self.stack.resize(kept + pushed, false);
        Ok(was_this)
    }
}
