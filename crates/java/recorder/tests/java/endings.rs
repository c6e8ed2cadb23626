//! However a run ends, its recording holds all that came before.

use std::sync::Arc;

use wavestep_engine::{Input, InputLine, Language, Launch, Plan, Purpose, Resumed, Temporary, TypedInput};
use wavestep_java_recorder::Java;
use wavestep_model::{Ending, Event, Stream};
use wavestep_trace::{Limits, Replay};

use crate::harness::*;
use crate::jdk;

#[test]
fn every_ending_leaves_the_steps_before_it() {
    let jdk = jdk!();
    let classes = jdk.compile(&["-g"], &[program("Endings.java")]);
    let launch = |how| jdk.launch(classes.path(), &["-Xmx32m", "-Xss512k", "Endings", how]);
    for (how, status) in
        [("exit", 7), ("halt", 8), ("throw", 1), ("memory", 1), ("overflow", 1), ("kill", 137)]
    {
        if how == "kill" && !cfg!(unix) {
            continue;
        }
        let run = record(with_flag(launch(how), "source-path", program("")));
        let mut end = run.last_step_in("Endings.main");
        assert_eq!((run.status(), print(&mut end, "before")), (status, "42".into()), "{how}");
        assert!(source_line(&end).contains(how));
        let mut uncaught = Vec::new();
        run.each_event(|event, replay| match event {
            Event::Output(Stream::Stdout, _) => {
                assert_eq!(source_line(replay), "System.out.println(\"ready\");")
            }
            Event::Uncaught(thrown) => {
                end.seek(thrown).unwrap();
                uncaught.push(source_line(&end).to_string());
            }
            _ => {}
        });
        match how {
            "throw" => assert_eq!(uncaught, ["n = n / (n - 42);"]),
            "overflow" => {
                let report = run.output(Stream::Stderr);
                let strangers: Vec<_> =
                    report.lines().filter(|line| !line.contains("at Endings.descend")).collect();
                assert_eq!(strangers, ["Exception in thread \"main\" java.lang.StackOverflowError"]);
                assert_eq!(uncaught, ["return descend(n + 1);"]);
            }
            "memory" => assert!(run.output(Stream::Stderr).contains("OutOfMemoryError")),
            _ => assert_eq!(uncaught, [""; 0]),
        }
    }

    let crowded = record(launch("crowd"));
    assert_eq!(crowded.status(), 6, "the recorder must not be what runs out of memory");
    assert_eq!(print(&mut crowded.last_step_in("Endings.crowd"), "first"), "<unknown>");

    let endless = record_within(launch("never"), Limits { steps: 5000, ..Limits::default() });
    assert_eq!(endless.trace.steps(), 5000);
    assert!(matches!(endless.trace.ending(), Some(Ending::Stopped { .. })));
    typed_input_is_asked_for(launch("input"));
}

fn typed_input_is_asked_for(launch: Launch) {
    let typed = TypedInput::default();
    let launch = Launch { input: Input::Typed(typed.clone()), purpose: Purpose::Debug, ..launch };
    let mut target = Java.start(&launch, Arc::new(Temporary::default())).unwrap();
    let mut lines = [InputLine::Line("8".into()), InputLine::Line("1 2".into()), InputLine::End].into_iter();
    let mut seen = Vec::new();
    loop {
        match target.resume(&Plan::default()).unwrap() {
            Resumed::NeedsInput => {
                let mut replay = Replay::new(target.recorder().trace().unwrap());
                replay.seek(replay.trace().end()).unwrap();
                seen.push(print(&mut replay, "before"));
                typed.give(lines.next().unwrap());
            }
            Resumed::Ended(_) => break,
            _ => {}
        }
    }
    assert_eq!(seen, ["42", "50", "53"]);
}
