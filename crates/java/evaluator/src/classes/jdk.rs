//! The JDK's types that an expression may name, or an evaluation may make, though the run never had one.

const OBJECT: &str = "java.lang.Object";
const SERIALIZABLE: &str = "java.io.Serializable";
const CLONEABLE: &str = "java.lang.Cloneable";
const COMPARABLE: &str = "java.lang.Comparable";
const CONSTABLE: &str = "java.lang.constant.Constable";
const CONSTANT_DESC: &str = "java.lang.constant.ConstantDesc";
const NUMBER: &str = "java.lang.Number";
const TYPE: &str = "java.lang.reflect.Type";
const ANNOTATED: &str = "java.lang.reflect.AnnotatedElement";
const RUNTIME: &str = "java.lang.RuntimeException";

/// Classes, and their direct supertypes.
const CLASSES: &[(&[&str], &[&str])] = &[
    (&[OBJECT], &[]),
    (
        &["java.lang.String"],
        &[OBJECT, SERIALIZABLE, COMPARABLE, "java.lang.CharSequence", CONSTABLE, CONSTANT_DESC],
    ),
    (
        &["java.lang.StringBuilder", "java.lang.StringBuffer"],
        &[OBJECT, SERIALIZABLE, COMPARABLE, "java.lang.CharSequence", "java.lang.Appendable"],
    ),
    (&[NUMBER, "java.lang.Throwable"], &[OBJECT, SERIALIZABLE]),
    (&["java.lang.Class"], &[OBJECT, SERIALIZABLE, TYPE, "java.lang.reflect.GenericDeclaration", CONSTABLE]),
    (&["java.lang.reflect.AccessibleObject"], &[OBJECT, ANNOTATED]),
    (&["java.lang.reflect.Field"], &["java.lang.reflect.AccessibleObject", "java.lang.reflect.Member"]),
    (
        &["java.lang.reflect.Executable"],
        &[
            "java.lang.reflect.AccessibleObject",
            "java.lang.reflect.Member",
            "java.lang.reflect.GenericDeclaration",
        ],
    ),
    (&["java.lang.reflect.Method", "java.lang.reflect.Constructor"], &["java.lang.reflect.Executable"]),
    (
        &["sun.reflect.generics.reflectiveObjects.ParameterizedTypeImpl"],
        &[OBJECT, "java.lang.reflect.ParameterizedType"],
    ),
    (
        &["sun.reflect.generics.reflectiveObjects.TypeVariableImpl"],
        &[OBJECT, "java.lang.reflect.TypeVariable"],
    ),
    (
        &["sun.reflect.generics.reflectiveObjects.GenericArrayTypeImpl"],
        &[OBJECT, "java.lang.reflect.GenericArrayType"],
    ),
    (&["java.util.Date"], &[OBJECT, SERIALIZABLE, CLONEABLE, COMPARABLE]),
    (&["java.util.Locale"], &[OBJECT, SERIALIZABLE, CLONEABLE]),
    (&["java.io.File"], &[OBJECT, SERIALIZABLE, COMPARABLE]),
    (&["java.nio.charset.Charset"], &[OBJECT, COMPARABLE]),
    (
        &["sun.nio.cs.UTF_8", "sun.nio.cs.UTF_16", "sun.nio.cs.US_ASCII", "sun.nio.cs.ISO_8859_1"],
        &["java.nio.charset.Charset"],
    ),
    (&["java.io.Writer"], &[OBJECT, "java.lang.Appendable", "java.io.Closeable", "java.io.Flushable"]),
    (&["java.io.StringWriter"], &["java.io.Writer"]),
    (&["java.lang.Boolean", "java.lang.Character"], &[OBJECT, SERIALIZABLE, COMPARABLE, CONSTABLE]),
    (&["java.lang.Byte", "java.lang.Short"], &[NUMBER, COMPARABLE, CONSTABLE]),
    (
        &["java.lang.Integer", "java.lang.Long", "java.lang.Float", "java.lang.Double"],
        &[NUMBER, COMPARABLE, CONSTABLE, CONSTANT_DESC],
    ),
    (&["java.math.BigDecimal", "java.math.BigInteger"], &[NUMBER, COMPARABLE]),
    (&["java.util.concurrent.atomic.AtomicInteger", "java.util.concurrent.atomic.AtomicLong"], &[NUMBER]),
    (&["java.lang.Enum"], &[OBJECT, SERIALIZABLE, COMPARABLE, CONSTABLE]),
    (ENUMS, &["java.lang.Enum"]),
    (
        &[
            "java.lang.Record",
            "java.lang.Math",
            "java.lang.StrictMath",
            "java.lang.System",
            "java.lang.Thread",
            "java.lang.ThreadLocal",
            "java.lang.ref.Reference",
            "java.math.MathContext",
            "java.nio.charset.CharsetEncoder",
            "java.util.Arrays",
            "java.util.Collections",
            "java.util.EnumSet",
            "java.lang.reflect.Array",
            "java.lang.reflect.Modifier",
            "java.nio.charset.StandardCharsets",
            "java.text.ParsePosition",
            "java.util.Objects",
            "java.util.Optional",
            "java.util.OptionalDouble",
            "java.util.OptionalInt",
            "java.util.OptionalLong",
            "java.util.StringJoiner",
            "java.util.stream.Collectors",
        ],
        &[OBJECT],
    ),
    (&["java.lang.ThreadLocal$SuppliedThreadLocal"], &["java.lang.ThreadLocal"]),
    (&["java.lang.ref.SoftReference", "java.lang.ref.WeakReference"], &["java.lang.ref.Reference"]),
    (&["java.time.LocalDate"], &[OBJECT, "java.time.chrono.ChronoLocalDate", SERIALIZABLE]),
    (&["java.util.regex.Pattern"], &[OBJECT, SERIALIZABLE]),
    (&["java.util.regex.Matcher"], &[OBJECT, "java.util.regex.MatchResult"]),
    (&["java.io.Reader"], &[OBJECT, "java.lang.Readable", "java.io.Closeable"]),
    (&["java.io.StringReader"], &["java.io.Reader"]),
    (&["java.util.AbstractCollection"], &[OBJECT, "java.util.Collection"]),
    (&["java.util.AbstractList"], &["java.util.AbstractCollection", "java.util.List"]),
    (&["java.util.AbstractSet"], &["java.util.AbstractCollection", "java.util.Set"]),
    (&["java.util.AbstractQueue"], &["java.util.AbstractCollection", "java.util.Queue"]),
    (&["java.util.PriorityQueue"], &["java.util.AbstractQueue", SERIALIZABLE]),
    (&["java.util.AbstractMap"], &[OBJECT, "java.util.Map"]),
    (
        &["java.util.ArrayList", "java.util.Vector"],
        &["java.util.AbstractList", "java.util.RandomAccess", CLONEABLE, SERIALIZABLE],
    ),
    (&["java.util.Arrays$ArrayList"], &["java.util.AbstractList", "java.util.RandomAccess", SERIALIZABLE]),
    (&["java.util.Stack"], &["java.util.Vector"]),
    (&["java.util.AbstractSequentialList"], &["java.util.AbstractList"]),
    (
        &["java.util.LinkedList"],
        &["java.util.AbstractSequentialList", "java.util.Deque", CLONEABLE, SERIALIZABLE],
    ),
    (
        &["java.util.ArrayDeque"],
        &["java.util.AbstractCollection", "java.util.Deque", CLONEABLE, SERIALIZABLE],
    ),
    (&["java.util.HashSet"], &["java.util.AbstractSet", CLONEABLE, SERIALIZABLE]),
    (&["java.util.LinkedHashSet"], &["java.util.HashSet", "java.util.SequencedSet"]),
    (&["java.util.TreeSet"], &["java.util.AbstractSet", "java.util.NavigableSet", CLONEABLE, SERIALIZABLE]),
    (
        &["java.util.HashMap", "java.util.IdentityHashMap"],
        &["java.util.AbstractMap", CLONEABLE, SERIALIZABLE],
    ),
    (
        &["java.util.concurrent.ConcurrentHashMap"],
        &["java.util.AbstractMap", "java.util.concurrent.ConcurrentMap", SERIALIZABLE],
    ),
    (&["java.util.LinkedHashMap"], &["java.util.HashMap", "java.util.SequencedMap"]),
    (&["java.util.TreeMap"], &["java.util.AbstractMap", "java.util.NavigableMap", CLONEABLE, SERIALIZABLE]),
    (&["java.lang.Exception", "java.lang.Error"], &["java.lang.Throwable"]),
    (&["java.lang.AssertionError", "java.lang.LinkageError"], &["java.lang.Error"]),
    (&["java.lang.NoClassDefFoundError"], &["java.lang.LinkageError"]),
    (
        &["java.lang.NoSuchFieldException", "java.lang.NoSuchMethodException"],
        &["java.lang.ReflectiveOperationException"],
    ),
    (
        &[
            RUNTIME,
            "java.io.IOException",
            "java.lang.CloneNotSupportedException",
            "java.lang.ReflectiveOperationException",
        ],
        &["java.lang.Exception"],
    ),
    (
        &[
            "java.lang.ArithmeticException",
            "java.lang.ArrayStoreException",
            "java.lang.ClassCastException",
            "java.lang.IllegalArgumentException",
            "java.lang.IllegalStateException",
            "java.lang.IndexOutOfBoundsException",
            "java.lang.MatchException",
            "java.lang.NegativeArraySizeException",
            "java.lang.NullPointerException",
            "java.lang.SecurityException",
            "java.lang.UnsupportedOperationException",
            "java.time.DateTimeException",
            "java.util.ConcurrentModificationException",
            "java.util.EmptyStackException",
            "java.util.NoSuchElementException",
        ],
        &[RUNTIME],
    ),
    (
        &["java.lang.ArrayIndexOutOfBoundsException", "java.lang.StringIndexOutOfBoundsException"],
        &["java.lang.IndexOutOfBoundsException"],
    ),
    (&["java.lang.NumberFormatException"], &["java.lang.IllegalArgumentException"]),
];

