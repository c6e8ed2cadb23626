//! The target that works out expressions, and so runs a recording's own code, on a damaged recording.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tempfile::NamedTempFile;
use wavestep_engine::{Language, Launch, adopt_semantics, record_to_end};
use wavestep_testkit::packing::unpack;
use wavestep_testkit::{root, tools};
use wavestep_trace::Limits;

use crate::questions::replies;
use crate::recordings::{IntoFile, marked, open, packed};

/// In an input, a class file stands between two of these in place of its Base64, so that each of its bytes can change alone.
const CLASS_FILE: &[u8] = b"\xf5\xb3\xf5\xb3";
/// How a class file starts, in Base64.
const MAGIC: &[u8] = b"yv66vg";

fn languages() -> Vec<Box<dyn Language>> {
    vec![
        Box::new(wavestep_java_recorder::Java),
        Box::new(wavestep_rules::Rules::default()),
        Box::new(wavestep_apex_project::Apex),
        Box::new(wavestep_dap_client::Dart),
        Box::new(wavestep_dap_client::AnyAdapter),
    ]
}

/// The first line has debugger commands, and the rest is a recording with marks. It is accepted if none of them fails.
pub fn evaluator(input: &[u8]) -> bool {
    let Some((commands, recording)) = split_at(input, b"\n") else { return false };
    let Ok(commands) = str::from_utf8(commands) else { return false };
    // The other commands write files.
    let is_question = |command: &str| {
        ["p ", "b ", "goto "].iter().any(|start| command.starts_with(start)) || command == "c"
    };
    let Ok(trace) = open(&packed(&encode_classes(recording))) else { return false };
    adopt_semantics(&trace, &languages());
    let commands: Vec<&str> =
        commands.split(';').filter(|command| is_question(command)).chain(["locals"]).collect();
    replies(&trace, &commands.join(";"))
        .is_ok_and(|said| said.iter().all(|reply| !reply.contains("\"event\":\"error\"")))
}

fn split_at<'a>(bytes: &'a [u8], mark: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let start = bytes.windows(mark.len()).position(|window| window == mark)?;
    Some((&bytes[..start], &bytes[start + mark.len()..]))
}

fn encode_classes(mut rest: &[u8]) -> Vec<u8> {
    let mut encoded = Vec::new();
    while let Some((before, inside)) = split_at(rest, CLASS_FILE)
        && let Some((class, after)) = split_at(inside, CLASS_FILE)
    {
        encoded.extend([before, STANDARD.encode(class).as_bytes()].concat());
        rest = after;
    }
    [&encoded, rest].concat()
}

fn decode_classes(mut rest: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::new();
    while let Some((before, inside)) = split_at(rest, MAGIC)
        && let Some((text, _)) = split_at(inside, b"\"")
    {
        let class = STANDARD.decode([MAGIC, text].concat()).unwrap();
        decoded.extend([before, CLASS_FILE, &class, CLASS_FILE].concat());
        rest = &inside[text.len()..];
    }
    [&decoded, rest].concat()
}

/// A recording of a program of the repository's, or else one of its recordings.
fn recording_of(path: &str) -> Vec<u8> {
    let launch = Launch { program: Some(root().join(path)), ..Launch::default() };
    if path.ends_with(".wst") {
        return std::fs::read(root().join(path)).unwrap();
    }
    let (file, saved) = NamedTempFile::new().unwrap().into_parts();
    let languages = languages();
    let language = languages.iter().find(|language| language.accepts(&launch)).unwrap();
    let mut target = language.start(&launch, Arc::new(IntoFile(file, Limits::default()))).unwrap();
    record_to_end(&mut *target, &launch.interrupt).unwrap();
    std::fs::read(&saved).unwrap()
}

/// In `evaluator.txt`, a line with a path and some motions is followed by expressions to print there.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for section in include_str!("../seeds/evaluator.txt").split("\n\n") {
        let mut lines = section.lines();
        let (path, motions) = lines.next().unwrap().split_once(' ').unwrap();
        if path.ends_with(".java") && tools::JDK.find().is_none() {
            continue;
        }
        let recording = decode_classes(&marked(0, &unpack(&recording_of(path)))[1..]);
        seeds.extend(
            lines.map(|expression| [format!("{motions};p {expression}\n").as_bytes(), &recording].concat()),
        );
    }
    seeds
}
