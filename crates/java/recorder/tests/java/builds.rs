//! Commands that start JVMs: build tools, scripts, and the launchers of other languages.

use std::ffi::OsString;
use std::process::Command;
use std::sync::{Arc, Mutex};

use wavestep_engine::{Language, Launch, LaunchError, Recordings, record_to_end, spans};
use wavestep_java_recorder::Java;
use wavestep_model::{Event, Outcome, Stream};
use wavestep_testkit::need;
use wavestep_trace::{Header, Limits, Recorder, Replay, Trace};

use crate::harness::*;
use crate::jdk;

fn command(words: &[&dyn AsRef<std::ffi::OsStr>]) -> Launch {
    Launch { arguments: words.iter().map(OsString::from).collect(), ..Launch::default() }
}

/// Each test's name and outcome, with the line that it failed at.
fn tests(run: &Run) -> Vec<String> {
    let mut replay = Replay::new(run.trace.clone());
    let describe = |span: wavestep_engine::Span| {
        replay.seek(span.focus).unwrap();
        let point = if span.outcome == Some(Outcome::Fail) { source_line(&replay) } else { "" };
        format!("{} {:?} {point}", span.name, span.outcome.unwrap()).trim().into()
    };
    let mut all: Vec<String> = spans(&run.trace).unwrap().into_iter().map(describe).collect();
    all.sort();
    all
}

const OLD_TEST: &str = "OldTest.startsEmpty Fail org.junit.Assert.assertEquals(1, new Ledger().balance);";

#[test]
fn maven_tests_are_spans_beside_mockito_and_jacoco() {
    let _ = [
        need!(MAVEN),
        need!(MAVEN_COMPILER),
        need!(MAVEN_RESOURCES),
        need!(SUREFIRE),
        need!(JUNIT_5),
        need!(MOCKITO),
    ];
    let jacoco = need!(JACOCO);
    let junit_4 = need!(JUNIT_4);
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("my ledger");
    let repository = folder.path().join("repository");
    succeed(Command::new("cp").arg("-r").arg(program("ledger")).arg(&project));
    succeed(Command::new("cp").args(["-rs", "/usr/share/maven-repo"]).arg(&repository));
    succeed(jdk!().tool("jar").arg("xf").arg(jacoco).arg("jacocoagent.jar").current_dir(&project));
    let repository = format!("-Dmaven.repo.local={}", repository.display());
    let quick = "MAVEN_OPTS=-XX:TieredStopAtLevel=1";
    let coverage = "-DargLine=-XX:TieredStopAtLevel=1 -javaagent:jacocoagent.jar";
    let run = record(command(&[
        &"env",
        &quick,
        &"mvn",
        &"--offline",
        &"-B",
        &repository,
        &coverage,
        &"-f",
        &project,
        &"test",
    ]));

    assert_eq!((run.status(), &*run.notices), (1, ""), "{}", run.output(Stream::Stderr));
    let expected = [
        "LedgerTest.checksAllAtOnce Fail () -> assertEquals(1, ledger.balance),",
        "LedgerTest.keepsItAll Fail assertEquals(100, ledger.balance);",
        "LedgerTest.later Skipped",
        "LedgerTest.smallSumsAreFree[1] Pass",
        "LedgerTest.smallSumsAreFree[2] Pass",
        "LedgerTest.usesTheMockedRate Pass",
        OLD_TEST,
        "UnreadyTest Fail Integer.parseInt(\"none\");",
    ];
    assert_eq!(tests(&run), expected);
    assert_eq!(run.output(Stream::Stdout), "mocked\n");
    assert!(
        run.functions().iter().all(|name| name.starts_with("com.acme.") && !name.contains("jacoco")),
        "{:?}",
        run.functions()
    );
    assert_eq!(
        print(&mut run.last_step_in("com.acme.LedgerTest.keepsItAll"), "ledger"),
        "Ledger{balance: 97}"
    );
    assert!(
        std::fs::read(project.join("jacoco.exec"))
            .unwrap()
            .windows(15)
            .any(|name| name == b"com/acme/Ledger")
    );

    let classes =
        std::env::join_paths([project.join("target/classes"), project.join("target/test-classes"), junit_4]);
    assert_eq!(
        tests(&record(jdk!().launch(classes.unwrap(), &["org.junit.runner.JUnitCore", "com.acme.OldTest"]))),
        [OLD_TEST]
    );
}

/// Numbered files in a folder.
struct Files(tempfile::TempDir, Mutex<usize>);

