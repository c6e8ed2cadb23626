//! Java's operators on a live JVM's values, where a string or a box is an object with an identity.

use wavestep_expressions::{Operator, Term};
use wavestep_java_common::dialect;
use wavestep_model::Value;

use crate::evaluate::Evaluation;
use crate::packet::{Result, refuse};

fn is_number(value: &Value) -> bool {
    matches!(value, Value::Char(_) | Value::Int(_) | Value::Long(_) | Value::Float(_) | Value::Double(_))
}

fn has_call(term: &Term) -> bool {
    match term {
        Term::Literal(_) | Term::Name(_) => false,
        Term::Field(parent, _) => has_call(parent),
        Term::Index(terms) | Term::Binary(_, terms) => terms.iter().any(has_call),
        Term::Choice(terms) => terms.iter().any(has_call),
        Term::Call { .. } => true,
    }
}

impl Evaluation<'_> {
    pub fn binary(&mut self, operator: Operator, terms: &[Term; 2]) -> Result<Value> {
        let left = self.value(&terms[0])?;
        let right = self.value(&terms[1])?;
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        let is_reference = |value: &Value| matches!(value, Value::Object(_) | Value::Text(_) | Value::Null);
        if is_equality && is_reference(&left) && is_reference(&right) {
            let is_same = self.identity(&terms[0], left)? == self.identity(&terms[1], right)?;
            return Ok(Value::Bool(is_same == (operator == Operator::Equal)));
        }
        let left = self.debuggee.jvm.unwrapped(left)?;
        let right = self.debuggee.jvm.unwrapped(right)?;
        if operator == Operator::Add && [&left, &right].iter().any(|side| matches!(side, Value::Object(_))) {
            return refuse("`+` does not call an object's toString(); call that yourself");
        } else if is_equality && (left == Value::Null || right == Value::Null) {
            return refuse("it would throw NullPointerException, by unboxing null");
        }
        Ok(Term::apply(operator, &left, &right, &dialect())?)
    }

    /// A literal is the one string that the JVM keeps for its text.
    fn identity(&mut self, term: &Term, value: Value) -> Result<Value> {
        match (term, &value) {
            (Term::Literal(_), Value::Text(_)) => {
                let Value::Object(made) = self.convert(value, "Ljava/lang/Object;")? else {
                    return refuse("no string");
                };
                let class = self.debuggee.jvm.class_of(made)?;
                self.call(&class, Some(made), "intern", Vec::new())
            }
            (_, Value::Text(_)) => {
                refuse("which object a joined string is depends on the compiler; use `equals`")
            }
            _ => Ok(value),
        }
    }

    /// If both branches are numbers, the result has the wider of their types.
    pub fn conditional(&mut self, [test, first, second]: &[Term; 3]) -> Result<Value> {
        let Value::Bool(holds) = self.plain(test)? else { return refuse("a condition must be a boolean") };
        let (taken, other) = if holds { (first, second) } else { (second, first) };
        let result = self.value(taken)?;
        let number = self.debuggee.jvm.unwrapped(result.clone())?;
        if !is_number(&number) || matches!(number, Value::Double(_)) {
            return Ok(result);
        } else if has_call(other) {
            return refuse(
                "the type of this `?:` depends on a call that is not made; print the branch alone",
            );
        }
        let unchanged = match self.plain(other)? {
            Value::Double(_) => Value::Double(1.0),
            Value::Float(_) => Value::Float(1.0),
            Value::Long(_) => Value::Long(1),
            Value::Int(_) if !matches!(other, Term::Literal(_)) => Value::Int(1),
            Value::Char(_) if matches!(taken, Term::Literal(Value::Int(0..=0xffff))) => {
                return refuse("the type of this `?:` is char; print the branch alone");
            }
            _ => return Ok(result),
        };
        Ok(Term::apply(Operator::Multiply, &number, &unchanged, &dialect())?)
    }
}
