//! Runs each cell of the tables in `docs/targets.md`, on the programs in `tests/programs/twice`.

use std::io::BufReader;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use wavestep_model::text::glob_matches;
use wavestep_testkit::{need, tools};

use crate::support::{Folder, Ran, Started, checked_in, observe_once};

/// A column of the tables. Its program sets `total` to 21, doubles it, prints it on `line`, and clears it.
#[derive(Clone, Copy)]
struct Kind {
    heading: &'static str,
    file: &'static str,
    /// A flag that picks its language, and that flag's value.
    flag: Option<(&'static str, &'static str)>,
    line: &'static str,
    /// A call that gives 8.
    call: &'static str,
    tests: Option<&'static str>,
}

const RULES: Kind = Kind {
    heading: "Rules",
    file: "twice.rules",
    flag: None,
    line: "twice.rules:4",
    call: "twice(4)",
    tests: None,
};
const JAVA: Kind = Kind { heading: "Java", file: "twice.jar", line: "Twice.java:11", ..RULES };

impl Kind {
    /// The one that doubles.
    fn function(&self) -> &'static str {
        self.call.trim_end_matches("(4)")
    }
}

/// The error is what wavestep said in refusing.
type Outcome = Result<(), String>;

struct Trial {
    kind: Kind,
    folder: Folder,
}

impl Trial {
    fn of(kind: Kind) -> Self {
        let folder = Folder::with("empty", "");
        folder.copy_in("tests/programs/twice/.");
        Self { kind, folder }
    }

    fn with_jar(self, javac: &std::path::Path) -> Self {
        let jar = javac.with_file_name("jar");
        let steps: [(_, &[&str]); 2] =
            [(javac, &["-g", "Twice.java"]), (&jar, &["cfe", "twice.jar", "Twice", "Twice.class"])];
        for (tool, arguments) in steps {
            assert_eq!(Ran::of(&mut self.folder.program(tool, arguments)).status, 0);
        }
        self
    }

    fn wavestep(&self, arguments: &[&str]) -> Command {
        let mut command = self.folder.command(arguments);
        command.env("DART_SDK", tools::DART.folder()).env("PYTHONPATH", tools::DEBUGPY.folder());
        command
    }

    fn on_run(&self, name: &str, more: &[&str]) -> Command {
        let mut command = self.wavestep(&[name, self.kind.file]);
        command.args(more).args(self.kind.flag.map(|(flag, value)| match value {
            "true" => format!("--{flag}"),
            _ => format!("--{flag}={value}"),
        }));
        command
    }

    fn command(&self, name: &str) -> Outcome {
        let Kind { file, line, tests, .. } = self.kind;
        let (mut command, evidence) = match name {
            "run" => (self.on_run(name, &[]), "42"),
            "record" => (self.on_run(name, &["-o", "made.wst"]), "steps in made.wst"),
            "debug" => (self.on_run(name, &["--batch"]), "→"),
            "observe" => return observe_once(&mut self.on_run(name, &["--no-open"])).map_err(refusal),
            "dap" => return self.editor(),
            "show" => (self.on_run(name, &["total"]), "│42"),
            "export" => (self.on_run(name, &["-o", "made.csv"]), ",42"),
            "find" => (self.on_run(name, &["total == 42"]), "total = 42"),
            "explain" => (self.on_run(name, &["total", "--at", line]), "total = 42"),
            "calls" => (self.on_run(name, &[self.kind.function()]), "(n = 21"),
            "diff" => (self.on_run(name, &[file]), "No difference"),
            "report" => (self.on_run(name, &[]), "lines ran"),
            "info" => (self.on_run(name, &[]), "exited with status 0"),
            "test" => (self.wavestep(&[name, tests.unwrap_or(file)]), "1 passed"),
            "check" => (self.wavestep(&[name, file]), ""),
            "tree" | "disasm" => (self.wavestep(&[name, file]), "total"),
            other => panic!("no trial is written for `{other}`"),
        };
        let ran = Ran::of(&mut command);
        if ran.status != 0 {
            return Err(refusal(ran));
        }
        let made = if name == "export" { self.folder.read("made.csv") } else { String::new() };
        assert!([&ran.out, &ran.err, &made].iter().any(|text| text.contains(evidence)), "{name}: {ran:?}");
        Ok(())
    }

