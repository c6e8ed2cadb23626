//! A program that wavestep ends shuts down as it would alone, and wavestep itself ends on a signal.
#![cfg(unix)]

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use wavestep_testkit::need;

use crate::support::{Folder, Prompt, Ran, Started, linger, logged, wait_until};

fn ticker() -> Folder {
    let folder = Folder::with_effects("Ticker.java");
    folder.javac("Ticker.java");
    folder
}

fn start_ticking(folder: &Folder, arguments: &[&str]) -> Started {
    ["tick.txt", "hook.txt"].iter().for_each(|name| _ = std::fs::remove_file(folder.path(name)));
    let started = Started::of(logged(&mut folder.command(arguments), folder, "log").process_group(0));
    wait_until(|| folder.path("tick.txt").exists());
    started
}

#[track_caller]
fn assert_gone(folder: &Folder) {
    let last = folder.read("tick.txt");
    linger();
    assert_eq!(folder.read("tick.txt"), last, "the program still runs");
}

#[test]
fn a_signal_lets_the_hooks_run() {
    need!(JDK);
    let folder = ticker();
    let cases: [(&[&str], &str); 6] = [
        (&["record", "--", "java", "Ticker"], "INT"),
        (&["record", "--", "java", "Ticker"], "TERM"),
        (&["record", "--", "sh", "-c", "java Ticker; true"], "TERM"),
        (&["record", "--live", "--", "java", "Ticker"], "TERM"),
        (&["run", "--", "java", "Ticker"], "TERM"),
        (&["debug", "--batch", "-x", "continue", "--", "java", "Ticker"], "HUP"),
    ];
    for (arguments, signal) in cases {
        let mut wavestep = start_ticking(&folder, arguments);
        wavestep.signal(signal);
        let status = wavestep.status();
        let log = folder.read("log");
        assert!(status == Some(130) && log.contains("hook ran"), "{arguments:?} {signal}: {status:?}\n{log}");
        assert_gone(&folder);
    }
    assert_eq!(folder.ok(&["info", "java.wst", "--json"]).json()[0]["complete"], true);
}

#[test]
fn a_limit_lets_the_hooks_run() {
    need!(JDK);
    let folder = ticker();
    for live in [&[][..], &["--live"]] {
        let ran = folder.run(&[&["record", "--max-steps", "200"], live, &["--", "java", "Ticker"]].concat());
        assert!(ran.status == 3 && ran.out == "hook ran\n", "{ran:?}");
    }
}

#[test]
fn quit_lets_the_hooks_run_but_not_the_stopped_thread() {
    need!(JDK);
    let folder = ticker();
    for (live, signal) in [(&[][..], None), (&[], Some("TERM")), (&["--live"], None)] {
        let mut prompt = Prompt::open(&folder, &[live, &["--", "java", "Ticker"]].concat());
        prompt.go("break Ticker.java:9 if tick == 7\ncontinue");
        match signal {
            Some(signal) => prompt.process.signal(signal),
            None => prompt.send("quit"),
        }
        assert_eq!(prompt.process.status(), Some(if signal.is_some() { 130 } else { 0 }));
        assert_eq!([folder.read("tick.txt"), folder.read("debugger.log")], ["6", "hook ran\n"], "{live:?}");
    }
}

#[test]
fn a_hook_that_hangs_is_killed_by_a_second_signal_or_after_the_grace() {
    need!(JDK);
    let folder = ticker();
    for insists in [true, false] {
        let mut wavestep = start_ticking(&folder, &["record", "-o", "t.wst", "--", "java", "Ticker", "hang"]);
        wavestep.signal("INT");
        wait_until(|| std::fs::read_to_string(folder.path("hook.txt")).is_ok_and(|text| text == "hangs"));
        linger();
        if insists {
            wavestep.signal("INT");
        }
        assert_eq!(wavestep.status(), Some(130));
        assert!(folder.read("log").contains("steps in t.wst"), "the recording is kept");
        assert_gone(&folder);
    }
}

