//! Any order of calls, scopes, captures and writes shows what a naive interpreter's environment holds.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::support::{record, seeded, states};

const NAMES: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Copy, Debug)]
enum Act {
    Statement(usize),
    Call(usize),
    Open,
    /// Drops the guard that is this far from the innermost, before those inside it.
    Leave(usize),
    Define(usize),
    Set(usize),
    /// Names one of the variables that were ever defined, counting back from the latest.
    Capture(usize, usize),
    Assign(usize),
}

fn act() -> impl Strategy<Value = Act> {
    prop_oneof![
        4 => (1..4usize).prop_map(Act::Statement),
        1 => (0..2usize).prop_map(Act::Call),
        2 => Just(Act::Open),
        2 => prop_oneof![5 => Just(0), 1 => 1..3usize].prop_map(Act::Leave),
        2 => (0..3usize).prop_map(Act::Define),
        2 => (0..3usize).prop_map(Act::Set),
        2 => (0..3usize, 0..3usize).prop_map(|(name, back)| Act::Capture(name, back)),
        1 => (0..3usize).prop_map(Act::Assign),
    ]
}

struct Level {
    function: String,
    /// Where its call starts among the levels.
    call: usize,
    /// The number of the act that made each.
    variables: BTreeMap<&'static str, usize>,
}

/// The state at each step, and the value that each act reports.
fn naive(acts: &[Act]) -> (Vec<String>, Vec<usize>) {
    let mut levels = vec![Level { function: "<top>".into(), call: 0, variables: BTreeMap::new() }];
    let mut states = Vec::new();
    let mut defined = Vec::new();
    let mut cells: Vec<usize> = (0..acts.len()).collect();
    let mut reported = cells.clone();
    for (value, &act) in acts.iter().enumerate() {
        let count = levels.len();
        let last = levels.last().unwrap();
        let function = last.function.clone();
        let call = last.call;
        let variables = BTreeMap::new();
        let mut seen = [0].into_iter().chain(call..count);
        match act {
            Act::Statement(line) => {
                let visible: BTreeMap<_, _> = seen.flat_map(|level| &levels[level].variables).collect();
                let shown: String =
                    visible.iter().map(|(name, cell)| format!(" {name}={}", cells[**cell])).collect();
                states.push(format!("{function}:{line}{shown}"));
            }
            Act::Call(name) => levels.push(Level { function: format!("f{name}"), call: count, variables }),
            Act::Open => levels.push(Level { function, call, variables }),
            Act::Leave(further) if further + 1 < count => levels.truncate(count - 1 - further),
            Act::Leave(_) => {}
            Act::Define(name) => {
                levels[count - 1].variables.insert(NAMES[name], value);
                defined.push(value);
            }
            Act::Set(name) => {
                match seen.by_ref().rev().find_map(|level| levels[level].variables.get(NAMES[name])) {
                    Some(&cell) => cells[cell] = value,
                    None => _ = levels[count - 1].variables.insert(NAMES[name], value),
                }
            }
            Act::Capture(name, back) => {
                if let Some(&cell) = defined.iter().nth_back(back) {
                    levels[count - 1].variables.insert(NAMES[name], cell);
                    reported[value] = cells[cell];
                }
            }
            Act::Assign(back) => {
                if let Some(&cell) = defined.iter().nth_back(back) {
                    cells[cell] = value;
                }
            }
        }
    }
    (states, reported)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_step_shows_the_environment(acts in prop::collection::vec(act(), 0..120)) {
        let (expected, reported) = naive(&acts);
        let (trace, _) = record(move |probe| {
            let mut guards: Vec<Box<dyn std::fmt::Debug>> = Vec::new();
            let mut defined = Vec::new();
            for (&value, &act) in reported.iter().zip(&acts) {
                match act {
                    Act::Statement(line) => probe.statement(line, 1)?,
                    Act::Call(name) => guards.push(Box::new(probe.call(&format!("f{name}"), 1))),
                    Act::Open => guards.push(Box::new(probe.scope())),
                    // A vector drops the outermost first.
                    Act::Leave(further) if further < guards.len() => guards.truncate(guards.len() - 1 - further),
                    Act::Leave(_) => {}
                    Act::Define(name) => defined.push(probe.define(NAMES[name], || value)),
                    Act::Capture(_, back) | Act::Assign(back) if back >= defined.len() => {}
                    Act::Capture(name, back) => probe.capture(NAMES[name], defined[defined.len() - 1 - back], || value),
                    Act::Assign(back) => probe.assign(defined[defined.len() - 1 - back], || value),
                    Act::Set(name) => probe.set(NAMES[name], || value),
                }
            }
            Ok(())
        });
        let mut recorded = states(trace);
        prop_assert!(recorded.pop().unwrap().starts_with("<top>:end"));
        prop_assert_eq!(recorded, expected);
    }
}
