//! The page's flowcharts and truth tables. Generated programs are also run by an interpreter here, which counts for itself.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde_json::{Value, json};
use wavestep_testkit::need;

use crate::expressions::grammar::Random;
use crate::page::Served;
use crate::support::Folder;

const FUNCTIONS: usize = 12;
const PARAMETERS: [&str; 4] = ["a", "b", "c", "d"];

enum Condition {
    Parameter(usize),
    Not(Box<Condition>),
    And(Box<Condition>, Box<Condition>),
    Or(Box<Condition>, Box<Condition>),
}

/// Each has its line.
enum Statement {
    Add(u32),
    /// It changes a parameter, so that the passes of a loop differ.
    Flip(u32, usize),
    If(u32, Condition, Vec<Statement>, Vec<Statement>),
    /// It makes three passes.
    Loop(u32, Vec<Statement>),
    Break(u32),
    Return(u32),
}

/// Writes a program as it makes it up.
struct Generator {
    random: Random,
    is_java: bool,
    text: String,
    lines: u32,
}

/// What the interpreter saw, by line.
#[derive(Default)]
struct Seen {
    runs: BTreeMap<u32, u64>,
    outcomes: BTreeMap<(u32, bool), u64>,
    /// By the values of the parameters that the condition read, in order.
    rows: BTreeMap<(u32, Vec<bool>, bool), u64>,
}

#[derive(PartialEq)]
enum Exit {
    Normal,
    Break,
    Return,
}

impl Condition {
    fn text(&self) -> String {
        let inner = |part: &Self| {
            if let Self::Parameter(_) | Self::Not(_) = part {
                part.text()
            } else {
                format!("({})", part.text())
            }
        };
        match self {
            Self::Parameter(index) => PARAMETERS[*index].into(),
            Self::Not(part) => format!("!{}", inner(part)),
            Self::And(left, right) => format!("{} && {}", inner(left), inner(right)),
            Self::Or(left, right) => format!("{} || {}", inner(left), inner(right)),
        }
    }

    fn holds(&self, values: &[bool], read: &mut Vec<bool>) -> bool {
        match self {
            Self::Parameter(index) => {
                read.push(values[*index]);
                values[*index]
            }
            Self::Not(part) => !part.holds(values, read),
            Self::And(left, right) => left.holds(values, read) && right.holds(values, read),
            Self::Or(left, right) => left.holds(values, read) || right.holds(values, read),
        }
    }
}

impl Generator {
    fn line(&mut self, depth: usize, text: &str) -> u32 {
        writeln!(self.text, "{}{text}", "    ".repeat(depth)).unwrap();
        self.lines += 1;
        self.lines
    }

    fn condition(&mut self, depth: usize) -> Condition {
        let kind = if depth == 0 { 0 } else { self.random.below(5) };
        let mut part = || Box::new(self.condition(depth - 1));
        let condition = match kind {
            1 | 2 => Condition::And(part(), part()),
            3 | 4 => Condition::Or(part(), part()),
            _ => Condition::Parameter(self.random.below(PARAMETERS.len())),
        };
        if self.random.below(4) == 0 { Condition::Not(Box::new(condition)) } else { condition }
    }

    /// Only a branch with no `else` may end by leaving, so that no code is unreachable.
    fn block(&mut self, depth: usize, is_in_loop: bool, may_leave: bool) -> Vec<Statement> {
        let mut block = vec![Statement::Add(self.line(depth, "n = n + 1;"))];
        for _ in 0..=self.random.below(2) {
            block.push(self.statement(depth, is_in_loop));
        }
        match self.random.below(4) {
            0 if may_leave => block.push(Statement::Return(self.line(depth, "return n;"))),
            1 if may_leave && is_in_loop => block.push(Statement::Break(self.line(depth, "break;"))),
            _ => {}
        }
        block
    }

