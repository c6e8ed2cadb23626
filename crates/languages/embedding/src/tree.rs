//! A host's own parse tree.

use std::fmt::Display;
use std::sync::Arc;

use wavestep_model::{Diagnostic, ParseNode, ParseNodeKind, Source};

use crate::run::{fault_at, narrow};

/// Later faults are dropped: they are mostly echoes of a parser's recovery.
const MOST_FAULTS: usize = 50;

/// A parse tree, described node by node in the order of the text. Lines and columns count from 1.
///
/// ```
/// # use wavestep::{Language, Tree};
/// /// Describes `x = 1 ?`.
/// fn parse(_source: &str, tree: &mut Tree) {
///     tree.open("statement", Some("Assign"), 1, 1);
///     tree.statement(1, 1);
///     tree.token("x", 1, 1);
///     tree.token("=", 1, 3);
///     tree.token("1", 1, 5);
///     tree.error("?", 1, 7);
///     tree.fault(1, 7, "did not expect `?` here");
///     tree.close();
/// }
/// let language = Language::new("toy", "toy", |_, _| Ok(())).with_parser(parse);
/// ```
pub struct Tree {
    source: Arc<Source>,
    depth: u32,
    pub(crate) nodes: Vec<ParseNode>,
    pub(crate) faults: Vec<Diagnostic>,
    pub(crate) statements: Vec<(u32, u32)>,
}

impl Tree {
    pub(crate) fn new(source: Arc<Source>) -> Self {
        Self { source, depth: 0, nodes: Vec::new(), faults: Vec::new(), statements: Vec::new() }
    }

    fn add(&mut self, kind: ParseNodeKind, line: usize, column: usize) {
        self.nodes.push(ParseNode { depth: self.depth, kind, line: narrow(line), column: narrow(column) });
    }

    /// Starts a node for a grammar rule, with the label of the alternative that matched. The nodes up to
    /// [`Tree::close`] are its children.
    pub fn open(&mut self, rule: &str, label: Option<&str>, line: usize, column: usize) {
        self.add(ParseNodeKind::Rule { name: rule.into(), label: label.map(String::from) }, line, column);
        self.depth += 1;
    }

    /// Ends the node that was opened last.
    pub fn close(&mut self) {
        self.depth = self.depth.saturating_sub(1);
    }

    /// Adds a token.
    pub fn token(&mut self, text: &str, line: usize, column: usize) {
        self.add(ParseNodeKind::Token(text.into()), line, column);
    }

    /// Adds an error node: text that the parser skipped, or had to imagine.
    pub fn error(&mut self, text: &str, line: usize, column: usize) {
        self.add(ParseNodeKind::Error(text.into()), line, column);
    }

    /// Reports a syntax error, which `check` and `tree` show with its line.
    pub fn fault(&mut self, line: usize, column: usize, message: impl Display) {
        if self.faults.len() < MOST_FAULTS {
            self.faults.push(fault_at(&self.source, line, column, message.to_string()));
        }
    }

    /// Says that [`Probe::statement`](crate::Probe::statement) will be called with this place if the program
    /// gets there. Say it of every statement or of none. Coverage then counts the lines that never ran, and a
    /// breakpoint on a comment moves to the next statement.
    pub fn statement(&mut self, line: usize, column: usize) {
        self.statements.push((narrow(line), narrow(column)));
    }
}

opaque_debug!(Tree);
