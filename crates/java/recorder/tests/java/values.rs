//! The programs here print what Java itself says a value is, and the recording must show the same.

use wavestep_model::{Event, Stream};

use crate::audit::move_to_jar;
use crate::harness::*;
use crate::on_jdks;

on_jdks!(values_are_what_java_says: jdk_8 = 8, jdk_17 = 17, jdk_25 = 25);

fn values_are_what_java_says(jdk: &Jdk, release: u32) {
    let mains = &[("Shuffled", 9000), ("Values", 900), ("Everyday", 39), ("Meddled", 11), ("Modern", 15)]
        [..if release > 8 { 5 } else { 4 }];
    let files: Vec<_> = mains
        .iter()
        .map(|main| main.0)
        .chain(["Expect"])
        .map(|name| program(&format!("{name}.java")))
        .collect();
    let guava = wavestep_testkit::need!(GUAVA);
    let classes = jdk.compile(&["-g", "-cp", guava.to_str().unwrap()], &files);
    let library = move_to_jar(classes.path(), "Meddler");
    let class_path = std::env::join_paths([classes.path(), &guava, &library]).unwrap();
    for &(main, fewest_checks) in mains {
        // Verifying the boot classes too checks the patched JDK.
        let run = record(with_flag(
            jdk.launch(
                &class_path,
                &["-Xverify:all", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", main],
            ),
            "exclude",
            "Spelling",
        ));
        run.assert_succeeded();
        assert!(compare(&run) >= fewest_checks);
        if main == "Values" {
            assert_eq!(print(&mut run.last_step_in("Values.main"), "Values$Cell.total"), "-8");
        }
        if main == "Everyday" {
            let mut subclass = run.last_step_in("Everyday.subclass");
            let mut inner = run.last_step_in("Everyday$2.getAsInt");
            assert_eq!(
                ["cache.capacity", "cache.evicted", "cache.get(3)"].map(|path| print(&mut subclass, path)),
                ["9", "\"v2\"", "\"v3\""]
            );
            assert_eq!(["total", "base"].map(|name| print(&mut inner, name)), ["8", "3"]);
        }
    }
}

/// Returns how many values it compared.
pub fn compare(run: &Run) -> usize {
    let output = run.output(Stream::Stdout);
    let mut expected = output.lines();
    let mut count = 0;
    run.with_semantics().each_event(|event, replay| {
        if matches!(event, Event::Step(_))
            && replay.is_first_step_of_call()
            && function(replay) == "Expect.shown"
        {
            let shown = step_record(replay).vars["value"].as_str().unwrap_or("<unknown>").to_string();
            let text = expected.next().unwrap();
            let frames = &replay.current_thread().frames;
            let caller = replay.catalog()[frames[frames.len() - 2].site.unwrap()].line;
            // A long collection of objects is cut short.
            let is_cut = shown.split_once('…').is_some_and(|(start, rest)| {
                let left_out: usize = rest.split(' ').nth(1).unwrap().parse().unwrap();
                text.starts_with(start) && start.matches(", ").count() + left_out == text.split(", ").count()
            });
            let agrees = shown == text || is_cut;
            assert!(agrees, "check {count}, from line {caller}:\n   shown {shown}\nexpected {text}");
            count += 1;
        }
    });
    assert_eq!(expected.next(), None);
    count
}
