//! Somebody else's recording is safe to open, whatever it holds.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;
use wavestep_model::*;
use wavestep_testkit::packing::{Block, CHUNK, DECLARATIONS, HEADER, pack, unpack};
use wavestep_trace::{Header, Limits, Recorder};

use crate::support::{Folder, Ran};

/// It tries to be a formula, to drive a terminal, to end a script and a VCD's item, and to be a path.
const HOSTILE: &str = "=1+1\x1b]0;x\x07\u{9b}2J\u{202e}</script><img src=x> $end\n#999\r\n/../@y,\"";

/// A failed test, in which all text is `text`. Its variables are `text` itself and `x`.
fn record(folder: &Folder, text: &str, source: Source) {
    let file = std::fs::File::create_new(folder.path("a.wst")).unwrap();
    let dialect = Dialect { language: text.into(), ..Dialect::default() };
    let header = Header { program: text.into(), dialect, ..Header::default() };
    let recorder = &mut Recorder::create(file, &header, Limits::default()).unwrap();
    let source = recorder.declare_source(source);
    let function = Function { name: text.into(), namespace: text.into(), source, line: 1, library: false };
    let function = recorder.declare_function(function);
    let site = recorder.declare_site(Site { function, line: 1, column: 1, scope: None });
    let type_id =
        recorder.declare_type(Type { name: text.into(), fields: vec![text.into()], ..Type::default() });
    let variables = [(text, text), ("x", "")].map(|(name, namespace)| {
        let owner = Owner::Global(namespace.into());
        recorder.declare_variable(Variable { name: name.into(), owner, line: 1, type_name: text.into() })
    });
    recorder.name_thread(text);
    recorder.span_start(text);
    recorder.call(function);
    recorder.snapshot(ObjectId(1), type_id, [Datum::Symbol(text)]);
    for value in [Datum::Text(text), Datum::Symbol(text), Datum::Decimal(text), Datum::Object(ObjectId(1))] {
        recorder.step(site);
        variables.into_iter().for_each(|variable| recorder.write(variable, value));
        recorder.output(Stream::Stdout, text);
    }
    recorder.step(site);
    let thrown = recorder.throw(Datum::Symbol(text));
    recorder.uncaught(thrown);
    recorder.span_end(text, Outcome::Fail, Some(thrown));
    recorder.close(Ending::Stopped { reason: text.into() }).unwrap();
}

fn hostile() -> Folder {
    let folder = Folder::with("b.rules", "number x = 1");
    record(
        &folder,
        HOSTILE,
        Source { name: HOSTILE.into(), path: Some(HOSTILE.into()), text: Some(HOSTILE.into()) },
    );
    folder
}

#[track_caller]
fn assert_harmless(text: &str) {
    assert!(!text.contains("\x1b]") && !text.contains(['\x07', '\u{9b}', '\u{202e}', '\r']), "{text:?}");
}

#[test]
fn its_text_cannot_drive_a_terminal() {
    let commands = "bt,threads,list,locals,scopes,p x,p y,history x,wave,why x,goto 0,b 1,watch x,catch,c,c,c,c,b nothing";
    let debug =
        ["debug", "--batch"].into_iter().chain(commands.split(',').flat_map(|command| ["-x", command]));
    let folder = hostile();
    let debug = debug.collect::<Vec<_>>();
    let questions = [&["info"][..], &["report"], &["diff", "b.rules"], &debug];
    let questions = questions.map(|words| [words, &["a.wst"]].concat()).into_iter().chain([vec![
        "find",
        "a.wst",
        "x != null",
    ]]);
    let both_ways = questions.flat_map(|words| [[&words[..], &["--json"]].concat(), words]);
    for arguments in both_ways.chain([vec!["show", "a.wst"]]) {
        // Without colour, escapes would be stripped on their way out.
        let ran = Ran::of(folder.command(&arguments).env("CLICOLOR_FORCE", "1"));
        assert!(ran.status < 2 && ran.out.contains("1+1"), "{arguments:?}: {ran:?}");
        assert_harmless(&(ran.out + &ran.err));
    }
}

#[test]
fn its_text_stays_text_in_every_export() {
    let folder = hostile();
    let ran = folder.ok(&["export", "a.wst", "-o", "a.vcd", "-o", "a.csv", "-o", "a.jsonl", "-o", "a.html"]);
    folder.ok(&["report", "a.wst", "--lcov", "a.lcov", "--profile", "a.json"]);
    assert_harmless(&ran.err);
    assert_eq!(folder.path("").read_dir().unwrap().count(), 9, "the two inputs, the six outputs and a.gtkw");
    ["a.vcd", "a.gtkw", "a.csv", "a.jsonl", "a.lcov"]
        .into_iter()
        .for_each(|name| assert_harmless(&folder.read(name)));

    let page = folder.read("a.html");
    let dump = folder.read("a.vcd");
    let table = folder.read("a.csv");
    assert!(page.contains("img src=x") && !page.contains("<img src=x"));
    let mut parser = vcd::Parser::new(dump.as_bytes());
    parser.parse_header().unwrap();
    let times = parser
        .filter_map(|item| if let vcd::Command::Timestamp(time) = item.unwrap() { Some(time) } else { None });
    assert_eq!(times.max(), Some(5));
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(table.as_bytes()).into_records();
    let cells: Vec<String> =
        rows.flat_map(|row| row.unwrap().iter().map(String::from).collect::<Vec<_>>()).collect();
    assert!(
        cells.iter().any(|cell| cell.starts_with("'=1+1")) && !cells.iter().any(|cell| cell.starts_with('='))
    );
}

