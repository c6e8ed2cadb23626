//! Reads and writes local variables. The recording lacks the compiler's own, such as those behind a `for` over a
//! collection, so they are found in the step that wrote them.

use wavestep_dataflow::{Doing, Fact, FactKind, Source, StepInfo};
use wavestep_model::{Event, Value, VariableId};

use super::events::position;
use super::locked;
use super::operand::{Backing, Operand, Read};
use super::run::{Going, Run};
use crate::classes::linked::{Action, CallSite};
use crate::interpreter::Holds;
use crate::value::{Identity, JValue};

/// A loop's passes are counted if it started no more than this many chunks ago.
const MOST_COUNTED_CHUNKS: usize = 2;
const MOST_COUNTED_LOOPS: usize = 64;
/// How many steps are tried that may have written a variable, and did not.
const MOST_MISSES: usize = 4;

impl Run<'_, '_, '_> {
    /// A recorded value as the operand stack has it. The type is empty if it is not known.
    pub fn import(&mut self, value: &Value, type_name: &str, identity: Identity) -> Going<Option<JValue>> {
        let holds = Holds::of(type_name);
        Ok(self.evaluate(|jvm| jvm.import(value.clone(), holds, identity))?.map(JValue::on_stack))
    }

    /// The operand that a read gives.
    pub fn operand(&mut self, text: &str, value: Value, type_name: &str, source: Source) -> Going<Operand> {
        let identity =
            if let Source::Event(written) = source { Identity::Written(written) } else { Identity::Unsure };
        Ok(Operand {
            value: self.import(&value, type_name, identity)?,
            reads: vec![self.read(text, value.clone(), source)],
            recorded: Some(value).filter(|value| *value != Value::Unknown),
            is_copy: true,
            ..Operand::default()
        })
    }

    pub fn load(&mut self, slot: usize) -> Going<Operand> {
        let Some(variable) = self.method.code.variables[self.at] else { return self.load_unnamed(slot) };
        let step = self.step();
        let frame =
            self.reader()?.replay.frame(step.thread, step.depth).map(|frame| frame.local(variable).clone());
        // A constructor's `this` has no value until that of the superclass has returned.
        let Some(cell) = frame.filter(|cell| !cell.value.is_absent()) else { return Ok(Operand::default()) };
        let source = self.captured(variable).unwrap_or(Source::Event(cell.written));
        let catalog = self.flows.trace.catalog().clone();
        self.operand(&catalog[variable].name, cell.value, &catalog[variable].type_name, source)
    }

    /// Where a lambda's body got a variable that it captured.
    fn captured(&mut self, variable: VariableId) -> Option<Source> {
        let catalog = self.flows.trace.catalog();
        let own = &catalog[self.method.code.function];
        let name = own.name.rsplit('.').next().filter(|name| name.starts_with("lambda$"))?;
        let index = self.method.parameters.iter().position(|&parameter| parameter == Some(variable))?;
        // The name of a lambda's body has that of the method that it is in, unless that is a constructor.
        let host = name.split('$').nth(1)?;
        let may_make_it = |function: &str| {
            function.contains(host) || function.ends_with('>') || function.contains("lambda$")
        };
        for &function in self.jvm.classes().functions(&own.namespace) {
            let Some(maker) = may_make_it(&catalog[function].name)
                .then(|| self.dataflow.method(function, catalog))
                .flatten()
            else {
                continue;
            };
            for (at, action) in maker.code.linked.actions.iter().enumerate() {
                if let Action::Dynamic(CallSite::Lambda(_, body), factory) = action
                    && body.name == name
                {
                    let sites = maker.graph.sites(maker.blocks[at]);
                    let is_captured = index < factory.parameters.len();
                    return is_captured
                        .then(|| Source::Captured { sites, position: position(at, (index + 1) as u8) });
                }
            }
        }
        None
    }

    pub fn store(&mut self, slot: usize, stored: Operand) -> Going {
        let text = self.description()?.text.clone();
        let Some(variable) = self.method.code.variables[self.at] else {
            let backing = stored.backing.as_ref().map(|backing| Value::Object(backing.object));
            let is_iterator = self.description()?.is_iterator;
            let value = if is_iterator { backing } else { stored.as_recorded() };
            let reads = self.deep_reads(&stored);
            let id =
                self.draft(FactKind::Unrecorded, text, value.unwrap_or(Value::Unknown), self.now(), reads);
            self.drafted(id).is_copy = stored.is_copy || is_iterator;
            self.unnamed.insert(slot, stored);
            return Ok(());
        };
        let (moment, value) = self.expect(&stored, |doing| match doing {
            Doing::Own(Event::Write(written, value)) if *written == variable => Some(value.clone()),
            _ => None,
        })?;
        self.give(text, value, moment, &stored, Vec::new());
        Ok(())
    }

    fn load_unnamed(&mut self, slot: usize) -> Going<Operand> {
        if let Some(known) = self.unnamed.get(&slot) {
            return Ok(known.clone());
        }
        let method = self.method;
        let code = &method.code;
        let unnamed =
            || code.linked.actions.iter().enumerate().filter(|(at, _)| code.variables[*at].is_none());
        let stores: Vec<usize> = unnamed()
            .filter(|(_, action)| matches!(action, Action::Store(to) if *to == slot))
            .map(|(at, _)| at)
            .collect();
        let sites: Vec<_> =
            stores.iter().flat_map(|&at| method.graph.sites(method.blocks[at]).to_vec()).collect();
        let mut step = self.steps[0].0;
        for _ in 0..MOST_MISSES {
            let Some(earlier) = self.flows.steps.previous_at(&step, &sites)? else { break };
            step = earlier;
            let Some(flow) = self.flows.of(&step)? else { break };
            let store_of = |fact: &Fact| stores.iter().copied().find(|&at| position(at, 0) == fact.position);
            let Some((index, store)) =
                flow.facts.iter().enumerate().rev().find_map(|(index, fact)| Some((index, store_of(fact)?)))
            else {
                continue;
            };
            let fact = &flow.facts[index];
            let source = Source::Fact(flow.id(index));
            if method.descriptions[store].as_ref().is_some_and(|own| own.is_iterator) {
                let backing = match fact.value {
                    Value::Object(object) => {
                        Some(Backing { object, text: fact.text.clone(), loop_start: Some(step) })
                    }
                    _ => None,
                };
                let reads = fact.inputs.iter().cloned().map(Read::Input).collect();
                return Ok(Operand { backing, reads, ..Operand::default() });
            }
            // The counter of a loop over an array starts at its store, and goes up at the next increment in the code.
            let next_use = unnamed().skip_while(|(at, _)| *at <= store).find(
                |(_, action)| matches!(action, Action::Store(to) | Action::Increment(to, _) if *to == slot),
            );
            if let Some((increment, Action::Increment(_, amount))) = next_use {
                let passes = self.passes(&step, increment)?;
                let counted = passes.zip(if let Value::Int(start) = fact.value { Some(start) } else { None });
                let value = counted
                    .map(|(passes, start)| start.wrapping_add(amount.wrapping_mul(passes as i32)).into());
                return Ok(Operand { value, ..Operand::default() });
            }
            let mut operand = self.operand(&fact.text, fact.value.clone(), "", source)?;
            if fact.is_copy {
                operand.reads = fact.inputs.iter().cloned().map(Read::Input).collect();
            }
            return Ok(operand);
        }
        if let Some(argument) = self.load_unnamed_parameter(slot)? {
            return Ok(argument);
        }
        let text = self.description()?.text.clone();
        let lost = Source::Outside("the recording does not hold this variable".into());
        Ok(Operand { reads: vec![self.read(text, Value::Unknown, lost)], ..Operand::default() })
    }

    /// A constructor gets what its class captures as parameters that have no names.
    fn load_unnamed_parameter(&mut self, slot: usize) -> Going<Option<Operand>> {
        let called = self.step().called;
        let Some(number) = self.method.parameter_slots.iter().position(|&own| own == slot) else {
            return Ok(None);
        };
        let Some(caller) = self.flows.steps.step_of(called)? else { return Ok(None) };
        let Some(flow) = self.flows.of(&caller)? else { return Ok(None) };
        let is_it = |fact: &Fact| {
            fact.kind == FactKind::Unrecorded
                && fact.moment == called
                && fact.position as u8 == (number + 1) as u8
        };
        let Some(index) = flow.facts.iter().position(is_it) else { return Ok(None) };
        let fact = &flow.facts[index];
        self.operand(&fact.text, fact.value.clone(), "", Source::Fact(flow.id(index))).map(Some)
    }

    /// How often an instruction that runs once in each pass of a loop has run before this statement.
    pub fn passes(&mut self, start: &StepInfo, at: usize) -> Going<Option<usize>> {
        let now = self.steps[0].0;
        let trace = &self.flows.trace;
        if trace.chunk_of_moment(now.moment) - trace.chunk_of_moment(start.moment) > MOST_COUNTED_CHUNKS {
            return Ok(None);
        }
        let mut known = locked(&self.dataflow.passes);
        if known.get(&(start.moment, at)).is_none_or(|(until, _)| *until < now.moment) {
            if known.len() == MOST_COUNTED_LOOPS {
                known.clear();
            }
            let visits =
                self.flows.steps.visits(start, &now, &self.method.graph.sites(self.method.blocks[at]))?;
            known.insert((start.moment, at), (now.moment, visits));
        }
        Ok(Some(known[&(start.moment, at)].1.partition_point(|&moment| moment < now.moment)))
    }
}
