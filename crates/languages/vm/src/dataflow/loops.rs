//! Loops over items. A recording has neither their collection nor their count, so the first step of the loop is
//! followed for the one, and the steps since are counted for the other.

use std::sync::{Mutex, PoisonError};

use wavestep_dataflow::{Doing, Flows, Role, Source, StepInfo};
use wavestep_model::{Event, Moment, Shape, SiteId};
use wavestep_trace::Result;

use super::follower::{Followed, Follower, Stop, is_hidden_in};
use super::operand::{Operand, add_inputs};
use crate::bytecode::{Address, Op, Register};
use crate::rerun::Recorded;

/// The passes in so many chunks are found one by one. Those before are counted from the chunks' summaries.
const CHUNKS_WALKED: usize = 2;
const MOST_LOOPS_KEPT: usize = 8;

/// The steps of the loops that were asked about last.
#[derive(Default)]
pub struct Passes(Mutex<Vec<Stretch>>);

/// Some passes of one run of a loop, with none missing between them.
struct Stretch {
    first: StepInfo,
    /// How many came before.
    earlier: usize,
    moments: Vec<Moment>,
}

impl Passes {
    /// The first step of the loop that a later one is in, and how many passes came before the later one.
    /// `entries` are the sites that may come just before the loop.
    fn place_of(
        &self,
        step: &StepInfo,
        entries: &[SiteId],
        flows: &mut Flows,
    ) -> Result<Option<(StepInfo, usize)>> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for stretch in kept.iter() {
            if let Ok(index) = stretch.moments.binary_search(&step.moment) {
                return Ok(Some((stretch.first, stretch.earlier + index)));
            }
        }
        let first = match flows.steps.previous_at(step, entries)? {
            Some(before) => flows.steps.events(&before)?.next,
            None if flows.trace.is_dropped(step.called) => None,
            None => Some(flows.steps.first_like(step)?),
        };
        let Some(first) = first.filter(|first| first.site == step.site) else { return Ok(None) };
        let Some(stretch) = Stretch::up_to(step, first, flows)? else { return Ok(None) };
        let passes = stretch.earlier + stretch.moments.len() - 1;
        kept.insert(0, stretch);
        kept.truncate(MOST_LOOPS_KEPT);
        Ok(Some((first, passes)))
    }
}

impl Stretch {
    fn up_to(last: &StepInfo, first: StepInfo, flows: &mut Flows) -> Result<Option<Self>> {
        let trace = flows.trace.clone();
        let first_chunk = trace.chunk_of_moment(first.moment);
        let walked = trace.chunk_of_moment(last.moment).saturating_sub(CHUNKS_WALKED - 1);
        let mut moments = Vec::new();
        let mut step = *last;
        while step.moment > first.moment && trace.chunk_of_moment(step.moment) >= walked {
            moments.push(step.moment);
            let Some(previous) = flows.steps.previous_at(&step, &[last.site])? else { return Ok(None) };
            step = previous;
        }
        moments.push(step.moment);
        moments.reverse();

        // The step that the walk ended at is the last of its chunk, and is counted with it.
        let mut earlier = 0;
        if trace.chunk_of_moment(step.moment) > first_chunk {
            for chunk in first_chunk + 1..=trace.chunk_of_moment(step.moment) {
                let hits = &trace.summary(chunk)?.hits;
                earlier +=
                    hits.binary_search_by_key(&last.site, |hit| hit.0).map_or(0, |at| hits[at].1 as usize);
            }
            let end = Moment(trace.chunk(first_chunk).end.0 + 1);
            match flows.steps.last_at(&[last.site], end)? {
                Some(inner) if inner.called == last.called => step = inner,
                _ => return Ok(None),
            }
        }
        while step.moment > first.moment {
            let Some(previous) = flows.steps.previous_at(&step, &[last.site])? else { return Ok(None) };
            step = previous;
            earlier += 1;
        }
        Ok(Some(Self { first, earlier, moments }))
    }
}

/// What a loop goes through.
struct Items {
    collection: Operand,
    /// When the loop began, which is when it took the keys of a map.
    began: Moment,
    /// None if the recording does not tell.
    taken: Option<usize>,
}

