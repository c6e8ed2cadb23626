//! Tests under JUnit and TestNG: their spans, what their assertions compared, and the commands that open them.
//!
//! In the programs, a line at which a test fails has a comment: `// TEST`, or `// TEST: EXPECTED <> ACTUAL`.
#![cfg(unix)]

use std::path::Path;

use serde_json::Value;
use wavestep_testkit::need;

use crate::support::{BINARY, Folder, Ran};

fn class_path(jars: &[&str]) -> String {
    jars.iter().map(|jar| format!("/usr/share/java/{jar}.jar:")).collect::<String>() + "."
}

fn compiled(files: &[&str], class_path: &str) -> Folder {
    let folder = Folder::with("empty", "");
    files.iter().for_each(|file| folder.copy_in(&format!("tests/programs/frameworks/{file}")));
    let arguments = [&["-J-XX:TieredStopAtLevel=1", "-g", "-proc:none", "-cp", class_path], files].concat();
    let ran = Ran::of(&mut folder.program("javac", &arguments));
    assert_eq!(ran.status, 0, "{ran:?}");
    folder
}

/// The recording's name needs quoting too.
fn record(folder: &Folder, class_path: &str, arguments: &[&str]) -> Ran {
    let java = ["record", "-o", "my run.wst", "--", "java", "-XX:TieredStopAtLevel=1", "-cp", class_path];
    let ran = folder.run(&[&java, arguments].concat());
    assert!(!ran.err.contains("is left as it is"), "{}", ran.err);
    ran
}

/// Pastes each command of the closing message into a shell, and gives what the debugger says as it opens.
fn opened(folder: &Folder, recorded: &Ran) -> Vec<Vec<Value>> {
    let path =
        format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let open = |command: &str| {
        let ran =
            Ran::of(folder.program("sh", &["-c", &format!("{command} --batch --json")]).env("PATH", &path));
        assert_eq!(ran.status, 0, "{command}: {ran:?}");
        ran.json()
    };
    recorded.err.lines().filter(|line| line.starts_with("  wavestep debug ")).map(open).collect()
}

/// A failure as `FILE:LINE COMMENT`.
fn described(events: &[Value]) -> String {
    let stop = events.last().unwrap();
    let notice = events[0]["text"].as_str().unwrap();
    let test = notice.strip_prefix("test ").unwrap().split(" failed ").next().unwrap();
    let mut text = format!("{}:{} {test}", stop["file"].as_str().unwrap(), stop["line"]);
    if let Some(mismatch) = stop.get("mismatch") {
        let value = |key: &str| mismatch[key]["text"].as_str().unwrap();
        text += &format!(": {} <> {}", value("expected"), value("actual"));
    }
    text
}

/// Checks the failures against the comments, and returns how many there are.
#[track_caller]
fn check(folder: &Folder, files: &[&str], recorded: &Ran) -> usize {
    let mut marked = Vec::new();
    for file in files {
        for (number, line) in (1..).zip(folder.read(file).lines()) {
            marked.extend(line.split_once(" // ").map(|(_, comment)| format!("{file}:{number} {comment}")));
        }
    }
    let mut found: Vec<String> = opened(folder, recorded).iter().map(|events| described(events)).collect();
    marked.sort();
    found.sort();
    assert_eq!(found.join("\n"), marked.join("\n"), "{}", recorded.err);
    found.len()
}

fn having(folder: &Folder, outcome: &str) -> Vec<String> {
    let info = folder.ok(&["info", "--json", "my run.wst"]).json().remove(0);
    let tests = info["tests"].as_array().unwrap().iter().filter(|test| test["outcome"] == outcome);
    let mut names: Vec<String> = tests.map(|test| test["name"].as_str().unwrap().into()).collect();
    names.sort();
    names
}

