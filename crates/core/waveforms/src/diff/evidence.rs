//! Describes where two sides part: each one's statement, and the values that it read.

use wavestep_expressions::lexer::{TokenKind, tokens};
use wavestep_expressions::{
    ExecutionPoint, Expression, Fault, Names, Reader, Reads, ThreadDepth, format_plain,
};
use wavestep_model::{Event, Moment, Value};
use wavestep_trace::Replay;

use super::align::Divergence;
use super::extent::Extent;
use super::pairing::Pairing;
use super::target::path;
use super::{Difference, Evidence, long};
use crate::Result;

pub const MOST_READS: usize = 12;
const LONGEST_LINE: usize = 2000;
const VALUE_ROOM: usize = 200;

pub fn describe(divergence: &Divergence, sides: &[Extent; 2], pairing: &Pairing) -> Result<Difference> {
    let mut values = divergence.sides.clone().map(|(_, value)| value);
    let mut signal = divergence.target.name(pairing);
    if let Some((path, texts)) = &divergence.deep {
        signal += path;
        values = texts.each_ref().map(|text| Some(Value::Symbol(text.into())));
    }
    // Two long collections that are shown alike are told apart by an element.
    if let Some([left, right]) = divergence.long
        && divergence.is_shown_alike
        && divergence.deep.is_none()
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

fn evidence(side: &Extent, moment: Moment, value: Option<&Value>) -> Result<Evidence> {
    let mut replay = Replay::new(side.trace.clone());
    // A result belongs to the statement that returns it, which is over once the return has happened.
    if let Some(Event::Return(_) | Event::Unwind) = replay.seek(moment)? {
        replay.seek(Moment(moment.0 - 1))?;
    }
    // What a test passes in is shown where the code that it calls gets it.
    if side.has_own_inputs() {
        enter_callee(&mut replay)?;
    }
    let at = ThreadDepth::acting(&replay).outside_library(&replay);
    let mut point = ExecutionPoint::of_cause(&replay);
    if replay.is_at_last_tick() {
        point = ExecutionPoint::at(&replay, at);
    }
    let value = value.map(|value| format_plain(value, &side.trace.catalog().dialect));
    let frame = replay.frame(at.thread, at.depth).map(|view| *view.frame);
    let Some(frame) = frame.filter(|_| point.line.is_some()) else {
        return Ok(Evidence { point, value, test: None, source: None, reads: Default::default(), moment });
    };
    replay.seek(frame.stepped)?;
    Ok(Evidence { point, value, moment, ..at_step(&mut replay, at)? })
}

/// Among a call's arguments, goes on to its first step.
fn enter_callee(replay: &mut Replay) -> Result<()> {
    let at = ThreadDepth::innermost(replay);
    let has_begun = |replay: &Replay| replay.frame(at.thread, at.depth).map(|view| view.frame.site.is_some());
    if has_begun(replay) != Some(false) {
        return Ok(());
    }
    let mut ahead = replay.clone();
    while has_begun(&ahead) == Some(false) && ahead.advance()?.is_some() {}
    if has_begun(&ahead) == Some(true) {
        *replay = ahead;
    }
    Ok(())
}

/// The statement that a frame is about to run, with the paths on its line.
pub fn at_step(replay: &mut Replay, at: ThreadDepth) -> Result<Evidence> {
    let mut reads = serde_json::Map::new();
    for path in paths_at(replay, at)? {
        if reads.len() < MOST_READS {
            reads.insert(path.text, in_brief(&path.value, replay)?.into());
        }
    }
    let point = ExecutionPoint::at(replay, at);
    Ok(Evidence {
        point,
        value: None,
        test: None,
        source: line_at(replay, at),
        reads,
        moment: replay.moment(),
    })
}

pub fn in_brief(value: &Value, replay: &mut Replay) -> Result<String> {
    Ok(Reader::new(replay, &mut Reads::default()).format_within(value, VALUE_ROOM)?)
}

fn line_at(replay: &Replay, at: ThreadDepth) -> Option<String> {
    let function = replay.frame(at.thread, at.depth)?.frame.function;
    let line = replay.catalog().source_of(function).line(ExecutionPoint::at(replay, at).line?)?.trim();
    Some(line[..line.floor_char_boundary(LONGEST_LINE)].into())
}

pub struct PathValue {
    pub text: String,
    pub value: Value,
    pub written: Moment,
}

/// The paths on a frame's line that have a value at the cursor.
pub fn paths_at(replay: &mut Replay, at: ThreadDepth) -> Result<Vec<PathValue>> {
    let line = line_at(replay, at).unwrap_or_default();
    let names = Names::new(replay.catalog());
    let mut found = Vec::new();
    for path in paths_read(&line) {
        found.extend(Fault::tolerate(read(path, &names, replay, at))?);
    }
    Ok(found)
}

fn read(
    path: &str,
    names: &Names,
    replay: &mut Replay,
    at: ThreadDepth,
) -> std::result::Result<PathValue, Fault> {
    let found = Expression::parse(path, names, replay)?.evaluate(replay, at, &mut Reads::default())?;
    Ok(PathValue { text: path.into(), written: found.written.ok_or(Fault::Unknown)?, value: found.value })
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
