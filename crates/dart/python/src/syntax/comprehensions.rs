//! Reads the forms that bind names: comprehensions, generators and `lambda`.

use wavestep_expressions::{Node, Parser};
use wavestep_model::Catalog;

use super::{Parsed, disjunction, expression};
use crate::form::{Clause, Form, Target, form_of};
use crate::sources::{Origin, origin};
use crate::values::Kind;

/// If `for` is next, the comprehension whose element, or whose key and value, have just been read.
pub fn clauses(parser: &mut Parser, kind: Kind, element: &mut Vec<Node>) -> Parsed<Option<Node>> {
    let mut clauses = Vec::new();
    let mut operands = Vec::new();
    loop {
        if parser.take_word("for") {
            clauses.push(Clause::For(targets(parser)?));
            if !parser.take_word("in") {
                return Err(parser.expected("`in`"));
            }
        } else if !clauses.is_empty() && parser.take_word("if") {
            clauses.push(Clause::If);
        } else {
            break;
        }
        operands.push(disjunction(parser)?);
    }
    if clauses.is_empty() {
        return Ok(None);
    }
    operands.append(element);
    for (index, clause) in clauses.iter().enumerate() {
        if let Clause::For(target) = clause {
            operands[index + 1..].iter_mut().for_each(|operand| bind(operand, target));
        }
    }
    Ok(Some(Node::special(Form::Comprehension(kind, clauses), operands)))
}

/// What follows `lambda`. Only one of a single parameter is of use, as a `key`.
pub fn lambda(parser: &mut Parser) -> Parsed {
    let parameter = target(parser)?;
    parser.expect(":")?;
    let mut body = expression(parser)?;
    bind(&mut body, &parameter);
    Ok(Node::special(Form::Lambda(parameter), vec![body]))
}

/// A function that is given by name, such as `len`, `str.lower` or `stock.get`, as a `lambda` that calls it.
pub fn as_lambda(function: Node, catalog: &Catalog) -> Node {
    // No name of the program's can hide this one.
    const PARAMETER: &str = "?";
    let argument = Node::special(Form::Bound(PARAMETER.into()), Vec::new());
    let is_built_in = |node: &Node| matches!(node, Node::Visible(name) if name.candidates.is_empty() && matches!(origin(&name.name, catalog), Origin::BuiltIn));
    let body = match &function {
        Node::Visible(name) if is_built_in(&function) => Node::call(&name.name, false, vec![argument], None),
        Node::Field(class, name)
            if is_built_in(class) && matches!(&**class, Node::Visible(class) if class.name == "str") =>
        {
            Node::call(name, true, vec![argument], None)
        }
        Node::Field(receiver, name) => Node::call(name, true, vec![Node::clone(receiver), argument], None),
        _ => return function,
    };
    Node::special(Form::Lambda(Target::Name(PARAMETER.into())), vec![body])
}

/// `map(function, iterable)` or `filter(function, iterable)`, as the generator that does the same.
pub fn as_generator(name: &str, arguments: &[Node], catalog: &Catalog) -> Option<Node> {
    let ("map" | "filter", [function, iterable]) = (name, arguments) else { return None };
    let mut function = as_lambda(function.clone(), catalog);
    let Some(Form::Lambda(Target::Name(parameter))) = form_of(&function) else { return None };
    let parameter = parameter.clone();
    let mut clauses = vec![Clause::For(Target::Name(parameter.clone()))];
    let mut operands = vec![iterable.clone(), function.operands()[0].take()];
    if name == "filter" {
        clauses.push(Clause::If);
        operands.push(Node::special(Form::Bound(parameter), Vec::new()));
    }
    Some(Node::special(Form::Comprehension(Kind::Iterator, clauses), operands))
}

fn targets(parser: &mut Parser) -> Parsed<Target> {
    let mut parts = vec![target(parser)?];
    while parser.take(",") {
        parts.push(target(parser)?);
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { Target::Tuple(parts) })
}

fn target(parser: &mut Parser) -> Parsed<Target> {
    parser.count_part()?;
    if parser.take("(") {
        let inner = targets(parser)?;
        return parser.expect(")").map(|()| inner);
    }
    Ok(Target::Name(parser.word().ok_or_else(|| parser.expected("a name"))?.into()))
}

/// An element is read before its `for`, so its names were taken for the program's variables.
fn bind(node: &mut Node, target: &Target) {
    node.visit(&mut |node| {
        if let Node::Either(nodes) = node {
            let mut is_bound = false;
            nodes[0].visit(&mut |part| {
                is_bound |= matches!(part, Node::Visible(name) if target.binds(&name.name))
            });
            if is_bound {
                *node = nodes[0].take();
            }
        }
        if let Node::Visible(name) = node
            && target.binds(&name.name)
        {
            *node = Node::special(Form::Bound(name.name.clone()), Vec::new());
        }
    });
}
