//! However a JVM is started, and wherever, it behaves as it does alone or wavestep names the true cause.
#![cfg(unix)]

use std::process::Command;

use wavestep_testkit::need;

use crate::support::{BINARY, Folder, Ran};

fn compiled(name: &str) -> Folder {
    let folder = Folder::with_effects(name);
    folder.javac(name);
    folder
}

/// The command's whole output is this, but for wavestep's own notes.
#[track_caller]
fn assert_recorded(command: &mut Command, expected: &str) {
    let ran = Ran::of(command);
    let is_quiet = ran.err.lines().all(|line| line.starts_with("note: recorded"));
    assert!(
        ran.status == 0 && ran.out == expected && is_quiet && !ran.err.is_empty(),
        "{command:?}\n{ran:?}"
    );
}

#[test]
fn a_scripts_jvms_keep_their_depth_and_announce_nothing() {
    let folder = compiled("Deep.java");
    folder.copy_in("tests/programs/effects/Child.java");
    folder.javac("Child.java");
    for javac in [need!(JDK), need!(JDK_8), need!(JDK_25)] {
        let bin = javac.parent().unwrap();
        let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
        let record = |script: &str| {
            let mut command = folder.command(&["record", "--", "sh", "-c", script]);
            command.env("PATH", &path).env_remove("JAVA_TOOL_OPTIONS");
            command
        };
        assert_recorded(&mut record("java -Xint Deep 9000 2>&1"), "9001\n9001\n");
        assert_recorded(&mut record("java -Xint -cp . -Xss1m Deep 9000"), "9001\n9001\n");
        assert_recorded(&mut record("java Child"), "0\n0\n0\n");
        assert_recorded(&mut record(&format!("{}/java Child", bin.display())), "0\n0\n0\n");
    }
    let by_path = format!("{} -Xint Deep 9000", need!(JDK).with_file_name("java").display());
    assert_recorded(&mut folder.command(&["record", "--", "sh", "-c", &by_path]), "9001\n9001\n");
    assert_recorded(
        &mut folder.command(&["record", "--", "java", "-Xint", "-Xss1m", "Deep", "9000"]),
        "9001\n9001\n",
    );
}

#[test]
fn a_deep_test_passes_under_maven() {
    let _ = (need!(MAVEN), need!(SUREFIRE), need!(JUNIT_5), need!(MAVEN_COMPILER), need!(MAVEN_RESOURCES));
    let test = "public class DeepTest { @org.junit.Test public void deep() { org.junit.Assert.assertEquals(9001, Deep.depth(9000)); } }";
    let folder = Folder::with("src/test/java/DeepTest.java", test);
    folder.write("src/main/java/Deep.java", crate::support::checked_in("tests/programs/effects/Deep.java"));
    folder.copy_in("crates/java/recorder/tests/programs/ledger/pom.xml");
    let repository = format!("-Dmaven.repo.local={}", folder.path("repository").display());
    Ran::of(&mut folder.program("cp", &["-rs", "/usr/share/maven-repo", "repository"]));
    let ran = folder.ok(&["record", "--", "mvn", "-o", "-q", &repository, "-DargLine=-Xint -Xss1m", "test"]);
    assert!(!(ran.out + &ran.err).contains("Picked up"));
    assert_eq!(folder.ok(&["info", "mvn.wst", "--json"]).json()[0]["tests"][0]["outcome"], "pass");
}

#[test]
fn class_data_sharing_changes_no_output() {
    let folder = compiled("Deep.java");
    Ran::of(&mut folder.program("jar", &["cf", "d.jar", "Deep.class"]));
    for javac in [need!(JDK), need!(JDK_25)] {
        let java = javac.with_file_name("java").display().to_string();
        let made = Ran::of(
            &mut folder.program(&java, &["-XX:ArchiveClassesAtExit=a.jsa", "-cp", "d.jar", "Deep", "1"]),
        );
        assert_eq!(made.status, 0, "{made:?}");
        folder.write("options", "-XX:SharedArchiveFile=a.jsa");
        let cases = [
            "-XX:SharedArchiveFile=a.jsa",
            "-XX:SharedArchiveFile=a.jsa -Xshare:on",
            "-XX:ArchiveClassesAtExit=b.jsa",
            "-XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=c.jsa",
            "@options",
        ];
        for options in cases {
            let mut command = folder.command(&["record", "--", &java]);
            assert_recorded(command.args(options.split(' ')).args(["-cp", "d.jar", "Deep", "1"]), "2\n2\n");
        }
        let script = format!(
            "java -XX:SharedArchiveFile=a.jsa -cp d.jar Deep 1; {java} -XX:SharedArchiveFile=a.jsa -cp d.jar Deep 1"
        );
        assert_recorded(&mut folder.command(&["record", "--", "sh", "-c", &script]), "2\n2\n2\n2\n");
    }
}

