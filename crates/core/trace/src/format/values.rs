//! A value as a four-bit tag and a payload. Integers and ids are stored as distances from earlier ones.

use wavestep_model::{ArcStr, CellOf, Datum, Moment, ObjectId, Value, ValueOf};

use super::bytes::{ByteReader, ByteWriter};
use crate::error::{Error, Result};

const ABSENT: u8 = 0;
const UNKNOWN: u8 = 1;
const NULL: u8 = 2;
const FALSE: u8 = 3;
const TRUE: u8 = 4;
const INT: u8 = 5;
const LONG: u8 = 6;
const WHOLE_DOUBLE: u8 = 7;
const DOUBLE: u8 = 8;
const FLOAT: u8 = 9;
const CHAR: u8 = 10;
const OBJECT: u8 = 11;
const TEXT: u8 = 12;
const DECIMAL: u8 = 13;
const SYMBOL: u8 = 14;

/// Writes the payload and returns the tag, which the caller packs into a byte of its own.
#[inline(always)]
pub fn encode(out: &mut Vec<u8>, value: Datum, number: &mut u64, object: &mut u64) -> u8 {
    let mut whole = |tag, value: i64| {
        out.delta(value as u64, number);
        tag
    };
    match value {
        Datum::Absent => ABSENT,
        Datum::Unknown => UNKNOWN,
        Datum::Null => NULL,
        Datum::Bool(value) => FALSE + u8::from(value),
        Datum::Int(value) => whole(INT, value.into()),
        Datum::Long(value) => whole(LONG, value),
        Datum::Char(value) => whole(CHAR, value.into()),
        Datum::Double(value) if let Some(value) = as_whole(value) => whole(WHOLE_DOUBLE, value),
        Datum::Double(value) => {
            out.extend_from_slice(&value.to_le_bytes());
            DOUBLE
        }
        Datum::Float(value) => {
            out.extend_from_slice(&value.to_le_bytes());
            FLOAT
        }
        Datum::Object(id) => {
            out.delta(id.0, object);
            OBJECT
        }
        Datum::Text(text) => {
            out.text(text);
            TEXT
        }
        Datum::Decimal(text) => {
            out.text(text);
            DECIMAL
        }
        Datum::Symbol(text) => {
            out.text(text);
            SYMBOL
        }
    }
}

/// The integer that a float is, if that is below 2^51. Adding 1.5 × 2^52 leaves it in the sum's low bits,
/// which is quicker than a conversion that saturates. Comparing bits keeps -0.0 out.
#[inline(always)]
fn as_whole(value: f64) -> Option<i64> {
    const SHIFTER: f64 = (3u64 << 51) as f64;
    let whole = (value + SHIFTER).to_bits().wrapping_sub(SHIFTER.to_bits()) as i64;
    ((whole as f64).to_bits() == value.to_bits()).then_some(whole)
}

/// Each arm stores its own fields. A value that is built and then copied stalls the processor.
#[inline(always)]
pub fn decode_into(
    input: &mut ByteReader,
    tag: u8,
    number: &mut u64,
    object: &mut u64,
    value: &mut Value,
) -> Result<()> {
    match tag {
        ABSENT => *value = Value::Absent,
        UNKNOWN => *value = Value::Unknown,
        NULL => *value = Value::Null,
        FALSE | TRUE => *value = Value::Bool(tag == TRUE),
        INT => *value = Value::Int(input.delta(number)? as i32),
        LONG => *value = Value::Long(input.delta(number)? as i64),
        CHAR => *value = Value::Char(input.delta(number)? as u32),
        WHOLE_DOUBLE => *value = Value::Double(input.delta(number)? as i64 as f64),
        DOUBLE => *value = Value::Double(f64::from_le_bytes(input.array()?)),
        FLOAT => *value = Value::Float(f32::from_le_bytes(input.array()?)),
        OBJECT => *value = Value::Object(ObjectId(input.delta(object)?)),
        TEXT => *value = Value::Text(input.text()?.into()),
        DECIMAL => *value = Value::Decimal(input.text()?.into()),
        SYMBOL => *value = Value::Symbol(input.text()?.into()),
        _ => return Err(Error::Invalid("a value has an unknown tag")),
    }
    Ok(())
}

/// The bases of a stream in which each value follows its own tag byte.
#[derive(Clone, Copy, Default)]
pub struct Bases {
    number: u64,
    pub object: u64,
    pub moment: u64,
}

impl Bases {
    #[inline(always)]
    pub fn put_value(&mut self, out: &mut Vec<u8>, value: Datum) {
        let at = out.len();
        out.push(0);
        out[at] = encode(out, value, &mut self.number, &mut self.object);
    }

    #[inline(always)]
    pub fn value_into(&mut self, input: &mut ByteReader, value: &mut Value) -> Result<()> {
        let tag = input.byte()?;
        decode_into(input, tag, &mut self.number, &mut self.object, value)
    }

    pub fn value(&mut self, input: &mut ByteReader) -> Result<Value> {
        let mut value = Value::Absent;
        self.value_into(input, &mut value).map(|()| value)
    }

    /// Writes a count, the values, and then when each was written: like beside like compresses best.
    pub fn put_cells<'a>(
        &mut self,
        out: &mut Vec<u8>,
        cells: impl ExactSizeIterator<Item = CellOf<&'a str>> + Clone,
    ) {
        out.number(cells.len() as u64);
        cells.clone().for_each(|cell| self.put_value(out, cell.value));
        let mut moment = self.moment;
        cells.for_each(|cell| out.delta(cell.written.0, &mut moment));
    }

    pub fn cells(&mut self, input: &mut ByteReader, most: usize) -> Result<Vec<CellOf<ArcStr>>> {
        let count = input.count()?;
        crate::error::require(count <= most, "a run of cells is too long")?;
        let mut cells = vec![CellOf::ABSENT; count];
        cells.iter_mut().try_for_each(|cell| self.value_into(input, &mut cell.value))?;
        let mut moment = self.moment;
        for cell in &mut cells {
            cell.written = Moment(input.delta(&mut moment)?);
        }
        Ok(cells)
    }
}

/// The cell with its text borrowed.
pub fn borrowed<'a, T>(cell: &'a CellOf<T>, text: impl FnOnce(&'a T) -> &'a str) -> CellOf<&'a str> {
    CellOf { value: ValueOf::map_text(&cell.value, text), written: cell.written }
}
