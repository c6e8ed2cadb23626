//! Picks the signals to show unasked: those that change in a range, and those nearest to its failure first.

use rustc_hash::FxHashMap;
use wavestep_expressions::{Names, Root, ThreadDepth, is_in_scope, semantics_of, thread_labels};
use wavestep_model::{Catalog, Cell, FunctionId, Owner, Step};
use wavestep_trace::Replay;

use super::choose::{Candidate, Chooser, MOST_ROWS, WIDTH};
use super::explore::Explorer;
use super::part_changes;
use super::survey::Survey;
use super::{Bounds, Selection, select, written_roots};
use crate::{Result, StepRange};

/// For a command that can take a second or so.
pub const STEPS_PLAYED_TO_PICK: u64 = 1_000_000;
const DEPTH: usize = 2;
/// Only so many variables are opened into their parts.
const MOST_WRITTEN_OPENED: usize = 200;
const MOST_UNWRITTEN_OPENED: usize = 200;
/// More variables than this are followed through fewer steps.
const FEW_VARIABLES: usize = 20;
const STEPS_PLAYED_OF_MANY: u64 = 40_000;
/// How many of the innermost calls at the failure have all their variables shown.
const LEADING_CALLS: usize = 2;

pub struct Picked {
    pub selection: Selection,
    /// The last step to begin before the failure, if the range has one.
    pub failure: Option<Step>,
    /// Whether more changes than there is room for.
    pub is_crowded: bool,
    /// The variables that change, the picked ones first. It is empty if they keep their declared order.
    pub(super) ranked: Vec<Root>,
}

/// With no failure in the range, `cursor` is the place of interest. A range of more than `steps_played` is sampled.
pub fn pick(range: &StepRange, cursor: Option<(&Replay, ThreadDepth)>, steps_played: u64) -> Result<Picked> {
    let failure = range.failure()?;
    let at_failure = failure.as_ref().map(|replay| (replay, ThreadDepth::acting(replay)));
    let is_inside = |replay: &Replay| replay.step().is_some_and(|step| range.from < step && step < range.to);
    let place = at_failure.or(cursor.filter(|(replay, _)| is_inside(replay)));
    let focus = place.and_then(|(replay, _)| replay.step());
    let survey = Survey::take(range, steps_played, focus)?;
    let own = written_roots(range, false)?;
    let catalog = range.trace.catalog();
    let leads = match place {
        Some((replay, frame)) => leads_at(replay, frame),
        None => leads_throughout(&survey, &own, catalog),
    };
    let mut candidates = candidates(&own, &leads, &survey, range)?;
    let unopened = candidates.split_off(candidates.len().min(MOST_WRITTEN_OPENED + MOST_UNWRITTEN_OPENED));

    let replay = Replay::new(range.trace.clone());
    let names = Names::new(catalog);
    let threads = thread_labels(&replay)?;
    let mut bounds = Bounds { width: WIDTH, depth: DEPTH, signals: usize::MAX, steps_played };
    if candidates.len() > FEW_VARIABLES {
        bounds.steps_played = steps_played.min(STEPS_PLAYED_OF_MANY);
    }
    let mut explorer = Explorer::new(&names, bounds);
    candidates.iter().for_each(|candidate| explorer.add_variable(candidate.root, &threads, &replay));
    let changes = part_changes::follow(&mut explorer, &survey, range, bounds, focus)?;
    for (node, changes) in explorer.nodes.iter_mut().zip(&changes) {
        node.selected.changes_in_place = changes.count > 0;
        // A sample may have missed its value.
        node.has_had_value |= range.step_count() > bounds.steps_played;
    }

    let mut chooser =
        Chooser { explorer: &explorer, catalog, survey: &survey, candidates: &candidates, changes };
    let changing = chooser.changing();
    let mut choice = chooser.everything(&changing);
    let is_crowded = !unopened.is_empty() || choice.rows > MOST_ROWS;
    if is_crowded {
        choice = chooser.best(&changing);
    }
    let failure = failure.and_then(|replay| replay.step());
    if choice.variables.is_empty() {
        let selection = select(&[], None, range, Bounds { signals: MOST_ROWS, ..bounds })?;
        return Ok(Picked { selection, failure, is_crowded, ranked: Vec::new() });
    }

    let is_ranked = is_crowded || failure.is_some();
    let order = display_order(&choice.variables, &candidates, is_ranked, &own, &names);
    let mut ranked = Vec::new();
    if is_ranked {
        ranked.extend(order.iter().chain(&changing).map(|&number| candidates[number].root));
        ranked.extend(unopened.iter().map(|candidate| candidate.root));
    }
    let shown: Vec<Root> = order.iter().map(|&number| candidates[number].root).collect();
    let mut selection = explorer.list(&order, &choice.kept);
    if is_crowded {
        selection.left_out = vec!["the other variables and their parts".into()];
    } else if has_constants(&own, &shown, &names, range)? {
        selection.left_out.insert(0, "the variables that were not seen to change".into());
    }
    Ok(Picked { selection, failure, is_crowded, ranked })
}

