//! Describes a branch or a value at which two sides part, with what each read.

use wavestep_dataflow::{Input, Role, Source, StepInfo};
use wavestep_expressions::{Names, ThreadDepth, simple_name};
use wavestep_model::{Moment, Value};

use super::decision::{Decision, DecisionKind};
use super::inspector::{Inspector, Product, ProductKind};
use super::search::Parting;
use super::track::Move;
use crate::Result;
use crate::diff::evidence::{self, MOST_READS, paths_at};
use crate::diff::{BRANCH, Difference, Evidence};

type ReadValues = serde_json::Map<String, serde_json::Value>;

pub fn describe(parting: &Parting, inspectors: &mut [Inspector; 2]) -> Result<Difference> {
    let [left, right] = inspectors;
    Ok(match parting {
        Parting::Branch([one, other]) => Difference {
            signal: BRANCH.into(),
            left: of_decision(one, left)?,
            right: of_decision(other, right)?,
        },
        Parting::Value([one, other]) => Difference {
            signal: signal_of(one, left),
            left: of_value(one, left)?,
            right: of_value(other, right)?,
        },
    })
}

fn signal_of(product: &Product, inspector: &mut Inspector) -> String {
    let catalog = inspector.flows().trace.catalog();
    match product.kind {
        ProductKind::Variable(variable) | ProductKind::Argument(variable) => {
            crate::diff::pairing::whole(Names::new(catalog).owner(variable), &catalog[variable].name)
        }
        ProductKind::Result => "<result>".into(),
        _ => product.fact().map(|fact| fact.text.to_string()).unwrap_or_default(),
    }
}

fn of_value(product: &Product, inspector: &mut Inspector) -> Result<Evidence> {
    let mut evidence = of_step(&product.step, std::slice::from_ref(product), inspector)?;
    evidence.value = Some(inspector.show(&product.value, product.moment)?.text);
    evidence.moment = product.moment;
    Ok(evidence)
}

fn of_decision(decision: &Decision, inspector: &mut Inspector) -> Result<Evidence> {
    let catalog = inspector.flows().trace.catalog().clone();
    let products = match &decision.kind {
        DecisionKind::Tests(tests) => tests.clone(),
        _ => inspector.products(&decision.step)?,
    };
    let mut evidence = of_step(&decision.step, &products, inspector)?;
    evidence.value = match &decision.kind {
        DecisionKind::Tests(tests) => {
            evidence.test = tests.last().and_then(Product::fact).map(|fact| fact.text.to_string());
            tests.last().map(|test| inspector.outcome(test).to_string())
        }
        DecisionKind::Throw(exception) => {
            let mut replay = inspector.flows().cursors.at(decision.moment)?;
            let thrown = if let Value::Object(id) = *exception { replay.object(id)? } else { None };
            let name = thrown.map_or("an exception", |view| simple_name(&catalog[view.type_id()].name));
            Some(format!("throws {name}"))
        }
        DecisionKind::Move(Move::Call(function)) => Some(format!("calls {}", catalog[*function].name)),
        DecisionKind::Move(Move::Step(next)) => Some(format!("goes on to line {}", catalog[next.site].line)),
        DecisionKind::Move(Move::Return) => Some("returns".into()),
        DecisionKind::Move(Move::Unwind) => Some("throws an exception".into()),
        DecisionKind::Move(Move::Exit | Move::Lost) => Some("ends".into()),
        DecisionKind::Lacking => None,
    };
    Ok(evidence)
}

/// A step, with what some of its products read. If it cannot be followed, that is the paths on its line.
fn of_step(step: &StepInfo, products: &[Product], inspector: &mut Inspector) -> Result<Evidence> {
    let mut replay = inspector.flows().cursors.at(step.moment)?;
    let frame = ThreadDepth { thread: step.thread, depth: step.depth };
    let mut evidence = evidence::at_step(&mut replay, frame)?;
    if inspector.flows().of(step)?.is_none() {
        return Ok(evidence);
    }
    let paths = paths_at(&mut replay, frame)?;
    evidence.reads.clear();
    for input in inputs_of(products) {
        // The source says `arr[j]` for what was read as `arr[3]`.
        let is_spelling = |path: &&evidence::PathValue| {
            let is_same_write =
                matches!(input.source, Source::Event(at) | Source::Cell(at, _) if at == path.written);
            let root = |text: &'_ str| text.split_once('[').map(|(root, _)| root.to_owned());
            is_same_write
                && path.value == input.value
                && root(&path.text).is_some()
                && root(&path.text) == root(&input.text)
        };
        let mut spellings = paths.iter().filter(is_spelling).map(|path| path.text.as_str());
        let text = spellings.find(|text| !evidence.reads.contains_key(*text)).unwrap_or(&input.text);
        add_read(text, input, &mut evidence.reads, inspector)?;
    }
    Ok(evidence)
}

/// Adds the results of the calls that went into a write, which its line does not show.
pub fn add_results(evidence: &mut Evidence, write: Moment, inspector: &mut Inspector) -> Result<()> {
    let products = Vec::from_iter(inspector.product_at(write)?);
    for input in inputs_of(&products).filter(|input| input.text.ends_with(')')) {
        add_read(&input.text, input, &mut evidence.reads, inspector)?;
    }
    Ok(())
}

fn inputs_of(products: &[Product]) -> impl Iterator<Item = &Input> {
    let inputs = products.iter().filter_map(Product::fact).flat_map(|fact| &fact.inputs);
    inputs.filter(|input| {
        let is_value = !matches!(input.source, Source::Choice { .. }) && !input.value.is_absent();
        is_value && !input.text.is_empty() && (input.role != Role::Base || input.value == Value::Null)
    })
}

fn add_read(text: &str, input: &Input, reads: &mut ReadValues, inspector: &mut Inspector) -> Result<()> {
    if reads.len() < MOST_READS && !reads.contains_key(text) {
        let mut replay = inspector.flows().cursors.at(input.moment)?;
        reads.insert(text.into(), evidence::in_brief(&input.value, &mut replay)?.into());
    }
    Ok(())
}
