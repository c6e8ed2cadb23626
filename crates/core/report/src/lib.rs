//! Coverage and a profile from a recording, in one pass. The unit is the step, so the figures are exact and
//! the same on every machine. Invariant: each step counts once for a line and once for a function.

mod call_tree;
mod lcov;
mod speedscope;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;
use wavestep_model::{Event, FunctionId, Interrupt, SourceId, ThreadId};
use wavestep_trace::{Replay, Result, Trace};

use crate::call_tree::{CallTree, Stack};
pub use crate::lcov::write_lcov_record;

pub struct Report {
    trace: Trace,
    /// The steps of every line that has a statement, whether it ran or not.
    lines: BTreeMap<(SourceId, u32), u64>,
    functions: Vec<Counts>,
    tree: CallTree,
    /// Each thread's name, and its root in the tree.
    threads: Vec<(String, usize)>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub calls: u64,
    /// Of its own statements.
    pub steps: u64,
    /// With those of what it called. A step under recursion counts once.
    pub total: u64,
}

/// How many of a source's lines with a statement ran.
pub struct LineCoverage {
    pub source: SourceId,
    pub ran: usize,
    pub missed: Vec<u32>,
}

impl Report {
    /// There is none if it was interrupted.
    pub fn of(trace: Trace, interrupt: &Interrupt) -> Result<Option<Self>> {
        let catalog = trace.catalog();
        let mut replay = Replay::new(trace.clone());
        let mut hits = vec![0; catalog.sites().len()];
        let mut functions = vec![Counts::default(); catalog.functions().len()];
        let mut tree = CallTree::default();
        let mut parked = FxHashMap::<ThreadId, Stack>::default();
        // A recording that starts in mid-run has frames already.
        for running in replay.threads() {
            let stack = parked.entry(running.id).or_insert_with(|| tree.new_stack());
            running.frames.iter().for_each(|frame| tree.call(stack, frame.function));
        }
        let mut thread = replay.current_thread().id;
        let mut stack = parked.remove(&thread).unwrap_or_else(|| tree.new_stack());
        while let Some(event) = replay.advance()? {
            match event {
                Event::Step(site) => {
                    hits[site.index()] += 1;
                    functions[catalog[site].function.index()].steps += 1;
                    tree.step(&mut stack);
                }
                Event::Call(function) => {
                    functions[function.index()].calls += u64::from(!replay.is_editing());
                    tree.call(&mut stack, function);
                }
                Event::Resume(function) => tree.call(&mut stack, function),
                Event::Return(_) | Event::Unwind | Event::Suspend => _ = stack.leave(&mut functions),
                Event::Switch(next) if next != thread => {
                    let next_stack = parked.remove(&next).unwrap_or_else(|| tree.new_stack());
                    parked.insert(
                        std::mem::replace(&mut thread, next),
                        std::mem::replace(&mut stack, next_stack),
                    );
                }
                _ => {}
            }
            if interrupt.is_raised() {
                return Ok(None);
            }
        }
        parked.insert(thread, stack);
        parked.values_mut().for_each(|stack| while stack.leave(&mut functions) {});

        let mut lines = BTreeMap::new();
        for (site, steps) in catalog.sites().iter().zip(hits).filter(|(site, _)| site.line > 0) {
            *lines.entry((catalog[site.function].source, site.line)).or_default() += steps;
        }
        let labels = wavestep_expressions::thread_labels(&replay)?.into_iter();
        let threads = labels.filter_map(|(id, name)| Some((name, parked.get(&id)?.root))).collect();
        Ok(Some(Self { trace, lines, functions, tree, threads }))
    }

    /// The lines that ran, with their steps, busiest first.
    pub fn lines(&self) -> Vec<(SourceId, u32, u64)> {
        let ran = self.lines.iter().filter(|(_, steps)| **steps > 0);
        let mut lines: Vec<_> = ran.map(|(&(source, line), &steps)| (source, line, steps)).collect();
        lines.sort_by_key(|&(.., steps)| std::cmp::Reverse(steps));
        lines
    }

    /// The functions that were called, or that ran on from before the cut, busiest first.
    pub fn functions(&self) -> Vec<(FunctionId, Counts)> {
        let is_cut = self.trace.cut().is_some();
        let all = self.trace.catalog().function_ids().zip(self.functions.iter().copied());
        let mut called: Vec<_> =
            all.filter(|(_, counts)| counts.calls > 0 || (is_cut && counts.total > 0)).collect();
        called.sort_by_key(|(_, counts)| std::cmp::Reverse((counts.steps, counts.total)));
        called
    }

    /// For each source that is the program's own, and not a library's.
    pub fn coverage(&self) -> Vec<LineCoverage> {
        let own = self.trace.catalog().functions().iter().filter(|function| !function.library);
        let sources: std::collections::BTreeSet<SourceId> = own.map(|function| function.source).collect();
        let cover = |source| {
            let missed: Vec<u32> =
                self.lines_of(source).filter(|&(_, steps)| steps == 0).map(|(line, _)| line).collect();
            LineCoverage { source, ran: self.lines_of(source).count() - missed.len(), missed }
        };
        sources.into_iter().map(cover).filter(|coverage| coverage.ran + coverage.missed.len() > 0).collect()
    }

    fn lines_of(&self, source: SourceId) -> impl Iterator<Item = (u32, u64)> {
        self.lines.range((source, 0)..=(source, u32::MAX)).map(|(&(_, line), &steps)| (line, steps))
    }
}