/// The variables of the innermost calls and of the outermost, which is the test or the program itself.
fn leads_at(replay: &Replay, at: ThreadDepth) -> FxHashMap<Root, usize> {
    let frames = (1..=at.depth).rev().filter_map(|depth| replay.frame(at.thread, depth));
    let own: Vec<_> = frames.filter(|view| !replay.catalog()[view.frame.function].library).collect();
    let mut leads = FxHashMap::default();
    for (place, view) in own.iter().take(LEADING_CALLS).chain(own.last()).enumerate() {
        for (variable, _) in view.assigned().filter(|&(variable, _)| is_in_scope(replay, view, variable)) {
            leads.entry(Root { thread: at.thread, variable }).or_insert(place);
        }
    }
    leads
}

/// The written variables of the calls that most of the range is spent in, such as `main`.
fn leads_throughout(survey: &Survey, own: &[Root], catalog: &Catalog) -> FxHashMap<Root, usize> {
    let all_steps: u64 = survey.outermost.values().sum();
    let is_leading = |root: &Root| {
        let Owner::Local(function) = catalog[root.variable].owner else { return false };
        let steps = survey.outermost.get(&(root.thread, function)).copied().unwrap_or(0);
        4 * steps >= all_steps && survey.variables.get(root).is_some_and(|activity| activity.writes > 0)
    };
    own.iter().copied().filter(is_leading).map(|root| (root, 0)).collect()
}

/// The variables that are written, and those that lead to an object that changes. The likeliest come first.
fn candidates(
    own: &[Root],
    leads: &FxHashMap<Root, usize>,
    survey: &Survey,
    range: &StepRange,
) -> Result<Vec<Candidate>> {
    let catalog = range.trace.catalog();
    let mut at_start = Replay::new(range.trace.clone());
    at_start.seek_step(range.from)?;
    let mut at_end = at_start.clone();
    at_end.seek_step(range.to)?;
    let mut written = Vec::new();
    let mut unwritten = Vec::new();
    for &root in own {
        let mut activity = survey.variables.get(&root).cloned().unwrap_or_default();
        // A getter's result may change with no write to its own variable.
        if semantics_of(&range.trace).is_some_and(|own| own.is_property(root.variable, catalog)) {
            activity.writes = activity.writes.max(1);
        }
        let candidate = Candidate { root, activity, lead: leads.get(&root).copied() };
        if candidate.activity.writes > 0 || candidate.lead.is_some() {
            written.push(candidate);
            continue;
        }
        let (cell, replay) = match catalog[root.variable].owner {
            Owner::Global(_) => (Some(at_end.global(root.variable).clone()), &mut at_end),
            Owner::Local(function) => (local_cell(root, function, &at_start), &mut at_start),
        };
        if let Some(cell) = cell
            && unwritten.len() < MOST_UNWRITTEN_OPENED
            && survey.leads_to_change(&cell.value, cell.written, DEPTH, replay)?
        {
            unwritten.push(candidate);
        }
    }
    written.sort_by_key(Candidate::own_rank);
    let first = written.len().min(MOST_WRITTEN_OPENED);
    written.splice(first..first, unwritten);
    Ok(written)
}

/// A local variable in the innermost call of its function, if that is running.
fn local_cell(root: Root, function: FunctionId, replay: &Replay) -> Option<Cell> {
    let index = replay.thread(root.thread)?.frames.iter().rposition(|frame| frame.function == function)?;
    Some(replay.frame(root.thread, index + 1)?.local(root.variable).clone())
}

/// Whether a global, or a variable that has a value at the range's start, is not shown.
fn has_constants(own: &[Root], shown: &[Root], names: &Names, range: &StepRange) -> Result<bool> {
    let mut replay = Replay::new(range.trace.clone());
    replay.seek_step(range.from)?;
    let catalog = range.trace.catalog();
    let is_constant = |root: &Root| {
        let has_value = match catalog[root.variable].owner {
            Owner::Global(_) => !catalog.dialect.counters.contains(&names.whole(root.variable)),
            Owner::Local(function) => {
                local_cell(*root, function, &replay).is_some_and(|cell| !cell.value.is_absent())
            }
        };
        has_value && !shown.contains(root)
    };
    Ok(own.iter().any(is_constant))
}

/// Each function's variables stay together and in their declared order. `chosen` has the best first.
fn display_order(
    chosen: &[usize],
    candidates: &[Candidate],
    is_ranked: bool,
    declared: &[Root],
    names: &Names,
) -> Vec<usize> {
    let group = |number: usize| {
        let root = candidates[number].root;
        (root.thread, names.owner(root.variable))
    };
    let mut order = chosen.to_vec();
    order.sort_by_cached_key(|&number| declared.iter().position(|&root| root == candidates[number].root));
    if is_ranked {
        order.sort_by_cached_key(|&number| chosen.iter().position(|&other| group(other) == group(number)));
    }
    order
}
