//! The table of the JDK's everyday values that are not collections: dates, paths, addresses, futures and the like.
//! The functions of `derive` take each row's fields in the order in which they are listed here.

use wavestep_model::Shape;

use super::FieldKind::*;
use super::derive::{self, Deriver};
use super::jdk_classes::{field, fields, record, renamed, view};
use super::{Field, Form, Layout, stable_name};

pub fn layout(class: &str) -> Option<Layout> {
    let class = stable_name(class);
    TABLE.iter().find(|(names, _)| names.contains(&class)).map(|(_, layout)| *layout)
}

/// Classes, named in full, and their layout.
const TABLE: &[(&[&str], Layout)] = &[
    // Dates and their settings.
    (&["java.util.Date"], scalar(derive::date, &["value", "time"], DATE.split_at(DATE.len() - 1).0)),
    (&["java.sql.Timestamp"], scalar(derive::timestamp, &["value", "time", "nanos"], DATE)),
    (
        &["java.util.GregorianCalendar"],
        derived_record(
            derive::calendar,
            &["time", "zone"],
            &[
                field(Boolean, "isTimeSet"),
                field(Long, "time"),
                field(Counted, "fields"),
                field(Counted, "stamp"),
                field(Reference, "zone"),
            ],
        ),
    ),
    (&["java.util.TimeZone"], scalar(derive::name, &["value"], &[field(Inline, "ID")])),
    (
        &["java.util.Locale"],
        scalar(
            derive::locale,
            &["value", "language", "script", "country", "variant"],
            &[
                field(Inline, "baseLocale>BaseLocale.language"),
                field(Inline, "baseLocale>BaseLocale.script"),
                field(Inline, "baseLocale>BaseLocale.region"),
                field(Inline, "baseLocale>BaseLocale.variant"),
                field(Inline, "localeExtensions>LocaleExtensions.id"),
            ],
        ),
    ),
    (&["java.util.Currency"], scalar(derive::name, &["value"], &[field(Inline, "currencyCode")])),
    (&["java.math.MathContext"], record(&[field(Int, "precision"), field(Reference, "roundingMode")])),
    (&["java.text.ParsePosition"], record(&[field(Int, "index"), field(Int, "errorIndex")])),
    // Files and addresses.
    (
        &["java.io.File", "sun.nio.fs.WindowsPath"],
        scalar(derive::path, &["value", "path"], &[field(Inline, "path")]),
    ),
    (&["sun.nio.fs.UnixPath"], scalar(derive::encoded_path, &["value", "path"], &[field(Counted, "path")])),
    (
        &["java.net.URI"],
        scalar(
            derive::uri,
            &["value", "scheme", "authority", "userInfo", "host", "port", "path", "query", "fragment"],
            &[
                field(Inline, "string"),
                field(Inline, "schemeSpecificPart"),
                field(Inline, "scheme"),
                field(Inline, "authority"),
                field(Inline, "userInfo"),
                field(Inline, "host"),
                field(Int, "port"),
                field(Inline, "path"),
                field(Inline, "query"),
                field(Inline, "fragment"),
            ],
        ),
    ),
    (
        &["java.net.URL"],
        scalar(
            derive::url,
            &[
                "value",
                "protocol",
                "authority",
                "userInfo",
                "host",
                "port",
                "path",
                "query",
                "ref",
                "<isUsual>",
            ],
            &[
                field(Inline, "protocol"),
                field(Inline, "authority"),
                field(Inline, "userInfo"),
                field(Inline, "host"),
                field(Int, "port"),
                field(Inline, "path"),
                field(Inline, "query"),
                field(Inline, "ref"),
                field(Reaches, "handler>http.Handler"),
                field(Reaches, "handler>file.Handler"),
            ],
        ),
    ),
    (
        &["java.net.Inet4Address"],
        scalar(
            derive::address_4,
            ADDRESS,
            &[GIVEN_HOST, field(Int, "holder>InetAddress$InetAddressHolder.address")],
        ),
    ),
    (
        &["java.net.Inet6Address"],
        scalar(
            derive::address_6,
            ADDRESS,
            &[
                GIVEN_HOST,
                field(Counted, "holder6>Inet6Address$Inet6AddressHolder.ipaddress"),
                field(Boolean, "holder6>Inet6Address$Inet6AddressHolder.scope_id_set"),
                field(Int, "holder6>Inet6Address$Inet6AddressHolder.scope_id"),
                field(Inline, "holder6>Inet6Address$Inet6AddressHolder.scope_ifname>NetworkInterface.name"),
            ],
        ),
    ),
    (
        &["java.net.InetSocketAddress"],
        record(&[
            renamed(Reference, &["holder>InetSocketAddress$InetSocketAddressHolder.addr"], "address"),
            renamed(Int, &["holder>InetSocketAddress$InetSocketAddressHolder.port"], "port"),
            renamed(Reference, &["holder>InetSocketAddress$InetSocketAddressHolder.hostname"], "unresolved"),
        ]),
    ),
    // Text.
    (&["java.util.regex.Pattern"], record(&[field(Reference, "pattern"), field(Int, "flags")])),
    (
        &["java.util.regex.Matcher"],
        record(&[
            renamed(Reference, &["parentPattern"], "pattern"),
            field(Reference, "text"),
            renamed(Int, &["first"], "start"),
            renamed(Int, &["last"], "end"),
            field(Reference, "groups"),
            renamed(Int, &["from"], "regionStart"),
            renamed(Int, &["to"], "regionEnd"),
        ]),
    ),
    (
        &["java.util.StringJoiner"],
        record(&[
            renamed(Reference, &["elts", "value"], "added"),
            field(Reference, "delimiter"),
            field(Reference, "prefix"),
            field(Reference, "suffix"),
            field(Reference, "emptyValue"),
        ]),
    ),
    (&["java.io.StringWriter"], view(&[field(Reference, "buf")])),
    (
        &["java.io.StringReader"],
        derived_record(
            derive::string_reader,
            &["text", "next", "mark"],
            &[
                renamed(Boolean, &["r>Reader$2.isClosed", NONE], "isClosed"),
                renamed(Reference, &["str", "r>Reader$2.val$cs"], "text"),
                renamed(Int, &["next", "r>Reader$2.next"], "next"),
                renamed(Int, &["mark", "r>Reader$2.mark"], "mark"),
            ],
        ),
    ),
    // Buffers.
    (
        &[
            "java.nio.ByteBuffer",
            "java.nio.CharBuffer",
            "java.nio.DoubleBuffer",
            "java.nio.FloatBuffer",
            "java.nio.IntBuffer",
            "java.nio.LongBuffer",
            "java.nio.ShortBuffer",
        ],
        derived_record(
            derive::buffer,
            &["position", "limit", "capacity", "array", "offset"],
            &[
                field(Int, "position"),
                field(Int, "limit"),
                field(Int, "capacity"),
                field(Reference, "hb"),
                field(Int, "offset"),
            ],
        ),
    ),
    (
        &["java.nio.StringCharBuffer"],
        record(&[
            field(Int, "position"),
            field(Int, "limit"),
            field(Int, "capacity"),
            renamed(Reference, &["str"], "text"),
            field(Int, "offset"),
        ]),
    ),
    // The comparators that the JDK builds. Its lambdas have captured one or two functions.
    (
        &["java.util.Comparator$$Lambda"],
        record(&[renamed(Reference, &["arg$1"], "first"), renamed(Reference, &["arg$2", NONE], "second")]),
    ),
    (&["java.util.Collections$ReverseComparator", "java.lang.String$CaseInsensitiveComparator"], record(&[])),
    (&["java.util.Collections$ReverseComparator2"], record(&[renamed(Reference, &["cmp"], "reversed")])),
    (
        &["java.util.Comparators$NullComparator"],
        record(&[field(Boolean, "nullFirst"), renamed(Reference, &["real"], "others")]),
    ),
    // Futures and threads.
    (
        &["java.util.concurrent.CompletableFuture"],
        derived_record(
            derive::completable_future,
            OUTCOME,
            &[
                field(Reaches, "result>lang.Object"),
                field(Reaches, "result>CompletableFuture$AltResult"),
                field(Reaches, "result>CompletableFuture$AltResult.ex>CancellationException"),
                field(Reference, "result>CompletableFuture$AltResult.ex"),
                field(Reference, "result"),
            ],
        ),
    ),
    (
        &["java.util.concurrent.FutureTask"],
        derived_record(derive::future_task, OUTCOME, &[field(Int, "state"), field(Reference, "outcome")]),
    ),
    (
        &["java.util.concurrent.ForkJoinTask"],
        derived_record(derive::fork_join_task, &["state", "exception"], TASK.split_at(TASK.len() - 1).0),
    ),
    (
        &[
            "java.util.concurrent.RecursiveTask",
            "java.util.concurrent.ForkJoinTask$AdaptedCallable",
            "java.util.concurrent.ForkJoinTask$AdaptedInterruptibleCallable",
            "java.util.concurrent.ForkJoinTask$AdaptedRunnable",
            "java.util.concurrent.ForkJoinTask$AdaptedInterruptibleRunnable",
        ],
        derived_record(derive::task_with_result, OUTCOME, TASK),
    ),
    (&["java.lang.Thread"], record(&[field(Reference, "name")])),
    (&["java.lang.ThreadGroup", "java.lang.Module"], record(&[field(Reference, "name")])),
    (&["java.util.logging.Logger"], record(&[field(Reference, "name")])),
    // Reflection.
    (
        &["java.lang.StackTraceElement"],
        scalar(
            derive::stack_trace_element,
            &["value", "className", "methodName", "fileName", "lineNumber"],
            &[
                field(Inline, "declaringClass"),
                field(Inline, "methodName"),
                field(Inline, "fileName"),
                field(Int, "lineNumber"),
            ],
        ),
    ),
    (
        &["java.lang.reflect.Field"],
        scalar(
            derive::field,
            &["value", "name", "declaringClass", "modifiers", "isAccessible", "type"],
            &[
                field(Inline, "clazz"),
                field(Inline, "name"),
                field(Reference, "clazz"),
                field(Int, "modifiers"),
                field(Boolean, "override"),
                field(Reference, "type"),
            ],
        ),
    ),
    (
        &["java.lang.reflect.Method"],
        scalar(
            derive::method,
            &["value", "name", "declaringClass", "modifiers", "isAccessible", "parameterTypes", "returnType"],
            &[
                field(Inline, "clazz"),
                field(Inline, "name"),
                field(Counted, "parameterTypes"),
                field(Reference, "clazz"),
                field(Int, "modifiers"),
                field(Boolean, "override"),
                field(Reference, "parameterTypes"),
                field(Reference, "returnType"),
            ],
        ),
    ),
    (
        &["java.lang.reflect.Constructor"],
        scalar(
            derive::constructor,
            &["value", "name", "declaringClass", "modifiers", "isAccessible", "parameterTypes"],
            &[
                field(Inline, "clazz"),
                field(Counted, "parameterTypes"),
                field(Reference, "clazz"),
                field(Int, "modifiers"),
                field(Boolean, "override"),
                field(Reference, "parameterTypes"),
            ],
        ),
    ),
    (
        &["sun.reflect.generics.reflectiveObjects.ParameterizedTypeImpl"],
        record(&[
            field(Reference, "rawType"),
            field(Reference, "actualTypeArguments"),
            field(Reference, "ownerType"),
        ]),
    ),
    (
        &["sun.reflect.generics.reflectiveObjects.TypeVariableImpl"],
        record(&[field(Reference, "name"), field(Reference, "genericDeclaration")]),
    ),
    (
        &["sun.reflect.generics.reflectiveObjects.GenericArrayTypeImpl"],
        record(&[field(Reference, "genericComponentType")]),
    ),
    (&["java.lang.reflect.Proxy"], record(&[renamed(Reference, &["h"], "handler")])),
    (
        &["sun.reflect.annotation.AnnotationInvocationHandler"],
        record(&[field(Reference, "type"), field(Reference, "memberValues")]),
    ),
];

