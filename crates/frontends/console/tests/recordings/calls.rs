//! An expression with a call is worked out again whenever something that the call read has changed.

use serde_json::{Value as Json, json};
use wavestep_expressions::{Names, Signal};
use wavestep_model::*;
use wavestep_trace::{Replay, Trace};
use wavestep_waveforms::{StepRange, envelope};

use crate::support::{A, B, Debugger, EXITED, record};

/// `a` counts the 60 steps. `b` is 0, but for 5 from step 21 to step 40, and is written again with no change.
fn run() -> Trace {
    record(EXITED, |recorder| {
        recorder.write(B, Datum::Long(0));
        for step in 0..60 {
            recorder.write(A, Datum::Long(step));
            recorder.step(SiteId(0));
            match step {
                10 | 40 => recorder.write(B, Datum::Long(0)),
                20 | 30 => recorder.write(B, Datum::Long(5)),
                _ => {}
            }
        }
    })
}

#[test]
fn searches_follow_a_global_that_only_the_call_reads() {
    let mut debugger = Debugger::on(&run());
    assert_eq!(debugger.json("find getB() == 5", "matches")["steps"], json!([21]));
    assert_eq!(debugger.json("find changed(filled())", "matches")["steps"], json!([0, 21, 41]));
}

#[test]
fn a_watch_stops_where_the_result_changes_and_not_where_it_is_made_again() {
    for watched in ["getB()", "filled()", "filled()[149]"] {
        let mut debugger = Debugger::on(&run());
        debugger.json(&format!("watch {watched}"), "breakpoint");
        let stops =
            ["c", "c", "c", "rc", "rc"].map(|motion| debugger.json(motion, "stopped")["step"].clone());
        assert_eq!(stops, [20, 40, 60, 40, 20].map(Json::from), "{watched}");
    }
}

#[test]
fn any_expression_is_a_waveform() {
    let trace = run();
    let changes = |text: &str| -> Vec<usize> {
        let signal =
            Signal::named(text, &Names::new(trace.catalog()), &mut Replay::new(trace.clone()), None).unwrap();
        let row =
            envelope(&[signal], &StepRange::whole(&trace, &Interrupt::default()), 61).unwrap().remove(0);
        (1..row.len()).filter(|&step| row[step].first != row[step - 1].first).collect()
    };
    assert_eq!(changes("getB()"), [21, 41]);
    assert_eq!(changes("filled()[149] + 1"), [21, 41]);
    assert_eq!(changes("old(b)"), [1, 22, 42]);
    assert_eq!(changes("changed(b)"), [1, 21, 22, 41, 42]);
    // Its first hundred elements are all that a row shows.
    assert_eq!(changes("a >= 0 ? filled() : null"), [0usize; 0]);
    assert!(Debugger::on(&trace).text("show getB() + 1 from 18 to 24").contains("getB() + 1"));
}

#[test]
fn what_cannot_be_told_is_a_value_and_a_refusal_is_an_error() {
    let mut debugger = Debugger::on(&run());
    let reason = "it is not recorded whether they are one";
    assert_eq!(
        debugger.json("print same()", "value"),
        json!({"event": "value", "text": null, "reason": reason})
    );
    assert_eq!(debugger.text("display same()"), format!("1: same() = <unknown>, because {reason}"));
    assert_eq!(debugger.json("print read()", "error")["text"], "that reads a file");
    assert_eq!(
        debugger.json("find read() == 1 || a == 3", "matches")["unknown"]["reason"],
        "that reads a file"
    );
}

#[test]
fn a_caveat_is_told_once() {
    let mut debugger = Debugger::on(&run());
    let said = ["break 1 if a == \"x\"", "find b == \"y\"", "continue", "watch b if a == \"z\""]
        .map(|line| debugger.text(line));
    assert_eq!(said.map(|text| text.matches("note: text is compared by content").count()), [1, 0, 0, 0]);
}