    fn editor(&self) -> Outcome {
        let mut server = Started::of(self.wavestep(&["dap"]).stdin(Stdio::piped()).stdout(Stdio::piped()));
        let mut launch = json!({"program": self.kind.file, "stopOnEntry": true});
        if let Some((flag, value)) = self.kind.flag {
            launch[flag] = value.into();
        }
        let requests = [("initialize", json!({})), ("launch", launch), ("configurationDone", json!({}))];
        for (seq, (command, arguments)) in (1..).zip(requests) {
            let request = json!({"seq": seq, "type": "request", "command": command, "arguments": arguments});
            wavestep_dap_framing::write(server.0.stdin.as_mut().unwrap(), &request).unwrap();
        }
        let mut output = BufReader::new(server.0.stdout.take().unwrap());
        let mut messages = std::iter::from_fn(|| wavestep_dap_framing::read(&mut output).unwrap());
        let last =
            messages.find(|message| message["event"] == "stopped" || message["success"] == false).unwrap();
        server.0.stdin = None;
        server.status();
        if last["event"] == "stopped" { Ok(()) } else { Err(last["message"].to_string()) }
    }

    /// One session, which tries each row of the debugger's table in turn.
    fn session(&self) -> Vec<(&'static str, Outcome)> {
        let Kind { line, call, .. } = self.kind;
        let number = format!("\"line\":{}", line.rsplit(':').next().unwrap());
        let stop = format!("break {line}");
        let call = format!("print {call}");
        let calls = format!("calls {}", self.kind.function());
        let rows: [(&str, &[&str], &str); 12] = [
            ("`break`, `continue`", &[&stop, "continue"], &number),
            (
                "`print`, `locals`, `backtrace`, `list`",
                &["locals", "backtrace", "list", "print total"],
                "\"42",
            ),
            ("`print` with a call", &[&call], "\"8"),
            ("`set`", &["set total = 7"], "\"7"),
            ("`watch`", &["watch total", "continue"], "\"reason\":\"watch\""),
            ("`next`, `step`, `finish`", &["delete", "next", "step", "finish"], "\"reason\":\"end\""),
            (
                "The `reverse-` motions",
                &[&stop, "reverse-continue", "reverse-step", "step", "reverse-next", "next"],
                &number,
            ),
            (
                "`history`, `why`, `show`, `find`",
                &["show total", "why total", "find total == 42", "history total"],
                "\"42",
            ),
            ("`explain`", &["explain total"], "\"path\":\"total\",\"value\":\"42"),
            ("`calls`", &[&calls], "\"result\":\"42"),
            ("`goto STEP`", &["goto 1"], "\"step\":1"),
            ("`save`", &["save seen.wst"], "Saved"),
        ];
        let commands = rows.iter().flat_map(|(_, commands, _)| commands.iter().chain(&["help quit"]));
        let ran = Ran::of(
            self.on_run("debug", &["--batch", "--json"]).args(commands.flat_map(|line| ["-x", line])),
        );
        let events = ran.json();
        let answers: Vec<&[Value]> = events.split(|event| event["event"] == "help").collect();
        assert_eq!(answers.len(), rows.len() + 1, "{ran:?}");
        let judge = |((row, _, evidence), events): ((&'static str, _, &str), &[Value])| {
            let Some(error) = events.iter().find(|event| event["event"] == "error") else {
                assert!(events.last().unwrap().to_string().contains(evidence), "{row}: {events:#?}");
                return (row, Ok(()));
            };
            (row, Err(error["text"].as_str().unwrap().to_owned()))
        };
        rows.into_iter().zip(answers).map(judge).collect()
    }

    fn matches_the_manual(&self) {
        let page = checked_in("docs/targets.md");
        let mut faults = Vec::new();
        let [commands, debugger, notes] = &tables(&page)[..] else {
            panic!("the page should have three tables")
        };
        let column = commands[0].iter().position(|heading| *heading == self.kind.heading).unwrap();
        assert_eq!(commands[0][1..], debugger[0][1..]);
        let (rows, session): (Vec<_>, Vec<_>) = self.session().into_iter().unzip();
        assert_eq!(rows, Vec::from_iter(debugger[1..].iter().map(|row| row[0])));
        let outcomes = commands[1..].iter().map(|row| self.command(row[0].trim_matches('`'))).chain(session);
        for (row, outcome) in commands[1..].iter().chain(&debugger[1..]).zip(outcomes) {
            let note = notes.iter().find(|note| row[column] == format!("no ({})", note[0]));
            let is_true = match (&outcome, note) {
                (Ok(()), _) => row[column] == "yes",
                (Err(said), Some(note)) => glob_matches(&format!("*{}*", note[1].replace('…', "*")), said),
                (Err(_), None) => false,
            };
            faults.extend(
                (!is_true).then(|| format!("{} is given as `{}`, but: {outcome:?}", row[0], row[column])),
            );
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

fn refusal(ran: Ran) -> String {
    // What the program prints comes first, if it had to run.
    let said = ran.err.trim_start_matches("42\n");
    assert!(ran.status == 2 && said.starts_with("error: ") && said.lines().count() == 1, "{ran:?}");
    said.into()
}

/// Each table's rows, with its heading first.
fn tables(page: &str) -> Vec<Vec<Vec<&str>>> {
    let paragraphs = page.split("\n\n").filter(|paragraph| paragraph.starts_with('|'));
    let rows = paragraphs.map(|table| table.lines().filter(|line| !line.starts_with("| ---")));
    rows.map(|rows| rows.map(|row| row.trim_matches('|').split('|').map(str::trim).collect()).collect())
        .collect()
}

#[test]
fn every_command_that_takes_a_program_has_a_row() {
    let help = Folder::with("empty", "").ok(&["-h"]).out;
    let page = checked_in("docs/targets.md");
    let listed = help.split("Commands:").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = listed
        .lines()
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let without: Vec<&str> = names.filter(|name| !page.contains(&format!("\n| `{name}` |"))).collect();
    assert_eq!(without, ["attach", "import", "doctor", "completions", "help"]);
}

#[test]
fn rules() {
    Trial::of(RULES).matches_the_manual();
}

#[test]
fn apex() {
    let call = "Twice.of(4)";
    let tests = Some("TwiceTest.cls");
    Trial::of(Kind { heading: "Apex", file: "twice.apex", line: "twice.apex:3", call, tests, ..RULES })
        .matches_the_manual();
}

#[test]
fn calculator() {
    Trial::of(Kind { heading: "Calc", file: "twice.calc", line: "twice.calc:3", ..RULES })
        .matches_the_manual();
}

#[test]
fn java() {
    Trial::of(JAVA).with_jar(&need!(JDK)).matches_the_manual();
}

#[test]
fn live_jvm() {
    Trial::of(Kind { heading: "Live JVM", flag: Some(("live", "true")), ..JAVA })
        .with_jar(&need!(JDK))
        .matches_the_manual();
}

#[test]
fn dart() {
    need!(DART);
    Trial::of(Kind { heading: "Dart", file: "twice.dart", line: "twice.dart:8", ..RULES })
        .matches_the_manual();
}

#[test]
fn adapter() {
    need!(DEBUGPY);
    let flag = Some(("adapter", "python3 -m debugpy.adapter"));
    Trial::of(Kind { heading: "Adapter", file: "twice.py", line: "twice.py:7", flag, ..RULES })
        .matches_the_manual();
}

#[test]
fn recording() {
    let trial = Trial::of(Kind { heading: "Recording", file: "twice.wst", ..RULES });
    trial.folder.ok(&["record", "twice.rules"]);
    trial.matches_the_manual();
}

#[test]
fn a_flag_that_a_command_cannot_use_is_refused() {
    let folder = Trial::of(RULES).folder;
    for arguments in [["test", "--save-data=a.json"], ["test", "--live"], ["tree", "--adapter=a"]] {
        let ran = folder.run(&arguments);
        let flag = arguments[1].split('=').next().unwrap();
        assert!(ran.status == 2 && ran.err.contains(flag), "{ran:?}");
    }
}
