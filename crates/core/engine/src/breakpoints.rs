//! Breakpoints, log points, watchpoints and catches: what each asks for, and whether an event meets it.

use std::collections::BTreeSet;

use wavestep_expressions::{
    Expression, Fault, Key, Level, Names, Reader, Signal, ThreadDepth, Verdict, simple_name,
};
use wavestep_model::{Event, Moment, Value};
use wavestep_trace::{Notable, Replay};

use crate::error::{Result, refuse};
use crate::timeline::Timeline;
use crate::untold::{Untold, Validity};
use crate::watch::{is_blind_step, sample, watch};
use crate::{Binding, Cause, Location, Plan, Precondition};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct BreakpointId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    At(Location),
    /// A change in the value of this path.
    Watch(String),
    /// A throw of this type or a subtype, or of anything.
    Catch(Option<String>),
}

#[derive(Clone, Debug)]
pub struct BreakpointRequest {
    pub trigger: Trigger,
    pub condition: Option<String>,
    /// Prints this, with each `{expression}` filled in, and does not stop.
    pub log: Option<String>,
    /// Is deleted by its first stop.
    pub temporary: bool,
}

impl From<Trigger> for BreakpointRequest {
    fn from(trigger: Trigger) -> Self {
        Self { trigger, condition: None, log: None, temporary: false }
    }
}

/// Which of a breakpoint's hits take effect, counting from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DueHits {
    Within(std::ops::RangeInclusive<u64>),
    Every(u64),
}

impl DueHits {
    pub const ALL: Self = Self::Every(1);

    pub(crate) fn include(&self, hit: u64) -> bool {
        match self {
            Self::Within(range) => range.contains(&hit),
            Self::Every(period) => hit.is_multiple_of(*period),
        }
    }
}

pub struct Breakpoint {
    pub id: BreakpointId,
    pub request: BreakpointRequest,
    pub enabled: bool,
    /// How many times the cursor has met it, in either direction.
    pub hits: u64,
    /// How many more hits to pass over.
    pub ignore: u64,
    pub due: DueHits,
    /// Where a location stops, or why a location or a watch does not yet.
    pub binding: Option<std::result::Result<Binding, String>>,
    condition: Option<Expression>,
    pub(crate) validity: Validity,
    /// Text, each followed by an expression but the last.
    log: Vec<(String, Option<Expression>)>,
    watched: Option<Signal>,
    /// Whether its target says where it stops, in place of the catalog.
    pub(crate) is_located: bool,
    /// Whether its target can stop at a write to the global or the field that it watches.
    is_trapped: bool,
    /// Where the recording ended when it was made. The program ran without it until then.
    made_at: Moment,
}

/// What a breakpoint made of an event.
pub(crate) enum HitAction {
    Stop(Option<Cause>),
    Log(String),
    /// It could not tell whether it was met.
    Untold(Untold),
}

impl Breakpoint {
    pub(crate) fn new(
        id: BreakpointId,
        request: BreakpointRequest,
        names: &Names,
        replay: &mut Replay,
        (frame, may_grow): (ThreadDepth, bool),
    ) -> Result<Self> {
        let checked = |text: &str| {
            let mut expression = Expression::parse(text, names, replay)?;
            expression.check(names, may_grow).map(|()| expression)
        };
        let condition = request.condition.as_deref().map(checked).transpose()?;
        let log = request.log.as_deref().map_or(Ok(Vec::new()), |text| template(text, checked))?;
        let mut binding = None;
        let mut watched = None;
        match &request.trigger {
            Trigger::At(location) => match location.bind(names.catalog(), may_grow) {
                Err(why) if !may_grow => return refuse(why),
                bound => binding = Some(bound),
            },
            Trigger::Watch(path) => {
                match Signal::named(path, names, replay, Some(frame)).map(Signal::whole) {
                    Err(Fault::Name(why)) if may_grow => binding = Some(Err(why)),
                    signal => watched = Some(signal?),
                }
            }
            Trigger::Catch(_) => {}
        }
        let due = DueHits::ALL;
        Ok(Self {
            id,
            request,
            enabled: true,
            hits: 0,
            ignore: 0,
            due,
            binding,
            condition,
            validity: Validity::Untried,
            log,
            watched,
            is_located: false,
            is_trapped: false,
            made_at: replay.trace().end(),
        })
    }

