//! A short recording with every kind of event, value and object.

use wavestep_files::Output;
use wavestep_model::*;
use wavestep_trace::{Header, Limits, Recorder, Trace};

const SHAPES: [Shape; 7] =
    [Shape::List, Shape::Map, Shape::Record, Shape::Scalar, Shape::Chars, Shape::Set, Shape::OpenRecord];
const LIST: ObjectId = ObjectId(0);
const MAP: ObjectId = ObjectId(1);
/// It is in another shard than the rest.
const FAR: ObjectId = ObjectId(5000);

const VALUES: [Datum; 12] = [
    Datum::Int(-3),
    Datum::Long(1 << 40),
    Datum::Text("né\n"),
    Datum::Double(2.5),
    Datum::Double(7.0),
    Datum::Float(0.5),
    Datum::Char(0xd83d),
    Datum::Decimal("1.50"),
    Datum::Symbol("Color.RED"),
    Datum::Bool(true),
    Datum::Null,
    Datum::Unknown,
];

/// One global for each shape, whose id is that of its object and its type, and then two locals.
const GLOBALS: [&str; 7] = ["list", "map", "this", "box", "chars", "set", "open"];
const I: VariableId = VariableId(7);
const N: VariableId = VariableId(8);

/// `length` is that of its list, which is paged past 1,024.
pub fn recording(chunk_events: u64, length: i32) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let dialect = wavestep_java_common::dialect();
    let header = Header { program: "a".into(), dialect, ..Header::default() };
    let limits = Limits { chunk_events, ..Limits::default() };
    let mut recorder = Recorder::create(file.reopen().unwrap(), &header, limits).unwrap();
    declare(&mut recorder);
    recorder.span_start("test");
    recorder.call(FunctionId(0));
    recorder.step(SiteId(0));
    make_objects(&mut recorder, length);
    VALUES.into_iter().enumerate().for_each(|(round, value)| call(&mut recorder, round, value));
    wait(&mut recorder);
    fail(&mut recorder);
    recorder.close(Ending::Exited { code: 1, message: Some("no".into()) }).unwrap();
    std::fs::read(file).unwrap()
}

/// The second half of a recording, as one that starts in mid-run.
pub fn tail(trace: &Trace) -> wavestep_trace::Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("tail.wst");
    trace.save_tail(trace.chunk_count() / 2, &Output::of_wavestep(&path))?;
    Ok(std::fs::read(path)?)
}

fn declare(recorder: &mut Recorder) {
    let source = recorder.declare_source(Source::embedded("a.x", "f(i)\nn = list[i]\nreturn n\n"));
    let variable =
        |name: &str, owner| Variable { name: name.into(), owner, line: 1, type_name: String::new() };
    for (name, shape) in GLOBALS.into_iter().zip(SHAPES) {
        let fields = if shape == Shape::Record { vec!["x".into(), "this$0".into()] } else { Vec::new() };
        recorder.declare_type(Type {
            name: name.into(),
            shape,
            fields,
            sorted: shape == Shape::Set,
            ..Type::default()
        });
        recorder.declare_variable(variable(name, Owner::Global(String::new())));
    }
    for (line, name, local) in [(1, "main", "i"), (2, "f", "n")] {
        let function =
            recorder.declare_function(Function { name: name.into(), source, line, ..Function::default() });
        let variable = recorder.declare_variable(variable(local, Owner::Local(function)));
        let scope = Some(recorder.declare_scope(Scope { variable, block: 0, outer: None }));
        recorder.declare_site(Site { function, line, column: 1, scope });
    }
    let site = SiteStructure {
        site: SiteId(1),
        label: "Look_up".into(),
        offsets: vec![0],
        reads: vec![Access::Path("list[i]".into())],
        writes: vec![Access::Variable(N)],
        calls: vec!["f".into()],
        operands: vec![ConditionOperand { text: "n > 0".into(), reads: vec![Access::Variable(N)] }],
        successors: vec![Successor { site: Some(SiteId(1)), label: "true".into() }, Successor::default()],
        decided_by: vec![Branch { site: SiteId(1), successor: 0 }],
    };
    let structure = Structure {
        function: FunctionId(1),
        descriptor: "(I)I".into(),
        parameters: vec![N],
        result: Some("int".into()),
        entry: Some(SiteId(1)),
        sites: vec![site],
    };
    recorder.declare(Declaration::Structure(structure.into()));
}

