//! The parser's own tree, for `wavestep tree`.

use tree_sitter::{Node, Tree};
use wavestep_model::{ParseNode, ParseNodeKind, ParseTree};

/// A rule's label is the name of the field that it fills in its parent.
pub fn outline(parsed: &Tree, text: &str) -> ParseTree {
    let mut nodes = Vec::new();
    let mut cursor = parsed.walk();
    let mut depth = 0;
    let mut offset = 0;
    let mut line = 1;
    let mut column = 1;
    loop {
        let node = cursor.node();
        for character in text.get(offset..node.start_byte()).unwrap_or_default().chars() {
            (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        offset = offset.max(node.start_byte());
        let mut add = |depth, kind| nodes.push(ParseNode { depth, kind, line, column });
        let is_leaf = node.child_count() == 0 || node.is_error();
        if node.is_named() && !node.is_error() {
            let label = cursor.field_name().map(String::from);
            add(depth, ParseNodeKind::Rule { name: node.kind().into(), label });
        }
        if is_leaf && depth > 0 || node.is_error() {
            add(depth + u32::from(node.is_named() && !node.is_error()), leaf(node, text));
        }
        if !is_leaf && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return ParseTree { nodes };
            }
            depth -= 1;
        }
    }
}

fn leaf(node: Node, text: &str) -> ParseNodeKind {
    let own = text.get(node.byte_range()).unwrap_or_default().into();
    if node.is_missing() {
        ParseNodeKind::Error(format!("<missing '{}'>", node.kind()))
    } else if node.is_error() {
        ParseNodeKind::Error(own)
    } else {
        ParseNodeKind::Token(own)
    }
}
