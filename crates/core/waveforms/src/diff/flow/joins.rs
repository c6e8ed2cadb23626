//! Where two paths that have parted are sure to meet again: the post-dominators of the steps that either run took.
//! It needs only steps, so it serves every language, and a function that has been edited.

use std::rc::Rc;

use petgraph::algo::dominators::simple_fast;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_model::{FunctionId, SiteId};

use super::statements::{FunctionPair, Statement};
use super::track::{Move, Route, Track};
use crate::Result;

/// From one step of a call to its next. None is the call's start, or its end.
type Transition = (Option<SiteId>, Option<SiteId>);

/// The nodes of a graph are these two, then the paired statements, and then each side's other sites.
const EXIT: u32 = 0;
const ENTRY: u32 = 1;
const FIRST_STATEMENT: u32 = 2;

pub struct Joins {
    transitions: [FxHashMap<FunctionId, Vec<Transition>>; 2],
    /// For each pair of functions, the join of the entry and then of each statement.
    known: FxHashMap<[FunctionId; 2], Rc<[Option<Statement>]>>,
}

impl Joins {
    pub fn new(routes: &[Route; 2]) -> Result<Self> {
        Ok(Self {
            transitions: [transitions(&routes[0])?, transitions(&routes[1])?],
            known: FxHashMap::default(),
        })
    }

    /// The first statement that comes on every way from this one, or from the function's start. None is its end.
    pub fn after(&mut self, pair: &FunctionPair, statement: Option<Statement>) -> Option<Statement> {
        let joins = self.known.entry(pair.functions).or_insert_with(|| {
            let taken = [0, 1].map(|side| self.transitions[side].get(&pair.functions[side]));
            find_joins(graph_of(pair, taken.map(|taken| taken.map_or(&[][..], Vec::as_slice))), pair.count())
        });
        joins[statement.map_or(0, |statement| statement as usize + 1)]
    }
}

fn transitions(route: &Route) -> Result<FxHashMap<FunctionId, Vec<Transition>>> {
    let mut track = Track::new(route)?;
    let mut seen = FxHashSet::default();
    let mut by_function = FxHashMap::<FunctionId, Vec<Transition>>::default();
    let mut frames: Vec<(FunctionId, Option<SiteId>)> = Vec::new();
    loop {
        let next = match track.take()?.kind {
            Move::Call(function) => {
                frames.push((function, None));
                continue;
            }
            Move::Step(step) => Some(step.site),
            Move::Return | Move::Unwind => None,
            // The calls that are open end with the program.
            Move::Exit if !frames.is_empty() => None,
            Move::Exit | Move::Lost => return Ok(by_function),
        };
        let Some((function, site)) = frames.last_mut() else { continue };
        let transition = (std::mem::replace(site, next), next);
        if seen.insert((*function, transition)) {
            by_function.entry(*function).or_default().push(transition);
        }
        if next.is_none() {
            frames.pop();
        }
    }
}

fn graph_of(pair: &FunctionPair, taken: [&[Transition]; 2]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    for _ in 0..FIRST_STATEMENT as usize + pair.count() {
        graph.add_node(());
    }
    for (side, taken) in taken.into_iter().enumerate() {
        let mut unpaired = FxHashMap::default();
        for &(from, to) in taken {
            let mut node = |site: SiteId| match pair.statement(side, site) {
                Some(statement) => NodeIndex::from(FIRST_STATEMENT + statement),
                None => *unpaired.entry(site).or_insert_with(|| graph.add_node(())),
            };
            let from = from.map_or(ENTRY.into(), &mut node);
            let to = to.map_or(EXIT.into(), &mut node);
            graph.add_edge(from, to, ());
        }
    }
    graph
}

fn find_joins(mut graph: DiGraph<(), ()>, statements: usize) -> Rc<[Option<Statement>]> {
    end_open_loops(&mut graph);
    graph.reverse();
    let dominators = simple_fast(&graph, EXIT.into());
    let as_statement = |node: NodeIndex| {
        (node.index() as u32).checked_sub(FIRST_STATEMENT).filter(|&number| (number as usize) < statements)
    };
    let join = |node: u32| dominators.strict_dominators(node.into())?.find_map(as_statement);
    (ENTRY..FIRST_STATEMENT + statements as u32).map(join).collect()
}

/// A loop that was never seen to end is taken to end at its first statement.
fn end_open_loops(graph: &mut DiGraph<(), ()>) {
    let mut can_leave = vec![false; graph.node_count()];
    can_leave[EXIT as usize] = true;
    // Each component comes after those that it leads to.
    for component in kosaraju_scc(&*graph) {
        let Some(&first) = component.iter().min() else { continue };
        let mut leaves = component.iter().any(|&node| graph.neighbors(node).any(|to| can_leave[to.index()]));
        if !leaves && (component.len() > 1 || graph.contains_edge(first, first)) {
            graph.add_edge(first, EXIT.into(), ());
            leaves = true;
        }
        for node in component {
            can_leave[node.index()] |= leaves;
        }
    }
}

#[test]
fn a_branch_joins_inside_a_loop_that_was_cut_short() {
    // 2 is a loop's test, 3 an `if`, 4 its body and 5 what follows. The recording ends at 6, in another branch of 3.
    let graph = DiGraph::from_edges([(ENTRY, 2), (2, 3), (3, 4), (4, 5), (3, 5), (5, 2), (3, 6)]);
    assert_eq!(find_joins(graph, 5)[..], [Some(0), None, Some(3), Some(3), Some(0), None]);
}
