//! What the recorded sources declare that no value tells: constants, the values of enums, what a class extends.
//! It skims tokens and parses nothing. Invariant: a name that is declared twice is treated as not known.

mod tokens;
mod types;

use std::collections::{HashMap, HashSet};

use wavestep_model::Catalog;

use self::tokens::{Token, is_word, tokens};
use self::types::{ExtensionType, TypeWords, declared_type, extension_type};
use crate::classes::SDK_CLASSES;
use crate::library::is_among;
use crate::literals::Expected;

/// A type and a name are never more tokens than this, in a declaration that is of use here.
const LONGEST_HEAD: usize = 24;

#[derive(Default)]
pub struct Declarations {
    pub source_count: usize,
    classes: HashMap<String, Vec<Class>>,
    constants: HashMap<String, Vec<Constant>>,
    /// The functions, methods and getters.
    functions: HashSet<String>,
    /// Each type that a variable or a field of this name is declared with.
    types: HashMap<String, HashSet<TypeWords>>,
    extension_types: Vec<ExtensionType>,
}

/// A class, a mixin or an enum.
#[derive(Default)]
pub struct Class {
    pub is_enum: bool,
    /// What it extends or mixes in.
    pub bases: Vec<String>,
    pub interfaces: Vec<String>,
    /// All the members that it declares, and perhaps other words.
    pub words: HashSet<String>,
    /// Those of its getters that have a body.
    pub getters: HashSet<String>,
    /// An enum's, in order.
    pub values: Vec<String>,
}

pub struct Constant {
    pub class: Option<String>,
    pub is_top_level: bool,
    pub is_double: bool,
    /// Where its expression starts.
    pub source: usize,
    pub start: usize,
}

impl Declarations {
    pub fn of(catalog: &Catalog) -> Self {
        let mut declarations = Self { source_count: catalog.sources().len(), ..Self::default() };
        for (index, source) in catalog.sources().iter().enumerate() {
            declarations.read(index, &tokens(source.text()));
        }
        declarations
    }

    pub fn class(&self, name: &str) -> Option<&Class> {
        if let [only] = &self.classes.get(name)?[..] { Some(only) } else { None }
    }

    /// The index of the value that a symbol such as `Color.red` names.
    pub fn enum_index(&self, symbol: &str) -> Option<usize> {
        let (class, name) = symbol.split_once('.')?;
        self.class(class)?.values.iter().position(|value| value == name)
    }

    /// With no class, the only constant of this name anywhere.
    pub fn constant(&self, class: Option<&str>, name: &str) -> Option<&Constant> {
        let all = self.constants.get(name)?.iter();
        let mut fitting = all.filter(|constant| class.is_none() || constant.class.as_deref() == class);
        let first = fitting.next()?;
        if fitting.next().is_none() { Some(first) } else { None }
    }

    pub fn has_getter(&self, name: &str) -> bool {
        self.classes.values().flatten().any(|class| class.getters.contains(name))
    }

    pub fn has_function(&self, name: &str) -> bool {
        self.functions.contains(name)
    }

    /// What the declared type of a name expects of a number. None if no declaration was found.
    pub fn expected_by(&self, name: &str) -> Option<Expected> {
        let mut each = self.types.get(name)?.iter().map(|words| Expected::of_type(words));
        let first = each.next()?;
        let is_sure = self.has_only_classes(name) && each.all(|other| other == first);
        Some(if is_sure { first } else { Expected::PerhapsDouble })
    }

    /// Whether it is declared, and never with an inferred type, an alias, a parameter or an extension type.
    pub fn has_only_classes(&self, name: &str) -> bool {
        let is_class = |word: &String| {
            is_among(SDK_CLASSES, word) || is_among("Object dynamic", word) || self.classes.contains_key(word)
        };
        self.types.get(name).is_some_and(|types| types.iter().flatten().all(is_class))
    }

    /// The representation of each extension type that may declare this member.
    pub fn representations(&self, member: &str) -> impl Iterator<Item = &str> {
        let declaring = self.extension_types.iter().filter(move |own| own.members.contains(member));
        declaring.map(|own| own.representation.as_str())
    }

    fn read(&mut self, source: usize, tokens: &[Token]) {
        let mut start = 0;
        while start < tokens.len() {
            let rest = &tokens[start..];
            // A declaration at the top level runs to its `;` or its `}`.
            let is_last = |token: &Token| token.depth == 0 && matches!(token.text, ";" | "}");
            let declaration = &rest[..rest.iter().position(is_last).map_or(rest.len(), |last| last + 1)];
            let class = self.read_class(declaration);
            self.extension_types.extend(extension_type(declaration));
            for index in 0..declaration.len() {
                self.read_constant(&declaration[index..], class, source);
                self.read_function(&declaration[index..]);
                if let Some(words) = declared_type(declaration, index) {
                    self.types.entry(declaration[index].text.into()).or_default().insert(words);
                }
            }
            start += declaration.len();
        }
    }

