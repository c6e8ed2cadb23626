//! Ranks variables and their parts, and fits them into the rows that there are. If all that change fit, all are
//! shown. Otherwise a value that several variables lead to is shown once.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_expressions::Root;
use wavestep_model::{Catalog, Owner, Value};

use super::PathSegment;
use super::explore::Explorer;
use super::part_changes::PartChanges;
use super::survey::{Distance, Survey, VariableActivity};

pub const WIDTH: usize = 8;
pub const MOST_ROWS: usize = 80;
/// Once some must be left out, the best should not scroll off the screen.
const MOST_ROWS_OF_BEST: usize = 40;
const MOST_ELEMENTS_OF_BEST: usize = 4;
/// A call that starts within this many steps before the failure is likely to be the one that went wrong.
const NEAR_STEPS: u64 = 50;

/// A variable that may get a row. Its node in the explorer has the same number.
pub struct Candidate {
    pub root: Root,
    pub activity: VariableActivity,
    /// The place of its call among the leading ones.
    pub lead: Option<usize>,
}

/// Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Leading(usize),
    Changing(Distance, Reverse<u64>),
    /// It only ever has one value, and is given it again or by a caller, as a setting that is handed down is.
    HandedDown(Distance),
    Unchanged,
}

impl Candidate {
    /// Its rank by the writes to the variable itself.
    pub fn own_rank(&self) -> Rank {
        let VariableActivity { changes, writes, distance, is_parameter, .. } = self.activity;
        let is_far = distance > Distance::Before(NEAR_STEPS);
        let is_handed_down = changes == 1 && (writes > 2 || (is_parameter && is_far));
        match self.lead {
            Some(place) => Rank::Leading(place),
            None if writes == 0 => Rank::Unchanged,
            None if is_handed_down => Rank::HandedDown(distance),
            None => Rank::Changing(distance, Reverse(changes)),
        }
    }
}

pub struct Chooser<'a> {
    pub explorer: &'a Explorer<'a>,
    pub catalog: &'a Catalog,
    pub survey: &'a Survey,
    pub candidates: &'a [Candidate],
    /// By node.
    pub changes: Vec<PartChanges>,
}

pub struct Choice {
    /// The best first.
    pub variables: Vec<usize>,
    /// By node.
    pub kept: Vec<bool>,
    pub rows: usize,
}

