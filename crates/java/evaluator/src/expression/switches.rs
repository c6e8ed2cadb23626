//! A `switch` whose cases are arrows to expressions. It is read as a chain of `?:`, which gives it its type.

use wavestep_expressions::{Fault, Node, Operator, Parser};

use super::TypedValue;
use super::forms::JavaForm;
use super::syntax::{attempt, identifier, keyword, written_type};
use crate::abrupt::Completion;
use crate::interpreter::Interpreter;
use crate::value::JValue;

/// What is switched on is bound to this name, which no variable can have.
const SUBJECT: &str = "switch";

fn subject() -> Node {
    JavaForm::Bound(SUBJECT.into()).with(Vec::new())
}

/// What follows the word `switch`.
pub fn parse(parser: &mut Parser) -> Result<Node, Fault> {
    parser.expect("(")?;
    let switched = parser.expression()?;
    parser.expect(")")?;
    parser.expect("{")?;
    let mut cases = Vec::new();
    let mut otherwise = None;
    let mut takes_null = false;
    while !parser.take("}") {
        parser.count_part()?;
        let test = if keyword(parser, "default") { None } else { Some(labels(parser, &mut takes_null)?) };
        parser.expect("->")?;
        if parser.peek() == Some('{') || keyword(parser, "throw") {
            return Err(Fault::Syntax(
                "a case here has an expression as its result, and no statement".into(),
            ));
        }
        let result = parser.expression()?;
        parser.expect(";")?;
        match test {
            Some(test) => cases.push([test, result]),
            None => otherwise = Some(result),
        }
    }
    // With no default, `javac` would make sure that some case fits. So the last result can give the rest its type.
    let is_exhaustive = otherwise.is_some();
    let last = otherwise.or_else(|| cases.last().map(|[_, result]| result.clone()));
    let mut chain = last.ok_or_else(|| parser.expected("a case"))?;
    let mut operands = vec![switched];
    if !is_exhaustive {
        let tests = cases.iter().map(|[test, _]| test.clone());
        operands.extend(tests.reduce(|one, other| Node::Binary(Operator::Or, Box::new([one, other]))));
    }
    for [test, result] in cases.into_iter().rev() {
        chain = Node::Choice(Box::new([test, result, chain]));
    }
    operands.insert(1, chain);
    Ok(JavaForm::Switch { takes_null }.with(operands))
}

/// The test of one case.
fn labels(parser: &mut Parser, takes_null: &mut bool) -> Result<Node, Fault> {
    if !keyword(parser, "case") {
        return Err(parser.expected("`case`, `default` or `}`"));
    }
    if let Some((wanted, variable)) = attempt(parser, |parser| written_type(parser).zip(identifier(parser))) {
        parser.bound.push(variable);
        let test = JavaForm::InstanceOf(wanted, Some(variable.into())).with(vec![subject()]);
        if !keyword(parser, "when") {
            return Ok(test);
        }
        return Ok(Node::Binary(Operator::And, Box::new([test, before_arrow(parser)?])));
    }
    let mut test = label(parser, takes_null)?;
    while parser.take(",") {
        parser.count_part()?;
        test = Node::Binary(Operator::Or, Box::new([test, label(parser, takes_null)?]));
    }
    Ok(test)
}

/// An expression that ends at the next arrow, whose first character would otherwise be taken for a minus.
fn before_arrow(parser: &mut Parser) -> Result<Node, Fault> {
    let whole = parser.rest;
    for (end, _) in whole.match_indices("->") {
        parser.count_part()?;
        parser.rest = &whole[..end];
        if let Ok(node) = parser.choice() {
            parser.rest = &whole[end - parser.rest.len()..];
            return Ok(node);
        }
    }
    parser.rest = whole;
    Err(parser.expected("a label and `->`"))
}

fn label(parser: &mut Parser, takes_null: &mut bool) -> Result<Node, Fault> {
    let is_last = |parser: &mut Parser| parser.peek() == Some(',') || parser.rest.starts_with("->");
    let name = attempt(parser, |parser| identifier(parser).filter(|_| is_last(parser)));
    *takes_null |= name == Some("null");
    Ok(match name {
        Some("null") => {
            JavaForm::Case(None).with(vec![subject(), Node::Literal(wavestep_model::Value::Null)])
        }
        Some("default") => Node::Literal(wavestep_model::Value::Bool(true)),
        Some(name) => {
            JavaForm::Case(Some(name.into())).with(vec![subject(), parser.visible(name, name.into())])
        }
        None => JavaForm::Case(None).with(vec![subject(), before_arrow(parser)?]),
    })
}

impl Interpreter<'_, '_> {
    /// The operands are what is switched on, the chain of cases, and with no default the test that some case fits.
    pub(super) fn evaluate_switch(
        &mut self,
        operands: &mut [Node],
        takes_null: bool,
    ) -> Completion<TypedValue> {
        let [switched, chain, any_case @ ..] = operands else { return Err(Fault::Unknown.into()) };
        let switched = self.evaluate(switched)?;
        if !takes_null {
            switched.value.non_null()?;
        }
        let outer = self.bindings.len();
        self.bindings.push((SUBJECT.into(), switched));
        if let [any_case] = any_case
            && !self.truth(any_case, "case")?
        {
            return Err(Fault::Invalid("no case of the `switch` fits, and it has no default".into()).into());
        }
        let result = self.evaluate(chain);
        self.bindings.truncate(outer);
        result
    }

    /// `name` is the label, if that is one word, and so may be a constant of the subject's enum.
    pub(super) fn fits_case(
        &mut self,
        subject: &mut Node,
        label: &mut Node,
        name: Option<&str>,
    ) -> Completion<bool> {
        let subject = self.evaluate(subject)?.value;
        if let Some(name) = name
            && !subject.is_null()
            && self.classes().extends(&self.class_of(&subject)?, "java.lang.Enum")
        {
            return Ok(self.constant_name(&subject)? == name);
        } else if name.is_some() && subject.is_null() {
            return Ok(false);
        }
        let label: JValue = self.evaluate(label)?.value;
        match (subject.as_primitive(), label.as_primitive()) {
            (Some(subject), Some(label)) => Ok(subject.long() == label.long()),
            _ => self.objects_equal(&label, &subject),
        }
    }
}
