//! Guards recorded code's calls into code that has no write barriers: native code, and the classes of the JDK's that
//! loaded before the agent. An array that goes to such code is read again when the call returns or calls back.

use std::hash::BuildHasher;

use wavestep_classfile::Kind::{Int, Reference};
use wavestep_classfile::{Assembler, Class, Edit, Error, Kind, Member, MemberRef, Signature, access, opcode};
use wavestep_java_common::selection::{is_bundled, is_jdk};

use super::barriers::{self, Site};
use super::call_effects::{CallEffect, declaration, effect_of, may_fill_its_result};
use super::{Context, call_hook};
use crate::wire;

#[derive(Clone, Copy)]
pub struct CallSite {
    pub index: usize,
    /// In the constant pool.
    pub callee: u16,
    pub opcode: u8,
    pub has_this: bool,
    /// The first free slot.
    pub scratch: u16,
}

/// The hooks around one call.
#[derive(Default)]
struct Guards {
    /// The parameters that are exposed.
    exposed: Vec<usize>,
    /// The hooks to call afterwards, each with the parameters to pass.
    after: Vec<(&'static str, Vec<usize>)>,
    /// Whether the method is likely to be a lambda, which has a name of its own.
    is_functional: bool,
    changes_this: bool,
}

/// Identifies a method to the agent, which cancels an exposure when the method called turns out to be rewritten.
fn fingerprint(name: &str, descriptor: &str) -> i32 {
    (rustc_hash::FxBuildHasher.hash_one((name, descriptor)) % 0x7fff + 1) as i32
}

/// Whether the JDK may call this method with a buffer of its own, as an `OutputStreamWriter` calls `write`.
fn may_be_callback(class: &Class, method: &Member) -> bool {
    let takes_array = method.descriptor.split(')').next().is_some_and(|parameters| parameters.contains('['));
    let can_override = method.is(access::PUBLIC | access::PROTECTED)
        && !method.is(access::STATIC)
        && method.name != "<init>";
    takes_array && can_override && class.supertypes.iter().any(|name| name != "java/lang/Object")
}

/// The prologue of a rewritten method that can be given arrays.
pub fn receive(class: &mut Class, method: &Member, edit: &mut Edit) -> Result<(), Error> {
    let signature = Signature::parse(&method.descriptor)?;
    let is_callback = may_be_callback(class, method);
    let out = &mut Assembler { out: &mut edit.prologue, pool: &mut class.pool };
    for (slot, _) in signature.slots(1).filter(|(_, parameter)| is_callback && parameter.starts_with('[')) {
        call_hook(out.load(Reference, slot), "Calls.given", &[Reference], "V")?;
    }
    if method.is(access::PRIVATE) || !signature.parameters.iter().any(|parameter| parameter.starts_with('['))
    {
        return Ok(());
    }
    call_hook(out.int(fingerprint(&method.name, &method.descriptor))?, "Calls.received", &[Int], "V")
}

pub fn guard(class: &mut Class, site: CallSite, edit: &mut Edit, context: &mut Context) -> Result<(), Error> {
    let callee = class.pool.member(site.callee)?;
    let descriptor = callee.descriptor.to_owned();
    let signature = Signature::parse(&descriptor)?;
    let effect = effect_of(class, callee)?;
    let Some(guards) = guards(class, callee, &signature, &effect, site, context) else {
        let barrier_site = Site { index: site.index, scratch: site.scratch };
        return barriers::around_call(class, site.callee, effect, barrier_site, edit);
    };
    let fills_result = may_fill_its_result(callee);
    let fingerprint =
        if guards.is_functional { wire::ANY_CALLEE as i32 } else { fingerprint(callee.name, &descriptor) };
    let slots: Vec<(u16, Kind)> =
        signature.slots(site.scratch).map(|(slot, parameter)| (slot, Kind::of(parameter))).collect();
    let needed = guards.exposed.iter().chain(guards.after.iter().flat_map(|(_, passed)| passed));
    if let Some(&first) = needed.min() {
        edit.extra_locals = edit.extra_locals.max(1 + signature.width());
        let out = &mut Assembler { out: &mut edit.before[site.index], pool: &mut class.pool };
        for &(slot, kind) in slots[first..].iter().rev() {
            out.store(kind, slot);
        }
        for &parameter in &guards.exposed {
            out.load(Reference, slots[parameter].0).int(fingerprint)?;
            call_hook(out, "Calls.exposeArray", &[Reference, Int], "V")?;
        }
        for &(slot, kind) in &slots[first..] {
            out.load(kind, slot);
        }
    }
    let out = &mut Assembler { out: &mut edit.after[site.index], pool: &mut class.pool };
    for (hook, passed) in &guards.after {
        for &parameter in passed {
            out.load(slots[parameter].1, slots[parameter].0);
        }
        call_hook(out, hook, &passed.iter().map(|&parameter| slots[parameter].1).collect::<Vec<_>>(), "V")?;
    }
    for &parameter in guards.exposed.iter().rev() {
        call_hook(out.load(Reference, slots[parameter].0), "Calls.endExposure", &[Reference], "V")?;
    }
    if guards.changes_this {
        call_hook(out.load(Reference, 0), "touched", &[Reference], "V")?;
    }
    if fills_result {
        call_hook(out.dup(Reference), "touched", &[Reference], "V")?;
    }
    Ok(())
}

/// None where the call gets the barriers that it would in a library.
fn guards(
    class: &Class,
    callee: MemberRef,
    signature: &Signature,
    effect: &CallEffect,
    site: CallSite,
    context: &Context,
) -> Option<Guards> {
    let MemberRef { owner, name, .. } = callee;
    let parameters = &signature.parameters;
    let own = declaration(class, callee);
    if own.is_some_and(|method| method.is(access::NATIVE)) && !is_jdk(owner) {
        return Some(Guards { changes_this: site.has_this, ..touching(parameters) });
    }
    match effect {
        CallEffect::None => {}
        CallEffect::Fills(arrays) if !is_reflective(callee) => {
            return Some(Guards { exposed: arrays.clone(), ..Guards::default() });
        }
        CallEffect::Fills(_) => {}
        // It can throw with its work half done.
        CallEffect::Copies => {
            return Some(Guards {
                exposed: vec![2],
                after: vec![("copied", vec![2, 3, 4])],
                ..Guards::default()
            });
        }
        _ => return None,
    }
    if is_reflective(callee) {
        return Some(touching(parameters));
    }
    // An exposure is how a callback knows that its arrays are up to date.
    let needs_no_exposure = |method: &Member| !method.is(access::ABSTRACT) && !may_be_callback(class, method);
    let is_ours = owner == class.name || (context.request.is_rewritten)(owner);
    let is_certain = site.opcode == opcode::INVOKESTATIC || name == "<init>";
    if is_jdk(owner)
        || owner.starts_with('[')
        || own.is_some_and(needs_no_exposure)
        || (is_ours && is_certain)
        || (!is_ours && is_bundled(&owner.replace('/', ".")))
    {
        return Some(Guards::default());
    }
    // The method may be native, or inherited from the JDK.
    Some(Guards {
        exposed: (0..parameters.len()).filter(|&parameter| parameters[parameter].starts_with('[')).collect(),
        is_functional: is_ours && site.opcode == opcode::INVOKEINTERFACE,
        ..Guards::default()
    })
}

/// Whether it calls some other method, which is given its arguments as mere objects.
fn is_reflective(callee: MemberRef) -> bool {
    ["java/lang/reflect/Method", "java/lang/invoke/MethodHandle"].contains(&callee.owner)
        && callee.name.starts_with("invoke")
}

/// Reads again the objects among the parameters.
fn touching(parameters: &[&str]) -> Guards {
    let objects = (0..parameters.len()).filter(|&parameter| Kind::of(parameters[parameter]) == Reference);
    Guards { after: objects.map(|parameter| ("touched", vec![parameter])).collect(), ..Guards::default() }
}
