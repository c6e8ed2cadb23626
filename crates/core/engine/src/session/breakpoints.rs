//! A session's breakpoints, kept bound as the program declares more code.

use wavestep_expressions::Names;

use crate::error::{Result, refuse};
use crate::untold::Validity;
use crate::{Breakpoint, BreakpointId, BreakpointRequest, Session, Trigger};

impl Session {
    pub fn breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints
    }

    pub fn add_breakpoint(&mut self, request: BreakpointRequest) -> Result<&Breakpoint> {
        let id = BreakpointId(self.breakpoints_made + 1);
        let context = (self.selected, self.may_grow());
        let located = match &request.trigger {
            Trigger::At(location) => self.timeline.locate(location)?,
            _ => None,
        };
        self.take_in_declarations();
        let mut breakpoint = Breakpoint::new(id, request, &self.names, &mut self.timeline.replay, context)?;
        if located.is_some() {
            breakpoint.binding = located;
            breakpoint.is_located = true;
        }
        breakpoint.tie(&self.names, self.selected, &mut self.timeline)?;
        self.breakpoints_made += 1;
        Ok(self.breakpoints.push_mut(breakpoint))
    }

    pub fn breakpoint_mut(&mut self, id: BreakpointId) -> Result<&mut Breakpoint> {
        let found = self.breakpoints.iter_mut().find(|breakpoint| breakpoint.id == id);
        found.map_or_else(|| refuse(format!("there is no breakpoint {}", id.0)), Ok)
    }

    pub fn remove_breakpoint(&mut self, id: BreakpointId) -> Result<()> {
        self.has_removed_invalid |= self.breakpoint_mut(id)?.validity == Validity::Invalid;
        self.breakpoints.retain(|breakpoint| breakpoint.id != id);
        Ok(())
    }

    /// Counts a hit. Returns false if it is one to ignore.
    pub(crate) fn count_hit(&mut self, id: BreakpointId) -> bool {
        self.breakpoint_mut(id).is_ok_and(|breakpoint| {
            breakpoint.hits += 1;
            let is_due = breakpoint.ignore == 0 && breakpoint.due.include(breakpoint.hits);
            breakpoint.ignore = breakpoint.ignore.saturating_sub(1);
            is_due
        })
    }

    pub(crate) fn take_in_declarations(&mut self) {
        if !self.names.is_current(self.timeline.replay.catalog()) {
            let may_grow = self.may_grow();
            self.names = Names::new(self.timeline.replay.catalog());
            self.breakpoints
                .iter_mut()
                .for_each(|breakpoint| breakpoint.rebind(&self.names, &mut self.timeline.replay, may_grow));
        }
    }

    /// Asks the target again where each breakpoint stops, since it has run and may have met more code.
    pub(crate) fn locate_breakpoints(&mut self) {
        for breakpoint in self.breakpoints.iter_mut().filter(|known| known.is_located && known.enabled) {
            let Trigger::At(location) = &breakpoint.request.trigger else { continue };
            match self.timeline.locate(location) {
                Ok(Some(binding)) => breakpoint.binding = Some(binding),
                Err(why) => breakpoint.binding = Some(Err(why.to_string())),
                Ok(None) => {}
            }
        }
    }
}
