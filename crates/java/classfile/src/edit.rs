//! Inserts code into a method, and moves all that depends on an offset: jumps, switches, exception
//! ranges, line and variable tables, and stack map frames.
//! Invariant: inserted code has no jumps, so the method's own frames stay true.

use std::ops::Range;

use crate::bytes::{Put, narrow};
use crate::frames::{self, Frame, Slot};
use crate::opcode::{ATHROW, GOTO_W, JSR_W, TABLESWITCH};
use crate::{Attribute, Class, Code, Construction, Error, Kind, LocalVariable, Operation, Pool, Result};

/// What to insert. Each piece must leave the operand stack as it found it, or as the next piece expects.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    /// Runs first, and only once even if the method loops back to its start.
    pub prologue: Vec<u8>,
    /// Runs next, within reach of `on_exception`.
    pub opening: Vec<u8>,
    /// For each instruction, what runs before it, however it is reached.
    pub before: Vec<Vec<u8>>,
    /// For each instruction, what runs when it falls through.
    pub after: Vec<Vec<u8>>,
    /// Runs, with the exception on the stack, when one leaves the method. The exception then goes on.
    /// The verifier lets no handler cover a constructor's call of `super(...)`, so that call has none.
    pub on_exception: Vec<u8>,
    /// Whether the prologue sets an int, in slot `max_locals`, that lives for the whole call.
    pub keeps_int: bool,
    /// How many slots the inserted code uses from `max_locals` on, that int included.
    pub extra_locals: u16,
    pub extra_stack: u16,
}

impl Edit {
    pub fn new(code: &Code) -> Self {
        let blank = vec![Vec::new(); code.instructions.len()];
        Self { before: blank.clone(), after: blank, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        let pieces = [&self.prologue, &self.opening, &self.on_exception];
        pieces.into_iter().chain(&self.before).chain(&self.after).all(Vec::is_empty)
    }
}

const CODE_SIZE: &str = "the size of a method";
const FIRST_VERSION_WITH_FRAMES: u16 = 50;

impl Class {
    /// Replaces a method's body with `code` as edited. On an error the method is as it was.
    pub fn apply(&mut self, method: usize, code: &Code, edit: &Edit) -> Result<()> {
        let mut body = Body::lay_out(code, edit)?;
        if !edit.on_exception.is_empty() {
            body.guard(&code.construction(&self.pool)?);
        }
        let content = body.encode(&mut self.pool, self.major_version >= FIRST_VERSION_WITH_FRAMES)?;
        let mut attributes = self.methods[method].attributes.iter_mut();
        let old = attributes.find(|attribute| self.pool.text(attribute.name) == Ok("Code"));
        old.ok_or(Error::Unsupported("the method has no code"))?.content = content;
        Ok(())
    }
}

/// An edited method, whose positions are offsets.
struct Body<'a> {
    code: &'a Code,
    edit: &'a Edit,
    bytes: Vec<u8>,
    /// Where a jump to each instruction lands, and lastly where the instructions end.
    labels: Vec<usize>,
    /// Where each instruction itself is.
    offsets: Vec<usize>,
    handlers: Vec<(Range<usize>, usize, u16)>,
    frames: Vec<Frame>,
}

impl<'a> Body<'a> {
    fn lay_out(code: &'a Code, edit: &'a Edit) -> Result<Self> {
        let mut labels = Vec::new();
        let mut offsets = Vec::new();
        let mut end = edit.prologue.len() + edit.opening.len();
        for (index, instruction) in code.instructions.iter().enumerate() {
            labels.push(end);
            end += edit.before[index].len();
            offsets.push(end);
            let mut length = code.encoded(index).len();
            if matches!(instruction.operation, Operation::Switch(..)) {
                length = length + instruction.offset % 4 - end % 4;
            }
            end += length + edit.after[index].len();
        }
        labels.push(end);
        narrow(end, CODE_SIZE)?;
        let handlers = code.handlers.iter().map(|handler| {
            (
                labels[handler.covers.start]..labels[handler.covers.end],
                labels[handler.target],
                handler.catches,
            )
        });
        let frames = code.frames.iter().map(|frame| Frame { at: labels[frame.at], ..frame.clone() });
        let handlers = handlers.collect();
        let frames = frames.collect();
        let bytes = [&edit.prologue[..], &edit.opening].concat();
        let mut body = Self { code, edit, bytes, labels, offsets, handlers, frames };
        (0..code.instructions.len()).try_for_each(|index| body.emit(index))?;
        Ok(body)
    }

