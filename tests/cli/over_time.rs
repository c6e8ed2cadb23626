//! `history`, `watch`, `why` and `calls`, on objects and functions whose story the program itself tells.

use serde_json::{Value, json};
use wavestep_testkit::need;

use crate::support::{Folder, checked_in};

/// A folder with `run.wst`, and what the program printed.
fn recorded(file: &str) -> (Folder, String) {
    let folder = Folder::with(file, checked_in(&format!("tests/programs/over_time/{file}")));
    let printed = folder.ok(&["record", file, "-o", "run.wst"]).out;
    (folder, printed)
}

fn events(folder: &Folder, commands: &[&str], kind: &str) -> Vec<Value> {
    let ran = folder.debug(&["run.wst", "--json"], commands);
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.json().into_iter().filter(|event| event["event"] == kind).collect()
}

fn column(items: &Value, key: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn a_field_is_followed_in_the_object_that_has_it_at_the_cursor() {
    need!(JDK);
    let (folder, _) = recorded("FieldHistory.java");
    let arrive = ["break 8 if balance < 0", "continue", "delete"];
    let history = &events(&folder, &[&arrive[..], &["history balance"]].concat(), "history")[0]["values"];
    assert_eq!(column(history, "value"), json!(["0", "10", "15", "-25"]));
    assert_eq!(column(history, "line").as_array().unwrap()[1..], [5, 5, 5]);

    let back = [&arrive[..], &["watch balance", "rc", "rc", "rc", "rc", "rc"]].concat();
    let stops = events(&folder, &back, "stopped");
    let seen: Vec<&Value> =
        stops.iter().filter(|stop| stop["reason"] == "watch").map(|stop| &stop["watch"]["new"]).collect();
    assert_eq!(seen, ["-25", "15", "10", "0"]);
    assert!(stops.iter().all(|stop| stop.get("unknown").is_none()), "{stops:?}");
}

#[test]
fn why_goes_to_the_last_change_of_the_contents() {
    need!(JDK);
    let (folder, _) = recorded("Changes.java");
    let cases = [
        ("stock", 36, json!("an entry of stock was removed")),
        ("tags", 34, json!("\"new\" was added to tags")),
        ("same", 40, json!("same.items[1] was added")),
        ("untouched", 31, Value::Null),
    ];
    for (path, line, change) in cases {
        let why = &events(&folder, &["until 42", &format!("why {path}")], "why")[0];
        assert_eq!((&why["line"], &why["change"]), (&json!(line), &change), "{why}");
    }
    let text = folder.debug(&["run.wst"], &["until 42", "history same.total", "why same"]).out;
    assert!(text.contains("clerk  Changes.java:37  9"), "{text}");
    assert!(text.contains("at Changes.java:28, and assigned to same by step"), "{text}");
}

#[test]
fn calls_are_those_that_the_program_printed() {
    need!(JDK);
    let (folder, printed) = recorded("Changes.java");
    let listed = |condition: &str| {
        folder.ok(&["calls", "run.wst", "mix", "--if", condition, "--json"]).json()[0]["calls"].clone()
    };
    let as_printed = |call: &Value| {
        let text = |value: &Value| value.as_str().unwrap_or("threw").trim_matches('"').to_owned();
        assert_eq!(call["exception"].is_null(), !call["result"].is_null());
        format!(
            "mix {} {} {}",
            text(&call["arguments"]["n"]),
            text(&call["arguments"]["tag"]),
            text(&call["result"])
        )
    };
    let lines =
        |condition: &str| listed(condition).as_array().unwrap().iter().map(as_printed).collect::<Vec<_>>();
    let all: Vec<&str> = printed.lines().filter(|line| line.starts_with("mix")).collect();
    assert_eq!(lines("tag.startsWith(\"t\")"), all);

    // `n` is the argument, though the function has squared it by the time that it returns.
    let number = |line: &str, index| line.split(' ').nth(index).unwrap().parse::<i32>().ok();
    let chosen = all.iter().filter(|line| number(line, 1) < Some(12) && number(line, 3) > Some(0));
    assert_eq!(lines("n < 12 && result > 0 && tag.startsWith(\"t\")"), chosen.copied().collect::<Vec<_>>());
    assert_eq!(column(&listed("tag.startsWith(\"deep\")"), "result"), json!(["73", "72", "71"]));

    assert_eq!(folder.run(&["calls", "run.wst", "mix", "--if", "n > 1000"]).status, 1);
    assert_eq!(folder.run(&["calls", "run.wst", "mix", "--if", "nonsense > 1"]).status, 2);
    let first = folder.ok(&["calls", "run.wst", "mix", "--limit", "2", "--json"]).json().remove(0);
    assert_eq!((first["calls"].as_array().unwrap().len(), &first["more"]), (2, &json!(true)));
    let visit = format!("goto {}", first["more_from"]);
    assert_eq!(events(&folder, &[&visit, "print tag"], "value")[0]["text"], "\"t2\"");
}

#[test]
fn a_call_that_outlasts_many_chunks_has_its_result() {
    let program = "number count(number n) { number i = 0 while (i < n) { i = i + 1 } return i }\n\
                   number outer(number n) { return count(n) + 1 }\n\
                   outer(2); outer(600000); count(600000); outer(3);";
    let folder = Folder::with("long.rules", program);
    let calls = &folder.ok(&["calls", "long.rules", "outer", "--json"]).json()[0]["calls"];
    assert_eq!(column(calls, "result"), json!(["3.0", "600001.0", "4.0"]));
}
