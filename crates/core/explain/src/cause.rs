//! An explanation as front ends get it.

use serde::Serialize;
use wavestep_expressions::ExecutionPoint;
use wavestep_model::{Moment, Step};

use crate::Symptom;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Explanation {
    /// What to know first, such as that a function was never called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// In the order in which they are shown. A cause's id is its index, and its parent comes before it.
    pub causes: Vec<Cause>,
    /// Whether a limit left some out.
    pub more: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    pub id: usize,
    pub parent: Option<usize>,
    pub relation: Relation,
    /// The statement that gave the value.
    #[serde(flatten)]
    pub point: ExecutionPoint,
    /// As its parent read it. For a test, it is the last operand that ran.
    pub path: String,
    /// None if it is unknown, or if there is none.
    pub value: Option<String>,
    /// `value`, `index` or `base`, for a cause that is data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<&'static str>,
    /// The text of its line.
    pub source: Option<String>,
    /// False if it may not be a cause of its parent.
    pub sure: bool,
    /// Whether it only passed on a value.
    pub copy: bool,
    /// How many passes of a loop, or calls of a recursion, it stands for.
    pub passes: usize,
    /// Whether there are more passes than were counted.
    pub more_passes: bool,
    /// A few of the other passes, from the latest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<EarlierPass>,
    /// For a test, its operands that ran.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<Operand>,
    /// What it also read, which is listed under another parent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Reference>,
    /// What it did, if it gave no value, or why the chain ends here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The file of the library or the test's helper that it went through to its parent, which is listed later.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
    /// The nearest causes are in section 0. Each later section goes on from causes of the earlier ones.
    pub section: usize,
    /// Where the cursor goes for it.
    #[serde(skip)]
    pub moment: Moment,
    /// When its statement gave the value, which is after any calls that it made.
    #[serde(skip)]
    pub given: Option<Moment>,
    /// What to explain to go on from it.
    #[serde(skip)]
    pub symptom: Option<Symptom>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// Its value flowed into its parent.
    Data,
    /// It decided whether its parent ran.
    Control,
}

#[derive(Clone, Debug, Serialize)]
pub struct EarlierPass {
    pub step: Option<Step>,
    pub value: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Operand {
    pub text: String,
    pub value: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reference {
    pub id: usize,
    pub path: String,
    pub value: Option<String>,
}

impl Cause {
    /// One with no parent, value or passes.
    pub(crate) fn at(point: ExecutionPoint, path: String) -> Self {
        Self {
            id: 0,
            parent: None,
            relation: Relation::Data,
            point,
            path,
            value: None,
            role: None,
            source: None,
            sure: true,
            copy: false,
            passes: 1,
            more_passes: false,
            earlier: Vec::new(),
            operands: Vec::new(),
            also: Vec::new(),
            note: None,
            through: None,
            section: 0,
            moment: Moment(0),
            given: None,
            symptom: None,
        }
    }
}