    fn emit(&mut self, index: usize) -> Result<()> {
        let instruction = &self.code.instructions[index];
        let out = &mut self.bytes;
        let distance = |target: usize| self.labels[target] as i32 - self.offsets[index] as i32;
        out.extend(&self.edit.before[index]);
        out.push(instruction.opcode);
        match &instruction.operation {
            Operation::Jump(target) if matches!(instruction.opcode, GOTO_W | JSR_W) => {
                out.put32(distance(*target) as u32)
            }
            Operation::Jump(target) => {
                let near =
                    i16::try_from(distance(*target)).map_err(|_| Error::TooLarge("the length of a jump"))?;
                out.put16(near as u16);
            }
            Operation::Switch(default, cases) => {
                let is_table = instruction.opcode == TABLESWITCH;
                out.resize(out.len().next_multiple_of(4), 0);
                out.put32(distance(*default) as u32);
                out.extend(
                    &self.code.encoded(index)[8 - instruction.offset % 4..][..if is_table { 8 } else { 4 }],
                );
                for &(key, target) in cases {
                    if !is_table {
                        out.put32(key as u32);
                    }
                    out.put32(distance(target) as u32);
                }
            }
            _ => out.extend(&self.code.encoded(index)[1..]),
        }
        out.extend(&self.edit.after[index]);
        Ok(())
    }

    /// Adds the handler of last resort. A constructor needs one on each side of `super(...)`.
    fn guard(&mut self, construction: &[Construction]) {
        for constructed in [false, true] {
            let mut ranges: Vec<Range<usize>> = Vec::new();
            for (index, standing) in construction.iter().enumerate() {
                let start = if index == 0 { self.edit.prologue.len() } else { self.labels[index] };
                let own = self.offsets[index];
                let end = self.labels[index + 1];
                let range = match (standing, constructed) {
                    (Construction::Before | Construction::UsesThis, false) | (Construction::After, true) => {
                        start..end
                    }
                    (Construction::Constructs, false) => start..own,
                    (Construction::Constructs, true) => end - self.edit.after[index].len()..end,
                    _ => continue,
                };
                match ranges.last_mut() {
                    Some(last) if last.end == range.start => last.end = range.end,
                    _ if range.is_empty() => {}
                    _ => ranges.push(range),
                }
            }
            if ranges.is_empty() {
                continue;
            }
            let at = self.bytes.len();
            self.handlers.extend(ranges.into_iter().map(|range| (range, at, 0)));
            let stack = vec![Slot::Named("java/lang/Throwable".into())];
            self.frames.push(Frame { at, locals: self.lasting_arguments(constructed), stack });
            self.bytes.extend(&self.edit.on_exception);
            self.bytes.push(ATHROW);
        }
    }

    /// The arguments whose types hold throughout the method. The verifier would accept none at all, but
    /// agents that rewrite the class after this one (Byte Buddy's advice) insist on finding them.
    fn lasting_arguments(&self, constructed: bool) -> Vec<Slot> {
        let mut locals = Vec::new();
        let mut slot = 0;
        for (position, argument) in self.code.arguments.iter().enumerate() {
            let lasts = match argument {
                Slot::UninitializedThis => !constructed,
                _ => self.keeps_type(position, slot),
            };
            if lasts {
                locals.push(argument.clone());
            } else {
                locals.extend((0..argument.width()).map(|_| Slot::Top));
            }
            slot += argument.width();
        }
        locals
    }

