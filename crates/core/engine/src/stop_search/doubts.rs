//! Counts the steps that a search for a stop passes in doubt, and gives them with the stop.

use wavestep_model::Event;

use super::{Hit, StopSearch};
use crate::breakpoints::HitAction;
use crate::error::Result;
use crate::untold::Untold;
use crate::{Listener, Session, Stop};

impl StopSearch<'_> {
    /// Ends the motion, with what it passed in doubt. That comes first, since arriving may delete a breakpoint.
    pub(super) fn arrive(
        &mut self,
        arrive: impl FnOnce(&mut Session, &mut dyn Listener) -> Stop,
    ) -> Result<Stop> {
        let doubts = self.session.tell_doubts(self.listener)?;
        Ok(Stop { doubts, ..arrive(self.session, self.listener) })
    }

    /// Nothing stops there, but the last statement may have changed a watched value unseen.
    pub(super) fn pass_last_tick(&mut self) -> Result<()> {
        let mut hits = Vec::new();
        self.test(&Event::End, &mut hits)?;
        hits.iter().for_each(|hit| self.note_if_untold(hit));
        Ok(())
    }

    pub(super) fn note_if_untold(&mut self, hit: &Hit) {
        if let (HitAction::Untold(untold), Some(id)) = (&hit.outcome, hit.breakpoint) {
            self.session.untold.add(id, hit.step..hit.step + 1, *untold, Some(hit.moment));
        }
    }

    /// A watched value that is in doubt stays so through a chunk in which nothing touches it.
    pub(super) fn note_skipped(&mut self, chunk: usize) {
        let Session { breakpoints, timeline, untold, .. } = &mut *self.session;
        let skipped = timeline.replay.trace().chunk(chunk);
        // The cursor may be part of the way through it.
        let end = if self.is_backward {
            skipped.end_step.min(self.origin.unwrap_or_default())
        } else {
            skipped.end_step
        };
        let next = timeline.replay.step().map_or(0, |step| step.0 + 1);
        for blind in
            breakpoints.iter().filter(|known| known.enabled && self.is_interruptible && known.is_blind())
        {
            untold.add(blind.id, skipped.first_step.0.max(next)..end.0, Untold::Watched, None);
        }
    }
}
