//! Reads Java's own forms. A word is a class's name only if it starts no signal's name.

use wavestep_expressions::{Fault, Node, Parser};
use wavestep_model::ArcStr;

use super::forms::{JavaForm, WrittenType};
use super::literals;
use crate::classes::Classes;
use crate::primitive::PrimitiveType;
use crate::semantics::Memo;

type Parsed<T = Node> = Result<T, Fault>;

/// How tightly `instanceof` binds, as `<` does.
const RELATIONAL: u8 = 7;
const MOST_DIMENSIONS: usize = 255;

pub fn expression(parser: &mut Parser) -> Parsed {
    let Some(parameters) = attempt(parser, lambda_parameters) else { return parser.choice() };
    if parser.peek() == Some('{') {
        return Err(Fault::Syntax("a lambda here has an expression as its body, and no block".into()));
    }
    parser.count_part()?;
    let outer = parser.bound.len();
    parser.bound.extend(&parameters);
    let body = parser.expression()?;
    parser.bound.truncate(outer);
    Ok(JavaForm::Lambda(parameters.into_iter().map(ArcStr::from).collect()).with(vec![body]))
}

/// Takes something if it is next, and otherwise nothing.
pub(super) fn attempt<'a, T>(
    parser: &mut Parser<'a>,
    read: impl FnOnce(&mut Parser<'a>) -> Option<T>,
) -> Option<T> {
    let start = parser.rest;
    let result = read(parser);
    if result.is_none() {
        parser.rest = start;
    }
    result
}

pub(super) fn identifier<'a>(parser: &mut Parser<'a>) -> Option<&'a str> {
    if parser.peek()? == '<' { None } else { parser.word() }
}

pub(super) fn keyword(parser: &mut Parser, wanted: &str) -> bool {
    attempt(parser, |parser| identifier(parser).filter(|word| *word == wanted)).is_some()
}

/// Up to and with the arrow.
fn lambda_parameters<'a>(parser: &mut Parser<'a>) -> Option<Vec<&'a str>> {
    let mut parameters = Vec::new();
    if parser.take("(") {
        while !parser.take(")") {
            if !parameters.is_empty() && !parser.take(",") {
                return None;
            }
            let typed = attempt(parser, |parser| written_type(parser).and_then(|_| identifier(parser)));
            parameters.push(typed.or_else(|| identifier(parser))?);
        }
    } else {
        parameters.push(identifier(parser)?);
    }
    parser.take("->").then_some(parameters)
}

/// A type's name and its type arguments, with no brackets.
fn class_name(parser: &mut Parser) -> Option<ArcStr> {
    let mut name = identifier(parser)?.to_string();
    while let Some(word) = attempt(parser, |parser| if parser.take(".") { identifier(parser) } else { None })
    {
        name = format!("{name}.{word}");
    }
    attempt(parser, type_arguments);
    Some(name.into())
}

fn type_arguments(parser: &mut Parser) -> Option<()> {
    let mut depth = usize::from(parser.take("<"));
    while depth > 0 {
        if parser.take("<") {
            depth += 1;
        } else if parser.take(">") {
            depth -= 1;
        } else if ![",", ".", "?", "[", "]"].iter().any(|mark| parser.take(mark)) {
            identifier(parser)?;
        }
    }
    Some(())
}

/// Takes each `[]`, and counts them.
fn dimensions(parser: &mut Parser) -> usize {
    let pairs =
        std::iter::from_fn(|| attempt(parser, |parser| (parser.take("[") && parser.take("]")).then_some(())));
    pairs.take(MOST_DIMENSIONS).count()
}

pub(super) fn written_type(parser: &mut Parser) -> Option<WrittenType> {
    Some(WrittenType { name: class_name(parser)?, dimensions: dimensions(parser) })
}

