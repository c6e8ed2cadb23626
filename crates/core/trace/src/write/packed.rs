//! The writer's copies of small objects that are not busy, as bytes, and beyond a budget on disk.
//!
//! Neighbouring objects share a bucket, which is a list of notes: an object whole, or one cell of it assigned.
//! So making an object allocates nothing, and assigning a cell reads nothing back.
//! Invariant: a live object has a whole note, and only the notes from its last such one on count.

use std::hint::black_box;

use rustc_hash::FxHashMap;
use wavestep_model::{CellOf, Moment, ObjectId, TypeId};

use super::spill::{Extent, Spill};
use crate::cells::{Cells, PAGE_CELLS};
use crate::error::{Error, Result};
use crate::format::bytes::{ByteReader, ByteWriter};
use crate::format::heap_log::{put_order, take_order};
use crate::format::values::Bases;
use crate::object::{BorrowedCells, Content, Object};

const BUCKET_SIZE: u64 = u64::BITS as u64;
/// Added to the index in the bucket, in the first byte of a note that assigns a cell.
const ASSIGNS: u8 = BUCKET_SIZE as u8;
/// Unpacking one object reads its whole bucket, so a larger one is not taken.
const LARGEST_NOTE: usize = 16 << 10;
/// Fewer bytes than this are not worth a trip to the disk.
const SMALLEST_SPILL: usize = 128;
/// An object with this many more assignments than cells is quicker kept unpacked.
const BUSY: u8 = 8;

/// About how many buckets fit in a processor's cache, and how many misses it can wait for at once.
const CACHED_SHELVES: usize = 2048;
pub const FETCHED_TOGETHER: usize = 32;

const LOST: Error = Error::Invalid("the writer lost an object");

#[derive(Default)]
pub struct Packed {
    buckets: FxHashMap<u64, Box<Bucket>>,
    bytes_in_memory: usize,
    /// Those that the last spill could not be rid of.
    bytes_left: usize,
    spill: Spill,
    chunk: u32,
    note: Vec<u8>,
}

struct Bucket {
    /// A bit for each index.
    live: u64,
    /// The indices that were touched in chunk `touched_in`.
    touched: u64,
    touched_in: u32,
    /// The index of the last whole note in `notes`, and where that starts.
    newest: Option<(u8, u32)>,
    /// These follow the spilled ones.
    notes: Vec<u8>,
    spilled: Option<Extent>,
    headers: [PackedHeader; BUCKET_SIZE as usize],
}

/// What can be known of an object without unpacking it. Each count stops at its largest value.
#[derive(Clone, Copy, Default)]
struct PackedHeader {
    cells: u8,
    assignments: u8,
    debt: u8,
}

pub enum Assigned {
    FirstInChunk,
    Again,
    /// The object is not here, or must be unpacked for it.
    Refused,
}

fn locate(id: ObjectId) -> (u64, u8) {
    (id.0 / BUCKET_SIZE, (id.0 % BUCKET_SIZE) as u8)
}

impl Packed {
    #[inline]
    pub fn holds(&self, id: ObjectId) -> bool {
        let (number, index) = locate(id);
        self.buckets.get(&number).is_some_and(|bucket| bucket.holds(index))
    }

    /// Brings the buckets of the next few objects into the cache. Misses that do not depend on each other overlap.
    #[inline]
    pub fn fetch(&self, ids: impl Iterator<Item = ObjectId>) {
        if self.buckets.len() > CACHED_SHELVES {
            let mut found = [None; FETCHED_TOGETHER];
            for (found, (number, index)) in found.iter_mut().zip(ids.map(locate)) {
                *found = self.buckets.get(&number).map(|bucket| (&**bucket, usize::from(index)));
            }
            let found = || found.iter().flatten();
            found().for_each(|(bucket, index)| {
                _ = black_box((bucket.live, bucket.touched_in, bucket.headers[*index].debt))
            });
            found().for_each(|(bucket, _)| _ = black_box(bucket.notes.last().copied()));
        }
    }

