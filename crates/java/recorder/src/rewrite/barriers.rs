//! Puts write barriers into a class that is not recorded: after each of its writes, it tells the agent which object
//! has changed. The agent ignores an object that the recording has not named, and otherwise reads it again.
//!
//! As in `method`, an object that may be null is only ever duplicated on the operand stack.

use wavestep_classfile::Kind::{Int, Long, Reference};
use wavestep_classfile::{
    Assembler, Class, Code, Construction, Edit, Error, Instruction, Kind, MemberRef, Operation, Signature,
    access, opcode,
};
use wavestep_java_common::selection::is_jdk;

use super::call_effects::{CallEffect, MemoryLength, effect_of, may_fill_its_result};
use super::call_hook;
use super::method::table_stores;
use crate::wire;

/// For a static that the recording has, gives the head of the message that writes it.
pub type StaticHeads<'a> = &'a mut dyn FnMut(MemberRef) -> Option<i32>;

/// Tells whether the class writes anything, and so has changed.
pub fn insert(class: &mut Class, static_heads: StaticHeads) -> Result<bool, Error> {
    let mut has_changed = false;
    for method in 0..class.methods.len() {
        let Some(code) = class.code(method)? else { continue };
        let mut edit = Edit { extra_locals: 3, extra_stack: 7, ..Edit::new(&code) };
        let mut inserted = after_writes(class, &code, &mut edit, static_heads);
        if inserted.is_ok() && edit.is_empty() {
            continue;
        }
        inserted = inserted.and_then(|()| class.apply(method, &code, &edit));
        if inserted.is_err() {
            mark_all_at_end(class, method, &code)?;
        }
        has_changed = true;
    }
    Ok(has_changed)
}

/// For a method that has no room for its barriers.
fn mark_all_at_end(class: &mut Class, method: usize, code: &Code) -> Result<(), Error> {
    let mut edit = Edit::new(code);
    let returns = code.instructions.iter().zip(&mut edit.before);
    let returns = returns.filter(|(instruction, _)| matches!(instruction.operation, Operation::Return(_)));
    for out in returns.map(|(_, out)| out).chain([&mut edit.on_exception]) {
        call_hook(&mut Assembler { out, pool: &mut class.pool }, "Dirty.markAll", &[], "V")?;
    }
    edit.extra_stack = 1;
    class.apply(method, code, &edit)
}

