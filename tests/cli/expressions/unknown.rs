//! Questions over values that are unknown.

use serde_json::json;
use wavestep_testkit::need;

use crate::support::Folder;

/// A sublist is unknown once its list has been restructured.
const BUFFER: &str = r#"import java.util.*;
public class Buf {
    public static void main(String[] a) {
        List<Integer> all = new ArrayList<>(Collections.nCopies(4, 0)), data = all.subList(0, 4);
        all.add(9);
        int done = 1;
    }
}
"#;

#[test]
fn no_question_says_no_over_a_list_that_has_become_unknown() {
    need!(JDK);
    let folder = Folder::with("Buf.java", BUFFER);
    folder.javac("Buf.java");
    folder.ok(&["record", "-o", "1.wst", "--", "java", "Buf"]);
    folder.ok(&["record", "-o", "2.wst", "--", "java", "Buf"]);

    let compared = folder.run(&["diff", "1.wst", "2.wst", "--json"]);
    let answer = &compared.json()[0];
    assert_eq!(
        json!([compared.status, answer["same"], answer["unknown"]["left"]["line"]]),
        json!([4, null, 5])
    );
    let text = folder.run(&["diff", "1.wst", "2.wst"]).out;
    assert!(
        text.contains("2.wst: could not tell at step 1 (Buf.java:5), because `Buf.main.data` is unknown"),
        "{text}"
    );
    folder.ok(&["diff", "1.wst", "2.wst", "--signals", "done"]);

    let place = "at 2 steps, first at step 2 (Buf.java:6), because `data` is unknown";
    let found = folder.run(&["find", "2.wst", "data[3] == 2", "--json"]);
    assert_eq!(json!([found.status, found.json()[0]["unknown"]["line"]]), json!([4, 6]));
    assert_eq!(found.err, format!("note: no match was found, but the search could not tell {place}\n"));
    let status = |arguments: &[&str]| folder.run(&[&["find", "2.wst"], arguments].concat()).status;
    assert_eq!(status(&["data[3] == 2 && done == 7"]), 1);
    assert_eq!(status(&["data[3] == 2", "--to", "1"]), 1);

    // A match that comes after such steps may not be the first.
    let late = folder.ok(&["find", "2.wst", "data[3] == 2 || done == 1", "--json"]);
    assert!(late.err.contains("there may be other matches"), "{late:?}");
    assert_eq!(
        late.json().iter().map(|line| json!([line["step"], line["unknown"]["step"]])).collect::<Vec<_>>(),
        [json!([3, 2])]
    );

    for commands in [["break 6 if data[3] == 2", "continue"], ["until 6", "find data[3] == 2"]] {
        let ran = folder.debug(&["2.wst"], &commands);
        assert!(ran.status == 4 && (ran.out + &ran.err).contains("could not tell"), "{commands:?}");
    }
    let watched = folder.debug(&["2.wst"], &["until 6", "watch data[3]", "continue"]);
    assert!(watched.status == 4 && watched.err.contains("because `Buf.main.data` is unknown"), "{watched:?}");
    let printed = folder.debug(&["2.wst"], &["until 6", "print data[3]"]);
    assert!(
        printed.status == 0 && printed.out.ends_with("<unknown>, because `data` is unknown\n"),
        "{printed:?}"
    );
}

#[test]
fn a_run_that_was_not_seen_whole_proves_nothing_of_the_rest() {
    let folder = Folder::with_example("sorts.rules");
    let status = |arguments: &[&str]| folder.run(arguments).status;
    assert_eq!(status(&["find", "sorts.rules", "i == 99"]), 1);
    assert_eq!(status(&["find", "sorts.rules", "i == 99", "--max-steps", "50"]), 4);
    assert_eq!(status(&["find", "sorts.rules", "i == 99", "--max-steps", "50", "--to", "40"]), 1);
    assert_eq!(status(&["find", "sorts.rules", "i == 0", "--max-steps", "50"]), 0);

    // With only stops recorded, a search steps the program, and so sees all unless it has run freely before.
    let unrecorded = |commands: &[&str]| folder.debug(&["sorts.rules", "--no-record"], commands);
    assert!(unrecorded(&["find i == 99"]).out.ends_with("It is never true.\n"));
    assert_eq!(unrecorded(&["break 26 if i == 99", "continue"]).status, 0);
    assert_eq!(unrecorded(&["until 26", "find i == 99"]).status, 4);
    assert_eq!(unrecorded(&["until 26", "break 8 if i == 2", "reverse-continue"]).status, 4);
}

#[test]
fn diff_compares_the_locals_of_a_program_that_is_recorded_by_stepping() {
    need!(JDK);
    let program = "public class P {\n  public static void main(String[] a) {\n    for (int i = 0; i < 2; i++) {\n      \
        int part = i;\n      part++;\n    }\n    int n = a.length;\n    n++;\n  }\n}\n";
    let folder = Folder::with("P.java", program);
    folder.ok(&["record", "--live", "P.java", "-o", "1.wst"]);
    folder.write("P.java", program.replace("= a.length", "= 7"));
    folder.ok(&["record", "--live", "P.java", "-o", "2.wst"]);
    folder.ok(&["diff", "1.wst", "1.wst"]);
    assert_eq!(folder.run(&["diff", "1.wst", "2.wst", "--json"]).json()[0]["signal"], "P.main.n");
}

