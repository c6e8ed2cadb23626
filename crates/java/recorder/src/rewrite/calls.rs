//! Guards calls into code that is not rewritten. Such code can change an array that it is given, during the
//! call or, if it keeps the array, in a later one; and by reflection it can change any object.

use std::hash::BuildHasher;

use wavestep_classfile::Kind::{Int, Reference};
use wavestep_classfile::{
    Assembler, Class, Code, Edit, Error, Kind, Member, MemberRef, Operation, Signature, access, opcode,
};
use wavestep_java_common::selection::{is_bundled, is_jdk};

use super::{Context, call_hook};
use crate::agent::PACKAGE;
use crate::symbols::FieldStorage;
use crate::wire;

const OBJECT: &str = "Ljava/lang/Object;";

/// These only read the arrays that they are given, or are patched to report their writes.
const READING_CLASSES: [&str; 19] = [
    "java/util/Arrays",
    "java/util/Objects",
    "java/util/Collections",
    "java/lang/String",
    "java/lang/Class",
    "java/io/Print",
    "java/nio/file/Files",
    "java/math/",
    "java/util/stream/",
    "org/junit/",
    "junit/",
    "org/hamcrest/",
    "org/assertj/",
    "org/mockito/",
    "org/slf4j/",
    "kotlin/jvm/internal/Intrinsics",
    "scala/runtime/BoxesRunTime",
    "org/jacoco/",
    PACKAGE,
];
const READING_METHODS: [&str; 5] = ["write", "of", "format", "printf", "append"];
/// The exceptions to both lists.
const FILLING_METHODS: [&str; 2] = ["getChars", "getBytes"];
const FUNCTION_INTERFACES: [&str; 3] = ["java/util/function/", "kotlin/jvm/functions/", "scala/Function"];
/// The parts of the JDK that keep arrays and write to them later.
const KEEPING_CLASSES: [&str; 5] =
    ["java/nio/", "java/net/Datagram", "java/awt/", "javax/imageio/", "java/lang/foreign/"];
/// Behind these may be a buffer that has kept an array.
const BUFFER_INTERFACES: [&str; 2] = ["java/lang/Appendable", "java/lang/Readable"];
/// The list that these write to may be a library's view of an array.
const LIST_CLASSES: [&str; 3] = ["java/util/List", "java/util/ListIterator", "java/util/Collections"];
const LIST_WRITERS: [&str; 9] =
    ["set", "sort", "replaceAll", "swap", "reverse", "shuffle", "rotate", "fill", "copy"];
const KEEPING_METHODS: [&str; 8] =
    ["wrap", "array", "ofArray", "<init>", "getData", "setData", "getBankData", "getPixels"];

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

