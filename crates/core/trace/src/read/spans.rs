//! The named stretches of a run, such as its tests.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use wavestep_model::{ArcStr, Event, Mismatch, Moment, Outcome, SiteId, Step, ThreadId};

use crate::{Error, Notable, PlayListener, Replay, Result, Trace};

#[derive(Clone, Debug)]
pub struct Span {
    pub name: ArcStr,
    pub start: Moment,
    /// Where it failed, or else where it ended.
    pub focus: Moment,
    pub steps: std::ops::Range<Step>,
    /// None if the recording ends first.
    pub outcome: Option<Outcome>,
    /// The thread that started it.
    pub thread: ThreadId,
    /// What the assertion that failed it compared. The values are to be read at the focus.
    pub mismatch: Option<Box<Mismatch>>,
}

impl Span {
    pub fn has_failed(&self) -> bool {
        self.outcome == Some(Outcome::Fail)
    }

    /// Its first and last steps. Where tests run at once, those of its own thread count, if that has any.
    pub fn own_steps(&self, all: &[Span], trace: &Trace) -> Result<Option<RangeInclusive<Step>>> {
        if self.steps.is_empty() {
            return Ok(None);
        }
        let whole = self.steps.start..=Step(self.steps.end.0 - 1);
        let runs_meanwhile = |other: &Span| {
            other.thread != self.thread
                && other.steps.start < self.steps.end
                && self.steps.start < other.steps.end
        };
        if !all.iter().any(runs_meanwhile) {
            return Ok(Some(whole));
        }
        let mut replay = Replay::new(trace.clone());
        let mut own: Option<RangeInclusive<Step>> = None;
        for step in (self.steps.start.0..self.steps.end.0).map(Step) {
            replay.seek_step(step)?;
            if replay.current_thread().id == self.thread {
                own = Some(own.map_or(step, |own| *own.start())..=step);
            }
        }
        Ok(own.or(Some(whole)))
    }
}

/// Stops a replay after each event that is about a span or an uncaught throw.
struct Landmarks(Option<Event>);

impl PlayListener for Landmarks {
    fn stops_at(&mut self, _: Step, _: Option<SiteId>) -> bool {
        false
    }

    fn stops_after(&mut self, event: Event) -> bool {
        let is_landmark = matches!(
            event,
            Event::SpanStart(_) | Event::SpanEnd(..) | Event::Mismatch(_) | Event::Uncaught(_)
        );
        if is_landmark {
            self.0 = Some(event);
        }
        is_landmark
    }
}

/// Every span, in order of starting.
pub fn spans(trace: &Trace) -> Result<Vec<Span>> {
    let mut spans = Vec::<Span>::new();
    let mut replay = Replay::new(trace.clone());
    let mut landmarks = Landmarks(None);
    // By name, the indices of those that have not ended.
    let mut open = HashMap::<ArcStr, Vec<usize>>::new();
    for chunk in
        (0..trace.chunk_count()).filter(|&chunk| trace.chunk(chunk).notable.intersects(Notable::SPAN))
    {
        replay.enter_chunk(chunk)?;
        while replay.play(trace.chunk(chunk).end, &mut landmarks)? {
            let next_step = replay.step().map_or(Step(0), |step| Step(step.0 + 1));
            let mut begin = |name: &ArcStr, start: Moment, first_step: Step| {
                spans.push(Span {
                    name: name.clone(),
                    start,
                    focus: trace.end(),
                    steps: first_step..Step(trace.steps()),
                    outcome: None,
                    thread: replay.current_thread().id,
                    mismatch: None,
                });
                spans.len() - 1
            };
            // One that has no start began before the cut, if there is a cut.
            let mut begin_at_cut = |name: &ArcStr| trace.cut().map(|_| begin(name, trace.start(), Step(0)));
            match landmarks.0.take() {
                Some(Event::SpanStart(name)) => {
                    let index = begin(&name, replay.moment(), next_step);
                    open.entry(name).or_default().push(index);
                }
                Some(Event::Mismatch(mismatch)) => {
                    let indices = open.entry(mismatch.span.clone()).or_default();
                    if indices.is_empty() {
                        indices.extend(begin_at_cut(&mismatch.span));
                    }
                    if let Some(&index) = indices.last() {
                        spans[index].mismatch.get_or_insert(mismatch);
                    }
                }
                Some(Event::SpanEnd(name, outcome, focus)) => {
                    if let Some(index) =
                        open.get_mut(&name).and_then(Vec::pop).or_else(|| begin_at_cut(&name))
                    {
                        let span = &mut spans[index];
                        span.outcome = Some(outcome);
                        span.focus = focus;
                        span.steps.end = next_step;
                    }
                }
                _ => {}
            }
        }
    }
    if spans.iter().any(|span| span.steps.start > span.steps.end) {
        return Err(Error::Invalid("a chunk miscounts its steps"));
    }
    spans.sort_by_key(|span| span.start);
    Ok(spans)
}

/// When the first throw that nothing caught was thrown.
pub fn first_uncaught(trace: &Trace) -> Result<Option<Moment>> {
    let has_one = |&chunk: &usize| trace.chunk(chunk).notable.intersects(Notable::UNCAUGHT);
    let Some(chunk) = (0..trace.chunk_count()).find(has_one) else { return Ok(None) };
    let mut replay = Replay::new(trace.clone());
    let mut landmarks = Landmarks(None);
    replay.enter_chunk(chunk)?;
    while replay.play(trace.chunk(chunk).end, &mut landmarks)? {
        if let Some(Event::Uncaught(moment)) = landmarks.0 {
            return Ok(Some(moment));
        }
    }
    Ok(None)
}
