//! The explanations, calls and flowcharts that an exported page holds. Each kind is worked out, most wanted first,
//! until its share of the work or of the file is spent.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;
use serde_json::Value as Json;
use wavestep_console::Outline;
use wavestep_dataflow::Flows;
use wavestep_explain::{Explanation, Flowchart, Limits, Symptom, explain, why_not};
use wavestep_expressions::{ThreadDepth, flows_of};
use wavestep_model::{FunctionId, Moment, SiteId, Step};
use wavestep_trace::Replay;
use wavestep_waveforms::{CallEnding, Result, StepRange};

use super::steps::Steps;
use crate::views::causes::{self, CallId};
use crate::views::output::Output;

const MOST_CAUSES: usize = 60;
/// What each kind may take: bytes of the file, and work in the unit of `Flows::cost`.
const BYTES_PER_KIND: usize = 1 << 20;
const COST_PER_KIND: u64 = 500_000;
/// Each of these takes a pass over the range, which `Flows::cost` does not count.
const STEPS_PLAYED_PER_KIND: u64 = 2_000_000;

#[derive(Default, Serialize)]
pub struct Causes {
    /// By `statement STEP`, `output MOMENT LINE`, `absence SOURCE LINE` or `value WRITTEN`.
    explanations: BTreeMap<String, Json>,
    /// By the function's name.
    calls: BTreeMap<String, Json>,
    charts: BTreeMap<FunctionId, Json>,
    /// By when each was called.
    call_counts: BTreeMap<Moment, Json>,
}

struct Allowance {
    bytes: usize,
    passes: u64,
    cost_limit: u64,
}

struct Collector<'a> {
    range: &'a StepRange,
    flows: Flows,
    limits: Limits,
    causes: Causes,
}

impl Allowance {
    fn new(flows: &Flows, range: &StepRange) -> Self {
        let passes = STEPS_PLAYED_PER_KIND / range.step_count().max(1);
        Self { bytes: BYTES_PER_KIND, passes, cost_limit: flows.cost() + COST_PER_KIND }
    }

    fn is_spent(&self, flows: &Flows) -> bool {
        self.bytes == 0 || self.passes == 0 || flows.cost() > self.cost_limit
    }

    fn spend(&mut self, answer: impl Serialize) -> Json {
        let json = serde_json::to_value(answer).unwrap_or_default();
        self.bytes = self.bytes.saturating_sub(json.to_string().len());
        self.passes = self.passes.saturating_sub(1);
        json
    }
}

/// `failures` are the steps at which something fails.
pub fn collect(range: &StepRange, failures: &[Step], output: &Output, steps: &Steps) -> Result<Causes> {
    let limits = Limits { causes: MOST_CAUSES, ..Limits::new(&range.interrupt) };
    let mut collector = Collector { range, flows: flows_of(&range.trace), limits, causes: Causes::default() };
    collector.add_calls(&steps.calls)?;
    if !collector.flows.has_reads() {
        return Ok(collector.causes);
    }
    collector.add_charts(&steps.calls)?;
    collector.explain_each(failures, |&step, flows, limits| {
        let mut replay = Replay::new(flows.trace.clone());
        replay.seek_step(step).ok()?;
        let symptom = Symptom::of_statement(&replay, ThreadDepth::acting(&replay));
        Some((format!("statement {step}"), explain(&symptom, flows, limits).ok()?))
    })?;
    collector.explain_each(&output.pieces, |piece, flows, limits| {
        Some((format!("output {} 0", piece.moment.0), causes::printed(piece.moment, 0, flows, limits).ok()?))
    })?;
    collector.explain_each(&steps.writes, |(variable, value, moment), flows, limits| {
        let symptom = Symptom::of_event(&flows.trace.catalog()[*variable].name, value.clone(), *moment);
        Some((format!("value {}", moment.0), explain(&symptom, flows, limits).ok()?))
    })?;
    if range.from == Step(0) && range.to == range.trace.last_step() {
        let lines = lines_that_did_not_run(range, steps)?;
        collector.explain_each(&lines, |(key, sites), flows, limits| {
            Some((key.clone(), why_not(sites, None, flows, limits).ok()?))
        })?;
    }
    Ok(collector.causes)
}

/// Each with its key and its sites.
fn lines_that_did_not_run(range: &StepRange, steps: &Steps) -> Result<Vec<(String, Vec<SiteId>)>> {
    let catalog = range.trace.catalog();
    let mut lines: BTreeMap<_, Vec<SiteId>> = BTreeMap::new();
    let place = |site: SiteId| (catalog[catalog[site].function].source, catalog[site].line);
    for site in catalog.site_ids().filter(|&site| !catalog[catalog[site].function].library) {
        lines.entry(place(site)).or_default().push(site);
    }
    for chunk in 0..range.trace.chunk_count() {
        range.trace.summary(chunk)?.hits.iter().for_each(|&(site, _)| drop(lines.remove(&place(site))));
    }
    lines.retain(|(source, _), _| steps.sources.contains(source));
    Ok(lines
        .into_iter()
        .map(|((source, line), sites)| (format!("absence {} {line}", source.0), sites))
        .collect())
}

