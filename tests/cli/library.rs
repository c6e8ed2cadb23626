//! The library's calls that need no interpreter of the host's: subscriptions, and running rules.

use std::cell::RefCell;
use std::collections::BTreeMap;

use wavestep::{ErrorKind, EventKind, Rules, Tracer, Value};
use wavestep_testkit::need;

use crate::support::Folder;

#[test]
fn subscribers_hear_a_program_and_its_recording_alike() {
    let program =
        "list seen = []\nnumber half(number n) {\n    push(seen, n)\n    return 1 / n\n}\nhalf(2)\nhalf(0)\n";
    let folder = Folder::with("a.rules", program);
    folder.run(&["record", "a.rules"]);
    for run in ["a.rules", "a.wst"] {
        let heard = RefCell::new(Vec::new());
        let kinds = [
            EventKind::Line,
            EventKind::Call,
            EventKind::Return,
            EventKind::Write,
            EventKind::Change,
            EventKind::Exception,
        ];
        let tracer = kinds.into_iter().fold(Tracer::new(), |tracer, kind| {
            tracer.on(kind, |event| {
                let value = event.value().unwrap_or_default();
                let name = event.variable().unwrap_or(event.function());
                let line = event.line();
                heard
                    .borrow_mut()
                    .push(format!("{:?} {line} {name} {value}", event.kind()).trim().to_owned());
            })
        });
        assert_eq!(tracer.run(folder.path(run)).unwrap(), 1);
        let expected = "Call 1 <top>, Line 1 <top>, Write 1 seen [], \
            Line 6 <top>, Call 2 half, Write 2 n 2.0, Line 3 half, Change 3 half [2.0], Line 4 half, Return 6 half 0.5, \
            Line 7 <top>, Call 2 half, Write 2 n 0.0, Line 3 half, Change 3 half [2.0, 0.0], Line 4 half, \
            Exception 4 half division by zero";
        assert_eq!(heard.take().join(", "), expected);
    }
}

#[test]
fn subscribers_hear_each_thread_of_a_java_program() {
    need!(JDK);
    let folder = Folder::with_example("java/Threads.java");
    let mut calls = BTreeMap::new();
    let tracer = Tracer::new().on(EventKind::Call, |event| {
        if event.function().ends_with("increment") {
            *calls.entry(event.thread().to_owned()).or_insert(0) += 1;
        }
    });
    assert_eq!(tracer.run(folder.path("Threads.java")).unwrap(), 0);
    assert_eq!(calls.into_values().collect::<Vec<_>>(), [20, 20]);
}

#[test]
fn a_subscriber_can_end_an_endless_program() {
    let folder = Folder::with("a.rules", "while (true) {}");
    let tracer = Tracer::new().on(EventKind::Line, |event| {
        if event.step() == 1000 {
            event.stop()
        }
    });
    assert_eq!(tracer.run(folder.path("a.rules")).unwrap_err().kind(), ErrorKind::Stopped);
    folder.write("b.rules", "print(");
    assert_eq!(Tracer::new().run(folder.path("b.rules")).unwrap_err().kind(), ErrorKind::Compile);
    assert_eq!(Tracer::new().run(folder.path("c.rules")).unwrap_err().kind(), ErrorKind::Unusable);
}

#[test]
fn values_pass_into_rules_and_back_unchanged() {
    let nested = Value::Map(vec![
        ("long enough to be on the heap".into(), vec![Value::Bool(true), 1.5.into()].into()),
        (2.0.into(), "é".into()),
    ]);
    let rules =
        Rules::new("number f() { return count + 1 } map back = same(given) count = f() print(max(1, 2))")
            .input("given", nested.clone())
            .input("count", 0)
            .input("count", 41)
            .function("same", |arguments| Ok(arguments[0].clone()))
            .function("max", |_| Ok("the host's".into()));
    let results = rules.run().unwrap();
    assert_eq!((results.get("back").unwrap(), results.get("count").unwrap()), (nested, Value::Float(42.0)));
    assert_eq!(results.output(), "\"the host's\"\n");
    assert_eq!(results.get("missing").unwrap_err().kind(), ErrorKind::Unusable);
}

#[test]
fn each_way_for_rules_to_fail_has_its_kind_and_its_cause() {
    let limited = |text| Rules::new(text).max_memory(100_000);
    let cases = [
        (Rules::new("string s = n").input("n", 1), ErrorKind::Compile, "must be a string"),
        (Rules::new("number n = 1").input("n", 1), ErrorKind::Compile, "already declared, as an input"),
        (Rules::new("").input("n", i64::MAX), ErrorKind::Unusable, "cannot hold exactly"),
        (Rules::new("").input("n", vec![Value::Null]), ErrorKind::Unusable, "has no such value"),
        (
            Rules::new("\nf()").function("f", |_| Err("refused".into())),
            ErrorKind::Failed,
            "program.rules:2:1",
        ),
        (
            Rules::new("list a = [] push(a, a) f(a)").function("f", |_| Ok(Value::Null)),
            ErrorKind::Failed,
            "holds itself",
        ),
        (
            Rules::new("n = 1 n = 2 n = 3").input("n", 0).max_steps(2),
            ErrorKind::StepLimit,
            "more than 2 steps",
        ),
        (
            limited("string s = \"12345678\" while (true) { s = s + s }"),
            ErrorKind::MemoryLimit,
            "100000 bytes",
        ),
        (limited("while (true) { print(1) }"), ErrorKind::MemoryLimit, "printed more than"),
    ];
    for (rules, kind, cause) in cases {
        let error = rules.run().unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{:?}: {error}", error.kind());
    }
    assert!(Rules::new("n = 1 n = 2").input("n", 0).max_steps(2).run().is_ok());
    let shared = limited("list a = [] for (i in range(60)) { a = [a, a] }").run().unwrap();
    assert!(shared.get("a").unwrap_err().to_string().contains("too large to copy"));
}
