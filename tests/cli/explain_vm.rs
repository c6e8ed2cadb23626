//! `explain`, `why-not` and `why` on the rule language and on Apex.

use serde_json::Value;

use crate::support::{Folder, checked_in};

fn causes(answer: &Value) -> &[Value] {
    answer["causes"].as_array().unwrap_or_else(|| panic!("{answer}"))
}

/// Each cause as its line, its path and its value.
fn outline(answer: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let line =
        |cause: &Value| format!("{} {} = {}", cause["line"], text(&cause["path"]), text(&cause["value"]));
    causes(answer).iter().map(line).collect()
}

fn explanations(folder: &Folder, commands: &[&str]) -> Vec<Value> {
    let events = folder.debug(&["run.wst", "--json"], commands).json();
    events.into_iter().filter(|event| event["event"] == "explanation" || event["event"] == "error").collect()
}

/// Explains the value of each call of `check`, and compares its causes with the marks since the call before.
fn assert_marked_lines(folder: &Folder, file: &str) {
    let source = folder.read(file);
    let is_check = |line: &str| line.trim_start().starts_with("check(");
    let checks = source.lines().filter(|line| is_check(line)).count();
    let commands = [vec!["break check"], ["continue", "explain value"].repeat(checks)].concat();
    let mut answers = explanations(folder, &commands).into_iter();
    let mut marked = Vec::new();
    let mut faults = Vec::new();
    for (number, line) in (1u64..).zip(source.lines()) {
        marked.extend(line.rsplit_once(" // ").map(|(_, mark)| (number, mark)));
        if !is_check(line) {
            continue;
        }
        let answer = answers.next().unwrap();
        for (number, mark) in marked.drain(..) {
            let is_here =
                |cause: &&Value| cause["line"] == number && cause["file"].as_str().unwrap().ends_with(file);
            let found: Vec<&Value> = causes(&answer).iter().filter(is_here).collect();
            let is_right = match mark {
                "yes" => found.iter().any(|cause| cause["sure"] == true),
                "maybe" => !found.is_empty(),
                _ => found.is_empty(),
            };
            faults.extend(
                (!is_right).then(|| format!("line {number} should be `{mark}`: {:#?}", outline(&answer))),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn recorded(program: &str) -> Folder {
    let folder = Folder::with("run.rules", program);
    folder.run(&["record", "run.rules", "-o", "run.wst"]);
    folder
}

fn org() -> Folder {
    let folder = Folder::with("empty.txt", "");
    folder.copy_in("tests/programs/explain/org/.");
    folder
}

#[test]
fn the_causes_in_the_rule_language_are_the_marked_lines() {
    let folder = Folder::with("causes.rules", checked_in("tests/programs/explain/causes.rules"));
    folder.write("input.txt", "weave\n");
    folder.ok(&["record", "causes.rules", "--stdin", "input.txt", "-o", "run.wst"]);
    assert_marked_lines(&folder, "causes.rules");
}

#[test]
fn the_causes_in_apex_are_the_marked_lines() {
    let folder = org();
    folder.ok(&["record", ".", "--method", "Causes.main", "-o", "run.wst"]);
    assert_marked_lines(&folder, "Causes.cls");
}

#[test]
fn a_failed_assertion_leads_through_the_database_with_nothing_of_the_library() {
    let folder = org();
    folder.run(&["record", ".", "--test", "OrderTest.renames", "-o", "run.wst"]);
    let answer = folder.ok(&["explain", "run.wst", "--json"]).json().remove(0);
    let is_value = |cause: &&Value| cause["role"] == "value";
    let values: Vec<_> =
        causes(&answer).iter().filter(is_value).take(3).map(|cause| &cause["line"]).collect();
    assert_eq!(values, [9, 8, 7], "{:#?}", outline(&answer));
    assert!(causes(&answer).iter().all(|cause| cause["file"].as_str().unwrap().ends_with("OrderTest.cls")));
    assert!(causes(&answer).len() <= 8, "{:#?}", outline(&answer));

    let why = folder.debug(&["run.wst"], &["why acct.Id"]);
    assert!(why.out.contains("OrderTest.cls:6\n") && !why.out.contains("OrderTest.cls:8"), "{}", why.out);
}

#[test]
fn a_failure_and_a_line_that_did_not_run_are_told_in_the_words_of_the_source() {
    let folder = recorded(
        "number price(number each) { return each * 2 }
         list items = [3, 4]
         number i = price(items[1]) - 6
         if (i < 2 || !(i == 2)) {
             print(i)
         }
         print(items[i])",
    );
    let failure = outline(&folder.ok(&["explain", "run.wst", "--json"]).json()[0]);
    for cause in ["3 i = 2.0", "1 price(items[1]) = 8.0", "2 items[1] = 4.0"] {
        assert!(failure.iter().any(|line| line == cause), "{cause} in {failure:#?}");
    }
    let answers = explanations(&folder, &["why-not 5"]);
    let operands = causes(&answers[0])[0]["operands"].as_array().unwrap();
    let operands: Vec<String> =
        operands.iter().map(|each| format!("{} {}", each["text"], each["value"])).collect();
    assert_eq!(operands, [r#""i < 2" "false""#, r#""!(i == 2)" "false""#]);
}

#[test]
fn an_item_of_a_loop_over_many_chunks_leads_to_its_own_write() {
    let folder = recorded(
        "list items = [1, 1, 1, 1, 1, 1, 1, 1]
         number kept = 0
         items[6] = 1
         number count = 0
         for (item in items) {
             if (count == 6) { kept = item }
             count = count + 1
             number spin = 0
             while (spin < 60000) { spin = spin + 1 }
         }",
    );
    let answer = folder.ok(&["explain", "run.wst", "kept", "--json", "--limit", "10"]).json().remove(0);
    assert!(outline(&answer).contains(&"3 items[6] = 1.0".to_owned()), "{:#?}", outline(&answer));
}

#[test]
fn a_value_that_the_debugger_set_ends_its_chain() {
    let folder = Folder::with("run.rules", "number a = 1\nnumber b = a + 1\nprint(b)\n");
    let ran = folder.debug(&["run.rules", "--json"], &["next", "set a = 5", "next", "explain b"]);
    let answer = ran.json().into_iter().find(|event| event["event"] == "explanation").unwrap();
    assert_eq!(causes(&answer)[1]["value"], "5.0");
    assert_eq!(causes(&answer)[1]["note"], "the debugger set it here");
}

#[test]
fn a_limit_leads_to_the_loop_that_passed_it() {
    let folder = Folder::with(
        "run.apex",
        "Integer most = 200;
         for (Integer i = 0; i < most; i++) {
             List<Account> found = [SELECT Id FROM Account];
         }",
    );
    folder.write("spin.apex", "Boolean goes = true;\nwhile (goes) {\n    Integer n = 1;\n}\n");
    for (script, limit) in [("run.apex", "600000"), ("spin.apex", "1")] {
        let answer =
            folder.ok(&["explain", script, "--json", "--cpu-limit", limit, "--limit", "20"]).json().remove(0);
        assert!(causes(&answer)[0]["value"].as_str().unwrap().contains("LimitException"), "{answer}");
        assert!(causes(&answer).iter().any(|cause| cause["line"] == 1), "{:#?}", outline(&answer));
    }
}
