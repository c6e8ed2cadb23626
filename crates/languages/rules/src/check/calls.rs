//! Finds the function that a call means, and checks its arguments.

use wavestep_antlr::{rule_span, token_span};
use wavestep_model::text::did_you_mean;
use wavestep_vm::tree::{Expression, Form, Span};

use super::Checker;
use super::expressions::{Typed, link, placeholder};
use super::names::Signature;
use crate::runtime::Native;
use crate::syntax::{self, Node, grammar};
use crate::types::{Type, either};

impl Checker<'_> {
    pub(super) fn call(&mut self, node: Node) -> Typed {
        let token = syntax::name(node);
        let span = rule_span(node);
        let names = self.names;
        let name = token.text_or_empty();
        let arguments: Vec<Typed> =
            node.child_rules(grammar::RULE_EXPRESSION).map(|argument| self.value(argument)).collect();
        if !self.in_library()
            && let Some(id) = names.hosted(name)
        {
            let arguments = arguments.into_iter().map(|(argument, _)| argument).collect();
            return (Expression { span, form: Form::Native(id, arguments) }, Type::Any);
        }
        match (names.functions(name, self.in_library()), Native::named(name)) {
            ([], None) => {
                let message = format!("there is no function `{name}`");
                self.report.error_with(token_span(token), message, || did_you_mean(name, names.callable()));
                placeholder(span)
            }
            ([], Some(native)) => self.call_native(native, arguments, span),
            (candidates, _) => self.call_function(candidates, arguments, span),
        }
    }

    fn call_function(&mut self, candidates: &[Signature], arguments: Vec<Typed>, span: Span) -> Typed {
        let mut counted = candidates.iter().filter(|candidate| candidate.parameters.len() == arguments.len());
        let fits = |candidate: &&Signature| {
            candidate
                .parameters
                .iter()
                .zip(&arguments)
                .all(|((_, wanted), (_, found))| found.may_be(&[*wanted]))
        };
        let Some(function) = counted.clone().find(fits).or_else(|| counted.next()) else {
            let counts = candidates.iter().map(|candidate| candidate.parameters.len());
            return self.miscounted(&candidates[0].name, counts, arguments.len(), span);
        };
        let arguments =
            arguments.into_iter().zip(&function.parameters).map(|(argument, (parameter, wanted))| {
                self.convert(argument, *wanted, &format!("`{parameter}` of `{}`", function.name))
            });
        (Expression { span, form: Form::Call(function.id, arguments.collect()) }, function.result)
    }

    fn call_native(&mut self, native: Native, arguments: Vec<Typed>, span: Span) -> Typed {
        if let Some(counts) = native.counts().filter(|counts| !counts.contains(&arguments.len())) {
            return self.miscounted(native.name(), counts, arguments.len(), span);
        }
        for (index, (argument, wanted)) in arguments.iter().zip(native.parameters()).enumerate() {
            self.require(argument, wanted, &native.subject(index));
        }
        if let (Native::Remove, [(_, Type::List), index]) = (native, arguments.as_slice()) {
            self.require(index, &[Type::Number], "an index");
        }
        let mut arguments: Vec<Expression> = arguments.into_iter().map(|(argument, _)| argument).collect();
        let form = match (native.operator(), arguments.len()) {
            (Some(operator), 1) => Form::Unary(operator, Box::new(arguments.remove(0))),
            (Some(operator), _) => {
                link(arguments.remove(0), operator, arguments.remove(0), span.clone()).form
            }
            // The prompt is a call of its own, since the wait for a line may be tried many times.
            (None, 1) if native == Native::Input => {
                let prompt =
                    Expression { span: span.clone(), form: Form::Native(Native::Prompt.id(), arguments) };
                Form::Native(native.id(), vec![prompt])
            }
            _ => Form::Native(native.id(), arguments),
        };
        (Expression { span, form }, native.result())
    }

    fn miscounted(
        &mut self,
        name: &str,
        counts: impl Iterator<Item = usize>,
        given: usize,
        span: Span,
    ) -> Typed {
        let mut counts: Vec<usize> = counts.collect();
        counts.sort_unstable();
        counts.dedup();
        let noun = if counts == [1] { "argument" } else { "arguments" };
        let counts = either(counts.iter().map(usize::to_string).collect());
        self.report.error(span.clone(), format!("`{name}` takes {counts} {noun}, but is given {given}"));
        placeholder(span)
    }
}
