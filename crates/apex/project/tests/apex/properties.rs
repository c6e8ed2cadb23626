//! Random programs, against what Rust computes.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use wavestep_apex_project::{Options, Outcome};

use crate::support::{build, verdicts};

/// Its text, its value, and whether it is a Long.
type Term = (String, i64, bool);

fn terms() -> impl Strategy<Value = Term> {
    let leaf = prop_oneof![
        (-40..40i64).prop_map(|n| (format!("({n})"), n, false)),
        (0..i32::MAX).prop_map(|n| (format!("same({n})"), n.into(), false)),
        (0..i64::MAX).prop_map(|n| (format!("{n}L"), n, true)),
    ];
    leaf.prop_recursive(4, 16, 2, |inner| (inner.clone(), 0..8usize, inner).prop_map(combine))
}

fn combine(((left, a, is_long), operator, (right, b, other_is_long)): (Term, usize, Term)) -> Term {
    let is_wide = is_long || other_is_long;
    let (text, value, is_wide) = match operator {
        0 => (format!("({left} + {right})"), a.wrapping_add(b), is_wide),
        1 => (format!("({left} - {right})"), a.wrapping_sub(b), is_wide),
        2 => (format!("({left} * {right})"), a.wrapping_mul(b), is_wide),
        3 if b != 0 => (format!("({left} / {right})"), a.wrapping_div(b), is_wide),
        4 if b != 0 => (format!("Math.mod({left}, {right})"), a.wrapping_rem(b), is_wide),
        5 => (format!("({left} << {right})"), a << (b & if is_long { 63 } else { 31 }), is_long),
        6 => (format!("({left} < {right} ? {left} : {right})"), a.min(b), is_wide),
        _ => (format!("({left} ^ {right})"), a ^ b, is_wide),
    };
    (text, if is_wide { value } else { (value as i32).into() }, is_wide)
}

pub fn samples<S: Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

fn output(statements: &str, collects_always: bool) -> Vec<String> {
    let text = format!(
        "@IsTest class T {{ static Integer same(Integer n) {{ return n; }} @IsTest static void t() {{ {statements} }} }}"
    );
    let verdict =
        &verdicts(&build(&[("T.cls", &text)]), &Options { collects_always, ..Options::default() })["T.t"];
    assert_eq!(verdict.outcome, Outcome::Pass, "{}", verdict.message);
    verdict.output.lines().map(String::from).collect()
}

#[test]
fn integers_wrap_at_the_width_of_their_type() {
    let terms = samples(terms(), 300);
    let printed =
        output(&terms.iter().map(|(text, ..)| format!("System.debug({text});\n")).collect::<String>(), true);
    assert_eq!(printed.len(), terms.len());
    terms
        .iter()
        .zip(printed)
        .for_each(|((text, value, _), printed)| assert_eq!(printed, value.to_string(), "{text}"));
}

#[test]
fn a_map_with_list_keys_keeps_the_order_of_insertion() {
    let mut statements = String::from("Map<List<Integer>, Integer> m = new Map<List<Integer>, Integer>();");
    let mut entries = Vec::<(i32, i32)>::new();
    let mut wanted = Vec::new();
    for (key, value) in samples((0..8, proptest::option::of(0..100)), 200) {
        match (entries.iter().position(|entry| entry.0 == key), value) {
            (Some(index), Some(value)) => entries[index].1 = value,
            (Some(index), None) => _ = entries.remove(index),
            (None, _) => entries.extend(value.map(|value| (key, value))),
        }
        let key = format!("new List<Integer>{{ {key} }}");
        statements += &value.map_or(format!("m.remove({key});"), |value| format!("m.put({key}, {value});"));
        statements += "System.debug(m.values());\n";
        wanted.push(format!(
            "({})",
            entries.iter().map(|entry| entry.1.to_string()).collect::<Vec<_>>().join(", ")
        ));
    }
    assert_eq!(output(&statements, true), wanted);
}
