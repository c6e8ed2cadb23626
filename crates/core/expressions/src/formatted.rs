//! A formatted value that knows which of its parts were not recorded, so that it can be compared honestly.

use std::ops::Range;

use wavestep_model::{ArcStr, ObjectId};

#[derive(Clone, Debug, Default)]
pub struct Formatted {
    pub text: String,
    /// The objects in it that are too deep or too long to be shown whole.
    pub closed: Vec<ObjectId>,
    /// In order.
    pub(crate) holes: Vec<Hole>,
    /// Where each value in it is, in order of their starts, and the outer before the inner.
    pub(crate) values: Vec<Range<usize>>,
}

/// A stretch of the text that says nothing of the value.
#[derive(Clone, Debug)]
pub(crate) struct Hole {
    pub range: Range<usize>,
    pub kind: HoleKind,
    /// Whether what it hides cannot matter.
    pub is_excused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HoleKind {
    /// A whole value.
    Unknown,
    /// The number in a label such as `Scanner#12`, of an object whose contents are not recorded.
    Opaque { label_start: usize },
    /// The number in the label of an object that has no contents.
    Stateless,
}

impl Formatted {
    /// Why the text does not tell all that the value holds, if it does not. `name` is what to call the value.
    pub fn why_in_doubt(&self, name: &str) -> Option<String> {
        self.holes.iter().filter(|hole| !hole.is_excused).find_map(|hole| match hole.kind {
            HoleKind::Unknown if hole.range.len() == self.text.len() => Some(format!("`{name}` is unknown")),
            HoleKind::Unknown => Some(format!("part of `{name}` is unknown")),
            HoleKind::Opaque { label_start } => {
                let label = &self.text[label_start..hole.range.end];
                Some(format!("`{name}` holds {label}, whose contents are not recorded"))
            }
            HoleKind::Stateless => None,
        })
    }

    pub fn is_in_doubt(&self) -> bool {
        self.holes.iter().any(|hole| hole.kind != HoleKind::Stateless && !hole.is_excused)
    }

    pub(crate) fn has_hole_from(&self, start: usize) -> bool {
        self.holes.last().is_some_and(|hole| hole.range.start >= start)
    }

    pub(crate) fn excuse_holes_from(&mut self, start: usize) {
        for hole in self.holes.iter_mut().rev().take_while(|hole| hole.range.start >= start) {
            hole.is_excused = true;
        }
    }

    pub fn has_unknown(&self) -> bool {
        self.holes.iter().any(|hole| hole.kind == HoleKind::Unknown)
    }

    /// The text without the numbers of its labels, which differ from run to run.
    pub fn without_numbers(&self) -> ArcStr {
        if self.holes.is_empty() {
            return self.text.as_str().into();
        }
        let mut out = String::new();
        let mut done = 0;
        for hole in self.holes.iter().filter(|hole| hole.kind != HoleKind::Unknown) {
            out.push_str(&self.text[done..hole.range.start]);
            done = hole.range.end;
        }
        (out + &self.text[done..]).into()
    }

    /// Whether the two differ whatever their unknown parts hold.
    pub fn surely_differs(&self, other: &Self) -> bool {
        if self.holes.is_empty() && other.holes.is_empty() {
            return self.text != other.text;
        }
        let mut left = Walk { formatted: self, at: 0, holes: &self.holes };
        let mut right = Walk { formatted: other, at: 0, holes: &other.holes };
        let mut has_skipped = false;
        loop {
            let kinds = [left.hole(), right.hole()];
            if kinds.contains(&Some(HoleKind::Unknown))
                && left.value_end().is_some()
                && right.value_end().is_some()
            {
                left.skip_value();
                right.skip_value();
                has_skipped = true;
            } else if kinds.iter().all(Option::is_some) {
                left.skip_hole();
                right.skip_hole();
            } else if left.rest().is_empty() && right.rest().is_empty() {
                return false;
            } else if left.rest().first() == right.rest().first() {
                left.at += 1;
                right.at += 1;
            } else {
                // What was skipped may have used up one side's room, so that it shows less from here on.
                let is_cut = [left, right].iter().any(|walk| walk.rest().starts_with("…".as_bytes()));
                return !(has_skipped && is_cut);
            }
        }
    }
}

/// A place in a text, and the holes that it has not passed.
struct Walk<'a> {
    formatted: &'a Formatted,
    at: usize,
    holes: &'a [Hole],
}

impl Walk<'_> {
    fn rest(&self) -> &[u8] {
        &self.formatted.text.as_bytes()[self.at..]
    }

    /// The hole that starts here.
    fn hole(&mut self) -> Option<HoleKind> {
        while self.holes.first().is_some_and(|hole| hole.range.start < self.at) {
            self.holes = &self.holes[1..];
        }
        self.holes.first().filter(|hole| hole.range.start == self.at).map(|hole| hole.kind)
    }

    /// The end of the value that starts here.
    fn value_end(&self) -> Option<usize> {
        let values = &self.formatted.values;
        let first = values.partition_point(|value| value.start < self.at);
        values.get(first).filter(|value| value.start == self.at).map(|value| value.end)
    }

    fn skip_value(&mut self) {
        self.at = self.value_end().unwrap_or(self.at);
    }

    fn skip_hole(&mut self) {
        self.at = self.holes.first().map_or(self.at, |hole| hole.range.end);
    }
}
