use std::fs::File;

use proptest::prelude::*;
use wavestep_embedding::internal::import;
use wavestep_engine::{Interrupt, LaunchError, Recordings};
use wavestep_trace::{Header, Limits, Recorder, Trace};

use crate::support::{seeded, states};

const START: &str = r#"{"event":"start","language":"t","file":"a.t"}"#;
const STATEMENT: &str = r#"{"event":"statement","line":1}"#;
const CALL: &str = r#"{"event":"call","name":"f","line":1}"#;
const LIST: &str = r#"{"event":"list","id":1,"items":[1]}"#;

struct Into(File);

impl Recordings for Into {
    fn open(&self, header: &Header) -> Result<Recorder, LaunchError> {
        Ok(Recorder::create(self.0.try_clone().unwrap(), header, Limits::default()).unwrap())
    }
}

/// What was recorded, and the fault as `LINE: CAUSE`.
fn run(stream: &str) -> (Option<Trace>, Option<String>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let result = import(stream.as_bytes(), &Into(file.reopen().unwrap()), &Interrupt::default());
    (Trace::open(file.path()).ok(), result.err().map(|bad| format!("{}: {}", bad.line, bad.cause)))
}

#[test]
fn a_fault_has_its_line_and_its_cause() {
    let deep = format!(r#"{{"event":"set","name":"x","value":{}{}}}"#, "[".repeat(9999), "]".repeat(9999));
    let cases: [(&[&str], &str); 25] = [
        (&["hello"], "2: it is not a JSON object"),
        (&["", r#"{"event":"sta"#], "3: it ends in the middle of its JSON object"),
        (&["{}"], "2: it needs the key `event`"),
        (&[r#"{"event":"statment"}"#], "2: there is no event `statment`; did you mean `statement`?"),
        (&[r#"{"event":"statement"}"#], "2: `statement` needs the key `line`"),
        (
            &[r#"{"event":"statement","line":-1}"#],
            "2: invalid value: integer `-1`, expected u32, at column 30",
        ),
        (&[r#"{"event":"statement","lin":1}"#], "2: unknown field `lin`"),
        (&[r#"{"event":"return"}"#], "2: `return` has no call to end"),
        (
            &[CALL, r#"{"event":"close"}"#],
            "3: `close` ends a scope, but the call that line 2 opened has not ended",
        ),
        (
            &[CALL, r#"{"event":"open"}"#, r#"{"event":"return"}"#],
            "4: `return` ends a call, but the scope that line 3",
        ),
        (&[CALL, STATEMENT], "3: the stream ends inside the call that line 2 opened"),
        (&[r#"{"event":"catch"}"#], "2: `catch` follows no `throw`"),
        (&[r#"{"event":"exit"}"#, STATEMENT], "3: the run already ended, on line 2"),
        (&[START], "2: a stream holds one run"),
        (&[r#"{"event":"set","name":"x","value":{"ref":4}}"#], "2: no list, map or object has the id 4"),
        (&[r#"{"event":"assign","value":1}"#], "2: `assign` needs the key `variable`"),
        (
            &[r#"{"event":"statement","line":1,"file":"b.t"}"#],
            "2: `statement` has no key `file`; it takes `line`, `column`",
        ),
        (&[r#"{"event":"list","id":1,"value":[1]}"#], "2: `list` has no key `value`"),
        (&[r#"{"event":"open","line":1}"#], "2: `open` takes no keys, but has `line`"),
        (&[r#"{"event":"throw","value":NaN}"#], r#"2: JSON has no NaN; write it as in {"float":"NaN"}"#),
        (&[r#"{"event":"throw","value":[-Infinity]}"#], "2: JSON has no Infinity"),
        (&[r#"{"event":"throw","value":{"a":1}}"#], "2: a JSON object that is a value must be one of"),
        (&[LIST, LIST], "3: the id 1 is already in use"),
        (
            &[LIST, r#"{"event":"put","id":1,"key":1,"value":0}"#],
            "3: index 1 is outside list 1, whose length is 1",
        ),
        (&[&deep], "2: a value is nested more than 64 deep"),
    ];
    for (lines, expected) in cases {
        let fault = run(&[&[START], lines].concat().join("\n")).1.unwrap_or_default();
        assert!(fault.starts_with(expected), "{fault}\nis not\n{expected}");
    }
    assert_eq!(run("").1.unwrap(), "1: the stream has no events");
    assert_eq!(run(STATEMENT).1.unwrap(), "1: the first event must be `start`, but this is `statement`");
}

#[test]
fn values_lose_no_digit_whatever_the_line_ends() {
    let values = r#"[null, true, 1, 1.0, 0.30000000000000004, 123456789012345678901234567890, "é\n",
        {"float":"NaN"}, {"decimal":"1.50"}, {"symbol":"f"}, {"map":[[1, []]]}]"#;
    let set = format!(r#"{{"event":"set","name":"x","value": {} }}"#, values.replace('\n', ""));
    let (trace, fault) =
        run(&format!("\u{feff}{START}\r\n{set}\r\n\r\n{}", r#"{"event":"set","name":"y","value":null}"#));
    assert_eq!(fault, None);
    let shown = r#"[null, true, 1, 1.0, 0.30000000000000004, 123456789012345678901234567890, "é\n", NaN, 1.50, f, {1: []}]"#;
    assert_eq!(states(trace.unwrap()), [format!("<top>:end x={shown} y=null")]);
}

#[test]
fn a_null_is_a_key_left_out_and_a_key_that_cannot_be_told_makes_its_map_unknown() {
    let lines = [
        START,
        r#"{"event":"list","id":1,"items":null,"entries":null,"value":null}"#,
        r#"{"event":"map","id":2}"#,
        r#"{"event":"put","id":2,"key":{"unknown":null},"value":1}"#,
        r#"{"event":"set","name":"list","value":{"ref":1}}"#,
        r#"{"event":"set","name":"map","value":{"ref":2}}"#,
    ];
    let (trace, fault) = run(&lines.join("\n"));
    assert_eq!((states(trace.unwrap()), fault), (vec!["<top>:end list=[] map=?".into()], None));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn what_comes_before_a_fault_always_replays(lines in prop::collection::vec(prop::sample::select(&[
        STATEMENT, STATEMENT, STATEMENT, CALL, CALL, LIST,
        r#"{"event":"open"}"#, r#"{"event":"close"}"#, r#"{"event":"return","value":[1]}"#,
        r#"{"event":"define","name":"x","value":1}"#, r#"{"event":"define","name":"x","value":2,"variable":1}"#,
        r#"{"event":"assign","variable":1,"value":3}"#,
        r#"{"event":"set","name":"y","value":{"ref":1}}"#, r#"{"event":"remove","id":1,"key":0}"#,
        r#"{"event":"throw","value":"e"}"#, r#"{"event":"fail","message":"m"}"#,
    ][..]), 0..16)) {
        let (trace, fault) = run(&[&[START], &lines[..]].concat().join("\n"));
        let refused = fault.filter(|fault| !fault.contains("the stream ends"));
        let taken = refused.map_or(lines.len(), |fault| fault.split(':').next().unwrap().parse::<usize>().unwrap() - 2);
        let statements = lines[..taken].iter().filter(|&&line| line == STATEMENT).count();
        prop_assert_eq!(states(trace.unwrap()).len(), statements + 1);
    }
}
