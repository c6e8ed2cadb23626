//! Java programs, from the command line.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use wavestep_testkit::need;

use crate::support::{Folder, Ran, json_lines};

const COUNTER: &str = "public class Counter {
    public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        long count = in.hasNextInt() ? in.nextInt() : 0;
        System.out.println(\"from \" + count);
        System.err.println(\"counting\");
        while (args.length > 0) {
            count++;
        }
        System.exit((int) count);
    }
}";

/// Prints the signals' values at each step, separated by bars.
const PROBE: &str = r#"
if {[catch {
  set names [list {Sorts.main.arr[0]} {Sorts.badSort.arr[0]} {Sorts.main.sortedCopy} {Sorts.main.sortedCopy[0]}]
  gtkwave::addSignalsFromList $names
  for {set step 0} {$step <= [gtkwave::getMaxTime]} {incr step} {
    gtkwave::setMarker $step
    puts "AT [join [lmap name $names {gtkwave::getTraceValueAtMarkerFromName $name}] |]"
  }
} why]} { puts "FAILED $why" }
gtkwave::/File/Quit
"#;

#[test]
fn gtkwave_shows_which_sort_was_given_a_clone() {
    let _ = [need!(JDK), need!(GTKWAVE), need!(XVFB), need!(XAUTH)];
    let folder = Folder::with_example("java/Sorts.java");
    folder.ok(&["record", "Sorts.java", "-o", "sorts.vcd", "-o", "sorts.jsonl"]);
    folder.write("probe.tcl", PROBE);
    let arguments = ["120", "xvfb-run", "-a", "gtkwave", "-S", "probe.tcl", "sorts.vcd"];
    let probed = Ran::of(&mut folder.program("timeout", &arguments)).out;
    let rows: Vec<Vec<&str>> =
        probed.lines().filter_map(|line| Some(line.strip_prefix("AT ")?.split('|').collect())).collect();
    let steps = json_lines(&folder.read("sorts.jsonl"));
    assert!(rows.len() >= steps.len() && steps.len() > 100, "{probed}");
    let during = |function: &'static str| {
        steps.iter().zip(&rows).filter(move |(step, _)| step["function"] == function).map(|(_, row)| row)
    };

    assert!(during("Sorts.goodSort").all(|row| row[0] == "5" && row[3].starts_with('X')));
    let mut together: Vec<_> = during("Sorts.badSort").map(|row| (row[0], row[1], row[3])).collect();
    together.dedup();
    assert_eq!(together, [("5", "5", "-3"), ("-3", "-3", "-3")]);
    assert_eq!(during("Sorts.badSort").next().unwrap()[2], "[-3, 1, 2, 5, 7, 8]");
}

#[test]
fn comparing_the_two_sorts_points_at_the_bug() {
    need!(JDK);
    let folder = Folder::with_example("java/Sorts.java");
    let ran = folder.run(&["diff", "--json", "Sorts.java", "--scope", "goodSort", "--against", "badSort"]);
    let found = &ran.json()[0];
    let side = |name: &str| (found[name]["line"].as_u64(), found[name]["value"].as_str());
    assert_eq!((ran.status, found["signal"].as_str()), (1, Some("needSwap")), "{ran:?}");
    assert_eq!([side("left"), side("right")], [(Some(16), Some("true")), (Some(30), Some("false"))]);
}

#[test]
fn a_program_keeps_its_input_output_and_status_under_any_command() {
    need!(JDK);
    let folder = Folder::with("Counter.java", COUNTER);
    folder.write("input", "7");
    let plain = folder.run(&["run", "Counter.java", "--stdin", "input"]);
    assert_eq!((plain.status, &*plain.out, &*plain.err), (7, "from 7\n", "counting\n"));
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);

    Ran::of(&mut folder.program("javac", &["-g", "-d", "out", "Counter.java"]));
    let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
    for command in [&["java", "-cp", "out", "Counter"][..], &[shell, flag, "java -cp out Counter"]] {
        let recorded =
            folder.run(&[&["record", "--stdin", "input", "-o", "run.wst", "--"], command].concat());
        assert_eq!((recorded.status, &*recorded.out), (7, "from 7\n"));
        assert!(
            recorded.err.starts_with("counting\n") && recorded.err.contains("run.wst"),
            "{}",
            recorded.err
        );
        assert!(folder.debug(&["run.wst"], &["until 10", "print count"]).out.ends_with("\n7\n"));
    }
}

