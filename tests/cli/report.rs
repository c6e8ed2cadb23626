use serde_json::{Value, json};
use wavestep_testkit::need;

use crate::support::{Folder, Ran};

const PROGRAM: &str = "\
number fact(number n) {
    if (n < 2) {
        return 1
    }
    return n * fact(n - 1)
}
void never() {
    print(0)
}
print(fact(3))
";

#[test]
fn steps_are_counted_by_function_and_by_line() {
    let folder = Folder::with("a.rules", PROGRAM);
    let line = |line, steps| json!({"kind": "line", "file": "a.rules", "line": line, "steps": steps});
    let function = |name, calls, steps, total| json!({"kind": "function", "function": name, "file": "a.rules", "line": 1, "calls": calls, "steps": steps, "total": total});
    let file = json!({"kind": "file", "file": "a.rules", "ran": 4, "missed": [8]});
    assert_eq!(
        folder.ok(&["report", "a.rules", "--json"]).json(),
        [
            function("fact", 3, 6, 6),
            function("<top>", 1, 1, 7),
            line(2, 3),
            line(5, 2),
            line(3, 1),
            line(10, 1),
            file
        ]
    );
    let text = folder.ok(&["report", "a.rules"]).out;
    assert!(
        text.contains("3  42.9%  a.rules:2   if (n < 2) {") && text.ends_with("4 of 5 lines ran; not 8\n"),
        "{text}"
    );
}

#[test]
fn the_profile_nests_as_the_calls_did() {
    let folder = Folder::with("a.rules", PROGRAM);
    folder.ok(&["report", "a.rules", "--profile", "a.json"]);
    let file: Value = serde_json::from_str(&folder.read("a.json")).unwrap();
    let summarise = |event: &Value| {
        let name = &file["shared"]["frames"][event["frame"].as_u64().unwrap() as usize]["name"];
        format!("{} {} {}", event["type"].as_str().unwrap(), name.as_str().unwrap(), event["at"])
    };
    let events: Vec<String> =
        file["profiles"][0]["events"].as_array().unwrap().iter().map(summarise).collect();
    assert_eq!(
        events.join(", "),
        "O <top> 0, O fact 1, O fact 3, O fact 5, C fact 7, C fact 7, C fact 7, C <top> 7"
    );
    assert_eq!(file["profiles"][0]["endValue"], 7);
}

#[test]
fn genhtml_reads_the_coverage() {
    let genhtml = need!(LCOV);
    let folder = Folder::with("a.rules", PROGRAM);
    folder.ok(&["report", "a.rules", "--lcov", "a.info"]);
    let ran = Ran::of(&mut folder.program(genhtml, &["a.info", "-o", "html"]));
    assert!(
        ran.status == 0 && ran.out.contains("(4 of 5 lines)") && ran.out.contains("(1 of 2 functions)"),
        "{ran:?}"
    );
}

#[test]
fn a_listed_statement_that_never_ran_is_missed() {
    let folder = Folder::with("a.calc", "1 / 0\n\n2\n");
    let objects = folder.ok(&["report", "a.calc", "--json"]).json();
    assert_eq!(objects.last(), Some(&json!({"kind": "file", "file": "a.calc", "ran": 1, "missed": [3]})));
}

#[test]
fn a_slip_in_an_output_name_is_refused_before_the_run_and_destroys_nothing() {
    let folder = Folder::with("a.calc", "41 + 1");
    let slips: [(&[&str], &str); 4] = [
        (&["--lcov", "./a.calc"], "this run reads it"),
        (&["--profile", "a.wst"], "a recording's name"),
        (&["--lcov", "out", "--profile", "out"], "it is named for two outputs"),
        (&["--lcov", "none/out"], "there is no folder"),
    ];
    for (flags, cause) in slips {
        let ran = folder.run(&[&["report", "a.calc"], flags].concat());
        assert!(ran.status == 2 && ran.err.contains(cause) && !ran.err.contains("42"), "{ran:?}");
    }
    assert_eq!(folder.read("a.calc"), "41 + 1");
}

#[cfg(unix)]
#[test]
fn an_output_that_is_a_link_or_a_pipe_is_written_through() {
    let folder = Folder::with_example("sorts.rules");
    folder.write("real.info", "");
    std::os::unix::fs::symlink("real.info", folder.path("link.info")).unwrap();
    assert!(folder.program("mkfifo", &["pipe"]).status().unwrap().success());
    let pipe = folder.path("pipe");
    let reader = std::thread::spawn(move || std::fs::read_to_string(pipe).unwrap());
    folder.ok(&["report", "sorts.rules", "--lcov", "link.info", "--profile", "pipe"]);
    assert!(folder.read("real.info").ends_with("end_of_record\n") && !folder.path("pipe").is_file());
    assert!(reader.join().unwrap().contains("goodSort"));
}
