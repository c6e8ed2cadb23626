//! Compiles and records programs, and reads their recordings.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use tempfile::TempDir;
use wavestep_engine::{Exit, Language, Launch, Notices, Temporary, adopt_semantics, record_to_end};
use wavestep_expressions::{Expression, Names, Reader, Reads, StepRecord, ThreadDepth};
use wavestep_java_recorder::Java;
use wavestep_jdwp::LiveJava;
use wavestep_model::{Ending, Event, Stream};
use wavestep_trace::{Limits, Replay, Trace};

pub fn in_repository(path: &str) -> PathBuf {
    wavestep_testkit::root().join(path)
}

pub fn program(name: &str) -> PathBuf {
    in_repository("crates/java/recorder/tests/programs").join(name)
}

/// A JDK's folder of programs.
pub struct Jdk(PathBuf);

impl Jdk {
    pub fn with_compiler(javac: &Path) -> Self {
        Self(javac.parent().unwrap().into())
    }

    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.0.join(name))
    }

    pub fn compile(&self, options: &[&str], files: &[PathBuf]) -> TempDir {
        let classes = tempfile::tempdir().unwrap();
        let mut javac = self.tool("javac");
        succeed(
            javac
                .args(["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8"])
                .args(options)
                .arg("-d")
                .arg(classes.path())
                .args(files),
        );
        classes
    }

    /// A launch of `java -cp CLASSES ARGUMENTS`.
    pub fn launch(&self, classes: impl AsRef<OsStr>, arguments: &[&str]) -> Launch {
        let start = [self.0.join("java").into(), "-cp".into(), classes.as_ref().to_owned()];
        Launch {
            arguments: start.into_iter().chain(arguments.iter().map(OsString::from)).collect(),
            ..Launch::default()
        }
    }
}

/// Runs a command, and returns its standard output.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command:?}\n{text}{}", String::from_utf8_lossy(&output.stderr));
    text
}

pub fn of_file(path: PathBuf) -> Launch {
    Launch { program: Some(path), ..Launch::default() }
}

pub fn with_flag(mut launch: Launch, name: &str, value: impl AsRef<OsStr>) -> Launch {
    launch.flags.entry(name.into()).or_default().push(value.as_ref().to_string_lossy().into());
    launch
}

pub struct Run {
    pub trace: Trace,
    /// With the cause, if nothing was recorded.
    pub notices: String,
}

pub fn record(launch: Launch) -> Run {
    record_within(launch, Limits::default())
}

pub fn record_source(name: &str, source: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), source).unwrap();
    record(of_file(folder.path().join(name)))
}

pub fn record_within(launch: Launch, limits: Limits) -> Run {
    record_as(&Java, launch, limits)
}

