//! An explanation as rows of a tree, for the front ends that draw one. They have the terminal's words.

use serde::Serialize;
use wavestep_dataflow::Cursors;
use wavestep_explain::{Cause, Explanation, Relation};
use wavestep_expressions::{ExecutionPoint, UNKNOWN};
use wavestep_model::text::harmless;
use wavestep_model::{Moment, Step};
use wavestep_waveforms::CallEntry;

use crate::layout::cut;
use crate::over_time::describe_call;
use crate::render::causes::{children_in_section, label, passed_on, remarks};

/// About how many columns a label may take, and the value of another pass.
const LABEL_ROOM: usize = 160;
const PASS_ROOM: usize = 32;
/// Each takes a seek.
const MOST_GIVEN_STEPS: usize = 80;

#[derive(Clone, Debug, Serialize)]
pub struct Outline {
    pub summary: Option<String>,
    /// A row's parent comes before it.
    pub rows: Vec<OutlineRow>,
    /// Whether a limit left some causes out.
    pub more: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct OutlineRow {
    /// That of its first cause.
    pub id: usize,
    pub parent: Option<usize>,
    /// A row in a later section than its parent's is shown on request.
    pub section: usize,
    pub relation: Relation,
    /// `total = 730`, `i < n is true`.
    pub label: String,
    pub remarks: Vec<String>,
    pub sure: bool,
    pub passes: usize,
    pub more_passes: bool,
    /// The statement that gave the value.
    #[serde(flatten)]
    pub point: ExecutionPoint,
    pub source: Option<String>,
    /// The other rows that it read, each with its name here.
    pub also: Vec<(usize, String)>,
    /// The causes that it stands for: any that only passed the value on, and then the one that gave it.
    pub chain: Vec<ChainedCause>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChainedCause {
    pub id: usize,
    pub parent: Option<usize>,
    pub path: String,
    #[serde(flatten)]
    pub point: ExecutionPoint,
    /// The latest step to have begun when its statement gave the value. See [`Outline::with_given_steps`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given_step: Option<Step>,
    #[serde(skip)]
    given: Option<Moment>,
}

impl Outline {
    pub fn of(explanation: &Explanation) -> Self {
        let causes = &explanation.causes[..];
        let children = children_in_section(causes);
        // By cause: the row that it is in.
        let mut row_of: Vec<usize> = (0..causes.len()).collect();
        let mut rows = Vec::new();
        for read in causes {
            if row_of[read.id] != read.id {
                continue;
            }
            let (copies, given) = passed_on(read, causes, &children);
            let chain: Vec<&Cause> = copies.iter().copied().chain([given]).collect();
            chain.iter().for_each(|cause| row_of[cause.id] = read.id);
            let mut remarks = remarks(read, given, &copies);
            if given.operands.is_empty() && given.earlier.iter().any(|pass| pass.value != read.value) {
                remarks.push(other_passes(given));
            }
            let parent = read.parent.map(|parent| &causes[parent]);
            if let Some(copy) = parent.filter(|parent| !passed_on(parent, causes, &children).0.is_empty()) {
                remarks.push(format!("behind the copy at {}", harmless(&copy.point.position())));
            }
            let named = |path: &str, value: &Option<String>| match value {
                Some(value) => format!("{} = {}", harmless(path), harmless(value)),
                None => harmless(path).into_owned(),
            };
            rows.push(OutlineRow {
                id: read.id,
                parent: read.parent.map(|parent| row_of[parent]),
                section: read.section,
                relation: read.relation,
                label: label(read, LABEL_ROOM),
                remarks,
                sure: read.sure,
                passes: chain.iter().map(|cause| cause.passes).max().unwrap_or(1),
                more_passes: given.more_passes,
                point: given.point.clone(),
                source: given.source.as_ref().map(|text| harmless(&text.replace('\t', " ")).into_owned()),
                also: given.also.iter().map(|other| (other.id, named(&other.path, &other.value))).collect(),
                chain: chain.into_iter().map(ChainedCause::of).collect(),
            });
        }
        for (id, _) in rows.iter_mut().flat_map(|row| &mut row.also) {
            *id = row_of[*id];
        }
        Self {
            summary: explanation.summary.as_ref().map(|text| harmless(text).into()),
            rows,
            more: explanation.more,
        }
    }

    /// Finds the steps in which the first causes took effect, so that they can be drawn where a waveform changes.
    pub fn with_given_steps(mut self, cursors: &mut Cursors) -> wavestep_trace::Result<Self> {
        for cause in self.rows.iter_mut().flat_map(|row| &mut row.chain).take(MOST_GIVEN_STEPS) {
            if let Some(moment) = cause.given {
                cause.given_step = cursors.at(moment)?.step();
            }
        }
        Ok(self)
    }
}

fn other_passes(cause: &Cause) -> String {
    let values: Vec<String> =
        cause.earlier.iter().map(|pass| cut(pass.value.as_deref().unwrap_or(UNKNOWN), PASS_ROOM)).collect();
    let rest = if cause.passes > values.len() + 1 { ", …" } else { "" };
    format!("other passes gave {}{rest}", harmless(&values.join(", ")))
}

impl ChainedCause {
    fn of(cause: &Cause) -> Self {
        Self {
            id: cause.id,
            parent: cause.parent,
            path: cause.path.clone(),
            point: cause.point.clone(),
            given_step: None,
            given: cause.given,
        }
    }
}

/// `total = 730`, for one of the reads that `why` lists.
pub fn read_label(read: &Cause) -> String {
    label(read, LABEL_ROOM)
}

/// `parse(text = "1.5") = 105`.
pub fn call_label(call: &CallEntry) -> String {
    anstream::adapter::strip_str(&describe_call(call, LABEL_ROOM)).to_string()
}
