//! Groups a function's blocks into its statements, and gives each statement its nodes.

use std::collections::{BTreeMap, BTreeSet};

use wavestep_dataflow::{BlockId, FlowGraph};
use wavestep_model::{Catalog, FunctionId};

use super::conditions::{self, Condition};
use super::statements::{Header, SourceLines, bare, is_one_statement};
use super::{NodeKind, NodeLine};

/// A block that is in no node has no words of its own in the source, as a jump has none.
pub struct FoundNodes<'a> {
    /// In the order of the source, after the start.
    pub nodes: Vec<FoundNode>,
    pub conditions: Vec<Condition>,
    pub source: SourceLines<'a>,
}

pub struct FoundNode {
    pub kind: NodeKind,
    pub line: NodeLine,
    pub blocks: Vec<BlockId>,
    /// In columns.
    pub indent: usize,
    pub is_switch: bool,
}

/// A line and a column. The column is 0 in a language whose steps are whole lines.
type Position = (u32, u32);

struct NodeFinder<'a, 'b> {
    graph: &'b FlowGraph,
    found: FoundNodes<'a>,
}

pub fn find<'a>(function: FunctionId, graph: &FlowGraph, catalog: &'a Catalog) -> FoundNodes<'a> {
    let source = SourceLines::new(catalog.source_of(function).text());
    let mut predecessors = vec![Vec::new(); graph.blocks().len()];
    for (id, block) in (0..).zip(graph.blocks()) {
        block.edges.iter().filter_map(|edge| edge.to).for_each(|to| predecessors[to as usize].push(id));
    }
    let mut statements: BTreeMap<Position, Vec<BlockId>> = BTreeMap::new();
    let mut unplaced = Vec::new();
    for (id, position) in (0..).zip(positions(graph, catalog, &source, &predecessors)) {
        position.map_or(&mut unplaced, |position| statements.entry(position).or_default()).push(id);
    }

    let declared = &catalog[function];
    let line = NodeLine { line: 0, text: declared.name.clone(), sites: Vec::new() };
    let start = FoundNode { kind: NodeKind::Start, line, blocks: Vec::new(), indent: 0, is_switch: false };
    let mut finder =
        NodeFinder { graph, found: FoundNodes { nodes: vec![start], conditions: Vec::new(), source } };
    for (&(line, column), blocks) in &statements {
        let next = statements.range((line, column.saturating_add(1))..=(line, u32::MAX)).next();
        let text = finder.found.source.text(
            line,
            column,
            next.map(|(position, _)| position.1).filter(|&end| end > 0),
        );
        let conditions = conditions::find(blocks, &text, graph, &predecessors);
        finder.add_statement((line, column), bare(&text), blocks, &conditions);
        finder.found.conditions.extend(conditions);
    }
    finder.add_tests(&unplaced, &[]);
    finder.found.nodes[1..].sort_by_key(|node| node.line.line);
    finder.found
}

/// Where each block's statement starts. There is none for a block that several statements lead to, with no step between.
fn positions(
    graph: &FlowGraph,
    catalog: &Catalog,
    source: &SourceLines,
    predecessors: &[Vec<BlockId>],
) -> Vec<Option<Position>> {
    let has_columns =
        graph.blocks().iter().filter_map(|block| block.starts).any(|site| catalog[site].column > 0);
    if !has_columns {
        let position = |line: u32| (line > 0).then(|| (source.first_line(line), 0));
        return graph.blocks().iter().map(|block| position(block.line)).collect();
    }
    let position = |block: BlockId| {
        let mut sites = BTreeSet::new();
        let mut seen = BTreeSet::from([block]);
        let mut waiting = vec![block];
        while let Some(block) = waiting.pop() {
            let above = &predecessors[block as usize];
            match graph.block(block).starts {
                Some(site) => drop(sites.insert((catalog[site].line, catalog[site].column))),
                None if above.is_empty() => return None,
                None => waiting.extend(above.iter().filter(|&&above| seen.insert(above))),
            }
        }
        if sites.len() == 1 { sites.first().copied() } else { None }
    };
    (0..graph.blocks().len() as BlockId).map(position).collect()
}

impl NodeFinder<'_, '_> {
    fn add_statement(
        &mut self,
        (line, column): Position,
        text: &str,
        blocks: &[BlockId],
        conditions: &[Condition],
    ) {
        if let Some(header) = Header::of(text) {
            if !self.add_header(line, &header, blocks, conditions) {
                self.add(NodeKind::Statements, line, text, blocks);
            }
            return;
        }
        let edges = blocks.iter().flat_map(|&block| &self.graph.block(block).edges);
        let targets: BTreeSet<_> =
            edges.map(|edge| edge.to).filter(|to| to.is_none_or(|to| !blocks.contains(&to))).collect();
        // A loop's condition, or a case of a `switch`, may be a step of its own.
        let whole_line = self.found.source.text(self.found.source.first_line(line), 0, None);
        let is_in_header =
            Header::of(bare(&whole_line)).is_some() || text.starts_with("when ") || text.starts_with('(');
        let is_condition = column > 0 && is_in_header;
        if targets.len() > 1 && (is_condition || text.is_empty()) {
            self.add_decisions(line, blocks, conditions);
        } else if whole_line.trim().is_empty() {
            self.add(NodeKind::Statements, line, &format!("line {line}"), blocks);
        } else if text.is_empty() {
            self.add_decisions(line, blocks, conditions);
        } else {
            self.add(NodeKind::Statements, line, text, blocks);
        }
    }

