//! Goes between Apex's indexes, which count UTF-16 units, and offsets in UTF-8.

use wavestep_vm::Fault;

use crate::call::NativeCall;
use crate::exceptions::unsupported;
use crate::native::Result;

#[derive(Clone, Copy)]
pub struct Utf16Text<'a> {
    pub text: &'a str,
    is_ascii: bool,
}

impl<'a> Utf16Text<'a> {
    pub fn at(call: &'a NativeCall, index: usize) -> Result<Self> {
        let text = call.text(index)?;
        let characters = call.value(index).as_text().map(|text| call.heap().text_length(text));
        Ok(Self { text, is_ascii: characters == Some(text.len()) })
    }

    pub fn length(self) -> i64 {
        self.index(self.text.len()).into()
    }

    pub fn index(self, offset: usize) -> i32 {
        (if self.is_ascii { offset } else { self.text.as_bytes()[..offset].chunks(RUN).map(units_in).sum() })
            as i32
    }

    /// An index outside the text stands for its nearer end, and one inside a surrogate pair for the pair's end.
    pub fn offset(self, index: i64) -> usize {
        if self.is_ascii {
            return index.clamp(0, self.text.len() as i64) as usize;
        }
        let mut offset = 0;
        let mut left = index.max(0) as usize;
        for size in [RUN, 1] {
            for run in self.text.as_bytes()[offset..].chunks(size) {
                let units = units_in(run);
                if left == 0 || (size > 1 && units > left) {
                    break;
                }
                offset += run.len();
                left = left.saturating_sub(units);
            }
        }
        self.text.ceil_char_boundary(offset)
    }

    /// An index outside the text stands for its nearer end.
    pub fn slice(self, start: i64, end: i64) -> Result<&'a str> {
        let from = self.offset(start);
        let to = self.offset(end);
        let splits =
            |index: i64, offset| !self.is_ascii && index > 0 && i64::from(self.index(offset)) > index;
        if start < end && (splits(start, from) || splits(end, to)) {
            return Err(half_a_pair());
        }
        Ok(&self.text[from..to.max(from)])
    }

    pub fn unit(self, index: i64) -> Option<u16> {
        if self.is_ascii {
            return self.text.as_bytes().get(usize::try_from(index).ok()?).copied().map(u16::from);
        }
        if index < 0 {
            return None;
        }
        let end = self.offset(index + 1);
        let beyond = usize::try_from(i64::from(self.index(end)) - 1 - index).ok()?;
        let last = self.text[..end].chars().next_back()?;
        last.encode_utf16(&mut [0; 2]).iter().rev().nth(beyond).copied()
    }
}

/// Counting so many bytes at once lets the compiler use vector instructions, for code that scans a long text.
const RUN: usize = 64;

/// The units of the characters that start in a run.
fn units_in(run: &[u8]) -> usize {
    run.iter().map(|&byte| u8::from(byte & 0xC0 != 0x80) + u8::from(byte >= 0xF0)).sum::<u8>().into()
}

pub fn half_a_pair() -> Fault {
    unsupported("a String that holds half of a surrogate pair")
}
