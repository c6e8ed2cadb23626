//! One hop back from something that happened: to what it read, and to the test that let it run.

use std::rc::Rc;

use wavestep_dataflow::{BlockId, Fact, FactId, FactKind, Flows, Input, Role, Source, StepFlow, StepInfo};
use wavestep_expressions::ThreadDepth;
use wavestep_model::{ArcStr, ChangeKind, Event, LinkKind, Moment, Owner, SiteId, Value};
use wavestep_trace::{Replay, Result};

use crate::contents::ContentReads;
use crate::hidden_library::{first_stored, is_hidden};

/// How many of a lambda's makings are tried, to find the one that captured a value.
const MOST_MAKINGS: usize = 200;
/// A future has its result among this many fields.
const FUTURE_CELLS: usize = 16;

/// A cause as it happened once.
#[derive(Clone, Debug)]
pub struct Occurrence {
    pub origin: Origin,
    pub text: ArcStr,
    pub value: Value,
    /// When its value is to be shown.
    pub moment: Moment,
    /// What it depends on besides its origin's inputs.
    pub extra: Vec<Input>,
    pub note: Option<ArcStr>,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Fact(Rc<StepFlow>, usize),
    /// A step only as far as it ran: it made a call, or started a thread, in this block.
    Running(Rc<StepFlow>, BlockId, usize),
    /// The chain ends with the event at this moment.
    End(Moment),
}

/// In the order in which a cause's children are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Value,
    Index,
    Test,
    /// The call, or the start of the thread, that its parent is in.
    Call,
    Base,
    /// The base is the method's own object, which is seldom a surprise.
    Receiver,
}

pub struct Dependence {
    pub link: Link,
    pub cause: Occurrence,
    pub is_sure: bool,
}

pub struct Dependences<'a> {
    pub flows: &'a mut Flows,
    pub(crate) contents: ContentReads,
    /// What may be spent in all, in the unit of `Flows::cost`.
    pub(crate) most_cost: u64,
}

impl Occurrence {
    pub fn of_fact(flow: Rc<StepFlow>, index: usize) -> Self {
        let Fact { text, value, moment, .. } = flow.facts[index].clone();
        Self { origin: Origin::Fact(flow, index), text, value, moment, extra: Vec::new(), note: None }
    }

    /// It is named as its reader knew it.
    fn read_as(input: &Input, origin: Origin, note: Option<ArcStr>) -> Self {
        let Input { text, value, moment, .. } = input.clone();
        Self { origin, text, value, moment, extra: Vec::new(), note }
    }

    pub fn fact(&self) -> Option<&Fact> {
        if let Origin::Fact(flow, index) = &self.origin { Some(&flow.facts[*index]) } else { None }
    }

    pub fn step(&self) -> Option<&StepInfo> {
        match &self.origin {
            Origin::Fact(flow, _) | Origin::Running(flow, ..) => Some(&flow.step),
            Origin::End(_) => None,
        }
    }

    /// Tells it from every other occurrence.
    pub fn id(&self) -> FactId {
        match &self.origin {
            Origin::Fact(flow, index) => flow.id(*index),
            Origin::Running(flow, _, before) => {
                FactId { step: flow.step.moment, index: !(*before as u32) - 1 }
            }
            Origin::End(moment) => FactId { step: *moment, index: u32::MAX },
        }
    }
}

impl<'a> Dependences<'a> {
    pub fn new(flows: &'a mut Flows) -> Self {
        Self { flows, contents: ContentReads::default(), most_cost: u64::MAX }
    }

    pub fn of(&mut self, occurrence: &Occurrence) -> Result<Vec<Dependence>> {
        let mut found = Vec::new();
        match &occurrence.origin {
            Origin::Fact(flow, index) => {
                let operands = operands(self.flows, flow, *index)?;
                for &operand in &operands {
                    self.add_inputs(&flow.facts[operand].inputs, Some(flow), true, &mut found)?;
                }
                found.extend(self.control(flow, flow.facts[operands[0]].block, operands[0])?);
            }
            Origin::Running(flow, block, before) => found.extend(self.control(flow, *block, *before)?),
            Origin::End(_) => {}
        }
        self.add_inputs(&occurrence.extra, None, true, &mut found)?;
        Ok(found)
    }

    /// Where some values that a step read came from.
    pub fn of_inputs(&mut self, inputs: &[Input], reader: &Rc<StepFlow>) -> Result<Vec<Dependence>> {
        let mut found = Vec::new();
        self.add_inputs(inputs, Some(reader), true, &mut found)?;
        Ok(found)
    }

