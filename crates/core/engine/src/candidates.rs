//! Passes quickly over the events that cannot stop a `continue`, which is nearly all of them.

use std::sync::Arc;

use wavestep_model::{Catalog, Event, FunctionId, Moment, SiteId, Step};
use wavestep_trace::{PlayListener, Replay};

use crate::Plan;
use crate::error::Result;

/// The steps that a plan names, and the rare events, such as output and throws.
pub(crate) struct Candidates {
    sites: Vec<SiteId>,
    functions: Vec<FunctionId>,
    catalog: Arc<Catalog>,
    found: Option<Event>,
}

impl Candidates {
    /// For a plan that has no watch, and no goal but a line.
    pub fn new(plan: Plan, catalog: Arc<Catalog>) -> Self {
        Self { sites: plan.sites, functions: plan.functions, catalog, found: None }
    }

    /// Plays to the next one. None if `end` comes first.
    pub fn next(&mut self, replay: &mut Replay, end: Moment) -> Result<Option<Event>> {
        replay.play(end, self)?;
        Ok(self.found.take())
    }
}

impl PlayListener for Candidates {
    #[inline(always)]
    fn stops_at(&mut self, _: Step, site: Option<SiteId>) -> bool {
        let Some(site) = site else { return false };
        let is_named = self.sites.binary_search(&site).is_ok()
            || (!self.functions.is_empty() && self.functions.contains(&self.catalog[site].function));
        if is_named {
            self.found = Some(Event::Step(site));
        }
        is_named
    }

    fn stops_after(&mut self, event: Event) -> bool {
        self.found = Some(event);
        true
    }
}
