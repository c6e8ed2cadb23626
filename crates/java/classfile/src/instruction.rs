//! Decodes bytecode. Every jump names its target by its index in the list of instructions, not by offset.

use crate::bytes::Cursor;
use crate::opcode::{self, *};
use crate::{Error, Kind, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub offset: usize,
    pub opcode: u8,
    pub operation: Operation,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Load(Kind, u16),
    Store(Kind, u16),
    Increment(u16, i16),
    /// Stores an element of this type: `I`, `C`, `L` and so on. `B` stands for booleans too.
    ArrayStore(&'static str),
    /// Reads or writes the field at this index of the constant pool.
    Field(u16),
    Invoke(u16),
    Return(Option<Kind>),
    Jump(usize),
    /// The default target, and each key with its own.
    Switch(usize, Vec<(i32, usize)>),
    /// Leaves by a way that the code does not name: `athrow` or `ret`.
    Leave,
    Other,
}

impl Instruction {
    pub fn falls_through(&self) -> bool {
        !matches!(self.operation, Operation::Return(_) | Operation::Switch(..) | Operation::Leave)
            && !matches!(self.opcode, GOTO | GOTO_W)
    }

    /// Where it can jump to.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        let (first, rest) = match &self.operation {
            Operation::Jump(target) => (Some(*target), &[][..]),
            Operation::Switch(default, cases) => (Some(*default), &cases[..]),
            _ => (None, &[][..]),
        };
        first.into_iter().chain(rest.iter().map(|case| case.1))
    }
}

/// The index in `instructions` of the one at this offset.
pub(crate) fn index_at(instructions: &[Instruction], offset: usize) -> Result<usize> {
    let found = instructions.binary_search_by_key(&offset, |instruction| instruction.offset);
    found.map_err(|_| Error::Malformed("an offset is not that of an instruction"))
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Vec<Instruction>> {
    let input = &mut Cursor::new(bytes);
    let mut instructions = Vec::new();
    while !input.is_done() {
        let offset = input.position;
        let opcode = input.u8()?;
        instructions.push(Instruction { offset, opcode, operation: operation(input, opcode, offset)? });
    }
    for index in 0..instructions.len() {
        let resolve = |offset| index_at(&instructions, offset);
        instructions[index].operation = match &instructions[index].operation {
            Operation::Jump(target) => Operation::Jump(resolve(*target)?),
            Operation::Switch(default, cases) => {
                let cases = cases.iter().map(|&(key, target)| Ok((key, resolve(target)?)));
                Operation::Switch(resolve(*default)?, cases.collect::<Result<_>>()?)
            }
            _ => continue,
        };
    }
    Ok(instructions)
}

/// Decodes the operands, leaving each jump's target as an offset.
fn operation(input: &mut Cursor, opcode: u8, offset: usize) -> Result<Operation> {
    let kind = |number: u8| Kind::ALL[usize::from(number)];
    let far = |input: &mut Cursor| Ok(offset.wrapping_add_signed(input.u32()? as i32 as isize));
    Ok(match opcode {
        21..=25 => Operation::Load(kind(opcode - ILOAD), input.u8()?.into()),
        26..=45 => Operation::Load(kind((opcode - 26) / 4), u16::from(opcode - 26) % 4),
        54..=58 => Operation::Store(kind(opcode - ISTORE), input.u8()?.into()),
        59..=78 => Operation::Store(kind((opcode - 59) / 4), u16::from(opcode - 59) % 4),
        79..=86 => Operation::ArrayStore(["I", "J", "F", "D", "L", "B", "C", "S"][usize::from(opcode - 79)]),
        132 => Operation::Increment(input.u8()?.into(), (input.u8()? as i8).into()),
        153..=JSR | 198 | 199 => Operation::Jump(offset.wrapping_add_signed((input.u16()? as i16).into())),
        GOTO_W | JSR_W => Operation::Jump(far(input)?),
        TABLESWITCH | 171 => {
            input.take(3 - offset % 4)?;
            let default = far(input)?;
            let cases: Result<_> = if opcode == TABLESWITCH {
                (input.u32()? as i32..=input.u32()? as i32).map(|key| Ok((key, far(input)?))).collect()
            } else {
                (0..input.u32()?).map(|_| Ok((input.u32()? as i32, far(input)?))).collect()
            };
            Operation::Switch(default, cases?)
        }
        172..=176 => Operation::Return(Some(kind(opcode - 172))),
        177 => Operation::Return(None),
        GETSTATIC..=PUTFIELD => Operation::Field(input.u16()?),
        182..=INVOKESTATIC => Operation::Invoke(input.u16()?),
        INVOKEINTERFACE | INVOKEDYNAMIC => Operation::Invoke((input.u32()? >> 16) as u16),
        WIDE => match (input.u8()?, input.u16()?) {
            (load @ 21..=25, slot) => Operation::Load(kind(load - ILOAD), slot),
            (store @ 54..=58, slot) => Operation::Store(kind(store - ISTORE), slot),
            (132, slot) => Operation::Increment(slot, input.u16()? as i16),
            (RET, _) => Operation::Leave,
            _ => return Err(Error::Malformed("`wide` comes before the wrong opcode")),
        },
        202.. => return Err(Error::Malformed("its code has an unknown opcode")),
        _ => {
            input.take(opcode::operand_bytes(opcode))?;
            if matches!(opcode, ATHROW | RET) { Operation::Leave } else { Operation::Other }
        }
    })
}
