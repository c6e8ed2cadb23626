//! Turns the engine's plan into the messages after which the agent must hold a thread.

use wavestep_engine::Plan;
use wavestep_model::SiteId;

use super::Rules;
use crate::symbols::Symbols;
use crate::wire::{self, stop_bit};

/// More steps than the ring can hold, since a word of it tells of two at most.
const MOST_STEPS_UNREAD: u64 = 4 * wire::RING_WORDS as u64;

/// The messages that could be a stop. Marking too many only makes the program slower.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StopMarks {
    /// See [`wire::STOPS_ANYWHERE_AT`].
    pub anywhere: u64,
    /// See [`wire::STEPPING_AT`].
    pub stepping: u64,
    /// Operands, each with its [`stop_bit`].
    pub operands: Vec<(u32, u64)>,
    /// They may show that a marked message is no stop after all.
    pub rules: Rules,
}

impl StopMarks {
    pub const EVERYTHING: u64 = u64::MAX;

    pub fn of(plan: &Plan, symbols: &Symbols, rules: Rules) -> Self {
        let mut marks = Self { anywhere: stop_bit(wire::UNCAUGHT), ..Self::default() };
        if plan.throws {
            marks.anywhere |= stop_bit(wire::CATCH) | stop_bit(wire::FINALLY) | stop_bit(wire::UNWIND);
        }
        if let Some(frame) = plan.step.or(plan.leave) {
            let too_deep = frame.depth.min(i32::MAX as usize - 1) + 1;
            marks.stepping = u64::from(frame.thread.0) << 32 | too_deep as u64;
            marks.anywhere |= stop_bit(wire::END_THREAD);
        }
        // What a watch depends on changes as the program runs.
        if plan.anywhere || !plan.variables.is_empty() || !plan.objects.is_empty() {
            marks.anywhere = Self::EVERYTHING;
        }
        marks.operands.extend(plan.functions.iter().map(|function| (function.0, stop_bit(wire::CALL))));
        marks.add_sites(&plan.sites, symbols);
        marks.operands.extend(rules.operands());
        Self { rules, ..marks }
    }

    /// A step has a message of its own, or comes with that of a write or a return.
    fn add_sites(&mut self, sites: &[SiteId], symbols: &Symbols) {
        self.operands.extend(sites.iter().map(|site| (site.0, stop_bit(wire::STEP))));
        for (assignment, number) in symbols.assignments.iter().zip(0..) {
            let mut steps = assignment.merged_steps.before.iter().chain(&assignment.merged_steps.after);
            if steps.any(|site| sites.binary_search(site).is_ok()) {
                self.operands.push((number, stop_bit(wire::WRITE)));
            }
        }
    }

    /// Whether the JVM could be at the step that a plan names, when this many have been read.
    pub fn is_near(plan: &Plan, steps: u64) -> bool {
        plan.step_number.is_some_and(|step| step.0.saturating_sub(steps) <= MOST_STEPS_UNREAD)
    }
}
