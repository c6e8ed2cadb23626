//! Copies ANTLR's tree into the model's, which `tree` prints.

use antlr4_runtime::RuleNodeView;
use wavestep_model::{ParseNode, ParseNodeKind, ParseTree};

use crate::{Syntax, line_and_column};

impl Syntax {
    /// The whole tree, with whatever the parser skipped or imagined marked as an error.
    pub fn tree(
        &self,
        rule_names: &[&str],
        label: impl Fn(RuleNodeView<'_>) -> Option<&'static str>,
    ) -> ParseTree {
        let mut nodes: Vec<ParseNode> = Vec::new();
        let mut waiting = vec![(self.file.tree(), 0)];
        while let Some((node, depth)) = waiting.pop() {
            let (kind, token) = if let Some(rule) = node.as_rule() {
                waiting.extend(rule.children().rev().map(|child| (child, depth + 1)));
                let name = rule_names[rule.rule_index()].into();
                (ParseNodeKind::Rule { name, label: label(rule).map(String::from) }, rule.start())
            } else if let Some(error) = node.as_error() {
                (ParseNodeKind::Error(error.text().into()), Some(error.symbol()))
            } else {
                (ParseNodeKind::Token(node.text()), node.as_terminal().map(|token| token.symbol()))
            };
            let (line, column) = token.map_or((1, 1), line_and_column);
            nodes.push(ParseNode { depth, kind, line, column });
        }
        ParseTree { nodes }
    }
}
