//! Tells where a step stands against the other side. It aligns a pair of threads when one of them is first asked about.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavestep_dataflow::StepInfo;
use wavestep_model::{FunctionId, Interrupt, Moment, ThreadId};

use super::alignment::{Alignment, Place};
use super::inspector::Product;
use super::statements::FunctionPairs;
use super::track::Route;
use super::walk::align;
use crate::Result;
use crate::diff::extent::Extent;

/// Each takes a pass over both sides.
const MOST_ALIGNMENTS: usize = 6;
/// A fork's join is looked for as far again as the difference is from the start, and this many events more.
const HORIZON: u64 = 1_000_000;

/// Two threads, and the functions whose calls are aligned if not all are.
type Key = ([ThreadId; 2], [Option<Vec<FunctionId>>; 2]);

pub struct Places<'a> {
    extents: &'a [Extent; 2],
    threads: Vec<[ThreadId; 2]>,
    until: [Moment; 2],
    interrupt: &'a Interrupt,
    pairs: FunctionPairs<'a>,
    alignments: FxHashMap<Key, Rc<Alignment>>,
}

impl<'a> Places<'a> {
    /// No step that begins after `until` will be asked about.
    pub fn new(
        extents: &'a [Extent; 2],
        threads: Vec<[ThreadId; 2]>,
        until: [Moment; 2],
        interrupt: &'a Interrupt,
    ) -> Self {
        let pairs = FunctionPairs::new(extents.each_ref().map(|extent| &**extent.trace.catalog()));
        Self { extents, threads, until, interrupt, pairs, alignments: FxHashMap::default() }
    }

    /// None if the thread has no counterpart, or if too many others have been aligned.
    pub fn alignment(&mut self, side: usize, thread: ThreadId) -> Result<Option<Rc<Alignment>>> {
        let Some(threads) = self.threads_with(side, thread) else { return Ok(None) };
        self.aligned((threads, self.extents.each_ref().map(|extent| extent.scope.clone())))
    }

    pub fn place(&mut self, side: usize, product: &Product) -> Result<Place> {
        let step = &product.step;
        let Some(threads) = self.threads_with(side, step.thread) else { return Ok(Place::Unpaired) };
        let Some(alignment) = self.alignment(side, step.thread)? else { return Ok(Place::Forgotten) };
        if alignment.start.is_some_and(|start| product.moment < start[side]) {
            return Ok(Place::Earlier);
        }
        let place = alignment.place(side, step.number);
        let is_outside_alignment = match &place {
            Place::Unpaired => true,
            Place::Forked(fork, _) => fork.is_layout_only(),
            _ => false,
        };
        // An edit may have moved a call to another statement. Its function's calls are then paired in order.
        if is_outside_alignment
            && let Some(roots) = self.namesakes(side, step)
            && let Some(calls) = self.aligned((threads, roots.map(Some)))?
        {
            return Ok(calls.place(side, step.number));
        }
        Ok(place)
    }

    fn threads_with(&self, side: usize, thread: ThreadId) -> Option<[ThreadId; 2]> {
        self.threads.iter().copied().find(|threads| threads[side] == thread)
    }

    /// Each side's functions of the name of a step's, if both sides have its statement and make the same calls.
    fn namesakes(&mut self, side: usize, step: &StepInfo) -> Option<[Vec<FunctionId>; 2]> {
        let extent = &self.extents[side];
        let catalog = extent.trace.catalog();
        let function = catalog[step.site].function;
        if catalog[function].library || extent.scope.is_some() || extent.has_own_inputs() {
            return None;
        }
        let named = [0, 1].map(|side| self.pairs.named(side, &catalog[function].name).to_vec());
        let has_statement = named[1 - side].iter().any(|&other| {
            let mut functions = [other; 2];
            functions[side] = function;
            self.pairs.pair(functions).statement(side, step.site).is_some()
        });
        has_statement.then_some(named)
    }

    fn aligned(&mut self, key: Key) -> Result<Option<Rc<Alignment>>> {
        if let Some(known) = self.alignments.get(&key) {
            return Ok(Some(known.clone()));
        }
        if self.alignments.len() == MOST_ALIGNMENTS {
            return Ok(None);
        }
        let routes = [0, 1].map(|side| Route {
            extent: &self.extents[side],
            thread: key.0[side],
            roots: key.1[side].clone(),
            horizon: Moment(self.until[side].0.saturating_mul(2).saturating_add(HORIZON)),
            interrupt: self.interrupt,
        });
        let alignment = Rc::new(align(&routes, self.until, &mut self.pairs)?);
        self.alignments.insert(key, alignment.clone());
        Ok(Some(alignment))
    }
}
