//! Reads an expression, and looks its names up as it goes.

use std::collections::BTreeMap;

use wavestep_model::{MAIN_THREAD, ThreadId, Value};
use wavestep_trace::Replay;

use crate::builtins::Builtin;
use crate::expression::only;
use crate::node::{Node, VisibleName};
use crate::operators::{OPERATORS, Operator};
use crate::{Fault, Names, Semantics, semantics_of, thread_labels};

/// The most operands and operators in one expression, which also bounds how deep evaluation recurses.
const MOST_PARTS: usize = 400;

type Parsed<T = Node> = Result<T, Fault>;

pub fn expression(text: &str, names: &Names, replay: &Replay) -> Parsed {
    expression_in(text, names, replay, semantics_of(replay.trace()).map(|semantics| &**semantics))
}

/// With no semantics, it has only the forms that all languages share.
pub fn expression_in(
    text: &str,
    names: &Names,
    replay: &Replay,
    semantics: Option<&dyn Semantics>,
) -> Parsed {
    let threads = if text.contains('/') { thread_labels(replay)? } else { BTreeMap::new() };
    let mut node = Parser { threads, has_builtins: true, ..Parser::new(text, names, semantics) }.whole()?;
    if let Some(semantics) = semantics {
        prepare(&mut node, semantics, names);
    }
    Ok(node)
}

fn prepare(node: &mut Node, semantics: &dyn Semantics, names: &Names) {
    node.operands().iter_mut().for_each(|operand| prepare(operand, semantics, names));
    semantics.prepare(node, names.catalog());
}

/// An expression in which every call is the program's to answer.
pub fn foreign(text: &str, names: &Names) -> Parsed {
    Parser::new(text, names, None).whole()
}

pub struct Parser<'a> {
    /// The text that is still to be read.
    pub rest: &'a str,
    pub names: &'a Names,
    /// The names that a language's own form has bound around this point, such as a lambda's parameters.
    pub bound: Vec<&'a str>,
    semantics: Option<&'a dyn Semantics>,
    threads: BTreeMap<ThreadId, String>,
    parts: usize,
    has_builtins: bool,
}

fn is_name_start(c: char) -> bool {
    c.is_alphabetic() || c == '_' || c == '$'
}

