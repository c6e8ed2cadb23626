//! What flows through a native function, by its [`Effect`].

use wavestep_dataflow::{Doing, Input, Role, Source};
use wavestep_model::{ChangeKind, Event, Shape};

use super::Effect;
use super::cells::Lookup;
use super::follower::{Followed, Follower, Trust};
use super::operand::{Operand, add_inputs, inputs_of};
use crate::NativeId;
use crate::bytecode::Op;
use crate::rerun::{Reach, Recorded};

impl Follower<'_> {
    pub fn native(&mut self, op: Op, native: NativeId, arguments: &[Operand]) -> Followed<Operand> {
        let nothing = self.literal(Recorded::Unknown);
        let effect = self.subject.natives.effect(native);
        let result = match (effect, arguments) {
            (Effect::Nothing, _) => Some(nothing),
            (Effect::Fails, _) => return Err(self.fail(inputs_of(arguments))),
            (Effect::Prints, _) => {
                if let Some(Doing::Own(Event::Output(_, text))) = self.peek() {
                    let inputs = self.reached(native, arguments)?;
                    self.take(
                        "output".into(),
                        Operand::new(Recorded::Text(text.clone()), "output".into(), inputs),
                    );
                }
                Some(nothing)
            }
            (Effect::Outside(reason), _) => Some(Operand::read(
                Recorded::Unknown,
                nothing.text,
                self.now(),
                Source::Outside(reason.into()),
            )),
            (Effect::Passes, [first, ..]) => Some(self.pass_through(op, first, arguments)?),
            (Effect::Size, [collection]) => self.size(collection, |size| Recorded::Int(size as i32))?,
            (Effect::IsEmpty, [collection]) => self.size(collection, |size| Recorded::Bool(size == 0))?,
            (Effect::Get, [container, key, ..]) => Some(self.entry(op, container, key, arguments)?),
            (Effect::Has, [map, key, ..]) => self.has(map, key)?,
            (Effect::Put(value), [map, key, ..]) if value < arguments.len() => {
                Some(self.put(op, map, key, &arguments[value], arguments)?)
            }
            (Effect::Assign, [record, key, value]) => {
                self.store(op, &arguments[..2], record, Some(key), value)?;
                Some(value.clone())
            }
            (Effect::Include | Effect::Exclude, [set, member, ..]) => {
                self.change_set(op, effect == Effect::Include, set, member)?
            }
            (Effect::Insert, [list, index @ .., value]) => {
                self.store(op, &arguments[..=index.len()], list, index.first(), value)?;
                Some(nothing)
            }
            (Effect::Remove, [collection, key @ ..]) => {
                Some(self.remove(op, collection, key.first(), arguments)?)
            }
            (Effect::Clear, [collection]) => {
                let Some(collection) = self.changed(collection) else {
                    return Err(self.refuse(op, arguments));
                };
                self.take_removal(&collection, None);
                Some(nothing)
            }
            (Effect::Collect, [_, items @ ..]) => Some(self.make(items)?),
            (Effect::Pair, [_, pairs @ ..]) => {
                let made = self.make(&[])?;
                let unnamed = Operand { text: Default::default(), ..made.clone() };
                let is_record = matches!(self.outline(&made)?, Some((_, Shape::OpenRecord, _)));
                for pair in pairs.chunks_exact(2) {
                    let count = self.facts.len();
                    self.store(op, pair, &unnamed, Some(&pair[0]), &pair[1])?;
                    // The keys of a query's binds are the compiler's own.
                    if !is_record {
                        self.facts[count..].iter_mut().for_each(|fact| fact.text = pair[1].text.clone());
                    }
                }
                Some(made)
            }
            (Effect::Stores, _) => Some(self.work_on_store(native, arguments)?),
            _ => None,
        };
        result.map_or_else(|| self.compute(op, native, arguments), Ok)
    }

    /// The arguments, with as much of what they hold as the native looks at.
    pub fn reached(&mut self, native: NativeId, arguments: &[Operand]) -> Followed<Vec<Input>> {
        let reach = self.subject.interpreter.rebuilt().reach(native);
        let mut inputs = Vec::new();
        for argument in arguments {
            let source = match (self.outline(argument)?, reach) {
                (None | Some((_, Shape::Scalar, _)), _) | (_, Reach::Nothing) => {
                    add_inputs(&mut inputs, &argument.inputs, Role::Value);
                    continue;
                }
                (Some((object, ..)), Reach::Collections) => Source::Elements(object),
                (Some((object, shape, _)), Reach::Content) if shape != Shape::Record => {
                    Source::Elements(object)
                }
                (Some((object, ..)), _) => Source::Contents(object),
            };
            inputs.push(argument.about(source, self.now()));
            self.add_place(&mut inputs, argument, None);
        }
        Ok(inputs)
    }

    fn pass_through(&mut self, op: Op, first: &Operand, arguments: &[Operand]) -> Followed<Operand> {
        let is_object = self.outline(first)?.is_some_and(|(_, shape, _)| shape != Shape::Scalar);
        let mut passed = first.clone();
        if !is_object || self.is_failure_ahead() {
            let trial = self.work_out(op, arguments, &first.inputs)?;
            if !is_object {
                passed.value = trial.map_or(Recorded::Unknown, |trial| trial.result);
                passed.constant = None;
            }
        }
        // It may note something in its argument, or give a copy of that.
        for _ in 0..self.guess_changes(0) {
            let changed =
                self.next_change().map_or(Recorded::Unknown, |(object, _)| Recorded::Object(object));
            self.take(first.text.clone(), Operand::new(changed, first.text.clone(), first.inputs.clone()));
        }
        Ok(passed)
    }

    /// A record's field may be named in another case, or by its token.
    fn field_name(&mut self, record: &Operand, key: &Operand) -> Followed<Operand> {
        let Some((object, Shape::OpenRecord, size)) = self.outline(record)? else { return Ok(key.clone()) };
        let Some(name) = self.name_in(key)? else { return Ok(key.clone()) };
        let entries =
            self.replay()?.object(object)?.map_or(Ok(Vec::new()), |mut view| view.entries(0, size))?;
        let is_it = |own: &Recorded| matches!(own, Recorded::Text(own) if own.eq_ignore_ascii_case(&name));
        let own = entries.into_iter().map(|(own, _)| own.value).find(is_it);
        Ok(Operand { value: own.unwrap_or(Recorded::Text(name)), constant: None, ..key.clone() })
    }

    fn name_in(&mut self, key: &Operand) -> Followed<Option<wavestep_model::ArcStr>> {
        let value = match (key.constant, &key.value) {
            (Some(constant), _) => return Ok(self.subject.interpreter.symbol(constant).map(Into::into)),
            (_, &Recorded::Object(token)) => match self.replay()?.object(token)? {
                Some(mut view) => view.get(0)?.map_or(Recorded::Unknown, |cell| cell.value),
                None => Recorded::Unknown,
            },
            (_, value) => value.clone(),
        };
        Ok(if let Recorded::Text(name) | Recorded::Symbol(name) = value { Some(name) } else { None })
    }

    fn entry(
        &mut self,
        op: Op,
        container: &Operand,
        key: &Operand,
        arguments: &[Operand],
    ) -> Followed<Operand> {
        let key = self.field_name(container, key)?;
        if let Some(found) = self.element(container, &key)? {
            return Ok(found);
        }
        let outline = self.outline(container)?;
        let mut inputs = Vec::new();
        if let Some((map, Shape::Map, _)) = outline {
            inputs.push(container.about(Source::Size(map), self.now()));
            self.add_place(&mut inputs, container, Some(&key));
            let value = if self.trust == Trust::Natives { Recorded::Null } else { Recorded::Unknown };
            return Ok(Operand::new(value, self.path(container, &key)?, inputs));
        }
        // A field that is not set is so because of where its record was made.
        if let Some((record, Shape::OpenRecord, _)) = outline
            && let Some((made, _)) = self.flows.trace.first_change(record)?
        {
            inputs.push(container.about(Source::Event(made), self.now()));
            self.add_place(&mut inputs, container, Some(&key));
        } else {
            inputs = inputs_of(arguments);
        }
        let trial = self.work_out(op, arguments, &inputs)?;
        let mut value = trial.as_ref().map_or(Recorded::Unknown, |trial| trial.result.clone());
        // Children that are not set are a new list.
        if trial.is_none_or(|trial| trial.has_made)
            && let Some((_, ChangeKind::Snapshot)) = self.next_change()
            && self.guesses.likeliest(2) == 0
        {
            value = self.make(&[])?.value;
        }
        Ok(Operand::new(value, self.source_text(), inputs))
    }

    fn put(
        &mut self,
        op: Op,
        map: &Operand,
        key: &Operand,
        value: &Operand,
        arguments: &[Operand],
    ) -> Followed<Operand> {
        if let Some((_, Shape::Set, _)) = self.outline(map)? {
            self.change_set(op, true, map, key)?;
            return Ok(self.literal(Recorded::Unknown));
        }
        let key = self.field_name(map, key)?;
        let old = self.element(map, &key)?.unwrap_or_else(|| self.literal(Recorded::Null));
        self.store(op, &arguments[..2], map, Some(&key), value)?;
        Ok(old)
    }

    fn change_set(
        &mut self,
        op: Op,
        includes: bool,
        set: &Operand,
        member: &Operand,
    ) -> Followed<Option<Operand>> {
        let Some(mut result) = self.has(set, member)? else { return Ok(None) };
        let changed = self.changed(set);
        let changes = match result.value {
            Recorded::Bool(has) => has != includes,
            _ => changed.is_some() && self.guesses.any(2) == 0,
        };
        result.value = Recorded::Bool(changes);
        match changed {
            _ if !changes => {}
            None => return Err(self.refuse(op, &[set.clone(), member.clone()])),
            Some(set) if includes => {
                let mut added = member.clone();
                self.add_place(&mut added.inputs, &set, None);
                self.take(format!("member of {}", set.text).into(), added);
            }
            Some(set) => self.take_removal(&set, Some(member)),
        }
        Ok(Some(result))
    }

    fn remove(
        &mut self,
        op: Op,
        collection: &Operand,
        key: Option<&Operand>,
        arguments: &[Operand],
    ) -> Followed<Operand> {
        let outline = self.outline(collection)?;
        // Which element is the last depends on what was put in and taken out, but its value does not.
        let last = outline.map_or(Recorded::Unknown, |(.., size)| Recorded::Long(size as i64 - 1));
        let last = self.literal(last);
        let is_missing = matches!(self.look_up(collection, &key.unwrap_or(&last).value)?, Lookup::Missing);
        match self.changed(collection) {
            Some(collection) if !is_missing => {
                let removed = self.element(&collection, key.unwrap_or(&last))?;
                self.take_removal(&collection, key);
                Ok(removed.unwrap_or_else(|| self.untold()))
            }
            _ => {
                let mut inputs = inputs_of(arguments);
                inputs.extend(outline.map(|(object, ..)| collection.about(Source::Size(object), self.now())));
                let mut value = Recorded::Null;
                if self.is_failure_ahead() {
                    value = self
                        .work_out(op, arguments, &inputs)?
                        .map_or(Recorded::Unknown, |trial| trial.result);
                }
                Ok(Operand::new(value, self.source_text(), inputs))
            }
        }
    }

    fn take_removal(&mut self, collection: &Operand, key: Option<&Operand>) {
        let mut removal = Operand::new(collection.value.clone(), collection.text.clone(), Vec::new());
        self.add_place(&mut removal.inputs, collection, key);
        self.take(collection.text.clone(), removal);
    }
}