/// Starts the launch's JVM with its own debugging agent, and records it over that.
pub fn record_attached(launch: &Launch) -> Run {
    let mut java = Command::new(&launch.arguments[0]);
    java.arg("-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0");
    let mut jvm = java.args(&launch.arguments[1..]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(jvm.stdout.take().unwrap()).lines();
    let address = format!("127.0.0.1:{}", lines.next().unwrap().unwrap().rsplit(' ').next().unwrap());
    std::thread::spawn(|| lines.count());
    let run = record_as(&LiveJava, with_flag(Launch::default(), "attach", address), Limits::default());
    assert_eq!(jvm.wait().unwrap().code(), Some(run.status()));
    run
}

/// Records over the JVM's own debugging agent.
pub fn record_live(launch: Launch) -> Run {
    record_as(&LiveJava, with_flag(launch, "live", ""), Limits::default())
}

fn record_as(language: &dyn Language, mut launch: Launch, limits: Limits) -> Run {
    let notices = Arc::new(Mutex::new(String::new()));
    let shown = Arc::clone(&notices);
    launch.notices = Notices::to(move |text| *shown.lock().unwrap() += &format!("{text}\n"));
    let mut target = language.start(&launch, Arc::new(Temporary(limits))).unwrap();
    if let Exit::Unrecorded { cause, .. } = record_to_end(&mut *target, &launch.interrupt).unwrap() {
        launch.notices.show(&cause);
    }
    Run { trace: target.recorder().trace().unwrap(), notices: notices.lock().unwrap().clone() }
}

impl Run {
    /// Has expressions and views mean what they do in Java.
    pub fn with_semantics(&self) -> &Self {
        adopt_semantics(&self.trace, &[Box::new(Java)]);
        self
    }

    pub fn status(&self) -> i32 {
        match self.trace.ending() {
            Some(Ending::Exited { code, .. }) => *code,
            other => panic!("it did not exit: {other:?}"),
        }
    }

    pub fn each_event(&self, mut visit: impl FnMut(Event, &mut Replay)) {
        let mut replay = Replay::new(self.trace.clone());
        while let Some(event) = replay.advance().unwrap() {
            visit(event, &mut replay);
        }
    }

    pub fn output(&self, wanted: Stream) -> String {
        let mut all = String::new();
        self.each_event(|event, _| match event {
            Event::Output(stream, text) if stream == wanted => all += &text,
            _ => {}
        });
        all
    }

    pub fn assert_succeeded(&self) {
        assert_eq!(self.status(), 0, "{}{}", self.notices, self.output(Stream::Stderr));
    }

    /// The functions that have steps, in order of first step.
    pub fn functions(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.each_event(|event, replay| {
            if let Event::Step(_) = event {
                names.extend(Some(function(replay).to_string()).filter(|name| !names.contains(name)));
            }
        });
        names
    }

    /// A cursor at the last step of a function.
    pub fn last_step_in(&self, wanted: &str) -> Replay {
        let mut last = None;
        self.each_event(|event, replay| {
            if matches!(event, Event::Step(_)) && function(replay) == wanted {
                last = Some(replay.moment());
            }
        });
        let mut replay = Replay::new(self.trace.clone());
        replay.seek(last.unwrap_or_else(|| panic!("{wanted} has no step; {}", self.notices))).unwrap();
        replay
    }
}

pub fn function(replay: &Replay) -> &str {
    replay.current_thread().frames.last().map_or("", |frame| &replay.catalog()[frame.function].name)
}

pub fn step_record(replay: &mut Replay) -> StepRecord {
    StepRecord::at(replay, ThreadDepth::innermost(replay), &mut Reads::default()).unwrap()
}

/// The source line of the innermost frame that has one. A stack can overflow before a call's first step.
pub fn source_line(replay: &Replay) -> &str {
    let frame = replay.current_thread().frames.iter().rfind(|frame| frame.site.is_some()).unwrap();
    let catalog = replay.catalog();
    catalog.source_of(frame.function).line(catalog[frame.site.unwrap()].line).expect("the source").trim()
}

/// An expression's value in the innermost frame, as a debugger shows it.
pub fn print(replay: &mut Replay, expression: &str) -> String {
    let names = Names::new(replay.catalog());
    let reads = &mut Reads::default();
    let mut parsed = Expression::parse(expression, &names, replay).unwrap();
    let found = parsed.evaluate(replay, ThreadDepth::innermost(replay), reads).unwrap();
    Reader::new(replay, reads).format(&found.value).unwrap()
}

/// The JDK that a tool of the test kit is, or else the machine's own. Without it, the test returns.
#[macro_export]
macro_rules! jdk {
    () => {
        $crate::jdk!(JDK)
    };
    ($tool:ident) => {
        $crate::harness::Jdk::with_compiler(&wavestep_testkit::need!($tool))
    };
}

/// Makes a test of a function for each JDK. The machine's own counts as 17.
#[macro_export]
macro_rules! on_jdks {
    ($check:ident: $($name:ident = $release:tt),*) => {
        mod $check {$(
            #[test]
            fn $name() {
                super::$check(&$crate::on_jdks!($release), $release);
            }
        )*}
    };
    (8) => { $crate::jdk!(JDK_8) };
    (17) => { $crate::jdk!() };
    (25) => { $crate::jdk!(JDK_25) };
}
