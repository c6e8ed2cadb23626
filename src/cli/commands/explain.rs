use std::io::{BufWriter, Write};
use std::path::PathBuf;

use wavestep_console::{Reply, columns};
use wavestep_engine::{Location, Span, first_uncaught, span_named, spans};
use wavestep_explain::{Limits, Symptom, explain, first_printed, last_in_scope};
use wavestep_expressions::{Expression, Fault, Names, Signal, ThreadDepth, flows_of};
use wavestep_model::{Moment, Step};
use wavestep_trace::{Replay, Trace};

use crate::cli::context::{Context, is_recording};
use crate::cli::failure::{Result, Status};
use crate::cli::program::ProgramOptions;

/// Show how a value, a failure or a printed line came about
#[derive(clap::Args)]
#[command(override_usage = "wavestep explain [OPTIONS] <RUN> [PATH]")]
pub struct Explain {
    /// A recording or a program
    run: Option<PathBuf>,

    /// A variable, a field or an element. With none, it is the first failure or the chosen statement
    path: Option<String>,

    /// At the last visit of this line
    #[arg(long, value_name = "FILE:LINE", conflicts_with = "step")]
    at: Option<String>,

    /// At this step
    #[arg(long, value_name = "N")]
    step: Option<u64>,

    /// Explain the first printed line that has this text
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["path", "at", "step"], allow_hyphen_values = true)]
    output: Option<String>,

    /// Show more than the nearest causes
    #[arg(long, short)]
    all: bool,

    /// List at most this many causes. A larger number also lets it work longer
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    limit: Option<u32>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    options: ProgramOptions,
}

impl Explain {
    pub fn run(mut self, context: &Context) -> Result {
        // A command after `--` is the run, and the one word before it is then the path.
        let is_file = self.run.as_ref().is_some_and(|run| run.exists());
        if self.path.is_none() && !self.options.arguments.is_empty() && !is_file {
            self.path = self.run.take().map(|word| word.to_string_lossy().into());
        }
        let recording = self.run.as_deref().filter(|run| is_recording(run));
        let trace = match recording {
            Some(path) => context.open(path)?,
            None => context.trace(self.run.as_deref(), &self.options)?,
        };
        let spans = spans(&trace)?;
        let test = match &self.options.test {
            // The program was told to run just that test.
            Some(_) if spans.len() <= 1 && recording.is_none() => spans.first(),
            Some(test) => Some(span_named(&spans, test)?),
            None => None,
        };
        let symptom = self.symptom(&trace, test, &spans, context)?;
        let causes = self.limit.map_or(Limits::DEFAULT_CAUSES, |limit| limit as usize);
        let explanation =
            explain(&symptom, &mut flows_of(&trace), &Limits { causes, ..Limits::new(&context.interrupt) })?;

        let more_by = (!self.all && self.limit.is_none()).then(|| "--all".into());
        let reply = Reply::Explanation { explanation, more_by };
        let mut out = BufWriter::new(anstream::stdout().lock());
        if self.json {
            writeln!(out, "{}", reply.json())?;
        } else {
            write!(out, "{}", reply.text(columns()))?;
        }
        out.flush()?;
        Ok(Status::of(true))
    }