/// Anything outside ASCII goes on a name, since many scripts write their vowels as marks.
fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || c == '_'
        || c == '$'
        || !(c.is_ascii() || c.is_whitespace() || c.is_control())
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, names: &'a Names, semantics: Option<&'a dyn Semantics>) -> Self {
        let threads = BTreeMap::new();
        Self { rest: text, names, bound: Vec::new(), semantics, threads, parts: 0, has_builtins: false }
    }

    /// A whole expression in the recording's language, as between brackets.
    pub fn expression(&mut self) -> Parsed {
        match self.semantics {
            Some(semantics) => semantics.parse(self),
            None => self.choice(),
        }
    }

    fn whole(mut self) -> Parsed {
        let node = self.expression()?;
        match self.peek() {
            None => Ok(node),
            Some('=') => Err(Fault::Syntax("`=` assigns; to compare, write `==`".into())),
            Some(_) => Err(self.expected("an operator")),
        }
    }

    pub fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    pub fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    pub fn expected(&self, what: &str) -> Fault {
        let found: String = self.rest.trim().chars().take(20).collect();
        Fault::Syntax(match found.as_str() {
            "" => format!("expected {what} at the end"),
            _ => format!("expected {what} at `{found}`"),
        })
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.take(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn count_part(&mut self) -> Parsed<()> {
        self.parts += 1;
        if self.parts > MOST_PARTS {
            return Err(Fault::Syntax(format!("an expression may have at most {MOST_PARTS} parts")));
        }
        Ok(())
    }

    pub fn choice(&mut self) -> Parsed {
        let condition = self.binary(0)?;
        if !self.take("?") {
            return Ok(condition);
        }
        let then = self.expression()?;
        self.expect(":")?;
        Ok(Node::Choice(Box::new([condition, then, self.expression()?])))
    }

    pub fn binary(&mut self, loosest: u8) -> Parsed {
        let mut left = self.unary()?;
        loop {
            if let Some(semantics) = self.semantics
                && semantics.parse_infix(self, &mut left, loosest)?
            {
                self.count_part()?;
                continue;
            }
            // A language that has `<>` takes it where it binds, so it is never `<`.
            if self.rest.trim_start().starts_with("<>") {
                return Ok(left);
            }
            let next = OPERATORS.iter().find(|(symbol, ..)| self.rest.trim_start().starts_with(symbol));
            let Some(&(symbol, operator, tightness)) = next.filter(|(.., tightness)| *tightness > loosest)
            else {
                return Ok(left);
            };
            self.take(symbol);
            self.count_part()?;
            let mut operands = [left, self.binary(tightness)?];
            if matches!(operator, Operator::Equal | Operator::NotEqual) {
                operands = operands.map(or_constant);
            }
            left = Node::Binary(operator, Box::new(operands));
        }
    }

    pub fn unary(&mut self) -> Parsed {
        self.count_part()?;
        if let Some(semantics) = self.semantics
            && let Some(node) = semantics.parse_unary(self)?
        {
            Ok(node)
        } else if self.take("!") {
            Ok(Node::Not(Box::new(self.unary()?)))
        } else if self.take("-") {
            Ok(Node::Negate(Box::new(self.unary()?)))
        } else if self.take("~") {
            Ok(Node::Binary(Operator::BitXor, Box::new([self.unary()?, Node::Literal(Value::Int(-1))])))
        } else {
            let operand = self.operand()?;
            self.suffixes(operand)
        }
    }

    pub fn suffixes(&mut self, mut node: Node) -> Parsed {
        loop {
            if self.take("[") {
                node = Node::Index(Box::new([node, or_constant(self.expression()?)]));
                self.expect("]")?;
            } else if self.take(".") {
                let name = self.word().ok_or_else(|| self.expected("a field's name"))?;
                node = match self.arguments()? {
                    Some(arguments) => {
                        let builtin =
                            if self.has_builtins { Builtin::method(name, arguments.len()) } else { None };
                        Node::call(name, true, [vec![node], arguments].concat(), builtin)
                    }
                    None => Node::Field(Box::new(node), name.into()),
                };
            } else {
                return Ok(node);
            }
            self.count_part()?;
        }
    }

    pub fn arguments(&mut self) -> Parsed<Option<Vec<Node>>> {
        if !self.take("(") {
            return Ok(None);
        }
        let mut arguments = Vec::new();
        while !self.take(")") {
            if !arguments.is_empty() && !self.take(",") {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(or_constant(self.expression()?));
        }
        Ok(Some(arguments))
    }

    /// A name, or one such as `<init>` that a compiler gave a function.
    pub fn word(&mut self) -> Option<&'a str> {
        let first = self.peek()?;
        let start = self.rest;
        if first == '<' {
            let length = start.find('>').filter(|&end| start[1..end].chars().all(is_name_part))? + 1;
            self.rest = &start[length..];
            return Some(&start[..length]);
        }
        is_name_start(first).then(|| self.take_while(is_name_part))
    }

    pub fn operand(&mut self) -> Parsed {
        let first = self.peek();
        if let Some(signal) = self.signal_of_thread()? {
            return Ok(signal);
        }
        if let Some(semantics) = self.semantics
            && let Some(node) = semantics.parse_operand(self)?
        {
            return Ok(node);
        }
        match first {
            Some('(') => {
                self.take("(");
                let inner = self.expression()?;
                self.expect(")").map(|()| inner)
            }
            Some(quote @ ('"' | '\'')) => self.text(quote).map(Node::Literal),
            Some('0'..='9') => self.number().map(Node::Literal),
            Some(first) if is_name_start(first) => self.name(),
            _ => Err(self.expected("a value")),
        }
    }

    /// `THREAD/function.variable`. It is a division unless both halves name what they should.
    fn signal_of_thread(&mut self) -> Parsed<Option<Node>> {
        let start = self.rest;
        let after = |label: &String| start.strip_prefix(label.as_str())?.strip_prefix('/');
        let found = self.threads.iter().find_map(|(&thread, label)| Some((thread, after(label)?)));
        let Some((thread, rest)) = found else { return Ok(None) };
        self.rest = rest;
        let words = self.dotted()?;
        let signal = self.signal(&words, thread, 2)?;
        if signal.is_none() {
            self.rest = start;
        }
        Ok(signal)
    }

    /// Words joined by dots, each with any `@LINE`, up to one that is called as a method.
    fn dotted(&mut self) -> Parsed<Vec<(&'a str, &'a str)>> {
        let mut words = Vec::new();
        loop {
            let before = self.rest;
            let word = if words.is_empty() || self.take(".") { self.word() } else { None };
            let is_method = !words.is_empty() && self.rest.trim_start().starts_with('(');
            let word = match word {
                Some(word) if !is_method => word,
                _ => {
                    self.rest = before;
                    return Ok(words);
                }
            };
            self.count_part()?;
            let has_suffix = self.rest.starts_with('@');
            words.push((
                word,
                if has_suffix { self.take_while(|c| matches!(c, '@' | '#' | '0'..='9')) } else { "" },
            ));
        }
    }

    /// The longest run of at least `fewest` first words that names a signal, with the rest as fields.
    fn signal(&self, words: &[(&str, &str)], thread: ThreadId, fewest: usize) -> Parsed<Option<Node>> {
        for length in (fewest..=words.len()).rev() {
            let (name, suffix) = words[length - 1];
            let owner = words[..length - 1].iter().map(|&(word, _)| word).collect::<Vec<_>>().join(".");
            let variables = self.names.matching(&owner, name, suffix);
            if !variables.is_empty() {
                let root = only(self.names, &format!("{owner}.{name}"), &variables, thread)?;
                return Ok(Some(with_fields(Node::signal(root, self.names), &words[length..])));
            }
        }
        Ok(None)
    }

    fn name(&mut self) -> Parsed {
        if self.has_builtins && ["Math.abs(", "Math.floor("].iter().any(|call| self.rest.starts_with(call)) {
            self.take("Math.");
            let name = self.word().unwrap_or_default();
            let arguments = self.arguments()?.unwrap_or_default();
            let builtin = Builtin::function(name, arguments.len());
            return Ok(Node::call(name, false, arguments, builtin));
        }
        let words = self.dotted()?;
        let dotted =
            words.iter().map(|(word, suffix)| format!("{word}{suffix}")).collect::<Vec<_>>().join(".");
        if dotted.contains('@') {
            let signal = self.signal(&words, MAIN_THREAD, 1)?;
            return signal.ok_or_else(|| Fault::Name(self.names.never_occurs(&dotted)));
        }
        let first = words[0].0;
        if words.len() == 1 {
            if let Some(arguments) = self.arguments()? {
                return Ok(self.function(first, arguments));
            }
            match &*self.names.fold(first) {
                "true" => return Ok(Node::Literal(Value::Bool(true))),
                "false" => return Ok(Node::Literal(Value::Bool(false))),
                "null" => return Ok(Node::Literal(Value::Null)),
                _ => {}
            }
        }
        let visible = with_fields(self.visible(first, dotted), &words[1..]);
        Ok(match self.signal(&words, MAIN_THREAD, 2)? {
            Some(signal) => Node::Either(Box::new([visible, signal])),
            None => visible,
        })
    }

    pub fn visible(&self, name: &str, dotted: String) -> Node {
        let catalog = self.names.catalog();
        let folded = self.names.fold(name);
        let mut fields = catalog.types().iter().flat_map(|declared| &declared.fields);
        let receivers = match &catalog.dialect.receiver {
            Some(receiver) if fields.any(|field| self.names.fold(field) == folded) => {
                self.names.called(receiver).to_vec()
            }
            _ => Vec::new(),
        };
        Node::Visible(Box::new(VisibleName {
            name: name.into(),
            dotted,
            candidates: self.names.called(name).to_vec(),
            receivers,
            ..Default::default()
        }))
    }

    fn function(&self, name: &str, mut arguments: Vec<Node>) -> Node {
        let mut own = self.names.catalog().functions().iter().filter(|function| !function.library);
        match (name, arguments.len()) {
            _ if !self.has_builtins => Node::call(name, false, arguments, None),
            ("old", 1) => Node::Old(Box::new(arguments.remove(0))),
            ("changed", 1) => Node::Changed(Box::new(arguments.remove(0))),
            _ if own.any(|function| function.name.rsplit('.').next() == Some(name)) => {
                Node::call(name, false, arguments, None)
            }
            (_, count) => Node::call(name, false, arguments, Builtin::function(name, count)),
        }
    }

    fn number(&mut self) -> Parsed<Value> {
        let start = self.rest;
        let dialect = &self.names.catalog().dialect;
        let is_hex = self.take("0x");
        self.take_while(|c| c.is_digit(if is_hex { 16 } else { 10 }) || c == '_');
        let whole_length = start.len() - self.rest.len();
        for marks in [&["."][..], &["e-", "E-", "e+", "E+", "e", "E"]] {
            let mut after = marks.iter().filter_map(|mark| self.rest.strip_prefix(mark));
            if let Some(digits) = after.find(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
                self.rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
            }
        }
        let literal_text = &start[..start.len() - self.rest.len()];
        let digits = literal_text.replace('_', "");
        let suffix = self.take_while(is_name_part);
        let is_whole = literal_text.len() == whole_length && !dialect.numbers_are_floats;
        // Languages that took their character literals from C disagree on whether they took its octal too.
        let may_be_octal = is_whole && !is_hex && dialect.has_characters && digits.starts_with('0');
        if may_be_octal && digits.trim_start_matches('0').len() > 1 {
            return Err(Fault::Syntax(format!(
                "`{literal_text}` may be octal; write it in decimal or hexadecimal"
            )));
        }
        let whole = if is_hex {
            u64::from_str_radix(&digits[2..], 16).ok().map(|bits| bits as i64)
        } else {
            digits.parse().ok()
        };
        let narrow = |number: i64| {
            if is_hex { u32::try_from(number).ok().map(|bits| bits as i32) } else { number.try_into().ok() }
        };
        let value = match suffix {
            "" if is_whole && dialect.integers_are_32_bit => {
                whole.map(|n| narrow(n).map_or(Value::Long(n), Value::Int))
            }
            "" | "l" | "L" if is_whole => whole.map(Value::Long),
            "" | "d" | "D" => digits.parse().ok().map(Value::Double),
            "f" | "F" => digits.parse().ok().map(Value::Float),
            _ => None,
        };
        value.ok_or_else(|| Fault::Syntax(format!("`{literal_text}{suffix}` is not a number that fits")))
    }

    pub fn text(&mut self, quote: char) -> Parsed<Value> {
        let units = self.units(quote)?;
        Ok(match units[..] {
            [unit] if quote == '\'' && self.names.catalog().dialect.has_characters => {
                Value::Char(unit.into())
            }
            _ => Value::Text(String::from_utf16_lossy(&units).into()),
        })
    }

    /// Takes a literal in quotes, and gives its UTF-16 units.
    pub fn units(&mut self, quote: char) -> Parsed<Vec<u16>> {
        let mut units = Vec::new();
        let mut rest = self.rest[1..].chars();
        let unclosed = || Fault::Syntax(format!("a string lacks its closing {quote}"));
        loop {
            let character = match rest.next().ok_or_else(unclosed)? {
                closing if closing == quote => break,
                '\\' => match rest.next().ok_or_else(unclosed)? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'b' => '\u{8}',
                    'f' => '\u{c}',
                    's' if self.names.catalog().dialect.has_characters => ' ',
                    first @ '0'..='7' => octal(first, &mut rest),
                    'u' => {
                        let unit = u16::from_str_radix(&rest.by_ref().take(4).collect::<String>(), 16);
                        units.push(
                            unit.map_err(|_| Fault::Syntax("`\\u` needs four hexadecimal digits".into()))?,
                        );
                        continue;
                    }
                    other => other,
                },
                other => other,
            };
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
        }
        self.rest = rest.as_str();
        Ok(units)
    }
}

