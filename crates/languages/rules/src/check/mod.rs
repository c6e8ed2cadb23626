//! Resolves names and checks types, turning a parse tree into the VM's resolved form.
//! Invariant: wherever an `any` reaches a typed place, the resolved form tests it.

mod calls;
mod expressions;
mod literals;
mod names;
mod statements;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wavestep_antlr::runtime::{ParsedFile, Token, TokenView};
use wavestep_antlr::{rule_span, token_span};
use wavestep_model::text::did_you_mean;
use wavestep_model::{Diagnostic, Dialect, Source, SourceId, TOP_LEVEL};
use wavestep_vm::tree::{Action, Function, Slot, SourcePosition, Span, Statement, Unit, Variable};

pub use self::names::Names;
use self::names::Signature;
use crate::syntax::{self, Node, Start, StatementLabel, child, grammar};
use crate::types::Type;

const LIBRARY: [(&str, &str); 3] = [
    ("std:list.rules", include_str!("../../std/list.rules")),
    ("std:map.rules", include_str!("../../std/map.rules")),
    ("std:math.rules", include_str!("../../std/math.rules")),
];

/// How deeply blocks and expressions may nest. It bounds the recursion of every later pass.
const DEEPEST_NESTING: usize = 256;

const MOST_ERRORS: usize = 50;

/// `names` starts with what a host gives the program.
pub fn program(source: &Arc<Source>, mut names: Names) -> Result<(Unit, Names), Vec<Diagnostic>> {
    let library = LIBRARY.iter().map(|(name, text)| Arc::new(Source::embedded(name, text)));
    let sources: Vec<Arc<Source>> = [Arc::clone(source)].into_iter().chain(library).collect();
    let files: Result<Vec<_>, _> =
        sources.iter().map(|source| syntax::parse(source, Start::Program)).collect();
    let files = files.map_err(|error| vec![*error])?;

    let inputs = names.globals.len();
    let mut errors = Vec::new();
    let mut definitions = Vec::new();
    for ((file, source), id) in files.iter().zip(&sources).zip((0..).map(SourceId)) {
        let declared =
            names.declare(top_level(file), id != SourceId(0), &mut Report { source, errors: &mut errors });
        definitions.extend(declared.into_iter().map(|(node, signature)| (id, node, signature)));
    }

    let comments = syntax::debugger_comments(&files[0]);
    let mut top =
        Checker::new(&names, Report { source, errors: &mut errors }, &comments, Inside::TopLevel(inputs));
    let body = top.statements(top_level(&files[0]), 0..source.text().len());
    let position = SourcePosition { span: 0..0, line: 1, column: 1 };
    let mut functions =
        vec![Function { name: TOP_LEVEL.into(), position, locals: top.locals, body, ..Function::default() }];
    for (id, node, signature) in &definitions {
        let report = Report { source: &sources[id.index()], errors: &mut errors };
        let comments = if signature.library { &[] } else { comments.as_slice() };
        functions.push(
            Checker::new(&names, report, comments, Inside::Function(signature))
                .function(*id, *node, signature),
        );
    }
    if !errors.is_empty() {
        errors.sort_by_key(|error| error.span.start);
        return Err(errors);
    }
    let dialect = Dialect { language: "rules".into(), numbers_are_floats: true, ..Dialect::default() };
    Ok((
        Unit {
            dialect,
            sources,
            globals: names.globals.clone(),
            guarded: Vec::new(),
            functions,
            classes: Vec::new(),
        },
        names,
    ))
}

