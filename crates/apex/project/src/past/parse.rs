//! Reads the forms that Apex adds to the common expressions. Each becomes a template of its source, with a gap for
//! each expression in it, so that Apex's own parser has the last word on it.

use wavestep_expressions::lexer::{TokenKind, tokens};
use wavestep_expressions::{Fault, Node, Operator, Parser, or_constant};
use wavestep_model::Value;
use wavestep_vm::expressions::Syntax;

use super::outline::Outline;

type Parsed<T = Node> = Result<T, Fault>;

/// The precedence of `==` and of `<` among the common operators.
const EQUALITY: u8 = 6;
const ORDERING: u8 = 7;

/// The only types to which a signed operand can be cast.
const SIGNED_TYPES: [&str; 5] = ["integer", "long", "double", "decimal", "object"];

#[derive(Default)]
struct Template {
    pieces: Vec<String>,
    operands: Vec<Node>,
    last: String,
}

impl Template {
    fn text(mut self, text: &str) -> Self {
        self.last += text;
        self
    }

    fn gap(mut self, operand: Node) -> Self {
        self.pieces.push(std::mem::take(&mut self.last));
        self.operands.push(operand);
        self
    }

    fn node(mut self) -> Node {
        self.pieces.push(self.last);
        Node::special(Syntax::Template(self.pieces), self.operands)
    }
}

fn starting(text: &str) -> Template {
    Template::default().text(text)
}

fn operation(left: Node, symbol: &str, right: Node) -> Node {
    starting("(").gap(left).text(&format!(" {symbol} ")).gap(right).text(")").node()
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The word that some text starts with after any space, and the rest.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()))
}

fn after_keyword<'t>(text: &'t str, keyword: &str) -> Option<&'t str> {
    let (word, rest) = split_word(text);
    word.eq_ignore_ascii_case(keyword).then_some(rest)
}

/// The type that some text starts with, such as `Map<Id, Outer.Inner[]>`, and the rest.
fn split_type(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let mut rest = text;
    let mut nesting = 0;
    loop {
        let (word, after) = split_word(rest);
        if !word.starts_with(char::is_alphabetic) {
            return None;
        }
        rest = after;
        loop {
            let next = rest.trim_start();
            rest = match next.chars().next() {
                Some('[') if let Some(after) = next[1..].trim_start().strip_prefix(']') => after,
                Some('>') if nesting > 0 => {
                    nesting -= 1;
                    &next[1..]
                }
                _ => break,
            };
        }
        let next = rest.trim_start();
        match next.chars().next() {
            Some('.') if after_keyword(&next[1..], "class").is_none() => {}
            Some('<') => nesting += 1,
            Some(',') if nesting > 0 => {}
            _ => return (nesting == 0).then(|| (&text[..text.len() - rest.len()], rest)),
        }
        rest = &next[1..];
    }
}

fn take_type<'a>(parser: &mut Parser<'a>) -> Parsed<&'a str> {
    let (name, rest) = split_type(parser.rest).ok_or_else(|| parser.expected("a type"))?;
    parser.rest = rest;
    Ok(name)
}

/// Whether it is the `[` of a query, as that of `[find + 1]` is not.
fn starts_query(text: &str) -> bool {
    let Some(inside) = text.trim_start().strip_prefix('[') else { return false };
    let rest = after_keyword(inside, "select").or_else(|| after_keyword(inside, "find"));
    rest.is_some_and(|rest| {
        rest.trim_start().starts_with(|next: char| next.is_alphabetic() || "':{(".contains(next))
    })
}

pub fn has_query(text: &str) -> bool {
    tokens(text).any(|token| {
        let rest = &text[token.start..];
        let method = after_keyword(rest, "database").and_then(|rest| rest.strip_prefix('.'));
        starts_query(rest)
            || method.is_some_and(|method| split_word(method).0.to_lowercase().ends_with("query"))
    })
}

