//! What users name, and the flags that choose what is recorded.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wavestep_engine::{Language, Launch, LaunchError, Temporary};
use wavestep_java_recorder::Java;
use wavestep_model::{Step, Stream};
use wavestep_trace::Replay;

use crate::harness::*;
use crate::{jdk, on_jdks};

const MAIN: &str = "com.acme.Main.main";
const ALL: [&str; 4] =
    [MAIN, "com.acme.model.Stock.<init>", "com.acme.util.Restock.fill", "com.acme.model.Stock.sell"];

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

#[test]
fn a_source_file_brings_its_packages_and_leaves_nothing() {
    jdk!();
    let before = files_in(&program("shop"));
    let run = record(Launch { arguments: vec!["one".into()], ..of_file(program("shop/com/acme/Main.java")) });
    assert_eq!((run.output(Stream::Stdout).trim(), &*run.notices), ("8 [opened] 1", ""));
    assert_eq!(run.functions(), ALL);
    assert_eq!(source_line(&run.last_step_in(ALL[2])), "}");
    assert_eq!(files_in(&program("shop")), before);
}

#[test]
fn sources_are_read_as_they_were_saved_and_faults_are_named() {
    jdk!();
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        of_file(folder.path().join(name))
    };
    let utf16 =
        "\u{feff}class Word {\r\nstatic String text = \"世界\"; }".encode_utf16().flat_map(u16::to_le_bytes);
    write("Word.java", &utf16.collect::<Vec<_>>());
    let latin = write(
        "Latin.java",
        b"class Latin { public static void main(String[] a) {\nString s = \"\xe9\" + Word.text;\n} }",
    );
    let refusal = |launch: &Launch| Java.start(launch, Arc::new(Temporary::default())).err().unwrap();
    assert!(refusal(&latin).to_string().contains("--encoding"));
    let run = record(Launch { encoding: Some("latin1".into()), ..latin });
    assert_eq!(print(&mut run.last_step_in("Latin.main"), "s"), "\"é世界\"");

    let broken = refusal(&write("Broken.java", b"\xef\xbb\xbfclass Broken { int x = y; }"));
    let place = format!("{}:1", folder.path().join("Broken.java").display());
    assert!(
        matches!(&broken, LaunchError::Rejected(text) if text.starts_with(&place) && text.contains("symbol")),
        "{broken}"
    );
    write("Lists.java", b"public class Lists {}\nfinal class Node<T> { int size = Limit.MOST; }");
    write("Limits.java", b"interface Limit { int MOST = 4; }");
    let user = write(
        "User.java",
        b"class User { public static void main(String[] a) { System.out.print(new Node<>().size); } }",
    );
    assert_eq!(record(user).output(Stream::Stdout), "4", "classes in files of other names");
    assert!(refusal(&write("Idle.java", b"class Idle {}")).to_string().contains("has no main method"));
    assert!(refusal(&write("text.jar", b"words")).to_string().contains("is not a jar"));
}

