//! Counts what the open chunk's summary will say.

use std::collections::BTreeMap;

use wavestep_model::{Catalog, FunctionId, Owner, SiteId, ThreadId, VariableId};

use crate::format::summary::{Summary, ThreadSummary};
use crate::stacks::ThreadOf;

/// All that a write needs to know of its variable, in one place in memory.
#[derive(Clone, Copy)]
pub struct VariableState {
    /// The last number written to it in this chunk.
    pub base: u64,
    pub slot: u32,
    pub is_global: bool,
    pub listed_for: ListedFor,
}

/// The thread whose summary is known to list something. Unlike an `Option`, it takes one comparison.
#[derive(Clone, Copy)]
pub struct ListedFor(u64);

impl ListedFor {
    pub const NOBODY: Self = Self(u64::MAX);

    #[inline(always)]
    pub fn is(self, thread: ThreadId) -> bool {
        self.0 == u64::from(thread.0)
    }
}

#[derive(Default)]
pub struct Tally {
    pub hits: Vec<u32>,
    pub variables: Vec<VariableState>,
    pub functions: Vec<ListedFor>,
    /// The fewest frames that the current thread has had since it was switched to.
    pub shallowest: usize,
    threads: BTreeMap<ThreadId, ThreadSummary>,
}

impl Tally {
    pub fn add_variable(&mut self, owner: &Owner, slot: usize) {
        let is_global = matches!(owner, Owner::Global(_));
        self.variables.push(VariableState {
            base: 0,
            slot: slot as u32,
            is_global,
            listed_for: ListedFor::NOBODY,
        });
    }

    fn thread(&mut self, id: ThreadId) -> &mut ThreadSummary {
        self.threads.entry(id).or_insert_with(|| ThreadSummary {
            id,
            shallowest: u32::MAX,
            ..Default::default()
        })
    }

    #[cold]
    pub fn list_write(&mut self, thread: ThreadId, variable: VariableId) {
        self.variables[variable.index()].listed_for = ListedFor(thread.0.into());
        add(&mut self.thread(thread).written, variable);
    }

    #[cold]
    pub fn list_call(&mut self, thread: ThreadId, function: FunctionId) {
        self.functions[function.index()] = ListedFor(thread.0.into());
        add(&mut self.thread(thread).called, function);
    }

    /// Lists the thread's innermost frame, which has just been resumed, with the variables that it brings.
    pub fn list_resumed<T>(&mut self, thread: &ThreadOf<T>, function: FunctionId, catalog: &Catalog) {
        if !self.functions[function.index()].is(thread.id) {
            self.list_call(thread.id, function);
        }
        for variable in thread.assigned_at(thread.frames.len(), catalog) {
            if !self.variables[variable.index()].listed_for.is(thread.id) {
                self.list_write(thread.id, variable);
            }
        }
    }

    /// Notes what a thread did, as it is switched away from or the chunk ends.
    pub fn leave<T>(&mut self, thread: &ThreadOf<T>) {
        let shallowest = self.shallowest as u32;
        let summary = self.thread(thread.id);
        summary.shallowest = summary.shallowest.min(shallowest);
        if summary.name != thread.name {
            summary.name = thread.name.clone();
        }
    }

    /// The summary. The tally then starts afresh.
    pub fn take<T>(&mut self, current: &ThreadOf<T>) -> Summary {
        self.leave(current);
        self.shallowest = current.frames.len();
        let threads: Vec<ThreadSummary> = std::mem::take(&mut self.threads).into_values().collect();
        for variable in threads.iter().flat_map(|thread| &thread.written) {
            let state = &mut self.variables[variable.index()];
            state.base = 0;
            state.listed_for = ListedFor::NOBODY;
        }
        for function in threads.iter().flat_map(|thread| &thread.called) {
            self.functions[function.index()] = ListedFor::NOBODY;
        }
        let hit = (0..).zip(&mut self.hits).filter(|(_, hits)| **hits != 0);
        let hits = hit.map(|(site, hits)| (SiteId(site), std::mem::take(hits))).collect();
        Summary { hits, threads, clock: Vec::new() }
    }
}

fn add<T: Ord>(sorted: &mut Vec<T>, item: T) {
    if let Err(index) = sorted.binary_search(&item) {
        sorted.insert(index, item);
    }
}
