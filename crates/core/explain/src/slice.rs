//! Follows dependences back from a symptom, nearest first. The passes of a loop become one node.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_dataflow::{Fact, FactId, Flows, StepInfo};
use wavestep_model::{ArcStr, Moment, SiteId, Value};

use crate::contexts::{ContextId, Contexts};
use crate::dependences::{Dependence, Dependences, Link, Occurrence, Origin};
use crate::hidden_library::is_hidden;
use crate::{Error, Limits, Result};

/// What an explanation may cost, in the unit of `Flows::cost`, for each cause that it may list.
const COST_PER_CAUSE: u64 = 600;
const LEAST_COST: u64 = 300_000;
/// A node's passes are followed one by one up to this many. Then it skips to its first.
const MOST_PASSES: usize = 5000;
/// Once most of the cost is spent, up to this many.
const FEW_PASSES: usize = 4;
const EARLIER_PASSES: usize = 4;

/// A statement's part in the symptom.
pub struct Node {
    /// Its site and context, as it is shown.
    pub place: Option<(SiteId, ContextId)>,
    pub is_copy: bool,
    /// The moments of its steps.
    pub passes: FxHashSet<Moment>,
    pub has_more_passes: bool,
    /// The first few to be found, which are the nearest.
    pub nearest: Vec<Occurrence>,
    pub edges: Vec<NodeEdge>,
}

pub struct NodeEdge {
    /// The pass that it was found in.
    pub from: FactId,
    pub to: usize,
    pub link: Link,
    pub cause: Occurrence,
    pub is_sure: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum NodeKey {
    Fact(ContextId, u32),
    /// A step that made a call, or that stands for what a hidden library did.
    Step(ContextId, SiteId, bool),
    /// Nothing is folded into it.
    Single(FactId),
    End(Option<SiteId>, ArcStr, Option<ArcStr>),
}

/// The symptom is node 0.
#[derive(Default)]
pub struct Slice {
    pub nodes: Vec<Node>,
    pub is_cut_short: bool,
    is_one_hop: bool,
    keys: FxHashMap<NodeKey, usize>,
    contexts: Contexts,
    /// The node of each occurrence that has been met.
    met: FxHashMap<FactId, usize>,
    /// By distance from the symptom, and then by index in `waiting`.
    order: BinaryHeap<Reverse<(u32, usize)>>,
    waiting: Vec<Option<Waiting>>,
    /// The frames in which a node has skipped to its first pass.
    skipped: FxHashSet<(usize, Moment)>,
}

struct Waiting {
    occurrence: Occurrence,
    node: usize,
    /// False if passes were skipped on the way to it.
    is_sure: bool,
    inside: Option<Inside>,
}

/// How an occurrence that is part of another's node is reached from that one.
#[derive(Clone, Copy)]
struct Inside {
    of: FactId,
    /// The weakest on the way.
    link: Link,
}

/// How far a link leads from the symptom.
pub fn length(link: Link, is_sure: bool) -> u32 {
    let own = match link {
        Link::Value => 10,
        Link::Index | Link::Test => 16,
        Link::Call => 24,
        Link::Base => 32,
        Link::Receiver => 64,
    };
    if is_sure { own } else { own + 8 }
}

impl Slice {
    pub fn of(symptom: Occurrence, dependences: &mut Dependences, limits: &Limits) -> Result<Self> {
        let mut slice = Self { is_one_hop: limits.is_one_hop, ..Self::default() };
        let start = dependences.flows.cost();
        let budget = (limits.causes as u64).saturating_mul(COST_PER_CAUSE).max(LEAST_COST);
        dependences.most_cost = start.saturating_add(budget);
        let root = slice.node_of(&symptom, None, dependences)?;
        slice.wait(0, Waiting { occurrence: symptom, node: root, is_sure: true, inside: None });
        while let Some(Reverse((distance, index))) = slice.order.pop() {
            if limits.interrupt.is_raised() {
                return Err(Error::Interrupted);
            }
            let Some(next) = slice.waiting[index].take() else { continue };
            if limits.is_one_hop && index > 0 && next.inside.is_none() {
                continue;
            }
            let spent = dependences.flows.cost() - start;
            let most_passes = if spent > budget / 4 * 3 { FEW_PASSES } else { MOST_PASSES };
            let node = &mut slice.nodes[next.node];
            if spent > budget || slice.keys.len() > limits.causes.saturating_mul(4) {
                node.has_more_passes |= node.passes.len() > 1;
                slice.is_cut_short = true;
            } else if node.passes.len() > most_passes && !node.edges.is_empty() {
                node.has_more_passes = true;
                slice.is_cut_short = true;
                slice.skip_to_first_pass(next, distance, dependences)?;
            } else {
                slice.expand(&next, distance, dependences)?;
            }
        }
        slice.is_cut_short |= dependences.contents.is_cut_short;
        Ok(slice)
    }