#[test]
fn flags_choose_the_classes_and_the_start() {
    let jdk = jdk!();
    let classes = jdk.compile(&["-g"], &files_in(&program("shop")));
    let shop = || with_flag(jdk.launch(classes.path(), &["com.acme.Main"]), "source-path", program("shop"));

    let narrowed = record(with_flag(with_flag(shop(), "include", "com.acme.m*"), "exclude", "*.Main"));
    assert_eq!(narrowed.functions(), [ALL[1], ALL[3]]);
    assert_eq!(print(&mut narrowed.last_step_in(ALL[3]), "left"), "8", "what an unrecorded class wrote");

    let late = record(with_flag(shop(), "start-at", "Stock.sell"));
    assert_eq!(late.functions(), [ALL[3], MAIN]);
    let mut replay = Replay::new(late.trace.clone());
    replay.seek_step(Step(0)).unwrap();
    assert_eq!((replay.current_thread().frames.len(), print(&mut replay, "count")), (2, "10".into()));
    let mut end = late.last_step_in(MAIN);
    assert_eq!(
        ["log", "opened", "stock"].map(|name| print(&mut end, name)),
        ["[\"opened\"]", "9", "Stock{count: 8}"]
    );
    assert!(record(with_flag(shop(), "start-at", "Stock.buy")).notices.contains("Stock.buy"));

    // The program is a jar, and the rest of it a library in another.
    let jar = |name: &str, parts: &[&str]| {
        succeed(jdk.tool("jar").args(["cfe", name, "com.acme.Main"]).args(parts).current_dir(classes.path()));
        classes.path().join(name)
    };
    let app = jar("app.jar", &["com/acme/Main.class"]);
    let library = jar("library.jar", &["com/acme/model", "com/acme/util"]);
    let packed = || with_flag(of_file(app.clone()), "class-path", &library);
    let own = record(packed());
    assert_eq!(own.functions(), [MAIN]);
    assert_eq!(print(&mut own.last_step_in(MAIN), "stock"), "Stock{count: 8}");
    assert_eq!(record(with_flag(packed(), "include", "com.acme.*")).functions(), ALL);
}

#[test]
fn classes_without_debug_information_record_with_a_hint() {
    let jdk = jdk!();
    for options in [&[][..], &["-g:none"]] {
        let classes = jdk.compile(options, &files_in(&program("shop")));
        let run = record(jdk.launch(classes.path(), &["com.acme.Main"]));
        assert_eq!(
            (run.functions(), run.notices.matches("javac -g").count()),
            (ALL.map(String::from).to_vec(), 1)
        );
        assert_eq!(print(&mut run.last_step_in(ALL[3]), "arg0"), "2");
    }
}

on_jdks!(a_jdk_class_is_stepped_into_with_its_source: jdk_8 = 8, jdk_17 = 17, jdk_25 = 25);

fn a_jdk_class_is_stepped_into_with_its_source(jdk: &Jdk, release: u32) {
    let classes = jdk.compile(&["-g"], &files_in(&program("shop")));
    let run = record(Launch {
        step_into: vec!["java.util.ArrayList".into()],
        ..jdk.launch(classes.path(), &["com.acme.Main"])
    });
    assert_eq!(run.output(Stream::Stdout).trim(), "8 [opened] 0");
    // Loading Stock uses lists too, but not for the program.
    assert_eq!(run.functions()[..3], [MAIN, ALL[1], "java.util.ArrayList.<init>"]);
    assert_eq!(print(&mut run.last_step_in(MAIN), "log"), "[\"opened\"]");
    let everywhere =
        record(Launch { step_into: vec!["java.*".into()], ..jdk.launch(classes.path(), &["com.acme.Main"]) });
    assert_eq!(everywhere.output(Stream::Stdout).trim(), "8 [opened] 0");
    assert!(everywhere.functions().contains(&"java.io.PrintStream.println".into()));
    // Debian ships its JDK's sources apart.
    if release != 17 || !run.notices.contains("src.zip") {
        assert_eq!(source_line(&run.last_step_in("java.util.ArrayList.add")), "return true;");
    }
}

/// The program plays an agent that is slow to open the file that it has made. Were the file removed meanwhile,
/// that agent would make another, and count as a second JVM.
#[test]
fn a_channel_is_left_alone_until_its_agent_has_opened_it() {
    wavestep_testkit::need!(JDK);
    let source = r#"
        public class Slow {
            public static void main(String[] arguments) throws Exception {
                for (String option : java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments()) {
                    if (!option.startsWith("-javaagent:")) continue;
                    java.io.File file = new java.io.File(option.split("=", 2)[1], "0.ring");
                    file.createNewFile();
                    Thread.sleep(500);
                    System.out.print(file.exists() + " " + file.length());
                }
            }
        }"#;
    assert_eq!(record_source("Slow.java", source).output(Stream::Stdout), "true 0");
}
