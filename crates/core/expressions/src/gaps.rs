//! The gaps in a recording, as questions over a run need to know them.

use std::ops::Range;

use wavestep_model::{Ending, Event, Step};
use wavestep_trace::{Notable, Replay, Result, Trace};

use crate::lexer::{Token, TokenKind, tokens};
use crate::{ExecutionPoint, ThreadDepth};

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
    let innermost = ThreadDepth::innermost(&replay);
    let catalog = trace.catalog();
    // The rest of each caller's statement runs in the gap too, as the assignment in `total = compute()` does.
    let mut callee = replay.last_left();
    for depth in (1..=innermost.depth).rev() {
        let at = ThreadDepth { depth, ..innermost };
        let Some(function) = replay.frame(at.thread, depth).map(|view| view.frame.function) else { continue };
        let line =
            ExecutionPoint::at(&replay, at).line.and_then(|line| catalog.source_of(function).line(line));
        let recorded = catalog.functions().get(callee.index()).map_or("", |callee| &callee.name);
        let recorded = recorded.rsplit('.').next().unwrap_or_default();
        if !line.is_some_and(|line| is_idle(line, recorded)) {
            return Ok(false);
        }
        callee = function;
    }
    Ok(innermost.depth > 0)
}

/// Words that bind or unbind a name, or run code with no brackets to show it.
const ACTIVE_WORDS: [&str; 12] =
    ["as", "await", "class", "def", "del", "for", "import", "in", "new", "raise", "throw", "yield"];

/// Whether a line surely changes no value: it has only names, literals and operators that read them, and calls
/// nothing but `print` and the function `recorded`, whose steps have been seen.
fn is_idle(line: &str, recorded: &str) -> bool {
    let line = line.trim();
    // A loop whose body has no further step has run out.
    if let Some((_, bounds)) = line.strip_prefix("for ").and_then(|rest| rest.split_once(" in range(")) {
        return bounds.strip_suffix("):").is_some_and(|bounds| is_idle(bounds, ""));
    }
    let line = line.strip_prefix("System.out.").unwrap_or(line);
    let is_number = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    let mut depth = 0;
    let mut previous: Option<Token> = None;
    for token in tokens(line).filter(|token| !token.text.trim().is_empty()) {
        let before = &line[..token.start];
        let after = &line[token.start + token.text.len()..];
        let last = previous.map_or("", |previous| previous.text);
        let follows_operand =
            last == ")" || previous.is_some_and(|own| !matches!(own.kind, TokenKind::Other(_)));
        let is_harmless = match token.kind {
            TokenKind::Other('#') => break,
            TokenKind::Other('/') if after.starts_with('/') && [";", "}"].contains(&last) => break,
            TokenKind::Word => !ACTIVE_WORDS.contains(&token.text),
            TokenKind::Quoted => interpolates_only_names(token.text),
            TokenKind::Other('(') => {
                !follows_operand || ["print", "println", "if", "while", "return", recorded].contains(&last)
            }
            TokenKind::Other('=') if depth > 0 && ["sep", "end", "flush"].contains(&last) => true,
            TokenKind::Other('=') => {
                let is_shift = before.ends_with("<<") || before.ends_with(">>");
                after.starts_with('=') || (before.ends_with(['=', '!', '<', '>']) && !is_shift)
            }
            TokenKind::Other(sign @ ('+' | '-')) => !after.starts_with(sign),
            // Before an operand, it takes the items of an iterator.
            TokenKind::Other('*') => follows_operand,
            TokenKind::Other('.') => is_number(last) && is_number(after),
            TokenKind::Other(other) => "),;:/%<>!{}".contains(other),
        };
        if !is_harmless {
            return false;
        }
        depth += token.nesting();
        previous = Some(token);
    }
    // Otherwise the statement has more lines.
    depth == 0
}

/// Whether each `{…}` in a literal holds no more than a name and a format, as `{total:.2f}` does.
fn interpolates_only_names(literal: &str) -> bool {
    literal.split('{').skip(1).all(|rest| {
        let Some((inside, _)) = rest.split_once('}') else { return false };
        let name = inside.split_once(':').map_or(inside, |(name, _)| name);
        name.chars().all(|character| character.is_alphanumeric() || character == '_')
    })
}

#[test]
fn only_a_statement_that_plainly_changes_nothing_is_idle() {
    let active = r#"n = 1 | n += 1 | n++; | n <<= 1 | xs[0] = 1 | del n | import os | shuffle(xs) | reset()
        print(xs.pop()) | print(f()) | print(f ()) | print(main()()) | print(n := 1) | print(*items) | print(
        print(counts[k]) | print(n, file=out) | print(f"{f()}") | print('${f()}'); | print(f"{f("a")}")
        n = main() | log.print(n) | for n in items: | for n in range(f()): | for n in range(3): f(n)"#;
    for line in active.split(['|', '\n']) {
        assert!(!is_idle(line, "main"), "{line}");
    }
    let idle = r#"print(xs, n, sep='') | print('xs.pop() = 1') | print(n * 1.5)  # f() | return 0 | } | main()
        print(f"{n:.2f}") | print('$n'); // f() | System.out.println("n " + n); | for n in range(3): | while n <= 3:"#;
    for line in idle.split(['|', '\n']) {
        assert!(is_idle(line, "main"), "{line}");
    }
}