#[test]
fn an_editor_is_not_sent_to_the_files_that_it_names() {
    for text in [Some("secret\n".to_owned()), None] {
        let folder = Folder::with("private.txt", "secret\n");
        let path = Some(folder.path("private.txt").to_string_lossy().into_owned());
        record(&folder, "f", Source { name: "a.x".into(), path, text });
        let mut server = folder
            .command(&["dap"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut input = server.stdin.take().unwrap();
        let mut output = std::io::BufReader::new(server.stdout.take().unwrap());
        let mut ask = |command: &str, arguments, awaited: &str| {
            let request =
                json!({"seq": 1, "type": "request", "command": command, "arguments": arguments}).to_string();
            write!(input, "Content-Length: {}\r\n\r\n{request}", request.len()).unwrap();
            let mut said = std::iter::from_fn(|| wavestep_dap_framing::read(&mut output).unwrap());
            said.find(|message| message["event"] == awaited || message["command"] == awaited).unwrap()
        };
        ask("initialize", json!({"adapterID": "wavestep"}), "initialize");
        ask("launch", json!({"program": folder.path("a.wst")}), "initialized");
        let thread = ask("configurationDone", json!({}), "stopped")["body"]["threadId"].clone();
        let stack = ask("stackTrace", json!({"threadId": thread}), "stackTrace");
        let source = &stack["body"]["stackFrames"][0]["source"];
        assert!(source["sourceReference"] == 1 && source["path"] == "a.x", "{stack}");
        drop(input);
        server.wait().unwrap();
    }
}

#[test]
fn a_very_long_name_breaks_no_table() {
    let folder = Folder::with("b.rules", "");
    let name = "n".repeat(70_000);
    record(&folder, &name, Source::embedded(&name, &name));
    assert!(folder.ok(&["report", "a.wst"]).out.contains("1 of 1 lines ran"));
    assert!(folder.ok(&["show", "a.wst"]).out.len() < 10_000);
    assert_eq!(folder.debug(&["a.wst"], &["history x", "bt", "list"]).status, 0);
}

#[test]
fn a_vast_decimal_is_not_worked_with() {
    for (digits, answer) in [(1000, "true\n"), (200_000, "")] {
        let folder = Folder::with("b.rules", "");
        record(&folder, &"9".repeat(digits), Source::default());
        let ran = folder.debug(&["a.wst"], &["goto 3", "p x > 1"]);
        assert!(ran.out.ends_with(answer) && ran.status == i32::from(answer.is_empty()), "{}", ran.err);
    }
}

#[test]
fn a_summary_that_lies_puts_no_text_in_a_number() {
    let folder = Folder::with(
        "p.rules",
        "any x = 0.5\nnumber i = 0\nwhile (i < 300) {\ni = i + 1\nif (i == 150) { x = \"@ $end\" } else { x = 0.5 }\n}",
    );
    folder.ok(&["record", "p.rules", "--max-size", "8k"]);
    let mut blocks = unpack(&std::fs::read(folder.path("p.wst")).unwrap());
    blocks
        .iter_mut()
        .filter(|block| block.kind == CHUNK)
        .skip(3)
        .for_each(|chunk| chunk.parcels[0] = vec![0, 0]);
    folder.write("p.wst", pack(&blocks));
    folder.ok(&["export", "p.wst", "-o", "p.vcd"]);
    let dump = folder.read("p.vcd");
    assert!(dump.contains("r0.5 ") && !dump.contains("@ $end"), "{dump}");
}

#[test]
fn a_test_cannot_end_before_it_starts() {
    // A call, a step and a span's start, in a chunk that claims no steps.
    let parcels = vec![vec![0, 0], vec![0; 4], vec![0xd1, 0, 0, 0xe0], vec![0]];
    let chunk = Block { kind: CHUNK, notable: 32, events: 3, parcels, ..Block::default() };
    let declarations = Block::of(DECLARATIONS, r#"[{"source":{}},{"function":{}},{"site":[0,1,1,null]}]"#);
    let folder = Folder::with("a.wst", pack(&[Block::of(HEADER, "{}"), declarations, chunk]));
    let ran = folder.run(&["info", "--json", "a.wst"]);
    assert!(ran.status == 2 && ran.err.contains("miscounts its steps"), "{ran:?}");
}

#[test]
fn memory_has_a_ceiling() {
    let calls = 5_000_000;
    let parcels = vec![vec![0, 0], vec![0; 4], [0xd1, 0].repeat(calls), Vec::new()];
    let chunk = Block { kind: CHUNK, events: calls as u32, parcels, ..Block::default() };
    let file = pack(&[
        Block::of(HEADER, "{}"),
        Block::of(DECLARATIONS, r#"[{"source":{}},{"function":{}}]"#),
        chunk,
    ]);
    assert!(file.len() < 2000);
    let folder = Folder::with("deep.wst", file);
    let ran = Ran::of(folder.command(&["report", "deep.wst"]).env("WAVESTEP_MAX_MEMORY", "100M"));
    assert!(
        ran.status == 2 && ran.err.contains("more than 100.00 MiB of memory; WAVESTEP_MAX_MEMORY"),
        "{ran:?}"
    );
}

#[test]
fn a_later_format_asks_for_an_upgrade() {
    let folder = Folder::with("new.wst", b"\x89WST\r\n\x1a\n\x03\0\0\0and what follows may be anything");
    let ran = folder.run(&["info", "new.wst"]);
    let message = "error: cannot open new.wst: it is in format 3, and this wavestep reads up to format 2; upgrade wavestep\n";
    assert_eq!((ran.status, ran.err.as_str()), (2, message));
}
