//! The files in `tests/recordings` were written by released versions, and must open whole for ever.
//! Never record one again, and never change its digest: a new version of the format adds files of its own.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;

use wavestep_files::Output;
use wavestep_model::*;
use wavestep_testkit::packing::{CHUNK, PAGES, unpack};
use wavestep_trace::{Replay, Trace};

use crate::support::Folder;

/// Each file with its steps, and the digests of its declarations, its events and its states.
const RELEASED: &[(&str, u64, [u32; 3])] = &[
    ("apex", 740, [2890764845, 2139566997, 2628122281]),
    ("calc", 3, [2385374527, 2518178302, 1165348627]),
    ("dart", 26, [2561248223, 3866725930, 4147539591]),
    ("import", 901, [1515230941, 2041426387, 3524736351]),
    ("java", 189, [3848028060, 859360067, 3864376691]),
    ("jdwp", 21, [3504295426, 1405769471, 1205035935]),
    ("junit", 28, [1773468227, 1595236662, 3294524090]),
    ("python", 21, [292927760, 2409026979, 1336116968]),
    ("rules", 291, [2789157983, 1226591515, 42418030]),
];

/// Debugger commands, and the values that they print.
const KNOWN: &[(&str, &str, &[&str])] = &[
    (
        "apex",
        "p rating;p acme.Name;p [SELECT AnnualRevenue FROM Account].AnnualRevenue",
        &["\"Hot\"", "\"Acme\"", "2000.00"],
    ),
    ("calc", "goto end;p b", &["24"]),
    ("dart", "b 12;c;p total;p squares", &["30", "[1, 4, 9, 16]"]),
    ("import", "goto 803;p many[799];p many[801];p window", &["638401", "0", "{58: 58, 59: 59}"]),
    ("java", "b 51;c;p product;p title", &["120", "\"grand tour\""]),
    ("jdwp", "b 13;c;p total;p squares", &["30", "[1, 4, 9, 16]"]),
    ("junit", "p total;p balance", &["42", "42"]),
    ("python", "b 10;c;p total;p squares", &["30", "[1, 4, 9, 16]"]),
    ("rules", "c;p primes[9];p lastDigits[3]", &["29.0", "3.0"]),
];

const STATES_COMPARED: u64 = 12;

fn path(name: &str) -> PathBuf {
    wavestep_testkit::root().join(format!("tests/recordings/{name}.wst"))
}

/// Writes numbers and text alone, so that no name of a type or of a field in the code reaches a digest.
macro_rules! put {
    ($out:expr, $($part:expr),*) => {{ $(write!($out, "{},", $part).unwrap();)* }};
}

fn optional(id: Option<u32>) -> i64 {
    id.map_or(-1, i64::from)
}

fn value(value: &Value) -> String {
    match value {
        Value::Absent => "absent".into(),
        Value::Unknown => "unknown".into(),
        Value::Null => "null".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => format!("int {number}"),
        Value::Long(number) => format!("long {number}"),
        Value::Float(number) => format!("float {}", number.to_bits()),
        Value::Double(number) => format!("double {}", number.to_bits()),
        Value::Char(code) => format!("char {code}"),
        Value::Text(text) => format!("text {text}"),
        Value::Decimal(text) => format!("decimal {text}"),
        Value::Symbol(text) => format!("symbol {text}"),
        Value::Object(id) => format!("object {}", id.0),
    }
}

fn declarations(trace: &Trace) -> String {
    let catalog = trace.catalog();
    let mut out = String::new();
    put!(
        out,
        trace.header().program,
        trace.header().stops_only,
        trace.header().context,
        catalog.dialect.language
    );
    for source in catalog.sources() {
        put!(out, source.name, source.text());
    }
    for function in catalog.functions() {
        put!(out, function.name, function.namespace, function.source.0, function.line, function.library);
    }
    for variable in catalog.variables() {
        put!(out, variable.name, variable.line, variable.type_name);
        match &variable.owner {
            Owner::Local(function) => put!(out, "local", function.0),
            Owner::Global(namespace) => put!(out, "global", namespace),
        }
    }
    for scope in catalog.scopes() {
        put!(out, scope.variable.0, scope.block, optional(scope.outer.map(|id| id.0)));
    }
    for site in catalog.sites() {
        put!(out, site.function.0, site.line, site.column, optional(site.scope.map(|id| id.0)));
    }
    for known in catalog.types() {
        put!(
            out,
            known.name,
            serde_json::json!(known.shape),
            known.fields.join(" "),
            known.supertypes.join(" "),
            known.sorted
        );
    }
    match trace.ending().unwrap() {
        Ending::Exited { code, message } => put!(out, code, message.as_deref().unwrap_or_default()),
        Ending::Stopped { reason } => put!(out, reason),
    }
    out
}