impl Recordings for Files {
    fn open(&self, header: &Header) -> Result<Recorder, LaunchError> {
        let mut count = self.1.lock().unwrap();
        *count += 1;
        let file = std::fs::File::create_new(self.0.path().join(count.to_string())).unwrap();
        Ok(Recorder::create(file, header, Limits::default()).unwrap())
    }
}

/// For each recording that a launch makes, how `Endings` was to end, and with what status it did.
fn recordings(launch: &Launch) -> Vec<(String, i32)> {
    let files = Arc::new(Files(tempfile::tempdir().unwrap(), Mutex::new(0)));
    record_to_end(&mut *Java.start(launch, files.clone()).unwrap(), &launch.interrupt).unwrap();
    let count = *files.1.lock().unwrap();
    let open = |number: usize| Run {
        trace: Trace::open(&files.0.path().join(number.to_string())).unwrap(),
        notices: String::new(),
    };
    (1..=count)
        .map(open)
        .map(|run| (print(&mut run.last_step_in("Endings.main"), "args[0]"), run.status()))
        .collect()
}

#[test]
fn each_jvm_that_runs_the_project_has_its_own_recording() {
    let classes = jdk!().compile(&["-g"], &[program("Endings.java")]);
    if cfg!(unix) {
        let script = r#""$0" -version; "$0" -cp "$1" Endings exit; "$0" -cp "$1" Endings halt; exit 5"#;
        let launch = command(&[
            &"sh",
            &"-c",
            &script,
            &wavestep_java_common::jdk::tool("java").unwrap(),
            &classes.path(),
        ]);
        assert_eq!(recordings(&launch), [("\"exit\"".into(), 5), ("\"halt\"".into(), 8)]);
    }
    let parent = jdk!().launch(classes.path(), &["Endings", "child", classes.path().to_str().unwrap()]);
    assert_eq!(recordings(&parent), [("\"child\"".into(), 0), ("\"halt\"".into(), 8)]);
}

#[test]
fn scala_is_recorded() {
    let scalac = need!(SCALA);
    let classes = tempfile::tempdir().unwrap();
    succeed(
        Command::new(scalac)
            .args(["-J-XX:TieredStopAtLevel=1", "-nobootcp", "-d"])
            .arg(classes.path())
            .arg(program("Sums.scala")),
    );
    let run = record(with_flag(
        command(&[&"scala", &"-nobootcp", &"-cp", &classes.path(), &"Sums"]),
        "source-path",
        program(""),
    ));
    run.assert_succeeded();
    let mut end = run.last_step_in("Sums$.main");
    assert_eq!(source_line(&end), "println(label)");
    assert_eq!(
        ["total", "i", "numbers", "label"].map(|name| print(&mut end, name)),
        ["6", "3", "[1, 2, 3]", "\"six\""]
    );
    assert!(run.functions().iter().all(|name| name.starts_with("Sums")));
}

fn lines_that_ran(run: &Run) -> std::collections::BTreeSet<u32> {
    let mut lines = std::collections::BTreeSet::new();
    run.each_event(|event, replay| {
        if let Event::Step(site) = event {
            lines.insert(replay.catalog()[site].line);
        }
    });
    lines
}

#[test]
fn kotlin_is_recorded() {
    let kotlinc = need!(KOTLIN);
    let folder = tempfile::tempdir().unwrap();
    let jar = folder.path().join("sums.jar");
    succeed(
        Command::new(kotlinc)
            .args(["-J-XX:TieredStopAtLevel=1", "-include-runtime", "-d"])
            .arg(&jar)
            .arg(program("sums.kt")),
    );
    let run = record(with_flag(of_file(jar.clone()), "source-path", program("")));
    run.assert_succeeded();
    let live = record_attached(&crate::jdk!().launch(&jar, &["demo.SumsKt"]));
    assert_eq!(lines_that_ran(&live), lines_that_ran(&run));
    assert!(run.functions().iter().all(|name| name.starts_with("demo.")), "{:?}", run.functions());
    let mut shown = Vec::new();
    run.each_event(|event, replay| {
        // Even inlined code must be on a line of the file.
        if matches!(event, Event::Step(_))
            && step_record(replay).point.line.is_some()
            && source_line(replay) == "println(pair)"
        {
            shown = ["numbers", "total", "pair"].map(|name| print(replay, name)).to_vec();
        }
    });
    assert_eq!(shown, ["[1, 2, 3]", "6", "Pair{left: 6, right: \"ab\"}"]);
}
