//! `find` and `diff`.

use std::collections::BTreeMap;

use serde_json::json;

use crate::support::{Folder, json_lines};

fn steps(folder: &Folder, arguments: &[&str]) -> Vec<u64> {
    let ran = folder.run(&[&["find", "--json"], arguments].concat());
    assert_eq!(ran.status, i32::from(ran.out.is_empty()), "{arguments:?}: {}", ran.err);
    ran.json().iter().map(|found| found["step"].as_u64().unwrap()).collect()
}

#[test]
fn find_names_the_steps_and_can_be_narrowed() {
    let folder = Folder::with_example("sorts.rules");
    folder.ok(&["record", "sorts.rules"]);
    let lines = |arguments: &[&str]| -> Vec<u64> {
        folder
            .ok(&[&["find", "--json", "sorts.wst"], arguments].concat())
            .json()
            .iter()
            .map(|found| found["line"].as_u64().unwrap())
            .collect()
    };
    assert_eq!(lines(&["needSwap && arr[j + 1] == 1"]), [9, 9, 9, 9]);
    assert_eq!(lines(&["!needSwap && arr[j + 1] == 1", "--in", "badSort", "--all"]), [27, 32]);
    assert_eq!(lines(&["i == 3", "--at", "sorts.rules:7"]), [7, 7]);
    assert_eq!(lines(&["changed(badSort.arr[0]) && old(badSort.arr[0]) == 5", "--limit", "1"]), [30]);
    assert_eq!(steps(&folder, &["sorts.wst", "j > 9"]), [0u64; 0]);
    let typo = folder.run(&["find", "sorts.wst", "needSwop"]);
    assert!(typo.status == 2 && typo.err.contains("did you mean `needSwap`?"), "{typo:?}");
}

const TANGLED: &str = "number a = 0
list xs = [0, 1, 2]
number walk(number b) {
    if (b > 0) {
        number a = b % 3
        xs[a] = (xs[a] + walk(b - 2)) % 4
    }
    return b + 1
}
number seed = 1
while (seed != 0 && a < 40) {
    seed = seed * 75 % 65537
    number b = walk(seed % 7) % 3
    number idle = 0
    while (idle < seed % 5 * 20) { idle = idle + 1 }
    a = a + 1
}
";

type Vars = BTreeMap<String, serde_json::Value>;
type Naive = Box<dyn Fn(&Vars) -> Option<bool>>;

/// A random condition, as text and as a function of one exported row. None is a fault.
fn condition(random: &mut impl FnMut(u64) -> u64, depth: u32) -> (String, Naive) {
    if depth > 0 && random(3) > 0 {
        let (left_text, left) = condition(random, depth - 1);
        let (right_text, right) = condition(random, depth - 1);
        let is_and = random(2) == 0;
        let text = format!("({left_text} {} {right_text})", if is_and { "&&" } else { "||" });
        return (text, Box::new(move |vars| if left(vars)? == is_and { right(vars) } else { Some(!is_and) }));
    }
    let name = ["a", "b", "seed"][random(3) as usize];
    let bound = random(4) as f64;
    let is_element = random(3) == 0;
    let is_equal = random(2) == 0;
    let text = format!(
        "{} {} {bound}",
        if is_element { format!("xs[{name}]") } else { name.into() },
        if is_equal { "==" } else { ">" }
    );
    let naive = move |vars: &Vars| {
        let number = vars.get(name)?.as_f64()?;
        let value = if is_element {
            if number < 0.0 {
                return None;
            }
            vars.get("xs")?.get(number as usize)?.as_f64()?
        } else {
            number
        };
        Some(if is_equal { value == bound } else { value > bound })
    };
    (text, Box::new(naive))
}

