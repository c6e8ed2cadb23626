//! The named stretches of a run, such as its tests.

use wavestep_model::text::suggesting;
use wavestep_model::{ArcStr, Event, Moment, Outcome, Step};
use wavestep_trace::{Notable, Replay, Trace};

use crate::error::{Result, refuse};

#[derive(Clone, Debug)]
pub struct Span {
    pub name: ArcStr,
    pub start: Moment,
    /// Where it failed, or else where it ended.
    pub focus: Moment,
    pub steps: std::ops::Range<Step>,
    /// None if the recording ends first.
    pub outcome: Option<Outcome>,
}

/// Every span, in order of starting.
pub fn spans(trace: &Trace) -> wavestep_trace::Result<Vec<Span>> {
    let mut spans = Vec::<Span>::new();
    let mut replay = Replay::new(trace.clone());
    // By name, the indices of those that have not ended.
    let mut open = std::collections::HashMap::<ArcStr, Vec<usize>>::new();
    for chunk in
        (0..trace.chunk_count()).filter(|&chunk| trace.chunk(chunk).notable.intersects(Notable::SPAN))
    {
        replay.enter_chunk(chunk)?;
        while replay.moment() < trace.chunk(chunk).end {
            let event = replay.advance()?;
            let next_step = replay.step().map_or(Step(0), |step| Step(step.0 + 1));
            match event {
                Some(Event::SpanStart(name)) => {
                    open.entry(name.clone()).or_default().push(spans.len());
                    let steps = next_step..Step(trace.steps());
                    spans.push(Span {
                        name,
                        start: replay.moment(),
                        focus: trace.end(),
                        steps,
                        outcome: None,
                    });
                }
                Some(Event::SpanEnd(name, outcome, focus)) => {
                    if let Some(index) = open.get_mut(&name).and_then(Vec::pop) {
                        let span = &mut spans[index];
                        span.outcome = Some(outcome);
                        span.focus = focus;
                        span.steps.end = next_step;
                    } else if trace.cut().is_some() {
                        // It began before the cut.
                        let steps = Step(0)..next_step;
                        spans.push(Span { name, start: trace.start(), focus, steps, outcome: Some(outcome) });
                    }
                }
                _ => {}
            }
        }
    }
    if spans.iter().any(|span| span.steps.start > span.steps.end) {
        return Err(wavestep_trace::Error::Invalid("a chunk miscounts its steps"));
    }
    spans.sort_by_key(|span| span.start);
    Ok(spans)
}

/// The span that a user means by a test's name, with or without its package. Of several runs of one
/// test, it is the first that failed.
pub fn span_named<'a>(spans: &'a [Span], test: &str) -> Result<&'a Span> {
    // Maven names a test `FooTest#bar`.
    let wanted = test.to_lowercase().replace('#', ".");
    let qualifies = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '$']))
    };
    let is_it = |span: &&Span| {
        let name = span.name.split(['(', '[']).next().unwrap_or_default().to_lowercase();
        span.name == test || qualifies(&name, &wanted) || (name.contains('.') && qualifies(&wanted, &name))
    };
    let found = spans.iter().filter(is_it).min_by_key(|span| span.outcome != Some(Outcome::Fail));
    let known = spans.iter().map(|span| span.name.as_str());
    found.map_or_else(
        || refuse(suggesting(format!("the recording has no test named {test}"), test, known)),
        Ok,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_found_however_it_is_qualified() {
        let span = |name: &str| Span {
            name: name.into(),
            start: Moment(0),
            focus: Moment(0),
            steps: Step(0)..Step(0),
            outcome: None,
        };
        let spans = [span("CartTest.adds[1]"), span("Test.adds")];
        let find = |test| span_named(&spans, test).ok().map(|span| span.name.as_str());
        for test in ["adds", "CartTest.adds", "shop.CartTest.adds", "CartTest#adds"] {
            assert_eq!(find(test), Some("CartTest.adds[1]"), "{test}");
        }
        assert_eq!(find("OtherTest.adds"), None);
    }
}
