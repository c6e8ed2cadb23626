//! Expressions in the rule language.

use super::vm::{Case, Generator, Grammar, check, compare, elsewhere, said, seeds};
use crate::support::Folder;

const FUNCTIONS: &str = r#"number count = 0
list items = [3, 1.5, -2]
list alias = items
map stock = {"nails": 200, 7: [1, [2]], "a long key that is well over the length at which text is recorded apart": 0}
list nested = [items, stock, "é"]
number bump(number by) { count = count + by  return count }
number grow(list to, any item) { push(to, item)  return len(to) }
number total(list all) { number so = 0  for (each in all) { so = so + each }  return so }
number fib(number n) { if (n < 2) { return n }  return fib(n - 1) + fib(n - 2) }
map tally(string text) { map seen = {}  for (c in text) { if (has(seen, c)) { seen[c] = seen[c] + 1 } else { seen[c] = 1 } }  return seen }
list restock(string key, number n) { stock[key] = n  return nested }
list first(list all, number n) { all[0] = n  return all }
number spin() { while (true) { }  return 0 }
number depth(number n) { return depth(n + 1) }
list knot() { list made = [1]  push(made, made)  return made }
string ask() { print("asking")  return input() }
"#;

const ACCESSORS: &str = r#"number nails(map of) { return of["nails"] }
number head(list of) { return of[0] }
any tail(list of) { return of[1] }
number counted() { return count }
number deep() { return stock[7][1][0] }
"#;

const GRAMMAR: Grammar = &[
    (
        "truth",
        &[
            "true",
            "flag",
            "(‹number› < ‹number›)",
            "‹number› == ‹number›",
            "(‹text› >= ‹text›)",
            "(‹text› != ‹text›)",
            "!(‹truth›)",
            "(‹truth› && ‹truth›)",
            "(‹truth› || ‹truth›)",
            "has(‹map›, ‹text›)",
            "contains(‹list›, ‹number›)",
            "(‹list› == ‹list›)",
            "(nested[0] == ‹list›)",
        ],
    ),
    (
        "number",
        &[
            "0",
            "2",
            "0.1",
            "1e21",
            "n",
            "count",
            "items[1]",
            "stock[\"nails\"]",
            "stock[7][1][0]",
            "(‹number› + ‹number›)",
            "‹number› - ‹number›",
            "‹number› * ‹number›",
            "(‹number›) / 3",
            "(‹number›) % 4",
            "-(‹number›)",
            "abs(‹number›)",
            "floor(‹number›)",
            "sqrt(abs(n))",
            "len(‹list›)",
            "len(‹text›)",
            "len(‹map›)",
            "bump(‹number›)",
            "grow(‹list›, ‹number›)",
            "total(‹list›)",
            "fib(7)",
            "nails(stock)",
            "head(own)",
            "counted()",
            "deep()",
            "max(‹number›, ‹number›)",
            "num(\"1.50\")",
            "sum(‹list›)",
        ],
    ),
    (
        "text",
        &[
            "\"\"",
            "\"nails\"",
            "word",
            "word[1]",
            "nested[2]",
            "(‹text› + ‹text›)",
            "(word + (‹number›))",
            "(\"\" + ‹list›)",
            "(word + ‹map›)",
            "(word + (‹truth›))",
            "str(‹number›)",
            "str(restock(‹text›, ‹number›))",
        ],
    ),
    (
        "list",
        &[
            "items",
            "alias",
            "own",
            "[]",
            "[‹number›, ‹number›,]",
            "range(4)",
            "first(own, ‹number›)",
            "first(alias, ‹number›)",
        ],
    ),
    ("map", &["stock", "{}", "{‹text›: ‹list›, 1: ‹truth›}", "tally(‹text›)"]),
    ("any", &["nested", "keys(‹map›)", "restock(‹text›, ‹number›)", "[‹map›, ‹list›][1]", "pop([‹text›])"]),
];

