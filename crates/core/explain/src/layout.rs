//! Makes a tree of a slice. A cause goes under a parent that it flows into if it has one, and the tree is cut into
//! sections so that the nearest causes come first however deep the others go.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_dataflow::{FactKind, Flows};
use wavestep_expressions::{Describer, ExecutionPoint, Reader, Reads, ThreadDepth};
use wavestep_model::{Moment, Value};

use crate::dependences::{Link, Occurrence, Origin, operands};
use crate::slice::{NodeEdge, Slice, length};
use crate::{Cause, EarlierPass, Explanation, Limits, Operand, Reference, Relation, Result, Symptom};

/// How many lines of text the first section has. Each later one has twice as many as the one before.
const FIRST_SECTION: usize = 14;
/// A value is shown in about this many bytes.
const VALUE_ROOM: usize = 200;

/// A node's place in the tree.
struct Branch<'a> {
    node: usize,
    /// Its parent's index among the branches, and the edge from there.
    above: Option<(usize, &'a NodeEdge)>,
    distance: u32,
}

pub fn lay_out(slice: &Slice, flows: &mut Flows, limits: &Limits) -> Result<Explanation> {
    let branches = spanning_tree(slice);
    // A parent is never further than its child, and is found before it.
    let mut nearest_first: Vec<usize> = (0..branches.len()).collect();
    nearest_first.sort_by_key(|&index| branches[index].distance);
    let more = slice.is_cut_short || branches.len() > limits.causes;
    nearest_first.truncate(limits.causes);
    let order = in_sections(&nearest_first, &branches, slice);

    let ids: FxHashMap<usize, usize> =
        order.iter().enumerate().map(|(id, &(index, _))| (branches[index].node, id)).collect();
    let mut presenter = Presenter { flows, describer: Describer::default() };
    let mut causes = Vec::new();
    for (id, &(index, section)) in order.iter().enumerate() {
        let Branch { node, above, .. } = branches[index];
        let shown = above.map_or(&slice.nodes[0].nearest[0], |(_, edge)| &edge.cause);
        let mut cause = Cause { id, section, ..presenter.cause(shown)? };
        let own = &slice.nodes[node];
        cause.copy = own.is_copy;
        cause.passes = own.passes.len();
        cause.more_passes = own.has_more_passes;
        for other in own.nearest.iter().filter(|other| other.id().step != shown.id().step && cause.passes > 1)
        {
            let step = other.step().map(|step| step.number);
            cause.earlier.push(EarlierPass { step, value: presenter.value(&other.value, other.moment)? });
        }
        cause.earlier.sort_by_key(|pass| Reverse(pass.step));
        if let Some((parent, edge)) = above {
            cause.parent = Some(ids[&branches[parent].node]);
            cause.sure = edge.is_sure;
            (cause.relation, cause.role) = match edge.link {
                Link::Value => (Relation::Data, Some("value")),
                Link::Index => (Relation::Data, Some("index")),
                Link::Base | Link::Receiver => (Relation::Data, Some("base")),
                Link::Test | Link::Call => (Relation::Control, None),
            };
        }
        for edge in own.edges.iter().filter(|edge| edge.link <= Link::Index && edge.to != node) {
            if let Some(&other) = ids.get(&edge.to)
                && edge.from == shown.id()
                && branches[order[other].0].above.is_none_or(|(parent, _)| parent != index)
            {
                let value = presenter.value(&edge.cause.value, edge.cause.moment)?;
                cause.also.push(Reference { id: other, path: edge.cause.text.to_string(), value });
            }
        }
        causes.push(cause);
    }
    Ok(Explanation { summary: None, causes, more })
}

/// Each node once, on its shortest way among those with the fewest links that are not values.
fn spanning_tree(slice: &Slice) -> Vec<Branch<'_>> {
    let mut branches: Vec<Branch> = Vec::new();
    let mut placed = vec![false; slice.nodes.len()];
    // A call's own line needs no entry, where an argument or the use of its result has one.
    let lines: FxHashSet<_> = slice
        .nodes
        .iter()
        .filter(|node| node.nearest[0].fact().is_some())
        .filter_map(|node| node.place)
        .collect();
    let mut candidates = vec![Some(Branch { node: 0, above: None, distance: 0 })];
    let mut order = BinaryHeap::from([Reverse((0, 0, 0))]);
    while let Some(Reverse((detours, distance, index))) = order.pop() {
        let Some(branch) = candidates[index].take() else { continue };
        if std::mem::replace(&mut placed[branch.node], true) {
            continue;
        }
        let node = &slice.nodes[branch.node];
        let parent = match branch.above {
            Some((parent, edge))
                if edge.link == Link::Call && node.place.is_some_and(|place| lines.contains(&place)) =>
            {
                parent
            }
            _ => {
                branches.push(branch);
                branches.len() - 1
            }
        };
        for edge in node.edges.iter().filter(|edge| !placed[edge.to]) {
            // A chain of copies is one line, so what it ends in is as near as its start.
            let is_passed_on = node.is_copy && edge.link == Link::Value && parent > 0;
            let distance = distance
                + if is_passed_on { 0 } else { length(edge.link, &slice.nodes[edge.to], edge.is_sure) };
            order.push(Reverse((detours + u32::from(edge.link != Link::Value), distance, candidates.len())));
            candidates.push(Some(Branch { node: edge.to, above: Some((parent, edge)), distance }));
        }
    }
    branches
}

