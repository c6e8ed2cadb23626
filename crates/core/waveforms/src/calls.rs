//! The calls of a function, with their arguments and how each ended. Chunks that have none are skipped.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;
use wavestep_expressions::{
    ExecutionPoint, Expression, GAP_REASON, Names, Reader, Reads, ThreadDepth, Verdict,
};
use wavestep_model::{Event, FunctionId, Moment, Owner, Step, ThreadId, Value, VariableId};
use wavestep_trace::{Notable, Replay, Trace};

use crate::{CUT_SHORT_REASON, Error, Result, StepRange};

/// In a condition, the name of what the call returned, unless the function has a parameter of that name.
const RESULT: &str = "result";

#[derive(Clone, Debug, Serialize)]
pub struct CallEntry {
    /// Its first step, or its caller's if it has none.
    #[serde(flatten)]
    pub point: ExecutionPoint,
    /// Each as it is shown at the start of the call, or null if it is unknown.
    pub arguments: serde_json::Map<String, serde_json::Value>,
    pub result: Option<String>,
    pub exception: Option<String>,
    pub ending: CallEnding,
    /// How many calls of the same function it is inside. It is counted only where there is no condition.
    #[serde(skip)]
    pub nesting: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CallEnding {
    Returned,
    ReturnedNothing,
    Threw,
    /// The recording, or the call's thread, ends first.
    Unfinished,
    Unseen,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Calls {
    /// In the order in which they began.
    pub calls: Vec<CallEntry>,
    pub more: bool,
    /// The step to go on from, if there are more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_from: Option<Step>,
    /// Why some may be missing, in words that follow "because".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown: Option<String>,
}

/// A call under way.
struct OpenCall {
    called: Moment,
    depth: usize,
    stage: Stage,
}

enum Stage {
    /// Its arguments are being written.
    Entering,
    /// It is to be listed, if it meets the condition that is left for its result.
    Running(Box<CallEntry>, Option<Expression>),
}

#[derive(Default)]
struct ThreadCalls {
    open: Vec<OpenCall>,
    /// What is on its way up the stack.
    thrown: Option<Value>,
}

struct CallSearch<'a> {
    functions: &'a [FunctionId],
    condition: Option<Expression>,
    range: &'a StepRange,
    limit: usize,
    threads: FxHashMap<ThreadId, ThreadCalls>,
    /// By when each was called: the first that match, and one more.
    found: BTreeMap<Moment, CallEntry>,
    unknown: Option<String>,
    /// Why the condition made no sense, if it never has.
    invalid: Option<String>,
    has_been_valid: bool,
    /// A second cursor, for the state just before a frame ends.
    behind: Replay,
}

/// The first `limit` calls that begin in a range and meet a condition. That is tested as a call begins, or as it
/// returns if it names `result`.
pub fn calls(
    functions: &[FunctionId],
    condition: Option<&str>,
    range: &StepRange,
    limit: usize,
) -> Result<Calls> {
    let trace = &range.trace;
    require_calls(trace)?;
    let mut replay = Replay::new(trace.clone());
    let mut search = CallSearch {
        functions,
        condition: condition.map(|text| parse_condition(text, &replay)).transpose()?,
        range,
        limit,
        threads: FxHashMap::default(),
        found: BTreeMap::new(),
        unknown: None,
        invalid: None,
        has_been_valid: false,
        behind: replay.clone(),
    };
    let first_chunk = trace.chunk_of_step(Step(range.from.0.saturating_sub(1)));
    for chunk in first_chunk..trace.chunk_count() {
        range.check_interrupt()?;
        if search.is_done(chunk) {
            break;
        }
        if !search.is_wanted(chunk)? {
            continue;
        }
        if replay.moment() != trace.chunk(chunk).start {
            replay.enter_chunk(chunk)?;
        }
        while replay.moment() < trace.chunk(chunk).end
            && let Some(event) = replay.advance()?
        {
            search.hear(&event, &mut replay)?;
        }
    }
    search.finish()
}

pub fn require_calls(trace: &Trace) -> Result<()> {
    if trace.header().stops_only {
        return Err(Error::Refused("calls are not known here, since only the stops are recorded".into()));
    }
    Ok(())
}

fn parse_condition(text: &str, replay: &Replay) -> Result<Expression> {
    let names = Names::new(replay.catalog());
    let condition = Expression::parse(text, &names, replay)?;
    let mut checked = condition.clone();
    checked.substitute(RESULT, &Value::Unknown);
    checked.check(&names, false)?;
    Ok(condition)
}

impl CallSearch<'_> {
    fn is_full(&self) -> bool {
        self.found.len() > self.limit
    }

