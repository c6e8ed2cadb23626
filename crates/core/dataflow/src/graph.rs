//! A function's control-flow graph, and which tests decide whether each block runs.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};
use wavestep_model::{ArcStr, SiteId};

/// An index among a graph's blocks. The entry is 0.
pub type BlockId = u32;

/// Code that runs straight through. A step begins only at the start of one, and a test comes only at the end.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The site of the step that begins here, if one does.
    pub starts: Option<SiteId>,
    pub line: u32,
    /// One operand of a condition, as in `i < n`, or what a `switch` is on.
    pub test: Option<ArcStr>,
    pub edges: Vec<Edge>,
    /// The handlers of a `try` that starts with this block.
    pub handlers: Vec<BlockId>,
    /// The functions that it may call, or make a lambda of, each by the last parts of its name.
    pub calls: Vec<ArcStr>,
}

#[derive(Clone, Debug, Default)]
pub struct Edge {
    /// None if it leaves the function.
    pub to: Option<BlockId>,
    /// What the test gave: `true`, `false`, `case 3`. Empty for the only way on.
    pub label: ArcStr,
}

/// What may decide that a block runs. Of several, the one that ran last in the call did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    /// The test at the end of this block, by the edge of this index.
    Test(BlockId, u32),
    /// An exception's coming to the handler that starts with this block.
    Catch(BlockId),
}

#[derive(Debug)]
pub struct FlowGraph {
    blocks: Vec<Block>,
    predecessors: Vec<Vec<BlockId>>,
    guards: OnceLock<Vec<Vec<Guard>>>,
    sites: Vec<OnceLock<Arc<[SiteId]>>>,
}

/// Why control may pass from one block to another.
#[derive(Clone, Copy)]
enum Way {
    Guarded(Guard),
    /// Nothing is tested, so what follows has the guards of the block that it leaves.
    Plain,
}

