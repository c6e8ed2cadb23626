//! Generated programs against themselves with one operator or constant changed. A naive interpreter runs both.

use std::collections::BTreeMap;

use wavestep_testkit::need;

use super::compare;
use crate::support::Folder;

const VARIABLES: [&str; 3] = ["a", "b", "c"];
const OPERATORS: [&str; 3] = ["+", "-", "*"];
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
const FUNCTIONS: usize = 3;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}

/// `(variable OPERATOR constant) % 7`, where the variable may be passed through a function first.
#[derive(Clone)]
struct Sum {
    variable: usize,
    callee: Option<usize>,
    operator: usize,
    constant: i64,
}

/// A program is a list of lines, so that a line's number is its index. A block ends at an `End`.
#[derive(Clone)]
enum Line {
    Function(usize),
    Assign(usize, Sum),
    If(Sum, usize, i64),
    Else,
    Loop,
    Break,
    Return(Sum),
    End,
}

struct Generator {
    random: Random,
    lines: Vec<Line>,
}

impl Generator {
    fn program(seed: u64) -> Vec<Line> {
        let mut generator = Self { random: Random(seed), lines: Vec::new() };
        for function in 0..FUNCTIONS {
            generator.lines.push(Line::Function(function));
            generator.block(function, 0, false);
            let result = generator.sum(function);
            generator.lines.extend([Line::Return(result), Line::End]);
        }
        generator.lines
    }

    /// A function calls only those before it.
    fn sum(&mut self, function: usize) -> Sum {
        let random = &mut self.random;
        let callee = (function > 0 && random.below(3) == 0).then(|| random.below(function));
        Sum {
            variable: random.below(3),
            callee,
            operator: random.below(3),
            constant: 1 + random.below(4) as i64,
        }
    }

    fn block(&mut self, function: usize, depth: usize, is_in_loop: bool) {
        for _ in 0..if depth == 0 { 4 } else { 1 + self.random.below(2) } {
            let sum = self.sum(function);
            match self.random.below(if depth == 2 { 1 } else { 4 }) {
                0 => self.lines.push(Line::Assign(self.random.below(3), sum)),
                1 if !is_in_loop => {
                    self.lines.push(Line::Loop);
                    self.block(function, depth + 1, true);
                    self.lines.push(Line::End);
                }
                _ => {
                    self.lines.push(Line::If(sum.clone(), self.random.below(6), self.random.below(5) as i64));
                    self.block(function, depth + 1, is_in_loop);
                    match self.random.below(6) {
                        0 => self.lines.push(Line::Return(sum)),
                        1 if is_in_loop => self.lines.push(Line::Break),
                        2 | 3 => {
                            self.lines.push(Line::Else);
                            self.block(function, depth + 1, is_in_loop);
                        }
                        _ => {}
                    }
                    self.lines.push(Line::End);
                }
            }
        }
    }
}

/// Returns the number of the line that it changed.
fn mutate(lines: &mut [Line], random: &mut Random) -> usize {
    loop {
        let index = random.below(lines.len());
        match (&mut lines[index], random.below(2)) {
            (Line::If(_, comparison, _), 0) => *comparison = (*comparison + 1 + random.below(5)) % 6,
            (Line::If(_, _, bound), _) => *bound += 1,
            (Line::Assign(_, sum) | Line::Return(sum), 0) => sum.operator = (sum.operator + 1) % 3,
            (Line::Assign(_, sum) | Line::Return(sum), _) => sum.constant += 1,
            _ => continue,
        }
        return index + 1;
    }
}

/// One line of text for each. `prefix` starts the functions' names.
fn source(lines: &[Line], prefix: &str, is_java: bool) -> String {
    let number = if is_java { "int" } else { "number" };
    // Adding 700 keeps clear of a negative zero, which only the rule language has.
    let sum = |sum: &Sum| {
        let variable = VARIABLES[sum.variable];
        let operand =
            sum.callee.map_or(variable.into(), |callee| format!("{prefix}{callee}({variable}, b, c)"));
        format!("({operand} {} {} + 700) % 7", OPERATORS[sum.operator], sum.constant)
    };
    let text = |line: &Line| match line {
        Line::Function(function) => {
            let modifier = if is_java { "static " } else { "" };
            format!("{modifier}{number} {prefix}{function}({number} a, {number} b, {number} c) {{\n")
        }
        Line::Assign(variable, value) => format!("{} = {};\n", VARIABLES[*variable], sum(value)),
        Line::If(value, comparison, bound) => {
            format!("if ({} {} {bound}) {{\n", sum(value), COMPARISONS[*comparison])
        }
        Line::Else => "} else {\n".into(),
        Line::Loop if is_java => "for (int i = 0; i < 3; i++) {\n".into(),
        Line::Loop => "for (i in [0, 1, 2]) {\n".into(),
        Line::Break => "break;\n".into(),
        Line::Return(value) => format!("return {};\n", sum(value)),
        Line::End => "}\n".into(),
    };
    lines.iter().map(text).collect()
}

