//! Where `diff` says that two runs part.

mod java;
mod mutants;
mod test_cases;

use serde_json::{Value, json};

use crate::support::Folder;

fn compare(folder: &Folder, arguments: &[&str]) -> Value {
    let ran = folder.run(&[&["diff", "--json"], arguments].concat());
    let found = ran.json().pop().unwrap_or_else(|| panic!("{ran:?}"));
    assert_eq!(ran.status, found["same"].as_bool().map_or(4, |same| i32::from(!same)), "{ran:?}");
    found
}

/// As in `<branch> 7:false 7:true`, with each side's line and value.
fn in_brief(found: &Value) -> String {
    let Some(signal) = found["signal"].as_str() else { return format!("same: {}", found["same"]) };
    let side =
        |side: &str| format!("{}:{}", found[side]["line"], found[side]["value"].as_str().unwrap_or("-"));
    let mut brief = format!("{signal} {} {}", side("left"), side("right"));
    for doubt in ["unsure", "more"].into_iter().filter(|key| found[key] == true) {
        brief += &format!(" {doubt}");
    }
    brief
}

/// Compares a program in the rule language with itself after some edits.
fn after_edits(program: &str, edits: &[(&str, &str)]) -> Value {
    let folder = Folder::with("old.rules", program);
    folder.write("new.rules", edited(program, edits));
    compare(&folder, &["old.rules", "new.rules"])
}

#[track_caller]
fn edited(program: &str, edits: &[(&str, &str)]) -> String {
    let mut text = program.to_owned();
    for (old, new) in edits {
        assert!(text.contains(old), "{old}");
        text = text.replace(old, new);
    }
    text
}

const BILL: &str = "\
number tax(number amount) {
    return amount * 2
}
number total = 0
number larger = 0
for (item in [4, 7, 10]) {
    number price = item
    if (item > 4) {
        larger = item
    } else {
        larger = 4
    }
    if (price > 7) {
        price = price - 1
    }
    total = total + tax(price) + larger
}
print(total)
";

#[test]
fn the_report_is_the_branch_with_what_it_read_and_then_the_write() {
    let found = after_edits(BILL, &[("price > 7", "price >= 7"), ("number total", "\n\nnumber total")]);
    assert_eq!(in_brief(&found), "<branch> 13:false 15:true");
    assert_eq!(
        json!([found["right"]["test"], found["right"]["reads"]]),
        json!(["price >= 7", {"price": "7.0"}])
    );
    assert_eq!(found["first_write"]["left"]["line"], 16);
}

#[test]
fn a_branch_with_no_bearing_is_passed_over() {
    let harmless = ("item > 4", "item >= 4");
    assert_eq!(in_brief(&after_edits(BILL, &[harmless])), "same: true");
    let both = after_edits(BILL, &[harmless, ("price > 7", "price >= 7")]);
    assert_eq!(in_brief(&both), "<branch> 13:false 13:true");
    // The sum reads `larger`, which the two branches gave the same value.
    let value = after_edits(BILL, &[harmless, ("+ larger", "- larger")]);
    assert_eq!(in_brief(&value), "total 16:12.0 16:4.0");
}

#[test]
fn a_result_that_differs_is_named_inside_its_function() {
    let found = after_edits(BILL, &[("amount * 2", "amount * 3")]);
    assert_eq!(in_brief(&found), "<result> 2:8.0 2:12.0");
    assert_eq!(json!([found["left"]["function"], found["left"]["reads"]]), json!(["tax", {"amount": "4.0"}]));
}

#[test]
fn a_test_that_only_one_side_has_is_the_branch() {
    let guard = ("    return amount", "    if (amount == 7) {\n        return 0\n    }\n    return amount");
    assert_eq!(in_brief(&after_edits(BILL, &[guard])), "<branch> 2:- 2:true");
    // The last test that ran is not the one that turned away from the old code.
    let nested = "    if (amount == 7) {\n        if (amount < 0) {\n            print(0)\n        }\n        return 0\n    }\n";
    let nested = format!("{nested}    return amount");
    assert_eq!(in_brief(&after_edits(BILL, &[("    return amount", &nested)])), "<branch> 2:- 2:true");
    let clamp = ("    total = total", "    if (price < 5) {\n        price = 5\n    }\n    total = total");
    assert_eq!(in_brief(&after_edits(BILL, &[clamp])), "<branch> 16:- 16:true");
}

