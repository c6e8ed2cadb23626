//! Explanations, calls and flowcharts, as the page asks for them.

use serde::{Deserialize, Serialize};
use wavestep_console::{Console, Outline};
use wavestep_dataflow::Flows;
use wavestep_engine::functions_named;
use wavestep_explain::{CountScope, Counts, Flowchart, Limits, Symptom, explain, first_printed};
use wavestep_expressions::{ThreadDepth, flows_of};
use wavestep_model::{FunctionId, Interrupt, Moment, ThreadId, Value};
use wavestep_trace::Trace;
use wavestep_waveforms::{Calls, Error, Result, StepRange};

use super::output;

/// How many calls a table has at a time.
pub const CALLS_LISTED: usize = 200;
const MOST_EFFORT: u64 = 1000;

/// What is to be explained, in the selected frame.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Subject {
    Value {
        path: String,
    },
    /// A value that no expression names, by the event that wrote it.
    Write {
        path: String,
        written: Moment,
    },
    Statement,
    /// A line that did not run.
    Absence {
        location: String,
    },
    /// The line that this piece of output is in.
    Output {
        moment: Moment,
        line: usize,
    },
}

/// A call that is on a stack.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallId {
    pub called: Moment,
    pub thread: ThreadId,
    pub depth: usize,
}

#[derive(Serialize)]
pub struct CountedChart {
    pub chart: Flowchart,
    /// In all calls.
    pub counts: Counts,
}

#[derive(Serialize)]
pub struct NestedCalls {
    #[serde(flatten)]
    pub found: Calls,
    /// For each, how many calls of the same function it is inside.
    nesting: Vec<usize>,
}

fn refused(error: impl ToString) -> Error {
    Error::Refused(error.to_string())
}

pub fn outline(subject: &Subject, console: &mut Console, interrupt: &Interrupt) -> Result<Outline> {
    let limits = Limits::new(interrupt);
    let frame = console.session.selected();
    let mut flows = flows_of(console.session.trace());
    let explanation = match subject {
        Subject::Value { path } => console.explanation(Some(path), frame, &limits).map_err(refused)?,
        Subject::Write { path, written } => {
            let symptom = Symptom::of_event(path, Value::Absent, (*written).min(flows.trace.end()));
            explain(&symptom, &mut flows, &limits).map_err(refused)?
        }
        Subject::Statement => console.explanation(None, frame, &limits).map_err(refused)?,
        Subject::Absence { location } => console.absence(location, frame, &limits).map_err(refused)?,
        Subject::Output { moment, line } => printed(*moment, *line, &mut flows, &limits)?,
    };
    Ok(Outline::of(&explanation).with_given_steps(&mut flows.cursors)?)
}

/// The explanation of a printed line: the one with this index among those that a piece of output is in.
pub fn printed(
    piece: Moment,
    line: usize,
    flows: &mut Flows,
    limits: &Limits,
) -> Result<wavestep_explain::Explanation> {
    let whole = StepRange::whole(&flows.trace, &limits.interrupt);
    let (text, moments) = output::line_of(&whole, piece, line)?;
    let symptom = first_printed(&text, &flows.trace, moments, &limits.interrupt).map_err(refused)?;
    explain(&symptom.ok_or_else(|| refused("that line was not found in the output"))?, flows, limits)
        .map_err(refused)
}

pub fn calls(function: &str, condition: &str, range: &StepRange) -> Result<NestedCalls> {
    let functions = functions_named(function, range.trace.catalog()).map_err(Error::Refused)?;
    let condition = Some(condition.trim()).filter(|text| !text.is_empty());
    let found = wavestep_waveforms::calls(&functions, condition, range, CALLS_LISTED)?;
    Ok(NestedCalls { nesting: found.calls.iter().map(|call| call.nesting).collect(), found })
}

impl CallId {
    pub fn scope(call: Option<Self>, moments: std::ops::Range<Moment>, effort: u64) -> CountScope {
        let call = call.map(|call| (ThreadDepth { thread: call.thread, depth: call.depth }, call.called));
        CountScope { call, moments, effort: effort.clamp(1, MOST_EFFORT) }
    }
}

/// A function's chart, with the counts of one call or else of all.
pub fn flowchart(
    function: FunctionId,
    call: Option<CallId>,
    effort: u64,
    trace: &Trace,
    interrupt: &Interrupt,
) -> Result<CountedChart> {
    let mut flows = flows_of(trace);
    let chart = Flowchart::of(function, &mut flows).map_err(refused)?;
    let scope = CallId::scope(call, trace.start()..trace.end(), effort);
    let counts = chart.count(&scope, &mut flows, interrupt).map_err(refused)?;
    Ok(CountedChart { chart, counts })
}
