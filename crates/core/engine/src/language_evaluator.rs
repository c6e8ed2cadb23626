//! What a language can tell from a recording, beyond the engine's own expressions.
//! Invariant: a language evaluator reads the recording and nothing else, and runs none of the program.

use wavestep_expressions::{Expression, Found, Names, Reader, Reads, ThreadDepth};
use wavestep_model::{ObjectId, Value};
use wavestep_trace::Replay;

use crate::Result;

/// Evaluates the parts of an expression that only the program's language understands, such as Apex's queries.
pub trait LanguageEvaluator {
    /// Whether an expression has parts that only it can work out, such as queries.
    fn has_parts_in(&self, expression: &str) -> bool;

    /// Works out those parts, and gives the expression with an [`EvaluationContext::name`] in place of each.
    fn rewrite(&mut self, expression: &str, context: &mut EvaluationContext) -> Result<String>;

    /// The record that this one is taking its fields from, if the latest event is part of such a copy.
    fn original_of(&self, copy: ObjectId, replay: &mut Replay) -> Result<Option<ObjectId>>;
}

/// What a [`LanguageEvaluator`] works in: a frame at the cursor, and the values that it has named so far.
pub struct EvaluationContext<'a> {
    pub reader: Reader<'a>,
    names: &'a Names,
    frame: ThreadDepth,
    named: Vec<(String, Value)>,
}

impl<'a> EvaluationContext<'a> {
    pub(crate) fn new(
        replay: &'a mut Replay,
        reads: &'a mut Reads,
        names: &'a Names,
        frame: ThreadDepth,
    ) -> Self {
        Self { reader: Reader::new(replay, reads), names, frame, named: Vec::new() }
    }

    /// Text that stands for this value in an expression.
    pub fn name(&mut self, value: Value) -> String {
        let (name, _) = self.named.push_mut((format!("_answer{}", self.named.len()), value));
        format!("({name})")
    }

    /// One of the engine's own expressions.
    pub fn evaluate(&mut self, text: &str) -> Result<Found> {
        let mut expression = Expression::parse(text, self.names, self.reader.replay)?;
        self.named.iter().for_each(|(name, value)| expression.define(name, value));
        Ok(expression.evaluate(self.reader.replay, self.frame, self.reader.reads)?)
    }
}
