//! Compares recordings with what single-stepping through JDI sees.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde_json::{Map, Value};
use wavestep_model::Event;
use wavestep_model::ValueOf::Int;

use crate::harness::*;
use crate::{jdk, on_jdks};

struct Stop {
    function: String,
    line: u64,
    vars: Map<String, Value>,
    /// For the oracle, a stop in the middle of a line. For us, a step on the line of its frame's last one.
    is_extra: bool,
}

type Threads = BTreeMap<String, Vec<Stop>>;

on_jdks!(steps_are_the_oracles: jdk_17 = 17, jdk_25 = 25);

fn steps_are_the_oracles(jdk: &Jdk, release: u32) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Wide.java"), wide_slots()).unwrap();
    let mut files = [
        "examples/java/Sorts.java",
        "examples/java/Tour.java",
        "examples/java/Threads.java",
        "bench/JdiOracle.java",
    ]
    .map(in_repository)
    .to_vec();
    files.extend([program("Traps.java"), folder.path().join("Wide.java")]);
    let classes = jdk.compile(&["-g"], &files);
    for main in &["Tour", "Traps", "Sorts", "Wide", "Threads"][..if release == 17 { 5 } else { 2 }] {
        let mut oracle = jdk.tool("java");
        let expected = parse(&succeed(
            oracle
                .args(["-XX:TieredStopAtLevel=1", "-cp"])
                .arg(classes.path())
                .arg("JdiOracle")
                .arg(classes.path())
                .arg(main),
        ));
        let run = record(jdk.launch(classes.path(), &[main]));
        run.assert_succeeded();
        let recorded = steps(&run);
        assert_eq!(recorded.keys().collect::<Vec<_>>(), expected.keys().collect::<Vec<_>>());
        for (thread, stops) in expected.iter().filter(|(thread, _)| *thread == "main") {
            compare(stops, &recorded[thread]);
            compare(stops, &steps(&record_attached(&jdk.launch(classes.path(), &[main])))[thread]);
        }
        // What a worker in Threads sees of the counter differs from run to run, so only its lines are compared.
        for (thread, stops) in expected.iter().filter(|(thread, _)| *thread != "main") {
            let lines = |stops: &[Stop]| {
                stops.iter().filter(|stop| !stop.is_extra).map(|stop| stop.line).collect::<Vec<_>>()
            };
            assert_eq!(lines(&recorded[thread]), lines(stops));
        }
        if *main == "Tour" {
            check_tours_results(&run);
        }
        if *main == "Traps" {
            let passes = |line| {
                recorded["main"]
                    .iter()
                    .filter(|stop| stop.function == "Traps.loops" && stop.line == line)
                    .count()
            };
            let first = recorded["main"].iter().find(|stop| stop.function == "Traps.loops").unwrap().line;
            assert_eq!(
                [passes(first + 1), passes(first + 2), passes(first + 3)],
                [1 + 6, 1 + 4, 4],
                "loops on one line"
            );
        }
    }
}

#[test]
fn a_class_from_before_stack_maps_matches_too() {
    let jdk = jdk!();
    let ancient = jdk!(JDK_8)
        .compile(&["-g", "-source", "1.4", "-target", "1.4", "-XDjsrlimit=0"], &[program("Ancient.java")]);
    assert!(succeed(jdk.tool("javap").arg("-c").arg(ancient.path().join("Ancient.class"))).contains("jsr"));
    let expected = parse(&succeed(
        jdk.tool("java").arg(in_repository("bench/JdiOracle.java")).arg(ancient.path()).arg("Ancient"),
    ));
    compare(&expected["main"], &steps(&record(jdk.launch(ancient.path(), &["Ancient"])))["main"]);
}

/// The oracle sees neither results nor exceptions.
fn check_tours_results(run: &Run) {
    let mut story = Vec::new();
    run.each_event(|event, replay| {
        let left = || &replay.catalog()[replay.last_left()].name;
        match event {
            Event::Throw(_) => story.push(format!("throw in {}", function(replay))),
            Event::Unwind => story.push(format!("leave {}", left())),
            Event::Catch(_) => story.push(format!("catch in {}", function(replay))),
            Event::Return(Int(result)) if left() == "Tour.factorial" => story.push(result.to_string()),
            _ => {}
        }
    });
    let expected = "throw in Tour.divide, leave Tour.divide, leave Tour.middle, catch in Tour.exceptions, 1, 2, 6, 24, 120";
    assert_eq!(story.join(", "), expected);
}

