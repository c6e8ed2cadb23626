//! Reads what fields, indexes and calls may follow: numbers, collections and function literals.

use wavestep_expressions::{Fault, Node, Parser};
use wavestep_model::Value;

use super::names::{self, or_constant};
use super::{Parsed, expecting, expression, strings, type_arguments};
use crate::declarations::Declarations;
use crate::form::{Form, TypeName};
use crate::values::Kind;

/// None for a name that means what it does in every language.
pub fn operand(parser: &mut Parser, declarations: &Declarations) -> Parsed<Option<Node>> {
    let first = parser.peek();
    let starts_number =
        parser.rest.strip_prefix('.').unwrap_or(parser.rest).starts_with(|c: char| c.is_ascii_digit());
    let node = match first {
        _ if starts_number => Node::Literal(number(parser)?),
        _ if strings::is_next(parser) => strings::adjacent(parser)?,
        _ if parser.take_word("const") => {
            parser.count_part()?;
            Node::special(Form::Constant, vec![parser.operand()?])
        }
        Some('(') => match parameters(parser) {
            Some(parameters) => lambda(parser, &parameters)?,
            None => parenthesized(parser)?,
        },
        Some('<') => {
            let types = type_arguments(parser)?;
            collection(parser, &types)?
        }
        Some('[' | '{') => collection(parser, &[])?,
        // `.red` is short for a value of whichever enum is expected.
        Some('.') => {
            parser.take(".");
            let name = parser.word().ok_or_else(|| parser.expected("a value"))?;
            Node::Literal(Value::Symbol(name.into()))
        }
        _ => return names::name(parser, declarations),
    };
    Ok(Some(node))
}

fn number(parser: &mut Parser) -> Parsed<Value> {
    let literal = parser.numeral();
    let digits = literal.replace('_', "");
    let value = if let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        u64::from_str_radix(hex, 16).ok().map(|bits| Value::Long(bits as i64))
    } else if digits.contains(['.', 'e', 'E']) {
        digits.parse().ok().map(Value::Double)
    } else {
        digits.parse().ok().map(Value::Long)
    };
    value.ok_or_else(|| Fault::Syntax(format!("`{literal}` is not a number that fits")))
}

/// Takes `(a, int b) =>`, if that is next.
fn parameters<'a>(parser: &mut Parser<'a>) -> Option<Vec<&'a str>> {
    let (inside, after) = parser.rest.strip_prefix('(')?.split_once(')')?;
    if inside.contains(['(', '\'', '"']) {
        return None;
    }
    parser.rest = after.trim_start().strip_prefix("=>")?;
    Some(inside.split(',').filter_map(|parameter| parameter.split_whitespace().last()).collect())
}

fn lambda<'a>(parser: &mut Parser<'a>, parameters: &[&'a str]) -> Parsed {
    let outer = parser.bound.len();
    parser.bound.extend(parameters);
    let body = expression(parser)?;
    parser.bound.truncate(outer);
    Ok(Node::special(Form::Lambda(parameters.iter().map(|&name| name.into()).collect()), vec![body]))
}

/// An expression in brackets, or a record of positional fields.
fn parenthesized(parser: &mut Parser) -> Parsed {
    parser.take("(");
    let first = expression(parser)?;
    if !parser.take(",") {
        return parser.expect(")").map(|()| first);
    }
    let mut fields = parser.list(")", expression)?;
    fields.insert(0, first);
    Ok(Node::special(Form::Collection(Kind::Record), fields))
}

fn collection(parser: &mut Parser, types: &[TypeName]) -> Parsed {
    if parser.take("[") {
        let elements = parser.list("]", |parser| element(parser, types.first()))?;
        return Ok(Node::special(Form::Collection(Kind::List), elements));
    }
    parser.expect("{")?;
    let parts = parser.list("}", |parser| {
        let first = item(parser, types.first())?;
        Ok(if parser.take(":") { vec![first, item(parser, types.get(1))?] } else { vec![first] })
    })?;
    let kind = if types.len() != 1 && parts.iter().all(|part| part.len() == 2) {
        Kind::Map
    } else if parts.iter().all(|part| part.len() == 1) {
        Kind::Set
    } else {
        return Err(Fault::Syntax("a literal in braces has either elements or entries, not both".into()));
    };
    Ok(Node::special(Form::Collection(kind), parts.concat()))
}

fn item(parser: &mut Parser, expected: Option<&TypeName>) -> Parsed {
    let node = or_constant(expression(parser)?);
    Ok(match expected {
        Some(given) => expecting(given.expects, node),
        None => node,
    })
}

/// An element of a list, which may be a spread, an `if` or a `for`.
fn element(parser: &mut Parser, expected: Option<&TypeName>) -> Parsed {
    if parser.take("...") {
        return Ok(Node::special(Form::Spread, vec![item(parser, expected)?]));
    }
    let mut variable = None;
    if parser.take_word("for") {
        parser.expect("(")?;
        // The name is the last word before `in`.
        while !parser.take_word("in") {
            variable = Some(parser.word().ok_or_else(|| parser.expected("`in`"))?);
        }
    } else if parser.take_word("if") {
        parser.expect("(")?;
    } else {
        return item(parser, expected);
    }
    let mut operands = vec![expression(parser)?];
    parser.expect(")")?;
    let outer = parser.bound.len();
    parser.bound.extend(variable);
    operands.push(element(parser, expected)?);
    parser.bound.truncate(outer);
    if variable.is_none() && parser.take_word("else") {
        operands.push(element(parser, expected)?);
    }
    Ok(Node::special(variable.map_or(Form::If, |name| Form::For(name.into())), operands))
}
