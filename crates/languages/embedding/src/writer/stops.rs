//! Notices when the engine's plan may have been met.

use wavestep_engine::{Location, Plan};
use wavestep_model::{ObjectId, Site, SiteId, VariableId};
use wavestep_target_kit::StopConditions;
use wavestep_trace::Recorder;

/// The engine rereads the whole catalog after each stop for a new variable, so they end with this many. A
/// watch that waits is still met after that, but the program may have gone past it.
const MOST_VARIABLES_ANNOUNCED: usize = 1024;

/// A breakpoint that moves further is still met, but the program may have gone past it.
const MOST_BLANK_LINES: u32 = 8;

#[derive(Default)]
pub struct StopDetector {
    plan: Plan,
    conditions: StopConditions,
    /// Whether a debugger may have a watch that waits for its variable to be declared.
    pub announces: bool,
    pub is_due: bool,
}

impl StopDetector {
    /// The program goes on under this plan, having taken this many steps.
    pub fn follow(&mut self, plan: Plan, steps_taken: u64) {
        self.conditions = StopConditions::new(&plan, steps_taken);
        self.plan = plan;
        self.is_due = false;
    }

    #[inline]
    pub(super) fn before_step(&mut self, site: SiteId, is_new: bool, recorder: &Recorder) {
        let depth = recorder.depth();
        self.is_due |= self.conditions.at_step(site, depth)
            || recorder
                .frame(depth)
                .is_some_and(|at| at.site.is_none() && self.conditions.at_entry(at.function))
            || (is_new && self.plan.locations.iter().any(|location| self.may_bind(location, site, recorder)));
    }

    /// Whether a breakpoint may come to a site that the engine has not seen yet.
    fn may_bind(&self, location: &Location, site: SiteId, recorder: &Recorder) -> bool {
        let catalog = recorder.catalog();
        let Site { function, line, .. } = catalog[site];
        match location {
            Location::Function(name) => catalog[function].name.ends_with(name),
            Location::Line { line: wanted, .. } => {
                // It may have moved down, over blank lines or to a statement that was listed.
                line.checked_sub(*wanted).is_some_and(|moved| moved <= MOST_BLANK_LINES)
                    || self.plan.sites.iter().any(|&planned| catalog[planned].line == line)
            }
        }
    }

    pub(super) fn after_declaring(&mut self, variable: VariableId) {
        self.is_due |= self.announces && variable.index() < MOST_VARIABLES_ANNOUNCED;
    }

    #[inline]
    pub(super) fn after_leaving(&mut self, depth: usize) {
        self.is_due |= self.conditions.after_leaving(depth);
    }

    #[inline]
    pub(super) fn after_write(&mut self, variable: VariableId) {
        self.is_due |= self.conditions.after_write(variable);
    }

    #[inline]
    pub(super) fn after_change(&mut self, object: ObjectId) {
        self.is_due |= self.conditions.after_change(|| Some(object));
    }

    pub(super) fn after_throw(&mut self) {
        self.is_due |= self.conditions.after_throw();
    }
}
