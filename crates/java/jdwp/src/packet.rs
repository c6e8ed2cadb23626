//! The protocol's commands, and how their parts are written and read. All numbers are big-endian.

use std::rc::Rc;

use wavestep_engine::TargetError;
use wavestep_model::{ObjectId, Value};

use crate::ids::{FieldId, FrameId, JvmThreadId, MethodId, ReferenceTypeId};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The JVM refused a command, with this code.
    #[error("{}", explain(*.0))]
    Code(u16),
    #[error("{0}")]
    Refused(String),
    #[error("the JVM closed the connection: it has ended or was killed")]
    Closed,
    #[error("{0}")]
    Lost(String),
}

// The error codes that are told apart.
const INVALID_THREAD: u16 = 10;
const THREAD_NOT_SUSPENDED: u16 = 13;
const INVALID_OBJECT: u16 = 20;
const OPAQUE_FRAME: u16 = 32;
const TYPE_MISMATCH: u16 = 34;
pub const VM_DEAD: u16 = 112;
pub const INVALID_INDEX: u16 = 503;

fn explain(code: u16) -> String {
    match code {
        INVALID_THREAD | THREAD_NOT_SUSPENDED => {
            "that thread was not stopped by a breakpoint or a step; step once first".into()
        }
        INVALID_OBJECT => "that object no longer exists".into(),
        OPAQUE_FRAME => "that frame is native code".into(),
        TYPE_MISMATCH => "the value has the wrong type".into(),
        VM_DEAD => "the JVM has ended".into(),
        _ => format!("the JVM refused a request, with JDWP error {code}"),
    }
}

pub fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Refused(why.into()))
}

/// None where the JVM refused, as it does for what has no debug information or has gone.
pub fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Code(code)) if code != VM_DEAD => Ok(None),
        Err(Error::Refused(_)) => Ok(None),
        other => other.map(Some),
    }
}

impl From<Error> for TargetError {
    fn from(error: Error) -> Self {
        match error {
            Error::Code(_) | Error::Refused(_) => Self::Refused(error.to_string()),
            Error::Closed | Error::Lost(_) => Self::Lost(error.to_string()),
        }
    }
}

pub fn malformed(fault: &str) -> Error {
    Error::Lost(format!("the JVM sent a malformed packet: {fault}"))
}

pub const HEADER: usize = 11;
const IS_REPLY: u8 = 0x80;
const LARGEST_PACKET: usize = 256 << 20;

pub enum Packet<'a> {
    Events(&'a [u8]),
    /// With the id of its request.
    Reply(u32, Result<&'a [u8]>),
}

/// The first packet and the bytes after it, once it has come whole.
pub fn split(bytes: &[u8]) -> Result<Option<(Packet<'_>, &[u8])>> {
    let Some(&[a, b, c, d, e, f, g, h, flags, high, low]) = bytes.first_chunk::<HEADER>() else {
        return Ok(None);
    };
    let length = u32::from_be_bytes([a, b, c, d]) as usize;
    let id = u32::from_be_bytes([e, f, g, h]);
    if length > LARGEST_PACKET {
        let limit = LARGEST_PACKET >> 20;
        return Err(Error::Lost(format!(
            "the JVM sent a packet of {length} bytes; the limit is {limit} MiB"
        )));
    } else if length < HEADER {
        return Err(malformed("it is shorter than its header"));
    } else if flags & IS_REPLY == 0 && [high, low] != command::COMPOSITE {
        return Err(malformed("it is neither a reply nor an event"));
    }
    let Some((whole, after)) = bytes.split_at_checked(length) else { return Ok(None) };
    let packet = match u16::from_be_bytes([high, low]) {
        _ if flags & IS_REPLY == 0 => Packet::Events(&whole[HEADER..]),
        0 => Packet::Reply(id, Ok(&whole[HEADER..])),
        code => Packet::Reply(id, Err(Error::Code(code))),
    };
    Ok(Some((packet, after)))
}

/// A command set, and a command in it.
pub type Command = [u8; 2];

pub mod command {
    macro_rules! commands {
        ($($set:literal: $($name:ident $number:literal),*;)*) => {
            $($(pub const $name: super::Command = [$set, $number];)*)*
        };
    }

    commands! {
        1: VERSION 1, CLASSES_BY_SIGNATURE 2, ALL_CLASSES 3, ALL_THREADS 4, DISPOSE 6, ID_SIZES 7, SUSPEND 8,
           RESUME 9, EXIT 10, CREATE_STRING 11, CLASS_PATHS 13;
        2: SIGNATURE 1, FIELDS 4, METHODS 5, STATICS 6, SOURCE_FILE 7, INTERFACES 10, MODIFIERS 3,
           SOURCE_MAP 12, CONSTANT_POOL 18;
        3: SUPERCLASS 1, SET_STATICS 2, INVOKE_STATIC 3, NEW_INSTANCE 4;
        5: INVOKE_INTERFACE_STATIC 1;
        6: LINE_TABLE 1, VARIABLE_TABLE 2, BYTECODES 3;
        9: TYPE_OF 1, FIELD_VALUES 2, SET_FIELDS 3, INVOKE 6, DISABLE_COLLECTION 7, ENABLE_COLLECTION 8;
        10: STRING_VALUE 1;
        11: THREAD_NAME 1, SUSPEND_THREAD 2, RESUME_THREAD 3, THREAD_STATUS 4, THREAD_GROUP 5, FRAMES 6,
            OWNED_MONITORS 8, CONTENDED_MONITOR 9, STOP_THREAD 10;
        12: GROUP_NAME 1;
        13: LENGTH 1, ELEMENTS 2, SET_ELEMENTS 3;
        15: SET_REQUEST 1, CLEAR_REQUEST 2;
        16: LOCALS 1, SET_LOCALS 2, THIS_OBJECT 3;
        17: REFLECTED_TYPE 1;
        64: COMPOSITE 100;
    }
}

/// How many bytes each kind of id has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes {
    pub field: usize,
    pub method: usize,
    pub object: usize,
    pub class: usize,
    pub frame: usize,
}