    fn expand(&mut self, parent: &Waiting, distance: u32, dependences: &mut Dependences) -> Result<()> {
        let from = parent.inside.unwrap_or(Inside { of: parent.occurrence.id(), link: Link::Value });
        for Dependence { link, cause, is_sure } in dependences.of(&parent.occurrence)? {
            let is_sure = is_sure && parent.is_sure;
            // Several chains may end at one event.
            let known = cause.step().and_then(|_| self.met.get(&cause.id()).copied());
            let is_control = matches!(link, Link::Test | Link::Call);
            let link = if is_control { link } else { link.max(from.link) };
            if known.is_none() && self.is_inside(&cause, &parent.occurrence, dependences.flows)? {
                // What a library's own test read is data to the statement.
                let inside = if is_control { from } else { Inside { link, ..from } };
                if inside.link == Link::Value {
                    self.nodes[parent.node].is_copy &= cause.fact().is_none_or(|fact| fact.is_copy);
                }
                self.met.insert(cause.id(), parent.node);
                let inside = Some(inside);
                self.wait(distance + 1, Waiting { occurrence: cause, node: parent.node, is_sure, inside });
                continue;
            }
            let to = known.map_or_else(|| self.node_of(&cause, Some(link), dependences), Ok)?;
            if known.is_none() {
                let is_passed_on = self.nodes[parent.node].is_copy && link == Link::Value;
                let further = distance + if is_passed_on { 1 } else { length(link, is_sure) };
                // A doubt inside a node is that of the edge from it, and goes no further.
                let is_sure = parent.is_sure || parent.inside.is_some();
                self.wait(further, Waiting { occurrence: cause.clone(), node: to, is_sure, inside: None });
            }
            let edges = &mut self.nodes[parent.node].edges;
            let edge = NodeEdge { from: from.of, to, link, cause, is_sure };
            match edges.iter_mut().find(|edge| edge.to == to) {
                Some(weaker) if (link, !is_sure) < (weaker.link, !weaker.is_sure) => *weaker = edge,
                Some(_) => {}
                None => edges.push(edge),
            }
        }
        Ok(())
    }

    /// Whether a cause is part of its reader's node. All that a hidden library does for a statement is, and so are
    /// the arguments that the statement only passes to it.
    fn is_inside(&mut self, cause: &Occurrence, reader: &Occurrence, flows: &mut Flows) -> Result<bool> {
        let (Some(own), Some(readers)) = (cause.step(), reader.step()) else { return Ok(false) };
        let is_worked_out =
            |fact: &Fact| !fact.is_copy && !fact.inputs.is_empty() && !matches!(fact.value, Value::Object(_));
        if !is_hidden(own, flows) && (!is_hidden(readers, flows) || cause.fact().is_some_and(is_worked_out)) {
            return Ok(false);
        }
        Ok(self.contexts.standing(own, None, flows)?.step
            == self.contexts.standing(readers, None, flows)?.step)
    }

    /// What a loop started from is likely to matter, though the passes between are not followed.
    fn skip_to_first_pass(
        &mut self,
        pass: Waiting,
        distance: u32,
        dependences: &mut Dependences,
    ) -> Result<()> {
        let (Some(step), Some(fact)) = (pass.occurrence.step(), pass.occurrence.fact()) else {
            return Ok(());
        };
        if !self.skipped.insert((pass.node, step.called)) || self.skipped.len() > 4 * self.nodes.len() {
            return Ok(());
        }
        let first = dependences.flows.steps.first_like(step)?;
        if let Some(flow) = dependences.flows.of(&first)?
            && let Some(index) = flow.facts.iter().position(|other| other.position == fact.position)
        {
            let first = Waiting { occurrence: Occurrence::of_fact(flow, index), is_sure: false, ..pass };
            self.expand(&first, distance, dependences)?;
        }
        Ok(())
    }

    fn wait(&mut self, distance: u32, waiting: Waiting) {
        self.order.push(Reverse((distance, self.waiting.len())));
        self.waiting.push(Some(waiting));
    }

    /// Counts an occurrence that has not been met before.
    fn node_of(
        &mut self,
        occurrence: &Occurrence,
        link: Option<Link>,
        dependences: &mut Dependences,
    ) -> Result<usize> {
        let flows = &mut *dependences.flows;
        let mut place = None;
        let mut shown: Option<StepInfo> = None;
        let key = match (&occurrence.origin, occurrence.step()) {
            (origin, Some(step)) => {
                let is_result = link.is_some() && occurrence.text.ends_with(')');
                let standing = self.contexts.standing(step, is_result.then_some(&occurrence.text), flows)?;
                place = Some((standing.step.site, standing.context));
                shown = Some(standing.step);
                match occurrence.fact() {
                    Some(_) if self.is_one_hop => NodeKey::Single(occurrence.id()),
                    Some(fact) if standing.step == *step => NodeKey::Fact(standing.context, fact.position),
                    _ => {
                        let is_call = matches!(origin, Origin::Running(..)) && standing.step == *step;
                        NodeKey::Step(standing.context, standing.step.site, is_call)
                    }
                }
            }
            _ => {
                let site = flows.steps.step_of(occurrence.id().step)?.map(|step| step.site);
                // The elements of one array end the chain together.
                let name = occurrence.text.split('[').next().unwrap_or_default();
                NodeKey::End(site, name.into(), occurrence.note.clone())
            }
        };
        let index = *self.keys.entry(key).or_insert_with(|| {
            self.nodes.push(Node {
                place,
                is_copy: true,
                passes: FxHashSet::default(),
                has_more_passes: false,
                nearest: Vec::new(),
                edges: Vec::new(),
            });
            self.nodes.len() - 1
        });
        self.met.insert(occurrence.id(), index);
        let node = &mut self.nodes[index];
        node.is_copy &=
            occurrence.fact().is_some_and(|fact| fact.is_copy) && shown.as_ref() == occurrence.step();
        let is_new_pass = node.passes.insert(shown.map_or(occurrence.id().step, |step| step.moment));
        if is_new_pass && node.nearest.len() <= EARLIER_PASSES {
            node.nearest.push(occurrence.clone());
        }
        Ok(index)
    }
}