/// `??` binds less tightly than `||`, and more than `?:`.
pub fn expression(parser: &mut Parser) -> Parsed {
    let mut left = parser.binary(0)?;
    while parser.take("??") {
        left = operation(left, "??", or_constant(parser.binary(0)?));
    }
    if !parser.take("?") {
        return Ok(left);
    }
    let then = parser.expression()?;
    parser.expect(":")?;
    Ok(Node::Choice(Box::new([left, then, parser.expression()?])))
}

pub fn infix(parser: &mut Parser, left: &mut Node, loosest: u8) -> Parsed<bool> {
    if loosest < ORDERING
        && let Some(rest) = after_keyword(parser.rest, "instanceof")
    {
        parser.rest = rest;
        let wanted = take_type(parser)?;
        *left = starting("(").gap(left.take()).text(&format!(" instanceof {wanted})")).node();
        return Ok(true);
    }
    if loosest >= EQUALITY {
        return Ok(false);
    }
    let Some(symbol) = ["===", "!==", "<>"].into_iter().find(|symbol| parser.take(symbol)) else {
        return Ok(false);
    };
    let operands = [left.take(), parser.binary(EQUALITY)?].map(or_constant);
    *left = match (symbol, operands) {
        ("<>", operands) => Node::Binary(Operator::NotEqual, Box::new(operands)),
        (_, [first, second]) => operation(first, symbol, second),
    };
    Ok(true)
}

pub fn unary(parser: &mut Parser, outline: &Outline) -> Parsed<Option<Node>> {
    let next = parser.rest.trim_start();
    if next.starts_with("++") || next.starts_with("--") {
        return Err(assigns());
    }
    if parser.take("+") {
        return parser.unary().map(Some);
    }
    if next.starts_with(['!', '-', '~']) {
        return Ok(None);
    }
    if let Some(wanted) = take_cast(parser, outline) {
        return Ok(Some(starting(&format!("(({wanted}) ")).gap(parser.unary()?).text(")").node()));
    }
    let first = parser.operand()?;
    let mut node = parser.suffixes(first)?;
    while take_safe_dot(parser) {
        let safe = Node::special(Syntax::Safe, vec![node]);
        parser.count_part()?;
        node = parser.suffixes(safe)?;
    }
    if parser.take("++") || parser.take("--") {
        return Err(assigns());
    }
    Ok(Some(node))
}

fn assigns() -> Fault {
    Fault::Syntax("`++` and `--` assign; write the value that you mean".into())
}

/// Takes the `?` of a `?.`, which `a ?.5 : 1` has none of.
fn take_safe_dot(parser: &mut Parser) -> bool {
    let after = parser.rest.trim_start().strip_prefix("?.");
    after.is_some_and(|name| name.trim_start().starts_with(char::is_alphabetic)) && parser.take("?")
}

fn take_cast<'a>(parser: &mut Parser<'a>, outline: &Outline) -> Option<&'a str> {
    let (wanted, rest) = split_type(parser.rest.trim_start().strip_prefix('(')?)?;
    let rest = rest.trim_start().strip_prefix(')')?.trim_start();
    let is_operand = match rest.chars().next()? {
        '-' | '+' => SIGNED_TYPES.iter().any(|signed| signed.eq_ignore_ascii_case(wanted)),
        '(' | '\'' | '"' | '~' => true,
        '!' => !rest.starts_with("!="),
        '[' => starts_query(rest),
        first => is_in_word(first) && after_keyword(rest, "instanceof").is_none(),
    };
    if !is_operand || !outline.is_class(split_word(wanted).0, parser.names.catalog()) {
        return None;
    }
    parser.rest = rest;
    Some(wanted)
}

