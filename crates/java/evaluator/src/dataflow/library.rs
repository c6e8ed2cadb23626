//! Follows calls of code that is not recorded. A collection's methods read the parts that they are known to, and any
//! other method is taken to read all that it is given. The changes, output and callbacks that come after are its doing.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use wavestep_dataflow::{Doing, FactKind, Input, Role, Source};
use wavestep_expressions::{Key, Reader, Reads};
use wavestep_java_common::selection::is_jdk;
use wavestep_model::{ArcStr, ChangeKind, Event, FunctionId, Moment, ObjectId, Shape, Value};

use super::elements::{Members, content_of, member};
use super::events::{CHANGE, OUTPUT};
use super::methods_of_collections::{Access, access, gives_view, is_common_callback};
use super::operand::{Backing, Making, Operand, Read};
use super::run::{DraftId, Going, Run, Stop, Trust};
use crate::classes::MemberName;
use crate::classes::linked::{Action, CallSite, Dispatch};
use crate::value::JValue;

/// A callback's argument may be the result of one of this many before it, and a change that of this many.
const RECENT_RESULTS: usize = 4;
const MOST_RESULTS: usize = 5000;

pub struct LibraryCall {
    at: usize,
    /// When it began.
    pub moment: Moment,
    text: ArcStr,
    access: Access,
    operands: Vec<Operand>,
    /// The recorded objects that it was given, which it may read or change.
    pub collections: Vec<Backing>,
    /// What its result depends on, besides callbacks and an element that is to be found by its value.
    reads: Vec<Read>,
    /// What its changes depend on.
    written: Vec<Read>,
    is_found_by_value: bool,
    /// The results of its callbacks.
    callbacks: Vec<Input>,
    members: Option<Members>,
    pub result: Option<Value>,
    /// Its changes that may have moved elements.
    pub rearranged: Vec<(DraftId, ObjectId)>,
}

impl LibraryCall {
    /// What decided where elements went.
    pub fn arrangement_reads(&self) -> impl Iterator<Item = Read> {
        let is_deciding = |operand: &&Operand| operand.object().is_none() && operand.making.is_none();
        let numbers =
            self.operands.iter().filter(is_deciding).flat_map(|operand| operand.reads_as(Role::Index));
        numbers.chain(
            self.callbacks
                .iter()
                .rev()
                .take(RECENT_RESULTS)
                .map(|result| Read::Input(result.as_role(Role::Index))),
        )
    }
}

