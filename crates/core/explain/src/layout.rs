//! Words a slice's tree as the causes that front ends show.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use wavestep_dataflow::{FactKind, Flows};
use wavestep_expressions::{Describer, ExecutionPoint, Reader, Reads, ThreadDepth};
use wavestep_model::{Moment, Value};

use crate::deferred::deferred_nodes;
use crate::dependences::{Link, Occurrence, Origin, operands};
use crate::slice::Slice;
use crate::tree::{Branch, in_sections, nearest_first, spanning_tree};
use crate::{Cause, EarlierPass, Explanation, Limits, Operand, Reference, Relation, Result, Symptom};

/// A value is shown in about this many bytes.
const VALUE_ROOM: usize = 200;

pub fn lay_out(slice: &Slice, flows: &mut Flows, limits: &Limits) -> Result<Explanation> {
    let catalog = flows.trace.catalog().clone();
    let is_deferred =
        if limits.is_one_hop { vec![false; slice.nodes.len()] } else { deferred_nodes(slice, &catalog) };
    let branches = spanning_tree(slice, &is_deferred);
    let mut nearest_first = nearest_first(&branches);
    let more = slice.is_cut_short || branches.len() > limits.causes;
    nearest_first.truncate(limits.causes);
    let order = in_sections(&nearest_first, &branches, slice);

    let ids: FxHashMap<usize, usize> =
        order.iter().enumerate().map(|(id, &(index, _))| (branches[index].node, id)).collect();
    let mut presenter = Presenter { flows, describer: Describer::default() };
    let mut causes = Vec::new();
    for (id, &(index, section)) in order.iter().enumerate() {
        let Branch { node, above, .. } = branches[index];
        let shown = above.map_or(&slice.nodes[0].nearest[0], |stem| &stem.edge.cause);
        let mut cause = Cause { id, section, ..presenter.cause(shown)? };
        let own = &slice.nodes[node];
        cause.copy = own.is_copy;
        cause.passes = own.passes.len();
        cause.more_passes = own.has_more_passes;
        // A collection's change is read as a whole in one place, and as its element in another.
        let is_like = |other: &&Occurrence| other.text.ends_with(']') == shown.text.ends_with(']');
        for other in own
            .nearest
            .iter()
            .filter(|other| other.id().step != shown.id().step && cause.passes > 1)
            .filter(is_like)
        {
            let step = other.step().map(|step| step.number);
            cause.earlier.push(EarlierPass { step, value: presenter.value(&other.value, other.moment)? });
        }
        cause.earlier.sort_by_key(|pass| Reverse(pass.step));
        if let Some(stem) = above {
            cause.parent = Some(ids[&branches[stem.parent].node]);
            cause.sure = stem.is_sure;
            let through = stem.through.and_then(|node| slice.nodes[node].place);
            cause.through =
                through.map(|(site, _)| catalog.source_of(catalog[site].function).file_name().into());
            (cause.relation, cause.role) = match stem.link {
                Link::Value => (Relation::Data, Some("value")),
                Link::Index => (Relation::Data, Some("index")),
                Link::Base | Link::Receiver => (Relation::Data, Some("base")),
                Link::Test | Link::Call => (Relation::Control, None),
            };
        }
        for edge in own.edges.iter().filter(|edge| edge.link <= Link::Index && edge.to != node) {
            if let Some(&other) = ids.get(&edge.to)
                && edge.from == shown.id()
                && branches[order[other].0].above.is_none_or(|stem| stem.parent != index)
                && cause.also.iter().all(|known| known.path != edge.cause.text.as_str())
            {
                let value = presenter.value(&edge.cause.value, edge.cause.moment)?;
                cause.also.push(Reference { id: other, path: edge.cause.text.to_string(), value });
            }
        }
        causes.push(cause);
    }
    Ok(Explanation { summary: None, causes, more })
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
            cause.given = Some(flow.facts[*index].moment);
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