pub fn operand(parser: &mut Parser) -> Parsed<Option<Node>> {
    let next = parser.rest.trim_start();
    if let Some(digits) = take_decimal(parser) {
        return Ok(Some(Node::Literal(Value::Decimal(digits.into()))));
    }
    if starts_query(next) {
        return query(parser).map(Some);
    }
    if parser.take("(") {
        return bracketed(parser).map(Some);
    }
    if let Some(rest) = after_keyword(next, "new")
        && split_type(rest).is_some()
    {
        parser.rest = rest;
        return creation(parser).map(Some);
    }
    if let Some((name, rest)) = split_type(next)
        && let Some(rest) = rest.trim_start().strip_prefix('.').and_then(|rest| after_keyword(rest, "class"))
    {
        parser.rest = rest;
        return Ok(Some(starting(&format!("{name}.class")).node()));
    }
    // The common parser has a meaning of its own for these.
    for name in ["abs", "floor"] {
        if parser.take(&format!("Math.{name}(")) {
            let argument = parser.expression()?;
            parser.expect(")")?;
            return Ok(Some(math(name, argument)));
        }
    }
    Ok(None)
}

fn math(name: &str, argument: Node) -> Node {
    let class = Node::special(Syntax::Free("Math".into()), Vec::new());
    Node::call(name, true, vec![class, argument], None)
}

/// A number with a point, and with no suffix or exponent, is a Decimal.
fn take_decimal(parser: &mut Parser) -> Option<String> {
    let text = parser.rest.trim_start();
    let after_digits =
        |text: &'_ str| text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let (whole, rest) = text.split_at(after_digits(text));
    let rest = rest.strip_prefix('.')?;
    let (fraction, rest) = rest.split_at(after_digits(rest));
    if fraction.is_empty() || rest.starts_with(is_in_word) {
        return None;
    }
    parser.rest = rest;
    let digits: bigdecimal::BigDecimal = format!("0{whole}.{fraction}").parse().ok()?;
    Some(wavestep_apex_runtime::numbers::format_decimal(&digits))
}

/// Brackets end a chain of `?.`, and otherwise only group.
fn bracketed(parser: &mut Parser) -> Parsed {
    let mut inner = parser.expression()?;
    parser.expect(")")?;
    let mut link = &mut inner;
    while matches!(link, Node::Field(..) | Node::Index(_))
        || matches!(link, Node::Call(call) if call.has_receiver)
    {
        link = &mut link.operands()[0];
    }
    let is_safe = matches!(Syntax::of(link), Some(Syntax::Safe));
    Ok(if is_safe { starting("(").gap(inner).text(")").node() } else { inner })
}

/// What follows `new`.
fn creation(parser: &mut Parser) -> Parsed {
    let mut template = starting(&format!("(new {}", take_type(parser)?));
    let brackets = [("(", ")"), ("{", "}"), ("[", "]")];
    let (opening, closing) = brackets
        .into_iter()
        .find(|(opening, _)| parser.take(opening))
        .ok_or_else(|| parser.expected("`(` or `{`"))?;
    template = template.text(opening);
    while !parser.take(closing) {
        if !template.operands.is_empty() {
            let separator = [",", "=>"].into_iter().find(|separator| parser.take(separator));
            template =
                template.text(separator.ok_or_else(|| parser.expected(&format!("`,` or `{closing}`")))?);
        }
        let (field, rest) = split_word(parser.rest);
        if let Some(value) =
            rest.trim_start().strip_prefix('=').filter(|value| !value.starts_with(['=', '>']))
            && opening == "("
        {
            template = template.text(&format!("{field} = "));
            parser.rest = value;
        }
        template = template.gap(or_constant(parser.expression()?));
    }
    Ok(template.text(closing).text(")").node())
}

/// SOQL or SOSL in square brackets, with a gap for each bind.
fn query(parser: &mut Parser) -> Parsed {
    let mut template = Template::default();
    parser.peek();
    loop {
        let token = tokens(parser.rest).next().ok_or_else(|| parser.expected("`]`"))?;
        parser.rest = &parser.rest[token.text.len()..];
        template = template.text(token.text);
        match token.kind {
            TokenKind::Other(']') => return Ok(template.node()),
            // A time and `LAST_N_DAYS:3` have colons too.
            TokenKind::Other(':')
                if !parser.rest.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '-') =>
            {
                template = template.gap(parser.expression()?).text(" ");
            }
            _ => {}
        }
    }
}
