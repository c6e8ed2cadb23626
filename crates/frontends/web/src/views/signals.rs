//! The tree of signals that a user picks from.

use serde::Serialize;
use wavestep_waveforms::{PathSegment, Picked, Selected, Selection, StepRange};

use super::segment::Kind;

#[derive(Clone, Serialize)]
pub struct SignalInfo {
    pub name: String,
    /// The thread and function that a variable belongs to. A part has its variable's.
    pub group: String,
    /// Its name within its group.
    pub label: String,
    pub parent: Option<String>,
    kind: Kind,
    /// Whether it is an element, reached by an index.
    indexed: bool,
    /// The most parts that it was seen to have.
    size: usize,
    changes_in_place: bool,
}

/// The signals to show unasked.
#[derive(Clone, Default, Serialize)]
pub struct PickedSignals {
    signals: Vec<SignalInfo>,
    /// Whether the best come first. Otherwise they are in their declared order.
    ranked: bool,
    /// The name of the test that they were picked for.
    test: Option<String>,
}

impl PickedSignals {
    pub fn new(picked: &Picked, range: &StepRange) -> Self {
        Self {
            signals: describe(&picked.selection),
            ranked: picked.is_crowded || picked.failure.is_some(),
            test: range.test.as_ref().map(|test| test.name.to_string()),
        }
    }
}

pub fn describe(selection: &Selection) -> Vec<SignalInfo> {
    let mut described = Vec::new();
    let mut ancestors = Vec::<&Selected>::new();
    for selected in &selection.signals {
        while ancestors
            .last()
            .is_some_and(|above| !(above.has_parts && selected.path.starts_with(&above.path)))
        {
            ancestors.pop();
        }
        let root = ancestors.first().unwrap_or(&selected);
        let name = selected.signal.name();
        let kinds = selected.kinds;
        let group = match root.path.last() {
            Some(PathSegment::Name(own)) => root.signal.name().strip_suffix(own.as_str()).unwrap_or_default(),
            _ => "",
        };
        described.push(SignalInfo {
            name: name.into(),
            group: group.trim_end_matches(['.', '/']).into(),
            label: name.strip_prefix(group).unwrap_or(name).into(),
            parent: ancestors.last().map(|parent| parent.signal.name().into()),
            kind: match () {
                () if kinds.object => Kind::Object,
                () if kinds.int || kinds.long || kinds.fraction => Kind::Number,
                () if kinds.boolean => Kind::Boolean,
                () if kinds.other => Kind::Text,
                () => Kind::Unassigned,
            },
            indexed: matches!(selected.path.last(), Some(PathSegment::Subscript(index)) if index.parse::<usize>().is_ok()),
            size: selected.largest,
            changes_in_place: selected.changes_in_place,
        });
        ancestors.push(selected);
    }
    described
}
