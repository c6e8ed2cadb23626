//! Parses source with the generated parser, and explains the slips that people often make.

use std::sync::Arc;

use wavestep_antlr::runtime::{CommonTokenStream, InputStream, ParsedFile, RuleNodeView, Token, TokenView};
use wavestep_antlr::{Syntax, labels, line_and_column, rule_span, token_span};
use wavestep_model::{Diagnostic, ParseTree, Source};
use wavestep_vm::tree::SourcePosition;

use crate::generated::rules_lexer::RulesLexer;
pub use crate::generated::rules_parser as grammar;
use crate::generated::rules_parser::RulesParser;

pub type Node<'a> = RuleNodeView<'a>;

labels! {
    pub enum StatementLabel {
        Declaration = grammar::DeclarationLabelContext,
        Assignment = grammar::AssignmentLabelContext,
        Invocation = grammar::InvocationLabelContext,
        Choice = grammar::ChoiceLabelContext,
        WhileLoop = grammar::WhileLoopLabelContext,
        ForLoop = grammar::ForLoopLabelContext,
        Break = grammar::BreakLabelContext,
        Continue = grammar::ContinueLabelContext,
        Nested = grammar::NestedLabelContext,
    }
}

labels! {
    pub enum ExpressionLabel {
        Variable = grammar::VariableLabelContext,
        NumberLiteral = grammar::NumberLiteralLabelContext,
        Index = grammar::IndexLabelContext,
        Unary = grammar::UnaryLabelContext,
        Product = grammar::ProductLabelContext,
        Sum = grammar::SumLabelContext,
        Comparison = grammar::ComparisonLabelContext,
        Equality = grammar::EqualityLabelContext,
        Conjunction = grammar::ConjunctionLabelContext,
        Disjunction = grammar::DisjunctionLabelContext,
        Application = grammar::ApplicationLabelContext,
        StringLiteral = grammar::StringLiteralLabelContext,
        BooleanLiteral = grammar::BooleanLiteralLabelContext,
        ListLiteral = grammar::ListLiteralLabelContext,
        MapLiteral = grammar::MapLiteralLabelContext,
        Group = grammar::GroupLabelContext,
    }
}

#[derive(Clone, Copy)]
pub enum Start {
    Program,
    Expression,
    Statement,
}

/// A tree with no errors, so that every child that the grammar requires is there.
pub fn parse(source: &Arc<Source>, start: Start) -> Result<ParsedFile, Box<Diagnostic>> {
    let Syntax { file, error } = recover(source, start)?;
    error.map_or(Ok(file), |error| Err(Box::new(error.diagnostic)))
}

pub fn tree(source: &Arc<Source>) -> Result<(ParseTree, Vec<Diagnostic>), Box<Diagnostic>> {
    let syntax = recover(source, Start::Program)?;
    let label = |node: Node| {
        StatementLabel::of(node)
            .map(StatementLabel::name)
            .or(ExpressionLabel::of(node).map(ExpressionLabel::name))
    };
    Ok((
        syntax.tree(grammar::rule_names(), label),
        syntax.error.into_iter().map(|error| error.diagnostic).collect(),
    ))
}

fn recover(source: &Arc<Source>, start: Start) -> Result<Syntax, Box<Diagnostic>> {
    let parser = RulesParser::new(CommonTokenStream::new(RulesLexer::new(InputStream::new(source.text()))));
    let rule = match start {
        Start::Program => RulesParser::program,
        Start::Expression => RulesParser::lone_expression,
        Start::Statement => RulesParser::lone_statement,
    };
    let mut syntax = wavestep_antlr::parse(source, parser, rule, RulesParser::into_parsed_file)?;
    if let Some(error) = &mut syntax.error {
        explain(&mut error.diagnostic, &error.expected, &syntax.file);
    }
    Ok(syntax)
}

