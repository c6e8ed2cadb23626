use std::cell::Cell;
use std::sync::mpsc::channel;

use wavestep_embedding::{Halt, Probe, Value};
use wavestep_engine::Direction::{Backward, Forward};
use wavestep_engine::{
    Direction, Exit, InputLine, LaunchError, Location, Motion, NullListener, Purpose, Reason, Session,
    Trigger,
};
use wavestep_model::{Event, MAIN_THREAD};
use wavestep_trace::{Replay, Trace};

use crate::support::{debug, record, start, state, states};

fn go(session: &mut Session, motion: Motion, direction: Direction) -> (Reason, String) {
    let reason = session.go(&motion, direction, &mut NullListener).unwrap().reason;
    (reason, session.look(|replay, _| state(replay)).unwrap())
}

fn line(line: u32) -> Location {
    Location::Line { file: "a.test".into(), line }
}

fn print(session: &mut Session, text: &str) -> Result<wavestep_model::Value, String> {
    session.evaluate(text, session.selected(), &mut NullListener).map_err(|error| error.to_string())
}

/// The events that enter, leave and throw.
fn control(trace: Trace) -> String {
    let mut replay = Replay::new(trace);
    let word = |event| match event {
        Event::Call(_) => "call ",
        Event::Return(_) => "return ",
        Event::Unwind => "unwind ",
        Event::Throw(_) => "throw ",
        Event::Catch(_) => "catch ",
        Event::Uncaught(_) => "uncaught ",
        _ => "",
    };
    std::iter::from_fn(|| replay.advance().unwrap()).map(word).collect::<String>().trim().into()
}

/// Lines 6 and 7 run first, and only then the function on lines 2 to 5.
fn calls_late(probe: &Probe) -> Result<(), Halt> {
    probe.statement(6, 1)?;
    probe.statement(7, 1)?;
    probe.set("total", || 0);
    let _call = probe.call("f", 1);
    for line in [2, 3, 5] {
        probe.statement_with(line, 1, |_| Ok::<_, Halt>(line))?;
        probe.set("total", || line);
    }
    Ok(())
}

#[test]
fn a_breakpoint_waits_for_its_own_line_and_the_program_stops_there() {
    for (location, stop) in [(line(3), 3), (line(4), 5), (Location::Function("f".into()), 2)] {
        let mut session = debug(calls_late);
        session.add_breakpoint(Trigger::At(location).into()).unwrap();
        let (reason, state) = go(&mut session, Motion::Continue, Forward);
        assert!(reason == Reason::Breakpoint && state.starts_with(&format!("f:{stop} ")), "{state}");
        assert_eq!(print(&mut session, "here()"), Ok(wavestep_model::Value::Long(stop)));
    }
    let mut session = debug(calls_late);
    session.add_breakpoint(Trigger::At(line(1)).into()).unwrap();
    assert_eq!(go(&mut session, Motion::Continue, Forward).0, Reason::End);
}

#[test]
fn until_reaches_a_line_that_has_not_run_yet() {
    let mut session = debug(calls_late);
    assert_eq!(go(&mut session, Motion::Until(line(3)), Forward), (Reason::Step, "f:3 total=2".into()));
}

#[test]
fn a_watch_waits_for_its_variable() {
    let mut session = debug(calls_late);
    session.add_breakpoint(Trigger::Watch("total".into()).into()).unwrap();
    for state in ["<top>:7 total=0", "f:2 total=2"] {
        assert_eq!(go(&mut session, Motion::Continue, Forward), (Reason::Watch, state.into()));
    }
}

#[test]
fn quitting_halts_the_interpreter_and_runs_its_destructors() {
    let (say, heard) = channel();
    let session = debug(move |probe| {
        let halted = (0..).try_for_each(|_| probe.statement(1, 1));
        say.send([halted.is_err(), probe.statement(2, 1).is_err(), probe.print("late").is_err()]).unwrap();
        halted
    });
    drop(session);
    assert_eq!(heard.recv(), Ok([true; 3]));
}

#[test]
fn guards_unwind_through_exceptions_and_panics() {
    let (trace, _) = record(|probe| {
        probe.statement(1, 1)?;
        let call = probe.call("thrower", 1);
        probe.throw(|| "oops");
        drop(probe.call("finally", 2));
        drop(call);
        probe.catch();
        let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let _guards = (probe.call("panicker", 3), probe.scope());
            std::panic::resume_unwind(Box::new(()))
        }));
        assert!(caught.is_err());
        probe.statement(2, 1)?;
        drop(probe.call("after", 4));
        Ok(())
    });
    assert_eq!(
        control(trace),
        "call call throw call return unwind catch call throw unwind catch call return"
    );
}

#[test]
fn a_panic_stops_the_debugger_where_it_happened() {
    let panics = |probe: &Probe| {
        probe.statement(1, 1)?;
        let _call = probe.call("f", 2);
        probe.define("n", || 1);
        probe.statement(3, 1)?;
        std::panic::resume_unwind(Box::new(()))
    };
    assert!(matches!(record(panics).1, Exit::Code(101, Some(_))));
    let mut session = debug(panics);
    assert_eq!(go(&mut session, Motion::Continue, Forward), (Reason::Exception, "f:3 n=1".into()));
    assert_eq!(go(&mut session, Motion::Continue, Forward).0, Reason::End);
    assert_eq!(go(&mut session, Motion::Continue, Backward).0, Reason::Exception);
}

