//! Applies `patches.txt`, which makes the JDK report what it does to objects that the program holds.
//!
//! `class` lines name classes, and the lines under them read `WHEN METHODS : HOOK(ARGUMENTS)`. METHODS are
//! globs of a name and descriptor; one that fits nothing is for another JDK. A hook is in the agent's
//! `Changes` unless it names a class. WHEN is one of:
//!
//! - `entry`, where `$N = HOOK(...)` replaces a parameter;
//! - `exit`, before each return, with the value as `result`; or `leave`, which includes exceptions;
//! - `around`, with two hooks and a semicolon between them: one for `entry`, and one for `leave`;
//! - `store FIELD`, before a write to it, with the object and the value as `stored`;
//! - `call METHOD`, before a call that fits the glob, with the receiver and the one argument as `stored`, or with a
//!   receiver that has no arguments as `receiver`; and `after METHOD`, when a call of it returns;
//! - `swap METHOD`, after a call of it that compares and sets. Its result, its object and the new value are `swapped`;
//! - `element`, before a write to an array, where the hook gets the array, the index and the value;
//! - `keep METHOD`, at exit, with the int that the call of METHOD returned as `kept`.
//!
//! Other arguments are `this`, `this.FIELD` (with bars between its names in different JDKs), `$N` and numbers.
//! What follows `stepping` applies only when the user steps into library code.

use std::sync::LazyLock;

use wavestep_classfile::Kind::{Int, Reference};
use wavestep_classfile::{
    Assembler, Class, Code, Edit, Error, Kind, Member, MemberRef, Operation, Pool, Signature, access, opcode,
};
use wavestep_model::text::glob_matches;

use super::call_hook;
use super::method::around_array_store;
use crate::wire;

struct Patch {
    classes: Vec<&'static str>,
    for_stepping: bool,
    when: &'static str,
    /// The field or method that `store`, `call` or `keep` names.
    subject: &'static str,
    methods: Vec<&'static str>,
    replaces: Option<&'static str>,
    hook: &'static str,
    arguments: Vec<&'static str>,
}

static PATCHES: LazyLock<Vec<Patch>> = LazyLock::new(|| {
    let mut patches = Vec::new();
    let mut classes = Vec::new();
    let mut for_stepping = false;
    let mut after_class = false;
    for line in include_str!("patches.txt").lines().filter(|line| !line.starts_with('#')) {
        for_stepping |= line == "stepping";
        if let Some(names) = line.strip_prefix("class ") {
            classes.retain(|_| after_class);
            classes.extend(names.split(' '));
        } else if let Some((selector, call)) = line.trim().split_once(" : ") {
            let mut words = selector.split(' ');
            let when = words.next().unwrap_or_default();
            let subject = if matches!(when, "store" | "call" | "after" | "keep" | "swap") {
                words.next().unwrap_or_default()
            } else {
                ""
            };
            let methods: Vec<&str> = words.collect();
            let calls = match call.split_once("; ") {
                Some((first, last)) => vec![("entry", first), ("leave", last)],
                None => vec![(when, call)],
            };
            for (when, call) in calls {
                let (replaces, call) =
                    call.split_once(" = ").map_or((None, call), |(replaced, call)| (Some(replaced), call));
                let mut parts = call.split(['(', ',', ' ', ')']).filter(|part| !part.is_empty());
                let hook = parts.next().unwrap_or_default();
                patches.push(Patch {
                    classes: classes.clone(),
                    for_stepping,
                    when,
                    subject,
                    methods: methods.clone(),
                    replaces,
                    hook,
                    arguments: parts.collect(),
                });
            }
        }
        after_class = line.starts_with("class ");
    }
    patches
});

const UNFAMILIAR: Error = Error::Unsupported("its inside is not as in the JDKs that wavestep knows");

/// The classes that have patches, as in `java.util.ArrayList`.
pub fn classes(stepping: bool) -> Vec<&'static str> {
    let mut names: Vec<&str> = PATCHES
        .iter()
        .filter(|patch| stepping || !patch.for_stepping)
        .flat_map(|patch| patch.classes.clone())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Tells whether the class has any patches.