    fn symptom(
        &self,
        trace: &Trace,
        test: Option<&Span>,
        spans: &[Span],
        context: &Context,
    ) -> Result<Symptom> {
        let mut replay = Replay::new(trace.clone());
        let start = test.map_or(trace.start(), |test| test.start);
        let mut end = trace.end();
        if let Some(test) = test {
            replay.seek_step(test.steps.end)?;
            end = Moment(replay.moment().0.saturating_sub(1));
        }
        if let Some(text) = &self.output {
            let printed = first_printed(text, trace, start..=end, &context.interrupt)?;
            return Ok(printed.ok_or_else(|| format!("no printed line has \"{text}\""))?);
        }
        let failed = test
            .map_or_else(|| spans.iter().find(|span| span.has_failed()), Some)
            .filter(|span| span.has_failed());
        let uncaught = if test.is_none() { first_uncaught(trace)? } else { None };
        match (self.step, &self.at, failed.map(|span| span.focus).or(uncaught)) {
            (Some(step), ..) if Step(step) > trace.last_step() => {
                return Err(format!("there is no step {step}; the last is {}", trace.last_step()).into());
            }
            (Some(step), ..) => replay.seek_step(Step(step))?,
            (_, Some(line), _) => replay.seek_step(last_visit(line, trace, start, end)?)?,
            (.., Some(failure)) if trace.is_dropped(failure) => {
                return Err("the failure came before the recording starts".to_owned().into());
            }
            (.., Some(failure)) => {
                replay.seek(failure)?;
                // A framework fails a test from outside it, as for an exception that was expected and not thrown.
                if replay.current_thread().frames.is_empty()
                    && let Some(steps) = failed.map_or(Ok(None), |span| span.own_steps(spans, trace))?
                {
                    replay.seek_step(*steps.end())?;
                }
            }
            _ if self.path.is_some() => drop(replay.seek(end)?),
            _ => {
                return Err("nothing failed; name a value, or give --output, --at or --step"
                    .to_owned()
                    .into());
            }
        }
        let frame = ThreadDepth::acting(&replay);
        let Some(path) = &self.path else { return Ok(Symptom::of_statement(&replay, frame)) };
        let frame = frame.outside_library(&replay);
        self.value_symptom(path, replay, frame)
    }

    fn value_symptom(&self, path: &str, mut replay: Replay, frame: ThreadDepth) -> Result<Symptom> {
        let names = Names::new(replay.catalog());
        let ask = |replay: &mut Replay, frame: ThreadDepth| {
            let mut expression = Expression::parse(path, &names, replay)?;
            match Symptom::of_expression(path, &mut expression, replay, frame) {
                // A block's variable can still be asked about after its block has ended.
                Err(unbound @ Fault::Unbound(_)) => {
                    let Ok(mut signal) = Signal::named(path, &names, replay, Some(frame)) else {
                        return Err(unbound);
                    };
                    Symptom::of_expression(path, signal.expression(), replay, frame).map_err(|_| unbound)
                }
                asked => asked,
            }
        };
        let asked = ask(&mut replay, frame);
        let Err(Fault::Unbound(name)) = &asked else { return Ok(asked?) };
        if self.step.is_some() || self.at.is_some() {
            // The chosen statement may be the one that gives it its first value.
            let mut flows = flows_of(replay.trace());
            let step = flows.steps.step_at(replay.moment())?;
            let doings = step.map(|step| flows.steps.events(&step)).transpose()?.unwrap_or_default().doings;
            for (moment, _) in doings.iter().rev().take(2) {
                replay.seek(*moment)?;
                if let Ok(symptom) = ask(&mut replay, frame) {
                    return Ok(symptom);
                }
            }
        } else if let Some((mut replay, frame)) = last_in_scope(name, replay.trace(), replay.moment())? {
            return Ok(ask(&mut replay, frame)?);
        }
        Ok(asked?)
    }
}

fn last_visit(line: &str, trace: &Trace, start: Moment, end: Moment) -> Result<Step> {
    let catalog = trace.catalog();
    let only_file = if let [source] = catalog.sources() { Some(source.name.as_str()) } else { None };
    let sites = Location::parse(line, only_file)?.bind(catalog, false)?.sites;
    if sites.is_empty() {
        return Err(format!("--at takes FILE:LINE, and {line} is a function").into());
    }
    match flows_of(trace).steps.last_at(&sites, Moment(end.0 + 1))? {
        Some(step) if step.moment >= start => Ok(step.number),
        _ => Err(format!("{line} did not run; in the debugger, `why-not {line}` tells why").into()),
    }
}
