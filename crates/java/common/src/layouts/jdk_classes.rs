//! The table of the JDK's classes that show more than their name.

use wavestep_model::Shape;

use super::FieldKind::{self, *};
use super::{Field, Form, Formatter, Layout, ReaderKind, to_string};

/// The layout of the class with this name, as in `java.util.HashMap$Node`.
pub fn jdk_layout(class: &str) -> Option<Layout> {
    let name = class.strip_prefix("java.")?;
    TABLE.iter().find(|(names, _)| names.contains(&name)).map(|(_, layout)| *layout)
}

const MESSAGE: Field = renamed(Message, &["detailMessage"], "message");

/// Classes, named without `java.`, and their layout.
const TABLE: &[(&[&str], Layout)] = &[
    // The language's own classes.
    (&["lang.String"], view(&[field(StringText, "value")])),
    (&["lang.Short", "lang.Byte"], view(&[field(Int, "value")])),
    (&["lang.Class"], symbol(to_string::class, &[field(ClassName, "value")])),
    (&["lang.Enum"], fields(Shape::Scalar, Form::Constant, &[field(Inline, "name")])),
    (&["lang.Throwable"], record(&[MESSAGE, field(Cause, "cause")])),
    (&["lang.reflect.InvocationTargetException"], record(&[MESSAGE, renamed(Cause, &["target"], "cause")])),
    (
        &["lang.reflect.UndeclaredThrowableException"],
        record(&[MESSAGE, renamed(Cause, &["undeclaredThrowable", "cause"], "cause")]),
    ),
    (
        &["lang.ExceptionInInitializerError", "security.PrivilegedActionException"],
        record(&[MESSAGE, renamed(Cause, &["exception", "cause"], "cause")]),
    ),
    (&["lang.ClassNotFoundException"], record(&[MESSAGE, renamed(Cause, &["ex", "cause"], "cause")])),
    (
        &[
            "io.InvalidClassException",
            "net.URISyntaxException",
            "nio.charset.CharacterCodingException",
            "nio.file.FileSystemException",
            "nio.file.InvalidPathException",
            "util.IllegalFormatException",
            "util.regex.PatternSyntaxException",
        ],
        record(&[renamed(ComposedMessage, &["detailMessage"], "message"), field(Cause, "cause")]),
    ),
    (&["lang.AbstractStringBuilder"], Layout::plain(ReaderKind::StringBuilder, Shape::Chars)),
    // Collections, and the views of them.
    (&["util.ArrayList"], Layout::plain(ReaderKind::ArrayList, Shape::List)),
    (&["util.Vector"], Layout::plain(ReaderKind::Vector, Shape::List)),
    (&["util.LinkedList"], Layout::plain(ReaderKind::LinkedList, Shape::List)),
    (&["util.ArrayDeque"], Layout::plain(ReaderKind::ArrayDeque, Shape::List)),
    (&["util.PriorityQueue"], Layout::plain(ReaderKind::PriorityQueue, Shape::List)),
    (&["util.HashMap"], Layout::plain(ReaderKind::HashMap, Shape::Map)),
    (&["util.LinkedHashMap"], Layout::plain(ReaderKind::LinkedHashMap, Shape::Map)),
    (&["util.TreeMap"], Layout::plain(ReaderKind::TreeMap, Shape::Map)),
    (&["util.concurrent.ConcurrentHashMap"], Layout::plain(ReaderKind::ConcurrentHashMap, Shape::Map)),
    (&["util.EnumMap"], Layout::plain(ReaderKind::EnumMap, Shape::Map)),
    (&["util.RegularEnumSet"], Layout { form: Form::Keys, ..Layout::plain(ReaderKind::EnumSet, Shape::Set) }),
    (&["util.concurrent.CopyOnWriteArrayList"], list(&[field(Elements, "array")])),
    (&["util.HashSet", "util.concurrent.ConcurrentHashMap$KeySetView"], view(&[field(Keys, "map")])),
    (&["util.TreeSet", "util.Collections$SetFromMap"], view(&[field(Keys, "m")])),
    (&["util.concurrent.CopyOnWriteArraySet"], view(&[field(Reference, "al")])),
    (&["util.Arrays$ArrayList"], view(&[field(Reference, "a")])),
    (
        &[
            "util.Collections$UnmodifiableCollection",
            "util.Collections$SynchronizedCollection",
            "util.Collections$CheckedCollection",
        ],
        view(&[field(Reference, "c")]),
    ),
    (
        &[
            "util.HashMap$KeySet",
            "util.HashMap$Values",
            "util.HashMap$EntrySet",
            "util.LinkedHashMap$LinkedKeySet",
            "util.LinkedHashMap$LinkedValues",
            "util.LinkedHashMap$LinkedEntrySet",
            "util.TreeMap$Values",
            "util.TreeMap$EntrySet",
        ],
        record(&[renamed(Reference, &["this$0"], "map")]),
    ),
    (&["util.TreeMap$KeySet"], record(&[renamed(Reference, &["m"], "map")])),
    // It is a `LinkedList` whose own nodes are never used.
    (&["util.LinkedList$ReverseOrderLinkedListView"], record(&[field(Reference, "list")])),
    (
        &[
            "util.Collections$UnmodifiableMap",
            "util.Collections$SynchronizedMap",
            "util.Collections$CheckedMap",
        ],
        view(&[field(Reference, "m")]),
    ),
    // Collections that never change.
    (&["util.ImmutableCollections$ListN"], list(&[field(Elements, "elements")])),
    (&["util.ImmutableCollections$List12"], list(&[field(Reference, "e0"), field(OptionalSecond, "e1")])),
    (&["util.ImmutableCollections$SetN"], set(&[field(NonNullElements, "elements")])),
    (&["util.ImmutableCollections$Set12"], set(&[field(Reference, "e0"), field(OptionalSecond, "e1")])),
    (&["util.ImmutableCollections$MapN"], map(&[field(NonNullElements, "table")])),
    (&["util.ImmutableCollections$Map1"], map(&[field(Reference, "k0"), field(Reference, "v0")])),
    (&["util.Collections$SingletonList"], list(&[field(Reference, "element")])),
    (&["util.Collections$SingletonSet"], set(&[field(Reference, "element")])),
    (&["util.Collections$SingletonMap"], map(&[field(Reference, "k"), field(Reference, "v")])),
    (&["util.Collections$EmptyList"], list(&[])),
    (&["util.Collections$EmptySet"], set(&[])),
    (&["util.Collections$EmptyMap"], map(&[])),
    // Holders of a value or two.
    (
        &[
            "util.HashMap$Node",
            "util.TreeMap$Entry",
            "util.KeyValueHolder",
            "util.AbstractMap$SimpleEntry",
            "util.AbstractMap$SimpleImmutableEntry",
        ],
        record(&[field(Reference, "key"), field(Reference, "value")]),
    ),
    (
        &["util.concurrent.ConcurrentHashMap$MapEntry"],
        record(&[field(Reference, "key"), renamed(Reference, &["val"], "value")]),
    ),
    (&["util.Optional"], record(&[field(Reference, "value")])),
    (&["util.OptionalInt"], record(&[field(Boolean, "isPresent"), field(Int, "value")])),
    (&["util.OptionalLong"], record(&[field(Boolean, "isPresent"), field(Long, "value")])),
    (&["util.OptionalDouble"], record(&[field(Boolean, "isPresent"), field(Double, "value")])),
    (&["util.concurrent.atomic.AtomicBoolean"], view(&[field(IntAsBoolean, "value")])),
    (&["util.concurrent.atomic.AtomicInteger"], view(&[field(Int, "value")])),
    (&["util.concurrent.atomic.AtomicLong"], view(&[field(Long, "value")])),
    (&["util.concurrent.atomic.AtomicReference"], view(&[field(Reference, "value")])),
    (&["util.concurrent.atomic.LongAdder"], view(&[field(AdderSum, "value")])),
    (
        &[
            "util.concurrent.atomic.AtomicIntegerArray",
            "util.concurrent.atomic.AtomicLongArray",
            "util.concurrent.atomic.AtomicReferenceArray",
        ],
        view(&[field(Reference, "array")]),
    ),
    // Values that show as their `toString` does.
    (&["math.BigInteger"], number(to_string::big_integer, &[field(Int, "signum"), field(Inline, "mag")])),
    (
        &["math.BigDecimal"],
        number(
            to_string::big_decimal,
            &[field(Int, "scale"), field(Long, "intCompact"), field(Inline, "intVal")],
        ),
    ),
    (&["nio.charset.Charset"], symbol(to_string::text, &[field(Inline, "name")])),
    (&["util.UUID"], symbol(to_string::uuid, &[field(Long, "mostSigBits"), field(Long, "leastSigBits")])),
    (
        &["time.LocalDate"],
        symbol(to_string::date, &[field(Int, "year"), field(Short, "month"), field(Short, "day")]),
    ),
    (
        &["time.LocalTime"],
        symbol(
            to_string::time,
            &[field(Byte, "hour"), field(Byte, "minute"), field(Byte, "second"), field(Int, "nano")],
        ),
    ),
    (&["time.LocalDateTime"], symbol(to_string::date_time, &[field(Inline, "date"), field(Inline, "time")])),
    (&["time.OffsetTime"], symbol(to_string::offset_time, &[field(Inline, "time"), field(Inline, "offset")])),
    (
        &["time.OffsetDateTime"],
        symbol(to_string::zoned_date_time, &[field(Inline, "dateTime"), field(Inline, "offset")]),
    ),
    (
        &["time.ZonedDateTime"],
        symbol(
            to_string::zoned_date_time,
            &[field(Inline, "dateTime"), field(Inline, "offset"), field(Inline, "zone")],
        ),
    ),
    (&["time.ZoneOffset", "time.ZoneRegion"], symbol(to_string::text, &[field(Inline, "id")])),
    (&["time.Instant"], symbol(to_string::instant, &[field(Long, "seconds"), field(Int, "nanos")])),
    (&["time.Duration"], symbol(to_string::duration, &[field(Long, "seconds"), field(Int, "nanos")])),
    (
        &["time.Period"],
        symbol(to_string::period, &[field(Int, "years"), field(Int, "months"), field(Int, "days")]),
    ),
    (&["time.Year"], symbol(to_string::year, &[field(Int, "year")])),
    (&["time.YearMonth"], symbol(to_string::year_month, &[field(Int, "year"), field(Int, "month")])),
    (&["time.MonthDay"], symbol(to_string::month_day, &[field(Int, "month"), field(Int, "day")])),
];

