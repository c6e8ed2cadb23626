//! Rewords ANTLR's syntax errors for people who have never heard of it.

use std::sync::{Arc, OnceLock};

use antlr4_runtime::{ErrorListener, Recognizer, SyntaxErrorEvent, TOKEN_EOF, Token};
use wavestep_model::{Diagnostic, Source};

/// A longer list of what could come next is no help.
const MOST_CHOICES: usize = 4;
const LONGEST_QUOTE: usize = 30;

/// How the runtime's message starts when the limit on depth is passed. It has no other sign of that.
const TOO_DEEP: &str = "rule nesting depth";

#[derive(Clone)]
pub struct SyntaxError {
    pub diagnostic: Diagnostic,
    /// The tokens that could have come instead, if they are few. Each is as in the grammar: `'{'`, `NAME`.
    pub expected: Vec<String>,
}

pub struct FirstError {
    pub source: Arc<Source>,
    pub first: Arc<OnceLock<SyntaxError>>,
}

impl<R: Recognizer + ?Sized> ErrorListener<R> for FirstError {
    fn syntax_error(&mut self, _: &R, event: &SyntaxErrorEvent<'_>) {
        self.first.get_or_init(|| diagnose(&self.source, event));
    }
}

fn diagnose(source: &Arc<Source>, event: &SyntaxErrorEvent<'_>) -> SyntaxError {
    let end = source.text().trim_end().len();
    let token = event.offending.filter(|token| token.token_type() != TOKEN_EOF);
    let span = token.map_or(end..end, crate::token_span);
    if event.message.starts_with(TOO_DEEP) {
        let diagnostic = Diagnostic::error(source, span, "this is nested too deeply, or is too long a chain")
            .with_help("split it, and give the parts names".to_owned());
        return SyntaxError { diagnostic, expected: Vec::new() };
    }
    let found = token.map_or("the end of the text".into(), |token| quote(token.text_or_empty()));
    let expected = expected(event.message).unwrap_or_default();
    let message = if expected.is_empty() {
        format!("did not expect {found} here")
    } else {
        let choices: Vec<String> = expected.iter().map(|name| describe_token(name)).collect();
        format!("expected {}, but found {found}", choices.join(" or "))
    };
    SyntaxError { diagnostic: Diagnostic::error(source, span, message), expected }
}

fn quote(text: &str) -> String {
    let shown: String = text.chars().take(LONGEST_QUOTE).collect();
    format!("`{shown}{}`", if shown.len() < text.len() { "..." } else { "" })
}

/// The tokens that one of ANTLR's messages asks for: `missing ')' at 'x'`, `... expecting {',', NAME}`.
fn expected(message: &str) -> Option<Vec<String>> {
    let set = match message.strip_prefix("missing ") {
        Some(rest) => rest.split_once(" at ")?.0,
        None => message.rsplit_once(" expecting ")?.1,
    };
    let set = set.strip_prefix('{').and_then(|set| set.strip_suffix('}')).unwrap_or(set);
    let choices: Vec<String> = set.split(", ").map(String::from).collect();
    (choices.len() <= MOST_CHOICES).then_some(choices)
}

fn describe_token(name: &str) -> String {
    match name.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')) {
        Some(literal) => format!("`{literal}`"),
        None if name == "<EOF>" => "nothing more".into(),
        None => format!("a {}", name.to_lowercase().replace('_', " ")),
    }
}
