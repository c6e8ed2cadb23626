//! Checks statements and blocks, and whether control can reach a block's end.

use wavestep_antlr::{rule_span, token_span};
use wavestep_vm::tree::{Action, Block, Branch, Expression, Form, Slot, SourcePosition, Span, Statement};

use super::expressions::{Typed, placeholder};
use super::{Checker, Inside, type_of};
use crate::runtime::Native;
use crate::syntax::{self, Node, StatementLabel, child, grammar};
use crate::types::{CONTAINERS, Type};

impl Checker<'_> {
    pub(super) fn block(&mut self, node: Node) -> Block {
        self.deeper(node, |this| this.scoped(|this| this.statements(node, rule_span(node))))
            .unwrap_or_default()
    }

    /// The statements of a program or a block, with a stop for each `// #debugger` between them.
    pub(super) fn statements(&mut self, parent: Node, extent: Span) -> Block {
        let mut block = Block::new();
        let mut done = extent.start;
        for node in parent.children().filter_map(|node| node.as_rule()) {
            let span = rule_span(node);
            block.extend(self.stops_within(done..span.start));
            done = span.end;
            match node.rule_index() {
                grammar::RULE_STATEMENT => block.push(self.statement(node)),
                grammar::RULE_RESULT => {
                    // Nothing after the `return` would be reached.
                    block.extend(self.stops_within(std::mem::replace(&mut done, extent.end)..extent.end));
                    block.push(Statement::Simple(syntax::position(node), self.result(node)));
                }
                _ => {}
            }
        }
        block.extend(self.stops_within(done..extent.end));
        block
    }

    fn stops_within(&self, span: Span) -> impl Iterator<Item = Statement> {
        let before = |end| self.debugger_comments.partition_point(|comment| comment.span.start < end);
        let comments = &self.debugger_comments[before(span.start)..before(span.end)];
        comments.iter().map(|position| Statement::Simple(position.clone(), Action::Debugger))
    }

    pub(super) fn statement(&mut self, node: Node) -> Statement {
        let position = syntax::position(node);
        let action = match StatementLabel::of(node) {
            Some(StatementLabel::Declaration) => self.declaration(node),
            Some(StatementLabel::Assignment | StatementLabel::Invocation) => self.effect(node),
            Some(StatementLabel::Break) => self.in_loop(node, Action::Break),
            Some(StatementLabel::Continue) => self.in_loop(node, Action::Continue),
            Some(StatementLabel::Choice) => return self.choice(node),
            Some(StatementLabel::WhileLoop) => {
                return Statement::While(
                    self.looping(|this| this.branch(position, child(node, grammar::RULE_BRANCH))),
                );
            }
            Some(StatementLabel::ForLoop) => return self.for_loop(position, node),
            Some(StatementLabel::Nested) | None => {
                return Statement::Block(self.block(child(node, grammar::RULE_BLOCK)));
            }
        };
        Statement::Simple(position, action)
    }

    fn declaration(&mut self, node: Node) -> Action {
        let name = syntax::name(node);
        let global = match self.inside {
            Inside::TopLevel(declared) if self.nesting == 0 => Some(declared),
            _ => None,
        };
        let declared = match global {
            Some(global) => type_of(&self.names.globals[global]),
            None => self.report.declared_type(node),
        };
        let value = self.value_for(node, declared, &format!("`{}`", name.text_or_empty()));
        let Some(global) = global else {
            return Action::Declare(Slot::Local(self.declare_local(name, declared)), value);
        };
        self.inside = Inside::TopLevel(global + 1);
        Action::Declare(Slot::Global(global), value)
    }

    /// The node's expression, for a place of this type.
    fn value_for(&mut self, node: Node, wanted: Type, subject: &str) -> Expression {
        let value = self.value(child(node, grammar::RULE_EXPRESSION));
        self.convert(value, wanted, subject)
    }

    /// A call, or an assignment to a variable or an element.
    fn effect(&mut self, node: Node) -> Action {
        let mut subscripts: Vec<Node> = node.child_rules(grammar::RULE_SUBSCRIPT).collect();
        let call = node.child_rule(grammar::RULE_CALL);
        let Some(last) = subscripts.pop() else {
            return match call.map(|call| self.call(call).0) {
                Some(Expression { form: Form::Native(id, _), .. }) if id == Native::Debugger.id() => {
                    Action::Debugger
                }
                Some(call) => Action::Evaluate(call),
                None => self.assignment(node),
            };
        };
        let first = match call {
            Some(call) => {
                let result = self.call(call);
                self.not_void(result)
            }
            None => self.variable(syntax::name(node)),
        };
        let container =
            subscripts.into_iter().fold(first, |container, subscript| self.index(container, subscript));
        let span = container.0.span.start..rule_span(last).end;
        if container.1 == Type::String {
            let help = || Some("build a new one with `+`".into());
            self.report.error_with(span.clone(), "a string cannot be changed", help);
        }
        let key = self.key(&container, last);
        let (value, _) = self.value(child(node, grammar::RULE_EXPRESSION));
        Action::Store { container: container.0, key, value, span }
    }

    fn assignment(&mut self, node: Node) -> Action {
        let name = syntax::name(node);
        let target = self.look_up(name);
        let wanted = target.map_or(Type::Any, |(_, declared)| declared);
        let value = self.value_for(node, wanted, &format!("`{}`", name.text_or_empty()));
        match target {
            Some((slot, _)) => Action::Assign(slot, value),
            None => Action::Evaluate(value),
        }
    }

    fn choice(&mut self, node: Node) -> Statement {
        let mut branches = Vec::new();
        let mut keyword = syntax::first_token(node);
        for part in node.children() {
            if let Some(token) = part.as_terminal() {
                keyword = token.symbol();
            } else if let Some(branch) =
                part.as_rule().filter(|rule| rule.rule_index() == grammar::RULE_BRANCH)
            {
                branches.push(self.branch(syntax::token_position(keyword), branch));
            }
        }
        let otherwise = node.child_rule(grammar::RULE_BLOCK).map(|block| self.block(block));
        Statement::Choice(branches, otherwise.unwrap_or_default())
    }

    fn branch(&mut self, position: SourcePosition, node: Node) -> Branch {
        let condition = self.value_for(node, Type::Boolean, "a condition");
        Branch { position, condition, body: self.block(child(node, grammar::RULE_BLOCK)) }
    }

    fn for_loop(&mut self, position: SourcePosition, node: Node) -> Statement {
        let items: Typed = self.value(child(node, grammar::RULE_EXPRESSION));
        self.require(&items, CONTAINERS, "what `for` goes through");
        let item_type = if items.1 == Type::String { Type::String } else { Type::Any };
        self.scoped(|this| {
            let local = this.declare_local(syntax::name(node), item_type);
            let body = this.looping(|this| this.block(child(node, grammar::RULE_BLOCK)));
            Statement::ForEach { position, local, items: items.0, body }
        })
    }

    fn looping<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.loops += 1;
        let result = work(self);
        self.loops -= 1;
        result
    }

    fn in_loop(&mut self, node: Node, action: Action) -> Action {
        if self.loops == 0 {
            self.report.error(rule_span(node), format!("`{}` is outside any loop", node.text()));
        }
        action
    }

    fn result(&mut self, node: Node) -> Action {
        let keyword = token_span(syntax::first_token(node));
        let Inside::Function(function) = self.inside else {
            self.report.error(keyword.clone(), "`return` is outside any function");
            return Action::Evaluate(placeholder(keyword).0);
        };
        let name = &function.name;
        let wanted = function.result;
        match (node.child_rule(grammar::RULE_EXPRESSION), wanted) {
            (None, Type::Void) => {}
            (Some(value), Type::Void) => {
                let help =
                    || Some("a `return` is last in its block, so all that follows it is its value".into());
                self.report.error_with(
                    rule_span(value),
                    format!("`{name}` is `void`, so it returns no value"),
                    help,
                );
            }
            (None, _) => self.report.error(keyword, format!("`{name}` must return {}", wanted.phrase())),
            (Some(_), _) => {
                return Action::Return(Some(self.value_for(
                    node,
                    wanted,
                    &format!("the result of `{name}`"),
                )));
            }
        }
        Action::Return(None)
    }
}

/// Whether control can reach the end of the block. Only a literal `true` counts as a sure condition.
pub fn can_finish(block: &Block) -> bool {
    block.iter().all(|statement| match statement {
        Statement::Simple(_, action) => {
            !matches!(action, Action::Return(_) | Action::Break | Action::Continue)
        }
        Statement::Choice(branches, otherwise) => {
            branches.iter().any(|branch| can_finish(&branch.body)) || can_finish(otherwise)
        }
        Statement::While(Branch { condition, body, .. }) => {
            !matches!(condition.form, Form::Bool(true)) || breaks(body)
        }
        Statement::ForEach { .. } => true,
        Statement::Block(inner) => can_finish(inner),
        _ => true,
    })
}

/// Whether a loop's body has a `break` of its own.
fn breaks(block: &Block) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Simple(_, action) => matches!(action, Action::Break),
        Statement::Choice(branches, otherwise) => {
            branches.iter().any(|branch| breaks(&branch.body)) || breaks(otherwise)
        }
        Statement::Block(inner) => breaks(inner),
        _ => false,
    })
}