#[test]
fn a_failure_keeps_its_frames_and_one_before_any_statement_is_a_syntax_error() {
    let (trace, exit) = record(|probe| {
        let _call = probe.call("f", 1);
        probe.statement(2, 1)?;
        Err(probe.fail(2, 1, "no"))
    });
    assert!(matches!(exit, Exit::Code(1, Some(failure)) if failure.span.start == 2));
    assert_eq!(control(trace), "call call throw uncaught");
    let (refused, _) = start(|probe| Err(probe.fail(usize::MAX, usize::MAX, "no")), Purpose::Debug);
    assert!(matches!(refused, Err(LaunchError::Diagnostics(_))));
    assert!(matches!(record(|probe| Err(probe.exit(7))).1, Exit::Code(7, None)));
}

#[test]
fn handles_are_shared_and_copies_are_not() {
    let (trace, _) = record(|probe| {
        let list = probe.list(|| [3, 1]);
        let point = probe.object("Point", || [("x", Value::from(&list))]);
        let map = probe.map(|| [(1, "one")]);
        probe.set("p", || &point);
        probe.set("l", || &list);
        probe.set("m", || &map);
        probe.set("c", || vec![Value::Null, u64::MAX.into(), Value::Symbol("f".into())]);
        probe.statement(1, 1)?;
        list.put(0, || 7);
        list.insert(2, || 2.5);
        list.remove(1);
        point.put("y", || true);
        map.remove(1);
        map.put("k", || &map);
        probe.statement(2, 1)?;
        list.put(9, || 0);
        map.clear();
        Ok(())
    });
    let copy = "c=[null, 18446744073709551615, f]";
    assert_eq!(
        states(trace),
        [
            format!(r#"<top>:1 {copy} l=[3, 1] m={{1: "one"}} p=Point{{x: [3, 1]}}"#),
            format!(r#"<top>:2 {copy} l=[7, 2.5] m={{"k": {{…}}}} p=Point{{x: [7, 2.5], y: true}}"#),
            format!("<top>:end {copy} l=? m={{}} p=Point{{x: {}, y: true}}", wavestep_expressions::UNKNOWN),
        ]
    );
}

#[test]
fn a_closure_assigns_the_variable_that_it_captured() {
    let (trace, _) = record(|probe| {
        let first = probe.call("f", 1);
        let dead = probe.define("n", || 0);
        drop(first);
        let _second = probe.call("f", 1);
        let live = probe.define("n", || 1);
        let closure = probe.file("b.test", "x").call("g", 1);
        probe.assign(live, || 2);
        probe.assign(dead, || 3);
        drop(closure);
        probe.statement(2, 1)
    });
    assert_eq!(states(trace)[0], "f:2 n=2");
}

#[test]
fn a_deep_recursion_shares_its_captured_variable_at_a_bounded_cost() {
    const DEPTH: usize = 300;
    let (trace, _) = record(|probe| {
        probe.define("n", || "global");
        let maker = probe.call("maker", 1);
        let shared = probe.define("n", || 0);
        drop(maker);
        let mut calls = Vec::new();
        for n in 0..DEPTH {
            calls.push(probe.call("f", 2));
            probe.capture("n", shared, || n);
            probe.set("n", || n + 1);
        }
        while !calls.is_empty() {
            probe.statement(3, 1)?;
            calls.pop();
        }
        Ok(())
    });
    let mut expected = vec![format!("f:3 n={DEPTH}"); DEPTH];
    expected.push(r#"<top>:end n="global""#.into());
    assert_eq!(states(trace.clone()), expected);

    let mut replay = Replay::new(trace);
    replay.next_step().unwrap();
    assert!(replay.moment().0 < 40 * DEPTH as u64);
    let held = |depth| replay.frame(MAIN_THREAD, depth).unwrap().assigned().next().unwrap().1.value.clone();
    let latest = wavestep_model::Value::Long(DEPTH as i64);
    let unknown = wavestep_model::Value::Unknown;
    assert_eq!((held(DEPTH), held(2)), (latest, unknown));
}

#[test]
fn the_hook_adds_no_steps_and_its_failures_end_only_the_expression() {
    let mut session = debug(|probe| {
        let x = Cell::new(1);
        probe.set("x", || x.get());
        probe.statement_with(1, 1, |text| {
            let _call = probe.call("helper", 5);
            probe.statement(6, 1)?;
            match text {
                "fails()" => return Err(probe.fail(6, 1, "it cannot be")),
                "x = 5" => x.set(5),
                _ => return Ok(42),
            }
            probe.set("x", || x.get());
            Ok(0)
        })?;
        probe.set("y", || x.get() * 2);
        probe.statement(2, 1)
    });
    assert_eq!(print(&mut session, "answer()"), Ok(wavestep_model::Value::Long(42)));
    assert_eq!(print(&mut session, "fails()"), Err("it cannot be".into()));
    assert!(session.assign("x", "6", session.selected(), &mut NullListener).is_err());
    session.assign("x", "5", session.selected(), &mut NullListener).unwrap();
    assert_eq!(go(&mut session, Motion::Step, Forward), (Reason::Step, "<top>:2 x=5 y=10".into()));
    assert_eq!(session.trace().steps(), 2);
    assert!(print(&mut session, "answer()").unwrap_err().contains("cannot run code here"));
}

#[test]
fn it_waits_for_typed_input() {
    let mut session = debug(|probe| {
        probe.statement(1, 1)?;
        let line = probe.read_line()?;
        probe.set("line", || line);
        probe.statement(2, 1)
    });
    assert_eq!(go(&mut session, Motion::Step, Forward).0, Reason::Pause);
    session.give_input(InputLine::Line("hi".into())).unwrap();
    assert_eq!(go(&mut session, Motion::Step, Forward).1, r#"<top>:2 line="hi""#);
}
