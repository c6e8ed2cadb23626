//! Reads Python's operators by its precedence, and with them `&&`, `||`, `!` and `?:`, which every language has.

mod comprehensions;
mod operands;
pub mod strings;

use wavestep_expressions::{Builtin, Fault, Node, Operator, Parser, or_constant};

pub use self::operands::operand;
use crate::form::{Comparison, Form, Infix, form_of};
use crate::values::{Kind, none};

type Parsed<T = Node> = Result<T, Fault>;

/// Each with its precedence. A symbol comes before any that it starts with. Those of precedence 0 are not
/// arithmetic, and are here so that they are not taken for a shorter one.
const ARITHMETIC: [(&str, Infix, u8); 14] = {
    use Infix::Common;
    use Operator::*;
    [
        ("||", Common(Or), 0),
        ("&&", Common(And), 0),
        ("|", Common(BitOr), 1),
        ("^", Common(BitXor), 2),
        ("&", Common(BitAnd), 3),
        ("<<", Common(ShiftLeft), 4),
        (">>>", Common(ShiftRightUnsigned), 4),
        (">>", Common(ShiftRight), 4),
        ("+", Common(Add), 5),
        ("-", Common(Subtract), 5),
        ("*", Common(Multiply), 6),
        ("//", Infix::FloorDivide, 6),
        ("/", Common(Divide), 6),
        ("%", Common(Remainder), 6),
    ]
};

pub fn expression(parser: &mut Parser) -> Parsed {
    if parser.take_word("lambda") {
        return comprehensions::lambda(parser);
    }
    let first = disjunction(parser)?;
    let operands = if parser.take_word("if") {
        let condition = disjunction(parser)?;
        if !parser.take_word("else") {
            return Err(parser.expected("`else`"));
        }
        vec![condition, first, expression(parser)?]
    } else if parser.take("?") {
        let then = expression(parser)?;
        parser.expect(":")?;
        vec![first, then, expression(parser)?]
    } else {
        return Ok(first);
    };
    Ok(Node::special(Form::Conditional, operands))
}

/// Whether it can only be true or false. The common nodes take no other operand.
fn is_boolean(node: &Node) -> bool {
    matches!(node, Node::Binary(..) | Node::Not(_) | Node::Changed(_))
        || matches!(form_of(node), Some(Form::Compare(_) | Form::Not))
}

fn logical(operator: Operator, left: Node, right: Node) -> Node {
    if is_boolean(&left) && is_boolean(&right) {
        return Node::Binary(operator, Box::new([left, right]));
    }
    Node::special(Form::Logical(operator), vec![left, right])
}

fn negation(operand: Node) -> Node {
    if is_boolean(&operand) { Node::Not(Box::new(operand)) } else { Node::special(Form::Not, vec![operand]) }
}

fn disjunction(parser: &mut Parser) -> Parsed {
    let mut left = conjunction(parser)?;
    while parser.take_word("or") || parser.take("||") {
        left = logical(Operator::Or, left, conjunction(parser)?);
    }
    Ok(left)
}

fn conjunction(parser: &mut Parser) -> Parsed {
    let mut left = inversion(parser)?;
    while parser.take_word("and") || parser.take("&&") {
        left = logical(Operator::And, left, inversion(parser)?);
    }
    Ok(left)
}

fn inversion(parser: &mut Parser) -> Parsed {
    if parser.take_word("not") {
        parser.count_part()?;
        return inversion(parser).map(negation);
    }
    let mut operands = vec![arithmetic(parser, 0)?];
    let mut comparisons = Vec::new();
    while let Some(comparison) = comparison(parser)? {
        comparisons.push(comparison);
        operands.push(arithmetic(parser, 0)?);
    }
    if comparisons.is_empty() {
        return Ok(operands.remove(0));
    }
    Ok(Node::special(Form::Compare(comparisons), operands.into_iter().map(or_constant).collect()))
}

