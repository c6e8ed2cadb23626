//! The summary of a chunk that is still open, and so has none stored.

use wavestep_model::Event;

use super::replay::Replay;
use super::trace::Trace;
use crate::error::Result;
use crate::format::summary::Summary;
use crate::write::tally::{ListedFor, Tally};

pub fn play(trace: &Trace, chunk: usize) -> Result<Summary> {
    let catalog = trace.catalog();
    let mut tally = Tally::default();
    let mut replay = Replay::new(trace.clone());
    tally.hits.resize(catalog.sites().len(), 0);
    tally.functions.resize(catalog.functions().len(), ListedFor::NOBODY);
    catalog.variables().iter().for_each(|variable| tally.add_variable(&variable.owner, 0));
    replay.enter_chunk(chunk)?;
    tally.leave(replay.current_thread());
    while replay.moment() < trace.chunk(chunk).end {
        let event = replay.advance()?;
        let thread = replay.current_thread();
        match event {
            Some(Event::Step(site)) => tally.hits[site.index()] += 1,
            Some(Event::Write(variable, _) | Event::WriteAt(_, variable, _)) => {
                tally.list_write(thread.id, variable)
            }
            Some(Event::Call(function)) => tally.list_call(thread.id, function),
            Some(Event::Resume(function)) => tally.list_resumed(thread, function, catalog),
            // It claims no depth: `shallowest` stays 0.
            Some(Event::Switch(_) | Event::ThreadNamed(_)) => tally.leave(thread),
            _ => {}
        }
    }
    Ok(tally.take(replay.current_thread()))
}
