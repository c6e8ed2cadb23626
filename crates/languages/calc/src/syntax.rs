//! Parses a program, and hands its tree to wavestep.

use std::sync::{Arc, OnceLock};

use antlr4_runtime::{
    CommonTokenStream, ErrorListener, InputStream, Node, ParsedFile, Parser, Recognizer, RuleNodeView,
    SyntaxErrorEvent, TOKEN_EOF, Token, TokenView,
};
use wavestep::Tree;

use crate::generated::calc_lexer::CalcLexer;
use crate::generated::calc_parser::{self as grammar, CalcParser};

/// It bounds the visitor's recursion. Each operator in a chain such as `a + b + c` adds a level.
const DEEPEST_TREE: usize = 10_000;

#[derive(Clone)]
pub struct SyntaxError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// Those after the first are mostly echoes of the parser's recovery.
struct FirstError(Arc<OnceLock<SyntaxError>>);

impl<R: Recognizer + ?Sized> ErrorListener<R> for FirstError {
    fn syntax_error(&mut self, _: &R, event: &SyntaxErrorEvent<'_>) {
        let found = event.offending.filter(|token| token.token_type() != TOKEN_EOF);
        let message = match found.as_ref().map(|token| token.text_or_empty()) {
            _ if event.message.starts_with("rule nesting depth") => {
                "this is nested too deeply, or is too long a chain".into()
            }
            None | Some("\n") => "the line ends too soon".into(),
            Some(text) => format!("did not expect `{text}` here"),
        };
        let _ = self.0.set(SyntaxError { line: event.line, column: event.column + 1, message });
    }
}

/// The tree, as far as the parser could recover, and the first error. There is always one or the other.
pub fn parse(source: &str) -> (Option<ParsedFile>, Option<SyntaxError>) {
    let mut parser = CalcParser::new(CommonTokenStream::new(CalcLexer::new(InputStream::new(source))));
    let first = Arc::new(OnceLock::new());
    parser.remove_error_listeners();
    parser.add_error_listener(FirstError(Arc::clone(&first)));
    parser.set_max_rule_depth(Some(DEEPEST_TREE));
    let root = parser.program().inspect_err(|fatal| {
        let _ = first.set(SyntaxError { line: 1, column: 1, message: fatal.to_string() });
    });
    (root.ok().map(|root| parser.into_parsed_file(root)), first.get().cloned())
}

/// ANTLR counts columns from 0, and wavestep from 1.
pub fn place(token: TokenView) -> (usize, usize) {
    (token.line(), token.column() + 1)
}

pub fn start(rule: RuleNodeView) -> (usize, usize) {
    rule.start().map_or((1, 1), place)
}

pub fn describe(source: &str, tree: &mut Tree) {
    let (file, error) = parse(source);
    if let Some(file) = file {
        describe_node(file.tree(), tree);
    }
    if let Some(error) = error {
        tree.fault(error.line, error.column, error.message);
    }
}

fn describe_node(node: Node, tree: &mut Tree) {
    if let Some(rule) = node.as_rule() {
        let (line, column) = start(rule);
        if rule.rule_index() == grammar::RULE_STATEMENT {
            tree.statement(line, column);
        }
        tree.open(grammar::rule_names()[rule.rule_index()], label(rule), line, column);
        rule.children().for_each(|child| describe_node(child, tree));
        tree.close();
    } else if let Some(error) = node.as_error() {
        let (line, column) = place(error.symbol());
        tree.error(error.text(), line, column);
    } else if let Some(token) = node.as_terminal() {
        let (line, column) = place(token.symbol());
        tree.token(&node.text(), line, column);
    }
}

fn label(rule: RuleNodeView) -> Option<&'static str> {
    let labels = [
        ("Assign", rule.downcast_ref::<grammar::AssignLabelContext>().is_some()),
        ("Print", rule.downcast_ref::<grammar::PrintLabelContext>().is_some()),
        ("Negate", rule.downcast_ref::<grammar::NegateLabelContext>().is_some()),
        ("Product", rule.downcast_ref::<grammar::ProductLabelContext>().is_some()),
        ("Sum", rule.downcast_ref::<grammar::SumLabelContext>().is_some()),
        ("Group", rule.downcast_ref::<grammar::GroupLabelContext>().is_some()),
        ("Number", rule.downcast_ref::<grammar::NumberLabelContext>().is_some()),
        ("Variable", rule.downcast_ref::<grammar::VariableLabelContext>().is_some()),
    ];
    labels.into_iter().find_map(|(label, matches)| matches.then_some(label))
}