/// As a field's last name, says that it reads as null in a JDK that has none of the others.
const NONE: &str = "";

/// The last is only a `Timestamp`'s. A deprecated setter changes `cdate`, and leaves `fastTime` for later.
const DATE: &[Field] = &[
    field(Boolean, "cdate>CalendarDate.normalized"),
    field(Long, "fastTime"),
    field(Int, "cdate>Gregorian$Date.year"),
    field(Int, "cdate>CalendarDate.month"),
    field(Int, "cdate>CalendarDate.dayOfMonth"),
    field(Int, "cdate>CalendarDate.hours"),
    field(Int, "cdate>CalendarDate.minutes"),
    field(Int, "cdate>CalendarDate.seconds"),
    field(Int, "nanos"),
];

const ADDRESS: &[&str] = &["value", "hostAddress"];
/// Its other name, `hostName`, is looked up when it is first wanted.
const GIVEN_HOST: Field = field(Inline, "holder>InetAddress$InetAddressHolder.originalHostName");

const OUTCOME: &[&str] = &["state", "result"];

/// The last is only in a task that keeps its result itself.
const TASK: &[Field] = &[
    field(Release, "release"),
    field(Int, "status"),
    renamed(Reference, &["aux>ForkJoinTask$Aux.ex", NONE], "exception"),
    field(Reference, "result"),
];

/// It shows as its first cell. The others can be named.
const fn scalar(deriver: Deriver, cells: &'static [&'static str], read: &'static [Field]) -> Layout {
    fields(Shape::Scalar, Form::Derived(deriver, cells), read)
}

const fn derived_record(deriver: Deriver, cells: &'static [&'static str], read: &'static [Field]) -> Layout {
    fields(Shape::Record, Form::Derived(deriver, cells), read)
}
