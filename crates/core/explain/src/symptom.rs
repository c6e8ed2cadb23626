//! What is to be explained: a value, an event such as a throw, a printed line, or a statement.

use wavestep_dataflow::{Doing, FactId, FactKind, Input, Role, Source, StepInfo};
use wavestep_expressions::{Expression, Fault, Found, Reads, ThreadDepth, visible};
use wavestep_model::{ArcStr, Cell, Event, Interrupt, Moment, Owner, Stream, Value, VariableId};
use wavestep_trace::{Notable, Replay, Trace};

use crate::dependences::{Dependences, Occurrence, Origin};
use crate::{Error, Result};

/// Of a line that is printed in more pieces than this, the last are explained.
const MOST_PIECES: usize = 1000;

#[derive(Clone, Debug)]
pub struct Symptom(Kind);

#[derive(Clone, Debug)]
enum Kind {
    /// A value that something gave, with what else it depends on.
    Read(Input, Vec<Input>),
    /// What a frame's statement did, up to a moment.
    Statement(Option<StepInfo>, Moment),
}

fn input(text: &str, value: Value, moment: Moment, source: Source) -> Input {
    Input { text: text.into(), value, moment, source, role: Role::Value, is_sure: true }
}

impl Symptom {
    /// An expression's value in a frame at the cursor.
    pub fn of_expression(
        text: &str,
        expression: &mut Expression,
        replay: &mut Replay,
        frame: ThreadDepth,
    ) -> std::result::Result<Self, Fault> {
        let mut reads = Reads::default();
        let Found { value, written } = expression.evaluate(replay, frame, &mut reads)?;
        let now = replay.moment();
        let read = |text: &str, cell: &Cell, source| input(text, cell.value.clone(), now, source);
        let mut extra = Vec::new();
        if let Value::Object(object) = value
            && !object.is_temporary()
        {
            extra.push(input(text, value.clone(), now, Source::Contents(object)));
        }
        if let Some(written) = written.filter(|&written| written > Moment(0) && !text.contains('(')) {
            let source = match reads.cells.last() {
                Some(&(_, Some(cell))) => Source::Cell(written, cell as u32),
                _ => Source::Event(written),
            };
            return Ok(Self(Kind::Read(input(text, value, now, source), extra)));
        }

        let catalog = replay.catalog().clone();
        for (variable, cell) in visible(replay, frame) {
            let name = &catalog[variable].name;
            if expression.mentions(name) {
                // An operand that was passed over is named all the same.
                let is_sure = !["&&", "||", "?"].iter().any(|choice| text.contains(choice));
                extra.push(Input { is_sure, ..read(name, &cell, Source::Event(cell.written)) });
            }
        }
        for &variable in &reads.globals {
            let cell = replay.global(variable);
            extra.push(read(&catalog[variable].name, cell, Source::Event(cell.written)));
        }
        for &(object, index) in reads.cells.iter().filter(|(object, _)| !object.is_temporary()) {
            let Some(mut view) = replay.object(object)? else { continue };
            let fields = &catalog[view.type_id()].fields;
            match index.map_or(Ok(None), |index| view.get(index))?.zip(index) {
                Some((cell, index)) => {
                    let name = fields.get(index).cloned().unwrap_or_else(|| format!("[{index}]"));
                    extra.push(read(&name, &cell, Source::Cell(cell.written, index as u32)));
                }
                None => extra.push(input("contents", Value::Object(object), now, Source::Elements(object))),
            }
        }
        Ok(Self(Kind::Read(input(text, value, now, Source::Outside("it is worked out here".into())), extra)))
    }

    /// The write, change or throw at a moment, as `text`.
    pub fn of_event(text: &str, value: Value, event: Moment) -> Self {
        Self(Kind::Read(input(text, value, event, Source::Event(event)), Vec::new()))
    }

    /// The throw, the test or the result of a frame's statement at the cursor.
    pub fn of_statement(replay: &Replay, frame: ThreadDepth) -> Self {
        Self(Kind::Statement(StepInfo::of_frame(replay, frame.thread, frame.depth), replay.moment()))
    }

    pub(crate) fn of_fact(fact: FactId, shown: &Occurrence) -> Self {
        Self(Kind::Read(
            input(&shown.text, shown.value.clone(), shown.moment, Source::Fact(fact)),
            Vec::new(),
        ))
    }

    pub(crate) fn occurrence(&self, dependences: &mut Dependences) -> Result<Occurrence> {
        match &self.0 {
            Kind::Read(read, extra) => {
                Ok(Occurrence { extra: extra.clone(), ..dependences.source_of(read)?.0 })
            }
            Kind::Statement(None, _) => {
                Err(Error::Refused("no statement is running here; name a value".into()))
            }
            Kind::Statement(Some(step), now) => statement(step, *now, dependences),
        }
    }
}

