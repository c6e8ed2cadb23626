//! Objects are shown with their own descriptions, which nothing that is compared or given as data has.

use serde_json::json;
use wavestep_model::*;

use crate::support::{A, B, Debugger, ERROR, EXITED, LIST, NODE, XS, record};

fn node(id: u64) -> Datum<'static> {
    Datum::Object(ObjectId(id))
}

#[test]
fn a_description_leads_and_the_fields_follow() {
    let trace = record(EXITED, |recorder| {
        recorder.snapshot(ObjectId(1), NODE, [Datum::Text("body"), Datum::Null]);
        recorder.snapshot(ObjectId(2), NODE, [Datum::Text("p\u{1b}"), node(1)]);
        recorder.snapshot(ObjectId(3), NODE, [Datum::Null, Datum::Null]);
        recorder.snapshot(ObjectId(4), LIST, [node(1), node(3)]);
        recorder.snapshot(ObjectId(5), ERROR, [Datum::Long(7)]);
        recorder.write(A, node(2));
        recorder.write(B, node(3));
        recorder.write(XS, node(4));
        recorder.step(SiteId(0));
        recorder.throw(node(5));
    });
    let mut debugger = Debugger::on(&trace);
    let a = r#""<p\u001b>" Node{name: "p\u001b", parent: "<body>" Node{…}}"#;
    let b = "Node{name: null, parent: null}";
    let xs = format!(r#"["<body>" Node{{name: "body", parent: null}}, {b}]"#);
    assert_eq!(debugger.text("locals"), format!("a = {a}\nb = {b}\nxs = {xs}"));
    assert_eq!(debugger.json("locals", "locals")["shown"], json!({"a": a, "xs": xs}));
    assert_eq!(debugger.json("scopes", "scopes")["scopes"][0]["shown"]["a"], a);
    let fields = r#"Node{name: "p\u001b", parent: Node{name: "body", parent: null}}"#;
    assert_eq!(debugger.json("print a", "value"), json!({"event": "value", "text": fields, "shown": a}));
    assert_eq!(debugger.json("print b", "value"), json!({"event": "value", "text": b}));
    assert_eq!(debugger.text("display a"), format!("1: a = {a}"));

    debugger.json("catch", "breakpoint");
    let stop = debugger.json("continue", "stopped");
    assert_eq!(
        [&stop["exception"], &stop["exception_shown"]],
        ["Error{code: 7}", r#""error 7" Error{code: 7}"#]
    );
    assert_eq!([&stop["vars"]["a"], &stop["shown"]["a"]], [fields, a]);
}

#[test]
fn a_long_description_is_cut() {
    let long = "x".repeat(5000);
    let trace = record(EXITED, |recorder| {
        recorder.snapshot(ObjectId(1), NODE, [Datum::Text(&long), Datum::Null]);
        recorder.snapshot(ObjectId(2), NODE, [Datum::Text(&long), node(1)]);
        recorder.write(A, node(2));
        recorder.step(SiteId(0));
    });
    let shown = Debugger::on(&trace).text("print a");
    assert!(shown.starts_with(&format!("\"<{}\"… Node{{name: ", &long[..999])));
    assert!(shown.ends_with(&format!(", parent: \"<{}\"… Node{{…}}}}", &long[..199])));
}
