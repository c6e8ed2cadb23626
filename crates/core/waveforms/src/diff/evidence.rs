//! Describes where two sides part: each one's statement, and the values that it read.

use wavestep_expressions::lexer::{TokenKind, tokens};
use wavestep_expressions::{
    ExecutionPoint, Expression, Fault, Names, Reader, Reads, ThreadDepth, format_plain,
};
use wavestep_model::{Moment, Value};
use wavestep_trace::Replay;

use super::align::Divergence;
use super::pairing::Pairing;
use super::target::path;
use super::{Difference, Evidence, Side, long};
use crate::Result;

const MOST_READS: usize = 12;
const LONGEST_LINE: usize = 2000;
const VALUE_ROOM: usize = 200;

pub fn describe(divergence: &Divergence, sides: &[Side; 2], pairing: &Pairing) -> Result<Difference> {
    let mut values = divergence.sides.clone().map(|(_, value)| value);
    let mut signal = divergence.target.name(pairing);
    // Two long collections that are shown alike are told apart by an element.
    if let Some([left, right]) = divergence.long
        && divergence.is_shown_alike
    {
        let at = |side: usize| -> Result<Replay> {
            let mut replay = Replay::new(sides[side].trace.clone());
            replay.seek(divergence.sides[side].0)?;
            Ok(replay)
        };
        if let Some(elements) = long::first_difference([(&mut at(0)?, left), (&mut at(1)?, right)])? {
            let shared_key = Some(elements[0].0.clone()).filter(|key| *key == elements[1].0);
            signal = path(signal, shared_key.as_ref());
            let format_element = |(key, text)| match shared_key {
                Some(_) => text,
                None => format!("{{… {} = {text} …}}", path(String::new(), Some(&key))),
            };
            values = elements.map(|element| Some(Value::Symbol(format_element(element).into())));
        }
    }
    let side = |side: usize| -> Result<Evidence> {
        let mut evidence = evidence(&sides[side], divergence.sides[side].0, values[side].as_ref())?;
        if let (Some(value), Some(types)) = (&mut evidence.value, &divergence.types) {
            *value = format!("{value} {}", pairing.types.label(types, side));
        }
        Ok(evidence)
    };
    Ok(Difference { signal, left: side(0)?, right: side(1)? })
}

fn evidence(side: &Side, moment: Moment, value: Option<&Value>) -> Result<Evidence> {
    let mut replay = Replay::new(side.trace.clone());
    let catalog = side.trace.catalog();
    // A result belongs to the statement that returns it, which is over once the return has happened.
    if let Some(wavestep_model::Event::Return(_)) = replay.seek(moment)? {
        replay.seek(Moment(moment.0 - 1))?;
    }
    let at = ThreadDepth::acting(&replay);
    let mut point = ExecutionPoint::of_cause(&replay);
    if replay.is_at_last_tick() {
        point = ExecutionPoint::at(&replay, at);
    }
    let frame = replay.frame(at.thread, at.depth).map(|view| *view.frame);
    let source = frame.zip(point.line).and_then(|(frame, line)| catalog.source_of(frame.function).line(line));
    let source = source.map(|line| line.trim()).map(|line| &line[..line.floor_char_boundary(LONGEST_LINE)]);
    let mut reads = serde_json::Map::new();
    if let Some((frame, line)) = frame.zip(source) {
        replay.seek(frame.stepped)?;
        let names = Names::new(catalog);
        for path in paths_read(line) {
            let text = Fault::tolerate(read(path, &names, &mut replay, at))?;
            if let Some(text) = text
                && reads.len() < MOST_READS
            {
                reads.insert(path.into(), text.into());
            }
        }
    }
    let value = value.map(|value| format_plain(value, &catalog.dialect));
    Ok(Evidence { point, value, source: source.map(str::to_owned), reads, moment })
}

fn read(
    path: &str,
    names: &Names,
    replay: &mut Replay,
    at: ThreadDepth,
) -> std::result::Result<String, Fault> {
    let mut reads = Reads::default();
    let found = Expression::parse(path, names, replay)?.evaluate(replay, at, &mut reads)?;
    found.written.ok_or(Fault::Unknown)?;
    Ok(Reader::new(replay, &mut reads).format_within(&found.value, VALUE_ROOM)?)
}

/// The text on a line that looks like a path: `n`, `arr[j + 1]`, `node.left`. A recording has no syntax
/// trees, so whatever does not turn out to name a value is dropped later.
fn paths_read(line: &str) -> Vec<&str> {
    let mut paths = Vec::new();
    for token in tokens(line) {
        let (before, rest) = line.split_at(token.start);
        if rest.starts_with("//") {
            break;
        }
        if token.kind != TokenKind::Word || before.ends_with('.') {
            continue;
        }
        let (path, after) = rest.split_at(path_length(rest));
        let after = after.trim_start();
        let is_assigned = after.starts_with('=') && !after.starts_with("==");
        if after.starts_with('(') {
            // Of `list.size()`, what is read is `list`.
            paths.extend(path.rsplit_once('.').map(|(subject, _)| subject));
        } else if !is_assigned {
            paths.push(path);
        }
    }
    paths
}

fn path_length(text: &str) -> usize {
    let mut depth = 0;
    for token in tokens(text) {
        match token.kind {
            TokenKind::Word | TokenKind::Other('.') => {}
            TokenKind::Other('[') => depth += 1,
            _ if depth == 0 => return token.start,
            TokenKind::Other(']') => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

#[test]
fn paths_are_found_around_literals_and_not_in_them() {
    let line = r#"sum = "a\\" + ages["]"] + list.size() + row[i].x; // old"#;
    assert_eq!(paths_read(line), [r#"ages["]"]"#, "list", "row[i].x", "i"]);
}
