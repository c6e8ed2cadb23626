//! A parse tree, free of any parser's types.

/// The nodes in the order a reader meets them. It is flat, so that a deep tree needs no deep recursion.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParseTree {
    pub nodes: Vec<ParseNode>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParseNode {
    /// 0 for the root, and one more than its parent's for the rest.
    pub depth: u32,
    pub kind: ParseNodeKind,
    /// Where it starts, counting from 1.
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParseNodeKind {
    /// A grammar rule, and the label of the alternative that matched.
    Rule {
        name: String,
        label: Option<String>,
    },
    Token(String),
    /// Text that the parser skipped or had to imagine.
    Error(String),
}
