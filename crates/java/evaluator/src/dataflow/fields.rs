//! Reads and writes fields and statics.

use wavestep_dataflow::{Doing, FactKind, Role, Source};
use wavestep_model::{Cell, ChangeKind, Event, Moment, ObjectId, Value, VariableId};
use wavestep_trace::Replay;

use super::operand::{Operand, Read};
use super::run::{Going, Run, Stop};
use crate::classes::MemberName;
use crate::classes::linked::Action;
use crate::value::JValue;

/// How many of the values that other threads gave a cell during a step are considered.
const MOST_RACES: usize = 6;

impl Run<'_, '_, '_> {
    pub fn use_field(&mut self, action: &Action) -> Going {
        match action {
            Action::GetStatic(field) => {
                let value = self.get_static(field)?;
                self.stack.push(value);
            }
            Action::GetField(field) => {
                let object = self.pop()?;
                self.dereference(&object)?;
                let value = self.get_field(object, field)?;
                self.stack.push(value);
            }
            Action::PutStatic(field) => self.put_static(field)?,
            Action::PutField(field) => self.put_field(field)?,
            _ => return Err(Stop::Contradicted),
        }
        Ok(())
    }

    fn static_variable(&self, field: &MemberName) -> Option<VariableId> {
        let classes = self.jvm.classes();
        classes.static_variable(classes.static_owner(&field.owner, &field.name)?, &field.name)
    }

    fn get_static(&mut self, field: &MemberName) -> Going<Operand> {
        // The compiler's own, such as the table behind a `switch` on an enum, are no causes.
        let Some(variable) = self.static_variable(field).filter(|_| !field.name.starts_with('$')) else {
            if field.name.starts_with('$') || field.owner == "java.lang.System" {
                return Ok(Operand::default());
            }
            let value = self.evaluate(|jvm| jvm.static_field(&field.owner, &field.name))?;
            return Ok(Operand { value: value.map(JValue::on_stack), ..Operand::default() });
        };
        self.absorb_initialisers()?;
        let cell = self.raced(|replay| Ok(Some(replay.global(variable).clone())))?.unwrap_or(Cell::ABSENT);
        self.operand(&self.description()?.text, cell.value, &field.result, Source::Event(cell.written))
    }

    /// A class is loaded and initialised as it is first used.
    pub fn absorb_initialisers(&mut self) -> Going {
        let catalog = self.flows.trace.catalog().clone();
        let puts_later =
            self.method.rest_of_statement(self.at).any(|later| matches!(later, Action::PutStatic(_)));
        let mut end = self.taken;
        let mut is_inside = false;
        for (index, doing) in self.upcoming() {
            match doing {
                Doing::Call(function) if catalog[*function].name.ends_with(".<clinit>") => is_inside = true,
                Doing::Returned(_) if is_inside => {
                    is_inside = false;
                    end = index + 1;
                }
                Doing::Own(Event::Write(..)) if self.is_incidental(doing) => {
                    if !puts_later {
                        end = index + 1;
                    }
                }
                _ => break,
            }
        }
        self.absorb_until(end)
    }

    /// What a cell held when this thread read it. Another may have written it since this one's last event.
    pub fn raced(
        &mut self,
        read: impl Fn(&mut Replay) -> wavestep_trace::Result<Option<Cell>>,
    ) -> Going<Option<Cell>> {
        let mut versions: Vec<Cell> = read(self.reader()?.replay)?.into_iter().collect();
        while let Some(written) = versions.last().map(|cell| cell.written)
            && written > self.last_event
            && versions.len() < MOST_RACES
            && let Some(earlier) = read(&mut self.flows.cursors.at(Moment(written.0 - 1))?)?
        {
            versions.push(earlier);
        }
        if versions.len() < 2 {
            return Ok(versions.pop());
        }
        // A call such as `join` may have waited for the write.
        let chosen =
            if self.calls.is_empty() { self.guess(versions.len()) } else { self.presume(versions.len()) };
        Ok(Some(versions.swap_remove(chosen)))
    }

    pub fn cell(&mut self, object: ObjectId, index: usize) -> Going<Option<Cell>> {
        // This notes that the object is wanted.
        self.reader()?.stored(object)?;
        self.raced(|replay| replay.object(object)?.map_or(Ok(None), |mut view| view.get(index)))
    }

    fn field_index(&mut self, object: &Operand, field: &MemberName) -> Going<Option<(ObjectId, usize)>> {
        let Some(id) = object.object() else { return Ok(None) };
        let index = self.evaluate(|jvm| jvm.field_index(&JValue::Recorded(id), &field.owner, &field.name))?;
        Ok(index.map(|index| (id, index)))
    }

    fn get_field(&mut self, object: Operand, field: &MemberName) -> Going<Operand> {
        let text = &self.description()?.text;
        if let Some((id, index)) = self.field_index(&object, field)?
            && let Some(cell) = self.cell(id, index)?
        {
            let mut read =
                self.operand(text, cell.value, &field.result, Source::Cell(cell.written, index as u32))?;
            read.reads.extend(object.reads_as(Role::Base));
            return Ok(read);
        }
        // The object may have come from the library, in which case its field is part of that call's result.
        let mut read = Operand::from(None, [object]);
        read.reads.push(self.read(
            text.clone(),
            Value::Unknown,
            Source::Outside("this field is not recorded".into()),
        ));
        Ok(read)
    }

    fn put_static(&mut self, field: &MemberName) -> Going {
        let stored = self.pop()?;
        let variable = self.static_variable(field);
        // The class may be loaded by this very write, and then its first value comes before.
        let replay = self.reader()?.replay;
        let is_loading = variable.is_some_and(|variable| replay.global(variable).value.is_absent());
        let mut writes = self.upcoming().filter_map(|(index, doing)| match doing {
            Doing::Own(Event::Write(written, value)) if Some(*written) == variable => {
                Some((index, value.clone()))
            }
            _ => None,
        });
        let first = writes.next();
        let own = if is_loading { writes.next().or(first) } else { first };
        drop(writes);
        let Some((index, value)) = own else {
            let is_recorded = variable.is_some() && !field.name.starts_with('$');
            return if is_recorded { Err(self.out_of_events()) } else { Ok(()) };
        };
        let moment = self.take_own(index, &stored, &value)?;
        self.give(self.description()?.text.clone(), value, moment, &stored, Vec::new());
        Ok(())
    }

    fn put_field(&mut self, field: &MemberName) -> Going {
        let stored = self.pop()?;
        let object = self.pop()?;
        self.dereference(&object)?;
        if object.value.is_none() && object.reads.is_empty() {
            self.early_fields.push((field.name.clone(), stored));
            return Ok(());
        }
        let place = self.field_index(&object, field)?;
        let text = self.description()?.text.to_string();
        let is_it = |changed: ObjectId, index: usize| match place {
            Some(place) => place == (changed, index),
            None => object.object().is_none(),
        };
        self.write_cell(&text, &stored, object.reads_as(Role::Base).collect(), is_it).map(drop)
    }

    /// Takes the change that a store made, if the recording has its object. Returns whether it did.
    pub fn write_cell(
        &mut self,
        text: &str,
        stored: &Operand,
        place: Vec<Read>,
        is_it: impl Fn(ObjectId, usize) -> bool,
    ) -> Going<bool> {
        let found = self.upcoming().find_map(|(index, doing)| match *doing {
            Doing::Own(Event::Change(object, ChangeKind::Write(cell))) if is_it(object, cell) => {
                Some((index, object, cell))
            }
            _ => None,
        });
        let Some((index, object, cell)) = found else { return Ok(false) };
        self.absorb_until(index)?;
        let moment = self.events.doings[index].0;
        self.move_cursor(moment)?;
        let value = self.jvm.evaluator.reader().cell(object, cell)?.map_or(Value::Unknown, |cell| cell.value);
        self.take_own(index, stored, &value)?;
        self.give(text.into(), value, moment, stored, place);
        Ok(true)
    }

    /// A constructor's object is named once that of its superclass has returned, with the fields that it has by then.
    pub fn add_early_fields(&mut self, object: ObjectId) -> Going {
        let Some(&(sight, _)) = self.first_seen.iter().find(|(_, seen)| *seen == object) else {
            return Ok(());
        };
        let moment = self.drafted(sight).moment;
        let this = Operand::constant(JValue::Recorded(object));
        let owner = self.flows.trace.catalog()[self.method.code.function].namespace.clone();
        for (part, (name, stored)) in (128..250).zip(std::mem::take(&mut self.early_fields)) {
            let Some((_, index)) = self.field_index(&this, &MemberName::new(&owner, &name, &[], ""))? else {
                continue;
            };
            let Some(cell) = self.cell(object, index)? else { continue };
            let id = self.give(name, cell.value, moment, &stored, Vec::new());
            self.drafted(id).kind = FactKind::Cell(index as u32);
            self.drafted(id).part = part;
        }
        Ok(())
    }
}
