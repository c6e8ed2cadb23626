//! The VM as a target. Most sessions must go the same way with and without a recording.

use wavestep_engine::Motion::{Continue, Finish, Next, Step};
use wavestep_engine::{Cause, Direction, Input, InputLine};
use wavestep_model::Value;

use crate::support::{Debugger, Program, RECORDED, UNRECORDED};

fn both_ways(text: &str, session: impl Fn(&mut Debugger)) {
    for purpose in [RECORDED, UNRECORDED] {
        println!("{purpose:?}");
        let mut program = Program::new(text).collecting_always(true);
        program.launch.input = Input::Typed(Default::default());
        session(&mut program.debug(purpose));
    }
}

#[test]
fn the_count_session_goes_stop_for_stop() {
    both_ways(include_str!("../../../../../examples/count.rules"), |debugger| {
        debugger.break_at("3");
        assert_eq!(
            [Continue, Continue, Next, Continue, Continue].map(|motion| debugger.go(motion)),
            [
                "Breakpoint <top>:3 i=0.0",
                "Breakpoint <top>:3 i=1.0",
                "Step <top>:4 i=2.0",
                "Breakpoint <top>:3 i=2.0",
                "End <top> i=3.0"
            ]
        );
        assert_eq!(debugger.heard.0, "1.0\n2.0\n3.0\n\"done\"\n");
    });
}

const CALLS: &str = "list log = []
number countDown(number n) {
    while (n > 1) {
        n = n - 1
    }
    push(log, n)
    return n + len(log)
}
number total = countDown(2) + countDown(1)
{
    number total = 0
    print(total)
}";

#[test]
fn a_function_breakpoint_stops_once_a_call_and_finish_shows_the_result() {
    both_ways(CALLS, |debugger| {
        debugger.break_at("countDown");
        assert_eq!(debugger.go(Continue), "Breakpoint countDown:3 n=2.0 log=[]");
        assert_eq!(debugger.go(Continue), "Breakpoint countDown:3 n=1.0 log=[1.0]");
        let stop = debugger.travel(Finish, Direction::Forward);
        assert!(matches!(stop.cause, Some(Cause::Returned(Value::Double(3.0)))));
        assert_eq!(debugger.state(1), "<top>:9 log=[1.0, 1.0]");
        assert_eq!(debugger.print("countDown(5)"), "4.0");
        assert_eq!(debugger.go(Step), "Step <top>:11 log=[1.0, 1.0, 1.0] total=5.0");
        assert_eq!(debugger.go(Step), "Step <top>:12 total=0.0 log=[1.0, 1.0, 1.0]");
        assert_eq!(debugger.go(Step), "End <top> log=[1.0, 1.0, 1.0] total=5.0");
    });
}

#[test]
fn every_test_of_a_loop_or_a_choice_is_a_step() {
    let text =
        "for (x in [1, 2]) {\nif (x == 1) {\ncontinue\n} else if (true) {\n}\n}\nwhile (true) {\nbreak\n}";
    both_ways(text, |debugger| {
        let lines = [(); 9].map(|()| debugger.go(Step).replace("Step <top>:", ""));
        assert_eq!(lines, ["2 x=1.0", "3 x=1.0", "1", "2 x=2.0", "4 x=2.0", "1", "7", "8", "End <top>"]);
    });
}

#[test]
fn the_library_is_stepped_over_unless_it_has_a_breakpoint() {
    both_ways("list a = sort([2, 1])\nlist b = sort([4, 3])", |debugger| {
        assert_eq!(debugger.go(Step), "Step <top>:2 a=[1.0, 2.0]");
        debugger.break_at("std:list.rules:12");
        assert!(debugger.go(Continue).starts_with("Breakpoint sort:12 items=[4.0, 3.0] count=2.0"));
    });
}

#[test]
fn the_program_can_ask_for_the_debugger() {
    let text = "number f() {\n  return 1 // #debugger\n}\nnumber x = 0\ndebugger()\nx = f()\n// #debugger\n// #debuggers";
    both_ways(text, |debugger| {
        assert_eq!(
            [(); 4].map(|()| debugger.go(Continue)),
            ["Debugger <top>:5 x=0.0", "Debugger f:2 x=0.0", "Debugger <top>:7 x=1.0", "End <top> x=1.0"]
        );
    });
}

#[test]
fn a_failure_stops_where_it_can_be_examined() {
    both_ways("number at(list xs, number i) {\n  return xs[i]\n}\nnumber x = at([7], 1)", |debugger| {
        debugger.break_at("2");
        assert_eq!(debugger.go(Continue), "Breakpoint at:2 xs=[7.0] i=1.0");
        assert_eq!(debugger.go(Continue), "Exception at:2 xs=[7.0] i=1.0");
        assert_eq!(debugger.print("at(xs, i - 1)"), "7.0");
        assert!(debugger.go(Continue).starts_with("End at:2"));
    });
}

