//! What `check`, `tree`, `disasm` and a failure show.

use wavestep_engine::Language;
use wavestep_model::ParseNodeKind;

use crate::support::{Program, UNRECORDED};

#[test]
fn a_diagnostic_quotes_its_line_and_suggests_a_name() {
    let program = Program::new("number 总数 = 1\nprint(总数 + totl)\nnumber total = 2\n");
    insta::assert_snapshot!(program.tidy(&program.errors()[0].render(false)), @r#"
    error: there is no variable `totl`
     --> test.rules:2:12
      |
    2 | print(总数 + totl)
      |              ^^^^
      |
      = help: did you mean `total`?
    "#);
}

#[test]
fn a_failure_in_the_library_points_at_its_call() {
    let program =
        Program::new("number mean(list xs) {\n    return sum(xs) / len(xs)\n}\nprint(mean([1, []]))\n");
    insta::assert_snapshot!(program.tidy(&program.run(UNRECORDED).failure.unwrap().render(false)), @r#"
    error: `item` must be a number, but this is a list
     --> test.rules:2:12
      |
    2 |     return sum(xs) / len(xs)
      |            ^^^^^^^
      |
      = in sum at std:math.rules:13
      = in mean at test.rules:2
      = in <top> at test.rules:4
    "#);
}

#[test]
fn bytecode_is_shown_beside_its_source() {
    let program = Program::new("number i = 0\nwhile (i < 3) {\n    i = i + abs(-1)\n}\nprint(\"done\")\n");
    insta::assert_snapshot!(program.tidy(&program.rules.disassemble(&program.launch).unwrap()), @r#"
    <top> (test.rules:1), 4 registers
        1 | number i = 0
               0 * load     r0 = 0.0                     ; i
               1   goto     6
        3 | i = i + abs(-1)
               2 * move     r1 = r0
               3   load     r3 = -1.0
               4   call     r2 = abs(r3)
               5   add      r0 = r1 + r2                 ; i
        2 | while (i < 3) {
               6 * if       r0 < 3.0 goto 2
        5 | print("done")
               7 * load     r2 = "done"
               8   native   r1 = print(r2)
               9   halt

    abs (std:math.rules:3), 3 registers
        4 | if (value <= 0) {
             158 * unless   r0 <= 0.0 goto 162
        5 | return 0 - value
             159 * load     r2 = 0.0
             160   subtract r1 = r2 - r0
             161   return   r1
        7 | return value
             162 * return   r0
             163   return

    * starts a step
    "#);
}

#[test]
fn a_tree_has_labels_positions_and_errors() {
    let program = Program::new("x = 1 + 2\nprint(x $)");
    let (tree, errors) = program.rules.parse_tree(&program.launch).unwrap();
    let lines = tree.nodes.iter().map(|node| {
        let text = match &node.kind {
            ParseNodeKind::Rule { name, label: Some(label) } => format!("{name} #{label}"),
            ParseNodeKind::Rule { name: text, .. } | ParseNodeKind::Token(text) => text.clone(),
            ParseNodeKind::Error(text) => format!("error {text}"),
        };
        format!("{}:{} {}{text}\n", node.line, node.column, "  ".repeat(node.depth as usize))
    });
    assert_eq!(errors.len(), 1);
    insta::assert_snapshot!(lines.collect::<String>(), @r#"
    1:1 program
    1:1   topLevel
    1:1     statement #Assignment
    1:1       x
    1:3       =
    1:5       expression #Sum
    1:5         expression #NumberLiteral
    1:5           1
    1:7         +
    1:9         expression #NumberLiteral
    1:9           2
    2:1     statement #Invocation
    2:1       call
    2:1         print
    2:6         (
    2:7         expression #Variable
    2:7           x
    2:9         error $
    2:10         )
    2:11   <EOF>
    "#);
}