pub fn infix(parser: &mut Parser, left: &mut Node, loosest: u8) -> Parsed<bool> {
    refuse_increment(parser)?;
    let form = if parser.take("::") {
        JavaForm::MethodReference(
            identifier(parser).ok_or_else(|| parser.expected("a method's name"))?.into(),
        )
    } else if loosest < RELATIONAL && keyword(parser, "instanceof") {
        keyword(parser, "final");
        let wanted = written_type(parser).ok_or_else(|| parser.expected("a type"))?;
        let variable = identifier(parser);
        parser.bound.extend(variable);
        JavaForm::InstanceOf(wanted, variable.map(ArcStr::from))
    } else {
        return Ok(false);
    };
    *left = form.with(vec![left.take()]);
    Ok(true)
}

/// Else `--i` would be read as two minuses, and give `i`.
fn refuse_increment(parser: &mut Parser) -> Parsed<()> {
    match ["++", "--"].iter().find(|mark| parser.rest.trim_start().starts_with(**mark)) {
        Some(mark) => {
            Err(Fault::Syntax(format!("`{mark}` assigns, which an expression here may not; leave it out")))
        }
        None => Ok(()),
    }
}

pub fn unary(parser: &mut Parser) -> Parsed<Option<Node>> {
    refuse_increment(parser)?;
    if attempt(parser, |parser| (parser.take("-") && is_at_number(parser)).then_some(())).is_some() {
        return literals::number(parser, true).map(|number| Some(Node::Literal(number)));
    }
    let form = if parser.take("+") {
        JavaForm::Plus
    } else if let Some(wanted) = attempt(parser, cast_type) {
        JavaForm::Cast(wanted)
    } else {
        return Ok(None);
    };
    Ok(Some(form.with(vec![parser.unary()?])))
}

fn is_at_number(parser: &mut Parser) -> bool {
    parser.peek();
    parser.rest.strip_prefix('.').unwrap_or(parser.rest).starts_with(|c: char| c.is_ascii_digit())
}

/// As in Java, `(a) - b` is a subtraction unless `a` is a primitive type.
fn cast_type(parser: &mut Parser) -> Option<WrittenType> {
    parser.take("(").then_some(())?;
    let wanted = written_type(parser)?;
    parser.take(")").then_some(())?;
    let next = parser.peek()?;
    let starts_operand =
        next.is_alphanumeric() || "_$(\"'~".contains(next) || (next == '!' && !parser.rest.starts_with("!="));
    let start = parser.rest;
    let is_operator = keyword(parser, "instanceof");
    parser.rest = start;
    ((starts_operand && !is_operator) || PrimitiveType::named(&wanted.name).is_some()).then_some(wanted)
}

pub fn operand(parser: &mut Parser, memo: &Memo) -> Parsed<Option<Node>> {
    if is_at_number(parser) {
        return literals::number(parser, false).map(|number| Some(Node::Literal(number)));
    } else if parser.peek() == Some('"') {
        return literals::string(parser).map(Some);
    }
    let start = parser.rest;
    let Some(word) = identifier(parser) else { return Ok(None) };
    let node = match word {
        "new" => Some(creation(parser)?),
        "super" => Some(JavaForm::Super.with(vec![parser.visible("this", "this".into())])),
        "switch" => Some(super::switches::parse(parser)?),
        _ if parser.peek() == Some('(') || ["true", "false", "null", "this"].contains(&word) => None,
        _ if parser.bound.contains(&word) => Some(JavaForm::Bound(word.into()).with(Vec::new())),
        // An enum's constant may be called as a class is, and is seldom used before a dot.
        _ if is_variable(parser, word) && !is_capitalised(word) => None,
        _ => {
            parser.rest = start;
            match class_operand(parser, &memo.classes(parser.names.catalog())) {
                Some(class) => Some(generic_call(parser, class)?),
                None => None,
            }
        }
    };
    if node.is_none() {
        parser.rest = start;
    }
    Ok(node)
}

/// Takes a call with type arguments, as in `List.<String>of()`, if one follows a class's name.
fn generic_call(parser: &mut Parser, class: Node) -> Parsed {
    let method = attempt(parser, |parser| {
        if !parser.take(".") || parser.peek() != Some('<') {
            return None;
        }
        type_arguments(parser)?;
        identifier(parser)
    });
    let Some(method) = method else { return Ok(class) };
    let arguments = parser.arguments()?.ok_or_else(|| parser.expected("`(`"))?;
    Ok(Node::call(method, true, [vec![class], arguments].concat(), None))
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}

