//! The open definitions that share a variable, as closures do.
//! Invariant: each of them holds the variable's latest value or is unknown, and the newest holds the value.

use rustc_hash::FxHashMap;

use super::Binding;
use crate::Value;

/// An assignment is recorded for this many of them, so that it costs no more under deep recursion.
const MOST_TOLD: usize = 32;

#[derive(Default)]
pub(super) struct Captures(FxHashMap<Binding, Sharers>);

#[derive(Default)]
struct Sharers {
    /// Among the open definitions, oldest first.
    places: Vec<usize>,
    /// How many of the oldest are unknown.
    unknown: usize,
    /// Kept only while some are.
    latest: Option<Value>,
}

impl Captures {
    pub fn add(&mut self, binding: Binding, place: usize) {
        self.0.entry(binding).or_default().places.push(place);
    }

    /// Returns the places that become unknown, and those that take the value.
    #[inline]
    pub fn assign(&mut self, binding: Binding, value: &Value) -> Option<(Vec<usize>, Vec<usize>)> {
        let Sharers { places, unknown, latest } = self.0.get_mut(&binding)?;
        let first_told = places.len().saturating_sub(MOST_TOLD);
        let lost = places[first_told.min(*unknown)..first_told].to_vec();
        (*unknown, *latest) = (first_told, (first_told > 0).then(|| value.clone()));
        Some((lost, places[first_told..].to_vec()))
    }

    /// Returns the place that is now the newest, with its value, if it was unknown.
    pub fn remove(&mut self, binding: Binding, place: usize) -> Option<(usize, Value)> {
        let Sharers { places, unknown, latest } = self.0.get_mut(&binding)?;
        let index = places.iter().rposition(|&own| own == place)?;
        places.remove(index);
        *unknown -= usize::from(index < *unknown);
        if places.is_empty() {
            self.0.remove(&binding);
            return None;
        }
        if *unknown < places.len() {
            return None;
        }
        *unknown -= 1;
        Some((places[*unknown], latest.clone()?))
    }
}
