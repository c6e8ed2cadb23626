//! The table of the JDK's classes that show more than their name.

use wavestep_model::Shape;

use super::FieldKind::{self, *};
use super::{Field, Form, Formatter, Layout, ReaderKind, View, to_string};

/// The layout of the class with this name, as in `java.util.HashMap$Node`.
pub fn jdk_layout(class: &str) -> Option<Layout> {
    let name = class.strip_prefix("java.").unwrap_or_default();
    let found = TABLE.iter().find(|(names, _)| names.contains(&name)).map(|(_, layout)| *layout);
    found.or_else(|| super::everyday::layout(class))
}

/// As [`jdk_layout`], for a JDK of a known release.
pub fn jdk_layout_in(class: &str, release: u32) -> Option<Layout> {
    // Until JDK 9 its entries were those of the `Hashtable` that it extends.
    if class == "java.util.Properties" && release == 8 { None } else { jdk_layout(class) }
}

/// A sorted set, for a reader that cannot show the map behind it as a set.
pub const KEYS_OF_SORTED_MAP: Layout = worked_out(View::Keys, &[VIEWED_MAP]);

const VIEWED_MAP: Field = renamed(Reference, &["this$0", "m", "map"], "map");
const REVERSED: Field = field(BooleanIfAny, "reversed");
const SUBLIST: &[Field] =
    &[renamed(Reference, &["root", "this$0", "l"], "list"), field(Int, "offset"), field(Int, "size")];
const MESSAGE: Field = renamed(Message, &["detailMessage"], "message");

