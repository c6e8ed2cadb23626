//! The commands that show and change values.

use wavestep_engine::InputLine;
use wavestep_expressions::{Describer, ScopeKind, StepRecord, blocks, visible};

use super::{numbers, required, split_outside_quotes};
use crate::console::{Error, ReplyListener, Result};
use crate::{Console, Reply, ScopeInfo, Sink, Vars};

impl Console {
    pub(crate) fn print(&mut self, expression: &str, sink: &mut dyn Sink) -> Result {
        let value =
            self.session.evaluate(required(expression)?, self.session.selected(), &mut ReplyListener(sink));
        sink.reply(Reply::Value(self.answer(expression, value)?));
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
        self.session.assign(required(path)?, required(rest[1..].trim())?, frame, &mut ReplyListener(sink))?;
        let now = self.session.evaluate_recorded(path, frame).ok();
        let text = now.map(|found| self.format_value(&found.value)).transpose()?.flatten();
        sink.reply(Reply::Assigned { path: path.into(), text });
        Ok(())
    }

    pub(crate) fn add_display(&mut self, expression: &str, sink: &mut dyn Sink) -> Result {
        let names = self.session.names();
        let replay = self.session.replay();
        wavestep_expressions::Expression::parse(required(expression)?, names, replay)?
            .check(names, self.session.may_grow())?;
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
        let shown = self.described(visible(self.session.replay(), frame), &mut Describer::default())?;
        sink.reply(Reply::Locals { vars: record.vars, shown });
        Ok(())
    }

    pub(crate) fn scopes(&mut self, _: &str, sink: &mut dyn Sink) -> Result {
        let frame = self.session.selected();
        let catalog = self.session.names().catalog().clone();
        let function = wavestep_expressions::ExecutionPoint::at(self.session.replay(), frame)
            .function
            .unwrap_or_default();
        let mut scopes = Vec::new();
        let mut describer = Describer::default();
        for block in blocks(self.session.replay(), frame) {
            let mut vars = Vars::new();
            for (variable, cell) in &block.variables {
                vars.insert(catalog[*variable].name.clone(), self.format_value(&cell.value)?.into());
            }
            let name = match block.kind {
                ScopeKind::Inner(_) => format!("block at line {}", catalog[block.variables[0].0].line),
                ScopeKind::Function => function.clone(),
                ScopeKind::Global(namespace) if namespace.is_empty() => "globals".into(),
                ScopeKind::Global(namespace) => namespace,
            };
            scopes.push(ScopeInfo { name, vars, shown: self.described(block.variables, &mut describer)? });
        }
        sink.reply(Reply::Scopes { scopes });
        Ok(())
    }

    pub(crate) fn input(&mut self, text: &str, sink: &mut dyn Sink) -> Result {
        self.session.give_input(InputLine::Line(text.into()))?;
        sink.reply(Reply::Done { text: "The program will read that line next.".into() });
        Ok(())
    }

    pub(crate) fn end_input(&mut self, arguments: &str, sink: &mut dyn Sink) -> Result {
        if !arguments.is_empty() {
            return Err(crate::Error::Usage);
        }
        self.session.give_input(InputLine::End)?;
        sink.reply(Reply::Done { text: "The program's input has ended.".into() });
        Ok(())
    }
}
