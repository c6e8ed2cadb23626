//! The steps at which a condition holds: a conditional breakpoint, set after the fact.
//! The condition is worked out again only when something that it could read has changed.

use std::ops::{ControlFlow, Range};

use rustc_hash::FxHashMap;
use wavestep_expressions::{Expression, Names, Reads, ThreadDepth};
use wavestep_model::{Catalog, ChangeKind, Owner, SiteId, Step, ThreadId, VariableId};
use wavestep_trace::{EventOutline, Notable, PlayListener, Replay};

use crate::{Result, StepRange, parallel};

/// Which of the steps at which the condition holds are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matches {
    /// Those at which it did not hold a step earlier.
    Onsets,
    All,
}

pub struct Search {
    condition: Expression,
    /// By variable: whether the condition could read it.
    is_read: Vec<bool>,
    /// By site: a number that is the same wherever the names mean the same, or none if the site is not searched.
    views: Vec<Option<u32>>,
    /// Whether the last tick, which has no site, is searched.
    is_everywhere: bool,
    /// Whether it reads only globals, so that no call or return can change it.
    is_global: bool,
    looks_back: bool,
}

impl Search {
    /// `within` narrows it to some sites.
    pub fn new(condition: &str, replay: &Replay, within: Option<&dyn Fn(SiteId) -> bool>) -> Result<Self> {
        let names = Names::new(replay.catalog());
        let catalog = replay.catalog();
        let mut condition = Expression::parse(condition, &names, replay)?;
        condition.check(&names, false)?;
        let mut is_read = vec![false; catalog.variables().len()];
        let variables = condition.variables();
        variables.iter().for_each(|variable| is_read[variable.index()] = true);
        let is_script_global =
            |&variable: &VariableId| catalog[variable].owner == Owner::Global(String::new());
        Ok(Self {
            views: views(catalog, &is_read, within),
            is_read,
            is_everywhere: within.is_none(),
            is_global: variables.iter().all(is_script_global),
            looks_back: condition.looks_back(),
            condition,
        })
    }

    /// The names of the variables that it could read.
    pub fn variable_names(&self, catalog: &Catalog) -> Vec<String> {
        catalog
            .variable_ids()
            .filter(|id| self.is_read[id.index()])
            .map(|id| catalog[id].name.clone())
            .collect()
    }

    /// Calls `found` for each match in order, until that breaks.
    pub fn run(
        &self,
        range: &StepRange,
        wanted: Matches,
        mut found: impl FnMut(Step) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        // Whether the first step is an onset depends on the one before it.
        let widened = range.part(Step(range.from.0.saturating_sub(1)), range.to);
        let mut held_until = None;
        parallel::in_order(
            &widened,
            |piece| self.stretches(piece),
            |stretches| {
                for stretch in stretches {
                    let is_onset = held_until.replace(stretch.end) != Some(stretch.start);
                    let end = if wanted == Matches::All {
                        stretch.end
                    } else {
                        stretch.start + u64::from(is_onset)
                    };
                    for step in stretch.start.max(range.from.0)..end {
                        if found(Step(step))?.is_break() {
                            return Ok(ControlFlow::Break(()));
                        }
                    }
                }
                Ok(ControlFlow::Continue(()))
            },
        )
    }

    /// The runs of steps at which it holds.
    fn stretches(&self, range: &StepRange) -> Result<Vec<Range<u64>>> {
        let mut scan = Scan {
            condition: self.condition.clone(),
            replay: Replay::new(range.trace.clone()),
            findings: Findings {
                search: self,
                steps: range.from.0..range.to.0 + 1,
                reads: Reads::default(),
                known: None,
                view: 0,
                stretches: Vec::new(),
            },
        };
        for number in range.trace.chunk_of_step(range.from)..=range.trace.chunk_of_step(range.to) {
            range.check_interrupt()?;
            scan.chunk(number, range)?;
        }
        Ok(scan.findings.stretches)
    }
}

/// Numbers each site by its function and by which of the variables read are in scope there.
fn views(catalog: &Catalog, is_read: &[bool], within: Option<&dyn Fn(SiteId) -> bool>) -> Vec<Option<u32>> {
    let mut numbers = FxHashMap::default();
    let mut number = |key: (u32, u32, bool)| {
        let next = numbers.len() as u32 + 1;
        *numbers.entry(key).or_insert(next)
    };
    let mut of_scope: Vec<u32> = Vec::new();
    for scope in catalog.scopes() {
        let outer = scope.outer.map_or(0, |outer| of_scope[outer.index()]);
        of_scope.push(if is_read[scope.variable.index()] {
            number((outer, scope.variable.0, false))
        } else {
            outer
        });
    }
    let view = |id: SiteId| {
        let seen = catalog[id].scope.map_or(0, |scope| of_scope[scope.index()]);
        within.is_none_or(|within| within(id)).then(|| number((seen, catalog[id].function.0, true)))
    };
    catalog.site_ids().map(view).collect()
}