#[test]
fn find_agrees_with_a_naive_scan() {
    let folder = Folder::with("p.rules", TANGLED);
    // A small limit on size makes small chunks, so that chunks are skipped and the search is split.
    folder.ok(&["record", "p.rules", "-o", "p.wst", "--max-size", "1M"]);
    folder.ok(&["export", "p.wst", "-o", "p.jsonl"]);
    folder.run(&["record", "p.rules", "-o", "small.wst", "--max-size", "8k"]);
    let parse = |(name, text): (&String, &serde_json::Value)| {
        (name.clone(), serde_json::from_str(text.as_str().unwrap()).unwrap())
    };
    let rows: Vec<Vars> = json_lines(&folder.read("p.jsonl"))
        .iter()
        .map(|row| row["vars"].as_object().unwrap().iter().map(parse).collect())
        .collect();
    let whole_steps = folder.run(&["info", "--json", "small.wst"]).json()[0]["steps"].as_u64().unwrap();
    let mut seed = 7u64;
    let mut matched = 0;
    let mut random = |bound: u64| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) % bound
    };
    for round in 0..40 {
        let (text, naive) = condition(&mut random, 2);
        let holds = |step: u64| naive(&rows[step as usize]) == Some(true);
        let (file, last) =
            if round % 2 == 0 { ("p.wst", rows.len() as u64 - 1) } else { ("small.wst", whole_steps - 1) };
        let is_match = |&step: &u64| holds(step) && (round % 4 >= 2 || step == 0 || !holds(step - 1));
        let expected: Vec<u64> = (0..=last).filter(is_match).collect();
        let to = last.to_string();
        let arguments = [file, &text, "--to", &to, "--all"];
        assert_eq!(
            steps(&folder, &arguments[..if round % 4 >= 2 { 5 } else { 4 }]),
            expected,
            "{text} in {file}"
        );
        matched += usize::from(!expected.is_empty());
    }
    assert!(matched > 25 && whole_steps > 1000, "{matched} conditions matched in {whole_steps} steps");
}

#[test]
fn diff_points_at_the_planted_bug() {
    let ran = Folder::with_example("sorts.rules").run(&[
        "diff",
        "sorts.rules",
        "--scope",
        "goodSort",
        "--against",
        "badSort",
        "--json",
    ]);
    let found = &ran.json()[0];
    let side = |side: &str| {
        json!([
            found[side]["step"],
            found[side]["line"],
            found[side]["value"],
            found[side]["reads"]["arr[j + 1]"]
        ])
    };
    assert_eq!((ran.status, &found["same"], &found["signal"]), (1, &json!(false), &json!("needSwap")));
    assert_eq!(
        [side("left"), side("right")],
        [json!([40, 8, "true", "1.0"]), json!([127, 26, "false", "1.0"])]
    );
}

const GOOD: &str = "list xs = [3, 1]\nnumber total = 0\nnumber seen = 0\nfor (x in xs) {\n  number part = x * 2\n  total = total + part\n  seen = seen + 1\n}\nxs[1] = total\nprint(total)";

/// The signal and both values, or `same`.
fn parting(other: &str, arguments: &[&str]) -> String {
    let folder = Folder::with("good.rules", GOOD);
    folder.write("other.rules", other);
    let ran = folder.run(&[&["diff", "good.rules", "other.rules", "--json"], arguments].concat());
    let found = &ran.json()[0];
    assert_eq!(found["same"], ran.status == 0);
    found["signal"].as_str().map_or("same".into(), |signal| {
        format!("{signal} {} {}", found["left"]["value"], found["right"]["value"])
    })
}

#[test]
fn diff_is_not_spoilt_by_helpers_order_or_shifted_lines() {
    let reworked = "\n\nlist xs = [3, 1]\nlist log = []\nnumber seen = 0\nnumber total = 0\nfor (x in xs) {\n  seen = seen + 1\n  \
        number doubled = x + x\n  push(log, doubled)\n  total = total + doubled\n}\nxs[1] = total\nprint(total)";
    assert_eq!(parting(reworked, &[]), "same");
    assert_eq!(parting(&reworked.replace("x + x", "x + 3"), &[]), r#"total "8.0" "10.0""#);
    assert_eq!(parting(&reworked.replace("x + x", "x + 3"), &["--signals", "seen"]), "same");
    assert_eq!(
        parting(&reworked.replace("x + x", "x + 3"), &["--signals", "xs[*]"]),
        r#"xs[1] "8.0" "10.0""#
    );
}

#[test]
fn diff_sees_a_missing_write_and_then_different_output() {
    assert_eq!(parting(&GOOD.replace("xs[1] = total\n", ""), &[]), r#"xs[1] "8.0" null"#);
    assert_eq!(parting(&GOOD.replace("print(total)", "print(seen)"), &[]), r#"<output> "\"8.0\"" "\"2.0\"""#);
}