impl Follower<'_> {
    pub fn iterate(&mut self, op: Op, from: Register) -> Followed<Operand> {
        let collection = self.get(from)?;
        if self.is_failure_ahead() && self.outline(&collection)?.is_none() {
            self.work_out(op, std::slice::from_ref(&collection), &collection.inputs)?;
        }
        Ok(collection)
    }

    fn items(&mut self, cursor: Register) -> Followed<Items> {
        let address = self.own().address;
        let first_next = self.subject.program.first_next(address);
        if first_next == address {
            return Ok(Items { collection: self.get(cursor)?, began: self.now(), taken: Some(0) });
        }
        let code = self.own().code.clone();
        let start = code.layout.starts.get(&self.step.site).and_then(|starts| starts.first());
        let entries = code.layout.sites_before(*start.ok_or(Stop::Misfit)?);
        if let Some((first, taken)) = self.subject.passes.place_of(self.step, entries, self.flows)?
            && first != *self.step
            && let Some(flow) = self.flows.of(&first)?
            && let Some(fact) = flow.facts.iter().find(|fact| is_hidden_in(fact, cursor))
        {
            let collection = Operand::new(fact.value.clone(), fact.text.clone(), fact.inputs.clone());
            return Ok(Items { collection, began: fact.moment, taken: Some(taken) });
        }
        Ok(Items { collection: self.untold(), began: self.now(), taken: None })
    }

    pub fn next_item(&mut self, into: Register, cursor: Register, to: Address) -> Followed {
        let address = self.own().address;
        let items = self.items(cursor)?;
        let collection = &items.collection;
        let shape =
            self.outline(collection)?.map(|(_, shape, _)| shape).filter(|&shape| shape != Shape::Scalar);
        // A loop follows a list as it changes.
        let moment = if shape == Some(Shape::List) { self.now() } else { items.began };
        let mut tested = Vec::new();
        let mut item = Operand::new(Recorded::Unknown, collection.text.clone(), collection.inputs.clone());
        let mut is_taken = None;
        match (shape, &collection.value, items.taken) {
            (Some(_), &Recorded::Object(object), Some(index)) => {
                tested.push(collection.about(Source::Size(object), moment));
                self.add_place(&mut tested, collection, None);
                let found = self.item_at(collection, index, moment)?;
                is_taken = Some(found.is_some());
                item = found.unwrap_or(item);
            }
            _ => add_inputs(&mut tested, &collection.inputs, Role::Value),
        }

        let own = self.subject.program.debug_info[address].write.map(|(variable, _)| variable);
        if let Some(variable) = own.and_then(|own| self.own().code.locals.get(&own).copied()) {
            let written = match self.peek() {
                Some(Doing::Own(Event::Write(written, value))) if *written == variable => Some(value),
                _ => None,
            };
            // The summaries count the passes of a recursive call too.
            if let (Some(value), Some(_), &Recorded::Object(object)) = (written, shape, &collection.value)
                && *value != item.value
                && shape == Some(Shape::List)
            {
                let any = collection.about(Source::Elements(object), moment).unsure();
                item = Operand::new(value.clone(), collection.text.clone(), vec![any]);
            }
            is_taken = Some(written.is_some());
        }
        let is_taken = is_taken.unwrap_or_else(|| self.guesses.any(2) == 1);
        self.note_test(is_taken, tested);
        if !is_taken {
            return self.jump(address as Address + 1);
        }
        let count = self.facts.len();
        self.set(into, item)?;
        let body = self.own().code.layout.block_at(to as usize);
        self.facts[count..].iter_mut().for_each(|fact| fact.block = body);
        self.jump(to)
    }

    /// A list's element or a map's key, as it was at a moment.
    fn item_at(&mut self, collection: &Operand, index: usize, moment: Moment) -> Followed<Option<Operand>> {
        let Recorded::Object(object) = collection.value else { return Ok(None) };
        let Some(mut view) = self.replay_at(moment)?.object(object)? else { return Ok(None) };
        let text = &collection.text;
        let found = match view.shape() {
            Shape::List => view.get(index)?.map(|cell| {
                let source = Source::Cell(cell.written, index as u32);
                Operand::read(cell.value, format!("{text}[{index}]").into(), moment, source)
            }),
            shape => view.entries(index, 1)?.pop().map(|(key, _)| {
                let part = if shape == Shape::Set { "member" } else { "key" };
                let read = Operand::read(
                    key.value,
                    format!("{part} of {text}").into(),
                    moment,
                    Source::Resized(key.written),
                );
                Operand { is_copy: shape == Shape::Set, ..read }
            }),
        };
        Ok(found.map(|mut item| {
            self.add_place(&mut item.inputs, collection, None);
            item
        }))
    }
}
