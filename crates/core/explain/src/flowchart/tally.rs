//! Adds up the paths of a function's steps: the edges of its chart, and the rows of its truth tables.

use std::collections::BTreeMap;

use serde::Serialize;
use wavestep_model::{SiteId, Step};

use super::paths::{Move, Path};
use super::{Exit, Flowchart};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Counts {
    /// One for each edge of the chart.
    pub edges: Vec<EdgeCount>,
    pub throws: Vec<ThrowCount>,
    /// One for each table of the chart.
    pub tables: Vec<TableCount>,
    pub first_steps: BTreeMap<SiteId, Step>,
    /// Why every count is only a lower bound, as a sentence.
    pub caveat: Option<String>,
    /// Whether more effort would count more.
    pub is_cut_short: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct EdgeCount {
    pub times: u64,
    /// The step in which it was first taken.
    pub first: Option<Step>,
    /// How many more steps may have taken it.
    pub unsure: u64,
}

/// The exceptions that went from one node to another, or out of the function.
#[derive(Clone, Debug, Serialize)]
pub struct ThrowCount {
    pub from: usize,
    pub to: Option<usize>,
    pub times: u64,
    pub first: Option<Step>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct TableCount {
    pub rows: Vec<TruthRow>,
    /// How many steps may have worked it out, and are in no row.
    pub unsure: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct TruthRow {
    /// None for an operand that did not run.
    pub values: Vec<Option<bool>>,
    pub result: bool,
    pub times: u64,
    pub first: Option<Step>,
}

/// The operands that have run, of the conditions that a call is in the middle of. One may span several steps.
pub type OpenRows = Vec<(usize, Vec<Option<bool>>)>;

pub struct Tally<'a> {
    chart: &'a Flowchart,
    pub counts: Counts,
    /// By block: the table that it is a test of, and which operand.
    operands: Vec<Option<(usize, usize)>>,
}

impl EdgeCount {
    pub(super) fn add(&mut self, step: Option<Step>) {
        self.times += 1;
        self.first = earliest(self.first, step);
    }
}

/// A step that calls ends after the steps of its callees.
fn earliest(known: Option<Step>, step: Option<Step>) -> Option<Step> {
    known.into_iter().chain(step).min()
}

impl<'a> Tally<'a> {
    pub fn new(chart: &'a Flowchart) -> Self {
        let mut operands = vec![None; chart.graph.blocks().len()];
        for (table, condition) in chart.conditions.iter().enumerate() {
            for (operand, &test) in condition.tests.iter().enumerate() {
                operands[test as usize] = Some((table, operand));
            }
        }
        let counts = Counts {
            edges: vec![EdgeCount::default(); chart.edges.len()],
            tables: vec![TableCount::default(); chart.tables.len()],
            ..Counts::default()
        };
        Self { chart, counts, operands }
    }

    pub fn add_path(&mut self, path: &Path, step: Option<Step>, open: &mut OpenRows) {
        for &one in &path.moves {
            match one {
                Move::Take(exit) => {
                    if let Some(&edge) = self.chart.edge_of.get(&exit) {
                        self.counts.edges[edge].add(step);
                    }
                    self.add_operand(exit, step, open);
                }
                Move::Throw(from, to) => {
                    open.clear();
                    let node_of = |block| self.chart.node_of[block as usize];
                    if let Some(from) = node_of(from) {
                        self.add_throw(from, to.and_then(node_of), step);
                    }
                }
            }
        }
    }

    fn add_throw(&mut self, from: usize, to: Option<usize>, first: Option<Step>) {
        match self.counts.throws.iter_mut().find(|known| (known.from, known.to) == (from, to)) {
            Some(known) => known.times += 1,
            None => self.counts.throws.push(ThrowCount { from, to, times: 1, first }),
        }
    }

    fn add_operand(&mut self, (block, index): Exit, step: Option<Step>, open: &mut OpenRows) {
        let Some((table, operand)) = self.operands[block as usize] else { return };
        let condition = &self.chart.conditions[table];
        if operand == 0 {
            open.retain(|row| row.0 != table);
            open.push((table, vec![None; condition.tests.len()]));
        }
        // Its earlier operands were in a step that is unsure, and is counted as that.
        let Some(place) = open.iter().position(|row| row.0 == table) else { return };
        let edge = &self.chart.graph.block(block).edges[index as usize];
        open[place].1[operand] = Some(edge.label == "true");
        if !condition.targets.contains(&edge.to) {
            return;
        }
        let values = open.swap_remove(place).1;
        let rows = &mut self.counts.tables[table].rows;
        match rows.iter_mut().find(|row| row.values == values) {
            Some(row) => {
                row.times += 1;
                row.first = earliest(row.first, step);
            }
            None => {
                rows.push(TruthRow { values, result: edge.to == condition.targets[0], times: 1, first: step })
            }
        }
    }

    /// What is known of a step that took one of these paths, or if there are none some of these exits.
    pub fn doubt_of(&self, paths: &[Path], exits: &[Exit]) -> PathDoubt {
        let exits_of = |path: &Path| -> Vec<Exit> {
            path.moves
                .iter()
                .filter_map(|one| if let Move::Take(exit) = one { Some(*exit) } else { None })
                .collect()
        };
        let edges_of = |exits: &[Exit]| -> Vec<usize> {
            exits.iter().filter_map(|exit| self.chart.edge_of.get(exit).copied()).collect()
        };
        let possible =
            if paths.is_empty() { exits.to_vec() } else { paths.iter().flat_map(exits_of).collect() };
        let mut edges = edges_of(&possible);
        edges.sort_unstable();
        edges.dedup();
        let of_each: Vec<Vec<usize>> = paths.iter().map(|path| edges_of(&exits_of(path))).collect();
        let is_sure = |edge: &usize| !paths.is_empty() && of_each.iter().all(|taken| taken.contains(edge));
        let (sure_edges, unsure_edges) = edges.into_iter().partition(is_sure);
        let mut tables: Vec<usize> =
            possible.iter().filter_map(|exit| Some(self.operands[exit.0 as usize]?.0)).collect();
        tables.sort_unstable();
        tables.dedup();
        PathDoubt { sure_edges, unsure_edges, tables }
    }

    pub fn add_doubt(&mut self, doubt: &PathDoubt, step: Option<Step>, open: &mut OpenRows) {
        doubt.sure_edges.iter().for_each(|&edge| self.counts.edges[edge].add(step));
        doubt.unsure_edges.iter().for_each(|&edge| self.counts.edges[edge].unsure += 1);
        doubt.tables.iter().for_each(|&table| self.counts.tables[table].unsure += 1);
        open.retain(|row| !doubt.tables.contains(&row.0));
    }

    /// Says why all the counts are lower bounds. The first reason is kept.
    pub fn add_caveat(&mut self, sentence: impl Into<String>) {
        self.counts.caveat.get_or_insert_with(|| sentence.into());
    }

    pub fn finish(mut self) -> Counts {
        for table in &mut self.counts.tables {
            table.rows.sort_by(|one, other| other.values.cmp(&one.values));
        }
        self.counts
    }
}

/// A step whose path is not known.
pub struct PathDoubt {
    /// It took these, whichever way it went.
    sure_edges: Vec<usize>,
    unsure_edges: Vec<usize>,
    tables: Vec<usize>,
}
