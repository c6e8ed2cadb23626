//! What happened in a chunk, in brief, so that a search can skip the chunks that it does not need.

use std::collections::BTreeMap;

use wavestep_model::{ArcStr, Catalog, FunctionId, SiteId, ThreadId, VariableId};

use super::bytes::{ByteReader, ByteWriter, narrow};
use super::clock::{self, ClockReading};
use super::heap_log::MOST_ITEMS;
use crate::error::{Result, require};
use crate::stacks::{Stacks, assigned};

#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// How many steps each site took, in order of site.
    pub hits: Vec<(SiteId, u32)>,
    /// The threads that ran, in order of id.
    pub threads: Vec<ThreadSummary>,
    /// The last reading before the chunk, and then its own. They count steps from the start of the run.
    pub(crate) clock: Vec<ClockReading>,
}

#[derive(Clone, Debug, Default)]
pub struct ThreadSummary {
    pub id: ThreadId,
    pub name: ArcStr,
    /// The fewest frames that it had.
    pub shallowest: u32,
    /// The variables that it wrote, or brought back with a resumed frame, in order of id.
    pub written: Vec<VariableId>,
    /// The functions that it called or resumed, in order of id.
    pub called: Vec<FunctionId>,
}

impl Summary {
    pub fn thread(&self, id: ThreadId) -> Option<&ThreadSummary> {
        self.threads.binary_search_by_key(&id, |thread| thread.id).ok().map(|index| &self.threads[index])
    }

    /// Whether any thread wrote this variable.
    pub fn writes(&self, variable: VariableId) -> bool {
        self.threads.iter().any(|thread| thread.written.binary_search(&variable).is_ok())
    }

    /// Counts the threads, frames and variables of some stacks as if the chunk had made them.
    pub(crate) fn include(&mut self, stacks: &Stacks<ArcStr>, catalog: &Catalog) {
        let mut threads: BTreeMap<ThreadId, ThreadSummary> =
            self.threads.drain(..).map(|thread| (thread.id, thread)).collect();
        for thread in stacks.threads() {
            let summary = threads.entry(thread.id).or_insert_with(|| ThreadSummary {
                id: thread.id,
                name: thread.name.clone(),
                shallowest: thread.frames.len() as u32,
                ..ThreadSummary::default()
            });
            for (depth, frame) in (1..).zip(&thread.frames) {
                summary.called.push(frame.function);
                summary.written.extend(thread.assigned_at(depth, catalog));
            }
            if thread.id == stacks.current.id {
                summary.written.extend(assigned(catalog.globals(), &stacks.globals));
            }
            summary.called.sort_unstable();
            summary.called.dedup();
            summary.written.sort_unstable();
            summary.written.dedup();
        }
        self.threads = threads.into_values().collect();
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut out = Vec::new();
        let mut site_base = 0;
        out.number(self.hits.len() as u64);
        for &(site, hits) in &self.hits {
            out.delta(site.0.into(), &mut site_base);
            out.number(hits.into());
        }
        out.number(self.threads.len() as u64);
        for thread in &self.threads {
            out.number(thread.id.0.into());
            out.text(&thread.name);
            out.number(thread.shallowest.into());
            put_ids(&mut out, thread.written.iter().map(|variable| variable.0));
            put_ids(&mut out, thread.called.iter().map(|function| function.0));
        }
        clock::encode(&self.clock, &mut out);
        out
    }

    pub(crate) fn decode(bytes: &[u8], catalog: &Catalog) -> Result<Self> {
        let mut input = ByteReader::new(bytes);
        let mut summary = Self::default();
        let mut site_base = 0;
        for _ in 0..count(&mut input, catalog.sites().len())? {
            let site = SiteId(declared(input.delta(&mut site_base)?, catalog.sites().len())?);
            summary.hits.push((site, input.small()?));
        }
        for _ in 0..count(&mut input, MOST_ITEMS)? {
            let id = ThreadId(input.small()?);
            let name = input.text()?.into();
            let shallowest = input.small()?;
            let written = ids(&mut input, catalog.variables().len(), VariableId)?;
            let called = ids(&mut input, catalog.functions().len(), FunctionId)?;
            summary.threads.push(ThreadSummary { id, name, shallowest, written, called });
        }
        require(summary.threads.is_sorted_by(|a, b| a.id < b.id), "a summary's threads are out of order")?;
        summary.clock = clock::decode(&mut input)?;
        Ok(summary)
    }
}

fn count(input: &mut ByteReader, most: usize) -> Result<usize> {
    let count = input.count()?;
    require(count <= most, "a summary is too long").map(|()| count)
}

fn declared(id: u64, count: usize) -> Result<u32> {
    require(id < count as u64, "a summary names something that was not declared").and(narrow(id))
}

fn put_ids(out: &mut Vec<u8>, ids: impl ExactSizeIterator<Item = u32>) {
    let mut base = 0;
    out.number(ids.len() as u64);
    ids.for_each(|id| out.delta(id.into(), &mut base));
}

fn ids<T>(input: &mut ByteReader, known: usize, wrap: fn(u32) -> T) -> Result<Vec<T>> {
    let mut base = 0;
    (0..count(input, known)?).map(|_| declared(input.delta(&mut base)?, known).map(wrap)).collect()
}