impl Chooser<'_> {
    /// A node and all its parts.
    fn family(&self, number: usize) -> Vec<usize> {
        let parts = self.explorer.nodes[number].children.iter().flat_map(|&part| self.family(part));
        std::iter::once(number).chain(parts).collect()
    }

    /// Those of a node's family that change in place, the best first.
    fn changing_parts(&self, number: usize) -> Vec<usize> {
        let mut parts = self.family(number);
        parts.retain(|&part| self.changes[part].count > 0);
        parts.sort_by_key(|&part| (self.changes[part].distance, Reverse(self.changes[part].count)));
        parts
    }

    fn is_receiver(&self, number: usize) -> bool {
        self.catalog.dialect.receiver.as_ref()
            == Some(&self.catalog[self.candidates[number].root.variable].name)
    }

    fn rank(&self, number: usize) -> Rank {
        let candidate = &self.candidates[number];
        let best_part = self.changing_parts(number).first().map(|&part| &self.changes[part]);
        let by_parts = best_part.map(|changes| Rank::Changing(changes.distance, Reverse(changes.count)));
        let is_edited = |id| self.survey.objects.get(&id).is_some_and(|activity| activity.is_edited);
        let own = match (candidate.own_rank(), &candidate.activity.value) {
            // The change is in a part that has no signal.
            (Rank::Unchanged, &Value::Object(id)) if is_edited(id) => {
                Rank::Changing(Distance::Far, Reverse(0))
            }
            (own, _) => own,
        };
        by_parts.map_or(own, |by_parts| by_parts.min(own))
    }

    /// The candidates that are worth a row, the best first.
    pub fn changing(&self) -> Vec<usize> {
        let is_worthy = |&number: &usize| {
            let has_value =
                self.explorer.nodes[number].has_had_value && !self.explorer.is_idle_counter(number);
            let is_bare_receiver =
                self.is_receiver(number) && self.explorer.nodes[number].children.is_empty();
            has_value && !is_bare_receiver && self.rank(number) != Rank::Unchanged
        };
        let mut changing: Vec<usize> = (0..self.candidates.len()).filter(is_worthy).collect();
        changing.sort_by_cached_key(|&number| self.rank(number));
        changing
    }

    /// Each of these variables. One that is written has all its parts, and any other those that change.
    pub fn everything(&self, variables: &[usize]) -> Choice {
        let mut choice =
            Choice { variables: variables.into(), kept: vec![false; self.changes.len()], rows: 0 };
        for &number in variables {
            let is_written = self.candidates[number].own_rank() != Rank::Unchanged;
            self.keep_family(number, is_written, &mut choice.kept);
            choice.rows += self.rows_of(number, &choice.kept);
        }
        choice
    }

    fn keep_family(&self, number: usize, with_unchanged: bool, kept: &mut [bool]) {
        kept[number] = true;
        let is_unchanged = |part: usize| self.changing_parts(part).is_empty();
        let mut parts = self.explorer.nodes[number].children.clone();
        parts.sort_by_cached_key(|&part| is_unchanged(part));
        for &part in parts.iter().take(WIDTH) {
            if with_unchanged || !is_unchanged(part) {
                self.keep_family(part, with_unchanged, kept);
            }
        }
    }

    /// An object that has rows for its parts needs none of its own.
    fn rows_of(&self, number: usize, kept: &[bool]) -> usize {
        let has_row = |&member: &usize| {
            let node = &self.explorer.nodes[member];
            let has_parts = node.children.iter().any(|&part| kept[part]);
            kept[member] && !(has_parts && node.selected.kinds.is_only_object())
        };
        self.family(number).into_iter().filter(has_row).count()
    }

    /// The best of these variables, each with only the parts that change.
    pub fn best(&mut self, variables: &[usize]) -> Choice {
        self.forget_copies(variables);
        let mut variables = variables.to_vec();
        variables.sort_by_cached_key(|&number| self.rank(number));
        let mut choice = Choice { variables: Vec::new(), kept: vec![false; self.changes.len()], rows: 0 };
        let mut objects_shown = FxHashSet::default();
        for number in variables {
            let candidate = &self.candidates[number];
            let parts = self.best_parts(number);
            let is_copy = match candidate.activity.value {
                Value::Object(id) if candidate.activity.changes <= 1 => !objects_shown.insert(id),
                _ => false,
            };
            let is_dull = is_copy || self.is_receiver(number) || self.rank(number) == Rank::Unchanged;
            if parts.is_empty() && is_dull {
                continue;
            }
            choice.kept[number] = true;
            for part in parts {
                self.lineage(part).for_each(|member| choice.kept[member] = true);
            }
            choice.rows += self.rows_of(number, &choice.kept);
            if choice.rows > MOST_ROWS_OF_BEST {
                self.family(number).into_iter().for_each(|member| choice.kept[member] = false);
                break;
            }
            choice.variables.push(number);
        }
        choice
    }

    /// A node and those that it is a part of.
    fn lineage(&self, number: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(number), |&below| self.explorer.nodes[below].parent)
    }

    /// A collection that grows or shrinks says more in one row than its first elements do in several.
    fn best_parts(&self, number: usize) -> Vec<usize> {
        let is_subscript = |member: usize| {
            matches!(self.explorer.nodes[member].selected.path.last(), Some(PathSegment::Subscript(_)))
        };
        let mut best = Vec::new();
        let mut elements = 0;
        for part in self.changing_parts(number) {
            let is_in_resized = |member: usize| {
                let parent = self.explorer.nodes[member].parent;
                is_subscript(member) && parent.is_some_and(|parent| self.changes[parent].is_resized)
            };
            if self.lineage(part).any(is_in_resized) {
                continue;
            }
            let is_element = self.lineage(part).any(is_subscript);
            elements += usize::from(is_element);
            if best.len() < WIDTH && !(is_element && elements > MOST_ELEMENTS_OF_BEST) {
                best.push(part);
            }
        }
        best
    }

    /// Where several signals show one field or element change, leaves that to the one that sees most of it.
    /// A constructor only gives fields their first values.
    fn forget_copies(&mut self, variables: &[usize]) {
        let mut copies = FxHashMap::<_, Vec<(bool, usize)>>::default();
        for &number in variables {
            let candidate = &self.candidates[number];
            let is_constructing = match self.catalog[candidate.root.variable].owner {
                Owner::Local(function) => {
                    self.is_receiver(number) && self.catalog[function].name.ends_with('>')
                }
                Owner::Global(_) => false,
            };
            for part in self.changing_parts(number) {
                if is_constructing && candidate.lead.is_none() {
                    self.changes[part].count = 0;
                    continue;
                }
                let cell = self.changes[part].cell.clone();
                copies.entry(cell).or_default().push((candidate.lead.is_some(), part));
            }
        }
        for mut parts in copies.into_values() {
            parts.sort_by_key(|&(is_leading, part)| (Reverse(self.changes[part].count), !is_leading));
            let best = parts[0].1;
            for &(_, part) in &parts[1..] {
                self.changes[part].count = 0;
                self.changes[best].distance = self.changes[best].distance.min(self.changes[part].distance);
            }
        }
    }
}