#[test]
fn junit_3_tests_are_spans_once_under_either_runner() {
    let _ = [need!(JDK), need!(JUNIT_3), need!(JUNIT_4)];
    let old = class_path(&["junit-3.8.2"]);
    let folder = compiled(&["Three.java"], &old);
    for (path, runner) in
        [(old, "junit.textui.TestRunner"), (class_path(&["junit4"]), "org.junit.runner.JUnitCore")]
    {
        let recorded = record(&folder, &path, &[runner, "Three"]);
        assert_eq!(check(&folder, &["Three.java"], &recorded), 3);
        assert!(recorded.err.contains("3 of 4 tests failed"), "{}", recorded.err);
    }
}

#[test]
fn junit_4_failures_open_with_what_each_library_compared() {
    let _ = [need!(JDK), need!(JUNIT_4), need!(ASSERTJ), need!(TRUTH)];
    let path = class_path(&["junit4", "hamcrest", "assertj-core", "byte-buddy", "truth", "guava"]);
    let folder = compiled(&["Four.java"], &path);
    let recorded = record(&folder, &path, &["org.junit.runner.JUnitCore", "Four", "Four$Expecting"]);
    let failures = check(&folder, &["Four.java"], &recorded);
    // JUnit counts both errors that one test collects.
    assert!(recorded.out.contains(&format!("Failures: {}", failures + 1)), "{}", recorded.out);
    assert_eq!(having(&folder, "pass"), ["Four.passes"]);

    let stop = folder.debug(&["my run.wst", "--test", "greets"], &[]).out;
    assert!(stop.contains("expected:<H[ello] Ann> but was:<H[i] Ann>"), "{stop}");
    assert!(stop.contains("  expected: \"Hello Ann\"\n    actual: \"Hi Ann\"\n"), "{stop}");
    let outside = folder.debug(&["my run.wst", "--test", "neverThrows"], &[]).err;
    assert!(outside.contains("Expected exception: java.lang.IllegalStateException"), "{outside}");

    let rows = record(&folder, &path, &["org.junit.runner.JUnitCore", "Four$Rows"]);
    let stops: Vec<Value> = opened(&folder, &rows).into_iter().flat_map(|mut events| events.pop()).collect();
    let actual: Vec<&Value> = stops.iter().map(|stop| &stop["mismatch"]["actual"]["text"]).collect();
    assert_eq!(actual, ["\"it's $(touch made) `x` !\"", "\"two\\nlines\"", "\"twice\"", "\"twice\""]);
    assert_ne!(stops[2]["step"], stops[3]["step"]);
    assert!(!folder.path("made").exists());
}

#[test]
fn junit_5_failures_of_every_kind_of_test_open_at_their_assertions() {
    let _ = [need!(JDK), need!(JUNIT_5)];
    let path = class_path(&[
        "junit-jupiter-api",
        "junit-jupiter-engine",
        "junit-jupiter-params",
        "junit-platform-console",
        "junit-platform-commons",
        "junit-platform-engine",
        "junit-platform-launcher",
        "junit-platform-reporting",
        "opentest4j",
        "opentest4j-reporting-events",
        "opentest4j-reporting-schema",
        "apiguardian-api",
        "picocli",
    ]);
    let folder = compiled(&["Five.java"], &path);
    let parallel = "junit.jupiter.execution.parallel";
    let settings = format!(
        "{parallel}.enabled=true\n{parallel}.config.strategy=fixed\n{parallel}.config.fixed.parallelism=4"
    );
    folder.write("junit-platform.properties", settings);
    let recorded = record(&folder, &path, &["org.junit.platform.console.ConsoleLauncher", "-c", "Five"]);
    let failures = check(&folder, &["Five.java"], &recorded);
    assert!(recorded.out.contains(&format!(" {failures} tests failed")), "{}", recorded.out);
    let stop = folder.debug(&["my run.wst", "--json", "--test", "middle"], &[]).json().pop().unwrap();
    assert_eq!(stop["function"], "Five$Together.middle");
}