/// Resolves what was typed at a stop: an expression, or its assignment to `path`.
pub fn snippet(
    names: &Names,
    locals: &[Variable],
    path: Option<&str>,
    expression: &str,
) -> Result<Action, String> {
    let (text, start) = match path {
        Some(path) => (format!("{path} = {expression}"), Start::Statement),
        None => (expression.into(), Start::Expression),
    };
    let tell = |error: &Diagnostic| match &error.help {
        Some(help) => format!("{}; {help}", error.message),
        None => error.message.clone(),
    };
    let source = &Arc::new(Source::embedded("expression", &text));
    let file = syntax::parse(source, start).map_err(|error| tell(&error))?;
    let mut errors = Vec::new();
    let mut checker = Checker::new(names, Report { source, errors: &mut errors }, &[], Inside::Snippet);
    for local in locals {
        checker.add_local(local.clone());
    }
    let action = match syntax::root(&file).child_rule(grammar::RULE_STATEMENT) {
        None => {
            Some(Action::Evaluate(checker.expression(child(syntax::root(&file), grammar::RULE_EXPRESSION)).0))
        }
        Some(node) if StatementLabel::of(node) == Some(StatementLabel::Declaration) => None,
        Some(node) => match checker.statement(node) {
            Statement::Simple(_, action @ (Action::Assign(..) | Action::Store { .. })) => Some(action),
            _ => None,
        },
    };
    match errors.first() {
        Some(error) => Err(tell(error)),
        None => action.ok_or_else(|| "only a variable or an element can be assigned".into()),
    }
}

fn top_level(file: &ParsedFile) -> Node<'_> {
    child(syntax::root(file), grammar::RULE_TOP_LEVEL)
}

struct Report<'a> {
    source: &'a Arc<Source>,
    errors: &'a mut Vec<Diagnostic>,
}

impl Report<'_> {
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.error_with(span, message, || None);
    }

    /// Help is worked out only for the errors that are kept, since it may search every name.
    fn error_with(&mut self, span: Span, message: impl Into<String>, help: impl FnOnce() -> Option<String>) {
        if self.errors.len() < MOST_ERRORS {
            self.errors.push(Diagnostic::error(self.source, span, message).with_help(help()));
        }
    }

    /// The type that a declaration, a parameter or a function starts with.
    fn declared_type(&mut self, declaration: Node) -> Type {
        let token = syntax::first_token(declaration);
        let name = token.text_or_empty();
        let found = Type::named(name).unwrap_or_else(|| {
            self.error_with(token_span(token), format!("there is no type `{name}`"), || {
                let all = "the types are number, string, boolean, list, map and any";
                did_you_mean(name, Type::ALL.map(Type::name)).or(Some(all.into()))
            });
            Type::Any
        });
        if found == Type::Void && declaration.rule_index() != grammar::RULE_FUNCTION {
            self.error(token_span(token), "only a function can be `void`");
            return Type::Any;
        }
        found
    }

    fn declared_twice(&mut self, name: TokenView, first_line: u32) {
        let origin = if first_line == 0 { "as an input".into() } else { format!("on line {first_line}") };
        let message = format!("`{}` is already declared, {origin}", name.text_or_empty());
        self.error(token_span(name), message);
    }
}

#[derive(Clone, Copy)]
enum Inside<'a> {
    /// With how many globals have been declared so far.
    TopLevel(usize),
    Function(&'a Signature),
    Snippet,
}

/// Checks one function.
struct Checker<'a> {
    names: &'a Names,
    report: Report<'a>,
    debugger_comments: &'a [SourcePosition],
    inside: Inside<'a>,
    locals: Vec<Variable>,
    /// The locals in scope, oldest first, and where the innermost block's start among them.
    in_scope: Vec<usize>,
    block_start: usize,
    /// For each name, its indexes in `in_scope`.
    by_name: FxHashMap<String, Vec<usize>>,
    loops: usize,
    nesting: usize,
    too_deep: bool,
}

impl<'a> Checker<'a> {
    fn new(
        names: &'a Names,
        report: Report<'a>,
        debugger_comments: &'a [SourcePosition],
        inside: Inside<'a>,
    ) -> Self {
        let (locals, in_scope, block_start, by_name, loops, nesting, too_deep) = Default::default();
        Self {
            names,
            report,
            debugger_comments,
            inside,
            locals,
            in_scope,
            block_start,
            by_name,
            loops,
            nesting,
            too_deep,
        }
    }

