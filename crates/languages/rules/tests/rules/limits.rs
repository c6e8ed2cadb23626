//! Programs at and past each limit. Those past one get a message that names it.

use wavestep_engine::Exit;

use crate::support::{Program, RECORDED, UNRECORDED};

fn failure(program: &Program) -> String {
    match program.exit() {
        Exit::Code(1, Some(failure)) => program.tidy(&failure.render(false)),
        other => panic!("it ended with {other:?}"),
    }
}

/// Ways to nest, as what opens a level, the innermost text, and what closes a level.
const NESTINGS: [(&str, &str, &str, &str); 8] = [
    ("any x = ", "(", "1", ")"),
    ("any x = ", "[", "1", "]"),
    ("any x = ", "{1: ", "1", "}"),
    ("any x = ", "abs(", "1", ")"),
    ("any x = ", "- ", "1", ""),
    ("any x = ", "[0][", "0", "]"),
    ("", "{", "", "}"),
    ("", "if (true) {", "", "}"),
];

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_past_it() {
    for (start, open, middle, close) in NESTINGS {
        let nested =
            |depth| Program::new(format!("{start}{}{middle}{}", open.repeat(depth), close.repeat(depth)));
        assert!(matches!(nested(250).exit(), Exit::Code(0, None)), "{open}");
        for depth in [300, 100_000] {
            let errors = nested(depth).errors();
            assert!(errors.len() == 1 && errors[0].message.contains("nested too deeply"), "{open} {depth}");
        }
    }
}

#[test]
fn long_chains_and_literals_work() {
    let branches: String = (1..3000).map(|n| format!(" else if (n == {n}) {{ print({n}) }}")).collect();
    let text = format!(
        "number n = 2999 print(0{}, true{}, len([{}]))\nif (n == 0) {{}}{branches}",
        " + n".repeat(5000),
        " && n > 0".repeat(3000),
        "n, ".repeat(70_000),
    );
    assert_eq!(Program::new(text).run(UNRECORDED).output, "14995000.0 true 70000.0\n2999.0\n");
    let errors = Program::new(format!("print(0{})", " + 1".repeat(20_000))).errors();
    assert!(errors[0].message.contains("too long a chain"));
}

#[test]
fn too_many_variables_are_refused() {
    let text: String = (0..66_000).map(|n| format!("any v{n} = 0\n")).collect();
    assert!(Program::new(text).errors()[0].message.contains("too many variables"));
}

#[test]
fn deep_recursion_works_and_runaway_recursion_shows_its_stack() {
    let depth = "number depth(number n) {\n  if (n == 0) { return 0 }\n  return 1 + depth(n - 1)\n}\n";
    assert_eq!(Program::new(format!("{depth}print(depth(150000))")).run(UNRECORDED).output, "150000.0\n");
    insta::assert_snapshot!(failure(&Program::new(format!("{depth}print(depth(-1))"))), @r#"
    error: runaway recursion: calls are nested 200000 deep
     --> test.rules:3:14
      |
    3 |   return 1 + depth(n - 1)
      |              ^^^^^^^^^^^^
      |
      = help: look for a recursion that never reaches its end
      = in depth at test.rules:3
      = in depth at test.rules:3
      = in depth at test.rules:3
      = in depth at test.rules:3
      = in depth at test.rules:3
      = ... 199990 more calls
      = in depth at test.rules:3
      = in depth at test.rules:3
      = in depth at test.rules:3
      = in depth at test.rules:3
      = in <top> at test.rules:5
    "#);
}

#[test]
fn an_endless_loop_ends_at_the_step_limit() {
    let mut program = Program::new("number i = 0\nwhile (true) {\n  i = i + 1\n  print(i)\n}");
    program.launch.max_steps = Some(9);
    program.recording.steps = 9;
    assert!(matches!(program.exit(), Exit::Stopped(reason) if reason.contains("9 steps")));
    let run = program.run(RECORDED);
    assert_eq!((run.trace.steps(), run.output.as_str()), (9, "1.0\n2.0\n"));

    let mut exact = Program::new("print(1) print(2)");
    exact.launch.max_steps = Some(2);
    assert!(matches!(exact.exit(), Exit::Code(0, None)));
}

#[test]
fn an_interrupt_ends_an_endless_loop() {
    let program = Program::new("while (true) {}");
    program.launch.interrupt.raise();
    assert!(matches!(program.exit(), Exit::Stopped(_)));
}

#[test]
fn only_live_memory_counts_toward_its_limit() {
    let limited = |text: &str| {
        let mut program = Program::new(text);
        program.rules.limits.memory = 1 << 20;
        program
    };
    let garbage = "for (i in range(20000)) { list ring = [{i: \"some text \" + i}] push(ring, ring) }";
    assert!(matches!(limited(garbage).exit(), Exit::Code(0, None)));
    for growth in ["push(kept, 0)", "kept = [kept]", "table[len(table)] = 0", "text = text + text"] {
        let text = format!("list kept = [] map table = {{}} string text = \"x\" while (true) {{ {growth} }}");
        assert!(failure(&limited(&text)).contains("needs more than 1 MiB of memory"), "{growth}");
    }
}

#[test]
fn text_has_a_limit() {
    let doubling = Program::new("string text = \"x\" while (true) { text = text + text }");
    assert!(failure(&doubling).contains("longer than 128 MiB"));
}

#[test]
fn a_deep_list_is_collected_and_printed_without_recursion() {
    let text =
        "list deep = [] number n = 0 while (n < 100000) { deep = [deep] n = n + 1 } print(len(str(deep)))";
    assert_eq!(Program::new(text).run(UNRECORDED).output, "200002.0\n");
}