    /// Returns false, and adds nothing, if the blocks cannot be shared out among the statement's parts for sure.
    fn add_header(
        &mut self,
        line: u32,
        header: &Header,
        blocks: &[BlockId],
        conditions: &[Condition],
    ) -> bool {
        let tests: Vec<BlockId> =
            blocks.iter().copied().filter(|&block| self.graph.block(block).test.is_some()).collect();
        let [start, update] = header.start_and_update();
        let body = bare(header.body);
        if [start, update].iter().any(|part| has_choice(part)) || (tests.is_empty() && !body.is_empty()) {
            return false;
        }
        let mut deciding = tests.clone();
        if !body.is_empty() {
            let written = header.condition().unwrap_or_default();
            let operands = 1 + written.matches("&&").count() + written.matches("||").count();
            deciding = match conditions.first() {
                Some(first) if first.tests[0] == tests[0] && first.tests.len() == operands => {
                    first.blocks.clone()
                }
                _ => return false,
            };
            let is_endless = matches!(header.condition(), Some("" | "true"));
            if is_endless
                || header.is("switch")
                || header.text.contains('?')
                || !is_one_statement(header.body)
            {
                return false;
            }
        }

        let is_deciding = |block: &BlockId| {
            deciding.contains(block)
                || conditions.iter().any(|own| own.blocks.contains(block) && deciding.contains(&own.tests[0]))
        };
        let comes_first = |block: &BlockId| match deciding.first() {
            Some(&test) => self.is_always_before(*block, test),
            None => *block == blocks[0] && !start.is_empty(),
        };
        let (before, after): (Vec<BlockId>, Vec<BlockId>) =
            blocks.iter().copied().filter(|block| !is_deciding(block)).partition(comes_first);
        if let Some(&first) = before.first().filter(|_| !start.is_empty()) {
            self.add(NodeKind::Statements, line, start, &[first]);
        }
        if header.condition().is_some() {
            self.add_decisions(line, &deciding, conditions);
        } else if let Some(node) = self.add(NodeKind::Decision, line, header.text, &deciding) {
            node.is_switch = header.is("switch");
        }
        let rest: Vec<&str> = [body, update].into_iter().filter(|text| !text.is_empty()).collect();
        if !rest.is_empty() {
            self.add(NodeKind::Statements, line, &rest.join("; "), &after);
        }
        true
    }

    /// A decision for each test among some blocks, where a compound condition counts as one.
    fn add_decisions(&mut self, line: u32, blocks: &[BlockId], conditions: &[Condition]) {
        for condition in conditions.iter().filter(|condition| blocks.contains(&condition.tests[0])) {
            self.add(NodeKind::Decision, line, &condition.text, &condition.blocks);
        }
        self.add_tests(blocks, conditions);
    }

    /// A decision for each test that is in none of these conditions.
    fn add_tests(&mut self, blocks: &[BlockId], conditions: &[Condition]) {
        for &id in blocks.iter().filter(|block| conditions.iter().all(|known| !known.tests.contains(block))) {
            let block = self.graph.block(id);
            if block.test.is_some() || block.edges.len() > 1 {
                self.add(NodeKind::Decision, block.line, &conditions::operand_text(id, self.graph), &[id]);
            }
        }
    }

    /// There is no node without blocks.
    fn add(&mut self, kind: NodeKind, line: u32, text: &str, blocks: &[BlockId]) -> Option<&mut FoundNode> {
        let mut sites: BTreeSet<_> =
            blocks.iter().filter_map(|&block| self.graph.block(block).starts).collect();
        sites.extend(self.graph.sites(*blocks.first()?).iter());
        let earlier = self.found.nodes.iter().rev().take_while(|node| node.line.line == line);
        let is_body =
            kind == NodeKind::Statements && earlier.into_iter().any(|node| node.kind == NodeKind::Decision);
        self.found.nodes.push(FoundNode {
            kind,
            line: NodeLine { line, text: text.into(), sites: sites.into_iter().collect() },
            blocks: blocks.to_vec(),
            indent: self.found.source.indent(self.found.source.first_line(line)) + usize::from(is_body),
            is_switch: false,
        });
        self.found.nodes.last_mut()
    }

    /// Whether every way from the entry to a test passes a block.
    fn is_always_before(&self, block: BlockId, test: BlockId) -> bool {
        let mut seen = BTreeSet::from([block]);
        let mut waiting = vec![0];
        while let Some(next) = waiting.pop() {
            if seen.insert(next) {
                let reached = self.graph.block(next);
                waiting.extend(
                    reached.edges.iter().filter_map(|edge| edge.to).chain(reached.handlers.iter().copied()),
                );
            }
        }
        !seen.contains(&test)
    }
}

fn has_choice(text: &str) -> bool {
    [" ? ", "&&", "||"].iter().any(|operator| text.contains(operator))
}
