//! The Rust in `docs/library.md`, compiled and run.

use std::cell::RefCell;

use wavestep::{Arithmetic, Division, Error, EventKind, Language, Remainder, Rules, Tracer, Value, Variable};

use crate::support::{Folder, blocks, has_words};

#[test]
fn every_block_is_in_this_file() {
    let blocks = blocks("docs/library.md", "rust");
    assert!(!blocks.is_empty());
    blocks.iter().for_each(|block| assert!(has_words(include_str!("library.rs"), block), "{block}"));
}

struct Cell {
    variable: Variable,
    value: RefCell<String>,
}

struct Closure {
    name: String,
    line: usize,
    captured: Vec<(String, Cell)>,
}

#[test]
fn a_closure_sees_what_it_captured() {
    let language = Language::new("closures", "closures", |_, probe| {
        let outer = probe.call("counter", 1);
        let cell = Cell { variable: probe.define("count", || "none"), value: RefCell::new("five".into()) };
        let closure = Closure { name: "increment".into(), line: 1, captured: vec![("count".into(), cell)] };
        drop(outer);
        let call = probe.call(&closure.name, closure.line);
        if probe.is_recording() {
            for (name, cell) in &closure.captured {
                probe.capture(name, cell.variable, || cell.value.borrow().clone());
            }
        }
        probe.statement(1, 1).map(|()| drop(call))
    });
    let folder = Folder::with("a.closures", "increment()");
    let mut seen = None;
    let tracer =
        Tracer::new().language(language).on(EventKind::Line, |event| seen = event.evaluate("count").ok());
    assert_eq!(tracer.run(folder.path("a.closures")).unwrap(), 0);
    assert_eq!(seen.as_deref(), Some("\"five\""));
}

#[test]
fn expressions_follow_the_declared_arithmetic() {
    let interpret = |_: &str, probe: &wavestep::Probe| probe.statement(1, 1);
    let arithmetic = Arithmetic::new().division(Division::Float).remainder(Remainder::SignOfDivisor);
    let language = Language::new("halves", "half", interpret).with_arithmetic(arithmetic);
    let folder = Folder::with("a.half", "one");
    let mut seen = None;
    let tracer = Tracer::new()
        .language(language)
        .on(EventKind::Line, |event| seen = event.evaluate("7 / 2 + -7 % 3").ok());
    assert_eq!(tracer.run(folder.path("a.half")).unwrap(), 0);
    assert_eq!(seen.as_deref(), Some("5.5"));
}

#[test]
fn subscribing_and_running_rules() -> Result<(), Error> {
    Tracer::new()
        .on(EventKind::Write, |event| println!("line {}: {:?}", event.line(), event.value()))
        .run("examples/sum.calc")?;

    let results = Rules::new("number total = sum(prices) * (1 + tax())")
        .input("prices", vec![12.5, 7.5])
        .function("tax", |_| Ok(0.25.into()))
        .max_steps(10_000)
        .max_memory(1 << 20)
        .run()?;
    assert_eq!(results.get("total")?, Value::Float(25.0));
    Ok(())
}
