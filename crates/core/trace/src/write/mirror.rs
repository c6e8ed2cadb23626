//! Turns a target's requests into the heap logs, with the help of a copy of every live object.

use roaring::RoaringTreemap;
use rustc_hash::FxHashMap;
use wavestep_model::{Cell, Moment, ObjectId, Value};

use super::appender::Appender;
use super::batch::{HeapAction, HeapRequest, HeapRequests, Operands, SnapshotHeader};
use super::checkpoints::CheckpointBudget;
use super::copies::Copies;
use super::packed::{Assigned, FETCHED_TOGETHER};
use crate::cells::{PAGE_CELLS, PageSource};
use crate::error::Result;
use crate::format::heap_log::{Encoder, decode_page, encode_page};
use crate::format::index::IndexWriter;
use crate::format::shard::{DirectoryWriter, ParcelKind, SHARDS, Shard, number_in_shard};
use crate::object::{Content, Edit, Object};

#[derive(Default)]
pub struct Mirror {
    copies: Copies,
    budget: CheckpointBudget,
    logs: [Encoder; SHARDS],
    indexes: [IndexWriter; SHARDS],
    latest: Moment,
    /// The open objects that this chunk edited, and the others that it touched.
    edited: Vec<u64>,
    touched: Vec<u64>,
    chunk_events: usize,
}

impl PageSource for Appender {
    fn load(&self, address: u64) -> Result<Vec<Cell>> {
        decode_page(&self.parcel(address)?)
    }
}

impl Mirror {
    pub fn new(chunk_events: u64) -> Self {
        Self { chunk_events: usize::try_from(chunk_events).unwrap_or(usize::MAX), ..Self::default() }
    }

    pub fn open_logs(&self) -> [&[u8]; SHARDS] {
        self.logs.each_ref().map(|log| &log.bytes[..])
    }

    pub fn apply(&mut self, heap: &HeapRequests, file: &mut Appender) -> Result<()> {
        let mut operands = Operands { heap, next: 0 };
        let mut rest = &heap.requests[..];
        let mut unfetched = usize::MAX;
        while let Some((request, after)) = rest.split_first() {
            if rest.len() <= unfetched {
                unfetched = rest.len().saturating_sub(FETCHED_TOGETHER);
                self.copies.packed.fetch(rest.iter().map(|request| request.object));
            }
            let changes = match request.action {
                HeapAction::Forget => {
                    self.copies.forget(request.object);
                    rest = after;
                    continue;
                }
                HeapAction::ForgetAll => {
                    self.copies = Copies::default();
                    rest = after;
                    continue;
                }
                HeapAction::Snapshot(whole) => {
                    self.snapshot(request, whole, &mut operands, file).map(|()| 1)?
                }
                _ => self.edits(rest, &mut operands, file)?,
            };
            self.budget.count(Shard::of(request.object), changes);
            self.latest = rest[changes - 1].moment;
            rest = &rest[changes..];
        }
        Ok(())
    }

    #[inline]
    fn snapshot(
        &mut self,
        &HeapRequest { object: id, moment, .. }: &HeapRequest,
        whole: SnapshotHeader,
        operands: &mut Operands,
        file: &mut Appender,
    ) -> Result<()> {
        self.touched.push(id.0);
        let log = &mut self.logs[Shard::of(id).index()];
        let count = whole.operands as usize;
        if count <= PAGE_CELLS && !self.copies.packed.holds(id) && !self.copies.open.contains_key(&id) {
            let content = Content {
                type_id: whole.type_id,
                vacancies: 0,
                cells: operands.peek(count, moment),
                order: None,
            };
            if self.copies.packed.put(id, content.clone(), 0) {
                log.small_snapshot(moment, id, content, whole.revealed);
                operands.next += count;
                return Ok(());
            }
        }
        let mut cells = operands.cells(count, moment);
        self.copies.unpack(id)?;
        if let Some(known) = self.copies.open.get_mut(&id) {
            keep_times(&mut known.object, &mut cells, whole.has_entries, file)?;
        }
        let mut object = Object::new(whole.type_id, cells);
        store_pages(&mut object, file)?;
        log.snapshot(moment, id, &object, whole.revealed);
        self.copies.insert(id, object, 0);
        Ok(())
    }