/// The branches in the order in which they are shown, each with its section.
fn in_sections(nearest_first: &[usize], branches: &[Branch], slice: &Slice) -> Vec<(usize, usize)> {
    let takes_line = |index: &&usize| !slice.nodes[branches[**index].node].is_copy;
    let mut order: Vec<(usize, usize)> = Vec::new();
    let mut rest = nearest_first;
    let mut section = 0;
    while !rest.is_empty() {
        let lines = FIRST_SECTION << section.min(16);
        let mut with_lines = (1..).zip(rest).filter(|(_, index)| takes_line(index));
        let mut end = with_lines.nth(lines - 1).map_or(rest.len(), |(count, _)| count);
        // A few left over join the section.
        if rest[end..].iter().filter(takes_line).count() <= lines / 2 {
            end = rest.len();
        }
        // Copies that are as near as the last cause may lead to it or from it.
        while rest.get(end).is_some_and(|&next| branches[next].distance == branches[rest[end - 1]].distance)
            && end < 4 * lines
        {
            end += 1;
        }
        let (members, later) = rest.split_at(end);
        let mut children: FxHashMap<Option<usize>, Vec<usize>> = FxHashMap::default();
        for &index in members {
            children.entry(branches[index].above.map(|above| above.0)).or_default().push(index);
        }
        for siblings in children.values_mut() {
            siblings.sort_by_key(|&index| (branches[index].above.map(|above| above.1.link), index));
        }
        // Each group of siblings that has not been reached starts a tree.
        for &index in members {
            let mut waiting =
                children.remove(&branches[index].above.map(|above| above.0)).unwrap_or_default();
            waiting.reverse();
            while let Some(next) = waiting.pop() {
                order.push((next, section));
                waiting.extend(children.remove(&Some(next)).into_iter().flatten().rev());
            }
        }
        rest = later;
        section += 1;
    }
    order
}

struct Presenter<'a> {
    flows: &'a mut Flows,
    describer: Describer,
}

impl Presenter<'_> {
    fn cause(&mut self, occurrence: &Occurrence) -> Result<Cause> {
        let replay = self.flows.cursors.at(occurrence.id().step)?;
        let at = ThreadDepth::acting(&replay).outside_library(&replay);
        let frame = replay.frame(at.thread, at.depth).map(|view| *view.frame);
        let mut cause = Cause::at(ExecutionPoint::of_cause(&replay), occurrence.text.to_string());
        cause.moment =
            frame.filter(|frame| frame.step().is_some()).map_or(replay.moment(), |frame| frame.stepped);
        let source = frame.map(|frame| replay.catalog().source_of(frame.function));
        cause.source =
            source.zip(cause.point.line).and_then(|(source, line)| Some(source.line(line)?.trim().into()));
        cause.value = self.value(&occurrence.value, occurrence.moment)?;
        cause.note = occurrence.note.as_ref().map(ToString::to_string);
        if let Origin::Fact(flow, index) = &occurrence.origin {
            cause.symptom = Some(Symptom::of_fact(flow.id(*index), occurrence));
            if let FactKind::Test(_) = flow.facts[*index].kind {
                for operand in operands(self.flows, flow, *index)? {
                    let fact = &flow.facts[operand];
                    let value = self.value(&fact.value, fact.moment)?;
                    cause.operands.push(Operand { text: fact.text.to_string(), value });
                }
            }
        }
        Ok(cause)
    }

    fn value(&mut self, value: &Value, moment: Moment) -> Result<Option<String>> {
        match value {
            Value::Absent | Value::Unknown => Ok(None),
            Value::Object(_) => {
                let mut replay = self.flows.cursors.at(moment)?;
                let mut reads = Reads::default();
                let mut reader = Reader::new(&mut replay, &mut reads);
                if reader.is_unknown(value)? {
                    return Ok(None);
                }
                Ok(Some(self.describer.show(&mut reader, value, VALUE_ROOM)?))
            }
            _ => Ok(Some(wavestep_expressions::format_plain(value, &self.flows.trace.catalog().dialect))),
        }
    }
}
