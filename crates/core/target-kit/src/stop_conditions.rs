//! The engine's plan, in a form that an interpreter can afford to ask about at every event.

use wavestep_engine::Plan;
use wavestep_model::{FunctionId, ObjectId, SiteId, VariableId};

/// Where a program of one thread is to stop. The default is nowhere. Depths count from 1.
///
/// Make new ones each time that the program is resumed, since they count its steps.
#[derive(Default)]
pub struct StopConditions {
    /// By site. It may be shorter than their count.
    sites: Vec<bool>,
    functions: Vec<FunctionId>,
    /// At a step with at most this many frames.
    step_depth: usize,
    /// On leaving a frame at this depth or less.
    leave_depth: usize,
    /// At the step that follows this many more.
    steps_left: Option<u64>,
    variables: Vec<VariableId>,
    objects: Vec<ObjectId>,
    throws: bool,
}

impl StopConditions {
    /// For a program that has taken this many steps.
    pub fn new(plan: &Plan, steps_taken: u64) -> Self {
        let mut sites = vec![false; plan.sites.last().map_or(0, |last| last.index() + 1)];
        for site in &plan.sites {
            sites[site.index()] = true;
        }
        Self {
            sites,
            functions: plan.functions.clone(),
            step_depth: plan.step.map_or(0, |frame| frame.depth),
            leave_depth: plan.leave.map_or(0, |frame| frame.depth),
            steps_left: plan.step_number.map(|step| step.0.saturating_sub(steps_taken)),
            variables: plan.variables.clone(),
            objects: plan.objects.clone(),
            throws: plan.throws,
        }
    }

    /// Only at the step that follows this many.
    pub fn after_steps(count: u64) -> Self {
        Self { steps_left: Some(count), ..Self::default() }
    }

    #[inline]
    pub fn stop_at_next_step(&mut self) {
        self.step_depth = usize::MAX;
    }

    /// For a program whose writes are not recorded. The engine then watches by comparing each step with the last.
    pub fn watch_by_stepping(&mut self) {
        if !self.variables.is_empty() || !self.objects.is_empty() {
            self.variables.clear();
            self.objects.clear();
            self.stop_at_next_step();
        }
    }

    /// Whether to stop at a step with this many frames. If not, the step is counted as taken.
    #[inline(always)]
    pub fn at_step(&mut self, site: SiteId, depth: usize) -> bool {
        if depth <= self.step_depth
            || self.steps_left == Some(0)
            || self.sites.get(site.index()) == Some(&true)
        {
            return true;
        }
        if let Some(left) = &mut self.steps_left {
            *left -= 1;
        }
        false
    }

    /// Whether to stop at the first step of a call of this function.
    #[inline(always)]
    pub fn at_entry(&self, function: FunctionId) -> bool {
        self.functions.contains(&function)
    }

    /// Whether to stop once the frame at this depth has returned or unwound.
    #[inline(always)]
    pub fn after_leaving(&self, depth: usize) -> bool {
        depth <= self.leave_depth
    }

    #[inline(always)]
    pub fn after_write(&self, variable: VariableId) -> bool {
        self.variables.contains(&variable)
    }

    /// `object` is called only if any is watched. It gives None for one that is not in the recording.
    #[inline(always)]
    pub fn after_change(&self, object: impl FnOnce() -> Option<ObjectId>) -> bool {
        !self.objects.is_empty() && object().is_some_and(|id| self.objects.contains(&id))
    }

    #[inline(always)]
    pub fn after_throw(&self) -> bool {
        self.throws
    }
}

#[cfg(test)]
mod tests {
    use wavestep_engine::ThreadDepth;
    use wavestep_model::{MAIN_THREAD, Step};

    use super::*;

    #[test]
    fn a_step_is_met_by_its_site_its_depth_or_its_number() {
        let step = Some(ThreadDepth { thread: MAIN_THREAD, depth: 2 });
        let plan = Plan { sites: vec![SiteId(1), SiteId(4)], step, ..Plan::default() };
        let met = [(4, 3), (3, 3), (9, 3), (9, 2)]
            .map(|(site, depth)| StopConditions::new(&plan, 0).at_step(SiteId(site), depth));
        assert_eq!(met, [true, false, false, true]);

        let mut numbered = StopConditions::new(&Plan { step_number: Some(Step(7)), ..Plan::default() }, 5);
        assert_eq!([5, 6, 7].map(|_| numbered.at_step(SiteId(0), 1)), [false, false, true]);
    }

    #[test]
    fn a_watch_without_recorded_writes_stops_at_every_step() {
        let mut conditions =
            StopConditions::new(&Plan { variables: vec![VariableId(3)], ..Plan::default() }, 0);
        assert!(conditions.after_write(VariableId(3)) && !conditions.at_step(SiteId(0), 1));
        conditions.watch_by_stepping();
        assert!(!conditions.after_write(VariableId(3)) && conditions.at_step(SiteId(0), 1));
    }
}