    /// Applies some of the edits to one object with which `requests` starts, and returns how many.
    #[inline]
    fn edits(&mut self, requests: &[HeapRequest], operands: &mut Operands, file: &Appender) -> Result<usize> {
        let id = requests[0].object;
        let mut done = 0;
        let Some(known) = self.copies.open.get_mut(&id) else {
            return self.edit_unopened(requests, operands, file);
        };
        let log = &mut self.logs[Shard::of(id).index()];
        if !std::mem::replace(&mut known.edited_in_chunk, true) {
            self.edited.push(id.0);
        }
        let mut length = known.object.cells().len();
        for request in requests.iter().take_while(|request| request.object == id) {
            let edit = match request.action {
                HeapAction::Snapshot(_) | HeapAction::Forget | HeapAction::ForgetAll => break,
                // Most edits are these, and they are worth a path with no further decisions.
                HeapAction::Set(index) if index < length => {
                    let value = operands.datum();
                    let cell = known.object.cells_mut().get_mut(index, file)?;
                    log.set(request.moment, id, index, value);
                    cell.value = value.to_value();
                    cell.written = request.moment;
                    done += 1;
                    continue;
                }
                action => resolve(action, &mut known.object, operands, file)?,
            };
            done += 1;
            let Some(edit) = edit else {
                self.copies.forget(id);
                log.unknown(request.moment, id);
                break;
            };
            log.edit(request.moment, id, &edit);
            self.copies.growth +=
                usize::from(matches!(edit, Edit::Insert(..) | Edit::AddEntry(..) | Edit::InsertEntry(..)));
            known.object.apply(edit, request.moment, file)?;
            length = known.object.cells().len();
        }
        Ok(done)
    }

    #[inline(never)]
    fn edit_unopened(
        &mut self,
        requests: &[HeapRequest],
        operands: &mut Operands,
        file: &Appender,
    ) -> Result<usize> {
        let HeapRequest { object: id, moment, action } = requests[0];
        let log = &mut self.logs[Shard::of(id).index()];
        let charge = self.budget.packed_charge(Shard::of(id));
        if let HeapAction::Set(index) = action
            && let Some(cell) = operands.peek(1, moment).next()
            && let assigned @ (Assigned::FirstInChunk | Assigned::Again) =
                self.copies.packed.assign(id, index, cell, charge)
        {
            if matches!(assigned, Assigned::FirstInChunk) && self.touched.last() != Some(&id.0) {
                self.touched.push(id.0);
            }
            log.set(moment, id, index, cell.value);
        } else if self.copies.unpack(id)? {
            return self.edits(requests, operands, file);
        } else {
            self.touched.push(id.0);
            log.unknown(moment, id);
        }
        operands.next += action.operands();
        Ok(1)
    }

    /// Pages go to `file`, and the chunk's own parcels to `parts`.
    pub fn close_chunk(
        &mut self,
        events: u32,
        file: &mut Appender,
        parts: &mut DirectoryWriter,
    ) -> Result<()> {
        // In order of id, the table of objects is read from one end to the other.
        self.edited.sort_unstable();
        let mut checkpoints: [Encoder; SHARDS] = Default::default();
        for id in self.budget.close_chunk(events, &self.edited, &mut self.copies) {
            if let Some(known) = self.copies.open.get_mut(&id) {
                known.debt = 0;
                store_pages(&mut known.object, file)?;
                checkpoints[Shard::of(id).index()].snapshot(self.latest, id, &known.object, false);
            }
        }
        let mut touched: [Vec<u64>; SHARDS] = Default::default();
        for id in self.touched.drain(..).chain(self.edited.drain(..)).map(ObjectId) {
            touched[Shard::of(id).index()].push(number_in_shard(id));
        }
        for ((shard, checkpoints), touched) in Shard::all().zip(checkpoints).zip(touched) {
            parts.add(shard, ParcelKind::Log, &self.logs[shard.index()].bytes)?;
            self.logs[shard.index()].restart();
            parts.add(shard, ParcelKind::Checkpoints, &checkpoints.bytes)?;
            for (level, set) in self.indexes[shard.index()].close_chunk(set_of(touched))?.iter().enumerate() {
                parts.add(shard, ParcelKind::Touched(level), set)?;
            }
        }
        Ok(())
    }

    /// For once a chunk is in the file.
    pub fn save_memory(&mut self) -> Result<()> {
        self.copies.save_memory(self.chunk_events)
    }
}