#[test]
fn an_endless_program_can_be_debugged_while_it_runs() {
    need!(JDK);
    let folder = Folder::with("Counter.java", COUNTER);
    let ran = folder.debug(
        &["--json", "Counter.java", "--", "for ever"],
        &["break 8 if count == 500", "continue", "reverse-step", "reverse-step"],
    );
    let events = ran.json();
    let counts: Vec<_> = events
        .iter()
        .filter(|event| event["event"] == "stopped")
        .map(|stop| stop["vars"]["count"].as_str())
        .collect();
    assert_eq!(counts, [None, Some("500"), Some("500"), Some("499")], "{}", ran.err);
    assert!(events.iter().any(|event| event["text"] == "from 0\n"));
}

#[test]
fn killing_wavestep_leaves_a_recording_and_a_program_that_goes_on() {
    need!(JDK);
    let folder = Folder::with(
        "Counter.java",
        COUNTER
            .replace("args.length > 0", "count < 300_000_000")
            .replace("System.exit((int) count)", "System.out.println(count)"),
    );
    let mut record = folder.command(&["record", "Counter.java"]);
    let mut wavestep =
        record.env("TMPDIR", folder.path("")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut output = BufReader::new(wavestep.stdout.take().unwrap()).lines();
    assert_eq!(output.next().unwrap().unwrap(), "from 0");
    let steps = || {
        folder
            .run(&["info", "--json", "Counter.partial.wst"])
            .json()
            .first()
            .and_then(|info| info["steps"].as_u64())
    };
    let started = Instant::now();
    while steps() < Some(1000) {
        assert!(started.elapsed() < Duration::from_secs(120));
    }
    wavestep.kill().unwrap();
    wavestep.wait().unwrap();
    assert_eq!(output.next().unwrap().unwrap(), "300000000");
    assert!(steps() >= Some(1000));
}

#[test]
fn without_a_jdk_the_message_says_what_to_install() {
    let folder = Folder::with("Counter.java", COUNTER);
    let missing = Ran::of(folder.command(&["show", "Counter.java"]).env("PATH", "").env_remove("JAVA_HOME"));
    assert!(missing.status == 2 && missing.err.contains("install a JDK"), "{missing:?}");
    let wrong = Ran::of(folder.command(&["run", "Counter.java"]).env("JAVA_HOME", "nowhere"));
    assert!(wrong.status == 2 && wrong.err.contains("JAVA_HOME is nowhere"), "{wrong:?}");
}

#[test]
fn java_home_picks_the_jdk_and_any_can_build_the_agent() {
    let source = "class Version { public static void main(String[] a) { System.out.print(System.getProperty(\"java.specification.version\")); } }";
    for (javac, version) in [(need!(JDK_8), "1.8"), (need!(JDK_25), "25")] {
        let folder = Folder::with("Version.java", source);
        let mut record = folder.command(&["record", "Version.java"]);
        let ran = Ran::of(
            record
                .env("JAVA_HOME", javac.ancestors().nth(2).unwrap())
                .env("XDG_CACHE_HOME", folder.path("cache")),
        );
        assert_eq!((ran.status, &*ran.out, ran.err.lines().count()), (0, version, 1), "{}", ran.err);
    }
}

#[test]
fn a_local_of_other_threads_is_found_by_its_bare_name() {
    need!(JDK);
    let folder = Folder::with_example("java/Threads.java");
    folder.ok(&["record", "Threads.java"]);
    let drawn = Ran::of(folder.command(&["show", "Threads.wst", "seen"]).env("COLUMNS", "80")).out;
    for thread in ["left", "right"] {
        assert!(drawn.contains(&format!("\n{thread}/Threads.work\n  seen ")), "{drawn}");
    }
    let asked = folder.debug(&["Threads.wst"], &["history seen"]);
    // Either thread may start first.
    let offers =
        |thread| asked.err.contains(&format!("name one, as in `history {thread}/Threads.work.seen`"));
    assert!(offers("left") || offers("right"), "{asked:?}");
}

#[test]
fn a_test_bounds_what_is_searched_and_exported() {
    let javac = need!(JDK);
    let junit = need!(JUNIT_4);
    let source = "public class Pair {
        @org.junit.Test public void one() {
            int n = 1;
        }
        @org.junit.Test public void two() {
            int n = 2;
            n++;
        }
    }";
    let folder = Folder::with("Pair.java", source);
    let path = format!("{}:.", junit.display());
    assert_eq!(Ran::of(&mut folder.program(javac, &["-g", "-cp", &path, "Pair.java"])).status, 0);
    folder.ok(&["record", "--", "java", "-cp", &path, "org.junit.runner.JUnitCore", "Pair"]);
    for (test, others) in [("one", "Pair.two"), ("two", "Pair.one")] {
        folder.ok(&["export", "java.wst", "--test", test, "-o", "steps.jsonl"]);
        let steps = folder.read("steps.jsonl");
        assert!(steps.contains(&format!("Pair.{test}")) && !steps.contains(others), "{steps}");
    }
    let drawn = folder.ok(&["show", "java.wst", "--test", "one"]).out;
    assert!(drawn.contains("Pair.one.n") && !drawn.contains("Pair.two"), "{drawn}");
    assert!(folder.ok(&["report", "java.wst", "--test", "one"]).err.contains("the whole of java.wst"));
    assert_eq!(folder.run(&["find", "java.wst", "n == 2", "--test", "one"]).status, 1);
    assert!(folder.run(&["show", "java.wst", "--test", "three"]).err.contains("no test named three"));
}