    fn add_inputs(
        &mut self,
        inputs: &[Input],
        reader: Option<&Rc<StepFlow>>,
        is_sure: bool,
        found: &mut Vec<Dependence>,
    ) -> Result<()> {
        for input in inputs {
            let is_sure = is_sure && input.is_sure;
            match input.source {
                Source::Contents(_) | Source::Elements(_) | Source::Size(_) => {
                    let parts = self.contents.parts(input, self.flows)?;
                    // Each part may need a large object to be built again, so one read must not spend all.
                    let spent = self.flows.cost();
                    let share = spent + self.most_cost.saturating_sub(spent) / 2;
                    for part in parts {
                        if self.flows.cost() > share {
                            self.contents.is_cut_short = true;
                            break;
                        }
                        self.add_inputs(&[part], reader, is_sure, found)?;
                    }
                }
                Source::Choice { block, next } => {
                    let Some(flow) = self.flows.with_fact(next)? else { continue };
                    let Some((flow, test)) = self.flows.guard_of(block, &flow, next.index as usize)? else {
                        continue;
                    };
                    if reader.is_some_and(|reader| reader.step == flow.step) {
                        for operand in operands(self.flows, &flow, test)? {
                            let fact = &flow.facts[operand];
                            let inputs: Vec<Input> =
                                fact.inputs.iter().map(|read| read.as_role(input.role)).collect();
                            self.add_inputs(&inputs, reader, is_sure && fact.is_sure, found)?;
                        }
                    } else {
                        found.push(tested(flow, test, is_sure));
                    }
                }
                _ => {
                    let (mut cause, is_found_surely) = self.source_of(input)?;
                    // The program's own name for it says more than a hidden library's.
                    if reader.is_some_and(|reader| is_hidden(&reader.step, self.flows))
                        && cause.step().is_some_and(|step| !is_hidden(step, self.flows))
                        && let Some(fact) = cause.fact()
                    {
                        cause.text = fact.text.clone();
                    }
                    found.push(Dependence {
                        link: self.link_of(input),
                        cause,
                        is_sure: is_sure && is_found_surely,
                    });
                }
            }
        }
        Ok(())
    }

    fn link_of(&self, input: &Input) -> Link {
        let receiver = self.flows.trace.catalog().dialect.receiver.as_deref();
        match input.role {
            Role::Value => Link::Value,
            Role::Index => Link::Index,
            Role::Base if receiver == Some(&input.text) => Link::Receiver,
            Role::Base => Link::Base,
        }
    }

    /// Where a single value came from, and whether that is sure.
    pub fn source_of(&mut self, input: &Input) -> Result<(Occurrence, bool)> {
        let end =
            |moment: Moment, note: &str| Occurrence::read_as(input, Origin::End(moment), Some(note.into()));
        let (event, cell) = match &input.source {
            Source::Event(event) | Source::Resized(event) => (*event, None),
            Source::Cell(event, cell) => (*event, Some(*cell)),
            Source::Stored(event) => (first_stored(*event, self.flows)?, None),
            Source::Fact(id) => {
                let flow = self.flows.with_fact(*id)?.filter(|flow| (id.index as usize) < flow.facts.len());
                let origin = flow.map(|flow| Origin::Fact(flow, id.index as usize));
                let cause = origin.map(|origin| Occurrence::read_as(input, origin, None));
                return Ok((cause.unwrap_or_else(|| end(id.step, CANNOT_FOLLOW)), true));
            }
            Source::Captured { sites, position } => {
                let made = self.making(sites, *position, input)?;
                let cause = made.map(|(origin, is_sure)| (Occurrence::read_as(input, origin, None), is_sure));
                return Ok(
                    cause.unwrap_or_else(|| (end(input.moment, "its lambda's making was not found"), true))
                );
            }
            Source::Outside(reason) => return Ok((end(input.moment, reason), true)),
            _ => return Ok((end(input.moment, CANNOT_FOLLOW), true)),
        };
        if event == Moment(0) || self.flows.trace.is_dropped(event) {
            return Ok((end(input.moment, "it had this value before the recording starts"), true));
        }
        if let Some(step) = self.flows.steps.step_of(event)?
            && let Some(flow) = self.flows.of(&step)?
            && let Some(index) = self.fact_read(&flow, event, cell, input)?
        {
            let is_sure = flow.facts[index].is_sure;
            return Ok((Occurrence::read_as(input, Origin::Fact(flow, index), None), is_sure));
        }
        if let Some((origin, is_sure)) = self.task_behind(event)? {
            return Ok((Occurrence::read_as(input, origin, None), is_sure));
        }
        Ok((end(event, self.why_chain_ends(event)?), true))
    }

