//! Objects that are shown as their authors meant, and questions that follow a call, on a real Java recording.

use serde_json::json;
use wavestep_testkit::need;

use crate::support::{Folder, checked_in};

fn recorded() -> Folder {
    let folder = Folder::with("Views.java", checked_in("crates/frontends/web/browser/programs/Views.java"));
    assert_eq!(folder.ok(&["record", "Views.java"]).out, "<b>! too wide by 3\n");
    folder
}

#[test]
fn a_view_leads_with_what_the_program_itself_prints() {
    need!(JDK);
    let folder = recorded();
    let item = r#""<b>!" Element{tag: "b", parent: "<ul>!" Element{…}, width: 7}"#;
    let commands = ["catch", "continue", "print item", "locals"];
    let text = folder.debug(&["Views.wst"], &commands).out;
    assert!(text.contains(&format!("\n{item}\n")) && text.contains(&format!("\nitem = {item}\n")), "{text}");
    assert!(
        text.contains(r#"all = ["<ul>!" Element{tag: "ul""#) && text.contains("too wide by 3\" TooWide{"),
        "{text}"
    );

    let events = folder.debug(&["Views.wst", "--json"], &commands).json();
    let fields = r#"Element{tag: "b", parent: Element{tag: "ul", parent: null, width: 0}, width: 7}"#;
    assert_eq!(events[3], json!({"event": "value", "text": fields, "shown": item}));
    assert!(events[2]["exception"].as_str().unwrap().starts_with("TooWide{"), "{}", events[2]);
    assert!(events[2]["exception_shown"].as_str().unwrap().contains("too wide by 3"), "{}", events[2]);
}

#[test]
fn what_is_compared_or_exported_as_data_has_no_descriptions() {
    need!(JDK);
    let folder = recorded();
    // `mark` changes the description of `item`, and none of its fields.
    assert_eq!(folder.run(&["find", "Views.wst", "changed(item)", "--at", "Views.java:31"]).status, 1);
    folder.ok(&[
        "export",
        "Views.wst",
        "-o",
        "all.jsonl",
        "-o",
        "all.csv",
        "-o",
        "all.vcd",
        "-o",
        "all.html",
    ]);
    folder.ok(&["export", "Views.wst", "-o", "item.html", "--signals", "item"]);
    let has_description =
        |file| folder.read(file).replace("\\u003c", "<").replace("\\u003e", ">").contains("<ul>!");
    assert_eq!(["all.jsonl", "all.csv", "all.vcd", "item.html"].map(has_description), [false; 4]);
    assert!(has_description("all.html"));
}

#[test]
fn a_watch_and_a_signal_follow_all_that_a_call_reads() {
    need!(JDK);
    let folder = recorded();
    for run in ["Views.wst", "Views.java"] {
        let commands =
            ["until 29", "watch item.toString()", "watch item.getWidth()", "continue", "continue", "rc"];
        let events = folder.debug(&[run, "--json"], &commands).json();
        let changes: Vec<_> = events
            .iter()
            .filter(|event| event["reason"] == "watch")
            .map(|stop| &stop["watch"]["new"])
            .collect();
        assert_eq!(changes, ["7", "\"<b>!\"", "7"], "{run}: {events:?}");
    }
    folder.ok(&["export", "Views.wst", "-o", "text.csv", "--signals", "item.toString()"]);
    let table = folder.read("text.csv");
    let mut column: Vec<&str> = table.lines().skip(1).map(|row| row.rsplit(',').next().unwrap()).collect();
    column.dedup();
    assert_eq!(column[..3], ["x", r#""""<b>""""#, r#""""<b>!""""#]);

    // The class of `item` is not loaded when the breakpoint is set.
    let live = folder.debug(&["Views.java"], &["break 30 if item.getWidth() == 7", "continue"]);
    assert!(live.status == 0 && live.out.contains("Breakpoint 1, step"), "{live:?}");
}

#[test]
fn a_call_with_no_receiver_is_of_the_frame_in_which_it_is_watched() {
    need!(JDK);
    let program = "public class Tally {\n  int count;\n  int twice() { return 2 * count; }\n  void add() {\n    \
        int before = count;\n    bump();\n  }\n  void bump() {\n    count = count + 4;\n  }\n  \
        public static void main(String[] args) {\n    new Tally().add();\n  }\n}\n";
    let folder = Folder::with("Tally.java", program);
    folder.ok(&["record", "Tally.java"]);
    let watched = folder.debug(&["Tally.wst"], &["until 5", "watch twice()", "continue"]);
    assert!(watched.out.contains("twice() = 8  (was 0)"), "{watched:?}");
    let found = folder.ok(&["find", "Tally.wst", "twice() == 8", "--json"]).json();
    assert_eq!(json!([found[0]["line"], found[0]["unknown"]]), json!([10, null]));
}