/// The character of an escape such as `\0` or `\033`, which takes as many digits as fit in a byte.
fn octal(first: char, rest: &mut std::str::Chars) -> char {
    let mut code = first as u8 - b'0';
    for _ in 0..2 {
        if code >= 0o40 {
            break;
        }
        let Some(digit) = rest.clone().next().and_then(|c| c.to_digit(8)) else {
            break;
        };
        code = code * 8 + digit as u8;
        rest.next();
    }
    code.into()
}

fn with_fields(node: Node, fields: &[(&str, &str)]) -> Node {
    fields.iter().fold(node, |node, &(field, _)| Node::Field(Box::new(node), field.into()))
}

/// Where a value is compared, a capitalised name that is no variable is an enum constant: `RED`, `Color.RED`.
pub fn or_constant(node: Node) -> Node {
    let mut start = &node;
    while let Node::Field(parent, _) = start {
        start = parent;
    }
    match start {
        Node::Visible(name)
            if name.dotted.split('.').all(|word| word.starts_with(char::is_uppercase))
                && (name.candidates.is_empty() || !name.dotted.contains('.'))
                && name.receivers.is_empty() =>
        {
            let constant = Node::Literal(Value::Symbol(name.dotted.as_str().into()));
            Node::Either(Box::new([node, constant]))
        }
        _ => node,
    }
}