impl Run<'_, '_, '_> {
    fn begin_call(&mut self, operands: Vec<Operand>) -> Going<usize> {
        self.calls.push(LibraryCall {
            at: self.at,
            moment: self.now(),
            text: self.description()?.text.clone(),
            access: Access::Whole,
            operands,
            collections: Vec::new(),
            reads: Vec::new(),
            written: Vec::new(),
            is_found_by_value: false,
            callbacks: Vec::new(),
            members: None,
            result: None,
            rearranged: Vec::new(),
        });
        Ok(self.calls.len() - 1)
    }

    /// An element whose place is not known, and which the recording may yet give the value of.
    pub fn choose_by_value(&mut self, collection: Backing) -> Going<Operand> {
        let call = self.begin_call(Vec::new())?;
        self.calls[call].collections.push(collection);
        self.calls[call].is_found_by_value = true;
        Ok(Operand {
            reads: vec![Read::Call(call, Role::Value)],
            given_by: Some(call),
            is_copy: true,
            ..Operand::default()
        })
    }

    pub fn call_library(
        &mut self,
        dispatch: Dispatch,
        name: &Arc<MemberName>,
        operands: Vec<Operand>,
        site: Option<&CallSite>,
    ) -> Going {
        let call = self.begin_call(operands.clone())?;
        let receiver =
            if dispatch == Dispatch::Static || name.name == "<init>" { None } else { operands.first() };
        let mut result = Operand {
            reads: vec![Read::Call(call, Role::Value)],
            given_by: Some(call),
            ..Operand::default()
        };
        self.find_collections(call, receiver.is_some())?;
        let is_known = match receiver {
            Some(receiver) => self.read_part(call, name, receiver, &mut result)?,
            None => false,
        };
        if !is_known {
            self.read_whole(call, name, site, &mut result)?;
        }
        let may_throw =
            self.next_throw().is_some() || self.upcoming().any(|(_, doing)| *doing == Doing::Unwound);
        let evaluated = self.work_out(dispatch, name, &operands, site, may_throw)?;
        if result.value.is_none() {
            result.value = evaluated.clone().filter(|value| *value != JValue::Void).map(JValue::on_stack);
        }
        if self.calls[call].access != Access::View {
            self.absorb_own_events(call)?;
        }
        let has_unwound = self.taken > 0 && self.events.doings[self.taken - 1].1 == Doing::Unwound;
        if evaluated.is_none() && self.calls[call].access != Access::View {
            if self.next_throw().is_some() {
                let mut reads: Vec<Read> =
                    operands.iter().flat_map(|operand| self.deep_reads(operand)).collect();
                reads.push(Read::Call(call, Role::Value));
                self.fail_if(None, reads)?;
            } else if has_unwound && self.presume(2) == 0 {
                return Err(Stop::Throws);
            }
        }
        self.calls[call].result = result.as_recorded();
        if name.name == "<init>" {
            for made in self
                .stack
                .iter_mut()
                .filter(|made| made.making.is_some() && made.making == operands[0].making)
            {
                *made = Operand { making: Some(Making::Blank(self.at)), ..result.clone() };
            }
        } else if self.calls[call].access == Access::Adds && name.result == name.owner {
            self.stack.push(operands[0].clone());
        } else if name.result != "void" {
            self.stack.push(result);
        }
        Ok(())
    }

    /// None if the evaluator cannot tell, or if the call would throw.
    fn work_out(
        &mut self,
        dispatch: Dispatch,
        name: &MemberName,
        operands: &[Operand],
        site: Option<&CallSite>,
        may_throw: bool,
    ) -> Going<Option<JValue>> {
        let is_new = name.name == "<init>";
        let given = &operands[usize::from(is_new)..];
        let is_made = |operand: &Operand| matches!(operand.value, Some(JValue::Made(_)));
        let is_dropped = name.result == "void"
            || matches!(self.method.code.linked.actions.get(self.at + 1), Some(Action::Pop { .. }));
        let is_wanted = may_throw || is_new || !is_dropped || given.iter().any(is_made);
        let is_super = is_new && operands[0].making.is_none();
        let values: Option<Vec<JValue>> = given.iter().map(|operand| operand.value.clone()).collect();
        let result = match values {
            Some(values) if is_wanted && !is_super && self.trust == Trust::Library => {
                self.evaluate(|jvm| match site {
                    Some(site) => jvm.call_site(site, name, values),
                    None => jvm.invoke(if is_new { Dispatch::Construct } else { dispatch }, name, values),
                })?
            }
            _ => None,
        };
        if result.is_none() {
            // The call may have changed what the evaluator made.
            for twin in self.stack.iter_mut().chain(self.unnamed.values_mut()) {
                if is_made(twin) && given.iter().any(|operand| operand.value == twin.value) {
                    twin.value = None;
                }
            }
        }
        // These do not throw, so a throw that follows is not theirs.
        let is_safe = site.is_some()
            || (is_new && (name.owner.ends_with("Exception") || name.owner.ends_with("Error")));
        Ok(result.or(is_safe.then_some(JValue::Void)))
    }

    fn find_collections(&mut self, call: usize, has_receiver: bool) -> Going {
        let mut found = Vec::new();
        let mut operands = self.calls[call].operands.clone();
        let mut index = 0;
        while let Some(operand) = operands.get(index).cloned() {
            let named = operand.reads.iter().find_map(|read| match read {
                Read::Input(input) if operand.is_copy && input.role == Role::Value => {
                    Some(input.text.clone())
                }
                _ => None,
            });
            let own =
                if has_receiver && index == 0 { self.description()?.base.clone() } else { "argument".into() };
            let text = named.unwrap_or(own);
            let objects = operand.object().into_iter().chain(operand.bound);
            found.extend(objects.map(|object| Backing { object, text: text.clone(), loop_start: None }));
            found.extend(operand.backing);
            // The arguments of a method that takes any number are in an array.
            if let Some(Making::Array(made)) =
                operand.making.filter(|_| index < self.calls[call].operands.len())
            {
                operands.extend(self.arrays[made].elements.values().cloned());
            }
            index += 1;
        }
        self.calls[call].collections = found;
        Ok(())
    }

    /// For a method of a collection or an iterator that reads only part of it. Returns false for any other.
    fn read_part(
        &mut self,
        call: usize,
        name: &MemberName,
        receiver: &Operand,
        result: &mut Operand,
    ) -> Going<bool> {
        let Some(collection) = self.calls[call].collections.first().cloned() else { return Ok(false) };
        let base: Vec<Read> = receiver.reads_as(Role::Base).collect();
        if receiver.backing.is_some() {
            return self.read_through_view(call, name, collection, base, result);
        }
        let Some(object) = receiver.object() else { return Ok(false) };
        let mut reader = self.reader()?;
        let Some((content, shape, size)) = content_of(object, &mut reader)? else { return Ok(false) };
        let type_id = reader.outline(&Value::Object(object))?.ok_or(Stop::Contradicted)?.0;
        let class = reader.replay.catalog()[type_id].name.clone();
        let is_container = !matches!(shape, Shape::Record | Shape::Scalar);
        let access = match access(name, shape, &class) {
            _ if name.name == "next" && !is_container => Access::First,
            access if is_container && access != Access::Whole => access,
            _ => return Ok(false),
        };
        let arguments = self.calls[call].operands[1..].to_vec();
        let (place, given) = match (access, arguments.len()) {
            (Access::AtIndex | Access::AtKey, 1..) | (Access::Adds, 2..) if name.name != "append" => {
                arguments.split_at(1)
            }
            _ => (&[][..], &arguments[..]),
        };
        // A set's member, and a key that is only looked for, are the value too.
        let is_key_value = shape == Shape::Set
            || name.name.starts_with("contains")
            || (name.name == "remove" && given.is_empty());
        let mut reads = base;
        reads.extend(place.iter().flat_map(|key| {
            key.reads_as(if is_key_value && access == Access::AtKey { Role::Value } else { Role::Index })
        }));
        let mut written = reads.clone();
        written.extend(given.iter().flat_map(|operand| self.deep_reads(operand)));
        if shape == Shape::Chars {
            let others = self.calls[call].collections[1..].iter();
            written.extend(others.map(|other| {
                self.read(other.text.clone(), Value::Object(other.object), Source::Elements(other.object))
            }));
        }

        let whole = self.read(collection.text.clone(), Value::Object(object), Source::Size(content));
        let part = match (access, place.first()) {
            (Access::AtIndex, Some(index)) => {
                index.int().and_then(|index| usize::try_from(index).ok()).map(Key::Index)
            }
            (Access::AtKey, Some(key)) => key.as_recorded().map(Key::Entry),
            _ => None,
        };
        let mut reader = self.reader()?;
        let cell = match &part {
            Some(Key::Index(index)) => reader.cell(content, *index)?.map(|cell| (*index, cell)),
            Some(Key::Entry(key)) => reader.entry(content, key)?.map(|cell| (u32::MAX as usize, cell)),
            _ => None,
        };
        // The program's own key may be equal to one that is another object.
        let is_sure_miss =
            matches!(&part, Some(key) if !matches!(key, Key::Entry(Value::Object(_)))) || size == 0;
        match (part.zip(cell), access) {
            (Some((key, (index, cell))), _) => {
                let mut old = member(&collection.text, index, &key, &cell, &mut reader)?;
                if let (Shape::Set, Key::Entry(member)) = (shape, key) {
                    old =
                        Input { text: format!("member of {}", collection.text).into(), value: member, ..old };
                }
                if name.name == "merge" || name.name.starts_with("compute") {
                    written.push(Read::Input(old.clone()));
                }
                result.is_copy = name.name.starts_with("get");
                reads.push(Read::Input(old));
            }
            (None, Access::AtKey | Access::AtIndex) if is_sure_miss => {
                reads.push(whole.as_role(if name.name.starts_with("get") && !given.is_empty() {
                    Role::Base
                } else {
                    Role::Index
                }));
                reads.extend(given.iter().flat_map(|operand| operand.reads.clone()));
            }
            (None, Access::AtKey | Access::AtIndex | Access::First | Access::Last)
                if size > 0 || !is_container =>
            {
                self.calls[call].is_found_by_value = true;
                result.is_copy = true;
            }
            (_, Access::Size | Access::First | Access::Last) => reads.push(whole),
            (_, Access::View) => result.backing = Some(collection),
            _ => {}
        }
        if name.name == "merge" || name.name.starts_with("compute") {
            reads = written.clone();
        }
        let own = &mut self.calls[call];
        (own.access, own.reads, own.written) = (access, reads, written);
        Ok(true)
    }

    fn read_through_view(
        &mut self,
        call: usize,
        name: &MemberName,
        collection: Backing,
        mut reads: Vec<Read>,
        result: &mut Operand,
    ) -> Going<bool> {
        let passes = match collection.loop_start {
            Some(start) => self.passes(&start, self.at)?,
            // The first pass of a loop is in the statement that made its iterator.
            None if self.description()?.text.starts_with("next in") => Some(0),
            None => None,
        };
        let content = content_of(collection.object, &mut self.reader()?)?;
        let access = match (name.name.as_str(), content) {
            _ if gives_view(name) => {
                let others = self.calls[call].operands[1..].to_vec();
                reads.extend(others.iter().flat_map(|operand| operand.reads.clone()));
                result.has_function = self.calls[call].operands.iter().any(|operand| operand.has_function);
                result.bound =
                    self.calls[call].operands.iter().flat_map(|operand| operand.bound.clone()).collect();
                result.backing = Some(collection);
                Access::View
            }
            ("hasNext" | "size" | "isEmpty", Some((content, ..))) => {
                reads.push(self.read(
                    collection.text,
                    Value::Object(collection.object),
                    Source::Size(content),
                ));
                Access::Size
            }
            ("next", Some((content, shape, _))) if !matches!(shape, Shape::Record | Shape::Scalar) => {
                let mut reader = self.reader()?;
                let children = passes
                    .map_or(Ok(Vec::new()), |index| reader.children(&Value::Object(content), index, 1))?;
                match children.first().zip(passes) {
                    Some((child, index)) => {
                        let base =
                            collection.text.trim_end_matches(".entrySet()").trim_end_matches(".keySet()");
                        let base = base.trim_end_matches(".values()");
                        reads.push(Read::Input(member(base, index, &child.key, &child.cell, &mut reader)?));
                    }
                    None => self.calls[call].is_found_by_value = true,
                }
                result.is_copy = shape != Shape::Map;
                Access::First
            }
            _ => return Ok(false),
        };
        self.calls[call].access = access;
        self.calls[call].reads = reads;
        Ok(true)
    }

    fn read_whole(
        &mut self,
        call: usize,
        name: &MemberName,
        site: Option<&CallSite>,
        result: &mut Operand,
    ) -> Going {
        let operands = self.calls[call].operands.clone();
        let collections = self.calls[call].collections.clone();
        let is_view = gives_view(name) && collections.len() == 1;
        let mut reads = Vec::new();
        let mut containers = Vec::new();
        for Backing { object, text, .. } in &collections {
            let value = Value::Object(*object);
            let mut reader = self.reader()?;
            let outline = reader.outline(&value)?;
            let declared = outline.map(|(type_id, ..)| reader.replay.catalog()[type_id].clone());
            let is_container =
                outline.is_some_and(|(_, shape, _)| !matches!(shape, Shape::Record | Shape::Scalar));
            containers.extend(is_container.then_some(*object));
            let source = match declared {
                _ if is_view && is_container => continue,
                None if name.owner == "java.io.PrintStream"
                    && collections[0].object == *object
                    && operands[0].object().is_some() =>
                {
                    continue;
                }
                None => Source::Outside("what this object holds is not recorded".into()),
                Some(_) if matches!(site, Some(CallSite::RecordMethod(_))) => Source::Contents(*object),
                // The JDK reads the program's objects only through their methods, and another library may use reflection.
                Some(declared) if declared.shape == Shape::Record && !declared.library => {
                    let may_reflect = site.is_none()
                        && (!is_jdk(&name.owner) || name.owner.starts_with("java.lang.reflect."));
                    let is_built_in = declared.supertypes.iter().any(|above| above == "java.lang.Throwable")
                        || is_jdk(&declared.name);
                    if may_reflect || is_built_in || name.name == "clone" {
                        let Read::Input(input) = self.read(text.clone(), value, Source::Contents(*object))
                        else {
                            continue;
                        };
                        reads.push(Read::Input(Input { is_sure: !may_reflect, ..input }));
                    }
                    continue;
                }
                Some(_) => Source::Elements(*object),
            };
            reads.push(self.read(text.clone(), value, source));
        }
        for operand in &operands {
            let is_container =
                operand.backing.is_some() || operand.object().is_some_and(|id| containers.contains(&id));
            let role = if is_container { Role::Base } else { Role::Value };
            reads.extend(self.deep_reads(operand).iter().map(|read| read.as_role(role)));
        }
        if is_view && !containers.is_empty() {
            result.backing = collections.first().cloned();
            self.calls[call].access = Access::View;
        }
        // A comparator or a collector passes its lambdas on.
        result.has_function = operands.iter().any(|operand| operand.has_function)
            && !name.result.starts_with("java.lang.")
            && name.result.contains('.');
        self.calls[call].written = reads.clone();
        self.calls[call].reads = reads;
        Ok(())
    }

    /// Takes the events that a call has just caused, so that the rest of the statement sees its changes. What a later
    /// instruction may have caused is left.
    fn absorb_own_events(&mut self, call: usize) -> Going {
        let mut later_names = Vec::new();
        let mut stores_later = false;
        for later in self.method.rest_of_statement(self.at) {
            match later {
                Action::Invoke(_, member) if !super::texts::is_boxing(member) => {
                    later_names.push(member.name.as_str())
                }
                Action::Dynamic(CallSite::Concatenate(_), _) => later_names.push(""),
                Action::StoreElement | Action::PutField(_) => stores_later = true,
                _ => {}
            }
        }
        let own = &self.calls[call];
        let has_function = own.operands.iter().any(|operand| operand.has_function);
        let has_objects = own.operands.iter().any(|operand| {
            !matches!(operand.value, Some(JValue::Primitive(_) | JValue::Text(..) | JValue::Boxed(..)))
        });
        let changes_one = !matches!(own.access, Access::Whole) && !later_names.is_empty();
        let may_change = !matches!(own.access, Access::Size)
            && !own.text.contains(".get(")
            && !own.text.contains(".contains");
        let may_call_back =
            has_objects && matches!(own.access, Access::Whole | Access::AtKey | Access::Adds | Access::First);
        let upcoming: Vec<(usize, Doing)> =
            self.upcoming().map(|(index, doing)| (index, doing.clone())).collect();
        let mut end = self.taken;
        let mut is_inside = false;
        for (index, doing) in upcoming {
            match doing {
                Doing::Returned(_) | Doing::Unwound => is_inside = false,
                _ if is_inside => continue,
                Doing::Call(function) => {
                    let name = self.simple_name(function);
                    let is_likely = later_names.is_empty() || has_function || is_common_callback(name);
                    is_inside = may_call_back && is_likely && !later_names.contains(&name);
                    if !is_inside {
                        break;
                    }
                }
                Doing::Own(Event::Change(object, kind)) => {
                    if self.is_first_sight(object, kind, self.events.doings[index].0)? {
                        continue;
                    }
                    let may_be_later = stores_later && matches!(kind, ChangeKind::Write(_));
                    if !may_change
                        || !self.is_given(call, object)?
                        || (may_be_later && self.calls[call].access == Access::Whole)
                    {
                        break;
                    }
                    if changes_one {
                        end = index + 1;
                        break;
                    }
                }
                Doing::Own(Event::Output(..)) if self.calls[call].text.contains("print") => {
                    end = index + 1;
                    if later_names.iter().any(|name| name.starts_with("print")) {
                        break;
                    }
                }
                _ => break,
            }
            end = index + 1;
        }
        self.absorb_until(end)
    }

    /// Whether an object is one that a call was given, or holds the content of one.
    fn is_given(&mut self, call: usize, object: ObjectId) -> Going<bool> {
        for given in self.calls[call].collections.clone() {
            let content = content_of(given.object, &mut self.jvm.evaluator.reader())?;
            if given.object == object || content.is_some_and(|content| content.0 == object) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a few references lead from what a call was given to an object.
    fn can_reach(&mut self, call: usize, wanted: ObjectId) -> Going<bool> {
        const MOST_OBJECTS: usize = 100;
        let mut replay = self.flows.cursors.at(self.calls[call].moment)?;
        let mut reads = Reads::default();
        let mut reader = Reader::new(&mut replay, &mut reads);
        let mut found: Vec<ObjectId> =
            self.calls[call].collections.iter().map(|given| given.object).collect();
        let mut seen: FxHashSet<ObjectId> = found.iter().copied().collect();
        for index in 0..MOST_OBJECTS {
            let Some(&object) = found.get(index).filter(|_| !seen.contains(&wanted)) else { break };
            for cell in
                reader.stored(object)?.map_or(Ok(Vec::new()), |mut view| view.cells(0, MOST_OBJECTS))?
            {
                if let Value::Object(inner) = cell.value
                    && seen.insert(inner)
                {
                    found.push(inner);
                }
            }
        }
        Ok(seen.contains(&wanted))
    }

    pub fn changed_by_library(&mut self, object: ObjectId, kind: ChangeKind, moment: Moment) -> Going {
        let Some(last) = self.calls.len().checked_sub(1) else {
            // Code that is not recorded may have done it on another thread, but only this method stores a single cell.
            let is_missed_store = matches!(kind, ChangeKind::Write(_)) && self.trust == Trust::Library;
            return if is_missed_store { Err(Stop::Contradicted) } else { Ok(()) };
        };
        let mut changer = None;
        for call in (0..=last).rev() {
            if changer.is_none() && self.calls[call].access != Access::Size && self.is_given(call, object)? {
                changer = Some(call);
            }
        }
        for call in (0..=last).rev() {
            if changer.is_none() && self.can_reach(call, object)? {
                changer = Some(call);
            }
        }
        let call = changer.unwrap_or(last);
        let own = &self.calls[call];
        let role =
            if own.access == Access::Adds || own.text.contains(".put(") { Role::Index } else { Role::Value };
        let mut reads = own.written.clone();
        reads.extend(
            own.callbacks.iter().rev().take(RECENT_RESULTS).map(|result| Read::Input(result.as_role(role))),
        );
        let text = own
            .collections
            .iter()
            .find(|given| given.object == object)
            .map_or(&own.text, |given| &given.text)
            .clone();
        let is_plain_store = matches!(own.access, Access::Adds | Access::AtIndex | Access::AtKey);
        let is_copy =
            is_plain_store && own.operands.len() > 1 && own.operands.last().is_some_and(|last| last.is_copy);
        let may_move = match kind {
            ChangeKind::Snapshot => true,
            ChangeKind::Write(_) => own.access != Access::AtIndex,
            ChangeKind::Insert => !is_plain_store,
            _ => false,
        };
        let at = own.at;
        for id in std::mem::take(&mut self.unclaimed) {
            self.drafted(id).reads.extend_from_slice(&reads);
        }
        let id = self.draft(FactKind::Event, text, Value::Object(object), moment, reads);
        let draft = self.drafted(id);
        (draft.at, draft.part) = (at, CHANGE);
        draft.is_sure = changer.is_some();
        draft.is_copy = is_copy && matches!(kind, ChangeKind::Insert | ChangeKind::Write(_));
        if may_move {
            self.calls[call].rearranged.push((id, object));
        }
        Ok(())
    }

    pub fn printed(&mut self, text: ArcStr, moment: Moment) {
        let Some(last) = self.calls.len().checked_sub(1) else { return };
        let printer =
            self.calls.iter().rposition(|call| call.text.contains("print") || call.text.contains("write"));
        let call = printer.unwrap_or(last);
        let id = self.draft(
            FactKind::Event,
            "output".into(),
            Value::Text(text),
            moment,
            vec![Read::Call(call, Role::Value)],
        );
        let at = self.calls[call].at;
        let draft = self.drafted(id);
        (draft.at, draft.part) = (at, OUTPUT);
    }

    /// Takes the arguments and the result of a recorded method that the library has called.
    pub fn called_back(&mut self, function: FunctionId, called: Moment) -> Going {
        let catalog = self.flows.trace.catalog().clone();
        let name = self.simple_name(function).to_owned();
        let call =
            self.calls.iter().rposition(|call| call.access != Access::Size && !call.operands.is_empty());
        let call = call.or(self.calls.len().checked_sub(1)).filter(|_| name != "<clinit>");
        if call.is_none() && name != "<clinit>" && self.trust == Trust::Library {
            return Err(Stop::Contradicted);
        }
        let at = call.map_or(self.at, |call| self.calls[call].at);
        let id = self.draft(FactKind::Event, name.as_str().into(), Value::Absent, called, Vec::new());
        let draft = self.drafted(id);
        (draft.at, draft.part) = (at, 128 + (function.0 % 32) as u8);
        let Some(call) = call else { return Ok(()) };
        loop {
            match self.peek().cloned() {
                Some(Doing::Argument(variable, value)) => {
                    let members = match self.calls[call].members.take() {
                        Some(members) => members,
                        None => {
                            self.members(&self.calls[call].collections.clone(), self.calls[call].moment)?
                        }
                    };
                    let origins = self.origins(call, &value, None, &members);
                    self.calls[call].members = Some(members);
                    let operand = Operand {
                        is_copy: origins.is_some(),
                        reads: origins.unwrap_or_else(|| self.calls[call].reads.clone()),
                        ..Operand::default()
                    };
                    let moment = self.take_own(self.taken, &operand, &value)?;
                    let id = self.give(
                        catalog[variable].name.as_str().into(),
                        value,
                        moment,
                        &operand,
                        Vec::new(),
                    );
                    let draft = self.drafted(id);
                    (draft.at, draft.part) = (at, 160 + (variable.0 % 90) as u8);
                }
                Some(Doing::Returned(value)) => {
                    self.take();
                    let text =
                        if name.starts_with("lambda$") { "lambda()".into() } else { format!("{name}()") };
                    if let Read::Input(result) = self.read(text, value, Source::Event(self.last_event))
                        && !result.value.is_absent()
                    {
                        self.calls[call].callbacks.push(Input { moment: self.last_event, ..result });
                    }
                    return Ok(());
                }
                Some(Doing::Own(Event::Change(..))) => self.absorb_until(self.taken + 1)?,
                _ => return Ok(()),
            }
        }
    }

    /// Where a value that a call has passed on may have come from: an operand, a callback's result, or an element.
    /// `index` is where it went, which tells equal elements apart if it is also where one was.
    pub fn origins(
        &self,
        call: usize,
        value: &Value,
        index: Option<usize>,
        members: &Members,
    ) -> Option<Vec<Read>> {
        const MOST_ORIGINS: usize = 8;
        let own = &self.calls[call];
        let mut operands: Vec<&Operand> = own.operands.iter().collect();
        for operand in &own.operands {
            if let Some(Making::Array(made)) = operand.making {
                operands.extend(self.arrays[made].elements.values());
            }
        }
        let is_it = |operand: &&&Operand| operand.as_recorded().is_some_and(|own| own == *value);
        let mut origins: Vec<Vec<Read>> =
            operands.iter().filter(is_it).map(|operand| operand.reads.clone()).collect();
        let results = own.callbacks.iter().rev().take(RECENT_RESULTS).find(|result| result.value == *value);
        origins.extend(results.map(|result| vec![Read::Input(result.clone())]));
        let like = members.like(value);
        let in_place = like
            .iter()
            .find(|input| matches!(input.source, Source::Cell(_, cell) if Some(cell as usize) == index));
        let like = in_place.map_or(like, std::slice::from_ref);
        origins.extend(like.iter().take(MOST_ORIGINS).map(|input| vec![Read::Input(input.clone())]));
        // Equal references lead to one object, wherever each was.
        let is_sure = origins.len() == 1;
        let marked = |read: Read| match read {
            Read::Input(input) if !is_sure => Read::Input(input.unsure()),
            other => other,
        };
        (!origins.is_empty()).then(|| origins.into_iter().flatten().map(marked).collect())
    }

    /// All that a call's result depends on.
    pub fn result_reads(&mut self, call: usize) -> Going<Vec<Read>> {
        let own = &self.calls[call];
        let role =
            if own.access == Access::Whole || own.text.contains(".compute") || own.text.contains(".merge(") {
                Role::Value
            } else {
                Role::Index
            };
        let mut reads = own.reads.clone();
        reads.extend(
            own.callbacks.iter().rev().take(MOST_RESULTS).map(|result| Read::Input(result.as_role(role))),
        );
        let Some(collection) = own.collections.first().cloned().filter(|_| own.is_found_by_value) else {
            return Ok(reads);
        };
        let (access, moment, result) = (own.access, own.moment, own.result.clone());
        let mut like = Vec::new();
        if let Some(result) = result {
            like = self.members(std::slice::from_ref(&collection), moment)?.like(&result).to_vec();
            // A call such as `take` waits for another thread to add its result.
            let changes = &self.calls[call].rearranged;
            let removal = self
                .steps
                .iter()
                .flat_map(|step| &step.1)
                .find(|draft| draft.at == self.calls[call].at && draft.part == CHANGE);
            if like.is_empty()
                && changes.is_empty()
                && let Some(removal) = removal.map(|draft| draft.moment)
            {
                like = self
                    .members(std::slice::from_ref(&collection), Moment(removal.0 - 1))?
                    .like(&result)
                    .to_vec();
            }
        }
        let is_at_end = matches!(access, Access::First | Access::Last)
            && collection.loop_start.is_none()
            && !self.calls[call].text.contains("next");
        match (&like[..], access) {
            ([], _) => {
                let value = Value::Object(collection.object);
                let source = Source::Elements(collection.object);
                reads.push(Read::Input(Input {
                    text: collection.text,
                    value,
                    moment,
                    source,
                    role: Role::Value,
                    is_sure: false,
                }));
            }
            ([only], _) => reads.push(Read::Input(only.clone())),
            ([.., last], Access::Last) if is_at_end => reads.push(Read::Input(last.clone())),
            ([first, ..], _) if is_at_end => reads.push(Read::Input(first.clone())),
            _ => reads.extend(like.iter().rev().take(8).map(|input| Read::Input(input.unsure()))),
        }
        Ok(reads)
    }
}
