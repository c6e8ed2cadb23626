//! Expressions in Apex.

use std::io::BufReader;
use std::process::Stdio;

use serde_json::{Value, json};

use super::vm::{check, elsewhere, said};
use crate::support::{Folder, checked_in};

/// The variables that the expressions name.
pub fn start() -> String {
    checked_in("tests/programs/expressions/apex/start.txt")
}

pub fn project(script: &str) -> Folder {
    let folder = Folder::with("go.apex", script);
    folder.copy_in("tests/programs/expressions/apex/.");
    folder
}

/// The script's last line, after all of its variables.
const LAST: &str = "until go.apex:31";

fn script() -> Folder {
    project(&format!("{}i++;\nbox.size = 9;\nthrow new Circle.FlatException();\n", start()))
}

fn recorded() -> Folder {
    let folder = script();
    folder.run(&["record", "go.apex", "-o", "run.wst"]);
    Folder::with("run.wst", std::fs::read(folder.path("run.wst")).unwrap())
}

#[test]
fn a_property_gives_what_its_getter_would() {
    let box_shown =
        "Shape{size: 3, label: null, color: GREEN, owner: null, twice: 6, same: 3, cached: [3, 4]}";
    let cases =
        [("box.twice", "6"), ("box.cached", "[3, 4]"), ("Shape.title", "\"shape 3\""), ("box", box_shown)];
    let folder = recorded();
    check(&folder, &["run.wst"], &["goto 0", LAST], &cases);
    check(&script(), &["go.apex", "--no-record"], &[LAST], &cases);
    let found = |condition| folder.ok(&["find", "run.wst", condition, "--json"]).json()[0]["line"].clone();
    assert_eq!(["box.twice == 18", "box.same == 9", "box.getSize() == 9"].map(found), [33, 33, 33]);
    folder.ok(&["export", "run.wst", "--signals", "box.twice", "-o", "drawn.csv"]);
    let drawn = folder.read("drawn.csv");
    assert!(drawn.contains(",18") && !drawn.contains("null"), "{drawn}");
}

#[test]
fn the_common_forms_mix_with_the_languages() {
    let cases = [
        ("len(ints) + Tools.bump(1)", "14"),
        ("Tools.pick(len(ints))", "\"Integer\""),
        ("Tools.bump(old(i))", "17"),
        ("changed(i) && box.grow(1).getSize() % 2 == 0", "true"),
        ("counts[\"Reef\"].format()", "\"1\""),
        ("box.color == GREEN ? ints.length : -1", "3"),
        ("any2 == RED", "true"),
        ("new List<Shape.Color>{ RED }", "[RED]"),
        ("i % 3 + 0x10 / 2.0", "10"),
        ("ints[5]", "error: out of range"),
        ("nobody.size", "error: no variable named `nobody`"),
        ("box.grow('x')", "error: Method does not exist"),
        ("nothing.getSize()", "error: NullPointerException"),
    ];
    check(&recorded(), &["run.wst"], &["goto 0", "until go.apex:32"], &cases);
}

#[test]
fn a_call_changes_nothing_and_says_what_it_cannot_have() {
    let cases = [
        ("Tools.save('Bay') + [SELECT COUNT() FROM Account WHERE Site = 'BAY']", "3"),
        ("[SELECT COUNT() FROM Account]", "1"),
        ("Tools.add(ints, 1)", "[4, null, -9, 1]"),
        ("ints", "[4, null, -9]"),
        ("[SELECT COUNT() FROM Contact WHERE Birthdate < :Date.today()]", "1"),
        ("Tools.stamp()", "error: needs the clock"),
        ("Date.today()", "error: needs the clock"),
        ("Math.random()", "error: needs a random number"),
        ("new Circle.FlatException().hashCode()", "error: no hashCode method"),
        ("Tools.spin()", "error: was given up"),
    ];
    check(&recorded(), &["run.wst"], &["goto 0", LAST], &cases);
}

#[test]
fn a_call_at_the_live_end_still_changes_the_program() {
    let cases =
        [("Tools.bump(1)", "11"), ("Tools.count", "11"), ("box?.grow(1)?.size", "4"), ("box.size", "4")];
    check(&script(), &["go.apex"], &[LAST], &cases);
}

#[test]
fn a_condition_may_hold_a_query() {
    let folder = recorded();
    let condition = "[SELECT COUNT() FROM Contact WHERE AccountId = :acct.Id] == 1";
    let commands = [
        "goto 0",
        &format!("break go.apex:11 if {condition}"),
        &format!("break go.apex:14 if {condition}"),
        "continue",
    ];
    let events = folder.debug(&["--json", "run.wst"], &commands).json();
    assert_eq!(events.last().unwrap()["line"], 14, "{events:?}");
    let found = folder.ok(&["find", "run.wst", condition, "--json"]).json();
    assert_eq!(found.len(), 1, "{found:?}");
}

