//! The commands on a frame that is suspended and resumed, among events that bear on none of their answers.

use wavestep_model::*;
use wavestep_trace::{Header, Limits, Recorder};

use crate::support::Folder;

/// `main` calls `task`, which sets `x`, waits while `main` takes a step, and then takes its second step.
fn record(folder: &Folder, name: &str, tells_more: bool) {
    let file = std::fs::File::create_new(folder.path(name)).unwrap();
    let recorder = &mut Recorder::create(file, &Header::default(), Limits::default()).unwrap();
    let source = recorder.declare_source(Source::embedded("a.x", "task()\nwait()\nx = await\nreturn x\n"));
    let [main, task] = ["main", "task"]
        .map(|name| recorder.declare_function(Function { name: name.into(), source, ..Function::default() }));
    let owner = Owner::Local(task);
    let x =
        recorder.declare_variable(Variable { name: "x".into(), owner, line: 3, type_name: String::new() });
    let scope = Some(recorder.declare_scope(Scope { variable: x, block: 0, outer: None }));
    let sites = [(main, 1, None), (main, 2, None), (task, 3, scope), (task, 4, scope)]
        .map(|(function, line, scope)| recorder.declare_site(Site { function, line, column: 1, scope }));
    let string =
        recorder.declare_type(Type { name: "String".into(), shape: Shape::Chars, ..Type::default() });
    recorder.call(main);
    recorder.step(sites[0]);
    recorder.call(task);
    recorder.step(sites[2]);
    recorder.snapshot(ObjectId(1), string, [Datum::Char(0x61), Datum::Char(0xd83d)]);
    recorder.write(x, Datum::Object(ObjectId(1)));
    let suspended = recorder.suspend();
    recorder.step(sites[1]);
    let from = recorder.moment();
    recorder.resume(suspended);
    recorder.step(sites[3]);
    if tells_more {
        recorder.link(Link { kind: LinkKind::Awaited, from });
        recorder.clock(1_800_000_000_000);
        recorder.lock(ObjectId(1));
        recorder.thread_state(ThreadState::Running);
        recorder.read(x);
        recorder.operand_ran(0, true);
    }
    recorder.ret(Datum::Absent);
    recorder.close(Ending::Exited { code: 0, message: None }).unwrap();
}

fn recorded() -> Folder {
    let folder = Folder::with("empty", "");
    record(&folder, "a.wst", true);
    folder
}

/// The value also shows that text keeps half of a surrogate pair.
#[test]
fn a_variable_keeps_its_value_and_its_write() {
    let replies = recorded().debug(&["a.wst", "--json"], &["goto 3", "p x", "history x", "why x"]).json();
    let reply = |event: &str| replies.iter().rfind(|reply| reply["event"] == event).unwrap();
    assert_eq!(reply("value")["text"], r#""a\ud83d""#);
    assert_eq!(reply("history")["values"].as_array().unwrap().len(), 1);
    assert!(reply("stopped")["step"] == 1 && reply("stopped")["line"] == 3, "{replies:?}");
}

#[test]
fn finish_stops_at_a_suspension_and_goes_back_to_a_resumption() {
    let folder = recorded();
    for (commands, line) in [(["goto 1", "finish"], 1), (["goto 3", "rf"], 2)] {
        let stop = folder.debug(&["a.wst", "--json"], &commands).json().pop().unwrap();
        assert!(stop["function"] == "main" && stop["line"] == line, "{stop}");
    }
}

#[test]
fn a_resumption_is_no_further_call() {
    let report = recorded().ok(&["report", "a.wst", "--json"]).json();
    let task = report.iter().find(|row| row["function"] == "task").unwrap();
    assert!(task["calls"] == 1 && task["steps"] == 2 && task["total"] == 2, "{task}");
}

#[test]
fn links_reads_and_the_clock_change_no_step_and_no_comparison() {
    let folder = recorded();
    record(&folder, "b.wst", false);
    assert_eq!(folder.ok(&["diff", "a.wst", "b.wst", "--json"]).json()[0]["same"], true);
    let [a, b] = ["a.wst", "b.wst"].map(|name| {
        folder.ok(&["export", name, "-o", "steps.jsonl"]);
        folder.read("steps.jsonl")
    });
    assert!(a == b && a.lines().count() == 5, "{a}{b}");
}