#[test]
fn testng_tests_are_spans_with_its_own_outcomes() {
    let _ = [need!(JDK), need!(TESTNG)];
    let path = class_path(&["testng", "jcommander"]);
    let files = ["Ng.java", "Unready.java"];
    let folder = compiled(&files, &path);
    let recorded = record(
        &folder,
        &path,
        &["org.testng.TestNG", "-usedefaultlisteners", "false", "-testclass", "Ng,Unready"],
    );
    let failures = check(&folder, &files, &recorded);
    assert!(recorded.out.contains(&format!("Failures: {}, Skips: 3", failures - 1)), "{}", recorded.out);
    assert!(recorded.out.contains("Configuration Failures: 1"), "{}", recorded.out);
    assert_eq!(having(&folder, "pass"), ["Ng.even[1]", "Ng.even[3]", "Ng.throwsAsExpected"]);
    assert_eq!(having(&folder, "skipped"), ["Ng.depends", "Ng.skips", "Unready.works"]);
}

#[test]
fn the_named_file_has_the_failed_tests_and_build_scripts_are_left_out() {
    let _ = [need!(JDK), need!(JUNIT_3)];
    let path = class_path(&["junit-3.8.2"]);
    let folder = compiled(&["Three.java"], &path);
    // A JVM is Gradle's by its main class. This one runs a class from a folder, as Gradle does a script.
    let main = "public static void main(String[] arguments)";
    folder.write("Steps.java", format!("public class Steps {{ {main} {{ int made = 1; }} }}"));
    let daemon = format!("package org.gradle.launcher; class Daemon {{ {main} {{ int script = 1; }} }}");
    folder.write("Daemon.java", daemon);
    assert_eq!(
        Ran::of(&mut folder.program("javac", &["-g", "-d", ".", "Steps.java", "Daemon.java"])).status,
        0
    );
    let build =
        format!("java org.gradle.launcher.Daemon; java Steps; java -cp {path} junit.textui.TestRunner Three");
    let recorded = folder.run(&["record", "-o", "b.wst", "-o", "b.csv", "--", "sh", "-c", &build]);
    assert_eq!(check(&folder, &["Three.java"], &recorded), 3);
    let sources = |file| folder.ok(&["info", "--json", file]).json()[0]["sources"].to_string();
    assert_eq!([sources("b.wst"), sources("b-2.wst")], ["[\"Three.java\"]", "[\"Steps.java\"]"]);
    assert!(folder.read("b.csv").contains("Three.test") && !folder.path("b-3.wst").exists());

    // The next run replaces the companion, and leaves a copy of the named file alone.
    std::fs::copy(folder.path("b.wst"), folder.path("b-7.wst")).unwrap();
    folder.ok(&["record", "-o", "b.wst", "--", "java", "Steps"]);
    let recordings: Vec<String> = folder.names().into_iter().filter(|name| name.ends_with(".wst")).collect();
    assert_eq!(recordings, ["b-7.wst", "b.wst"]);
}

#[test]
fn an_apex_assertion_shows_what_it_compared() {
    let test = "@IsTest class T { @IsTest static void sums() {\nAssert.areEqual(new List<Integer>{1}, new List<Integer>{2});\n}\n\
                @IsTest static void divides() {\nInteger zero = 0;\nzero = 1 / zero;\n} }";
    let folder = Folder::with("T.cls", test);
    let compared = "  expected: [1]\n    actual: [2]\n";
    let live = folder.debug(&["T.cls", "--test", "sums"], &["continue"]).out;
    assert!(live.contains(compared), "{live}");
    let recorded = folder.run(&["record", "T.cls", "--test", "sums"]).err;
    assert!(recorded.contains("wavestep debug T.wst --test T.sums"), "{recorded}");
    assert!(folder.debug(&["T.wst"], &[]).out.contains(compared));
    assert_eq!(
        folder.ok(&["info", "--json", "T.wst"]).json()[0]["tests"][0]["mismatch"]["actual"]["text"],
        "[2]"
    );

    let typed =
        folder.debug(&["T.cls", "--test", "divides"], &["print Assert.areEqual(1, 2)", "continue"]).out;
    assert!(typed.contains("Divide by 0") && !typed.contains("expected:"), "{typed}");
}