fn comparison(parser: &mut Parser) -> Parsed<Option<Comparison>> {
    use Operator::*;
    let mut operators = [Equal, NotEqual, LessOrEqual, GreaterOrEqual, Less, Greater].into_iter();
    if let Some(operator) = operators.find(|operator| parser.take(operator.symbol())) {
        return Ok(Some(Comparison::Common(operator)));
    }
    if parser.take_word("is") {
        return Ok(Some(Comparison::Is { is_negated: parser.take_word("not") }));
    }
    let is_negated = parser.take_word("not");
    match parser.take_word("in") {
        true => Ok(Some(Comparison::In { is_negated })),
        false if is_negated => Err(parser.expected("`in`")),
        false => Ok(None),
    }
}

fn arithmetic(parser: &mut Parser, loosest: u8) -> Parsed {
    let mut left = unary(parser)?;
    while let Some(&(symbol, infix, tightness)) =
        ARITHMETIC.iter().find(|(symbol, ..)| parser.rest.trim_start().starts_with(symbol))
        && tightness > loosest
    {
        parser.take(symbol);
        parser.count_part()?;
        left = Node::special(Form::Binary(infix), vec![left, arithmetic(parser, tightness)?]);
    }
    Ok(left)
}

fn unary(parser: &mut Parser) -> Parsed {
    parser.count_part()?;
    if let Some(sign @ ('-' | '+' | '~' | '!')) = parser.peek() {
        parser.character();
        let operand = unary(parser)?;
        return Ok(if sign == '!' {
            negation(operand)
        } else {
            Node::special(Form::Unary(sign), vec![operand])
        });
    }
    let operand = parser.operand()?;
    let base = trailers(parser, operand)?;
    if parser.take("**") {
        return Ok(Node::special(Form::Binary(Infix::Power), vec![base, unary(parser)?]));
    }
    Ok(base)
}

/// The attributes, subscripts and calls after an operand.
fn trailers(parser: &mut Parser, mut node: Node) -> Parsed {
    loop {
        if parser.take("[") {
            node = subscript(parser, node)?;
        } else if parser.take(".") {
            let name = parser.word().ok_or_else(|| parser.expected("an attribute's name"))?;
            node = if parser.take("(") {
                let mut operands = arguments(parser)?;
                let builtin = Builtin::method(name, operands.len());
                operands.insert(0, node);
                Node::call(name, true, operands, builtin)
            } else {
                Node::Field(Box::new(node), name.into())
            };
        } else {
            return Ok(node);
        }
        parser.count_part()?;
    }
}

/// What follows `[`.
fn subscript(parser: &mut Parser, parent: Node) -> Parsed {
    let bound = |parser: &mut Parser| match parser.peek() {
        Some(':' | ']') => Ok(Node::Literal(none())),
        _ => expression(parser),
    };
    if parser.peek() == Some(']') {
        return Err(parser.expected("an index"));
    }
    let first = bound(parser)?;
    if parser.take(":") {
        let stop = bound(parser)?;
        parser.take(":");
        let step = bound(parser)?;
        return parser.expect("]").map(|()| Node::special(Form::Slice, vec![parent, first, stop, step]));
    }
    let key = if parser.take(",") {
        let mut parts = parser.list("]", expression)?;
        parts.insert(0, first);
        Node::special(Form::Collection(Kind::Tuple), parts)
    } else {
        parser.expect("]").map(|()| or_constant(first))?
    };
    Ok(Node::Index(Box::new([parent, key])))
}

/// Those of a call whose `(` has been taken.
fn arguments(parser: &mut Parser) -> Parsed<Vec<Node>> {
    parser.list(")", |parser| {
        let start = parser.rest;
        if let Some(name) = parser.word()
            && !parser.take("==")
            && parser.take("=")
        {
            let mut value = expression(parser)?;
            if name == "key" {
                value = comprehensions::as_lambda(value, parser.names.catalog());
            }
            return Ok(Node::special(Form::Keyword(name.into()), vec![value]));
        }
        parser.rest = start;
        let mut argument = vec![expression(parser)?];
        let generator = comprehensions::clauses(parser, Kind::Iterator, &mut argument)?;
        Ok(generator.unwrap_or_else(|| or_constant(argument.remove(0))))
    })
}