    /// The `return` of a task whose result the library has put in a future, or given to the next task.
    fn task_behind(&mut self, event: Moment) -> Result<Option<(Origin, bool)>> {
        if self.flows.steps.step_of(event)?.is_some() {
            return Ok(None);
        }
        let results = self.flows.steps.task_results(event)?;
        if results.is_empty() {
            return Ok(None);
        }
        let mut replay = self.flows.cursors.at(Moment(event.0 - 1))?;
        let given: Vec<Value> = match replay.advance()? {
            Some(Event::Write(_, value)) => vec![value],
            Some(Event::Change(object, _)) => {
                let cells =
                    replay.object(object)?.map_or(Ok(Vec::new()), |mut view| view.cells(0, FUTURE_CELLS))?;
                cells.into_iter().filter(|cell| cell.written == event).map(|cell| cell.value).collect()
            }
            _ => return Ok(None),
        };
        let own = results.iter().find(|(_, thread, _)| *thread == replay.current_thread().id);
        let own = own.filter(|(.., value)| given.contains(value));
        let Some(&(returned, ..)) = own.or_else(|| results.iter().find(|(.., value)| given.contains(value)))
        else {
            return Ok(None);
        };
        let is_sure =
            own.is_some() || results.iter().filter(|(.., value)| given.contains(value)).count() == 1;
        let Some(step) = self.flows.steps.step_of(returned)? else { return Ok(None) };
        let Some(flow) = self.flows.of(&step)? else { return Ok(None) };
        Ok(flow.fact_of(returned).map(|index| (Origin::Fact(flow, index), is_sure)))
    }

    /// Equal elements of one snapshot are told apart by where each was before any was put in or taken out.
    fn fact_read(
        &self,
        flow: &StepFlow,
        event: Moment,
        cell: Option<u32>,
        read: &Input,
    ) -> Result<Option<usize>> {
        let whole = flow.fact_of(event);
        if let Source::Resized(_) = read.source {
            let is_it = |fact: &Fact| fact.moment == event && fact.kind == FactKind::Resize;
            return Ok(flow.facts.iter().position(is_it).or(whole));
        }
        let Some(mut cell) = cell else { return Ok(whole) };
        let is_like = |fact: &&Fact| {
            fact.moment == event && matches!(fact.kind, FactKind::Cell(_)) && fact.value == read.value
        };
        if flow.facts.iter().filter(is_like).nth(1).is_some()
            && let Some(&Value::Object(list)) = whole.map(|whole| &flow.facts[whole].value)
        {
            let Some(earlier) = self.flows.trace.earlier_index(list, cell as usize, event, read.moment)?
            else {
                return Ok(whole);
            };
            cell = earlier as u32;
        }
        Ok(flow.fact_of_cell(event, cell, &read.value))
    }