    /// Ties a watch on a field to the object that has it now.
    pub(crate) fn tie(&mut self, names: &Names, frame: ThreadDepth, timeline: &mut Timeline) -> Result<()> {
        let Some(signal) = &mut self.watched else { return Ok(()) };
        let can_trap = timeline.target.as_ref().is_some_and(|target| target.watches_fields());
        if !can_trap && !timeline.replay.trace().follows_objects() {
            return Ok(());
        }
        if let Some(tied) =
            timeline.look(|replay, reads| signal.tied_to_owner(names, replay, reads, frame))??
        {
            *signal = tied.whole();
            self.is_trapped = can_trap;
        } else if let Some((_, keys)) = signal.expression().as_path() {
            self.is_trapped =
                can_trap && signal.calls().is_empty() && !matches!(keys.last(), Some(Key::Field(_)));
        }
        Ok(())
    }

    /// Takes in what has been declared since it was bound.
    pub(crate) fn rebind(&mut self, names: &Names, replay: &mut Replay, may_grow: bool) {
        if let (Trigger::Watch(path), None) = (&self.request.trigger, &self.watched) {
            let signal = Signal::named(path, names, replay, None).map(Signal::whole);
            self.binding = signal.as_ref().err().map(|why| Err(why.to_string()));
            self.watched = signal.ok();
        }
        // The code that a call needs may have come just now. A fault in the recording shows at the next sample.
        if let Some(signal) = &mut self.watched
            && signal.level == Level::Unknown
            && signal.expression().has_calls()
            && !replay.trace().header().stops_only
        {
            let _ = signal.sample(replay);
        }
        if let Trigger::At(location) = &self.request.trigger
            && !self.is_located
        {
            self.binding = Some(location.bind(names.catalog(), may_grow));
        }
        for expression in self.condition.iter_mut().chain(self.log.iter_mut().flat_map(|(_, part)| part)) {
            // If a new declaration makes a name ambiguous, it keeps the meaning that it had.
            let _ = expression.refresh(names, replay);
        }
    }

    pub fn bound(&self) -> Option<&Binding> {
        self.binding.as_ref()?.as_ref().ok()
    }

    pub(crate) fn add_to(&self, plan: &mut Plan, replay: &Replay, thread: wavestep_model::ThreadId) {
        if let Some(binding) = self.bound() {
            plan.sites.extend(&binding.sites);
            for &site in &binding.sites {
                let at_site = |condition: &Expression| condition.precondition_at(site, replay.catalog());
                plan.preconditions
                    .push((site, self.condition.as_ref().map_or(Precondition::Anything, at_site)));
            }
            plan.functions.extend(&binding.functions);
        }
        match &self.request.trigger {
            Trigger::At(location) => plan.locations.push(location.clone()),
            Trigger::Catch(kind) => plan.catches.push(kind.clone()),
            Trigger::Watch(_) => {}
        }
        if let Some(signal) = &self.watched {
            plan.variables.extend(signal.roots().iter().map(|root| root.variable));
            plan.variables.extend(&signal.reads.globals);
            plan.objects.extend(signal.reads.objects.iter().filter(|id| !id.is_temporary()));
            // A trap tells of a new value, but not of a change inside an object that is the value.
            let holders = usize::from(signal.roots().is_empty());
            let is_shallow = signal.reads.objects.iter().collect::<BTreeSet<_>>().len() <= holders;
            if self.is_trapped && is_shallow {
                plan.fields.extend(signal.reads.cells.iter().filter_map(|&(id, index)| Some((id, index?))));
            } else if replay.trace().header().stops_only
                || signal.looks_back()
                || signal.reads.depends_on_position
            {
                // With no write to stop at, the only way is to look at every step.
                plan.step = Some(ThreadDepth { thread, depth: usize::MAX });
            }
        }
        plan.throws |= matches!(self.request.trigger, Trigger::Catch(_));
    }