    fn is_done(&self, next_chunk: usize) -> bool {
        let is_past_range = next_chunk > self.range.trace.chunk_of_step(self.range.to);
        (self.is_full() || is_past_range) && self.threads.values().all(|thread| thread.open.is_empty())
    }

    /// Whether a call may begin or end in a chunk.
    fn is_wanted(&self, chunk: usize) -> Result<bool> {
        let trace = &self.range.trace;
        let notable = trace.chunk(chunk).notable;
        if !trace.is_sealed(chunk) || notable.intersects(Notable::GAP) {
            return Ok(true);
        }
        for ran in &trace.summary(chunk)?.threads {
            if !self.is_full()
                && self.functions.iter().any(|function| ran.called.binary_search(function).is_ok())
            {
                return Ok(true);
            }
            if let Some(call) = self.threads.get(&ran.id).and_then(|thread| thread.open.last())
                && (matches!(call.stage, Stage::Entering)
                    || (ran.shallowest as usize) < call.depth
                    || notable.intersects(Notable::THROW))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn hear(&mut self, event: &Event, replay: &mut Replay) -> Result<()> {
        let at = ThreadDepth::innermost(replay);
        match event {
            Event::Call(function)
                if self.functions.contains(function) && !self.is_full() && !replay.is_editing() =>
            {
                let call = OpenCall { called: replay.moment(), depth: at.depth, stage: Stage::Entering };
                self.threads.entry(at.thread).or_default().open.push(call);
            }
            Event::Step(_) => self.enter(at, replay)?,
            Event::At(_) if self.is_entering(at) => {
                self.threads.get_mut(&at.thread).and_then(|thread| thread.open.pop());
                self.doubt("a call was under way when the recording first saw it");
            }
            Event::Throw(thrown) => self.threads.entry(at.thread).or_default().thrown = Some(thrown.clone()),
            Event::Catch(_) => self.threads.entry(at.thread).or_default().thrown = None,
            Event::Return(_) | Event::Unwind | Event::Suspend => {
                self.leave(event, ThreadDepth { depth: at.depth + 1, ..at }, replay)?;
            }
            Event::Gap => {
                self.threads.values_mut().for_each(|thread| thread.thrown = None);
                if replay.step().is_some_and(|step| step.0 + 1 < replay.trace().steps()) {
                    self.doubt(GAP_REASON);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn doubt(&mut self, why: &str) {
        self.unknown.get_or_insert_with(|| why.into());
    }

    fn is_entering(&self, at: ThreadDepth) -> bool {
        let call = self.threads.get(&at.thread).and_then(|thread| thread.open.last());
        call.is_some_and(|call| call.depth == at.depth && matches!(call.stage, Stage::Entering))
    }

    /// If a frame has just been given its arguments, notes them, and drops the call if it is not to be listed.
    fn enter(&mut self, at: ThreadDepth, replay: &mut Replay) -> Result<()> {
        if !self.is_entering(at) {
            return Ok(());
        }
        let Some(mut call) = self.threads.get_mut(&at.thread).and_then(|thread| thread.open.pop()) else {
            return Ok(());
        };
        let Some(view) = replay.frame(at.thread, at.depth) else { return Ok(()) };
        let catalog = replay.catalog().clone();
        let local = Owner::Local(view.frame.function);
        let is_argument = |variable: VariableId| {
            catalog[variable].owner == local
                && catalog.dialect.receiver.as_ref() != Some(&catalog[variable].name)
        };
        let arguments: Vec<(&str, Value)> = view
            .assigned()
            .filter(|&(variable, _)| is_argument(variable))
            .map(|(variable, cell)| (catalog[variable].name.as_str(), cell.value.clone()))
            .collect();
        let point = ExecutionPoint::at(replay, at);
        if point.step < Some(self.range.from) || point.step > Some(self.range.to) {
            return Ok(());
        }

        let mut left_for_result = None;
        if let Some(mut condition) = self.condition.take() {
            let mut is_listed = true;
            if condition.mentions(RESULT) && arguments.iter().all(|(name, _)| *name != RESULT) {
                // The function may assign to its parameters.
                let mut later = condition.clone();
                arguments.iter().for_each(|(name, value)| later.substitute(name, value));
                left_for_result = Some(later);
            } else {
                is_listed = self.holds(&mut condition, at, replay)?;
            }
            self.condition = Some(condition);
            if !is_listed {
                return Ok(());
            }
        }
        let frames = replay.thread(at.thread).map_or(&[][..], |thread| &thread.frames);
        let outer = frames.iter().take(at.depth - 1).filter(|frame| self.functions.contains(&frame.function));
        let mut entry = CallEntry {
            nesting: if self.condition.is_none() { outer.count() } else { 0 },
            point,
            arguments: serde_json::Map::new(),
            result: None,
            exception: None,
            ending: CallEnding::Unfinished,
        };
        for (name, value) in arguments {
            entry.arguments.insert(name.into(), text_of(&value, replay)?.into());
        }
        if left_for_result.is_none() {
            self.list(call.called, entry.clone());
        }
        call.stage = Stage::Running(Box::new(entry), left_for_result);
        self.threads.entry(at.thread).or_default().open.push(call);
        Ok(())
    }

    /// The frame that was at this depth has just ended.
    fn leave(&mut self, event: &Event, at: ThreadDepth, replay: &mut Replay) -> Result<()> {
        if self.is_entering(at) {
            let mut behind = self.just_before(replay)?;
            self.enter(at, &mut behind)?;
            self.behind = behind;
        }
        let Some(thread) = self.threads.get_mut(&at.thread) else { return Ok(()) };
        let Some(call) = thread.open.pop_if(|call| call.depth == at.depth) else { return Ok(()) };
        let Stage::Running(mut entry, left_for_result) = call.stage else { return Ok(()) };
        entry.ending = match (event, &thread.thrown) {
            (Event::Return(Value::Absent), _) => CallEnding::ReturnedNothing,
            (Event::Return(result), _) => {
                entry.result = text_of(result, replay)?;
                CallEnding::Returned
            }
            (Event::Unwind, Some(thrown)) => {
                entry.exception = text_of(thrown, replay)?;
                CallEnding::Threw
            }
            _ => CallEnding::Unseen,
        };
        let is_listed = match (left_for_result, event) {
            (None, _) => true,
            (Some(mut condition), Event::Return(result)) if !result.is_absent() => {
                condition.substitute(RESULT, result);
                let mut behind = self.just_before(replay)?;
                let holds = self.holds(&mut condition, at, &mut behind)?;
                self.behind = behind;
                holds
            }
            (Some(_), _) => {
                if entry.ending == CallEnding::Unseen {
                    self.doubt("the result of a call was not recorded");
                }
                false
            }
        };
        if is_listed {
            self.list(call.called, *entry);
        }
        Ok(())
    }

    /// Takes the second cursor, which the caller puts back.
    fn just_before(&mut self, replay: &Replay) -> Result<Replay> {
        let mut behind = std::mem::replace(&mut self.behind, Replay::new(replay.trace().clone()));
        behind.seek(Moment(replay.moment().0 - 1))?;
        Ok(behind)
    }

    fn holds(&mut self, condition: &mut Expression, at: ThreadDepth, replay: &mut Replay) -> Result<bool> {
        let verdict = condition.test(replay, at, &mut Reads::default())?;
        match &verdict {
            Verdict::Invalid if self.invalid.is_none() => self.invalid = Some(condition.why_invalid(replay)?),
            Verdict::Invalid | Verdict::NoValue => {}
            Verdict::Unknown(fault) if self.unknown.is_none() => {
                self.has_been_valid = true;
                self.unknown = Some(condition.why_unknown(fault, replay, at)?);
            }
            _ => self.has_been_valid = true,
        }
        Ok(matches!(verdict, Verdict::True))
    }

    fn list(&mut self, called: Moment, entry: CallEntry) {
        self.found.insert(called, entry);
        if self.found.len() - 1 > self.limit {
            self.found.pop_last();
        }
    }

    fn finish(mut self) -> Result<Calls> {
        if !self.has_been_valid
            && let Some(why) = self.invalid
        {
            return Err(Error::InvalidCondition(why));
        }
        let more = self.is_full();
        let trace = &self.range.trace;
        if !more && !trace.is_growing() && trace.ending().is_none() {
            self.doubt(CUT_SHORT_REASON);
        }
        let next = if more { self.found.pop_last() } else { None };
        Ok(Calls {
            calls: self.found.into_values().collect(),
            more,
            more_from: next.and_then(|(_, entry)| entry.point.step),
            unknown: self.unknown,
        })
    }
}

fn text_of(value: &Value, replay: &mut Replay) -> Result<Option<String>> {
    Ok(Reader::new(replay, &mut Reads::default()).format_known(value)?)
}