    fn why_chain_ends(&mut self, event: Moment) -> Result<&'static str> {
        let mut replay = self.flows.cursors.at(Moment(event.0 - 1))?;
        let happened = replay.advance()?;
        let step = self.flows.steps.step_of(event)?;
        Ok(match (happened, step) {
            _ if replay.is_editing() => "the debugger set it here",
            (Some(Event::Gap), _) => "the program ran unseen before here",
            (Some(Event::Change(_, ChangeKind::Reveal) | Event::Step(_)), _) => {
                "it was first seen here, with this value already"
            }
            (Some(Event::Write(variable, _)), Some(step))
                if matches!(replay.catalog()[variable].owner, Owner::Global(_))
                    && self.flows.of(&step)?.is_some() =>
            {
                "its class was loaded with this value, or code that was not recorded set it"
            }
            (_, None) => "it comes from code that was not recorded",
            _ if !self.flows.has_reads() => "this recording does not tell what a statement read",
            (_, Some(step)) if self.flows.graph_at(step.site).is_none() => {
                "the recording lacks this function's code, and so what it read"
            }
            (_, Some(step)) if self.flows.of(&step)?.is_none() => CANNOT_FOLLOW,
            _ => "it comes from code that was not recorded, and was seen here",
        })
    }

    /// It is sure if no other making nearby captured the same value.
    fn making(&mut self, sites: &[SiteId], position: u32, input: &Input) -> Result<Option<(Origin, bool)>> {
        let reader = self.flows.cursors.at(input.moment)?;
        let submitted = link_at(&reader).map(|link| link.from);
        let mut before = submitted.unwrap_or(input.moment);
        let mut found: Option<Origin> = None;
        for _ in 0..MOST_MAKINGS {
            let Some(step) = self.flows.steps.last_at(sites, Moment(before.0 + 1))? else { break };
            before = Moment(step.moment.0 - 1);
            let Some(flow) = self.flows.of(&step)? else { continue };
            let is_it = |fact: &Fact| {
                fact.kind == FactKind::Unrecorded && fact.position == position && fact.value == input.value
            };
            let Some(index) = flow.facts.iter().position(is_it) else { continue };
            if let Some(later) = found {
                return Ok(Some((later, false)));
            }
            let is_running = StepInfo::of_frame(&reader, step.thread, step.depth) == Some(step)
                && step.thread == reader.current_thread().id;
            let is_submitter =
                submitted.map_or(Ok(None), |from| self.flows.steps.step_of(from))? == Some(step);
            if is_running || is_submitter {
                return Ok(Some((Origin::Fact(flow, index), true)));
            }
            found = Some(Origin::Fact(flow, index));
        }
        Ok(found.map(|origin| (origin, true)))
    }

    /// The test that let a block run, or else the step that made its call.
    fn control(&mut self, flow: &Rc<StepFlow>, block: BlockId, before: usize) -> Result<Option<Dependence>> {
        if let Some((flow, test)) = self.flows.guard_of(block, flow, before)? {
            return Ok(Some(tested(flow, test, true)));
        }
        let step = flow.step;
        if self.flows.trace.is_dropped(step.called) {
            return Ok(None);
        }
        let (caller, moment, note) = match self.flows.steps.step_of(step.called)? {
            Some(caller) => {
                let catalog = self.flows.trace.catalog();
                let name = catalog[catalog[step.site].function].name.rsplit('.').next().unwrap_or_default();
                (caller, step.called, format!("called {name}"))
            }
            None => {
                let link = link_at(&self.flows.cursors.at(step.moment)?);
                let Some(link) = link.filter(|link| !self.flows.trace.is_dropped(link.from)) else {
                    return Ok(None);
                };
                let then = self.flows.cursors.at(link.from)?;
                let at = ThreadDepth::acting(&then);
                let Some(caller) = StepInfo::of_frame(&then, at.thread, at.depth) else { return Ok(None) };
                let note =
                    if link.kind == LinkKind::Started { "started the thread" } else { "submitted the task" };
                (caller, link.from, note.into())
            }
        };
        let Some(origin) = self.running(&caller, moment)? else { return Ok(None) };
        let cause = Occurrence {
            origin,
            text: ArcStr::new(),
            value: Value::Absent,
            moment,
            extra: Vec::new(),
            note: Some(note.into()),
        };
        Ok(Some(Dependence { link: Link::Call, cause, is_sure: true }))
    }

    /// A step as far as it had got at a moment.
    pub fn running(&mut self, step: &StepInfo, moment: Moment) -> Result<Option<Origin>> {
        let Some(flow) = self.flows.of(step)? else { return Ok(None) };
        if let Some(index) = flow.fact_of(moment) {
            let block = flow.facts[index].block;
            return Ok(Some(Origin::Running(flow, block, index)));
        }
        let graph = self.flows.graph_at(step.site);
        let start =
            graph.and_then(|graph| graph.blocks().iter().position(|block| block.starts == Some(step.site)));
        Ok(start.map(|block| Origin::Running(flow, block as BlockId, 0)))
    }
}

const CANNOT_FOLLOW: &str = "what this statement read cannot be worked out";

fn tested(flow: Rc<StepFlow>, test: usize, is_sure: bool) -> Dependence {
    let is_sure = is_sure && flow.facts[test].is_sure;
    Dependence { link: Link::Test, cause: Occurrence::of_fact(flow, test), is_sure }
}

fn link_at(replay: &Replay) -> Option<wavestep_model::Link> {
    let at = ThreadDepth::innermost(replay);
    replay.link(at.thread, at.depth).or_else(|| replay.link(at.thread, at.depth.checked_sub(1)?))
}

/// For a test, the tests of its step that led to it and then itself: the operands of its `&&` and `||` that ran.
/// Any other fact stands alone.
pub fn operands(flows: &mut Flows, flow: &StepFlow, index: usize) -> Result<Vec<usize>> {
    let mut chain = vec![index];
    let Some(graph) = flows.graph_at(flow.step.site) else { return Ok(chain) };
    let mut first = index;
    while let FactKind::Test(_) = flow.facts[first].kind {
        let guards = graph.guards(flow.facts[first].block);
        let is_guard = |fact: &Fact| match fact.kind {
            FactKind::Test(edge) => guards.contains(&wavestep_dataflow::Guard::Test(fact.block, edge)),
            _ => false,
        };
        let Some(earlier) = flow.facts[..first].iter().rposition(is_guard) else { break };
        chain.push(earlier);
        first = earlier;
    }
    chain.reverse();
    Ok(chain)
}