    fn statement(&mut self, depth: usize, is_in_loop: bool) -> Statement {
        match if depth > 3 { 0 } else { self.random.below(5) } {
            0 => {
                let index = self.random.below(PARAMETERS.len());
                let next = PARAMETERS[(index + 1) % PARAMETERS.len()];
                Statement::Flip(self.line(depth, &format!("{0} = {next};", PARAMETERS[index])), index)
            }
            1 => {
                let counter = format!("i{}", self.lines);
                let line = if self.is_java {
                    self.line(depth, &format!("for (int {counter} = 0; {counter} < 3; {counter}++) {{"))
                } else {
                    self.line(depth, &format!("for ({counter} in [0, 1, 2]) {{"))
                };
                let body = self.block(depth + 1, true, false);
                self.line(depth, "}");
                Statement::Loop(line, body)
            }
            kind => {
                let condition = self.condition(2);
                let line = self.line(depth, &format!("if ({}) {{", condition.text()));
                let then = self.block(depth + 1, is_in_loop, kind != 2);
                let mut otherwise = Vec::new();
                if kind == 2 {
                    self.line(depth, "} else {");
                    otherwise = self.block(depth + 1, is_in_loop, false);
                }
                self.line(depth, "}");
                Statement::If(line, condition, then, otherwise)
            }
        }
    }

    /// Every function is called with every set of arguments.
    fn program(&mut self) -> Vec<Vec<Statement>> {
        let number = if self.is_java { "int" } else { "number" };
        let modifier = if self.is_java { "static " } else { "" };
        self.line(0, if self.is_java { "public class Main {" } else { "" });
        let mut functions = Vec::new();
        for index in 0..FUNCTIONS {
            self.line(
                0,
                &format!("{modifier}{number} f{index}(boolean a, boolean b, boolean c, boolean d) {{"),
            );
            let mut body = vec![Statement::Add(self.line(1, &format!("{number} n = 0;")))];
            body.extend(self.block(1, false, false));
            body.push(Statement::Return(self.line(1, "return n;")));
            self.line(0, "}");
            functions.push(body);
        }
        self.line(0, if self.is_java { "public static void main(String[] args) {" } else { "" });
        for index in 0..FUNCTIONS {
            for bits in 0..16 {
                let [a, b, c, d] = arguments(bits);
                self.line(1, &format!("f{index}({a}, {b}, {c}, {d});"));
            }
        }
        self.line(0, if self.is_java { "}}" } else { "" });
        functions
    }
}

fn arguments(bits: u32) -> [bool; 4] {
    [0, 1, 2, 3].map(|bit| bits >> bit & 1 == 1)
}

