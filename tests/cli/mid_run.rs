//! The commands on a recording that starts in mid-run, against the whole that it was cut from.

use serde_json::Value as Json;
use wavestep_files::Output;
use wavestep_model::*;
use wavestep_trace::{Header, Limits, Recorder, Trace};

use crate::support::{Folder, json_lines};

const PROGRAM: &str = "\
number early = 7
any kept = [1, 2, 3]
number work(number rounds) {
number sum = 0
number i = 0
while (i < rounds) {
i = i + 1
sum = sum + early
}
return sum
}
number total = work(400)
print(total)
";

/// Saves `whole.wst` from a chunk on as `tail.wst`, and returns how many steps that drops.
fn cut(folder: &Folder, chunk: usize) -> u64 {
    let whole = Trace::open(&folder.path("whole.wst")).unwrap();
    whole.save_tail(chunk, &Output::of_wavestep(&folder.path("tail.wst"))).unwrap();
    whole.chunk(chunk).first_step.0
}

/// It is cut inside the loop.
fn recorded() -> (Folder, u64) {
    let folder = Folder::with("p.rules", PROGRAM);
    folder.ok(&["record", "p.rules", "--max-size", "8k", "-o", "whole.wst"]);
    let dropped = cut(&folder, 3);
    assert!((100..1000).contains(&dropped));
    (folder, dropped)
}

#[test]
fn every_step_has_the_variables_of_the_whole() {
    let (folder, dropped) = recorded();
    let [whole, mut tail] = ["whole", "tail"].map(|name| {
        folder.ok(&["export", &format!("{name}.wst"), "-o", "steps.jsonl"]);
        json_lines(&folder.read("steps.jsonl"))
    });
    tail.iter_mut().for_each(|step| step["step"] = (step["step"].as_u64().unwrap() + dropped).into());
    assert!(tail == whole[dropped as usize..]);
}

#[test]
fn waveforms_show_what_was_written_before_the_cut() {
    let (folder, dropped) = recorded();
    folder.ok(&["export", "whole.wst", "--from", &dropped.to_string(), "-o", "whole.csv"]);
    folder.ok(&["export", "tail.wst", "-o", "tail.csv", "-o", "tail.vcd", "-o", "tail.html"]);
    let [whole, tail] = ["whole.csv", "tail.csv"].map(|name| {
        let text = folder.read(name);
        Vec::from_iter(text.lines().map(|row| row.split_once(',').unwrap().1.to_owned()))
    });
    assert!(tail[0].contains("early") && tail[0].contains("kept[2]"), "{}", tail[0]);
    assert_eq!(tail, whole);
    assert!(folder.ok(&["show", "tail.wst"]).out.contains("work.rounds"));
    let step = |file| folder.ok(&["find", file, "i == 390", "--json"]).json()[0]["step"].as_u64().unwrap();
    assert_eq!(step("tail.wst") + dropped, step("whole.wst"));
}

#[test]
fn questions_say_when_they_reach_the_cut() {
    let (folder, dropped) = recorded();
    let ran = folder.debug(&["tail.wst"], &["history early", "rf", "why kept[1]"]);
    assert!(ran.out.contains("from before the recording starts"), "{ran:?}");
    assert!(ran.out.contains("Start of the recording"), "{ran:?}");
    assert!(ran.err.contains("`kept[1]` was given its value, 2.0, before the recording starts"), "{ran:?}");
    assert!(ran.err.contains(&format!("its step 0 is step {dropped} of the run")), "{ran:?}");

    // Its statement began before the cut, and wrote after it.
    let ran = folder.debug(&["tail.wst"], &["goto end", "why total", "p total"]);
    assert!(ran.out.contains("p.rules:12") && ran.out.ends_with("2800.0\n"), "{ran:?}");

    let ran = folder.run(&["diff", "whole.wst", "tail.wst"]);
    assert!(ran.status == 2 && ran.err.contains("starts in mid-run cannot be compared"), "{ran:?}");
}

#[test]
fn info_and_report_count_only_what_it_holds() {
    let (folder, dropped) = recorded();
    let [whole, tail] =
        ["whole.wst", "tail.wst"].map(|file| folder.ok(&["info", "--json", file]).json().remove(0));
    let steps = whole["steps"].as_u64().unwrap() - dropped;
    assert!(whole["dropped_steps"] == 0 && tail["dropped_steps"] == dropped && tail["steps"] == steps);
    assert!(folder.ok(&["info", "tail.wst"]).out.contains("all before step"));

    let report = folder.ok(&["report", "tail.wst", "--json", "--profile", "p.json"]).json();
    let counts = |name: &str| {
        let row = report.iter().find(|row| row["function"] == name).unwrap();
        ["calls", "steps", "total"].map(|key| row[key].as_u64().unwrap())
    };
    assert_eq!((counts("<top>"), counts("work")), ([0, 1, steps], [0, steps - 1, steps - 1]));
}

#[test]
fn a_failure_before_the_cut_is_not_shown_at_another_step() {
    let folder = Folder::with("empty", "");
    let file = std::fs::File::create_new(folder.path("whole.wst")).unwrap();
    let recorder = &mut Recorder::create(file, &Header::default(), Limits::default()).unwrap();
    let source = recorder.declare_source(Source::embedded("a.x", "line"));
    let function = recorder.declare_function(Function { source, ..Function::default() });
    let site = recorder.declare_site(Site { function, line: 1, column: 1, scope: None });
    recorder.switch(ThreadId(1));
    recorder.name_thread("idle");
    recorder.switch(MAIN_THREAD);
    recorder.span_start("early");
    recorder.call(function);
    recorder.step(site);
    let thrown = recorder.throw(Datum::Symbol("no"));
    recorder.seal();
    (0..3).for_each(|_| recorder.step(site));
    recorder.uncaught(thrown);
    recorder.span_end("early", Outcome::Fail, Some(thrown));
    recorder.step(site);
    recorder.close(Ending::Exited { code: 1, message: None }).unwrap();
    cut(&folder, 1);

    let info = folder.ok(&["info", "--json", "tail.wst"]).json().remove(0);
    assert_eq!(info["tests"].to_string(), r#"[{"name":"early","outcome":"fail","from":0,"steps":3}]"#);
    assert_eq!(info["threads"], Json::from(["main", "idle"]));
    let ran = folder.debug(&["tail.wst", "--json"], &["c"]);
    assert!(ran.out.contains("test early failed before the recording starts"), "{ran:?}");
    let stop = ran.json().pop().unwrap();
    assert!(stop["reason"] == "exception" && stop["step"] == 2, "{stop}");
}