pub fn apply(class: &mut Class, stepping: bool) -> Result<bool, Error> {
    let name = class.name.replace('/', ".");
    let patches: Vec<&Patch> = PATCHES
        .iter()
        .filter(|patch| patch.classes.contains(&&*name) && (stepping || !patch.for_stepping))
        .collect();
    for index in 0..if patches.is_empty() { 0 } else { class.methods.len() } {
        let method = &class.methods[index];
        let identity = format!("{}{}", method.name, method.descriptor);
        let fitting: Vec<_> = patches.iter().filter(|patch| patch.fits(method, &identity)).collect();
        let Some(code) = (!fitting.is_empty()).then(|| class.code(index)).transpose()?.flatten() else {
            continue;
        };
        let mut edit = Edit { extra_locals: 3, extra_stack: 6, ..Edit::new(&code) };
        let patched = PatchedMethod { class: &class.name, fields: &class.fields, method, code: &code };
        fitting.into_iter().try_for_each(|patch| patch.insert(&patched, &mut edit, &mut class.pool))?;
        if !edit.is_empty() {
            class.apply(index, &code, &edit)?;
        }
    }
    Ok(!patches.is_empty())
}

/// The method being patched.
struct PatchedMethod<'a> {
    class: &'a str,
    fields: &'a [Member],
    method: &'a Member,
    code: &'a Code,
}

impl PatchedMethod<'_> {
    /// The slot and descriptor of `$N`.
    fn parameter(&self, name: &str) -> Option<(u16, &str)> {
        let position = name.strip_prefix('$')?.parse::<usize>().ok()? - 1;
        Signature::parse(&self.method.descriptor)
            .ok()?
            .slots((!self.method.is(access::STATIC)).into())
            .nth(position)
    }

    fn assigns(&self, slot: u16) -> bool {
        self.code.instructions.iter().any(|instruction| matches!(instruction.operation, Operation::Store(_, to) | Operation::Increment(to, _) if to == slot))
    }
}

impl Patch {
    fn fits(&self, method: &Member, identity: &str) -> bool {
        let needs_this = self.arguments.iter().any(|argument| argument.starts_with("this"));
        let may_start = |glob: &str| identity.starts_with(glob.split(['*', '?']).next().unwrap_or_default());
        !method.is(access::SYNTHETIC | if needs_this { access::STATIC } else { 0 })
            && self.methods.iter().any(|glob| may_start(glob) && glob_matches(glob, identity))
    }