/// Classes, named without `java.`, and their layout.
const TABLE: &[(&[&str], Layout)] = &[
    // The language's own classes.
    (&["lang.String"], view(&[field(StringText, "value")])),
    (&["lang.Short"], view(&[field(Short, "value")])),
    (&["lang.Byte"], view(&[field(Byte, "value")])),
    (&["lang.Class"], symbol(to_string::class, &[field(ClassName, "value"), field(ClassFacts, "facts")])),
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
    (&["util.Hashtable"], Layout::plain(ReaderKind::Hashtable, Shape::Map)),
    (&["util.IdentityHashMap"], Layout::plain(ReaderKind::IdentityHashMap, Shape::Map)),
    (&["util.WeakHashMap"], Layout::plain(ReaderKind::WeakHashMap, Shape::Map)),
    (&["util.concurrent.ConcurrentSkipListMap"], Layout::plain(ReaderKind::SkipList, Shape::Map)),
    (&["util.RegularEnumSet", "util.JumboEnumSet"], keys(ReaderKind::EnumSet)),
    (
        &["util.BitSet"],
        Layout { form: Form::View(View::Bits), ..Layout::plain(ReaderKind::BitSet, Shape::List) },
    ),
    (&["util.concurrent.CopyOnWriteArrayList"], Layout::plain(ReaderKind::CopyOnWriteList, Shape::List)),
    (&["util.concurrent.ArrayBlockingQueue"], Layout::plain(ReaderKind::ArrayBlockingQueue, Shape::List)),
    (
        &["util.concurrent.PriorityBlockingQueue"],
        Layout::plain(ReaderKind::PriorityBlockingQueue, Shape::List),
    ),
    (
        &["util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue"],
        Layout::plain(ReaderKind::DelayedWorkQueue, Shape::List),
    ),
    (
        &[
            "util.concurrent.ConcurrentLinkedQueue",
            "util.concurrent.ConcurrentLinkedDeque",
            "util.concurrent.LinkedBlockingQueue",
            "util.concurrent.LinkedBlockingDeque",
            "util.concurrent.LinkedTransferQueue",
        ],
        Layout::plain(ReaderKind::LinkedQueue, Shape::List),
    ),
    (&["util.concurrent.SynchronousQueue"], list(&[])),
    (&["util.concurrent.DelayQueue", "util.Collections$AsLIFOQueue"], view(&[field(Reference, "q")])),
    (&["util.Properties"], view(&[field(Reference, "map")])),
    (&["util.Properties$EntrySet"], view(&[field(Reference, "entrySet")])),
    (&["util.Collections$CheckedMap$CheckedEntrySet"], view(&[field(Reference, "s")])),
    (&["util.HashSet"], view(&[field(Keys, "map")])),
    (&["util.TreeSet", "util.concurrent.ConcurrentSkipListSet"], view(&[field(Keys, "m")])),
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
            "util.TreeMap$KeySet",
            "util.Hashtable$KeySet",
            "util.IdentityHashMap$KeySet",
            "util.WeakHashMap$KeySet",
            "util.EnumMap$KeySet",
            "util.AbstractMap$1",
            "util.SequencedMap$1SeqKeySet",
            "util.ReverseOrderSortedMapView$1",
            "util.Collections$SetFromMap",
            "util.concurrent.ConcurrentHashMap$KeySetView",
            "util.concurrent.ConcurrentSkipListMap$KeySet",
        ],
        worked_out(View::Keys, &[VIEWED_MAP]),
    ),
    (
        &[
            "util.HashMap$Values",
            "util.TreeMap$Values",
            "util.Hashtable$ValueCollection",
            "util.IdentityHashMap$Values",
            "util.WeakHashMap$Values",
            "util.EnumMap$Values",
            "util.AbstractMap$2",
            "util.SequencedMap$1SeqValues",
            "util.ReverseOrderSortedMapView$2",
            "util.concurrent.ConcurrentHashMap$ValuesView",
            "util.concurrent.ConcurrentSkipListMap$Values",
        ],
        worked_out(View::Values, &[VIEWED_MAP]),
    ),
    (
        &[
            "util.HashMap$EntrySet",
            "util.TreeMap$EntrySet",
            "util.TreeMap$NavigableSubMap$EntrySetView",
            "util.Hashtable$EntrySet",
            "util.IdentityHashMap$EntrySet",
            "util.WeakHashMap$EntrySet",
            "util.EnumMap$EntrySet",
            "util.ImmutableCollections$MapN$1",
            "util.SequencedMap$1SeqEntrySet",
            "util.ReverseOrderSortedMapView$3",
            "util.concurrent.ConcurrentHashMap$EntrySetView",
            "util.concurrent.ConcurrentSkipListMap$EntrySet",
        ],
        worked_out(View::Entries, &[VIEWED_MAP]),
    ),
    (&["util.LinkedHashMap$LinkedKeySet"], worked_out(View::Keys, &[VIEWED_MAP, REVERSED])),
    (&["util.LinkedHashMap$LinkedValues"], worked_out(View::Values, &[VIEWED_MAP, REVERSED])),
    (&["util.LinkedHashMap$LinkedEntrySet"], worked_out(View::Entries, &[VIEWED_MAP, REVERSED])),
    (
        &[
            "util.ReverseOrderListView",
            "util.ReverseOrderDequeView",
            "util.LinkedList$ReverseOrderLinkedListView",
            "util.concurrent.CopyOnWriteArrayList$Reversed",
        ],
        worked_out(View::ReversedList, &[renamed(Reference, &["base", "list"], "list")]),
    ),
    (
        &["util.ReverseOrderSortedSetView", "util.LinkedHashSet$1ReverseLinkedHashSetView"],
        worked_out(View::ReversedSet, &[renamed(Reference, &["base", "this$0"], "set")]),
    ),
    (
        &["util.ReverseOrderSortedMapView", "util.LinkedHashMap$ReversedLinkedHashMapView"],
        worked_out(View::ReversedMap, &[renamed(Reference, &["base"], "map")]),
    ),
    (&["util.ImmutableCollections$SubList"], worked_out(View::Sublist, SUBLIST)),
    (
        &[
            "util.ArrayList$SubList",
            "util.AbstractList$SubList",
            "util.SubList",
            "util.concurrent.CopyOnWriteArrayList$COWSubList",
        ],
        Layout { reader: ReaderKind::Sublist, ..worked_out(View::Sublist, SUBLIST) },
    ),
    (
        &["util.TreeMap$NavigableSubMap", "util.concurrent.ConcurrentSkipListMap$SubMap"],
        Layout { reader: ReaderKind::Submap, ..worked_out(View::Submap, &[]) },
    ),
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
    (&["util.ImmutableCollections$SetN", "util.ImmutableCollections$Set12"], keys(ReaderKind::Immutable)),
    (&["util.ImmutableCollections$MapN"], Layout::plain(ReaderKind::Immutable, Shape::Map)),
    (&["util.Collections$CopiesList"], Layout::plain(ReaderKind::Immutable, Shape::List)),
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
            "util.Hashtable$Entry",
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

pub(super) const fn field(kind: FieldKind, name: &'static str) -> Field {
    Field { kind, shown: name, other_names: &[] }
}

/// A field that is shown under another name than those that it has in different JDKs.
pub(super) const fn renamed(kind: FieldKind, names: &'static [&'static str], shown: &'static str) -> Field {
    Field { kind, shown, other_names: names }
}

pub(super) const fn fields(shape: Shape, form: Form, fields: &'static [Field]) -> Layout {
    Layout { reader: ReaderKind::Fields, fields, form, shape }
}

pub(super) const fn record(named: &'static [Field]) -> Layout {
    fields(Shape::Record, Form::Cells, named)
}

/// A view stands for what is behind it, and so changes when that does.
pub(super) const fn view(behind: &'static [Field]) -> Layout {
    fields(Shape::Scalar, Form::Cells, behind)
}

/// A view that shows a part of what is behind it, or shows that in another order.
const fn worked_out(view: View, behind: &'static [Field]) -> Layout {
    fields(Shape::Record, Form::View(view), behind)
}

const fn keys(reader: ReaderKind) -> Layout {
    Layout { form: Form::Keys, ..Layout::plain(reader, Shape::Set) }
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
