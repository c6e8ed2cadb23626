//! The constant pool. It only grows, so every index in the class stays valid.

use rustc_hash::FxHashMap;

use crate::bytes::{Cursor, Put, narrow};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// Index 0, the second half of a long or a double, or a kind whose content nothing here needs.
    Other,
    Utf8(String),
    Integer(i32),
    /// The bits of a float.
    Float(u32),
    Long(i64),
    /// The bits of a double.
    Double(u64),
    Class(u16),
    String(u16),
    Member {
        class: u16,
        name_and_type: u16,
    },
    NameAndType(u16, u16),
    CallSite {
        /// Its place among the class's bootstrap methods.
        bootstrap: u16,
        name_and_type: u16,
    },
    MethodHandle {
        /// Which instruction it stands for, from 1 for `getfield` to 9 for `invokeinterface`.
        kind: u8,
        member: u16,
    },
}

/// A field or a method, as an instruction names it. An `invokedynamic` has an empty owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    pub owner: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
}

#[derive(Clone, Debug)]
pub struct Pool {
    constants: Vec<Constant>,
    encoded: Vec<u8>,
    added: FxHashMap<Constant, u16>,
    /// The exact units of each text that is not also plain UTF-8, and so may have half of a surrogate pair.
    units: FxHashMap<u16, Vec<u16>>,
}

const WRONG_KIND: Error = Error::Malformed("a constant pool index names the wrong kind of constant");

impl Pool {
    /// A pool apart from its class, as a JVM gives it to a debugger.
    pub fn of(count: u16, entries: &[u8]) -> Result<Self> {
        Self::read(&mut Cursor::new(&[&count.to_be_bytes(), entries].concat()))
    }

    pub(crate) fn read(input: &mut Cursor) -> Result<Self> {
        let count = usize::from(input.u16()?);
        let start = input.position;
        let mut constants = vec![Constant::Other];
        let mut units = FxHashMap::default();
        while constants.len() < count {
            let tag = input.u8()?;
            constants.push(match tag {
                1 => {
                    let length = input.u16()?;
                    let bytes = input.take(length.into())?;
                    Constant::Utf8(str::from_utf8(bytes).map(String::from).unwrap_or_else(|_| {
                        String::from_utf16_lossy(
                            units.entry(constants.len() as u16).or_insert(decode_text(bytes)),
                        )
                    }))
                }
                3 => Constant::Integer(input.u32()? as i32),
                4 => Constant::Float(input.u32()?),
                5 => Constant::Long(input.u64()? as i64),
                6 => Constant::Double(input.u64()?),
                7 => Constant::Class(input.u16()?),
                8 => Constant::String(input.u16()?),
                9..=11 => Constant::Member { class: input.u16()?, name_and_type: input.u16()? },
                12 => Constant::NameAndType(input.u16()?, input.u16()?),
                15 => Constant::MethodHandle { kind: input.u8()?, member: input.u16()? },
                16 | 19 | 20 => input.take(2).map(|_| Constant::Other)?,
                17 => input.take(4).map(|_| Constant::Other)?,
                18 => Constant::CallSite { bootstrap: input.u16()?, name_and_type: input.u16()? },
                _ => return Err(Error::Malformed("its constant pool has an unknown tag")),
            });
            if matches!(tag, 5 | 6) {
                constants.push(Constant::Other);
            }
        }
        if constants.len() != count {
            return Err(Error::Malformed("its constant pool is not as long as it says"));
        }
        Ok(Self { constants, encoded: input.since(start).to_vec(), added: FxHashMap::default(), units })
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        out.put16(self.constants.len() as u16);
        out.extend(&self.encoded);
    }

    /// Whether it has all of another's constants, at the same indexes.
    pub fn starts_with(&self, other: &Self) -> bool {
        self.constants.starts_with(&other.constants)
    }

    pub fn get(&self, index: u16) -> Result<&Constant> {
        self.constants.get(usize::from(index)).ok_or(WRONG_KIND)
    }

    pub fn text(&self, index: u16) -> Result<&str> {
        match self.get(index)? {
            Constant::Utf8(text) => Ok(text),
            _ => Err(WRONG_KIND),
        }
    }

    /// A text's UTF-16 units. Unlike [`Pool::text`], it keeps half of a surrogate pair.
    pub fn units(&self, index: u16) -> Result<Vec<u16>> {
        match self.units.get(&index) {
            Some(units) => Ok(units.clone()),
            None => Ok(self.text(index)?.encode_utf16().collect()),
        }
    }

    /// A class's name, as in `java/lang/String`.
    pub fn class(&self, index: u16) -> Result<&str> {
        match *self.get(index)? {
            Constant::Class(name) => self.text(name),
            _ => Err(WRONG_KIND),
        }
    }

