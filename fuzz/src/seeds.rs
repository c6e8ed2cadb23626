//! Sound inputs for each target to start from, mostly the repository's own examples.

use std::path::{Path, PathBuf};

use wavestep_testkit::packing::unpack;
use wavestep_testkit::root;

use crate::evaluators::seeds as evaluator;
use crate::questions::QUESTIONS;
use crate::{recordings, sample};

type Seeds = Vec<Vec<u8>>;

pub struct FuzzTarget {
    pub name: &'static str,
    pub run: fn(&[u8]) -> bool,
    pub seeds: fn() -> Seeds,
}

macro_rules! targets {
    ($($name:ident)*) => {
        pub const TARGETS: &[FuzzTarget] = &[$(FuzzTarget { name: stringify!($name), run: crate::$name, seeds: $name }),*];
    };
}

targets!(recording evaluator class_file jdwp_packets dap_frames condition imported_events apex query formula);

fn files(folder: &Path, extension: &str) -> Seeds {
    let mut paths: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

fn lines(text: &str) -> Seeds {
    text.lines().map(Vec::from).collect()
}

fn recording() -> Seeds {
    let samples = [(1000, 3), (24, 3), (8, 1030)].map(|(events, length)| sample::recording(events, length));
    let tail = |file: &Vec<u8>| sample::tail(&recordings::open(file).unwrap()).unwrap();
    let tails: Seeds = samples[1..].iter().map(tail).collect();
    // A longer one would make every run slow.
    let is_short = |file: &Vec<u8>| file.len() < 4000;
    let kept = files(&root().join("tests/recordings"), "wst").into_iter().filter(is_short);
    let asked = |file: Vec<u8>| {
        (0..QUESTIONS.len() as u8).map(move |question| recordings::marked(question, &unpack(&file)))
    };
    samples
        .into_iter()
        .chain(tails)
        .chain(kept)
        .flat_map(asked)
        .chain([[vec![0x80], sample::recording(1000, 3)].concat()])
        .collect()
}

/// There are none without a JDK.
fn class_file() -> Seeds {
    let folder = tempfile::tempdir().unwrap();
    let sources = ["Sorts", "Threads", "Tour"].map(|name| root().join(format!("examples/java/{name}.java")));
    let _ = wavestep_java_common::jdk::javac(&Default::default(), |javac| {
        javac.args(["-g", "-d"]).arg(folder.path()).args(&sources)
    });
    files(folder.path(), "class")
}

/// With ids of one byte.
fn jdwp_packets() -> Seeds {
    let packet = |end: [u8; 3], body: &[u8]| {
        [&[0][..], &(11 + body.len() as u32).to_be_bytes(), &[0, 0, 0, 1], &end, body].concat()
    };
    let event = |kind: u8, rest: &[&[u8]]| {
        packet([0, 64, 100], &[&[2, 0, 0, 0, 1, kind, 0, 0, 0, 1, 9], &rest.concat()[..]].concat())
    };
    let place = &[1, 2, 3, 0, 0, 0, 0, 0, 0, 0, 4];
    vec![
        event(2, &[place]),
        event(4, &[place, b"L\x05", place]),
        event(8, &[b"\x01\x02\0\0\0\x03LA;\0\0\0\x07"]),
        event(21, &[place, b"\x01\x02\x03L\x05Z\x01"]),
        event(42, &[place, b"I\0\0\0\x07"]),
        packet([0x80, 0, 0], b"C\0\0\0\x02\0a\0b"),
        packet([0x80, 0, 20], b""),
    ]
}

fn dap_frames() -> Seeds {
    let bodies = [
        r#"{"seq":1,"type":"request","command":"next","arguments":{"threadId":1}}"#,
        r#"["\ud83d\ude00 \ud83d",1.5]"#,
    ];
    let framed =
        bodies.map(|body| format!("Content-Type: a\r\nContent-Length: {}\r\n\r\n{body}", body.len()));
    vec![framed.concat().into()]
}

fn condition() -> Seeds {
    lines(include_str!("../seeds/conditions.txt"))
}

fn imported_events() -> Seeds {
    vec![include_bytes!("../seeds/events.jsonl").into()]
}

fn apex() -> Seeds {
    let examples = root().join("examples/apex");
    [
        files(&examples, "apex"),
        files(&examples.join("classes"), "cls"),
        lines(include_str!("../seeds/apex.txt")),
    ]
    .concat()
}

fn query() -> Seeds {
    lines(include_str!("../seeds/queries.txt"))
}

fn formula() -> Seeds {
    lines(include_str!("../seeds/formulas.txt"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_seed_is_accepted() {
        for target in TARGETS {
            let seeds = (target.seeds)();
            assert!(
                !seeds.is_empty()
                    || target.name == "class_file" && wavestep_testkit::tools::JDK.find().is_none()
            );
            for (number, seed) in seeds.iter().enumerate() {
                assert!(
                    (target.run)(seed),
                    "{} {number}: {:.200}",
                    target.name,
                    String::from_utf8_lossy(seed)
                );
            }
        }
    }
}
