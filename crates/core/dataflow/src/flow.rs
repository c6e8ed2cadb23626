//! What a language tells of one step: each thing that it gave, and what flowed into that.

use std::sync::Arc;

use wavestep_model::{ArcStr, Catalog, FunctionId, Moment, ObjectId, SiteId, Value};
use wavestep_trace::Result;

use crate::{BlockId, FlowGraph, Flows, StepInfo};

/// A language's part. One serves one recording.
pub trait Dataflow: Send + Sync {
    /// None if the recording lacks the function's code.
    fn graph(&self, function: FunctionId, catalog: &Arc<Catalog>) -> Option<Arc<FlowGraph>>;

    /// Runs a step again. The result may have other steps too, such as the other lines of its statement. It lacks
    /// this one if that cannot be followed.
    fn follow(&self, step: &StepInfo, flows: &mut Flows) -> Result<Vec<StepFlow>>;
}

#[derive(Clone, Debug)]
pub struct StepFlow {
    pub step: StepInfo,
    /// In the order in which they happened.
    pub facts: Vec<Fact>,
}

/// Something that a step gave or decided.
#[derive(Clone, Debug)]
pub struct Fact {
    pub kind: FactKind,
    pub block: BlockId,
    /// Tells it from the other facts of its function, and is the same in each pass of a loop.
    pub position: u32,
    /// What was given the value, or the test, as the source would write it.
    pub text: ArcStr,
    pub value: Value,
    /// Its event, if it is one. Otherwise a moment at which its value can be shown.
    pub moment: Moment,
    pub inputs: Vec<Input>,
    /// Whether its value is just that of its one input in the role of a value.
    pub is_copy: bool,
    /// False if the step may have gone another way, in which this did not happen.
    pub is_sure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactKind {
    /// A write, an argument, a change, a call, a result, a throw or an output.
    Event,
    /// One cell of a snapshot that gives several. The snapshot's own fact stands for all of them.
    Cell(u32),
    /// A change that put something in an object, without the values that it put there. It follows the change's own.
    Resize,
    /// The test at the end of the block took the edge of this index.
    Test(u32),
    /// An exception came to the handler that starts with the block.
    Catch,
    /// A value that the recording lacks, such as a compiler's own variable or what a lambda captured.
    Unrecorded,
}

/// A fact, by the moment of its step and its index among that step's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FactId {
    pub step: Moment,
    pub index: u32,
}

/// Something that was read.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// As the reader's source names it: `total`, `items[3]`, `price(item)`.
    pub text: ArcStr,
    pub value: Value,
    /// When it was read.
    pub moment: Moment,
    pub source: Source,
    pub role: Role,
    /// False if it may not have been read, or may have had no effect.
    pub is_sure: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The write, result, call or throw at this moment.
    Event(Moment),
    /// The cell at this index of an object, as the change at this moment left it.
    Cell(Moment, u32),
    /// The write at this moment to a library's own store, which may only have carried over what was there.
    Stored(Moment),
    Fact(FactId),
    /// The latest [`FactKind::Unrecorded`] with this position and the input's value, in a step at one of these sites.
    Captured {
        sites: Arc<[SiteId]>,
        position: u32,
    },
    /// The tests that led to a block, and so chose among values. `next` is the first fact that came after.
    Choice {
        block: BlockId,
        next: FactId,
    },
    /// All that an object held, and what that held in turn.
    Contents(ObjectId),
    /// The same, but for the fields of the program's own objects inside it.
    Elements(ObjectId),
    /// How many elements or entries it had.
    Size(ObjectId),
    /// The change at this moment, or its [`FactKind::Resize`] if it has one.
    Resized(Moment),
    /// The chain ends here, for this reason.
    Outside(ArcStr),
}

/// In order of how likely each is to matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Value,
    /// It said which element or entry.
    Index,
    /// It said which object.
    Base,
}

impl Input {
    /// It has its weaker role, of this one and its own.
    pub fn as_role(&self, role: Role) -> Self {
        Self { role: role.max(self.role), ..self.clone() }
    }

    pub fn unsure(&self) -> Self {
        Self { is_sure: false, ..self.clone() }
    }
}

impl StepFlow {
    /// The index of the fact that an event is.
    pub fn fact_of(&self, event: Moment) -> Option<usize> {
        self.facts.iter().position(|fact| fact.moment == event && fact.kind == FactKind::Event)
    }

    /// The index of the fact that gave a cell its value. An element may have moved to another index since.
    pub fn fact_of_cell(&self, event: Moment, cell: u32, value: &Value) -> Option<usize> {
        let is_like = |fact: &Fact| {
            fact.moment == event && matches!(fact.kind, FactKind::Cell(_)) && fact.value == *value
        };
        let like: Vec<usize> = (0..self.facts.len()).filter(|&index| is_like(&self.facts[index])).collect();
        match like[..] {
            [only] => Some(only),
            _ => like
                .into_iter()
                .find(|&index| self.facts[index].kind == FactKind::Cell(cell))
                .or(self.fact_of(event)),
        }
    }

    pub fn id(&self, index: usize) -> FactId {
        FactId { step: self.step.moment, index: index as u32 }
    }
}
