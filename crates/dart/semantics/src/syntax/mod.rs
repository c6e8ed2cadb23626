//! Reads Dart's operators, by its precedence.

mod names;
mod operands;
mod strings;

use wavestep_expressions::{Builtin, Fault, Node, Operator, Parser};
use wavestep_model::Value;

use self::names::or_constant;
pub use self::operands::operand;
use crate::form::{Form, RECEIVER, TypeName};
use crate::literals::Expected;

type Parsed<T = Node> = Result<T, Fault>;

#[derive(Clone, Copy)]
enum Infix {
    Common(Operator),
    IfNull,
    TruncatingDivide,
}

/// The precedence of `<`, which `is` and `as` share.
const RELATIONAL: u8 = 5;

/// Each with its precedence. A symbol comes before any that it starts with.
const OPERATORS: [(&str, Infix, u8); 21] = {
    use Infix::Common;
    use Operator::*;
    [
        ("??", Infix::IfNull, 1),
        ("||", Common(Or), 2),
        ("&&", Common(And), 3),
        ("==", Common(Equal), 4),
        ("!=", Common(NotEqual), 4),
        (">>>", Common(ShiftRightUnsigned), 9),
        (">>", Common(ShiftRight), 9),
        ("<<", Common(ShiftLeft), 9),
        ("<=", Common(LessOrEqual), RELATIONAL),
        (">=", Common(GreaterOrEqual), RELATIONAL),
        ("<", Common(Less), RELATIONAL),
        (">", Common(Greater), RELATIONAL),
        ("|", Common(BitOr), 6),
        ("^", Common(BitXor), 7),
        ("&", Common(BitAnd), 8),
        ("+", Common(Add), 10),
        ("-", Common(Subtract), 10),
        ("*", Common(Multiply), 11),
        ("/", Common(Divide), 11),
        ("%", Common(Remainder), 11),
        ("~/", Infix::TruncatingDivide, 11),
    ]
};

pub fn expression(parser: &mut Parser) -> Parsed {
    let condition = binary(parser, 0)?;
    if !parser.take("?") {
        return Ok(condition);
    }
    let then = expression(parser)?;
    parser.expect(":")?;
    Ok(Node::Choice(Box::new([condition, then, expression(parser)?])))
}

fn binary(parser: &mut Parser, loosest: u8) -> Parsed {
    let mut left = unary(parser)?;
    loop {
        if loosest < RELATIONAL && type_test(parser, &mut left)? {
            continue;
        }
        let next = OPERATORS.iter().find(|(symbol, ..)| parser.rest.trim_start().starts_with(symbol));
        let Some(&(symbol, infix, tightness)) = next.filter(|(.., tightness)| *tightness > loosest) else {
            return Ok(left);
        };
        refuse_increment(parser)?;
        parser.take(symbol);
        parser.count_part()?;
        let operands = [left, binary(parser, tightness)?];
        left = match infix {
            Infix::IfNull => Node::special(Form::IfNull, operands.into()),
            Infix::TruncatingDivide => Node::special(Form::TruncatingDivide, operands.into()),
            Infix::Common(operator @ (Operator::Equal | Operator::NotEqual)) => {
                Node::Binary(operator, Box::new(operands.map(or_constant)))
            }
            Infix::Common(operator) => Node::Binary(operator, Box::new(operands)),
        };
    }
}

/// `--i` would otherwise be read as `i`.
fn refuse_increment(parser: &Parser) -> Parsed<()> {
    match ["++", "--"].iter().find(|symbol| parser.rest.trim_start().starts_with(**symbol)) {
        Some(symbol) => Err(Fault::Syntax(format!("`{symbol}` assigns, which an expression here may not"))),
        None => Ok(()),
    }
}

