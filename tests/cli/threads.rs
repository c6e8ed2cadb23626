//! Where threads and tasks come from, what they wait for, and the clock. The programs say what is right.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use wavestep_testkit::need;

use crate::support::{Folder, Prompt, Ran, checked_in, wait_until};

/// A compiled program of `tests/programs/threads`, and the command that runs it on the JDK of this compiler.
struct Program {
    folder: Folder,
    command: Vec<String>,
}

impl Program {
    fn new(name: &str, javac: &Path) -> Self {
        let file = format!("{name}.java");
        let folder = Folder::with(&file, checked_in(&format!("tests/programs/threads/{file}")));
        let compiled = Ran::of(&mut folder.program(javac, &["-g", "-J-XX:TieredStopAtLevel=1", &file]));
        assert_eq!(compiled.status, 0, "{compiled:?}");
        let java = javac.with_file_name("java");
        Self { folder, command: ["--", java.to_str().unwrap(), "-cp", ".", name].map(String::from).to_vec() }
    }

    fn words<'a>(&'a self, first: &[&'a str]) -> Vec<&'a str> {
        first.iter().copied().chain(self.command.iter().map(String::as_str)).collect()
    }

    /// Records it, and opens the recording.
    fn recorded(&self) -> Prompt {
        self.folder.ok(&self.words(&["record", "-o", "run.wst"]));
        Prompt::open(&self.folder, &["run.wst"])
    }
}

fn ask(prompt: &mut Prompt, command: &str, answer: &str) -> Value {
    prompt.send(command);
    prompt.next(answer)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

macro_rules! on_jdks {
    ($($check:ident),*) => {$(
        mod $check {
            use super::*;

            #[test]
            fn jdk_8() {
                $check(&need!(JDK_8), 8);
            }

            #[test]
            fn jdk_17() {
                $check(&need!(JDK), 17);
            }

            #[test]
            fn jdk_25() {
                $check(&need!(JDK_25), 25);
            }
        }
    )*};
}

on_jdks!(a_task_leads_to_its_submission, each_standstill_is_told, each_deadlock_is_named);

fn a_task_leads_to_its_submission(javac: &Path, release: u32) {
    let mut program = Program::new("Submissions", javac);
    if release >= 21 {
        program.command.push("virtual".into());
    }
    let mut prompt = program.recorded();
    prompt.send("break Submissions.ran");
    let mut lines = std::collections::BTreeSet::new();
    loop {
        let stop = prompt.go("continue");
        if stop["reason"] == "end" {
            break;
        }
        let line = ask(&mut prompt, "print line", "value")["text"].clone();
        let origin = ask(&mut prompt, "backtrace", "backtrace")["origins"][0].clone();
        assert_eq!(origin["frames"][0]["line"].to_string(), text(&line), "{stop}");
        if !lines.insert(text(&line).to_owned()) {
            continue;
        }
        let outermost = origin["frames"].as_array().unwrap().last().unwrap();
        assert_eq!(prompt.go(&format!("frame {}", outermost["frame"]))["step"], origin["step"]);
        if origin["frames"][0] != *outermost {
            assert_eq!(prompt.next("frame")["line"], outermost["line"]);
        }
        prompt.go(&format!("goto {}", stop["step"]));
        let arrived = prompt.go("origin");
        assert_eq!((&arrived["step"], &arrived["thread"]), (&origin["step"], &origin["thread"]));
        prompt.go(&format!("goto {}", stop["step"]));
    }
    assert_eq!(lines.len(), if release >= 21 { 22 } else { 20 }, "{lines:?}");
}

/// Without the class of each static, and the labels in brackets, whose numbers differ from run to run.
fn plain(status: &Value, class: &str) -> String {
    let mut parts = text(status).split(" (");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |kept, part| kept + part.split_once(')').unwrap().1).replace(&format!("{class}."), "")
}

const STANDSTILLS: &[(&str, &str)] = &[
    ("block", "blocked on DOOR, held by main"),
    ("method", "blocked on DOOR, held by main"),
    ("outer", "waiting on LATCH; holds Standstill$Door.class"),
    ("static", "blocked on Standstill$Door.class, held by outer"),
    ("wait", "waiting on BELL"),
    ("sleep", "sleeping"),
    ("unit", "sleeping"),
    ("napper", "sleeping"),
    ("join", "waiting to join napper"),
    ("lock", "blocked on LOCK, held by main"),
    ("timed", "waiting on LOCK, held by main"),
    ("refused", "waiting on BELL"),
    ("condition", "waiting on READY"),
    ("semaphore", "waiting on PERMITS"),
    ("barrier", "waiting on BARRIER"),
    ("phaser", "waiting on PHASER"),
    ("exchanger", "waiting on EXCHANGER"),
    ("take", "waiting on QUEUE"),
    ("put", "waiting on HANDOVER"),
    ("promise", "waiting on PROMISE"),
    ("future", "waiting on RESULT"),
    ("part", "waiting on PART"),
    ("thrown", "waiting on LATCH"),
    ("interrupted", "waiting on LATCH; holds CHIME"),
    ("spinner", "running"),
];
/// A JVM does not know who shares a lock, nor who holds one that is no monitor unless a thread waits for it.
const RECORDED_STANDSTILLS: &[(&str, &str)] = &[
    ("main", "running; holds DOOR, LOCK, BOOK, LEDGER"),
    ("writer", "blocked on BOOK, held by main"),
    ("queued reader", "waiting on BOOK, held by main"),
    ("reader", "blocked on LEDGER, held by main"),
    ("idle", "waiting on POOL"),
];

fn each_standstill_is_told(javac: &Path, _: u32) {
    let program = Program::new("Standstill", javac);
    for (flags, more) in [(&[][..], RECORDED_STANDSTILLS), (&["--live"], &[])] {
        let mut prompt = Prompt::open(&program.folder, &program.words(flags));
        prompt.send("break Standstill.look");
        prompt.go("continue");
        let told = ask(&mut prompt, "threads", "threads");
        let threads: BTreeMap<&str, &Value> = told["threads"]
            .as_array()
            .unwrap()
            .iter()
            .map(|thread| (text(&thread["thread"]), thread))
            .collect();
        for (name, status) in STANDSTILLS.iter().chain(more) {
            assert_eq!(plain(&threads[name]["status"], "Standstill"), *status, "{name} with {flags:?}");
        }
        assert_eq!(threads["reader"]["state"], "blocked");
        assert_eq!(threads["reader"]["waits_for"], json!([threads["main"]["id"]]));
        assert_eq!(threads["napper"]["function"], "Standstill$Napper.run");
        assert_eq!(told["deadlocks"], json!([]));
    }
}

const DEADLOCKS: &[&[&str]] = &[
    &["block 1 is blocked on RIGHT, held by block 2", "block 2 is blocked on LEFT, held by block 1"],
    &["joined is blocked on HELD, held by main", "main is waiting to join joined"],
    &["library 1 is blocked on EVEN, held by library 2", "library 2 is blocked on ODD, held by library 1"],
    &["method 1 is blocked on BOB, held by method 2", "method 2 is blocked on ALICE, held by method 1"],
    &["mixed 1 is blocked on LOCK, held by mixed 2", "mixed 2 is blocked on PLAIN, held by mixed 1"],
    // Only a recording knows who holds a read lock.
    &["upgrade is blocked on BOOK, held by upgrade"],
];

fn each_deadlock_is_named(javac: &Path, _: u32) {
    let program = Program::new("Deadlocks", javac);
    for (flags, expected) in [(&[][..], DEADLOCKS), (&["--live"], &DEADLOCKS[..5])] {
        let mut prompt = Prompt::open(&program.folder, &program.words(flags));
        prompt.send("break Deadlocks.look");
        let mut named: Vec<Vec<String>> = Vec::new();
        wait_until(|| {
            prompt.go("continue");
            named.clear();
            for deadlock in ask(&mut prompt, "threads", "threads")["deadlocks"].as_array().unwrap() {
                let mut clauses: Vec<String> =
                    plain(&deadlock["text"], "Deadlocks").split("; ").map(String::from).collect();
                clauses.sort();
                named.push(clauses);
            }
            named.len() >= expected.len()
        });
        named.sort();
        assert_eq!(named, expected, "{flags:?}");
    }
}

#[test]
fn a_run_that_ends_in_a_deadlock_says_so_and_where() {
    let program = Program::new("Transfers", &need!(JDK));
    let recorded = program.folder.ok(&program.words(&["record", "-o", "run.wst"]));
    assert!(
        recorded.err.contains("ends in a deadlock: ") && recorded.err.contains("held by two"),
        "{recorded:?}"
    );
    let told = program.folder.debug(&["run.wst"], &["goto end", "threads"]).out;
    assert!(
        told.contains("one in Transfers.move at Transfers.java:12: blocked on Transfers.RIGHT"),
        "{told}"
    );
    assert!(!told.contains("several threads"), "{told}");
}

#[test]
fn a_time_leads_to_its_step_and_back() {
    let program = Program::new("Ticks", &need!(JDK));
    let mut prompt = program.recorded();
    prompt.send("break Ticks.seen");
    for tick in 0..6 {
        let seen = prompt.go("continue");
        let [before, during] =
            ["before", "during"].map(|name| text(&seen["vars"][name]).trim_matches('"').to_owned());
        // The clock was read on line 11, three steps before this one.
        let arrived = prompt.go(&format!("goto {}", if tick % 2 == 0 { &during[11..23] } else { &during }));
        if tick % 2 == 0 {
            assert_eq!((&arrived["line"], text(&arrived["vars"]["tick"])), (&json!(12), &*tick.to_string()));
        } else {
            assert!(arrived["step"].as_u64() <= seen["step"].as_u64().map(|step| step - 3), "{arrived}");
        }
        // The sleep began between the program's two readings.
        let sleep = seen["step"].as_u64().unwrap() - 4;
        let time = ask(&mut prompt, &format!("time {sleep}"), "time");
        assert!(
            text(&time["earliest"])[..23] <= during[..23] && before[..23] <= text(&time["latest"])[..23],
            "{time}"
        );
        prompt.go(&format!("goto {}", seen["step"]));
    }
    let outside = program.folder.debug(&["run.wst"], &["goto 2001-01-01T12:00"]);
    assert!(outside.status == 1 && outside.err.contains("is outside the recording"), "{outside:?}");
}
