//! The rules by which the agent tests breakpoints' preconditions itself, so that a thread is not held where they are
//! false. `agent/Conditions.java` follows them. Invariant: the agent rules out no step that [`SiteFilter`] does not.

use wavestep_engine::{Operator, Precondition, Scalar};
use wavestep_model::{Catalog, Owner, SiteId, VariableId};
use wavestep_trace::Recorder;

use super::SiteFilter;
use crate::symbols::Symbols;
use crate::wire::*;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    /// The variables that the tests read. The agent knows each by its place here, its slot.
    locals: Vec<VariableId>,
    rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq)]
struct Rule {
    operation: u8,
    operand: u32,
    /// The tests of the steps on either side of the message's write.
    before: Vec<i64>,
    slot: Option<usize>,
    after: Vec<i64>,
}

const NEVER: [i64; 2] = [TERM_TRUTH, 0];

impl Rules {
    pub fn of(filter: &SiteFilter, symbols: &Symbols, catalog: &Catalog) -> Self {
        let mut this = Self::default();
        let sites = filter.named_sites();
        let tests: Vec<Vec<i64>> = sites.iter().map(|&site| this.test_at(site, filter, catalog)).collect();
        if this.locals.is_empty() {
            return this;
        }
        let test_of = |site: Option<SiteId>| match site.and_then(|site| sites.binary_search(&site).ok()) {
            Some(index) => tests[index].clone(),
            None => NEVER.into(),
        };
        for site in &sites {
            let before = test_of(Some(*site));
            this.rules.push(Rule {
                operation: STEP,
                operand: site.0,
                before,
                slot: None,
                after: NEVER.into(),
            });
        }
        for (assignment, operand) in symbols.assignments.iter().zip(0..) {
            let steps = assignment.merged_steps;
            let slot = this.locals.iter().position(|&local| local == assignment.variable);
            let mut merged = steps.before.iter().chain(&steps.after);
            if slot.is_some() || merged.any(|site| sites.binary_search(site).is_ok()) {
                let before = test_of(steps.before);
                this.rules.push(Rule {
                    operation: WRITE,
                    operand,
                    before,
                    slot,
                    after: test_of(steps.after),
                });
            }
        }
        this
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// The operands of the messages that the agent must take note of, each with its [`stop_bit`].
    pub fn operands(&self) -> impl Iterator<Item = (u32, u64)> {
        self.rules.iter().map(|rule| (rule.operand, stop_bit(rule.operation)))
    }

    fn test_at(&mut self, site: SiteId, filter: &SiteFilter, catalog: &Catalog) -> Vec<i64> {
        let preconditions: Vec<&Precondition> = filter.preconditions_at(site).collect();
        if preconditions.is_empty() {
            return vec![TERM_UNTOLD];
        }
        let mut terms = vec![TERM_OR; preconditions.len() - 1];
        for precondition in preconditions {
            self.encode(precondition, catalog, &mut terms);
        }
        terms
    }

    fn encode(&mut self, precondition: &Precondition, catalog: &Catalog, terms: &mut Vec<i64>) {
        match precondition {
            Precondition::Constant(value) => terms.extend(constant(*value)),
            Precondition::Variable(variable) if matches!(catalog[*variable].owner, Owner::Local(_)) => {
                if !self.locals.contains(variable) {
                    self.locals.push(*variable);
                }
                let slot = self.locals.iter().take_while(|local| *local != variable).count();
                terms.extend([TERM_LOCAL, slot as i64]);
            }
            Precondition::Not(operand) => {
                terms.push(TERM_NOT);
                self.encode(operand, catalog, terms);
            }
            Precondition::Binary(operator, operands) => match operation(*operator) {
                Some(operation) => {
                    terms.extend(operation);
                    operands.iter().for_each(|operand| self.encode(operand, catalog, terms));
                }
                None => terms.push(TERM_UNTOLD),
            },
            Precondition::Anything | Precondition::Variable(_) => terms.push(TERM_UNTOLD),
        }
    }

    /// The answer to [`ABOUT_CONDITIONS`]. `depths` are the agent's for the frames of the thread that asks.
    pub fn answer(
        &self,
        edition: u64,
        depths: impl Iterator<Item = u32>,
        recorder: &Recorder,
    ) -> Vec<String> {
        let mut texts =
            vec![edition.to_string(), self.locals.len().to_string(), self.rules.len().to_string()];
        for rule in &self.rules {
            let slot = rule.slot.map_or(-1, |slot| slot as i64);
            let head = head(rule.operation, rule.operand);
            texts.extend([head.to_string(), joined(&rule.before), slot.to_string(), joined(&rule.after)]);
        }
        for (frame, depth) in depths.enumerate() {
            for (&local, slot) in self.locals.iter().zip(0..) {
                if let Some(value) = recorder.local_of(frame, local).and_then(Scalar::of) {
                    texts.push(joined(&[[depth.into(), slot], constant(value)].concat()));
                }
            }
        }
        texts
    }
}

fn constant(value: Scalar) -> [i64; 2] {
    match value {
        Scalar::Truth(truth) => [TERM_TRUTH, truth.into()],
        Scalar::Integer(number) => [TERM_INTEGER, number],
    }
}

fn operation(operator: Operator) -> Option<&'static [i64]> {
    Some(match operator {
        Operator::And => &[TERM_AND],
        Operator::Or => &[TERM_OR],
        Operator::Equal => &[TERM_EQUAL],
        Operator::NotEqual => &[TERM_NOT, TERM_EQUAL],
        Operator::Less => &[TERM_LESS],
        Operator::GreaterOrEqual => &[TERM_NOT, TERM_LESS],
        Operator::Greater => &[TERM_GREATER],
        Operator::LessOrEqual => &[TERM_NOT, TERM_GREATER],
        Operator::Add => &[TERM_ADD],
        Operator::Subtract => &[TERM_SUBTRACT],
        Operator::Multiply => &[TERM_MULTIPLY],
        Operator::Remainder => &[TERM_REMAINDER],
        _ => return None,
    })
}

fn joined(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(" ")
}