    /// Returns its name, if the declaration is of a class.
    fn read_class<'a>(&mut self, declaration: &[Token<'a>]) -> Option<&'a str> {
        let body =
            declaration.iter().position(|token| token.depth == 0 && matches!(token.text, "{" | ";"))?;
        let (head, body) = declaration.split_at(body);
        let keyword = head.iter().rposition(|token| matches!(token.text, "class" | "enum" | "mixin"))?;
        let name = head.get(keyword + 1).filter(|token| is_word(token.text))?.text;
        let mut class = Class { is_enum: head[keyword].text == "enum", ..Class::default() };
        let mut is_inherited = None;
        for (token, next) in outside_type_arguments(&head[keyword + 2..]) {
            match (token, is_inherited) {
                ("extends" | "with" | "=", _) => is_inherited = Some(true),
                ("implements" | "on", _) => is_inherited = Some(false),
                _ if !is_word(token) || next == "." => {}
                (base, Some(true)) => class.bases.push(base.into()),
                (interface, Some(false)) => class.interfaces.push(interface.into()),
                _ => {}
            }
        }
        let members: Vec<Token> = body.iter().copied().filter(|token| token.depth == 1).collect();
        for pair in members.windows(2) {
            match (pair[0].text, pair[1].text) {
                ("operator", "=") => _ = class.words.insert("==".into()),
                (before, word) if before != "." && is_word(word) => _ = class.words.insert(word.into()),
                _ => {}
            }
        }
        let getters = members.windows(3).filter(|three| three[0].text == "get" && three[2].text != ";");
        class.getters = getters.map(|three| three[1].text.into()).collect();
        class.words.extend(members.first().map(|first| first.text.into()));
        if class.is_enum {
            class.values = enum_values(&members);
        }
        self.classes.entry(name.into()).or_default().push(class);
        Some(name)
    }

    /// Notes `const TYPE NAME =`, if the tokens start with that.
    fn read_constant(&mut self, tokens: &[Token], class: Option<&str>, source: usize) {
        if tokens[0].text != "const" {
            return;
        }
        let is_past_name = |token: &Token| matches!(token.text, "=" | "(" | "[" | "{" | ";");
        let Some(end) = tokens.iter().take(LONGEST_HEAD).position(is_past_name) else { return };
        let ([_, declared @ .., name], "=") = (&tokens[..end], tokens[end].text) else { return };
        let is_double = declared.iter().any(|token| token.text == "double");
        // The literals inside a `List<double>` would have to be made doubles, so its expression is left unread.
        let start = if is_double && declared.len() > 1 { usize::MAX } else { tokens[end].start + 1 };
        let depth = tokens[0].depth;
        let class = if depth == 1 { class.map(String::from) } else { None };
        let constant = Constant { class, is_top_level: depth == 0, is_double, source, start };
        self.constants.entry(name.text.into()).or_default().push(constant);
    }

    /// Notes a function, if the tokens start with the end of its type.
    fn read_function(&mut self, tokens: &[Token]) {
        let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
        let is_type =
            |word: &str| is_word(word) && !matches!(word, "return" | "await" | "else" | "yield" | "in");
        if text(0) == "get" || (is_type(text(0)) && matches!(text(2), "(" | "<")) {
            self.functions.insert(text(1).into());
        }
    }
}

/// The text of each token that is not between `<` and `>`, with that of the next.
fn outside_type_arguments<'a>(tokens: &[Token<'a>]) -> Vec<(&'a str, &'a str)> {
    let mut outside = Vec::new();
    let mut open = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "<" => open += 1,
            ">" => open -= 1,
            text if open == 0 => outside.push((text, tokens.get(index + 1).map_or("", |next| next.text))),
            _ => {}
        }
    }
    outside
}

fn enum_values(members: &[Token]) -> Vec<String> {
    let end = members.iter().position(|token| token.text == ";").unwrap_or(members.len());
    let mut values = Vec::new();
    let mut previous = ",";
    let mut is_named = false;
    for (token, _) in outside_type_arguments(&members[..end]) {
        // What follows `@` or a dot belongs to an annotation or names a constructor.
        if !is_named && is_word(token) && !matches!(previous, "@" | ".") {
            values.push(token.into());
            is_named = true;
        }
        is_named &= token != ",";
        previous = token;
    }
    values
}
