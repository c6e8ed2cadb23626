//! One evaluation: its scratch memory, its budget, and the guesses that it has made.
//!
//! Some things are in no recording, such as whether two equal strings are one object. Code often meets one and gives
//! the same result either way. So the evaluation is run once for each possibility, and its result stands only if
//! all the runs agree.

mod bytecode;
mod call_sites;
pub mod export;
mod failed_classes;
mod guesses;
mod heap;
mod identity;
mod invoke;
mod parts;
mod scratch;
mod statics;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use wavestep_expressions::{Evaluator, Fault, Found, simple_name};
use wavestep_model::{ArcStr, Moment, Value};

pub use self::bytecode::holds;
pub use self::failed_classes::FailedInitialisers;
pub use self::guesses::Guesses;
pub use self::heap::{Holds, recorded_field_index};
pub use self::scratch::{Content, Scratch};
use crate::abrupt::{Abrupt, Completion};
use crate::classes::Classes;
use crate::expression::TypedValue;
use crate::semantics::Memo;

/// What an evaluation may do, counted in instructions and in elements made or read.
#[derive(Clone, Copy)]
pub enum Budget {
    Value = 10_000_000,
    /// A search tests a condition very many times.
    Condition = 1_000_000,
    /// A view describes many objects.
    Description = 500_000,
    /// An explanation runs thousands of statements again.
    Operation = 50_000,
}

/// How deeply the library and the program may call each other. Each level is on Rust's own stack.
const DEEPEST_NESTING: u32 = 48;
const MOST_RUNS: usize = 1000;

pub struct Interpreter<'a, 'e> {
    pub evaluator: &'a mut Evaluator<'e>,
    pub memo: &'a Memo,
    classes: &'a OnceCell<Arc<Classes>>,
    pub scratch: Scratch,
    guesses: &'a mut Guesses,
    fuel: u64,
    pub nesting: u32,
    /// The parameters of lambdas and the variables of patterns in the expression, innermost last.
    pub bindings: Vec<(ArcStr, TypedValue)>,
    /// The latest write among the recorded cells that have been read.
    pub newest_read: Moment,
    /// Set while a key is being hashed for a lookup, to whether an identity hash has had to be made up.
    pub made_up_hash: Option<bool>,
}

/// Runs `work` as often as it takes to try every guess, and gives the result if it is always the same.
pub fn decide(
    evaluator: &mut Evaluator,
    memo: &Memo,
    budget: Budget,
    mut work: impl FnMut(&mut Interpreter) -> Completion<Found>,
) -> Result<Found, Fault> {
    let classes = OnceCell::new();
    let mut guesses = Guesses::default();
    let mut fuel = budget as u64;
    let mut run = |evaluator: &mut Evaluator, guesses: &mut Guesses| {
        let mut jvm = Interpreter { fuel, ..Interpreter::new(evaluator, memo, &classes, guesses) };
        let result = work(&mut jvm).map_err(|abrupt| jvm.fault_of(abrupt));
        fuel = jvm.fuel;
        result
    };
    let first = run(evaluator, &mut guesses);
    let mut runs = 1;
    while !first.as_ref().is_err_and(Fault::is_unknown)
        && let Some(reason) = guesses.next_run()
    {
        runs += 1;
        let agrees = match (&first, run(evaluator, &mut guesses)) {
            (_, Err(damage @ Fault::Trace(_))) => return Err(damage),
            (Ok(first), Ok(other)) => is_same_result(evaluator, &first.value, &other.value)?,
            (Err(first), Err(other)) => first.to_string() == other.to_string(),
            _ => false,
        };
        if !agrees || runs > MOST_RUNS {
            return Err(Fault::Untold(reason));
        }
    }
    first
}

