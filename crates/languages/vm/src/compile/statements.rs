//! Statements, blocks and loops. A loop's test follows its body, so that each pass takes one jump.

use super::expressions::split_offset;
use super::{Compiler, Home, Jumps, Loop};
use crate::bytecode::{Address, Op, Register};
use crate::tree::{Action, Block, Branch, Expression, Slot, SourcePosition, Span, Statement};

impl Compiler<'_> {
    pub(super) fn statements(&mut self, block: &Block) {
        for statement in block {
            match statement {
                Statement::Simple(position, action) => {
                    let site = self.declare_site(position);
                    self.step(site, position, |this| this.action(action, &position.span));
                }
                Statement::Choice(branches, otherwise) => self.choice(branches, otherwise),
                Statement::While(Branch { position, condition, body }) => {
                    self.repeat(Some((position, condition)), true, body, &Block::new())
                }
                Statement::ForEach { position, local, items, body } => {
                    self.borrowing(|this| this.for_each(position, *local, items, body));
                }
                Statement::Block(block) => self.block(block, None),
                Statement::Silent(action) => self.action(action, &(0..0)),
                Statement::Loop { test, tests_first, body, updates } => {
                    self.repeat(
                        test.as_ref().map(|(position, test)| (position, test)),
                        *tests_first,
                        body,
                        updates,
                    );
                }
                Statement::Try(body, catches) => self.attempt(body, catches),
                Statement::Finally(body, cleanup) => self.borrowing(|this| this.finally(body, cleanup)),
            }
        }
    }

    /// `own` is a local that the block has from its start.
    pub(super) fn block(&mut self, block: &Block, own: Option<usize>) {
        let outer = self.scope;
        self.block += 1;
        own.into_iter().for_each(|local| self.bring_into_scope(local));
        self.borrowing(|this| this.statements(block));
        self.block -= 1;
        self.scope = outer;
    }

    pub(super) fn action(&mut self, action: &Action, span: &Span) {
        let used = self.used;
        match action {
            Action::Declare(Slot::Local(local), value) => {
                let home = self.give_register(*local);
                self.value(value, home);
                return self.bring_into_scope(*local);
            }
            Action::Declare(slot, value) | Action::Assign(slot, value) => _ = self.assign(*slot, value, span),
            Action::Store { container, key, value, span } => {
                let (key, offset) = split_offset(key);
                let container = self.operand_before(container, &[key, value]);
                let key = self.operand_before(key, &[value]);
                let from = self.operand(value);
                self.emit(Op::Store { container, key, from, offset }, span);
            }
            Action::Evaluate(value) => self.effect(value),
            Action::Break | Action::Continue => {
                self.clean_up(self.loops.last().map_or(0, |inner| inner.cleanups), span);
                let jump = self.emit_jump(span);
                if let Some(Loop { breaks, continues, .. }) = self.loops.last_mut() {
                    if matches!(action, Action::Break) { breaks } else { continues }.push(jump);
                }
            }
            Action::Return(Some(value)) => {
                let pending = self.cleanups.first().map(|outermost| outermost.pending);
                if let Some(pending) = pending {
                    self.value(value, Home::temporary(pending));
                }
                let from = pending.unwrap_or_else(|| self.operand(value));
                self.clean_up(0, span);
                self.emit(Op::Return { from }, span);
            }
            Action::Return(None) => {
                self.clean_up(0, span);
                self.emit(Op::ReturnNothing, span);
            }
            Action::Throw(exception) => {
                let from = self.operand(exception);
                self.emit(Op::Throw { from }, span);
            }
            Action::Debugger => _ = self.emit(Op::Debugger, span),
        }
        self.used = used;
    }

    /// Returns a register that holds the value.
    pub(super) fn assign(&mut self, slot: Slot, value: &Expression, span: &Span) -> Register {
        match self.home(slot) {
            Ok(home) => {
                self.value(value, home);
                home.register
            }
            Err(global) => {
                let from = self.operand(value);
                let variable = self.program.global(global.into());
                self.emit_write(Op::SetGlobal { global, from }, Home { register: from, variable }, span);
                from
            }
        }
    }

    fn choice(&mut self, branches: &[Branch], otherwise: &Block) {
        let mut done = Jumps::new();
        for (index, Branch { position, condition, body }) in branches.iter().enumerate() {
            let site = self.declare_site(position);
            let failed = self.step(site, position, |this| this.jump_if(condition, false));
            self.block(body, None);
            let leaves = matches!(
                body.last(),
                Some(Statement::Simple(_, Action::Return(_) | Action::Break | Action::Continue))
            );
            if !leaves && (index + 1 < branches.len() || !otherwise.is_empty()) {
                done.push(self.emit_jump(&position.span));
            }
            self.land(failed);
        }
        self.block(otherwise, None);
        self.land(done);
    }

    fn repeat(
        &mut self,
        test: Option<(&SourcePosition, &Expression)>,
        tests_first: bool,
        body: &Block,
        updates: &Block,
    ) {
        let test = test.map(|(position, condition)| (self.declare_site(position), position, condition));
        let enter = match test {
            Some((_, position, _)) if tests_first => Some(self.emit_jump(&position.span)),
            _ => None,
        };
        let (start, breaks) = self.loop_body(body, None);
        self.statements(updates);
        self.land(enter);
        let again = match test {
            Some((site, position, condition)) => {
                self.step(site, position, |this| this.jump_if(condition, true))
            }
            None => vec![self.emit_jump(&(0..0))],
        };
        self.aim(again, start);
        self.land(breaks);
    }

    fn for_each(&mut self, position: &SourcePosition, local: usize, items: &Expression, body: &Block) {
        let site = self.declare_site(position);
        let cursor = self.take_hidden_register();
        let _count = self.take_register();
        let home = self.give_register(local);
        let next = Op::Next { into: home.register, cursor, to: 0 };
        let first = self.step(site, position, |this| {
            let from = this.borrowing(|this| this.operand(items));
            this.emit(Op::Iterate { cursor, from }, &items.span);
            this.emit_write(next, home, &position.span)
        });
        let empty = self.emit_jump(&position.span);
        let (start, breaks) = self.loop_body(body, Some(local));
        let later = self.step(site, position, |this| this.emit_write(next, home, &position.span));
        self.aim([first, later], start);
        self.land(breaks.into_iter().chain([empty]));
    }

    /// Returns where it starts, and the jumps that leave the loop.
    fn loop_body(&mut self, body: &Block, own: Option<usize>) -> (Address, Jumps) {
        let start = self.here();
        self.loops.push(Loop { cleanups: self.cleanups.len(), ..Loop::default() });
        self.block(body, own);
        let Loop { breaks, continues, .. } = self.loops.pop().unwrap_or_default();
        self.land(continues);
        (start, breaks)
    }
}
