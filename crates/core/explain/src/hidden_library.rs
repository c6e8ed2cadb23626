//! A library that stands for a platform is shown as the program's statement that called it. So its own names, and
//! the copies that it makes for itself, are kept out of an explanation.

use wavestep_dataflow::{Flows, Role, Source, StepInfo};
use wavestep_expressions::ThreadDepth;
use wavestep_model::Moment;
use wavestep_trace::Result;

/// How many copies are walked through, on the way to the statement that first stored a value.
const MOST_COPIES: usize = 2000;

pub fn is_hidden(step: &StepInfo, flows: &Flows) -> bool {
    let catalog = flows.trace.catalog();
    catalog.dialect.hides_library && catalog[catalog[step.site].function].library
}

/// The write that put a value into a library's store. A later statement that saved its record again, and left the
/// value as it was, is passed over.
pub fn first_stored(mut stored: Moment, flows: &mut Flows) -> Result<Moment> {
    let mut copy = stored;
    let mut statement = None;
    for _ in 0..MOST_COPIES {
        let Some(step) = flows.steps.step_of(copy)?.filter(|step| is_hidden(step, flows)) else { break };
        let began = statement.map_or_else(|| statement_start(&step, flows), Ok)?;
        statement = Some(began);
        let Some(flow) = flows.of(&step)?.filter(|_| copy > began) else { break };
        let Some(fact) = flow.fact_of(copy).map(|index| &flow.facts[index]).filter(|fact| fact.is_copy)
        else {
            break;
        };
        match fact.inputs.iter().find(|input| input.role == Role::Value).map(|input| &input.source) {
            Some(&Source::Event(earlier)) => copy = earlier,
            Some(&Source::Stored(earlier)) => {
                stored = earlier;
                copy = earlier;
                statement = None;
            }
            _ => break,
        }
    }
    Ok(stored)
}

/// When the program's statement began that a library's step is part of.
fn statement_start(step: &StepInfo, flows: &mut Flows) -> Result<Moment> {
    let replay = flows.cursors.at(step.moment)?;
    let at = ThreadDepth { thread: step.thread, depth: step.depth }.outside_library(&replay);
    Ok(StepInfo::of_frame(&replay, at.thread, at.depth).map_or(step.moment, |own| own.moment))
}
