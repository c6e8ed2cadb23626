//! Says what a call may write where no barrier sees it: in native code, in a method that the JIT replaces, or in a
//! class of the JDK's that loaded before the agent did.

use wavestep_classfile::{Class, Error, Member, MemberRef, Signature, access};
use wavestep_java_common::selection::is_jdk;

const OBJECT: &str = "Ljava/lang/Object;";

/// These only read the arrays that they are given, or are patched to report their writes.
const READING_CLASSES: [&str; 10] = [
    "java/util/Arrays",
    "java/util/Objects",
    "java/util/Collections",
    "java/lang/String",
    "java/lang/Class",
    "java/io/Print",
    "java/nio/file/Files",
    "java/math/",
    "java/util/stream/",
    crate::agent::PACKAGE,
];
const READING_METHODS: [&str; 7] = ["write", "writeBytes", "of", "format", "printf", "append", "wrap"];
/// The exceptions to both lists.
const FILLING_METHODS: [&str; 2] = ["getChars", "getBytes"];
const FUNCTION_INTERFACES: [&str; 3] = ["java/util/function/", "kotlin/jvm/functions/", "scala/Function"];
/// These write to an object at an offset.
const UNSAFE_CLASSES: [&str; 3] =
    ["sun/misc/Unsafe", "jdk/internal/misc/Unsafe", "jdk/internal/misc/ScopedMemoryAccess"];

/// Parameters are numbered from 0, without the receiver.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallEffect {
    None,
    /// It may write anywhere in these arrays.
    Fills(Vec<usize>),
    /// `System.arraycopy`.
    Copies,
    /// `String.getChars`.
    CopiesText,
    /// `Array.set` and its kin.
    SetsElement,
    /// It writes to the object `base`, at the offset that comes next.
    WritesMemory {
        base: usize,
        length: MemoryLength,
        /// Whether another thread may rely on seeing the write at once.
        is_synchronising: bool,
    },
    /// It may define a hidden class, which the JVM shows to no agent. Without `flags` it always does.
    DefinesHidden {
        host: usize,
        bytes: usize,
        flags: Option<usize>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryLength {
    Bytes(i32),
    Parameter(usize),
}

impl CallEffect {
    /// The first parameter that its hooks need.
    pub fn first_parameter(&self) -> Option<usize> {
        match *self {
            Self::None => None,
            Self::Fills(ref arrays) => arrays.first().copied(),
            Self::Copies => Some(2),
            Self::CopiesText | Self::SetsElement => Some(0),
            Self::WritesMemory { base, .. } => Some(base),
            Self::DefinesHidden { host, .. } => Some(host),
        }
    }
}

pub fn effect_of(caller: &Class, callee: MemberRef) -> Result<CallEffect, Error> {
    let MemberRef { owner, name, descriptor } = callee;
    if !descriptor.contains('[') && !descriptor.contains(OBJECT) {
        return Ok(CallEffect::None);
    }
    let parameters = Signature::parse(descriptor)?.parameters;
    match (owner, name, &parameters[..]) {
        ("java/lang/System", "arraycopy", [OBJECT, "I", OBJECT, "I", "I"]) => return Ok(CallEffect::Copies),
        ("java/lang/String", "getChars", ["I", "I", "[C", "I"]) => return Ok(CallEffect::CopiesText),
        ("java/lang/reflect/Array", _, [OBJECT, "I", _]) if name.starts_with("set") => {
            return Ok(CallEffect::SetsElement);
        }
        (_, "defineAnonymousClass", [_, "[B", _]) if UNSAFE_CLASSES.contains(&owner) => {
            return Ok(CallEffect::DefinesHidden { host: 0, bytes: 1, flags: None });
        }
        ("jdk/internal/access/JavaLangAccess", "defineClass", [_, _, _, "[B", _, "Z", "I", _]) => {
            return Ok(CallEffect::DefinesHidden { host: 1, bytes: 3, flags: Some(6) });
        }
        _ if UNSAFE_CLASSES.contains(&owner) => return Ok(memory_effect(name, &parameters)),
        _ => {}
    }
    let is_unseen = match declaration(caller, callee) {
        Some(own) if own.is(access::NATIVE) => true,
        Some(own) if !own.is(access::ABSTRACT) => is_jdk(owner) && may_be_intrinsic(caller, own),
        _ => is_jdk(owner) && !only_reads(callee),
    };
    let arrays: Vec<usize> =
        (0..parameters.len()).filter(|&index| parameters[index].starts_with('[')).collect();
    Ok(if is_unseen && !arrays.is_empty() { CallEffect::Fills(arrays) } else { CallEffect::None })
}

/// The method, if the calling class itself declares it.
pub fn declaration<'a>(caller: &'a Class, callee: MemberRef) -> Option<&'a Member> {
    if callee.owner != caller.name {
        return None;
    }
    caller.methods.iter().find(|method| method.name == callee.name && method.descriptor == callee.descriptor)
}