    fn function(mut self, source: SourceId, node: Node, signature: &Signature) -> Function {
        for (parameter, &(_, declared)) in
            node.child_rules(grammar::RULE_PARAMETER).zip(&signature.parameters)
        {
            self.declare_local(syntax::name(parameter), declared);
        }
        let block = child(node, grammar::RULE_BLOCK);
        let body = self.block(block);
        if signature.result != Type::Void && !self.too_deep && statements::can_finish(&body) {
            let end = rule_span(block).end;
            let message =
                format!("`{}` can end without returning {}", signature.name, signature.result.phrase());
            self.report
                .error_with(end - 1..end, message, || Some("add a `return` here, or make it `void`".into()));
        }
        Function {
            name: signature.name.clone(),
            namespace: String::new(),
            source,
            position: syntax::token_position(syntax::name(node)),
            library: signature.library,
            parameters: signature.parameters.len(),
            locals: self.locals,
            body,
        }
    }

    fn in_library(&self) -> bool {
        matches!(self.inside, Inside::Function(signature) if signature.library)
    }

    /// Does the work one level deeper, unless that is past the limit.
    fn deeper<T>(&mut self, node: Node, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.nesting == DEEPEST_NESTING {
            if !std::mem::replace(&mut self.too_deep, true) {
                let message = format!("this is nested too deeply; the limit is {DEEPEST_NESTING} levels");
                self.report.error(token_span(syntax::first_token(node)), message);
            }
            return None;
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        Some(result)
    }

    /// Does the work in a new scope.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer_start = std::mem::replace(&mut self.block_start, self.in_scope.len());
        let result = work(self);
        for local in self.in_scope.drain(self.block_start..) {
            self.by_name.get_mut(&self.locals[local].name).and_then(Vec::pop);
        }
        self.block_start = outer_start;
        result
    }

    fn declare_local(&mut self, name: TokenView, declared: Type) -> usize {
        let earlier = self.by_name.get(name.text_or_empty()).and_then(|indexes| indexes.last());
        if let Some(&index) = earlier.filter(|&&index| index >= self.block_start) {
            self.report.declared_twice(name, self.locals[self.in_scope[index]].line);
        }
        self.add_local(variable(name, declared))
    }

    fn add_local(&mut self, local: Variable) -> usize {
        self.by_name.entry(local.name.clone()).or_default().push(self.in_scope.len());
        self.in_scope.push(self.locals.len());
        self.locals.push(local);
        self.locals.len() - 1
    }

    /// The variable of this name, or else none and an error.
    fn look_up(&mut self, token: TokenView) -> Option<(Slot, Type)> {
        let name = token.text_or_empty();
        let span = token_span(token);
        if let Some(&index) = self.by_name.get(name).and_then(|indexes| indexes.last()) {
            let local = self.in_scope[index];
            return Some((Slot::Local(local), type_of(&self.locals[local])));
        }
        let names = self.names;
        let global = if self.in_library() { None } else { names.global(name) };
        let Some(global) = global else {
            self.report.error_with(span, format!("there is no variable `{name}`"), || {
                if let Some(local) = self.locals.iter().rfind(|local| local.name == name) {
                    return Some(format!(
                        "the `{name}` declared on line {} ended with its block",
                        local.line
                    ));
                }
                let locals = self.in_scope.iter().map(|&local| &self.locals[local]);
                let near = did_you_mean(name, locals.chain(&names.globals).map(|known| known.name.as_str()));
                let is_function = names.callable().any(|function| function == name);
                near.or(is_function.then(|| format!("`{name}` is a function; call it as `{name}(...)`")))
            });
            return None;
        };
        if matches!(self.inside, Inside::TopLevel(declared) if global >= declared) {
            let line = names.globals[global].line;
            self.report.error(span, format!("`{name}` is used before its declaration, on line {line}"));
        }
        Some((Slot::Global(global), type_of(&names.globals[global])))
    }
}

fn variable(name: TokenView, declared: Type) -> Variable {
    Variable {
        name: name.text_or_empty().into(),
        type_name: declared.name().into(),
        line: name.line() as u32,
    }
}

fn type_of(variable: &Variable) -> Type {
    Type::named(&variable.type_name).unwrap_or(Type::Any)
}
