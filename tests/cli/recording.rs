//! `record` and `info`, and what is left when things go wrong.

use std::process::Stdio;
#[cfg(unix)]
use std::time::Duration;

#[cfg(unix)]
use crate::support::{BINARY, Ran};
use crate::support::{Folder, wait_until};

const ENDLESS: &str = "number seed = 1\nwhile (true) { seed = seed * 16807 % 2147483647 }";

fn info(folder: &Folder, file: &str) -> serde_json::Value {
    folder.ok(&["info", "--json", file]).json().remove(0)
}

#[test]
fn a_recording_stands_alone() {
    let folder = Folder::with_example("count.rules");
    assert_eq!(folder.ok(&["record", "count.rules"]).out, folder.ok(&["run", "count.rules"]).out);
    std::fs::remove_file(folder.path("count.rules")).unwrap();
    let bytes = std::fs::metadata(folder.path("count.wst")).unwrap().len();
    let expected = format!(r#"{{"language":"rules","steps":12,"bytes":{bytes},"complete":true,"format":2,"#);
    assert!(info(&folder, "count.wst").to_string().starts_with(&expected));
    assert!(folder.debug(&["count.wst"], &["n"]).out.contains("while (i < 3) {"));
}

#[test]
fn a_limit_ends_an_endless_loop_with_a_clear_message() {
    let folder = Folder::with("p.rules", ENDLESS);
    for (arguments, flag) in [
        (["run", "--max-steps", "1000"], "--max-steps"),
        (["record", "--max-size", "20k"], "--max-size"),
        (["record", "--max-steps", "1000"], "--max-steps"),
    ] {
        let ran = folder.run(&[&arguments[..], &["p.rules"]].concat());
        assert!(ran.status == 3 && ran.err.contains(flag), "{ran:?}");
    }
    assert_eq!(info(&folder, "p.wst")["steps"], 1000);
    assert!(folder.ok(&["show", "p.rules", "--max-steps", "1000"]).out.contains("seed"));
}

#[test]
fn a_killed_recorder_leaves_a_file_that_opens() {
    let folder = Folder::with("p.rules", ENDLESS);
    let mut recorder = folder.command(&["record", "p.rules"]).spawn().unwrap();
    wait_until(|| std::fs::metadata(folder.path("p.partial.wst")).is_ok_and(|file| file.len() > 500_000));
    recorder.kill().unwrap();
    recorder.wait().unwrap();
    let left = info(&folder, "p.partial.wst");
    assert!(left["complete"] == false && left["steps"].as_u64() > Some(1000), "{left}");
    let ran = folder.debug(&["p.partial.wst"], &["goto 5", "p seed"]);
    assert!(ran.out.ends_with("282475249.0\n") && ran.err.contains("is incomplete"), "{ran:?}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_closes_the_recording() {
    let folder = Folder::with("p.rules", ENDLESS);
    let mut recorder = folder.command(&["record", "p.rules"]).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.path("p.partial.wst").exists());
    std::thread::sleep(Duration::from_millis(100));
    Ran::of(&mut folder.program("sh", &["-c", &format!("kill -INT {}", recorder.id())]));
    assert_eq!(recorder.wait().unwrap().code(), Some(130));
    assert_eq!(info(&folder, "p.wst")["ending"]["reason"], "it was interrupted");
}

/// A limit on the size of files makes writes fail as a full disk does.
#[cfg(unix)]
fn with_little_disk(folder: &Folder, arguments: &[&str]) -> Ran {
    Ran::of(&mut folder.program(
        "sh",
        &[&["-c", "trap '' XFSZ; ulimit -f 2000; exec \"$@\"", "sh", BINARY], arguments].concat(),
    ))
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_a_file_that_opens_and_harms_no_other() {
    let folder = Folder::with("p.rules", ENDLESS);
    folder.run(&["record", "p.rules", "--max-steps", "100k", "-o", "p.wst"]);
    folder.write("p.csv", "earlier");
    let before = std::fs::read(folder.path("p.wst")).unwrap();
    let ran = with_little_disk(&folder, &["record", "p.rules"]);
    assert!(
        ran.status == 2 && ran.err.contains("could not be written") && ran.err.contains("p.partial.wst"),
        "{ran:?}"
    );
    assert!(info(&folder, "p.partial.wst")["steps"].as_u64() > Some(1000));
    let ran = with_little_disk(&folder, &["export", "p.wst", "-o", "p.csv"]);
    assert!(ran.status == 2 && ran.err.contains("cannot write p.csv"), "{ran:?}");
    assert_eq!(
        (std::fs::read(folder.path("p.wst")).unwrap(), folder.read("p.csv")),
        (before, "earlier".into())
    );
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 4, "no stray file is left");
}

#[test]
fn a_failed_command_leaves_its_output_as_it_was() {
    let folder = Folder::with("bad.rules", "number x = ");
    folder.write("good.rules", "number x = 1");
    folder.write("junk.wst", "junk");
    let attempts: [(&[&str], i32, &str); 5] = [
        (&["record", "bad.rules", "-o", "out.wst"], 1, "bad.rules:1"),
        (&["record", "gone.rules", "-o", "out.wst"], 2, "gone.rules"),
        (&["export", "junk.wst", "-o", "out.vcd"], 2, "not a wavestep recording"),
        (&["export", "good.rules", "-o", "out.vcd", "--signals", "y*"], 2, "no signal matches"),
        (&["export", "good.rules", "-o", "out.vcd", "-o", "out.txt"], 2, "must end in"),
    ];
    for (arguments, status, message) in attempts {
        folder.write(arguments[3], "earlier");
        let ran = folder.run(arguments);
        assert!(ran.status == status && ran.err.contains(message), "{ran:?}");
        assert_eq!(folder.read(arguments[3]), "earlier");
    }
}

#[test]
fn a_damaged_recording_is_reported() {
    let folder = Folder::with_example("sorts.rules");
    folder.ok(&["record", "sorts.rules"]);
    let mut bytes = std::fs::read(folder.path("sorts.wst")).unwrap();
    let place = bytes.len() - 300;
    bytes[place] ^= 4;
    folder.write("sorts.wst", bytes);
    let ran = folder.run(&["show", "sorts.wst"]);
    assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains("damaged"), "{ran:?}");
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let folder = Folder::with("p.rules", "number i = 0\nwhile (i < 100000) { i = i + 1\nprint(i) }");
    folder.ok(&["record", "p.rules"]);
    for arguments in [
        &["run", "p.rules"][..],
        &["find", "p.wst", "i > 0", "--all"],
        &["debug", "p.wst", "--batch", "-x", "c"],
    ] {
        let mut child =
            folder.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let ended = child.wait_with_output().unwrap();
        assert_eq!(
            (ended.status.code(), String::from_utf8_lossy(&ended.stderr)),
            (Some(0), "".into()),
            "{arguments:?}"
        );
    }
}