/// Says what is really wrong, where the tokens around the error make that plain.
fn explain(error: &mut Diagnostic, expected: &[String], file: &ParsedFile) {
    let tokens: Vec<TokenView> =
        file.tokens().iter().filter(|token| token.token_type() != grammar::LINE_COMMENT).collect();
    let at = tokens.partition_point(|&token| token_span(token).start < error.span.start);
    let near = |offset: isize| at.checked_add_signed(offset).and_then(|index| tokens.get(index));
    let text = |offset| near(offset).map_or("", TokenView::text_or_empty);
    let kind = |offset| near(offset).map_or(grammar::EOF, Token::token_type);
    let is_type = |offset| crate::types::Type::named(text(offset)).is_some();
    let before = (1..=2).filter(|&back| back == 1 || text(-1) == ";").filter_map(|back| near(-back));
    let ends: Vec<usize> = before.map(|&token| token_span(token).end).collect();
    let mut results = file.tree().descendants().filter_map(|node| node.as_rule());
    let follows_return =
        results.any(|node| node.rule_index() == grammar::RULE_RESULT && ends.contains(&rule_span(node).end));

    let help = match (text(-1), text(0), text(1)) {
        _ if kind(0) == grammar::OPEN_STRING => {
            error.message = "this string has no closing quote".into();
            "a string ends on the line where it starts; write `\\n` for a line break"
        }
        _ if kind(0) == grammar::OPEN_COMMENT => {
            error.message = "this comment is never closed".into();
            error.span.end = error.span.start + 2;
            "end it with `*/`"
        }
        (_, "'" | "“" | "”" | "‘", _) => "a string goes in plain double quotes",
        (_, "+" | "-" | "*" | "/" | "%", "=") | (_, "+", "+") | (_, "-", "-") => {
            "write it out, as in `x = x + 1`"
        }
        (_, ".", _) => "there are no methods or fields; write `len(items)` or `entries[\"key\"]`",
        (_, "&" | "and", _) => "`&&` means and",
        (_, "|" | "or", _) => "`||` means or",
        (_, "#", _) => "a comment starts with `//`",
        (_, "return", _) if !follows_return => "`return` goes last in a block of a function",
        (_, found, _)
            if follows_return
                && kind(0) != grammar::EOF
                && kind(0) != grammar::STRAY
                && !"=)],:".contains(found) =>
        {
            "`return` must be last in its block"
        }
        (_, "(", _) if is_type(-2) && kind(-1) == grammar::NAME => {
            "a function is defined at the top level, outside every block"
        }
        _ if is_type(-2) && kind(-1) == grammar::NAME => {
            "a variable needs a first value, as in `number count = 0`"
        }
        (_, "=", _) => "`==` compares; `=` only assigns, to a variable or an element",
        (")" | "else", _, _) if expected.iter().any(|token| token == "'{'") => {
            "a body goes in braces, even if it is one statement"
        }
        _ => return,
    };
    error.help.get_or_insert(help.into());
}

/// The `// #debugger` comments, in order.
pub fn debugger_comments(file: &ParsedFile) -> Vec<SourcePosition> {
    let asks = |token: &TokenView| token.text_or_empty()[2..].split_whitespace().next() == Some("#debugger");
    let comments = file.tokens().iter().filter(|token| token.token_type() == grammar::LINE_COMMENT);
    comments.filter(asks).map(token_position).collect()
}

pub fn token_position(token: TokenView) -> SourcePosition {
    let (line, column) = line_and_column(token);
    SourcePosition { span: token_span(token), line, column }
}

pub fn position(node: Node) -> SourcePosition {
    SourcePosition { span: rule_span(node), ..token_position(first_token(node)) }
}

const REQUIRED: &str = "a tree with no errors has what the grammar requires";

pub fn root(file: &ParsedFile) -> Node<'_> {
    file.tree().as_rule().expect(REQUIRED)
}

pub fn child(node: Node<'_>, rule: usize) -> Node<'_> {
    node.child_rule(rule).expect(REQUIRED)
}

pub fn last_child(node: Node<'_>, rule: usize) -> Node<'_> {
    node.child_rules(rule).next_back().expect(REQUIRED)
}

pub fn first_token(node: Node<'_>) -> TokenView<'_> {
    node.start().expect(REQUIRED)
}

/// The first token that is the node's own child, such as its operator.
pub fn own_token(node: Node<'_>) -> TokenView<'_> {
    node.terminal_children().next().expect(REQUIRED).symbol()
}

pub fn name(node: Node<'_>) -> TokenView<'_> {
    node.child_token(grammar::NAME).expect(REQUIRED).symbol()
}
