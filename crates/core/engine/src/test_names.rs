//! Finds a test by the name that a user gives it.

use wavestep_model::text::suggesting;
use wavestep_trace::Span;

use crate::error::{Result, refuse};

/// The span that a user means by a test's name, with or without its package. Of several runs of one
/// test, it is the first that failed.
pub fn span_named<'a>(spans: &'a [Span], test: &str) -> Result<&'a Span> {
    // Maven names a test `FooTest#bar`.
    let wanted = test.to_lowercase().replace('#', ".");
    let qualifies = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '$']))
    };
    let is_it = |span: &&Span| {
        let name = span.name.split(['(', '[']).next().unwrap_or_default().to_lowercase();
        span.name == test || qualifies(&name, &wanted) || (name.contains('.') && qualifies(&wanted, &name))
    };
    // A name that is given in full picks its own span, unless that passed and a later run of it failed.
    let is_same_case = |span: &Span| span.name.split(['(', '[']).next() == Some(test) || span.name == test;
    let found = spans
        .iter()
        .filter(is_it)
        .min_by_key(|span| (!is_same_case(span), !span.has_failed(), span.name != test));
    let known = spans.iter().map(|span| span.name.as_str());
    found.map_or_else(
        || refuse(suggesting(format!("the recording has no test named {test}"), test, known)),
        Ok,
    )
}

#[cfg(test)]
mod tests {
    use wavestep_model::{Moment, Step, ThreadId};

    use super::*;

    #[test]
    fn a_test_is_found_however_it_is_qualified() {
        let span = |name: &str| Span {
            name: name.into(),
            start: Moment(0),
            focus: Moment(0),
            steps: Step(0)..Step(0),
            outcome: None,
            thread: ThreadId(0),
            mismatch: None,
        };
        let spans = [span("CartTest.adds[1]"), span("Test.adds"), span("Outer$Cart.sum"), span("Cart.sum")];
        let find = |test| span_named(&spans, test).ok().map(|span| span.name.as_str());
        for test in ["adds", "CartTest.adds", "shop.CartTest.adds", "CartTest#adds"] {
            assert_eq!(find(test), Some("CartTest.adds[1]"), "{test}");
        }
        assert_eq!(find("Cart.sum"), Some("Cart.sum"));
        assert_eq!(find("OtherTest.adds"), None);
    }
}