#[test]
fn equal_strings_and_library_objects_are_not_taken_for_the_same() {
    need!(JDK);
    let program = "public class P {\n  public static void main(String[] args) {\n    String a = \"Ann\";\n    \
        String b = new String(a);\n    Object lock = new Object();\n    Runnable task = () -> {};\n    \
        Object[] runners = {P.class, new Thread(task), System.out, new java.util.Scanner(System.in),\
         new java.util.concurrent.locks.ReentrantLock()};\n    \
        Object opaque = new ThreadLocal<String>();\n    int done = 1;\n  }\n}\n";
    let folder = Folder::with("P.java", program);
    folder.ok(&["record", "P.java"]);
    let printed = folder.debug(&["P.wst", "--json"], &["until 9", "print a == b"]);
    let value = printed.json().pop().unwrap();
    assert!(printed.status == 0 && value["text"].is_null() && value["reason"].is_string(), "{printed:?}");
    assert_eq!(folder.run(&["find", "P.wst", "a == b"]).status, 4);

    // Against a literal it compares text, and says so once.
    assert_eq!(folder.ok(&["find", "P.wst", "b == \"Ann\""]).err.matches("note:").count(), 1);
    let session = folder.debug(&["P.wst"], &["break 9 if b == \"Ann\"", "continue", "find a == \"Ann\""]);
    assert_eq!((session.status, session.err.matches("note:").count()), (0, 1), "{session:?}");

    // Locks, lambdas, threads, classes and streams hold nothing that could matter, and a thread-local may.
    let compared = folder.run(&["diff", "P.wst", "P.wst", "--json"]);
    let doubt = &compared.json()[0]["unknown"]["left"];
    assert_eq!(json!([compared.status, doubt["line"], doubt["steps"]]), json!([4, 8, 1]));
}

/// The lines at which a watchpoint stops, and the session's status.
fn watched_lines(folder: &Folder, run: &[&str], commands: &[&str]) -> (Vec<u64>, i32) {
    let ran = folder.debug(&[run, &["--json"]].concat(), commands);
    let stops = ran.json().into_iter().filter(|event| event["reason"] == "watch");
    (stops.map(|stop| stop["line"].as_u64().unwrap()).collect(), ran.status)
}

#[test]
fn a_watchpoint_sees_what_is_too_deep_or_too_far_to_be_shown() {
    let program = "list inner = [0]\nlist deep = inner\nfor (i in range(20)) { deep = [deep] }\n\
        list long = range(300)\nlist many = []\nfor (i in range(2000)) { push(many, [i]) }\n\
        inner[0] = 0\ninner[0] = 1\nlong[250] = inner\ninner[0] = 2\nlong[250] = 0\ninner[0] = 3\n\
        many[1999][0] = 0\nprint(1)\n";
    let folder = Folder::with("go.rules", program);
    folder.ok(&["record", "go.rules"]);
    let forward = |watch| ["until 7", watch, "continue", "continue", "continue", "continue"];
    assert_eq!(watched_lines(&folder, &["go.wst"], &forward("watch deep")), (vec![8, 10, 12], 0));
    assert_eq!(watched_lines(&folder, &["go.wst"], &forward("watch long")), (vec![9, 10, 11], 0));
    let backward = ["until 14", "watch long", "rc", "rc", "rc"];
    assert_eq!(watched_lines(&folder, &["go.wst"], &backward), (vec![11, 10, 9], 0));
    for watch in ["watch deep", "watch long"] {
        assert_eq!(
            watched_lines(&folder, &["go.rules", "--no-record"], &forward(watch)).0.len(),
            3,
            "{watch}"
        );
    }
    let large = folder.debug(&["go.wst"], &["until 7", "watch many", "continue"]);
    assert!(large.status == 4 && large.err.contains("`many` holds too much to be compared"), "{large:?}");
}

#[test]
fn a_watchpoint_is_in_doubt_over_an_unknown_that_is_not_shown() {
    need!(JDK);
    let program = "public class Far {\n  public static void main(String[] a) {\n    java.util.List<Integer> whole = new java.util.ArrayList<>();\n    \
        Object data = whole.subList(0, 0); whole.add(1);\n    Object[] all = new Object[200];\n    \
        all[150] = data;\n    whole.add(7);\n    int done = 1;\n  }\n}\n";
    let folder = Folder::with("Far.java", program);
    folder.ok(&["record", "Far.java"]);
    let watched = folder.debug(&["Far.wst"], &["until 7", "watch all", "continue"]);
    assert!(watched.status == 4 && watched.err.contains("part of `all` is unknown"), "{watched:?}");
}

#[test]
fn changed_and_history_see_what_is_too_deep_or_too_far_to_be_shown() {
    let program = "list inner = [0]\nlist deep = inner\nfor (i in range(20)) { deep = [deep] }\n\
        list long = range(300)\nlist many = []\nfor (i in range(1100)) { push(many, [i]) }\n\
        inner[0] = 0\ninner[0] = 1\nlong[250] = inner\ninner[0] = 2\nlong[250] = 0\ninner[0] = 3\n\
        many[1099][0] = 0\nprint(1)\n";
    let folder = Folder::with("go.rules", program);
    folder.ok(&["record", "go.rules"]);
    let late = |lines: Vec<&serde_json::Value>| {
        Vec::from_iter(lines.iter().filter_map(|point| point["line"].as_u64()).filter(|&line| line > 7))
    };
    for (name, written) in [("deep", [8, 10, 12]), ("long", [9, 10, 11])] {
        let found = folder.ok(&["find", "go.wst", &format!("changed({name})"), "--all", "--json"]).json();
        assert_eq!(late(found.iter().collect()), written.map(|line| line + 1), "{name}");
        let events = folder.debug(&["go.wst", "--json"], &[&format!("history {name}")]).json();
        let values = events.last().unwrap()["values"].as_array().unwrap();
        assert_eq!(late(values.iter().collect()), written, "{name}");
    }
    let large = folder.run(&["find", "go.wst", "changed(many)", "--at", "go.rules:14"]);
    assert!(large.status == 4 && large.err.contains("`many` holds too much to be compared"), "{large:?}");
}
