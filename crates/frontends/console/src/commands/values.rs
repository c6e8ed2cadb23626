//! The commands that show and change values.

use wavestep_engine::Typed;
use wavestep_expressions::{BlockKind, StepRecord, blocks};

use super::{numbers, required, split_outside_quotes};
use crate::console::{Error, Relay, Result};
use crate::{Console, Reply, ScopeInfo, Sink, Vars};

impl Console {
    pub(crate) fn print(&mut self, expression: &str, sink: &mut dyn Sink) -> Result {
        let value =
            self.session.evaluate(required(expression)?, self.session.selected(), &mut Relay(sink))?;
        sink.reply(Reply::Value { text: self.spell(&value)? });
        Ok(())
    }

    pub(crate) fn set(&mut self, arguments: &str, sink: &mut dyn Sink) -> Result {
        let assigns = |before: &str, rest: &str| {
            rest.starts_with('=') && !rest.starts_with("==") && !before.ends_with(['=', '!', '<', '>'])
        };
        let (path, rest) = split_outside_quotes(arguments, assigns).ok_or(Error::Usage)?;
        // gdb's users type `set var x = 1`.
        let path = path.strip_prefix("var ").filter(|rest| !rest.trim().is_empty()).unwrap_or(path).trim();
        let frame = self.session.selected();
        self.session.assign(required(path)?, required(rest[1..].trim())?, frame, &mut Relay(sink))?;
        let now = self.session.evaluate_recorded(path, frame).ok();
        let text = now.map(|found| self.spell(&found.value)).transpose()?.flatten();
        sink.reply(Reply::Assigned { path: path.into(), text });
        Ok(())
    }

    pub(crate) fn add_display(&mut self, expression: &str, sink: &mut dyn Sink) -> Result {
        let (names, replay) = (self.session.names(), self.session.replay());
        if !self.session.needs_expert(required(expression)?) {
            wavestep_expressions::Expression::parse(expression, names, replay)?
                .check(names, self.session.may_grow())?;
        }
        self.displays_made += 1;
        self.displays.push((self.displays_made, expression.into()));
        sink.reply(self.display(self.displays_made, expression.into()));
        Ok(())
    }

    pub(crate) fn undisplay(&mut self, ids: &str, sink: &mut dyn Sink) -> Result {
        let ids = numbers(ids)?;
        if let Some(id) = ids.iter().find(|id| !self.displays.iter().any(|(known, _)| known == *id)) {
            return Err(Error::Refused(format!("there is no display {id}")));
        }
        self.displays.retain(|(id, _)| !ids.is_empty() && !ids.contains(id));
        sink.reply(Reply::Done { text: format!("Displays left: {}.", self.displays.len()) });
        Ok(())
    }

    pub(crate) fn locals(&mut self, _: &str, sink: &mut dyn Sink) -> Result {
        let frame = self.session.selected();
        let record = self.session.look(|replay, reads| StepRecord::at(replay, frame, reads))??;
        sink.reply(Reply::Locals { vars: record.vars });
        Ok(())
    }

    pub(crate) fn scopes(&mut self, _: &str, sink: &mut dyn Sink) -> Result {
        let (frame, catalog) = (self.session.selected(), self.session.names().catalog().clone());
        let function =
            wavestep_expressions::Place::at(self.session.replay(), frame).function.unwrap_or_default();
        let mut scopes = Vec::new();
        for block in blocks(self.session.replay(), frame) {
            let mut vars = Vars::new();
            for (variable, cell) in &block.variables {
                vars.insert(catalog[*variable].name.clone(), self.spell(&cell.value)?.into());
            }
            let name = match block.kind {
                BlockKind::Inner(_) => format!("block at line {}", catalog[block.variables[0].0].line),
                BlockKind::Function => function.clone(),
                BlockKind::Global(namespace) if namespace.is_empty() => "globals".into(),
                BlockKind::Global(namespace) => namespace,
            };
            scopes.push(ScopeInfo { name, vars });
        }
        sink.reply(Reply::Scopes { scopes });
        Ok(())
    }

    pub(crate) fn input(&mut self, text: &str, sink: &mut dyn Sink) -> Result {
        self.session.give_input(Typed::Line(text.into()))?;
        sink.reply(Reply::Done { text: "The program will read that line next.".into() });
        Ok(())
    }
}