struct Scan<'a> {
    condition: Expression,
    replay: Replay,
    findings: Findings<'a>,
}

/// Notes each step whose result is known, and stops the replay at the others.
struct Findings<'a> {
    search: &'a Search,
    steps: Range<u64>,
    reads: Reads,
    /// The last result and the view that it was worked out in, while nothing that it read has changed.
    known: Option<(u32, bool)>,
    /// The view at the step that it stopped at.
    view: u32,
    stretches: Vec<Range<u64>>,
}

impl Scan<'_> {
    fn chunk(&mut self, number: usize, range: &StepRange) -> Result<()> {
        let trace = &range.trace;
        let chunk = *range.trace.chunk(number);
        let has_last_tick = number + 1 == trace.chunk_count();
        if !has_last_tick && let Some(holds) = self.steady_through(number)? {
            let steps = chunk.first_step.max(range.from).0..chunk.end_step.0.min(range.to.0 + 1);
            self.findings.note(steps, holds);
            return Ok(());
        }
        let Self { condition, replay, findings } = self;
        if replay.moment() != chunk.start {
            findings.known = None;
        }
        replay.enter_chunk(number)?;
        let end = if has_last_tick { trace.end() } else { chunk.end };
        while replay.play(end, findings)?
            && let Some(Step(step)) = replay.step().filter(|&step| step <= range.to)
        {
            findings.reads.clear();
            let holds = condition.holds(replay, ThreadDepth::innermost(replay), &mut findings.reads)?;
            // An unknown object may be revealed with a step, and `old` moves on with each.
            let lasts = findings.reads.missing.is_empty() && !findings.search.looks_back;
            findings.known = lasts.then_some((findings.view, holds));
            findings.note(step..step + 1, holds);
        }
        Ok(())
    }

    /// The result at every step of a chunk, if its summary shows that there is only one.
    fn steady_through(&mut self, number: usize) -> Result<Option<bool>> {
        let trace = self.replay.trace();
        let Findings { search, reads, known, .. } = &mut self.findings;
        let summary = trace.summary(number)?;
        if !summary.hits.iter().any(|(site, _)| search.views[site.index()].is_some()) {
            *known = None;
            return Ok(Some(false));
        }
        let mut written = summary.threads.iter().flat_map(|thread| &thread.written);
        let is_steady = search.is_global
            && search.is_everywhere
            && !trace.chunk(number).notable.intersects(Notable::GAP)
            && !written.any(|variable| search.is_read[variable.index()] || reads.globals.contains(variable));
        if !is_steady {
            return Ok(None);
        }
        let Some((_, holds)) = *known else { return Ok(None) };
        for &object in &reads.objects {
            if trace.touches(number, object)? {
                return Ok(None);
            }
        }
        Ok(Some(holds))
    }
}

impl Findings<'_> {
    #[inline(always)]
    fn note(&mut self, steps: Range<u64>, holds: bool) {
        match self.stretches.last_mut() {
            _ if !holds || steps.is_empty() => {}
            Some(last) if last.end == steps.start => last.end = steps.end,
            _ => self.stretches.push(steps),
        }
    }
}

impl PlayListener for Findings<'_> {
    #[inline(always)]
    fn stops_at(&mut self, Step(step): Step, site: Option<SiteId>) -> bool {
        let view = match site {
            Some(site) => self.search.views[site.index()],
            None => {
                self.known = None;
                self.search.is_everywhere.then_some(0)
            }
        };
        if !self.steps.contains(&step) {
            return step >= self.steps.end;
        }
        let Some(view) = view else { return false };
        self.view = if self.search.is_global { 0 } else { view };
        let Some((_, holds)) = self.known.filter(|&(known, _)| known == self.view) else { return true };
        self.note(step..step + 1, holds);
        false
    }

    #[inline(always)]
    fn hears_changes(&self) -> bool {
        !self.reads.objects.is_empty()
    }

    #[inline(always)]
    fn hear(&mut self, outline: EventOutline, _: ThreadId) {
        let is_disturbed = match outline {
            EventOutline::Write(variable) => {
                self.search.is_read[variable.index()] || self.reads.globals.contains(&variable)
            }
            EventOutline::Change(id, ChangeKind::Write(index)) => self
                .reads
                .cells
                .iter()
                .any(|&(read, cell)| read == id && cell.is_none_or(|cell| cell == index)),
            EventOutline::Change(id, _) => self.reads.objects.contains(&id),
            EventOutline::Gap => true,
            EventOutline::Call(_)
            | EventOutline::Leave(_)
            | EventOutline::Switch
            | EventOutline::ThreadEnd => !self.search.is_global,
        };
        if is_disturbed {
            self.known = None;
        }
    }
}