#[test]
fn renaming_and_moving_code_does_not_hide_the_branch() {
    let mistake = ("> 7", ">= 7");
    assert_eq!(in_brief(&after_edits(BILL, &[("price", "cost"), mistake])), "<branch> 13:false 13:true");
    let program =
        "number cap(number n) {\n  if (n > 7) {\n    return 1\n  }\n  return 0\n}\nnumber sum = cap(7)\n";
    let moved =
        ("number sum = cap(7)", "list parts = [0]\npush(parts, cap(7))\nnumber sum = parts[1] + parts[0]");
    assert_eq!(in_brief(&after_edits(program, &[moved, mistake])), "<branch> 2:false 2:true");
}

#[test]
fn a_jump_or_an_error_at_the_top_level_is_a_branch() {
    let program = "number t = 0\nfor (x in [1, 2, 3]) {\n  if (x == 2) {\n    break\n  }\n  t = t + 6 / x\n}\nprint(t)\n";
    let jump = after_edits(program, &[("break", "continue")]);
    assert_eq!(in_brief(&jump), "<branch> 4:goes on to line 8 4:goes on to line 2");
    let error = in_brief(&after_edits(program, &[("/ x", "/ (x - 1)")]));
    assert_eq!(error, "<branch> 6:goes on to line 2 6:throws an exception");
}

#[test]
fn two_functions_part_inside_what_they_call() {
    let function = |name: &str, test: &str| {
        format!(
            "list {name}Pick(list xs) {{\n  list kept = []\n  for (x in xs) {{\n    if ({test}) {{\n      \
             push(kept, x)\n    }}\n  }}\n  return kept\n}}\n\
             number {name}(list xs) {{\n  list picked = {name}Pick(xs)\n  return len(picked)\n}}\n"
        )
    };
    let program =
        function("good", "x > 2") + &function("bad", "x >= 2") + "good([1, 2, 3])\nbad([1, 2, 3])\n";
    let found =
        compare(&Folder::with("p.rules", program), &["p.rules", "--scope", "good", "--against", "bad"]);
    assert_eq!(in_brief(&found), "<branch> 4:false 17:true");
}

#[test]
fn a_long_loop_in_a_callee_is_followed_back_to_its_first_differing_pass() {
    let program = "number sum(number n) {\n  number s = 0\n  number i = 0\n  while (i < n) {\n    if (i > 3) {\n      \
        s = s + 1\n    }\n    i = i + 1\n  }\n  return s\n}\nvoid run() {\n  number r = sum(3000)\n}\nrun()\n";
    let folder = Folder::with("old.rules", program);
    folder.write("new.rules", edited(program, &[("i > 3", "i >= 3")]));
    let found = compare(&folder, &["old.rules", "new.rules", "--scope", "run"]);
    assert_eq!(in_brief(&found), "<branch> 5:false 5:true unsure more");
    assert_eq!(found["left"]["reads"]["i"], "3.0");
}

/// An imported recording says nothing of what was read, and need not even have the source.
#[test]
fn steps_alone_show_a_branch() {
    let folder = Folder::with("empty", "");
    for text in [Some("price = 7\nif price > limit\n  price = 6\ntotal = price\n"), None] {
        for (name, price) in [("old", 7), ("new", 6)] {
            let statement = |line: u32| json!({"event": "statement", "line": line, "column": 1});
            let set = |name: &str, value: u32| json!({"event": "set", "name": name, "value": value});
            let statements = [[1, 1], [2, 1], [3, 1], [4, 1]];
            let start = json!({"event": "start", "language": "toy", "file": "p", "text": text, "statements": statements});
            let mut events = vec![start, statement(1), set("price", 7), statement(2)];
            if price == 6 {
                events.extend([statement(3), set("price", 6)]);
            }
            events.extend([statement(4), set("total", price)]);
            folder.write("run.jsonl", events.iter().map(|event| format!("{event}\n")).collect::<String>());
            folder.ok(&["import", "run.jsonl", "-o", &format!("{name}.wst")]);
        }
        let found = compare(&folder, &["old.wst", "new.wst"]);
        assert_eq!(in_brief(&found), "<branch> 2:goes on to line 4 2:goes on to line 3 unsure");
    }
}

#[test]
fn apex_runs_part_at_a_branch_in_a_method() {
    let program = "class Pricing {\n  Integer cut(Integer price) {\n    if (price > 7) {\n      return price - 1;\n    }\n    \
        return price;\n  }\n}\nInteger total = 0;\nfor (Integer x : new List<Integer>{4, 7}) {\n  \
        total += Math.abs(new Pricing().cut(x));\n}\n";
    let folder = Folder::with("old.apex", program);
    folder.write("new.apex", edited(program, &[("> 7", ">= 7")]));
    let found = compare(&folder, &["old.apex", "new.apex"]);
    assert_eq!(in_brief(&found), "<branch> 3:false 3:true");
    assert_eq!(found["left"]["reads"]["price"], "7");
}