#[test]
fn a_call_into_the_jdk_is_one_change() {
    need!(JDK);
    let folder = Folder::with("Whole.java", crate::support::checked_in("tests/programs/Whole.java"));
    folder.ok(&["record", "Whole.java"]);
    let histories: [(&str, &[&str]); 6] = [
        (
            "text",
            &[
                "\"0123456789\"",
                "\"0123456789ab\"",
                "\"0123456789abcd\"",
                "\"0123456789abcd12.5\"",
                "\"0456789abcd12.5\"",
            ],
        ),
        ("numbers", &["[4, 3, 2, 1]", "[7, 7, 2, 1]", "[7, 1, 2, 7]", "[7, 1, 7, 1]"]),
        ("set", &["{}", "{1, 2, 3}"]),
        ("list", &["[1, 2, 3, 4]", "[4, 3, 2, 1]", "[4, 3, 2, 9, 1]"]),
        ("part", &["[2, 3]", "[3, 2]", "[3, 2, 9]"]),
        ("heap", &["[1, 2, 3]", "[2, 3]"]),
    ];
    for (name, expected) in histories {
        let out = folder.debug(&["Whole.wst"], &["until 22", &format!("history {name}")]).out;
        let rows = out.lines().filter(|line| line.starts_with("step ") && !line.contains(", in "));
        let values: Vec<&str> = rows.filter_map(|row| row.rsplit("  ").next()).collect();
        assert_eq!(values, expected, "{out}");
    }
}

#[test]
fn half_of_a_surrogate_pair_is_kept() {
    need!(JDK);
    let source = r#"public class Half {
        static final String FIXED = "k\ud800";
        public static void main(String[] args) {
            String text = "x\ud800";
            text = "x\ud801";
            java.util.Map<String, Integer> map = java.util.Map.of("x\ufffd", 1, "y", 2, text, 3);
            return;
        }
    }"#;
    let commands = ["until 7", "history text", "print FIXED", r#"print 100 * map["x\ud801"]"#];
    let out = Folder::with("Half.java", source).debug(&["Half.java"], &commands).out;
    for expected in [r#"Half.java:4  "x\ud800""#, r#"Half.java:5  "x\ud801""#, "\n\"k\\ud800\"\n300\n"] {
        assert!(out.contains(expected), "{out}");
    }
}

#[test]
fn diff_ignores_an_order_that_comes_from_hashes() {
    need!(JDK);
    let source = "import java.util.*;
    public class Salted {
        public static void main(String[] args) {
            Set<String> fixed = Set.of(\"a\", \"b\", \"c\", \"d\", \"e\", \"f\", \"g\");
            Map<Integer, Integer> grown = new HashMap<>(Integer.getInteger(\"bins\"));
            Arrays.asList(70, 35, 3, 18).forEach(key -> grown.put(key, 1));
            Object held = grown;
            return;
        }
    }";
    let folder = Folder::with("Salted.java", source);
    assert_eq!(Ran::of(&mut folder.program("javac", &["-g", "Salted.java"])).status, 0);
    for (file, bins) in [("few.wst", "-Dbins=16"), ("many.wst", "-Dbins=256")] {
        folder.ok(&["record", "-o", file, "--", "java", bins, "Salted"]);
    }
    let printed = |file| folder.debug(&[file], &["until 8", "print grown"]).out;
    assert!(printed("few.wst").ends_with("{18: 1, 35: 1, 3: 1, 70: 1}\n"));
    assert!(printed("many.wst").ends_with("{3: 1, 18: 1, 35: 1, 70: 1}\n"));
    folder.ok(&["diff", "few.wst", "many.wst"]);
}
