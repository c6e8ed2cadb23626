//! Runs a program's code again, on the state that a recording has at a cursor.
//!
//! The language compiles the program again from the recorded sources. The code then runs on a machine of its own,
//! whose heap starts empty. Before each instruction, `waiting` checks whether an operand is still only in the
//! recording, and `load` brings that in. So the recording's reader learns just what was read.
//!
//! Invariant: a run writes only to that heap, has a budget, and has no input or output.

mod export;
mod load;
mod sandbox;
mod trial;
mod waiting;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use wavestep_expressions::{Fault, Reader, ThreadDepth};
use wavestep_model::{Catalog, Cell, FunctionId, ObjectId, TypeId, VariableId};

pub(crate) use self::trial::{Argument, Trial};
pub(crate) use self::waiting::Loading;
use crate::tree::{Action, Variable};
use crate::{Describe, Machine, NativeId, Program, Runtime, Tag, Value};

/// A value as a recording has it.
pub type Recorded = wavestep_model::Value;

/// How many instructions an expression that a user typed may take.
pub const BUDGET: u64 = 50_000_000;

/// The budget of what a view works out unasked, such as a `toString`.
pub const SMALL_BUDGET: u64 = 100_000;

/// A recording's program, compiled again. Its library may be later than the recording's, so the numbers of
/// functions, globals and types may differ between the two.
pub trait Rebuilt: Send + Sync {
    fn program(&self) -> &Program;

    fn runtime(&self) -> Box<dyn Runtime>;

    /// As [`Runtime::describer`].
    fn describer(&self) -> Option<&dyn Describe> {
        None
    }

    /// Makes the runtime forget an earlier run.
    fn reset(&self, _machine: &mut Machine) {}

    /// How deeply calls may nest.
    fn deepest_calls(&self) -> usize;

    /// Its own number for one of the recording's functions.
    fn function(&self, recorded: FunctionId) -> Option<FunctionId>;

    /// Checks an expression as if it were in this function, with these as its only locals.
    fn compile(&self, function: FunctionId, inputs: &[Variable], text: &str) -> Result<Action, String>;

    /// The type of an input, as [`Rebuilt::compile`] takes it. `declared` is that of the variable that it comes from.
    fn type_name(
        &self,
        value: &Recorded,
        declared: Option<&str>,
        reader: &mut Reader,
    ) -> Result<String, Fault>;

    /// Where a global's value comes from, when it is first read or, with `is_written`, assigned.
    fn global(
        &self,
        global: usize,
        is_written: bool,
        at: ThreadDepth,
        reader: &mut Reader,
    ) -> Result<Global, Fault>;

    /// How the objects of a recorded type are made.
    fn layout(&self, recorded: &wavestep_model::Type) -> Result<Tag, Fault>;

    /// How much of its arguments a native looks at.
    fn reach(&self, native: NativeId) -> Reach;

    /// Is told of a recorded list or map before a native first gets it, so that the runtime can learn what the
    /// recorded calls are doing with it.
    fn meet(&self, _collection: Value, _id: ObjectId, _at: ThreadDepth, _: &mut Machine, _: &Reader) {}

    /// Whether what a native does to a recorded collection depends on what [`Rebuilt::meet`] has found.
    fn minds_loops(&self, _native: NativeId) -> bool {
        false
    }

    /// What to tell of a run that has failed with this message. `class` is that of a fault that cannot be caught.
    fn failure(&self, message: String, class: Option<crate::ClassId>, was_thrown: bool) -> Fault;

    /// The type under which an object that a run has made is shown.
    fn shown_type(&self, object: Value, catalog: &Catalog) -> Result<TypeId, Fault>;

    /// Whether the recording has [the notes](crate::writer::notes_of) of its maps.
    fn has_notes(&self) -> bool {
        false
    }

    /// The type that an input or a variable is declared with.
    fn expected(&self, _type_name: &str) -> Expected {
        Expected::default()
    }

    /// The type that a part of an object is declared with. `outer` is what the object itself was expected to be.
    fn expected_in(&self, _object: Value, _outer: Expected, _part: Part) -> Expected {
        Expected::default()
    }

    /// The scalar that a recording shows as this symbol, with its [identity](crate::Describe::identity) if it has one.
    fn scalar(&self, symbol: &str, _identity: Option<&str>, _expected: Expected) -> Result<Value, Fault> {
        Err(Fault::Invalid(format!("`{symbol}` is not a value")))
    }

    /// Says where the cells of an object that a run has made were written, if they are copies of recorded ones.
    fn trace_cells(&self, _object: Value, _cells: &mut [Cell], _reader: &mut Reader) -> Result<(), Fault> {
        Ok(())
    }
}

/// A type, by the language's own number for it. None stands for any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Expected(pub Option<u16>);

#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// A field or an element.
    Cell(usize),
    Key,
    /// The value of an entry.
    Entry,
}

pub enum Global {
    Recorded(VariableId, Expected),
    /// A value that is not on the heap.
    Fixed(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Only their classes.
    Nothing,
    /// Their own fields, elements and entries.
    Content,
    /// All that they lead to, short of the fields of instances.
    Collections,
    Everything,
    /// It cannot run on this recording. The text is the whole message.
    Refused(&'static str),
}

/// Compiled code that takes some values and gives one.
pub struct Snippet {
    /// No two have the same.
    number: u64,
    action: Action,
    inputs: Vec<Expected>,
}

/// Runs snippets on one recording.
pub struct Interpreter {
    number: u64,
    rebuilt: Arc<dyn Rebuilt>,
    pub(crate) compiled: crate::expressions::Compiled,
}

fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Interpreter {
    pub fn new(rebuilt: Arc<dyn Rebuilt>) -> Self {
        Self { number: next_number(), rebuilt, compiled: Default::default() }
    }

    pub fn rebuilt(&self) -> &dyn Rebuilt {
        &*self.rebuilt
    }

    /// The action's locals are the inputs.
    pub fn snippet(&self, action: Action, inputs: &[Variable]) -> Snippet {
        let inputs = inputs.iter().map(|input| self.rebuilt.expected(&input.type_name)).collect();
        Snippet { number: next_number(), action, inputs }
    }

    /// Runs a snippet as if the frame at `at` had called it. An object that it makes or changes is given as a
    /// [temporary](wavestep_trace::Replay::add_temporary) one.
    pub fn run(
        &self,
        snippet: &Snippet,
        inputs: &[Recorded],
        at: ThreadDepth,
        budget: u64,
        reader: &mut Reader,
    ) -> Result<Recorded, Fault> {
        sandbox::with(self, |sandbox| sandbox.run(self.rebuilt(), snippet, inputs, at, budget, reader))
    }
}

/// For a recording whose objects are not what its program would make.
fn misfit() -> Fault {
    Fault::Declined("the recording's values do not fit its program".into())
}