    pub fn member(&self, index: u16) -> Result<MemberRef<'_>> {
        let (owner, name_and_type) = match *self.get(index)? {
            Constant::Member { class, name_and_type } => (self.class(class)?, name_and_type),
            Constant::CallSite { name_and_type, .. } => ("", name_and_type),
            _ => return Err(WRONG_KIND),
        };
        let Constant::NameAndType(name, descriptor) = *self.get(name_and_type)? else {
            return Err(WRONG_KIND);
        };
        Ok(MemberRef { owner, name: self.text(name)?, descriptor: self.text(descriptor)? })
    }

    /// What a method handle constant refers to.
    pub fn handle(&self, index: u16) -> Result<MemberRef<'_>> {
        match *self.get(index)? {
            Constant::MethodHandle { member, .. } => self.member(member),
            _ => Err(WRONG_KIND),
        }
    }

    /// The classes that the class names.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        (0..self.constants.len() as u16).filter_map(|index| self.class(index).ok())
    }

    pub fn mentions_class(&self, name: &str) -> bool {
        self.classes().any(|class| class == name)
    }

    pub fn add_text(&mut self, text: &str) -> Result<u16> {
        // No character takes more than twice its UTF-8.
        if text.len() > usize::from(u16::MAX / 2) {
            narrow(encode_text(text).len(), "the length of a name")?;
        }
        self.add(Constant::Utf8(text.into()), |out| {
            let encoded = encode_text(text);
            out.push(1);
            out.put16(encoded.len() as u16);
            out.extend(encoded);
        })
    }

    pub fn add_integer(&mut self, value: i32) -> Result<u16> {
        self.add(Constant::Integer(value), |out| {
            out.push(3);
            out.put32(value as u32);
        })
    }

    pub fn add_class(&mut self, name: &str) -> Result<u16> {
        let name = self.add_text(name)?;
        self.add(Constant::Class(name), |out| {
            out.push(7);
            out.put16(name);
        })
    }

    /// Adds a reference to a method of a class, not of an interface.
    pub fn add_method(&mut self, method: MemberRef) -> Result<u16> {
        self.add_member(10, method)
    }

    pub fn add_field(&mut self, field: MemberRef) -> Result<u16> {
        self.add_member(9, field)
    }

    fn add_member(&mut self, tag: u8, member: MemberRef) -> Result<u16> {
        let pair = |tag, first, second| {
            move |out: &mut Vec<u8>| {
                out.push(tag);
                out.put16(first);
                out.put16(second);
            }
        };
        let class = self.add_class(member.owner)?;
        let name = self.add_text(member.name)?;
        let descriptor = self.add_text(member.descriptor)?;
        let name_and_type = self.add(Constant::NameAndType(name, descriptor), pair(12, name, descriptor))?;
        self.add(Constant::Member { class, name_and_type }, pair(tag, class, name_and_type))
    }

    fn add(&mut self, constant: Constant, encode: impl FnOnce(&mut Vec<u8>)) -> Result<u16> {
        if let Some(&index) = self.added.get(&constant) {
            return Ok(index);
        }
        let index = self.constants.len() as u16;
        if index == u16::MAX {
            return Err(Error::TooLarge("the constants of a class"));
        }
        encode(&mut self.encoded);
        self.constants.push(constant.clone());
        self.added.insert(constant, index);
        Ok(index)
    }
}

/// Modified UTF-8: UTF-16 units of one to three bytes each.
fn decode_text(bytes: &[u8]) -> Vec<u16> {
    let mut units: Vec<u16> = Vec::new();
    for &byte in bytes {
        match (byte, units.last_mut()) {
            (0x80..=0xbf, Some(unit)) => *unit = *unit << 6 | u16::from(byte & 0x3f),
            (0..=0x7f, _) => units.push(byte.into()),
            _ => units.push(u16::from(byte & 0x1f)),
        }
    }
    units
}

fn encode_text(text: &str) -> Vec<u8> {
    let mut out = Vec::new();
    for unit in text.encode_utf16() {
        let tail = |shift: u16| 0x80 | (unit >> shift) as u8 & 0x3f;
        match unit {
            1..=0x7f => out.push(unit as u8),
            0 | 0x80..=0x7ff => out.extend([0xc0 | (unit >> 6) as u8, tail(0)]),
            _ => out.extend([0xe0 | (unit >> 12) as u8, tail(6), tail(0)]),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_modified_utf8() {
        let encoded = b"a\xc0\x80\xc3\xa9\xe4\xb8\x96\xed\xa0\xbd\xed\xb8\x80";
        assert_eq!(String::from_utf16_lossy(&decode_text(encoded)), "a\0é世😀");
        assert_eq!(encode_text("a\0é世😀"), encoded);
        assert_eq!(decode_text(b"\xed\xa0\xbd!"), [0xd83d, 0x21]);
    }
}