#[test]
fn a_recording_agrees_with_the_program_on_generated_expressions() {
    for seed in seeds() {
        let mut generator = Generator::new(seed, GRAMMAR);
        let mut program = format!(
            "{FUNCTIONS}{ACCESSORS}void work(number n, string word, boolean flag, list own) {{\nany result = 0\n"
        );
        let mut cases = Vec::new();
        for _ in 0..150 {
            let (text, of) = generator.any();
            let line = program.lines().count() + 1;
            program += &format!("result = {text}\nprint(result)\n");
            cases.push(Case { text, is_condition: of == "truth", line, next: line + 1 });
        }
        program += "}\nwork(-7.5, \"häuser\", false, [4, 5])\n";
        let folder = elsewhere(&Folder::with("go.rules", program), &["go.rules"]);
        assert_eq!(compare(&folder, "go.rules", &cases), [""; 0], "seed {seed}");
    }
}

fn recorded() -> Folder {
    let program = format!(
        "{FUNCTIONS}for (i in range(5)) {{\n    bump(i)\n}}\nnumber late = 1\nnumber get() {{ return late }}\n"
    );
    elsewhere(&Folder::with("go.rules", program), &["go.rules"])
}

#[test]
fn a_call_changes_nothing_and_says_what_it_cannot_have() {
    let cases = [
        ("bump(5) + count", "22.0"),
        ("count", "6.0"),
        ("first(items, 9)", "[9.0, 1.5, -2.0]"),
        ("items", "[3.0, 1.5, -2.0]"),
        ("knot()", "[1.0, […]]"),
        ("fib(old(count)) + items.size()", "11.0"),
        ("count > 5 ? fib(4) : ask()", "3.0"),
        ("ask()", "error: needs a line of input"),
        ("get()", "error: `late` has not been assigned yet"),
        ("spin()", "error: was given up"),
        ("depth(0)", "error: runaway recursion"),
        ("fib(\"x\")", "error: must be a number"),
        ("total([1])[0]", "error: a number"),
        ("fob(1)", "error: there is no function `fob`"),
    ];
    let folder = recorded();
    check(&folder, &["run.wst"], &["break go.rules:18 if i == 4", "continue"], &cases);
    assert!(!folder.debug(&["run.wst"], &["goto end", "print ask()"]).out.contains("asking\n"));
}

#[test]
fn a_search_and_a_signal_follow_what_a_call_reads() {
    let folder = recorded();
    let found = |condition| folder.ok(&["find", "run.wst", condition, "--json"]).json();
    assert_eq!(found("bump(0) == 3")[0]["step"], found("count == 3")[0]["step"]);
    let commands = ["watch bump(10)", "continue", "continue", "continue", "print count"];
    assert_eq!(said(&folder, &["run.wst"], &commands), ["3.0"]);
}

#[test]
fn a_call_at_the_live_end_still_changes_the_program() {
    let folder = Folder::with("go.rules", format!("{FUNCTIONS}print(count)\n"));
    check(&folder, &["go.rules"], &["until 17"], &[("bump(2)", "2.0"), ("count", "2.0")]);
}

#[test]
fn a_recording_of_format_1_has_calls() {
    let path = wavestep_testkit::root().join("tests/recordings/rules.wst");
    let cases = [("sum([primes[0], primes[1]])", "5.0"), ("\"\" + [max(primes[9], 1)]", "\"[29.0]\"")];
    check(&Folder::with("empty", ""), &[path.to_str().unwrap()], &["continue"], &cases);
}

#[test]
fn a_function_that_only_returns_a_part_is_read_as_it_would_run() {
    let program = format!(
        "{FUNCTIONS}{ACCESSORS}map empty = {{}}\nlist truths = [true]\nfor (i in range(3)) {{\n    \
        stock[\"nails\"] = i\n    bump(i)\n}}\n"
    );
    let folder = elsewhere(&Folder::with("go.rules", program), &["go.rules"]);
    let cases = [
        ("nails(stock) + head(items) * deep()", "8.0"),
        ("tail(stock[7])", "[2.0]"),
        ("bump(1) + counted()", "8.0"),
        ("nails(empty)", "error: nails"),
        ("nails(items)", "error: must be a map"),
        ("head(stock)", "error: must be a list"),
        ("head(truths)", "error: must be a number"),
        ("head(items, 1)", "error: takes 1 argument"),
    ];
    check(&folder, &["run.wst"], &["goto end"], &cases);
    let found = |condition| folder.ok(&["find", "run.wst", condition, "--json"]).json()[0]["step"].clone();
    assert_eq!(found("nails(stock) == 1"), found("stock[\"nails\"] == 1"));
    assert_eq!(found("counted() == 3"), found("count == 3"));
}
