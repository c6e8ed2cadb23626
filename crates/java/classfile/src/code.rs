//! A method's decoded body.
//! Invariant: every position is an index into `instructions`, or its length where a range ends.

use std::ops::Range;

use crate::bytes::Cursor;
use crate::frames::{self, Frame, Slot};
use crate::instruction::{decode, index_at};
use crate::{Attribute, Class, Error, Instruction, Pool, Result};

#[derive(Clone, Debug)]
pub struct Code {
    pub(crate) max_stack: u16,
    pub max_locals: u16,
    pub(crate) bytes: Vec<u8>,
    pub instructions: Vec<Instruction>,
    pub handlers: Vec<Handler>,
    /// In the order of the code.
    pub lines: Vec<Line>,
    pub variables: Vec<LocalVariable>,
    /// Like `variables`, with generic signatures in place of descriptors.
    pub(crate) generic_variables: Vec<LocalVariable>,
    /// What the locals hold on entry.
    pub(crate) arguments: Vec<Slot>,
    pub(crate) frames: Vec<Frame>,
    pub(crate) other_attributes: Vec<Attribute>,
}

#[derive(Clone, Debug)]
pub struct Handler {
    pub covers: Range<usize>,
    pub target: usize,
    /// The class that it catches, or 0 for a `finally`.
    pub catches: u16,
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub start: usize,
    pub number: u16,
}

/// One stretch of code in which a slot has a name. Its name and descriptor are constant pool indexes.
#[derive(Clone, Debug)]
pub struct LocalVariable {
    pub scope: Range<usize>,
    pub name: u16,
    pub descriptor: u16,
    pub slot: u16,
}

impl Class {
    /// The body of a method, unless it is abstract or native.
    pub fn code(&self, method: usize) -> Result<Option<Code>> {
        let member = &self.methods[method];
        let Some(content) = self.attribute(&member.attributes, "Code") else { return Ok(None) };
        let input = &mut Cursor::new(content);
        let max_stack = input.u16()?;
        let max_locals = input.u16()?;
        let length = input.u32()? as usize;
        if !(1..=0xffff).contains(&length) {
            return Err(Error::Malformed("a method's code has an impossible length"));
        }
        let bytes = input.take(length)?.to_vec();
        let mut code = Code {
            max_stack,
            max_locals,
            instructions: decode(&bytes)?,
            bytes,
            handlers: Vec::new(),
            lines: Vec::new(),
            variables: Vec::new(),
            generic_variables: Vec::new(),
            arguments: frames::arguments(&self.name, member)?,
            frames: Vec::new(),
            other_attributes: Vec::new(),
        };
        code.handlers = input.list(|input| code.read_handler(input))?;
        for attribute in input.list(Attribute::read)? {
            code.absorb(attribute, &self.pool)?;
        }
        code.lines.sort_by_key(|line| line.start);
        Ok(Some(code))
    }
}

impl Code {
    /// The line that an instruction is on.
    pub fn line_at(&self, index: usize) -> Option<u16> {
        self.lines[..self.lines.partition_point(|line| line.start <= index)].last().map(|line| line.number)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// An instruction as it is encoded.
    pub fn encoded(&self, index: usize) -> &[u8] {
        let end = self.instructions.get(index + 1).map_or(self.bytes.len(), |next| next.offset);
        &self.bytes[self.instructions[index].offset..end]
    }

    fn absorb(&mut self, attribute: Attribute, pool: &Pool) -> Result<()> {
        let input = &mut Cursor::new(&attribute.content);
        match pool.text(attribute.name)? {
            "LineNumberTable" => {
                let lines = input.list(|input| {
                    Ok(Line { start: self.index_from(input.u16()?.into()), number: input.u16()? })
                })?;
                let count = self.instructions.len();
                self.lines.extend(lines.into_iter().filter(|line| line.start < count));
            }
            "LocalVariableTable" => self.variables.extend(input.list(|input| self.read_variable(input))?),
            "LocalVariableTypeTable" => {
                self.generic_variables.extend(input.list(|input| self.read_variable(input))?)
            }
            "StackMapTable" => self.frames = frames::read(input, &self.arguments, &self.instructions, pool)?,
            // These hold offsets that an edit would make false, and a running program cannot read them.
            "RuntimeVisibleTypeAnnotations" | "RuntimeInvisibleTypeAnnotations" => {}
            _ => self.other_attributes.push(attribute),
        }
        Ok(())
    }

    /// The first instruction at or after an offset. The JVM lets debug tables point into the middle of one.
    fn index_from(&self, offset: usize) -> usize {
        self.instructions.partition_point(|instruction| instruction.offset < offset)
    }

    fn read_handler(&self, input: &mut Cursor) -> Result<Handler> {
        let covers = self.index_from(input.u16()?.into())..self.index_from(input.u16()?.into());
        Ok(Handler {
            covers,
            target: index_at(&self.instructions, input.u16()?.into())?,
            catches: input.u16()?,
        })
    }

    fn read_variable(&self, input: &mut Cursor) -> Result<LocalVariable> {
        let start = usize::from(input.u16()?);
        let length = usize::from(input.u16()?);
        let scope = self.index_from(start)..self.index_from(start + length);
        Ok(LocalVariable { scope, name: input.u16()?, descriptor: input.u16()?, slot: input.u16()? })
    }
}
