//! Works out from bytecode which objects a thread can have changed between one line and the next.
//! Invariant: a move that the bytecode does not explain may have changed anything.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_classfile::{Bytecode, HeapWrite, LineExit, LineExits, MemberRef, Operand, Pool};
use wavestep_model::{ObjectId, Value};

use crate::classes::{Cache, Class, Jvm, MethodInfo};
use crate::ids::{JvmThreadId, MethodId, ReferenceTypeId};
use crate::objects::ClassLayout;
use crate::packet::command::{BYTECODES, CONSTANT_POOL};
use crate::packet::{CodeLocation, Part, Result, optional};
use crate::target::Frame;

const SYNCHRONIZED: i32 = 0x20;
const VOLATILE: i32 = 0x40;

/// What has been read of the program's code. None is what the JVM would not give.
#[derive(Default)]
pub struct Bytecodes {
    pools: FxHashMap<ReferenceTypeId, Option<Rc<Pool>>>,
    methods: FxHashMap<(ReferenceTypeId, MethodId), Option<Rc<MethodCode>>>,
    exits: FxHashMap<CodeLocation, Rc<LineExits>>,
    /// The class that another means by a name.
    owners: FxHashMap<(ReferenceTypeId, String), Rc<Class>>,
}

struct MethodCode {
    member: MethodInfo,
    bytecode: Bytecode,
    pool: Rc<Pool>,
}

/// Where a thread was at a step.
pub struct LastStep {
    pub thread: JvmThreadId,
    /// All of them, the library's too.
    pub frames: Vec<Frame>,
    /// The innermost frame's variables, by slot.
    pub slots: Vec<(i32, Value)>,
}

/// The objects that may have been written to.
#[derive(Default)]
pub struct Changes {
    objects: FxHashSet<ObjectId>,
    pub elements: Vec<(ObjectId, usize)>,
    any_array: bool,
    any_field: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.elements.is_empty() && !self.any_array && !self.any_field
    }

    /// Whether an object's content is sure to be as it was, `elements` apart. After any write a collection's
    /// is not, since it lies in other objects, such as an array that the program holds too.
    pub fn spare(&self, object: ObjectId, cache: &Cache) -> bool {
        let is_untouched = |layout: &Rc<ClassLayout>| {
            let kind_is =
                if layout.is_array() { !self.any_array } else { layout.is_record() && !self.any_field };
            kind_is && !self.objects.contains(&object)
        };
        self.is_empty()
            || cache.types.get(&object).and_then(|class| cache.layouts.get(class)).is_some_and(is_untouched)
    }

    /// None if they are beyond telling.
    fn add(&mut self, writes: &FxHashSet<HeapWrite>, slots: &[(i32, Value)]) -> Option<()> {
        let held =
            |local: u16| slots.iter().find(|(slot, _)| *slot == i32::from(local)).map(|(_, value)| value);
        let number = |Operand { local, plus }| match local.map_or(Some(&Value::Int(0)), held) {
            Some(Value::Int(base)) => usize::try_from(base.wrapping_add(plus)).ok(),
            _ => None,
        };
        for write in writes {
            let (local, index) = match *write {
                HeapWrite::Local(local) => (Some(local), None),
                HeapWrite::Element(local, index) => (Some(local), number(index)),
                HeapWrite::SomeArray | HeapWrite::SomeField => (None, None),
                HeapWrite::Anything => return None,
            };
            match (local.and_then(held), index) {
                (Some(&Value::Object(array)), Some(index)) => self.elements.push((array, index)),
                (Some(Value::Object(object)), None) => _ = self.objects.insert(*object),
                _ => {
                    self.any_array |= *write != HeapWrite::SomeField;
                    self.any_field |= matches!(write, HeapWrite::SomeField | HeapWrite::Local(_));
                }
            }
        }
        Some(())
    }
}

impl Jvm {
    /// What a thread can have changed on its way from a step to these frames, if that can be told.
    pub fn changes(&mut self, last: &LastStep, now: &[Frame]) -> Option<Changes> {
        let is_same =
            |(old, new): &(&Frame, &Frame)| (old.location, old.is_in_glue) == (new.location, new.is_in_glue);
        let unmoved = last.frames.iter().zip(now).take_while(is_same).count();
        let mut changes = Changes::default();
        let mut is_explained = false;
        let mut from = last.frames.last()?.location;
        let mut slots = &last.slots[..];
        for (depth, frame) in last.frames.iter().enumerate().rev() {
            let arrival = if depth <= unmoved { self.arrival(from, &now[depth..]) } else { None };
            // A call can return to the very start of a line.
            if depth + 1 < last.frames.len() && frame.code.starts_line(from.index) {
                is_explained |= arrival == Some(LineExit::Line(from.index as usize));
                break;
            }
            let exits = self.exits(from, frame);
            if let Some(writes) = arrival.and_then(|exit| exits.get(&exit)) {
                changes.add(writes, slots)?;
                is_explained = true;
            }
            let Some(writes) = exits.get(&LineExit::Return) else { break };
            changes.add(writes, slots)?;
            from = self.after_call(last.frames[..depth].last()?, frame)?;
            slots = &[];
        }
        is_explained.then_some(changes)
    }