fn run(block: &[Statement], values: &mut [bool; 4], seen: &mut Seen) -> Exit {
    for statement in block {
        let exit = match statement {
            Statement::Add(line)
            | Statement::Flip(line, _)
            | Statement::Break(line)
            | Statement::Return(line) => {
                *seen.runs.entry(*line).or_default() += 1;
                if let Statement::Flip(_, index) = statement {
                    values[*index] = values[(index + 1) % PARAMETERS.len()];
                }
                match statement {
                    Statement::Break(_) => Exit::Break,
                    Statement::Return(_) => Exit::Return,
                    _ => Exit::Normal,
                }
            }
            Statement::If(line, condition, then, otherwise) => {
                let mut read = Vec::new();
                let holds = condition.holds(values, &mut read);
                *seen.outcomes.entry((*line, holds)).or_default() += 1;
                if condition.text().contains(['&', '|']) {
                    *seen.rows.entry((*line, read, holds)).or_default() += 1;
                }
                run(if holds { then } else { otherwise }, values, seen)
            }
            Statement::Loop(line, body) => {
                let mut exit = Exit::Normal;
                for pass in 0..4 {
                    *seen.outcomes.entry((*line, pass < 3)).or_default() += 1;
                    if pass < 3 {
                        exit = run(body, values, seen);
                    }
                    if exit != Exit::Normal {
                        break;
                    }
                }
                if exit == Exit::Return { exit } else { Exit::Normal }
            }
        };
        if exit != Exit::Normal {
            return exit;
        }
    }
    Exit::Normal
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

/// The value of a text of parameters, `!`, `&&`, `||` and brackets.
fn evaluate(text: &str, values: &[bool; 4]) -> bool {
    let mut text = text.replace(' ', "");
    for (name, value) in PARAMETERS.iter().zip(values) {
        text = text.replace(name, if *value { "T" } else { "F" });
    }
    // Each rule is used only when no earlier one applies, so `||` is last.
    let rules = [("!T", "F"), ("!F", "T"), ("(T)", "T"), ("(F)", "F")];
    while text.len() > 1 {
        if let Some((from, to)) = rules.iter().find(|rule| text.contains(rule.0)) {
            text = text.replace(from, to);
            continue;
        }
        let end = text.find(')').unwrap_or(text.len());
        let start = text[..end].rfind('(').map_or(0, |open| open + 1);
        let holds = text[start..end].split("||").any(|part| !part.contains('F'));
        text.replace_range(start..end, if holds { "T" } else { "F" });
    }
    text == "T"
}

/// What a chart says, in the interpreter's terms. A condition may be drawn as the opposite of the source's.
fn read_chart(answer: &Value, source: &str) -> Seen {
    let Value::Object(answer) = answer else { panic!("{answer}") };
    let chart = &answer["chart"];
    let counts = &answer["counts"];
    assert_eq!(counts["caveat"], Value::Null);
    let is_opposite = |line: u32, text: &str| {
        let written = source.lines().nth(line as usize - 1).unwrap().trim();
        let Some(written) = written.strip_prefix("if ").and_then(|rest| rest.strip_suffix(" {")) else {
            return false;
        };
        let differing = (0..16)
            .map(arguments)
            .filter(|values| evaluate(written, values) != evaluate(text, values))
            .count();
        assert!(differing == 0 || differing == 16, "`{written}` is drawn as `{text}`");
        differing == 16
    };
    let mut seen = Seen::default();
    for (edge, count) in items(&chart["edges"]).iter().zip(items(&counts["edges"])) {
        assert_eq!(count["unsure"], 0);
        let times = number(&count["times"]);
        let from = &chart["nodes"][number(&edge["from"]) as usize];
        if from["kind"] == "decision" && times > 0 {
            let line = number(&from["lines"][0]["line"]) as u32;
            let holds = edge["label"] == "true" || edge["label"] == "next";
            let outcome = holds != is_opposite(line, from["lines"][0]["text"].as_str().unwrap());
            *seen.outcomes.entry((line, outcome)).or_default() += times;
        }
        let Some(to) = edge["to"].as_u64().map(|to| &chart["nodes"][to as usize]) else { continue };
        for line in items(&to["lines"]).iter().filter(|_| to["kind"] == "statements" && times > 0) {
            let written = source.lines().nth(number(&line["line"]) as usize - 1).unwrap().trim();
            if !written.starts_with("for") {
                assert_eq!(line["text"], written.trim_end_matches(';'));
                *seen.runs.entry(number(&line["line"]) as u32).or_default() += times;
            }
        }
    }
    for (table, count) in items(&chart["tables"]).iter().zip(items(&counts["tables"])) {
        assert_eq!(count["unsure"], 0);
        let line = number(&table["line"]) as u32;
        for row in items(&count["rows"]) {
            let operands = items(&table["operands"]).iter().zip(items(&row["values"]));
            let read = operands
                .filter_map(|(text, value)| Some(value.as_bool()? != text.as_str()?.starts_with('!')));
            let result =
                row["result"].as_bool().unwrap() != is_opposite(line, table["text"].as_str().unwrap());
            *seen.rows.entry((line, read.collect(), result)).or_default() += number(&row["times"]);
        }
    }
    seen
}

/// What asks for the chart of the innermost frame at a function's next call, for that call and for all.
fn questions_at(function: &str, served: &Served) -> [Value; 2] {
    let command = |line: &str| served.ask(json!({"ask": "cursor", "command": line, "signals": []}));
    command(&format!("tbreak {function}"));
    let cursor = &command("continue")["cursor"];
    let frame = &cursor["frames"][0];
    let call = json!({"called": frame["called"], "thread": cursor["thread"], "depth": frame["depth"]});
    [call, Value::Null]
        .map(|call| json!({"ask": "flowchart", "function": frame["function"], "call": call, "effort": 1}))
}

fn check_generated(file: &str) {
    let seed = std::env::var("WAVESTEP_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator =
        Generator { random: Random(seed), is_java: file.ends_with("java"), text: String::new(), lines: 0 };
    let functions = generator.program();
    let folder = Folder::with(file, &generator.text);
    folder.ok(&["record", file, "-o", "run.wst"]);
    let served = Served::start(&folder, "run.wst");
    let mut rows = 0;
    for (index, body) in functions.iter().enumerate() {
        for (question, calls) in questions_at(&format!("f{index}"), &served).into_iter().zip([1, 16]) {
            let answer = &served.ask(question);
            let mut expected = Seen::default();
            for bits in 0..calls {
                run(body, &mut arguments(bits), &mut expected);
            }
            let drawn = read_chart(answer, &generator.text);
            let context = format!(
                "{calls} calls of f{index} in\n{}\n{answer}",
                generator.text.split(&format!(" f{index}(")).nth(1).unwrap()
            );
            assert_eq!(answer["counts"]["edges"][0]["times"], calls, "{context}");
            assert_eq!(drawn.runs, expected.runs, "{context}");
            assert_eq!(drawn.outcomes, expected.outcomes, "{context}");
            assert_eq!(drawn.rows, expected.rows, "{context}");
            rows += drawn.rows.len();
        }
    }
    assert!(rows > 50, "{rows}");
}

#[test]
fn the_counts_of_generated_rules_are_an_interpreters() {
    check_generated("main.rules");
}

#[test]
fn the_counts_of_generated_java_are_an_interpreters() {
    need!(JDK);
    check_generated("Main.java");
}

#[test]
fn a_long_run_has_exact_edges_and_says_what_its_table_lacks() {
    let program = "void count() {\nnumber i = 0\nwhile (i < 30000) {\nif (i % 2 == 0 && i % 3 == 0) {\ni = i + 0\n}\ni = i + 1\n}\n}\ncount()\n";
    let folder = Folder::with("long.rules", program);
    folder.ok(&["record", "long.rules"]);
    let served = Served::start(&folder, "long.wst");
    let [question, _] = questions_at("count", &served);
    let answer = served.ask(question);
    let edges = items(&answer["counts"]["edges"]);
    let mut times: Vec<u64> = edges.iter().map(|count| number(&count["times"])).collect();
    times.sort_unstable();
    assert_eq!(times, [1, 1, 1, 5_000, 5_000, 25_000, 30_000, 30_000]);
    assert!(edges.iter().all(|count| count["unsure"] == 0));
    let table = &answer["counts"]["tables"][0];
    let counted: u64 = items(&table["rows"]).iter().map(|row| number(&row["times"])).sum();
    assert!(number(&table["unsure"]) > 0 && answer["counts"]["is_cut_short"] == true, "{answer}");
    assert_eq!(counted + number(&table["unsure"]), 30_000);
}

#[test]
fn apex_has_its_cases_its_finally_and_its_end() {
    let program = "Integer n = 0;\ndo {\n  switch on n {\n    when 1, 2 { n++; }\n  }\n  try {\n    n += 2 / (3 - n);\n  \
        } catch (MathException e) {\n    continue;\n  } finally {\n    n++;\n  }\n} while (n < 5);\n";
    let folder = Folder::with("go.apex", program);
    folder.ok(&["record", "go.apex"]);
    let served = Served::start(&folder, "go.wst");
    let frame = &served.ask(json!({"ask": "cursor", "signals": []}))["cursor"]["frames"][0];
    let answer = served.ask(json!({"ask": "flowchart", "function": frame["function"], "effort": 1}));
    let text = |node: &Value| match node.as_u64() {
        Some(node) => answer["chart"]["nodes"][node as usize]["lines"][0]["text"].as_str().unwrap(),
        None => "end",
    };
    let edges = items(&answer["chart"]["edges"]).iter().zip(items(&answer["counts"]["edges"]));
    let taken: BTreeSet<String> = (edges.filter(|(_, count)| count["times"] != 0).skip(2))
        .map(|(edge, count)| format!("{} -> {}: {}", text(&edge["from"]), text(&edge["to"]), count["times"]))
        .collect();
    // The first pass takes `n` from 0 to 1, and the second to 5.
    let expected = [
        "n == 1 || n == 2 -> n++: 1",
        "n == 1 || n == 2 -> n += 2 / (3 - n): 1",
        "n++ -> n += 2 / (3 - n): 1",
        "n += 2 / (3 - n) -> n++: 2",
        "n++ -> n < 5: 2",
        "n < 5 -> n == 1 || n == 2: 1",
        "n < 5 -> end: 1",
    ];
    assert_eq!(taken, BTreeSet::from(expected.map(String::from)), "{answer}");
}