#[test]
fn a_static_that_is_not_set_up_has_the_value_that_it_would_get() {
    let test = "@IsTest class T {
        @TestSetup static void fill() { Tools.count = 99; }
        @IsTest static void reads() {
            Integer idle = 0;
            idle++;
        }
    }";
    let folder = project("");
    folder.write("T.cls", test);
    let cases =
        [("Tools.count", "10"), ("Tools.bump(1)", "11"), ("Late.MOST", "42"), ("Late.names.size()", "2")];
    check(&elsewhere(&folder, &["--test", "T.reads"]), &["run.wst"], &["until T.cls:5"], &cases);
    check(&folder, &["--test", "T.reads", "--no-record"], &["until T.cls:5"], &[cases[0], cases[2]]);
    let commands = ["break T.cls:5 if idle < Late.MOST", "continue", "print idle"];
    assert_eq!(said(&folder, &["run.wst"], &commands), ["0"]);
}

#[test]
fn a_key_that_has_changed_is_lost_as_it_is_to_the_program() {
    let script = "Shape key = new Shape(1);\nSet<Shape> all = new Set<Shape>{ key };\nkey.size = 2;\n\
        System.debug(all.contains(key));\nall.add(key);\nSystem.debug(all.size());\n";
    let folder = project(script);
    assert_eq!(folder.ok(&["run", "go.apex"]).out, "false\n2\n");
    let commands =
        ["until 4", "print all.contains(key)", "until 6", "print all.contains(key)", "print all.size()"];
    assert_eq!(said(&elsewhere(&folder, &["go.apex"]), &["run.wst"], &commands), ["false", "true", "2"]);
}

#[test]
fn a_recording_holds_only_the_labels_that_its_code_names() {
    let label =
        |name: &str, text: &str| format!("<labels><fullName>{name}</fullName><value>{text}</value></labels>");
    let folder = Folder::with("go.apex", "Integer idle = 0;\nSystem.debug(idle > 0 ? Label.Hello : '');");
    let labels = label("Hello", "Ahoy") + &label("Token", "secret");
    folder.write("CustomLabels.labels-meta.xml", format!("<CustomLabels>{labels}</CustomLabels>"));
    let cases =
        [("System.Label.Hello + idle", "\"Ahoy0\""), ("Label.Token", "error: does not hold Label.Token")];
    check(&elsewhere(&folder, &["go.apex"]), &["run.wst"], &["until 2"], &cases);
}

#[test]
fn a_recording_of_format_1_has_the_true_operators_and_says_what_it_lacks() {
    let path = wavestep_testkit::root().join("tests/recordings/apex.wst");
    let cases = [
        ("acme.AnnualRevenue / 8", "250"),
        ("acme.Id == acme.Id.to15()", "true"),
        ("acme.Name.toUpperCase()", "\"ACME\""),
        ("acme.Fax", "error: does not tell whether a record came from a query"),
        ("Database.insert(new Account(Name = 'x'))", "error: format 1"),
    ];
    check(&Folder::with("empty", ""), &[path.to_str().unwrap()], &[], &cases);
}

#[test]
fn views_show_what_a_class_says_of_itself() {
    let script = "class Tag {
        Integer size = 7;
        public override String toString() { return 'tag ' + size; }
    }
    class OddException extends Exception {
        public override String getMessage() { return 'worked ' + 'out'; }
    }
    Tag tag = new Tag();
    throw new OddException('stored');";
    let folder = Folder::with("go.apex", script);
    folder.run(&["record", "go.apex", "-o", "run.wst"]);
    let shown = folder.debug(&["run.wst"], &["goto 0", "continue", "print tag"]).out;
    assert!(shown.contains("tag 7") && shown.contains("worked out"), "{shown}");
}

#[test]
fn a_property_of_a_new_object_is_unknown_if_it_reads_a_static() {
    let class = "public class Ticket {
        static Integer sold = 0;
        public Integer total { get { return sold; } }
        public Ticket() { sold++; }
    }";
    let folder = Folder::with("go.apex", "Ticket first = new Ticket();\nSystem.debug(first.total);");
    folder.write("Ticket.cls", class);
    let cases = [
        ("new Ticket().total", "2"),
        ("new Ticket()", "Ticket{total: <unknown>}"),
        ("first", "Ticket{total: 1}"),
    ];
    check(&elsewhere(&folder, &["go.apex"]), &["run.wst"], &["until go.apex:2"], &cases);
}

#[test]
fn a_static_property_is_its_getters_value_in_a_waveform_and_in_the_library() {
    let class = "public class Rate {
        public static Integer base = 1;
        public static Integer plus { get { return base + 100; } }
    }";
    let folder = Folder::with("go.apex", "Rate.base = 10;\nSystem.debug('x');\nSystem.debug(Rate.plus);");
    folder.write("Rate.cls", class);
    let folder = elsewhere(&folder, &["go.apex"]);
    let drawn = folder.ok(&["show", "run.wst"]).out;
    let row = drawn.lines().find(|row| row.starts_with("Rate.plus")).unwrap();
    assert!(row.ends_with(" 110") && !row.contains("null"), "{drawn}");
    assert_eq!(folder.ok(&["find", "run.wst", "Rate.plus == 110", "--json"]).json().len(), 1);
}