/// What a call may do unseen.
#[derive(Default)]
struct CallEffects {
    /// The parameters that are exposed, each with whether it may be kept.
    exposed: Vec<(usize, bool)>,
    /// The hooks to call afterwards, each with the parameters to pass.
    after: Vec<(&'static str, Vec<usize>)>,
    /// Whether the method is likely to be a lambda, which has a name of its own.
    is_functional: bool,
    changes_this: bool,
    /// It may write any of the calling class's statics that are of this kind.
    changes_statics: Option<Kind>,
    returns_kept_array: bool,
    changes_kept_arrays: bool,
}

/// Identifies a method to the agent, which cancels an exposure when the method called turns out to be rewritten.
fn fingerprint(name: &str, descriptor: &str) -> i32 {
    (rustc_hash::FxBuildHasher.hash_one((name, descriptor)) % 0x7fff + 1) as i32
}

/// Whether a library may call this method with a buffer of its own, as a `BufferedWriter` calls `write`.
fn may_be_callback(class: &Class, method: &Member) -> bool {
    let takes_array = method.descriptor.split(')').next().is_some_and(|parameters| parameters.contains('['));
    let can_override = method.is(access::PUBLIC | access::PROTECTED)
        && !method.is(access::STATIC)
        && method.name != "<init>";
    takes_array && can_override && class.supertypes.iter().any(|name| name != "java/lang/Object")
}

/// The prologue of a rewritten method that can be given arrays.
pub fn receive(class: &mut Class, method: &Member, code: &Code, edit: &mut Edit) -> Result<(), Error> {
    let signature = Signature::parse(&method.descriptor)?;
    let is_callback = may_be_callback(class, method);
    let borrows = may_borrow_buffer(class, method, code);
    let out = &mut Assembler { out: &mut edit.prologue, pool: &mut class.pool };
    if borrows {
        call_hook(out.load(Reference, 1), "Calls.borrowed", &[Reference], "V")?;
    }
    for (slot, _) in signature.slots(1).filter(|(_, parameter)| is_callback && parameter.starts_with('[')) {
        call_hook(out.load(Reference, slot), "Calls.given", &[Reference], "V")?;
    }
    let parameters = signature.parameters;
    if method.is(access::PRIVATE)
        || !parameters.iter().any(|parameter| parameter.starts_with('[') || *parameter == OBJECT)
    {
        return Ok(());
    }
    call_hook(out.int(fingerprint(&method.name, &method.descriptor))?, "Calls.received", &[Int], "V")
}

/// The last hook at each return of a method that may have borrowed a buffer.
pub fn give_back(class: &mut Class, method: &Member, code: &Code, edit: &mut Edit) -> Result<(), Error> {
    let borrows = may_borrow_buffer(class, method, code);
    for (instruction, out) in code.instructions.iter().zip(&mut edit.before) {
        if borrows && matches!(instruction.operation, Operation::Return(_)) {
            let out = &mut Assembler { out, pool: &mut class.pool };
            call_hook(out.load(Reference, 1), "Calls.givingBack", &[Reference], "V")?;
        }
    }
    Ok(())
}

/// Whether it is a callback that takes a stretch of bytes or characters, and has the array in its slot to the end.
fn may_borrow_buffer(class: &Class, method: &Member, code: &Code) -> bool {
    ["([BII)", "([CII)"].iter().any(|start| method.descriptor.starts_with(start))
        && may_be_callback(class, method)
        && !is_jdk(&class.name)
        && !code
            .instructions
            .iter()
            .any(|instruction| matches!(instruction.operation, Operation::Store(_, 0 | 1)))
}

pub fn guard(class: &mut Class, site: CallSite, edit: &mut Edit, context: &mut Context) -> Result<(), Error> {
    let callee = class.pool.member(site.callee)?;
    let descriptor = callee.descriptor.to_owned();
    let signature = Signature::parse(&descriptor)?;
    let effects = effects(class, callee, &signature, site, context);
    let fills_result = may_fill_its_result(&signature);
    let fingerprint =
        if effects.is_functional { wire::ANY_CALLEE as i32 } else { fingerprint(callee.name, &descriptor) };
    let slots: Vec<(u16, Kind)> =
        signature.slots(site.scratch).map(|(slot, parameter)| (slot, Kind::of(parameter))).collect();
    let needed = effects
        .exposed
        .iter()
        .map(|exposed| exposed.0)
        .chain(effects.after.iter().flat_map(|(_, passed)| passed.iter().copied()));
    if let Some(first) = needed.min() {
        edit.extra_locals = edit.extra_locals.max(1 + signature.width());
        let out = &mut Assembler { out: &mut edit.before[site.index], pool: &mut class.pool };
        for &(slot, kind) in slots[first..].iter().rev() {
            out.store(kind, slot);
        }
        for &(parameter, _) in &effects.exposed {
            call_hook(
                out.load(Reference, slots[parameter].0).int(fingerprint)?,
                "Calls.exposeArray",
                &[Reference, Int],
                "V",
            )?;
        }
        for &(slot, kind) in &slots[first..] {
            out.load(kind, slot);
        }
    }
    let out = &mut Assembler { out: &mut edit.after[site.index], pool: &mut class.pool };
    for (hook, passed) in &effects.after {
        for &parameter in passed {
            out.load(slots[parameter].1, slots[parameter].0);
        }
        call_hook(out, hook, &passed.iter().map(|&parameter| slots[parameter].1).collect::<Vec<_>>(), "V")?;
    }
    for &(parameter, is_kept) in effects.exposed.iter().rev() {
        call_hook(
            out.load(Reference, slots[parameter].0).int(is_kept.into())?,
            "Calls.endExposure",
            &[Reference, Int],
            "V",
        )?;
    }
    if effects.changes_this {
        call_hook(out.load(Reference, 0), "touched", &[Reference], "V")?;
    }
    if fills_result {
        call_hook(out.dup(Reference), "touched", &[Reference], "V")?;
    }
    if effects.returns_kept_array {
        call_hook(out.dup(Reference), "Calls.obtained", &[Reference], "V")?;
    }
    if effects.changes_kept_arrays {
        call_hook(out, "Calls.returned", &[], "V")?;
    }
    let is_changed = |field: &&Member| {
        !field.is(access::FINAL) && effects.changes_statics == Some(Kind::of(&field.descriptor))
    };
    for field in class.fields.iter().filter(is_changed) {
        let number = context.symbols.reference(&context.request.loader_chain, &class.name, &field.name);
        if matches!(context.symbols.storage(number), FieldStorage::Static(_)) {
            let read = out.pool.add_field(MemberRef {
                owner: &class.name,
                name: &field.name,
                descriptor: &field.descriptor,
            })?;
            out.op_on(opcode::GETSTATIC, read)
                .int(wire::head(wire::STATIC | wire::tag(&field.descriptor), number))?;
            call_hook(out, "Hooks.write", &[Kind::of(&field.descriptor), Int], "V")?;
        }
    }
    Ok(())
}

/// The recording has seen an array that a callback made, as in `toArray(String[]::new)`, while it was empty.
fn may_fill_its_result(signature: &Signature) -> bool {
    let is_callback = |parameter: &&str| FUNCTION_INTERFACES.iter().any(|prefix| parameter.contains(prefix));
    signature.result.is_some_and(|result| result.starts_with('['))
        && signature.parameters.iter().any(is_callback)
}

fn effects(
    class: &Class,
    callee: MemberRef,
    signature: &Signature,
    site: CallSite,
    context: &Context,
) -> CallEffects {
    let MemberRef { owner, name, descriptor } = callee;
    let parameters = &signature.parameters;
    let is_static = site.opcode == opcode::INVOKESTATIC;
    let is_in = |classes: &[&str]| classes.iter().any(|prefix| owner.starts_with(prefix));
    let own = class
        .methods
        .iter()
        .find(|method| owner == class.name && method.name == name && method.descriptor == descriptor);
    if own.is_some_and(|method| method.is(access::NATIVE)) {
        return CallEffects { changes_this: site.has_this, ..touching(parameters, parameters.len()) };
    }
    if let Some(effects) = reflective(callee, parameters) {
        return effects;
    }
    if LIST_CLASSES.contains(&owner) && LIST_WRITERS.contains(&name) {
        return CallEffects { changes_kept_arrays: true, ..CallEffects::default() };
    }
    // An exposure is how a callback knows that its arrays are up to date.
    let needs_no_exposure = |method: &Member| !method.is(access::ABSTRACT) && !may_be_callback(class, method);
    if owner.starts_with('[')
        || own.is_some_and(needs_no_exposure)
        || (is_in(&READING_CLASSES) && !FILLING_METHODS.contains(&name))
    {
        return CallEffects::default();
    }
    let arrays = (0..parameters.len()).filter(|&parameter| parameters[parameter].starts_with('['));
    let returns_array = signature.result.is_some_and(|result| result.starts_with('['));
    let objects = (0..parameters.len()).filter(|&parameter| parameters[parameter] == OBJECT);
    if is_in(&FUNCTION_INTERFACES) {
        // Behind it may be a reference to a library's method, such as `random::nextBytes`.
        let exposed = objects.map(|parameter| (parameter, false)).collect();
        return CallEffects {
            exposed,
            is_functional: true,
            changes_kept_arrays: true,
            ..CallEffects::default()
        };
    }
    if is_jdk(owner) {
        let keeps = is_in(&KEEPING_CLASSES) && KEEPING_METHODS.contains(&name);
        let only_reads = READING_METHODS.contains(&name);
        return CallEffects {
            exposed: if only_reads {
                Vec::new()
            } else {
                arrays.map(|parameter| (parameter, keeps)).collect()
            },
            returns_kept_array: keeps && returns_array,
            changes_kept_arrays: is_in(&KEEPING_CLASSES)
                || is_in(&BUFFER_INTERFACES)
                || descriptor.contains("Ljava/nio/"),
            ..CallEffects::default()
        };
    }
    if owner == class.name || (context.request.is_rewritten)(owner) {
        // It can still be inherited from a library, or be a reference to a library's method.
        let is_certain = is_static || name == "<init>";
        return CallEffects {
            exposed: if is_certain {
                Vec::new()
            } else {
                arrays.map(|parameter| (parameter, false)).collect()
            },
            is_functional: site.opcode == opcode::INVOKEINTERFACE,
            ..CallEffects::default()
        };
    }
    // A static method that returns no object of its own has nowhere to keep an array but a static.
    let keeps = !is_static
        || signature.result.is_some_and(|result| {
            result.starts_with('L') && ![OBJECT, "Ljava/lang/String;"].contains(&result)
        });
    // It may name the fields of the program's objects, or reach them by a handle or from native code.
    let may_be_ours = |parameter: &str| {
        let named = parameter.strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
        parameter == OBJECT
            || named.is_some_and(|class| !is_jdk(class) && (context.request.is_rewritten)(class))
    };
    let is_runtime = is_bundled(&owner.replace('/', "."));
    let handed = (0..parameters.len()).filter(|&parameter| !is_runtime && may_be_ours(parameters[parameter]));
    CallEffects {
        after: handed.map(|parameter| ("fieldsTouched", vec![parameter])).collect(),
        exposed: arrays
            .map(|parameter| (parameter, keeps))
            .chain(objects.map(|parameter| (parameter, false)))
            .collect(),
        returns_kept_array: returns_array && !is_static,
        changes_kept_arrays: true,
        ..CallEffects::default()
    }
}

/// Reads again the objects among the first few parameters.
fn touching(parameters: &[&str], count: usize) -> CallEffects {
    let objects =
        (0..parameters.len().min(count)).filter(|&parameter| Kind::of(parameters[parameter]) == Reference);
    CallEffects {
        after: objects.map(|parameter| ("touched", vec![parameter])).collect(),
        ..CallEffects::default()
    }
}

/// The JDK's ways to write to an array or an object that is passed as a mere `Object`.
fn reflective(MemberRef { owner, name, .. }: MemberRef, parameters: &[&str]) -> Option<CallEffects> {
    let writes = ["set", "put", "compareAnd", "weakCompareAnd", "getAnd", "lazySet", "copy"]
        .iter()
        .any(|verb| name.starts_with(verb))
        || name.contains("AndGet");
    let element = || CallEffects { after: vec![("assigned", vec![0, 1])], ..CallEffects::default() };
    Some(match (owner, name, parameters) {
        ("java/lang/System", "arraycopy", [OBJECT, "I", OBJECT, "I", "I"]) => CallEffects {
            exposed: vec![(2, false)],
            after: vec![("copied", vec![2, 3, 4])],
            ..CallEffects::default()
        },
        ("java/lang/reflect/Array", _, [OBJECT, "I", _]) if writes => element(),
        ("java/lang/reflect/Method" | "java/lang/invoke/MethodHandle", ..) if name.starts_with("invoke") => {
            let setter = if parameters.len() == 1 { parameters.first() } else { None };
            CallEffects {
                changes_statics: setter.map(|value| Kind::of(value)),
                ..touching(parameters, parameters.len())
            }
        }
        // A view of a byte array writes several elements at once.
        ("java/lang/invoke/VarHandle", _, [array, "I", _, ..])
            if writes && array.starts_with('[') && *array != "[B" =>
        {
            element()
        }
        ("java/lang/invoke/VarHandle", _, [.., value]) if writes => {
            let is_static = parameters.len() == if name.contains("ompareAnd") { 2 } else { 1 };
            CallEffects { changes_statics: is_static.then(|| Kind::of(value)), ..touching(parameters, 1) }
        }
        ("sun/misc/Unsafe", ..) if writes => {
            touching(parameters, if name.starts_with("copy") { 3 } else { 1 })
        }
        _ if owner.starts_with("java/util/concurrent/atomic/")
            && owner.ends_with("FieldUpdater")
            && writes =>
        {
            touching(parameters, 1)
        }
        _ => return None,
    })
}
