//! Debugger sessions: a program and commands in, a transcript out.

use crate::support::Folder;

/// One line for each event. A stop shows its reason, its line, and the variables in `watched`.
fn transcript(folder: &Folder, arguments: &[&str], watched: &[&str], commands: &str) -> Vec<String> {
    let commands: Vec<&str> = commands.split("; ").collect();
    let events = folder.debug(&[&["--json"], arguments].concat(), &commands).json();
    let describe = |event: &serde_json::Value| {
        let text = |key: &str| {
            event[key].as_str().map_or_else(|| event[key].to_string(), |text| text.trim_end().into())
        };
        Some(match event["event"].as_str().unwrap() {
            "stopped" => {
                let values = watched
                    .iter()
                    .filter_map(|name| Some(format!(" {name}={}", event["vars"][name].as_str()?)));
                let returned = event.get("returned").map(|_| format!(" returned {}", text("returned")));
                format!("{} {}{}", text("reason"), text("line"), values.chain(returned).collect::<String>())
            }
            "breakpoint" | "done" => return None,
            "exited" => format!("exited {}", event["code"]),
            "why" => format!("why step {} line {}", event["step"], event["line"]),
            kind @ ("output" | "value" | "error" | "log" | "assigned" | "notice") => {
                format!("{kind} {}", text("text"))
            }
            _ => event.to_string(),
        })
    };
    events.iter().filter_map(describe).collect()
}

#[test]
fn the_counting_session_is_the_same_live_unrecorded_and_from_a_file() {
    let folder = Folder::with_example("count.rules");
    folder.ok(&["record", "count.rules"]);
    for run in [&["count.rules"][..], &["count.rules", "--no-record"], &["count.wst"]] {
        let expected = [
            "entry 1",
            "breakpoint 3 i=0.0",
            "output 1.0",
            "breakpoint 3 i=1.0",
            "step 4 i=2.0",
            "output 2.0",
            "breakpoint 3 i=2.0",
            "output 3.0",
            "output \"done\"",
            "exited 0",
            "end null i=3.0",
        ];
        assert_eq!(transcript(&folder, run, &["i"], "break 3; c; c; n; c; c"), expected, "{run:?}");
    }
}

const CALLS: &str = "number twice(number n) {
    number doubled = n * 2
    return doubled
}

number a = twice(1)
number b = twice(a) + twice(10)

list xs = [a, b]
xs[1] = 7
print(xs)
";

/// Checks a session, live and from a recording. The entry stop is left out.
#[track_caller]
fn check(program: &str, watched: &[&str], commands: &str, expected: &str) {
    let folder = Folder::with("p.rules", program);
    folder.run(&["record", "p.rules"]);
    for run in ["p.rules", "p.wst"] {
        assert_eq!(transcript(&folder, &[run], watched, commands)[1..].join("; "), expected, "{run}");
    }
}

#[track_caller]
fn check_live(program: &str, watched: &[&str], commands: &str, expected: &str) {
    let folder = Folder::with("p.rules", program);
    for run in [&["p.rules"][..], &["p.rules", "--no-record"]] {
        assert_eq!(transcript(&folder, run, watched, commands)[1..].join("; "), expected, "{run:?}");
    }
}

#[test]
fn stepping_goes_into_over_and_out_of_calls_both_ways() {
    check(
        CALLS,
        &["n"],
        "s; s; s; rs; rs; rs; rs",
        "step 2 n=1.0; step 3 n=1.0; step 7; step 3 n=1.0; step 2 n=1.0; step 6; start 6",
    );
    check(CALLS, &[], "n; n; rn; rn", "step 7; step 9; step 7; step 6");
    check(
        CALLS,
        &["a"],
        "s; finish; n; rs; reverse-finish; s",
        "step 2; step 6 returned 2.0; step 7 a=2.0; step 3; step 6; step 2",
    );
    // The second call on the line is stepped over too.
    check(CALLS, &[], "n; s; n; n", "step 7; step 2; step 3; step 9");
    check(CALLS, &[], "until 10; goto 1; goto start; step 3", "step 10; step 2; start 6; step 7");
    check_live(
        CALLS,
        &["n"],
        "s; finish; n; s; n; n",
        "step 2 n=1.0; step 6 returned 2.0; step 7; step 2 n=2.0; step 3 n=2.0; step 9",
    );
}