fn event(event: &Event, out: &mut String) {
    match event {
        Event::Step(site) => put!(out, "step", site.0),
        Event::At(site) => put!(out, "at", site.0),
        Event::Scope(scope) => put!(out, "scope", optional(scope.map(|id| id.0))),
        Event::Call(function) => put!(out, "call", function.0),
        Event::Return(result) => put!(out, "return", value(result)),
        Event::Unwind => put!(out, "unwind"),
        Event::Throw(thrown) => put!(out, "throw", value(thrown)),
        Event::Catch(caught) => put!(out, "catch", value(caught)),
        Event::Uncaught(thrown) => put!(out, "uncaught", thrown.0),
        Event::Write(variable, new) => put!(out, "write", variable.0, value(new)),
        Event::WriteAt(depth, variable, new) => put!(out, "write at", depth, variable.0, value(new)),
        Event::Change(id, ChangeKind::Write(place)) => put!(out, "set", id.0, place),
        Event::Change(id, ChangeKind::Snapshot) => put!(out, "snapshot", id.0),
        Event::Change(id, ChangeKind::Reveal) => put!(out, "reveal", id.0),
        Event::Change(id, ChangeKind::Insert) => put!(out, "insert", id.0),
        Event::Change(id, ChangeKind::Remove) => put!(out, "remove", id.0),
        Event::Change(id, ChangeKind::Move) => put!(out, "move", id.0),
        Event::Change(id, ChangeKind::Clear) => put!(out, "clear", id.0),
        Event::Change(id, ChangeKind::Unknown) => put!(out, "unknown", id.0),
        Event::Gap => put!(out, "gap"),
        Event::Output(stream, text) => put!(out, "output", *stream == Stream::Stdout, text),
        Event::Debugger => put!(out, "debugger"),
        Event::Editing(editing) => put!(out, "editing", editing),
        Event::Switch(thread) => put!(out, "switch", thread.0),
        Event::ThreadNamed(name) => put!(out, "named", name),
        Event::ThreadEnd => put!(out, "thread end"),
        Event::SpanStart(name) => put!(out, "span", name),
        Event::SpanEnd(name, outcome, focus) => {
            put!(out, "span end", name, serde_json::json!(outcome), focus.0)
        }
        Event::End => put!(out, "end"),
        later => panic!("format 1 has no {later:?}"),
    }
}

/// Every event and every summary, and the objects that the events name.
fn events(trace: &Trace) -> (String, BTreeSet<ObjectId>) {
    let mut replay = Replay::new(trace.clone());
    let mut out = String::new();
    let mut objects = BTreeSet::new();
    while let Some(next) = replay.advance().unwrap() {
        event(&next, &mut out);
        objects.extend(if let Event::Change(id, _) = next { Some(id) } else { None });
    }
    for summary in (0..trace.chunk_count()).map(|chunk| trace.summary(chunk).unwrap()) {
        summary.hits.iter().for_each(|(site, count)| put!(out, site.0, count));
        for thread in &summary.threads {
            put!(out, thread.id.0, thread.name, thread.shallowest);
            thread.written.iter().for_each(|variable| put!(out, variable.0));
            thread.called.iter().for_each(|function| put!(out, function.0));
        }
    }
    (out, objects)
}