fn set_of(mut numbers: Vec<u64>) -> RoaringTreemap {
    numbers.sort_unstable();
    numbers.dedup();
    match numbers[..] {
        // Objects are mostly touched as they are made, one after another.
        [first, .., last] if last - first == numbers.len() as u64 - 1 => {
            let mut set = RoaringTreemap::new();
            set.insert_range(first..=last);
            set
        }
        _ => RoaringTreemap::from_sorted_iter(numbers).unwrap_or_default(),
    }
}

/// The edit that a request comes to, or none if it leaves the object unknown. It takes the request's
/// operands either way.
fn resolve(
    action: HeapAction,
    object: &mut Object,
    operands: &mut Operands,
    file: &Appender,
) -> Result<Option<Edit>> {
    let length = object.cells().len();
    Ok(match action {
        HeapAction::Set(index) => {
            // The operand is consumed even if the index is out of range.
            let value = operands.next();
            if index < length { Some(Edit::Set(index, value)) } else { None }
        }
        HeapAction::Insert(index) => {
            let value = operands.next();
            if index <= length { Some(Edit::Insert(index, value)) } else { None }
        }
        HeapAction::Remove(index) => (index < length).then_some(Edit::Remove(index)),
        HeapAction::Put => {
            let key = operands.next();
            let value = operands.next();
            Some(match object.find(&key, file)? {
                Some(position) => Edit::Set(position + 1, value),
                None => Edit::AddEntry(key, value),
            })
        }
        HeapAction::Delete => {
            Some(object.find(&operands.next(), file)?.map_or(Edit::Nothing, Edit::RemoveEntry))
        }
        HeapAction::AddEntry { before } => {
            let key = operands.next();
            let value = operands.next();
            match before {
                None => Some(Edit::AddEntry(key, value)),
                Some(before) => {
                    key_cell(object, before, file)?.map(|index| Edit::InsertEntry(index, key, value))
                }
            }
        }
        HeapAction::MoveEntry { entry, before: None } => {
            key_cell(object, entry, file)?.map(|index| Edit::MoveEntry(index, None))
        }
        HeapAction::MoveEntry { entry, before: Some(before) } if entry != before => {
            let indices = key_cell(object, entry, file)?.zip(key_cell(object, before, file)?);
            indices.map(|(index, before)| Edit::MoveEntry(index, Some(before)))
        }
        HeapAction::RemoveEntry(entry) => key_cell(object, entry, file)?.map(Edit::RemoveEntry),
        HeapAction::Clear => Some(Edit::Clear),
        _ => None,
    })
}

/// The index of the key of the entry with this number, unless there is no such entry.
fn key_cell(object: &mut Object, entry: u32, file: &Appender) -> Result<Option<usize>> {
    let index = 2 * entry as usize;
    let has_value = index + 1 < object.cells().len();
    let key = object.cells_mut().get(index, file)?;
    Ok((has_value && key.is_some_and(|key| !key.value.is_absent())).then_some(index))
}

/// A cell that a new snapshot leaves as it was keeps its time of writing.
fn keep_times(old: &mut Object, cells: &mut [Cell], has_entries: bool, file: &Appender) -> Result<()> {
    // One key can be there twice, and each of the two has its own time. So the entries of a key are chained.
    let mut firsts: FxHashMap<Value, usize> = FxHashMap::default();
    let mut twins: FxHashMap<usize, usize> = FxHashMap::default();
    if has_entries {
        firsts.reserve(old.entry_count());
        for index in (0..old.cells().len()).step_by(2).rev() {
            if let Some(key) = old.cells_mut().get(index, file)?.filter(|key| !key.value.is_absent())
                && let Some(twin) = firsts.insert(key.value.clone(), index)
            {
                twins.insert(index, twin);
            }
        }
    }
    for (mut index, new) in cells.chunks_mut(if has_entries { 2 } else { 1 }).enumerate() {
        if has_entries {
            let Some(first) = firsts.get_mut(&new[0].value) else { continue };
            index = *first;
            *first = twins.get(&index).copied().unwrap_or(index);
        }
        for (index, new) in (index..).zip(new) {
            if let Some(same) = old.cells_mut().get(index, file)?.filter(|old| old.value == new.value) {
                new.written = same.written;
            }
        }
    }
    Ok(())
}

fn store_pages(object: &mut Object, file: &mut Appender) -> Result<()> {
    object.cells_mut().store_pages(|cells| file.add(&encode_page(cells.iter())))
}
