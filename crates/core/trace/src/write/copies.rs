//! The writer's copy of every live object, in memory that hardly grows with their number. Busy and large
//! objects are open, and the rest are packed. Invariant: no object is both.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use wavestep_model::ObjectId;

use super::checkpoints::DEBT_UNIT;
use super::packed::Packed;
use crate::error::Result;
use crate::object::Object;

/// For each event of a chunk: how many cells are opened between sweeps, and how many packed bytes are kept.
const OPEN_CELLS_PER_EVENT: usize = 4;
const PACKED_BYTES_PER_EVENT: usize = 128;
/// An open object takes about as much memory as this many cells, before it has any.
const OBJECT_OVERHEAD: usize = 4;

#[derive(Default)]
pub struct Copies {
    pub open: HashMap<ObjectId, Open, BuildHasherDefault<NeighbourlyHasher>>,
    pub packed: Packed,
    /// The cells that were opened or added since the last sweep.
    pub growth: usize,
}

pub struct Open {
    pub object: Object,
    /// What a reader must decode to rebuild it, beyond its last whole copy.
    pub debt: u32,
    pub edited_in_chunk: bool,
    pub used_since_sweep: bool,
}

impl Copies {
    pub fn insert(&mut self, id: ObjectId, object: Object, debt: u32) {
        self.growth += OBJECT_OVERHEAD + object.cells().len();
        self.open.insert(id, Open { object, debt, edited_in_chunk: false, used_since_sweep: true });
    }

    /// Opens the object if it is packed, and says whether it was.
    pub fn unpack(&mut self, id: ObjectId) -> Result<bool> {
        let Some((object, debt)) = self.packed.take(id)? else { return Ok(false) };
        self.insert(id, object, u32::from(debt) * DEBT_UNIT);
        Ok(true)
    }

    #[inline]
    pub fn forget(&mut self, id: ObjectId) {
        if !self.packed.forget(id)
            && let Some(open) = self.open.remove(&id)
        {
            self.growth = self.growth.saturating_sub(OBJECT_OVERHEAD + open.object.cells().len());
        }
    }

    /// For between chunks, when the file has every stored page.
    pub fn save_memory(&mut self, chunk_events: usize) -> Result<()> {
        if self.growth > chunk_events.saturating_mul(OPEN_CELLS_PER_EVENT).max(self.open.len()) {
            self.growth = 0;
            self.open.retain(|&id, open| {
                open.object.cells_mut().unload_stored();
                let debt = u8::try_from(open.debt / DEBT_UNIT).unwrap_or(u8::MAX);
                std::mem::take(&mut open.used_since_sweep)
                    || !open.object.content().is_some_and(|content| self.packed.put(id, content, debt))
            });
        }
        self.packed.close_chunk(chunk_events.saturating_mul(PACKED_BYTES_PER_EVENT))
    }
}

/// Keeps consecutive ids side by side in the table. Objects are made and collected in runs, and scattering
/// them costs a cache miss for each.
#[derive(Default)]
pub struct NeighbourlyHasher(u64);

impl Hasher for NeighbourlyHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(self.0.rotate_left(8) ^ u64::from(byte)));
    }

    fn write_u64(&mut self, id: u64) {
        const RUN_BITS: u32 = 5;
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        // The table picks a slot by the low bits, and tells neighbours apart by the top seven.
        let slot = ((id >> RUN_BITS).wrapping_mul(MIXER) >> 24).wrapping_add(id % (1 << RUN_BITS));
        self.0 = slot | id.wrapping_mul(MIXER) >> 57 << 57;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
