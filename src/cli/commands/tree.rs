use std::io::{BufWriter, Write};
use std::path::PathBuf;

use wavestep_model::text::{harmless, push_quoted};
use wavestep_model::{ParseNode, ParseNodeKind, ParseTree};

use crate::cli::context::Context;
use crate::cli::failure::{Failure, Result, Status, show_diagnostics};
use crate::cli::program::SourceOptions;

/// An outline is indented no further than this, so that its size grows only as the tree does.
const DEEPEST_INDENT: usize = 60;

/// Print a program's parse tree
#[derive(clap::Args)]
pub struct Tree {
    /// The program's file
    file: PathBuf,

    /// How to print it
    #[arg(long, value_enum, default_value_t = TreeFormat::Outline)]
    format: TreeFormat,

    #[command(flatten)]
    source: SourceOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TreeFormat {
    /// One node on each line, with its label and position
    Outline,
    /// ANTLR's own form, with parentheses
    Lisp,
    /// Graphviz
    #[value(alias = "graphviz")]
    Dot,
}

impl Tree {
    pub fn run(self, context: &Context) -> Result {
        let launch = context.reading(&self.file, &self.source);
        let (tree, diagnostics) = match context.language(&launch)?.parse_tree(&launch) {
            Ok(parsed) => parsed,
            Err(error) => return Failure::from(error).or_program_failed(),
        };
        let mut out = BufWriter::new(std::io::stdout().lock());
        match self.format {
            TreeFormat::Outline => outline(&tree, &mut out),
            TreeFormat::Lisp => lisp(&tree, &mut out),
            TreeFormat::Dot => dot(&tree, &mut out),
        }?;
        out.flush()?;
        show_diagnostics(&diagnostics);
        Ok(Status::of(diagnostics.is_empty()))
    }
}

fn quoted(text: &str) -> String {
    let mut out = String::new();
    push_quoted(&mut out, text);
    out
}

fn title(node: &ParseNode) -> String {
    match &node.kind {
        ParseNodeKind::Rule { name, label: Some(label) } => harmless(&format!("{name} #{label}")).into(),
        ParseNodeKind::Rule { name, label: None } => harmless(name).into(),
        ParseNodeKind::Token(text) => quoted(text),
        ParseNodeKind::Error(text) => format!("<error> {}", quoted(text)),
    }
}

fn outline(tree: &ParseTree, out: &mut impl Write) -> std::io::Result<()> {
    tree.nodes.iter().try_for_each(|node| {
        let depth = node.depth as usize;
        let beyond = if depth > DEEPEST_INDENT { format!("[{depth}] ") } else { String::new() };
        writeln!(
            out,
            "{}{beyond}{}  {}:{}",
            "  ".repeat(depth.min(DEEPEST_INDENT)),
            title(node),
            node.line,
            node.column
        )
    })
}

/// As ANTLR writes it, a rule with no children has no parentheses.
fn lisp(tree: &ParseTree, out: &mut impl Write) -> std::io::Result<()> {
    for (place, node) in tree.nodes.iter().enumerate() {
        let next_depth = tree.nodes.get(place + 1).map_or(0, |next| next.depth);
        let text = match &node.kind {
            ParseNodeKind::Rule { name: text, .. } | ParseNodeKind::Token(text) => harmless(text),
            ParseNodeKind::Error(text) => format!("<error:{}>", harmless(text)).into(),
        };
        let space = if place > 0 { " " } else { "" };
        let opening = if next_depth > node.depth { "(" } else { "" };
        write!(out, "{space}{opening}{text}{}", ")".repeat(node.depth.saturating_sub(next_depth) as usize))?;
    }
    writeln!(out)
}

fn dot(tree: &ParseTree, out: &mut impl Write) -> std::io::Result<()> {
    writeln!(out, "digraph tree {{\n  ordering=out;")?;
    let mut ancestors: Vec<usize> = Vec::new();
    for (place, node) in tree.nodes.iter().enumerate() {
        let look = match node.kind {
            ParseNodeKind::Rule { .. } => "shape=ellipse",
            ParseNodeKind::Token(_) => "shape=box",
            ParseNodeKind::Error(_) => "shape=box, color=red, fontcolor=red",
        };
        // Graphviz reads entities and backslashes even in a quoted label.
        let label = title(node).replace('&', "&amp;").replace('\\', "\\\\").replace('"', "\\\"");
        writeln!(out, "  n{place} [label=\"{label}\\n{}:{}\", {look}];", node.line, node.column)?;
        ancestors.truncate(node.depth as usize);
        ancestors.last().map_or(Ok(()), |parent| writeln!(out, "  n{parent} -> n{place};"))?;
        ancestors.push(place);
    }
    writeln!(out, "}}")
}