/// A method whose later slots need the `wide` forms of their instructions.
fn wide_slots() -> String {
    let mut body = String::new();
    (0..130).for_each(|n| write!(body, "long v{n} = {n}; ").unwrap());
    format!(
        "class Wide {{ public static void main(String[] a) {{\n{body}\nint last = 1;\nlast += 1000;\ndouble[] d = {{last}};\nd[0] = v129;\n}} }}"
    )
}

fn parse(lines: &str) -> Threads {
    let mut threads = Threads::new();
    for line in lines.lines() {
        let stop: Value = serde_json::from_str(line).unwrap();
        threads.entry(stop["thread"].as_str().unwrap().into()).or_default().push(Stop {
            function: stop["function"].as_str().unwrap().into(),
            line: stop["line"].as_u64().unwrap(),
            vars: stop["vars"].as_object().unwrap().clone(),
            is_extra: stop["mid"] == true,
        });
    }
    threads
}

fn steps(run: &Run) -> Threads {
    let mut threads = Threads::new();
    let mut last_lines = BTreeMap::new();
    run.each_event(|event, replay| {
        if let Event::Step(_) = event {
            let is_first = replay.is_first_step_of_call();
            let step = step_record(replay);
            let line = step.point.line.unwrap().into();
            let is_extra = last_lines.insert((step.point.thread.clone(), step.point.depth), line)
                == Some(line)
                && !is_first;
            threads.entry(step.point.thread).or_default().push(Stop {
                function: step.point.function.unwrap(),
                line,
                vars: step.vars,
                is_extra,
            });
        }
    });
    threads
}

/// Every stop at a line's start must be a step, with the same values. A stop in the middle of a line may stand
/// for a step on it, and only our repeated steps on a line may go unmatched.
fn compare(expected: &[Stop], recorded: &[Stop]) {
    let skipping = |from: &BTreeSet<usize>| -> BTreeSet<usize> {
        from.iter()
            .flat_map(|&start| {
                start..=start + recorded[start..].iter().take_while(|step| step.is_extra).count()
            })
            .collect()
    };
    let mut positions = BTreeSet::from([0]);
    for stop in expected {
        let fits = |step: &Stop| {
            step.function == stop.function
                && step.line == stop.line
                && (stop.is_extra
                    || stop.vars.iter().all(|(name, value)| is_same(value, step.vars.get(name))))
        };
        let mut next: BTreeSet<usize> = skipping(&positions)
            .into_iter()
            .filter(|&at| recorded.get(at).is_some_and(fits))
            .map(|at| at + 1)
            .collect();
        if stop.is_extra {
            next.extend(&positions);
        }
        let ours = recorded
            .get(*skipping(&positions).last().unwrap())
            .map(|step| (&step.function, step.line, &step.vars));
        assert!(
            !next.is_empty(),
            "the oracle has {}:{} {:?}\nand we have {ours:?}",
            stop.function,
            stop.line,
            stop.vars
        );
        positions = next;
    }
    assert!(skipping(&positions).contains(&recorded.len()), "we have steps after the oracle's last");
}

/// The oracle does not escape text or quote the characters of an array, and formats floats as its own JDK does.
fn is_same(expected: &Value, shown: Option<&Value>) -> bool {
    let expected = expected.as_str().unwrap();
    let Some(shown) = shown.and_then(Value::as_str) else { return false };
    let unescaped = serde_json::from_str::<String>(shown).map(|text| format!("\"{text}\""));
    let bits = |text: &str| if text.contains('.') { text.parse().ok().map(f64::to_bits) } else { None };
    let is_characters = shown.starts_with("['") && shown.replace('\'', "") == expected;
    expected == shown
        || is_characters
        || unescaped.is_ok_and(|text| text == expected)
        || (bits(expected).is_some() && bits(expected) == bits(shown))
}