fn after_writes(class: &mut Class, code: &Code, edit: &mut Edit, heads: StaticHeads) -> Result<(), Error> {
    if code.max_locals > u16::MAX - 260 {
        return Err(Error::TooLarge("the locals of a method"));
    }
    let construction = code.construction(&class.pool)?;
    let unshared = unshared_start(class, code, &construction);
    let table_stores = table_stores(code);
    let scratch = code.max_locals;
    for (index, instruction) in code.instructions.iter().enumerate().skip(unshared) {
        let site = Site { index, scratch };
        after_handle_call(class, instruction, &mut edit.after[index])?;
        match instruction.operation {
            Operation::Field(field)
                if instruction.opcode == opcode::PUTFIELD
                    && construction[index] != Construction::UsesThis =>
            {
                after_field(class, field, site, edit)?;
            }
            Operation::Field(field) if instruction.opcode == opcode::PUTSTATIC => {
                before_static(class, field, site, edit, heads)?;
            }
            Operation::ArrayStore(element) if !table_stores[index] => {
                let kind = Kind::of(element);
                let before = &mut Assembler { out: &mut edit.before[index], pool: &mut class.pool };
                before.store(kind, scratch).op(opcode::DUP2).load(kind, scratch);
                let after = &mut Assembler { out: &mut edit.after[index], pool: &mut class.pool };
                call_hook(after, "Barriers.element", &[Reference, Int], "V")?;
            }
            Operation::Invoke(callee) if instruction.opcode != opcode::INVOKEDYNAMIC => {
                let member = class.pool.member(callee)?;
                let effect = effect_of(class, member)?;
                let fills_result = may_fill_its_result(member);
                around_call(class, callee, effect, site, edit)?;
                if fills_result {
                    let after = &mut Assembler { out: &mut edit.after[index], pool: &mut class.pool };
                    call_hook(after.dup(Reference), "Dirty.mark", &[Reference], "V")?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Follows a call by a method handle, which may lead to a method that has no barriers. A dynamic language's call is one too.
pub fn after_handle_call(class: &mut Class, call: &Instruction, after: &mut Vec<u8>) -> Result<(), Error> {
    let Operation::Invoke(callee) = call.operation else { return Ok(()) };
    let callee = class.pool.member(callee)?;
    let is_by_handle =
        call.opcode == opcode::INVOKEDYNAMIC || callee.owner == "java/lang/invoke/MethodHandle";
    if !is_by_handle || !callee.name.starts_with("invoke") || is_jdk(&class.name) {
        return Ok(());
    }
    call_hook(&mut Assembler { out: after, pool: &mut class.pool }, "IndirectCalls.handleCalled", &[], "V")
}

/// How many instructions at the start of a constructor only copy values into a `this` that nothing else has seen.
/// Many classes write nothing else, and one that is left as it is loads sooner.
fn unshared_start(class: &Class, code: &Code, construction: &[Construction]) -> usize {
    if construction.first() != Some(&Construction::Before) {
        return 0;
    }
    let is_this = |operation: &Operation| *operation == Operation::Load(Reference, 0);
    let is_plain_constructor = |callee: u16| {
        let callee = class.pool.member(callee);
        callee.is_ok_and(|callee| {
            callee.name == "<init>" && ["java/lang/Object", "java/lang/Record"].contains(&callee.owner)
        })
    };
    let mut count = 0;
    loop {
        count += match &code.instructions[count..] {
            [this, call, ..]
                if is_this(&this.operation)
                    && matches!(call.operation, Operation::Invoke(callee) if is_plain_constructor(callee)) =>
            {
                2
            }
            [this, value, store, ..] if is_this(&this.operation) && store.opcode == opcode::PUTFIELD => {
                let is_constant = (1..=opcode::LDC2_W).contains(&value.opcode);
                if !is_constant && !matches!(value.operation, Operation::Load(..)) {
                    break;
                }
                3
            }
            _ => break,
        };
    }
    let loops_back = code.instructions.iter().flat_map(|jump| jump.targets()).any(|target| target < count);
    if loops_back { 0 } else { count }
}

/// An instruction, and the first free slot.
#[derive(Clone, Copy)]
pub struct Site {
    pub index: usize,
    pub scratch: u16,
}

/// What the agent's `Barriers.watch` gives a class, as in `com/acme/Bank`: part of the hash of its Java name.
fn class_key(class: &str) -> i32 {
    let hash = class
        .replace('/', ".")
        .encode_utf16()
        .fold(0u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    (hash % wire::CLASS_KEYS) as i32
}

fn after_field(class: &mut Class, field: u16, site: Site, edit: &mut Edit) -> Result<(), Error> {
    let target = class.pool.member(field)?;
    let kind = Kind::of(target.descriptor);
    let key = class_key(target.owner);
    let own = class.fields.iter().find(|own| target.owner == class.name && own.name == target.name);
    // Another thread may act on a volatile write before the barrier after it has run.
    let may_be_volatile = own.is_none_or(|own| own.is(access::VOLATILE));
    let begun = site.scratch + 2;

    let before = &mut Assembler { out: &mut edit.before[site.index], pool: &mut class.pool };
    before.store(kind, site.scratch).dup(Reference);
    if may_be_volatile {
        call_hook(
            before.dup(Reference).int(key)?,
            "Barriers.beginField",
            &[Reference, Int],
            Reference.descriptor(),
        )?;
        before.store(Reference, begun);
    }
    before.load(kind, site.scratch);

    let after = &mut Assembler { out: &mut edit.after[site.index], pool: &mut class.pool };
    if may_be_volatile {
        call_hook(
            after.load(Reference, begun).int(key)?,
            "Barriers.endField",
            &[Reference, Reference, Int],
            "V",
        )
    } else {
        call_hook(after.int(key)?, "Barriers.field", &[Reference, Int], "V")
    }
}

/// A static of a recorded class is a variable, so its write is reported as recorded code reports one.
fn before_static(
    class: &mut Class,
    field: u16,
    site: Site,
    edit: &mut Edit,
    heads: StaticHeads,
) -> Result<(), Error> {
    let target = class.pool.member(field)?;
    let kind = Kind::of(target.descriptor);
    if target.owner == class.name && class.fields.iter().any(|own| own.name == target.name) {
        return Ok(());
    }
    let Some(head) = heads(target) else { return Ok(()) };
    let before = &mut Assembler { out: &mut edit.before[site.index], pool: &mut class.pool };
    // The other class's initialiser runs, or fails, before the write.
    before.op_on(opcode::GETSTATIC, field).pop(kind);
    call_hook(before.dup(kind).int(head)?, "Hooks.write", &[kind, Int], "V")
}

/// Marks what a call writes where no barrier can be put.
pub fn around_call(
    class: &mut Class,
    callee: u16,
    effect: CallEffect,
    site: Site,
    edit: &mut Edit,
) -> Result<(), Error> {
    let Some(first) = effect.first_parameter() else { return Ok(()) };
    let signature = Signature::parse(class.pool.member(callee)?.descriptor)?;
    let slots: Vec<(u16, Kind)> =
        signature.slots(site.scratch).map(|(slot, parameter)| (slot, Kind::of(parameter))).collect();
    let begun = site.scratch + signature.width();
    edit.extra_locals = edit.extra_locals.max(2 + signature.width());
    edit.extra_stack = edit.extra_stack.max(8);
    let load = |out: &mut Assembler, parameters: &[usize]| {
        for &parameter in parameters {
            out.load(slots[parameter].1, slots[parameter].0);
        }
    };
    let load_memory = |out: &mut Assembler, base: usize, length: MemoryLength| {
        load(out, &[base, base + 1]);
        if slots[base + 1].1 == Int {
            out.op(opcode::I2L);
        }
        match length {
            MemoryLength::Bytes(bytes) => drop(out.int(bytes)?.op(opcode::I2L)),
            MemoryLength::Parameter(parameter) => load(out, &[parameter]),
        }
        Ok::<(), Error>(())
    };
    let mark_each = |out: &mut Assembler, parameters: &[usize]| {
        parameters.iter().try_for_each(|&parameter| {
            load(out, &[parameter]);
            call_hook(out, "Dirty.mark", &[Reference], "V")
        })
    };

    let before = &mut Assembler { out: &mut edit.before[site.index], pool: &mut class.pool };
    for &(slot, kind) in slots[first..].iter().rev() {
        before.store(kind, slot);
    }
    match effect {
        // The call may throw, with its work half done.
        CallEffect::Fills(ref arrays) => mark_each(before, arrays)?,
        CallEffect::Copies => {
            load(before, &[2, 3, 4]);
            call_hook(before, "Barriers.copying", &[Reference, Int, Int], "V")?;
        }
        CallEffect::WritesMemory { base, length, is_synchronising: true } => {
            load_memory(before, base, length)?;
            call_hook(before, "Barriers.beginMemory", &[Reference, Long, Long], Reference.descriptor())?;
            before.store(Reference, begun);
        }
        CallEffect::DefinesHidden { host, bytes, flags } => {
            load(before, &[host, bytes]);
            match flags {
                Some(flags) => load(before, &[flags]),
                None => drop(before.int(-1)?),
            }
            call_hook(before, "Libraries.hidden", &[Reference, Reference, Int], "[B")?;
            before.store(Reference, slots[bytes].0);
        }
        _ => {}
    }
    for &(slot, kind) in &slots[first..] {
        before.load(kind, slot);
    }

    let after = &mut Assembler { out: &mut edit.after[site.index], pool: &mut class.pool };
    match effect {
        CallEffect::Fills(ref arrays) => mark_each(after, arrays),
        CallEffect::Copies => {
            load(after, &[2, 3, 4]);
            call_hook(after, "Barriers.elements", &[Reference, Int, Int], "V")
        }
        CallEffect::CopiesText => {
            load(after, &[2, 3, 1, 0]);
            call_hook(after.op(opcode::ISUB), "Barriers.elements", &[Reference, Int, Int], "V")
        }
        CallEffect::SetsElement => {
            load(after, &[0, 1]);
            call_hook(after, "Barriers.element", &[Reference, Int], "V")
        }
        CallEffect::WritesMemory { base, length, is_synchronising } => {
            load_memory(after, base, length)?;
            if is_synchronising {
                after.load(Reference, begun);
            } else {
                after.op(opcode::ACONST_NULL);
            }
            call_hook(after, "Barriers.endMemory", &[Reference, Long, Long, Reference], "V")
        }
        CallEffect::None | CallEffect::DefinesHidden { .. } => Ok(()),
    }
}
