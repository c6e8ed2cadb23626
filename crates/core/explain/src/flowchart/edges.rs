//! Joins a chart's nodes, puts them in reading order, and makes one box of statements that always run together.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use wavestep_dataflow::{BlockId, FlowGraph};

use super::nodes::{FoundNode, FoundNodes};
use super::{ChartEdge, ChartNode, Exit, NodeKind};

pub struct Connected {
    pub nodes: Vec<ChartNode>,
    pub edges: Vec<ChartEdge>,
    pub node_of: Vec<Option<usize>>,
    pub edge_of: FxHashMap<Exit, usize>,
}

/// An edge between found nodes, with the exits that it stands for.
type Link = (ChartEdge, Vec<Exit>);

pub fn connect(found: &FoundNodes, graph: &FlowGraph) -> Connected {
    let mut owners = vec![None; graph.blocks().len()];
    for (index, node) in found.nodes.iter().enumerate() {
        node.blocks.iter().for_each(|&block| owners[block as usize] = Some(index));
    }
    let node_at = |block: Option<BlockId>| owners[first_owned(block, &owners, graph)? as usize];
    let mut links = vec![(ChartEdge { from: 0, to: node_at(Some(0)), label: String::new() }, Vec::new())];
    for index in 1..found.nodes.len() {
        links.extend(links_from(index, found, &owners, graph));
    }

    let handlers = graph.blocks().iter().flat_map(|block| &block.handlers);
    let catching: BTreeSet<usize> = handlers.filter_map(|&handler| node_at(Some(handler))).collect();
    let order = reading_order(&found.nodes, &links);
    // The indents of the decisions that the next node may be inside.
    let mut enclosing: Vec<usize> = Vec::new();
    let mut nodes: Vec<ChartNode> = Vec::new();
    let mut numbers = vec![0; found.nodes.len()];
    let mut before = 0;
    for index in order {
        let FoundNode { kind, line, indent, .. } = &found.nodes[index];
        enclosing.retain(|outer| outer < indent);
        let depth = enclosing.len();
        if *kind == NodeKind::Decision {
            enclosing.push(*indent);
        }
        let joining: Vec<usize> = (0..links.len())
            .filter(|&at| links[at].0.from == before || links[at].0.to == Some(index))
            .collect();
        match (nodes.last_mut(), &joining[..]) {
            (Some(last), &[only])
                if (links[only].0.from, links[only].0.to) == (before, Some(index))
                    && [last.kind, *kind] == [NodeKind::Statements; 2]
                    && last.depth == depth
                    && !catching.contains(&index) =>
            {
                last.lines.push(line.clone());
                links.remove(only);
            }
            _ => nodes.push(ChartNode { kind: *kind, lines: vec![line.clone()], depth }),
        }
        numbers[index] = nodes.len() - 1;
        before = index;
    }

    let mut edges = Vec::new();
    let mut edge_of = FxHashMap::default();
    for (edge, exits) in links {
        edge_of.extend(exits.into_iter().map(|exit| (exit, edges.len())));
        edges.push(ChartEdge { from: numbers[edge.from], to: edge.to.map(|to| numbers[to]), ..edge });
    }
    let node_of =
        (0..owners.len() as BlockId).map(|block| node_at(Some(block)).map(|node| numbers[node])).collect();
    Connected { nodes, edges, node_of, edge_of }
}

/// The first block from here on that is in a node. None if the function ends first.
fn first_owned(block: Option<BlockId>, owners: &[Option<usize>], graph: &FlowGraph) -> Option<BlockId> {
    let way = std::iter::successors(block, |&block| graph.block(block).edges.first()?.to);
    way.take(owners.len()).find(|&block| owners[block as usize].is_some())
}

fn links_from(from: usize, found: &FoundNodes, owners: &[Option<usize>], graph: &FlowGraph) -> Vec<Link> {
    let node = &found.nodes[from];
    let mut leaving = Vec::new();
    for &block in &node.blocks {
        for (index, edge) in (0..).zip(&graph.block(block).edges) {
            let target = first_owned(edge.to, owners, graph);
            let to = target.and_then(|target| owners[target as usize]);
            let loops = target.is_some_and(|target| target <= block && graph.block(target).starts.is_some());
            let stays = to == Some(from) && !loops;
            // An exception is drawn where it went, once it has been thrown.
            let throws = node.line.text.starts_with("throw ");
            if !stays && !throws {
                leaving.push(((block, index), to));
            }
        }
    }
    let is_only_way = node.kind != NodeKind::Decision && leaving.iter().all(|way| way.1 == leaving[0].1);
    let mut links: Vec<Link> = Vec::new();
    for (exit, to) in leaving {
        let label = if is_only_way { String::new() } else { label_of(exit, node, found, graph) };
        match links.iter_mut().find(|(known, _)| known.to == to && (known.label == label || node.is_switch)) {
            Some((known, exits)) => {
                if !known.label.split(", ").any(|case| case == label) && known.label != label {
                    known.label = format!("{}, {label}", known.label);
                }
                exits.push(exit);
            }
            None => links.push((ChartEdge { from, to, label }, vec![exit])),
        }
    }
    links
}

fn label_of((id, index): Exit, node: &FoundNode, found: &FoundNodes, graph: &FlowGraph) -> String {
    let block = graph.block(id);
    let edge = &block.edges[index as usize];
    if node.is_switch {
        // A compiler may switch on numbers of its own, as it does for text.
        let cases = edge.to.map(|to| found.source.cases_before(graph.block(to).line)).unwrap_or_default();
        return if cases.is_empty() { edge.label.to_string() } else { cases.join(", ") };
    }
    let condition = found.conditions.iter().find(|condition| condition.tests.contains(&id));
    match (condition, node.kind) {
        (Some(condition), NodeKind::Decision) if condition.text == node.line.text => {
            (edge.to == condition.targets[0]).to_string()
        }
        // A loop over a collection.
        (Some(_), NodeKind::Decision) => if edge.label == "true" { "next" } else { "done" }.into(),
        (Some(condition), _) => format!("{} is {}", condition.text, edge.to == condition.targets[0]),
        (None, _) => edge.label.to_string(),
    }
}

/// The order of the source, except that a loop's update comes after the loop's body.
fn reading_order(nodes: &[FoundNode], links: &[Link]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.kind == NodeKind::Statements) {
        let place = |wanted: usize| order.iter().position(|&other| other == wanted).unwrap_or_default();
        let own = place(index);
        let sources: Vec<usize> =
            links.iter().filter(|link| link.0.to == Some(index)).map(|link| place(link.0.from)).collect();
        if let Some(&last) = sources.iter().max()
            && sources.iter().all(|&source| source > own)
        {
            let body_rest =
                order[last + 1..].iter().take_while(|&&later| nodes[later].indent > node.indent).count();
            order.remove(own);
            order.insert(last + body_rest, index);
        }
    }
    order
}
