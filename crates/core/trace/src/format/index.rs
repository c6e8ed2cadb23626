//! Which chunks changed an object. Each chunk lists the objects that it touched; every 16th also lists
//! those of the last 16, every 256th those of the last 256, and so on. So a search skips whole spans.

use roaring::RoaringTreemap;

use crate::error::{Error, Result};

const FAN_OUT_BITS: u32 = 4;

/// The highest level that the chunk with this number holds.
fn top_level(chunk: usize) -> usize {
    ((chunk + 1).trailing_zeros() / FAN_OUT_BITS) as usize
}

/// The sets of the spans that have not ended yet, from level 1 up.
#[derive(Default)]
pub struct IndexWriter {
    open_spans: Vec<RoaringTreemap>,
    chunks: usize,
}

impl IndexWriter {
    /// The parcels for the next chunk, from level 0 up.
    pub fn close_chunk(&mut self, mut touched: RoaringTreemap) -> Result<Vec<Vec<u8>>> {
        let mut parcels = Vec::new();
        let top = top_level(self.chunks);
        for level in 0..=top {
            touched.optimize();
            let mut bytes = Vec::new();
            if !touched.is_empty() {
                touched.serialize_into(&mut bytes)?;
            }
            parcels.push(bytes);
            if self.open_spans.len() == level {
                self.open_spans.push(RoaringTreemap::new());
            }
            self.open_spans[level] |= &touched;
            if level < top {
                touched = std::mem::take(&mut self.open_spans[level]);
            }
        }
        self.chunks += 1;
        Ok(parcels)
    }
}

pub fn decode(bytes: &[u8]) -> Result<RoaringTreemap> {
    if bytes.is_empty() {
        return Ok(RoaringTreemap::new());
    }
    RoaringTreemap::deserialize_from(bytes).map_err(|_| Error::Invalid("the object index is malformed"))
}

/// The last chunk before `end` that touched an object. `listed(chunk, level)` looks it up in one set.
/// Spans are counted from the start of the run, so in a file that lacks its first `dropped` chunks, a set
/// may list an object that no chunk of the file touched.
pub fn latest(
    mut end: usize,
    dropped: usize,
    mut listed: impl FnMut(usize, usize) -> Result<bool>,
) -> Result<Option<usize>> {
    let mut ceiling = usize::MAX;
    while let Some(chunk) = end.checked_sub(1) {
        let level = top_level(dropped + chunk).min(ceiling);
        match (listed(chunk, level)?, level) {
            (true, 0) => return Ok(Some(chunk)),
            (true, _) => ceiling = level - 1,
            (false, _) => end = end.saturating_sub(1 << (level as u32 * FAN_OUT_BITS)),
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_agrees_with_a_scan_and_reads_few_sets() {
        let touches = |object: u64, chunk: usize| (chunk as u64).is_multiple_of(object * object * 37);
        let mut writer = IndexWriter::default();
        let sets: Vec<Vec<RoaringTreemap>> = (0..5000)
            .map(|chunk| {
                writer.close_chunk((1..14).filter(|&object| touches(object, chunk)).collect()).unwrap()
            })
            .map(|parcels| parcels.iter().map(|bytes| decode(bytes).unwrap()).collect())
            .collect();
        for (object, end) in
            (1..14).flat_map(|object| [0, 1, 16, 255, 256, 4096, 4999].map(|end| (object, end)))
        {
            for dropped in [0, end / 3, end * 9 / 10] {
                let mut reads = 0;
                let found = latest(end - dropped, dropped, |chunk, level| {
                    reads += 1;
                    Ok(sets[dropped + chunk][level].contains(object))
                });
                assert_eq!(
                    found.unwrap(),
                    (0..end - dropped).rfind(|&chunk| touches(object, dropped + chunk))
                );
                assert!(reads < 100, "{reads} sets read");
            }
        }
    }
}
