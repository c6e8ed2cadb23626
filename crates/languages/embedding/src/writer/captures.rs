//! The open definitions that share a variable, as closures do.
//! Invariant: each of them holds the variable's latest value or is unknown, and the newest holds the value.

use rustc_hash::FxHashMap;

use super::VariableKey;
use crate::Value;

/// An assignment is recorded for this many of them, so that it costs no more under deep recursion.
const MOST_TOLD: usize = 32;

#[derive(Default)]
pub(super) struct Captures(FxHashMap<VariableKey, Sharers>);

#[derive(Default)]
struct Sharers {
    /// Among the open definitions, oldest first.
    positions: Vec<usize>,
    /// How many of the oldest are unknown.
    unknown: usize,
    /// Kept only while some are.
    latest: Option<Value>,
}

impl Captures {
    pub fn add(&mut self, binding: VariableKey, position: usize) {
        self.0.entry(binding).or_default().positions.push(position);
    }

    /// Returns the positions that become unknown, and those that take the value.
    #[inline]
    pub fn assign(&mut self, binding: VariableKey, value: &Value) -> Option<(Vec<usize>, Vec<usize>)> {
        let Sharers { positions, unknown, latest } = self.0.get_mut(&binding)?;
        let first_told = positions.len().saturating_sub(MOST_TOLD);
        let lost = positions[first_told.min(*unknown)..first_told].to_vec();
        *unknown = first_told;
        *latest = (first_told > 0).then(|| value.clone());
        Some((lost, positions[first_told..].to_vec()))
    }

    /// Returns the position that is now the newest, with its value, if it was unknown.
    pub fn remove(&mut self, binding: VariableKey, position: usize) -> Option<(usize, Value)> {
        let Sharers { positions, unknown, latest } = self.0.get_mut(&binding)?;
        let index = positions.iter().rposition(|&own| own == position)?;
        positions.remove(index);
        *unknown -= usize::from(index < *unknown);
        if positions.is_empty() {
            self.0.remove(&binding);
            return None;
        }
        if *unknown < positions.len() {
            return None;
        }
        *unknown -= 1;
        Some((positions[*unknown], latest.clone()?))
    }
}