fn statement(step: &StepInfo, now: Moment, dependences: &mut Dependences) -> Result<Occurrence> {
    let events = dependences.flows.steps.events(step)?;
    let mut thrown = None;
    for (moment, doing) in &events.doings {
        thrown = match doing {
            Doing::Own(Event::Throw(exception)) => Some((*moment, exception.clone())),
            Doing::Unwound if thrown.is_none() => dependences.flows.steps.last_throw(step.thread, *moment)?,
            // A library may catch what its callback throws.
            Doing::Call(_) | Doing::Own(Event::Return(_))
                if thrown.as_ref().is_some_and(|(at, _)| *at < now) =>
            {
                None
            }
            _ => thrown,
        };
    }
    if let Some((moment, exception)) = thrown {
        return Ok(dependences.source_of(&input("exception", exception, moment, Source::Event(moment)))?.0);
    }
    if !events.is_whole && dependences.flows.trace.is_growing() {
        return Err(Error::Refused(
            "this statement has not run yet; name a value, or step over it first".into(),
        ));
    }
    let Some(flow) = dependences.flows.of(step)? else {
        let why = if dependences.flows.has_reads() {
            "what this statement read cannot be worked out"
        } else {
            "this recording does not tell what a statement read"
        };
        return Err(Error::Refused(format!("{why}; name a value")));
    };
    let is_outcome = |moment: Moment| {
        events.doings.iter().any(|(at, doing)| *at == moment && matches!(doing, Doing::Own(_)))
    };
    let last = flow.facts.iter().rposition(|fact| match fact.kind {
        FactKind::Test(_) => true,
        FactKind::Event => is_outcome(fact.moment) && !fact.value.is_absent(),
        _ => false,
    });
    if let Some(last) = last {
        return Ok(Occurrence::of_fact(flow, last));
    }
    let extra = flow.facts.iter().flat_map(|fact| fact.inputs.iter().cloned()).collect();
    let origin = dependences.running(step, step.moment)?.unwrap_or(Origin::End(step.moment));
    let note = Some("this statement ran".into());
    Ok(Occurrence { origin, text: ArcStr::new(), value: Value::Absent, moment: step.moment, extra, note })
}

/// A line of one stream as far as it has been printed.
#[derive(Default)]
struct OpenLine {
    text: String,
    pieces: Vec<Input>,
}

/// The first printed line that has some text in it, between two moments.
pub fn first_printed(
    wanted: &str,
    trace: &Trace,
    within: std::ops::RangeInclusive<Moment>,
    interrupt: &Interrupt,
) -> Result<Option<Symptom>> {
    let mut lines = [OpenLine::default(), OpenLine::default()];
    let mut replay = Replay::new(trace.clone());
    for chunk in trace.chunk_of_moment(*within.start())..=trace.chunk_of_moment(*within.end()) {
        if interrupt.is_raised() {
            return Err(Error::Interrupted);
        }
        if !trace.chunk(chunk).notable.intersects(Notable::OUTPUT) {
            continue;
        }
        replay.enter_chunk(chunk)?;
        while replay.moment() < trace.chunk(chunk).end.min(*within.end())
            && let Some(event) = replay.advance()?
        {
            let moment = replay.moment();
            let Event::Output(stream, text) = event else { continue };
            if moment < *within.start() {
                continue;
            }
            let line = &mut lines[usize::from(stream == Stream::Stderr)];
            for piece in text.split_inclusive('\n') {
                let shown = piece.trim_end_matches(['\n', '\r']);
                line.text.push_str(shown);
                if !shown.is_empty() || line.pieces.is_empty() {
                    if line.pieces.len() == 2 * MOST_PIECES {
                        line.pieces.drain(..MOST_PIECES);
                    }
                    line.pieces.push(input(
                        "output",
                        Value::Text(shown.into()),
                        moment,
                        Source::Event(moment),
                    ));
                }
                if piece.ends_with('\n')
                    && let Some(symptom) = std::mem::take(line).with(wanted)
                {
                    return Ok(Some(symptom));
                }
            }
        }
    }
    Ok(lines.into_iter().find_map(|line| line.with(wanted)))
}

impl OpenLine {
    /// Its last piece stands for the whole line.
    fn with(mut self, wanted: &str) -> Option<Symptom> {
        if !self.text.contains(wanted) {
            return None;
        }
        let last = Input { value: Value::Text(self.text.into()), ..self.pieces.pop()? };
        Some(Symptom(Kind::Read(last, self.pieces)))
    }
}

/// The last moment, up to `until`, of the last call that wrote a local variable of this name, and that call's frame.
pub fn last_in_scope(name: &str, trace: &Trace, until: Moment) -> Result<Option<(Replay, ThreadDepth)>> {
    let catalog = trace.catalog();
    let is_named = |variable: VariableId| {
        matches!(catalog[variable].owner, Owner::Local(_))
            && catalog.dialect.is_same_name(&catalog[variable].name, name)
    };
    let mut replay = Replay::new(trace.clone());
    let mut written = None;
    for chunk in (0..=trace.chunk_of_moment(until)).rev() {
        if !trace.summary(chunk)?.threads.iter().any(|thread| thread.written.iter().copied().any(is_named)) {
            continue;
        }
        replay.enter_chunk(chunk)?;
        while replay.moment() < trace.chunk(chunk).end.min(until)
            && let Some(event) = replay.advance()?
        {
            if matches!(event, Event::Write(variable, _) if is_named(variable)) {
                written = Some((replay.moment(), ThreadDepth::innermost(&replay)));
            }
        }
        if written.is_some() {
            break;
        }
    }
    let Some((moment, frame)) = written else { return Ok(None) };
    replay.seek(moment)?;
    let mut last = until;
    for chunk in trace.chunk_of_moment(moment)..=trace.chunk_of_moment(until) {
        if trace.summary(chunk)?.thread(frame.thread).is_none_or(|ran| ran.shallowest as usize >= frame.depth)
        {
            continue;
        }
        replay.seek(moment.max(trace.chunk(chunk).start))?;
        let is_open = |replay: &Replay| replay.frame(frame.thread, frame.depth).is_some();
        while is_open(&replay)
            && replay.moment() < trace.chunk(chunk).end.min(until)
            && replay.advance()?.is_some()
        {}
        if !is_open(&replay) {
            last = Moment(replay.moment().0 - 1);
            break;
        }
    }
    replay.seek(last)?;
    Ok(Some((replay, frame)))
}
