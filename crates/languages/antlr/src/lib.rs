//! What every ANTLR4 language needs around its generated parser: syntax errors as diagnostics, a limit
//! on depth, and a parse tree with labels.
//!
//! A grammar should end with a lexer rule that matches any character, so that the parser meets every fault.

mod errors;
mod tree;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use antlr4_runtime as runtime;
use runtime::{AntlrError, NodeId, ParsedFile, Parser, RuleNodeView, Token, TokenView};
use wavestep_model::{Diagnostic, Source};

use crate::errors::FirstError;
pub use crate::errors::SyntaxError;

/// The deepest parse tree. Each operator in a chain such as `a + b + c` adds a level.
pub const DEEPEST_TREE: usize = 10_000;

/// A source as the parser understood it.
pub struct Syntax {
    pub file: ParsedFile,
    /// The first syntax error. Those after it are mostly echoes of the parser's recovery.
    pub error: Option<SyntaxError>,
}

/// Runs one rule of a generated parser. The result is an error only if there is no tree at all.
pub fn parse<P: Parser>(
    source: &Arc<Source>,
    mut parser: P,
    rule: impl FnOnce(&mut P) -> Result<NodeId, AntlrError>,
    into_file: impl FnOnce(P, NodeId) -> ParsedFile,
) -> Result<Syntax, Box<Diagnostic>> {
    let first = Arc::new(OnceLock::new());
    parser.remove_error_listeners();
    parser.add_error_listener(FirstError { source: Arc::clone(source), first: Arc::clone(&first) });
    parser.set_max_rule_depth(Some(DEEPEST_TREE));
    let root = rule(&mut parser);
    let error = first.get().cloned();
    match root {
        Ok(root) => Ok(Syntax { file: into_file(parser, root), error }),
        Err(fatal) => Err(Box::new(match error {
            Some(error) => error.diagnostic,
            None => Diagnostic::error(source, 0..0, fatal.to_string()),
        })),
    }
}

/// The bytes that a token covers.
pub fn token_span(token: TokenView<'_>) -> Range<usize> {
    token.byte_span().unwrap_or_default()
}

/// The bytes that a rule covers.
pub fn rule_span(node: RuleNodeView<'_>) -> Range<usize> {
    let start = node.start().map_or(0, |token| token_span(token).start);
    start..node.stop().map_or(start, |token| token_span(token).end.max(start))
}

/// A token's line and column, both counting from 1.
pub fn line_and_column(token: TokenView<'_>) -> (u32, u32) {
    (token.line() as u32, token.column() as u32 + 1)
}

/// Declares an enum of a grammar's labelled alternatives, each beside its generated context type.
#[macro_export]
macro_rules! labels {
    ($visibility:vis enum $name:ident { $($label:ident = $context:ty),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name {
            $($label),*
        }

        impl $name {
            $visibility fn of(node: $crate::runtime::RuleNodeView<'_>) -> Option<Self> {
                $(if node.downcast_ref::<$context>().is_some() {
                    return Some(Self::$label);
                })*
                None
            }

            $visibility fn name(self) -> &'static str {
                match self {
                    $(Self::$label => stringify!($label)),*
                }
            }
        }
    };
}
