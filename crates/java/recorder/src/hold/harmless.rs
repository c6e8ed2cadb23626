//! The library methods that only compute on the JVM's own memory, so that nothing outside can tell that they ran.
//!
//! They may call `equals`, `hashCode`, `toString` and a comparison of any object, which by contract have no effect.

use wavestep_classfile::Signature;

use super::Method;

/// Final classes, so a call that names one needs no look at its receiver.
const VALUE_CLASSES: &[&str] = &[
    "java/lang/Boolean",
    "java/lang/Byte",
    "java/lang/Character",
    "java/lang/Double",
    "java/lang/Float",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/Math",
    "java/lang/Short",
    "java/lang/StrictMath",
    "java/lang/String",
    "java/lang/StringBuffer",
    "java/lang/StringBuilder",
    "java/util/Optional",
    "java/util/regex/Matcher",
    "java/util/regex/Pattern",
];

/// Each stands for the classes nested in it too, such as its iterators. Locks and queues that make another thread
/// wake are left out, since that thread may be a library's.
const OTHER_CLASSES: &[&str] = &[
    "java/lang/Enum",
    "java/lang/Record",
    "java/math/BigDecimal",
    "java/math/BigInteger",
    "java/util/ArrayDeque",
    "java/util/ArrayList",
    "java/util/Arrays",
    "java/util/BitSet",
    "java/util/EnumMap",
    "java/util/HashMap",
    "java/util/HashSet",
    "java/util/IdentityHashMap",
    "java/util/ImmutableCollections",
    "java/util/KeyValueHolder",
    "java/util/LinkedHashMap",
    "java/util/LinkedHashSet",
    "java/util/LinkedList",
    "java/util/Objects",
    "java/util/PriorityQueue",
    "java/util/Random",
    "java/util/RegularEnumSet",
    "java/util/SplittableRandom",
    "java/util/Stack",
    "java/util/StringJoiner",
    "java/util/TreeMap",
    "java/util/TreeSet",
    "java/util/Vector",
    "java/util/concurrent/ConcurrentHashMap",
    "java/util/concurrent/ThreadLocalRandom",
    "java/util/concurrent/atomic/AtomicBoolean",
    "java/util/concurrent/atomic/AtomicInteger",
    "java/util/concurrent/atomic/AtomicLong",
    "java/util/concurrent/atomic/AtomicReference",
    "java/util/concurrent/atomic/LongAdder",
    "kotlin/jvm/internal/Intrinsics",
    "scala/runtime/BoxesRunTime",
];

const METHODS: &[(&str, &[&str])] = &[
    ("java/lang/Class", &["desiredAssertionStatus", "getName", "getSimpleName", "isInstance"]),
    ("java/lang/Object", &["<init>", "clone", "equals", "getClass", "hashCode", "toString"]),
    (
        "java/lang/System",
        &["arraycopy", "currentTimeMillis", "identityHashCode", "lineSeparator", "nanoTime"],
    ),
    ("java/lang/Thread", &["currentThread"]),
    ("java/util/List", &["of"]),
    ("java/util/Map", &["entry", "of"]),
    ("java/util/Set", &["of"]),
];

/// Any other interface that a method takes, such as a `Consumer`, could lead it into unrecorded code.
const PASSIVE_PARAMETERS: &[&str] = &["java/lang/CharSequence", "java/lang/Object"];

impl Method {
    pub fn has_final_owner(&self) -> bool {
        self.owner.starts_with('[') || VALUE_CLASSES.contains(&&*self.owner)
    }
}

/// Whether a method is harmless in an object of exactly this class.
pub fn is_harmless(class: &str, method: &Method) -> bool {
    let is_listed = class.starts_with('[') || is_harmless_class(class) || is_harmless_method(class, method);
    // Every class inherits these, and they wake other threads.
    let notifies = matches!(&*method.name, "wait" | "notify" | "notifyAll");
    let signature = Signature::parse(&method.descriptor);
    is_listed
        && !notifies
        && signature.is_ok_and(|signature| signature.parameters.into_iter().all(is_passive))
}

/// Whether a method is harmless in a recorded class that does not declare it, and that extends this library class.
pub fn is_inherited_harmlessly(superclass: &str, method: &Method) -> bool {
    let is_of_enum = matches!(&*method.name, "ordinal" | "name" | "compareTo");
    match superclass {
        "java/lang/Enum" if is_of_enum => true,
        "java/lang/Object" | "java/lang/Enum" | "java/lang/Record" => {
            is_harmless_method("java/lang/Object", method)
        }
        _ => false,
    }
}

fn is_harmless_class(class: &str) -> bool {
    let outer = class.split('$').next().unwrap_or(class);
    VALUE_CLASSES.contains(&outer) || OTHER_CLASSES.contains(&outer)
}

fn is_harmless_method(class: &str, method: &Method) -> bool {
    METHODS.iter().any(|(owner, names)| *owner == class && names.contains(&&*method.name))
}

fn is_passive(parameter: &str) -> bool {
    match parameter.trim_start_matches('[').strip_prefix('L').and_then(|rest| rest.strip_suffix(';')) {
        Some(class) => {
            VALUE_CLASSES.contains(&class)
                || PASSIVE_PARAMETERS.contains(&class)
                || class.starts_with("java/math/")
        }
        None => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_stays_in_memory_is_harmless() {
        let cases = [
            ("java/util/ArrayList", "add", "(Ljava/lang/Object;)Z", true),
            ("java/util/HashMap$KeyIterator", "next", "()Ljava/lang/Object;", true),
            ("java/lang/Math", "max", "(II)I", true),
            ("[I", "clone", "()Ljava/lang/Object;", true),
            ("java/util/ArrayList", "forEach", "(Ljava/util/function/Consumer;)V", false),
            ("java/util/ArrayList", "notifyAll", "()V", false),
            ("java/lang/System", "exit", "(I)V", false),
            ("java/util/concurrent/LinkedBlockingQueue", "add", "(Ljava/lang/Object;)Z", false),
            ("java/io/File", "delete", "()Z", false),
        ];
        for (class, name, descriptor, expected) in cases {
            let method = Method { owner: class.into(), name: name.into(), descriptor: descriptor.into() };
            assert_eq!(is_harmless(class, &method), expected, "{class}.{name}");
        }
    }
}
