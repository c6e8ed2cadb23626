//! Room in a temporary file, handed out in powers of two and used again once it is given back.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use crate::error::Result;

#[derive(Default)]
pub struct Spill {
    /// Most runs never need one.
    file: Option<File>,
    end: u64,
    /// The offsets of unused room, by the logarithm of its size.
    free: [Vec<u64>; u32::BITS as usize],
}

/// Where some bytes are. It is not `Copy`, so it can be given back only once.
pub struct Extent {
    offset: u64,
    length: u32,
}

impl Extent {
    pub fn length(&self) -> usize {
        self.length as usize
    }
}

fn size_class(length: u32) -> usize {
    length.next_power_of_two().ilog2() as usize
}

impl Spill {
    fn at(&mut self, offset: u64) -> Result<&mut File> {
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        let file = self.file.insert(file);
        file.seek(SeekFrom::Start(offset))?;
        Ok(file)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<Extent> {
        let length = bytes.len() as u32;
        let offset = self.free[size_class(length)].pop().unwrap_or(self.end);
        self.end = self.end.max(offset + (1 << size_class(length)));
        self.at(offset)?.write_all(bytes)?;
        Ok(Extent { offset, length })
    }

    pub fn read(&mut self, extent: &Extent) -> Result<Vec<u8>> {
        let mut bytes = vec![0; extent.length()];
        self.at(extent.offset)?.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    pub fn release(&mut self, extent: Extent) {
        self.free[size_class(extent.length)].push(extent.offset);
    }
}
