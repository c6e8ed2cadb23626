//! Moves a report back from the first write that differs to the branch or the value that explains it.
//!
//! `statements` pairs two functions' statements by their text. `walk` follows both sides' `track`s in step, and
//! leaves an `alignment`. `search` then goes back from the difference through the values that differ. Invariant: it
//! never changes whether two sides differ, and its work beyond a few passes over them is bounded by a count.

mod alignment;
mod counterpart;
mod decision;
mod inspector;
mod joins;
mod places;
mod report;
mod search;
mod statements;
mod track;
mod walk;

use wavestep_dataflow::StepInfo;
use wavestep_expressions::{ThreadDepth, flows_of};
use wavestep_model::{Interrupt, Moment, ThreadId};

use self::decision::{DecisionKind, decisions_at};
use self::inspector::Inspector;
use self::places::Places;
use self::search::{Finding, Goal, Parting, Search};
use super::Difference;
use super::extent::Extent;
use crate::Result;

/// The first write that differs.
pub struct FirstWrite {
    pub difference: Difference,
    /// The threads that it was looked for in. None is any.
    pub threads: [Option<ThreadId>; 2],
}

pub struct Traced {
    pub first_write: Difference,
    /// None if the write is itself where they part.
    pub cause: Option<Difference>,
    /// False if that the cause leads to the write is only likely.
    pub is_sure: bool,
    /// Whether a limit stopped the search, so that there may be an earlier cause.
    pub is_cut_short: bool,
}

/// `threads` are the pairs of namesakes. `finds_values` is false if only a branch will do as a cause.
pub fn trace_back(
    FirstWrite { mut difference, threads: own_threads }: FirstWrite,
    extents: &[Extent; 2],
    threads: &[[Option<ThreadId>; 2]],
    finds_values: bool,
    interrupt: &Interrupt,
) -> Result<Traced> {
    if extents.iter().any(|extent| extent.trace.header().stops_only) {
        return Ok(Traced { first_write: difference, cause: None, is_sure: true, is_cut_short: false });
    }
    let mut flows = extents.each_ref().map(|extent| flows_of(&extent.trace));
    let moments = [difference.left.moment, difference.right.moment];
    let mut main = [ThreadId(0); 2];
    for side in 0..2 {
        let running = flows[side].cursors.at(moments[side])?.current_thread().id;
        main[side] = own_threads[side].unwrap_or(running);
    }
    let others = threads.iter().filter_map(|pair| Some([pair[0]?, pair[1]?]));
    let has_own_inputs = extents[0].has_own_inputs();
    let until = [0, 1].map(|side| match &extents[side].test {
        Some(test) if has_own_inputs => test.moments.end,
        _ => moments[side],
    });
    let places = Places::new(extents, [main].into_iter().chain(others).collect(), until, interrupt);
    let inspectors = flows.each_mut().map(Inspector::new);
    let goal = match (has_own_inputs, finds_values) {
        (true, _) => Goal::AnyChoice,
        (false, true) => Goal::BranchOrValue,
        (false, false) => Goal::Branch,
    };
    let mut search = Search::new(inspectors, places, goal, interrupt);

    if has_own_inputs {
        search_tests(&mut search, extents, main[0])?;
    } else {
        for (side, evidence) in [&difference.left, &difference.right].into_iter().enumerate() {
            if evidence.value.is_some() {
                start_at_write(&mut search, side, evidence.moment)?;
            }
        }
        search.run()?;
        search.earliest.take_if(|found| is_in_same_statements(&found.parting, &difference));
        let has_source = difference.left.source.is_some() || difference.right.source.is_some();
        if search.earliest.is_none() && search.has_guessed && !has_source {
            take_first_fork(&mut search, main[0], false)?;
        }
    }
    for (side, evidence) in [&mut difference.left, &mut difference.right].into_iter().enumerate() {
        if evidence.value.is_some() {
            report::add_results(evidence, moments[side], &mut search.inspectors[side])?;
        }
    }
    let is_sure = search.earliest.as_ref().is_none_or(|finding| finding.is_sure);
    let cause = search.earliest.take().map(|found| report::describe(&found.parting, &mut search.inspectors));
    Ok(Traced {
        first_write: difference,
        cause: cause.transpose()?,
        is_sure,
        is_cut_short: search.is_cut_short,
    })
}

/// Where both sides write in the very statement that branches, the two values say more.
fn is_in_same_statements(parting: &Parting, write: &Difference) -> bool {
    let Parting::Branch(decisions) = parting else { return false };
    decisions.iter().zip([&write.left, &write.right]).all(|(decision, evidence)| {
        let is_test = matches!(decision.kind, DecisionKind::Tests(_));
        is_test && evidence.value.is_some() && evidence.point.step == Some(decision.step.number)
    })
}

fn start_at_write(search: &mut Search, side: usize, moment: Moment) -> Result<()> {
    let inspector = &mut search.inspectors[side];
    if let Some(product) = inspector.product_at(moment)? {
        search.start_at(side, product);
        return Ok(());
    }
    // An exit status is no statement's write. It comes from what nothing caught, or else from the last statement.
    let trace = inspector.flows().trace.clone();
    if moment < trace.end() {
        return Ok(());
    }
    start_at_statement(search, side, wavestep_trace::first_uncaught(&trace)?.unwrap_or(moment))
}

/// Starts at all that the program's own statement had given by a moment.
fn start_at_statement(search: &mut Search, side: usize, moment: Moment) -> Result<()> {
    let replay = search.inspectors[side].flows().cursors.at(moment)?;
    let frame = ThreadDepth::acting(&replay).own(&replay);
    let Some(step) = StepInfo::of_frame(&replay, frame.thread, frame.depth) else { return Ok(()) };
    for product in search.inspectors[side].products(&step)? {
        if product.moment <= moment {
            search.start_at(side, product);
        }
    }
    Ok(())
}

/// Two tests differ in their inputs, so what is wanted is a branch: the first that a failure depends on. Where neither
/// fails, or the recording does not tell what a failure depends on, it is the first of all.
fn search_tests(search: &mut Search, extents: &[Extent; 2], thread: ThreadId) -> Result<()> {
    let failures = extents.each_ref().map(|extent| extent.test.as_ref().and_then(|test| test.failure));
    for (side, failure) in failures.into_iter().enumerate() {
        if let Some(failure) = failure {
            start_at_statement(search, side, failure)?;
        }
    }
    let has_start = search.has_leads();
    search.run()?;
    if search.earliest.is_some() || (has_start && !search.has_guessed && !search.is_cut_short) {
        return Ok(());
    }
    take_first_fork(search, thread, failures.iter().all(Option::is_none))
}

fn take_first_fork(search: &mut Search, thread: ThreadId, is_sure: bool) -> Result<()> {
    let fork = search.places.alignment(0, thread)?.and_then(|alignment| alignment.first_fork.clone());
    if let Some(fork) = fork
        && let Some(decisions) = decisions_at(&fork, &mut search.inspectors)?
    {
        search.earliest = Some(Finding { parting: Parting::Branch(decisions), is_sure });
    }
    Ok(())
}