    /// The exit from a method that would leave it, and whatever it has called, as these frames are.
    fn arrival(&mut self, from: CodeLocation, frames: &[Frame]) -> Option<LineExit> {
        let at = frames
            .first()
            .filter(|at| CodeLocation { index: from.index, ..at.location } == from && !at.is_in_glue)?;
        match &frames[1..] {
            [] => Some(LineExit::Line(at.location.index as usize)),
            [callee] if callee.location.index == 0 && !callee.is_in_glue => {
                let callee = self.method(callee.location).filter(|callee| !callee.member.is(SYNCHRONIZED))?;
                Some(LineExit::Call(at.location.index as usize, callee.member.name.clone()))
            }
            _ => None,
        }
    }

    /// Where a caller goes on, if it is the program's own and nothing stands between it and its callee.
    fn after_call(&mut self, caller: &Frame, callee: &Frame) -> Option<CodeLocation> {
        if !caller.code.is_own || caller.is_in_glue {
            return None;
        }
        let calling = self.method(caller.location)?;
        let called = self.method(callee.location)?;
        let next = calling.bytecode.after_call(
            caller.location.index as usize,
            &called.member.name,
            &calling.pool,
        )?;
        Some(CodeLocation { index: next as u64, ..caller.location })
    }

    fn exits(&mut self, from: CodeLocation, frame: &Frame) -> Rc<LineExits> {
        if let Some(exits) = self.cache.bytecodes.exits.get(&from) {
            return exits.clone();
        }
        let exits = self.method(from).and_then(|method| {
            let starts_line = |offset| frame.code.starts_line(offset as u64);
            let is_plain =
                |field: MemberRef, is_static| self.is_plain(from.class, field, is_static) == Some(true);
            method.bytecode.exits(from.index as usize, &method.pool, starts_line, is_plain).ok()
        });
        self.cache.bytecodes.exits.entry(from).or_insert(Rc::new(exits.unwrap_or_default())).clone()
    }

    fn is_plain(&mut self, user: ReferenceTypeId, field: MemberRef, is_static: bool) -> Option<bool> {
        let class = self.class(user).ok()?;
        let key = (user, field.owner.replace('/', "."));
        let owner = match self.cache.bytecodes.owners.get(&key) {
            _ if class.name == key.1 => class,
            // Another class may have yet to be initialised.
            _ if is_static => return None,
            Some(owner) => owner.clone(),
            None => {
                let owner = self.class_named(&key.1).ok()??;
                self.cache.bytecodes.owners.entry(key).or_insert(owner).clone()
            }
        };
        Some(!owner.field(field.name)?.is(VOLATILE))
    }

    /// A connection that fails here fails again at the next read, which reports it.
    fn method(&mut self, location: CodeLocation) -> Option<Rc<MethodCode>> {
        let key = (location.class, location.method);
        if !self.cache.bytecodes.methods.contains_key(&key) {
            let method = self.read_method(location).ok().flatten().map(Rc::new);
            self.cache.bytecodes.methods.insert(key, method);
        }
        self.cache.bytecodes.methods[&key].clone()
    }

    fn read_method(
        &mut self,
        CodeLocation { class, method, .. }: CodeLocation,
    ) -> Result<Option<MethodCode>> {
        if !self.cache.bytecodes.pools.contains_key(&class) {
            let reply = self.wire.ask(CONSTANT_POOL, &[Part::Class(class)]);
            let pool = reply.and_then(|mut reply| Ok(Pool::of(reply.int()? as u16, reply.bytes()?).ok()));
            self.cache.bytecodes.pools.insert(class, optional(pool)?.flatten().map(Rc::new));
        }
        let mut reply = self.wire.ask(BYTECODES, &[Part::Class(class), Part::Method(method)])?;
        let member = self.methods(class)?.iter().find(|member| member.id == method).cloned();
        let parts =
            member.zip(Bytecode::read(reply.bytes()?).ok()).zip(self.cache.bytecodes.pools[&class].clone());
        Ok(parts.map(|((member, bytecode), pool)| MethodCode { member, bytecode, pool }))
    }
}