const fn field(kind: FieldKind, name: &'static str) -> Field {
    Field { kind, shown: name, other_names: &[] }
}

/// A field that is shown under another name than those that it has in different JDKs.
const fn renamed(kind: FieldKind, names: &'static [&'static str], shown: &'static str) -> Field {
    Field { kind, shown, other_names: names }
}

const fn fields(shape: Shape, form: Form, fields: &'static [Field]) -> Layout {
    Layout { reader: ReaderKind::Fields, fields, form, shape }
}

const fn record(named: &'static [Field]) -> Layout {
    fields(Shape::Record, Form::Cells, named)
}

/// A view stands for what is behind it, and so changes when that does.
const fn view(behind: &'static [Field]) -> Layout {
    fields(Shape::Scalar, Form::Cells, behind)
}

const fn list(elements: &'static [Field]) -> Layout {
    fields(Shape::List, Form::Cells, elements)
}

const fn set(elements: &'static [Field]) -> Layout {
    fields(Shape::Set, Form::Keys, elements)
}

const fn map(keys_and_values: &'static [Field]) -> Layout {
    fields(Shape::Map, Form::Cells, keys_and_values)
}

const fn number(formatter: Formatter, parts: &'static [Field]) -> Layout {
    fields(Shape::Scalar, Form::Number(formatter), parts)
}

const fn symbol(formatter: Formatter, parts: &'static [Field]) -> Layout {
    fields(Shape::Scalar, Form::Symbol(formatter), parts)
}
