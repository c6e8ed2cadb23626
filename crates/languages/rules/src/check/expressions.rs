//! Checks operators and works out their types.

use wavestep_antlr::runtime::TokenView;
use wavestep_antlr::{rule_span, token_span};
use wavestep_vm::Operator;
use wavestep_vm::tree::{Expression, Form, Link, Span};

use super::Checker;
use crate::runtime::{SIGNS, cannot_apply};
use crate::syntax::{self, ExpressionLabel as Label, Node, child, grammar};
use crate::types::{CONTAINERS, KEYS, Type, mismatch};

pub type Typed = (Expression, Type);

/// Stands for an expression that has an error.
pub fn placeholder(span: Span) -> Typed {
    (Expression { span, form: Form::Number(0.0) }, Type::Any)
}

impl Checker<'_> {
    /// An expression that must give something.
    pub(super) fn value(&mut self, node: Node) -> Typed {
        let typed = self.expression(node);
        self.not_void(typed)
    }

    pub(super) fn not_void(&mut self, (expression, found): Typed) -> Typed {
        if found == Type::Void {
            self.report.error(expression.span.clone(), "this call gives no value");
            return (expression, Type::Any);
        }
        (expression, found)
    }

    pub(super) fn expression(&mut self, node: Node) -> Typed {
        let checked = self.deeper(node, |this| {
            // A chain of operators leans left, so it is walked with a loop.
            let mut first = node;
            let mut operations = Vec::new();
            while let Some(left) = first.children().next().and_then(|left| left.as_rule())
                && left.rule_index() == grammar::RULE_EXPRESSION
            {
                operations.push(std::mem::replace(&mut first, left));
            }
            let first = this.operand(first);
            operations.into_iter().rev().fold(first, |left, operation| this.operation(left, operation))
        });
        checked.unwrap_or_else(|| placeholder(rule_span(node)))
    }

    fn operand(&mut self, node: Node) -> Typed {
        match Label::of(node) {
            Some(Label::Variable) => self.variable(syntax::name(node)),
            Some(Label::Application) => self.call(child(node, grammar::RULE_CALL)),
            Some(Label::Unary) => self.unary(node),
            Some(Label::Group) => {
                let (inner, found) = self.expression(child(node, grammar::RULE_EXPRESSION));
                (Expression { span: rule_span(node), ..inner }, found)
            }
            label => self.literal(node, label),
        }
    }

    pub(super) fn variable(&mut self, name: TokenView) -> Typed {
        let span = token_span(name);
        match self.look_up(name) {
            Some((slot, declared)) => (Expression { span, form: Form::Variable(slot) }, declared),
            None => placeholder(span),
        }
    }

    fn unary(&mut self, node: Node) -> Typed {
        let span = rule_span(node);
        let value = self.value(child(node, grammar::RULE_EXPRESSION));
        if syntax::own_token(node).text_or_empty() == "!" {
            let test = self.convert(value, Type::Boolean, "the operand of `!`");
            return (Expression { span, form: Form::Not(Box::new(test)) }, Type::Boolean);
        }
        self.require(&value, &[Type::Number], "the operand of `-`");
        let form = match value.0.form {
            Form::Number(number) => Form::Number(-number),
            _ => Form::Unary(Operator::Negate, Box::new(value.0)),
        };
        (Expression { span, form }, Type::Number)
    }

    fn operation(&mut self, left: Typed, node: Node) -> Typed {
        let left = self.not_void(left);
        if let Some(subscript) = node.child_rule(grammar::RULE_SUBSCRIPT) {
            return self.index(left, subscript);
        }
        let right = self.value(syntax::last_child(node, grammar::RULE_EXPRESSION));
        let sign = syntax::own_token(node).text_or_empty();
        let span = left.0.span.start..right.0.span.end;
        match SIGNS.iter().find(|(known, _)| *known == sign) {
            Some(&(_, operator)) => self.binary(left, operator, right, span),
            None => self.logical(left, sign, right, span),
        }
    }

    fn binary(&mut self, left: Typed, operator: Operator, right: Typed, span: Span) -> Typed {
        let result = result_type(operator, left.1, right.1).unwrap_or_else(|| {
            self.report.error(span.clone(), cannot_apply(operator, &left.1.phrase(), &right.1.phrase()));
            Type::Any
        });
        if let (Form::Variable(_), Type::Number, &Form::Number(number)) =
            (&left.0.form, left.1, &right.0.form)
            && matches!(operator, Operator::Add | Operator::Subtract)
        {
            let number = if operator == Operator::Add { number } else { -number };
            return (Expression { span, form: Form::Plus(Box::new(left.0), number) }, result);
        }
        // An instruction can hold a number only as its right operand.
        let commutes = matches!(operator, Operator::Add | Operator::Multiply) && right.1 == Type::Number;
        let (left, right) = if commutes && matches!(left.0.form, Form::Number(_)) {
            (right.0, left.0)
        } else {
            (left.0, right.0)
        };
        (link(left, operator, right, span), result)
    }

    fn logical(&mut self, left: Typed, sign: &str, right: Typed, span: Span) -> Typed {
        let subject = format!("each side of `{sign}`");
        let left = self.convert(left, Type::Boolean, &subject);
        let right = self.convert(right, Type::Boolean, &subject);
        let mut tests = match (left.form, sign) {
            (Form::All(tests), "&&") | (Form::Any(tests), "||") => tests,
            (form, _) => vec![Expression { form, span: left.span }],
        };
        tests.push(right);
        (
            Expression { span, form: if sign == "&&" { Form::All(tests) } else { Form::Any(tests) } },
            Type::Boolean,
        )
    }

    pub(super) fn index(&mut self, container: Typed, subscript: Node) -> Typed {
        let key = self.key(&container, subscript);
        let span = container.0.span.start..rule_span(subscript).end;
        let result = if container.1 == Type::String { Type::String } else { Type::Any };
        (link(container.0, Operator::Index, key, span), result)
    }

    /// What is between the brackets, checked against what is before them.
    pub(super) fn key(&mut self, container: &Typed, subscript: Node) -> Expression {
        self.require(container, CONTAINERS, "what is indexed");
        let key = self.value(child(subscript, grammar::RULE_EXPRESSION));
        match container.1 {
            Type::List | Type::String => self.require(&key, &[Type::Number], "an index"),
            _ => self.require(&key, KEYS, "a key"),
        }
        key.0
    }

    /// For a place that makes its own test during the run.
    pub(super) fn require(&mut self, (expression, found): &Typed, wanted: &[Type], subject: &str) {
        if !found.may_be(wanted) {
            self.report.error(expression.span.clone(), mismatch(subject, wanted, &found.phrase()));
        }
    }

    /// The value, made sure to be of this type.
    pub(super) fn convert(&mut self, value: Typed, wanted: Type, subject: &str) -> Expression {
        self.require(&value, &[wanted], subject);
        match (value, wanted.kind()) {
            ((value, Type::Any), Some(kind)) => Expression {
                span: value.span.clone(),
                form: Form::Expect { value: Box::new(value), kind, subject: subject.into() },
            },
            ((value, _), _) => value,
        }
    }
}

pub fn link(left: Expression, operator: Operator, right: Expression, span: Span) -> Expression {
    let (first, mut links) = match left.form {
        Form::Chain(first, links) => (first, links),
        _ => (Box::new(left), Vec::new()),
    };
    links.push(Link { operator, right, span: span.clone() });
    Expression { span, form: Form::Chain(first, links) }
}

/// None if no values of these types would do.
fn result_type(operator: Operator, left: Type, right: Type) -> Option<Type> {
    let both = |wanted| left.may_be(&[wanted]) && right.may_be(&[wanted]);
    let either = |wanted| left == wanted || right == wanted;
    match operator {
        Operator::Add if either(Type::String) => Some(Type::String),
        Operator::Add if either(Type::Any) => Some(Type::Any),
        Operator::Equal | Operator::NotEqual => left.may_be(&[right]).then_some(Type::Boolean),
        Operator::Less | Operator::AtMost | Operator::Greater | Operator::AtLeast => {
            (both(Type::Number) || both(Type::String)).then_some(Type::Boolean)
        }
        _ => both(Type::Number).then_some(Type::Number),
    }
}
