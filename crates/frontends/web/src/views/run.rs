//! A run as a whole, and its sources with how often each line ran.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Serialize;
use wavestep_console::Compared;
use wavestep_engine::thread_states::final_deadlocks;
use wavestep_engine::{Span, first_uncaught, span_named, spans};
use wavestep_expressions::{Describer, ExecutionPoint, Reader, Reads, thread_labels};
use wavestep_model::{Ending, Event, Mismatch, Moment, Outcome, SourceId, Step, ThreadId};
use wavestep_trace::{Notable, Replay, Trace};
use wavestep_waveforms::{Error, Result, StepRange};

use super::shortened;
use super::signals::{PickedSignals, SignalInfo};

const STEPS_SEARCHED_FOR_ENTRY: u64 = 1000;
const LONGEST_FAILURE: usize = 300;
const LONGEST_COMPARED: usize = 120;
/// For objects' own descriptions. A suite may have hundreds of failures.
const TIME_FOR_A_FAILURE: Duration = Duration::from_millis(50);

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
    /// Whether the range reaches the end, and threads are deadlocked there.
    deadlocked: bool,
    /// The test that was asked for, or else the first that failed, by its place among the tests.
    pub opened: Option<usize>,
    throws: bool,
    prints: bool,
    /// Whether the recording has any of a library's functions.
    has_library: bool,
    signals: Vec<SignalInfo>,
    /// Those for the opened test, or else for the whole range.
    pub picked: PickedSignals,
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
    failure: Option<Failure>,
}

#[derive(Serialize)]
struct Failure {
    step: Step,
    /// Empty if nothing was thrown there.
    thrown: String,
    /// The expected and the actual.
    compared: Option<[String; 2]>,
}

impl Run {
    pub fn failing_steps(&self) -> Vec<Step> {
        let of_tests = self.tests.iter().filter_map(|test| Some(test.failure.as_ref()?.step));
        of_tests.chain(self.failure.as_ref().map(|failure| failure.0)).collect()
    }
}

/// `test` names the one to open at.
pub fn describe(range: &StepRange, signals: Vec<SignalInfo>, test: Option<&str>) -> Result<Run> {
    let trace = &range.trace;
    let catalog = range.trace.catalog();
    let mut ran = BTreeSet::new();
    for chunk in 0..trace.chunk_count() {
        ran.extend(trace.summary(chunk)?.hits.iter().map(|&(site, _)| catalog[site].function));
    }
    let has = |notable| (0..trace.chunk_count()).any(|chunk| trace.chunk(chunk).notable.intersects(notable));
    let spans = spans(trace)?;
    let opened = match test.and_then(|test| span_named(&spans, test).ok()) {
        Some(named) => spans.iter().position(|span| span.start == named.start),
        None => spans.iter().position(Span::has_failed),
    };
    let mut replay = Replay::new(trace.clone());
    let mut tests = Vec::new();
    for span in &spans {
        // An export holds nothing from outside its range.
        let overlaps = span.steps.start <= range.to && span.steps.end >= range.from;
        let mut failure = None;
        if span.has_failed() && overlaps {
            failure = failure_at(span.focus, span.mismatch.as_deref(), &mut replay)?;
        }
        let failure = failure.filter(|failure| (range.from..=range.to).contains(&failure.step));
        let name = span.name.to_string();
        tests.push(Test { name, from: span.steps.start, to: span.steps.end, outcome: span.outcome, failure });
    }
    let own = ran.iter().map(|&function| &catalog[function]).filter(|function| !function.library);
    Ok(Run {
        program: trace.title(),
        first: range.from,
        last: range.to,
        counted: !trace.header().stops_only,
        ending: if range.to == trace.last_step() { ending(trace) } else { None },
        failed: range.to == trace.last_step()
            && matches!(trace.ending(), Some(Ending::Exited { code, .. }) if *code != 0),
        failure: first_failure(range, &tests)?,
        deadlocked: range.to == trace.last_step()
            && !trace.is_growing()
            && !final_deadlocks(trace)?.is_empty(),
        opened,
        throws: has(Notable::THROW),
        prints: has(Notable::OUTPUT),
        has_library: catalog.functions().iter().any(|function| function.library),
        signals,
        picked: PickedSignals::default(),
        sources: ran.iter().map(|&id| (catalog[id].source, catalog.source_of(id).name.clone())).collect(),
        functions: own.map(|function| function.name.clone()).collect(),
        entry: entry(trace)?,
        threads: thread_labels(&Replay::new(trace.clone()))?,
        tests,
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

fn first_failure(range: &StepRange, tests: &[Test]) -> Result<Option<(Step, String)>> {
    for test in tests {
        if let Some(Failure { step, thrown, .. }) = &test.failure {
            return Ok(Some((*step, if thrown.is_empty() { test.name.clone() } else { thrown.clone() })));
        }
    }
    let Some(moment) = first_uncaught(&range.trace)? else { return Ok(None) };
    let failure = failure_at(moment, None, &mut Replay::new(range.trace.clone()))?;
    let within = failure.filter(|failure| (range.from..=range.to).contains(&failure.step));
    Ok(within.map(|failure| (failure.step, failure.thrown)))
}

fn failure_at(moment: Moment, mismatch: Option<&Mismatch>, replay: &mut Replay) -> Result<Option<Failure>> {
    if replay.trace().is_dropped(moment) {
        return Ok(None);
    }
    // Two tests may fail by one throw, and a seek returns no event where the cursor is already.
    replay.seek(Moment(moment.0.saturating_sub(1)))?;
    let event = replay.seek(moment)?;
    let Some(step) = ExecutionPoint::of_cause(replay).step else { return Ok(None) };
    let mut reads = Reads::default();
    let mut reader = Reader::new(replay, &mut reads);
    let mut describer = Describer::lasting(TIME_FOR_A_FAILURE);
    let thrown = match event {
        Some(Event::Throw(thrown)) => describer.show(&mut reader, &thrown, LONGEST_FAILURE)?,
        _ => String::new(),
    };
    let compared = match mismatch {
        Some(mismatch) => {
            Some(Compared::read(mismatch, &mut reader, &mut describer)?.within(LONGEST_COMPARED))
        }
        None => None,
    };
    Ok(Some(Failure { step, thrown: shortened(thrown, LONGEST_FAILURE), compared }))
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