/// Takes `is T`, `is! T` or `as T`, if one is next, and applies it to `left`.
fn type_test(parser: &mut Parser, left: &mut Node) -> Parsed<bool> {
    if parser.take_word("as") {
        *left = Node::special(Form::As(type_name(parser)?), vec![left.take()]);
    } else if parser.take_word("is") {
        let is_negated = parser.take("!");
        let test = Node::special(Form::Is(type_name(parser)?), vec![left.take()]);
        *left = if is_negated { Node::Not(Box::new(test)) } else { test };
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn type_name(parser: &mut Parser) -> Parsed<TypeName> {
    parser.count_part()?;
    let mut name = parser.word().ok_or_else(|| parser.expected("a type"))?;
    if parser.take(".") {
        name = parser.word().ok_or_else(|| parser.expected("a type"))?;
    }
    let arguments = if parser.rest.starts_with('<') { type_arguments(parser)? } else { Vec::new() };
    let is_top = |given: &TypeName| given.name == "dynamic" || (given.name == "Object" && given.is_nullable);
    // With a space before it, `?` starts the branches of a conditional.
    let is_nullable = parser.rest.starts_with('?') && parser.take("?");
    let expects = match &arguments[..] {
        [] if name == "double" => Expected::Double,
        [element] if matches!(name, "List" | "Set" | "Iterable") => element.expects,
        _ if arguments.iter().all(|given| given.expects == Expected::Other) => Expected::Other,
        _ => Expected::PerhapsDouble,
    };
    Ok(TypeName { expects, name: name.into(), has_arguments: !arguments.iter().all(is_top), is_nullable })
}

fn type_arguments(parser: &mut Parser) -> Parsed<Vec<TypeName>> {
    parser.expect("<")?;
    parser.list(">", type_name)
}

fn unary(parser: &mut Parser) -> Parsed {
    const LEAST_INTEGER: &str = "-9223372036854775808";
    parser.count_part()?;
    refuse_increment(parser)?;
    if parser.take("!") {
        Ok(Node::Not(Box::new(unary(parser)?)))
    } else if !parser.rest.trim_start().starts_with(&format!("{LEAST_INTEGER}."))
        && parser.take_word(LEAST_INTEGER)
    {
        Ok(Node::Literal(Value::Long(i64::MIN)))
    } else if parser.take("-") {
        Ok(Node::Negate(Box::new(unary(parser)?)))
    } else if parser.take("~") {
        Ok(Node::Binary(Operator::BitXor, Box::new([unary(parser)?, Node::Literal(Value::Long(-1))])))
    } else {
        let operand = parser.operand()?;
        selectors(parser, operand)
    }
}

/// The fields, indexes, calls and null checks after an operand.
fn selectors(parser: &mut Parser, mut node: Node) -> Parsed {
    loop {
        let next = parser.rest.trim_start();
        if next.starts_with("?.") || parser.rest.starts_with("?[") {
            parser.take("?");
            parser.count_part()?;
            let rest = selectors(parser, Node::special(Form::Bound(RECEIVER.into()), Vec::new()))?;
            return Ok(Node::special(Form::NullAware, vec![node, rest]));
        } else if !next.starts_with("!=") && parser.take("!") {
            node = Node::special(Form::NotNull, vec![node]);
        } else if parser.take("[") {
            node = Node::Index(Box::new([node, or_constant(expression(parser)?)]));
            parser.expect("]")?;
        } else if parser.take(".") {
            let name = parser.word().ok_or_else(|| parser.expected("a member's name"))?;
            node = if parser.take("(") {
                method(node, name, arguments(parser)?)
            } else {
                Node::Field(Box::new(node), name.into())
            };
        } else if let Node::Field(receiver, name) = &mut node
            && let Some(types) = call_with_types(parser)
        {
            node = method(receiver.take(), name, arguments(parser)?);
            if let [given] = &types[..] {
                node = expecting(given.expects, node);
            }
        } else {
            return Ok(node);
        }
        parser.count_part()?;
    }
}

/// Takes `<int>(`, if that is next and is not a comparison.
fn call_with_types(parser: &mut Parser) -> Option<Vec<TypeName>> {
    let start = parser.rest;
    if start.starts_with('<')
        && let Ok(types) = type_arguments(parser)
        && parser.take("(")
    {
        return Some(types);
    }
    parser.rest = start;
    None
}

fn method(receiver: Node, name: &str, mut arguments: Vec<Node>) -> Node {
    let builtin = Builtin::method(name, arguments.len());
    arguments.insert(0, receiver);
    Node::call(name, true, arguments, builtin)
}

/// Those of a call whose `(` has been taken.
fn arguments(parser: &mut Parser) -> Parsed<Vec<Node>> {
    parser.list(")", |parser| {
        let start = parser.rest;
        if let Some(name) = parser.word()
            && parser.take(":")
        {
            return Ok(Node::special(Form::Named(name.into()), vec![expression(parser)?]));
        }
        parser.rest = start;
        expression(parser).map(or_constant)
    })
}

fn expecting(expected: Expected, node: Node) -> Node {
    Node::special(Form::Expecting(expected), vec![node])
}