#[test]
fn a_call_cannot_change_a_collection_that_a_recorded_loop_is_going_through() {
    let script = "List<Integer> all = new List<Integer>{1, 2};\nList<Integer> other = new List<Integer>();\n\
        Set<String> names = new Set<String>{'a'};\nInteger sum = 0;\n\
        for (Integer each : all) {\n  sum += each;\n}\n\
        for (String each : sum > 0 ? names : null) {\n  sum++;\n}\n\
        Walker.walk(all);\nsum = 0;\n";
    let walker = "public class Walker {\n  public static void walk(List<Integer> items) {\n    \
        for (Integer item : items) {\n      see(items, new List<Integer>{7});\n    }\n  }\n  \
        static void see(List<Integer> same, List<Integer> spare) {\n    Integer seen = 1;\n  }\n}\n";
    let folder = project(script);
    folder.write("Walker.cls", walker);
    let folder = elsewhere(&folder, &["go.apex"]);
    let at = |place: &str, cases: &[(&str, &str)]| {
        check(&folder, &["run.wst"], &["goto 0", &format!("until {place}")], cases)
    };
    let throws = "error: FinalException";
    let untold = "error: does not tell whether a loop";
    at("go.apex:4", &[("Tools.add(all, 3)", "[1, 2, 3]")]);
    at("go.apex:5", &[("all.remove(0)", untold)]);
    at(
        "go.apex:6",
        &[("Tools.add(all, 3)", throws), ("Tools.add(other, 3)", "[3]"), ("all.clone().remove(0)", "1")],
    );
    at("go.apex:9", &[("names.add('b')", untold), ("names.add('a')", "false"), ("all.remove(0)", "1")]);
    at("Walker.cls:8", &[("same.remove(0)", throws), ("spare.remove(0)", "7")]);
    at("go.apex:12", &[("all.remove(0)", "1"), ("names.add('b')", "true")]);
}

#[test]
fn an_editors_hover_and_watch_work_out_a_call_and_a_property() {
    let folder = script();
    let mut server = folder.command(&["dap"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap());
    let mut seq = 0;
    // Sends a request, and gives the body of the first response or event that has the awaited name.
    let mut ask = |command: &str, arguments: Value, awaited: &str| {
        seq += 1;
        let request = json!({"seq": seq, "type": "request", "command": command, "arguments": arguments});
        wavestep_dap_framing::write(&mut input, &request).unwrap();
        loop {
            let message = wavestep_dap_framing::read(&mut output).unwrap().unwrap();
            assert!(message["success"] != false && message["event"] != "terminated", "{message}");
            if message["command"] == awaited || message["event"] == awaited {
                return message["body"].clone();
            }
        }
    };
    let program = folder.path("go.apex");
    ask("initialize", json!({"adapterID": "wavestep"}), "initialize");
    ask("launch", json!({"program": program, "cwd": folder.path("")}), "initialized");
    let breakpoints = json!({"source": {"path": program}, "breakpoints": [{"line": 31}]});
    ask("setBreakpoints", breakpoints, "setBreakpoints");
    let thread = ask("configurationDone", json!({}), "stopped")["threadId"].clone();
    let frame = ask("stackTrace", json!({"threadId": thread}), "stackTrace")["stackFrames"][0]["id"].clone();
    for context in ["hover", "watch"] {
        // The call changes nothing, although the program is live.
        for (expression, result) in [("box.grow(1).twice", "8"), ("box.twice", "6"), ("box.getSize()", "3")] {
            let arguments = json!({"expression": expression, "frameId": frame, "context": context});
            assert_eq!(ask("evaluate", arguments, "evaluate")["result"], result, "{context}: {expression}");
        }
    }
    ask("disconnect", json!({}), "disconnect");
    drop(input);
    assert!(server.wait().unwrap().success());
}

#[test]
fn a_call_that_resizes_a_collection_is_worked_out_again_around_a_loop() {
    let script = "List<Integer> all = new List<Integer>{1, 2};\nInteger sum = 0;\n\
        for (Integer each : all) {\n  sum += each;\n}\nsum = 0;\nsum = 1;\n";
    let folder = elsewhere(&project(script), &["go.apex"]);
    let found = folder.ok(&["find", "run.wst", "all.remove(0) == 1", "--all", "--json"]).json();
    assert_eq!(Vec::from_iter(found.iter().filter_map(|hit| hit["line"].as_u64())), [2, 6, 7]);
    let watched = folder.debug(
        &["run.wst", "--json"],
        &["until 4", "watch all.remove(0) + 6", "continue", "continue", "continue"],
    );
    assert!(
        watched.json().iter().any(|event| event["reason"] == "watch" && event["line"] == 6),
        "{watched:?}"
    );
    let drawn = folder.ok(&["show", "run.wst", "all.remove(0) + 6"]).out;
    let row = drawn.lines().find(|line| line.contains("+ 6")).unwrap();
    assert!(row.matches('7').count() >= 2, "{drawn}");
}
