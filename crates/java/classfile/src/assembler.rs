//! Builds the straight-line code that an [`Edit`](crate::Edit) inserts.

use crate::bytes::Put;
use crate::opcode::*;
use crate::{Kind, MemberRef, Pool, Result};

pub struct Assembler<'a> {
    pub out: &'a mut Vec<u8>,
    pub pool: &'a mut Pool,
}

impl Assembler<'_> {
    pub fn op(&mut self, opcode: u8) -> &mut Self {
        self.out.push(opcode);
        self
    }

    /// An instruction whose operand is a constant pool index.
    pub fn op_on(&mut self, opcode: u8, constant: u16) -> &mut Self {
        self.op(opcode).out.put16(constant);
        self
    }

    pub fn int(&mut self, value: i32) -> Result<&mut Self> {
        Ok(match value {
            -1..=5 => self.op(ICONST_0.wrapping_add(value as u8)),
            -128..=127 => self.op(BIPUSH).op(value as u8),
            -32768..=32767 => self.op_on(SIPUSH, value as u16),
            _ => {
                let constant = self.pool.add_integer(value)?;
                self.op_on(LDC_W, constant)
            }
        })
    }

    pub fn dup(&mut self, kind: Kind) -> &mut Self {
        self.op(if kind.width() == 2 { DUP2 } else { DUP })
    }

    pub fn pop(&mut self, kind: Kind) -> &mut Self {
        self.op(if kind.width() == 2 { POP2 } else { POP })
    }

    pub fn load(&mut self, kind: Kind, slot: u16) -> &mut Self {
        self.local(ILOAD, kind, slot)
    }

    pub fn store(&mut self, kind: Kind, slot: u16) -> &mut Self {
        self.local(ISTORE, kind, slot)
    }

    /// Calls a static method of a class.
    pub fn call(&mut self, owner: &str, name: &str, descriptor: &str) -> Result<&mut Self> {
        let method = self.pool.add_method(MemberRef { owner, name, descriptor })?;
        Ok(self.op_on(INVOKESTATIC, method))
    }

    fn local(&mut self, first: u8, kind: Kind, slot: u16) -> &mut Self {
        match slot {
            0..=3 => self.op(first + 5 + 4 * kind as u8 + slot as u8),
            4..=255 => self.op(first + kind as u8).op(slot as u8),
            _ => self.op(WIDE).op_on(first + kind as u8, slot),
        }
    }
}
