//! Types a page's commands, as its reader would.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Folder, Ran, Started, blocks, logged, observe_once, wait_until};

/// These build wavestep or its parsers, or need another program's window or another machine.
const NOT_RUN: &[&str] = &["cargo ", "npm ", "antlr4-rust-gen ", "code ", "ssh "];

/// The commands that are meant to end with another status than 0.
const STATUSES: &[(&str, i32)] = &[("wavestep diff ", 1), ("-- mvn test", 1), ("--max-steps ", 3)];

const JVM: &str = "localhost:5005";
const PROMPT: &str = "(wavestep) ";

pub struct Shell {
    /// What a line with `&` started.
    background: Option<Started>,
    pub folder: Folder,
    /// Each `cd` and `export` so far.
    prelude: String,
    typed: BTreeSet<String>,
    /// What stands in a page for an address that differs from run to run.
    addresses: Vec<(&'static str, String)>,
}

impl Shell {
    pub fn new() -> Self {
        let folder = Folder::with("typed", "");
        ["examples", "tests/programs/manual/."].into_iter().for_each(|path| folder.copy_in(path));
        let stand_ins = folder.path("bin");
        let own = Path::new(BINARY).parent().unwrap();
        let prelude = format!(
            "set -e -o pipefail; export PATH='{}:{}':\"$PATH\"\n",
            stand_ins.display(),
            own.display()
        );
        let addresses = vec![
            ("address=5005", "address=127.0.0.1:0".into()),
            ("--port 8000", "--port 0".into()),
            ("dart run --observe ", "dart --suppress-analytics run --observe=0/127.0.0.1 ".into()),
        ];
        Self { background: None, folder, prelude, typed: BTreeSet::new(), addresses }
    }

    pub fn follow(&mut self, page: &str) {
        let prelude = self.prelude.clone();
        for block in blocks(page, "sh") {
            let lines = block.lines().map(|line| line.split(" # ").next().unwrap().trim());
            for line in lines.filter(|line| !line.is_empty() && is_run(line)) {
                if self.typed.insert(line.into()) || is_setting(line) {
                    self.run(line);
                }
            }
            self.prelude = prelude.clone();
        }
        for transcript in blocks(page, "console") {
            for part in format!("\n{transcript}").split("\n$ ").skip(1).filter(|part| is_run(part)) {
                self.compare(part);
            }
        }
    }

    pub fn has_run(&self, line: &str) -> bool {
        self.typed.contains(line)
    }

    fn bash(&self, line: &str) -> Command {
        let line =
            self.addresses.iter().fold(line.to_owned(), |line, (written, real)| line.replace(written, real));
        let mut bash = self.folder.program("bash", &["-c", &format!("{}{line}", self.prelude)]);
        bash.env("XDG_STATE_HOME", self.folder.path("state"));
        bash
    }

    /// The JVM in the background picks a new port for each debugger, and says which.
    fn follow_jvm(&mut self) {
        let debuggers = self.addresses.iter().filter(|(written, _)| *written == JVM).count();
        let port = || {
            let log = self.folder.read("log");
            Some(log.split("at address: ").nth(debuggers + 1)?.split_once('\n')?.0.trim().to_owned())
        };
        wait_until(|| port().is_some());
        self.addresses.insert(0, (JVM, format!("127.0.0.1:{}", port().unwrap())));
    }

    pub fn run(&mut self, line: &str) {
        if line.contains(JVM) {
            self.follow_jvm();
        }
        if is_setting(line) {
            self.prelude += &format!("{line}\n");
        } else if let Some(line) = line.strip_suffix(" &") {
            self.background =
                Some(Started::of(logged(&mut self.bash(&format!("exec {line}")), &self.folder, "log")));
            wait_until(|| self.folder.read("log").contains('\n'));
            let url = self
                .folder
                .read("log")
                .split_whitespace()
                .find(|word| word.starts_with("http"))
                .map(String::from);
            self.addresses.extend(url.map(|url| ("http://127.0.0.1:8181/TOKEN=/", url)));
        } else if line.starts_with("wavestep observe ") {
            observe_once(&mut self.bash(&format!("exec {line}")))
                .unwrap_or_else(|ran| panic!("{line}\n{ran:?}"));
        } else {
            let ran = Ran::of(&mut self.bash(line));
            assert_eq!(ran.status, status_of(line), "{line}\n{}\n{}", ran.out, ran.err);
        }
    }

    /// A command, and all that follows it on the screen. What follows a prompt is typed into the debugger.
    fn compare(&mut self, transcript: &str) {
        let (line, screen) = transcript.split_once('\n').unwrap_or((transcript, ""));
        let (typed, shown): (Vec<&str>, Vec<&str>) =
            screen.lines().partition(|line| line.starts_with(PROMPT));
        self.folder.write(
            "typed",
            typed.iter().map(|line| format!("{}\n", &line[PROMPT.len()..])).collect::<String>(),
        );
        let ran = Ran::of(&mut self.bash(&format!("exec 2>&1 <typed; {line}")));
        let printed: Vec<&str> = ran.out.lines().map(str::trim_end).collect();
        let lines_fit = shown.iter().zip(&printed).all(|(shown, printed)| fits(shown, printed));
        assert!(lines_fit && shown.len() == printed.len(), "`{line}` now shows\n{}", ran.out);
        self.typed.insert(line.into());
    }
}

/// Whether a transcript's line matches a printed one. A `…` stands for any text, such as a time or a size.
fn fits(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == printed };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    (0..=printed.len()).filter_map(|skipped| printed.get(skipped..)).any(|tail| fits(rest, tail))
}

fn is_run(line: &str) -> bool {
    !NOT_RUN.iter().any(|start| line.starts_with(start))
}

fn is_setting(line: &str) -> bool {
    line.starts_with("cd ") || line.starts_with("export ")
}

fn status_of(line: &str) -> i32 {
    STATUSES.iter().find(|(part, _)| line.contains(part)).map_or(0, |&(_, status)| status)
}