#[test]
fn an_empty_line_repeats_the_last_motion() {
    check(CALLS, &[], "n; p a; ; ", "step 7; value 2.0; step 9; step 10");
}

#[test]
fn breakpoints_take_conditions_counts_and_messages() {
    check(
        CALLS,
        &["n"],
        "break twice if n > 1; c; c; rc; rc",
        "breakpoint 2 n=2.0; breakpoint 2 n=10.0; breakpoint 2 n=2.0; start 6",
    );
    check(CALLS, &["n"], "break 3 p.rules; ignore 1 2; c", "breakpoint 3 n=10.0");
    check(CALLS, &[], "tbreak p.rules:2; break 8; c; c", "breakpoint 2; breakpoint 9");
    check(
        CALLS,
        &[],
        "break 2; break 10; disable 1; c; enable; rc; delete 1; rc",
        "breakpoint 10; breakpoint 2; start 6",
    );
    check(
        CALLS,
        &[],
        "log 3 \"{n} gives {doubled}\" if n < 5; until 9; rc",
        "log 1.0 gives 2.0; log 2.0 gives 4.0; step 9; log 2.0 gives 4.0; log 1.0 gives 2.0; start 6",
    );
    check_live(CALLS, &["xs"], "break 11 if xs[1] == 7; c", "breakpoint 11 xs=[2.0, 7.0]");
}

#[test]
fn commas_separate_breakpoints_and_a_count_of_zero_is_refused() {
    check(
        CALLS,
        &[],
        "break 2; break 3; break 7; break 9; delete 1,2; disable 3, 4; enable 4; c",
        "breakpoint 9",
    );
    check(CALLS, &[], "next 0; next", "error `0` is not a whole number in range; step 7");
}

#[test]
fn a_breakpoint_that_moves_or_cannot_bind_says_why() {
    let ran = Folder::with("p.rules", CALLS)
        .debug(&["p.rules"], &["break 8", "break 99", "break twise", "break q.rules:1", "break 2 if m > 1"]);
    assert_eq!(ran.status, 1);
    assert!(ran.out.contains("Breakpoint 1 at p.rules:9; moved from line 8"), "{}", ran.out);
    for message in
        ["has only 11 lines", "did you mean `twice`?", "no file named q.rules", "no variable is named `m`"]
    {
        assert!(ran.err.contains(message), "{}", ran.err);
    }
}

#[test]
fn a_watchpoint_stops_just_after_the_write_both_ways() {
    let expected = "watch 9 xs=[2.0, 24.0]; watch 10 xs=[2.0, 7.0]; watch 9 xs=[2.0, 24.0]; start 6";
    check(CALLS, &["xs"], "watch xs[1]; c; c; rc; rc", expected);
    check(
        CALLS,
        &["doubled"],
        "watch doubled if doubled > 2; c; c",
        "watch 2 doubled=4.0; watch 2 doubled=20.0",
    );
}

#[test]
fn a_watchpoint_sees_a_write_past_what_is_shown() {
    check(
        "list xs = range(500)\nprint(1)\nxs[400] = -1\nprint(2)",
        &[],
        "n; watch xs; c",
        "step 2; output 1.0; watch 3",
    );
}

#[test]
fn why_names_the_statement_and_its_own_step() {
    let end = "output [2.0, 7.0]; exited 0; end null";
    check(
        CALLS,
        &[],
        "c; why xs[1]; why xs[1]; why b",
        &format!("{end}; why step 9 line 10; step 10; why step 8 line 9; step 9; why step 3 line 7; step 7"),
    );
    check(CALLS, &[], "n; s; why n", "step 7; step 2; why step 3 line 7; step 7");
}

