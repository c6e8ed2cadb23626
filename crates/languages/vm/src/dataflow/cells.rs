//! Reads and changes of fields, elements and entries.
//! Invariant: a read of one depends on its last write, and on nothing else that has happened to its object.

use wavestep_dataflow::{Doing, Fact, FactKind, Input, Role, Source};
use wavestep_expressions::{Reader, Reads, format_plain};
use wavestep_model::{ArcStr, Cell, ChangeKind, Event, Moment, ObjectId, Shape};

use super::follower::{Followed, Follower, Stop, Trust};
use super::operand::{Operand, add_inputs, excerpt, inputs_of};
use crate::bytecode::Op;
use crate::rerun::Recorded;

/// What a key finds in an object.
pub enum Lookup {
    Found(Cell, Source),
    Missing,
    /// The object or the key is unknown, or the object has no cells of that kind.
    Untold,
}

fn index_of(key: &Recorded) -> Option<usize> {
    match *key {
        Recorded::Int(index) => index.try_into().ok(),
        Recorded::Long(index) => index.try_into().ok(),
        Recorded::Double(index) if index >= 0.0 && index.fract() == 0.0 => Some(index as usize),
        _ => None,
    }
}

impl Follower<'_> {
    /// The id, the shape and the size of an operand that is a known object.
    pub fn outline(&mut self, operand: &Operand) -> Followed<Option<(ObjectId, Shape, usize)>> {
        let Recorded::Object(object) = operand.value else { return Ok(None) };
        let outline = self.replay()?.object(object)?.map(|view| (object, view.shape(), view.size()));
        if !self.objects_read.contains(&object) && self.objects_read.len() < 8 {
            self.objects_read.push(object);
        }
        Ok(outline)
    }

    /// A key as a map holds it. A token stays an object, since its symbol does not tell it from others.
    fn plain_key(&mut self, key: &Recorded) -> Followed<Recorded> {
        let mut reads = Reads::default();
        Ok(match Reader::new(self.replay()?, &mut reads).plain(key.clone())? {
            // Adding zero turns -0 into 0.
            Recorded::Double(number) => Recorded::Double(number + 0.0),
            text @ Recorded::Text(_) => text,
            _ => key.clone(),
        })
    }

    pub fn look_up(&mut self, container: &Operand, key: &Recorded) -> Followed<Lookup> {
        let Some((object, shape, _)) = self.outline(container)? else { return Ok(Lookup::Untold) };
        if *key == Recorded::Unknown || shape == Shape::Scalar {
            return Ok(Lookup::Untold);
        }
        let key = self.plain_key(key)?;
        let Some(mut view) = self.replay()?.object(object)? else { return Ok(Lookup::Untold) };
        let found = match index_of(&key) {
            _ if shape.has_entries() => view.lookup(&key)?.map(|cell| (Source::Event(cell.written), cell)),
            Some(index) => view.get(index)?.map(|cell| (Source::Cell(cell.written, index as u32), cell)),
            None => None,
        };
        Ok(found.map_or(Lookup::Missing, |(source, cell)| Lookup::Found(cell, source)))
    }

    /// `items[3]`, `order.total`, or `total` for a field of the method's own object.
    pub fn path(&mut self, container: &Operand, key: &Operand) -> Followed<ArcStr> {
        let catalog = self.subject.catalog.clone();
        let declared = match container.value {
            Recorded::Object(object) if !self.subject.program.classes.is_empty() => {
                self.replay()?.object(object)?.map(|view| &catalog[view.type_id()])
            }
            _ => None,
        };
        let base = &container.text;
        let plain = self.plain_key(&key.value)?;
        let field = match (declared.map(|declared| declared.shape), &plain) {
            (Some(Shape::Record), _) => declared
                .zip(index_of(&plain))
                .and_then(|(own, index)| own.fields.get(index))
                .map(String::as_str),
            (Some(Shape::OpenRecord), Recorded::Text(name)) => Some(name.as_str()),
            _ => None,
        };
        Ok(match (field, &plain) {
            (Some(field), _) if catalog.dialect.receiver.as_deref() == Some(base) || base.is_empty() => {
                field.into()
            }
            (Some(field), _) => format!("{base}.{field}").into(),
            (None, Recorded::Unknown | Recorded::Object(_)) => format!("{base}[{}]", key.text).into(),
            (None, _) if let Some(index) = index_of(&plain).filter(|&index| index < usize::MAX) => {
                format!("{base}[{index}]").into()
            }
            (None, _) => {
                let shown = format_plain(&plain, &catalog.dialect);
                format!("{base}[{}]", excerpt(&shown, &(0..shown.len()))).into()
            }
        })
    }

    /// Adds what said which object, and which part of it.
    pub fn add_place(&self, inputs: &mut Vec<Input>, container: &Operand, key: Option<&Operand>) {
        if !self.frame().code.is_plumbing {
            add_inputs(inputs, key.map_or(&[], |key| &key.inputs), Role::Index);
            add_inputs(inputs, &container.inputs, Role::Base);
        }
    }

    /// None if the container has nothing under the key, or is no known collection.
    pub fn element(&mut self, container: &Operand, key: &Operand) -> Followed<Option<Operand>> {
        let mut read = match (self.look_up(container, &key.value)?, self.outline(container)?) {
            (Lookup::Found(cell, source), _) => {
                Operand::read(cell.value, self.path(container, key)?, self.now(), source)
            }
            (Lookup::Untold, Some((object, shape, _)))
                if shape != Shape::Scalar && !self.is_failure_ahead() =>
            {
                let any = container.about(Source::Elements(object), self.now()).unsure();
                Operand::new(Recorded::Unknown, self.path(container, key)?, vec![any])
            }
            _ => return Ok(None),
        };
        self.add_place(&mut read.inputs, container, Some(key));
        Ok(Some(read))
    }

    /// An entry that is there depends on its last write. One that is not depends on all that was put in and taken out.
    pub fn has(&mut self, map: &Operand, key: &Operand) -> Followed<Option<Operand>> {
        let Some((object, shape, _)) = self.outline(map)? else { return Ok(None) };
        if !shape.has_entries() {
            return Ok(None);
        }
        let keys = map.about(Source::Size(object), self.now());
        let (value, input) = match self.look_up(map, &key.value)? {
            Lookup::Found(cell, source) => {
                let (text, value) = match shape {
                    Shape::Set => (format!("member of {}", map.text).into(), key.value.clone()),
                    _ => (self.path(map, key)?, cell.value),
                };
                (Recorded::Bool(true), Input { text, value, source, ..keys })
            }
            Lookup::Missing if self.trust == Trust::Natives => (Recorded::Bool(false), keys),
            _ => (Recorded::Unknown, keys.unsure()),
        };
        let mut inputs = vec![input];
        self.add_place(&mut inputs, map, Some(key));
        Ok(Some(Operand::new(value, self.source_text(), inputs)))
    }

    pub fn size(&mut self, container: &Operand, value: fn(usize) -> Recorded) -> Followed<Option<Operand>> {
        let Some((object, shape, size)) = self.outline(container)? else { return Ok(None) };
        if shape == Shape::Scalar {
            return Ok(None);
        }
        let mut inputs = vec![container.about(Source::Size(object), self.now())];
        self.add_place(&mut inputs, container, None);
        Ok(Some(Operand::new(value(size), self.source_text(), inputs)))
    }

    /// The object that the next event changes, and how.
    pub fn next_change(&self) -> Option<(ObjectId, ChangeKind)> {
        if let Some(&Doing::Own(Event::Change(object, kind))) = self.peek() {
            Some((object, kind))
        } else {
            None
        }
    }

    /// The container with its value, if the next event is a change to it.
    pub fn changed(&self, container: &Operand) -> Option<Operand> {
        let (object, kind) = self.next_change()?;
        let is_it = container.value == Recorded::Object(object)
            || (container.value == Recorded::Unknown && kind != ChangeKind::Snapshot);
        is_it.then(|| Operand { value: Recorded::Object(object), ..container.clone() })
    }

    /// Accounts for putting a value under a key, or at a list's end. `operands` are the instruction's.
    pub fn store(
        &mut self,
        op: Op,
        operands: &[Operand],
        container: &Operand,
        key: Option<&Operand>,
        value: &Operand,
    ) -> Followed {
        let Some(container) = self.changed(container) else { return Err(self.refuse(op, operands)) };
        let is_new = matches!(self.next_change(), Some((_, ChangeKind::Insert)));
        let text = key.map_or_else(
            || Ok(format!("item of {}", container.text).into()),
            |key| self.path(&container, key),
        )?;
        let mut place = Vec::new();
        self.add_place(&mut place, &container, key);
        let mut stored = value.clone();
        add_inputs(&mut stored.inputs, &place, Role::Value);
        self.take(text, stored);
        if is_new && !value.inputs.is_empty() {
            self.note_resize(place);
        }
        Ok(())
    }

    /// Says what the size depends on that the change has given, which has just been taken.
    pub fn note_resize(&mut self, inputs: Vec<Input>) {
        if let Some(change) = self.facts.last() {
            self.facts.push(Fact { kind: FactKind::Resize, inputs, is_copy: false, ..change.clone() });
        }
    }

    /// For an instruction whose change is not the next event, so that it can only have thrown.
    pub fn refuse(&mut self, op: Op, operands: &[Operand]) -> Stop {
        if !self.is_failure_ahead() {
            return self.misfit();
        }
        // The value that was to be stored is not what was wrong.
        let has_value =
            matches!(op, Op::Store { .. } | Op::SetElement { .. } | Op::SetField { .. } | Op::Push { .. });
        let mut inputs = inputs_of(&operands[..operands.len() - usize::from(has_value)]);
        if let Some(container @ Operand { value: Recorded::Object(object), .. }) = operands.first()
            && matches!(self.outline(container), Ok(Some((_, Shape::List, _))))
        {
            inputs.push(container.about(Source::Size(*object), self.now()));
        }
        self.fail(inputs)
    }

    /// Accounts for the making of an object with these items. Nothing flows into which object it is.
    pub fn make(&mut self, items: &[Operand]) -> Followed<Operand> {
        let Some((object, ChangeKind::Snapshot)) = self.next_change() else { return Err(self.misfit()) };
        let made = self.literal(Recorded::Object(object));
        let moment = self.take(made.text.clone(), Operand { inputs: inputs_of(items), ..made.clone() });
        if !items.is_empty() {
            self.note_resize(Vec::new());
        }
        self.note_cells(moment, items.iter().cloned(), false);
        Ok(made)
    }

    /// Adds a fact for each cell of the snapshot that has just been taken. Those that are alike count as passes of a
    /// loop.
    pub fn note_cells(&mut self, moment: Moment, items: impl Iterator<Item = Operand>, are_alike: bool) {
        let count = self.count;
        for (index, Operand { value, text, inputs, is_copy, .. }) in (0..).zip(items) {
            if are_alike {
                self.count = count;
            }
            let fact = self.fact(FactKind::Cell(index), moment, text, value);
            self.facts.push(Fact { inputs, is_copy, ..fact });
        }
    }
}