impl FlowGraph {
    /// None if it has no blocks, or names one that it lacks.
    pub fn new(blocks: Vec<Block>) -> Option<Self> {
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (id, block) in (0..).zip(&blocks) {
            for to in block.edges.iter().filter_map(|edge| edge.to).chain(block.handlers.iter().copied()) {
                predecessors.get_mut(to as usize)?.push(id);
            }
        }
        let sites = blocks.iter().map(|_| OnceLock::new()).collect();
        (!blocks.is_empty()).then(|| Self { blocks, predecessors, guards: OnceLock::new(), sites })
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id as usize]
    }

    /// Whether control comes to a block in more than one way.
    pub fn is_join(&self, block: BlockId) -> bool {
        self.predecessors[block as usize].len() > 1
    }

    /// None for a block that runs in every call.
    pub fn guards(&self, block: BlockId) -> &[Guard] {
        &self.guards.get_or_init(|| self.find_guards())[block as usize]
    }

    /// The sites of the steps in which a block can run, in order.
    pub fn sites(&self, block: BlockId) -> Arc<[SiteId]> {
        self.sites[block as usize].get_or_init(|| self.find_sites(block)).clone()
    }

    /// Whether control can get from the start of one block to another.
    pub fn reaches(&self, from: BlockId, to: BlockId) -> bool {
        let mut seen = BTreeSet::from([to]);
        let mut waiting = vec![to];
        while let Some(block) = waiting.pop() {
            waiting.extend(self.predecessors[block as usize].iter().filter(|&&above| seen.insert(above)));
        }
        seen.contains(&from)
    }

    fn find_sites(&self, block: BlockId) -> Arc<[SiteId]> {
        let mut sites = BTreeSet::new();
        let mut seen = BTreeSet::from([block]);
        let mut waiting = vec![block];
        while let Some(block) = waiting.pop() {
            match self.block(block).starts {
                Some(site) => drop(sites.insert(site)),
                None => waiting
                    .extend(self.predecessors[block as usize].iter().filter(|&&above| seen.insert(above))),
            }
        }
        sites.into_iter().collect()
    }

    /// Every way from each block. The exit comes after the last block, and can be reached from all.
    fn ways(&self) -> Vec<Vec<(usize, Way)>> {
        let exit = self.blocks.len();
        let mut ways = vec![Vec::new(); exit];
        for (id, block) in (0..).zip(&self.blocks) {
            for (index, edge) in (0..).zip(&block.edges) {
                let way =
                    if block.test.is_some() { Way::Guarded(Guard::Test(id, index)) } else { Way::Plain };
                ways[id as usize].push((edge.to.map_or(exit, |to| to as usize), way));
            }
            for &handler in &block.handlers {
                ways[id as usize].push((handler as usize, Way::Guarded(Guard::Catch(handler))));
            }
        }
        // An endless loop is given an exit from its last block.
        let mut can_leave = vec![false; exit];
        let leaves = |block: &usize| ways[*block].iter().any(|&(to, _)| to == exit);
        let leaving: Vec<usize> = (0..exit).filter(leaves).collect();
        for start in leaving.iter().copied().chain((0..exit).rev()) {
            if can_leave[start] {
                continue;
            }
            if leaving.binary_search(&start).is_err() {
                ways[start].push((exit, Way::Plain));
            }
            let mut waiting = vec![start];
            while let Some(block) = waiting.pop() {
                if !std::mem::replace(&mut can_leave[block], true) {
                    waiting.extend(self.predecessors[block].iter().map(|&above| above as usize));
                }
            }
        }
        ways
    }

    /// Control dependence: a way guards the blocks that are sure to run after it, and not sure to without it.
    fn find_guards(&self) -> Vec<Vec<Guard>> {
        let exit = self.blocks.len();
        let ways = self.ways();
        let reversed =
            (0..).zip(&ways).flat_map(|(from, ways)| ways.iter().map(move |&(to, _)| (to as u32, from)));
        let dominators = simple_fast(&DiGraph::<(), ()>::from_edges(reversed), NodeIndex::new(exit));
        let sure_next = |block: usize| {
            dominators.immediate_dominator(NodeIndex::new(block)).map_or(exit, NodeIndex::index)
        };

        let mut guards = vec![BTreeSet::new(); exit];
        let mut heirs = vec![Vec::new(); exit];
        for (from, ways) in ways.iter().enumerate() {
            for &(to, way) in ways {
                let mut block = to;
                while block != sure_next(from) && block != exit {
                    match way {
                        Way::Guarded(guard) => drop(guards[block].insert(guard)),
                        Way::Plain => heirs[from].push(block),
                    }
                    block = sure_next(block);
                }
            }
        }
        let mut changed: Vec<usize> = (0..exit).rev().collect();
        while let Some(block) = changed.pop() {
            let passed_on = guards[block].clone();
            for &heir in &heirs[block] {
                if !passed_on.is_subset(&guards[heir]) {
                    guards[heir].extend(&passed_on);
                    changed.push(heir);
                }
            }
        }
        guards.into_iter().map(Vec::from_iter).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn graph(successors: &[Vec<Option<BlockId>>]) -> FlowGraph {
        let block = |next: &Vec<Option<BlockId>>| Block {
            test: (next.len() > 1).then(|| "test".into()),
            edges: next.iter().map(|&to| Edge { to, ..Edge::default() }).collect(),
            ..Block::default()
        };
        FlowGraph::new(successors.iter().map(block).collect()).unwrap()
    }

    /// Whether the exit can be reached from a block without passing another.
    fn can_avoid(successors: &[Vec<Option<BlockId>>], from: Option<BlockId>, avoided: BlockId) -> bool {
        let mut seen = BTreeSet::from([Some(avoided)]);
        let mut waiting = vec![from];
        while let Some(block) = waiting.pop() {
            if let (true, Some(block)) = (seen.insert(block), block) {
                waiting.extend(&successors[block as usize]);
            }
        }
        seen.contains(&None)
    }

    #[test]
    fn code_after_a_try_has_the_guards_of_the_try_and_its_handler_has_the_catch() {
        let mut blocks = graph(&[vec![Some(1), None], vec![Some(3)], vec![None], vec![None]]).blocks;
        blocks[1].handlers.push(2);
        let graph = FlowGraph::new(blocks).unwrap();
        assert_eq!(graph.guards(2), [Guard::Catch(2)]);
        assert_eq!(graph.guards(3), [Guard::Test(0, 0)]);
    }

    #[test]
    fn a_test_inside_an_endless_loop_guards_only_its_own_branch() {
        let graph = graph(&[vec![Some(1), Some(2)], vec![Some(2)], vec![Some(0)]]);
        assert_eq!(graph.guards(1), [Guard::Test(0, 0)]);
        assert_eq!(graph.guards(2), []);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn guards_are_those_of_the_definition(jumps in prop::collection::vec(prop::option::of(0..12u32), 1..12)) {
            let count = jumps.len() as u32;
            let block = |id: u32| (id < count).then_some(id);
            let successors: Vec<Vec<_>> =
                (0..).zip(&jumps).map(|(id, jump)| [id + 1].into_iter().chain(*jump).map(block).collect()).collect();
            let graph = graph(&successors);
            for guarded in 0..count {
                let mut expected = Vec::new();
                for (test, next) in (0..).zip(&successors) {
                    let is_avoidable = next.iter().any(|&to| can_avoid(&successors, to, guarded));
                    for (index, &to) in (0..).zip(next) {
                        if is_avoidable && !can_avoid(&successors, to, guarded) {
                            expected.push(Guard::Test(test, index));
                        }
                    }
                }
                prop_assert_eq!(graph.guards(guarded), expected);
            }
        }
    }
}
