//! Reads what attributes, subscripts and calls may follow: literals, displays and calls of functions.

use bigdecimal::num_bigint::BigInt;
use wavestep_expressions::arithmetic::{MOST_INTEGER_BITS, big_integer_value};
use wavestep_expressions::{Builtin, Fault, Node, Parser, or_constant};
use wavestep_model::Value;

use super::comprehensions::{as_generator, clauses};
use super::{Parsed, arguments, expression, strings};
use crate::form::Form;
use crate::values::{Kind, none};
use crate::{library, sources};

/// None for a name that means what it does in every language.
pub fn operand(parser: &mut Parser) -> Parsed<Option<Node>> {
    parser.peek();
    let start = parser.rest;
    let node = if start.strip_prefix('.').unwrap_or(start).starts_with(|c: char| c.is_ascii_digit()) {
        Node::Literal(number(parser)?)
    } else if strings::is_next(start) {
        strings::adjacent(parser)?
    } else if parser.take("(") {
        display(parser, Kind::Tuple, ")")?
    } else if parser.take("[") {
        display(parser, Kind::List, "]")?
    } else if parser.take("{") {
        display(parser, Kind::Set, "}")?
    } else if let Some(node) = named(parser)? {
        node
    } else {
        parser.rest = start;
        return Ok(None);
    };
    Ok(Some(node))
}

fn number(parser: &mut Parser) -> Parsed<Value> {
    let literal = parser.numeral();
    let mut digits = literal.replace('_', "").to_lowercase();
    if let Some(rest) = parser.rest.strip_prefix('.').filter(|rest| !rest.starts_with(char::is_alphabetic)) {
        parser.rest = rest;
        digits.push('.');
    }
    let prefixed = |(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix));
    let (whole, radix) =
        [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(prefixed).unwrap_or((&digits, 10));
    let value = if radix == 10 && digits.contains(['.', 'e']) {
        digits.parse().ok().map(Value::Double)
    } else if whole.len() as u64 <= MOST_INTEGER_BITS {
        BigInt::parse_bytes(whole.as_bytes(), radix).as_ref().map(big_integer_value).transpose()?
    } else {
        None
    };
    value.ok_or_else(|| Fault::Syntax(format!("`{literal:.40}` is not an integer or a float")))
}

/// What follows an opening bracket.
fn display(parser: &mut Parser, mut kind: Kind, closing: &str) -> Parsed {
    if parser.take(closing) {
        return Ok(Node::special(
            Form::Collection(if kind == Kind::Set { Kind::Dict } else { kind }),
            Vec::new(),
        ));
    }
    let mut items = vec![expression(parser)?];
    if kind == Kind::Set && parser.take(":") {
        kind = Kind::Dict;
        items.push(expression(parser)?);
    }
    if let Some(whole) = clauses(parser, if kind == Kind::Tuple { Kind::Iterator } else { kind }, &mut items)?
    {
        return parser.expect(closing).map(|()| whole);
    }
    if !parser.take(",") {
        parser.expect(closing)?;
        if kind == Kind::Tuple {
            return Ok(items.remove(0));
        }
    } else {
        parser.list(closing, |parser| {
            items.push(expression(parser)?);
            if kind == Kind::Dict {
                parser.expect(":")?;
                items.push(expression(parser)?);
            }
            Ok(())
        })?;
    }
    Ok(Node::special(Form::Collection(kind), items.into_iter().map(or_constant).collect()))
}

/// A keyword, a call of a function, or a member of `math`.
fn named(parser: &mut Parser) -> Parsed<Option<Node>> {
    let catalog = parser.names.catalog();
    let Some(word) = parser.word() else { return Ok(None) };
    Ok(Some(match word {
        "True" | "False" => Node::Literal(Value::Bool(word == "True")),
        "None" => Node::Literal(none()),
        "null" => Node::Literal(Value::Null),
        "old" | "changed" | "Math" => return Ok(None),
        "math" if !catalog.variables().iter().any(|variable| variable.name == word) && parser.take(".") => {
            let member = parser.word().ok_or_else(|| parser.expected("an attribute's name"))?;
            match library::math_constant(member) {
                Some(value) => Node::Literal(Value::Double(value)),
                None if parser.take("(") => {
                    Node::call(&format!("math.{member}"), false, arguments(parser)?, None)
                }
                None => return Ok(None),
            }
        }
        _ if parser.take("(") => function(parser, word)?,
        _ => return Ok(None),
    }))
}

fn function(parser: &mut Parser, name: &str) -> Parsed {
    match sources::origin(name, parser.names.catalog()) {
        sources::Origin::Math => Ok(Node::call(&format!("math.{name}"), false, arguments(parser)?, None)),
        // With its brackets, the name is that of nothing in the library.
        sources::Origin::Program => Ok(Node::call(&format!("{name}()"), false, arguments(parser)?, None)),
        sources::Origin::BuiltIn if name == "isinstance" => {
            let subject = expression(parser)?;
            parser.expect(",")?;
            let classes = class_names(parser)?;
            parser.expect(")").map(|()| Node::special(Form::IsInstance(classes), vec![subject]))
        }
        sources::Origin::BuiltIn => {
            let arguments = arguments(parser)?;
            if let Some(generator) = as_generator(name, &arguments, parser.names.catalog()) {
                return Ok(generator);
            }
            let builtin = Builtin::function(name, arguments.len());
            Ok(Node::call(name, false, arguments, builtin))
        }
    }
}

/// A class, a tuple of classes, or a union such as `int | None`.
fn class_names(parser: &mut Parser) -> Parsed<Vec<String>> {
    parser.count_part()?;
    if parser.take("(") {
        return Ok(parser.list(")", class_names)?.concat());
    }
    let mut name = parser.word().ok_or_else(|| parser.expected("a class"))?;
    while parser.take(".") {
        name = parser.word().ok_or_else(|| parser.expected("a class"))?;
    }
    let mut names = vec![if name == "None" { "NoneType".into() } else { name.into() }];
    if parser.take("|") {
        names.extend(class_names(parser)?);
    }
    Ok(names)
}
