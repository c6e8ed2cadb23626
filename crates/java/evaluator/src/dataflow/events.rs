//! Keeps a run in line with its step's events. Some are an instruction's own, and the rest are the library's doing.

use wavestep_dataflow::{Doing, Fact, FactKind, Input, Role, Source, StepFlow};
use wavestep_expressions::Reader;
use wavestep_model::{ArcStr, ChangeKind, Event, Moment, ObjectId, Owner, Shape, Value};

use super::operand::{Making, Operand, Read};
use super::run::{DraftId, Going, Run, Stop, Trust};

/// A cursor that is further than this from where it is needed is replaced by one of those that are kept.
const NEAR: u64 = 2048;

impl Run<'_, '_, '_> {
    /// The moment just before the next event, which is as late as the running instruction can be.
    pub fn now(&self) -> Moment {
        let next = self
            .events
            .doings
            .get(self.taken)
            .map(|doing| doing.0)
            .or(self.events.next.map(|next| next.moment));
        next.map_or(self.last_event, |next| Moment(next.0 - 1))
    }

    pub fn settle(&mut self) -> Going {
        self.move_cursor(self.now())
    }

    pub fn move_cursor(&mut self, moment: Moment) -> Going {
        let replay = self.jvm.evaluator.reader().replay;
        if moment.0.saturating_sub(replay.moment().0) > NEAR {
            *replay = self.flows.cursors.at(moment)?;
        } else if replay.moment() < moment {
            replay.seek(moment)?;
        }
        Ok(())
    }

    pub fn reader(&mut self) -> Going<Reader<'_>> {
        self.settle()?;
        Ok(self.jvm.evaluator.reader())
    }

    pub fn peek(&self) -> Option<&Doing> {
        self.events.doings.get(self.taken).map(|doing| &doing.1)
    }

    pub fn take(&mut self) -> Option<(Moment, Doing)> {
        let (moment, doing) = self.events.doings.get(self.taken)?.clone();
        self.taken += 1;
        self.last_event = moment;
        if matches!(doing, Doing::Own(Event::Change(..)) | Doing::Call(_)) {
            self.jvm.scratch.forget_changes();
        }
        Some((moment, doing))
    }

    /// Whether code that is not this method's can cause it.
    pub fn is_incidental(&self, doing: &Doing) -> bool {
        match doing {
            Doing::Own(Event::Write(variable, _)) => {
                matches!(self.flows.trace.catalog()[*variable].owner, Owner::Global(_))
            }
            Doing::Own(Event::Return(_) | Event::Unwind | Event::Throw(_) | Event::Gap) => false,
            _ => true,
        }
    }

    /// The events that are still to come, up to and with the first that is not incidental, each with its index.
    pub fn upcoming(&self) -> impl Iterator<Item = (usize, &Doing)> {
        let rest = &self.events.doings[self.taken..];
        let mut is_over = false;
        let events = (self.taken..).zip(rest.iter().map(|doing| &doing.1));
        events.take_while(move |(_, doing)| !std::mem::replace(&mut is_over, !self.is_incidental(doing)))
    }

    /// What to make of an instruction whose event is missing.
    pub fn out_of_events(&self) -> Stop {
        let is_cut_short =
            !self.events.is_whole && self.upcoming().all(|(_, doing)| self.is_incidental(doing));
        if is_cut_short { Stop::Done } else { Stop::Contradicted }
    }

    /// Takes the running instruction's own event, which gives this operand's value.
    pub fn expect(
        &mut self,
        operand: &Operand,
        value_of: impl Fn(&Doing) -> Option<Value>,
    ) -> Going<(Moment, Value)> {
        let found = self.upcoming().find_map(|(index, doing)| Some((index, value_of(doing)?)));
        let Some((index, value)) = found else {
            self.absorb_all()?;
            return Err(self.out_of_events());
        };
        Ok((self.take_own(index, operand, &value)?, value))
    }

    pub fn take_own(&mut self, index: usize, operand: &Operand, value: &Value) -> Going<Moment> {
        if self.trust >= Trust::Arithmetic && !value.is_absent() && !operand.may_be(value) {
            return Err(Stop::Contradicted);
        }
        self.absorb_until(index)?;
        self.take();
        self.learn(operand, value)?;
        Ok(self.last_event)
    }

    /// The recording has told what an operand is.
    pub fn learn(&mut self, operand: &Operand, value: &Value) -> Going {
        if let Some(call) = operand.given_by {
            self.calls[call].result = Some(value.clone());
        }
        let reads = self.deep_reads(operand);
        for id in std::mem::take(&mut self.unclaimed) {
            self.drafted(id).reads.extend_from_slice(&reads);
        }
        // A copy that `dup` made is known now too, as in `(line = next()) != null`.
        let is_twin = |other: &Operand| {
            other.recorded.is_none()
                && ((other.given_by.is_some() && other.given_by == operand.given_by)
                    || (other.making.is_some() && other.making == operand.making))
        };
        if self.stack.iter().any(is_twin) {
            let known = self.import(value, "", crate::value::Identity::Unsure)?;
            for twin in self.stack.iter_mut().filter(|other| is_twin(other)) {
                twin.value = known.clone().or(twin.value.take());
                twin.recorded = Some(value.clone());
                twin.making = None;
            }
        }
        Ok(())
    }

    /// An operand's reads, with those of the elements of an array that the statement has made.
    pub fn deep_reads(&self, operand: &Operand) -> Vec<Read> {
        let mut reads = operand.reads.clone();
        if let Some(Making::Array(array)) = operand.making {
            // An array that holds itself comes no later than itself.
            let is_later =
                |element: &&Operand| !matches!(element.making, Some(Making::Array(inner)) if inner <= array);
            for element in self.arrays[array].elements.values().filter(is_later) {
                reads.extend(self.deep_reads(element));
            }
        }
        reads
    }

    /// Notes that an event gave an operand's value to something.
    pub fn give(
        &mut self,
        text: ArcStr,
        value: Value,
        moment: Moment,
        given: &Operand,
        place: Vec<Read>,
    ) -> DraftId {
        let id = self.draft(FactKind::Event, text, value, moment, [given.reads.clone(), place].concat());
        self.drafted(id).is_copy = given.is_copy;
        id
    }

    pub fn absorb_all(&mut self) -> Going {
        let incidental = self.upcoming().filter(|(_, doing)| self.is_incidental(doing)).count();
        self.absorb_until(self.taken + incidental)?;
        // Nothing that comes next names these, so the library's last call brought them.
        for id in std::mem::take(&mut self.unclaimed) {
            let last = self.calls.len().checked_sub(1).map(|call| Read::Call(call, Role::Value));
            self.drafted(id).reads.extend(last);
        }
        Ok(())
    }

    /// Puts the events before one down to the library's calls.
    pub fn absorb_until(&mut self, index: usize) -> Going {
        while self.taken < index {
            let Some((moment, doing)) = self.take() else { break };
            match doing {
                Doing::Own(Event::Change(object, kind)) if self.is_first_sight(object, kind, moment)? => {
                    let id = self.draft(
                        FactKind::Event,
                        "object".into(),
                        Value::Object(object),
                        moment,
                        Vec::new(),
                    );
                    self.drafted(id).part = SIGHT;
                    self.unclaimed.push(id);
                    self.first_seen.push((id, object));
                }
                Doing::Own(Event::Change(object, kind)) => self.changed_by_library(object, kind, moment)?,
                Doing::Own(Event::Output(_, text)) => self.printed(text, moment),
                Doing::Call(function) => self.called_back(function, moment)?,
                _ => {}
            }
        }
        Ok(())
    }

    pub fn is_first_sight(&self, object: ObjectId, kind: ChangeKind, moment: Moment) -> Going<bool> {
        Ok(kind == ChangeKind::Snapshot
            && self.flows.trace.last_change(object, Moment(moment.0 - 1))?.is_none())
    }

    fn gives_new_collection(&mut self, call: usize) -> Going<bool> {
        let result = self.calls[call].result.clone();
        let Some(&(sight, object)) =
            self.first_seen.iter().find(|(_, seen)| result == Some(Value::Object(*seen)))
        else {
            return Ok(false);
        };
        let moment = self.drafted(sight).moment;
        Ok(self.flows.cursors.at(moment)?.object(object)?.is_some_and(|view| view.shape() == Shape::List))
    }

    pub fn finish(mut self) -> Going<Vec<StepFlow>> {
        self.add_cells_of_made_arrays()?;
        self.add_moved_cells()?;
        let mut of_calls: Vec<Vec<Input>> = Vec::new();
        let mut of_references = Vec::new();
        for call in 0..self.calls.len() {
            let reads = self.result_reads(call)?;
            let mut inputs = flatten(&reads, &of_calls);
            of_calls.push(inputs.clone());
            // A new collection's elements lead back through its snapshot, so a reference to it needs only its size.
            if self.gives_new_collection(call)? {
                for input in &mut inputs {
                    if let Source::Elements(object) = input.source {
                        input.source = Source::Size(object);
                    }
                }
            }
            of_references.push(inputs);
        }
        if !self.events.is_whole {
            // The rest has not happened, or not yet.
            let drafts = &mut self.steps.last_mut().ok_or(Stop::Contradicted)?.1;
            drafts.truncate(
                drafts.iter().rposition(|draft| draft.kind == FactKind::Event).map_or(0, |last| last + 1),
            );
        }
        let fact = |draft: super::run::Draft| {
            let inputs = flatten(&draft.reads, if draft.part == SIGHT { &of_calls } else { &of_references });
            Fact {
                kind: draft.kind,
                block: self.method.blocks[draft.at],
                position: position(draft.at, draft.part),
                text: draft.text,
                value: draft.value,
                moment: draft.moment,
                is_copy: draft.is_copy
                    && inputs.iter().filter(|input| input.role == Role::Value).count() == 1,
                is_sure: draft.is_sure,
                inputs,
            }
        };
        let flow =
            |(step, drafts): (_, Vec<_>)| StepFlow { step, facts: drafts.into_iter().map(fact).collect() };
        Ok(self.steps.into_iter().map(flow).collect())
    }
}