    /// Keeps an object, unless it is too large. `debt` is the mirror's, which it gets back with the object.
    #[inline]
    pub fn put<'a>(&mut self, id: ObjectId, content: Content<'_, impl BorrowedCells<'a>>, debt: u8) -> bool {
        let cells = u8::try_from(content.cells.len()).unwrap_or(u8::MAX);
        write_whole(&mut self.note, id, content);
        if self.note.len() > LARGEST_NOTE {
            self.note = Vec::new();
            return false;
        }
        let (number, index) = locate(id);
        let bucket = self.buckets.entry(number).or_insert_with(Bucket::empty);
        bucket.live |= 1 << index;
        bucket.headers[usize::from(index)] = PackedHeader { cells, assignments: 0, debt };
        bucket.newest = Some((index, bucket.notes.len() as u32));
        self.bytes_in_memory += append(&mut bucket.notes, index, &self.note);
        true
    }

    /// The first assignment in a chunk adds `charge` to the debt, and is refused if that would overflow.
    #[inline]
    pub fn assign(&mut self, id: ObjectId, index: usize, cell: CellOf<&str>, charge: u8) -> Assigned {
        let (number, position) = locate(id);
        let Some(bucket) = self.buckets.get_mut(&number).filter(|bucket| bucket.holds(position)) else {
            return Assigned::Refused;
        };
        if std::mem::replace(&mut bucket.touched_in, self.chunk) != self.chunk {
            bucket.touched = 0;
        }
        let is_first = bucket.touched >> position & 1 == 0;
        let header = &mut bucket.headers[usize::from(position)];
        let Some(debt) = header.debt.checked_add(if is_first { charge } else { 0 }) else {
            return Assigned::Refused;
        };
        self.note.clear();
        self.note.number(index as u64);
        self.note.number(cell.written.0);
        bases(id).put_value(&mut self.note, cell.value);
        let is_busy = header.assignments >= header.cells.saturating_add(BUSY);
        if index >= header.cells.into() || is_busy || self.note.len() > LARGEST_NOTE / usize::from(BUSY) {
            return Assigned::Refused;
        }
        header.debt = debt;
        header.assignments += 1;
        bucket.touched |= 1 << position;
        self.bytes_in_memory += append(&mut bucket.notes, position + ASSIGNS, &self.note);
        if is_first { Assigned::FirstInChunk } else { Assigned::Again }
    }

    /// Hands back an object and its debt.
    pub fn take(&mut self, id: ObjectId) -> Result<Option<(Object, u8)>> {
        let (number, index) = locate(id);
        let Some(bucket) = self.buckets.get_mut(&number).filter(|bucket| bucket.holds(index)) else {
            return Ok(None);
        };
        bucket.live &= !(1 << index);
        let start = bucket.newest.filter(|&(newest, _)| newest == index).map_or(0, |(_, start)| start);
        let object = match ObjectNotes::of(index, &bucket.notes[start as usize..])? {
            recent @ ObjectNotes { whole: Some(_), .. } => recent.unpack(id)?,
            _ => ObjectNotes::of(index, &bucket.all_notes(&mut self.spill)?)?.unpack(id)?,
        };
        Ok(Some((object, bucket.headers[usize::from(index)].debt)))
    }

    /// Says whether the object was here.
    #[inline]
    pub fn forget(&mut self, id: ObjectId) -> bool {
        let (number, index) = locate(id);
        let Some(bucket) = self.buckets.get_mut(&number) else { return false };
        let was_here = bucket.holds(index);
        bucket.live &= !(1 << index);
        if bucket.live == 0 {
            self.bytes_in_memory -= bucket.notes.len();
            if let Some(extent) = bucket.spilled.take() {
                self.spill.release(extent);
            }
            self.buckets.remove(&number);
        }
        was_here
    }

    /// Spills once `budget` more bytes are in memory than it could leave there.
    pub fn close_chunk(&mut self, budget: usize) -> Result<()> {
        self.chunk = self.chunk.wrapping_add(1);
        self.bytes_left = self.bytes_left.min(self.bytes_in_memory);
        // A spill visits every bucket, so it must be paid for when there are very many.
        if self.bytes_in_memory - self.bytes_left <= budget.max(self.buckets.len() * SMALLEST_SPILL) {
            return Ok(());
        }
        self.bytes_in_memory = 0;
        for (&number, bucket) in &mut self.buckets {
            let spilled = bucket.spilled.as_ref().map_or(0, Extent::length);
            if bucket.live == 0 || bucket.notes.len() >= SMALLEST_SPILL.max(spilled / 16) {
                bucket.tidy(number, &mut self.spill)?;
            }
            self.bytes_in_memory += bucket.notes.len();
        }
        self.buckets.retain(|_, bucket| bucket.live != 0);
        self.bytes_left = self.bytes_in_memory;
        Ok(())
    }
}

impl Bucket {
    fn empty() -> Box<Self> {
        let notes = Vec::with_capacity(SMALLEST_SPILL);
        let headers = [PackedHeader::default(); _];
        Box::new(Self { live: 0, touched: 0, touched_in: 0, newest: None, notes, spilled: None, headers })
    }

