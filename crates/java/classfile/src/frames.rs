//! Stack map frames: the types that the verifier expects at each jump target, held in full.

use crate::bytes::{Cursor, Put, narrow};
use crate::instruction::index_at;
use crate::{Error, Instruction, Kind, Member, Pool, Result, Signature, access};

/// The most types that one method's frames may hold in all, once they are spelled out.
pub const MOST_TYPES: usize = 1 << 22;
pub const TOO_MANY_TYPES: Error = Error::Unsupported("its stack map is too large");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub at: usize,
    pub locals: Vec<Slot>,
    pub stack: Vec<Slot>,
}

/// The type of one local or operand. A long or a double is one of these, and takes two slots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slot {
    Top,
    Primitive(Kind),
    Null,
    UninitializedThis,
    Class(u16),
    /// A class that may not be in the constant pool yet.
    Named(std::rc::Rc<str>),
    /// Made by the `new` instruction at this index, and not yet constructed.
    Uninitialized(usize),
}

impl Slot {
    pub fn width(&self) -> u16 {
        if let Self::Primitive(kind) = self { kind.width() } else { 1 }
    }
}

pub fn arguments(class: &str, method: &Member) -> Result<Vec<Slot>> {
    let mut slots = Vec::new();
    if method.name == "<init>" && class != "java/lang/Object" {
        slots.push(Slot::UninitializedThis);
    } else if !method.is(access::STATIC) && method.name != "<clinit>" {
        slots.push(Slot::Named(class.into()));
    }
    for parameter in Signature::parse(&method.descriptor)?.parameters {
        let class = parameter.strip_prefix('L').and_then(|name| name.strip_suffix(';'));
        slots.push(match Kind::of(parameter) {
            Kind::Reference => Slot::Named(class.unwrap_or(parameter).into()),
            kind => Slot::Primitive(kind),
        });
    }
    Ok(slots)
}

pub fn read(
    input: &mut Cursor,
    arguments: &[Slot],
    instructions: &[Instruction],
    pool: &Pool,
) -> Result<Vec<Frame>> {
    let slot = |input: &mut Cursor| {
        Ok(match input.u8()? {
            0 => Slot::Top,
            tag @ 1..=4 => {
                Slot::Primitive([Kind::Int, Kind::Float, Kind::Double, Kind::Long][usize::from(tag) - 1])
            }
            5 => Slot::Null,
            6 => Slot::UninitializedThis,
            7 => Slot::Class(input.u16()?),
            8 => Slot::Uninitialized(index_at(instructions, input.u16()?.into())?),
            _ => return Err(Error::Malformed("a stack map frame has an unknown type")),
        })
    };
    let mut locals = arguments.to_vec();
    let mut next_offset = 0;
    let mut types = 0;
    input.list(|input| {
        let form = input.u8()?;
        let offset =
            next_offset + usize::from(if form < 128 { u16::from(form % 64) } else { input.u16()? });
        next_offset = offset + 1;
        let mut stack = Vec::new();
        match form {
            0..=63 | 251 => {}
            64..=127 | 247 => stack.push(slot(input)?),
            248..=250 => locals.truncate(locals.len().saturating_sub(usize::from(251 - form))),
            252..=254 => locals.extend((251..form).map(|_| slot(input)).collect::<Result<Vec<_>>>()?),
            255 => {
                locals = input.list(slot)?;
                stack = input.list(slot)?;
                recognise_arguments(&mut locals, arguments, pool);
            }
            _ => return Err(Error::Malformed("a stack map frame has an unknown form")),
        }
        types += locals.len();
        if types > MOST_TYPES {
            return Err(TOO_MANY_TYPES);
        }
        Ok(Frame { at: index_at(instructions, offset)?, locals: locals.clone(), stack })
    })
}

/// A full frame gives classes by index. Where one is an argument's own, the two must compare equal.
fn recognise_arguments(locals: &mut [Slot], arguments: &[Slot], pool: &Pool) {
    for (local, argument) in locals.iter_mut().zip(arguments) {
        if matches!((&*local, argument), (Slot::Class(index), Slot::Named(name)) if pool.class(*index) == Ok(name))
        {
            local.clone_from(argument);
        }
    }
}

/// Encodes frames whose `at` is an offset already. `offsets` tells where each instruction now is.
pub fn write(frames: &[Frame], offsets: &[usize], pool: &mut Pool) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    out.put16(narrow(frames.len(), "the frames of a method")?);
    let mut previous: Option<&Frame> = None;
    for frame in frames {
        let delta = (frame.at - previous.map_or(0, |previous| previous.at + 1)) as u16;
        let brief = frame.stack.len() < 2 && previous.is_some_and(|previous| previous.locals == frame.locals);
        out.push(if brief { [251, 247][frame.stack.len()] } else { 255 });
        out.put16(delta);
        for slots in [&frame.locals, &frame.stack].into_iter().skip(brief.into()) {
            if !brief {
                out.put16(narrow(slots.len(), "the locals of a method")?);
            }
            slots.iter().try_for_each(|slot| write_slot(slot, offsets, pool, &mut out))?;
        }
        previous = Some(frame);
    }
    Ok(out)
}

fn write_slot(slot: &Slot, offsets: &[usize], pool: &mut Pool, out: &mut Vec<u8>) -> Result<()> {
    let (tag, operand) = match slot {
        Slot::Top | Slot::Primitive(Kind::Reference) => (0, None),
        Slot::Primitive(Kind::Int) => (1, None),
        Slot::Primitive(Kind::Float) => (2, None),
        Slot::Primitive(Kind::Double) => (3, None),
        Slot::Primitive(Kind::Long) => (4, None),
        Slot::Null => (5, None),
        Slot::UninitializedThis => (6, None),
        Slot::Class(index) => (7, Some(*index)),
        Slot::Named(name) => (7, Some(pool.add_class(name)?)),
        Slot::Uninitialized(index) => (8, Some(offsets[*index] as u16)),
    };
    out.push(tag);
    if let Some(operand) = operand {
        out.put16(operand);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_frame_keeps_the_arguments_that_it_repeats() {
        let pool = Pool::of(3, &[1, 0, 1, b'A', 7, 0, 1]).unwrap();
        let arguments = ["A", "B"].map(|name| Slot::Named(name.into()));
        let table = [0, 1, 255, 0, 0, 0, 2, 7, 0, 2, 7, 0, 2, 0, 0];
        let instructions = crate::instruction::decode(&[0]).unwrap();
        let frames = read(&mut Cursor::new(&table), &arguments, &instructions, &pool).unwrap();
        assert_eq!(frames[0].locals, [arguments[0].clone(), Slot::Class(2)]);
    }
}