/// The parts of an instruction's facts that are no arguments.
pub const SIGHT: u8 = 255;
pub const CHANGE: u8 = 254;
pub const OUTPUT: u8 = 253;
pub const THROW: u8 = 252;
pub const CATCH: u8 = 251;
pub const LINE_RESULT: u8 = 250;

pub fn position(at: usize, part: u8) -> u32 {
    (at as u32) << 8 | u32::from(part)
}

/// Each source once, in its strongest role.
fn flatten(reads: &[Read], of_calls: &[Vec<Input>]) -> Vec<Input> {
    /// Beyond this, looking for each among the others takes too long.
    const MOST_COMPARED: usize = 64;
    let mut inputs: Vec<Input> = Vec::new();
    let mut add = |input: Input| {
        let is_same = |other: &&mut Input| {
            other.source == input.source
                && (other.text == input.text || !matches!(input.source, Source::Outside(_)))
        };
        match inputs.iter_mut().take(MOST_COMPARED).find(is_same) {
            Some(other) => {
                other.role = other.role.min(input.role);
                other.is_sure |= input.is_sure;
            }
            None => inputs.push(input),
        }
    };
    for read in reads {
        match read {
            Read::Input(input) => add(input.clone()),
            Read::Call(call, role) => {
                of_calls.get(*call).into_iter().flatten().for_each(|input| add(input.as_role(*role)))
            }
        }
    }
    inputs
}
