//! `import`, and the Java interpreter that writes for it.

use std::fs::File;

use serde_json::json;
use wavestep_testkit::{need, root};

use crate::support::{Folder, Ran, json_lines};

/// The stream that the manual shows.
fn documented() -> String {
    crate::support::blocks("docs/import.md", "jsonl").remove(0)
}

#[test]
fn a_file_a_pipe_and_utf16_give_the_same_recording() {
    let folder = Folder::with("a.jsonl", documented());
    folder.ok(&["import", "a.jsonl"]);
    let piped = Ran::of(folder.command(&["import", "-"]).stdin(File::open(folder.path("a.jsonl")).unwrap()));
    assert_eq!(piped.status, 0, "{piped:?}");
    // As PowerShell saves what is redirected.
    let wide = format!("\u{feff}{}", documented().replace('\n', "\r\n"));
    folder.write("wide.jsonl", wide.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.ok(&["import", "wide.jsonl"]);
    for name in ["a", "run", "wide"] {
        let events =
            folder.debug(&["--json", &format!("{name}.wst")], &["step", "finish", "continue"]).json();
        assert_eq!((&events[1]["function"], &events[1]["vars"]), (&json!("double"), &json!({"n": "21"})));
        assert!(events.iter().any(|event| event["returned"] == "42"), "{events:?}");
        assert!(events.contains(&json!({"event": "exited", "code": 0})), "{events:?}");
    }
}

#[test]
fn a_stream_that_is_cut_short_keeps_its_start_and_harms_no_earlier_recording() {
    let stream = documented();
    let folder = Folder::with("a.jsonl", &stream);
    folder.ok(&["import", "a.jsonl"]);
    let earlier = std::fs::read(folder.path("a.wst")).unwrap();
    folder.write("a.jsonl", stream.lines().take(5).collect::<Vec<_>>().join("\n"));
    let ran = folder.run(&["import", "a.jsonl"]);
    assert!(
        ran.status == 2 && ran.err.contains("a.jsonl, line 5: the stream ends inside the call that line 3"),
        "{ran:?}"
    );
    assert_eq!(folder.ok(&["info", "a.partial.wst", "--json"]).json()[0]["steps"], 2);
    assert_eq!(std::fs::read(folder.path("a.wst")).unwrap(), earlier);
}

const VALUES: &str = r#"
import java.util.*;
public class Values {
    public static void main(String[] arguments) {
        Wavestep.Arithmetic arithmetic = Wavestep.arithmetic(Wavestep.Integers.I32, Wavestep.DivisionByZero.GIVES_NULL);
        Wavestep.start("values", arithmetic, "v.txt", "one\ntwo\n", new int[] {1, 1}, new int[] {2, 1});
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);
        Wavestep.Handle list = Wavestep.list(() -> List.of(1));
        Wavestep.define("copy", () -> Arrays.asList(null, 1e10, Double.NaN, "\"\u0001\ud800", new int[] {2}, Map.of("k", Thread.State.NEW)));
        Wavestep.define("cycle", () -> cycle);
        Wavestep.define("box", () -> Wavestep.object("Box", () -> Map.of("items", list)));
        Object busy = new Object() {
            @Override public String toString() { Wavestep.list(() -> List.of(0)); return "busy"; }
        };
        Wavestep.define("outer", () -> Wavestep.list(() -> List.of(busy)));
        list.insert(1, () -> new java.math.BigDecimal("1.50"));
        Wavestep.Variable count = Wavestep.define("count", () -> 0);
        Wavestep.call("closure", 2);
        Wavestep.capture("alias", count, () -> 0);
        Wavestep.assign(count, () -> 1);
        Wavestep.statement(1, 1);
        throw new IllegalStateException("no");
    }
}"#;

#[test]
fn the_java_visitor_is_debugged_from_its_stream() {
    let antlr = need!(ANTLR);
    let javac = need!(JDK);
    let folder = Folder::with_example("toy/squares.toy");
    for file in ["examples/toy/Toy.g4", "examples/toy/java/Toy.java", "hosts/java/Wavestep.java"] {
        folder.write(file.rsplit('/').next().unwrap(), std::fs::read(root().join(file)).unwrap());
    }
    folder.write("Values.java", VALUES);
    let succeed = |command: &mut std::process::Command| {
        let ran = Ran::of(command);
        assert_eq!(ran.status, 0, "{ran:?}");
        ran.out
    };
    let path = ["-cp", "/usr/share/java/antlr4-runtime.jar:."];
    succeed(&mut folder.program(antlr, &["-visitor", "-no-listener", "Toy.g4"]));
    succeed(folder.program(&javac, &path).args(["-Xlint:all,-path", "-Werror", "Toy.java", "Values.java"]));
    let java = |arguments: &[&str]| {
        let mut java = folder.program(javac.with_file_name("java"), &[&path, arguments].concat());
        java.env("WAVESTEP_EVENTS", "events.jsonl");
        java
    };

    assert_eq!(succeed(java(&["Toy", "squares.toy"]).env_remove("WAVESTEP_EVENTS")), "14\n");
    assert!(!folder.path("events.jsonl").exists());
    assert_eq!(succeed(&mut java(&["Toy", "squares.toy"])), "14\n");
    folder.ok(&["import", "events.jsonl"]);
    crate::tutorial::check_session(folder.command(&[]), "events.wst");
    let overflowing = folder.debug(&["events.wst"], &["print 9223372036854775807 + 1"]);
    assert!(overflowing.err.contains("overflow"), "{overflowing:?}");

    let crashed = Ran::of(&mut java(&["Values"]));
    assert!(crashed.status == 1 && crashed.err.contains("IllegalStateException: no"), "{crashed:?}");
    folder.ok(&["import", "events.jsonl"]);
    let events = folder.debug(&["--json", "events.wst"], &["continue", "continue"]).json();
    assert!(events.iter().any(|event| event["event"] == "exited" && event["code"] == 1), "{events:?}");
    let declared = folder.debug(&["events.wst"], &["print 2147483647 + 1", "print 1 / 0"]);
    assert!(declared.out.ends_with("-2147483648\nnull\n"), "{declared:?}");
    folder.ok(&["export", "events.wst", "-o", "values.jsonl"]);
    let variables = json!({
        "copy": "[null, 10000000000.0, NaN, \"\\\"\\u0001\u{fffd}\", [2], {\"k\": NEW}]",
        "cycle": format!("[{}]", wavestep_expressions::UNKNOWN),
        "box": "Box{items: [1, 1.50]}",
        "outer": "[busy]",
        "count": "1",
        "alias": "1",
    });
    assert_eq!(json_lines(&folder.read("values.jsonl"))[0]["vars"], variables);
}