    fn keeps_type(&self, position: usize, slot: u16) -> bool {
        let code = self.code;
        let argument = &self.code.arguments[position];
        // A reference keeps its type if one variable has the slot from before its first store to the end.
        let first_store = code
            .instructions
            .iter()
            .position(|instruction| instruction.operation == Operation::Store(Kind::Reference, slot));
        let named_throughout = || {
            code.variables.iter().any(|named| {
                named.slot == slot
                    && Some(named.scope.start) <= first_store
                    && named.scope.end == code.instructions.len()
            })
        };
        let stores_agree = code.instructions.iter().all(|instruction| match instruction.operation {
            Operation::Store(Kind::Reference, to) if to == slot => {
                matches!(argument, Slot::Named(_)) && named_throughout()
            }
            Operation::Store(kind, to) if to == slot => *argument == Slot::Primitive(kind),
            Operation::Store(kind, to) => {
                to.saturating_add(kind.width()) <= slot || to >= slot + argument.width()
            }
            _ => true,
        });
        stores_agree
            && code
                .frames
                .iter()
                .all(|frame| frame.locals.get(..=position) == code.arguments.get(..=position))
    }

    fn encode(mut self, pool: &mut Pool, with_frames: bool) -> Result<Vec<u8>> {
        let code = self.code;
        let edit = self.edit;
        let mut out = Vec::new();
        out.put16(narrow(
            usize::from(code.max_stack) + usize::from(edit.extra_stack),
            "the stack of a method",
        )?);
        out.put16(narrow(
            usize::from(code.max_locals) + usize::from(edit.extra_locals),
            "the locals of a method",
        )?);
        out.put32(narrow(self.bytes.len(), CODE_SIZE)?.into());
        out.extend(&self.bytes);
        out.put16(narrow(self.handlers.len(), "the handlers of a method")?);
        for (covers, target, catches) in &self.handlers {
            [covers.start as u16, covers.end as u16, *target as u16, *catches]
                .into_iter()
                .for_each(|part| out.put16(part));
        }
        if edit.keeps_int {
            if self.frames.len() * usize::from(code.max_locals) > frames::MOST_TYPES {
                return Err(frames::TOO_MANY_TYPES);
            }
            for frame in &mut self.frames {
                let used: usize = frame.locals.iter().map(|slot| usize::from(slot.width())).sum();
                frame.locals.extend((used..code.max_locals.into()).map(|_| Slot::Top));
                frame.locals.push(Slot::Primitive(Kind::Int));
            }
        }
        let frames = if with_frames { &self.frames[..] } else { &[] };
        let tables = [
            ("LineNumberTable", self.line_table()?),
            ("LocalVariableTable", self.variable_table(&code.variables)?),
            ("LocalVariableTypeTable", self.variable_table(&code.generic_variables)?),
            ("StackMapTable", frames::write(frames, &self.offsets, pool)?),
        ];
        let mut attributes = code.other_attributes.clone();
        for (name, content) in tables.into_iter().filter(|(_, content)| content != &[0, 0]) {
            attributes.push(Attribute { name: pool.add_text(name)?, content });
        }
        Attribute::write_all(&attributes, &mut out);
        Ok(out)
    }

    /// What began with the method still does, so that the prologue is on the first line and sees the arguments.
    fn table_offset(&self, index: usize) -> u16 {
        if index == 0 { 0 } else { self.labels[index] as u16 }
    }

    fn line_table(&self) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        out.put16(narrow(self.code.lines.len(), "the lines of a method")?);
        for line in &self.code.lines {
            out.put16(self.table_offset(line.start));
            out.put16(line.number);
        }
        Ok(out)
    }

    fn variable_table(&self, variables: &[LocalVariable]) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        out.put16(narrow(variables.len(), "the locals of a method")?);
        for variable in variables {
            let start = self.table_offset(variable.scope.start);
            let end = self.table_offset(variable.scope.end);
            [start, end - start, variable.name, variable.descriptor, variable.slot]
                .into_iter()
                .for_each(|part| out.put16(part));
        }
        Ok(out)
    }
}