    /// Whether it could be met in a sealed chunk.
    pub(crate) fn may_be_met_in(&self, chunk: usize, replay: &Replay) -> Result<bool> {
        let trace = replay.trace();
        Ok(match (&self.request.trigger, self.bound(), &self.watched) {
            _ if self.condition.is_some() && trace.chunk(chunk).notable.intersects(Notable::GAP) => true,
            (Trigger::Catch(_), ..) => trace.chunk(chunk).notable.intersects(Notable::THROW),
            (_, Some(binding), _) => trace.summary(chunk)?.hits.iter().any(|(site, _)| {
                binding.sites.binary_search(site).is_ok()
                    || binding.functions.contains(&trace.catalog()[*site].function)
            }),
            (.., Some(signal)) => signal.may_change_in(chunk, replay)?,
            _ => false,
        })
    }

    pub(crate) fn is_watch(&self) -> bool {
        self.watched.is_some()
    }

    /// Whether it watches a value that could now change unseen.
    pub(crate) fn is_blind(&self) -> bool {
        self.watched.as_ref().is_some_and(Signal::is_in_doubt)
    }

    pub(crate) fn caveat(&mut self) -> Option<&'static str> {
        self.condition.as_mut()?.caveat()
    }

    /// Why it could not tell at the cursor, in words that follow "because".
    pub(crate) fn why_untold(&self, untold: Untold, replay: &mut Replay) -> wavestep_trace::Result<String> {
        let why = match untold {
            Untold::Condition => self.condition.clone().map_or(Ok(None), |mut own| own.why_untold(replay))?,
            Untold::Invalid => {
                let why = self.condition.clone().map(|mut own| own.why_invalid(replay)).transpose()?;
                why.map(|why| format!("its condition is not valid: {why}"))
            }
            Untold::Watched => self.watched.clone().map(|mut own| own.why_in_doubt(replay)).transpose()?,
            Untold::Thrown => Some("the exception is unknown".into()),
            Untold::Gap => Some(wavestep_expressions::GAP_REASON.into()),
        };
        Ok(why.unwrap_or_else(|| Fault::Unknown.to_string()))
    }

    /// Whether the gap that has just been played could hide what it asks about values.
    fn may_be_hidden_by_gap(&self, timeline: &Timeline) -> bool {
        let replay = &timeline.replay;
        let Some(step) = replay.step() else { return false };
        if (self.watched.is_none() && self.condition.is_none()) || replay.is_editing() {
            return false;
        }
        if replay.trace().header().stops_only {
            return replay.moment() <= self.made_at && !timeline.was_single_stepped(step);
        }
        // Where every step is recorded, a gap after the last one hides no other.
        replay.trace().is_growing() || step.0 + 1 < replay.trace().steps()
    }

    /// The cursor has jumped, so a watchpoint takes its value afresh.
    pub(crate) fn settle(&mut self, timeline: &mut Timeline) -> Result<()> {
        let Some(signal) = &mut self.watched else { return Ok(()) };
        signal.jump(&timeline.replay)?;
        sample(signal, timeline).map(drop)
    }

    /// Whether the event, which has just been applied, meets it.
    #[inline]
    pub(crate) fn test(&mut self, event: &Event, timeline: &mut Timeline) -> Result<Option<HitAction>> {
        let replay = &timeline.replay;
        let cause = match (event, &self.request.trigger, &mut self.watched) {
            (Event::Gap, _, watched) => {
                if let Some(signal) = watched {
                    watch(signal, event, timeline)?;
                }
                return Ok(self.may_be_hidden_by_gap(timeline).then_some(HitAction::Untold(Untold::Gap)));
            }
            (_, _, Some(signal)) => match watch(signal, event, timeline)? {
                None if signal.is_in_doubt() && matches!(event, Event::Step(_) | Event::End) => {
                    return Ok(is_blind_step(event, timeline)?.then_some(HitAction::Untold(Untold::Watched)));
                }
                None => return Ok(None),
                change => change,
            },
            (Event::Step(site), Trigger::At(_), _) => {
                let Some(binding) = self.bound() else { return Ok(None) };
                let enters = || {
                    replay.is_first_step_of_call()
                        && binding.functions.contains(&replay.catalog()[*site].function)
                };
                if !binding.sites.contains(site) && !enters() {
                    return Ok(None);
                }
                None
            }
            (Event::Throw(thrown), Trigger::Catch(kind), _) => {
                match is_instance(thrown, kind.as_deref(), timeline)? {
                    Some(true) => Some(Cause::Thrown { exception: thrown.clone(), uncaught: false }),
                    Some(false) => return Ok(None),
                    None => return Ok(Some(HitAction::Untold(Untold::Thrown))),
                }
            }
            _ => return Ok(None),
        };
        self.outcome(cause, timeline)
    }

    fn outcome(&mut self, cause: Option<Cause>, timeline: &mut Timeline) -> Result<Option<HitAction>> {
        let frame = ThreadDepth::innermost(&timeline.replay);
        if timeline.replay.is_editing() {
            return Ok(None);
        }
        if let Some(condition) = &mut self.condition {
            let verdict = timeline.look(|replay, reads| condition.test(replay, frame, reads))??;
            if !matches!(verdict, Verdict::NoValue | Verdict::Invalid) {
                self.validity = Validity::Valid;
            }
            match verdict {
                Verdict::True => {}
                Verdict::Invalid if self.validity == Validity::Untried => {
                    return Ok(Some(HitAction::Untold(Untold::Invalid)));
                }
                Verdict::False | Verdict::NoValue | Verdict::Invalid => return Ok(None),
                Verdict::Unknown(_) => return Ok(Some(HitAction::Untold(Untold::Condition))),
            }
        }
        if self.request.log.is_none() {
            return Ok(Some(HitAction::Stop(cause)));
        }
        let mut line = String::new();
        for (text, expression) in &mut self.log {
            line.push_str(text);
            let Some(expression) = expression else { continue };
            let formatted = timeline.look(|replay, reads| -> std::result::Result<String, Fault> {
                let found = expression.evaluate(replay, frame, reads)?;
                Ok(Reader::new(replay, reads).format(&found.value)?)
            })?;
            line.push_str(&formatted.unwrap_or_else(|fault| format!("<{fault}>")));
        }
        Ok(Some(HitAction::Log(line)))
    }
}