/// An instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CodeLocation {
    pub class: ReferenceTypeId,
    pub method: MethodId,
    pub index: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Part<'a> {
    Byte(u8),
    Int(i32),
    Object(ObjectId),
    Thread(JvmThreadId),
    Class(ReferenceTypeId),
    Method(MethodId),
    Field(FieldId),
    Frame(FrameId),
    Text(&'a str),
    Location(CodeLocation),
    /// A value with no tag before it, as the type with this tag holds it.
    Value(u8, &'a Value),
}

impl Part<'_> {
    pub fn count(count: usize) -> Self {
        Self::Int(count as i32)
    }

    pub fn write(self, sizes: Sizes, out: &mut Vec<u8>) {
        let (bits, width) = match self {
            Self::Byte(byte) => (byte.into(), 1),
            Self::Int(number) => (number as u64, 4),
            Self::Object(id) => (id.0, sizes.object),
            Self::Thread(id) => (id.0, sizes.object),
            Self::Class(id) => (id.0, sizes.class),
            Self::Method(id) => (id.0, sizes.method),
            Self::Field(id) => (id.0, sizes.field),
            Self::Frame(id) => (id.0, sizes.frame),
            Self::Text(text) => {
                Self::count(text.len()).write(sizes, out);
                return out.extend(text.as_bytes());
            }
            Self::Location(CodeLocation { class, method, index }) => {
                // The first byte tells a class from an interface, and JVMs ignore it.
                [Self::Byte(1), Self::Class(class), Self::Method(method)]
                    .iter()
                    .for_each(|part| part.write(sizes, out));
                (index, 8)
            }
            Self::Value(tag, value) => (bits_of(value), primitive_width(tag).unwrap_or(sizes.object)),
        };
        out.extend(&bits.to_be_bytes()[8 - width..]);
    }
}

fn bits_of(value: &Value) -> u64 {
    match *value {
        Value::Bool(truth) => truth.into(),
        Value::Int(number) => number as u64,
        Value::Long(number) => number as u64,
        Value::Float(number) => number.to_bits().into(),
        Value::Double(number) => number.to_bits(),
        Value::Char(code) => code.into(),
        Value::Object(id) => id.0,
        _ => 0,
    }
}

/// A tag is the first letter of a type's signature.
pub fn tag_of(signature: &str) -> u8 {
    signature.bytes().next().unwrap_or(b'L')
}

pub fn primitive_width(tag: u8) -> Option<usize> {
    Some(match tag {
        b'V' => 0,
        b'B' | b'Z' => 1,
        b'C' | b'S' => 2,
        b'I' | b'F' => 4,
        b'J' | b'D' => 8,
        _ => return None,
    })
}