#[test]
fn history_lists_each_value_with_its_step_and_line() {
    let events =
        Folder::with("p.rules", CALLS).debug(&["p.rules", "--json"], &["c", "history twice.doubled"]).json();
    let values = events.last().unwrap()["values"].as_array().unwrap().iter();
    let values: Vec<String> =
        values.map(|held| format!("{} {} {}", held["step"], held["line"], held["value"])).collect();
    assert_eq!(values, [r#"1 2 "2.0""#, r#"4 2 "4.0""#, r#"6 2 "20.0""#]);
}

#[test]
fn a_failure_stops_where_it_happens_and_can_be_left_backward() {
    let program = "list xs = [1]\nnumber i = 1\nprint(xs[i])";
    check(
        program,
        &["i"],
        "c; rs; rs; c; c; rc",
        "exception 3 i=1.0; step 3 i=1.0; step 2; exception 3 i=1.0; exited 1; end 3 i=1.0; exception 3 i=1.0",
    );
    check(program, &[], "catch; c; c", "exception 3; exited 1; end 3");
}

#[test]
fn the_program_can_ask_to_stop() {
    let program = "number a = 1\ndebugger()\na = 2\n// #debugger\na = 3\nprint(a)";
    let folder = Folder::with("p.rules", program);
    let stops = transcript(&folder, &["p.rules"], &["a"], "c; c; rc");
    assert!(
        stops[1] == "debugger 2 a=1.0"
            && stops[2].starts_with("debugger")
            && stops[2].ends_with("a=2.0")
            && stops[3] == stops[1],
        "{stops:?}"
    );
}

#[test]
fn an_earlier_stop_keeps_its_objects_when_only_stops_are_recorded() {
    let folder = Folder::with("p.rules", "list xs = [1]\ndebugger()\nxs[0] = 2\ndebugger()");
    let stops = transcript(&folder, &["p.rules", "--no-record"], &["xs"], "c; c; rc");
    assert_eq!(stops[1..], ["debugger 2 xs=[1.0]", "debugger 4 xs=[2.0]", "debugger 2 xs=[1.0]"]);
}

#[test]
fn the_live_end_can_be_changed_and_the_past_can_only_be_called() {
    check_live(
        CALLS,
        &["b"],
        "n; p twice(a) + 1; set a = twice(50); n",
        "step 7; value 5.0; assigned 100.0; step 9 b=220.0",
    );
    let ran = Folder::with("p.rules", CALLS)
        .debug(&["p.rules"], &["n", "set a = 5", "n", "why a", "set a = 6", "p twice(1)"]);
    assert!(ran.out.contains("a = 5.0: the debugger set it here"), "{}", ran.out);
    assert!(ran.err.contains("the past is read-only"), "{}", ran.err);
    assert!(ran.out.ends_with("\n2.0\n"), "{}", ran.out);
}

#[test]
fn scopes_keep_hidden_variables_apart() {
    let program =
        "number x = 1\nvoid f(number x) {\n  if (true) {\n    number x = 3\n    print(x)\n  }\n}\nf(2)";
    let ran = Folder::with("p.rules", program)
        .debug(&["p.rules"], &["break 5", "c", "locals", "scopes", "up", "p x", "bt"]);
    let expected =
        "x = 3.0\nblock at line 4\n  x = 3.0\nf\n  x = 2.0\nglobals\n  x = 1.0\n→ #1 in <top> at p.rules:8\n";
    assert!(ran.out.contains(expected), "{}", ran.out);
    assert!(ran.out.ends_with("1.0\n  #0 in f at p.rules:5\n→ #1 in <top> at p.rules:8\n"), "{}", ran.out);
}

#[test]
fn the_library_is_stepped_over_until_asked_for() {
    let folder = Folder::with("p.rules", "list xs = [2, 1]\nsort(xs)\nprint(xs)");
    let file = |arguments: &[&str], commands: &[&str]| {
        folder.debug(&[&["p.rules", "--json"], arguments].concat(), commands).json().last().unwrap()["file"]
            .clone()
    };
    assert_eq!(file(&[], &["s", "s"]), "p.rules");
    assert_eq!(file(&["--step-into", "std:*"], &["s", "s"]), "std:list.rules");
    assert_eq!(file(&[], &["break sort", "c", "s"]), "std:list.rules");
    let shown = folder.debug(&["p.rules"], &["break std:list.rules:1", "list sort"]).out;
    assert!(shown.contains("Breakpoint 1 at std:list.rules:") && shown.contains("sort(list"), "{shown}");
}

#[test]
fn expressions_answer_what_people_type_in_the_past_too() {
    let program = "map m = {\"a b\": [1, 2], 3: \"héllo\"}\nstring long = join(range(40), \",\")\nprint(1)";
    let cases = [
        ("m[\"a b\"][1] * 2 + len(m)", "6.0"),
        ("m[3].length == 5 && m.get(3).startsWith('hé') && !m.isEmpty()", "true"),
        ("m.containsKey(\"b\") || m[\"a b\"].contains(3)", "false"),
        ("m.size() > 1 ? m[3][1] + 7 % -4 : 0", "\"é3.0\""),
        ("long.endsWith(\"39.0\") && long.equals(long + \"\")", "true"),
        ("m", "{\"a b\": [1.0, 2.0], 3.0: \"héllo\"}"),
    ];
    for (expression, value) in cases {
        check(program, &[], &format!("n; n; p {expression}"), &format!("step 2; step 3; value {value}"));
    }
}

#[test]
fn find_goes_to_the_next_match_and_runs_a_live_program_to_reach_it() {
    let folder = Folder::with("p.rules", CALLS);
    let stops = transcript(&folder, &["p.rules"], &["n"], "find n > 1; ");
    assert!(stops[2] == "step 2 n=2.0" && stops[1].contains("\"steps\":[4]"), "{stops:?}");
}

#[test]
fn a_saved_session_opens_as_a_recording() {
    let folder = Folder::with("p.rules", CALLS);
    assert_eq!(folder.debug(&["p.rules"], &["until 9", "save part.wst", "save part.csv"]).status, 0);
    assert_eq!(folder.ok(&["info", "--json", "part.wst"]).json()[0]["steps"], 9);
    assert_eq!(folder.read("part.csv").lines().count(), 10);
}

#[test]
fn a_program_reads_its_input_from_a_file_or_from_the_user() {
    let folder = Folder::with("p.rules", "string name = input()\nprint(name)");
    folder.write("in.txt", "Ada\n");
    assert!(folder.debug(&["p.rules", "--stdin", "in.txt"], &["c"]).out.contains("\"Ada\"\n"));
    assert!(folder.debug(&["p.rules"], &["input Grace", "c"]).out.contains("\"Grace\"\n"));
    assert!(folder.debug(&["p.rules"], &["input   Mary \n", "c"]).out.contains("\"  Mary \"\n"));
}

#[test]
fn motions_cross_many_chunks() {
    let program = "number work() {\n  number i = 0\n  while (i < 20000) { i = i + 1 }\n  return i\n}\nnumber a = work()\nnumber b = work()\nprint(b)";
    let folder = Folder::with("p.rules", program);
    // A small limit on size makes small chunks.
    folder.ok(&["record", "p.rules", "--max-size", "100k"]);
    let commands = "n; n; rn; s; finish; why a; watch b; c; break 3 if i == 19999; rc; rc; reverse-finish";
    let expected = "step 7; step 8; step 7; step 2; step 7 returned 20000.0; why step 0 line 6; step 6; watch 7; \
        breakpoint 3 i=19999.0; breakpoint 3 i=19999.0; step 6";
    for run in [&["p.rules", "--max-size", "100k"][..], &["p.wst"]] {
        assert_eq!(transcript(&folder, run, &["i"], commands)[1..].join("; "), expected, "{run:?}");
    }
}

#[test]
fn the_manual_lists_the_commands_as_they_are() {
    let path = wavestep_testkit::root().join("docs/debugger.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once("<!-- commands -->\n").unwrap();
    let after = rest.split_once("\n<!-- end -->").unwrap().1;
    let fresh = format!("{before}<!-- commands -->\n{}\n<!-- end -->{after}", wavestep_console::manual());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    assert!(page == fresh, "docs/debugger.md is stale; run this test with UPDATE_DOCS=1");
}

#[test]
fn going_on_from_the_end_says_how_to_start_again() {
    let folder = Folder::with_example("sum.calc");
    let hints = |commands| folder.debug(&["sum.calc"], commands).out.matches("`goto start`").count();
    assert_eq!([hints(&["continue"]), hints(&["continue", "run"])], [0, 1]);
}