/// The naive interpreter.
#[derive(Default)]
struct Run {
    /// Each statement that gave a value or made a test: its line, and what came of it.
    outcomes: Vec<(usize, String)>,
    /// By function and variable, the values written.
    writes: BTreeMap<(usize, usize), Vec<i64>>,
    result: i64,
}

enum Leaving {
    Normally,
    ByBreak,
    ByReturn(i64),
}

impl Run {
    fn of(lines: &[Line]) -> Self {
        let mut run = Self::default();
        run.result = run.call(lines, FUNCTIONS - 1, [1, 2, 3]);
        run
    }

    fn call(&mut self, lines: &[Line], function: usize, mut values: [i64; 3]) -> i64 {
        for (variable, value) in values.into_iter().enumerate() {
            self.writes.entry((function, variable)).or_default().push(value);
        }
        let start = lines.iter().position(|line| matches!(line, Line::Function(own) if *own == function));
        match self.block(lines, start.unwrap() + 1, function, &mut values) {
            Leaving::ByReturn(result) => result,
            _ => unreachable!("a function ends with a return"),
        }
    }

    fn sum(&mut self, lines: &[Line], sum: &Sum, values: &[i64; 3]) -> i64 {
        let own = values[sum.variable];
        let operand = sum.callee.map_or(own, |callee| self.call(lines, callee, [own, values[1], values[2]]));
        ([operand + sum.constant, operand - sum.constant, operand * sum.constant][sum.operator] + 700) % 7
    }

    fn block(&mut self, lines: &[Line], mut at: usize, function: usize, values: &mut [i64; 3]) -> Leaving {
        loop {
            let mut leaving = Leaving::Normally;
            match &lines[at] {
                Line::Assign(variable, sum) => {
                    values[*variable] = self.sum(lines, sum, values);
                    self.outcomes.push((at + 1, values[*variable].to_string()));
                    self.writes.entry((function, *variable)).or_default().push(values[*variable]);
                }
                Line::If(sum, comparison, bound) => {
                    let value = &self.sum(lines, sum, values);
                    let holds = [
                        value < bound,
                        value <= bound,
                        value > bound,
                        value >= bound,
                        value == bound,
                        value != bound,
                    ];
                    self.outcomes.push((at + 1, holds[*comparison].to_string()));
                    let end = end_of(lines, at);
                    let has_else = matches!(lines[end], Line::Else);
                    if holds[*comparison] {
                        leaving = self.block(lines, at + 1, function, values);
                    } else if has_else {
                        leaving = self.block(lines, end + 1, function, values);
                    }
                    at = if has_else { end_of(lines, end) } else { end };
                }
                Line::Loop => {
                    for pass in 0..3 {
                        self.writes.entry((function, VARIABLES.len() + at)).or_default().push(pass);
                        match self.block(lines, at + 1, function, values) {
                            Leaving::Normally => {}
                            Leaving::ByBreak => break,
                            returning => return returning,
                        }
                    }
                    at = end_of(lines, at);
                }
                Line::Return(sum) => {
                    let result = self.sum(lines, sum, values);
                    self.outcomes.push((at + 1, result.to_string()));
                    leaving = Leaving::ByReturn(result);
                }
                Line::Break => leaving = Leaving::ByBreak,
                Line::Else | Line::End | Line::Function(_) => return Leaving::Normally,
            }
            if !matches!(leaving, Leaving::Normally) {
                return leaving;
            }
            at += 1;
        }
    }
}

/// The `Else` or the `End` of the block that a line opens.
fn end_of(lines: &[Line], start: usize) -> usize {
    let mut depth = 0;
    for (index, line) in lines.iter().enumerate().skip(start + 1) {
        match line {
            Line::Else | Line::End if depth == 0 => return index,
            Line::If(..) | Line::Loop => depth += 1,
            Line::End => depth -= 1,
            _ => {}
        }
    }
    unreachable!("every block ends")
}