fn template(
    mut text: &str,
    checked: impl Fn(&str) -> std::result::Result<Expression, Fault>,
) -> Result<Vec<(String, Option<Expression>)>> {
    let mut parts = Vec::new();
    while let Some((before, rest)) = text.split_once('{') {
        let Some((inside, after)) = rest.split_once('}') else {
            return refuse("a `{` in the message lacks its `}`");
        };
        parts.push((before.into(), Some(checked(inside)?)));
        text = after;
    }
    parts.push((text.into(), None));
    Ok(parts)
}

/// None if the exception is unknown.
fn is_instance(thrown: &Value, kind: Option<&str>, timeline: &mut Timeline) -> Result<Option<bool>> {
    let Some(kind) = kind else { return Ok(Some(true)) };
    let outline = timeline.look(|replay, reads| Reader::new(replay, reads).outline(thrown))??;
    let catalog = timeline.replay.catalog();
    let is_it = |name: &str| catalog.dialect.is_same_name(name, kind);
    Ok(Some(match (outline, thrown) {
        (Some((type_id, ..)), _) => {
            let mut names = catalog[type_id].supertypes.iter().chain([&catalog[type_id].name]);
            names.any(|name| is_it(name) || is_it(simple_name(name)))
        }
        // A language with no exception objects throws its message.
        (None, Value::Symbol(message) | Value::Text(message)) => message.contains(kind),
        (None, Value::Object(_) | Value::Unknown) => return Ok(None),
        _ => false,
    }))
}