const ENUMS: &[&str] =
    &["java.math.RoundingMode", "java.time.DayOfWeek", "java.time.Month", "java.util.concurrent.TimeUnit"];

/// Interfaces, and those that they extend.
const INTERFACES: &[(&[&str], &[&str])] = &[
    (
        &[
            SERIALIZABLE,
            CLONEABLE,
            COMPARABLE,
            CONSTABLE,
            CONSTANT_DESC,
            TYPE,
            ANNOTATED,
            "java.io.Flushable",
            "java.lang.annotation.Annotation",
            "java.lang.reflect.Member",
            "java.lang.Appendable",
            "java.lang.AutoCloseable",
            "java.lang.CharSequence",
            "java.lang.Iterable",
            "java.lang.Readable",
            "java.lang.Runnable",
            "java.time.temporal.TemporalAccessor",
            "java.time.temporal.TemporalAdjuster",
            "java.util.Comparator",
            "java.util.Iterator",
            "java.util.Map",
            "java.util.Map$Entry",
            "java.util.RandomAccess",
            "java.util.Spliterator",
            "java.util.function.Function",
            "java.util.function.Predicate",
            "java.util.regex.MatchResult",
            "java.util.stream.Collector",
            "java.util.stream.DoubleStream",
            "java.util.stream.IntStream",
            "java.util.stream.LongStream",
            "java.util.stream.Stream",
        ],
        &[],
    ),
    (&["java.time.temporal.Temporal"], &["java.time.temporal.TemporalAccessor"]),
    (
        &["java.time.chrono.ChronoLocalDate"],
        &["java.time.temporal.Temporal", "java.time.temporal.TemporalAdjuster", COMPARABLE],
    ),
    (&["java.lang.reflect.GenericDeclaration"], &[ANNOTATED]),
    (&["java.lang.reflect.TypeVariable"], &[TYPE, ANNOTATED]),
    (
        &[
            "java.lang.reflect.ParameterizedType",
            "java.lang.reflect.GenericArrayType",
            "java.lang.reflect.WildcardType",
        ],
        &[TYPE],
    ),
    (&["java.io.Closeable"], &["java.lang.AutoCloseable"]),
    (&["java.util.Collection"], &["java.lang.Iterable"]),
    (&["java.util.Set", "java.util.Queue", "java.util.SequencedCollection"], &["java.util.Collection"]),
    (&["java.util.List"], &["java.util.SequencedCollection"]),
    (&["java.util.Deque"], &["java.util.Queue", "java.util.SequencedCollection"]),
    (&["java.util.SequencedSet"], &["java.util.Set", "java.util.SequencedCollection"]),
    (&["java.util.SortedSet"], &["java.util.SequencedSet"]),
    (&["java.util.NavigableSet"], &["java.util.SortedSet"]),
    (&["java.util.SequencedMap", "java.util.concurrent.ConcurrentMap"], &["java.util.Map"]),
    (&["java.util.SortedMap"], &["java.util.SequencedMap"]),
    (&["java.util.NavigableMap"], &["java.util.SortedMap"]),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    CLASSES.iter().chain(INTERFACES).flat_map(|(names, _)| names.iter().copied())
}

pub fn supertypes(class: &str) -> Option<&'static [&'static str]> {
    CLASSES.iter().chain(INTERFACES).find(|(names, _)| names.contains(&class)).map(|&(_, above)| above)
}

/// Whether an object of this "class" stands in for one whose real class is the JDK's own affair, as what `List.of`
/// gives does. Such an object has the name of its interface.
pub fn is_stand_in(class: &str) -> bool {
    INTERFACES.iter().any(|(names, _)| names.contains(&class))
}

pub fn is_jdk_enum(class: &str) -> bool {
    ENUMS.contains(&class)
}

pub fn is_listed(class: &str) -> bool {
    supertypes(class).is_some()
}