impl Collector<'_> {
    fn explain_each<T>(
        &mut self,
        subjects: &[T],
        explain: impl Fn(&T, &mut Flows, &Limits) -> Option<(String, Explanation)>,
    ) -> Result<()> {
        let mut allowance = Allowance::new(&self.flows, self.range);
        for subject in subjects {
            self.range.check_interrupt()?;
            if allowance.is_spent(&self.flows) {
                break;
            }
            match explain(subject, &mut self.flows, &self.limits) {
                Some((key, explanation)) => {
                    let outline =
                        within(explanation, self.range).with_given_steps(&mut self.flows.cursors)?;
                    self.causes.explanations.insert(key, allowance.spend(outline));
                }
                None => allowance.passes -= 1,
            }
        }
        Ok(())
    }

    fn add_calls(&mut self, calls: &BTreeMap<CallId, FunctionId>) -> Result<()> {
        let catalog = self.range.trace.catalog();
        let own = calls.values().map(|&id| &catalog[id]).filter(|function| !function.library);
        let outlasting = self.first_steps_of_open_calls()?;
        let mut allowance = Allowance::new(&self.flows, self.range);
        for name in own.map(|function| &function.name).collect::<BTreeSet<_>>() {
            self.range.check_interrupt()?;
            if allowance.is_spent(&self.flows) {
                break;
            }
            let Ok(mut listed) = causes::calls(name, "", self.range) else { continue };
            // A call that outlasts the range ends with a value from outside it.
            for call in &mut listed.found.calls {
                if call.point.step.is_some_and(|step| outlasting.contains(&step)) {
                    call.result = None;
                    call.exception = None;
                    call.ending = CallEnding::Unfinished;
                }
            }
            self.causes.calls.insert(name.clone(), allowance.spend(listed));
        }
        Ok(())
    }

    /// The first step of each call that is under way where the range ends.
    fn first_steps_of_open_calls(&self) -> Result<BTreeSet<Step>> {
        let mut replay = Replay::new(self.range.trace.clone());
        replay.seek_step(self.range.to)?;
        let frames = replay.threads().into_iter().flat_map(|thread| &thread.frames);
        let open: BTreeSet<Moment> = frames.map(|frame| frame.called).collect();
        let mut steps = BTreeSet::new();
        replay.seek_step(self.range.from)?;
        while let Some(step) = replay.step().filter(|&step| step <= self.range.to) {
            let innermost = replay.current_thread().frames.last();
            if replay.is_first_step_of_call() && innermost.is_some_and(|frame| open.contains(&frame.called)) {
                steps.insert(step);
            }
            if !replay.next_step()? {
                break;
            }
        }
        Ok(steps)
    }

    fn add_charts(&mut self, calls: &BTreeMap<CallId, FunctionId>) -> Result<()> {
        let moments = self.moments()?;
        let mut charts = BTreeMap::new();
        let mut allowance = Allowance::new(&self.flows, self.range);
        let catalog = self.range.trace.catalog();
        for &function in calls.values().filter(|&&id| !catalog[id].library).collect::<BTreeSet<_>>() {
            if allowance.is_spent(&self.flows) {
                break;
            }
            let Ok(chart) = Flowchart::of(function, &mut self.flows) else { continue };
            let scope = CallId::scope(None, moments.clone(), 1);
            let Ok(counts) = chart.count(&scope, &mut self.flows, &self.range.interrupt) else { continue };
            let counted = causes::CountedChart { chart, counts };
            self.causes.charts.insert(function, allowance.spend(&counted));
            charts.insert(function, counted.chart);
        }
        // Counting a call plays only that call.
        let mut allowance = Allowance { passes: u64::MAX, ..Allowance::new(&self.flows, self.range) };
        for (&call, function) in calls {
            self.range.check_interrupt()?;
            let Some(chart) = charts.get(function).filter(|_| !allowance.is_spent(&self.flows)) else {
                continue;
            };
            let scope = CallId::scope(Some(call), moments.clone(), 1);
            if let Ok(counts) = chart.count(&scope, &mut self.flows, &self.range.interrupt) {
                self.causes.call_counts.insert(call.called, allowance.spend(counts));
            }
        }
        Ok(())
    }

    /// From just before the range's first step, to the start of its last.
    fn moments(&self) -> Result<Range<Moment>> {
        let trace = &self.range.trace;
        let mut replay = Replay::new(trace.clone());
        replay.seek_step(self.range.from)?;
        let start = if self.range.from == Step(0) {
            trace.start()
        } else {
            Moment(replay.moment().0.saturating_sub(1))
        };
        replay.seek_step(self.range.to)?;
        Ok(start..replay.moment())
    }
}

/// An export holds nothing from outside its range.
fn within(mut explanation: Explanation, range: &StepRange) -> Outline {
    for cause in &mut explanation.causes {
        cause.earlier.retain(|pass| pass.step.is_none_or(|step| range.contains(step)));
    }
    let mut outline = Outline::of(&explanation);
    let mut kept = BTreeSet::new();
    let count = outline.rows.len();
    outline.rows.retain(|row| {
        let is_inside =
            row.chain.iter().all(|cause| cause.point.step.is_none_or(|step| range.contains(step)));
        is_inside && row.parent.is_none_or(|parent| kept.contains(&parent)) && kept.insert(row.id)
    });
    outline.more |= outline.rows.len() < count;
    outline
}