fn is_same_result(evaluator: &mut Evaluator, one: &Value, other: &Value) -> Result<bool, Fault> {
    let (Value::Object(first), Value::Object(second)) = (one, other) else { return Ok(one == other) };
    if first == second || !first.is_temporary() || !second.is_temporary() {
        return Ok(first == second);
    }
    let mut reader = evaluator.reader();
    Ok(reader.format(one)? == reader.format(other)?)
}

impl<'a, 'e> Interpreter<'a, 'e> {
    /// It has no fuel.
    pub fn new(
        evaluator: &'a mut Evaluator<'e>,
        memo: &'a Memo,
        classes: &'a OnceCell<Arc<Classes>>,
        guesses: &'a mut Guesses,
    ) -> Self {
        Self {
            evaluator,
            memo,
            classes,
            scratch: Scratch::default(),
            guesses,
            fuel: 0,
            nesting: 0,
            bindings: Vec::new(),
            newest_read: Moment(0),
            made_up_hash: None,
        }
    }

    /// Runs one operation on a budget of its own. A result that rests on a guess counts as unknown.
    pub fn without_guessing<T>(&mut self, work: impl FnOnce(&mut Self) -> Completion<T>) -> Completion<T> {
        self.fuel = Budget::Operation as u64;
        *self.guesses = Guesses::default();
        let result = work(self);
        self.guesses.next_run().map_or(result, |reason| Err(Abrupt::untold(reason)))
    }

    pub fn classes(&self) -> &'a Classes {
        self.classes.get_or_init(|| self.memo.classes(self.evaluator.replay().catalog()))
    }

    #[inline]
    pub fn spend(&mut self, amount: usize) -> Completion<()> {
        match self.fuel.checked_sub(amount as u64) {
            Some(left) => {
                self.fuel = left;
                Ok(())
            }
            None => {
                self.fuel = 0;
                Err(Abrupt::declined(
                    "working this out takes more time or memory than an expression may have",
                ))
            }
        }
    }

    /// One of `count` possibilities. The reason is given if they lead to different results.
    pub fn guess<R: Into<Cow<'static, str>>>(&mut self, count: usize, reason: impl FnOnce() -> R) -> usize {
        self.guesses.take(count, || reason().into())
    }

    /// Runs something that may call back into the program, and so recurse.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Completion<T>) -> Completion<T> {
        if self.nesting == DEEPEST_NESTING {
            return Err(too_deep());
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        result
    }

    /// Runs something that the program would not, only to see what kind of value it gives, and undoes it.
    pub fn speculate<T>(&mut self, work: impl FnOnce(&mut Self) -> Completion<T>) -> Option<T> {
        self.spend(self.scratch.size()).ok()?;
        let scratch = self.scratch.clone();
        let bindings = self.bindings.len();
        let was_paused = self.guesses.pause(true);
        let result = work(self);
        self.guesses.pause(was_paused);
        self.bindings.truncate(bindings);
        self.scratch = scratch;
        result.ok()
    }

    /// Runs something, and tells whether it changed anything that it did not make itself.
    pub fn watching_effects<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let watch = self.scratch.start_watch();
        let result = work(self);
        (result, self.scratch.end_watch(watch))
    }

    fn fault_of(&mut self, abrupt: Abrupt) -> Fault {
        let (class, detail) = match abrupt {
            Abrupt::Fault(fault) => return fault,
            Abrupt::Raised(class, detail) => (class.into(), detail),
            Abrupt::Thrown(exception) => {
                let message = self.call(&exception, "getMessage", &[], crate::value::STRING, &[]);
                let class: ArcStr = self.class_of(&exception).unwrap_or("an exception".into());
                (class, message.and_then(|message| message.lossy_text()).unwrap_or_default())
            }
        };
        let separator = if detail.is_empty() { "" } else { ": " };
        let text = format!("{}{separator}{detail}", simple_name(&class));
        Fault::Throws(wavestep_model::text::harmless(&text).chars().take(500).collect())
    }
}

fn too_deep() -> Abrupt {
    Abrupt::declined("working this out recurses more deeply than an expression may")
}
