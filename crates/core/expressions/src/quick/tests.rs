use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use wavestep_model::*;
use wavestep_trace::{Header, Limits, Recorder, Replay};

use super::{Quick, QuickEvaluator};
use crate::operators::OPERATORS;
use crate::{Expression, Fault, Names, Reader, Reads, ThreadDepth};

const LIST: Datum = Datum::Object(ObjectId(1));
const NODE: Datum = Datum::Object(ObjectId(2));
const VARIABLES: [(&str, Datum); 14] = [
    ("one", Datum::Int(1)),
    ("least", Datum::Int(i32::MIN)),
    ("long", Datum::Long((1 << 53) + 1)),
    ("half", Datum::Double(0.5)),
    ("two", Datum::Double(2.0)),
    ("nan", Datum::Double(f64::NAN)),
    ("yes", Datum::Bool(true)),
    ("none", Datum::Null),
    ("unseen", Datum::Unknown),
    ("unset", Datum::Absent),
    ("list", LIST),
    ("node", NODE),
    ("boxed", Datum::Object(ObjectId(3))),
    ("lost", Datum::Object(ObjectId(4))),
];

/// A step at which those variables are in scope.
fn state(arithmetic: Option<Arithmetic>) -> Replay {
    let dialect = Dialect { integers_are_32_bit: true, arithmetic, ..Dialect::default() };
    let mut recorder =
        Recorder::temporary(&Header { dialect, ..Header::default() }, Limits::default()).unwrap();
    recorder.declare_source(Source::embedded("p", ""));
    let function = recorder.declare_function(Function::default());
    let mut scope = None;
    recorder.call(function);
    for (name, value) in VARIABLES {
        let variable = recorder.declare_variable(Variable {
            name: name.into(),
            owner: Owner::Local(function),
            line: 1,
            type_name: String::new(),
        });
        scope = Some(recorder.declare_scope(Scope { variable, block: 0, outer: scope }));
        recorder.write(variable, value);
    }
    let objects = [
        (Shape::List, &[][..], &[Datum::Int(2), NODE, Datum::Double(-0.0)][..]),
        (Shape::Record, &["next", "items"], &[Datum::Null, LIST]),
        (Shape::Scalar, &["value"], &[Datum::Int(1)]),
    ];
    for (id, (shape, fields, cells)) in (1..).zip(objects) {
        let fields = fields.iter().map(|&field| field.into()).collect();
        let type_id = recorder.declare_type(Type { shape, fields, ..Type::default() });
        recorder.snapshot(ObjectId(id), type_id, cells.iter().copied());
    }
    let site = recorder.declare_site(Site { function, line: 1, column: 1, scope });
    recorder.step(site);
    let mut replay = Replay::new(recorder.trace().unwrap());
    replay.next_step().unwrap();
    replay
}

fn expressions() -> impl Strategy<Value = String> {
    let leaves =
        VARIABLES.map(|(name, _)| name).into_iter().chain(["0", "2", "33", "1.0", "null", "nowhere"]);
    select(Vec::from_iter(leaves)).prop_map(String::from).prop_recursive(3, 8, 2, |inner| {
        let operator = select(Vec::from(OPERATORS.map(|(symbol, ..)| symbol)));
        prop_oneof![
            4 => (inner.clone(), operator, inner.clone()).prop_map(|(a, operator, b)| format!("({a} {operator} {b})")),
            1 => (select(vec!["list", "node.items", "none", "lost"]), inner.clone()).prop_map(|(a, b)| format!("{a}[{b}]")),
            1 => (inner.clone(), select(vec!["next", "items", "length"])).prop_map(|(a, field)| format!("({a}).{field}")),
            1 => (select(vec!["!", "-"]), inner).prop_map(|(sign, a)| format!("{sign}({a})")),
        ]
    })
}

#[test]
fn a_quick_result_is_the_evaluators() {
    compare_with_the_evaluator(None, 20_000);
}

#[test]
fn a_quick_result_follows_declared_arithmetic() {
    let usual = Arithmetic::default();
    let declared = [
        Arithmetic { integers: Integers::I8, overflow: Overflow::Saturates, ..usual },
        Arithmetic {
            integers: Integers::I32,
            overflow: Overflow::Fails,
            division: Division::Floored,
            ..usual
        },
        Arithmetic { integers: Integers::Unbounded, remainder: Remainder::SignOfDivisor, ..usual },
        Arithmetic { integers: Integers::Floats, division_by_zero: DivisionByZero::GivesNull, ..usual },
    ];
    for arithmetic in declared {
        compare_with_the_evaluator(Some(arithmetic), 3000);
    }
}

fn compare_with_the_evaluator(arithmetic: Option<Arithmetic>, cases: u32) {
    let replay = state(arithmetic);
    let answered = std::cell::Cell::new(0);
    let names = Names::new(replay.catalog());
    let at = ThreadDepth::innermost(&replay);
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let check = |text: String| {
        let replay = &mut replay.clone();
        let reads = &mut Reads::default();
        let mut expression = Expression::parse(&text, &names, replay).unwrap();
        let quick = QuickEvaluator::new(replay, at, reads).plain(&mut expression.node);
        if quick != Quick::HARD {
            let found = Fault::tolerate(expression.evaluate(replay, at, reads)).unwrap();
            let plain = found.map(|found| Reader::new(replay, reads).plain(found.value).unwrap());
            prop_assert_eq!(quick.value(), plain, "{}", text);
            answered.set(answered.get() + usize::from(quick.value().is_some()));
        }
        Ok(())
    };
    runner.run(&expressions(), check).unwrap();
    assert!(answered.get() > cases as usize / 12, "only {} had a quick value", answered.get());
}
