//! The gaps in a recording, as questions over a run need to know them.

use std::ops::Range;

use wavestep_model::{Ending, Event, Step, Value};
use wavestep_trace::{Notable, Replay, Result, Trace};

use crate::lexer::{Token, TokenKind, tokens};
use crate::{ExecutionPoint, ThreadDepth, visible};

pub const GAP_REASON: &str = "the program ran unrecorded after that point";

/// In order, those of some steps that a gap follows before the next step does.
pub fn steps_before_gaps(trace: &Trace, steps: Range<u64>) -> Result<Vec<Step>> {
    let mut found = Vec::new();
    let mut replay = Replay::new(trace.clone());
    for number in trace.chunk_of_step(Step(steps.start))..=trace.chunk_of_step(Step(steps.end)) {
        let chunk = *trace.chunk(number);
        if !chunk.notable.intersects(Notable::GAP) {
            continue;
        }
        replay.enter_chunk(number)?;
        while replay.moment() < chunk.end
            && let Some(event) = replay.advance()?
        {
            if event == Event::Gap && !replay.is_editing() {
                found.extend(replay.step().filter(|step| steps.contains(&step.0)));
            }
        }
    }
    found.dedup();
    Ok(found)
}

/// A program that is recorded by stepping ends in a gap, since it is gone before its last statement's effect can be
/// read. This tells whether that statement is one such as `print(total)`, which leaves every value as it was.
pub fn ends_in_idle_gap(trace: &Trace) -> Result<bool> {
    let has_exited = matches!(trace.ending(), Some(Ending::Exited { .. }));
    let Some(last) = trace.steps().checked_sub(1) else { return Ok(false) };
    if !has_exited || trace.header().stops_only || steps_before_gaps(trace, last..last + 1)?.is_empty() {
        return Ok(false);
    }
    let mut replay = Replay::new(trace.clone());
    replay.seek_step(Step(last))?;
    let at = ThreadDepth::innermost(&replay);
    let catalog = trace.catalog();
    let source = replay.frame(at.thread, at.depth).map(|view| catalog.source_of(view.frame.function));
    let line = source.zip(ExecutionPoint::at(&replay, at).line).and_then(|(source, line)| source.line(line));
    let Some(line) = line else { return Ok(false) };
    let objects = visible(&replay, at).into_iter().filter(|(_, cell)| matches!(cell.value, Value::Object(_)));
    let objects: Vec<&str> = objects.map(|(variable, _)| catalog[variable].name.as_str()).collect();
    let mut prints = false;
    while let Some(event) = replay.advance()? {
        prints |= matches!(event, Event::Output(..));
    }
    Ok(!may_write(line, &objects, prints))
}

/// Whether a line assigns, calls a method of one of some objects, or hands one to anything but a print.
fn may_write(line: &str, objects: &[&str], prints: bool) -> bool {
    let mut depth = 0;
    let mut writes = |token: Token| {
        depth += token.nesting();
        let after = &line[token.start + token.text.len()..];
        match token.kind {
            TokenKind::Other('=') => depth == 0,
            TokenKind::Other(sign @ ('+' | '-')) => after.starts_with(sign),
            TokenKind::Word if objects.contains(&token.text) => {
                let past_fields =
                    after.trim_start_matches(|c: char| c == '.' || c == '_' || c.is_alphanumeric());
                !prints || past_fields.starts_with('(')
            }
            _ => false,
        }
    };
    tokens(line).any(&mut writes)
}

#[test]
fn only_a_statement_that_plainly_changes_nothing_is_idle() {
    for line in ["n = 1", "n += 1", "n++;", "print(xs.pop())", "xs[0] = 1"] {
        assert!(may_write(line, &["xs"], true), "{line}");
    }
    for line in ["print(xs, n, sep='')", "print('xs.pop() = 1')", "print(xs.length)", "return 0"] {
        assert!(!may_write(line, &["xs"], true), "{line}");
    }
    assert!(may_write("shuffle(xs)", &["xs"], false));
}