#[test]
fn odd_folders_and_a_cut_cache_are_no_obstacle() {
    need!(JDK);
    let folder = compiled("Deep.java");
    let record = |home: &str, temporary: &str, run: &[&str]| {
        [home, temporary].iter().for_each(|name| std::fs::create_dir_all(folder.path(name)).unwrap());
        let mut command = folder.command(&[&["record"], run].concat());
        command.env("HOME", folder.path(home)).env_remove("XDG_CACHE_HOME");
        assert_recorded(command.env("TMPDIR", folder.path(temporary)).env("LC_ALL", "C"), "2\n2\n");
    };
    record("a=b", "q\"q", &["--", "sh", "-c", "java Deep 1"]);
    record("a=b", "临时", &["Deep.java", "--", "1"]);
    record("a=b", "with space", &["--", "sh", "-c", "java Deep 1"]);
    std::fs::rename(folder.path("a=b"), folder.path("home")).unwrap();
    let cache = walkdir::WalkDir::new(folder.path("home")).into_iter().flatten();
    let jar = cache
        .map(walkdir::DirEntry::into_path)
        .find(|path| path.extension() == Some("jar".as_ref()))
        .unwrap();
    let whole = std::fs::read(&jar).unwrap();
    std::fs::write(&jar, &whole[..whole.len() / 2]).unwrap();
    record("home", "tmp", &["--", "java", "Deep", "1"]);
    assert_eq!(std::fs::metadata(&jar).unwrap().len(), whole.len() as u64);
}

#[test]
fn when_nothing_is_recorded_the_true_cause_is_named() {
    need!(JDK);
    let folder = compiled("Deep.java");
    folder.write("Main.JAVA", "class Main { public static void main(String[] args) { } }");
    folder.write("bin/dart", "#!/bin/sh\n");
    Ran::of(&mut folder.program("chmod", &["+x", "bin/dart"]));
    assert_eq!(
        Ran::of(&mut folder.program("jlink", &["--add-modules", "java.base", "--output", "image"])).status,
        0
    );
    let cases = [
        ("-- image/bin/java Deep 1", "no java.instrument module"),
        ("-- java -Xwrong Deep 1", "before it had started"),
        ("-- java NoSuchClass", "ended with status 1"),
        ("-- bin/dart x.dart", "name the Dart file itself"),
        ("-- true", "started no JVM"),
        ("--include Other -- java Deep 1", "fits --include Other"),
        ("--start-at Deep.other -- java Deep 1", "called Deep.other"),
        ("Main.JAVA", "in lower case"),
    ];
    for (run, cause) in cases {
        for command in ["record", "show", "debug --batch", "observe --no-open"] {
            let ran = folder.run(&format!("{command} {run}").split(' ').collect::<Vec<_>>());
            assert!(ran.status != 0 && ran.err.contains(cause), "{command} {run}\n{ran:?}");
        }
    }
    for (run, cause) in [("NoSuchClass", "ended with status 1"), ("Deep 1", "--include Other leaves out")] {
        let ran = folder
            .run(&format!("record --live --include Other -- java {run}").split(' ').collect::<Vec<_>>());
        assert!(ran.status != 0 && ran.err.contains(cause), "{ran:?}");
    }
    assert!(!folder.names().iter().any(|name| name.ends_with(".wst")));
}

#[test]
fn a_temporary_folder_with_no_room_is_a_plain_error() {
    need!(JDK);
    let folder = compiled("Deep.java");
    std::fs::create_dir(folder.path("tmp")).unwrap();
    let mut cases = vec![(vec!["sh"], "ulimit -f 2000", "File too large")];
    // Where the system lets a test have a file system of its own.
    if folder
        .program("unshare", &["-rm", "mount", "-t", "tmpfs", "none", "tmp"])
        .output()
        .is_ok_and(|ran| ran.status.success())
    {
        cases.push((vec!["unshare", "-rm", "sh"], "mount -t tmpfs -o size=2m none tmp", "No space left"));
    }
    for (shell, setup, cause) in cases {
        let script = format!("{setup} && exec \"$0\" record -- java Deep 1");
        let mut command = folder.program(shell[0], &[&shell[1..], &["-c", &script, BINARY]].concat());
        // The output ends only once the JVM has.
        let ran = Ran::of(command.env("TMPDIR", folder.path("tmp")));
        let is_plain = ran.err.contains("cannot write to the temporary folder") && ran.err.contains(cause);
        assert!(ran.status == 2 && is_plain && ran.out.is_empty(), "{ran:?}");
    }
}

#[test]
fn output_and_sources_are_read_in_their_charset() {
    need!(JDK);
    let cases = [("MS949", "똠방"), ("cp850", "Øre"), ("cp437", "¥½"), ("MS932", "日本")];
    let folder = Folder::with(
        "Says.java",
        format!(
            "class Says {{ static String[] ALL = {{{}}};\npublic static void main(String[] a) {{ System.out.println(ALL[a.length]); }} }}",
            cases.map(|(_, text)| format!("{text:?}")).join(", ")
        ),
    );
    folder.javac("Says.java");
    for (count, (charset, text)) in cases.into_iter().enumerate() {
        let properties = ["file.encoding", "stdout.encoding"].map(|name| format!("-D{name}={charset}"));
        let java = [&["--", "java", &properties[0], &properties[1], "Says"], &["x"; 3][..count]].concat();
        for live in [&[][..], &["--live"]] {
            let ran = folder.debug(&[live, &java].concat(), &["continue"]);
            assert!(ran.out.lines().any(|line| line == text), "{charset} {live:?}\n{ran:?}");
        }
    }

    folder.write(
        "src/Old.java",
        b"class Old { public static void main(String[] a) { String s = \"\x9dre\"; } }",
    );
    Ran::of(&mut folder.program("javac", &["-g", "-encoding", "cp850", "-d", "out", "src/Old.java"]));
    Ran::of(&mut folder.program("jar", &["cfe", "old.jar", "Old", "-C", "out", ".", "-C", "src", "."]));
    assert!(folder.debug(&["old.jar", "--encoding", "cp850"], &[]).out.contains("\"Øre\""));
}
