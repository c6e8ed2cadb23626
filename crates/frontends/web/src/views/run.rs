//! A run as a whole, and its sources with how often each line ran.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use wavestep_engine::{Span, spans};
use wavestep_expressions::{Describer, ExecutionPoint, Reader, Reads, thread_labels};
use wavestep_model::{Ending, Event, Moment, Outcome, SourceId, Step, ThreadId};
use wavestep_trace::{Notable, Replay, Trace};
use wavestep_waveforms::{Error, Result, StepRange};

use super::shortened;
use super::signals::SignalInfo;

const STEPS_SEARCHED_FOR_ENTRY: u64 = 1000;
const LONGEST_FAILURE: usize = 300;

#[derive(Serialize)]
pub struct Run {
    program: String,
    first: Step,
    last: Step,
    /// Otherwise it holds only the places where a debugger stopped.
    counted: bool,
    /// How it ended, if the range reaches that.
    ending: Option<String>,
    failed: bool,
    /// The first statement to fail a test or to throw what nothing caught, and what it threw.
    failure: Option<(Step, String)>,
    throws: bool,
    prints: bool,
    signals: Vec<SignalInfo>,
    /// The sources that ran, by id.
    pub sources: BTreeMap<SourceId, String>,
    /// The program's own functions that ran.
    functions: Vec<String>,
    /// The function that it starts in, after any initialisers.
    entry: Option<String>,
    threads: BTreeMap<ThreadId, String>,
    tests: Vec<Test>,
    pub against: Option<String>,
    pub compared: Option<(String, String)>,
}

#[derive(Serialize)]
struct Test {
    name: String,
    from: Step,
    to: Step,
    outcome: Option<Outcome>,
}

pub fn describe(range: &StepRange, signals: Vec<SignalInfo>) -> Result<Run> {
    let trace = &range.trace;
    let catalog = range.trace.catalog();
    let mut ran = BTreeSet::new();
    for chunk in 0..trace.chunk_count() {
        ran.extend(trace.summary(chunk)?.hits.iter().map(|&(site, _)| catalog[site].function));
    }
    let has = |notable| (0..trace.chunk_count()).any(|chunk| trace.chunk(chunk).notable.intersects(notable));
    let spans = spans(trace)?;
    let test = |span: &Span| Test {
        name: span.name.to_string(),
        from: span.steps.start,
        to: span.steps.end,
        outcome: span.outcome,
    };
    let own = ran.iter().map(|&function| &catalog[function]).filter(|function| !function.library);
    Ok(Run {
        program: trace.title(),
        first: range.from,
        last: range.to,
        counted: !trace.header().stops_only,
        ending: if range.to == trace.last_step() { ending(trace) } else { None },
        failed: range.to == trace.last_step()
            && matches!(trace.ending(), Some(Ending::Exited { code, .. }) if *code != 0),
        failure: failure(trace, &spans)?.filter(|(step, _)| (range.from..=range.to).contains(step)),
        throws: has(Notable::THROW),
        prints: has(Notable::OUTPUT),
        signals,
        sources: ran.iter().map(|&id| (catalog[id].source, catalog.source_of(id).name.clone())).collect(),
        functions: own.map(|function| function.name.clone()).collect(),
        entry: entry(trace)?,
        threads: thread_labels(&Replay::new(trace.clone()))?,
        tests: spans.iter().map(test).collect(),
        against: None,
        compared: None,
    })
}

fn entry(trace: &Trace) -> Result<Option<String>> {
    let mut replay = Replay::new(trace.clone());
    while replay.step() < Some(Step(STEPS_SEARCHED_FOR_ENTRY)) && replay.next_step()? {
        let outermost = replay.current_thread().frames.first().map(|frame| &trace.catalog()[frame.function]);
        if let Some(function) = outermost.filter(|function| !function.name.ends_with('>')) {
            return Ok(Some(function.name.clone()));
        }
    }
    Ok(None)
}

fn failure(trace: &Trace, spans: &[Span]) -> Result<Option<(Step, String)>> {
    let failed = spans.iter().find(|span| span.outcome == Some(Outcome::Fail));
    let Some(moment) = failed.map(|span| span.focus).or(first_uncaught(trace)?) else { return Ok(None) };
    if trace.is_dropped(moment) {
        return Ok(None);
    }
    let mut replay = Replay::new(trace.clone());
    let text = match replay.seek(moment)? {
        Some(Event::Throw(thrown)) => Describer::default().show(
            &mut Reader::new(&mut replay, &mut Reads::default()),
            &thrown,
            LONGEST_FAILURE,
        )?,
        _ => failed.map(|span| span.name.to_string()).unwrap_or_default(),
    };
    Ok(ExecutionPoint::of_cause(&replay).step.zip(Some(shortened(text, LONGEST_FAILURE))))
}

/// When it was thrown.
fn first_uncaught(trace: &Trace) -> Result<Option<Moment>> {
    let has_one = |&chunk: &usize| trace.chunk(chunk).notable.intersects(Notable::UNCAUGHT);
    let Some(chunk) = (0..trace.chunk_count()).find(has_one) else { return Ok(None) };
    let mut replay = Replay::new(trace.clone());
    replay.enter_chunk(chunk)?;
    while let Some(event) = replay.advance()? {
        if let Event::Uncaught(moment) = event {
            return Ok(Some(moment));
        }
    }
    Ok(None)
}

fn ending(trace: &Trace) -> Option<String> {
    Some(match trace.ending() {
        None if trace.is_growing() => return None,
        None => "The recording ends here: its file was cut short.".into(),
        Some(Ending::Stopped { reason }) => format!("The recording ends here: {reason}."),
        Some(Ending::Exited { message: Some(message), .. }) => format!("The program failed: {message}"),
        Some(Ending::Exited { code: 0, .. }) => "The program has finished.".into(),
        Some(Ending::Exited { code, .. }) => format!("The program exited with status {code}."),
    })
}

#[derive(Serialize)]
pub struct SourceText {
    name: String,
    text: Option<String>,
    /// For each line with a statement, how often its busiest one ran.
    hits: BTreeMap<u32, u64>,
}

pub fn source(trace: &Trace, id: SourceId) -> Result<SourceText> {
    let catalog = trace.catalog();
    let source = catalog.sources().get(id.index()).ok_or(Error::Refused("there is no such source".into()))?;
    let mut by_site = vec![0; catalog.sites().len()];
    let mut hits = BTreeMap::new();
    for chunk in 0..trace.chunk_count() {
        trace
            .summary(chunk)?
            .hits
            .iter()
            .for_each(|&(site, count)| by_site[site.index()] += u64::from(count));
    }
    for (site, count) in
        catalog.sites().iter().zip(by_site).filter(|(site, _)| catalog[site.function].source == id)
    {
        let most: &mut u64 = hits.entry(site.line).or_default();
        *most = count.max(*most);
    }
    Ok(SourceText { name: source.name.clone(), text: source.text.clone(), hits })
}