    #[inline]
    fn holds(&self, index: u8) -> bool {
        self.live >> index & 1 == 1
    }

    fn all_notes(&self, spill: &mut Spill) -> Result<Vec<u8>> {
        let mut all = self.spilled.as_ref().map_or(Ok(Vec::new()), |extent| spill.read(extent))?;
        all.extend(&self.notes);
        Ok(all)
    }

    /// Leaves one note for each live object, on disk unless they are few.
    fn tidy(&mut self, number: u64, spill: &mut Spill) -> Result<()> {
        let all = self.all_notes(spill)?;
        let mut histories: [ObjectNotes; BUCKET_SIZE as usize] =
            std::array::from_fn(|_| ObjectNotes::default());
        each_note(&all, |first, note| histories[usize::from(first % ASSIGNS)].add(first, note))?;
        let mut kept = Vec::with_capacity(all.len());
        let mut merged = Vec::new();
        for (index, history) in (0..).zip(histories).filter(|&(index, _)| self.holds(index)) {
            if let (Some(whole), []) = (history.whole, &history.assignments[..]) {
                append(&mut kept, index, whole);
                continue;
            }
            let id = ObjectId(number * BUCKET_SIZE + u64::from(index));
            write_whole(&mut merged, id, history.unpack(id)?.content().ok_or(LOST)?);
            append(&mut kept, index, &merged);
        }
        self.headers.iter_mut().for_each(|header| header.assignments = 0);
        if let Some(extent) = self.spilled.take() {
            spill.release(extent);
        }
        if kept.len() >= SMALLEST_SPILL {
            self.spilled = Some(spill.write(&kept)?);
            kept.clear();
        }
        self.notes = kept.as_slice().into();
        self.newest = None;
        Ok(())
    }
}

/// Each note stands alone.
#[inline(always)]
fn bases(id: ObjectId) -> Bases {
    let mut bases = Bases::default();
    bases.object = id.0;
    bases
}

#[inline(always)]
fn write_whole<'a>(note: &mut Vec<u8>, id: ObjectId, content: Content<'_, impl BorrowedCells<'a>>) {
    note.clear();
    note.number(content.type_id.0.into());
    note.number(content.vacancies as u64);
    bases(id).put_cells(note, content.cells);
    if let Some(order) = content.order {
        put_order(note, order);
    }
}

/// Returns how many bytes it added.
#[inline(always)]
fn append(notes: &mut Vec<u8>, first: u8, note: &[u8]) -> usize {
    let before = notes.len();
    notes.push(first);
    notes.number(note.len() as u64);
    notes.extend_from_slice(note);
    notes.len() - before
}

fn each_note<'a>(notes: &'a [u8], mut visit: impl FnMut(u8, &'a [u8])) -> Result<()> {
    let mut input = ByteReader::new(notes);
    while !input.is_empty() {
        let first = input.byte()?;
        let length = input.count()?;
        visit(first, &notes[input.offset..][..length]);
        input.offset += length;
    }
    Ok(())
}

/// The notes that count for one object.
#[derive(Default)]
struct ObjectNotes<'a> {
    whole: Option<&'a [u8]>,
    assignments: Vec<&'a [u8]>,
}

impl<'a> ObjectNotes<'a> {
    fn of(index: u8, notes: &'a [u8]) -> Result<Self> {
        let mut history = Self::default();
        each_note(notes, |first, note| {
            if first % ASSIGNS == index {
                history.add(first, note);
            }
        })?;
        Ok(history)
    }

    fn add(&mut self, first: u8, note: &'a [u8]) {
        if first < ASSIGNS {
            self.whole = Some(note);
            self.assignments.clear();
        } else {
            self.assignments.push(note);
        }
    }

    fn unpack(&self, id: ObjectId) -> Result<Object> {
        let mut input = ByteReader::new(self.whole.ok_or(LOST)?);
        let type_id = TypeId(input.small()?);
        let vacancies = input.small()? as usize;
        let mut cells = bases(id).cells(&mut input, PAGE_CELLS)?;
        for note in &self.assignments {
            let mut input = ByteReader::new(note);
            let cell = cells.get_mut(input.small()? as usize).ok_or(LOST)?;
            cell.written = Moment(input.number()?);
            bases(id).value_into(&mut input, &mut cell.value)?;
        }
        let mut object = Object::with_vacancies(type_id, Cells::Few(cells), vacancies)?;
        if !input.is_empty() {
            take_order(&mut input, &mut object)?;
        }
        Ok(object)
    }
}