    fn insert(&self, patched: &PatchedMethod, edit: &mut Edit, pool: &mut Pool) -> Result<(), Error> {
        let kept = patched.code.max_locals;
        // An exit hook gets a parameter as it was on entry, and one int can be kept for that.
        let mut reassigned = self
            .arguments
            .iter()
            .filter_map(|argument| patched.parameter(argument))
            .filter(|&(slot, _)| self.when == "exit" && patched.assigns(slot));
        let saved = match (reassigned.next(), reassigned.next()) {
            (None, _) => None,
            (Some((slot, "I")), None) if !edit.keeps_int => Some(slot),
            _ => return Err(UNFAMILIAR),
        };
        if saved.is_some() || self.when == "keep" {
            let out = &mut Assembler { out: &mut edit.prologue, pool };
            match saved {
                Some(slot) => out.load(Int, slot).store(Int, kept),
                None => out.int(0)?.store(Int, kept),
            };
            edit.keeps_int = true;
        }
        let call =
            |out: &mut Vec<u8>, pool: &mut Pool| self.call(patched, saved, &mut Assembler { out, pool });
        match self.when {
            "entry" => call(&mut edit.prologue, pool)?,
            "leave" => call(&mut edit.on_exception, pool)?,
            _ => {}
        }
        for (index, instruction) in patched.code.instructions.iter().enumerate() {
            match (self.when, &instruction.operation) {
                ("exit" | "leave" | "keep", Operation::Return(_)) => call(&mut edit.before[index], pool)?,
                ("store", &Operation::Field(field))
                    if instruction.opcode == opcode::PUTFIELD && pool.member(field)?.name == self.subject =>
                {
                    call(&mut edit.before[index], pool)?;
                }
                ("call", &Operation::Invoke(callee))
                    if instruction.opcode != opcode::INVOKEDYNAMIC
                        && glob_matches(self.subject, pool.member(callee)?.name) =>
                {
                    call(&mut edit.before[index], pool)?;
                }
                ("swap", &Operation::Invoke(callee))
                    if instruction.opcode == opcode::INVOKEVIRTUAL
                        && pool.member(callee)?.name == self.subject =>
                {
                    // The object, the expected value and the new one are on the stack. The first and last are kept.
                    let out = &mut Assembler { out: &mut edit.before[index], pool };
                    out.store(Reference, kept + 2).op(opcode::SWAP).dup(Reference).store(Reference, kept + 1);
                    out.op(opcode::SWAP).load(Reference, kept + 2);
                    call(&mut edit.after[index], pool)?;
                }
                ("after", &Operation::Invoke(callee))
                    if instruction.opcode != opcode::INVOKEDYNAMIC
                        && pool.member(callee)?.name == self.subject =>
                {
                    call(&mut edit.after[index], pool)?;
                }
                ("element", Operation::ArrayStore("L")) => around_array_store(
                    &mut Assembler { out: &mut edit.before[index], pool },
                    Reference,
                    kept + 1,
                    self.hook,
                )?,
                ("keep", &Operation::Invoke(callee))
                    if instruction.opcode != opcode::INVOKEDYNAMIC
                        && pool.member(callee)?.name == self.subject =>
                {
                    Assembler { out: &mut edit.after[index], pool }.dup(Int).store(Int, kept);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn call(&self, patched: &PatchedMethod, saved: Option<u16>, out: &mut Assembler) -> Result<(), Error> {
        let mut kinds = Vec::new();
        let kept = patched.code.max_locals;
        for &argument in &self.arguments {
            let named = wire::ALL.iter().find(|constant| constant.0 == argument).map(|constant| constant.1);
            let kind = if let Some(number) = argument.parse().ok().or(named) {
                out.int(number)?;
                Int
            } else if let Some((slot, descriptor)) = patched.parameter(argument) {
                out.load(Kind::of(descriptor), if saved == Some(slot) { kept } else { slot });
                Kind::of(descriptor)
            } else if argument == "swapped" {
                out.dup(Int).load(Reference, kept + 1).load(Reference, kept + 2);
                kinds.extend([Int, Reference]);
                Reference
            } else if let Some(names) = argument.strip_prefix("this.") {
                let field = patched
                    .fields
                    .iter()
                    .find(|field| names.split('|').any(|name| name == field.name))
                    .ok_or(UNFAMILIAR)?;
                let read = out.pool.add_field(MemberRef {
                    owner: patched.class,
                    name: &field.name,
                    descriptor: &field.descriptor,
                })?;
                out.load(Reference, 0).op_on(opcode::GETFIELD, read);
                Kind::of(&field.descriptor)
            } else if argument == "result" && patched.method.descriptor.ends_with(")Z") {
                out.dup(Int);
                Int
            } else {
                match argument {
                    "this" => out.load(Reference, 0),
                    "result" | "receiver" => out.dup(Reference),
                    "kept" => out.load(Int, kept),
                    "stored" => out.op(opcode::DUP2),
                    _ => return Err(UNFAMILIAR),
                };
                kinds.extend((argument == "stored").then_some(Reference));
                if argument == "kept" { Int } else { Reference }
            };
            kinds.push(kind);
        }
        let replaced = self.replaces.and_then(|name| patched.parameter(name));
        call_hook(out, self.hook, &kinds, replaced.map_or("V", |(_, descriptor)| descriptor))?;
        if let Some((slot, descriptor)) = replaced {
            out.store(Kind::of(descriptor), slot);
        }
        Ok(())
    }
}