#[test]
fn a_watch_stops_after_the_write() {
    both_ways("map m = {\"a\": [1]}\nm[\"b\"] = 0\nm[\"a\"][0] = 2\nprint(1)\nprint(2)", |debugger| {
        debugger.go(Step);
        debugger.watch("m[\"a\"][0]");
        assert!(debugger.go(Continue).starts_with("Watch"));
        assert_eq!((debugger.print("sum(m[\"a\"])").as_str(), debugger.heard.0.as_str()), ("2.0", ""));
    });
}

#[test]
fn a_variable_can_be_set_as_soon_as_its_declaration_has_written_it() {
    let mut debugger =
        Program::new("void f(number a) {\n  number b = a\n  print(a + b)\n}\nf(1)").debug(RECORDED);
    debugger.watch("f.b");
    assert_eq!(debugger.go(Continue), "Watch f:2 a=1.0 b=1.0");
    debugger.set("b", "a + 9").unwrap();
    debugger.go(Continue);
    assert_eq!(debugger.heard.0, "11.0\n");
}

#[test]
fn set_is_checked_and_changes_the_run() {
    let text = "list xs = [1]\nstring s = \"\"\nvoid inner() {\n  debugger()\n}\nvoid outer(number n) {\n  inner()\n  print(n, xs, s)\n}\nouter(1)";
    both_ways(text, |debugger| {
        debugger.go(Continue);
        assert!(debugger.set("n", "2").unwrap_err().contains("there is no variable `n`"));
        debugger.session.select(Default::default(), Some(2)).unwrap();
        assert!(debugger.set("n", "\"two\"").unwrap_err().contains("`n` must be a number"));
        assert!(debugger.set("n", "[s][0]").unwrap_err().contains("`n` must be a number"));
        assert!(debugger.set("xs[3]", "0").unwrap_err().contains("index 3 is outside"));
        assert!(debugger.set("number m", "0").unwrap_err().contains("only a variable or an element"));
        debugger.set("n", "n + 1").unwrap();
        debugger.set("xs[0]", "{\"k\": range(n)}").unwrap();
        debugger.set("s", "\"long enough\" + n").unwrap();
        assert_eq!(debugger.state(2), "outer:7 n=2.0 xs=[{\"k\": [0.0, 1.0]}] s=\"long enough2.0\"");
        debugger.go(Continue);
        assert_eq!(debugger.heard.0, "2.0 [{\"k\": [0.0, 1.0]}] \"long enough2.0\"\n");
    });
}

#[test]
fn an_expression_that_goes_wrong_leaves_the_program_as_it_was() {
    let text = "number calls = 0\nnumber bump() {\n  calls = calls + 1\n  debugger()\n  return calls\n}
number down(number n) { return down(n) }\nprint(\"here\")\nprint(calls)";
    both_ways(text, |debugger| {
        debugger.go(Step);
        debugger.break_at("3");
        assert_eq!(debugger.print("[bump(), bump()]"), "[1.0, 2.0]");
        assert!(debugger.print("bump() / 0").contains("division by zero"));
        assert!(debugger.print("down(1)").contains("runaway recursion"));
        assert!(debugger.print("input()").contains("waits for input"));
        assert!(debugger.print("bump(1)").contains("takes 0 arguments"));
        assert_eq!(debugger.go(Step), "Step <top>:9 calls=3.0");
        debugger.go(Continue);
        assert_eq!(debugger.heard.0, "\"here\"\n3.0\n");
    });
}

#[test]
fn an_endless_expression_runs_out_of_budget() {
    let mut debugger = Program::new("void spin() { while (true) {} }\nprint(1)").debug(RECORDED);
    assert!(debugger.print("spin()").contains("given up after"));
    assert_eq!(debugger.go(Continue), "End <top>");
}

#[test]
fn typed_input_is_waited_for() {
    both_ways("number n = 1\nprint(input(\"name? \"))", |debugger| {
        assert_eq!([(); 2].map(|()| debugger.go(Continue)), ["Pause <top>:2 n=1.0"; 2]);
        debugger.session.give_input(InputLine::Line("Ada".into())).unwrap();
        debugger.go(Continue);
        assert_eq!(debugger.heard.0, "name? \"Ada\"\n");
    });
}

#[test]
fn an_interrupt_pauses_at_a_step() {
    both_ways("number i = 0\nwhile (true) { i = i + 1 }", |debugger| {
        let interrupt = debugger.session.interrupt().clone();
        let user = std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(20));
            interrupt.raise();
        });
        assert!(debugger.go(Continue).starts_with("Pause <top>:2 i="));
        user.join().unwrap();
        assert!(debugger.session.replay().is_at_step());
    });
}
