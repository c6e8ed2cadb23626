//! A function as a flowchart of its statements and conditions, with how often each edge was taken and which values
//! the operands of each condition had.
//!
//! `statements` and `operands` read the source, `conditions` puts operands back together, and `nodes` and `edges` make the chart.
//! `counts` plays the recording, `paths` tells which way each step went, and `tally` adds them up.
//! Invariant: a count is exact, or it is a
//! lower bound and says so.

mod conditions;
mod counts;
mod edges;
mod nodes;
mod operands;
mod paths;
mod statements;
mod tally;

use std::sync::Arc;

pub use counts::CountScope;
use rustc_hash::FxHashMap;
use serde::Serialize;
pub use tally::Counts;
use wavestep_dataflow::{BlockId, FlowGraph, Flows};
use wavestep_model::{FunctionId, SiteId};

use self::conditions::Condition;
use crate::{Error, Result};

/// Nobody could read the chart of a larger function.
const MOST_BLOCKS: usize = 3000;

#[derive(Serialize)]
pub struct Flowchart {
    /// In the order in which they are read. The first is the start.
    pub nodes: Vec<ChartNode>,
    /// The first leaves the start.
    pub edges: Vec<ChartEdge>,
    pub tables: Vec<TruthTable>,
    #[serde(skip)]
    function: FunctionId,
    #[serde(skip)]
    graph: Arc<FlowGraph>,
    /// The node that each block is in. A block that the source has no words for has the node that it leads to.
    #[serde(skip)]
    node_of: Vec<Option<usize>>,
    /// The edge that each exit is drawn as. One that stays inside its node has none.
    #[serde(skip)]
    edge_of: FxHashMap<Exit, usize>,
    /// One for each table.
    #[serde(skip)]
    conditions: Vec<Condition>,
}

/// A block's edge, by its index.
type Exit = (BlockId, u32);

#[derive(Clone, Debug, Serialize)]
pub struct ChartNode {
    pub kind: NodeKind,
    pub lines: Vec<NodeLine>,
    /// How many decisions the source has it inside.
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    Start,
    Statements,
    Decision,
}

#[derive(Clone, Debug, Serialize)]
pub struct NodeLine {
    /// 0 for the start.
    pub line: u32,
    pub text: String,
    /// Those of the steps in which it runs.
    pub sites: Vec<SiteId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct ChartEdge {
    pub from: usize,
    /// None if it leaves the function.
    pub to: Option<usize>,
    /// `true`, `case 3`. Empty for the only way on.
    pub label: String,
}

/// The heading of a condition's table. Its rows are in [`Counts`].
#[derive(Clone, Debug, Serialize)]
pub struct TruthTable {
    pub line: u32,
    pub text: String,
    /// In the order in which they run.
    pub operands: Vec<String>,
}

impl Flowchart {
    pub fn of(function: FunctionId, flows: &mut Flows) -> Result<Self> {
        let catalog = flows.trace.catalog().clone();
        let Some(declared) = catalog.functions().get(function.index()) else {
            return Err(Error::Refused("there is no such function".into()));
        };
        let Some(graph) = flows.graph(function) else {
            return Err(Error::Refused(format!(
                "this recording does not tell how {} branches",
                declared.name
            )));
        };
        if graph.blocks().len() > MOST_BLOCKS {
            return Err(Error::Refused(format!("{} is too large to draw", declared.name)));
        }
        let found = nodes::find(function, &graph, &catalog);
        let edges::Connected { nodes, edges, node_of, edge_of } = edges::connect(&found, &graph);

        // A decision's edges tell all that there is to know of a single operand.
        let mut conditions = found.conditions;
        conditions.retain(|condition| {
            let node = node_of[condition.tests[0] as usize];
            condition.tests.len() > 1 || node.is_some_and(|node| nodes[node].kind != NodeKind::Decision)
        });
        let table = |condition: &Condition| TruthTable {
            line: graph.block(condition.tests[0]).line,
            text: condition.text.clone(),
            operands: condition.operands.clone(),
        };
        let tables = conditions.iter().map(table).collect();
        Ok(Self { nodes, edges, tables, function, graph, node_of, edge_of, conditions })
    }
}