/// The body of a reply or of an event, read from front to back.
#[derive(Clone)]
pub struct Body {
    bytes: Rc<[u8]>,
    at: usize,
    sizes: Sizes,
}

impl Body {
    pub fn new(bytes: &[u8], sizes: Sizes) -> Self {
        Self { bytes: bytes.into(), at: 0, sizes }
    }

    /// For an event that came before the sizes did.
    pub fn resize_ids(&mut self, sizes: Sizes) {
        self.sizes = sizes;
    }

    fn take(&mut self, length: usize) -> Result<&[u8]> {
        let taken = self.bytes[self.at..].get(..length).ok_or_else(|| malformed("it ends too soon"))?;
        self.at += length;
        Ok(taken)
    }

    fn number(&mut self, width: usize) -> Result<u64> {
        Ok(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.number(1)? as u8)
    }

    pub fn int(&mut self) -> Result<i32> {
        Ok(self.number(4)? as i32)
    }

    pub fn long(&mut self) -> Result<u64> {
        self.number(8)
    }

    pub fn object(&mut self) -> Result<ObjectId> {
        self.number(self.sizes.object).map(ObjectId)
    }

    pub fn thread(&mut self) -> Result<JvmThreadId> {
        self.number(self.sizes.object).map(JvmThreadId)
    }

    pub fn class(&mut self) -> Result<ReferenceTypeId> {
        self.number(self.sizes.class).map(ReferenceTypeId)
    }

    /// A class, after the byte that tells its kind.
    pub fn tagged_class(&mut self) -> Result<ReferenceTypeId> {
        self.byte().and_then(|_| self.class())
    }

    pub fn method(&mut self) -> Result<MethodId> {
        self.number(self.sizes.method).map(MethodId)
    }

    pub fn field(&mut self) -> Result<FieldId> {
        self.number(self.sizes.field).map(FieldId)
    }

    pub fn frame(&mut self) -> Result<FrameId> {
        self.number(self.sizes.frame).map(FrameId)
    }

    /// A length, and that many bytes.
    pub fn bytes(&mut self) -> Result<&[u8]> {
        let length = self.number(4)? as usize;
        self.take(length)
    }

    pub fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    pub fn location(&mut self) -> Result<CodeLocation> {
        Ok(CodeLocation { class: self.tagged_class()?, method: self.method()?, index: self.long()? })
    }

    /// A count, and that many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.number(4)? as usize;
        if count > self.bytes.len() - self.at {
            return Err(malformed("a list is longer than its packet"));
        }
        (0..count).map(|_| item(self)).collect()
    }

    /// A value after its tag. An object has the JVM's own id, whatever its class.
    pub fn value(&mut self) -> Result<Value> {
        self.byte().and_then(|tag| self.untagged(tag))
    }

    /// The answer to a request for this many values.
    pub fn exactly(&mut self, count: usize) -> Result<Vec<Value>> {
        let values = self.list(Self::value)?;
        if values.len() == count { Ok(values) } else { Err(malformed("it miscounts its values")) }
    }

    /// Part of an array, where objects are tagged one by one but primitives only once.
    pub fn region(&mut self) -> Result<Vec<Value>> {
        match self.byte()? {
            tag if primitive_width(tag).is_some() => self.list(|body| body.untagged(tag)),
            _ => self.list(Self::value),
        }
    }

    fn untagged(&mut self, tag: u8) -> Result<Value> {
        let bits = self.number(primitive_width(tag).unwrap_or(self.sizes.object))?;
        Ok(match tag {
            b'V' => Value::Absent,
            b'Z' => Value::Bool(bits != 0),
            b'B' => Value::Int((bits as i8).into()),
            b'S' => Value::Int((bits as i16).into()),
            b'C' => Value::Char(bits as u32),
            b'I' => Value::Int(bits as i32),
            b'J' => Value::Long(bits as i64),
            b'F' => Value::Float(f32::from_bits(bits as u32)),
            b'D' => Value::Double(f64::from_bits(bits)),
            b'L' | b'[' | b's' | b't' | b'g' | b'l' | b'c' if bits == 0 => Value::Null,
            b'L' | b'[' | b's' | b't' | b'g' | b'l' | b'c' => Value::Object(ObjectId(bits)),
            _ => return Err(malformed("a value has no known type")),
        })
    }
}