/// Whether the JIT may run code of its own in place of a method of the JDK's, and so skip its barriers.
pub fn may_be_intrinsic(class: &Class, method: &Member) -> bool {
    let annotations = class.annotations(method);
    // JDK 8 has no such annotation, and its intrinsics that write to arrays have names like these.
    annotations.iter().any(|annotation| annotation.ends_with("IntrinsicCandidate;"))
        || ["implCompress", "implEncrypt", "implDecrypt", "encodeISOArray"]
            .iter()
            .any(|name| method.name.starts_with(name))
}

fn only_reads(callee: MemberRef) -> bool {
    let is_reading_class = READING_CLASSES.iter().any(|prefix| callee.owner.starts_with(prefix));
    (is_reading_class || READING_METHODS.contains(&callee.name)) && !FILLING_METHODS.contains(&callee.name)
}

fn memory_effect(name: &str, parameters: &[&str]) -> CallEffect {
    // JDK 8 also takes an int for the offset.
    let is_base = |&index: &usize| matches!(parameters[index..], [OBJECT, "J" | "I", ..]);
    let mut bases = (0..parameters.len()).filter(is_base);
    let starts_with_any = |verbs: &[&str]| verbs.iter().any(|verb| name.starts_with(verb));
    if starts_with_any(&["copyMemory", "copySwapMemory", "setMemory"]) {
        let base = if name == "setMemory" { bases.next() } else { bases.nth(1) };
        return match base {
            Some(base) if parameters.get(base + 2) == Some(&"J") => CallEffect::WritesMemory {
                base,
                length: MemoryLength::Parameter(base + 2),
                is_synchronising: false,
            },
            _ => CallEffect::None,
        };
    }
    let is_atomic = starts_with_any(&["compareAnd", "weakCompareAnd", "getAnd"]);
    let Some(base) = bases.next() else { return CallEffect::None };
    if !is_atomic && !name.starts_with("put") {
        return CallEffect::None;
    }
    let bytes = match parameters.get(base + 2) {
        Some(&("J" | "D")) => 8,
        Some(&("I" | "F")) => 4,
        Some(&("S" | "C")) => 2,
        // One element, whatever its size.
        _ => 1,
    };
    let is_ordered = ["Volatile", "Release", "Opaque", "Ordered"].iter().any(|mode| name.contains(mode));
    CallEffect::WritesMemory {
        base,
        length: MemoryLength::Bytes(bytes),
        is_synchronising: is_atomic || is_ordered,
    }
}

/// The recording has seen an array that a callback made, as in `toArray(String[]::new)`, while it was empty.
pub fn may_fill_its_result(callee: MemberRef) -> bool {
    let Some((parameters, _)) = callee.descriptor.split_once(")[") else { return false };
    FUNCTION_INTERFACES.iter().any(|prefix| parameters.contains(prefix))
}