fn make_objects(recorder: &mut Recorder, length: i32) {
    recorder.snapshot(LIST, TypeId(0), (0..length).map(Datum::Int));
    let contents: [&[Datum]; 6] = [
        &[Datum::Text("k"), Datum::Object(LIST)],
        &[Datum::Int(1), Datum::Object(ObjectId(6))],
        &[Datum::Long(9)],
        &[Datum::Char(104), Datum::Char(105)],
        &[Datum::Int(2), Datum::Null, Datum::Int(1), Datum::Null],
        &[Datum::Text("y"), Datum::Object(FAR)],
    ];
    for (id, cells) in (1..).zip(contents) {
        recorder.snapshot(ObjectId(id.into()), TypeId(id), cells.iter().copied());
    }
    (0..7).for_each(|id| recorder.write(VariableId(id), Datum::Object(ObjectId(id.into()))));
}

fn call(recorder: &mut Recorder, round: usize, value: Datum) {
    recorder.step(SiteId(0));
    recorder.call(FunctionId(1));
    recorder.write(N, value);
    recorder.write_at(1, I, Datum::Int(round as i32));
    recorder.step(SiteId(1));
    match round % 6 {
        0 => recorder.set(LIST, 1, value),
        1 => recorder.insert(LIST, 0, value),
        2 => recorder.put(MAP, value, Datum::Bool(false)),
        3 => recorder.delete(MAP, Datum::Text("k")),
        4 => recorder.remove(LIST, 2),
        _ => recorder.reveal(FAR, TypeId(0), [value]),
    }
    recorder.ret(value);
    recorder.clock(1000 * round as u64);
}

/// A frame is suspended, and goes on in another thread, which then waits for a lock.
fn wait(recorder: &mut Recorder) {
    recorder.lock(MAP);
    recorder.lock(LIST);
    recorder.unlock(LIST);
    recorder.call(FunctionId(1));
    recorder.write(N, Datum::Text("kept"));
    recorder.step(SiteId(1));
    recorder.read(N);
    recorder.read_at(1, I);
    recorder.read_cell(LIST, 1);
    recorder.read_entry(MAP, Datum::Text("k"));
    recorder.read_object(FAR);
    recorder.operand_ran(0, true);
    let suspended = recorder.suspend();
    let from = recorder.moment();
    recorder.switch(ThreadId(2));
    recorder.link(Link { kind: LinkKind::Started, from });
    recorder.resume(suspended);
    recorder.link(Link { kind: LinkKind::Awaited, from });
    recorder.step(SiteId(1));
    recorder.thread_state(ThreadState::Blocked(MAP));
    recorder.switch(MAIN_THREAD);
}

fn fail(recorder: &mut Recorder) {
    recorder.output(Stream::Stdout, "out\n");
    recorder.switch(ThreadId(1));
    recorder.name_thread("other");
    recorder.call(FunctionId(1));
    recorder.at(SiteId(1));
    recorder.scope(None);
    recorder.step(SiteId(1));
    recorder.debugger();
    recorder.editing(true);
    recorder.clear(MAP);
    recorder.editing(false);
    recorder.unknown(FAR);
    recorder.throw(Datum::Object(ObjectId(2)));
    recorder.unwind();
    recorder.catch(Datum::Object(ObjectId(2)));
    recorder.end_thread();
    recorder.switch(MAIN_THREAD);
    recorder.step(SiteId(0));
    recorder.gap();
    recorder.step(SiteId(0));
    recorder.output(Stream::Stderr, "err");
    let thrown = recorder.throw(Datum::Symbol("no"));
    recorder.uncaught(thrown);
    recorder.mismatch("test", Datum::Int(1), Datum::Object(LIST));
    recorder.span_end("test", Outcome::Fail, Some(thrown));
}
