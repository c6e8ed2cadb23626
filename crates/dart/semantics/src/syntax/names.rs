//! Reads the names that are no recorded variable: parameters, functions, constants and the values of enums.

use wavestep_expressions::{Builtin, Node, Parser};
use wavestep_model::Value;

use super::{Parsed, arguments, expecting, expression};
use crate::declarations::{Constant, Declarations};
use crate::form::Form;
use crate::library;
use crate::literals::Expected;

/// Among the bound names, it marks that a constant's own expression is being read, which sees no variable.
const IN_CONSTANT: &str = "const";
/// A longer expression would use up the parts that the one around it may have.
const LONGEST_CONSTANT: usize = 400;

pub fn name(parser: &mut Parser, declarations: &Declarations) -> Parsed<Option<Node>> {
    let start = parser.rest;
    let node = match parser.word() {
        Some(word) if parser.bound.contains(&word) => {
            Some(Node::special(Form::Bound(word.into()), Vec::new()))
        }
        Some("old" | "changed" | "Math") | None => None,
        Some(word) if parser.take("(") => Some(function(word, arguments(parser)?, parser, declarations)),
        Some(word) if let Some(function) = tear_off(word, parser, declarations) => Some(function),
        Some(word) => constant(parser, word, declarations)?,
    };
    if node.is_none() {
        parser.rest = start;
    }
    Ok(node)
}

fn function(name: &str, arguments: Vec<Node>, parser: &Parser, declarations: &Declarations) -> Node {
    let builtin = Builtin::function(name, arguments.len());
    let functions = parser.names.catalog().functions().iter().filter(|function| !function.library);
    let has_run = functions.map(|function| function.name.rsplit('.').next()).any(|own| own == Some(name));
    if has_run || (builtin.is_none() && library::can_call(name) && declarations.has_function(name)) {
        // With its brackets, the name is that of nothing in the library.
        return Node::call(&format!("{name}()"), false, arguments, None);
    }
    Node::call(name, false, arguments, builtin)
}

/// `min` or `max` as a last argument, as in `xs.reduce(max)`, where that is no variable.
fn tear_off(word: &str, parser: &mut Parser, declarations: &Declarations) -> Option<Node> {
    let start = parser.rest;
    let name = if word == "math" && parser.take(".") { parser.word().unwrap_or_default() } else { word };
    let is_own = declarations.has_function(name)
        || declarations.constant(None, name).is_some()
        || matches!(parser.visible(name, name.into()), Node::Visible(own) if !own.candidates.is_empty() || !own.receivers.is_empty());
    if !matches!(name, "min" | "max") || (is_own && word != "math") || parser.peek() != Some(')') {
        parser.rest = start;
        return None;
    }
    let parameters = vec!["a".into(), "b".into()];
    let arguments =
        parameters.iter().cloned().map(|name| Node::special(Form::Bound(name), Vec::new())).collect();
    Some(Node::special(Form::Lambda(parameters), vec![Node::call(name, false, arguments, None)]))
}

/// What starts with `word`, if that is a constant or a static member of the SDK.
fn constant(parser: &mut Parser, word: &str, declarations: &Declarations) -> Parsed<Option<Node>> {
    let variable = parser.visible(word, word.into());
    let may_be_variable = !parser.bound.contains(&IN_CONSTANT)
        && matches!(&variable, Node::Visible(name) if !name.candidates.is_empty() || !name.receivers.is_empty());
    if let Some(constant) = declarations.constant(None, word) {
        if may_be_variable && !constant.is_top_level {
            return Ok(None);
        }
        let value = value_of(constant, parser, declarations);
        return Ok(if may_be_variable {
            value.map(|value| Node::Either(Box::new([variable, value])))
        } else {
            value
        });
    }
    if may_be_variable {
        return Ok(None);
    }
    if word == "pi" && !declarations.has_function(word) {
        return Ok(library::constant("math.pi").map(Node::Literal));
    }
    let member = if parser.take(".") { parser.word() } else { None };
    let Some(member) = member else { return Ok(None) };
    let whole = format!("{word}.{member}");
    let symbol = |value: &str| Node::Literal(Value::Symbol(format!("{word}.{value}").into()));
    let values = declarations.class(word).map_or(&[][..], |class| &class.values);
    Ok(if let Some(value) = library::constant(&whole) {
        Some(Node::Literal(value))
    } else if library::can_call(&whole) && parser.take("(") {
        Some(Node::call(&whole, false, arguments(parser)?, None))
    } else if values.iter().any(|value| value == member) {
        Some(symbol(member))
    } else if member == "values" && !values.is_empty() {
        let list = Form::Collection(crate::values::Kind::List);
        let list = Node::special(list, values.iter().map(|value| symbol(value)).collect());
        Some(Node::special(Form::Constant, vec![list]))
    } else {
        declarations
            .constant(Some(word), member)
            .and_then(|constant| value_of(constant, parser, declarations))
    })
}

/// No recording holds the constants, so each is read from its source. None for one that is beyond this parser.
fn value_of(constant: &Constant, parser: &mut Parser, declarations: &Declarations) -> Option<Node> {
    let names = parser.names;
    let source = names.catalog().sources().get(constant.source)?.text().get(constant.start..)?;
    let length = source.bytes().take(LONGEST_CONSTANT).position(|byte| byte == b';')?;
    let rest = std::mem::replace(&mut parser.rest, &source[..length]);
    let bound = std::mem::replace(&mut parser.bound, vec![IN_CONSTANT]);
    let parsed = expression(parser);
    let is_whole = matches!(parser.peek(), None | Some(','));
    parser.rest = rest;
    parser.bound = bound;
    let mut node = parsed.ok()?;
    let mut has_variables = false;
    node.visit(&mut |node| {
        let Node::Visible(name) = node else { return };
        // Inside an enum, its values need no prefix.
        let sibling = format!("{}.{}", constant.class.as_deref().unwrap_or_default(), name.name);
        match declarations.enum_index(&sibling) {
            Some(_) => *node = Node::Literal(Value::Symbol(sibling.into())),
            None => has_variables = true,
        }
    });
    if has_variables || !is_whole {
        return None;
    }
    Some(match node {
        _ if constant.is_double => expecting(Expected::Double, node),
        // Its type is settled where it is declared.
        Node::Literal(Value::Long(_)) => expecting(Expected::Nothing, node),
        Node::Literal(_) => node,
        _ => expecting(Expected::Nothing, Node::special(Form::Constant, vec![node])),
    })
}

/// Where a value is compared, `Color.red` may be a value of an enum whose source was not recorded.
pub fn or_constant(node: Node) -> Node {
    if let Node::Field(parent, member) = &node
        && let Node::Visible(class) = &**parent
        && class.name.trim_start_matches('_').starts_with(char::is_uppercase)
        && class.candidates.is_empty()
        && class.receivers.is_empty()
    {
        let constant = Node::Literal(Value::Symbol(format!("{}.{member}", class.name).into()));
        return Node::Either(Box::new([node, constant]));
    }
    wavestep_expressions::or_constant(node)
}
