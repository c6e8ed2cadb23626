//! Makes one account of a statement from several ways through it that all fit its events.

use wavestep_dataflow::{Fact, FactKind, Input, Source, StepFlow};
use wavestep_model::Value;

/// It is the longest way, with what the others read added. Whatever they do not all have is unsure.
pub fn common(mut ways: Vec<Vec<StepFlow>>) -> Vec<StepFlow> {
    let length = |way: &Vec<StepFlow>| way.iter().map(|flow| flow.facts.len()).sum::<usize>();
    let Some(longest) = (0..ways.len()).max_by_key(|&index| length(&ways[index])) else { return Vec::new() };
    let mut common = ways.swap_remove(longest);
    for other in &ways {
        for flow in &mut common {
            let others =
                other.iter().find(|other| other.step == flow.step).map_or(&[][..], |flow| &flow.facts);
            for fact in &mut flow.facts {
                reconcile(fact, others.iter().find(|other| is_twin(fact, other)));
            }
        }
    }
    common
}

fn is_twin(one: &Fact, other: &Fact) -> bool {
    match (one.kind, other.kind) {
        (FactKind::Event | FactKind::Cell(_), _) => one.kind == other.kind && one.moment == other.moment,
        (FactKind::Test(_), FactKind::Test(_)) => one.position == other.position,
        _ => one.kind == other.kind && one.position == other.position,
    }
}

fn reconcile(fact: &mut Fact, twin: Option<&Fact>) {
    let Some(twin) = twin else {
        fact.is_sure = false;
        return;
    };
    if twin.kind != fact.kind {
        fact.value = Value::Unknown;
    }
    let is_same = |one: &Input, other: &Input| match (&one.source, &other.source) {
        (Source::Choice { block, .. }, Source::Choice { block: other, .. }) => block == other,
        (Source::Fact(one), Source::Fact(other)) => one.step == other.step,
        (one, other) => one == other,
    };
    for input in &mut fact.inputs {
        input.is_sure &= twin.inputs.iter().any(|other| other.is_sure && is_same(input, other));
    }
    for other in &twin.inputs {
        // These may name a fact of their own way.
        if !matches!(other.source, Source::Choice { .. } | Source::Fact(_))
            && !fact.inputs.iter().any(|input| is_same(input, other))
        {
            fact.inputs.push(other.unsure());
            fact.is_copy = false;
        }
    }
}