struct Mutant {
    programs: [Vec<Line>; 2],
    line: usize,
    runs: [Run; 2],
}

impl Mutant {
    /// Those whose change has some effect on their run.
    fn all() -> impl Iterator<Item = Self> {
        let mutant = |seed: u64| {
            let mut programs = [Generator::program(seed), Generator::program(seed)];
            let line = mutate(&mut programs[1], &mut Random(!seed));
            Self { runs: programs.each_ref().map(|program| Run::of(program)), programs, line }
        };
        (0..).map(mutant).filter(|mutant| mutant.runs[0].outcomes != mutant.runs[1].outcomes)
    }

    /// `first_line` is the number of the program's first line in its file.
    #[track_caller]
    fn check(&self, found: &serde_json::Value, first_line: usize) {
        let [left, right] = &self.runs;
        let context = format!(
            "line {} from {first_line}: {found}\n{}",
            self.line,
            source(&self.programs[1], "f", false)
        );
        let is_same = left.result == right.result && left.writes == right.writes;
        assert_eq!(found["same"], is_same, "{context}");
        if is_same {
            return;
        }
        let reported = ["left", "right"].map(|side| {
            let line = found[side]["line"].as_u64().unwrap() as usize + 1 - first_line;
            (line, found[side]["value"].as_str().unwrap_or("-").trim_end_matches(".0").to_owned())
        });
        // All that differs comes from the changed line, so an explanation starts at one of its runs.
        assert_eq!([reported[0].0, reported[1].0], [self.line; 2], "{context}");
        assert_ne!(reported[0].1, reported[1].1, "{context}");
        assert!(left.outcomes.contains(&reported[0]) && right.outcomes.contains(&reported[1]), "{context}");
    }
}

/// `MUTANTS=1000` makes a longer run.
fn count() -> usize {
    std::env::var("MUTANTS").map_or(30, |count| count.parse().unwrap())
}

#[test]
fn a_mutant_in_the_rule_language_parts_from_its_original_at_the_changed_line() {
    let folder = Folder::with("0.rules", "");
    let mut branches = 0;
    for mutant in Mutant::all().take(count()) {
        for (side, program) in mutant.programs.iter().enumerate() {
            let main = format!("number result = f{}(1, 2, 3)\n", FUNCTIONS - 1);
            folder.write(&format!("{side}.rules"), source(program, "f", false) + &main);
        }
        let found = compare(&folder, &["0.rules", "1.rules"]);
        mutant.check(&found, 1);
        branches += usize::from(found["signal"] == "<branch>");
    }
    assert!(branches >= count() / 8, "{branches}");
}

/// Each program is a test of one class, so that a side takes one JVM.
#[cfg(unix)]
#[test]
fn a_mutant_in_java_parts_from_its_original_at_the_changed_line() {
    let _ = [need!(JDK), need!(JUNIT_4)];
    let mutants: Vec<Mutant> = Mutant::all().take(count() / 3).collect();
    let folder = Folder::with("M.java", "");
    let path = "/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar:.";
    let mut first_lines = Vec::new();
    for side in 0..2 {
        let mut text = "public class M {\n".to_owned();
        for (number, mutant) in mutants.iter().enumerate() {
            let call = format!("f{number}_{}(1, 2, 3)", FUNCTIONS - 1);
            text += &format!("@org.junit.Test public void m{number}() {{ int result = {call}; }}\n");
            first_lines.push(text.lines().count() + 1);
            text += &source(&mutant.programs[side], &format!("f{number}_"), true);
        }
        folder.write("M.java", text + "}\n");
        assert!(
            folder.program("javac", &["-g", "-proc:none", "-cp", path, "M.java"]).status().unwrap().success()
        );
        folder.ok(&[
            "record",
            "-o",
            &format!("{side}.wst"),
            "--",
            "java",
            "-cp",
            path,
            "org.junit.runner.JUnitCore",
            "M",
        ]);
    }
    for (number, mutant) in mutants.iter().enumerate() {
        mutant.check(
            &compare(&folder, &["0.wst", "1.wst", "--test", &format!("M.m{number}")]),
            first_lines[number],
        );
    }
}