#[test]
fn a_dart_program_handles_the_signal_and_leaves_no_token_behind() {
    let sdk = need!(DART).ancestors().nth(2).unwrap().to_owned();
    let source = "import 'dart:async';\nimport 'dart:io';\nvoid main() {\n\
        ProcessSignal.sigterm.watch().listen((_) { print('handled'); exit(0); });\n\
        Timer.periodic(Duration(milliseconds: 20), (_) { File('tick.txt').writeAsStringSync(''); });\n}\n";
    let folder = Folder::with("wait.dart", source);
    std::fs::create_dir(folder.path("tmp")).unwrap();
    for command in ["record", "run"] {
        let _ = std::fs::remove_file(folder.path("tick.txt"));
        let mut wavestep = folder.command(&[command, "wait.dart"]);
        wavestep.env("DART_SDK", &sdk).env("TMPDIR", folder.path("tmp"));
        let mut wavestep = Started::of(logged(&mut wavestep, &folder, "log"));
        wait_until(|| folder.path("tick.txt").exists());
        wavestep.signal("TERM");
        assert!(
            wavestep.status() == Some(130) && folder.read("log").contains("handled"),
            "{}",
            folder.read("log")
        );
        assert_eq!(std::fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn quit_signals_the_children_of_a_live_jvm_that_has_no_hook() {
    need!(JDK);
    let source = r#"public class Parent {
        public static void main(String[] args) throws Exception {
            new ProcessBuilder("sh", "-c", "trap 'touch asked.txt; exit' TERM; echo; sleep 100 & wait").start().getInputStream().read();
            new java.io.File("paid.txt").createNewFile();
        }
    }"#;
    let folder = Folder::with("Parent.java", source);
    let mut prompt = Prompt::open(&folder, &["--live", "Parent.java"]);
    prompt.go("until 4");
    prompt.send("quit");
    assert_eq!(prompt.process.status(), Some(0));
    assert!(folder.path("asked.txt").exists() && !folder.path("paid.txt").exists());
}

#[test]
fn quit_lets_a_stopped_python_program_handle_the_signal() {
    let debugpy = need!(DEBUGPY);
    let source = "import atexit, signal, sys\n\
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))\n\
        atexit.register(lambda: open('hook.txt', 'w').close())\n\
        open('paid.txt', 'w').close()\n";
    let folder = Folder::with("pay.py", source);
    let mut command = folder.command(&["debug", "pay.py", "--adapter=python3 -m debugpy.adapter", "--batch"]);
    let ran = Ran::of(command.args(["-x", "until 4"]).env("PYTHONPATH", debugpy.parent().unwrap()));
    assert!(
        ran.status == 0 && folder.path("hook.txt").exists() && !folder.path("paid.txt").exists(),
        "{ran:?}"
    );
}

#[test]
fn quit_lets_a_dart_isolate_handle_the_signal_but_not_one_that_is_stopped() {
    let sdk = need!(DART).ancestors().nth(2).unwrap().to_owned();
    let source = "import 'dart:io';\nimport 'dart:isolate';\nvoid pay() {\n\
        File('paid.txt').createSync();\n}\nvoid main() async {\n\
        ProcessSignal.sigterm.watch().listen((_) { File('hook.txt').createSync(); exit(0); });\n\
        await Isolate.run(pay);\n}\n";
    let folder = Folder::with("pay.dart", source);
    let mut command = folder.command(&["debug", "pay.dart", "--batch", "-x", "break 4", "-x", "continue"]);
    let ran = Ran::of(command.env("DART_SDK", &sdk));
    assert!(
        ran.status == 0 && folder.path("hook.txt").exists() && !folder.path("paid.txt").exists(),
        "{ran:?}"
    );
}

#[test]
fn ctrl_c_during_javac_is_no_compile_error() {
    let folder = Folder::with("Main.java", "class Main { }");
    for tool in ["javac", "java"] {
        folder.write(&format!("jdk/bin/{tool}"), "#!/bin/sh\ntouch compiling\nexec sleep 100\n");
    }
    Ran::of(&mut folder.program("chmod", &["-R", "+x", "jdk"]));
    let mut command = folder.command(&["record", "Main.java"]);
    let mut wavestep = Started::of(command.env("JAVA_HOME", folder.path("jdk")));
    wait_until(|| folder.path("compiling").exists());
    wavestep.signal("INT");
    assert_eq!(wavestep.status(), Some(130));
}

#[test]
fn every_long_command_ends_on_a_signal() {
    let folder = Folder::with(
        "endless.rules",
        "number i = 0\nwhile (true) { i = i + 1 if (i == 9) { print(\"begun\") } }",
    );
    folder.write("asks.rules", "print(\"begun\")\nstring line = input()");
    let endless = ["endless.rules", "--max-steps", "1000G", "--max-size", "1000G"];
    let cases: [&[&str]; 5] = [
        &[&["find"], &endless[..], &["i < 0"]].concat(),
        &[&["diff", "endless.rules"], &endless[..]].concat(),
        &[&["debug", "--batch", "-x", "continue", "-x", "history i", "-x", "continue"], &endless[..]]
            .concat(),
        &[&["debug", "-x", "find i == 20"], &endless[..]].concat(),
        &["run", "asks.rules"],
    ];
    for arguments in cases {
        let mut wavestep =
            Started::of(logged(folder.command(arguments).stdin(Stdio::piped()), &folder, "log"));
        wait_until(|| folder.read("log").lines().any(|line| line == "\"begun\""));
        wavestep.signal("TERM");
        assert_eq!(wavestep.status(), Some(130), "{arguments:?}\n{}", folder.read("log"));
    }
}