fn state(replay: &mut Replay, objects: &BTreeSet<ObjectId>) -> String {
    let mut out = String::new();
    let cell = |cell: &Cell| format!("{} at {}", value(&cell.value), cell.written.0);
    replay.catalog().globals().iter().for_each(|&global| put!(out, cell(replay.global(global))));
    for thread in replay.threads() {
        put!(out, thread.id.0, thread.name);
        for view in (1..).map_while(|depth| replay.frame(thread.id, depth)) {
            let frame = view.frame;
            let scope = view.frame.scope(replay.catalog());
            put!(out, frame.function.0, optional(frame.site.map(|id| id.0)), optional(scope.map(|id| id.0)));
            put!(out, frame.called.0, frame.stepped.0);
            view.assigned().for_each(|(variable, local)| put!(out, variable.0, cell(local)));
        }
    }
    for &id in objects {
        let Some(mut object) = replay.object(id).unwrap() else { continue };
        put!(out, id.0, object.type_id().0, object.size());
        object.cells(0, usize::MAX).unwrap().iter().for_each(|part| put!(out, cell(part)));
    }
    out
}

/// A state that is played up to must be the one that a seek finds from a keyframe, the index and a checkpoint.
fn states(trace: &Trace, objects: &BTreeSet<ObjectId>) -> String {
    let mut playing = Replay::new(trace.clone());
    let at = |part| {
        let step = Step(trace.steps() * part / STATES_COMPARED);
        let mut seeking = Replay::new(trace.clone());
        while playing.step() < Some(step) {
            playing.next_step().unwrap();
        }
        seeking.seek_step(step).unwrap();
        let found = state(&mut seeking, objects);
        assert!(found == state(&mut playing, objects), "step {step}");
        found
    };
    (0..=STATES_COMPARED).map(at).collect()
}

#[test]
fn every_released_recording_opens_whole() {
    let files = path("").parent().unwrap().read_dir().unwrap().map(|file| file.unwrap().path());
    assert_eq!(files.collect::<BTreeSet<_>>(), RELEASED.iter().map(|known| path(known.0)).collect());
    let read = |&(name, ..): &(&'static str, u64, _)| {
        let trace = Trace::open(&path(name)).unwrap();
        let (events, objects) = events(&trace);
        let parts = [declarations(&trace), events, states(&trace, &objects)];
        (name, trace.steps(), parts.map(|part| crc32fast::hash(part.as_bytes())))
    };
    assert_eq!(RELEASED.iter().map(read).collect::<Vec<_>>(), RELEASED);
}

/// Their pages and their indexes must serve in a file of today's format too.
#[test]
fn the_tail_of_each_has_the_states_of_the_whole() {
    let folder = Folder::with("empty", "");
    for (name, ..) in RELEASED {
        let whole = Trace::open(&path(name)).unwrap();
        let chunk = whole.chunk_count() / 2;
        let saved = folder.path(&format!("{name}.wst"));
        whole.save_tail(chunk, &Output::of_wavestep(&saved)).unwrap();
        let tail = Trace::open(&saved).unwrap();
        let (_, objects) = events(&tail);
        for moment in [tail.start(), tail.end()] {
            let [expected, found] = [&whole, &tail].map(|trace| {
                let mut replay = Replay::new(trace.clone());
                replay.seek(moment).unwrap();
                state(&mut replay, &objects)
            });
            assert!(found == expected, "{name} at {moment:?}");
        }
    }
}

#[test]
fn they_use_every_part_of_the_format() {
    let blocks: Vec<_> =
        RELEASED.iter().flat_map(|known| unpack(&std::fs::read(path(known.0)).unwrap())).collect();
    let parts: BTreeSet<u8> = blocks.iter().flat_map(|block| &block.parts).map(|(key, _)| key / 32).collect();
    assert_eq!(Vec::from_iter(parts), [0, 1, 2, 3], "logs, checkpoints and two levels of the index");
    assert!(blocks.iter().any(|block| block.kind == PAGES));
    let notable = blocks.iter().filter(|block| block.kind == CHUNK).fold(0, |all, chunk| all | chunk.notable);
    assert_eq!(notable, 0b11_1111);
}

/// The values follow from each program's source, which `list` shows.
#[test]
fn they_give_the_values_that_their_programs_held() {
    let folder = Folder::with("empty", "");
    for (name, commands, expected) in KNOWN {
        let ran =
            folder.debug(&[path(name).to_str().unwrap(), "--json"], &commands.split(';').collect::<Vec<_>>());
        let values: Vec<_> = ran
            .json()
            .into_iter()
            .filter(|reply| reply["event"] == "value")
            .map(|reply| reply["text"].clone())
            .collect();
        assert_eq!(values, *expected, "{name}: {ran:?}");
    }
}
