//! Which way one step went through its function's blocks. Mostly the site of the next step leaves only one.

use std::collections::BTreeSet;

use wavestep_dataflow::{BlockId, Fact, FactKind, FlowGraph};
use wavestep_model::SiteId;

use super::Exit;

/// A search for a step's paths visits no more blocks than this.
const MOST_VISITS: usize = 4000;

/// How a step ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StepEnd {
    Next(SiteId),
    Return,
    /// An exception takes its frame off the stack.
    Unwind,
    /// The recording ends first.
    Unfinished,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub moves: Vec<Move>,
    /// Where the next step starts.
    pub end: Option<BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Take(Exit),
    /// An exception went from this block to a handler, or out of the function.
    Throw(BlockId, Option<BlockId>),
}

/// What a step may have done.
pub struct Candidates {
    /// Those with no exception. None if there are too many to list.
    pub paths: Option<Vec<Path>>,
    /// Every exit that it could take, however it ends.
    pub exits: Vec<Exit>,
    pub has_test: bool,
}

/// `starts` are the blocks at which it may have begun.
pub fn candidates(starts: &[BlockId], end: StepEnd, graph: &FlowGraph) -> Candidates {
    let mut blocks: BTreeSet<BlockId> = starts.iter().copied().collect();
    let mut waiting = starts.to_vec();
    let mut exits = Vec::new();
    while let Some(block) = waiting.pop() {
        for (index, edge) in (0..).zip(&graph.block(block).edges) {
            exits.push((block, index));
            waiting.extend(edge.to.filter(|&to| graph.block(to).starts.is_none() && blocks.insert(to)));
        }
    }
    let has_test = blocks.iter().any(|&block| graph.block(block).edges.len() > 1);
    Candidates { paths: paths(starts, end, graph), exits, has_test }
}

fn paths(starts: &[BlockId], end: StepEnd, graph: &FlowGraph) -> Option<Vec<Path>> {
    let mut found = Vec::new();
    let mut waiting: Vec<(BlockId, Vec<Move>)> = starts.iter().map(|&start| (start, Vec::new())).collect();
    let mut visits = 0;
    while let Some((block, moves)) = waiting.pop() {
        for (index, edge) in (0..).zip(&graph.block(block).edges) {
            visits += 1;
            if visits > MOST_VISITS {
                return None;
            }
            let moves = [&moves[..], &[Move::Take((block, index))]].concat();
            match edge.to {
                Some(to) if graph.block(to).starts.is_none() => waiting.push((to, moves)),
                to if ends_as(to, end, graph) => found.push(Path { moves, end: to }),
                _ => {}
            }
        }
    }
    Some(found)
}

fn ends_as(to: Option<BlockId>, end: StepEnd, graph: &FlowGraph) -> bool {
    to.and_then(|to| graph.block(to).starts).map_or(StepEnd::Return, StepEnd::Next) == end
}

/// A step as far as it has got.
#[derive(Clone)]
struct Walk<'a> {
    graph: &'a FlowGraph,
    moves: Vec<Move>,
    /// None once it has left the function.
    at: Option<BlockId>,
    is_over: bool,
}

/// The path that a step's facts describe. None if they are not sure, or do not lead from `start` to `end`.
pub fn walk(
    start: BlockId,
    facts: &[Fact],
    end: StepEnd,
    has_caught: bool,
    graph: &FlowGraph,
) -> Option<Path> {
    let mut walk = Walk { graph, moves: Vec::new(), at: Some(start), is_over: false };
    let mut lacks_catch = has_caught;
    let mut last_fact = start;
    for fact in facts {
        match fact.kind {
            FactKind::Test(edge) => {
                walk = walk.on_to(fact.block).filter(|_| fact.is_sure)?;
                walk.take(edge)?;
            }
            FactKind::Catch if walk.at == Some(fact.block) => lacks_catch = false,
            FactKind::Catch => {
                walk.throw(last_fact, Some(fact.block));
                lacks_catch = false;
            }
            _ => walk = walk.on_to(fact.block).unwrap_or(walk),
        }
        last_fact = fact.block;
    }
    let walk = match end {
        StepEnd::Unfinished => walk,
        StepEnd::Unwind => walk.thrown(last_fact, None),
        _ => {
            let plain = walk.clone().finished(end);
            let caught = || {
                let handlers: BTreeSet<BlockId> =
                    graph.blocks().iter().flat_map(|block| block.handlers.clone()).collect();
                let mut ways = handlers
                    .into_iter()
                    .filter_map(|to| walk.clone().thrown(last_fact, Some(to)).finished(end));
                ways.next()
            };
            if lacks_catch { caught().or(plain) } else { plain.or_else(caught) }?
        }
    };
    Some(Path { end: walk.at, moves: walk.moves })
}

impl Walk<'_> {
    fn take(&mut self, edge: u32) -> Option<()> {
        let block = self.at.filter(|_| !self.is_over)?;
        self.moves.push(Move::Take((block, edge)));
        self.arrive(self.graph.block(block).edges.get(edge as usize)?.to);
        Some(())
    }

    fn arrive(&mut self, block: Option<BlockId>) {
        self.at = block;
        self.is_over = block.is_none_or(|block| self.graph.block(block).starts.is_some());
    }

    fn go_straight(&mut self) -> Option<()> {
        let is_straight = self.graph.block(self.at?).edges.len() == 1 && self.moves.len() < MOST_VISITS;
        if is_straight { self.take(0) } else { None }
    }

    fn on_to(&self, block: BlockId) -> Option<Self> {
        let mut walk = self.clone();
        while walk.at != Some(block) {
            walk.go_straight()?;
        }
        (!walk.is_over).then_some(walk)
    }

    fn finished(mut self, end: StepEnd) -> Option<Self> {
        while !self.is_over {
            self.go_straight()?;
        }
        ends_as(self.at, end, self.graph).then_some(self)
    }

    fn throw(&mut self, last_fact: BlockId, handler: Option<BlockId>) {
        let from = self.at.filter(|_| !self.is_over).unwrap_or(last_fact);
        self.moves.push(Move::Throw(from, handler));
        self.arrive(handler);
    }

    fn thrown(mut self, last_fact: BlockId, handler: Option<BlockId>) -> Self {
        self.throw(last_fact, handler);
        self
    }
}
