//! The arithmetic that an embedded or imported language declares.

use serde_json::{Value, json};

use super::printing::{expect, printed};
use crate::support::Folder;

/// Imports, as `a.wst`, a run in which `x` goes from -7 to 7.
fn imported(arithmetic: &Value) -> Folder {
    let mut events =
        vec![json!({"event": "start", "language": "l", "file": "a.l", "arithmetic": arithmetic})];
    for x in -7..=7 {
        events.push(json!({"event": "set", "name": "x", "value": x}));
        events.push(json!({"event": "statement", "line": 1}));
    }
    let folder = Folder::with("a.jsonl", events.iter().map(|event| format!("{event}\n")).collect::<String>());
    folder.ok(&["import", "a.jsonl"]);
    folder
}

#[test]
fn print_follows_each_rule() {
    let languages = [
        (
            json!(null),
            "x / 2 -> -3\n x % 3 -> -1\n 9223372036854775807 + 1 -> -9223372036854775808\n 1 << 64 -> 1",
        ),
        (
            json!({}),
            "x / 2 -> -3\n x / 0 -> error: division by zero\n x / 0.0 -> -Infinity\n 1 << 64 -> error: unknown*",
        ),
        (json!({"division": "floored"}), "x / 2 -> -4\n 7 / -2 -> -4\n x / 2.0 -> -3.5"),
        (json!({"division": "euclidean"}), "x / 2 -> -4\n 7 / -2 -> -3"),
        (
            json!({"division": "float"}),
            "x / 2 -> -3.5\n x / 0 -> -Infinity\n x % 0 -> error: division by zero",
        ),
        (json!({"remainder": "sign_of_divisor"}), "x % 3 -> 2\n 7 % -3 -> -2\n -7.5 % 2 -> 0.5"),
        (json!({"remainder": "never_negative"}), "x % -3 -> 2\n 7 % -3 -> 1"),
        (
            json!({"integers": "i32"}),
            "2147483647 - x -> -2147483642\n 3000000000 + 1 -> 3000000001\n x >>> 28 -> 15",
        ),
        (json!({"integers": "i8", "overflow": "saturates"}), "x * 100 -> -128\n abs(-127 - 1) -> 127"),
        (json!({"integers": "i16", "overflow": "fails"}), "x * 10000 -> error: overflow*16 bits"),
        (json!({"overflow": "becomes_float"}), "4611686018427387904 * 2 -> 9223372036854776000.0"),
        (
            json!({"integers": "unbounded"}),
            "(1 << 70) / x -> -168655945816773043346\n -(1 << 63) - 1 < x -> true",
        ),
        (json!({"integers": "floats"}), "x / 2 -> -3.5\n x / x -> 1.0\n 1 / 0 -> Infinity"),
        (json!({"division_by_zero": "fails"}), "x / 0.0 -> error: division by zero"),
        (json!({"division_by_zero": "gives_zero"}), "x / 0 -> 0\n x % 0.0 -> 0.0"),
        (json!({"division_by_zero": "gives_null"}), "x / 0 == null -> true"),
    ];
    for (arithmetic, script) in languages {
        expect(&imported(&arithmetic), &["a.wst"], &[], script);
    }
}

#[test]
fn searches_breakpoints_and_signals_follow_it_too() {
    let folder = imported(&json!({"division": "float", "remainder": "sign_of_divisor", "integers": "i8"}));
    let first_step = |condition| folder.ok(&["find", "a.wst", condition, "--json"]).json()[0]["step"].clone();
    assert_eq!(["x % 3 == 1", "x / 2 == -2.5", "x * 30 == 106"].map(first_step), [2, 2, 2]);
    let stopped = printed(&folder, &["a.wst"], &["break 1 if x % 4 == 3", "continue"], &["x"]);
    assert_eq!(stopped, [Ok("-5".into())]);
    assert!(folder.ok(&["show", "a.wst", "x / 2"]).out.contains("3.5"));
}

#[test]
fn a_rule_that_does_not_exist_is_refused() {
    let faults = [
        (json!({"divide": "float"}), "`arithmetic` has no key `divide`; it takes `integers`"),
        (json!({"division": "round"}), "unknown variant `round`, expected one of `truncated`"),
        (json!({"integers": 32}), "`integers` in `arithmetic` must be a string"),
    ];
    for (arithmetic, message) in faults {
        let start = json!({"event": "start", "language": "l", "file": "a.l", "arithmetic": arithmetic});
        let ran = Folder::with("a.jsonl", start.to_string()).run(&["import", "a.jsonl"]);
        assert!(ran.status == 2 && ran.err.contains(message), "{ran:?}");
    }
}

#[test]
fn the_calculator_overflows_in_the_debugger_as_in_a_program() {
    let folder = Folder::with_example("sum.calc");
    folder.copy_in("tests/recordings/calc.wst");
    let script = "
        b * 9223372036854775807     -> error: overflow*
        -(-9223372036854775807 - 1) -> error: overflow*
        -b / 5                      -> -4
        b / 0                       -> error: division by zero
    ";
    expect(&folder, &["sum.calc"], &["next", "next"], script);
    expect(&folder, &["calc.wst"], &["goto end"], script);
}
