//! A fault in a program, with its place, drawn the same way for every language.

use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::Source;
use crate::text::harmless;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub source: Arc<Source>,
    /// Bytes of the source's text.
    pub span: Range<usize>,
    pub help: Option<String>,
    /// Further lines, such as a call stack.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Diagnostic {
    pub fn error(source: &Arc<Source>, span: Range<usize>, message: impl Into<String>) -> Self {
        let source = Arc::clone(source);
        Self {
            severity: Severity::Error,
            message: message.into(),
            source,
            span,
            help: None,
            notes: Vec::new(),
        }
    }

    pub fn with_help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// The message, the quoted line and a pointer to the place. A source with no text has no place to show.
    pub fn render(&self, colour: bool) -> String {
        let text = self.source.text();
        let span = text.floor_char_boundary(self.span.start)..text.ceil_char_boundary(self.span.end);
        // The renderer replaces C0 controls itself; a C1 control is swapped for a sign of the same length.
        let text = text.replace(|c| ('\u{80}'..='\u{9f}').contains(&c), "¿");
        let snippet = Snippet::source(&text)
            .path(harmless(&self.source.name))
            .annotation(AnnotationKind::Primary.span(span.start..span.end.max(span.start)));
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let help = self.help.iter().map(|help| Level::HELP.message(harmless(help)));
        let notes = self.notes.iter().map(|note| Level::NOTE.no_name().message(harmless(note)));
        let report = level
            .primary_title(harmless(&self.message))
            .elements(self.source.text.as_ref().map(|_| snippet))
            .elements(help.chain(notes));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[report])
    }
}