fn is_variable(parser: &Parser, word: &str) -> bool {
    matches!(parser.visible(word, String::new()), Node::Visible(name) if !name.candidates.is_empty() || !name.receivers.is_empty())
}

/// A form that starts with the name of a class.
fn class_operand(parser: &mut Parser, classes: &Classes) -> Option<Node> {
    // Each word, with the text that follows it.
    let mut words = vec![(identifier(parser)?, parser.rest)];
    while words.len() < 64
        && let Some(word) = attempt(parser, |parser| if parser.take(".") { identifier(parser) } else { None })
        && parser.peek() != Some('(')
    {
        words.push((word, parser.rest));
    }
    let joined = |count: usize| words[..count].iter().map(|(word, _)| *word).collect::<Vec<_>>().join(".");
    if (1..words.len()).any(|last| !parser.names.matching(&joined(last), words[last].0, "").is_empty()) {
        return None;
    }
    let is_first_a_class = classes.is_class_name(words[0].0) || PrimitiveType::named(words[0].0).is_some();
    let mut count = if is_first_a_class {
        1
    } else {
        (2..=words.len()).find(|&count| classes.qualified(&joined(count)).is_some())?
    };
    while words.get(count).is_some_and(|(word, _)| classes.has_nested(words[count - 1].0, word)) {
        count += 1;
    }
    parser.rest = words[count - 1].1;
    let mut class = WrittenType { name: joined(count).into(), dimensions: 0 };
    let Some(&(member, rest)) = words.get(count) else {
        class.dimensions = dimensions(parser);
        let is_literal =
            attempt(parser, |parser| (parser.take(".") && keyword(parser, "class")).then_some(())).is_some();
        let is_used = is_literal || parser.peek() == Some('.') || parser.rest.starts_with("::");
        return is_used.then(|| {
            if is_literal { JavaForm::ClassLiteral(class) } else { JavaForm::Class(class) }.with(Vec::new())
        });
    };
    parser.rest = rest;
    let form = match member {
        "class" => JavaForm::ClassLiteral(class),
        "this" => JavaForm::OuterThis(class),
        // The common syntax then says that there is no such name, and suggests others.
        _ if !classes.may_have_static(words[count - 1].0, member) => return None,
        _ => JavaForm::StaticField(class, member.into()),
    };
    Some(form.with(Vec::new()))
}

/// What follows `new`.
fn creation(parser: &mut Parser) -> Parsed {
    let name = class_name(parser).ok_or_else(|| parser.expected("a type"))?;
    if let Some(arguments) = parser.arguments()? {
        if parser.peek() == Some('{') {
            return Err(Fault::Syntax("an expression here may not declare a class".into()));
        }
        return Ok(JavaForm::New(WrittenType { name, dimensions: 0 }).with(arguments));
    }
    let mut lengths = Vec::new();
    let mut open = dimensions(parser);
    while open == 0 && parser.take("[") {
        lengths.push(parser.expression()?);
        parser.expect("]")?;
        open = dimensions(parser);
    }
    let array = WrittenType { name, dimensions: lengths.len() + open };
    match (lengths.is_empty(), open) {
        (false, _) => Ok(JavaForm::NewArray(array).with(lengths)),
        (true, 0) => Err(parser.expected("`(` or `[`")),
        (true, _) => initialiser(parser, array),
    }
}

/// `{1, 2}`, for an array of this type.
fn initialiser(parser: &mut Parser, array: WrittenType) -> Parsed {
    parser.count_part()?;
    parser.expect("{")?;
    let mut elements = Vec::new();
    while !parser.take("}") {
        if parser.peek() == Some('{') && array.dimensions > 1 {
            elements.push(initialiser(
                parser,
                WrittenType { dimensions: array.dimensions - 1, ..array.clone() },
            )?);
        } else {
            elements.push(parser.expression()?);
        }
        if !parser.take(",") && parser.peek() != Some('}') {
            return Err(parser.expected("`,` or `}`"));
        }
    }
    Ok(JavaForm::ArrayOf(array).with(elements))
}
