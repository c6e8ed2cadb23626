//! The JDK's everyday values, against what the program itself prints of them.

use std::path::Path;

use wavestep_testkit::need;

use super::super::printing::{answers_in, expect, output_of};
use crate::support::{Folder, Ran, checked_in};

const PROGRAM: &str = "tests/programs/expressions/Commonplace.java";

/// Stops at each `show` and `see`, and compares. On a live JVM a call would run in the program, so it only sees.
fn check(javac: &Path, is_live: bool) {
    let source = checked_in(PROGRAM);
    let folder = Folder::with("Commonplace.java", &source);
    let mut commands = Vec::new();
    let mut asked = Vec::new();
    let lines = (1..).zip(source.lines().map(str::trim));
    let printing = lines.filter(|(_, line)| line.starts_with("show(") || line.starts_with("see("));
    for (index, (number, line)) in printing.enumerate() {
        let expression = match line.strip_prefix("see(") {
            Some(rest) => rest.split(',').next().unwrap().to_owned(),
            None if is_live => continue,
            None => format!("\"\" + {}", &line["show".len()..line.len() - 1]),
        };
        commands.extend([format!("tbreak Commonplace.java:{number}"), "continue".into()]);
        commands.push(format!("print {expression}"));
        asked.push((index, expression));
    }
    commands.push("continue".into());
    let mut arguments = vec!["debug", "--json", "--batch", "Commonplace.java"];
    if is_live {
        arguments.push("--live");
    }
    arguments.extend(commands.iter().flat_map(|command| ["-x", command]));
    let javac = javac.canonicalize().unwrap();
    let jdk = javac.ancestors().nth(2).unwrap();
    let ran = Ran::of(folder.command(&arguments).env("JAVA_HOME", jdk));
    let output = output_of(&ran);
    let printed: Vec<&str> = output.lines().collect();
    let answers = answers_in(&ran);
    assert_eq!(answers.len(), asked.len(), "{ran:?}");
    let mut wrong = Vec::new();
    for ((index, expression), answer) in asked.iter().zip(answers) {
        if answer.as_deref() != Ok(printed[*index]) {
            wrong.push(format!("`{expression}` should give `{}`, not {answer:?}", printed[*index]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn everyday_values_are_what_the_program_says_on_jdk_8() {
    let javac = need!(JDK_8);
    check(&javac, false);
    check(&javac, true);
}

#[test]
fn everyday_values_are_what_the_program_says_on_jdk_17() {
    let javac = need!(JDK);
    check(&javac, false);
    check(&javac, true);
}

#[test]
fn everyday_values_are_what_the_program_says_on_jdk_25() {
    let javac = need!(JDK_25);
    check(&javac, false);
    check(&javac, true);
}

#[test]
fn a_failed_class_has_no_statics_and_a_switch_is_an_expression() {
    need!(JDK);
    let folder = Folder::with("Commonplace.java", checked_in(PROGRAM));
    let script = r#"
        Broken.value -> error: it would throw NoClassDefFoundError*
        Broken.twice() -> error: it would throw NoClassDefFoundError*
        switch (ticks) { case 1, 2->"few"; case 0->"none"; default->"many"; } -> "none"
        switch ("b") { case "a"->1.5; default->2; } -> 2.0
        switch ((Object) "ab") { case Integer i->"one"; case String s when s.isEmpty()->""; case String s->s + s; default->"?"; } -> "abab"
    "#;
    expect(&folder, &["Commonplace.java"], &["break Commonplace.twiceOrLess", "continue"], script);
}
